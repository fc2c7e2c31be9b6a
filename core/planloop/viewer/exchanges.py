"""What passed between the loop and the planner: the raw answer, the feedback on it, and the facts of the call."""

import json
from bisect import bisect_left
from itertools import pairwise

from planloop.language import CUSTOM, describe_reveals
from planloop.language.english import counted
from planloop.loop import Iteration, Run
from planloop.models import completion_notes
from planloop.planning.plan import Plan, Span
from planloop.reading import STANDINGS, reading_notes
from planloop.viewer.data import Data

_IGNORED = {
    "reasoning": "reasoning",
    "draft": "a draft",
    "repeat": "the plan again",
    "after-end": "after the plan's end",
    "remark": "a remark",
}
_CUT_SHORT = "The clock stopped this round's analysis early, so on another machine it might have said more."


def view_answer(iteration: Iteration) -> Data:
    """The answer in pieces, each with its role. Python cuts it, as JavaScript counts characters differently."""
    completion, reading = iteration.completion, iteration.plan.reading
    return {
        "pieces": _pieces(completion.text, iteration.plan),
        "notes": _notes(iteration),
        "reasoning": completion.reasoning,
        "doubtful": reading.doubtful,
        "reordered": [iteration.kept + number for number in reading.reordered],
        "candidates": [
            {
                "summary": f"{counted(each.length, 'step')}: {STANDINGS[each.standing]}",
                "introduction": each.introduction,
                "chosen": each.standing == "chosen",
            }
            for each in reading.candidates
        ],
    }


def _pieces(text: str, plan: Plan) -> list[Data]:
    """The whole text, in order. Where spans overlap, a step's wins over an ignored one."""
    roles: list[tuple[Span, Data]] = [(each.span, {"ignored": _IGNORED[each.reason]}) for each in plan.ignored]
    for number, candidate in enumerate(plan.reading.candidates):
        passed_over = {} if candidate.standing == "chosen" else {"ignored": STANDINGS[candidate.standing]}
        roles.append((candidate.span, {"candidate": number, **passed_over}))
    roles += [(step.span, {"step": number}) for number, step in enumerate(plan, start=1) if step.span]
    cuts = sorted({0, len(text), *(cut for span, _ in roles for cut in span if 0 < cut < len(text))})
    pieces: list[Data] = [{"text": text[start:end]} for start, end in pairwise(cuts)]
    for (start, end), role in roles:
        for piece in pieces[bisect_left(cuts, start) : bisect_left(cuts, end)]:
            if "step" in role:
                piece.pop("ignored", None)
                piece.setdefault("steps", []).append(role["step"])
            else:
                piece.update(role)
    return pieces


def _notes(iteration: Iteration) -> list[str]:
    completion, notes = iteration.completion, [*iteration.plan.doubts, *reading_notes(iteration.plan)]
    if iteration.kept:
        kept = "Step 1 was" if iteration.kept == 1 else f"Steps 1 to {iteration.kept} were"
        notes.append(f"{kept} kept from earlier rounds, not written in this answer.")
    if completion.finish == "length":
        notes.append("The answer ran out of tokens here, or was stopped by its server.")
    elif completion.finish == "cut":
        notes.append("PlanLoop cut the answer off once its verdict was settled.")
    if any(step.span for step in iteration.plan):
        notes.append("What was read as a step is marked and numbered. Click it to go to that step.")
    return notes or ["Nothing in it was read as a step."]


def view_feedback(run: Run, iteration: Iteration) -> Data:
    """The first passage is the one on show. `reveals` is None where the words are not the strategy's."""
    strategy = run.settings.feedback
    # A valid plan ends the run, unless a cheaper one is asked for.
    ends_run = iteration.settles_task and (run.settings.until == "valid" or iteration.feedback is None)
    is_own = not (ends_run or iteration.feedback_edited or _is_inherited(run, iteration) or _received(run, iteration))
    return {
        "passages": _passages(run, iteration, ends_run),
        "reveals": {"strategy": strategy, "text": describe_reveals(strategy)} if is_own else None,
        "cutShort": _CUT_SHORT if iteration.analysis.timed_out else None,
    }


