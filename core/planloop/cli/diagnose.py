"""`planloop diagnose`."""

import textwrap
from argparse import Namespace
from dataclasses import asdict

from planloop.cli.output import Status, diagnostics_data, remark, remark_on, say, say_json
from planloop.cli.validate import plan_in_file
from planloop.modelling import Evidence, Fix, NoPlan, caution, deep_warnings, discrepancy, find_fixes, solvable_fixes
from planloop.modelling.no_plan import explain_no_plan, explain_unreachable_goal
from planloop.parsing import load_task
from planloop.planning.task import Task
from planloop.search import solve

_SHOWN = 3
_NO_FIX = "No likely change to the PDDL was found that would put that right."


def main(options: Namespace) -> Status:
    task, names = load_task(options.domain, options.problem, options.phrases), (options.domain, options.problem)
    works, fails = (tuple(plan_in_file(task, path) for path in paths) for paths in (options.works, options.fails))
    warnings = task.warnings + deep_warnings(task, names, reason=bool(works or fails))
    sound, message, why, fixes = _diagnosis(task, Evidence(works=works, fails=fails))
    if options.json:
        chain, listed = why and [asdict(link) for link in why.links], [_fix_data(fix, names) for fix in fixes]
        diagnostics = diagnostics_data(warnings)
        say_json({"sound": sound, "message": message, "chain": chain, "fixes": listed, "diagnostics": diagnostics})
    elif options.diff and fixes:
        say(fixes[0].diff(names).removesuffix("\n"))
    elif options.diff:
        remark(message if sound else f"{message} {_NO_FIX}")
    else:
        remark_on(warnings)
        say(message)
        if why:
            for link in why.links:
                place = f"  [{getattr(options, link.file)}:{link.line}]" if link.file else ""
                say(f"  {link.text}{place}")
        for number, fix in enumerate(fixes[:_SHOWN], start=1):
            say(f"\n{number}. {fix.summary}" + (f"\n   {fix.reason}" if fix.reason else ""))
            say(textwrap.indent(fix.diff(names, context=1).split("\n", 2)[2].rstrip(), "   "))
        if doubt := caution(task, fixes):
            say(f"\n{doubt}")
        if len(fixes) > _SHOWN:
            say(f"\n--json lists {len(fixes) - _SHOWN} more.")
        if sound is False and not fixes:
            say(_NO_FIX)
    return Status.DONE if sound or fixes else Status.UNSOLVED


def _diagnosis(task: Task, evidence: Evidence) -> tuple[bool | None, str, NoPlan | None, list[Fix]]:
    """Whether the task is sound, a sentence that says so, why it has no plan if it has none, and the fixes."""
    if evidence.plans:
        fixes, found = find_fixes(task, evidence), discrepancy(task, evidence)
        return found is None, found.describe(task) if found else "The task already fits all the evidence.", None, fixes
    if explain_unreachable_goal(task) or (solution := solve(task)).solvable is False:
        return False, "The task has no plan.", explain_no_plan(task), solvable_fixes(task)
    advice = "To find a slip, give plans with --works or --fails."
    return solution.solvable, f"{'The task has a plan.' if solution.solvable else solution.summary} {advice}", None, []


def _fix_data(fix: Fix, names: tuple[str, str]) -> dict[str, object]:
    data = {name: getattr(fix, name) for name in ("summary", "reason", "domain_text", "problem_text")}
    return data | {"changes": [asdict(change) for change in fix.changes], "diff": fix.diff(names)}
