"""The second stage of parsing: checks a group against the `pddl` package's grammar, which we extend.

The later stages read the groups themselves, and can rely on the form of any that passed here.

PDDL reserves no words, so `at` or `increase` may be a user's name. Words are therefore fed to the parser one at a time,
each as the first of its possible terminals that the grammar accepts there.
"""

import threading
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer
from lark.parsers.lalr_interactive_parser import InteractiveParser

from planloop.errors import PlanLoopError
from planloop.parsing.groups import NAME, NUMBER, Group, Word, new_word
from planloop.parsing.keywords import RELATIONS, UPDATES
from planloop.parsing.mistakes import explain
from planloop.parsing.report import Report

RULES = {
    ":types": "types",
    ":constants": "constants",
    ":predicates": "predicates",
    ":functions": "functions",
    ":derived": "derived_predicates",
    ":objects": "objects",
    ":goal": "goal",
    "fact": "init_el",
    "condition": "gd",
    "effect": "effect",
    "variables": "action_parameters",
    ":metric": "metric",
}


class _NoLexer(Lexer):
    """Tokens are fed to the parser from bracketed groups, so Lark need not build a lexer."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *_: object) -> Iterator[Token]:
        return iter(())


_BUILDING = threading.Lock()


def parser() -> Lark:
    """Only one thread builds it, as Lark then uses Python's `ast`, which is not safe for threads in Python 3.11."""
    with _BUILDING:
        return _built_parser()


@cache
def _built_parser() -> Lark:
    return Lark(_grammar_text(), parser="lalr", lexer=_NoLexer, start=list(RULES.values()), maybe_placeholders=False)


def _grammar_text() -> str:
    """The package is located but not imported, which would be slow and is not needed."""
    package = find_spec("pddl")
    if package is None or package.origin is None:
        raise PlanLoopError("The package 'pddl' is missing. Install it with: pip install -r requirements.txt")
    files = (Path(package.origin).parent / "parser" / "grammar.lark", Path(__file__).with_name("extensions.lark"))
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


_MAX_ATTEMPTS = 10
_NUMERIC = (*RELATIONS, *UPDATES, "+", "-", "*", "/", ":metric")
_LISTS = ("and", "or", ":predicates")
_OPERATORS = (
    {word: word.upper() for word in ("and", "or", "not", "imply", "exists", "forall", "when", "either")}
    | {word: word.upper().replace("-", "_") for word in UPDATES}
    | {word: word[1:].upper() for word in RULES if word.startswith(":")}
    | {"=": "EQUAL_OP", "<": "LESSER_OP", "<=": "LESSER_EQUAL_OP", ">": "GREATER_OP", ">=": "GREATER_EQUAL_OP"}
    | {"+": "PLUS", "-": "MINUS", "*": "TIMES", "/": "DIVIDE"}
)
_KEYWORDS = {"-": "TYPE_SEP", "total-cost": "TOTAL_COST"}


def well_formed(
    group: Group, report: Report, rule: str = "", predicates: Container[str] = (), numbers: Container[str] = ()
) -> Group | None:
    """The group, if it fits the grammar. A faulty item of a list such as (and …) is reported and left out.

    `rule` is a key of `RULES`, by default the group's first word. The declared `predicates` may have the names of
    operators. `numbers` are the names that have a value without brackets: functions of no arguments, and `?duration`.
    """
    if group.damaged:
        return None
    for _ in range(_MAX_ATTEMPTS):
        machine = parser().parse_interactive(start=RULES[rule or group.head])
        path: list[Group] = []
        for word, terminals in _words(group, path, predicates, numbers):
            if not _try_feeding(machine, word, terminals):
                break
        else:
            return group
        around = path[:-1] if word.text == "(" and len(path) > 1 else path
        explain(word, around, rule, machine.choices(), report)  # type: ignore[no-untyped-call]
        items = [inner for outer, inner in pairwise(around) if outer.head in _LISTS]
        if not items:
            return None
        group = _without(group, items[-1])
    return None


def operator_of(group: Group, predicates: Container[str]) -> str:
    """The group's operator, or "" if it has none. `(increase a b)` is a fact if `increase` is a declared predicate."""
    head = group.head
    return head if head in _OPERATORS and (head not in predicates or group.groups) else ""


def _without(group: Group, faulty: Group) -> Group:
    items = [_without(item, faulty) if isinstance(item, Group) else item for item in group.items if item is not faulty]
    return replace(group, items=items)


def _try_feeding(machine: InteractiveParser, word: Word, terminals: tuple[str, ...]) -> bool:
    """Feeds the word as the first of these terminals that can come next. False if none can."""
    state = machine.parser_state
    expected = state.parse_conf.states[state.state_stack[-1]]
    for terminal in terminals:
        if terminal in expected:
            try:
                state.feed_token(Token(terminal, word.text, word.offset))
            except UnexpectedToken:
                continue
            return True
    return False


def _words(
    group: Group, path: list[Group], predicates: Container[str], numbers: Container[str]
) -> Iterator[tuple[Word, tuple[str, ...]]]:
    """Each word and bracket with the terminals that it could be, likeliest first. `path` holds the groups around it."""
    path.append(group)
    yield new_word(("(", group.offset)), ("LPAR",)
    for index, item in enumerate(group.items):
        if isinstance(item, Group):
            yield from _words(item, path, predicates, numbers)
        elif index == 0 and operator_of(group, predicates):
            yield item, (_OPERATORS[item.text], *_terminals(item.text))
        elif item.text in numbers and group.head in _NUMERIC:
            yield item, ("FUNCTION", *_terminals(item.text))
        else:
            yield item, _terminals(item.text)
    yield new_word((")", group.end)), ("RPAR",)
    path.pop()


@lru_cache(maxsize=4096)
def _terminals(text: str) -> tuple[str, ...]:
    if text[0] == "?":
        return ("VARIABLE",) if NAME.fullmatch(text, 1) else ()
    name = ("NAME",) if NAME.fullmatch(text) else ()
    if text in _KEYWORDS:
        return (_KEYWORDS[text], *name)
    return ("NUMBER", *name) if NUMBER.fullmatch(text) else name
