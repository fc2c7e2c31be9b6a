"""From the text of a plan file or an answer to a `Plan`, with the record of how it was read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from planloop.errors import InputError
from planloop.language.english import listing
from planloop.planning import CandidatePlan, Doubt, Ignored, Plan, PlanKind, Reading, Span, Standing, Step, Task
from planloop.reading.choice import PlanChooser, StatedPlan
from planloop.reading.document import Document, Section
from planloop.reading.introductions import claim_in, claims_no_plan
from planloop.reading.lexicon import WrittenStep, lexicon_of, plain
from planloop.reading.listings import Form
from planloop.reading.plan_files import FilePlan, read_plan_file

MAX_STEPS = 100_000
MAX_LINES = 500_000
MAX_CHARACTERS = 10_000_000

STANDINGS: Mapping[Standing, str] = {
    "chosen": "read as the plan",
    "draft": "an earlier plan",
    "repeat": "the plan again",
    "counterexample": "shown as a mistake",
    "supposition": "only supposed",
    "alternative": "an alternative",
    "commentary": "a comment on the plan",
    "after-end": "after the plan's end",
}

_REASONS = {
    "marked": "the one between the plan markers was taken",
    "final": "the one that is called final was taken",
    "preferred": "the one that the closing words name was taken",
    "last": "the last was taken",
    "kept": "the later ones were not put forward as the plan",
    "picked": "a person picked this one",
}
_DOUBTS: Mapping[Doubt, str] = {
    "rival": "the text does not say which of its plans it means",
    "reordered": "only the objects' types showed the order of some arguments",
    "joined": "separate lists were joined into one plan",
    "contradicted": "the answer gives steps, but also speaks against them",
    "prose": "the steps were picked out of running text",
}
_MOST_CANDIDATES = 20
_LONGEST_INTRODUCTION = 160
_PARAGRAPH = re.compile(r"[\s`]*+[^\n]++")
_FENCE = re.compile(r"^[ \t]*+```[\w+-]*+[ \t]*+$", re.MULTILINE)


def read_plan(task: Task, text: str, *, pick: Span | None = None) -> Plan:
    """The final plan in a plan file or a model's answer, chosen by form alone: never by the state or the goal.

    `pick` is the span of another of the reading's candidates, to take instead. Raises `InputError` only for a text or
    a plan that is past the limits.
    """
    _check_limit(len(text), MAX_CHARACTERS, "characters")
    clean = plain(text)
    _check_limit(clean.count("\n"), MAX_LINES, "lines")
    plan = _read_file(task, text, clean, pick)
    return _read_answer(task, text, Document(clean), pick) if plan is None else plan


def reading_notes(plan: Plan) -> list[str]:
    """What a person should know about how the plan was read."""
    reading, notes = plan.reading, []
    if len(reading.candidates) > 1 and reading.reason != "only":
        notes.append(f"The text holds {len(reading.candidates)} lists of steps; {_REASONS[reading.reason]}.")
    elif reading.reason == "picked":
        notes.append("A person picked these steps, although the answer says that there is no plan.")
    if reading.reordered:
        steps = f"step{'s' * (len(reading.reordered) > 1)} {listing([*map(str, reading.reordered[:10])])}"
        more = " and others" if reading.reordered[10:] else ""
        notes.append(f"The arguments of {steps}{more} were put in the action's order.")
    if reading.doubts:
        notes.append(f"This reading is doubtful: {'; '.join(_DOUBTS[doubt] for doubt in reading.doubts)}.")
    return notes


def _check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"The plan has more than {limit:,} {things}, which is the limit.")


def _steps(task: Task, text: str, written: Sequence[WrittenStep], spans: Iterable[Span]) -> tuple[Step, ...]:
    _check_limit(len(written), MAX_STEPS, "steps")
    timed = task.temporal
    return tuple(
        Step(step.action, step.args, text[span[0] : span[1]], span, *((step.time, step.duration) if timed else ()))
        for step, span in zip(written, spans, strict=True)
    )


def _read_file(task: Task, text: str, clean: str, pick: Span | None) -> Plan | None:
    """A plan file, perhaps in one code fence. In a fence it may be a model's, so unknown names get a second look."""
    unfenced, fences = _FENCE.subn(lambda fence: " " * len(fence[0]), clean, count=2)
    plans = read_plan_file(unfenced, MAX_STEPS, timed=task.temporal)
    if plans is None:
        return None
    _check_limit(sum(len(plan.steps) for plan in plans), MAX_STEPS, "steps")
    chosen = next((plan for plan in plans[:-1] if _span_of(plan) == pick), plans[-1])
    steps, actions = chosen.steps, task.domain.actions
    if fences and not all(step.action in actions and task.objects.keys() >= {*step.args} for step in steps):
        return None
    if not any(step.action in actions for step in steps) and (kind := claim_in(clean, len(clean))):
        return Plan(kind=kind)
    stamps = [step.time for step in steps if step.time is not None and not task.temporal]
    if len(set(stamps)) == len(steps):
        steps, stamps = tuple(sorted(steps, key=lambda step: step.time or 0)), sorted(stamps)
    plan = Plan(
        _steps(task, text, steps, (step.span for step in steps)), stamps=tuple(stamps) * (len(stamps) == len(steps))
    )
    if len(plans) == 1:
        return plan
    candidates = tuple(
        CandidatePlan(_span_of(each), each.comment, len(each.steps), "chosen" if each is chosen else "draft")
        for each in plans
        if each is chosen or each in plans[-_MOST_CANDIDATES:]
    )
    ignored = tuple(Ignored(_span_of(each), "draft") for each in plans if each is not chosen)
    return replace(plan, ignored=ignored, reading=Reading(candidates, "last" if chosen is plans[-1] else "picked"))


