"""What the recognizer finds, as sentences. None of them quotes a witness plan or a repair.

Those that can reach a model come from the catalogue. The others are for the app and the command line, in English.
"""

from collections.abc import Container, Sequence

from planloop.diagnosis import (
    Detour,
    Finding,
    GoalLost,
    GoalUndone,
    Optimality,
    OutOfOrder,
    PointOfNoReturn,
    Revisit,
    Unsolvable,
)
from planloop.language.english import counted, number
from planloop.language.languages import Language, language_of
from planloop.language.verdicts import quoted
from planloop.language.wording import Wording
from planloop.planning.formulas import Formula, conjuncts
from planloop.planning.task import Task
from planloop.recognition import GoalRanking
from planloop.search import Landmark, Method, Reachability, distance_unit

_TREND_HEAD, _TREND_TAIL = 4, 12
_MAX_FACTS = 3
_VERBS = {"steps": "takes", "cost": "costs"}
_PROOFS = {
    "relaxation": "it is out of reach even if no action ever undid anything",
    "exclusion": "two parts of it can never hold together",
    "search": "a complete search found no way to it",
    "earlier-dead-end": "an earlier state was a dead end already",
}
_METHODS = {
    "table": "Distances are exact: they come from a table of every reachable state.",
    "fast-downward": "Distances come from Fast Downward. Where time ran out, they are bounds.",
    "no-fast-downward": "Fast Downward is missing or failed, so distances come from built-in bounds, which are wider.",
    "too-large": "Distances are unknown: the task is too large for the work allowed.",
    "kairos": "Plans come from Kairos. They need not be the shortest, so distances are only upper bounds.",
    "no-kairos": "Distances are unknown: Kairos, the planner for numbers and time, is not installed.",
    "none": "Distances are unknown: this plan has not been analysed.",
}


def describe_finding(wording: Wording, finding: Finding, blamed: Container[int] = ()) -> str:
    """Only a step among the `blamed` ones is said to have undone a part of the goal."""
    say = wording.say
    match finding:
        case PointOfNoReturn(step, certain):
            return say("feedback.no-return" if certain else "feedback.no-return-by", step=step)
        case Detour(first, last, wasted):
            in_steps = distance_unit(wording.task) == "steps"
            extra = say("words.steps", count=wasted) if in_steps else say("feedback.extra-cost", cost=wasted)
            key = {0: "feedback.detour", 1: "feedback.detour-pair"}.get(last - first, "feedback.detour-range")
            return say(key, first=first, last=last, extra=extra)
        case Revisit(step, earlier):
            return say("feedback.revisit", step=step, moment=moment(wording.language, earlier))
        case GoalUndone(step, condition, since):
            key = "feedback.never-restored" if step in blamed else "feedback.held-once"
            return say(key, step=step, condition=quoted(wording, condition), moment=moment(wording.language, since))
        case OutOfOrder(step, condition, before):
            key = "feedback.goal-order" if step else "feedback.goal-order-initial"
            return say(key, condition=quoted(wording, condition), first=quoted(wording, before))
        case GoalLost(reached, step):
            return say("feedback.goal-lost", moment=moment(wording.language, reached), step=step)
        case Optimality():
            return _optimality(wording, finding)
        case Unsolvable(conflict):
            key = "feedback.unachievable" if conflict else "feedback.unsolvable"
            return say(key, count=len(conflict), facts=_facts(wording, conflict))


def describe_reachability(task: Task, entry: Reachability) -> str:
    """Whether the goal can be reached from a state, and how far it is."""
    unit = distance_unit(task)
    if entry.reachable is False:
        proof = f": {_PROOFS[entry.proof]}" if entry.proof else ""
        return f"The goal can no longer be reached{proof}."
    if entry.reachable is None or entry.upper is None:
        least = f" If it can, that {_VERBS[unit]} at least {_amount(entry.lower, unit)}." if entry.lower > 0 else ""
        return f"It is not known whether the goal can be reached.{least}"
    if entry.upper == 0 and (unit == "steps" or not entry.witness):
        return "The goal holds."
    least = "" if entry.exact else "at most " if entry.lower <= 1 else f"{number(entry.lower)} to "
    span = least + _amount(entry.upper, unit)
    return f"The goal can be reached {'in' if unit == 'steps' else 'at a cost of'} {span}."


def describe_trend(task: Task, distances: Sequence[Reachability]) -> str:
    """The distance from each state of a trace; the middle of a long one is left out."""
    if not any(entry.reachable is not None or entry.lower for entry in distances):
        return "The distance to the goal is unknown."
    if distances[0].reachable is False:
        return "The goal is out of reach from the start."
    return trend_sentence(language_of("en"), task, distances, trend_states(distances))


