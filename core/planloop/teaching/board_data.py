"""The board's state as the data that its script draws. The script treats every string but an SVG as plain text."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Literal

from planloop.errors import PlanLoopError
from planloop.language import Wording, describe_cause, describe_fault, describe_verdict, wording_of
from planloop.language.findings import describe_finding, describe_reachability
from planloop.pictures import draw_goal
from planloop.planning.expressions import NumericError, amount_text
from planloop.planning.formulas import Comparison, Formula, Not, conjuncts
from planloop.planning.locations import Location
from planloop.planning.plan import Step
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.planning.tracing import locate_condition, locate_effect
from planloop.planning.world import World
from planloop.search import distance_unit
from planloop.teaching.attempts import near_misses
from planloop.teaching.board_state import BoardState, Lookahead
from planloop.teaching.views import pictures_of
from planloop.validation import Failure, UnreadableStep, Validation, check_form, precondition_of
from planloop.viewer.data import Data

MAX_LISTED = 20_000
"""Further applicable steps are counted, and can be typed."""

_MAX_CAUSES = 4
_MAX_PDDL = 200


def board_data(state: BoardState) -> Data:
    play = state.play
    task, wording, world = play.task, wording_of(play.task, "words"), play.world()
    suggestion = state.suggestion
    return {
        "at": play.at,
        "steps": [wording.step(step) for step in play.steps],
        "metric": _metric(wording, play.validation),
        "banner": asdict(banner_of(state)),
        "hint": state.hint,
        "objection": state.evidence and ("should-fail" if state.evidence.fails else "should-work"),
        "choices": _choices(task, play.state),
        "suggested": _choice(wording, suggestion) if suggestion else None,
        "refused": str(state.refusal.step) if state.refusal else None,
        "picture": pictures_of(task, play.steps)[play.at],
        "goalPicture": draw_goal(task),
        "goal": [_condition(wording, world, None, part) for part in conjuncts(task.goal)],
        "detail": _refused_detail(wording, state) or _last_detail(wording, state),
    }


@lru_cache(maxsize=16)
def _choices(task: Task, state: State) -> Data:
    wording, world = wording_of(task, "words"), World(task, state)
    try:
        applicable = world.applicable_steps()
    except PlanLoopError as error:
        return {"count": None, "applicable": [], "blocked": [], "fault": f"{error} You can still type an action."}
    return {
        "count": len(applicable),
        "applicable": [_choice(wording, step) for step in applicable[:MAX_LISTED]],
        "blocked": [_choice(wording, step) for step in near_misses(world)],
    }


def _choice(wording: Wording, step: Step) -> list[str]:
    """The step's words, its action and its objects."""
    return [wording.step(step), step.action, *step.args]


def _metric(wording: Wording, validation: Validation) -> str | None:
    metric = wording.task.problem.metric
    if metric is None:
        return None
    return f"{'cost' if metric.direction == 'minimize' else 'score'} {amount_text(validation.cost)}"


def _refused_detail(wording: Wording, state: BoardState) -> Data | None:
    refusal = state.refusal
    if refusal is None or check_form(wording.task, refusal.step):
        return None
    return _detail(wording, "Cannot run", refusal.step, state.play.world())


def _last_detail(wording: Wording, state: BoardState) -> Data | None:
    play = state.play
    if not play.at:
        return None
    task, step, change = play.task, play.taken[-1], play.validation.states.changes[-1]
    world = play.world()
    world.undo(change)
    values = [
        _line(
            f"{wording.expression(each.term)}: {_number(each.before)} → {_number(each.after)}",
            locate_effect(task, step, each.term),
        )
        for each in change.updated
    ]
    return _detail(wording, f"Step {play.at}", step, world) | {
        "added": [_line(wording.fact(fact), locate_effect(task, step, fact)) for fact in change.added],
        "deleted": [_line(wording.fact(fact), locate_effect(task, step, fact, added=False)) for fact in change.deleted],
        "values": values,
    }


