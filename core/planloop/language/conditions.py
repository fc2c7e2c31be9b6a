"""Formulas and arithmetic as clauses. A compound inside another is bracketed, so that its extent is never in doubt."""

import re
from functools import reduce

from planloop.language.vocabulary import Scope, Vocabulary
from planloop.planning import (
    DURATION,
    EQUALS,
    TOTAL_TIME,
    Amount,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Exists,
    Forall,
    Formula,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Parameter,
    amount_text,
    negate,
)

OPPOSITE_COMPARISONS = {"<": ">=", "<=": ">", "=": "!=", ">=": "<", ">": "<="}


def clause(vocabulary: Vocabulary, formula: Formula, scope: Scope) -> str:
    language = vocabulary.language
    match formula := _simplified(formula):
        case Atom():
            return literal(vocabulary, formula, scope)
        case Not(Atom() as atom):
            return literal(vocabulary, atom, scope, true=False)
        case Comparison(operator, left, right) | Not(Comparison(operator, left, right)):
            key = f"words.{OPPOSITE_COMPARISONS[operator] if isinstance(formula, Not) else operator}"
            return language.say(key, a=amount(vocabulary, left, scope), b=amount(vocabulary, right, scope))
        case And(parts):
            return language.clauses(_nested(vocabulary, part, scope) for part in parts) or language.say("words.always")
        case Or(parts):
            options = language.clauses([_nested(vocabulary, part, scope) for part in parts], "or")
            return language.say("words.either", options=options) if parts else language.say("words.never")
        case Imply(premise, conclusion):
            then = clause(vocabulary, conclusion, scope)
            return language.say("words.if", premise=premise_clause(vocabulary, premise, scope), conclusion=then)
        case Exists() | Forall():
            return _quantified_literal(vocabulary, formula, scope) or _quantified(vocabulary, formula, scope)
    raise AssertionError(formula)


def literal(vocabulary: Vocabulary, atom: Atom, scope: Scope, *, true: bool = True, ended: bool = False) -> str:
    """A fact or its opposite. One that has just `ended` is "no longer" so."""
    language = vocabulary.language
    if atom.predicate == EQUALS:
        phrase = language.say("words.same" if true else "words.not-same", a="{0}", b="{1}")
    elif atom.predicate in vocabulary.predicates:
        phrase = vocabulary.predicates[atom.predicate] if true else vocabulary.opposite(atom.predicate, ended)
    else:
        return language.say("words.true" if true else "words.false", fact=atom)
    return vocabulary.say(phrase, atom.args, scope)


def amount(vocabulary: Vocabulary, value: Amount, scope: Scope) -> str:
    """A number, a function's value or arithmetic on them, as a noun phrase."""
    language = vocabulary.language
    if value == DURATION:
        return (
            scope.names[DURATION.function].later if DURATION.function in scope.names else language.say("words.duration")
        )
    if value == TOTAL_TIME:
        return language.say("words.total-time" if vocabulary.task.temporal else "words.total-steps")
    match value:
        case FunctionTerm(function, args):
            return vocabulary.say(vocabulary.functions.get(function, function), args, scope)
        case Arithmetic(operator, operands):
            parts = [operand(vocabulary, each, scope) for each in operands]
            if (operator, len(parts)) == ("-", 1):
                return language.say("words.negative", a=parts[0])
            return reduce(lambda a, b: language.say(f"words.{operator}", a=a, b=b), parts)
    return amount_text(value)


def operand(vocabulary: Vocabulary, value: Amount, scope: Scope) -> str:
    """An amount that is safe to put after "times" or "by"."""
    text = amount(vocabulary, value, scope)
    return vocabulary.language.say("words.bracketed", text=text) if isinstance(value, Arithmetic) else text


def premise_clause(vocabulary: Vocabulary, formula: Formula, scope: Scope) -> str:
    """A clause to stand between "if" and "then"."""
    flat = isinstance(_simplified(formula), And | Or)
    return clause(vocabulary, formula, scope) if flat else _nested(vocabulary, formula, scope)


