"""Effects as clauses that say what is so after a step."""

from collections.abc import Collection, Iterator, Sequence
from typing import TypeAlias

from planloop.language.conditions import amount, clause, introduce, literal, operand, premise_clause
from planloop.language.vocabulary import Scope, Vocabulary
from planloop.planning import (
    Add,
    And,
    Atom,
    Delete,
    Effect,
    ForEach,
    Formula,
    IncreaseCost,
    Update,
    When,
    conjuncts,
    is_variable,
    negate,
    simple_effects,
)

_Context: TypeAlias = tuple[When | ForEach, ...]
"""The `when`s and `forall`s that an effect stands in, from the outside in."""


class Outcome:
    """Words the effects that happen at one moment.

    They must be worded together, because in PDDL an add wins over a delete of the same fact. "The lamp is not lit"
    would be false of a delete that another effect undoes.
    """

    def __init__(self, vocabulary: Vocabulary, effects: Sequence[Effect]) -> None:
        self._vocabulary = vocabulary
        self._language = vocabulary.language
        self._adds = [(each.atom, context) for each, context in simple_effects(effects) if isinstance(each, Add)]
        self._nested_adds = [(atom, context) for atom, context in self._adds if context]

    def clauses(
        self, effects: Sequence[Effect], scope: Scope, held: Collection[Formula] = (), context: _Context = ()
    ) -> Iterator[tuple[Effect, str]]:
        """A clause for each effect that does something. `held` are the conditions known to be true before."""
        vocabulary, say = self._vocabulary, self._language.say
        siblings = set(effects)
        for effect in effects:
            match effect:
                case Add(atom):
                    text = literal(vocabulary, atom, scope)
                    yield effect, say("words.again", clause=text) if Delete(atom) in siblings else text
                case Delete(atom) if Add(atom) not in siblings:
                    text = literal(vocabulary, atom, scope, true=False, ended=atom in held)
                    overridden = any(self._undoing_adds(atom, context)) and not self._exceptions(context)
                    yield effect, say("words.overridden", clause=text) if overridden else text
                case IncreaseCost(value):
                    yield effect, say("words.cost", amount=operand(vocabulary, value, scope))
                case Update(operator, target, value):
                    words = (amount if operator == "assign" else operand)(vocabulary, value, scope)
                    yield effect, say(f"words.{operator}", term=amount(vocabulary, target, scope), amount=words)
                case When() | ForEach():
                    text = self._compound(effect, scope, held, (*context, effect))
                    yield effect, say("words.bracketed", text=text) if context and len(effects) > 1 else text

    def _compound(self, effect: When | ForEach, scope: Scope, held: Collection[Formula], context: _Context) -> str:
        vocabulary, language = self._vocabulary, self._language
        if isinstance(effect, When):
            body = self._joined(effect.effects, scope, [*held, *conjuncts(effect.condition)], context)
            return language.say("words.if", premise=self._premise(effect, scope), conclusion=body)
        inner, names = introduce(vocabulary, effect.variables, scope)
        things = language.listing(names)
        if exceptions := self._exceptions(context):
            others = language.listing(vocabulary.say("{0}", [term], scope) for term in exceptions)
            things = language.say("words.other-than", thing=things, others=others)
        body = self._joined(effect.effects, inner, (), context)
        return language.say("words.every", things=things, body=body) if names else body

    def _joined(self, effects: Sequence[Effect], scope: Scope, held: Collection[Formula], context: _Context) -> str:
        texts = (text for _, text in self.clauses(effects, scope, held, context))
        return self._language.clauses(texts) or self._language.say("words.no-change")

    def _premise(self, effect: When, scope: Scope) -> str:
        vocabulary, language = self._vocabulary, self._language
        earlier = (("words.held-at-start", effect.at_start), ("words.held-throughout", effect.over_all))
        parts = [language.say(key, clause=clause(vocabulary, each, scope)) for key, each in earlier if each != And()]
        if parts and effect.condition == And():
            return language.clauses(parts)
        now = premise_clause(vocabulary, effect.condition, scope)
        return language.clauses([*parts, language.say("words.bracketed", text=now)]) if parts else now

    def _undoing_adds(self, deleted: Atom, context: _Context) -> Iterator[tuple[Atom, _Context]]:
        """The adds that can put the deleted fact back, where one of the two is conditional or quantified."""
        adds = self._adds if context else self._nested_adds
        for added, around in adds:
            if added.predicate == deleted.predicate:
                open_terms = _quantified(context) | _quantified(around)
                pairs = list(zip(deleted.args, added.args, strict=True))
                fits = all(a == b or not open_terms.isdisjoint((a, b)) for a, b in pairs)
                if fits and not _exclude_each_other(deleted, context, added, around):
                    yield added, around

    def _exceptions(self, context: _Context) -> list[str]:
        """The objects that a delete for all objects leaves alone, because the step adds that very fact for them.

        With `(forall (?x) (not (lit ?x)))` and `(lit ?lamp)`, it is "every lamp other than ?lamp" that goes out.
        """
        match context:
            case (ForEach((variable,), (Delete(deleted),) | (When(_, (Delete(deleted),)),)), *_):
                exceptions: list[str] = []
                for added, around in self._undoing_adds(deleted, context[:1]):
                    terms = {b for a, b in zip(deleted.args, added.args, strict=True) if a == variable.name}
                    if around or len(terms) != 1 or variable.name in terms:
                        return []
                    exceptions += terms
                return list(dict.fromkeys(exceptions))
        return []


def _quantified(context: _Context) -> set[str]:
    return {variable.name for each in context if isinstance(each, ForEach) for variable in each.variables}


def _conditions(context: _Context) -> set[Formula]:
    return {part for each in context if isinstance(each, When) for part in conjuncts(each.condition)}


def _exclude_each_other(deleted: Atom, context: _Context, added: Atom, around: _Context) -> bool:
    """Whether the delete and the add can never touch one fact.

    They cannot if their conditions are opposites, as a toggle's are, or say that their objects differ.
    """
    first, second = _conditions(context), _conditions(around)
    for a, b in zip(deleted.args, added.args, strict=True):
        if is_variable(a) and {negate(Atom("=", (a, b))), negate(Atom("=", (b, a)))} & first:
            return True
    same_objects = deleted == added and _quantified(context) | _quantified(around) <= {*deleted.args}
    return same_objects and any(negate(part) in second for part in first)