def _span_of(plan: FilePlan) -> Span:
    return plan.steps[0].span[0], plan.steps[-1].span[1]


def _read_answer(task: Task, text: str, document: Document, pick: Span | None) -> Plan:
    chooser = PlanChooser(lexicon_of(task), document)
    chosen, claim = chooser.plan, _claim(document, chooser)
    picked = next((each for each in chooser.stated if document.original(each.span) == pick), None)
    if picked is chosen and claim is None:
        picked = None
    if chosen and (picked or claim):
        chosen.standing = "draft"
        chosen, claim = picked, None if picked else claim
    if chosen:
        chosen.standing = "chosen"
    written = chosen.steps if chosen else []
    steps = _steps(task, text, written, (document.original(step.span) for step in written))
    passed_over = [replace(each, span=document.original(each.span)) for each in _passed_over(document, chooser, chosen)]
    reading = _reading(document, chooser, chosen)
    if picked:
        reading = replace(reading, reason="picked", doubts=())
    return Plan(steps, claim or "steps", _apart([*document.ignored, *passed_over], steps), reading=reading)


def _claim(document: Document, chooser: PlanChooser) -> PlanKind | None:
    """What the answer gives in place of steps, if it gives none or takes them back."""
    text, plan = document.text, chooser.plan
    if plan is None:
        empty = any(_is_empty_plan(text, section) for section in document.sections)
        return claim_in(text, len(text)) or ("steps" if empty else "missing")
    if plan.form == Form.UNMATCHED or plan.cue in ("options", "state", "supposition", "counterexample"):
        return claim_in(text, chooser.end)
    if plan.form != Form.LIST or not plan.steps:
        return "impossible" if claims_no_plan(text, 0, chooser.end, outright=len(plan.steps) > 1) else None
    # What is said right after a variant of the plan is said of that variant.
    start = plan.span[1]
    for each in chooser.stated:
        if each.span[0] > start and (each.standing in ("counterexample", "supposition") or each.varies(plan)):
            if claims_no_plan(text, start, each.span[0], outright=True):
                return "impossible"
            paragraph = _PARAGRAPH.match(text, each.span[1])
            start = paragraph.end() if paragraph else each.span[1]
    return "impossible" if claims_no_plan(text, start, chooser.end, outright=not plan.rejected) else None


def _is_empty_plan(text: str, section: Section) -> bool:
    """Whether nothing but comments stands between a plan's markers."""
    bounded = section.opened_by == "start" and section.closed_by == "end"
    return bounded and read_plan_file(_FENCE.sub("", text[section.start : section.end]), 0) == [FilePlan(())]


