"""Conditions, effects and amounts, from their groups."""

import math
from collections.abc import Hashable, Iterator
from decimal import Decimal
from typing import Literal, TypeVar, cast

from planloop.parsing.declarations import read_variables
from planloop.parsing.groups import NUMBER, Group, Word
from planloop.parsing.keywords import RELATIONS, UPDATES
from planloop.parsing.report import Report, Severity, quoted
from planloop.parsing.symbols import Scope, SymbolTable
from planloop.parsing.syntax import operator_of, well_formed
from planloop.planning.effects import Add, Delete, Effect, ForEach, IncreaseCost, Update, UpdateOperator, When
from planloop.planning.expressions import DURATION, TOTAL_COST, Amount, Arithmetic, FunctionTerm, Relation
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
    Parameter,
    is_variable,
)

_LARGEST_NUMBER = 1e18
_MAX_OCCURRENCES = 50

_Item = TypeVar("_Item", bound=Hashable)


def scope_of(variables: tuple[Parameter, ...], outer: Scope | None = None) -> Scope:
    return {**(outer or {}), **{variable.name: variable.types for variable in variables}}


def read_number(word: Word, report: Report) -> float:
    """An int where the number is whole."""
    value = float(word.text)
    if math.fabs(value) > _LARGEST_NUMBER:
        report.error(word.offset, f"The number {quoted(word.text)} is too large: the limit is {_LARGEST_NUMBER:g}.")
        return 0
    if word.text.lstrip("+-").isdigit():
        return int(Decimal(word.text))
    return int(value) if value.is_integer() else value


