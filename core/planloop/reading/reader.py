"""From the text of a plan file or an answer to a `Plan`, with the record of how it was read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from planloop.language.english import listing
from planloop.planning import (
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
    Step,
    Task,
)
from planloop.reading.audit import Audit, audit
from planloop.reading.choice import ASIDES, Candidate, best_of, candidates_in
from planloop.reading.document import Document
from planloop.reading.introductions import Gap, claim_in, claims_no_plan, gives_up
from planloop.reading.lexicon import WrittenStep, lexicon_of
from planloop.reading.lines import COUNT
from planloop.reading.listings import AnswerReader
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
_COMMENTED = re.compile(r"^[^;\n]*+(?<=[)\] ]);(.{1,30}+)$", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*+```[\w+-]*+[ \t]*+$", re.MULTILINE)


def read_plan(task: Task, text: str, *, pick: Span | None = None) -> Plan:
    """The final plan in a plan file or a model's answer, chosen by form alone: never by the state or the goal.

    `pick` is the span of another of the reading's candidates, to take instead. Raises `InputError` only for a text or
    a plan that is past the limits.
    """
    check_limit(len(text), MAX_CHARACTERS, "characters")
    clean = plain(text)
    check_limit(clean.count("\n"), MAX_LINES, "lines")
    plan = _read_file(task, text, clean)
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


def _steps(task: Task, text: str, written: Sequence[WrittenStep]) -> tuple[Step, ...]:
    check_limit(len(written), MAX_STEPS, "steps")
    if task.temporal:
        return tuple(Step(s.action, s.args, text[slice(*s.span)], s.span, s.time, s.duration) for s in written)
    return tuple(Step(step.action, step.args, text[slice(*step.span)], step.span) for step in written)


def _read_file(task: Task, text: str, clean: str) -> Plan | None:
    """A plan file, perhaps in one code fence. In a fence it may be a model's, so unknown names get a second look."""
    unfenced, fences = _FENCE.subn(lambda fence: " " * len(fence[0]), clean, count=2)
    steps, actions = read_plan_file(unfenced, timed=task.temporal), task.domain.actions
    if steps is None or (fences and not all(map(lexicon_of(task).is_sound, steps))):
        return None
    if any(step.action not in actions and COUNT.search(clean[slice(*step.span)]) for step in steps):
        return None
    if not any(step.action in actions for step in steps) and (kind := claim_in(clean, 0, len(clean))):
        return Plan(kind=kind)
    stamps = [step.time for step in steps if step.time is not None and not task.temporal]
    if len(set(stamps)) == len(steps):
        steps, stamps = sorted(steps, key=lambda step: step.time or 0), sorted(stamps)
    # A comment changes nothing in a plan file, but "(fill east) ; x3" is worth a word.
    counts = tuple(
        DoubtfulLine("count", each[0].strip()) for each in _COMMENTED.finditer(clean) if COUNT.search(each[1])
    )
    stamped = tuple(stamps) if len(stamps) == len(steps) else ()
    return Plan(_steps(task, text, steps), reading=Reading(lines=counts), stamps=stamped)


def _is_picked(span: Span, pick: Span | None) -> bool:
    """A pick that an earlier release stored may begin or end a little elsewhere, so most of it need only agree."""
    shared = min(span[1], pick[1]) - max(span[0], pick[0]) if pick else 0
    return pick is not None and 2 * shared > max(span[1] - span[0], pick[1] - pick[0])


def _read_answer(task: Task, text: str, document: Document, pick: Span | None) -> Plan:
    answer = AnswerReader(lexicon_of(task), document)
    candidates, end = candidates_in(answer, document.sections)
    best = best_of(candidates)
    claim = _claim(document.text, best, candidates, end)
    chosen = None if claim else best
    reading = Reading(doubts=_doubts(document.text, best, claim, candidates, end))
    for each in candidates:
        if each is not chosen and each.steps and _is_picked(document.original(each.span), pick):
            chosen, claim, reading = each, None, Reading(reason="picked")
    found = audit(answer, chosen, candidates) if chosen else Audit()
    steps = _steps(task, text, [step.at(document.original(step.span)) for step in found.steps])
    called = answer.lexicon.objects
    lines = sorted({(document.original(span), kind, called.get(word, word)) for kind, span, word in found.doubts})
    reading = replace(
        _with_candidates(reading, document, candidates, chosen),
        reordered=tuple(number for number, step in enumerate(found.steps, start=1) if step.reordered),
        lines=tuple(DoubtfulLine(kind, text[slice(*span)].strip(), word) for span, kind, word in lines),
    )
    left_out = _ignored(document, candidates, chosen, found)
    ignored = (replace(each, span=document.original(each.span)) for each in left_out)
    return Plan(steps, claim or "steps", (*document.ignored, *ignored), reading=reading)


