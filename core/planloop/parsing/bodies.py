"""Conditions, effects and amounts, from their syntax trees."""

import math
from collections.abc import Container, Hashable, Iterator
from decimal import Decimal
from typing import Literal, TypeVar, cast

from planloop.parsing.declarations import read_variables
from planloop.parsing.groups import Word
from planloop.parsing.keywords import RELATIONS
from planloop.parsing.report import Report, Severity, quoted
from planloop.parsing.symbols import Scope, SymbolTable
from planloop.parsing.syntax import Node, end_of, offset_of, subtrees, words
from planloop.planning import (
    DURATION,
    EQUALS,
    TOTAL_COST,
    Add,
    Amount,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Delete,
    Effect,
    Exists,
    Forall,
    ForEach,
    Formula,
    FunctionTerm,
    Imply,
    IncreaseCost,
    Not,
    Or,
    Parameter,
    Relation,
    Update,
    UpdateOperator,
    When,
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

    Effects must not change the `derived` predicates. `mismatch` is the severity of an argument of the wrong type.
    """

    def __init__(self, symbols: SymbolTable, derived: Container[str] = (), mismatch: Severity = "error") -> None:
        self.spans: dict[Hashable, tuple[int, ...]] = {}
        self.terms: set[str] = set()
        self.built_in = {DURATION}
        self._symbols = symbols
        self._report = symbols.report
        self._derived = derived
        self._mismatch = mismatch

    def note(self, item: _Item, start: int, end: int) -> _Item:
        """Records where the item is written, and returns it. The item None stands for the whole action or goal."""
        self.spans[item] = (*self.spans.get(item, ())[: 2 * _MAX_OCCURRENCES], start, end)
        return item

    def note_words(self, node: Node) -> None:
        for word in words(node):
            self.note(word.text, word.offset, word.offset + len(word.text))

    def atom(self, node: Node, scope: Scope) -> Atom:
        name, *args = words(node)
        if name.text == EQUALS:
            self._symbols.uses(":equality", name.offset)
            for arg in args:
                self._symbols.types_of(arg, scope)
        else:
            self._symbols.check_call("predicate", name, args, scope, self._mismatch)
        atom = Atom(name.text, tuple(arg.text for arg in args))
        self.terms.update(atom.args)
        return atom

    def condition(self, node: Node, scope: Scope, numeric: bool = True) -> Formula:
        """The formula in the tree. A comparison that is not `numeric`, as of a duration, needs no requirement flag."""
        if _operator(node) not in RELATIONS:
            return self.note(self._logical(node, scope), offset_of(node), end_of(node))
        if numeric:
            self._symbols.uses(":numeric-fluents", offset_of(node))
        left, right = (self.amount(side, scope) for side in subtrees(node))
        return self.note(Comparison(cast(Relation, _operator(node)), left, right), offset_of(node), end_of(node))

    def _logical(self, node: Node, scope: Scope) -> Formula:
        parts, operator = subtrees(node), _operator(node)
        if len(node.children) == 1:
            return self.atom(parts[0], scope)
        if operator in ("exists", "forall"):
            flag = ":existential-preconditions" if operator == "exists" else ":universal-preconditions"
            self._symbols.uses(flag, offset_of(node))
            variables = read_variables(parts[0], self._symbols)
            body = self.condition(parts[1], scope_of(variables, scope))
            return Exists(variables, body) if operator == "exists" else Forall(variables, body)
        inner = tuple([self.condition(part, scope) for part in parts])
        if operator == "not":
            if not (isinstance(inner[0], Comparison) or (isinstance(inner[0], Atom) and inner[0].predicate == EQUALS)):
                self._symbols.uses(":negative-preconditions", offset_of(node))
            return Not(inner[0])
        if operator in ("or", "imply"):
            self._symbols.uses(":disjunctive-preconditions", offset_of(node))
            return Or(inner) if operator == "or" else Imply(*inner)
        return And(inner)

    def effects(self, node: Node, scope: Scope) -> Iterator[Effect]:
        """The effects in the tree, with every conjunction taken apart."""
        if effect := self._effect(node, scope):
            yield self.note(effect, offset_of(node), end_of(node))
        else:
            for part in subtrees(node):
                yield from self.effects(part, scope)

    def _effect(self, node: Node, scope: Scope) -> Effect | None:
        """The single effect that the node is; None if it only wraps or joins others."""
        parts, operator = subtrees(node), _operator(node)
        if node.data == "num_effect":
            return self._update(node, scope)
        if operator in ("forall", "when"):
            self._symbols.uses(":conditional-effects", offset_of(node))
            if operator == "when":
                return When(self.condition(parts[0], scope), tuple(self.effects(parts[1], scope)))
            variables = read_variables(parts[0], self._symbols)
            return ForEach(variables, tuple(self.effects(parts[1], scope_of(variables, scope))))
        if node.data != "p_effect" or parts[0].data != "atomic_formula_term":
            return None
        atom = self.atom(parts[0], scope)
        if atom.predicate == EQUALS or atom.predicate in self._derived:
            kind = "equality" if atom.predicate == EQUALS else f"the derived predicate {quoted(atom.predicate)}"
            self._report.error(offset_of(node), f"An effect cannot change {kind}. Use it in conditions only.")
        return Delete(atom) if operator == "not" else Add(atom)

    def _update(self, node: Node, scope: Scope) -> Update | IncreaseCost:
        operator, (head, value) = _operator(node), subtrees(node)
        target, amount = self.function_term(head, scope), self.amount(value, scope)
        if (operator, target) == (IncreaseCost.operator, IncreaseCost.target):
            self._symbols.uses(":action-costs", offset_of(node))
            return IncreaseCost(amount)
        if target == DURATION:
            self._report.error(offset_of(node), "An effect cannot change ?duration. The plan chooses it.")
        self._symbols.uses(":numeric-fluents", offset_of(node))
        return Update(cast(UpdateOperator, operator), target, amount)

    def function_term(self, node: Node, scope: Scope) -> FunctionTerm:
        name, *args = words(node)
        term = FunctionTerm(name.text, tuple(arg.text for arg in args))
        if term == IncreaseCost.target and TOTAL_COST not in self._symbols.domain.functions:
            self._symbols.uses(TOTAL_COST, name.offset)
        elif term not in self.built_in:
            self._symbols.check_call("function", name, args, scope, "warning")
        self.terms.update(term.args)
        return term

    def amount(self, node: Node, scope: Scope) -> Amount:
        parts = subtrees(node)
        if operator := _operator(node):
            operands = tuple([self.amount(part, scope) for part in parts])
            return Arithmetic(cast(Literal["+", "-", "*", "/"], operator), operands)
        if parts[0].data == "num_literal":
            return read_number(words(parts[0])[0], self._report)
        return self.function_term(parts[0], scope)


def _operator(node: Node) -> str:
    return next((word.text for word in words(node)), "")