def trend_states(distances: Sequence[Reachability]) -> list[int]:
    """The states whose distance is worth telling: none after a dead end, and of a long trace the first and last."""
    last = next((index for index, entry in enumerate(distances) if entry.reachable is False), len(distances) - 1)
    states = list(range(last + 1))
    if len(states) > _TREND_HEAD + _TREND_TAIL + 1:
        del states[_TREND_HEAD:-_TREND_TAIL]
    return states


def trend_sentence(language: Language, task: Task, distances: Sequence[Reachability], states: Sequence[int]) -> str:
    """The distance from one state, or from a run of them that starts with the first and may have a gap."""
    marks = [_mark(language, distances[state]) for state in states]
    prefix = "feedback.cost-" if distance_unit(task) == "cost" else "feedback."
    if len(marks) == 1:
        return language.say(f"{prefix}distance", moment=moment(language, states[0]), marks=marks[0])
    if states[-1] >= len(states):
        marks.insert(_TREND_HEAD, "…")
    return language.say(f"{prefix}trend", marks=language.say("feedback.comma").join(marks))


def describe_method(method: Method) -> str:
    return _METHODS[method]


def describe_claim(initial: Reachability) -> str:
    """Whether an answer that says "There is no plan" is right, given what is known of the initial state."""
    if initial.reachable is None:
        return "The answer says that there is no plan. That could be neither proved nor refuted in the time allowed."
    if initial.reachable:
        return "The answer says that there is no plan, which is wrong: a plan exists."
    return "The answer says that there is no plan, which is right: the task is proved unsolvable."


def describe_heading(wording: Wording, ranking: GoalRanking | None) -> str | None:
    """The goal that the plan seems to pursue instead of the true one, told by the parts in which the two differ."""
    if ranking is None or ranking.heading_for is None:
        return None
    pursued = list(conjuncts(ranking.candidates[ranking.heading_for].goal))
    wanted = list(conjuncts(wording.task.goal))
    shared = set(pursued) & set(wanted)
    extra, lacking = ([part for part in parts if part not in shared] for parts in (pursued, wanted))
    key = "elsewhere" if not lacking else "instead" if extra else "part"
    facts = {"extra": _facts(wording, extra or pursued), "lacking": _facts(wording, lacking)}
    return wording.say(f"feedback.heading-{key}", **facts)


def describe_landmarks(wording: Wording, landmarks: Sequence[Landmark], ran: int) -> str | None:
    """The facts, other than the goal's own, that any way on from the state after `ran` steps must pass through."""
    goals = set(conjuncts(wording.task.goal))
    facts = [landmark.fact for landmark in landmarks if landmark.outstanding and landmark.fact not in goals]
    key = "feedback.landmarks-after" if ran else "feedback.landmarks"
    return wording.say(key, step=ran, facts=_facts(wording, facts)) if facts else None


def moment(language: Language, state: int) -> str:
    return language.say("feedback.after-step" if state else "feedback.at-start", step=state)


def _facts(wording: Wording, parts: Sequence[Formula]) -> str:
    return wording.language.listing(wording.language.capped([quoted(wording, part) for part in parts], _MAX_FACTS))


def _optimality(wording: Wording, rating: Optimality) -> str:
    """The plan beside the best one known, and the steps that it does not need."""
    say, metric = wording.say, wording.task.problem.metric
    if rating.cost == rating.best:
        key = "optimal" if rating.proved else "unbeaten"
    else:
        key = "above-optimum" if rating.proved else "beaten"
    if metric is None:
        cost, best = (say("words.steps", count=count) for count in (rating.cost, rating.best))
        sentence = say(f"feedback.{key}-steps", cost=cost, best=best)
    else:
        measure = wording.expression(metric.amount)
        sentence = say(f"feedback.{key}-cost", metric=measure, cost=rating.cost, best=rating.best)
    steps = wording.language.step_numbers(rating.needless)
    needless = say("feedback.needless", count=len(rating.needless), steps=steps) if rating.needless else ""
    return wording.language.paragraph([sentence, needless])


def _amount(value: float, unit: str) -> str:
    return counted(value, "step") if unit == "steps" else number(value)


def _mark(language: Language, entry: Reachability) -> str:
    if entry.reachable is False:
        return language.say("feedback.dead-end")
    if entry.upper is None:
        return language.say("feedback.at-least" if entry.lower else "feedback.unknown", lower=entry.lower)
    key = "feedback.at-most" if entry.lower <= 1 else "feedback.between"
    return number(entry.upper) if entry.exact else language.say(key, lower=entry.lower, upper=entry.upper)
