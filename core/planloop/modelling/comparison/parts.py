"""A task taken apart into single conditions, effects and facts, in a normal form. Tasks with equal parts are equal."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Literal, TypeAlias

from planloop.modelling.comparison.renaming import Renaming, Types
from planloop.planning.domain import Action, Axiom
from planloop.planning.effects import Add, Delete, ForEach, IncreaseCost, When, simple_effects
from planloop.planning.expressions import FunctionTerm
from planloop.planning.formulas import (
    EQUALS,
    And,
    Atom,
    Comparison,
    Exists,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    comparisons,
    conjuncts,
    negate,
)
from planloop.planning.task import Task

Role: TypeAlias = Literal["action", "parameter", "duration", "condition", "effect", "rule", "init", "goal", "metric"]
Extents: TypeAlias = dict[frozenset[str], str]
"""A name for each set of objects that a variable ranges over, which is its type's *extent*.

With these names in place of the declared types, `truck` and `lorry` are one type if they have the same objects.
"""

_MIRRORED: dict[str, Any] = {"<": ">", "<=": ">="}


@dataclass(frozen=True)
class Part:
    """One condition, effect, fact or the like. `owner` is its action or section, and `time` is like "at start".

    `written` is the part as the author put it, and `form` its normal form, by which parts are compared. That of a
    parameter is a condition such as (extent3 ?x). Increasing a value twice differs from doing so once, so `copy`
    numbers the repeats of a numeric effect.
    """

    owner: str
    role: Role
    form: Any
    written: Any = field(compare=False)
    time: str = ""
    copy: int = 0

    @property
    def subject(self) -> Atom | FunctionTerm:
        """The fact or function term that the part changes or gives, or else the first that it asks about."""
        ((innermost, _),) = simple_effects([self.form])
        if isinstance(innermost, IncreaseCost):
            return innermost.target
        return self.form.head if isinstance(self.form, Axiom) else next(calls_in(innermost), Atom(""))


class SideBySide:
    """A task and its reference, in the same names. The `extra` parts are only ours, and the `missing` only theirs."""

    def __init__(self, task: Task, reference: Task) -> None:
        self.task, self.reference = self.tasks = task, reference
        self.extents: Extents = {}
        self.ours, self.theirs = (dict.fromkeys(parts_of(each, self.extents)) for each in self.tasks)
        self.extra = [part for part in self.ours if part not in self.theirs]
        self.missing = [part for part in self.theirs if part not in self.ours]
        self.differing = self.extra + self.missing
        self.unlike_actions = {part.owner for part in self.differing if part.role == "action"}
        """Those that only one of the two has, or that differ in their number of parameters."""


def parts_of(task: Task, extents: Extents) -> Iterator[Part]:
    """The task's parts, those of the domain first. It adds to the `extents`."""

    def extent(types: Types) -> Types:
        return (extents.setdefault(frozenset(task.objects_of(types)), f"planloop-extent{len(extents)}"),)

    problem, retyping = task.problem, Renaming(types=extent)
    for action in task.domain.actions.values():
        yield Part(action.name, "action", (len(action.parameters), action.durative), action)
        for parameter in action.parameters:
            yield Part(action.name, "parameter", Atom(extent(parameter.types)[0], (parameter.name,)), parameter)
        yield from _conditions_and_effects(action, retyping)
    for axiom in task.domain.axioms:
        rule = retyping.rewrite(axiom, {})
        yield Part(":derived", "rule", replace(rule, body=_normal(rule.body)), axiom)
    values = (Comparison("=", *entry) for entry in problem.values.items() if entry != (IncreaseCost.target, 0))
    yield from (Part(":init", "init", each, each) for each in (*problem.init, *values, *problem.timed))
    for goal in conjuncts(task.goal):
        yield from (Part(":goal", "goal", form, goal) for form in conjuncts(_normal(retyping.rewrite(goal, {}))))
    if problem.metric:
        yield Part(":metric", "metric", problem.metric, problem.metric)


def _conditions_and_effects(action: Action, retyping: Renaming) -> Iterator[Part]:
    """Each has one effect only: (when c (and a b)) gives (when c a) and (when c b)."""
    name, start = action.name, "at start" if action.durative else ""
    unchanged = {parameter.name: parameter.name for parameter in action.parameters}
    yield from (Part(name, "duration", each, each) for each in action.duration or ())
    for time, whole in ((start, action.precondition), ("over all", action.invariant), ("at end", action.end_condition)):
        for condition in conjuncts(whole):
            for form in conjuncts(_normal(retyping.rewrite(condition, unchanged))):
                yield Part(name, "condition", form, condition, time)
    for time, effects in ((start, action.effects), ("at end", action.end_effects)):
        copies = Counter[object]()
        for innermost, context in simple_effects(effects):
            effect: Any = innermost
            for outer in reversed(context):
                effect = replace(outer, effects=(effect,))
            form = _normal_effect(retyping.rewrite(effect, unchanged))
            copies[form] += not isinstance(innermost, Add | Delete)
            yield Part(name, "effect", form, effect, time, copies[form])


def _normal_effect(effect: Any) -> Any:
    if isinstance(effect, When):
        effect = When(_normal(effect.condition), effect.effects, _normal(effect.at_start), _normal(effect.over_all))
    if isinstance(effect, When | ForEach):
        return replace(effect, effects=(_normal_effect(effect.effects[0]),))
    return effect


def _normal(formula: Formula) -> Formula:
    """The formula without `imply`, with `not` moved inwards, and with its parts sorted."""
    match formula:
        case Atom(predicate, args):
            return Atom(predicate, tuple(sorted(args))) if predicate == EQUALS else formula
        case Comparison(operator, left, right):
            return Comparison(_MIRRORED[operator], right, left) if operator in _MIRRORED else formula
        case Not(part):
            return Not(_normal(part)) if isinstance(part, Atom | Comparison) else _normal(negate(part))
        case Imply(premise, conclusion):
            return _normal(Or((Not(premise), conclusion)))
        case Exists(variables, body) | Forall(variables, body):
            return type(formula)(variables, _normal(body))
        case And(written) | Or(written):
            parts: list[Formula] = []
            for part in map(_normal, written):
                parts += part.parts if isinstance(part, type(formula)) else [part]
            # Reading a function that has no value fails the condition, so there the order matters.
            parts = parts if any(comparisons(formula)) else sorted(set(parts), key=str)
            return parts[0] if len(parts) == 1 else type(formula)(tuple(parts))


def mentions(item: object, path: str = "") -> Iterator[tuple[str, Atom | FunctionTerm | float]]:
    """The atoms, function terms and numbers in a formula or an effect, each with a path such as "Or.parts Not.part"."""
    if isinstance(item, Atom | FunctionTerm | int | float):
        yield path, item
    elif isinstance(item, tuple):
        for each in item:
            yield from mentions(each, path)
    elif is_dataclass(item):
        head = getattr(item, "operator", type(item).__name__)
        for each in fields(item):
            yield from mentions(getattr(item, each.name), f"{path} {head}.{each.name}")


def calls_in(item: object) -> Iterator[Atom | FunctionTerm]:
    return (each for _, each in mentions(item) if isinstance(each, Atom | FunctionTerm))
