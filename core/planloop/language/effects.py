"""Effects as clauses that say what is so after a step."""

from collections.abc import Collection, Iterator, Sequence

from planloop.language.conditions import amount, clause, literal, operand, premise_clause
from planloop.language.scope import Scope
from planloop.planning.effects import (
    Add,
    Delete,
    Effect,
    ForEach,
    IncreaseCost,
    Update,
    When,
    guards_in,
    quantified_in,
    simple_effects,
)
from planloop.planning.formulas import EQUALS, And, Atom, Formula, conjuncts, negate


def effect_clauses(
    scope: Scope, effects: Sequence[Effect], held: Collection[Formula] = (), whole: Sequence[Effect] = ()
) -> Iterator[tuple[Effect, str]]:
    """A clause for each effect that does something. `held` are the conditions known to be true before.

    Within a `when` or a `forall`, `whole` has all the effects of the same moment. They matter because in PDDL an add
    wins over a delete of the same fact, so "the lamp is not lit" would be false of a delete that another undoes.
    """
    say, siblings = scope.language.say, set(effects)
    is_nested, whole = bool(whole), whole or effects
    for effect in effects:
        match effect:
            case Add(atom):
                text = literal(scope, atom)
                yield effect, say("words.again", clause=text) if Delete(atom) in siblings else text
            case Delete(atom) if Add(atom) not in siblings:
                text = literal(scope, atom, true=False, ended=atom in held)
                yield effect, say("words.overridden", clause=text) if _may_be_added(atom, held, whole) else text
            case IncreaseCost(value):
                yield effect, say("words.cost", amount=operand(scope, value))
            case Update(operator, target, value):
                words = amount(scope, value) if operator == "assign" else operand(scope, value)
                yield effect, say(f"words.{operator}", term=amount(scope, target), amount=words)
            case When() | ForEach():
                text = _compound(scope, effect, held, whole)
                yield effect, say("words.bracketed", text=text) if is_nested and len(effects) > 1 else text


def effect_clause(scope: Scope, effect: Effect) -> str:
    return next(effect_clauses(scope, [effect]))[1]


def _compound(scope: Scope, effect: When | ForEach, held: Collection[Formula], whole: Sequence[Effect]) -> str:
    language = scope.language
    if isinstance(effect, When):
        body = _joined(scope, effect.effects, [*held, *conjuncts(effect.condition)], whole)
        return language.say("words.if", premise=_premise(scope, effect), conclusion=body)
    inner, spared = scope.with_letters(effect.variables), _spared(effect, whole)
    things = language.listing(inner.introduced(effect.variables))
    if spared:
        others = language.listing(scope.fill("{0}", [term]) for term in spared.values())
        things = language.say("words.other-than", thing=things, others=others)
    body = _joined(inner, effect.effects, (), [each for each in whole if each not in spared])
    return language.say("words.every", things=things, body=body) if things else body


def _joined(scope: Scope, effects: Sequence[Effect], held: Collection[Formula], whole: Sequence[Effect]) -> str:
    texts = (text for _, text in effect_clauses(scope, effects, held, whole))
    return scope.language.clauses(texts) or scope.language.say("words.no-change")


def _spared(effect: ForEach, whole: Sequence[Effect]) -> dict[Effect, str]:
    """The adds that make an exception to a delete for all objects, each with its object.

    With `(forall (?x) (not (lit ?x)))` and `(lit ?lamp)`, it is "every lamp other than ?lamp" that goes out.
    """
    match effect:
        case ForEach((x,), (Delete(deleted),) | (When(_, (Delete(deleted),)),)) if x.name in deleted.args:
            adds = (each for each in whole if isinstance(each, Add))
            return {add: term for add in adds for term in add.atom.args if deleted.bound({x.name: term}) == add.atom}
    return {}


def _premise(scope: Scope, effect: When) -> str:
    language = scope.language
    earlier = (("words.held-at-start", effect.at_start), ("words.held-throughout", effect.over_all))
    parts = [language.say(key, clause=clause(scope, each)) for key, each in earlier if each != And()]
    if parts and effect.condition == And():
        return language.clauses(parts)
    now = premise_clause(scope, effect.condition)
    return language.clauses([*parts, language.say("words.bracketed", text=now)]) if parts else now


def _may_be_added(deleted: Atom, held: Collection[Formula], effects: Sequence[Effect]) -> bool:
    """Whether one of the effects may add this very fact. A variable of a `forall` may stand for any object."""
    simple = list(simple_effects(effects))
    quantified = {variable.name for _, context in simple for variable in quantified_in(context)}
    for effect, context in simple:
        if isinstance(effect, Add) and effect.atom.predicate == deleted.predicate:
            pairs = list(zip(deleted.args, effect.atom.args, strict=True))
            fits = all(a == b or {a, b} & quantified for a, b in pairs)
            differs = any(negate(Atom(EQUALS, each)) in held for pair in pairs for each in (pair, pair[::-1]))
            # A toggle adds the fact under the opposite of the condition under which it deletes it.
            is_same = effect.atom == deleted and all(each.name in deleted.args for each in quantified_in(context))
            conditions = (part for guard in guards_in(context) for part in conjuncts(guard))
            is_toggle = is_same and any(negate(part) in held for part in conditions)
            if fits and not is_toggle and not (differs and not quantified_in(context)):
                return True
    return False
