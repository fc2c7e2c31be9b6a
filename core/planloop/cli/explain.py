"""`planloop explain`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from planloop.cli.output import Status, remark_on, say, say_json
from planloop.cli.validate import validate_files, verdict_data, wording_for
from planloop.diagnosis import Analysis, Edit, aligned, analyse, blamed_causes, blamed_steps
from planloop.language import Wording, describe_cause, describe_verdict
from planloop.language.feedback import SLIPS, Explanation
from planloop.language.findings import (
    describe_claim,
    describe_finding,
    describe_heading,
    describe_landmarks,
    describe_method,
    describe_trend,
)
from planloop.loop import to_data
from planloop.parsing import parse_goal
from planloop.search import search_of
from planloop.validation import Validation

_GOALS_SHOWN = _DOUBTS_SHOWN = 3
_MARKS = {"kept": " ", "inserted": "+", "removed": "-", "moved": "~"}


def main(options: Namespace) -> Status:
    task, validation = validate_files(options)
    goals = [parse_goal(task, goal) for goal in options.goals or ()]
    analysis = analyse(search_of(task), validation, seconds=options.seconds, goals=goals)
    wording = wording_for(task, options)
    why = Explanation(task, validation.plan, wording.style, analysis)
    verdict = verdict_data(wording, validation)
    explanation = [
        *why.plan.doubts[:_DOUBTS_SHOWN],
        *why.rule_summaries,
        *filter(None, [why.repair_summary]),
        *_explain(wording, validation, analysis),
    ]
    if options.json:
        say_json({**verdict, **_repair_data(why), "explanation": explanation, "analysis": to_data(analysis)})
    else:
        remark_on(task.warnings)
        say("\n".join([describe_verdict(wording, validation, instead=True), *explanation, *_diff(wording, why)]))
    return Status.DONE if validation.valid else Status.UNSOLVED


def _repair_data(why: Explanation) -> dict[str, Any]:
    return {
        "summary": why.summary,
        "slip": why.slip,
        "smallest": why.smallest,
        "edits": [_edit_data(edit) for edit in why.edits],
        "repair": None if why.repair is None else [step.line for step in why.repair],
    }


def _edit_data(edit: Edit) -> dict[str, Any]:
    move = {"count": edit.count, "to": edit.to} if edit.kind == "move" else {}
    return {"kind": edit.kind, "step": edit.step, "new": edit.new and edit.new.line, **move}


def _diff(wording: Wording, why: Explanation) -> Iterator[str]:
    """The repair's edits, each with a few steps around it. Numbers are those of the given plan."""
    lines = aligned(why.validation.schedule.steps, why.edits)
    shown = {index + offset for index, line in enumerate(lines) if line.edit for offset in range(-2, 3)}
    if shown:
        yield f"\nThe repair ({SLIPS[why.slip]}):" if why.slip else "\nA valid plan:"
    for index, line in enumerate(lines):
        if index in shown:
            yield f"{_MARKS[line.mark]} {line.old or '':>3}  {wording.timed_step(line.step)}"
        elif index - 1 in shown or (shown and not index):
            yield "       …"


def _explain(wording: Wording, validation: Validation, analysis: Analysis) -> Iterator[str]:
    if validation.plan.kind == "impossible":
        yield describe_claim(analysis.distances[0])
    yield from (describe_cause(wording, cause) for cause in blamed_causes(wording.task, validation, analysis))
    yield from (describe_finding(wording, finding, blamed_steps(analysis)) for finding in analysis.findings)
    if not wording.task.temporal:
        yield describe_trend(wording.task, analysis.distances)
        yield describe_method(analysis.method)
    if analysis.timed_out:
        yield "The clock stopped part of this analysis, so a less busy computer might find more."
    alive = analysis.distances[-1].reachable is not False
    if alive and (landmarks := describe_landmarks(wording, analysis.landmarks, validation.ran)):
        yield landmarks
    if ranking := analysis.ranking:
        if heading := describe_heading(wording, ranking):
            yield heading
        ranked = sorted(zip(ranking.chances[-1], ranking.candidates, strict=True), key=lambda pair: -pair[0])
        for chance, candidate in ranked[:_GOALS_SHOWN]:
            label = " (the task's goal)" if candidate.origin == "true" else ""
            yield f"Likely goal, {chance:.0%}: {wording.formula(candidate.goal)}{label}."
