"""An action as plain lists of atoms, as in STRIPS, so that actions can be counted and compared."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

from planloop.planning import (
    Action,
    Add,
    And,
    Atom,
    Delete,
    Effect,
    ForEach,
    FunctionTerm,
    Not,
    Update,
    When,
    conjuncts,
    function_terms,
    simple_effects,
)

Signature: TypeAlias = Counter[tuple[object, ...]]
"""An action without its variables' names: its literals, and the pairs of them that share an argument."""


@dataclass(frozen=True)
class FlatAction:
    """An action's plain effects, or one conditional effect, with all the conditions under which they happen.

    Function terms stand as atoms in `reads`, `raises` and `lowers`.
    """

    needs: tuple[Atom, ...]
    forbids: tuple[Atom, ...]
    adds: tuple[Atom, ...]
    deletes: tuple[Atom, ...]
    reads: tuple[Atom, ...]
    raises: tuple[Atom, ...]
    lowers: tuple[Atom, ...]

    @classmethod
    def joined(cls, parts: Sequence["FlatAction"]) -> "FlatAction":
        """All that the parts mention, each atom once."""
        lists = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(tuple(dict.fromkeys(atom for atoms in each for atom in atoms)) for each in lists))

    def inverse(self) -> "FlatAction":
        """The action that would undo this one."""
        needs = (*(atom for atom in self.needs if atom not in self.deletes), *self.adds)
        forbids = tuple(atom for atom in self.forbids if atom not in self.adds)
        return FlatAction(needs, forbids, self.deletes, self.adds, self.reads, self.lowers, self.raises)

    def signature(self, roles: Iterable[str] = ()) -> Signature:
        """Of the lists with these names, or of all."""
        lists: Mapping[str, tuple[Atom, ...]] = {role: vars(self)[role] for role in roles or vars(self)}
        signature: Signature = Counter()
        places: dict[str, list[tuple[str, str, int]]] = {}
        for role, atoms in lists.items():
            for atom in dict.fromkeys(atoms):
                signature[role, atom.predicate] += 1
                for place, term in enumerate(atom.args):
                    places.setdefault(term, []).append((role, atom.predicate, place))
        for sharing in places.values():
            signature.update(combinations(sorted(sharing), 2))
        return signature


def flatten(action: Action) -> list[FlatAction]:
    """The plain effects, then each conditional one. A durative action's start and end are taken together."""
    groups: dict[tuple[When | ForEach, ...], list[Effect]] = {(): []}
    for effect, context in simple_effects(action.all_effects):
        groups.setdefault(context, []).append(effect)
    flats = []
    for context, effects in groups.items():
        condition = And((action.all_conditions, *(each.condition for each in context if isinstance(each, When))))
        parts = list(conjuncts(condition))
        # What the start adds and the end deletes is held meanwhile, as surely as if it were needed.
        parts += [
            each.atom for each in action.effects if isinstance(each, Add) and Delete(each.atom) in action.end_effects
        ]
        updates = [effect for effect in effects if isinstance(effect, Update)]
        flats.append(
            FlatAction(
                needs=tuple(part for part in parts if isinstance(part, Atom)),
                forbids=tuple(part.part for part in parts if isinstance(part, Not) and isinstance(part.part, Atom)),
                adds=tuple(effect.atom for effect in effects if isinstance(effect, Add)),
                deletes=tuple(effect.atom for effect in effects if isinstance(effect, Delete)),
                reads=tuple(map(as_atom, function_terms(And((condition, *(action.duration or ())))))),
                raises=tuple(as_atom(each.target) for each in updates if each.operator != "decrease"),
                lowers=tuple(as_atom(each.target) for each in updates if each.operator == "decrease"),
            )
        )
    return flats


def as_atom(term: FunctionTerm) -> Atom:
    return Atom(term.function, term.args)


def likeness(one: Signature, other: Signature) -> float:
    """Jaccard's index, from 0 to 1."""
    shared = (one & other).total()
    return shared / max(1, one.total() + other.total() - shared)
