"""`planloop check`."""

from argparse import Namespace

from planloop.cli.output import Status, diagnostics_data, say, say_json
from planloop.modelling import deep_warnings
from planloop.parsing import check, parse_task, read_text
from planloop.planning.task import TaskSource


def main(options: Namespace) -> Status:
    paths = (options.domain, options.problem, options.phrases)
    domain, problem, phrases = (read_text(path) if path else "" for path in paths)
    source = TaskSource(domain, problem, phrases)
    names = (options.domain, options.problem or options.domain, options.phrases or "")
    diagnostics = check(source, names, needs_problem=bool(options.problem))
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    if source.problem.strip() and not errors:
        diagnostics += deep_warnings(parse_task(source, names), names)
    if options.json:
        say_json({"diagnostics": diagnostics_data(diagnostics)})
    else:
        for diagnostic in diagnostics:
            say(diagnostic)
        say(f"Errors: {errors}. Warnings: {len(diagnostics) - errors}." if diagnostics else "No problems found.")
    return Status.BAD_INPUT if errors else Status.DONE
