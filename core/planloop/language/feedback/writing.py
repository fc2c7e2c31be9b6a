"""A turn of feedback under any strategy but `guided`: its parts' hints, the most useful first, as far as they fit."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from planloop.diagnosis import Analysis, Detour, Unsolvable, repeatedly_broken_rules
from planloop.errors import InputError
from planloop.language.answers import answer_format, answers_without_steps, form_to_use, quoted_doubts
from planloop.language.choices import STRATEGIES, Strategy, parts_of, reveals
from planloop.language.feedback.hints import HINTS, Hint
from planloop.language.feedback.rules import describe_broken_rule
from planloop.language.findings import describe_finding
from planloop.language.verdicts import MAX_CONDITIONS, describe_failure, describe_verdict, unmet_listing
from planloop.language.wording import Wording
from planloop.planning.formulas import Formula
from planloop.validation import Validation, validate

MAX_WORDS = 120
"""In a turn, however long the plan. Only a single step or condition that is longer in itself goes beyond."""

_FRAME_WORDS = 21
"""Kept for the request to try again, and for the remark on a repeated answer."""
_FAILURE_WORDS = 60
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3000-\u9fff\uff00-\uffef]+")


def write_feedback(
    wording: Wording, strategy: Strategy, validation: Validation, analysis: Analysis | None, repeats: int | None = None
) -> str:
    """The next user turn; "" under `none`. `repeats` is the earlier round that gave the same plan, if one did."""
    if strategy == "guided" or reveals(strategy) == "unknown":
        known = ", ".join(name for name in STRATEGIES if name != "guided")
        raise InputError(f'There is no written feedback for the strategy "{strategy}". Choose one of: {known}.')
    parts = parts_of(strategy)
    if not parts:
        return ""
    if validation.valid:
        return describe_verdict(wording, validation)
    if validation.plan.kind == "missing":
        return write_retry(wording, "unreadable")
    if validation.plan.kind == "impossible":
        exists = analysis.distances[0].reachable if analysis and analysis.distances else None
        if exists is False:
            return wording.say("feedback.claim-right")
        answer = "refused" if parts == ("verdict",) else "wrong" if exists else "unconfirmed"
        lines = [wording.say(f"feedback.claim-{answer}")]
    elif validation.plan.doubts:
        return _write_doubts(wording, strategy, validation)
    else:
        hints = told_hints(wording, strategy, validation, analysis)
        lines = [hint.text for hint in hints]
        if any(isinstance(hint.evidence, Unsolvable) for hint in hints):
            return "\n".join(lines)
    if repeats is not None:
        lines.append(wording.say("feedback.repeated", attempt=repeats))
    return "\n".join([*lines, wording.say("feedback.ask-again")])


def write_improvement(
    wording: Wording, strategy: Strategy, validation: Validation, analysis: Analysis, repeats: int | None = None
) -> str:
    """The next user turn after a valid plan, where a better one is known; "" under `none`."""
    parts, rating = parts_of(strategy), analysis.optimality
    if strategy == "none" or rating is None or rating.cheaper is None:
        return ""
    metric = wording.task.problem.metric
    unit = "steps" if metric is None else "cost"
    lines = [describe_verdict(wording, validation), wording.say(f"feedback.improvable-{unit}")]
    if "distance" in parts:
        name = metric and wording.expression(metric.amount)
        lines.append(wording.say(f"feedback.best-{unit}", best=rating.best, metric=name))
    if rating.needless and tells_needless_steps(strategy):
        steps = wording.language.step_numbers(rating.needless)
        lines.append(wording.say("feedback.needless", count=len(rating.needless), steps=steps))
    if "detours" in parts:
        detours = [each for each in analysis.findings if isinstance(each, Detour) and each.last not in rating.needless]
        lines += (describe_finding(wording, each) for each in detours[:2])
    if repeats is not None:
        lines.append(wording.say("feedback.repeated", attempt=repeats))
    return "\n".join([*lines, wording.say("feedback.ask-better")])


def tells_needless_steps(strategy: Strategy) -> bool:
    """Whether the strategy names the steps that a valid plan can do without."""
    return not {"detours", "first-edit"}.isdisjoint(parts_of(strategy))


def write_retry(wording: Wording, reason: Literal["truncated", "unreadable"]) -> str:
    """The next user turn after an answer that held no whole plan."""
    sentences = [wording.say(f"feedback.{reason}", format=answer_format(wording))]
    if reason == "unreadable":
        sentences.append(answers_without_steps(wording))
    return wording.language.paragraph(sentences)


def _write_doubts(wording: Wording, strategy: Strategy, validation: Validation) -> str:
    """The turn after an answer that was not read for sure. It says at most how the plan fails, as it was read."""
    plan = validation.plan
    hints = [] if validation.fails_unread else told_hints(wording, strategy, validation, None)
    failure = [hint for hint in hints if hint.text != wording.say("feedback.invalid")] or hints
    as_read = [wording.say("feedback.as-read", verdict=hint.text) for hint in failure[:1]]
    return "\n".join([*quoted_doubts(wording, plan), *as_read, *form_to_use(wording, plan)])


def told_hints(wording: Wording, strategy: Strategy, validation: Validation, analysis: Analysis | None) -> list[Hint]:
    """What the strategy says of an invalid list of steps."""
    parts = parts_of(strategy)
    told = [Hint(wording.say("feedback.invalid"))] if "verdict" in parts else []
    if "failure" in parts or "instead" in parts:
        text = _fitted(lambda limit: describe_verdict(wording, validation, "instead" in parts, limit), _FAILURE_WORDS)
        told.append(Hint(text, next(iter(validation.failures), None)))
    if "rules" in parts and validation.failures:
        for rule in repeatedly_broken_rules(wording.task, validation):
            if count_words(text := describe_broken_rule(wording, rule)) <= _room(told):
                told.append(Hint(text))
    if "later-failures" in parts and validation.failures:
        told += _later_failures(wording, validation, _room(told))
    searched = [HINTS[part] for part in parts if part in HINTS]
    if not searched or analysis is None:
        return told
    if unsolvable := [each for each in analysis.findings if isinstance(each, Unsolvable)]:
        # Every other hint would be advice on how to reach a goal that cannot be reached.
        advice = wording.say("feedback.right-answer", answer=wording.say("prompt.no-plan"))
        return [*told, Hint(f"{describe_finding(wording, unsolvable[0])}\n{advice}", unsolvable[0])]
    explained: set[Formula] = set()
    for hint in (hint for part in searched for hint in part(wording, validation, analysis)):
        if explained.isdisjoint(hint.about) and count_words(hint.text) <= _room(told):
            told.append(hint)
            explained.update(hint.about)
    return told


def count_words(text: str) -> int:
    """Chinese has no spaces, and most of its words are two characters long."""
    return len(_WORD.findall(text))


def _room(told: Sequence[Hint]) -> int:
    return MAX_WORDS - _FRAME_WORDS - sum(count_words(hint.text) for hint in told)


def _fitted(sentence: Callable[[int], str], words: int) -> str:
    """The sentence with as many conditions as fit, and at least one."""
    texts = map(sentence, range(MAX_CONDITIONS, 1, -1))
    return next((text for text in texts if count_words(text) <= words), None) or sentence(1)


def _later_failures(wording: Wording, validation: Validation, room: int) -> list[Hint]:
    """As many as fit, as if each step had run; then how many more there are, and what the goal would still lack."""
    whole = validate(wording.task, validation.plan, keep_going=True)
    later, told = whole.failures[1:], []
    unmet = _fitted(lambda limit: unmet_listing(wording, whole.unmet_goals, limit=limit), room // 3)
    closing = wording.say("feedback.even-so", unmet=unmet) if unmet else ""
    room -= count_words(closing) + count_words(wording.say("feedback.later-failures", count=len(later)))
    closes = closing and room >= 0
    for index, failure in enumerate(later):
        text = describe_failure(wording, failure, limit=2)
        if (room := room - count_words(text)) < 0:
            told.append(Hint(wording.say("feedback.later-failures", count=len(later) - index)))
            break
        told.append(Hint(text, failure))
    return [*told, Hint(closing)] if closes else told
