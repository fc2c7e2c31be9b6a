"""`planloop validate`."""

import sys
from argparse import Namespace
from typing import Any

from planloop.cli.output import Status, diagnostics_data, remark, remark_on, say, say_json
from planloop.language import Wording, describe_simultaneous, describe_verdict, wording_of
from planloop.language.english import capped
from planloop.parsing import decode, load_task, read_text
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.reading import read_plan, reading_notes
from planloop.validation import Validation, separated, validate

_MOST_DOUBTS = 20


def main(options: Namespace) -> Status:
    task, validation = validate_files(options)
    verdict = verdict_data(wording_for(task, options), validation)
    if options.json:
        say_json(verdict)
    else:
        remark_on(task.warnings)
        for note in verdict["notes"]:
            remark(note)
        say(verdict["message"])
        if doubts := verdict["doubts"]:
            say("The reading of the plan is in doubt:")
            for doubt in capped(doubts, _MOST_DOUBTS):
                say(f"- {doubt}")
        if verdict.get("separated"):
            say("\n".join(["", *verdict["separated"]]))
    return Status.DONE if validation.valid else Status.UNSOLVED


def validate_files(options: Namespace) -> tuple[Task, Validation]:
    task = load_task(options.domain, options.problem, options.phrases, options.tolerance)
    return task, validate(task, plan_in_file(task, options.plan))


def plan_in_file(task: Task, path: str) -> Plan:
    """The path "-" means standard input."""
    return read_plan(task, decode(sys.stdin.buffer.read()) if path == "-" else read_text(path))


def wording_for(task: Task, options: Namespace) -> Wording:
    """The phrasebook's words if there is one, and otherwise the PDDL that the user wrote."""
    return wording_of(task, "words" if options.phrases else "pddl")


def verdict_data(wording: Wording, validation: Validation) -> dict[str, Any]:
    task = wording.task
    return {
        "valid": validation.valid,
        "feasible": validation.feasible,
        "failed_step": validation.failed_step,
        "cost": validation.cost,
        "message": describe_verdict(wording, validation),
        "plan": [str(step) for step in validation.plan],
        "doubts": list(validation.plan.doubts),
        "unreadable": validation.plan.kind == "missing" or validation.fails_unread,
        "diagnostics": diagnostics_data(task.warnings),
        "notes": [*reading_notes(validation.plan), *describe_simultaneous(wording, validation)],
    } | (_timing_data(task, validation) if task.temporal else {})


def _timing_data(task: Task, validation: Validation) -> dict[str, Any]:
    """`schedule` has every time and duration filled in. `separated` is the plan with gaps, if it lacks only those."""
    parted = separated(task, validation)
    return {
        "failed_at": validation.failures[0].time if validation.failures else None,
        "makespan": validation.makespan,
        "schedule": [step.line for step in validation.schedule],
        "sequenced": validation.sequenced,
        "separated": None if parted is None else [step.line for step in parted],
        "tolerance": task.tolerance,
    }
