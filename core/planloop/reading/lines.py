"""The steps of one line, and an account of everything else on it.

The line is cut into clauses. Each is a step, an instruction that cannot be read, a count, a time or a remark. An
object or a number that is left over raises a doubt.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from planloop.planning.plan import LineDoubt, Span
from planloop.reading import cues
from planloop.reading.clauses import clauses_of
from planloop.reading.code import code_at
from planloop.reading.lexicon import Lexicon, WrittenStep
from planloop.reading.phrases import Mention
from planloop.reading.templates import template_at
from planloop.reading.times import timed, times_in
from planloop.reading.tokens import Clause, Tokens, Voice
from planloop.reading.words import words_of

_DURATION = re.compile(r"\[\d++\.\d++\]\s*+$")
_MOST_REPEATS = 200
_LONGEST_LABEL = 8
_EXPLAINING = frozenset([":", "-", "–", "—", "(", "[", "=", "=>"])
_LISTING = cues.JOINERS - {"->", "→"} | {";", "|"}


class Instruction(NamedTuple):
    """What a line gives. `mentioned` are the steps that it only speaks of, and each doubt has the word in question."""

    steps: tuple[WrittenStep, ...] = ()
    voice: Voice = "order"
    doubts: tuple[tuple[LineDoubt, str], ...] = ()
    mentioned: tuple[WrittenStep, ...] = ()

    @property
    def matched(self) -> bool:
        return any(step.action for step in self.steps)

    @property
    def orders(self) -> bool:
        return bool(self.steps) and self.voice == "order"

    def doubting(self, kind: LineDoubt, word: str = "") -> "Instruction":
        return self._replace(doubts=(*self.doubts, (kind, word)))


def read_line(lexicon: Lexicon, text: str, span: Span, given: tuple[Mention, ...] = ()) -> Instruction:
    """`given` are objects that are named elsewhere, as in another cell of the same row."""
    start = span[0]
    read = _read(lexicon, text[start : span[1]], given)
    steps = tuple(step.at((start + step.span[0], start + step.span[1])) for step in read.steps)
    return Instruction(steps, read.voice, read.doubts, read.mentioned)


@lru_cache(maxsize=8192)
def _read(lexicon: Lexicon, text: str, given: tuple[Mention, ...]) -> Instruction:
    """This is cached, since the answers to one task have most of their lines in common."""
    whole = Tokens(lexicon, text)
    only = (code_at(whole, 0) or template_at(whole, 0)) if whole.tokens and not given else None
    if only and only.is_step and not only.guessed and not any(each.is_word for each in whole.tokens[only.end :]):
        return Instruction(_steps(whole, [only]))  # Most lines are one step and nothing else.
    if whole.has_state_label():
        return Instruction()
    times, timing = times_in(text, partial(_is_free, whole)) if lexicon.temporal else ([], {})
    counts = [each for each in cues.pattern("counts.count").finditer(text) if _is_free(whole, each.span())]
    # Times and counts are blanked out. A planner prints a duration even where the task has no time.
    cut = [*times, *(each.span() for each in (*counts, *_DURATION.finditer(text)))]
    blanked = {place for span in cut for place in range(*span)}
    line = Tokens(lexicon, "".join(" " if i in blanked else each for i, each in enumerate(text))) if cut else whole
    read = _instruction(line, list(clauses_of(line, given)))
    if not read.matched:
        span = (len(text) - len(text.lstrip()), len(text.rstrip()))
        return read._replace(steps=tuple(step.at(span) for step in read.steps))
    read = read._replace(steps=timed(read.steps, timing))
    # It is not plain which of several times goes with which step, or which of two starts is meant.
    is_numbered = text.lstrip()[0].isdigit()  # The item's number looks like one start more.
    if len(times) > 1 and (len(read.steps) > 1 or len(times) > len(timing) + is_numbered):
        read = read.doubting("guessed")
    return _repeated(read, line, [each[0] for each in counts]) if counts else _uncounted(read, line)


def _is_free(line: Tokens, span: Span) -> bool:
    """Whether the words there belong to no name or template, as "x3" and "knock twice" may."""
    if line.text[slice(*span)].lower().strip() in line.lexicon.wording:
        return False
    last = bisect_left(line.tokens, span[1], key=lambda token: token.start)
    places = range(max(0, last - line.lexicon.longest_name - 2), last)
    return not any((name := line.name_at(place)) and line.tokens[name.end - 1].end > span[0] for place in places)


def _repeated(read: Instruction, line: Tokens, counts: list[str]) -> Instruction:
    """A count such as "x3" repeats its step if the line says nothing more. Otherwise it is a doubt."""
    if len(counts) > 1 or not cues.COUNT_PADDING.issuperset(words_of(_around_steps(read, line))):
        return read.doubting("count")
    return _multiplied(read, line, re.sub(r"^[x×] ?| ?(?:times|[x×次遍])$", "", counts[0].lower()))


def _uncounted(read: Instruction, line: Tokens) -> Instruction:
    """Talk of repeating is a doubt. But where the template is "buy a sack", "buy 2 sacks" is that step twice."""
    if cues.find("counts.repetition", _around_steps(read, line)):
        return read.doubting("count")
    if read.doubts and (form := line.lexicon.actions.get(read.steps[0].action)):
        for word, noun in pairwise(words_of(line.text[slice(*read.steps[0].span)])):
            if read.doubts == (("unused", word),) and f" a {noun.removesuffix('s')} " in f"{form.template} ":
                return _multiplied(read._replace(doubts=()), line, word)
    return read


def _multiplied(read: Instruction, line: Tokens, numeral: str) -> Instruction:
    """The line's one step, that many times. Timed steps are not repeated, as each needs a start of its own."""
    number = int(numeral) if numeral.isdecimal() and len(numeral) < 5 else cues.CARDINALS.get(numeral, 0)
    if len(read.steps) == 1 and 0 < number <= _MOST_REPEATS and not line.lexicon.temporal:
        return read._replace(steps=read.steps * number)
    return read.doubting("count")


