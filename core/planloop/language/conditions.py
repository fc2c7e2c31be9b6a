"""Formulas and arithmetic as clauses. A compound inside another is bracketed, so that its extent is never in doubt."""

import re
from functools import reduce

from planloop.language.english import slot
from planloop.language.scope import Scope
from planloop.planning.expressions import DURATION, TOTAL_TIME, Amount, Arithmetic, FunctionTerm, amount_text
from planloop.planning.formulas import EQUALS, And, Atom, Comparison, Exists, Forall, Formula, Imply, Not, Or, negate

OPPOSITE_COMPARISONS = {"<": ">=", "<=": ">", "=": "!=", ">=": "<", ">": "<="}


def clause(scope: Scope, formula: Formula) -> str:
    language = scope.language
    match formula := _simplified(formula):
        case Atom():
            return literal(scope, formula)
        case Not(Atom() as atom):
            return literal(scope, atom, true=False)
        case Comparison(operator, left, right) | Not(Comparison(operator, left, right)):
            key = f"words.{OPPOSITE_COMPARISONS[operator] if isinstance(formula, Not) else operator}"
            return language.say(key, a=amount(scope, left), b=amount(scope, right))
        case And(parts):
            return language.clauses(_nested(scope, part) for part in parts) or language.say("words.always")
        case Or(parts):
            options = language.clauses([_nested(scope, part) for part in parts], "or")
            return language.say("words.either", options=options) if parts else language.say("words.never")
        case Imply(premise, conclusion):
            then = clause(scope, conclusion)
            return language.say("words.if", premise=premise_clause(scope, premise), conclusion=then)
        case Exists() | Forall():
            return _quantified_literal(scope, formula) or _quantified(scope, formula)
    raise AssertionError(formula)


def literal(scope: Scope, atom: Atom, *, true: bool = True, ended: bool = False) -> str:
    """A fact or its opposite. One that has just `ended` is "no longer" so."""
    vocabulary, language = scope.vocabulary, scope.language
    if atom.predicate == EQUALS:
        phrase = language.say("words.same" if true else "words.not-same", a="{0}", b="{1}")
    elif atom.predicate in vocabulary.predicates:
        phrase = vocabulary.predicates[atom.predicate] if true else vocabulary.opposite(atom.predicate, ended)
    else:
        return language.say("words.true" if true else "words.false", fact=atom)
    return scope.fill(phrase, atom.args)


def amount(scope: Scope, value: Amount) -> str:
    """A number, a function's value or arithmetic on them, as a noun phrase."""
    language = scope.language
    if value == DURATION:
        name = scope.names.get(DURATION.function)
        return name.later if name else language.say("words.duration")
    if value == TOTAL_TIME:
        return language.say("words.total-time" if scope.vocabulary.task.temporal else "words.total-steps")
    match value:
        case FunctionTerm(function, args):
            return scope.fill(scope.vocabulary.functions.get(function, function), args)
        case Arithmetic(operator, operands):
            parts = [operand(scope, each) for each in operands]
            if (operator, len(parts)) == ("-", 1):
                return language.say("words.negative", a=parts[0])
            return reduce(lambda a, b: language.say(f"words.{operator}", a=a, b=b), parts)
    return amount_text(value)


def operand(scope: Scope, value: Amount) -> str:
    """An amount that is safe to put after "times" or "by"."""
    text = amount(scope, value)
    return scope.language.say("words.bracketed", text=text) if isinstance(value, Arithmetic) else text


def premise_clause(scope: Scope, formula: Formula) -> str:
    """A clause to stand between "if" and "then"."""
    flat = isinstance(_simplified(formula), And | Or)
    return clause(scope, formula) if flat else _nested(scope, formula)


def is_simple(formula: Formula) -> bool:
    return isinstance(_simplified(formula), Atom | Comparison | Not)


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


def _nested(scope: Scope, formula: Formula) -> str:
    formula = _simplified(formula)
    if isinstance(formula, Exists | Forall) and (short := _quantified_literal(scope, formula)):
        return short
    text = clause(scope, formula)
    return text if is_simple(formula) else scope.language.say("words.bracketed", text=text)


def _quantified(scope: Scope, formula: Exists | Forall) -> str:
    language = scope.language
    inner = scope.with_letters(formula.variables)
    names = inner.introduced(formula.variables)
    body = _simplified(formula.body)
    if isinstance(formula, Exists):
        things = language.listing(map(language.with_article, names))
        return language.say("words.exists", count=len(names), things=things, body=clause(inner, body))
    if isinstance(body, Or) and body.parts and len(names) == 1 and all(isinstance(p, Not) for p in body.parts):
        return language.say("words.none", thing=names[0], body=clause(inner, negate(body)))
    return language.say("words.every", things=language.listing(names), body=clause(inner, body))


def _quantified_literal(scope: Scope, formula: Exists | Forall) -> str | None:
    """The short English form, as in "every block is clear" and "no block is on A", where it means the same."""
    vocabulary, body = scope.vocabulary, _simplified(formula.body)
    atom, variable = body.part if isinstance(body, Not) else body, formula.variables[0]
    if scope.language.code != "en" or formula.variables[1:] or not isinstance(atom, Atom):
        return None
    phrase, noun = vocabulary.predicates.get(atom.predicate, ""), vocabulary.kinds.of_parameter(variable)
    slots = [slot(position) for position, term in enumerate(atom.args) if term == variable.name]
    if len(slots) != 1 or slots[0] not in phrase:
        return None
    if vocabulary.opposite(atom.predicate).startswith("it is not") or re.search(r"\b(not|no|cannot|nothing)\b", phrase):
        return None
    if isinstance(formula, Forall):
        return literal(scope.calling(variable.name, f"every {noun}" if atom is body else f"no {noun}", noun), atom)
    # "Some block is not clear" is plain, but "A is not on some block" could mean "on none".
    is_plain = atom is body or phrase.startswith(slots[0])
    return literal(scope.calling(variable.name, f"some {noun}", noun), atom, true=atom is body) if is_plain else None
