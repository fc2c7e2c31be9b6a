"""A domain's actions and derived predicates as sentences, generated from their PDDL so that no constraint is lost."""

from collections.abc import Sequence
from functools import reduce

from planloop.language.conditions import amount, clause, introduce, is_simple
from planloop.language.effects import Outcome
from planloop.language.english import slot
from planloop.language.passages import Passage, enumeration, functions_in, passages_of, phrases_in
from planloop.language.vocabulary import Vocabulary
from planloop.planning import (
    DURATION,
    ROOT_TYPE,
    Action,
    Add,
    Atom,
    Axiom,
    Comparison,
    Delete,
    Effect,
    Formula,
    IncreaseCost,
    comparisons,
    conjuncts,
)


def action_rule(vocabulary: Vocabulary, action: Action) -> tuple[Passage, ...]:
    """When the action can be taken, how long it takes, what is true afterwards, and what it costs."""
    rule = _RuleWriter(vocabulary, action)
    blocks = [block for block in (rule.durative() if action.durative else rule.instantaneous()) if block]
    apart = action.durative or any("\n" in block for block in blocks)
    text = "\n".join(blocks) if apart else vocabulary.language.paragraph(blocks)
    return passages_of(text, rule.clauses, vocabulary.task.locations.find(action.name))


class _RuleWriter:
    """Words one action. `clauses` collects each clause as it is worded, so blocks are made in the order of the text."""

    def __init__(self, vocabulary: Vocabulary, action: Action) -> None:
        self._vocabulary, self._action, self._language = vocabulary, action, vocabulary.language
        kinds, phrase = vocabulary.kinds, vocabulary.actions[action.name]
        nouns = {p.name: kinds.of_parameter(p, action) for p in action.parameters}
        places = {name: len(phrase.partition(slot(position))[0]) for position, name in enumerate(nouns)}
        in_order = {name: nouns[name] for name in sorted(nouns, key=places.__getitem__)}
        self._scope = vocabulary.scope.with_parameters(in_order)
        self._said = {kinds.type_test(parameter, action) for parameter in action.parameters}
        self._lead = vocabulary.instruct(action.name, list(nouns), self._scope, first=True)
        self.clauses = [Passage(self._lead, None, (("actions", action.name),))]

    def instantaneous(self) -> list[str]:
        action, say = self._action, self._language.say
        # An aside, as in "drive to X, using fuel Y", is closed before the sentence goes on.
        self._lead += "," if ", " in self._lead and not self._lead.endswith(")") else ""
        return [
            self._needs("prompt.can", action.precondition) or say("prompt.can-always", action=self._lead),
            self._results("prompt.afterwards", action.effects, action.precondition) or say("prompt.changes-nothing"),
            self._cost(),
        ]

    def durative(self) -> list[str]:
        action = self._action
        return [
            self._language.say("prompt.can-durative", action=self._lead),
            self._duration(action.duration or ()),
            self._needs("prompt.needs-start", action.precondition),
            self._results("prompt.once-started", action.effects, action.precondition),
            self._needs("prompt.needs-throughout", action.invariant),
            self._needs("prompt.needs-end", action.end_condition),
            self._results("prompt.once-ended", action.end_effects, action.end_condition),
            self._cost(),
        ]

    def _needs(self, key: str, condition: Formula) -> str:
        needs = [part for part in dict.fromkeys(conjuncts(condition)) if part not in self._said]
        # Conditions on the agent, such as an empty hand, read best before those on the objects.
        needs.sort(key=lambda part: not (isinstance(part, Atom) and not part.args))
        texts = [self._noted(part, clause(self._vocabulary, part, self._scope)) for part in needs]
        inline = all(map(is_simple, needs)) and not any(comparisons(condition))
        return enumeration(self._language, key, texts, inline=inline, action=self._lead) if texts else ""

    def _results(self, key: str, effects: Sequence[Effect], held: Formula) -> str:
        changes = [effect for effect in effects if not isinstance(effect, IncreaseCost)]
        changes.sort(key=lambda effect: not isinstance(effect, Add))
        found = Outcome(self._vocabulary, effects).clauses(changes, self._scope, set(conjuncts(held)))
        texts = [self._noted(effect, text) for effect, text in found]
        inline = all(isinstance(effect, Add | Delete) for effect in changes)
        return enumeration(self._language, key, texts, inline=inline) if texts else ""

    def _cost(self) -> str:
        costs = [effect for effect in self._action.all_effects if isinstance(effect, IncreaseCost)]
        texts = [self._noted(cost, amount(self._vocabulary, cost.amount, self._scope)) for cost in costs]
        say = self._language.say
        return say("prompt.costs", amount=reduce(lambda a, b: say("words.+", a=a, b=b), texts)) if texts else ""

    def _duration(self, constraints: Sequence[Comparison]) -> str:
        vocabulary, say = self._vocabulary, self._language.say
        source = vocabulary.task.locations.find(self._action.name, ":duration")
        fixed = len(constraints) == 1 and constraints[0].operator == "="
        scope = self._scope.calling(DURATION.function, "", say("prompt.its-duration"))
        texts = [amount(vocabulary, c.right, scope) if fixed else clause(vocabulary, c, scope) for c in constraints]
        if fixed:
            texts = [say("prompt.duration-fixed", amount=texts[0])]
        self.clauses += [
            Passage(text, source, functions_in(c.right)) for text, c in zip(texts, constraints, strict=True)
        ]
        if fixed or not texts:
            return texts[0] if fixed else say("prompt.duration-free")
        return enumeration(self._language, "prompt.duration-bounded", texts, inline=True)

    def _noted(self, item: Formula | Effect, text: str) -> str:
        source = self._vocabulary.task.locations.find(self._action.name, item)
        self.clauses.append(Passage(text, source, phrases_in(item)))
        return text


def definition(vocabulary: Vocabulary, axioms: Sequence[Axiom]) -> tuple[Passage, ...]:
    """The rules of one derived predicate."""
    language, find = vocabulary.language, vocabulary.task.locations.find
    rules = []
    for axiom in axioms:
        scope, _ = introduce(vocabulary, axiom.parameters, vocabulary.scope)
        head = vocabulary.say(vocabulary.predicates[axiom.predicate], axiom.head.args, scope, first=True)
        key = "prompt.defined" if len(axioms) == 1 else "prompt.defined-in-part"
        text = language.sentence(language.say(key, head=head, body=clause(vocabulary, axiom.body, scope)))
        rules.append(Passage(text, find(":derived", axiom), phrases_in(axiom.head) + phrases_in(axiom.body)))
    ending = language.say("prompt.defined-fully") if axioms[1:] else ""
    return passages_of(language.paragraph([*(rule.text for rule in rules), ending]), rules, rules[0].source)


def type_rules(vocabulary: Vocabulary) -> str:
    """The type hierarchy."""
    noun, language = vocabulary.kinds.of_type, vocabulary.language
    children: dict[str, list[str]] = {}
    for name, parents in vocabulary.task.domain.types.items():
        for parent in parents:
            if parent != ROOT_TYPE:
                children.setdefault(parent, []).append(noun(name))
    return language.paragraph(
        language.say("prompt.subtypes", kinds=language.listing(kinds), parent=language.with_article(noun(parent)))
        for parent, kinds in children.items()
    )