def _around_steps(read: Instruction, line: Tokens) -> str:
    return f"{line.text[: read.steps[0].span[0]]} {line.text[read.steps[-1].span[1] :]}"


def _instruction(line: Tokens, clauses: list[Clause]) -> Instruction:
    orders, mentions, others = _sorted(line, clauses)
    if not orders:
        commands = [each for each in others if each.step or line.is_command(each.start, each.end)]
        opens_line = bool(commands) and commands[0] is clauses[0] and bool(commands[0].step or not mentions)
        if opens_line or not mentions:
            unread = (WrittenStep("", (), line.span(0, len(line))),) if commands else ()
            return Instruction(unread, "order" if opens_line else "talk", mentioned=_steps(line, mentions))
        orders, mentions, others = [clause._replace(voice="mention") for clause in mentions], [], []
    voice = "talk" if orders[0].voice == "order" and _comes_late(line, orders[0]) else orders[0].voice
    listed, doubts = _among_steps(line, clauses, orders, others)
    explained = [each for each in mentions if each.voice == "order"]
    if _spells_out(line, explained, orders):
        orders, mentions = explained, [each for each in mentions if each.voice != "order"]
    orders = sorted([*orders, *listed], key=lambda clause: clause.start)
    doubts += [("unused", word) for word in _left_over(line, clauses, orders)]
    if any(token.text in cues.HEDGES for token in line.tokens) or any(each.guessed for each in orders):
        doubts.append(("guessed", ""))
    # What a pronoun stands for in a comment is not sure enough to cast doubt on the plan.
    mentions = [each for each in mentions if not line.has_pronoun(each.start, each.end)]
    return Instruction(_steps(line, orders), voice, tuple(doubts), _steps(line, mentions))


def _comes_late(line: Tokens, first: Clause) -> bool:
    """Whether more than a short label, such as "Action:", stands before the first step."""
    is_labelled = first.start <= _LONGEST_LABEL and not first.follows(cues.JOINERS)
    return not is_labelled and any(token.text.isalpha() for token in line.tokens[1 : first.start - 1])


def _among_steps(
    line: Tokens, clauses: list[Clause], orders: list[Clause], others: list[Clause]
) -> tuple[list[Clause], list[tuple[LineDoubt, str]]]:
    """Those of the `others` that are listed with the steps but cannot be read, and the doubts about the rest."""
    first, last, following = orders[0], orders[-1], dict(pairwise(clauses))
    listed: list[Clause] = []
    doubts: list[tuple[LineDoubt, str]] = []
    for clause in others:
        if clause.start < last.start and following[clause].follows(_EXPLAINING):
            continue  # It is the next step's label, as in "Fetch the crate: (load crate1 van1)".
        names = line.names_and_words(clause.start, clause.end)[0]
        link = following[clause] if clause.start < first.start else clause
        has_object = clause.step or names or line.has_pronoun(clause.start, clause.end)
        is_command = clause.step or line.is_command(clause.start, clause.end)
        if is_command and link.follows(_LISTING) and (has_object or clause.follows(["then"])):
            listed.append(clause)
        elif (is_command and names) or first.start < clause.start < last.start:
            doubts.append(("passed-over", ""))
    return listed, doubts


