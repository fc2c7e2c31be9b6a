"""Typed lists: of types, of objects, of variables, and of predicates and functions."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise
from typing import TypeAlias

from planloop.parsing.groups import Group, Word
from planloop.parsing.keywords import not_supported
from planloop.parsing.report import Report, quoted
from planloop.parsing.symbols import SymbolTable, Types, type_text
from planloop.planning.formulas import EQUALS, ROOT_TYPE, Atom, Parameter
from planloop.planning.locations import Spans

_TypedList: TypeAlias = Iterable[Word | Group]
"""Names with their types, such as `a b - block t`."""

_Signature: TypeAlias = tuple[str, str] | None
"""The kind and the name of the predicate or function whose parameters these are."""


def _typed_runs(typed_list: _TypedList) -> Iterator[tuple[list[Word], list[Word]]]:
    """Splits a typed list: `a b - block t` gives ([a, b], [block]) and ([t], [])."""
    names: list[Word] = []
    items = iter(typed_list)
    for item in items:
        if isinstance(item, Word) and item.text != "-":
            names.append(item)
        else:
            kind = next(items)
            yield names, [kind] if isinstance(kind, Word) else kind.words[1:]
            names = []
    if names:
        yield names, []


def _type_names(kinds: Iterable[Word]) -> Types:
    return tuple(dict.fromkeys(kind.text for kind in kinds)) or (ROOT_TYPE,)


def _typed(typed_list: _TypedList, symbols: SymbolTable, signature: _Signature = None) -> Iterator[tuple[Word, Types]]:
    """Each name of a typed list with its types, which are checked."""
    for names, kinds in _typed_runs(typed_list):
        for kind in kinds:
            symbols.uses(":typing", kind.offset)
            symbols.check_type(kind, signature)
        types = _type_names(kinds)
        yield from ((name, types) for name in names)


def read_types(sections: Iterable[Group], symbols: SymbolTable) -> dict[str, Types]:
    """A type that is declared twice has both parents. One that is only named as a parent is a kind of object."""
    report = symbols.report
    parents: dict[str, dict[str, None]] = {}
    mentions: dict[str, int] = {}
    for names, kinds in (run for section in sections for run in _typed_runs(section.items[1:])):
        types = _type_names(kinds)
        if names and types != (ROOT_TYPE,) and report.file.line(names[0].offset) < report.file.line(names[-1].offset):
            report.warn(
                names[0].offset,
                f"This list runs on into line {report.file.line(kinds[0].offset)}, so {quoted(names[0].text)} is a "
                f"kind of {quoted(type_text(types))}. If that is not meant, end this line with '- object'.",
            )
        for name in names:
            if name.text == ROOT_TYPE:
                if types != (ROOT_TYPE,):
                    symbols.object_parent_at = name.offset
            elif parents.get(name.text, {}).keys() >= set(types):
                report.warn(name.offset, f"The type {quoted(name.text)} is declared twice. Remove one.")
            else:
                parents.setdefault(name.text, {}).update(dict.fromkeys(types))
        mentions |= {word.text: word.offset for word in (*names, *kinds) if word.text not in mentions}
    return _hierarchy(parents, mentions, report)


def _hierarchy(parents: dict[str, dict[str, None]], mentions: Mapping[str, int], report: Report) -> dict[str, Types]:
    """Each type's parents. A parent that was never declared becomes a type, and a cycle gets a warning."""
    for name, offset in mentions.items():
        if name != ROOT_TYPE and name not in parents:
            if fix := report.did_you_mean(name, chain([ROOT_TYPE], parents)):
                report.warn(offset, f"The parent type {quoted(name)} is not declared, so it is a new type. {fix}")
            parents[name] = {ROOT_TYPE: None}
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        first = error.args[1][0]
        report.warn(mentions[first], f"The type {quoted(first)} is its own ancestor. Check the parents in :types.")
    return {name: tuple(types) for name, types in parents.items()}


