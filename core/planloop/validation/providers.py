"""The actions that could make a condition true, found without grounding the task."""

from contextlib import suppress
from itertools import islice

from planloop.budget import Budget, OutOfTimeError
from planloop.errors import InputError
from planloop.planning.domain import Action
from planloop.planning.effects import Add, IncreaseCost, Update, quantified_in, simple_effects
from planloop.planning.expressions import Amount, Arithmetic, Binding, FunctionTerm, NumericError
from planloop.planning.formulas import And, Atom, Formula, Not, conjuncts, function_terms, literals, substitute, without
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.structure import structure_of, unify

_MAX_MATCHES = 200
_NARROWING_SECONDS = 0.5


class Providers:
    """Finds patterns of steps, such as `(stack a ?y)`, with an effect that helps a ground condition.

    Where types and static facts leave one object for a parameter, the pattern is narrowed to it. That can take long, so
    all questions share one budget of work. Once it is used up, patterns stay open, which leaves no step out.
    """

    def __init__(self, world: World) -> None:
        self._world, self._task = world, world.task
        self._budget = Budget.without_clock(_NARROWING_SECONDS)

    def of(self, condition: Formula) -> tuple[Step, ...]:
        """The patterns of steps that help the condition. An empty answer proves that no step can make it true."""
        found: list[Step | None] = []
        whole = _unfolded(self._task, condition)
        for atom, positive in dict.fromkeys(literals(whole)):
            for achiever in structure_of(self._task).achievers(atom, positive):
                found.append(self._narrowed(achiever.schema.action, achiever.arguments))
        for term in dict.fromkeys(function_terms(whole)):
            found += self.updating(term)
        return tuple(dict.fromkeys(filter(None, found)))

    def is_scheduled(self, condition: Formula) -> bool:
        """Whether a timed literal may help the condition, with no step of the plan."""
        wanted = set(literals(_unfolded(self._task, condition)))
        for effect in (literal.effect for literal in self._task.problem.timed):
            if isinstance(effect, Update):
                return True
            if any(unify(effect.atom, atom) is not None and isinstance(effect, Add) == value for atom, value in wanted):
                return True
        return False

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
        with suppress(OutOfTimeError, InputError):
            self._budget.check(20 + 10 * len(action.parameters) ** 2)
            self._world.renew_budget()
            unbound = tuple(parameter for parameter in action.parameters if parameter.name not in binding)
            static = tuple(part for part in conjuncts(action.all_conditions) if not self._task.can_change(part))
            search = self._world.matches(unbound, And(static), binding, self._budget.check)
            matches = list(islice(search, _MAX_MATCHES))
            if not matches:
                return None
            if len(matches) < _MAX_MATCHES:
                binding = {name: value for name, value in matches[0].items() if all(m[name] == value for m in matches)}
        return Step(action.name, tuple(binding.get(parameter.name, parameter.name) for parameter in action.parameters))


def _may_move(world: World, effect: Update | IncreaseCost, binding: Binding, direction: int) -> bool:
    """Whether the update could move its fluent that way, judging by the signs of the present values."""
    if direction and effect.operator == "assign":
        if any(term.function in world.task.fluents for term in function_terms(effect.amount)):
            return True
        try:
            return (world.value(effect.amount, binding) - world.value(effect.target, binding)) * direction > 0
        except NumericError:
            return True
    # An update that goes the other way helps only if its amount can be negative.
    sign = {"increase": 1, "decrease": -1}.get(effect.operator, 0)
    return sign * direction >= 0 or not _is_nonnegative(world, effect.amount)


def _is_nonnegative(world: World, amount: Amount) -> bool:
    if isinstance(amount, Arithmetic):
        return amount.operator != "-" and all(_is_nonnegative(world, operand) for operand in amount.operands)
    if not isinstance(amount, FunctionTerm):
        return amount >= 0
    values = (value for term, value in world.values.items() if term.function == amount.function)
    return all(value >= 0 for value in values)


def _unfolded(task: Task, condition: Formula) -> Formula:
    """The condition, and the body of each rule that it depends on. A body is negated where it helps by being false."""
    found = [condition]
    seen: set[tuple[Atom, bool]] = set()
    for formula in found:
        for atom, positive in literals(formula):
            if atom.predicate in task.derived_predicates and (atom, positive) not in seen:
                seen.add((atom, positive))
                for axiom in task.domain.axioms:
                    if (known := unify(axiom.head, atom)) is not None:
                        body = substitute(axiom.body, known)
                        found.append(body if positive else Not(body))
    return And(tuple(found))
