"""Action semantics: a state that steps can be applied to, in place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count, islice
from typing import TypeAlias, TypeVar

from planloop.planning.effects import (
    Add,
    Context,
    Delete,
    Effect,
    IncreaseCost,
    SimpleEffect,
    Update,
    When,
    by_context,
    guards_in,
    quantified_in,
    unshadowed,
)
from planloop.planning.expressions import (
    Amount,
    Arithmetic,
    Binding,
    FunctionTerm,
    NumericError,
    Operator,
    Row,
    calculate,
    combine,
    compile_amount,
    picker,
    tidy,
    undefined_by,
)
from planloop.planning.facts import MAX_COMBINATIONS, FactBase
from planloop.planning.formulas import EQUALS, And, Atom, Formula, Parameter
from planloop.planning.plan import Step
from planloop.planning.queries import Spend, Test, cached_query, cached_test
from planloop.planning.rules import strata_of
from planloop.planning.state import Change, State, ValueChange
from planloop.planning.task import Task

_Update: TypeAlias = tuple[FunctionTerm, str, float]
_Call = TypeVar("_Call", Atom, FunctionTerm)

_NO_BINDING: Binding = {}
_MAX_REMEMBERED = 5000
_SYMBOLS: Mapping[str, Operator] = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}
_ADDITIVE = ("increase", "decrease")
# These make a named tuple from a plain one, at half the cost of its constructor.
_new_change = partial(tuple.__new__, Change)
_new_value_change = partial(tuple.__new__, ValueChange)


@dataclass(slots=True)
class StepEffects:
    """Ground effects, worked out in one state and not yet applied. An update is a fluent, an operator and a number."""

    adds: dict[Atom, None]
    deletes: dict[Atom, None]
    updates: Sequence[_Update]


def _binder(call: _Call, columns: Sequence[str]) -> Callable[[Row], _Call]:
    """`call.bound`, prepared once for an atom or a function term that is bound to many rows."""
    kind, name, pick = type(call), call[0], picker(call.args, columns)
    new = tuple.__new__  # It makes a named tuple at half the cost of its constructor.
    return lambda row: new(kind, (name, pick(row)))


class _Clause:
    """Compiled effects that share one context. They happen for each choice of objects that the `query` finds."""

    def __init__(self, context: Context, effects: list[SimpleEffect], parameters: tuple[str, ...]) -> None:
        self.when = When(And(guards_in(context)), tuple(effects))
        self.query = cached_query(quantified_in(context), self.when.condition, parameters)
        self.columns = columns = (*parameters, *(variable.name for variable in quantified_in(context)))
        self.adds = [_binder(each.atom, columns) for each in effects if isinstance(each, Add)]
        self.deletes = [_binder(each.atom, columns) for each in effects if isinstance(each, Delete)]
        self.updates = [
            (_binder(each.target, columns), each.operator, compile_amount(each.amount, columns))
            for each in effects
            if isinstance(each, Update | IncreaseCost)
        ]


@lru_cache(maxsize=4096)
def _clauses(effects: tuple[Effect, ...], parameters: tuple[str, ...]) -> list[_Clause]:
    return [_Clause(*group, parameters) for group in by_context(unshadowed(effects, count()))]


class World(FactBase):
    """A task in one state, the initial one by default. It takes only well-formed steps.

    `values` has every function's value, static or not. Of a durative step, `allows` and `apply` see the start.
    """

    def __init__(self, task: Task, state: State | None = None) -> None:
        values = {IncreaseCost.target: 0, **task.problem.values, **({} if state is None else state.values)}
        super().__init__(task, task.problem.init if state is None else state.facts, values)
        self._strata = strata_of(task.domain.axioms)
        self._compiled: dict[str, tuple[Test, list[_Clause]]] = {}
        self._remembered: dict[tuple[_Clause, Row], StepEffects] = {}
        self._minimizes_cost, self._classical = task.problem.minimizes_cost, task.classical
        if state is None:
            for stratum in self._strata:
                stratum.derive(self)

    def state(self) -> State:
        fluents = self.task.fluents
        values = {term: value for term, value in self.values.items() if term.function in fluents} if fluents else {}
        return State(frozenset(self.true), values)

    def value(self, amount: Amount, binding: Binding = _NO_BINDING) -> float:
        """The expression's value. Raises `NumericError` where it has none."""
        return calculate(amount, binding, self.values)

    def holds(self, formula: Formula, binding: Binding = _NO_BINDING) -> bool:
        """Whether the formula is true. The binding must cover its free variables."""
        if isinstance(formula, Atom) and formula.predicate != EQUALS:
            return (formula.bound(binding) if binding else formula) in self.true
        if isinstance(formula, And) and not binding:  # A goal may be too large to be worth compiling.
            return all(map(self.holds, formula.parts))
        return cached_test(formula, tuple(binding))(self, tuple(binding.values()))

    def satisfies(self, formula: Formula, binding: Binding = _NO_BINDING) -> bool:
        """Whether the formula is true, and was found so without meeting an undefined value."""
        self.undefined = None
        return self.holds(formula, binding) and self.undefined is None

    def matches(
        self,
        variables: tuple[Parameter, ...],
        condition: Formula,
        binding: Binding = _NO_BINDING,
        spend: Spend | None = None,
    ) -> Iterator[Binding]:
        """Each extension of the binding to the variables that makes the condition true, in a repeatable order.

        The facts must not change until the iterator is done with.
        """
        names = (*binding, *(variable.name for variable in variables))
        rows = cached_query(variables, condition, tuple(binding)).rows(self, tuple(binding.values()), spend)
        return (dict(zip(names, row, strict=True)) for row in rows)

    def allows(self, step: Step) -> bool:
        """Whether the precondition holds, and reads no undefined value."""
        precondition, _ = self._compiled.get(step.action) or self._compile(step.action)
        self.tries_left, self.undefined = MAX_COMBINATIONS, None
        return precondition(self, step.args) and self.undefined is None

    def applicable_steps(self, spend: Spend | None = None, most: int | None = None) -> list[Step]:
        """Every step whose precondition holds, by the domain's order of actions and then by arguments.

        Given `most`, no action has more than its share of that many, though each keeps at least a few.
        """
        share = most and max(most // max(len(self.task.domain.actions), 1), 10)
        steps: list[Step] = []
        for action in self.task.domain.actions.values():
            self.renew_budget()
            choices = cached_query(action.parameters, action.precondition).rows(self, (), spend)
            steps.extend(Step(action.name, args) for args in sorted(islice(choices, share)))
        return steps if self._classical else list(filter(self.allows, steps))

    def apply(self, step: Step) -> Change:
        """Applies the step's effects, whatever its precondition says. On a `NumericError` nothing has changed."""
        _, effects = self._compiled.get(step.action) or self._compile(step.action)
        return self.commit(self._work_out(effects, step.args))

    def work_out(self, effects: tuple[Effect, ...], binding: Binding) -> StepEffects:
        """What the effects would do in this state. Raises `NumericError` if they read a missing value."""
        return self._work_out(_clauses(effects, tuple(binding)), tuple(binding.values()))

    def triggered(self, effects: tuple[Effect, ...], binding: Binding) -> Iterator[tuple[When, Binding]]:
        """The simple effects that happen in this state, in groups under the condition that lets them happen."""
        for clause in _clauses(effects, tuple(binding)):
            for row in clause.query.rows(self, tuple(binding.values())):
                yield clause.when, dict(zip(clause.columns, row, strict=True))

    def commit(self, effects: StepEffects) -> Change:
        """Applies effects that were worked out. On a `NumericError` nothing has changed."""
        updates = effects.updates
        updated = self._update_values(updates) if updates and not self._classical else ()
        cost = self._cost_of(updates, updated) if self._minimizes_cost else 1
        added, deleted = self.update(effects.adds, effects.deletes)
        change = _new_change((tuple(added), tuple(deleted), cost, updated))
        for stratum in self._strata:
            change = stratum.follow(self, change)
        return change

    def _compile(self, name: str) -> tuple[Test, list[_Clause]]:
        action = self.task.domain.actions[name]
        columns = tuple(parameter.name for parameter in action.parameters)
        self._compiled[name] = cached_test(action.precondition, columns), _clauses(action.effects, columns)
        return self._compiled[name]

    def _work_out(self, clauses: list[_Clause], row: Row) -> StepEffects:
        if len(clauses) == 1:  # The first clause has the plain effects, which always happen.
            return self._ground(clauses[0], row)
        self.tries_left, self.undefined = MAX_COMBINATIONS, None
        adds: dict[Atom, None] = {}
        deletes: dict[Atom, None] = {}
        updates: list[_Update] = []
        for clause in clauses:
            for match in clause.query.rows(self, row):
                found = self._ground(clause, match)
                adds |= found.adds
                deletes |= found.deletes
                updates += found.updates
        if self.undefined:
            raise self.undefined
        return StepEffects(adds, deletes, updates)

    def _ground(self, clause: _Clause, row: Row) -> StepEffects:
        """The clause's effects on these objects. Long plans repeat steps, so the adds and deletes are remembered."""
        found = self._remembered.get((clause, row))
        if found is None:
            found = StepEffects({}, {}, ())
            for bind in clause.adds:
                found.adds[bind(row)] = None
            for bind in clause.deletes:
                found.deletes[bind(row)] = None
            if len(self._remembered) < _MAX_REMEMBERED:
                self._remembered[clause, row] = found
        if not clause.updates:
            return found
        updates = [(target(row), operator, amount(self.values, row)) for target, operator, amount in clause.updates]
        return StepEffects(found.adds, found.deletes, updates)

    def _update_values(self, updates: Sequence[_Update]) -> tuple[ValueChange, ...]:
        """Increases and decreases of one fluent add up. Any other two updates of it conflict."""
        values = self.values
        results: dict[FunctionTerm, tuple[float, str]] = {}
        for term, operator, amount in updates:
            value = values.get(term)
            if term in results:
                value, earlier = results[term]
                if earlier not in _ADDITIVE or operator not in _ADDITIVE:
                    raise NumericError(term, "conflicting-updates")
            if operator == "assign":
                results[term] = amount, operator
            elif value is None:
                raise NumericError(term)
            else:
                try:
                    results[term] = combine(_SYMBOLS[operator], value, amount), operator
                except ArithmeticError as error:
                    raise undefined_by(error, Arithmetic(_SYMBOLS[operator], (term, amount))) from None
        changes = []
        for term, (after, operator) in results.items():
            if (before := values.get(term)) != after:
                values[term] = after
                changes.append(_new_value_change((term, before, after, operator == "assign")))
        return tuple(changes)

    def _cost_of(self, updates: Sequence[_Update], updated: Sequence[ValueChange]) -> float:
        """What a step adds to `total-cost`, which in a classical task is no part of the state."""
        if self._classical:
            return tidy(sum([amount for _, _, amount in updates]))
        changes = (each for each in updated if each.term == IncreaseCost.target)
        return tidy(sum((each.after or 0) - (each.before or 0) for each in changes))
