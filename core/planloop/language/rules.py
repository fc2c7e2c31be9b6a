"""A domain's actions and derived predicates as sentences, generated from their PDDL so that no constraint is lost."""

from collections.abc import Sequence
from functools import reduce

from planloop.language.conditions import amount, clause, is_simple
from planloop.language.effects import effect_clauses
from planloop.language.english import slot
from planloop.language.passages import Passage, enumeration, passages_of, phrases_in
from planloop.language.scope import Scope
from planloop.planning.domain import Action, Axiom
from planloop.planning.effects import Add, Delete, Effect, IncreaseCost
from planloop.planning.expressions import DURATION
from planloop.planning.formulas import ROOT_TYPE, Atom, Comparison, Formula, comparisons, conjuncts


def action_rule(scope: Scope, action: Action) -> tuple[Passage, ...]:
    """When the action can be taken, how long it takes, what is true afterwards, and what it costs."""
    rule = _RuleWriter(scope, action)
    blocks = [block for block in (rule.durative() if action.durative else rule.instantaneous()) if block]
    apart = action.durative or any("\n" in block for block in blocks)
    text = "\n".join(blocks) if apart else scope.language.paragraph(blocks)
    return passages_of(text, rule.clauses, scope.vocabulary.task.locations.find(action.name))


class _RuleWriter:
    """Words one action. `clauses` collects each clause as it is worded, so blocks are made in the order of the text."""

    def __init__(self, scope: Scope, action: Action) -> None:
        self._task, self._action, self._language = scope.vocabulary.task, action, scope.language
        # Letters are given in the order in which the action's phrase names the parameters.
        phrase = scope.vocabulary.actions[action.name]
        places = {each: phrase.index(slot(position)) for position, each in enumerate(action.parameters)}
        self._scope = scope.with_nouns(sorted(places, key=places.__getitem__), action)
        # "A ball" says the precondition (ball ?b) already.
        self._said = {scope.vocabulary.kinds.type_test(parameter, action) for parameter in action.parameters}
        self._lead = self._scope.instruct(action.name, [each.name for each in action.parameters], first=True)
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
        texts = [self._noted(part, clause(self._scope, part)) for part in needs]
        inline = all(map(is_simple, needs)) and not any(comparisons(condition))
        return enumeration(self._language, key, texts, inline=inline, action=self._lead) if texts else ""

    def _results(self, key: str, effects: Sequence[Effect], held: Formula) -> str:
        changes = [effect for effect in effects if not isinstance(effect, IncreaseCost)]
        changes.sort(key=lambda effect: not isinstance(effect, Add))
        texts = [self._noted(*each) for each in effect_clauses(self._scope, changes, set(conjuncts(held)))]
        inline = all(isinstance(effect, Add | Delete) for effect in changes)
        return enumeration(self._language, key, texts, inline=inline) if texts else ""

    def _cost(self) -> str:
        costs = [effect for effect in self._action.all_effects if isinstance(effect, IncreaseCost)]
        texts = [self._noted(cost, amount(self._scope, cost.amount)) for cost in costs]
        say = self._language.say
        return say("prompt.costs", amount=reduce(lambda a, b: say("words.+", a=a, b=b), texts)) if texts else ""

    def _duration(self, constraints: Sequence[Comparison]) -> str:
        say = self._language.say
        scope = self._scope.calling(DURATION.function, say("prompt.its-duration"))
        if not constraints:
            return say("prompt.duration-free")
        if len(constraints) == 1 and constraints[0].operator == "=":
            text = say("prompt.duration-fixed", amount=amount(scope, constraints[0].right))
            return self._noted(constraints[0], text, ":duration")
        texts = [self._noted(each, clause(scope, each), ":duration") for each in constraints]
        return enumeration(self._language, "prompt.duration-bounded", texts, inline=True)

    def _noted(self, item: Formula | Effect, text: str, keyword: str = "") -> str:
        source = self._task.locations.find(self._action.name, keyword or item)
        self.clauses.append(Passage(text, source, phrases_in(self._task.domain, item)))
        return text


def definition(scope: Scope, axioms: Sequence[Axiom]) -> tuple[Passage, ...]:
    """The rules of one derived predicate."""
    language, task = scope.language, scope.vocabulary.task
    key = "prompt.defined" if len(axioms) == 1 else "prompt.defined-in-part"
    rules = []
    for axiom in axioms:
        inner = scope.with_letters(axiom.parameters)
        head = inner.fill(scope.vocabulary.predicates[axiom.predicate], axiom.head.args, first=True)
        text = language.sentence(language.say(key, head=head, body=clause(inner, axiom.body)))
        phrases = phrases_in(task.domain, axiom.head) + phrases_in(task.domain, axiom.body)
        rules.append(Passage(text, task.locations.find(":derived", axiom), phrases))
    ending = language.say("prompt.defined-fully") if axioms[1:] else ""
    return passages_of(language.paragraph([*(rule.text for rule in rules), ending]), rules, rules[0].source)


def type_rules(scope: Scope) -> str:
    """The type hierarchy, as in "Every truck and plane is a vehicle." """
    noun, language = scope.vocabulary.kinds.of_type, scope.language
    children: dict[str, list[str]] = {}
    for name, parents in scope.vocabulary.task.domain.types.items():
        for parent in parents:
            children.setdefault(parent, []).append(noun(name))
    return language.paragraph(
        language.say("prompt.subtypes", kinds=language.listing(kinds), parent=language.with_article(noun(parent)))
        for parent, kinds in children.items()
        if parent != ROOT_TYPE
    )
