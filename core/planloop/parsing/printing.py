"""Domains and problems as neatly indented PDDL that reads back the same."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TypeAlias

from planloop.parsing.symbols import Types, type_text
from planloop.planning.domain import Action, Axiom, Domain, Problem
from planloop.planning.effects import Effect, ForEach, When, spans_time
from planloop.planning.expressions import amount_text, bracketed
from planloop.planning.formulas import ROOT_TYPE, And, Exists, Forall, Formula, Imply, Not, Or, Parameter

_WIDTH = 100

_Layout: TypeAlias = "str | tuple[str, Sequence[_Layout]]"
"""Text that is never broken, or a bracket's opening words with the parts that may go on lines of their own."""


def domain_text(domain: Domain) -> str:
    sections = [bracketed(":requirements", *domain.requirements)] if domain.requirements else []
    if domain.types:
        parents = [(name, (parent,)) for name, types in domain.types.items() for parent in types]
        sections.append(_section(":types", _typed_lines(parents)))
    if domain.constants:
        sections.append(_section(":constants", _typed_lines(list(domain.constants.items()))))
    sections.append(_section(":predicates", [_signature(*entry) for entry in domain.predicates.items()]))
    if domain.functions:
        sections.append(
            _section(":functions", [f"{_signature(*entry)} - number" for entry in domain.functions.items()])
        )
    sections += ["\n" + axiom_text(axiom) for axiom in domain.axioms]
    sections += ["\n" + action_text(action) for action in domain.actions.values()]
    return _block(f"define (domain {domain.name})", sections) + "\n"


def problem_text(problem: Problem) -> str:
    sections = [bracketed(":domain", problem.domain_name)]
    if problem.objects:
        sections.append(_section(":objects", _typed_lines(list(problem.objects.items()))))
    values = [bracketed("=", term, amount_text(value)) for term, value in problem.values.items()]
    sections.append(_section(":init", [*map(str, problem.init), *values, *map(str, problem.timed)]))
    sections.append(_laid_out((":goal", [_formula(problem.goal)]), _WIDTH - 2))
    if problem.metric:
        sections.append(str(problem.metric))
    return _block(f"define (problem {problem.name})", sections) + "\n"


def action_text(action: Action) -> str:
    layouts = {":precondition": _formula(action.precondition), ":effect": _effects(action.effects)}
    if action.duration is not None:
        effects = [_timed_effect(effect, "at start") for effect in action.effects]
        effects += [_timed_effect(effect, "at end") for effect in action.end_effects]
        layouts = {
            ":duration": _conjunction([str(bound) for bound in action.duration]),
            ":condition": _timed_conditions(action.precondition, action.invariant, action.end_condition),
            ":effect": _conjunction(effects),
        }
    parts = [f":parameters {bracketed(*_variables(action.parameters))}"]
    parts += [f"{keyword} {_laid_out(layout, _WIDTH - 4, len(keyword) + 1)}" for keyword, layout in layouts.items()]
    return _block(f"{':durative-action' if action.durative else ':action'} {action.name}", parts)


def _conjunction(parts: list[_Layout]) -> _Layout:
    return parts[0] if len(parts) == 1 else ("and", parts)


def _timed_conditions(*conditions: Formula) -> _Layout:
    pairs = zip(("at start", "over all", "at end"), conditions, strict=True)
    parts = ((time, part) for time, whole in pairs for part in (whole.parts if isinstance(whole, And) else [whole]))
    return _conjunction([(time, [_formula(part)]) for time, part in parts])


def _timed_effect(effect: Effect, time: str) -> _Layout:
    """The effect inside (at start …) or (at end …). A `when` with timed conditions has the time inside it instead."""
    if not (isinstance(effect, When | ForEach) and spans_time(effect)):
        return time, [_effects((effect,))]
    inner = _conjunction([_timed_effect(each, time) for each in effect.effects])
    if isinstance(effect, ForEach):
        return f"forall {bracketed(*_variables(effect.variables))}", [inner]
    return "when", [_timed_conditions(effect.at_start, effect.over_all, effect.condition), inner]


def axiom_text(axiom: Axiom) -> str:
    head = _signature(axiom.predicate, axiom.parameters)
    return _block(f":derived {head}", [_laid_out(_formula(axiom.body), _WIDTH - 4)])


def _formula(formula: Formula) -> _Layout:
    match formula:
        case And(parts) | Or(parts):
            return type(formula).__name__.lower(), [_formula(part) for part in parts]
        case Not(part):
            return "not", [_formula(part)]
        case Imply(premise, conclusion):
            return "imply", [_formula(premise), _formula(conclusion)]
        case Exists(variables, body) | Forall(variables, body):
            return f"{type(formula).__name__.lower()} {bracketed(*_variables(variables))}", [_formula(body)]
        case _:
            return str(formula)


def _effects(effects: tuple[Effect, ...]) -> _Layout:
    match effects:
        case (When(condition, inner),):
            return "when", [_formula(condition), _effects(inner)]
        case (ForEach(variables, inner),):
            return f"forall {bracketed(*_variables(variables))}", [_effects(inner)]
        case (only,):
            return str(only)
        case _:
            return "and", [_effects((effect,)) for effect in effects]


def _laid_out(layout: _Layout, width: int, taken: int = 0) -> str:
    """On one line if it fits beside the `taken` columns; otherwise with a line for each part."""
    if isinstance(layout, str):
        return layout
    opening, parts = layout
    texts = [_laid_out(part, width - 2) for part in parts]
    line = bracketed(opening, *texts)
    return line if len(line) + taken <= width and "\n" not in line else _block(opening, texts)


def _block(opening: str, parts: Iterable[str]) -> str:
    return f"({opening}" + textwrap.indent("".join("\n" + part for part in parts), "  ") + ")"


def _section(keyword: str, lines: list[str]) -> str:
    return bracketed(keyword, *lines) if len(lines) < 2 else _block(keyword, lines)


def _signature(name: str, parameters: tuple[Parameter, ...]) -> str:
    return bracketed(name, *_variables(parameters))


def _variables(parameters: tuple[Parameter, ...]) -> list[str]:
    typed = any(parameter.types != (ROOT_TYPE,) for parameter in parameters)
    return [str(parameter) if typed else parameter.name for parameter in parameters]


def _typed_lines(entries: Sequence[tuple[str, Types]]) -> list[str]:
    """Neighbours of one type share a line. Every line ends with its type, unless nothing has one."""
    typed = any(types != (ROOT_TYPE,) for _, types in entries)
    lines = []
    for types, run in groupby(entries, key=lambda entry: entry[1]):
        names = " ".join(name for name, _ in run)
        for line in textwrap.wrap(names, _WIDTH - 24, break_long_words=False, break_on_hyphens=False):
            lines.append(f"{line} - {type_text(types)}" if typed else line)
    return lines
