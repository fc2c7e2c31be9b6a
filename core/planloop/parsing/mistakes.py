"""Messages for syntax errors. Each names an unsupported feature, or the likely slip and its fix."""

from collections.abc import Container

from planloop.parsing.groups import NAME, NUMBER, Group, Word
from planloop.parsing.keywords import RELATIONS, UNSUPPORTED_WORDS, UPDATES, not_supported
from planloop.parsing.report import Report, quoted

_FORMS = {
    "and": "(and (…) (…) …), with each part in brackets",
    "or": "(or (…) (…) …), with each part in brackets",
    "not": "(not (…)), with one part",
    "imply": "(imply CONDITION CONDITION)",
    "exists": "(exists (?x - TYPE) CONDITION), with several conditions joined by (and …)",
    "forall": "(forall (?x - TYPE) BODY), with several parts joined by (and …)",
    "when": "(when CONDITION EFFECT), with several parts joined by (and …)",
    **{word: f"({word} (FUNCTION ARGUMENT …) AMOUNT)" for word in UPDATES},
    **{word: f"({word} AMOUNT AMOUNT), with the operator first" for word in (*RELATIONS, "+", "-", "*", "/")},
    ":metric": "(:metric minimize AMOUNT) or (:metric maximize AMOUNT)",
    "either": "(either TYPE TYPE …)",
    "=": "(= ?x ?y) or (= AMOUNT AMOUNT) in a condition, or (= (FUNCTION OBJECT …) NUMBER) in :init",
    ":types": "(:types NAME NAME - PARENT …)",
    ":constants": "(:constants NAME NAME - TYPE …)",
    ":objects": "(:objects NAME NAME - TYPE …)",
    ":predicates": "(:predicates (NAME ?x - TYPE …) …)",
    ":functions": "(:functions (NAME ?x - TYPE …) - number …)",
    ":derived": "(:derived (NAME ?x - TYPE …) CONDITION)",
    ":goal": "(:goal CONDITION), with several conditions joined by (and …)",
}
_USUAL_FORM = "(PREDICATE ARGUMENT …), or (and (…) (…)) for several"
_VARIABLES_FORM = "(?x - TYPE ?y - TYPE …)"
_INFIX = (*RELATIONS, "+", "*", "/")
_CONNECTIVES = ("and", "or", "not", "imply", "exists", "forall", "when", *UPDATES)


def explain(word: Word, around: list[Group], rule: str, expected: Container[str], report: Report) -> None:
    """Reports a syntax error at the word.

    `around` are the groups that hold it, outermost first, and `expected` the terminals that the grammar would accept.
    """
    group = around[-1]
    if feature := _unsupported(word, group):
        report.error(word.offset if word.text in UNSUPPORTED_WORDS else group.offset, not_supported(feature))
    elif (
        cause := _misplaced_time(word, around)
        or _or_for_either(around)
        or _misplaced_operator(word, around, rule)
        or _typing_slip(word, group, expected)
    ):
        report.error(word.offset, cause)
    elif word.text == "(" and group.head not in _FORMS and NAME.fullmatch(group.head):
        fix = report.did_you_mean(group.head, _CONNECTIVES, f"Is the ')' of {quoted('(' + group.head)} missing?")
        report.error(group.offset, f"The arguments of {quoted(group.head)} cannot be in brackets. {fix}")
    else:
        form = _form(around, rule)
        fault = f"{quoted(group)} ends too early" if word.text == ")" else f"{quoted(word.text)} is not expected here"
        report.error(word.offset, f"{fault}. The form is {form}.")


def _form(around: list[Group], rule: str) -> str:
    """How the innermost group should be written. One that has no operator is part of its section's form."""
    if around[-1].head in _FORMS:
        return _FORMS[around[-1].head]
    if len(around) == 2 and not rule:
        return _FORMS[around[0].head]
    return _VARIABLES_FORM if rule == "variables" else _USUAL_FORM