def _claim(text: str, best: Candidate | None, candidates: list[Candidate], end: int) -> PlanKind | None:
    """What the answer gives in place of steps, if it gives none or takes them back."""
    if best is None:
        return claim_in(text, 0, len(text)) or "missing"
    start, end = (best.section.start, best.section.end) if "marked" in best.traits else (0, end)
    if not best.steps:
        # Empty JSON is the empty plan, but empty markers are none.
        otherwise: PlanKind | None = None if best.entries[0].declared else "missing"
        return claim_in(text, start, end) or (otherwise and claim_in(text, 0, len(text))) or otherwise
    if best.traits & ASIDES or ("unread" in best.traits and len(best.steps) == 1):
        return claim_in(text, start, end)
    if best.traits & {"prose", "unread"}:
        return "impossible" if claims_no_plan(text, start, end, outright=len(best.steps) > 1) else None
    return _taken_back(text, best, candidates, end)


def _taken_back(text: str, plan: Candidate, candidates: list[Candidate], end: int) -> PlanKind | None:
    """The words after the plan may say that there is none, or give up. What follows a variant is said of that."""
    end = min([end, *(each.span[0] for each in candidates if each.span > plan.span and each.traits & ASIDES)])
    if claims_no_plan(text, plan.span[1], end, outright="rejected" not in plan.traits):
        return "impossible"
    return "missing" if gives_up(text, plan.span[1], end) else None


def _doubts(
    text: str, best: Candidate | None, claim: PlanKind | None, candidates: list[Candidate], end: int
) -> tuple[Doubt, ...]:
    if best is None:
        return ()
    disowned = bool(best.traits & (ASIDES | {"rejected", "superseded", "check"}))
    rival = any(each.is_rival_of(best) for each in candidates)
    if claim:
        stands = bool(best.steps) and not disowned and not best.traits & {"prose", "unsound"}
        return ("contradicted",) if stands else ("rival",) if rival and not best.steps else ()
    # A correction in words is not applied, and the few steps that it gives may be meant as a part of the earlier list.
    is_amended = Gap.of(text, best.span[1], end).amends_a_step
    is_patch = best.gap.amends_a_step and any(len(each.steps) >= 2 * len(best.steps) > 0 for each in candidates)
    is_taken_back = "marked" in best.traits and _taken_back(text, best, candidates, end) is not None
    holds: dict[Doubt, bool] = {
        "rival": rival or is_patch,
        "joined": best.joined,
        "contradicted": disowned or is_amended or is_taken_back,
        "prose": "prose" in best.traits,
    }
    return tuple(doubt for doubt in holds if holds[doubt])


def _with_candidates(
    reading: Reading, document: Document, candidates: list[Candidate], chosen: Candidate | None
) -> Reading:
    """The reading with the lists that a person might take instead, and with why this one was taken."""
    junk = {"options", "unread", *(["prose"] if chosen else [])}
    others = [each for each in candidates if each.steps and not each.traits & junk]
    others = [each for each in others if not (chosen and each.repeats(chosen))][-_MOST_CANDIDATES:]
    if not others and reading.reason != "picked":
        return reading
    lists = sorted([*others, chosen] if chosen else others, key=lambda each: each.span)
    if chosen and reading.reason != "picked":
        reasons: list[Reason] = ["marked", "final", "last" if chosen is lists[-1] else "kept"]
        reading = replace(reading, reason=next((each for each in reasons if each in chosen.traits), reasons[-1]))
    shown = (
        CandidatePlan(document.original(each.span), each.gap.words, len(each.steps), each.standing(chosen))
        for each in lists
    )
    return replace(reading, candidates=tuple(shown))


def _ignored(document: Document, candidates: list[Candidate], chosen: Candidate | None, found: Audit) -> list[Ignored]:
    if chosen is None:
        return []
    ignored = [Ignored(span, "remark") for span in found.remarks] + [Ignored(span, "draft") for span in chosen.dropped]
    ignored += [Ignored(each.span, "repeat") for each in candidates if each.steps and each.standing(chosen) == "repeat"]
    text, ends = document.text, (each for each in document.sections if each.opened_by in ("end", "task"))
    rest = text[next((each.start for each in ends if each.start >= chosen.span[1]), len(text)) :]
    if rest.strip():
        ignored.append(Ignored((len(text) - len(rest.lstrip()), len(text.rstrip())), "after-end"))
    return ignored
