"""An answer without its wrappers: reasoning blocks, HTML, LaTeX and escapes go, and plan markers divide the rest."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import unescape
from typing import Literal, TypeAlias

from planloop.planning.plan import Ignored, Span
from planloop.reading import cues

_REASONING = re.compile(
    r"[<\[◁](/?+)(?:\w{1,12}+:)?+(?:think|thinking|thought|reasoning|scratchpad)[>▷]|\[(/?+)THINK\]"
    r"|<\|(?:begin|(end))_of_thought\|>|<\|channel\|>(?:analysis|(final))<\|message\|>|(assistantfinal)"
    r"|^(\.\.\.done thinking\.)",
    re.IGNORECASE | re.MULTILINE,
)
_MARKUP = re.compile(r"[<&\\$|\t\x1b~{]|```")
_STRUCK = re.compile(r"~~(?!~)[^~\n]{1,500}+~~|<(s|del)>[^<]{1,500}+</\1>")
_DIFF = re.compile(r"^```(?:diff|patch) *+\n(?=(?:(?!```|\+).*+\n)*+\+)(?:(?!```).*+\n)++", re.MULTILINE)
_HTML = re.compile(
    r"(?P<item><li>)|(?P<cell></t[dh]>\s*+(?:<t[dh]>)?+|<tr>\s*+<t[dh]>)|(?P<entity>&(?:[a-z]{2,6}+|#\d{2,5}+);)"
    r"|(?P<line><(?:br ?/?|/?(?:p|ol|ul|pre|div|h\d|table|thead|tbody|details|summary|steps?|actions?|tool_call)"
    r"(?: (?:id|n|number|index|class)=[^<>]{1,40}+)?|/li|/tr)>)"
    r"|\x1b\[[\d;]{0,12}+m|</?(?:strong|em|code)>|</[bi]>|<[bi]>(?=[^<]{0,500}+</[bi]>)",
    re.IGNORECASE,
)
_WRAPPER = r"\\(?:text(?:bf|it|tt|sc|rm|sf)?+|math(?:rm|tt|bf|sf|it)|operatorname|emph|boxed|fbox|mbox)\s?+\{"
_LATEX = re.compile(rf"{_WRAPPER}|\\begin\{{|\\(?:[Rr]ightarrow|to)\b|_\{{")
_BRACE = re.compile(rf"{_WRAPPER}|\\?+[{{}}]")
_LAYOUT = re.compile(
    r"(?P<line>\\\\(?:\[\w{1,6}+\])?+|\\(?:begin|end)\{[a-z*]{1,20}+\}(?:\{[lcr|]{1,20}+\})?|\\hline)"
    r"|(?P<item>\\item\b)|(?P<arrow>\\(?:[Rr]ightarrow|longrightarrow|to)\b)"
    r"|(?P<space>\\[,;:! ]|\\(?:q?quad|left|right|[Bb]ig[lr]?|displaystyle|langle|rangle)\b|&)"
)
# `\(` and `\[` are Markdown's escaped brackets around plain words, and otherwise open LaTeX's mathematics.
_ESCAPE = re.compile(
    r"(?P<brackets>(?:(?<=\w)|(?=\\\((?:[^\\()\s]|\\[-_])++ ))\\\((?:[^\\()\n]|\\[-_.,]){0,300}+\\\)"
    r"|\\\[(?:[^\\()\[\]\n]|\\[-_.]){1,40}+\\\])|(?P<mark>(?<!\\)\\[-_.*+#>~`=!]|^[ \t]*+\d++\\\))|\\[()\[\]]|\$",
    re.MULTILINE,
)
_UNRULED_TABLE = re.compile(
    r"^(?=[^\n]{0,200}?(?:[Aa]ction|动作))(?:[^\t\n|]*+\t[^\n]*+(?:\n|$)){2,}+"
    r"|^[^|\n]++\|.*+\n[ :-]++\|[ :|-]++\n(?:[^|\n]*+\|.*+(?:\n|$))++",
    re.MULTILINE,
)
"""A table whose cells are parted by tabs, or whose rows do not begin with a bar."""
_BROKEN_STEP = re.compile(r"^[ \t]*+\([^\W\d][\w \t-]{0,200}+(?:\n[\w \t-]{1,200}+){1,8}+\)", re.MULTILINE)
_RUN_ON_LIST = re.compile(
    r"(?:^|: )[ \t*]*+(?:Step )?1[.):] .{1,500}? (?:Step )?2[.):] .{1,500}? (?:Step )?3[.):] .*+", re.MULTILINE
)
"""A numbered list that is written on one line."""
_STAND_INS = {"line": "\n", "item": "\n- ", "cell": "|", "arrow": " -> ", "space": " "}
_NUMERAL = rf"\d{{1,4}}+|(?:{'|'.join(sorted(cues.NUMERALS, key=len, reverse=True))}){{1,3}}"
_NUMBERING = re.compile(
    r"(?:^[ \t>#*_-]{0,30}+|(?<=[,.;:])\s?+|(?<= )(?=\d|[^\0-\x7f])|(?<=[^\0-\x7f])(?=[(①-⑳]))"
    rf"(?:(?P<step>{cues.alternatives('lists.step')})"
    rf"|(?P<item>{cues.alternatives('lists.item')}|([①-⑳])))".replace("<numeral>", _NUMERAL),
    re.IGNORECASE | re.MULTILINE,
)
_SPELT_NUMBER = re.compile(r"[\u2460-\u9fff]|(?:tep|ction|ove):|tep [a-z]")
_PLAN = r"(?:[a-z]{1,12}+[ _])?(?:plan|answer|solution|计划|答案)"
_MARKER = re.compile(
    rf"(?:^|(?=[\[<]))(?:(?P<end>\[(?:{_PLAN}(?:[ _]end|结束)|end[ _](?:of[ _])?{_PLAN}|/{_PLAN}|end)\]|</{_PLAN}>|</s>"
    r"|<\|(?:im_end|eot_id|endoftext|end|return|end_of_(?:box|solution))\|>"
    r"|^[ *#=<-]{0,10}+(?:plan[ _]end|end[ _](?:of[ _])?plan)[ *.=>-]{0,10}+$)"
    rf"|(?P<start>\[(?:{_PLAN}(?:[ _](?:start|begin)|开始)?|(?:start|begin)[ _](?:of[ _])?{_PLAN})\]|<{_PLAN}>"
    r"|<\|begin_of_(?:box|solution)\|>|^[ *#=<-]{0,10}+(?:plan[ _]start|begin[ _]plan)[ *.=>-]{0,10}+$)"
    r"|(?P<task>\[(?:[a-z]{1,12}+[ _])?(?:statement|problem|question|task|inst)\]"
    r"|<\|im_start\|>user|^(?:user|human):))",
    re.IGNORECASE | re.MULTILINE,
)
_MID_SENTENCE = re.compile(r"[ `\"'*]{0,4}+[,.]?+ ?+[a-z]{1,12}+\b")

Marker: TypeAlias = Literal["", "start", "end", "task"]
"""What bounds a section: nothing, the start or end of a plan, or the start of another task."""


@dataclass(frozen=True)
class Section:
    start: int
    end: int
    opened_by: Marker
    closed_by: Marker
    is_block: bool
    """It stands between the plan markers."""


class Document:
    """`text` is what is left to read. `ignored` is what went that might be taken for a plan, by its original place."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._origins: Sequence[int] = range(len(text) + 1)
        """For each character of `text`, its place in the answer."""
        self.ignored = [Ignored(span, "reasoning") for span in _reasoning(text)]
        self._replace([(each.span, "\n") for each in self.ignored])
        if "\n" not in text.strip() and "{" not in text and '["' not in text:
            self._rewrite(re.compile(r"\\n"), lambda _: "\n")  # A log has escaped the line ends.
        self._within(_BROKEN_STEP, "\n", " ")
        if _MARKUP.search(self.text):
            self._remove_markup()
        self._renumber()
        self._within(_RUN_ON_LIST, r"(?<!Step)(?<!step) (?=(?:Step )?\d{1,3}[.):] +[^\s\d])", "\n")
        self.sections = _sections(self.text)
        # The markers become blanks, so that "[PLAN]" is not taken for the words that introduce a list.
        ends = [0, *(each.end for each in self.sections)]
        parts = zip(ends, self.sections, strict=False)
        self.text = "".join("\n" * (each.start - end) + self.text[each.start : each.end] for end, each in parts)

    def _remove_markup(self) -> None:
        self.ignored += [Ignored(self.original(each.span()), "draft") for each in _STRUCK.finditer(self.text)]
        self._rewrite(_STRUCK, lambda _: " ")
        self._within(_DIFF, r"^(?:-|\+\+\+|@@).*\n|^[+ ] *", "")
        self._within(_UNRULED_TABLE, "^(?=.)|\t", "|")
        self._rewrite(_HTML, lambda tag: unescape(tag[0]).replace("\xa0", " ") if tag["entity"] else _stand_in(tag))
        self._rewrite(_ESCAPE, lambda found: found[0].replace("\\", "") if found.lastgroup else "")
        if _LATEX.search(self.text):
            self._rewrite(_LAYOUT, _stand_in)
            self._rewrite(_BRACE, lambda _: "")

    def original(self, span: Span) -> Span:
        """Where a stretch of `text` stood in the answer."""
        start, end = (min(place, len(self._origins) - 1) for place in (span[0], max(span[0], span[1] - 1)))
        return self._origins[start], self._origins[end] + 1

    def _rewrite(self, pattern: re.Pattern[str], rewrite: Callable[[re.Match[str]], str]) -> None:
        self._replace([(found.span(), rewrite(found)) for found in pattern.finditer(self.text)])

    def _replace(self, changes: list[tuple[Span, str]]) -> None:
        if not changes:
            return
        pieces, origins, place = [], array("q"), 0
        for (start, end), new in changes:
            pieces += [self.text[place:start], new]
            origins.extend(self._origins[place:start])
            # The new characters lie evenly over those that they replace.
            origins.extend(self._origins[start + i * (end - start) // len(new)] for i in range(len(new)))
            place = end
        origins.extend(self._origins[place:])
        self.text, self._origins = "".join([*pieces, self.text[place:]]), origins

    def _within(self, stretch: re.Pattern[str], mark: str, new: str) -> None:
        """Replaces each mark that stands in such a stretch."""
        marks = re.compile(mark, re.MULTILINE)
        found = (each for whole in stretch.finditer(self.text) for each in marks.finditer(self.text, *whole.span()))
        self._replace([(each.span(), new) for each in found])

    def _renumber(self) -> None:
        """Numbers such as "Step two:", "第二步" and "2、" become "Step 2:" and "2.", each at the start of a line."""
        if not _SPELT_NUMBER.search(self.text):
            return
        changes = []
        for found in _NUMBERING.finditer(self.text):
            kind = "step" if found["step"] else "item"
            number = _number([group for group in found.groups() if group][-1].lower())
            start = "\n" if found.start() and self.text[found.start() - 1] != "\n" else ""
            changes.append((found.span(kind), f"{start}Step {number}: " if kind == "step" else f"{start}{number}. "))
        self._replace(changes)


def _stand_in(found: re.Match[str]) -> str:
    return _STAND_INS.get(found.lastgroup or "", "")


def _number(numeral: str) -> int:
    if numeral in cues.NUMERALS or numeral.isdecimal():
        return cues.NUMERALS.get(numeral) or int(numeral)
    number = 0
    for value in (int(unicodedata.numeric(character, 0)) for character in numeral):
        number = max(1, number) * 10 if value == 10 else number + value
    return number


def _reasoning(text: str) -> list[Span]:
    """A block may lack its opening tag, which some servers put in the prompt, or be cut off before its closing one."""
    blocks = []
    opened: int | None = None
    done = 0
    for tag in _REASONING.finditer(text):
        if any(tag.groups()):
            blocks.append((done if opened is None else opened, tag.end()))
            opened, done = None, tag.end()
        elif opened is None:
            opened = tag.start()
    if opened is not None:
        answer = text.rfind("<answer>", opened)
        blocks.append((opened, answer if answer >= 0 and "</answer>" in text[answer:] else len(text)))
    return blocks


def _sections(text: str) -> list[Section]:
    """The stretches between markers such as `[PLAN]` and `[PLAN END]`. One that a sentence mentions is no marker."""
    sections = []
    start = 0
    opened_by: Marker = ""
    for found in _MARKER.finditer(text):
        before = text[max(0, found.start() - 3) : found.start()].strip(" `\"'*")
        closes = found["end"] and opened_by == "start"
        if not closes and before[-1:].isalpha() and _MID_SENTENCE.match(text, found.end()):
            continue
        marker: Marker = "end" if found["end"] else "start" if found["start"] else "task"
        sections.append(Section(start, found.start(), opened_by, marker, is_block=bool(closes)))
        start, opened_by = found.end(), marker
    # A last block need not be closed, unless its [PLAN] seems meant to close the one before.
    is_block = opened_by == "start" and sections[-1].opened_by != "start"
    return [*sections, Section(start, len(text), opened_by, "", is_block)]
