"""One round in three parts: prepare the messages, ask the planner, judge its answer.

Each part needs only the run's record, so they can happen in different threads or processes.
"""

import threading
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from planloop.diagnosis import solvability
from planloop.loop.conversation import next_messages
from planloop.loop.guidance import Guidance, guide
from planloop.loop.judging import OwnStrategy, finished, kept_plan, plan_of, verdict_on
from planloop.loop.planners import Planner, Turn
from planloop.loop.records import Aid, Reply, Run
from planloop.models import Completion, Request, TooLongError
from planloop.planning import Plan, Step, Task
from planloop.reading import read_plan
from planloop.search import search_of
from planloop.validation import validate


def needs_answer(task: Task, run: Run) -> bool:
    """False where the steps that `guided` keeps already reach the goal."""
    guidance = _guidance(task, run)
    return not (guidance and guidance.reaches_goal)


def prepare_turn(
    task: Task,
    run: Run,
    planner: Planner,
    cancel: threading.Event | None = None,
    on_text: Callable[[str], None] | None = None,
    *,
    on_wait: Callable[[str], None] | None = None,
    sample: int = 0,
) -> Turn:
    """The question of the run's next round. Round 1 is the same under every strategy."""
    settings, number = run.settings, len(run.iterations) + 1
    guidance = _guidance(task, run)
    request = Request(
        next_messages(task, run, planner.context_tokens),
        temperature=settings.temperature,
        seed=_call_seed(run, sample, is_model=planner.origin.kind == "live"),
        max_tokens=settings.max_tokens,
        cut=_cut_when_decided(task, guidance.kept) if guidance and planner.constrained else None,
        on_text=on_text,
        cancel=cancel,
        on_wait=on_wait,
        reasoning_effort=settings.reasoning_effort,
        extra=settings.extra_parameters,
        silence_seconds=settings.silence_seconds,
    )
    max_steps = _step_limit(task, run, cancel) if planner.constrained else 0
    return Turn(task, number, request, settings.style, max_steps, guidance.offered if guidance else (), run)


def ask(planner: Planner, turn: Turn) -> Reply:
    """Whenever the server finds the conversation too long, asks again without its oldest round."""
    task, run = turn.task, turn.run
    # A conversation only grows, so what the last round had to leave out would not fit now.
    forgotten = run.iterations[-1].completion.forgotten if run.iterations and planner.origin.kind == "live" else 0
    forgotten = min(forgotten, max(0, len(turn.request.messages) // 2 - 2))
    while True:
        messages = next_messages(task, run, planner.context_tokens, forgotten) if forgotten else turn.request.messages
        try:
            completion = planner.answer(replace(turn, request=replace(turn.request, messages=messages)))
        except TooLongError:
            if not any(message.role == "assistant" for message in messages):
                raise
            forgotten += 1
        else:
            completion = replace(completion, forgotten=forgotten) if forgotten else completion
            return Reply(completion, planner.origin, planner.constrained, planner.context_tokens)


def judge_round(task: Task, run: Run, replies: Sequence[Reply]) -> Run:
    """The run with one more round, from a reply for each sample; or from none, where the round needs no answer.

    The round has its verdict, and is ready to be saved. `finish_round` adds its analysis and its feedback.
    """
    started = time.monotonic()
    guidance = _guidance(task, run)
    kept = guidance.kept if guidance else ()
    if not replies:
        iteration = replace(verdict_on(task, run, Completion(""), kept_plan(kept), len(kept)), aids=("kept-prefix",))
    else:
        best = replies[0] if len(replies) == 1 else max(replies, key=lambda reply: _progress(task, run, reply, kept))
        iteration = replace(
            verdict_on(task, run, best.completion, plan_of(task, best.completion, kept), len(kept)),
            messages=next_messages(task, run, best.context_tokens, best.completion.forgotten),
            aids=_aids(best, guidance),
            seconds=round(sum(reply.completion.seconds for reply in replies) + time.monotonic() - started, 3),
            samples=tuple(reply.completion for reply in replies if reply is not best),
        )
    return replace(run, iterations=(*run.iterations, iteration))


def finish_round(
    task: Task,
    run: Run,
    *,
    brief: bool = False,
    cancel: threading.Event | None = None,
    strategy: OwnStrategy | None = None,
) -> Run:
    """The run with the analysis and the feedback of its last round."""
    started = time.monotonic()
    *earlier, last = run.iterations
    last = finished(task, replace(run, iterations=tuple(earlier)), last, brief, cancel, strategy)
    return replace(
        run, iterations=(*earlier, replace(last, seconds=round(last.seconds + time.monotonic() - started, 3)))
    )


def _progress(task: Task, run: Run, reply: Reply, kept: tuple[Step, ...]) -> tuple[bool, bool, int]:
    """Ranks a round's samples: any right one, then whole answers by how far they run."""
    validation = validate(task, plan_of(task, reply.completion, kept))
    is_whole = reply.completion.finish != "length" and validation.plan.kind != "missing"
    is_right = validation.valid
    if is_whole and validation.plan.kind == "impossible":
        start, _ = solvability(search_of(task), run.settings.analysis_seconds, repeatable=True)
        is_right = start.reachable is False
    return is_right, is_whole, 0 if is_right else len(validation.states)


def _guidance(task: Task, run: Run) -> Guidance | None:
    return guide(task, run.iterations) if run.settings.feedback == "guided" and run.iterations else None


def _step_limit(task: Task, run: Run, cancel: threading.Event | None) -> int:
    """Small models often never stop. The limit leaves room for twice any plan that is known."""
    start, _ = solvability(search_of(task), run.settings.analysis_seconds, cancel, repeatable=True)
    return max(12, 2 * len(start.witness) if start.witness else 4 * len(task.objects))


def _aids(reply: Reply, guidance: Guidance | None) -> tuple[Aid, ...]:
    aids: list[Aid] = ["well-formed"] if reply.constrained else []
    if guidance and reply.constrained:
        aids += ["legal-first-step", "cut"]
    if guidance and guidance.kept:
        aids.append("kept-prefix")
    return tuple(aids)


def _call_seed(run: Run, sample: int, *, is_model: bool) -> int | None:
    """Each round and sample has its own seed, or asking again would give the same answer."""
    seed = run.settings.seed
    if seed is None and (is_model or not sample):
        return None
    seed = (seed or 0) + 1_000_003 * len(run.iterations) + 7919 * sample
    if run.settings.arm and is_model:
        # An experiment counts its problems as independent, so they must not share their random numbers.
        seed += zlib.crc32(run.task.problem.encode(errors="replace"))
    # Every server takes 31 bits.
    return seed % 2**31


def _cut_when_decided(task: Task, kept: tuple[Step, ...]) -> Callable[[str], bool]:
    """True once a step cannot run or the goal holds. Only for constrained answers: free text may be a draft."""

    def decided(text: str) -> bool:
        validation = validate(task, Plan(kept + read_plan(task, text).steps))
        return validation.valid or not validation.feasible

    return decided
