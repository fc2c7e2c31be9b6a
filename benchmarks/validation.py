"""PlanLoop beside unified-planning on the same generated inputs: parsing, validating, and the whole process.

Run `python -m benchmarks.validation` (needs the "bench" extra; exits 1 if a ratio is below its target).
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import planloop
from planloop.parsing import parse_task
from planloop.planning.task import TaskSource

DOMAIN = """\
(define (domain couriers)
  (:requirements :strips :typing)
  (:types place van parcel)
  (:predicates (road ?from ?to - place) (parked ?v - van ?p - place) (lies ?x - parcel ?p - place)
               (carries ?v - van ?x - parcel) (empty ?v - van))
  (:action drive
    :parameters (?v - van ?from ?to - place)
    :precondition (and (parked ?v ?from) (road ?from ?to))
    :effect (and (not (parked ?v ?from)) (parked ?v ?to)))
  (:action load
    :parameters (?v - van ?x - parcel ?p - place)
    :precondition (and (parked ?v ?p) (lies ?x ?p) (empty ?v))
    :effect (and (not (lies ?x ?p)) (not (empty ?v)) (carries ?v ?x)))
  (:action unload
    :parameters (?v - van ?x - parcel ?p - place)
    :precondition (and (parked ?v ?p) (carries ?v ?x))
    :effect (and (not (carries ?v ?x)) (empty ?v) (lies ?x ?p))))
"""

NUMERIC_DOMAIN = (
    DOMAIN.replace(":typing)", ":typing :numeric-fluents)")
    .replace(
        "  (:action drive",
        "  (:functions (fuel ?v - van) (length ?from ?to - place) (burden ?v - van) (weight ?x - parcel))"
        "\n  (:action drive",
    )
    .replace("(road ?from ?to))", "(road ?from ?to) (>= (fuel ?v) (* 1.5 (length ?from ?to))))")
    .replace("(parked ?v ?to)", "(parked ?v ?to) (decrease (fuel ?v) (* 1.5 (length ?from ?to)))")
    .replace("(lies ?x ?p) (empty ?v))", "(lies ?x ?p) (empty ?v) (<= (+ (burden ?v) (weight ?x)) 10))")
    .replace("(not (empty ?v))", "(not (empty ?v)) (increase (burden ?v) (weight ?x))")
    .replace("(not (carries ?v ?x))", "(not (carries ?v ?x)) (decrease (burden ?v) (weight ?x))")
)
"""The same, but driving burns fuel, and the van has a weight limit."""

RIVAL_PROCESS = """\
import sys
from unified_planning.engines import SequentialPlanValidator
from unified_planning.io import PDDLReader
reader = PDDLReader()
problem = reader.parse_problem(sys.argv[1], sys.argv[2])
result = SequentialPlanValidator().validate(problem, reader.parse_plan(problem, sys.argv[3]))
sys.exit(result.status.name != "VALID")
"""


def problem_text(places: int) -> str:
    """A ring of places with a parcel at each."""
    numbers = range(places)
    facts = "\n".join(
        f"(road p{n} p{(n + 1) % places}) (road p{(n + 1) % places} p{n}) (lies x{n} p{n})" for n in numbers
    )
    return f"""(define (problem ring) (:domain couriers)
(:objects van0 - van {" ".join(f"p{n}" for n in numbers)} - place {" ".join(f"x{n}" for n in numbers)} - parcel)
(:init (parked van0 p0) (empty van0)\n{facts})
(:goal (lies x0 p0)))
"""


def numeric_problem_text(places: int) -> str:
    lengths = " ".join(f"(= (length p{a} p{b}) {1 + a % 3})" for a in range(places) for b in range(places))
    weights = " ".join(f"(= (weight x{n}) {1 + n % 7})" for n in range(places))
    return problem_text(places).replace(
        "(:init", f"(:init (= (fuel van0) 100000) (= (burden van0) 0) {lengths} {weights}"
    )


def plan_text(places: int, steps: int) -> str:
    """A valid plan: the van goes round the ring, loading and unloading each parcel but the first."""
    lines: list[str] = []
    for stop in range(steps):
        here, after = stop % places, (stop + 1) % places
        handling = [f"({action} van0 x{here} p{here})" for action in ("load", "unload")]
        lines += [*(handling if here else ()), f"(drive van0 p{here} p{after})"]
    return "\n".join(lines[:steps])


def seconds(work: Callable[[], object]) -> float:
    """CPU time, that of child processes included, which other load on the machine disturbs little."""

    def used() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    start = used()
    work()
    return used() - start


def compare(label: str, ours: Callable[[], object], theirs: Callable[[], object], target: int) -> bool:
    """The best of five runs of each. They take turns, so that other load on the machine falls on both."""
    rounds = [(seconds(ours), seconds(theirs)) for _ in range(5)]
    mine, rival = min(first for first, _ in rounds), min(second for _, second in rounds)
    print(f"{label:<34}{mine * 1000:>9.1f} ms{rival * 1000:>15.0f} ms{rival / mine:>8.1f}x{target:>7}x", flush=True)
    return rival / mine >= target


def compare_parsing(places: int) -> bool:
    from unified_planning.io import PDDLReader

    problem, serials = problem_text(places), count()
    return compare(
        f"parse {len(DOMAIN + problem) / 1000:.0f} KB",
        # A comment of its own keeps each run from finding the domain in the cache.
        lambda: parse_task(TaskSource(f"; {next(serials)}\n{DOMAIN}", problem)),
        lambda: PDDLReader().parse_problem_string(DOMAIN, problem),
        target=10,
    )


def compare_validation(steps: int, places: int = 20, numeric: bool = False) -> bool:
    """Both keep the trace as the change at each step, from which any state can be read."""
    from unified_planning.engines import SequentialPlanValidator
    from unified_planning.io import PDDLReader

    texts = (NUMERIC_DOMAIN, numeric_problem_text(places)) if numeric else (DOMAIN, problem_text(places))
    task = parse_task(TaskSource(*texts))
    plan = planloop.read_plan(task, plan_text(places, steps))
    reader = PDDLReader()
    rival_task = reader.parse_problem_string(*texts)
    rival_plan = reader.parse_plan_string(rival_task, plan_text(places, steps))

    def ours() -> None:
        result = planloop.validate(task, plan)
        assert result.valid and len(result.states) == steps + 1

    def theirs() -> None:
        result = SequentialPlanValidator().validate(rival_task, rival_plan)
        assert result.status.name == "VALID" and len(result.trace) == steps + 1

    return compare(f"validate {steps:,} {'numeric ' * numeric}steps", ours, theirs, target=20 if numeric else 30)


def compare_processes(steps: int = 200, places: int = 20) -> bool:
    texts = {"domain.pddl": DOMAIN, "problem.pddl": problem_text(places), "plan.txt": plan_text(places, steps)}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            Path(folder, name).write_text(text, encoding="utf-8")

        # Both start from compiled bytecode, as installed packages do. The first run of each writes it.
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(folder, "bytecode"))}

        def run(*arguments: str) -> None:
            subprocess.run(
                [sys.executable, *arguments, *texts], cwd=folder, env=environment, check=True, capture_output=True
            )

        label = f"whole process, {steps} steps"
        return compare(label, lambda: run("-m", "planloop", "validate"), lambda: run("-c", RIVAL_PROCESS), target=4)


def main() -> int:
    print(f"{'':<34}{'PlanLoop':>12}{'unified-planning':>18}{'ratio':>9}{'target':>8}")
    met = [*map(compare_parsing, (20, 400)), *map(compare_validation, (200, 2000))]
    met += [compare_validation(2000, numeric=True), compare_processes()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
