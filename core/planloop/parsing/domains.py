"""A domain, from its definition."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace

from planloop.parsing.actions import read_action
from planloop.parsing.bodies import BodyReader, scope_of
from planloop.parsing.declarations import (
    declared_spans,
    read_head,
    read_objects,
    read_signatures,
    read_types,
)
from planloop.parsing.definitions import Definition
from planloop.parsing.groups import Group
from planloop.parsing.keywords import ACTION_SECTIONS
from planloop.parsing.report import Report, counted, quoted
from planloop.parsing.requirements import check_requirements, read_requirements
from planloop.parsing.symbols import SymbolTable
from planloop.parsing.syntax import well_formed
from planloop.planning.domain import Action, Axiom, Domain
from planloop.planning.expressions import DURATION, TOTAL_COST
from planloop.planning.formulas import And, Atom
from planloop.planning.locations import SourceText, Spans
from planloop.planning.rules import stratify


@dataclass(frozen=True)
class DomainReading:
    """A domain, with what the checks of its problems need. Offsets are in the domain's file.

    `unreliable`, `features` and `borrowed` are those of its `SymbolTable`. `spans` say where its parts are written.
    """

    domain: Domain
    file: SourceText
    error_free: bool
    unreliable: frozenset[str]
    features: tuple[str, ...]
    borrowed: Mapping[str, tuple[int, str]]
    spans: Mapping[str, Spans]


def declarations(definition: Definition, keyword: str, kind: str, symbols: SymbolTable) -> list[Group]:
    """The sections that declare one kind of name. If any is faulty, the kind is marked unreliable."""
    errors = symbols.report.errors
    sections = [well_formed(section, symbols.report) for section in definition.sections[keyword]]
    if None in sections or symbols.report.errors > errors or not (sections or definition.complete):
        symbols.unreliable.add(kind)
    return [section for section in sections if section]


def read_domain(definition: Definition, report: Report) -> DomainReading:
    borrowed: dict[str, tuple[int, str]] = {}
    symbols = SymbolTable(report, Domain(definition.name), {}, borrowed=borrowed)
    _declare(definition, symbols)
    keywords = (":requirements", ":types", ":constants", ":predicates", ":functions")
    spans = {keyword: declared_spans(definition.sections[keyword]) for keyword in keywords}
    axioms, spans[":derived"] = _read_axioms(definition, symbols)
    symbols.domain = replace(symbols.domain, axioms=axioms)
    actions: dict[str, Action] = {}
    sections = (section for keyword in ACTION_SECTIONS for section in definition.sections[keyword])
    for section in sorted(sections, key=lambda section: section.offset):
        reader = BodyReader(symbols, built_in=DURATION if section.head == ":durative-action" else None)
        if action := read_action(section, reader):
            if action.name in actions:
                same = action == actions[action.name]
                cause = f"The action {quoted(action.name)} is defined twice. {'Remove' if same else 'Rename'} one."
                report.add("warning" if same else "error", section.items[1].offset, cause)
            actions.setdefault(action.name, action)
            spans.setdefault(action.name, reader.spans)
    if symbols.object_parent_at is not None and "type" not in symbols.unreliable:
        report.warn(symbols.object_parent_at, "'object' is the type of everything, so its parent is ignored.")
    for offset, cause in symbols.misspelt_types.values():
        report.warn(offset, cause)
    domain = replace(symbols.domain, actions=actions)
    if TOTAL_COST in symbols.features:
        report.warn(symbols.features[TOTAL_COST], "total-cost is not declared. Add (:functions (total-cost)).")
        domain = replace(domain, functions={**domain.functions, TOTAL_COST: ()})
    check_requirements(domain.requirements, symbols.features, report)
    if not actions and not report.errors:
        report.warn(definition.offset, "The domain has no actions, so no plan can change anything.")
    unreliable, features = frozenset(symbols.unreliable), tuple(symbols.features)
    return DomainReading(domain, definition.file, not report.errors, unreliable, features, borrowed, spans)


def _declare(definition: Definition, symbols: SymbolTable) -> None:
    report = symbols.report
    requirements = read_requirements(definition.sections[":requirements"], report)
    types = read_types(declarations(definition, ":types", "type", symbols), symbols)
    if types:
        symbols.uses(":typing", definition.sections[":types"][0].offset)
    symbols.domain = Domain(definition.name, requirements, types)
    symbols.objects = read_objects(declarations(definition, ":constants", "object", symbols), symbols, {})
    predicates, functions = (
        read_signatures(declarations(definition, f":{kind}s", kind, symbols), symbols, kind)
        for kind in ("predicate", "function")
    )
    symbols.domain = Domain(definition.name, requirements, types, symbols.objects, predicates, functions)


def _read_axioms(definition: Definition, symbols: SymbolTable) -> tuple[tuple[Axiom, ...], Spans]:
    report, sections = symbols.report, definition.sections[":derived"]
    predicates = dict(symbols.domain.predicates)
    symbols.domain = replace(symbols.domain, predicates=predicates)
    reader = BodyReader(symbols, mismatch="warning")
    rules: list[tuple[Axiom, list[Atom], Group]] = []
    for section in sections:
        symbols.uses(":derived-predicates", section.offset)
        if written := reader.checked(section):
            head = written.groups[0]
            name = head.words[0]
            parameters, equalities = read_head(head.items[1:], symbols)
            if name.text not in predicates and "predicate" not in symbols.unreliable:
                fix = report.did_you_mean(name.text, predicates, "Add it there.")
                report.warn(name.offset, f"The derived predicate {quoted(name.text)} is not in :predicates. {fix}")
            arity = len(predicates.setdefault(name.text, parameters))
            if arity != len(parameters):
                cause = f"{quoted(name.text)} is declared with {counted(arity, 'argument')}, not {len(parameters)}."
                report.error(name.offset, f"{cause} Make the rule and :predicates agree.")
            rules.append((Axiom(name.text, parameters, And()), equalities, written))
    # The bodies are read last, as they may use a predicate that only a later rule declares.
    axioms = []
    for rule, equalities, section in rules:
        condition = reader.condition(section.groups[1], scope_of(rule.parameters))
        axiom = replace(rule, body=And((*equalities, condition)) if equalities else condition)
        axioms.append(reader.note(axiom, section))
    if stratify(tuple(axioms)) is None:
        _report_negative_cycle(tuple(axioms), [section.groups[1].offset for _, _, section in rules], report)
    return tuple(axioms), reader.spans


def _report_negative_cycle(axioms: tuple[Axiom, ...], offsets: list[int], report: Report) -> None:
    """Reports the first rule that, together with those before it, cannot be stratified."""
    index = bisect_left(range(len(axioms)), True, key=lambda last: stratify(axioms[: last + 1]) is None)
    report.error(
        offsets[index],
        f"The derived predicate {quoted(axioms[index].predicate)} depends on its own negation, so the rules cannot "
        "be stratified. Remove a 'not' from the cycle.",
    )
