"""Action semantics: a state that steps can be applied to, in place."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

from planloop.planning.axioms import Deriver
from planloop.planning.domain import Action
from planloop.planning.effects import TRUE, Add, Delete, Effect, ForEach, IncreaseCost, SimpleEffect, Update, When
from planloop.planning.expressions import (
    Amount,
    Arithmetic,
    Binding,
    FunctionTerm,
    NumericError,
    combine,
    compare,
    tidy,
    undefined_by,
)
from planloop.planning.facts import FactBase, Spend
from planloop.planning.formulas import EQUALS, Atom, Comparison, Formula, Not, conjuncts
from planloop.planning.plan import Step
from planloop.planning.queries import items_at
from planloop.planning.state import Change, State, ValueChange
from planloop.planning.task import Task

_Args: TypeAlias = tuple[str, ...]
_Template: TypeAlias = tuple[str, Callable[[_Args], _Args]]
"""A predicate or function, and what picks its arguments from a step's arguments followed by the action's constants."""
_Facts: TypeAlias = Mapping[Atom, None]
_Calculator: TypeAlias = Callable[[_Args], float]
_Update: TypeAlias = tuple[FunctionTerm, str, float]

_MAX_REMEMBERED = 1000
_SYMBOLS: Mapping[str, Literal["+", "-", "*", "/"]] = {
    "increase": "+",
    "decrease": "-",
    "scale-up": "*",
    "scale-down": "/",
}
_ADDITIVE = ("increase", "decrease")
# These make a named tuple from a plain one, at half the cost of its constructor.
_new_atom = partial(tuple.__new__, Atom)
_new_term = partial(tuple.__new__, FunctionTerm)
_new_change = partial(tuple.__new__, Change)
_new_value_change = partial(tuple.__new__, ValueChange)


class StepEffects(NamedTuple):
    """Ground effects, worked out in one state and not yet applied. An update is a fluent, an operator and a number."""

    adds: _Facts
    deletes: _Facts
    updates: Sequence[_Update]


class _CompiledAction:
    """An action prepared for long plans: its plain literals and numbers are picked straight from a step's arguments.

    `conditions` and `effects` are the rest, which go through the general evaluator. Its calculators read `values`,
    and raise `KeyError` or `ArithmeticError` where there is no value.
    """

    def __init__(self, action: Action, values: Mapping[FunctionTerm, float]) -> None:
        self.action, self._values = action, values
        self._places = {parameter.name: place for place, parameter in enumerate(action.parameters)}
        self.required: list[_Template] = []
        self.forbidden: list[_Template] = []
        self.comparisons: list[tuple[str, _Calculator, _Calculator]] = []
        self.conditions: list[Formula] = []
        for part in conjuncts(action.precondition):
            atom = part.part if isinstance(part, Not) else part
            if isinstance(atom, Atom) and atom.predicate != EQUALS:
                (self.required if atom is part else self.forbidden).append(self._template(atom))
            elif isinstance(part, Comparison):
                self.comparisons.append((part.operator, self._calculator(part.left), self._calculator(part.right)))
            else:
                self.conditions.append(part)
        self._adds = [self._template(effect.atom) for effect in action.effects if isinstance(effect, Add)]
        self._deletes = [self._template(effect.atom) for effect in action.effects if isinstance(effect, Delete)]
        self.updates = [
            (*self._template(effect.target), effect.operator, self._calculator(effect.amount))
            for effect in action.effects
            if isinstance(effect, Update | IncreaseCost)
        ]
        self.effects = [effect for effect in action.effects if isinstance(effect, When | ForEach)]
        self.constants = tuple(self._places)[len(action.parameters) :]
        self._ground: dict[_Args, tuple[_Facts, _Facts]] = {}

    def plain_effects(self, args: _Args) -> tuple[_Facts, _Facts]:
        """The facts that a step always adds, and always deletes. Long plans repeat steps, which then share them."""
        found = self._ground.get(args)
        if found is None:
            terms = args + self.constants
            found = (
                {_new_atom((predicate, pick(terms))): None for predicate, pick in self._adds},
                {_new_atom((predicate, pick(terms))): None for predicate, pick in self._deletes},
            )
            if len(self._ground) < _MAX_REMEMBERED:
                self._ground[args] = found
        return found

    def _template(self, call: Atom | FunctionTerm) -> _Template:
        places = [self._places.setdefault(arg, len(self._places)) for arg in call.args]
        return call[0], items_at(places)

    def _calculator(self, amount: Amount) -> _Calculator:
        if isinstance(amount, FunctionTerm):
            (function, pick), values = self._template(amount), self._values
            return lambda terms: values[function, pick(terms)]  # type: ignore[index]
        if not isinstance(amount, Arithmetic):
            return lambda _: amount
        symbol, (*earlier, last) = amount.operator, amount.operands
        first = Arithmetic(symbol, tuple(earlier)) if len(earlier) > 1 else earlier[0] if earlier else 0
        left, right = self._calculator(first), self._calculator(last)
        return lambda terms: combine(symbol, left(terms), right(terms))


class World(FactBase):
    """A task in one state, the initial one by default. It takes only well-formed steps.

    Of a durative step, `allows` and `apply` see the start.
    """

    def __init__(self, task: Task, state: State | None = None) -> None:
        super().__init__(
            task, task.problem.init if state is None else state.facts, None if state is None else state.values
        )
        self._deriver = Deriver(task.domain.axioms)
        self._compiled: dict[str, _CompiledAction] = {}
        self._minimizes_cost, self._classical = task.problem.minimizes_cost, task.classical
        if state is None:
            self._deriver.derive(self)

    def allows(self, step: Step) -> bool:
        """Whether the precondition holds, and reads no undefined value."""
        compiled = self._compiled.get(step.action) or self._compile(step.action)
        terms, facts = step.args + compiled.constants, self._facts
        for predicate, pick in compiled.required:
            if (predicate, pick(terms)) not in facts:
                return False
        for predicate, pick in compiled.forbidden:
            if (predicate, pick(terms)) in facts:
                return False
        try:
            for relation, left, right in compiled.comparisons:
                if not compare(relation, left(terms), right(terms)):
                    return False
        except (KeyError, ArithmeticError):
            return False
        if not compiled.conditions:
            return True
        self._tried, self.undefined = 0, None
        return self._all_hold(compiled.conditions, compiled.action.bind(step.args)) and self.undefined is None

    def applicable_steps(self, spend: Spend | None = None, most: int | None = None) -> list[Step]:
        """Every step whose precondition holds, by the domain's order of actions and then by arguments.

        Given `most`, no action has more than its share of that many, though each keeps at least a few.
        """
        share = most and max(most // max(len(self.task.domain.actions), 1), 10)
        steps: list[Step] = []
        for action in self.task.domain.actions.values():
            self.renew_budget()
            matches = islice(self.matches(action.parameters, action.precondition, spend=spend), share)
            choices = sorted(tuple(match[parameter.name] for parameter in action.parameters) for match in matches)
            steps.extend(Step(action.name, args) for args in choices)
        return steps if self._classical else list(filter(self.allows, steps))

    def apply(self, step: Step) -> Change:
        """Applies the step's effects, whatever its precondition says. On an `NumericError` nothing has changed."""
        compiled = self._compiled.get(step.action) or self._compile(step.action)
        adds, deletes = compiled.plain_effects(step.args)
        updates: Sequence[_Update] = ()
        if compiled.updates:
            terms = step.args + compiled.constants
            try:
                updates = [
                    (_new_term((function, pick(terms))), operator, amount(terms))
                    for function, pick, operator, amount in compiled.updates
                ]
            except (KeyError, ArithmeticError):
                # The slow way says which value is missing.
                return self.commit(*self.work_out(compiled.action.effects, compiled.action.bind(step.args)))
        if compiled.effects:
            more = self.work_out(compiled.effects, compiled.action.bind(step.args))
            adds, deletes, updates = {**adds, **more.adds}, {**deletes, **more.deletes}, [*updates, *more.updates]
        return self.commit(adds, deletes, updates)

    def work_out(self, effects: Iterable[Effect], binding: Binding) -> StepEffects:
        """What the effects would do in this state. Raises `NumericError` if they read a missing value."""
        self._tried, self.undefined = 0, None
        adds: dict[Atom, None] = {}
        deletes: dict[Atom, None] = {}
        updates: list[_Update] = []
        for effect, inner in self.triggered(effects, binding):
            if isinstance(effect, Add | Delete):
                (adds if isinstance(effect, Add) else deletes)[effect.atom.bound(inner)] = None
            elif not isinstance(effect, When):
                updates.append((effect.target.bound(inner), effect.operator, self.value(effect.amount, inner)))
        if self.undefined:
            raise self.undefined
        return StepEffects(adds, deletes, updates)

    def commit(self, adds: _Facts, deletes: _Facts, updates: Sequence[_Update]) -> Change:
        """Applies effects that were worked out. On an `NumericError` nothing has changed."""
        cost: float = 0 if self._minimizes_cost else 1
        updated: tuple[ValueChange, ...] = ()
        if updates:
            if not self._classical:
                updated = self._update_values(updates)
            if self._minimizes_cost:
                cost = self._cost_of(updates, updated)
        added, deleted = self.update(adds, deletes)
        if self._deriver.inputs:
            appeared, went = self._deriver.follow(self, added, deleted, {each.term.function for each in updated})
            added += appeared
            deleted += went
        return _new_change((tuple(added), tuple(deleted), cost, updated))

    def redo(self, change: Change) -> None:
        """Moves forward along a trace, by a change that was made from the present state."""
        self.renew_budget()
        for fact in change.deleted:
            self.remove(fact)
        for fact in change.added:
            self.add(fact)
        change.write(self.values)

    def undo(self, change: Change) -> None:
        """Moves back along a trace, by the change that led to the present state."""
        self.redo(change.inverse())

    def triggered(self, effects: Iterable[Effect], binding: Binding) -> Iterator[tuple[SimpleEffect | When, Binding]]:
        """Each effect that happens in this state, and each `When` that lets some happen, with its binding."""
        for effect in effects:
            match effect:
                case When(condition, inner):
                    if self.holds(condition, binding):
                        yield effect, binding
                        yield from self.triggered(inner, binding)
                case ForEach(variables, (When(condition, inner) as conditional,)):
                    for match in self.matches(variables, condition, binding):
                        yield conditional, match
                        yield from self.triggered(inner, match)
                case ForEach(variables, (inner_effect,)):
                    for match in self.matches(variables, TRUE, binding):
                        yield from self.triggered((inner_effect,), match)
                case ForEach(variables, inner):
                    yield from self.triggered((ForEach(variables, (each,)) for each in inner), binding)
                case _:
                    yield effect, binding

    def _compile(self, name: str) -> _CompiledAction:
        return self._compiled.setdefault(name, _CompiledAction(self.task.domain.actions[name], self.values))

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
        if self._classical:
            return tidy(sum([amount for _, _, amount in updates]))
        return tidy(
            sum([(after or 0) - (before or 0) for term, before, after, _ in updated if term == IncreaseCost.target])
        )