def _reading(document: Document, chooser: PlanChooser, chosen: StatedPlan | None) -> Reading:
    lists = [each for each in chooser.stated if each is chosen or each.form >= (Form.LIST if chosen else Form.PROSE)]
    lists = [each for each in lists if each is chosen or each is chooser.plan or not (chosen and each.repeats(chosen))]
    lists = [each for each in lists if each is chosen or each.cue != "options"]
    if chooser.plan and chooser.plan.form and chooser.plan not in lists:
        lists.insert(0, chooser.plan)
    candidates = tuple(
        CandidatePlan(
            document.original(each.span), each.gap.words[-_LONGEST_INTRODUCTION:], len(each.steps), each.standing
        )
        for place, each in enumerate(lists)
        if each is chosen or place >= len(lists) - _MOST_CANDIDATES
    )
    if chosen is None:
        plan = chooser.plan
        stands = plan and plan.form == Form.LIST and plan.steps and chooser.is_sound(plan) and not plan.rejected
        return Reading(candidates, doubts=("contradicted",) if stands else ())
    reordered = tuple(number for number, step in enumerate(chosen.steps, start=1) if step.order != "written")
    doubts: dict[Doubt, bool] = {
        "rival": not chooser.preferred and any(_is_rival(chooser, each, chosen) for each in lists),
        "reordered": any(step.order == "guessed" for step in chosen.steps),
        "joined": chosen.joined,
        "contradicted": chosen.rejected or chosen.cue in ("counterexample", "supposition"),
        "prose": chosen.form == Form.PROSE and chosen.first.kind in ("plain", "heading", "bullet"),
    }
    reading = Reading(reordered=reordered, doubts=tuple(doubt for doubt, holds in doubts.items() if holds))
    if lists == [chosen] and chosen is chooser.plan:
        return replace(reading, candidates=candidates if _claim(document, chooser) else ())
    reading = replace(reading, candidates=candidates, reason="last" if chosen is lists[-1] else "kept")
    if chooser.preferred or chosen.marked:
        return replace(reading, reason="preferred" if chooser.preferred else "marked")
    return replace(reading, reason="final") if chosen.cue == "final" else reading


def _is_rival(chooser: PlanChooser, other: StatedPlan, chosen: StatedPlan) -> bool:
    """Whether another list differs enough to matter, and nothing in the answer rules it out."""
    if other is chosen or other.rejected or other.superseded or 2 * len(other.steps) < len(chosen.steps):
        return False
    if chooser.is_sound(chosen) and not chooser.is_sound(other):
        return False
    if chosen.outranks(other.gap):
        return False
    if other.standing == "draft":
        return chosen.cue != "final" and not chosen.marked and other.cue != "working"
    is_variant = not other.is_within(chosen) and not chooser.is_shorthand(other, chosen)
    return other.standing in ("alternative", "commentary") and is_variant and not chosen.marked


def _passed_over(document: Document, chooser: PlanChooser, chosen: StatedPlan | None) -> list[Ignored]:
    ignored = [
        Ignored(each.span, each.standing if each.standing in ("draft", "repeat", "after-end") else "remark")
        for each in chooser.stated
        if each is not chosen
    ]
    if chosen is None:
        return ignored
    ignored += [Ignored(span, "remark") for span in chosen.remarks] + [
        Ignored(span, "draft") for span in chosen.dropped
    ]
    text, ends = document.text, (each for each in document.sections if each.opened_by in ("end", "task"))
    rest = text[next((each.start for each in ends if each.start >= chosen.span[1]), len(text)) :]
    if rest.strip():
        ignored.append(Ignored((len(text) - len(rest.lstrip()), len(text.rstrip())), "after-end"))
    return ignored


def _apart(ignored: Iterable[Ignored], steps: Sequence[Step]) -> tuple[Ignored, ...]:
    """In the order of the text, and cut so that none overlaps another or a step."""
    taken = sorted((step.span for step in steps if step.span), reverse=True)
    kept = []
    place = 0
    for each in sorted(ignored, key=lambda each: (each.span[0], -each.span[1])):
        start, end = max(place, each.span[0]), each.span[1]
        while start < end:
            while taken and taken[-1][1] <= start:
                taken.pop()
            stop, resume = taken[-1] if taken and taken[-1][0] < end else (end, end)
            if start < stop:
                kept.append(Ignored((start, stop), each.reason))
            start = resume
        place = max(place, end)
    return tuple(kept)