def _is_inherited(run: Run, iteration: Iteration) -> bool:
    return run.fork is not None and iteration.number < run.fork.rounds


def _is_logged(run: Run, iteration: Iteration) -> bool:
    """Whether the round comes from an imported log, and PlanLoop has not played a round after it."""
    following = run.iterations[iteration.number :][:1]
    return iteration.logged is not None and all(later.logged for later in following)


def _received(run: Run, iteration: Iteration) -> str | None:
    return iteration.logged.feedback if iteration.logged and _is_logged(run, iteration) else None


def _passages(run: Run, iteration: Iteration, ends_run: bool) -> list[Data]:
    who = "model" if run.origin.kind in ("live", "recording", "written") else "planner"
    text, number = iteration.feedback, iteration.number
    if received := _received(run, iteration):
        ours = [_passage(f"PlanLoop would have said ({run.settings.feedback})", text)] if text else []
        return [_passage("The model was told", received, "From the log."), *ours]
    was_sent = number < len(run.iterations) and not _is_logged(run, iteration)
    # Picking another plan from the answer rewrites the feedback, unless it was sent, edited or the caller's own.
    was_kept = was_sent or iteration.feedback_edited or run.settings.feedback.startswith(CUSTOM)
    predates_pick = bool(text) and was_kept and iteration.plan.reading.reason == "picked"
    if ends_run and not predates_pick:
        earlier = run.iterations[number - 2] if number > 1 else None
        before = earlier and (_received(run, earlier) if _is_logged(run, earlier) else earlier.feedback)
        return [_passage("Told before this answer", before) | {"past": True}] if before else []
    if text is None:
        why = "The plan is being analysed." if run.outcome == "running" else "The run stopped before any was written."
        return [_passage("Feedback", None, why)]
    if not text:
        return [_passage("Feedback", None, f"None: under this strategy the {who} is only asked again.")]
    if _is_logged(run, iteration):
        return [_passage("PlanLoop would have said", text, "The log has no feedback of its own.")]
    note = "A person edited this." if iteration.feedback_edited else ""
    if run.fork and _is_inherited(run, iteration):
        note = note or f"As in run {run.fork.run_id}."
    if predates_pick:
        note += " It is about the plan that was read first, not one that a person picked later."
    if was_sent:
        return [_passage(f"The {who} was told", text, note)]
    if run.outcome in ("running", "waiting"):
        return [_passage(f"The {who} is told", text, f"{note} Round {number + 1} has no answer yet.")]
    if run.outcome in ("error", "cancelled", "interrupted"):
        return [_passage(f"The {who} was to be told", text, f"{note} Never answered: the run stopped here.")]
    return [_passage("A model would be told", text, f"{note} Never sent: no round followed.")]


def _passage(heading: str, text: str | None, note: str = "") -> Data:
    return {"heading": heading, "text": text, "note": note.strip()}


def view_call(run: Run, iteration: Iteration) -> Data:
    """`figures` are names and values, of which the last are the parameters that the server accepted."""
    completion, settings = iteration.completion, run.settings
    rows = [
        ["Planner", str(run.origin)],
        ["Feedback", settings.feedback],
        ["Style", settings.style],
        ["History", settings.history],
        ["Prompt tokens", _count(completion.prompt_tokens)],
        ["Answer tokens", _count(completion.completion_tokens)],
        ["Time to answer", f"{completion.seconds:.2f} s" if completion.seconds else "not recorded"],
        ["Finish", completion.finish],
    ]
    if run.fork and iteration.number <= run.fork.rounds:
        rows[:4] = [["Planner", f"that of run {run.fork.run_id}"]]
    elif iteration.logged:
        # A log's prompts were not made by these settings.
        del rows[1:4]
    sent = [[name, json.dumps(value, ensure_ascii=False)] for name, value in completion.sent.items()]
    return {"figures": rows + sent, "notes": completion_notes(completion)}


def _count(tokens: int | None) -> str:
    return "not recorded" if tokens is None else f"{tokens:,}"
