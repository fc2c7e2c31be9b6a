"""What an answer's prose says: of the list that follows, of the one before, and of whether there is a plan at all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import Literal, TypeAlias, get_args

from planloop.planning import PlanKind
from planloop.reading.cues import Pattern

Cue: TypeAlias = Literal[
    "counterexample", "supposition", "options", "state", "check", "alternative", "final", "draft", "plan", "working"
]
"""What a list is said to be. The words for each are under [introductions] in the files of cues."""

_CUES: dict[Cue, Pattern] = {cue: Pattern("introductions", cue) for cue in get_args(Cue)}
_QUALIFIER, _REVISION, _REJECTION = (Pattern("prose", name) for name in ("qualifier", "revision", "rejection"))
_HEDGE, _ONWARD, _PART = (Pattern("prose", name) for name in ("hedge", "onward", "part"))
_FAULT, _ABSENT, _SOUGHT, _ADMISSION = (Pattern("prose", name) for name in ("fault", "absent", "sought", "admission"))
_NO_PLAN, _RESTRICTION, _HARMLESS, _REASON, _NO_STEPS, _PARTLY = (
    Pattern("claims", name) for name in ("no-plan", "restriction", "harmless", "reason", "no-steps", "partly")
)
_STEP_NUMBER = Pattern("prose", "step-number")
_GIVING_UP = Pattern("claims", "giving-up")
_SENTENCE = re.compile(r"(?:[^.!?;\n]|\.(?=[A-Za-z\d]))++[.!?;]?+")
_CLAUSE_BREAK = re.compile(r",|[:–—](?=[\W_]*+\w)| - ")
_BRACKETS = re.compile(r"\(([^()]*+)\)")
_WORD = re.compile(r"[^\W\d_]")
_TITLE = re.compile(r"\s*+(?:#|\*\*[^*]++\*\*[\s:]*+$|(?:\d++\.|step \d++:))", re.IGNORECASE)
_WORDS = re.compile(r"[\u3400-\u9fff]|\w+")
_LONGEST_LEAD_IN = 4
_LONGEST_TITLE = 100
_NEAR = 2000
"""How much of the text before a list can be about it."""

_LONGEST_SENTENCE = 600
_LONGEST_INTRODUCTION = 160


@dataclass(frozen=True)
class Gap:
    """The text between two lists, or before the first."""

    text: str

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Gap":
        """The middle of a long gap is about neither list, and is left out."""
        is_long = end - start > 2 * _NEAR
        return cls(f"{text[start : start + _NEAR]}\n\n{text[end - _NEAR : end]}" if is_long else text[start:end])

    @cached_property
    def _lines(self) -> list[str]:
        lines = (line.strip() for line in self.text[-_NEAR:].split("\n"))
        return [line for line in lines if _WORD.search(line) and not line.startswith(("```", "~~~"))]

    @property
    def words(self) -> str:
        """The sentence that introduces the list, without its Markdown."""
        sentences = sentences_of(self._lines[-1]) if self._lines else []
        return sentences[-1].strip("#;_`\"'{[,> ")[-_LONGEST_INTRODUCTION:] if sentences else ""

    @cached_property
    def cue(self) -> Cue | None:
        """From the last sentence. Where that says little, from those before it, or from the title above them."""
        *earlier, last = sentences_of(self._lines[-1]) if self._lines else [""]
        cue = cue_of(last)
        if cue not in (None, "plan", "working"):
            return cue
        has_second_thoughts = bool(self._lines and _REVISION.search(self._lines[-1]))
        for said in map(cue_of, reversed(earlier)):
            if said == "final" or (said in ("supposition", "check") and cue is None and not has_second_thoughts):
                return said
        titles = [place for place, line in enumerate(self._lines) if _is_title(line)]
        if not titles or _REVISION.search("\n".join(self._lines[titles[-1] + 1 :])):
            return cue
        titled = cue_of(self._lines[titles[-1]].replace("*", ""))
        return titled if titled and (cue is None or titled not in ("plan", "working", "state", "options")) else cue

    @cached_property
    def revises(self) -> bool:
        """The writer has second thoughts, or finds a fault other than in the words that introduce the list."""
        clauses = (clause for sentence in sentences_of(self.text)[:-1] for clause in _CLAUSE_BREAK.split(sentence))
        finds_fault = self.rejects or any(_fault_in(clause) == "counterexample" for clause in clauses)
        return finds_fault or _REVISION.search(self.text) is not None

    @property
    def amends_a_step(self) -> bool:
        """The writer has second thoughts about a step, as in "Actually, swap steps 3 and 5"."""
        asserted = (each for each in sentences_of(self.text) if "?" not in each)
        return any(_STEP_NUMBER.search(each) and _REVISION.search(each) for each in asserted)

    @property
    def announces_revision(self) -> bool:
        return _REVISION.search(self.words) is not None

    @cached_property
    def rejects(self) -> bool:
        """The writer says that the list before is wrong."""
        said = (each for each in sentences_of(self.text[:_NEAR]) if _REJECTION.search(each))
        asserted = (each for each in said if not _HEDGE.search(each) and "?" not in each)
        return any(cue_of(each) not in ("counterexample", "supposition") for each in asserted)

    @property
    def leads_to_list(self) -> bool:
        return self.words.rstrip("* ").endswith(":")

    @property
    def says_much(self) -> bool:
        """Whether the introduction is more than "So:" or "We get:"."""
        return len(_WORDS.findall(self.words)) > _LONGEST_LEAD_IN

    @property
    def carries_on(self) -> bool:
        """What follows is the next part: it is called so, or has a title of its own."""
        line = self._lines[-1] if self._lines else ""
        return _ONWARD.search(line) is not None or _is_title(line)

    @property
    def names_part(self) -> bool:
        """What follows is called a further part in so many words: "Phase 2", "the remaining steps"."""
        return _PART.search(self.words) is not None


def _is_title(line: str) -> bool:
    return _TITLE.match(line) is not None and len(line) < _LONGEST_TITLE


def sentences_of(text: str) -> list[str]:
    return list(_sentences(text, 0, len(text)))


def _sentences(text: str, start: int, end: int) -> Iterator[str]:
    found = (each[0][-_LONGEST_SENTENCE:].replace("*", "").strip() for each in _SENTENCE.finditer(text, start, end))
    return (sentence for sentence in found if _WORD.search(sentence) or "[" in sentence or "(" in sentence)


@lru_cache(maxsize=1024)
def cue_of(sentence: str) -> Cue | None:
    """What one sentence calls the list after it. Its last clause counts most, and qualifiers and brackets least."""
    sentence = sentence.strip(" #*_")
    clauses = _CLAUSE_BREAK.split(_BRACKETS.sub("", sentence))
    heads = [_head(clause) for clause in reversed(clauses)]
    # "Final state:" opens a list, but "State: all is clean" does not.
    said = [cue for place, cue in enumerate(map(_cue_in, heads)) if cue and not (place and cue == "state")]
    if said[:1] != ["final"] and _CUES["supposition"].search(sentence):
        return "supposition"
    if said[:1] != ["final"] and _CUES["counterexample"].search(sentence) and not _ABSENT.search(sentence):
        return "counterexample"
    fault = _fault_in(clauses[-1]) if sentence.endswith(":") and said[:1] in ([], ["plan"]) else None
    if fault and not _REVISION.search(sentence) and not _ADMISSION.search(sentence):
        return fault
    if said[:1] == ["plan"]:
        # "Alternatively, the plan could be" is an alternative, but "After checking, the plan is" is no check.
        return next((cue for cue in said if cue in ("alternative", "final", "draft")), "plan")
    bracketed = _cue_in(" ".join(_BRACKETS.findall(sentence)))
    return bracketed if bracketed == "final" else next(iter(said), None) or _cue_in(sentence)


def _head(clause: str) -> str:
    """The clause without what only qualifies it: "the final plan", of "the final plan, with its checks"."""
    qualifier = _QUALIFIER.search(clause)
    return clause[: qualifier.start()] if qualifier and not _CUES["counterexample"].search(clause) else clause


def _fault_in(clause: str) -> Cue | None:
    """A clause that names a fault introduces a counterexample, or a check if it only looks for one."""
    fault = _FAULT.search(clause)
    if fault is None or _ABSENT.search(clause[: fault.start()]):
        return None
    return "check" if _SOUGHT.search(clause[: fault.start()]) else "counterexample"


def _cue_in(clause: str) -> Cue | None:
    return next((cue for cue, pattern in _CUES.items() if pattern.search(clause)), None) if clause.strip() else None


def claim_in(text: str, start: int, end: int) -> PlanKind | None:
    """The kind of plan without steps that this part of the text asserts, if it asserts one."""
    if claims_no_plan(text, start, end):
        return "impossible"
    said = (each for each in _sentences(text, start, end) if _NO_STEPS.search(each))
    return "steps" if any(not _PARTLY.search(each) and "?" not in each for each in said) else None


def gives_up(text: str, start: int, end: int) -> bool:
    return any(_GIVING_UP.search(each) and not _HEDGE.search(each) for each in _sentences(text, start, end))


def claims_no_plan(text: str, start: int, end: int, *, outright: bool = False) -> bool:
    """To take back a plan, the claim must be `outright`: nothing in its sentence narrows it to some kind of plan."""
    for before, sentence in pairwise(chain([""], _sentences(text, start, end))):
        claim = _NO_PLAN.search(sentence)
        if claim is None or "?" in sentence or (before.endswith("?") and _RESTRICTION.search(before)):
            continue
        reason = _REASON.search(sentence[claim.end() :])
        said = sentence[: claim.end() + reason.start()] if reason else sentence
        rest = _CLAUSE_BREAK.split(said[claim.end() :])[0]
        front = _CLAUSE_BREAK.split(said[: claim.start()])[-1]
        clause = front + claim[0] + rest
        is_narrowed = _RESTRICTION.search(said if outright else clause) or _HEDGE.search(said)
        if not is_narrowed and not (outright and _WORD.search(_HARMLESS.removed_from(f"{front} {rest}"))):
            return True
    return False
