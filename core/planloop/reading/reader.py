"""From the text of a plan file or an answer to a `Plan`, with the record of how it was read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from planloop.language.english import listing
from planloop.planning.plan import (
    CandidatePlan,
    Doubt,
    DoubtfulLine,
    Ignored,
    Plan,
    PlanKind,
    Reading,
    Reason,
    Span,
    Standing,
)
from planloop.planning.task import Task
from planloop.reading.audit import audit
from planloop.reading.choice import ASIDES, Candidate, candidates_in
from planloop.reading.document import Document
from planloop.reading.introductions import Gap, claim_in, claims_no_plan, gives_up
from planloop.reading.lexicon import lexicon_of
from planloop.reading.listings import Answer
from planloop.reading.plan_files import MAX_CHARACTERS, MAX_LINES, MAX_STEPS, check_limit, read_plan_file
from planloop.reading.words import plain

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
_MOST_CANDIDATES = 20


def read_plan(task: Task, text: str, *, pick: Span | None = None) -> Plan:
    """The final plan in a plan file or a model's answer, chosen by form alone: never by the state or the goal.

    `pick` is the span of another of the reading's candidates, to take instead. Raises `InputError` only for a text or
    a plan that is past the limits.
    """
    check_limit(len(text), MAX_CHARACTERS, "characters")
    clean = plain(text)
    check_limit(clean.count("\n"), MAX_LINES, "lines")
    plan = read_plan_file(task, text, clean)
    return _read_answer(task, text, Document(clean), pick) if plan is None else plan


def reading_notes(plan: Plan) -> list[str]:
    """What a person may like to know about how the plan was read, beside `plan.doubts`."""
    reading, notes = plan.reading, []
    if len(reading.candidates) > 1 and reading.reason != "only":
        notes.append(f"The text holds {len(reading.candidates)} lists of steps; {_REASONS[reading.reason]}.")
    elif reading.reason == "picked":
        notes.append("A person picked these steps, although the answer says that there is no plan.")
    if reading.reordered:
        steps = f"step{'s' * (len(reading.reordered) > 1)} {listing([*map(str, reading.reordered[:10])])}"
        more = " and others" if reading.reordered[10:] else ""
        notes.append(f"The arguments of {steps}{more} were put in the action's order.")
    return notes


def _read_answer(task: Task, text: str, document: Document, pick: Span | None) -> Plan:
    answer = Answer(lexicon_of(task), document)
    candidates = candidates_in(answer)
    if not candidates:
        return Plan((), claim_in(answer.text) or "missing", tuple(document.ignored))
    best = max(reversed(candidates), key=lambda each: each.score)
    claim = _claim(answer, best, candidates)
    picked = _picked(document, candidates, pick, None if claim else best) if pick else None
    chosen = picked or (None if claim else best)
    doubts = () if picked else tuple(_doubts(answer, best, claim, candidates))
    reading = replace(_choice(document, candidates, chosen, "picked" if picked else None), doubts=doubts)
    if chosen is None:
        return Plan((), claim or "missing", tuple(document.ignored), reading)
    written, doubted = audit(answer, chosen, candidates)
    check_limit(len(written), MAX_STEPS, "steps")
    steps = tuple(step.at(document.original(step.span)).as_step(text, task.temporal) for step in written)
    lines = (
        DoubtfulLine(kind, text[slice(*document.original(span))].strip(), answer.lexicon.objects.get(word, word))
        for span, kind, word in sorted(set(doubted))
    )
    reordered = tuple(number for number, step in enumerate(written, start=1) if step.reordered)
    reading = replace(reading, reordered=reordered, lines=tuple(lines))
    ignored = (replace(each, span=document.original(each.span)) for each in _ignored(document, candidates, chosen))
    return Plan(steps, "steps", (*document.ignored, *ignored), reading)


def _picked(document: Document, candidates: list[Candidate], pick: Span, own: Candidate | None) -> Candidate | None:
    """The list that a person picked in place of the reader's `own` choice.

    A pick that an earlier release stored may begin or end a little elsewhere, so half of it must match.
    """
    for each in candidates:
        start, end = document.original(each.span)
        shared = min(end, pick[1]) - max(start, pick[0])
        if each is not own and each.steps and 2 * shared > max(end - start, pick[1] - pick[0]):
            return each
    return None


def _claim(answer: Answer, best: Candidate, candidates: list[Candidate]) -> PlanKind | None:
    """What the answer gives in place of steps, if it has no real list of them or takes it back."""
    is_marked = "marked" in best.traits
    text = answer.text[best.section.start : best.section.end] if is_marked else answer.text[: answer.end]
    if not best.steps:
        # Empty JSON is the empty plan, but empty markers are none.
        return claim_in(text) or (None if best.entries[0].declared else claim_in(answer.text) or "missing")
    if best.traits & ASIDES or ("unread" in best.traits and len(best.steps) == 1):
        return claim_in(text)
    if best.traits & {"prose", "unread"}:
        return "impossible" if claims_no_plan(text, outright=len(best.steps) > 1) else None
    return _taken_back(answer, best, candidates, best.section.end if is_marked else answer.end)


def _taken_back(answer: Answer, plan: Candidate, candidates: list[Candidate], end: int) -> PlanKind | None:
    """The words after the plan may say that there is none, or give up. What follows an aside is said of that."""
    end = min([end, *(each.span[0] for each in candidates if each.span > plan.span and each.traits & ASIDES)])
    after = answer.text[plan.span[1] : end]
    if claims_no_plan(after, outright="rejected" not in plan.traits):
        return "impossible"
    return "missing" if gives_up(after) else None


def _doubts(answer: Answer, best: Candidate, claim: PlanKind | None, candidates: list[Candidate]) -> Iterator[Doubt]:
    """The doubts about the choice of list."""
    is_disowned = bool(best.traits & (ASIDES | {"rejected", "superseded", "check"}))
    has_rival = any(each.is_rival_of(best) for each in candidates)
    if claim:
        if best.steps and not is_disowned and not best.traits & {"prose", "unsound"}:
            yield "contradicted"
        elif has_rival and not best.steps:
            yield "rival"
        return
    # A few steps that correct another list ("Step 3 should be: …") may be meant as a part of it.
    is_patch = best.gap.amends_a_step and any(len(each.steps) >= 2 * len(best.steps) > 0 for each in candidates)
    if has_rival or is_patch:
        yield "rival"
    if best.joined:
        yield "joined"
    is_taken_back = "marked" in best.traits and _taken_back(answer, best, candidates, answer.end)
    if is_disowned or is_taken_back or Gap(answer.text, best.span[1], answer.end).amends_a_step:
        yield "contradicted"
    if "prose" in best.traits:
        yield "prose"


def _choice(
    document: Document, candidates: list[Candidate], chosen: Candidate | None, reason: Reason | None
) -> Reading:
    """The lists that a person might take instead, and why this one was taken, if no `reason` is given."""
    junk = {"options", "unread", *(["prose"] if chosen else [])}
    others = [each for each in candidates if each.steps and not each.traits & junk]
    others = [each for each in others if not (chosen and each.repeats(chosen))][-_MOST_CANDIDATES:]
    if not (others or reason):
        return Reading()
    lists = sorted([*others, chosen] if chosen else others, key=lambda each: each.span)
    if chosen and not reason:
        by_place: Reason = "last" if chosen is lists[-1] else "kept"
        reason = "marked" if "marked" in chosen.traits else "final" if "final" in chosen.traits else by_place
    shown = (CandidatePlan(document.original(c.span), c.gap.words, len(c.steps), c.standing(chosen)) for c in lists)
    return Reading(tuple(shown), reason or "only")


def _ignored(document: Document, candidates: list[Candidate], chosen: Candidate) -> Iterator[Ignored]:
    if chosen.steps:
        yield from (Ignored((e.line.start, e.line.end), "remark") for e in chosen.entries if not e.read.steps)
    yield from (Ignored(span, "draft") for span in chosen.dropped)
    yield from (Ignored(each.span, "repeat") for each in candidates if each.steps and each.standing(chosen) == "repeat")
    text, ends = document.text, (each for each in document.sections if each.opened_by in ("end", "task"))
    rest = text[next((each.start for each in ends if each.start >= chosen.span[1]), len(text)) :]
    if rest.strip():
        yield Ignored((len(text) - len(rest.lstrip()), len(text.rstrip())), "after-end")
