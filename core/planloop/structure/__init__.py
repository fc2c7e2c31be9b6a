"""What a domain's action schemas show without any grounding. Wording, pictures, feedback and fixes all read it here."""

from planloop.structure.analysis import Achiever, Slot, Structure, structure_of, unify
from planloop.structure.schemas import Move, Schema, schema_of

__all__ = ["Achiever", "Move", "Schema", "Slot", "Structure", "schema_of", "structure_of", "unify"]
