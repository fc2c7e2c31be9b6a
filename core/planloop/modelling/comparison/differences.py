"""Where the two texts differ, in sentences. The difference that explains the witness comes first."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from planloop.language import language_of
from planloop.modelling.comparison.parts import Extents, Part, subject_of
from planloop.planning import (
    Action,
    Add,
    Atom,
    Axiom,
    Delete,
    Effect,
    Formula,
    FunctionTerm,
    Location,
    Step,
    Task,
    TimedLiteral,
    bound_effect,
    bracketed,
    function_terms,
    literals,
    simple_effects,
    substitute,
)
from planloop.structure import unify
from planloop.validation import UnknownAction, UnknownObject, Validation, WrongArity, WrongDuration, WrongType

_MOST_LISTED = 4
_DIRECT, _LIKELY, _UNRELATED = range(3)
"""How surely a difference is what makes the witness fail. The lowest is told first."""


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


def listed(task: Task, items: Iterable[str], joiner: str = "and") -> str:
    language = language_of(task.phrases.language)
    return language.listing(language.capped(list(items), _MOST_LISTED), joiner)


def describe_differences(
    tasks: Sequence[Task], parts: Sequence[Collection[Part]], extents: Extents, failed: Validation | None
) -> tuple[list[Difference], bool]:
    """The differences, and whether the first explains why the witness `failed` in one of the two tasks."""
    task = tasks[0]
    found = [*_of_objects(tasks, failed), *_of_parameters(tasks, parts, extents, failed)]
    for extra, missing in _grouped(task, parts, failed):
        if [_text(part) for part in extra] != [_text(part) for part in missing]:
            relevance = min(_relevance(task, part, failed) for part in extra + missing)
            found.append((relevance, _of_parts(task, extra, missing)))
    found.sort(key=lambda each: each[0])
    return list(dict.fromkeys(difference for _, difference in found)), bool(found) and found[0][0] != _UNRELATED


def _grouped(task: Task, parts: Sequence[Collection[Part]], failed: Validation | None) -> list[list[list[Part]]]:
    """The differing parts in pairs of lists: those that only the task has, and those that only the reference has.

    A pair is about one predicate in one place, so that it can be told as "has (on ?y ?x) instead of (on ?x ?y)".
    """
    groups: dict[tuple[str, ...], list[list[Part]]] = {}
    unlike = {part.owner for part in set(parts[0]).symmetric_difference(parts[1]) if part.role == "action"}
    for side, (own, other) in enumerate((parts, parts[::-1])):
        for part in sorted(
            (each for each in own if each not in other), key=lambda each: _relevance(task, each, failed)
        ):
            if part.role == "action" or (part.role != "parameter" and part.owner not in unlike):
                groups.setdefault((part.owner, part.role, subject_of(part)), [[], []])[side].append(part)
    return list(groups.values())


def _of_parts(task: Task, extra: list[Part], missing: list[Part]) -> Difference:
    first = (extra or missing)[0]
    key = f"{first.role}-{'instead' if extra and missing else 'extra' if extra else 'missing'}"
    ours, theirs = (listed(task, dict.fromkeys(map(_text, some))) for some in (extra, missing))
    if key == "effect-missing" and len(missing) == 1 and not first.time and isinstance(first.written, Add | Delete):
        key, theirs = f"{'add' if isinstance(first.written, Add) else 'delete'}-missing", str(first.written.atom)
    if first.role == "action":
        return _difference(task, key, first.owner, None, action=first.owner, ours=ours, theirs=theirs)
    keywords = {"effect": [":effect"], "condition": [":precondition", ":condition"], "duration": [":duration"]}
    items = _written_items(first) if extra else []
    items += keywords.get(first.role, [])
    place = next(filter(None, (task.locations.find(first.owner, item) for item in items)), None)
    return _difference(task, key, first.owner, place, action=first.owner, ours=ours, theirs=theirs)


def _of_objects(tasks: Sequence[Task], failed: Validation | None) -> Iterator[tuple[int, Difference]]:
    """The objects that only one of the two tasks has, each list with its relevance."""
    task, fault = tasks[0], failed.failures[0].fault if failed and failed.failures else None
    for key, own, other in (("object-extra", task, tasks[1]), ("object-missing", tasks[1], task)):
        if names := [name for name in own.objects if name not in other.objects]:
            relevance = _DIRECT if isinstance(fault, UnknownObject) and fault.name in names else _UNRELATED
            place = task.locations.find(":objects", names[0]) or task.locations.find(":constants", names[0])
            yield relevance, _difference(task, key, ":objects", place, names=listed(task, names), count=len(names))


def _of_parameters(
    tasks: Sequence[Task], parts: Sequence[Collection[Part]], extents: Extents, failed: Validation | None
) -> Iterator[tuple[int, Difference]]:
    """The parameters that accept other objects in the task than in the reference, each with its relevance.

    One wrongly typed object shows in many parameters. Only one is reported: that of the failing step, or the first.
    """
    task, common = tasks[0], tasks[0].objects.keys() & tasks[1].objects.keys()
    theirs = {(part.owner, part.form.name): part for part in parts[1] if part.role == "parameter"}
    ours = [part for part in parts[0] if part.role == "parameter" and (part.owner, part.form.name) in theirs]
    failure, refusing = failed.failures[0] if failed and failed.failures else None, []
    if failure and isinstance(failure.fault, WrongType):
        refusing = [part for part in ours if part.owner == failure.step.action][failure.fault.position - 1 :][:1]
    told = set()
    for part in refusing + ours:
        own, other = (extents.objects(each.form.types) & common for each in (part, theirs[part.owner, part.form.name]))
        for key, names in (("parameter-extra", own - other), ("parameter-missing", other - own)):
            if names and (key, names) not in told:
                told.add((key, names))
                values = {"action": part.owner, "parameter": part.written, "names": listed(task, sorted(names), "or")}
                place = task.locations.find(part.owner, part.written)
                yield _DIRECT if part in refusing else _UNRELATED, _difference(task, key, part.owner, place, **values)


def _relevance(task: Task, part: Part, failed: Validation | None) -> int:
    """`_DIRECT` if the part is the very thing that fails, and `_LIKELY` if it changes or derives a fact that does."""
    if failed is None:
        return _UNRELATED
    failure = next(iter(failed.failures), None)
    unmet = failed.unmet_preconditions if failure else failed.unmet_goals
    lacking = [atom for each in unmet for atom, _ in literals(each.part)]
    lacking_terms = [term for each in unmet for term in function_terms(each.part)]
    at_failure = part.owner == (failure.step.action if failure else ":goal")
    match part.role:
        case "action" | "duration":
            kinds = UnknownAction | WrongArity if part.role == "action" else WrongDuration
            direct = at_failure and failure is not None and isinstance(failure.fault, kinds)
        case "condition" | "goal":
            binding = _binding(task, failure.step) if failure else {}
            direct = at_failure and any(substitute(part.written, binding) == each.condition for each in unmet)
        case "init":
            direct = any(_is_about(item, lacking + lacking_terms) for item in _written_items(part))
        case "effect":
            ran = failed.plan.steps[: failure.number - 1 if failure and not failed.timeline else None]
            made = (bound_effect(part.written, _binding(task, step)) for step in ran if step.action == part.owner)
            touches = any(_is_about(effect, lacking + lacking_terms) for effect, _ in simple_effects(made))
            return _LIKELY if touches else _UNRELATED
        case _:
            return _LIKELY if any(subject_of(part) == atom.predicate for atom in lacking) else _UNRELATED
    return _DIRECT if direct else _UNRELATED


def _binding(task: Task, step: Step) -> dict[str, str]:
    parameters = task.domain.actions[step.action].parameters if step.action in task.domain.actions else ()
    return {parameter.name: arg for parameter, arg in zip(parameters, step.args, strict=False)}


def _is_about(item: object, wanted: Iterable[Atom | FunctionTerm]) -> bool:
    """Whether a fact, a function term or a simple effect concerns one of the wanted ones."""
    subject = getattr(item, "atom", None) or getattr(item, "target", item)
    if not isinstance(subject, Atom | FunctionTerm):
        return False
    return any(len(subject.args) == len(each.args) and unify(subject, each) is not None for each in wanted)


def _text(part: Part) -> str:
    written = part.written
    if isinstance(written, Action):
        return bracketed(":durative-action" if written.durative else ":action", written.name, *written.parameters)
    if isinstance(written, Axiom):
        return bracketed(":derived", written.head, written.body)
    return bracketed(part.time, written) if part.time else str(written)


def _written_items(part: Part) -> list[object]:
    """What the part may be filed under in the source map: itself, or something inside it."""
    written = part.written
    if isinstance(written, Effect):
        return [written, *(effect for effect, _ in simple_effects([written]))]
    if isinstance(written, Formula):
        return [written, *(atom for atom, _ in literals(written)), *function_terms(written)]
    return [written, written.effect] if isinstance(written, TimedLiteral) else [written]


def _difference(task: Task, key: str, owner: str, place: Location | None, /, **values: object) -> Difference:
    """A difference at the `place`; or, with none, at its action or section, or else on the first line."""
    place, fault = place or task.locations.find(owner), say(task, key, **values)
    in_problem = place.file == "problem" if place else owner in (":objects", ":init", ":goal", ":metric")
    line = place.line if place else 1
    return Difference(say(task, "at-line", fault=fault, line=line), fault, "problem" if in_problem else "domain", line)
