"""A problem's objects, initial state and goal as sentences."""

from planloop.language.conditions import amount, clause, is_simple
from planloop.language.effects import Outcome
from planloop.language.passages import Passage, PhraseKey, enumeration, functions_in, passages_of, phrases_in
from planloop.language.vocabulary import Vocabulary
from planloop.planning import (
    ROOT_TYPE,
    TOTAL_COST,
    FunctionTerm,
    TimedLiteral,
    Update,
    amount_text,
    comparisons,
    conjuncts,
)

_LONGEST_REPEATED = 20


def object_sentences(vocabulary: Vocabulary, *, with_names: bool) -> tuple[Passage, ...]:
    """The objects by kind. `with_names` adds the PDDL name to any that the phrasebook has renamed.

    A type's line lists all its objects, those of its subtypes too: an airport is also among the places.
    """
    task, kinds, language = vocabulary.task, vocabulary.kinds, vocabulary.language
    members: dict[str, dict[str, None]] = {}
    phrases: dict[str, tuple[PhraseKey, ...]] = {}
    for fact in task.problem.init:
        if noun := kinds.of_predicates.get(fact.predicate):
            members.setdefault(noun, {})[fact.args[0]] = None
            phrases[noun] = phrases_in(fact)
    for kind in dict.fromkeys(kind for types in task.objects.values() for kind in types if kind != ROOT_TYPE):
        members.setdefault(kinds.of_type(kind), {}).update(dict.fromkeys(task.objects_of((kind,))))
        phrases[kinds.of_type(kind)] = (("types", kind),)
    placed = {name for names in members.values() for name in names}
    if others := [name for name in task.objects if name not in placed]:
        noun = kinds.of_type(ROOT_TYPE)
        members[language.say("prompt.other", noun=noun) if members else noun] = dict.fromkeys(others)

    def called(name: str) -> str:
        words = vocabulary.objects.get(name, name)
        return f"{words}{language.space}({name})" if with_names and words.lower() != name else words

    lines = []
    for noun, names in members.items():
        heading = noun if len(names) == 1 else language.plural(noun)
        text = language.say(
            "prompt.members", count=len(names), noun=heading, names=language.listing(map(called, names))
        )
        first = next(iter(names))
        source = task.locations.find(":objects", first) or task.locations.find(":constants", first)
        lines.append(Passage(text, source, phrases.get(noun, ())))
    text = "\n".join(line.text for line in lines) or language.say("prompt.no-objects")
    return passages_of(text, lines, task.locations.find(":objects"))


def initial_sentences(vocabulary: Vocabulary, *, beside_pddl: bool = False) -> tuple[Passage, ...]:
    """What never changes, what is so at the start, and what happens at set times.

    `beside_pddl`, a long list of static facts or numbers, such as a grid's, is left to the PDDL.
    """
    task, language, scope = vocabulary.task, vocabulary.language, vocabulary.scope
    find = task.locations.find
    keys = ("fixed-facts", "fixed-numbers", "changing-facts", "changing-numbers", "timed")
    groups: dict[str, list[Passage]] = {key: [] for key in keys}
    for fact in dict.fromkeys(task.problem.init):
        if fact.predicate not in vocabulary.kinds.of_predicates:
            group = groups["fixed-facts" if fact.predicate in task.static_predicates else "changing-facts"]
            group.append(Passage(clause(vocabulary, fact, scope), find(":init", fact), phrases_in(fact)))
    for term, value in task.problem.values.items():
        if term != FunctionTerm(TOTAL_COST) or value or task.numeric:
            text = language.say("words.value", term=amount(vocabulary, term, scope), value=amount_text(value))
            changes = term.function in task.fluents or term.function == TOTAL_COST
            groups["changing-numbers" if changes else "fixed-numbers"].append(
                Passage(text, find(":init", term), functions_in(term))
            )
    for event in sorted(task.problem.timed, key=lambda event: event.time):
        groups["timed"].append(Passage(_timed(vocabulary, event), find(":init", event), phrases_in(event.effect)))
    long = [key for key in ("fixed-facts", "fixed-numbers") if beside_pddl and len(groups[key]) > _LONGEST_REPEATED]
    groups = {key: group for key, group in groups.items() if key not in long}
    # Clauses keep their case, so that each object reads the same wherever it stands.
    lines = [
        language.sentence(
            language.say(f"prompt.{key}", clauses=language.say("prompt.separator").join(c.text for c in group))
        )
        for key, group in groups.items()
        if group
    ]
    if long:
        lines.insert(0, language.say("prompt.fixed-in-pddl"))
    rest = [language.say("prompt.rest-false-or-derived" if task.derived_predicates else "prompt.rest-false")]
    lines.append(language.paragraph([*rest, language.say("prompt.rest-undefined") if task.numeric else ""]))
    return passages_of("\n".join(lines), (each for group in groups.values() for each in group), find(":init"))


def _timed(vocabulary: Vocabulary, event: TimedLiteral) -> str:
    ((_, text),) = Outcome(vocabulary, [event.effect]).clauses([event.effect], vocabulary.scope)
    key = "prompt.timed-number" if isinstance(event.effect, Update) else "prompt.timed-fact"
    return vocabulary.language.say(key, time=amount_text(event.time), clause=text)


def goal_sentences(vocabulary: Vocabulary) -> tuple[Passage, ...]:
    """The goal, and the metric."""
    task, language, find = vocabulary.task, vocabulary.language, vocabulary.task.locations.find
    parts = list(dict.fromkeys(conjuncts(task.goal)))
    clauses = [
        Passage(clause(vocabulary, part, vocabulary.scope), find(":goal", part), phrases_in(part)) for part in parts
    ]
    inline = len(parts) == 1 or (all(map(is_simple, parts)) and not any(comparisons(task.goal)))
    key = "prompt.goal-simple" if inline else "prompt.goal-list"
    goal = enumeration(language, key, [each.text for each in clauses], inline=inline)
    lines = [goal if parts else language.say("prompt.goal-empty")]
    if metric := task.problem.metric:
        key = "prompt.minimize-cost" if task.problem.minimizes_cost else f"prompt.{metric.direction}"
        lines.append(language.say(key, amount=amount(vocabulary, metric.amount, vocabulary.scope)))
        clauses.append(
            Passage(lines[-1], find(":metric"), () if task.problem.minimizes_cost else functions_in(metric.amount))
        )
    return passages_of("\n".join(lines), clauses, find(":goal"))
