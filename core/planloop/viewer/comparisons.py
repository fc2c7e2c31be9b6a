"""What became of an earlier round's error: was it mended, repeated or moved?"""

from math import inf

from planloop.loop import Iteration
from planloop.planning.formulas import Formula
from planloop.validation import Validation
from planloop.viewer.data import Data, Tone

_TONES: dict[str, Tone] = {
    "mended": "good",
    "partly mended": "warn",
    "moved": "warn",
    "repeated": "bad",
    "new error": "bad",
    "not comparable": "neutral",
}


def compare(then: Iteration, now: Iteration, old: Validation, new: Validation) -> Data:
    """An earlier round and a later one, with the verdicts on their plans."""
    categories = {then.verdict.category, now.verdict.category}
    if then.settles_task:
        label, text = "not comparable" if now.settles_task else "new error", f"Round {then.number} had no error."
    elif now.settles_task:
        label, text = "mended", f"The error of round {then.number} is gone, and there is no new one."
    elif categories == {"impossible"}:
        label, text = "repeated", "Both answers say that there is no plan."
    elif not categories <= {"precondition", "bad-step", "goal"}:
        label, text = "not comparable", "One of the two answers has no whole plan to judge."
    else:
        label, text = _compare_goals(old, new) if old.feasible and new.feasible else _compare_failures(old, new)
    return {"label": label, "tone": _TONES[label], "text": text}


def _compare_goals(old: Validation, new: Validation) -> tuple[str, str]:
    before, after = _unmet(old), _unmet(new)
    if after < before:
        return "partly mended", f"The unmet goals are down from {len(before)} to {len(after)}."
    if after >= before:
        return "repeated", f"The same goals are unmet{', and others too' if after > before else ''}."
    return "moved", "Every step still runs, but other goals are unmet."


def _compare_failures(old: Validation, new: Validation) -> tuple[str, str]:
    """A label and a sentence. An error counts as mended only if the new plan gets past the step where it was."""
    was, now = old.failed_step or inf, new.failed_step or inf
    if old.failures and new.failures:
        same_step = str(old.failures[0].step) == str(new.failures[0].step)
        if same_step or _unmet(old) & _unmet(new):
            same = "The same action fails" if same_step else "The same condition is unmet"
            if was == now:
                return "repeated", f"{same}, again at step {now}."
            return "moved", f"{same}, now at step {now} instead of step {was}."
    if now > was:
        return "mended", f"The error at step {was} is gone, but there is a new one {_place(new)}."
    return "moved", f"The plan failed {_place(old)}, and now fails for another reason {_place(new)}."


def _unmet(validation: Validation) -> set[Formula]:
    return {each.part for each in validation.unmet}


def _place(validation: Validation) -> str:
    return "at the goal" if validation.feasible else f"at step {validation.failed_step}"
