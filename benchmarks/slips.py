"""How well slips in PDDL are found, on slips that are planted here and on a collection of them.

    python -m benchmarks.slips planted [CASES] [--numbers] [--slips 2] [--step-only]
    python -m benchmarks.slips no-plan CASES
    python -m benchmarks.slips warnings CASES

CASES is a file of JSON lines, whose paths are relative to it. Each has a `domain` and a `problem`. For `planted` it
also has `plans`, and the bundled problems are the default; for `no-plan` it has `true_domain` and `true_problem`.
"""

import argparse
import json
import random
import re
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from planloop.bundled import bundled_problems
from planloop.modelling import (
    Evidence,
    deep_warnings,
    discrepancy,
    explain_no_plan,
    find_fixes,
    solvable_fixes,
)
from planloop.modelling.fixes import Fix, written
from planloop.modelling.patches import INIT, Patch, PatchSite, atom_of, conditions_of, effect_sites
from planloop.modelling.ranking import Proposal
from planloop.modelling.variants import variants
from planloop.parsing import load_task, parse_task
from planloop.parsing.lint import lint
from planloop.planning.effects import Add, Delete, Update
from planloop.planning.expressions import NumericError
from planloop.planning.formulas import EQUALS, Comparison, conjuncts
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.reading import read_plan
from planloop.search import solve
from planloop.validation import validate

_LARGEST_TEXT = 30_000
_TRIES = 40


class PlantedSlip(NamedTuple):
    family: str
    kind: str
    truth: Task
    task: Task
    evidence: Evidence


def meaning(task: Task) -> object:
    """What is left of a task when the order of its literals is forgotten."""
    actions = {name: ({*conjuncts(each.precondition)}, {*each.effects}) for name, each in task.domain.actions.items()}
    return actions, {*task.problem.init}, dict(task.problem.values), {*conjuncts(task.goal)}


def possible_slips(task: Task, plan: Plan) -> dict[str, list[Patch]]:
    """By kind, the ways to spoil one literal of an action that the plan uses, or of the initial state."""
    slips = defaultdict(
        list, {"missing-initial-fact": [Patch("superfluous", PatchSite(INIT), f, None) for f in task.problem.init]}
    )
    for name in dict.fromkeys(step.action for step in plan):
        action = task.domain.actions[name]
        leaves = [each for each in conditions_of(task, name) if each[1] in set[object](conjuncts(action.precondition))]
        leaves += [(site, effect) for site, effects in effect_sites(action) for effect in effects if not site.within]
        for site, leaf in leaves:
            missing = "add" if isinstance(leaf, Add) else "delete" if isinstance(leaf, Delete) else "precondition"
            for patch in variants(task, site, leaf) if (atom := atom_of(leaf)) and atom.predicate != EQUALS else ():
                if patch.kind != "wrong-object":
                    slips[patch.kind if patch.new else f"missing-{missing}"].append(patch)
    return slips


def possible_numeric_slips(task: Task, plan: Plan) -> dict[str, list[Patch]]:
    """By kind, the ways to spoil one comparison or update of an action that the plan uses."""
    slips = defaultdict(list)
    for name in dict.fromkeys(step.action for step in plan):
        effects = [(site, effect) for site, effects in effect_sites(task.domain.actions[name]) for effect in effects]
        for site, leaf in (*conditions_of(task, name), *effects):
            what = "update" if isinstance(leaf, Update) else "precondition"
            for patch in variants(task, site, leaf) if isinstance(leaf, Comparison | Update) else ():
                slips[f"{patch.kind} {what}" if patch.new else f"missing-{what}"].append(patch)
    return slips


