"""A durative action, from its brackets: its duration, and its conditions and effects sorted by when they apply."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from planloop.parsing.bodies import BodyReader, scope_of
from planloop.parsing.declarations import read_variables
from planloop.parsing.groups import NAME, Group, Word
from planloop.parsing.keywords import DURATIVE_PARTS, UNSUPPORTED_WORDS, not_supported
from planloop.parsing.report import quoted
from planloop.parsing.symbols import Scope, SymbolTable
from planloop.parsing.syntax import Node, subtrees
from planloop.planning import (
    DURATION,
    Action,
    And,
    Comparison,
    Effect,
    Forall,
    ForEach,
    Formula,
    Parameter,
    Relation,
    When,
    function_terms,
)

_START, _OVER, _END = "at start", "over all", "at end"
_MIRRORED: dict[str, Relation] = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}
_DURATION_FORM = "(= ?duration AMOUNT), or bounds such as (and (>= ?duration 1) (<= ?duration 5))"

_Item = TypeVar("_Item")


def read_durative_action(section: Group, symbols: SymbolTable, reader: BodyReader) -> Action | None:
    """The action, or None if its name or parameters cannot be read. Faults are reported."""
    report = symbols.report
    symbols.uses(":durative-actions", section.offset)
    if section.damaged:
        return None
    if not NAME.fullmatch(section.word(1)):
        report.error(section.offset, "A durative action needs a name: (:durative-action NAME :parameters (…) …).")
        return None
    parts = _parts(section, symbols)
    if parts is None:
        return None
    for keyword, group in parts.items():
        reader.note(":precondition" if keyword == ":condition" else keyword, group.offset, group.end + 1)
    timed = _TimedReader(symbols, reader)
    parameters = timed.variables(parts[":parameters"], declared=True) if ":parameters" in parts else ()
    if parameters is None:
        return None
    scope, nothing = scope_of(parameters), Group(section.offset)
    if ":duration" not in parts:
        report.error(section.offset, f"{quoted(section.word(1))} has no duration. Add :duration (= ?duration AMOUNT).")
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


def _parts(section: Group, symbols: SymbolTable) -> dict[str, Group] | None:
    """What follows each keyword of the action, such as ":duration". None, with an error, if they are malformed."""
    report, parts = symbols.report, dict[str, Group]()
    items = iter(section.items[2:])
    for keyword in items:
        value = next(items, None)
        if isinstance(keyword, Group):
            cause = f"{quoted(keyword)} is not expected here. Join several conditions or effects with (and …)."
        elif keyword.text in UNSUPPORTED_WORDS:
            cause = not_supported(UNSUPPORTED_WORDS[keyword.text])
        elif keyword.text not in DURATIVE_PARTS:
            usual = "Use :parameters, :duration, :condition and :effect."
            fix = report.did_you_mean(":" + keyword.text.strip(":"), DURATIVE_PARTS, usual)
            cause = f"{quoted(keyword.text)} is no part of a durative action. {fix}"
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


def _by_time(items: Iterator[tuple[str, _Item]]) -> dict[str, tuple[_Item, ...]]:
    found = list(items)
    return {time: tuple(item for when, item in found if when == time) for time in (_START, _OVER, _END)}


def _joined(parts: tuple[Formula, ...]) -> Formula:
    return parts[0] if len(parts) == 1 else And(parts)


class _TimedReader:
    """Takes apart the `and`, `forall` and `when` around each `at start`, `over all` and `at end`."""

    def __init__(self, symbols: SymbolTable, reader: BodyReader) -> None:
        self._symbols, self._reader, self._report = symbols, reader, symbols.report

    def variables(self, group: Group, declared: bool = False) -> tuple[Parameter, ...] | None:
        tree = self._symbols.parse(group, "variables")
        if tree is None:
            return None
        if declared:
            self._reader.note_words(subtrees(tree)[0])
        return read_variables(subtrees(tree)[0], self._symbols)

    def bounds(self, group: Group, scope: Scope, time: str = _START) -> Iterator[tuple[str, Comparison]]:
        """The constraints of a :duration, each with the time at which it is checked and with ?duration on the left."""
        for part in self._conjuncts(group):
            if part.time in (_START, _END) and len(part.items) == 3:
                yield from self.bounds(part.groups[0], scope, part.time)
            elif tree := self._symbols.parse(part, "condition", durative=True):
                bound = self._reader.condition(tree, scope, numeric=False) if part.head in _MIRRORED else None
                if isinstance(bound, Comparison) and bound.right == DURATION:
                    bound = Comparison(_MIRRORED[bound.operator], DURATION, bound.left)
                    self._reader.note(bound, part.offset, part.end + 1)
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
            elif tree := self._timed(part, "condition", (_START, _OVER, _END)):
                yield part.time, self._reader.condition(tree, scope)

    def effects(self, group: Group, scope: Scope) -> Iterator[tuple[str, Effect]]:
        for part in self._conjuncts(group):
            if part.head in ("forall", "when") and len(part.groups) == 2:
                self._symbols.uses(":conditional-effects", part.offset)
                if part.head == "when":
                    yield from self._conditional(part, scope)
                else:
                    yield from self._quantified(part, scope, self.effects, ForEach)
            elif tree := self._timed(part, "effect", (_START, _END)):
                yield from ((part.time, effect) for effect in self._reader.effects(tree, scope))

    def _quantified(
        self,
        group: Group,
        scope: Scope,
        read: Callable[[Group, Scope], Iterator[tuple[str, _Item]]],
        quantify: Callable[[tuple[Parameter, ...], tuple[_Item, ...]], _Item],
    ) -> Iterator[tuple[str, _Item]]:
        """Splits a `forall` by time: one that has parts at start and at end becomes one `forall` for each."""
        if (variables := self.variables(group.groups[0])) is not None:
            for time, inner in _by_time(read(group.groups[1], scope_of(variables, scope))).items():
                if inner:
                    yield time, self._reader.note(quantify(variables, inner), group.offset, group.end + 1)

    def _conditional(self, group: Group, scope: Scope) -> Iterator[tuple[str, Effect]]:
        conditions = _by_time(self.conditions(group.groups[0], scope))
        start, over, end = map(_joined, conditions.values())
        effects = _by_time(self.effects(group.groups[1], scope))
        if effects[_START] and (conditions[_OVER] or conditions[_END]):
            self._report.error(
                group.offset, "An effect at start cannot depend on what holds later. Make it (at end …)."
            )
        elif effects[_START]:
            yield _START, self._reader.note(When(start, effects[_START]), group.offset, group.end + 1)
        if effects[_END]:
            yield _END, self._reader.note(When(end, effects[_END], start, over), group.offset, group.end + 1)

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

    def _timed(self, group: Group, kind: str, times: tuple[str, ...]) -> Node | None:
        """The tree inside `(at start …)` or the like; None, with an error, if the group is no such thing."""
        if group.time in times and len(group.items) == 3:
            return self._symbols.parse(group.groups[0], kind, durative=True)
        words = (item.text for inner in group.walk() for item in inner.items if isinstance(item, Word))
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
