"""The state of the Playground's board: a play, what search has found about it, and what each click changes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any, Literal, TypeAlias, get_args

from planloop.budget import Budget
from planloop.diagnosis import Optimality, PointOfNoReturn, point_of_no_return, rate
from planloop.errors import InputError
from planloop.modelling import Evidence
from planloop.planning.plan import Plan, Step
from planloop.search import Reachability, search_of
from planloop.teaching.attempts import read_step
from planloop.teaching.play import Play
from planloop.validation import Cause, Failure, check_form, find_causes, validate

View: TypeAlias = Literal["picture", "facts", "space", "landmarks", "recognizer", "pddl"]
VIEWS: tuple[View, ...] = get_args(View)

DISTANCE_HINT, STEP_HINT = 1, 2
"""The grades of hint: whether the goal can be reached and how far it is; then a next step."""

_GLANCE_SECONDS, _HINT_SECONDS = 1, 4
_MAX_TYPED = 1000


@dataclass(frozen=True)
class Lookahead:
    """What a search of up to `seconds` found.

    At a dead end, `lost` is the step that led into it, unless the task never had a plan. At the goal, `optimality`
    compares the play with a cheapest plan.
    """

    seconds: float
    entry: Reachability
    lost: PointOfNoReturn | None = None
    optimality: Optimality | None = None

    @property
    def dead_end(self) -> bool:
        return self.entry.reachable is False

    @property
    def next_step(self) -> Step | None:
        """The first step of the best plan that is known from here."""
        return self.entry.witness[0] if self.entry.witness else None


def look_ahead(play: Play, seconds: float) -> Lookahead:
    search = search_of(play.task)
    if play.validation.valid:
        optimality = rate(play.task, play.validation, search.from_start(Budget.of(seconds)), Budget.of(seconds))
        return Lookahead(seconds, Reachability(True, 0, 0), optimality=optimality)
    stuck = not play.world().applicable_steps()
    entry = Reachability(False, inf, proof="search") if stuck else search.from_state(play.state, Budget.of(seconds))
    if entry.reachable is not False:
        return Lookahead(seconds, entry)
    earlier = search.reachability(play.validation.states, seconds)[:-1]
    return Lookahead(seconds, entry, point_of_no_return([*earlier, entry]))


@dataclass(frozen=True)
class BoardState:
    """A play and what the player has asked about it. `spot` is the file and the line that the PDDL view marks.

    A `refusal` is a step that was tried and cannot run, and `causes` say why it lacks each unmet condition. Hints,
    refusals and notices are about the present state, so a step clears them.
    """

    play: Play
    view: View = "picture"
    hint: int = 0
    lookahead: Lookahead | None = None
    refusal: Failure | None = None
    causes: tuple[Cause, ...] = ()
    notice: str = ""
    spot: tuple[Literal["domain", "problem"], int] = ("domain", 0)

    @property
    def evidence(self) -> Evidence | None:
        """What the player can claim against the PDDL: the refused step should work, or else the last should not."""
        play, refusal = self.play, self.refusal
        if refusal is None:
            return Evidence.should_fail(play.taken, play.at) if play.at else None
        if check_form(play.task, refusal.step):
            return None
        return Evidence.should_work((*play.taken, Step(refusal.step.action, refusal.step.args)), play.at + 1)

    @property
    def search_wanted(self) -> float:
        """How many seconds to search now. Each state gets a short search for a dead end, and a hint a longer one."""
        known = self.lookahead
        if known and (known.entry.exact or not self.hint or known.seconds >= _HINT_SECONDS):
            return 0
        return _HINT_SECONDS if self.hint else _GLANCE_SECONDS

    @property
    def suggestion(self) -> Step | None:
        return self.lookahead.next_step if self.lookahead and self.hint >= STEP_HINT else None

    def moved_to(self, play: Play) -> "BoardState":
        return BoardState(play, self.view, spot=self.spot)

    def after(self, move: Mapping[str, Any]) -> "BoardState":
        """What a click or a key on the board leads to. A move that makes no sense changes nothing."""
        play, cleared = self.play, replace(self, refusal=None, causes=(), notice="")
        match move:
            case {"kind": "try", "step": [str(action), *args]}:
                return cleared._trying(Step(action, tuple(map(str, args))))
            case {"kind": "type", "text": str(text)}:
                return cleared._typing(text[:_MAX_TYPED], move.get("match"))
            case {"kind": "go", "at": int(at)}:
                return self.moved_to(play.go(at))
            case {"kind": "shift", "by": int(by)}:
                return self.moved_to(play.go(play.at + by))
            case {"kind": "restart"}:
                return self.moved_to(play.go(0))
            case {"kind": "hint"}:
                return cleared._hinting()
            case {"kind": "view", "view": view} if view in VIEWS:
                return replace(self, view=view)
            case {"kind": "line", "file": "domain" | "problem" as file, "line": int(line)}:
                return replace(self, view="pddl", spot=(file, line))
        return self

    def _trying(self, step: Step) -> "BoardState":
        tried = validate(self.play.task, Plan((*self.play.taken, step)))
        if tried.feasible:
            return self.moved_to(self.play.take(step))
        return replace(self, refusal=tried.failures[0], causes=find_causes(self.play.task, tried))

    def _typing(self, text: str, only_match: object) -> "BoardState":
        """Text that is no whole instruction stands for the only step that can run and matches it, if any."""
        try:
            typed = self._trying(read_step(self.play.task, text))
        except InputError as error:
            return replace(self, notice=str(error))
        if only_match and typed.refusal and not typed.causes:
            return self.after({"kind": "try", "step": only_match})
        return typed

    def _hinting(self) -> "BoardState":
        asked = replace(self, hint=min(self.hint + 1, STEP_HINT))
        return replace(asked, play=replace(self.play, hinted=True)) if asked.suggestion else asked
