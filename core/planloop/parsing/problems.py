"""A problem, from its definition and its domain."""

from collections.abc import Container, Hashable, Iterable, Iterator
from typing import cast

from planloop.parsing.bodies import BodyReader, read_number
from planloop.parsing.declarations import declared_spans, read_objects
from planloop.parsing.definitions import Definition
from planloop.parsing.domains import DomainReading, declarations
from planloop.parsing.groups import Group, Word
from planloop.parsing.keywords import not_supported
from planloop.parsing.report import Report, quoted
from planloop.parsing.requirements import check_requirements, read_requirements
from planloop.parsing.symbols import SymbolTable
from planloop.parsing.syntax import operator_of
from planloop.planning.domain import LEAST_COST, Metric, Problem, TimedLiteral
from planloop.planning.effects import Add, Delete, Update
from planloop.planning.expressions import TOTAL_COST, TOTAL_TIME, FunctionTerm
from planloop.planning.formulas import EQUALS, And, Atom, Formula, function_terms
from planloop.planning.locations import Spans
from planloop.planning.task import Task


def read_problem(definition: Definition, reading: DomainReading, report: Report) -> tuple[Problem, dict[str, Spans]]:
    """The problem, and where the parts of each section stand."""
    domain, sections = reading.domain, definition.sections
    symbols = SymbolTable(report, domain, {}, set(reading.unreliable))
    objects = read_objects(declarations(definition, ":objects", "object", symbols), symbols, domain.constants)
    symbols.objects = Task(domain, Problem("", "", objects)).objects
    start = _InitialState(symbols)
    for entry in _entries(sections[":init"], report):
        start.read(entry)
    if not sections[":init"] and definition.complete:
        report.warn(definition.offset, "The problem has no (:init …), so nothing is true at the start.")
    reader = BodyReader(symbols)
    goal = _read_goal(definition, reader)
    declared = read_requirements(sections[":requirements"], report)
    check_requirements((*domain.requirements, *reading.features, *declared), symbols.features, report)
    domain_name = _read_domain_name(definition, domain.name, report)
    metric = _read_metric(definition, reading, symbols, start.values)
    problem = Problem(definition.name, domain_name, objects, start.facts(), goal, start.values, metric, start.timed())
    spans = {keyword: declared_spans(sections[keyword]) for keyword in (":objects", ":metric")}
    for section in sections[":init"]:
        start.spans.setdefault(None, section.span)
    return problem, spans | {":init": start.all_spans(), ":goal": reader.spans}


def _entries(lists: Iterable[Group], report: Report) -> Iterator[Group]:
    """The bracketed entries of :init. An (and …) around them is looked through, with a warning."""
    for item in (item for group in lists if not group.damaged for item in group.items[1:]):
        if isinstance(item, Word):
            fix = "PDDL has no commas." if item.text == "," else "Write each as (PREDICATE OBJECT …)."
            report.error(item.offset, f"{quoted(item.text)} is not a fact. {fix}")
        elif item.head == "and":
            report.warn(item.offset, "The initial state is a plain list of facts. Remove the (and …) around them.")
            yield from _entries([item], report)
        else:
            yield item


