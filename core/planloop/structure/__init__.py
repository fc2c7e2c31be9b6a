"""What a domain's action schemas show without any grounding. Wording, pictures, feedback and fixes all read it here."""

from planloop.structure.analysis import Achiever, Slot, Structure, structure_of, unify
from planloop.structure.groups import Invariant, Key, MutexGroup
from planloop.structure.invariants import conserved, invariants_of
from planloop.structure.schemas import Schema, schema_of
