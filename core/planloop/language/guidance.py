"""The `guided` strategy's turn: where the kept steps have led, and what can be done from there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planloop.language.answers import quoted_doubts
from planloop.language.choices import Style
from planloop.language.verdicts import describe_fault, quoted_step
from planloop.language.wording import Wording, answer_wording
from planloop.planning.formulas import conjuncts
from planloop.planning.plan import Step
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.validation import Validation

MAX_LEGAL_STEPS = 30
"""The legal actions that one turn lists."""

_MAX_KEPT = 6
_MAX_TRIED = 8
_MAX_FACTS = 200


@dataclass(frozen=True)
class Guidance:
    """The steps kept, the state after them, and its legal steps: those `tried` there in vain, and those `offered`."""

    kept: tuple[Step, ...]
    state: State
    offered: tuple[Step, ...]
    tried: tuple[Step, ...]
    reaches_goal: bool


def write_guidance(task: Task, style: Style, validation: Validation, guidance: Guidance, repeats: int | None) -> str:
    """Asks only for the steps that remain after the kept ones. `validation` is the verdict on the last answer.

    It is short, because small models read slowly: only facts that can change are given, and never in two forms.
    """
    wording, state = answer_wording(task, style), guidance.state
    language, say, joined = wording.language, wording.say, wording.say("feedback.semicolon").join
    facts = [wording.fact(fact) for fact in state if fact.predicate not in task.static_predicates]
    facts += [wording.value(term, value) for term, value in sorted(task.without_counters(state).values.items())]
    lines = [
        *_what_went_wrong(wording, validation, state, repeats),
        _progress(wording, guidance.kept),
        say("feedback.guided-now", facts=joined(language.capped(facts, _MAX_FACTS)) or say("feedback.guided-nothing")),
        say("feedback.guided-goal", goals=joined(map(wording.formula, conjuncts(task.goal)))),
        say("feedback.guided-possible" if guidance.offered else "feedback.guided-stuck"),
        *(f"- {text}" for text in language.capped([wording.step(step) for step in guidance.offered], MAX_LEGAL_STEPS)),
    ]
    if guidance.tried:
        in_vain = language.capped([quoted_step(wording, step) for step in guidance.tried], _MAX_TRIED)
        lines.append(say("feedback.guided-tried", steps=language.listing(in_vain)))
    return "\n".join([*lines, say("feedback.guided-ask")])


def _what_went_wrong(wording: Wording, validation: Validation, state: State, repeats: int | None) -> Iterator[str]:
    """Sentences on the last answer. Why a step failed is told only if it failed in the state that is shown next."""
    yield from quoted_doubts(wording, validation.plan)
    if validation.plan.kind != "steps":
        yield wording.say("feedback.guided-no-steps")
    elif not validation.failures:
        yield wording.say("feedback.guided-short")
    elif validation.fails_unread:
        yield wording.say("feedback.guided-forms")
    elif validation.states[validation.failures[0].state] == state:
        yield describe_fault(wording, validation.failures[0].step, validation.failures[0].fault)
    else:
        yield wording.say("feedback.guided-failed")
    if repeats is not None:
        yield wording.say("feedback.guided-repeated", attempt=repeats)


def _progress(wording: Wording, kept: Sequence[Step]) -> str:
    if not kept:
        return wording.say("feedback.guided-start")
    hidden = len(kept) - _MAX_KEPT if len(kept) > _MAX_KEPT + 1 else 0
    steps = [wording.say("feedback.guided-earlier", count=hidden)] if hidden else []
    steps += map(wording.step, kept[hidden:])
    return wording.say("feedback.guided-done", steps=wording.say("feedback.semicolon").join(steps))
