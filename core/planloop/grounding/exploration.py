"""Relaxed reachability, the first half of grounding: the facts and steps that could occur if nothing were deleted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from planloop.grounding.budget import Budget, TooLargeError
from planloop.grounding.joins import FactTables, Join, Row, picker
from planloop.planning import (
    Action,
    Add,
    Amount,
    And,
    Atom,
    Axiom,
    Binding,
    Delete,
    Effect,
    ForEach,
    Formula,
    IncreaseCost,
    Parameter,
    Task,
    When,
    bound_amount,
    conjuncts,
    is_variable,
    substitute,
)

MAX_ROWS = 300_000
"""The steps, conditional effects and derivations that a task may have in all."""


@dataclass(frozen=True)
class EffectClause:
    """Effects inside the same `forall`s and `when`s. `variables` are the action's parameters, then the quantified."""

    variables: tuple[Parameter, ...]
    conditions: tuple[Formula, ...]
    adds: tuple[Atom, ...]
    deletes: tuple[Atom, ...]
    amounts: tuple[Amount, ...]

    @property
    def columns(self) -> list[str]:
        return [variable.name for variable in self.variables]


@dataclass(frozen=True)
class Exploration:
    """Each action's clauses with the choices of objects for them; the first clause is the unconditional one."""

    tables: FactTables
    actions: Sequence[tuple[Action, Sequence[tuple[EffectClause, Sequence[Row]]]]]
    axioms: Sequence[tuple[Axiom, Sequence[Row]]]


class _Producer:
    """Matches one condition against growing tables, each time looking only at what is new."""

    def __init__(self, tables: FactTables, name: str, clause: EffectClause, condition: Formula) -> None:
        self._tables, self._name = tables, name
        self._join = Join(tables, clause.variables, condition)
        atoms = (part for part in conjuncts(condition) if isinstance(part, Atom))
        # Atoms without variables must all be reached before there is any match.
        self._gates = [atom for atom in atoms if not any(map(is_variable, atom.args))]
        self._heads = [(atom.predicate, picker(atom.args, clause.columns)) for atom in clause.adds]
        self._seen: list[int] | None = None

    def produce(self, budget: Budget, room: int) -> int:
        """Adds the new matches and their facts to the tables, and counts them."""
        while self._gates and self._gates[-1].args in self._tables.members[self._gates[-1].predicate]:
            self._gates.pop()
        sizes = [len(self._tables.rows[atom.predicate]) for atom in self._join.atoms]
        if self._gates or sizes == self._seen or 0 in sizes:
            return 0
        count = 0
        for matches in self._searches(sizes, budget):
            fresh = self._tables.add(self._name, islice(matches, MAX_ROWS + 1))
            count += len(fresh)
            if count > room:
                raise TooLargeError
            for predicate, pick in self._heads:
                budget.check(5 + len(fresh) / 2)
                self._tables.add(predicate, map(pick, fresh))
        self._seen = sizes
        return count

    def _searches(self, sizes: list[int], budget: Budget) -> Iterator[Iterator[Row]]:
        """One search for each table that has grown, unless starting over is less work."""
        if self._seen is None or sum(1 - old / new for old, new in zip(self._seen, sizes, strict=True)) >= 1:
            yield self._join.rows(budget)
            return
        for place, (old, new) in enumerate(zip(self._seen, sizes, strict=True)):
            if new > old:
                yield self._join.rows(budget, lead=place, since=old)


def explore(task: Task, budget: Budget) -> Exploration:
    """Adds the effects of every step that might run, until nothing new appears."""
    tables = FactTables(task)
    producers: list[_Producer] = []

    def watch(name: str, clause: EffectClause, condition: Formula) -> list[Row]:
        budget.check(100)
        producers.append(_Producer(tables, name, clause, condition))
        return tables.rows[name]

    actions = []
    for action in task.domain.actions.values():
        plain, *others = _clauses(action.effects, action.parameters, (), {})
        taken = Atom(f"step {action.name}", tuple(plain.columns))
        found = [(plain, watch(taken.predicate, plain, action.precondition))]
        for number, clause in enumerate(others):
            if clause.adds or clause.deletes or clause.amounts:
                name = f"effect {number} {action.name}"
                found.append((clause, watch(name, clause, And((taken, *clause.conditions)))))
        actions.append((action, found))
    axioms = [
        (axiom, watch(f"rule {number}", EffectClause(axiom.parameters, (), (axiom.head,), (), ()), axiom.body))
        for number, axiom in enumerate(task.domain.axioms)
    ]
    room, before = MAX_ROWS, None
    while room != before:
        before = room
        for producer in budget.paced(producers, 16, 20):
            room -= producer.produce(budget, room)
    return Exploration(tables, actions, axioms)


def _clauses(
    effects: Sequence[Effect], variables: tuple[Parameter, ...], conditions: tuple[Formula, ...], names: Binding
) -> Iterable[EffectClause]:
    """Flattens nested effects. Quantified variables get new `names`, so that none hides another."""
    yield EffectClause(
        variables,
        conditions,
        tuple(effect.atom.bound(names) for effect in effects if isinstance(effect, Add)),
        tuple(effect.atom.bound(names) for effect in effects if isinstance(effect, Delete)),
        tuple(bound_amount(effect.amount, names) for effect in effects if isinstance(effect, IncreaseCost)),
    )
    for effect in effects:
        if isinstance(effect, When):
            yield from _clauses(effect.effects, variables, (*conditions, substitute(effect.condition, names)), names)
        elif isinstance(effect, ForEach):
            renamed = {variable.name: f"{variable.name} {len(variables)}" for variable in effect.variables}
            more = tuple(Parameter(renamed[variable.name], variable.types) for variable in effect.variables)
            yield from _clauses(effect.effects, variables + more, conditions, {**names, **renamed})