class _InitialState:
    """Collects the facts, values and timed literals of :init, and reports those that repeat or contradict others."""

    def __init__(self, symbols: SymbolTable) -> None:
        self.values: dict[FunctionTerm, float] = {}
        self._predicates = symbols.domain.predicates
        self.spans: dict[Hashable, tuple[int, ...]] = {}
        self._true: dict[Atom, tuple[int, int]] = {}
        self._false: dict[Atom, int] = {}
        self._timed: dict[TimedLiteral, None] = {}
        self._symbols = symbols
        self._report = symbols.report
        self._reader = BodyReader(symbols)

    def read(self, entry: Group) -> None:
        # Plain facts are nearly all of a large file, and need no grammar.
        if entry.head in self._predicates and all(type(item) is Word and item.text != "-" for item in entry.items):
            effect: Atom | Delete | Update | None = self._fact(cast(list[Word], entry.items))
        elif entry.timed_literal:
            self._read_timed(entry)
            return
        else:
            effect = self._effect(entry)
        if isinstance(effect, Atom):
            span = entry.span
            if self._true.setdefault(effect, span) is not span:
                self._report.warn(entry.items[0].offset, f"{quoted(effect)} is listed twice. Remove one.")
        elif isinstance(effect, Delete):
            self._false[effect.atom] = entry.offset
        elif effect:
            self.spans.setdefault(effect.target, entry.span)
            if self.values.setdefault(effect.target, cast(float, effect.amount)) != effect.amount:
                self._report.error(entry.offset, f"{quoted(effect.target)} is given two values. Remove one.")

    def all_spans(self) -> Spans:
        return dict[Hashable, tuple[int, ...]](self._true.items()) | self.spans

    def timed(self) -> tuple[TimedLiteral, ...]:
        return tuple(sorted(self._timed, key=lambda literal: literal.time))

    def _read_timed(self, entry: Group) -> None:
        self._symbols.uses(":timed-initial-literals", entry.offset)
        time = read_number(cast(Word, entry.items[1]), self._report)
        if len(entry.items) != 3 or time < 0 or entry.groups[0].head == "and":
            self._report.error(entry.offset, "The form is (at TIME FACT), with one fact and a time from 0 on.")
        elif effect := self._effect(entry.groups[0]):
            literal = TimedLiteral(time, Add(effect) if isinstance(effect, Atom) else effect)
            self._timed[literal] = None
            self.spans.setdefault(literal, entry.span)

    def _effect(self, entry: Group) -> Atom | Delete | Update | None:
        """The fact that the entry makes true or false, or the value that it sets."""
        if not self._reader.checked(entry, "fact"):
            return None
        if operator_of(entry, self._predicates) == "not":
            return Delete(self._reader.atom(entry.groups[0], {}))
        function = entry.word(1)
        if entry.head == EQUALS and (
            entry.groups or function in self._symbols.bare_functions or function == TOTAL_COST
        ):
            term = self._reader.function_term(entry.items[1], {})
            return Update("assign", term, read_number(entry.words[-1], self._report))
        return self._fact(entry.words)

    def facts(self) -> tuple[Atom, ...]:
        for number, (fact, offset) in enumerate(self._false.items()):
            if fact in self._true:
                self._report.error(offset, f"{quoted(fact)} is listed as both true and false. Remove one.")
            elif number == 0:
                self._report.warn(offset, "Whatever :init does not list is false, so (not …) can be left out.")
        return tuple(self._true)

    def _fact(self, parts: list[Word]) -> Atom | None:
        name, *args = parts
        if name.text == EQUALS:
            self._report.error(name.offset, "Equality cannot be set. For a value, write (= (FUNCTION …) NUMBER).")
            return None
        self._symbols.check_call("predicate", name, args, {}, "error")
        if name.text in self._symbols.derived_predicates:
            self._report.error(name.offset, f"{quoted(name.text)} is derived by its rules. Remove it from :init.")
        return Atom(name.text, tuple([arg.text for arg in args]))


def _single_section(definition: Definition, keyword: str, report: Report) -> Group | None:
    sections = definition.sections[keyword]
    if len(sections) > 1:
        report.error(sections[1].offset, f"A problem has one {keyword}. Remove this one, or join the two.")
    return sections[0] if sections and not sections[0].damaged else None


def _read_goal(definition: Definition, reader: BodyReader) -> Formula:
    report = reader.report
    if not definition.sections[":goal"] and definition.complete:
        report.error(definition.offset, "The problem has no goal. Add (:goal (and …)).")
    section = _single_section(definition, ":goal", report)
    if not section or not (written := reader.checked(section)):
        return And()
    reader.note(None, written.groups[0])
    return reader.condition(written.groups[0], {})


def _read_domain_name(definition: Definition, expected: str, report: Report) -> str:
    section = _single_section(definition, ":domain", report)
    if section is None:
        if not definition.sections[":domain"] and definition.complete:
            report.warn(definition.offset, f"The problem does not name its domain. Add (:domain {expected}).")
        return expected
    name = section.word(1)
    if len(section.items) != 2 or not name:
        report.error(section.offset, f"Expected the name of one domain, as in (:domain {expected}).")
    elif name != expected:
        report.warn(
            section.items[1].offset,
            f"The problem is for the domain {quoted(name)}, but this domain is {quoted(expected)}. "
            "Check that the files belong together.",
        )
    return name


def _read_metric(
    definition: Definition, reading: DomainReading, symbols: SymbolTable, values: Container[FunctionTerm]
) -> Metric | None:
    report = symbols.report
    section = _single_section(definition, ":metric", report)
    if section is None:
        return None
    if any(group.head == "is-violated" for group in section.walk()):
        report.error(section.offset, not_supported("Preferences"))
        return None
    direction = section.word(1)
    if len(section.items) != 3 or direction not in ("minimize", "maximize"):
        report.error(section.offset, "The form of a metric is (:metric minimize AMOUNT) or (:metric maximize AMOUNT).")
        return None
    reader = BodyReader(symbols, built_in=TOTAL_TIME)
    if not reader.checked(section):
        return None
    metric = Metric("minimize" if direction == "minimize" else "maximize", reader.amount(section.items[2], {}))
    if not reading.error_free or report.errors:
        return metric
    fluents = Task(reading.domain, Problem("", "")).fluents
    if metric == LEAST_COST and ":action-costs" not in reading.features and TOTAL_COST not in fluents:
        report.warn(section.offset, "No action increases total-cost, so all plans cost the same. Remove the metric.")
    timed = ":durative-actions" in reading.features or ":timed-initial-literals" in symbols.features
    if timed and TOTAL_TIME in function_terms(metric.amount) and not reading.domain.declares_time:
        cause = "The domain does not require :durative-actions, so total-time counts steps, as in VAL. Add the flag."
        report.warn(section.offset, cause)
    for term in function_terms(metric.amount):
        if term not in values and term not in (TOTAL_TIME, LEAST_COST.amount):
            report.warn(section.offset, f"The metric reads {quoted(term)}, which has no value in :init. Give it one.")
    return metric
