"""How fast a trace is analysed. Run `python -m benchmarks.reachability`.

Exits 0 if a 30-state trace is at least 10 times faster than Fast Downward's driver called for each state, with the
same distances, and if every state of a 15-block trace has both bounds within 2 s.
"""

import re
import sys
import tempfile
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import fmean

from planloop.parsing import load_task, problem_text
from planloop.planning.plan import Plan
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.processes import run_child
from planloop.search import TaskSearch
from planloop.validation import Validation, validate

DOMAINS = Path(__file__).parents[1] / "domains"
STATES = 30
SPEED_UP = 10
FIRST_BOUNDS_SECONDS = 2


def bundled(domain: str, problem: str) -> Task:
    return load_task(DOMAINS / domain / "domain.pddl", DOMAINS / domain / "problems" / f"{problem}.pddl")


def wander(task: Task) -> Validation:
    """A seeded walk that visits no state twice, so that a cache gains nothing."""
    random, world = Random(0), World(task)
    walks = [(Plan(), [world.state()])]
    while len(walks[-1][1]) < STATES:
        plan, states = walks.pop()
        steps = World(task, states[-1]).applicable_steps()
        for step in random.sample(steps, len(steps)):
            world = World(task, states[-1])
            world.apply(step)
            if world.state() not in states:
                walks.append((Plan((*plan, step)), [*states, world.state()]))
    return validate(task, walks[-1][0])


def driver_distance(driver: Path, task: Task, state: State) -> int:
    """The usual way: write a problem that starts in the state, and have it translated and solved."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "domain.pddl").write_text(task.source.domain, encoding="utf-8")
        (folder / "problem.pddl").write_text(problem_text(replace(task.problem, init=tuple(state))), encoding="utf-8")
        command = [sys.executable, str(driver), "domain.pddl", "problem.pddl", "--search", "astar(lmcut())"]
        output = run_child(command, seconds=600, cwd=folder).output
    cost = re.search(r"Plan cost: (\d+)", output)
    if cost is None:
        raise SystemExit(f"Fast Downward's driver found no plan:\n{output}")
    return int(cost[1])


def beats_driver(driver: Path, domain: str, problem: str) -> bool:
    task = bundled(domain, problem)
    validation = wander(task)
    began = time.perf_counter()
    distances = TaskSearch(task).reachability(validation.states, 60)
    ours = time.perf_counter() - began
    began = time.perf_counter()
    expected = [driver_distance(driver, task, state) for state in validation.states]
    theirs = time.perf_counter() - began
    same = [(found.lower, found.upper) for found in distances] == [(cost, cost) for cost in expected]
    print(
        f"{domain}/{problem}, {STATES} states: {ours:.2f} s against the driver's {theirs:.2f} s, "
        f"{theirs / ours:.0f} times faster; distances {'agree' if same else 'DIFFER'}"
    )
    return same and theirs >= SPEED_UP * ours


def bounds_arrive() -> bool:
    task = bundled("blocksworld", "08-fifteen-blocks")
    states = wander(task).states
    began = time.perf_counter()
    found = TaskSearch(task).reachability(states, 0.75 * FIRST_BOUNDS_SECONDS)
    seconds = time.perf_counter() - began
    bounds = [(entry.lower, entry.upper) for entry in found if entry.upper is not None and entry.lower > 1]
    means = " to ".join(f"{fmean(side):.1f}" for side in zip(*bounds, strict=True))
    print(f"15 blocks: {len(bounds)} of {STATES} states have both bounds after {seconds:.2f} s, on average {means}")
    return len(bounds) == STATES and seconds <= FIRST_BOUNDS_SECONDS


def main() -> int:
    package = find_spec("up_fast_downward")
    if package is None or package.origin is None:
        raise SystemExit("This benchmark compares with Fast Downward: install up-fast-downward.")
    driver = Path(package.origin).parent / "downward" / "fast-downward.py"
    results = [
        beats_driver(driver, "blocksworld", "05-swap-bases"),
        beats_driver(driver, "blocksworld", "06-seven-blocks"),
        bounds_arrive(),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
