"""The steps of one line, and an account of everything else on it.

The line is cut into clauses. Each is a step, an instruction that cannot be read, a count, a time or a remark. An
object or a number that is left over raises a doubt.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from planloop.planning import LineDoubt, Span
from planloop.reading import cues
from planloop.reading.code import code_at
from planloop.reading.lexicon import Args, Lexicon, WrittenStep
from planloop.reading.phrases import Mention, phrase_at
from planloop.reading.templates import template_at
from planloop.reading.times import merged, times_in
from planloop.reading.tokens import Found, Tokens, is_number
from planloop.reading.words import cue_at, is_han, key_of

Voice: TypeAlias = Literal["order", "talk", "mention"]
"""A step is ordered ("pick up A", "the robot picks up A"); or comes in talk ("we pick up A", "to free B, pick up A");
or is only mentioned ("A is picked up", "after picking up A")."""

COUNT = cues.Pattern("counts", "count")
REPETITION = cues.Pattern("counts", "repetition")

_DURATION = re.compile(r"\[\d++\.\d++\]\s*+$")
_MOST_REPEATS = 200
_LONGEST_OPENING = 16
_LONGEST_LABEL = 8
_GLOSSING = frozenset([":", "-", "–", "—", "(", "[", "=", "=>"])
"""What follows one of these explains the words before it, or spells them out."""
_LISTING = cues.JOINERS - {"->", "→"} | {";", "|"}
_STATEMENT_OPENERS = cues.REMARK_OPENERS | cues.AGENTS | {*cues.PREPOSITIONS}
_MERE_LEAD_INS = cues.LEAD_INS - cues.REMARK_OPENERS
_OPENING_WORDS = frozenset().union(
    cues.LEAD_INS, cues.AGENTS, cues.PADDING, cues.AUXILIARIES, cues.PREPOSITIONS, ",:-–—→])", ["->"]
)


class Instruction(NamedTuple):
    """What a line gives. `mentioned` are the steps that it only speaks of, and each doubt has the word in question."""

    steps: tuple[WrittenStep, ...] = ()
    voice: Voice = "order"
    doubts: tuple[tuple[LineDoubt, str], ...] = ()
    mentioned: tuple[WrittenStep, ...] = ()

    @property
    def matched(self) -> bool:
        return any(step.action for step in self.steps)

    def doubting(self, kind: LineDoubt, word: str = "") -> "Instruction":
        return self._replace(doubts=(*self.doubts, (kind, word)))


class _Clause(NamedTuple):
    """The tokens from `start` to `end`, with the marks and small words that join them to the clause before."""

    start: int
    end: int
    found: Found | None = None
    voice: Voice = "order"
    fronted: tuple[Mention, ...] = ()
    joiners: Args = ()

    @property
    def is_step(self) -> bool:
        return self.found is not None and bool(self.found.step.action)


def read_line(lexicon: Lexicon, text: str, span: Span, given: tuple[Mention, ...] = ()) -> Instruction:
    """`given` are objects that are named elsewhere, as in another cell of the same row."""
    start = span[0]
    read = _read(lexicon, text[start : span[1]], given)
    steps = tuple(step.at((start + step.span[0], start + step.span[1])) for step in read.steps)
    return Instruction(steps, read.voice, read.doubts, read.mentioned)


@lru_cache(maxsize=8192)
def _read(lexicon: Lexicon, text: str, given: tuple[Mention, ...]) -> Instruction:
    """The answers to one task, and the drafts in one answer, have most of their lines in common."""
    whole = Tokens(lexicon, text)
    found = (code_at(whole, 0) or template_at(whole, 0)) if whole.tokens and not given else None
    is_whole = found and not any(each.is_word for each in whole.tokens[found.end :])
    if found and is_whole and found.step.action and not found.guessed:
        return Instruction((found.step,))
    if whole.has_state_label():
        return Instruction()
    times = [each for each in times_in(text) if _is_free(whole, each[0])] if lexicon.temporal else []
    counts = [each for each in COUNT.spans(text) if _is_free(whole, each)]
    # A planner prints a duration even where the task has no time.
    cut = [*(span for span, _ in times), *counts, *(each.span() for each in _DURATION.finditer(text))]
    blanked = {place for span in cut for place in range(*span)}
    line = Tokens(lexicon, "".join(" " if i in blanked else each for i, each in enumerate(text))) if cut else whole
    read = _LineReader(line, given).instruction()
    if not read.matched:
        span = (len(text) - len(text.lstrip()), len(text.rstrip()))
        return read._replace(steps=tuple(step.at(span) for step in read.steps))
    if times:
        read = read._replace(steps=merged(timing for _, timing in times).given_to(read.steps))
        # Which time goes with which step is plain only if there is one step, or one time for all.
        starts = {timing.start for _, timing in times[1:]} - {None, read.steps[0].time}
        read = read.doubting("guessed") if starts or (len(read.steps) > 1 and len(times) > 1) else read
    return _counted(read, line, [text[slice(*span)] for span in counts])


def _is_free(line: Tokens, span: Span) -> bool:
    """Whether the words there belong to no name or template, as "x3" and "knock twice" may."""
    if line.text[slice(*span)].lower().strip() in line.lexicon.wording:
        return False
    last = bisect_left(line.tokens, span[1], key=lambda token: token.start)
    places = range(max(0, last - line.lexicon.longest_name - 2), last)
    return not any((name := line.name_at(place)) and line.tokens[name.end - 1].end > span[0] for place in places)


def _counted(read: Instruction, line: Tokens, counts: list[str]) -> Instruction:
    """A count repeats its step if the line says nothing more. Any other talk of repeating is a doubt."""
    first, last = read.steps[0].span[0], read.steps[-1].span[1]
    rest = [token for token in line.tokens if token.is_word and not first <= token.start < last]
    if not counts:
        return read.doubting("count") if rest and REPETITION.search(line.text[:first] + line.text[last:]) else read
    number = cues.number_in(counts[0])
    is_plain = all(token.text in cues.COUNT_PADDING for token in rest) and len(counts) == len(read.steps) == 1
    if is_plain and 0 < number <= _MOST_REPEATS and (number == 1 or not line.lexicon.temporal):
        return read._replace(steps=read.steps * number)
    return read.doubting("count")


class _LineReader:
    """Sorts a line's clauses into those that order a step, those that only mention one, and remarks."""

    def __init__(self, line: Tokens, given: tuple[Mention, ...]) -> None:
        self._line, self._lexicon, self._given = line, line.lexicon, given
        self._orders: list[_Clause] = []
        self._gloss: list[_Clause] = []
        """The orders that explain the first ones, as in "Stack a on b: pick up a, then stack it on b"."""
        self._mentions: list[_Clause] = []
        self._unlinked: list[_Clause] = []
        """Words since the last step that are neither a step nor a description. They may be the next one's label."""
        self._doubts: list[tuple[LineDoubt, str]] = []
        self._it: Args = ()
        self._subject: tuple[Mention, ...] = ()

    def instruction(self) -> Instruction:
        clauses = list(self._clauses())
        self._sort(clauses)
        orders, gloss, mentions = self._orders, self._gloss, self._mentions
        if not orders:
            commands = [each for each in self._unlinked if self._is_command(each)]
            is_order = commands[:1] == clauses[:1] and bool(commands and (commands[0].found or not mentions))
            if is_order or not mentions:
                unread = (WrittenStep("", (), self._line.span(0, len(self._line))),) if commands else ()
                return Instruction(unread, "order" if is_order else "talk", mentioned=self._steps(mentions))
            orders, mentions = [clause._replace(voice="mention") for clause in mentions], []
        elif any(self._is_command(each) and self._line.names_and_words(*each[:2])[0] for each in self._unlinked):
            self._doubts.append(("passed-over", ""))
        steps, glossed = self._steps(orders), self._steps(gloss)
        spells_out = len(glossed) > len(steps) and {*steps} <= {*glossed}
        if spells_out or (glossed and not any(map(self._lexicon.is_sound, steps))):
            orders, steps, glossed = gloss, glossed, ()
        found = [clause.found for clause in orders if clause.found]
        doubts = self._doubts + [("unused", word) for word in self._left_over(clauses, orders, steps)]
        is_hedged = any(self._line.word(place) in cues.HEDGES for place in range(len(self._line)))
        if any(each.guessed for each in found) or not {*steps} >= {*glossed} or is_hedged:
            doubts.append(("guessed", ""))
        is_late = orders[0].voice == "order" and not gloss and self._comes_late(orders[0])
        return Instruction(steps, "talk" if is_late else orders[0].voice, tuple(doubts), self._steps(mentions))

    def _comes_late(self, first: _Clause) -> bool:
        """Whether more than a short label, such as "Action:", stands before the first step."""
        is_labelled = first.start <= _LONGEST_LABEL and cues.JOINERS.isdisjoint(first.joiners)
        return not is_labelled and any(token.text.isalpha() for token in self._line.tokens[1 : first.start - 1])

    def _steps(self, clauses: Sequence[_Clause]) -> tuple[WrittenStep, ...]:
        steps: list[WrittenStep] = []
        for clause in clauses:
            unread = WrittenStep("", (), self._line.span(clause.start, clause.end))
            steps += [clause.found.step] * clause.found.repeats if clause.found else [unread]
        return tuple(steps)

    # Cutting the line into clauses

    def _clauses(self) -> Iterator[_Clause]:
        line, place = self._line, 0
        joiners: list[str] = []
        while place < len(line):
            found = (code_at(line, place) or template_at(line, place)) if line.may_begin_step(place) else None
            if not found and (width := line.break_at(place)):
                joiners.append("".join(line.word(each) for each in range(place, place + width)))
                place += width
                continue
            clause = _Clause(place, found.end, found) if found else self._in_words(place)
            if clause.is_step and clause.found:
                self._it, self._subject = clause.found.step.args, clause.fronted[-1:] or self._subject
            yield clause._replace(joiners=tuple(joiners))
            place, joiners = clause.end, []

    def _in_words(self, start: int) -> _Clause:
        """A step with what may open it ("Then, at the port, the van unloads…"); or else words up to the next step."""
        line, place, role = self._line, start, ""
        fronted: tuple[Mention, ...] = ()
        failed = None
        while place < min(len(line), start + _LONGEST_OPENING):
            word, name = line.word(place), line.name_at(place)
            if found := self._step_at(place, fronted):
                clause = _Clause(start, found.end, found, self._voice(start, place), fronted)
                if clause.is_step:
                    return clause
                failed = failed or clause
            width = cue_at(_OPENING_WORDS, line.tokens, place) or word in self._lexicon.nouns
            if name:
                fronted += (Mention(name.object, frozenset([role] if role else []), fronted=True),)
            elif not width:
                break
            role = "" if name or not word.isalpha() else cues.PREPOSITIONS.get(word, role)
            place = name.end if name else place + width
        if failed and failed.voice != "mention":
            return failed
        end = line.clause_end(start)
        if line.states_something(end):
            end = line.clause_end(end + 1)
        return _Clause(start, next(filter(self._is_sound_step, range(start + 1, end)), end))

    def _step_at(self, place: int, fronted: tuple[Mention, ...]) -> Found | None:
        line = self._line
        if not line.may_begin_step(place):
            return None
        if line.word(place - 1) == "the" and line.word(place + 1) != "action":
            return None  # "The stack" is a noun.
        if found := code_at(line, place) or template_at(line, place):
            return found
        # The subject of "the van stops and unloads" is also that of its second verb.
        for outside in dict.fromkeys([fronted, self._subject + fronted, ()]):
            found = phrase_at(line, place, self._given + outside, self._it)
            if found is None or found.step.action:
                break
        return found

    def _is_sound_step(self, place: int) -> bool:
        found = None if is_han(self._line.word(place)) else self._step_at(place, ())
        return found is not None and self._lexicon.is_sound(found.step)

    def _voice(self, start: int, verb: int) -> Voice:
        word, opening = self._line.word(verb), {self._line.word(place) for place in range(start, verb)}
        if word in self._lexicon.inflections and word not in self._lexicon.verbs:
            has_subject = word.endswith("s") and bool(opening or self._it)
            return "order" if has_subject else "talk" if "by" in opening and len(opening) > 1 else "mention"
        return "order" if opening.isdisjoint(cues.NARRATORS) else "talk"

    # Telling what each clause is

    def _sort(self, clauses: list[_Clause]) -> None:
        """A reason ("because…", "to free b") lasts to the end of its sentence, and a gloss to the end of its line.

        A closing bracket ends both. A comma ends a reason that opens its sentence.
        """
        in_reason = sentence_has_step = False
        gloss_mark = ""
        for before, clause in zip([None, *clauses], clauses, strict=False):
            joiners, last = {*clause.joiners}, clause.joiners[-1] if clause.joiners else ""
            sentence_has_step &= "." not in joiners
            is_main = bool(joiners & {",", "so"}) and not sentence_has_step
            in_reason &= not (joiners & {".", ";", ":", ")", "then"} or is_main)
            in_reason |= last in cues.REASONS and not (last == "so" and is_main)
            # In "the plan is to unstack c from a", the words before a step make it part of a statement.
            in_reason |= bool(before and not before.found and joiners <= {"(", "["} and not self._is_command(before))
            gloss_mark = "" if gloss_mark == "(" and ")" in joiners else gloss_mark
            if not gloss_mark and self._opens_gloss(clause):
                gloss_mark = "(" if last == "(" else ":"
            in_gloss = bool(gloss_mark)
            if self._is_denied(before, clause):
                continue
            in_reason |= self._line.states_something(clause.end)
            if clause.is_step:
                sentence_has_step |= clause.voice == "order" or not in_reason
                self._sort_step(clause, in_reason, in_gloss)
            elif not (in_reason or in_gloss):
                self._sort_words(clause)

    def _sort_step(self, clause: _Clause, in_reason: bool, in_gloss: bool) -> None:
        orders = self._orders
        is_listed = not cues.JOINERS.isdisjoint(clause.joiners)
        is_aside = clause.voice == "talk" and orders and (in_gloss or (orders[0].voice != "talk" and not is_listed))
        if in_reason or is_aside or clause.voice == "mention":
            words = (self._line.word(place) for place in range(clause.start, clause.end))
            # What a pronoun stands for is not sure enough here to cast doubt on the plan.
            if not orders or cues.PRONOUNS.isdisjoint(words):
                self._mentions.append(clause)
        elif in_gloss:
            self._gloss.append(clause)
        else:
            # Words between two steps, or listed before the first, are never a mere label.
            is_listed = not _LISTING.isdisjoint(clause.joiners) and _GLOSSING.isdisjoint(clause.joiners)
            for each in self._unlinked:
                has_object = each.found or self._line.names_and_words(each.start, each.end)[0]
                if self._is_command(each) and (is_listed if orders else is_listed and has_object):
                    orders.append(each)
                elif (orders or (has_object and self._is_command(each))) and _GLOSSING.isdisjoint(clause.joiners):
                    self._doubts.append(("passed-over", ""))
            self._unlinked = []
            orders.append(clause)

    def _sort_words(self, clause: _Clause) -> None:
        names, words = self._line.names_and_words(clause.start, clause.end)
        has_object = bool(clause.found or names) or not cues.PRONOUNS.isdisjoint(words)
        is_listed = bool(self._orders) and not _LISTING.isdisjoint(clause.joiners)
        if is_listed and (has_object or "then" in clause.joiners) and self._is_command(clause):
            self._orders.append(clause)
        elif is_listed and names and "and" in clause.joiners and {*words} - self._lexicon.nouns <= cues.PADDING:
            # "Rinse a and b" is no step of an action that takes one object.
            self._orders[-1] = _Clause(self._orders[-1].start, clause.end)
        elif (words and not self._line.describes(clause.start, clause.end)) or clause.found:
            self._unlinked.append(clause)

    def _opens_gloss(self, clause: _Clause) -> bool:
        """Whether the clause explains the step before it: after a colon, in brackets, or in the other notation."""
        if not self._orders or not cues.JOINERS.isdisjoint(clause.joiners):
            return False
        pair = (self._orders[-1], clause)
        in_code = [each.found is not None and each.found.in_code for each in pair]
        if "." in clause.joiners and self._steps(pair[:1]) == self._steps(pair[1:]):
            return pair[0].end - pair[0].start != clause.end - clause.start  # The very same words are a second step.
        if all(in_code):
            return ":" in clause.joiners
        return not _GLOSSING.isdisjoint(clause.joiners) or (any(in_code) and "." not in clause.joiners)

    def _is_denied(self, before: _Clause | None, clause: _Clause) -> bool:
        """As in "do not stack a on b" and "stack a on b is not possible"."""
        line = self._line
        is_joined = before is not None and not before.found and {*clause.joiners} <= {"(", "[", "to"}
        places = [*range(max(0, (before.start if before and is_joined else clause.start) - 1), clause.start)]
        places += [clause.end, clause.end + 1] * line.states_something(clause.end)
        return any(cue_at(cues.DENIALS, line.tokens, place) for place in places)

    def _is_command(self, clause: _Clause) -> bool:
        """Whether words that are no step may order something. Any others state something, or are a label."""
        if clause.found or (self._line.word(clause.end) == ":" and self._line.word(clause.end - 1).isdigit()):
            return clause.found is not None
        line, place = self._line, clause.start
        while place < clause.end and (width := cue_at(_MERE_LEAD_INS, line.tokens, place)):
            place += width
        word = line.word(place)
        if place >= clause.end or not word.replace("-", "").isalpha() or line.name_at(place):
            return False
        is_inflected = (word.endswith("ing") and len(word) > 5) or (word.endswith(("s", "ed")) and word[-2:] != "ss")
        is_noun = word in self._lexicon.nouns or key_of([word]) in self._lexicon.predicates
        has_verb = any(map(line.states_something, range(place, clause.end)))
        return not (is_inflected or is_noun or has_verb or cue_at(_STATEMENT_OPENERS, line.tokens, place))

    def _left_over(self, clauses: list[_Clause], orders: list[_Clause], steps: Sequence[WrittenStep]) -> Iterator[str]:
        """The names and numbers that no step uses, and that no statement beside it accounts for."""
        line, used = self._line, {name for step in steps for name in step.args}
        taken = {place for clause in orders for place in range(clause.start, clause.end)}
        for clause in orders:
            yield from (each.object for each in clause.fronted if each.object not in used)
            yield from clause.found.unused if clause.found else ()
        for clause in clauses:
            if clause.start not in taken and not line.describes(clause.start, clause.end):
                names, words = line.names_and_words(clause.start, clause.end)
                yield from (name for name in names if name not in used)
                is_label = line.word(clause.end) == ":" and clause.end <= 2
                if not is_label and cues.NUMBERED.isdisjoint([*words, line.word(clause.start - 2)]):
                    yield from filter(is_number, words)