def is_simple(formula: Formula) -> bool:
    return isinstance(_simplified(formula), Atom | Comparison | Not)


def introduce(vocabulary: Vocabulary, variables: tuple[Parameter, ...], scope: Scope) -> tuple[Scope, list[str]]:
    """The scope inside a quantifier, and each variable's first mention, such as "block X"."""
    inner = scope.with_letters([(v.name, vocabulary.kinds.of_parameter(v)) for v in variables])
    return inner, [inner.names[variable.name].first for variable in variables]


def _simplified(formula: Formula) -> Formula:
    """The same condition with less nesting at the top, where only an atom or a comparison is negated."""
    match formula:
        case Not(part) if not isinstance(part, Atom | Comparison):
            return _simplified(negate(part))
        case And(parts) | Or(parts):
            flat: list[Formula] = []
            for part in map(_simplified, parts):
                flat.extend(part.parts if isinstance(part, And | Or) and type(part) is type(formula) else [part])
            return flat[0] if len(flat) == 1 else type(formula)(tuple(flat))
        case Exists((), body) | Forall((), body):
            return _simplified(body)
        case Imply(premise, Imply(further, conclusion)):
            return _simplified(Imply(And((premise, further)), conclusion))
        case Exists(outer, Exists(inner, body)) if {v.name for v in outer}.isdisjoint(v.name for v in inner):
            return _simplified(Exists(outer + inner, body))
    return formula


def _nested(vocabulary: Vocabulary, formula: Formula, scope: Scope) -> str:
    formula = _simplified(formula)
    if isinstance(formula, Exists | Forall) and (short := _quantified_literal(vocabulary, formula, scope)):
        return short
    text = clause(vocabulary, formula, scope)
    return text if is_simple(formula) else vocabulary.language.say("words.bracketed", text=text)


def _quantified(vocabulary: Vocabulary, formula: Exists | Forall, scope: Scope) -> str:
    language = vocabulary.language
    inner, names = introduce(vocabulary, formula.variables, scope)
    body = _simplified(formula.body)
    if isinstance(formula, Exists):
        things = language.listing(map(language.with_article, names))
        return language.say("words.exists", count=len(names), things=things, body=clause(vocabulary, body, inner))
    if isinstance(body, Or) and body.parts and len(names) == 1 and all(isinstance(p, Not) for p in body.parts):
        return language.say("words.none", thing=names[0], body=clause(vocabulary, negate(body), inner))
    return language.say("words.every", things=language.listing(names), body=clause(vocabulary, body, inner))


def _quantified_literal(vocabulary: Vocabulary, formula: Exists | Forall, scope: Scope) -> str | None:
    """The short English form, as in "every block is clear" and "no block is on A", where it means the same."""
    body = _simplified(formula.body)
    atom = body.part if isinstance(body, Not) else body
    if vocabulary.language.code != "en" or len(formula.variables) != 1 or not isinstance(atom, Atom):
        return None
    variable = formula.variables[0]
    phrase = vocabulary.predicates.get(atom.predicate, "")
    if atom.args.count(variable.name) != 1 or f"{{{atom.args.index(variable.name)}}}" not in phrase:
        return None
    if vocabulary.opposite(atom.predicate).startswith("it is not") or re.search(r"\b(not|no|cannot|nothing)\b", phrase):
        return None
    noun = vocabulary.kinds.of_parameter(variable)
    if isinstance(formula, Forall):
        quantifier = "every" if atom is body else "no"
    elif atom is body:
        quantifier = "some"
    elif phrase.startswith(f"{{{atom.args.index(variable.name)}}}"):
        return literal(vocabulary, atom, scope.calling(variable.name, noun, f"some {noun}"), true=False)
    else:
        return None
    return literal(vocabulary, atom, scope.calling(variable.name, noun, f"{quantifier} {noun}"))