def _spells_out(line: Tokens, explanation: list[Clause], orders: list[Clause]) -> bool:
    """Whether the real steps are in the explanation, as in "Stack A on B: pick up A, then stack it on B".

    They are also there after a schema, as in "(stack ?x ?y): (stack a b)", and after an action that the task lacks.
    """
    steps, spelt = _steps(line, orders), _steps(line, explanation)
    if len(spelt) > len(steps) and {*steps} <= {*spelt}:
        return True
    is_schema = all(each.in_code and each.guessed for each in orders)
    return bool(spelt) and (is_schema or not any(step.action in line.lexicon.actions for step in steps))


def _sorted(line: Tokens, clauses: list[Clause]) -> tuple[list[Clause], list[Clause], list[Clause]]:
    """The steps that are ordered; those that are only mentioned; and other words that are no comment or statement.

    A reason ("because…", "to free B") lasts to the end of its sentence, or to a comma if it opens the sentence. An
    explanation of a step, after a colon or a dash, lasts to the end of the line. A closing bracket ends either.
    """
    orders: list[Clause] = []
    mentions: list[Clause] = []
    others: list[Clause] = []
    in_reason = sentence_has_step = False
    explaining = ""  # The mark that opened the explanation that we are in.
    for before, clause in pairwise([None, *clauses]):
        assert clause is not None
        mark = clause.joiners[-1] if clause.joiners else ""
        sentence_has_step &= not clause.follows(".")
        is_main = clause.follows([",", "so"]) and not sentence_has_step
        in_reason &= not (is_main or clause.follows([".", ";", ":", ")", "then"]))
        in_reason |= (mark in cues.REASONS and not (mark == "so" and is_main)) or line.states_something(clause.end)
        # In "the plan is to unstack C from A", the words before a step make it part of a statement.
        runs_on = before is not None and not before.step and {*clause.joiners} <= {"(", "[", "to"}
        opening = before if before and runs_on else clause
        in_reason |= runs_on and not line.is_command(opening.start, opening.end)
        if explaining == "(" and clause.follows(")"):
            explaining = ""
        if orders and not explaining and _explains(line, orders[-1], clause):
            explaining = mark or ":"
        if line.is_denied(opening.start, clause.start, clause.end):
            continue
        if clause.is_step:
            sentence_has_step |= clause.voice == "order" or not in_reason
            if in_reason or clause.voice == "mention":
                mentions.append(clause._replace(voice="mention"))
            else:
                (mentions if explaining else orders).append(clause)
        elif not (in_reason or explaining) and (clause.step or not line.describes(clause.start, clause.end)):
            others.append(clause)
    return orders, mentions, others


def _explains(line: Tokens, step: Clause, clause: Clause) -> bool:
    """Whether the clause explains the step before it: after a colon, in brackets, or by saying it in another way."""
    if clause.follows(["->", "→"]) and step.in_code != clause.in_code and step.step == clause.step:
        return True  # As in "stack A on B → (stack a b)".
    if clause.follows(cues.JOINERS):
        return False
    if clause.follows(".") and _steps(line, [step]) == _steps(line, [clause]):
        return step.end - step.start != clause.end - clause.start  # The very same words are a second step.
    if step.in_code and clause.in_code:
        return clause.follows(":")
    return clause.follows(_EXPLAINING) or (step.in_code != clause.in_code and not clause.follows("."))


def _steps(line: Tokens, clauses: Iterable[Clause]) -> tuple[WrittenStep, ...]:
    return tuple(c.step or WrittenStep("", (), line.span(c.start, c.end)) for c in clauses)


def _left_over(line: Tokens, clauses: list[Clause], orders: list[Clause]) -> Iterator[str]:
    """The names and numbers that no step uses, and that no statement beside it accounts for."""
    steps = _steps(line, orders)
    forms = {line.lexicon.actions[step.action] for step in steps if step.action in line.lexicon.actions}
    used = set().union(*(step.args for step in steps), *(form.words for form in forms), ["1", "one", "一"])
    ordered = {clause.start: clause for clause in orders}
    for clause in clauses:
        is_order = clause.start in ordered
        if is_order and (not clause.is_step or clause.in_code):
            continue
        if is_order or not line.describes(clause.start, clause.end):
            names, words = line.names_and_words(clause.start, clause.end)
            is_label = line.word(clause.end) == ":" and clause.end <= 2
            if is_order or (not is_label and cues.NUMBERED.isdisjoint([*words, line.word(clause.start - 2)])):
                # A name that the task lacks, such as "truck9", counts as a number.
                names += [word for word in words if word in cues.CARDINALS or any(map(str.isdigit, word))]
            yield from (name for name in names if name not in used)
