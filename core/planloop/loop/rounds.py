"""The stages of a round: prepare the question, judge the answers, and then analyse and write the feedback.

Each stage needs only the run's record, so a run can be resumed after any of them, in any process.
"""

import threading
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from planloop.diagnosis import solvability
from planloop.language import Guidance, wording_of
from planloop.language.findings import describe_finding
from planloop.loop.analyses import analysis_of
from planloop.loop.conversation import conversation_of
from planloop.loop.guidance import guide
from planloop.loop.improving import describe_best
from planloop.loop.judging import OwnStrategy, plan_of, verdict_on, with_feedback
from planloop.loop.planners import Planner, PlanningTurn, request_of
from planloop.loop.records import Aid, Iteration, Outcome, Reply, Run
from planloop.models import Completion
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Task
from planloop.reading import read_plan
from planloop.search import is_better, search_of
from planloop.validation import validate


def refuse_if_unsolvable(task: Task, run: Run, cancel: threading.Event | None = None) -> Run:
    """If the task is proved to have no plan, the run gets the outcome "unsolvable", and the reason."""
    _, proof = solvability(search_of(task), run.settings.analysis_seconds, cancel, repeatable=True)
    if proof is None:
        return run
    return replace(run, outcome="unsolvable", message=describe_finding(wording_of(task, "words"), proof))


def answers_needed(task: Task, run: Run) -> int:
    """How many answers the next round needs: none if the steps that `guided` keeps already reach the goal."""
    if (guidance := _guidance(task, run)) and guidance.reaches_goal:
        return 0
    return run.settings.samples if run.origin.kind in ("live", "random", "follower") else 1


def prepare_turn(
    task: Task, run: Run, planner: Planner, sample: int = 0, cancel: threading.Event | None = None
) -> PlanningTurn:
    """The question of the run's next round. Round 1 is the same under every strategy."""
    guidance, is_model = _guidance(task, run), planner.origin.kind == "live"
    request = request_of(run.settings, len(run.iterations) + 1, sample, is_model=is_model)
    if run.settings.arm and is_model and request.seed is not None:
        # An experiment counts its problems as independent, so they must not share their random numbers.
        request = replace(request, seed=(request.seed + zlib.crc32(run.task.problem.encode(errors="replace"))) % 2**31)
    max_steps = 0
    if planner.constrained:
        # Small models often never stop. The limit leaves room for twice any plan that is known.
        start, _ = solvability(search_of(task), run.settings.analysis_seconds, cancel, repeatable=True)
        max_steps = max(12, 2 * len(start.witness) if start.witness else 4 * len(task.objects))
        request = replace(request, cut=_cut_when_decided(task, guidance.kept) if guidance else None)
    return PlanningTurn(conversation_of(task, run), request, task, run, max_steps, guidance.offered if guidance else ())


def judge_round(task: Task, run: Run, replies: Sequence[Reply]) -> Run:
    """The run with one more round, which has its verdict. Of several replies, the validator picks the best."""
    guidance = _guidance(task, run)
    kept = guidance.kept if guidance else ()
    if not replies:
        iteration = replace(verdict_on(task, run, Completion(""), Plan(kept), len(kept)), aids=("kept-prefix",))
        return replace(run, iterations=(*run.iterations, iteration))
    judged = [
        verdict_on(task, run, each.completion, plan_of(task, each.completion, kept), len(kept)) for each in replies
    ]
    iteration, best = max(zip(judged, replies, strict=True), key=lambda pair: _rank_of_sample(task, pair[0]))
    if run.settings.until == "optimal":
        for sample, reply in zip(judged, replies, strict=True):
            if sample.valid and is_better(task, sample.verdict.cost, iteration.verdict.cost):
                iteration, best = sample, reply
    iteration = replace(
        iteration,
        messages=conversation_of(task, run).messages(best.context_tokens, best.completion.forgotten),
        aids=_aids(run, best, guidance),
        seconds=sum(reply.completion.seconds for reply in replies),
        samples=tuple(reply.completion for reply in replies if reply is not best),
    )
    return replace(run, origin=best.origin, tried_steps=False, iterations=(*run.iterations, iteration))


def finish_round(
    task: Task, run: Run, cancel: threading.Event | None = None, *, strategy: OwnStrategy | None = None
) -> Run:
    """The run with the analysis and the feedback of its last round."""
    started = time.monotonic()
    *earlier, last = run.iterations
    last = replace(last, analysis=analysis_of(task, run, last.plan, cancel=cancel))
    last = with_feedback(task, replace(run, iterations=tuple(earlier)), last, strategy)
    last = replace(last, seconds=round(last.seconds + time.monotonic() - started, 3))
    return replace(run, iterations=(*earlier, last))


def is_over(run: Run) -> bool:
    """The rounds have run out, or the task is settled and no cheaper plan is being asked for."""
    rounds = run.iterations
    if len(rounds) >= run.settings.max_iterations:
        return True
    if run.settings.until == "optimal":
        return bool(rounds) and rounds[-1].settles_task and rounds[-1].feedback is None
    return any(past.settles_task for past in rounds)


def concluded(task: Task, run: Run) -> Run:
    """The run with its final outcome. One that looked for the cheapest plan says how good its best is."""
    run = replace(run, outcome=final_outcome(run))
    if run.settings.until == "optimal" and run.best and run.best.valid:
        return replace(run, message=f"{run.message} {describe_best(task, run.best, run.iterations)}".strip())
    return run


def final_outcome(run: Run) -> Outcome:
    """The outcome of a run that gets no more rounds."""
    categories = [iteration.verdict.category for iteration in run.iterations]
    if "valid" in categories:
        return "solved"
    if "rightly-impossible" in categories:
        return "rightly-impossible"
    if categories and set(categories) <= {"truncated", "unreadable"}:
        return "truncated" if categories[-1] == "truncated" else "unreadable"
    return "unsolved"


def _rank_of_sample(task: Task, sample: Iteration) -> tuple[bool, bool, int]:
    """A key that is highest for a right answer, and then for the whole plan that runs furthest."""
    if sample.settles_task:
        return True, True, 0
    return False, sample.verdict.category not in ("truncated", "unreadable"), len(validate(task, sample.plan).states)


def _guidance(task: Task, run: Run) -> Guidance | None:
    """What `guided` gives the next round. None in round 1, and after a valid plan, when a whole new one is wanted."""
    is_guided = run.settings.feedback == "guided" and run.iterations and not run.iterations[-1].valid
    return guide(task, run.iterations) if is_guided else None


def _aids(run: Run, reply: Reply, guidance: Guidance | None) -> tuple[Aid, ...]:
    aids: list[Aid] = ["well-formed"] if reply.constrained else []
    if guidance and reply.constrained:
        aids += ["legal-first-step", "cut"]
    if guidance and guidance.kept:
        aids.append("kept-prefix")
    if run.tried_steps:
        aids.append("tried-steps")
    return tuple(aids)


def _cut_when_decided(task: Task, kept: tuple[Step, ...]) -> Callable[[str], bool]:
    """A test of the answer so far, which is true once a step cannot run or the goal holds, so the model can stop.

    It is only for constrained answers, as steps in free text may be a draft.
    """

    def decided(text: str) -> bool:
        validation = validate(task, Plan(kept + read_plan(task, text).steps))
        return validation.valid or not validation.feasible

    return decided
