"""How a round ended and why: its chip, its banner, and the steps that its causes and findings point to."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from planloop.diagnosis import (
    Analysis,
    Blame,
    Detour,
    Finding,
    GoalLost,
    GoalUndone,
    Optimality,
    OutOfOrder,
    PointOfNoReturn,
    Revisit,
    blamed_causes,
    blamed_steps,
    repeatedly_broken_rules,
)
from planloop.language import Wording, describe_cause, describe_simultaneous, describe_verdict
from planloop.language.feedback import SLIPS, describe_broken_rule
from planloop.language.findings import describe_finding
from planloop.loop import Category, Iteration
from planloop.validation import Destroyed, TooLate, Validation
from planloop.viewer.data import Data, Tone

_ENDINGS: dict[Category, tuple[Tone, str, str | None]] = {
    "valid": ("good", "{length} step{s}", "Goal reached"),
    "rightly-impossible": ("good", "no plan exists", "Says that no plan exists"),
    "precondition": ("bad", "step {failed}", None),
    "bad-step": ("bad", "step {failed}", None),
    "goal": ("bad", "goal unmet", "Goal not reached"),
    "impossible": ("bad", "says no plan", "Says that no plan exists"),
    "unreadable": ("warn", "unreadable", "No plan in the answer"),
    "truncated": ("warn", "truncated", "The answer breaks off"),
}
"""The tone, the chip's words where no slip is named, and the line under the last step."""

_MAX_CONDITIONS = 3
_MAX_DOUBTS = 2
_MAX_MARKED_STEPS = 6
"""A longer detour is marked only where it begins."""


class _Reason(NamedTuple):
    """`mark` names an icon, and `label` is its word in the list of steps. The sentence is about `steps`, or `tab`."""

    text: str
    mark: str = "dot"
    label: str = ""
    steps: Sequence[int] = ()
    tab: str | None = None

    def view(self) -> Data:
        return {"text": self.text, "mark": self.mark, "step": self.steps[0] if self.steps else None, "tab": self.tab}


def view_verdict(iteration: Iteration, plan: Data) -> Data:
    """`plan` is the round's trace and reasons.

    `hasPlan` is false where the answer was not judged as a plan, which is then neither feasible nor not.
    """
    verdict, length, slip = iteration.verdict, len(iteration.plan), iteration.analysis.slip
    tone, chip, ending = _ENDINGS[verdict.category]
    solvable = iteration.analysis.distances[0].reachable
    if verdict.category == "impossible" and solvable is None:
        tone = "warn"
    judged = verdict.category != "truncated"
    if verdict.category == "unreadable" and iteration.plan.kind == "steps":
        ending = None
    elif tone == "bad" and iteration.plan.doubts:
        # The plan fails as it was read, which may not be as it was meant.
        tone, chip = "warn", "doubtful"
    failed = tone == "bad" and iteration.plan.kind == "steps"
    chip = chip.format(length=length, s="" if length == 1 else "s", failed=verdict.failed_step)
    return {
        "tone": tone,
        "chip": SLIPS[slip] if failed and slip and slip != "no-small-repair" else chip,
        "ending": ending,
        "heading": plan["failure"] if failed else verdict.message,
        "hasPlan": judged and iteration.plan.kind == "steps",
        "settled": iteration.settles_task and iteration.feedback is None,
        "flagged": iteration.disputed,
        "repair": plan["repair"] if judged else None,
        "repairWanted": failed and solvable is not False and not (plan["repair"] and "trace" in plan["repair"]),
        "reasons": [remark.view() for remark in _remarks(iteration)] + (plan["reasons"] if judged else []),
    }


