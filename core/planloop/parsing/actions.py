"""An action, from its group. A durative action's conditions and effects are sorted by when they apply."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from planloop.parsing.bodies import BodyReader, scope_of
from planloop.parsing.declarations import read_variables
from planloop.parsing.groups import NAME, Group, Word
from planloop.parsing.keywords import ACTION_PARTS, DURATIVE_PARTS, UNSUPPORTED_WORDS, not_supported
from planloop.parsing.report import Report, quoted
from planloop.parsing.symbols import Scope
from planloop.planning.domain import Action
from planloop.planning.effects import Effect, ForEach, When
from planloop.planning.expressions import DURATION, Relation
from planloop.planning.formulas import And, Comparison, Forall, Formula, Parameter, function_terms

_START, _OVER, _END = "at start", "over all", "at end"
_MIRRORED: dict[str, Relation] = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}
_DURATION_FORM = "(= ?duration AMOUNT), or bounds such as (and (>= ?duration 1) (<= ?duration 5))"

_Item = TypeVar("_Item")


def read_action(section: Group, reader: BodyReader) -> Action | None:
    """The action, or None if its name or parameters cannot be read. Faults are reported."""
    report, errors, name = reader.report, reader.report.errors, section.word(1)
    parts = _parts(section, report)
    parameters = None if parts is None else _parameters(parts, reader)
    if parts is None or parameters is None:
        return None
    reader.note(None, section)
    for keyword, group in parts.items():
        reader.note(":precondition" if keyword == ":condition" else keyword, group)
    read = _read_instantaneous if section.head == ":action" else _read_durative
    action = read(section, parts, parameters, reader)
    if report.errors == errors:
        for unused in (parameter.name for parameter in parameters if parameter.name not in reader.terms):
            cause = f"{quoted(name)} never uses its parameter {quoted(unused)}. Use or remove it."
            report.warn(reader.spans[unused][0], cause)
    return action


def _parts(section: Group, report: Report) -> dict[str, Group] | None:
    """What follows each keyword of the action, such as ":effect". None, with an error, if they are malformed."""
    if section.damaged:
        return None
    if not NAME.fullmatch(section.word(1)):
        report.error(section.offset, f"An action needs a name: ({section.head} NAME :parameters (…) …).")
        return None
    parts: dict[str, Group] = {}
    items = iter(section.items[2:])
    for keyword in items:
        value = next(items, None)
        if isinstance(keyword, Group):
            cause = f"{quoted(keyword)} has no keyword before it. Add one, or join it to the part before with (and …)."
        elif keyword.text not in (ACTION_PARTS if section.head == ":action" else DURATIVE_PARTS):
            cause = _unknown_part(keyword.text, section.head, report)
        elif keyword.text in parts:
            cause = f"{quoted(section.word(1))} has {keyword.text} twice. Join them into one."
        elif not isinstance(value, Group):
            form = _DURATION_FORM if keyword.text == ":duration" else "its contents in brackets"
            cause = f"{keyword.text} must be followed by {form}."
        else:
            parts[keyword.text] = value
            continue
        report.error(keyword.offset, cause)
        return None
    return parts


def _unknown_part(word: str, kind: str, report: Report) -> str:
    """The message for a word that stands where an action of this kind should have one of its keywords."""
    if word in UNSUPPORTED_WORDS:
        return not_supported(UNSUPPORTED_WORDS[word])
    if word in DURATIVE_PARTS:
        return f"{word} belongs in a :durative-action. An :action has :parameters, :precondition and :effect."
    keyword = ":" + word.strip(":")
    if kind == ":action":
        fix = report.did_you_mean(keyword, ACTION_PARTS, "Use :parameters, :precondition and :effect.")
        return f"{quoted(word)} is no part of an action. {fix}"
    fix = report.did_you_mean(keyword, DURATIVE_PARTS, "Use :parameters, :duration, :condition and :effect.")
    return f"{quoted(word)} is no part of a durative action. {fix}"


def _parameters(parts: dict[str, Group], reader: BodyReader) -> tuple[Parameter, ...] | None:
    parameters: tuple[Parameter, ...] = ()
    for group in (parts[keyword] for keyword in (":parameters", ":vars") if keyword in parts):
        if not reader.checked(group, "variables"):
            return None
        variables = read_variables(group.items, reader.symbols)
        if scope_of(parameters).keys() & scope_of(variables):
            reader.report.error(group.offset, "A variable is in both :parameters and :vars. Rename one.")
        parameters += variables
        for word in group.words:
            reader.note(word.text, word)
    if ":vars" in parts:
        reader.report.warn(parts[":vars"].offset, ":vars is obsolete. Its variables are read as further parameters.")
    return parameters


def _read_instantaneous(
    section: Group, parts: dict[str, Group], parameters: tuple[Parameter, ...], reader: BodyReader
) -> Action:
    scope = scope_of(parameters)
    written = reader.checked(parts[":precondition"], "condition") if ":precondition" in parts else None
    precondition = reader.condition(written, scope) if written else And()
    written = reader.checked(parts[":effect"], "effect") if ":effect" in parts else None
    effects = tuple(reader.effects(written, scope)) if written else ()
    return Action(section.word(1), parameters, precondition, effects)


def _read_durative(
    section: Group, parts: dict[str, Group], parameters: tuple[Parameter, ...], reader: BodyReader
) -> Action:
    reader.symbols.uses(":durative-actions", section.offset)
    if ":duration" not in parts:
        cause = f"{quoted(section.word(1))} has no duration. Add :duration (= ?duration AMOUNT)."
        reader.report.error(section.offset, cause)
    timed, scope, nothing = _TimedReader(reader), scope_of(parameters), Group(section.offset)
    bounds = _by_time(timed.bounds(parts.get(":duration", nothing), scope))
    conditions = _by_time(timed.conditions(parts.get(":condition", nothing), scope))
    effects = _by_time(timed.effects(parts.get(":effect", nothing), scope))
    return Action(
        section.word(1),
        parameters,
        And(conditions[_START]),
        effects[_START],
        bounds[_START],
        And(conditions[_OVER]),
        And(conditions[_END] + bounds[_END]),
        effects[_END],
    )


def _by_time(items: Iterator[tuple[str, _Item]]) -> dict[str, tuple[_Item, ...]]:
    found = list(items)
    return {time: tuple(item for when, item in found if when == time) for time in (_START, _OVER, _END)}


def _joined(parts: tuple[Formula, ...]) -> Formula:
    return parts[0] if len(parts) == 1 else And(parts)


class _TimedReader:
    """Takes apart the `and`, `forall` and `when` around each `at start`, `over all` and `at end`."""

    def __init__(self, reader: BodyReader) -> None:
        self._symbols, self._reader, self._report = reader.symbols, reader, reader.report

    def bounds(self, group: Group, scope: Scope, time: str = _START) -> Iterator[tuple[str, Comparison]]:
        """The constraints of a :duration, each with the time at which it is checked and with ?duration on the left."""
        for part in self._conjuncts(group):
            if part.time in (_START, _END) and len(part.items) == 3:
                yield from self.bounds(part.groups[0], scope, part.time)
            elif written := self._reader.checked(part, "condition"):
                bound = self._reader.condition(written, scope, numeric=False) if part.head in _MIRRORED else None
                if isinstance(bound, Comparison) and bound.right == DURATION:
                    bound = Comparison(_MIRRORED[bound.operator], DURATION, bound.left)
                    self._reader.note(bound, part)
                if (
                    not isinstance(bound, Comparison)
                    or bound.left != DURATION
                    or DURATION in function_terms(bound.right)
                ):
                    self._report.error(part.offset, f"The form of a duration is {_DURATION_FORM}.")
                    continue
                if bound.operator != "=":
                    self._symbols.uses(":duration-inequalities", part.offset)
                yield time, bound

    def conditions(self, group: Group, scope: Scope) -> Iterator[tuple[str, Formula]]:
        for part in self._conjuncts(group):
            if part.head == "forall" and len(part.groups) == 2:
                self._symbols.uses(":universal-preconditions", part.offset)
                yield from self._quantified(part, scope, self.conditions, lambda v, inner: Forall(v, _joined(inner)))
            elif written := self._timed(part, "condition", (_START, _OVER, _END)):
                yield part.time, self._reader.condition(written, scope)

    def effects(self, group: Group, scope: Scope) -> Iterator[tuple[str, Effect]]:
        for part in self._conjuncts(group):
            if part.head in ("forall", "when") and len(part.groups) == 2:
                self._symbols.uses(":conditional-effects", part.offset)
                if part.head == "when":
                    yield from self._conditional(part, scope)
                else:
                    yield from self._quantified(part, scope, self.effects, ForEach)
            elif written := self._timed(part, "effect", (_START, _END)):
                yield from ((part.time, effect) for effect in self._reader.effects(written, scope))

    def _quantified(
        self,
        group: Group,
        scope: Scope,
        read: Callable[[Group, Scope], Iterator[tuple[str, _Item]]],
        quantify: Callable[[tuple[Parameter, ...], tuple[_Item, ...]], _Item],
    ) -> Iterator[tuple[str, _Item]]:
        """Splits a `forall` by time: one that has parts at start and at end becomes one `forall` for each."""
        if self._reader.checked(group.groups[0], "variables"):
            variables = read_variables(group.groups[0].items, self._symbols)
            for time, inner in _by_time(read(group.groups[1], scope_of(variables, scope))).items():
                if inner:
                    yield time, self._reader.note(quantify(variables, inner), group)

    def _conditional(self, group: Group, scope: Scope) -> Iterator[tuple[str, Effect]]:
        conditions = _by_time(self.conditions(group.groups[0], scope))
        start, over, end = map(_joined, conditions.values())
        effects = _by_time(self.effects(group.groups[1], scope))
        if effects[_START] and (conditions[_OVER] or conditions[_END]):
            self._report.error(
                group.offset, "An effect at start cannot depend on what holds later. Make it (at end …)."
            )
        elif effects[_START]:
            yield _START, self._reader.note(When(start, effects[_START]), group)
        if effects[_END]:
            yield _END, self._reader.note(When(end, effects[_END], start, over), group)

    def _conjuncts(self, group: Group) -> Iterator[Group]:
        if group.head != "and":
            if group.items:
                yield group
            return
        for item in group.items[1:]:
            if isinstance(item, Word):
                self._report.error(item.offset, f"{quoted(item.text)} is not expected here. Put each part in brackets.")
            else:
                yield from self._conjuncts(item)

    def _timed(self, group: Group, kind: str, times: tuple[str, ...]) -> Group | None:
        """The group inside `(at start …)` or the like; None, with an error, if the group is no such thing."""
        if group.time in times and len(group.items) == 3:
            return self._reader.checked(group.groups[0], kind)
        words = (word.text for inner in group.walk() for word in inner.words)
        choices = " or ".join([", ".join(f"({time} …)" for time in times[:-1]), f"({times[-1]} …)"])
        if feature := next((UNSUPPORTED_WORDS[word] for word in words if word in ("#t", "preference")), None):
            cause = not_supported(feature)
        elif group.time in times:
            cause = f"({group.time} …) takes one {kind}. Join several with (and …)."
        elif group.time:
            cause = f"An effect happens at one time, not over all. Use {choices}."
        else:
            cause = f"In a durative action, each {kind} must say when it applies. Put {quoted(group)} inside {choices}."
        self._report.error(group.offset, cause)
        return None
