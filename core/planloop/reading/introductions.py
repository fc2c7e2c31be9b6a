"""What an answer's prose says: of the list that follows, of the one before, and of whether there is a plan at all."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from planloop.planning.plan import PlanKind
from planloop.reading import cues
from planloop.reading.words import words_of

_KINDS = words_of("counterexample supposition options state check alternative final draft plan working")
"""What a list may be called. The words for each are under [introductions] in the files of cues."""

_SENTENCE = re.compile(r"(?:[^.!?;\n]|\.(?=[A-Za-z\d]))++[.!?;]?+")
_CLAUSE_BREAK = re.compile(r",|[:–—](?=[\W_]*+\w)| - ")
_BRACKETS = re.compile(r"\([^()]*+\)")
_WORD = re.compile(r"[^\W\d_]")
_TITLE = re.compile(r"(?=.{0,99}$)(?:#|\*\*[^*]++\*\*[\s:]*+$|\d++\.|step \d++:)", re.IGNORECASE)
_NEAR = 2000
"""How many characters before or after a list can be about it."""

_LONGEST_SENTENCE = 600
_LONGEST_INTRODUCTION = 160
_LONGEST_LEAD_IN = 4


class Gap:
    """The prose between two lists, or before the first. `words` is the sentence that introduces the next list."""

    def __init__(self, text: str, start: int, end: int) -> None:
        is_long = end - start > 2 * _NEAR
        self.text = f"{text[start : start + _NEAR]}\n\n{text[end - _NEAR : end]}" if is_long else text[start:end]
        lines = (line.strip() for line in self.text[-_NEAR:].split("\n"))
        self._lines = [line for line in lines if _WORD.search(line) and not line.startswith(("```", "~~~"))] or [""]
        # The list may begin within a line, as in "We pick up A". The line before then introduces it too.
        introduction = self._lines[-2:] if self.text.rpartition("\n")[2].strip() else self._lines[-1:]
        *self._earlier, self._last = list(_sentences("\n".join(introduction))) or [""]
        self.words = self._last.strip("#;_`\"'{[,> ")[-_LONGEST_INTRODUCTION:]

    @cached_property
    def cue(self) -> str | None:
        """What the next list is called: by the last sentence, or else by those before it, or by a title above."""
        cue = cue_of(self._last)
        if cue not in (None, "plan", "working"):
            return cue
        is_open = cue is None and not cues.find("prose.revision", self._lines[-1])
        for said in map(cue_of, reversed(self._earlier)):
            if said == "final" or (is_open and said in ("supposition", "check")):
                return said
        for line in reversed(self._lines):
            if _TITLE.match(line) and (said := cue_of(line.replace("*", ""))):
                return cue if said in ("state", "options") or (cue and said == "working") else said
            if cues.find("prose.revision", line):  # Second thoughts put the title above them out of date.
                break
        return cue

    @cached_property
    def rejects(self) -> bool:
        """The writer says that the list before is wrong."""
        said = _asserted("prose.rejection", self.text[:_NEAR])
        return any(cue_of(each) not in ("counterexample", "supposition") for each in said)

    @cached_property
    def revises(self) -> bool:
        """The writer has second thoughts, or finds a fault before introducing the next list."""
        clauses = (clause for each in list(_sentences(self.text))[:-1] for clause in _CLAUSE_BREAK.split(each))
        finds_fault = self.rejects or any(_fault_in(clause) == "counterexample" for clause in clauses)
        return finds_fault or cues.find("prose.revision", self.text) is not None

    @property
    def amends_a_step(self) -> bool:
        """The writer has second thoughts about one step, as in "Actually, swap steps 3 and 5"."""
        return any(cues.find("prose.revision", each) for each in _asserted("prose.step-number", self.text))

    @property
    def leads_to_list(self) -> bool:
        return self.words.rstrip("* ").endswith(":")

    @property
    def announces_something(self) -> bool:
        """The words lead to the list, and say more than "So:" or "We get:"."""
        return self.leads_to_list and len(words_of(self.words)) > _LONGEST_LEAD_IN

    @property
    def carries_on(self) -> bool:
        """The next list follows on from the last ("Then:"), or has a title of its own."""
        return bool(cues.find("prose.onward", self._lines[-1]) or _TITLE.match(self._lines[-1]))


@lru_cache(maxsize=1024)
def cue_of(sentence: str) -> str | None:
    """What one sentence calls the list after it. Its last clause counts most, and words in brackets least."""
    sentence = sentence.strip(" #*_")
    clauses = _CLAUSE_BREAK.split(_BRACKETS.sub("", sentence))
    # What follows a qualifier is left out, so that "the final plan with its checks" is no check.
    heads = [cues.pattern("prose.qualifier").split(clause)[0] for clause in reversed(clauses)]
    # "Final state:" opens a list, but "State: all is clean" does not.
    said = [cue for place, cue in enumerate(map(_kind_in, heads)) if cue and not (place and cue == "state")]
    last = next(iter(said), None)
    if last == "final" or _kind_in(" ".join(_BRACKETS.findall(sentence))) == "final":
        return "final"
    if cues.find("introductions.supposition", sentence):
        return "supposition"
    if cues.find("introductions.counterexample", sentence) and not cues.find("prose.absent", sentence):
        return "counterexample"
    fault = _fault_in(clauses[-1]) if sentence.endswith(":") and last in (None, "plan") else None
    if fault and not cues.find("prose.revision", sentence) and not cues.find("prose.admission", sentence):
        return fault
    if last == "plan":
        # "Alternatively, the plan could be" is an alternative, but "After checking, the plan is" is no check.
        return next((cue for cue in said if cue in ("alternative", "final", "draft")), "plan")
    return last or _kind_in(sentence)


def _kind_in(words: str) -> str | None:
    return next((kind for kind in _KINDS if words and cues.find(f"introductions.{kind}", words)), None)


def _fault_in(clause: str) -> str | None:
    """A clause that names a fault introduces a counterexample, or a check if it only looks for one."""
    fault = cues.find("prose.fault", clause)
    if fault is None or cues.find("prose.absent", clause[: fault.start()]):
        return None
    return "check" if cues.find("prose.sought", clause[: fault.start()]) else "counterexample"


def claim_in(text: str) -> PlanKind | None:
    """Gives "impossible" if the text says that there is no plan, and "steps" if it says that no step is needed."""
    if claims_no_plan(text):
        return "impossible"
    said = (each for each in _sentences(text) if cues.find("claims.no-steps", each))
    return "steps" if any("?" not in each and not cues.find("claims.partly", each) for each in said) else None


def gives_up(text: str) -> bool:
    return any(_asserted("claims.giving-up", text))


def claims_no_plan(text: str, *, outright: bool = False) -> bool:
    """Whether the text says that there is no plan, and not merely that there is no shorter one.

    To take back a list of steps, the claim must be `outright`: its clause has only harmless words besides.
    """
    before = ""
    for sentence in _sentences(text):
        claim = cues.find("claims.no-plan", sentence)
        # "Could it be shorter? It is impossible." answers a narrower question.
        if claim and "?" not in sentence and not (before.endswith("?") and cues.find("claims.restriction", before)):
            front = sentence[: claim.start()]
            rest = cues.pattern("claims.reason").split(sentence[claim.end() :])[0]
            near_front, near_rest = _CLAUSE_BREAK.split(front)[-1], _CLAUSE_BREAK.split(rest)[0]
            whole, clause = front + claim[0] + rest, near_front + claim[0] + near_rest
            says_more = outright and _WORD.search(cues.pattern("claims.harmless").sub("", f"{near_front} {near_rest}"))
            is_narrowed = cues.find("claims.restriction", whole if outright else clause)
            if not (says_more or is_narrowed or cues.find("prose.hedge", whole)):
                return True
        before = sentence
    return False


def _asserted(entry: str, text: str) -> Iterator[str]:
    """The sentences with these cue words, other than questions and those with an "if" or a "maybe"."""
    for sentence in _sentences(text):
        if cues.find(entry, sentence) and "?" not in sentence and not cues.find("prose.hedge", sentence):
            yield sentence


def _sentences(text: str) -> Iterator[str]:
    found = (each[-_LONGEST_SENTENCE:].replace("*", "").strip() for each in _SENTENCE.findall(text))
    return (sentence for sentence in found if _WORD.search(sentence) or "[" in sentence or "(" in sentence)
