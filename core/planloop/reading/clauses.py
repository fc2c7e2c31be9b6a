"""Cuts a line into clauses, and finds the step in each: as code, by a template, or in the writer's own words."""

from collections.abc import Iterator

from planloop.reading import cues
from planloop.reading.code import code_at
from planloop.reading.lexicon import Args
from planloop.reading.phrases import Mention, phrase_at
from planloop.reading.templates import template_at
from planloop.reading.tokens import Clause, Tokens, Voice
from planloop.reading.words import cue_at, is_han

_LONGEST_OPENING = 16
_OPENING_WORDS = frozenset().union(
    cues.LEAD_INS, cues.AGENTS, cues.PADDING, cues.AUXILIARIES, cues.PREPOSITIONS, ",:-–—→])", ["->"]
)


def clauses_of(line: Tokens, given: tuple[Mention, ...]) -> Iterator[Clause]:
    """`given` are objects that are named outside the line."""
    place = 0
    joiners: list[str] = []
    it: Args = ()  # The objects of the last step, for which a pronoun may stand.
    subject = ""
    while place < len(line):
        clause = (code_at(line, place) or template_at(line, place)) if line.may_begin_step(place) else None
        if not clause and (width := line.break_at(place)):
            joiners.append("".join(map(line.word, range(place, place + width))))
            place += width
            continue
        clause = clause or _clause_in_words(line, place, given, it, subject)
        yield clause._replace(joiners=tuple(joiners))
        place, joiners = clause.end, []
        if clause.step and clause.is_step:
            it, subject = clause.step.args, clause.subject or subject


def _clause_in_words(line: Tokens, start: int, given: tuple[Mention, ...], it: Args, subject: str) -> Clause:
    """A step with the words that open it ("Then, at the port, the van unloads…"); or else words up to the next step."""
    place, role, failed = start, "", None
    fronted: tuple[Mention, ...] = ()
    while place < min(len(line), start + _LONGEST_OPENING):
        word = line.word(place)
        # In "van1 loads A and drives to B", the subject of the first verb is also that of the second.
        carried = (Mention(subject, fronted=True),) if subject and word.endswith("s") else ()
        if found := _step_at(line, place, [given + fronted, given + carried + fronted, given], it):
            voice = _voice(line, start, place, it)
            clause = found._replace(start=start, voice=voice, subject=fronted[-1].object if fronted else "")
            if clause.is_step:
                return clause
            failed = failed or clause
        if name := line.name_at(place):
            fronted += (Mention(name.object, frozenset([role] if role else []), fronted=True),)
            place, role = name.end, ""
        elif width := cue_at(_OPENING_WORDS, line.tokens, place) or word in line.lexicon.nouns:
            place, role = place + width, cues.PREPOSITIONS.get(word, role) if word.isalpha() else ""
        else:
            break
    if failed and failed.voice != "mention":
        return failed
    end = line.clause_end(start)
    if line.states_something(end):
        end = line.clause_end(end + 1)
    for place in range(start + 1, end):
        found = None if is_han(line.word(place)) else _step_at(line, place, [given], it)
        if found and found.step and line.lexicon.is_sound(found.step):
            return Clause(start, place)
    return Clause(start, end)


def _step_at(line: Tokens, place: int, outside: list[tuple[Mention, ...]], it: Args) -> Clause | None:
    """The step whose verb is here. Each of `outside` is tried in turn, as the objects that come before the verb."""
    is_noun = line.word(place - 1) == "the" and line.word(place + 1) != "action"  # As in "the stack".
    if is_noun or not line.may_begin_step(place):
        return None
    if found := code_at(line, place) or template_at(line, place):
        return found
    for mentions in dict.fromkeys(outside):
        found = phrase_at(line, place, mentions, it)
        if found is None or found.is_step:
            break
    return found


def _voice(line: Tokens, start: int, verb: int, it: Args) -> Voice:
    word, opening = line.word(verb), set(map(line.word, range(start, verb)))
    if word not in line.lexicon.inflections or word in line.lexicon.verbs:
        return "order" if opening.isdisjoint(cues.NARRATORS) else "talk"
    if word.endswith("s") and (opening or it):  # As in "the robot picks up A".
        return "order"
    return "talk" if "by" in opening and len(opening) > 1 else "mention"  # As in "start by picking up A".