def read_objects(sections: Iterable[Group], symbols: SymbolTable, constants: Mapping[str, Types]) -> dict[str, Types]:
    """An object that is declared with several types has them all."""
    objects: dict[str, Types] = {}
    for section in sections:
        for name, types in _typed(section.items[1:], symbols):
            if earlier := objects.get(name.text) or constants.get(name.text):
                fault = "is declared twice" if name.text in objects else "is already a constant of the domain"
                outcome = "" if earlier == types else f", so it is of type {quoted(type_text(earlier))} too"
                symbols.report.warn(name.offset, f"{quoted(name.text)} {fault}{outcome}. Remove one declaration.")
            objects[name.text] = tuple(dict.fromkeys(objects[name.text] + types)) if name.text in objects else types
    return objects


def read_head(typed_list: _TypedList, symbols: SymbolTable) -> tuple[tuple[Parameter, ...], list[Atom]]:
    """A rule's variables, and the equalities that it states by repeating one, as (same ?x ?x) does."""
    variables: list[Parameter] = []
    equalities = []
    for name, types in _typed(typed_list, symbols):
        fresh = name.text
        while any(fresh == variable.name for variable in variables):
            fresh += "-again"
        if fresh != name.text:
            equalities.append(Atom(EQUALS, (name.text, fresh)))
        variables.append(Parameter(fresh, types))
    return tuple(variables), equalities


def read_variables(typed_list: _TypedList, symbols: SymbolTable, signature: _Signature = None) -> tuple[Parameter, ...]:
    """In the `signature` of a predicate or function the variables' names mean nothing, so they may repeat."""
    variables = []
    seen = set()
    for name, types in _typed(typed_list, symbols, signature):
        if name.text in seen:
            symbols.report.add(
                "warning" if signature else "error",
                name.offset,
                f"{quoted(name.text)} is in this list twice. Rename one.",
            )
        seen.add(name.text)
        variables.append(Parameter(name.text, types))
    return tuple(variables)


def read_signatures(sections: Iterable[Group], symbols: SymbolTable, kind: str) -> dict[str, tuple[Parameter, ...]]:
    """The parameters of each "predicate" or "function"."""
    signatures: dict[str, tuple[Parameter, ...]] = {}
    for section in sections:
        for result in section.words[1:]:
            if result.text not in ("-", "number", "int", "integer", "float", "real"):
                symbols.report.error(result.offset, not_supported("Object fluents (functions that are not numbers)"))
        for skeleton in section.groups:
            name = skeleton.words[0]
            parameters = read_variables(skeleton.items[1:], symbols, (kind, name.text))
            if name.text in signatures:
                parameters = _redeclared(kind, name, signatures[name.text], parameters, symbols.report)
            signatures[name.text] = parameters
    return signatures


def _redeclared(
    kind: str, name: Word, earlier: tuple[Parameter, ...], later: tuple[Parameter, ...], report: Report
) -> tuple[Parameter, ...]:
    """The parameters of a name that is declared twice. Each accepts the types of both declarations."""
    cause = f"The {kind} {quoted(name.text)} is declared twice"
    if len(earlier) != len(later):
        report.error(name.offset, f"{cause}, with different numbers of arguments. Rename one.")
        return earlier
    report.warn(name.offset, f"{cause}. Keep one declaration, with (either …) where the types differ.")
    pairs = zip(earlier, later, strict=True)
    return tuple(Parameter(first.name, tuple(dict.fromkeys(first.types + second.types))) for first, second in pairs)


def declared_spans(sections: Sequence[Group]) -> Spans:
    """Where the first section stands, and each name or signature that the sections declare."""
    spans: dict[Hashable, tuple[int, ...]] = {None: sections[0].span} if sections else {}
    for items in (section.items for section in sections):
        for before, item in pairwise(items):
            if isinstance(item, Group):
                spans.setdefault(item.head, item.span)
            elif not (isinstance(before, Word) and before.text == "-"):
                spans.setdefault(item.text, item.span)
    return spans