def _detail(wording: Wording, label: str, step: Step, before: World) -> Data:
    conditions = dict.fromkeys(conjuncts(precondition_of(wording.task, step)))
    needs = sorted((_condition(wording, before, step, part) for part in conditions), key=lambda need: bool(need["met"]))
    return {"label": label, "text": wording.step(step), "pddl": str(step), "needs": needs}


def _condition(wording: Wording, world: World, step: Step | None, condition: Formula) -> Data:
    """A part of a step's precondition, or of the goal. A comparison is followed by its sides' values."""
    text, compared = wording.formula(condition), condition.part if isinstance(condition, Not) else condition
    if isinstance(compared, Comparison):
        with suppress(NumericError):
            sides = [side for side in (compared.left, compared.right) if not isinstance(side, int | float)]
            values = [_number(world.value(side)) for side in sides]
            if values:
                text += f" (it is {values[0]})" if len(values) == 1 else f" ({values[0]} against {values[1]})"
    return _line(text, locate_condition(wording.task, step, condition)) | {"met": world.satisfies(condition)}


def _line(text: str, place: Location | None) -> Data:
    """A sentence, with the PDDL that it comes from."""
    source = place and {"file": place.file, "line": place.line, "pddl": " ".join(place.text.split())[:_MAX_PDDL]}
    return {"text": text, "source": source}


def _number(value: float | None) -> str:
    return "no value" if value is None else amount_text(round(value, 4))


@dataclass(frozen=True)
class Banner:
    """The board's headline. `back_to` is a number of steps to which the player is invited to return."""

    kind: Literal["turn", "hint", "refusal", "notice", "dead-end", "no-plan", "goal"]
    heading: str
    remarks: tuple[str, ...] = ()
    back_to: int | None = None


def banner_of(state: BoardState) -> Banner:
    play, lookahead = state.play, state.lookahead
    wording = wording_of(play.task, "words")
    if state.notice:
        return Banner("notice", state.notice)
    if state.refusal:
        return _refusal(wording, state, state.refusal)
    if play.validation.valid:
        rating = (describe_finding(wording, lookahead.optimality),) if lookahead and lookahead.optimality else ()
        return Banner("goal", "Goal reached.", (describe_verdict(wording, play.validation), *rating))
    if lookahead and lookahead.dead_end:
        return _dead_end(wording, lookahead)
    if lookahead and state.hint:
        return _hint(wording, state, lookahead)
    advice = "Choose an action that can run. Choose or type one that cannot, to see why not."
    return Banner("turn", "Your move.", (advice,))


def _refusal(wording: Wording, state: BoardState, refusal: Failure) -> Banner:
    remarks = tuple(describe_cause(wording, cause) for cause in state.causes[:_MAX_CAUSES])
    if isinstance(refusal.fault, UnreadableStep):
        remarks = ("Name the action and its objects, as in the list or as PDDL.",)
    return Banner("refusal", describe_fault(wording, refusal.step, refusal.fault, state.play.state), remarks)


def _dead_end(wording: Wording, lookahead: Lookahead) -> Banner:
    if lookahead.lost is None:
        return Banner("no-plan", "This task has no plan.", ("No steps reach the goal, even from the start.",))
    remark = describe_finding(wording, lookahead.lost)
    return Banner("dead-end", "Dead end: no plan reaches the goal from here.", (remark,), lookahead.lost.step - 1)


def _hint(wording: Wording, state: BoardState, lookahead: Lookahead) -> Banner:
    distance = describe_reachability(wording.task, lookahead.entry)
    if lookahead.next_step is None:
        searched = f"A search of {lookahead.seconds:g} s found neither a plan nor a proof that there is none."
        return Banner("hint", f"Unknown. {distance}", (searched,))
    if state.suggestion is None:
        return Banner("hint", distance, ("Ask again to be shown a next step.",))
    best = "shortest" if distance_unit(wording.task) == "steps" else "cheapest"
    merit = f"It begins a {best} way on." if lookahead.entry.exact else f"It leads on, perhaps not by the {best} way."
    return Banner("hint", f"Next, {wording.step(state.suggestion)}.", (merit, distance))
