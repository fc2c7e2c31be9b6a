"""The goal-blind follower: a control that cannot plan. If it solves a task, the feedback gave the solution away."""

import random
from collections.abc import Iterable, Iterator

from planloop.diagnosis import Detour, Edit, GoalLost, GoalUndone, OutOfOrder, PointOfNoReturn, Revisit
from planloop.language import Strategy, answer_wording, reveals, wording_of
from planloop.language.feedback import Hint, ToldDistances, told_hints
from planloop.language.feedback.writing import tells_needless_steps
from planloop.loop.guidance import MOST_STEPS_TO_CHOOSE_FROM, guide, steps_tried_after
from planloop.loop.planners import PlanningTurn, Turn
from planloop.loop.records import Iteration, Origin
from planloop.models import Completion
from planloop.planning import Plan, Step, Task, World
from planloop.validation import Destroyed, Failure, validate

STRIDE = 8
"""The steps that it adds in a round. Feedback gives the distance after each of that many."""


class FollowerPlanner:
    """Keeps as much of its last plan as the feedback speaks for, and goes on with legal steps chosen at random.

    It reads the hints as data rather than as words, but only those that were sent. It never looks at the goal.
    """

    origin = Origin("follower")
    constrained = False
    context_tokens = None

    def answer(self, turn: Turn) -> Completion:
        assert isinstance(turn, PlanningTurn)
        task, rounds, strategy = turn.task, turn.run.iterations, turn.run.settings.feedback
        rng = random.Random(f"{turn.request.seed or 0}/{turn.number}/{task.problem.name}")
        already_written = 0
        if rounds and rounds[-1].valid:
            steps = _shortened(rounds[-1], strategy) or _walk(task, (), STRIDE, turn, rng)
        elif rounds and strategy == "guided":
            kept = guide(task, rounds).kept
            steps, already_written = _walk(task, kept, STRIDE, turn, rng), len(kept)
        elif rounds and rounds[-1].verdict.category in ("precondition", "goal", "bad-step"):
            last = rounds[-1]
            hints = told_hints(wording_of(task, turn.style), strategy, validate(task, last.plan), last.analysis)
            steps = _follow(task, last.plan.steps, hints, turn, rng)
        else:
            steps = _walk(task, (), STRIDE, turn, rng)
        wording = answer_wording(task, turn.style)
        return Completion(wording.answer(steps[already_written:]))


def _shortened(valid: Iteration, strategy: Strategy) -> tuple[Step, ...]:
    """A valid plan without the steps that it was told can be left out. Empty if it was told of none."""
    rating = valid.analysis.optimality
    if rating is None or not rating.needless or not tells_needless_steps(strategy):
        return ()
    return tuple(step for number, step in enumerate(valid.plan, 1) if number not in rating.needless)


def _follow(
    task: Task, plan: tuple[Step, ...], hints: list[Hint], turn: PlanningTurn, rng: random.Random
) -> tuple[Step, ...]:
    """The next plan: the last one, cut back or edited as the most telling hint says, and continued at random."""
    evidence = [hint.evidence for hint in hints]
    if reveals(turn.run.settings.feedback) in ("nothing", "verdict", "unknown"):
        # Nothing says which steps to keep.
        return _walk(task, (), rng.randint(1, 2 * STRIDE), turn, rng)
    for each in evidence:
        match each:
            case GoalLost(reached):
                return plan[:reached]
            case Edit(kind="move"):
                return _moved(plan, each, rng)
            case Edit(kind, step):
                return _edited(task, plan, kind, step, turn, rng)
    for each in evidence:
        if isinstance(each, ToldDistances) and len(each.by_state) > 1:
            alive = {state: entry.upper for state, entry in each.by_state.items() if entry.upper is not None}
            nearest = min(alive, key=alive.__getitem__)
            return _walk(task, plan[:nearest], STRIDE, turn, rng)
    return _walk(task, plan[: min(_steps_to_keep(evidence), default=len(plan))], STRIDE, turn, rng)


def _steps_to_keep(evidence: Iterable[object]) -> Iterator[int]:
    """For each hint that blames a step, the number of steps before it."""
    for each in evidence:
        match each:
            case Failure(step) | PointOfNoReturn(step) | Detour(step) | GoalUndone(step) | Destroyed(_, step):
                yield max(step - 1, 0)
            case OutOfOrder(step) if step:
                yield step - 1
            case Revisit(_, earlier):
                yield earlier


def _moved(plan: tuple[Step, ...], told: Edit, rng: random.Random) -> tuple[Step, ...]:
    """Moves the steps that the feedback named, in the direction that it named, by a random distance."""
    run, first = plan[told.step - 1 : told.step - 1 + told.count], told.step - 1
    rest = plan[:first] + plan[first + told.count :]
    place = rng.randrange(first) if told.start < told.step else rng.randint(first + 1, len(rest))
    return rest[:place] + run + rest[place:]


def _edited(
    task: Task, plan: tuple[Step, ...], kind: str, number: int, turn: PlanningTurn, rng: random.Random
) -> tuple[Step, ...]:
    """Makes an edit of the kind that it was told, at that step. A step that it has to choose is a random one."""
    before, rest = plan[: number - 1], plan[number - 1 :]
    if kind == "swap":
        return (*before, rest[1], rest[0], *rest[2:])
    if kind != "remove":
        before = _walk(task, before, 1, turn, rng)
    return before + (rest if kind == "insert" else rest[1:])


def _walk(task: Task, kept: tuple[Step, ...], length: int, turn: PlanningTurn, rng: random.Random) -> tuple[Step, ...]:
    """Adds legal steps, the first of them one that no earlier round tried there. Timed steps run one after another."""
    steps = tuple(Step(step.action, step.args) for step in kept)
    tried = steps_tried_after(kept, turn.run.iterations)
    for _ in range(length):
        legal = World(task, validate(task, Plan(steps)).states[-1]).applicable_steps(most=MOST_STEPS_TO_CHOOSE_FROM)
        rng.shuffle(legal)
        legal.sort(key=tried.__contains__)
        step = next((step for step in legal if validate(task, Plan((*steps, step))).feasible), None)
        if step is None:
            break
        steps, tried = (*steps, step), set()
    return steps
