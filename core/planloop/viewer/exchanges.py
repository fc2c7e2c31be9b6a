"""What passed between the loop and the planner: the raw answer, the feedback on it, and the facts of the call."""

import json
from collections import defaultdict
from itertools import pairwise

from planloop.language import CUSTOM, describe_reveals
from planloop.language.english import counted
from planloop.loop import Iteration, Run
from planloop.models import completion_notes
from planloop.planning import Plan, Span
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
    candidates = plan.reading.candidates
    spans = [step.span for step in plan if step.span] + [each.span for each in plan.ignored]
    spans += [each.span for each in candidates]
    starts = sorted({0, len(text), *(min(max(cut, 0), len(text)) for span in spans for cut in span)})
    places = {start: place for place, start in enumerate(starts)}
    roles: dict[int, Data] = defaultdict(dict)

    def covered(span: Span) -> list[int]:
        return starts[places.get(span[0], len(starts)) : places.get(span[1], len(starts))]

    for ignored in plan.ignored:
        for start in covered(ignored.span):
            roles[start]["ignored"] = _IGNORED[ignored.reason]
    for number, candidate in enumerate(candidates):
        passed_over = {} if candidate.standing == "chosen" else {"ignored": STANDINGS[candidate.standing]}
        for start in covered(candidate.span):
            roles[start] |= {"candidate": number, **passed_over}
    for number, step in enumerate(plan, start=1):
        if not step.span:
            continue
        for start in covered(step.span):
            roles[start].pop("ignored", None)
            roles[start].setdefault("steps", []).append(number)
    return [{"text": text[start:end], **roles[start]} for start, end in pairwise(starts)]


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
    declared = {"strategy": strategy, "text": describe_reveals(strategy)}
    return {
        "passages": _passages(run, iteration),
        "reveals": declared if _follows_strategy(run, iteration) and not _ends_run(run, iteration) else None,
        "cutShort": _CUT_SHORT if iteration.analysis.timed_out else None,
    }


def _ends_run(run: Run, iteration: Iteration) -> bool:
    """Whether the round settles the task, and no cheaper plan is asked for."""
    return iteration.settles_task and (run.settings.until == "valid" or iteration.feedback is None)


def _follows_strategy(run: Run, iteration: Iteration) -> bool:
    return not (iteration.feedback_edited or _inherited(run, iteration) or _received(run, iteration))


def _predates_pick(run: Run, iteration: Iteration) -> bool:
    """Whether a person picked another plan from the answer, while the feedback is still that on the first.

    Picking rewrites the feedback, unless it was already sent, was edited, or came from the caller's own strategy.
    """
    sent = iteration.number < len(run.iterations) and not _is_logged(run, iteration)
    kept = sent or iteration.feedback_edited or run.settings.feedback.startswith(CUSTOM)
    return kept and iteration.plan.reading.reason == "picked"


def _inherited(run: Run, iteration: Iteration) -> bool:
    return run.fork is not None and iteration.number < run.fork.rounds


def _is_logged(run: Run, iteration: Iteration) -> bool:
    """Whether the round comes from an imported log, and PlanLoop has not played a round after it."""
    following = run.iterations[iteration.number :][:1]
    return iteration.logged is not None and all(later.logged for later in following)


def _received(run: Run, iteration: Iteration) -> str | None:
    return iteration.logged.feedback if iteration.logged and _is_logged(run, iteration) else None


def _passages(run: Run, iteration: Iteration) -> list[Data]:
    who = "model" if run.origin.kind in ("live", "recording", "written") else "planner"
    text, number = iteration.feedback, iteration.number
    if received := _received(run, iteration):
        ours = [_passage(f"PlanLoop would have said ({run.settings.feedback})", text)] if text else []
        return [_passage("The model was told", received, "From the log."), *ours]
    reread = bool(text) and _predates_pick(run, iteration)
    if _ends_run(run, iteration) and not reread:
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
    if run.fork and _inherited(run, iteration):
        note = note or f"As in run {run.fork.run_id}."
    if reread:
        note += " It is about the plan that was read first, not one that a person picked later."
    if number < len(run.iterations):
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