class BodyReader:
    """Reads one action, rule or goal. It notes in `spans` where each part stands, and in `terms` the arguments used.

    `mismatch` is the severity of an argument of the wrong type. `built_in` is an amount that needs no declaration here:
    ?duration in a durative action, and total-time in a metric. A group must pass `checked` before it is read.
    """

    def __init__(
        self, symbols: SymbolTable, mismatch: Severity = "error", built_in: FunctionTerm | None = None
    ) -> None:
        self.spans: dict[Hashable, tuple[int, ...]] = {}
        self.terms: set[str] = set()
        self.symbols = symbols
        self.report = symbols.report
        self._mismatch = mismatch
        self._built_in = built_in
        self._numbers = symbols.bare_functions | {built_in.function} if built_in else symbols.bare_functions

    def checked(self, group: Group, rule: str = "") -> Group | None:
        """As `well_formed`, with the declared names known for what they are."""
        return well_formed(group, self.report, rule, self.symbols.domain.predicates, self._numbers)

    def note(self, item: _Item, place: Word | Group) -> _Item:
        """Records where the item is written, and returns it. The item None stands for the whole action or goal."""
        self.spans[item] = (*self.spans.get(item, ())[: 2 * _MAX_OCCURRENCES], *place.span)
        return item

    def atom(self, group: Group, scope: Scope) -> Atom:
        name, *args = group.words
        if name.text == EQUALS:
            self.symbols.uses(":equality", name.offset)
            for arg in args:
                self.symbols.types_of(arg, scope)
        else:
            self.symbols.check_call("predicate", name, args, scope, self._mismatch)
        atom = Atom(name.text, tuple([arg.text for arg in args]))
        self.terms.update(atom.args)
        return atom

    def condition(self, group: Group, scope: Scope, numeric: bool = True) -> Formula:
        """The group's formula. A comparison that is not `numeric`, as of a duration, needs no requirement flag."""
        if group.head not in RELATIONS or self._compares_objects(group):
            return self.note(self._logical(group, scope), group)
        if numeric:
            self.symbols.uses(":numeric-fluents", group.offset)
        left, right = (self.amount(side, scope) for side in group.items[1:])
        return self.note(Comparison(cast(Relation, group.head), left, right), group)

    def _compares_objects(self, group: Group) -> bool:
        """Whether it is an equality such as (= ?x ?y), and not a comparison of amounts such as (= fuel 0)."""
        if group.head != EQUALS or group.groups:
            return False
        left, right = group.word(1), group.word(2)
        if is_variable(left):
            return left not in self._numbers
        return not any(side in self._numbers or NUMBER.fullmatch(side) for side in (left, right))

    def _logical(self, group: Group, scope: Scope) -> Formula:
        parts, operator = group.groups, operator_of(group, self.symbols.domain.predicates)
        if operator in ("exists", "forall"):
            flag = ":existential-preconditions" if operator == "exists" else ":universal-preconditions"
            self.symbols.uses(flag, group.offset)
            variables = read_variables(parts[0].items, self.symbols)
            body = self.condition(parts[1], scope_of(variables, scope))
            return Exists(variables, body) if operator == "exists" else Forall(variables, body)
        inner = tuple([self.condition(part, scope) for part in parts])
        if operator == "not":
            if not (isinstance(inner[0], Comparison) or (isinstance(inner[0], Atom) and inner[0].predicate == EQUALS)):
                self.symbols.uses(":negative-preconditions", group.offset)
            return Not(inner[0])
        if operator in ("or", "imply"):
            self.symbols.uses(":disjunctive-preconditions", group.offset)
            return Or(inner) if operator == "or" else Imply(*inner)
        return And(inner) if operator == "and" or not group.items else self.atom(group, scope)

    def effects(self, group: Group, scope: Scope) -> Iterator[Effect]:
        """The effects in the group, with every conjunction taken apart."""
        operator = operator_of(group, self.symbols.domain.predicates)
        if operator == "and" or not group.items:
            for part in group.groups:
                yield from self.effects(part, scope)
        else:
            yield self.note(self._effect(operator, group, scope), group)

    def _effect(self, operator: str, group: Group, scope: Scope) -> Effect:
        parts = group.groups
        if operator in UPDATES:
            return self._update(group, scope)
        if operator in ("forall", "when"):
            self.symbols.uses(":conditional-effects", group.offset)
            if operator == "when":
                return When(self.condition(parts[0], scope), tuple(self.effects(parts[1], scope)))
            variables = read_variables(parts[0].items, self.symbols)
            return ForEach(variables, tuple(self.effects(parts[1], scope_of(variables, scope))))
        atom = self.atom(parts[0] if operator == "not" else group, scope)
        if atom.predicate == EQUALS or atom.predicate in self.symbols.derived_predicates:
            kind = "equality" if atom.predicate == EQUALS else f"the derived predicate {quoted(atom.predicate)}"
            self.report.error(group.offset, f"An effect cannot change {kind}. Use it in conditions only.")
        return Delete(atom) if operator == "not" else Add(atom)

    def _update(self, group: Group, scope: Scope) -> Update | IncreaseCost:
        target, amount = self.function_term(group.items[1], scope), self.amount(group.items[2], scope)
        if (group.head, target) == (IncreaseCost.operator, IncreaseCost.target):
            self.symbols.uses(":action-costs", group.offset)
            return IncreaseCost(amount)
        if target == DURATION:
            self.report.error(group.offset, "An effect cannot change ?duration. The plan chooses it.")
        self.symbols.uses(":numeric-fluents", group.offset)
        return Update(cast(UpdateOperator, group.head), target, amount)

    def function_term(self, item: Word | Group, scope: Scope) -> FunctionTerm:
        name, *args = [item] if isinstance(item, Word) else item.words
        term = FunctionTerm(name.text, tuple(arg.text for arg in args))
        if term == IncreaseCost.target and TOTAL_COST not in self.symbols.domain.functions:
            self.symbols.uses(TOTAL_COST, name.offset)
        elif term != self._built_in:
            self.symbols.check_call("function", name, args, scope, "warning")
        self.terms.update(term.args)
        return term

    def amount(self, item: Word | Group, scope: Scope) -> Amount:
        if isinstance(item, Word) and NUMBER.fullmatch(item.text):
            return read_number(item, self.report)
        if isinstance(item, Group) and item.head in ("+", "-", "*", "/"):
            operands = tuple([self.amount(operand, scope) for operand in item.items[1:]])
            return Arithmetic(cast(Literal["+", "-", "*", "/"], item.head), operands)
        return self.function_term(item, scope)
