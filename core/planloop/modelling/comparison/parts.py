"""A task taken apart into single conditions, effects and facts, in a normal form. Tasks with equal parts are equal."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal, TypeAlias

from planloop.modelling.comparison.renaming import Renaming, Types
from planloop.planning import (
    EQUALS,
    TOTAL_COST,
    Action,
    Add,
    And,
    Atom,
    Axiom,
    Comparison,
    Delete,
    Effect,
    Exists,
    Forall,
    Formula,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Parameter,
    Task,
    When,
    changed_by,
    comparisons,
    conjuncts,
    function_terms,
    literals,
    negate,
    simple_effects,
)

Role: TypeAlias = Literal["action", "parameter", "duration", "condition", "effect", "rule", "init", "goal", "metric"]

_MIRRORED: dict[str, Any] = {"<": ">", "<=": ">="}


@dataclass(frozen=True)
class Part:
    """One condition, effect, fact or the like. `owner` is its action or section, and `time` is like "at start".

    `written` is the part as the author put it, and `form` its normal form, by which parts are compared. Increasing a
    value twice differs from doing so once, so `copy` numbers the repeats of a numeric effect.
    """

    owner: str
    role: Role
    time: str
    form: Any
    written: Any = field(compare=False)
    copy: int = 0


class Extents:
    """Gives a name to each set of objects that a variable ranges over: its type's *extent*.

    With these names in place of the declared types, `truck` and `lorry` are one type if they have the same objects.
    """

    def __init__(self) -> None:
        self.names: dict[frozenset[str], str] = {}

    def type_of(self, objects: Iterable[str]) -> Types:
        return (self.names.setdefault(frozenset(objects), f"extent{len(self.names)}"),)

    def objects(self, types: Types) -> frozenset[str]:
        return next(objects for objects, name in self.names.items() if (name,) == types)


def parts_of(task: Task, extents: Extents) -> dict[Part, None]:
    """The task's parts as an ordered set, those of the domain first."""
    maker, problem = _PartMaker(task, extents), task.problem
    parts = [part for action in task.domain.actions.values() for part in maker.of_action(action)]
    parts += (Part(":derived", "rule", "", maker.rule(axiom), axiom) for axiom in task.domain.axioms)
    parts += (Part(":init", "init", "", fact, fact) for fact in problem.init)
    for term, value in problem.values.items():
        if (term, value) != (FunctionTerm(TOTAL_COST), 0):
            parts.append(Part(":init", "init", "", Comparison("=", term, value), Comparison("=", term, value)))
    parts += (Part(":init", "init", "", literal, literal) for literal in problem.timed)
    parts += maker.conditions(":goal", "goal", "", task.goal, ())
    if problem.metric:
        parts.append(Part(":metric", "metric", "", problem.metric, problem.metric))
    return dict.fromkeys(parts)


class _PartMaker:
    def __init__(self, task: Task, extents: Extents) -> None:
        self._type_of: Callable[[Types], Types] = lambda types: extents.type_of(task.objects_of(types))
        self._renaming = Renaming(types=self._type_of)

    def of_action(self, action: Action) -> Iterator[Part]:
        name, parameters = action.name, action.parameters
        yield Part(name, "action", "", (len(parameters), action.durative), action)
        for parameter in parameters:
            yield Part(name, "parameter", "", Parameter(parameter.name, self._type_of(parameter.types)), parameter)
        yield from (Part(name, "duration", "", each, each) for each in action.duration or ())
        start = "at start" if action.durative else ""
        yield from self.conditions(name, "condition", start, action.precondition, parameters)
        yield from self.conditions(name, "condition", "over all", action.invariant, parameters)
        yield from self.conditions(name, "condition", "at end", action.end_condition, parameters)
        for time, effects in ((start, action.effects), ("at end", action.end_effects)):
            copies = Counter[Effect]()
            for written in _single_effects(effects):
                form = _normal_effect(self._rewrite(written, parameters))
                ((innermost, _),) = simple_effects([form])
                copies[form] += not isinstance(innermost, Add | Delete)
                yield Part(name, "effect", time, form, written, copies[form])

    def conditions(
        self, owner: str, role: Role, time: str, condition: Formula, parameters: tuple[Parameter, ...]
    ) -> Iterator[Part]:
        for written in conjuncts(condition):
            for form in conjuncts(_normal(self._rewrite(written, parameters))):
                yield Part(owner, role, time, form, written)

    def rule(self, axiom: Axiom) -> Axiom:
        quantified = self._rewrite(Exists(axiom.parameters, axiom.body), ())
        return Axiom(axiom.predicate, quantified.variables, _normal(quantified.body))

    def _rewrite(self, item: Any, parameters: tuple[Parameter, ...]) -> Any:
        return self._renaming.rewrite(item, {parameter.name: parameter.name for parameter in parameters})


def _single_effects(effects: Iterable[Effect]) -> Iterator[Effect]:
    """(when c (and a b)) gives (when c a) and (when c b)."""
    for innermost, context in simple_effects(effects):
        effect: Effect = innermost
        for outer in reversed(context):
            effect = replace(outer, effects=(effect,))
        yield effect


def _normal_effect(effect: Any) -> Any:
    if isinstance(effect, When):
        effect = When(_normal(effect.condition), effect.effects, _normal(effect.at_start), _normal(effect.over_all))
    return replace(effect, effects=(_normal_effect(effect.effects[0]),)) if hasattr(effect, "effects") else effect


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


def subject_of(part: Part) -> str:
    """The predicate or function that the part changes or gives, or the first that it asks about."""
    form = getattr(part.form, "effect", part.form)
    if isinstance(form, Axiom):
        return form.predicate
    if isinstance(form, Effect):
        ((effect, _),) = simple_effects([form])
        return changed_by(effect)
    if not isinstance(form, Formula):
        return ""
    return next(chain((atom.predicate for atom, _ in literals(form)), (t.function for t in function_terms(form))), "")
