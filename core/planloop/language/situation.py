"""A problem's objects, initial state and goal as sentences."""

from collections.abc import Hashable
from itertools import chain

from planloop.language.conditions import amount, clause, is_simple
from planloop.language.effects import effect_clause
from planloop.language.passages import Passage, PhraseKey, enumeration, passages_of, phrases_in
from planloop.language.scope import Scope
from planloop.planning.effects import Update
from planloop.planning.expressions import TOTAL_COST, FunctionTerm, amount_text
from planloop.planning.formulas import ROOT_TYPE, comparisons, conjuncts

_LONGEST_REPEATED = 20


def object_sentences(scope: Scope, *, with_names: bool) -> tuple[Passage, ...]:
    """The objects by kind. `with_names` adds the PDDL name to any that the phrasebook has renamed.

    A type's line lists all its objects, those of its subtypes too: an airport is also among the places.
    """
    task, kinds, language = scope.vocabulary.task, scope.vocabulary.kinds, scope.language
    members: dict[str, dict[str, None]] = {}
    phrases: dict[str, tuple[PhraseKey, ...]] = {}
    for fact in task.problem.init:
        if noun := kinds.of_predicates.get(fact.predicate):
            members.setdefault(noun, {})[fact.args[0]] = None
            phrases[noun] = (("predicates", fact.predicate),)
    for kind in dict.fromkeys(kind for types in task.objects.values() for kind in types if kind != ROOT_TYPE):
        members.setdefault(kinds.of_type(kind), {}).update(dict.fromkeys(task.objects_of((kind,))))
        phrases[kinds.of_type(kind)] = (("types", kind),)
    placed = {name for names in members.values() for name in names}
    if others := [name for name in task.objects if name not in placed]:
        noun = kinds.of_type(ROOT_TYPE)
        members[language.say("prompt.other", noun=noun) if members else noun] = dict.fromkeys(others)

    def called(name: str) -> str:
        words = scope.vocabulary.objects[name]
        return f"{words}{language.space}({name})" if with_names and words.lower() != name else words

    lines = []
    for noun, names in members.items():
        heading, listed = noun if len(names) == 1 else language.plural(noun), language.listing(map(called, names))
        text = language.say("prompt.members", count=len(names), noun=heading, names=listed)
        first = next(iter(names))
        source = task.locations.find(":objects", first) or task.locations.find(":constants", first)
        lines.append(Passage(text, source, phrases.get(noun, ())))
    text = "\n".join(line.text for line in lines) or language.say("prompt.no-objects")
    return passages_of(text, lines, task.locations.find(":objects"))


def initial_sentences(scope: Scope, *, beside_pddl: bool = False) -> tuple[Passage, ...]:
    """What never changes, what is so at the start, and what happens at set times.

    `beside_pddl`, a long list of static facts or numbers, such as a grid's, is left to the PDDL.
    """
    task, language, say = scope.vocabulary.task, scope.language, scope.language.say
    keys = ("fixed-facts", "fixed-numbers", "changing-facts", "changing-numbers", "timed")
    groups: dict[str, list[Passage]] = {key: [] for key in keys}

    def add(key: str, item: Hashable, text: str) -> None:
        groups[key].append(Passage(text, task.locations.find(":init", item), phrases_in(task.domain, item)))

    for fact in dict.fromkeys(task.problem.init):
        if fact.predicate not in scope.vocabulary.kinds.of_predicates:
            is_static = fact.predicate in task.static_predicates
            add("fixed-facts" if is_static else "changing-facts", fact, clause(scope, fact))
    for term, value in task.problem.values.items():
        if term != FunctionTerm(TOTAL_COST) or value or task.numeric:
            changes = term.function in task.fluents or term.function == TOTAL_COST
            key = "changing-numbers" if changes else "fixed-numbers"
            add(key, term, say("words.value", term=amount(scope, term), value=amount_text(value)))
    for event in sorted(task.problem.timed, key=lambda event: event.time):
        key = "prompt.timed-number" if isinstance(event.effect, Update) else "prompt.timed-fact"
        add("timed", event, say(key, time=amount_text(event.time), clause=effect_clause(scope, event.effect)))
    long = [key for key in ("fixed-facts", "fixed-numbers") if beside_pddl and len(groups[key]) > _LONGEST_REPEATED]
    groups = {key: group for key, group in groups.items() if group and key not in long}
    lines = [say("prompt.fixed-in-pddl")] if long else []
    for key, group in groups.items():
        # Clauses keep their case, so that each object reads the same wherever it stands.
        clauses = say("prompt.separator").join(passage.text for passage in group)
        lines.append(language.sentence(say(f"prompt.{key}", clauses=clauses)))
    rest = say("prompt.rest-false-or-derived" if task.derived_predicates else "prompt.rest-false")
    lines.append(language.paragraph([rest, say("prompt.rest-undefined") if task.numeric else ""]))
    return passages_of("\n".join(lines), chain(*groups.values()), task.locations.find(":init"))


def goal_sentences(scope: Scope) -> tuple[Passage, ...]:
    """The goal, and the metric."""
    task, language, find = scope.vocabulary.task, scope.language, scope.vocabulary.task.locations.find
    parts = list(dict.fromkeys(conjuncts(task.goal)))
    clauses = [Passage(clause(scope, part), find(":goal", part), phrases_in(task.domain, part)) for part in parts]
    inline = len(parts) == 1 or (all(map(is_simple, parts)) and not any(comparisons(task.goal)))
    key = "prompt.goal-simple" if inline else "prompt.goal-list"
    goal = enumeration(language, key, [each.text for each in clauses], inline=inline)
    lines = [goal if parts else language.say("prompt.goal-empty")]
    if metric := task.problem.metric:
        key = "prompt.minimize-cost" if task.problem.minimizes_cost else f"prompt.{metric.direction}"
        lines.append(language.say(key, amount=amount(scope, metric.amount)))
        clauses.append(Passage(lines[-1], find(":metric"), phrases_in(task.domain, metric.amount)))
    return passages_of("\n".join(lines), clauses, find(":goal"))
