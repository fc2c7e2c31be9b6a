"""`planloop compare`."""

from argparse import Namespace
from dataclasses import asdict

from planloop.cli.output import Status, diagnostics_data, remark_on, say, say_json
from planloop.modelling.comparison import compare
from planloop.parsing import load_task

_SHOWN = 10


def main(options: Namespace) -> Status:
    task = load_task(options.domain, options.problem, options.phrases)
    found = compare(task, load_task(options.reference_domain, options.reference_problem), options.seconds)
    steps = None if found.witness is None else [step.line for step in found.witness]
    if options.json:
        say_json(
            {
                "same": found.same,
                "message": found.summary,
                "witness": steps,
                "works_in": found.works_in,
                "differences": [asdict(difference) for difference in found.differences],
                "matched": found.matched,
                "diagnostics": diagnostics_data(task.warnings),
            }
        )
    else:
        remark_on(task.warnings)
        say(found.summary)
        for number, step in enumerate(steps or (), start=1):
            say(f"  {number}. {step}")
        if found.differences:
            say("\nWhere the texts differ:")
        for difference in found.differences[:_SHOWN]:
            say(f"  {getattr(options, difference.file)}:{difference.line}: {difference.fault}")
        if len(found.differences) > _SHOWN:
            say(f"  --json lists {len(found.differences) - _SHOWN} more.")
    return Status.DONE if found.same else Status.UNSOLVED