def _unsupported(word: Word, group: Group) -> str | None:
    if word.text.startswith((":", "#")):
        return UNSUPPORTED_WORDS.get(word.text)
    if group.head in UNSUPPORTED_WORDS and group.groups:
        return UNSUPPORTED_WORDS[group.head]
    if (
        group.head in ("=", "assign")
        and word.text != group.head
        and group.groups
        and word.text != "?duration"
        and NAME.fullmatch(word.text.removeprefix("?"))
    ):
        return "Object fluents"
    return None


def _misplaced_time(word: Word, around: list[Group]) -> str | None:
    """The message for syntax of durative actions or timed literals that is used elsewhere."""
    group = around[-1]
    if word.text == "?duration":
        return "?duration can only be used in a :durative-action."
    if group.time:
        return f"({group.time} …) belongs in a :durative-action, around a whole condition or effect."
    if group.timed_literal:
        return "A timed literal belongs in :init, as (at TIME FACT) or (at TIME (not FACT))."
    return None


def _or_for_either(around: list[Group]) -> str | None:
    if len(around) > 1 and around[-1].head == "or" and around[-2].word(around[-2].items.index(around[-1]) - 1) == "-":
        return "A choice of types is written with 'either': (either TYPE TYPE …)."
    return None


def _misplaced_operator(word: Word, around: list[Group], rule: str) -> str | None:
    """An operator where it is not allowed, such as `or` in an effect. The grammar takes it for a predicate."""
    head = around[-1].head
    if head not in RELATIONS and (word.text != "(" or head not in _CONNECTIVES):
        return None
    if around[0].head in (":predicates", ":functions"):
        return None
    if rule == "fact" and head not in ("not", *RELATIONS) and around[-1].groups[0].offset == word.offset:
        return f"'{head}' cannot be used here: the initial state is a list of facts." if len(around) == 1 else None
    in_effect = rule == "effect" and not any(
        group.head == "when" and group.groups[0].offset <= word.offset <= group.groups[0].end for group in around
    )
    if in_effect and head in RELATIONS:
        return "A comparison belongs in a condition. To set a value, use (assign (FUNCTION …) AMOUNT)."
    if in_effect and head in ("or", "imply", "exists"):
        return (
            f"'{head}' cannot be used in an effect, which must say exactly what changes. Use (when CONDITION EFFECT)."
        )
    if in_effect and len(around) > 1 and around[-2].head == "not":
        return "In an effect, 'not' takes a single fact. Write (and (not (…)) (not (…)))."
    if not in_effect and head in ("when", *UPDATES):
        return f"'{head}' belongs in an effect." + (" In a condition, use (imply IF THEN)." if head == "when" else "")
    return None


def _typing_slip(word: Word, group: Group, expected: Container[str]) -> str | None:
    text, shown = word.text, quoted(word.text)
    if infix := next((each for each in map(group.word, range(1, len(group.items))) if each in _INFIX), None):
        return f"An operator comes first in its brackets: ({infix} AMOUNT AMOUNT)."
    if text in ("(", ")"):
        return None
    if text.startswith(("#", "//", "%")):
        return f"{shown} is not PDDL. A comment starts with ';'."
    if "," in text:
        return "PDDL has no commas. Separate names with spaces."
    if text == "-" and "VARIABLE" in expected:
        return "A type cannot be given here. Give it once, where the variable or object is declared."
    if text == "?":
        return "A variable's name must follow its '?' without a space."
    if NAME.fullmatch(text) and "VARIABLE" in expected and "NAME" not in expected:
        return f"Expected a variable, not {shown}. Write {quoted('?' + text)}, or {quoted('- ' + text)} for a type."
    if text[0] == "?" and "NAME" in expected and group.head in (":objects", ":constants", ":types"):
        return f"{shown} is a variable, but {group.head} declares names. Remove the '?'."
    if text[0] != ":" and len(text) > 2 and not NAME.fullmatch(text.removeprefix("?")) and not NUMBER.fullmatch(text):
        return f"{shown} is not a name. Use letters, digits, '-' and '_'."
    return None
