"""Where the two texts differ, in sentences. The difference that explains the witness comes first."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

from planloop.language import language_of
from planloop.modelling.comparison.parts import Part, SideBySide, calls_in
from planloop.modelling.sentences import listed
from planloop.planning.domain import Action, Axiom
from planloop.planning.effects import Add, Delete, simple_effects
from planloop.planning.expressions import bracketed
from planloop.planning.formulas import substitute
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.structure import unify
from planloop.validation import UnknownAction, UnknownObject, Validation, WrongArity, WrongDuration, WrongType

_MOST_LISTED = 4
_DIRECT, _LIKELY, _UNRELATED = range(3)
"""How surely a difference is what makes the witness fail. The lowest is told first."""

_KEYWORDS = {"effect": ":effect", "condition": ":precondition", "duration": ":duration"}


@dataclass(frozen=True)
class Difference:
    """One way in which the task's text departs from the reference's. `line` is in the task's `file`.

    `summary` is a whole sentence: the `fault`, and then its line.
    """

    summary: str
    fault: str
    file: Literal["domain", "problem"]
    line: int


def say(task: Task, key: str, /, **values: object) -> str:
    return language_of(task.phrases.language).say(f"comparison.{key}", **values)


def describe_differences(both: SideBySide, failed: Validation | None) -> tuple[tuple[Difference, ...], bool]:
    """The differences, and whether the first explains why the witness `failed` in one of the two tasks."""
    found = sorted([*_of_objects(both, failed), *_of_parts(both, failed)], key=lambda each: each[0])
    return tuple(dict.fromkeys(difference for _, difference in found)), bool(found) and found[0][0] != _UNRELATED


def _of_objects(both: SideBySide, failed: Validation | None) -> Iterator[tuple[int, Difference]]:
    """The objects that only one of the two tasks has, or that a parameter accepts in only one, with their relevance.

    One wrongly typed object shows in many parameters. Only one is reported: that of the failing step, or the first.
    """
    task, common = both.task, both.task.objects.keys() & both.reference.objects.keys()
    failure = failed.failures[0] if failed and failed.failures else None
    fault = failure and failure.fault
    for key, own in (("object-extra", task), ("object-missing", both.reference)):
        if names := [name for name in own.objects if name not in common]:
            relevance = _DIRECT if isinstance(fault, UnknownObject) and fault.name in names else _UNRELATED
            section = ":constants" if names[0] in task.domain.constants else ":objects"
            words = say(task, key, names=listed(task, names, most=_MOST_LISTED), count=len(names))
            yield relevance, _difference(task, words, section, names[0])
    refusing = (failure.step.action, fault.position) if failure and isinstance(fault, WrongType) else None
    reported: dict[Hashable, tuple[int, Difference]] = {}
    for name in (each for each in task.domain.actions if each not in both.unlike_actions):
        parameters = zip(*(each.domain.actions[name].parameters for each in both.tasks), strict=True)
        for position, (ours, theirs) in enumerate(parameters, start=1):
            one, other = task.objects_of(ours.types).keys(), both.reference.objects_of(theirs.types).keys()
            for key, accepted in (("parameter-extra", one - other), ("parameter-missing", other - one)):
                odd = listed(task, sorted(accepted & common), "or", _MOST_LISTED)
                is_direct = refusing == (name, position)
                if odd and (is_direct or (key, odd) not in reported):
                    words = say(task, key, action=name, parameter=ours, names=odd)
                    reported[key, odd] = _DIRECT if is_direct else _UNRELATED, _difference(task, words, name, ours)
    yield from reported.values()


def _of_parts(both: SideBySide, failed: Validation | None) -> Iterator[tuple[int, Difference]]:
    """The other differences, with their relevance.

    Parts about one predicate in one place are told together, as in "has (on ?y ?x) instead of (on ?x ?y)".
    """
    task, relevance = both.task, {part: _relevance(both.task, part, failed) for part in both.differing}
    groups: dict[tuple[str, ...], list[Part]] = {}
    for part in sorted(both.differing, key=lambda each: (each not in both.ours, relevance[each])):
        if part.role == "action" or (part.role != "parameter" and part.owner not in both.unlike_actions):
            groups.setdefault((part.owner, part.role, part.subject[0]), []).append(part)
    for parts in groups.values():
        extra = dict.fromkeys(_text(part) for part in parts if part in both.ours)
        missing = dict.fromkeys(_text(part) for part in parts if part in both.theirs)
        if extra == missing:
            continue
        first, written = parts[0], parts[0].written
        key = f"{first.role}-{'instead' if extra and missing else 'extra' if extra else 'missing'}"
        ours, theirs = listed(task, extra, most=_MOST_LISTED), listed(task, missing, most=_MOST_LISTED)
        if key == "effect-missing" and len(parts) == 1 and not first.time and isinstance(written, Add | Delete):
            key, theirs = f"{'add' if isinstance(written, Add) else 'delete'}-missing", str(written.atom)
        # A part that was split off a larger one is found in the text by what is inside it.
        items = [written, *(each for each, _ in simple_effects([written])), *calls_in(written)]
        items = items if extra and first.role != "action" else []
        words = say(task, key, action=first.owner, ours=ours, theirs=theirs)
        difference = _difference(task, words, first.owner, *items, _KEYWORDS.get(first.role))
        yield min(relevance[part] for part in parts), difference


def _relevance(task: Task, part: Part, failed: Validation | None) -> int:
    """`_DIRECT` if the part is the very thing that fails, and `_LIKELY` if it changes or derives a fact that does."""
    if failed is None:
        return _UNRELATED
    failure = next(iter(failed.failures), None)
    unmet = failed.unmet_preconditions if failure else failed.unmet_goals
    if part.role in ("init", "rule", "effect"):
        ran = failed.plan.steps[: failure.number - 1 if failure and failed.instants is None else None]
        changed = [part.subject]
        if part.role == "effect":
            changed = [part.subject.bound(_binding(task, step)) for step in ran if step.action == part.owner]
        lacking = calls_in(tuple(each.part for each in unmet))
        pairs = ((one, other) for one, other in product(changed, lacking) if len(one.args) == len(other.args))
        if any(unify(one, other) is not None for one, other in pairs):
            return _DIRECT if part.role == "init" else _LIKELY
    elif part.owner == (failure.step.action if failure else ":goal"):
        if part.role in ("condition", "goal"):
            condition = substitute(part.written, _binding(task, failure.step) if failure else {})
            return _DIRECT if any(condition == each.condition for each in unmet) else _UNRELATED
        telling = WrongDuration if part.role == "duration" else UnknownAction | WrongArity
        if failure and isinstance(failure.fault, telling):
            return _DIRECT
    return _UNRELATED


def _binding(task: Task, step: Step) -> dict[str, str]:
    parameters = task.domain.actions[step.action].parameters if step.action in task.domain.actions else ()
    return {parameter.name: arg for parameter, arg in zip(parameters, step.args, strict=False)}


def _text(part: Part) -> str:
    written = part.written
    if isinstance(written, Action):
        return bracketed(":durative-action" if written.durative else ":action", written.name, *written.parameters)
    if isinstance(written, Axiom):
        return bracketed(":derived", written.head, written.body)
    return bracketed(part.time, written) if part.time else str(written)


def _difference(task: Task, fault: str, owner: str, *items: Hashable) -> Difference:
    """A difference at the first of these items that is found; or at their action or section; or on the first line."""
    place = next(filter(None, (task.locations.find(owner, item) for item in (*items, None))), None)
    in_problem = place.file == "problem" if place else owner in (":objects", ":init", ":goal", ":metric")
    line = place.line if place else 1
    return Difference(say(task, "at-line", fault=fault, line=line), fault, "problem" if in_problem else "domain", line)
