"""The lines, rows and JSON values of an answer that may be its steps, in unbroken runs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planloop.planning.plan import Span
from planloop.reading import cues
from planloop.reading.document import Document, Section
from planloop.reading.introductions import cue_of
from planloop.reading.json_plans import read_value, values_in
from planloop.reading.lexicon import Lexicon
from planloop.reading.lines import Instruction, read_line
from planloop.reading.outline import AnswerLine, lines_in, reach_of
from planloop.reading.phrases import Mention
from planloop.reading.plan_files import MAX_STEPS, check_limit
from planloop.reading.records import Field, read_record, with_fields
from planloop.reading.times import timed, times_in
from planloop.reading.tokens import Tokens
from planloop.reading.words import pieces_of

_LONGEST_TITLE = 80
_MOST_FIELDS = 24
_CELL = re.compile(r"\|([^|]*+)")


class Entry(NamedTuple):
    """An item, a row or a line, which may give no step. Its `span` takes in the lines that explain it.

    `number` is its own or its title's, and `actor` its title's. JSON that can only mean the plan is `declared`.
    """

    line: AnswerLine
    read: Instruction
    span: Span
    section: Section
    number: int | None = None
    declared: bool = False
    actor: tuple[Mention, ...] = ()


class _Title(NamedTuple):
    """What a title says of the lines under it, up to the place `reach`: who acts ("Truck 2:"), and when."""

    reach: int
    number: int | None = None
    actor: tuple[Mention, ...] = ()
    start: float | None = None


class Answer:
    """An answer as `lines`, and as `listings`: runs of entries with no other words between them.

    It has its `end` where the model goes on to make up another task.
    """

    def __init__(self, lexicon: Lexicon, document: Document) -> None:
        self.lexicon, self.text, self.end = lexicon, document.text, len(document.text)
        self._subject: tuple[Mention, ...] = ()
        self.lines: list[AnswerLine] = []
        self.listings: list[list[Entry]] = []
        has_steps = False
        for section in document.sections:
            if section.opened_by == "task" and has_steps:
                self.end = section.start
                break
            before = len(self.listings)
            self._add_section(section)
            has_steps |= any(entry.read.matched for each in self.listings[before:] for entry in each)
            if section.is_block and len(self.listings) == before:
                self.listings.append([_empty((section.start, section.end), section, declared=False)])

    def read(self, line: AnswerLine) -> Instruction:
        return read_line(self.lexicon, self.text, line.span)

    def may_give_steps(self, line: AnswerLine) -> bool:
        """A quick test, which spares most lines of explanation from being read."""
        words = self.text[line.body : line.end].lower()
        return words.lstrip(" *`").startswith("(") or not self.lexicon.signs.isdisjoint(pieces_of(words))

    def tokens(self, line: AnswerLine) -> Tokens:
        return Tokens(self.lexicon, self.text[line.body : line.end])

    def _add_section(self, section: Section) -> None:
        text, start = self.text, section.start
        for value in values_in(text, start, section.end):
            read, plan = read_value(self.lexicon, text, value), value.plan or value
            stands_alone = value.span[0] - start < _LONGEST_TITLE and not text[start : value.span[0]].strip("`json \n")
            is_empty = plan.bracket == "[" and not plan.members and (plan is not value or stands_alone)
            if is_empty or any(step.action in self.lexicon.actions for _, each in read for step in each.steps):
                self._add_lines(start, value.span[0], section)
                start, declared = value.span[1], plan.bracket == "[" or plan is not value
                entries = [Entry(_line_at(span), each, value.span, section, None, declared) for span, each in read]
                self.listings.append([_empty(value.span, section, declared=True)] if is_empty else entries)
        self._add_lines(start, section.end, section)

    def _add_lines(self, start: int, end: int, section: Section) -> None:
        lines = lines_in(self.text, start, end, timed=self.lexicon.temporal)
        self.lines += lines
        before, count = None, 0
        for entry in self._entries(lines, section):
            check_limit(count := count + len(entry.read.steps), MAX_STEPS, "steps")
            if before and self._follows(before, entry):
                self.listings[-1].append(entry)
            else:
                self.listings.append([entry])
            before = entry

    def _follows(self, before: Entry, entry: Entry) -> bool:
        between, kind = self.text[before.span[1] : entry.line.start], entry.line.kind
        if kind != before.line.kind or between.strip(" \t\n>"):
            return False
        if kind in ("plain", "heading"):
            return between.count("\n") <= 1 and before.read.orders == entry.read.orders
        return (entry.line.number or 2) > 1 or (before.line.number or 0) <= 1

    def _entries(self, lines: Sequence[AnswerLine], section: Section) -> Iterator[Entry]:
        """A line is the title of the steps under it; or a step, which the lines under it explain; or neither."""
        titles, place = [_Title(len(lines))], 0
        while place < len(lines):
            while titles[-1].reach <= place:
                titles.pop()
            line, reach = lines[place], reach_of(lines, place)
            under, is_item = lines[place + 1 : reach], line.kind in ("stage", "number", "bullet")
            place += 1
            if line.kind == "row":
                yield from self._rows([line, *under], section)
                place = reach
                continue
            is_worth_reading = is_item or section.is_block or self.may_give_steps(line)
            own = self._own(line, under, titles[-1]) if is_worth_reading else Instruction()
            if self._is_title(line, own, under):
                titles.append(self._title(line, reach, titles[-1]))
            elif own.matched or is_item or (section.is_block and own.steps and not line.title):
                read = Instruction() if line.title and under and not self.may_give_steps(line) else own
                # Without a marker, the words before the first step introduce it.
                start = own.steps[0].span[0] if not is_item and not self.lexicon.temporal else line.start
                end = max(each.end for each in (line, *under) if each is line or each.kind != "plain" or each.indent)
                yield Entry(line, read, (start, end), section, titles[-1].number or line.number, actor=titles[-1].actor)
                place = reach

    def _is_title(self, line: AnswerLine, own: Instruction, under: Sequence[AnswerLine]) -> bool:
        """Whether the steps are in the lines under this one. If it is a step itself, they must spell that out."""
        is_heading = line.title and line.kind in ("plain", "heading")
        if under and not own.matched and (is_heading or under[0].kind == "row"):
            return True
        lines = (each for each in under if self.may_give_steps(each))
        if is_heading or not own.matched or own.voice == "mention":
            # A command such as "Fly p1 home" is a faulty step, if the lines under it only talk of a step.
            is_command = own.orders and self.may_give_steps(line) and (own.matched or not line.title)
            return any(read.matched and (read.orders or not is_command) for read in map(self.read, lines))
        # A line with a label, such as "Reason: …", only explains.
        reads = [self.read(each) for each in lines if ":" not in self.text[each.body : each.end]]
        steps = {step for read in reads if read.orders for step in read.steps if step.action}
        return len(reads) > 1 and len(steps) > len(own.steps) and not steps.isdisjoint(own.steps)

    def _title(self, line: AnswerLine, reach: int, outer: _Title) -> _Title:
        """A chapter such as "3. Check" has a list of its own, and so gives it no number."""
        tokens = self.tokens(line._replace(end=min(line.end, line.body + _LONGEST_TITLE)))
        names = tokens.names_and_words(0, len(tokens))[0]
        actor = (Mention(names[0], fronted=True),) if len(names) == 1 else outer.actor
        number = line.number if line.number and cue_of(tokens.text) in (None, "plan") else None
        start = times_in(tokens.text)[1].get("start", outer.start) if self.lexicon.temporal else None
        return _Title(min(reach, outer.reach), outer.number or number, actor, start)

    def _rows(self, rows: list[AnswerLine], section: Section) -> Iterator[Entry]:
        """The first row is the header, unless it holds a step."""
        cells = [_CELL.findall(self.text, row.start, row.end)[:_MOST_FIELDS] for row in rows]
        has_header = not any(read_line(self.lexicon, cell, (0, len(cell))).matched for cell in cells[0])
        labels = (cells[0] if has_header else []) + [""] * _MOST_FIELDS
        for row, values in list(zip(rows, cells, strict=True))[has_header:]:
            read = read_record(self.lexicon, list(map(Field, labels, values)), row.span)
            yield Entry(row, read, (rows[0].start, rows[-1].end), section)

    def _own(self, line: AnswerLine, under: Sequence[AnswerLine], title: _Title) -> Instruction:
        """The line, with the arguments and times that the fields under it, or the title above it, give."""
        lexicon, text, own = self.lexicon, self.text, self.read(line)
        if own.steps and not own.matched:
            # The object that is left out may be the title's, or what "it" or "she" stands for.
            has_pronoun = not cues.AGENTS.isdisjoint(pieces_of(text[line.body : line.end].lower()))
            given = title.actor or (self._subject if has_pronoun else ())
            acted = read_line(lexicon, text, line.span, given)
            own = acted.doubting("guessed") if acted.matched else own
        if own.matched:
            self._subject = tuple(Mention(name, fronted=True) for name in own.steps[-1].args[:1])
        if under and (lexicon.temporal or not own.matched):
            own = with_fields(lexicon, text, own, [line, *under[:_MOST_FIELDS]])
        return own if title.start is None else own._replace(steps=timed(own.steps, {"start": title.start}))


def _line_at(span: Span) -> AnswerLine:
    return AnswerLine(start=span[0], body=span[0], end=span[1])


def _empty(span: Span, section: Section, *, declared: bool) -> Entry:
    """What stands for empty markers, or for an empty plan in JSON."""
    return Entry(_line_at(span), Instruction(), span, section, declared=declared)
