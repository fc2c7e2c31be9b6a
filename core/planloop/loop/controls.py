"""The controls: planners that cannot plan. If one solves a task, the aids or the feedback gave the solution away."""

import random
from collections.abc import Iterable, Iterator

from planloop.diagnosis import Detour, Edit, GoalLost, GoalUndone, OutOfOrder, PointOfNoReturn, Revisit
from planloop.language import answer_wording, reveals, wording_of
from planloop.language.feedback import ToldDistances, told_hints
from planloop.language.feedback.writing import tells_needless_steps
from planloop.language.wording import PLAN_END, PLAN_START
from planloop.loop.guidance import guide, legal_steps, steps_tried_after
from planloop.loop.planners import Planner, PlanningTurn, Turn
from planloop.loop.records import Iteration, Origin
from planloop.models import Completion
from planloop.planning.plan import Plan, Step
from planloop.reading.lexicon import lexicon_of
from planloop.validation import Destroyed, Failure, validate

STRIDE = 8
"""The steps that the follower adds in a round. Feedback gives the distance after each of that many."""


class RandomPlanner(Planner):
    """The control for `guided`. It picks blindly among the steps that a constrained model's grammar would allow."""

    origin = Origin("random")
    constrained = True

    def answer(self, turn: Turn) -> Completion:
        assert isinstance(turn, PlanningTurn)
        rng, wording = _seeded(turn), answer_wording(turn.task, turn.style)
        actions = [action for action in lexicon_of(turn.task).actions.values() if all(action.allowed)]
        text = f"{PLAN_START}\n"
        if not actions:
            return Completion(text + PLAN_END)
        for number in range(1, turn.max_steps + 1):
            if number == 1 and turn.offered:
                step = rng.choice(turn.offered)
            else:
                action = rng.choice(actions)
                step = Step(action.name, tuple(rng.choice(list(objects)) for objects in action.allowed))
            text += f"{number}. {wording.step(step)}\n"
            if turn.request.cut and turn.request.cut(text):
                return Completion(text, finish="cut")
        return Completion(text + PLAN_END)


class FollowerPlanner(Planner):
    """Keeps as much of its last plan as the feedback speaks for, and goes on with legal steps chosen at random.

    It reads the hints as data rather than as words, but only those that were sent. It never looks at the goal.
    """

    origin = Origin("follower")

    def answer(self, turn: Turn) -> Completion:
        assert isinstance(turn, PlanningTurn)
        rounds, strategy, rng = turn.run.iterations, turn.run.settings.feedback, _seeded(turn)
        if rounds and rounds[-1].valid:
            # A cheaper plan is wanted. It drops the steps that it was told are needless, or else starts afresh.
            rating = rounds[-1].analysis.optimality
            needless = rating.needless if rating and tells_needless_steps(strategy) else ()
            shorter = tuple(step for number, step in enumerate(rounds[-1].plan, 1) if number not in needless)
            steps = shorter if needless and shorter else _walk(turn, rng)
        elif rounds and strategy == "guided":
            # The loop puts the kept steps before the answer, so only the new ones are written.
            kept = guide(turn.task, rounds).kept
            steps = _walk(turn, rng, kept)[len(kept) :]
        elif rounds and rounds[-1].verdict.category in ("precondition", "goal", "bad-step"):
            steps = _follow(turn, rng, rounds[-1])
        else:
            steps = _walk(turn, rng)
        return Completion(answer_wording(turn.task, turn.style).answer(steps))


def _seeded(turn: PlanningTurn) -> random.Random:
    return random.Random(f"{turn.request.seed or 0}/{turn.number}/{turn.task.problem.name}")


def _follow(turn: PlanningTurn, rng: random.Random, last: Iteration) -> tuple[Step, ...]:
    """The next plan: the last one, cut back or edited as the most telling hint says, and continued at random."""
    plan, strategy = last.plan.steps, turn.run.settings.feedback
    if reveals(strategy) in ("nothing", "verdict", "unknown"):
        # Nothing says which steps to keep.
        return _walk(turn, rng, length=rng.randint(1, 2 * STRIDE))
    hints = told_hints(wording_of(turn.task, turn.style), strategy, validate(turn.task, last.plan), last.analysis)
    evidence = [hint.evidence for hint in hints]
    for each in evidence:
        if isinstance(each, GoalLost):
            return plan[: each.reached]
        if isinstance(each, Edit):
            return _edited(turn, rng, plan, each)
    for each in evidence:
        if isinstance(each, ToldDistances) and len(each.by_state) > 1:
            distances = {state: entry.upper for state, entry in each.by_state.items() if entry.upper is not None}
            nearest = min(distances, key=distances.__getitem__)
            return _walk(turn, rng, plan[:nearest])
    return _walk(turn, rng, plan[: min(_steps_to_keep(evidence), default=len(plan))])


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


def _edited(turn: PlanningTurn, rng: random.Random, plan: tuple[Step, ...], told: Edit) -> tuple[Step, ...]:
    """Makes an edit of the kind and at the step that it was told. A new step, or a move's distance, is random."""
    before, rest = plan[: told.step - 1], plan[told.step - 1 :]
    if told.kind == "move":
        others = before + rest[told.count :]
        place = rng.randrange(len(before)) if told.start < told.step else rng.randint(told.step, len(others))
        return others[:place] + rest[: told.count] + others[place:]
    if told.kind == "swap":
        return (*before, rest[1], rest[0], *rest[2:])
    if told.kind != "remove":
        before = _walk(turn, rng, before, length=1)
    return before + (rest if told.kind == "insert" else rest[1:])


def _walk(
    turn: PlanningTurn, rng: random.Random, kept: tuple[Step, ...] = (), length: int = STRIDE
) -> tuple[Step, ...]:
    """Adds legal steps, the first of them one that no earlier round tried there. Timed steps run one after another."""
    steps = tuple(Step(step.action, step.args) for step in kept)
    tried = steps_tried_after(kept, turn.run.iterations)
    for _ in range(length):
        legal = legal_steps(turn.task, validate(turn.task, Plan(steps)).states[-1])
        rng.shuffle(legal)
        legal = [step for step in legal if step not in tried] + [step for step in legal if step in tried]
        step = next((step for step in legal if validate(turn.task, Plan((*steps, step))).feasible), None)
        if step is None:
            break
        steps, tried = (*steps, step), set()
    return steps
