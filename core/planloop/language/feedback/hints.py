"""The parts of feedback that search is behind. Each gives hints: a sentence, with the finding that it stands for."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from planloop.diagnosis import (
    Analysis,
    Blame,
    Detour,
    Edit,
    Finding,
    GoalLost,
    GoalUndone,
    OutOfOrder,
    PointOfNoReturn,
    Revisit,
    blamed_causes,
    blamed_steps,
    likely_edits,
)
from planloop.language.feedback.edits import hint_at_edit
from planloop.language.findings import (
    describe_finding,
    describe_heading,
    describe_landmarks,
    moment,
    trend_sentence,
    trend_states,
)
from planloop.language.verdicts import describe_cause
from planloop.language.wording import Wording
from planloop.planning.formulas import Formula, conjuncts
from planloop.search import Reachability, distance_unit
from planloop.validation import BrokenInvariant, Failure, Validation, truth_flips

_MAX_OF_A_PART = 2


class ToldDistances(NamedTuple):
    """The distances that a sentence gives, by state."""

    by_state: Mapping[int, Reachability]


Evidence: TypeAlias = Failure | Blame | Finding | Edit | ToldDistances


class Hint(NamedTuple):
    """`about` are the conditions that it explains. No condition is explained twice."""

    text: str
    evidence: Evidence | None = None
    about: tuple[Formula, ...] = ()


def _dead_end(wording: Wording, validation: Validation, analysis: Analysis) -> Iterator[Hint]:
    for finding in analysis.findings:
        if isinstance(finding, PointOfNoReturn):
            yield Hint(describe_finding(wording, finding), finding)


def _goal_order(wording: Wording, validation: Validation, analysis: Analysis) -> Iterator[Hint]:
    """When the whole goal held, if it ever did. Otherwise the goals that were reached too soon, or were undone."""
    if wording.task.temporal:
        return
    lost = [each for each in analysis.findings if isinstance(each, GoalLost)]
    if lost or not validation.unmet_goals:
        parts = list(conjuncts(wording.task.goal))
        flips = truth_flips(wording.task, validation.states, parts)
        reached = lost[0].reached if lost else max((states[-1] for states in flips), default=0)
        held = wording.say("feedback.goal-held", moment=moment(wording.language, reached))
        yield Hint(held, GoalLost(reached, reached + 1), tuple(parts))
        return
    for order in [each for each in analysis.findings if isinstance(each, OutOfOrder)][:_MAX_OF_A_PART]:
        yield Hint(describe_finding(wording, order), order, (order.condition, order.first))
    blamed = blamed_steps(analysis)
    for each in [each for each in analysis.findings if isinstance(each, GoalUndone)][:_MAX_OF_A_PART]:
        yield Hint(describe_finding(wording, each, blamed), each if each.step in blamed else None, (each.condition,))


def _blame(wording: Wording, validation: Validation, analysis: Analysis) -> Iterator[Hint]:
    if validation.failures and isinstance(fault := validation.failures[0].fault, BrokenInvariant) and fault.by:
        # The failure itself names what broke the condition.
        return
    if not (validation.unmet_goals or wording.task.temporal):
        # The goal holds already, so there is no need to make the failing step possible.
        return
    for cause in blamed_causes(wording.task, validation, analysis)[:_MAX_OF_A_PART]:
        yield Hint(describe_cause(wording, cause), cause, (cause.condition,))


def _first_edit(wording: Wording, validation: Validation, analysis: Analysis) -> Iterator[Hint]:
    for edit in likely_edits(analysis)[:1]:
        source = "mend" if analysis.mend else "smallest" if analysis.repair and analysis.repair.smallest else "small"
        text = wording.say(f"feedback.starts-{source}", how=hint_at_edit(wording, validation.plan, edit))
        # Of a move, only the direction is told.
        told = replace(edit, new=None, to=edit.to and (1 if edit.start < edit.step else len(validation.plan) + 1))
        yield Hint(text, told)


def _distance(wording: Wording, validation: Validation, analysis: Analysis) -> Iterator[Hint]:
    """The distance after each step. Where most are only bounds, which show no trend, just the last is told."""
    distances = analysis.distances[: validation.ran + 1]
    if distances and not wording.task.temporal:
        states = trend_states(distances)
        inexact = [distances[state] for state in states if not distances[state].exact]
        if len(inexact) > _MAX_OF_A_PART or not all(map(_says_something, inexact)):
            states = states[-1:]
        entry = distances[states[0]]
        # Where steps are free, a cost of 0 is far from saying that the goal holds.
        all_free = distance_unit(wording.task) == "cost" and not any(distances[state].upper for state in states)
        if _says_something(entry) and entry.reachable and not all_free:
            told = ToldDistances({state: replace(distances[state], witness=None) for state in states})
            yield Hint(trend_sentence(wording.language, wording.task, distances, states), told)


def _detours(wording: Wording, validation: Validation, analysis: Analysis) -> Iterator[Hint]:
    blamed = blamed_steps(analysis)
    detours = [each for each in analysis.findings if isinstance(each, Detour)]
    removed = [each for each in detours if blamed.issuperset(range(each.first, each.last + 1))]
    found: list[Finding] = [*removed, *(each for each in analysis.findings if isinstance(each, Revisit))]
    yield from (Hint(describe_finding(wording, each), each) for each in found[:1])


def _heading(wording: Wording, validation: Validation, analysis: Analysis) -> Iterator[Hint]:
    """Another goal that the plan seems to pursue. One that fails early shows too little of its aim.

    That it pursues a part of the goal is no news, as the unmet goals have been named.
    """
    ranking = analysis.ranking
    if validation.feasible and ranking and ranking.heading_for is not None:
        is_news = ranking.candidates[ranking.heading_for].origin in ("given", "swapped")
        if is_news and (text := describe_heading(wording, ranking)):
            yield Hint(text)


def _landmarks(wording: Wording, validation: Validation, analysis: Analysis) -> Iterator[Hint]:
    """The next few landmarks: those that wait for no other, and that the feedback has not named already.

    None is told if the likely repair changes a step that ran, since the next plan will not reach this state.
    """
    avoided = any(edit.start <= validation.ran for edit in likely_edits(analysis))
    if analysis.distances and not avoided and analysis.distances[-1].reachable is not False:
        named = {*conjuncts(wording.task.goal), *(each.part for each in validation.unmet_preconditions)}
        ahead = [each for each in analysis.landmarks if each.outstanding and each.fact not in named]
        ready = [each for each in ahead if not any(analysis.landmarks[index].outstanding for index in each.after)]
        if text := describe_landmarks(wording, ready[:_MAX_OF_A_PART], validation.ran):
            yield Hint(text)


def _says_something(entry: Reachability) -> bool:
    """Whether the bounds are close enough to be worth telling: "10 to 14" are, and "2 to 60" are not."""
    return entry.exact or (entry.upper is not None and entry.upper <= 1.5 * entry.lower)


HINTS: Mapping[str, Callable[[Wording, Validation, Analysis], Iterator[Hint]]] = {
    "dead-end": _dead_end,
    "goal-order": _goal_order,
    "blame": _blame,
    "first-edit": _first_edit,
    "distance": _distance,
    "detours": _detours,
    "heading": _heading,
    "landmarks": _landmarks,
}