def _remarks(iteration: Iteration) -> list[_Reason]:
    """What a person should know of how the answer came about, and was read."""
    remarks, doubts = [], iteration.plan.doubts
    if iteration.disputed:
        theirs, ours = ("invalid", "valid") if iteration.settles_task else ("valid", "invalid")
        remarks.append(_Reason(f"Flagged: the log calls this answer {theirs}, but PlanLoop finds it {ours}.", "flag"))
    if doubts:
        more = f" And {len(doubts) - _MAX_DOUBTS} more." if doubts[_MAX_DOUBTS:] else ""
        lead = "Doubtful reading." if iteration.settles_task else "Doubtful reading, so no advice is given."
        remarks.append(_Reason(" ".join([lead, *doubts[:_MAX_DOUBTS]]) + more, "flag", tab="answer"))
    elif iteration.plan.reading.reason == "picked":
        remarks.append(_Reason("A person picked this plan from the answer.", "flag", tab="answer"))
    if iteration.repeats:
        remarks.append(_Reason(f"This is the same plan as in round {iteration.repeats}.", "revisit"))
    if iteration.completion.forgotten:
        remarks.append(_Reason("The model was not shown its earliest rounds.", "flag", tab="messages"))
    return remarks


def view_reasons(wording: Wording, validation: Validation, analysis: Analysis) -> Data:
    """`reasons` are the few that the banner adds to the repair. `marks` are by the step's number."""
    blamed = blamed_steps(analysis)
    causes = [_cause(wording, cause, blamed) for cause in blamed_causes(wording.task, validation, analysis)]
    findings = [_finding(wording, finding, blamed) for finding in analysis.findings]
    fatal = [reason for reason in findings if reason.mark == "dead-end"]
    reasons = [_Reason(text, "flag") for text in describe_simultaneous(wording, validation)[:1]] + fatal
    rules = repeatedly_broken_rules(wording.task, validation)
    broken = [_Reason(describe_broken_rule(wording, rule), "flag", "breaks a rule", rule.steps) for rule in rules]
    reasons += broken[:1]
    needless = []
    if rating := analysis.optimality:
        needless = [
            _Reason("The plan is valid without the steps so marked.", "deleted", "not needed", (number,))
            for number in rating.needless
        ]
        if rating.cheaper is None:
            reasons.append(_Reason(describe_finding(wording, rating)))
        elif not needless:
            reasons += [reason for reason in findings if reason.mark == "detour"][:1]
    suspects = [reason.steps[0] for reason in (*fatal, *causes) if reason.steps] + sorted(blamed)
    earlier = (step for step in suspects if step < (validation.failed_step or len(validation.plan) + 1))
    return {
        "failure": describe_verdict(wording, validation, instead=True, limit=_MAX_CONDITIONS),
        "reasons": [reason.view() for reason in reasons],
        "findings": [reason.view() for reason in (*causes, *findings)],
        "whyFailed": [reason.view() for reason in causes],
        "causeStep": None if validation.valid else next(earlier, None),
        "marks": _marks([*fatal, *needless, *causes, *broken, *findings]),
    }


def _marks(reasons: list[_Reason]) -> dict[str, list[Data]]:
    marks = defaultdict(list)
    for reason in dict.fromkeys(reasons):
        for step in reason.steps:
            marks[str(step)].append({"kind": reason.mark, "label": reason.label, "text": reason.text})
    return dict(marks)


def _cause(wording: Wording, cause: Blame, blamed: frozenset[int]) -> _Reason:
    step = cause.step if isinstance(cause, Destroyed) else cause.supply.step if isinstance(cause, TooLate) else None
    steps = (step,) if step and step in blamed else ()
    return _Reason(describe_cause(wording, cause), "cause", "cause", steps)


def _finding(wording: Wording, finding: Finding, blamed: frozenset[int]) -> _Reason:
    text = describe_finding(wording, finding, blamed)
    match finding:
        case PointOfNoReturn(step):
            return _Reason(text, "dead-end", "no return", (step,))
        case Detour(first, last):
            is_long = last - first >= _MAX_MARKED_STEPS
            return _Reason(text, "detour", "detour", (first,) if is_long else range(first, last + 1))
        case Revisit(step):
            return _Reason(text, "revisit", "loop", (step,))
        case OutOfOrder(step=step):
            return _Reason(text, "swap", "too early", (step,))
        case GoalUndone(step=step) | GoalLost(step=step) if step in blamed or isinstance(finding, GoalLost):
            return _Reason(text, "revisit", "undoes", (step,))
        case GoalUndone() | Optimality():
            return _Reason(text)
        case _:
            return _Reason(text, "dead-end")
