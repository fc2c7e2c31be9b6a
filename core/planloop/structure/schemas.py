"""An action as lists of the atoms that it needs, adds and deletes, as in STRIPS."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from planloop.planning.domain import Action
from planloop.planning.effects import (
    Add,
    Context,
    Delete,
    IncreaseCost,
    SimpleEffect,
    by_context,
    guards_in,
    quantified_in,
    simple_effects,
)
from planloop.planning.expressions import Amount
from planloop.planning.formulas import And, Atom, Formula, Not, Parameter, conjuncts


class Move(NamedTuple):
    """An action replaces a fact by one that differs only at `place`, as (at ?t ?from) by (at ?t ?to)."""

    deleted: Atom
    added: Atom
    place: int

    @property
    def origin(self) -> str:
        return self.deleted.args[self.place]

    @property
    def target(self) -> str:
        return self.added.args[self.place]


@dataclass(frozen=True, eq=False)
class Schema:
    """What an action needs to be true, forbids, adds and deletes. A durative action's times are taken together.

    `needs` and `forbids` have the conditions that must all hold, equalities included. Those inside an `or`, an
    `imply` or a quantifier are only in the whole `condition`.

    Each `when` or `forall` effect is a schema of its own in `conditional`, with the action's conditions as well as its
    own `guard`, and with the variables that it has `quantified`.
    """

    action: Action = field(repr=False)
    needs: tuple[Atom, ...]
    forbids: tuple[Atom, ...]
    adds: tuple[Atom, ...]
    deletes: tuple[Atom, ...]
    quantified: tuple[Parameter, ...] = ()
    conditional: tuple["Schema", ...] = ()
    condition: Formula = field(default=And(), repr=False)
    guard: Formula = field(default=And(), repr=False)
    costs: tuple[Amount, ...] = ()

    @property
    def name(self) -> str:
        return self.action.name

    @property
    def parts(self) -> tuple["Schema", ...]:
        """The action's plain effects, and then each conditional one."""
        return (self, *self.conditional)

    @property
    def atoms(self) -> tuple[Atom, ...]:
        return self.needs + self.forbids + self.adds + self.deletes

    @cached_property
    def variables(self) -> dict[str, Parameter]:
        return {each.name: each for each in (*self.action.parameters, *self.quantified)}

    @cached_property
    def merged(self) -> "Schema":
        """All that the action may need, add and delete, as if none of its effects had a condition."""
        return Schema(
            self.action,
            needs=tuple(dict.fromkeys(atom for part in self.parts for atom in part.needs)),
            forbids=tuple(dict.fromkeys(atom for part in self.parts for atom in part.forbids)),
            adds=tuple(dict.fromkeys(atom for part in self.parts for atom in part.adds)),
            deletes=tuple(dict.fromkeys(atom for part in self.parts for atom in part.deletes)),
            quantified=tuple(variable for part in self.parts for variable in part.quantified),
        )

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        moves = []
        for deleted, added in product(self.deletes, self.adds):
            if deleted.predicate == added.predicate:
                differing = [place for place, term in enumerate(deleted.args) if term != added.args[place]]
                if len(differing) == 1:
                    moves.append(Move(deleted, added, differing[0]))
        return tuple(moves)

    @property
    def lost_at_start(self) -> list[Atom]:
        """What a durative action needs throughout, and yet deletes at its start."""
        effects = self.action.effects
        added = {effect.atom.predicate for effect, _ in simple_effects(effects) if isinstance(effect, Add)}
        needed = (part for part in conjuncts(self.action.invariant) if isinstance(part, Atom))
        return [atom for atom in needed if Delete(atom) in effects and atom.predicate not in added]

    @cached_property
    def inverse(self) -> "Schema":
        """What an action would look like that undoes this one's plain effects."""
        needs = (*(atom for atom in self.needs if atom not in self.deletes), *self.adds)
        forbids = tuple(atom for atom in self.forbids if atom not in self.adds)
        return Schema(self.action, needs, forbids, adds=self.deletes, deletes=self.adds)


@lru_cache(maxsize=4096)
def schema_of(action: Action) -> Schema:
    """Worked out once for each action, however many problems share its domain."""
    groups = by_context(action.all_effects)
    plain, *conditional = (_part(action, context, effects) for context, effects in groups if effects or not context)
    return replace(plain, conditional=tuple(conditional))


def _part(action: Action, context: Context, effects: list[SimpleEffect]) -> Schema:
    """The schema of the effects that stand inside these `when`s and `forall`s."""
    guard = And(guards_in(context))
    conditions = list(conjuncts(And((action.all_conditions, guard))))
    return Schema(
        action,
        needs=tuple(each for each in conditions if isinstance(each, Atom)),
        forbids=tuple(each.part for each in conditions if isinstance(each, Not) and isinstance(each.part, Atom)),
        adds=tuple(effect.atom for effect in effects if isinstance(effect, Add)),
        deletes=tuple(effect.atom for effect in effects if isinstance(effect, Delete)),
        quantified=quantified_in(context),
        condition=And(tuple(conditions)),
        guard=guard,
        costs=tuple(effect.amount for effect in effects if isinstance(effect, IncreaseCost)),
    )
