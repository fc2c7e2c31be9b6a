"""The actions that could make a condition true, found without grounding the task."""

from contextlib import suppress
from itertools import islice

from planloop.errors import InputError
from planloop.planning import (
    DURATION,
    EQUALS,
    Action,
    Add,
    Amount,
    And,
    Arithmetic,
    Atom,
    Binding,
    Formula,
    FunctionTerm,
    IncreaseCost,
    NumericError,
    Step,
    Task,
    Update,
    World,
    conjuncts,
    function_terms,
    is_variable,
    literals,
    quantified_in,
    simple_effects,
    substitute,
    without,
)
from planloop.structure import structure_of, unify

_MAX_MATCHES = 200
_NARROWING_WORK = 500_000


class _OutOfWorkError(Exception):
    pass


class Providers:
    """Finds patterns of steps, such as `(stack a ?y)`, with an effect that helps a ground condition.

    Where types and static facts leave one object for a parameter, the pattern is narrowed to it. That can take long, so
    all questions share one allowance of work. Once it is used up, patterns stay open, which leaves no step out.
    """

    def __init__(self, world: World) -> None:
        self._world, self._task = world, world.task
        self._work_left: float = _NARROWING_WORK

    def of(self, condition: Formula) -> tuple[Step, ...]:
        """The patterns of steps that help the condition. An empty answer proves that no step can make it true."""
        found = []
        for atom, positive in _basic_literals(self._task, condition):
            for achiever in structure_of(self._task).achievers(atom, positive):
                found.append(self._narrowed(achiever.schema.action, achiever.arguments))
        for part in (condition, *_rules_behind(self._task, condition)):
            for term in function_terms(part):
                found += self.updating(term)
        return tuple(dict.fromkeys(filter(None, found)))

    def updating(self, term: FunctionTerm, direction: int = 0) -> tuple[Step, ...]:
        """Patterns of steps that may raise (1), lower (-1) or change (0) a ground fluent."""
        found = []
        for action in self._task.domain.actions.values():
            for effect, context in simple_effects(action.all_effects):
                if not isinstance(effect, Update | IncreaseCost) or (binding := unify(effect.target, term)) is None:
                    continue
                if _may_move(self._world, effect, binding, direction):
                    found.append(self._narrowed(action, without(binding, quantified_in(context))))
        return tuple(dict.fromkeys(filter(None, found)))

    def _narrowed(self, action: Action, binding: dict[str, str]) -> Step | None:
        """The step, with each parameter that types and static facts determine filled in; None if they rule it out."""
        if any(p.name in binding and binding[p.name] not in self._task.objects_of(p.types) for p in action.parameters):
            return None
        with suppress(_OutOfWorkError, InputError):
            self._spend(20 + 10 * len(action.parameters) ** 2)
            self._world.renew_budget()
            unbound = tuple(parameter for parameter in action.parameters if parameter.name not in binding)
            search = self._world.matches(unbound, _static_condition(self._task, action), binding, self._spend)
            matches = list(islice(search, _MAX_MATCHES))
            if not matches:
                return None
            if len(matches) < _MAX_MATCHES:
                binding = {name: value for name, value in matches[0].items() if all(m[name] == value for m in matches)}
        return Step(action.name, tuple(binding.get(parameter.name, parameter.name) for parameter in action.parameters))

    def _spend(self, work: float) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise _OutOfWorkError


def _static_condition(task: Task, action: Action) -> Formula:
    unchanging = task.static_predicates | {EQUALS}
    return And(
        tuple(
            part
            for part in conjuncts(action.all_conditions)
            if all(atom.predicate in unchanging for atom, _ in literals(part))
            and not any(term.function in task.fluents or term == DURATION for term in function_terms(part))
        )
    )


def _rules_behind(task: Task, condition: Formula) -> list[Formula]:
    """The bodies of all rules, if the condition has a derived predicate."""
    derived = any(atom.predicate in task.derived_predicates for atom, _ in literals(condition))
    return [axiom.body for axiom in task.domain.axioms if derived]


def is_scheduled(task: Task, condition: Formula) -> bool:
    """Whether a timed literal may help the ground condition, with no step of the plan."""
    wanted = _basic_literals(task, condition)
    for effect in (literal.effect for literal in task.problem.timed):
        if isinstance(effect, Update):
            return True
        if any(unify(effect.atom, atom) is not None and isinstance(effect, Add) == value for atom, value in wanted):
            return True
    return False


def _may_move(world: World, effect: Update | IncreaseCost, binding: Binding, direction: int) -> bool:
    """Whether the update could move its fluent that way, judging by the signs of the present values."""
    if direction and effect.operator == "assign":
        if any(term.function in world.task.fluents for term in function_terms(effect.amount)):
            return True
        try:
            return (world.value(effect.amount, binding) - world.value(effect.target, binding)) * direction > 0
        except NumericError:
            return True
    sign = {"increase": 1, "decrease": -1}.get(effect.operator, 0)
    return sign * direction >= 0 or not _is_nonnegative(world, effect.amount)


def _is_nonnegative(world: World, amount: Amount) -> bool:
    if isinstance(amount, Arithmetic):
        return amount.operator != "-" and all(_is_nonnegative(world, operand) for operand in amount.operands)
    if not isinstance(amount, FunctionTerm):
        return amount >= 0
    values = (value for term, value in world.values.items() if term.function == amount.function)
    return all(value >= 0 for value in values)


def _basic_literals(task: Task, condition: Formula) -> list[tuple[Atom, bool]]:
    """The condition's literals, with each derived one replaced by those that it is derived from."""
    seen = dict.fromkeys(literals(condition))
    waiting = list(seen)
    while waiting:
        atom, positive = waiting.pop()
        for axiom in task.domain.axioms:
            if axiom.predicate == atom.predicate:
                known = {
                    name: arg for name, arg in zip(axiom.head.args, atom.args, strict=True) if not is_variable(arg)
                }
                fresh = [found for found in literals(substitute(axiom.body, known), positive) if found not in seen]
                seen |= dict.fromkeys(fresh)
                waiting += fresh
    return [(atom, positive) for atom, positive in seen if atom.predicate not in task.derived_predicates]