def impossible_steps(truth: Task, task: Task, plan: Plan, chance: random.Random) -> Plan | None:
    """A random walk from somewhere on the plan, whose last step only the spoilt task allows."""
    for _ in range(_TRIES // 4):
        steps, worlds = list(plan.steps[: chance.randrange(len(plan))]), (World(truth), World(task))
        taken = 0
        for _ in range(5):
            for step in steps[taken:]:
                for world in worlds:
                    world.apply(step)
            taken, allowed = len(steps), worlds[1].applicable_steps()
            if wrong := [step for step in allowed if not worlds[0].allows(step)]:
                return Plan((*steps, chance.choice(wrong)))
            steps += chance.sample(allowed, min(1, len(allowed)))
    return None


def plant(family: str, truth: Task, plan: Plan, count: int, seed: int, numbers: bool = False) -> Iterator[PlantedSlip]:
    """One case of each kind, with `count` slips that each show in the evidence."""
    chance = random.Random(f"{family} {seed}")
    slips = (possible_numeric_slips if numbers else possible_slips)(truth, plan)
    for kind in sorted(slips):
        patches, fails = [], []
        for each_kind in [kind, *chance.sample(sorted(slips.keys() - {kind}), count - 1)]:
            for patch in chance.sample(slips[each_kind], min(_TRIES, len(slips[each_kind]))):
                spoilt = patch.applied(truth)
                if validate(spoilt, plan).valid == (each_kind in ("missing-delete", "missing-precondition")):
                    walk = None
                    # A random step may read a value that the problem does not give.
                    with suppress(NumericError):
                        walk = impossible_steps(truth, spoilt, plan, chance) if validate(spoilt, plan).valid else Plan()
                    if walk is not None:
                        patches.append(patch)
                        fails += [walk] if walk else []
                        break
        if len({(each.site, each.old) for each in patches}) == count:
            evidence = Evidence(works=(plan,), fails=tuple(fails))
            made = written(truth, Proposal((tuple(patches),), truth))
            if made and discrepancy(spoilt := parse_task(made.source), evidence):
                yield PlantedSlip(family, kind, truth, spoilt, evidence)


def solved_tasks(cases: Path | None) -> Iterator[tuple[str, Task, Plan]]:
    """A task and a plan for each family. Those with rules, time or very long texts take too long to try in bulk."""
    if cases is None:
        tasks = {
            name.split("/")[0]: parse_task(each.source) for name, each in bundled_problems().items() if "/02" in name
        }
        found = [(name, task, solve(task).plan) for name, task in tasks.items()]
    else:
        found = []
        for case in read_cases(cases):
            task, plans = task_of(cases, case), [each["plan"] for each in case["plans"] if each.get("valid")]
            plan = read_plan(task, "\n".join(plans[0])) if plans else None
            found.append((re.split(r"[-/0]", case["domain"])[0], task, plan))
    for family, task, plan in found:
        small = len(task.source.domain + task.source.problem) < _LARGEST_TEXT
        if plan and 4 <= len(plan) <= 90 and small and not task.temporal and not task.domain.axioms:
            yield family, task, plan


def step_only(slip: PlantedSlip) -> Evidence:
    """What one click in the app says: that one step should work, or should not."""
    (plan,), fails = slip.evidence.works, slip.evidence.fails
    failed = validate(slip.task, plan).failed_step or len(plan) + 1
    return Evidence(fails=fails) if fails else Evidence.should_work(plan.steps[:failed], failed)


def rank_of(truth: Task, fixes: Sequence[Fix]) -> int | None:
    return next((n for n, fix in enumerate(fixes[:3], 1) if meaning(parse_task(fix.source)) == meaning(truth)), None)


def shares(ranks: Sequence[int | None]) -> str:
    first, three = (sum(rank is not None and rank <= top for rank in ranks) / len(ranks) for top in (1, 3))
    return f"{len(ranks)} cases; true fix first {first:.0%}, among three {three:.0%}"


def planted(options: argparse.Namespace) -> None:
    tasks = solved_tasks(options.cases)
    slips = [slip for each in tasks for slip in plant(*each, options.slips, options.seed, options.numbers)]
    print(f"{len({slip.family for slip in slips})} families")
    ranks, seconds = defaultdict(list), []
    for slip in slips:
        began = time.process_time()
        fixes = find_fixes(slip.task, step_only(slip) if options.step_only else slip.evidence)
        seconds.append(time.process_time() - began)
        ranks[slip.kind].append(rank := rank_of(slip.truth, fixes))
        if rank != 1:
            print(f"{slip.family}, {slip.kind}: rank {rank}; first: {fixes[0].summary if fixes else 'none'}")
    for kind, each in ranks.items():
        print(f"{kind}: {shares(each)}")
    every = [rank for each in ranks.values() for rank in each]
    print(f"{shares(every)}; median {statistics.median(seconds):.2f} s of processor time, longest {max(seconds):.1f} s")


def no_plan(options: argparse.Namespace) -> None:
    ranks, seconds, offered = [], [], 0
    for case in read_cases(options.cases):
        task = task_of(options.cases, case)
        if case.get("fails") or solve(task, seconds=5).solvable is not False:
            continue
        began = time.monotonic()
        why, fixes = explain_no_plan(task), solvable_fixes(task)
        seconds.append(time.monotonic() - began)
        offered += bool(fixes)
        ranks.append(rank_of(task_of(options.cases, case, "true_"), fixes))
        print(f"{case['domain']} {case['problem']}: rank {ranks[-1]}. {why.summary}", flush=True)
    print(f"{shares(ranks)}; some fix for {offered}; median {statistics.median(seconds):.1f} s")


def warnings(options: argparse.Namespace) -> None:
    counts, warned, cases = Counter[str](), 0, read_cases(options.cases)
    for case in cases:
        task = task_of(options.cases, case)
        causes = [cause for _, cause in lint(task)] + [each.cause for each in deep_warnings(task)]
        counts.update(re.sub(r"'[^']*'", "X", re.split(r"[.:,]| that ", cause)[0]) for cause in causes)
        warned += bool(causes)
    for kind, count in counts.most_common():
        print(f"{count:4} {kind}")
    print(f"{counts.total()} warnings on {warned} of {len(cases)} tasks")


def read_cases(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def task_of(cases: Path, case: dict[str, Any], prefix: str = "") -> Task:
    return load_task(cases.parent / case[f"{prefix}domain"], cases.parent / case[f"{prefix}problem"])


def main() -> None:
    measures = {"planted": planted, "no-plan": no_plan, "warnings": warnings}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("cases", type=Path, nargs="?")
    parser.add_argument("--slips", type=int, choices=(1, 2), default=1, help="how many to plant at once")
    parser.add_argument("--numbers", action="store_true", help="plant slips in comparisons and updates, not in facts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--step-only", action="store_true", help="give only the evidence of one click in the app")
    options = parser.parse_args()
    if options.cases is None and options.measure != "planted":
        parser.error(f"{options.measure} needs CASES")
    measures[options.measure](options)


if __name__ == "__main__":
    main()
