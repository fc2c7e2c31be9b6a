"""Time and memory of parsing, validating, storing and exporting, at a usual size and at ten times that.

Run `python -m benchmarks.scaling [WORD]` for the cases with that word, or all. It exits 1 if either grows more than
twice as fast as the input, or if analysing a failed answer to a large task takes more than 10 s beyond validating it.
"""

import os
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from itertools import count, pairwise

import planloop
from benchmarks.large_tasks import ground_actions, huge_grid, many_parameters
from planloop.loop import Run, run_to_json
from planloop.parsing import check, parse_task
from planloop.paths import app_folder
from planloop.planning.task import Task, TaskSource
from planloop.validation import find_causes
from planloop.viewer import export_html

Work = Callable[[], object]

DOMAIN = """(define (domain tour) (:predicates (at ?p) (seen ?p) (next ?p ?q))
(:action go :parameters (?p ?q) :precondition (and (at ?p) (next ?p ?q)) :effect (and (not (at ?p)) (at ?q) (seen ?q))))
"""
_serials = count()


def problem_text(places: int) -> str:
    """A line of places, all to be seen."""
    numbers = range(places)
    roads = "\n".join(f"(next p{n} p{n + 1})" for n in numbers)
    goals = "\n".join(f"(seen p{n + 1})" for n in numbers)
    objects = " ".join(f"p{n}" for n in range(places + 1))
    return f"(define (problem line) (:domain tour) (:objects {objects}) (:init (at p0) {roads}) (:goal (and {goals})))"


def plan_text(steps: int) -> str:
    return "\n".join(f"(go p{n} p{n + 1})" for n in range(steps))


def parse_problem(places: int) -> Work:
    source = TaskSource(DOMAIN, problem_text(places))
    return lambda: parse_task(source)


def parse_domain(actions: int) -> Work:
    predicates = " ".join(f"(f{n})" for n in range(actions + 1))
    bodies = "\n".join(
        f"(:action a{n} :precondition (f{n}) :effect (and (not (f{n})) (f{n + 1})))" for n in range(actions)
    )
    text = f"(define (domain ground) (:predicates {predicates})\n{bodies})"
    # A comment of its own keeps each run from finding the domain in the cache.
    return lambda: check(TaskSource(f"; {next(_serials)}\n{text}"))


def diagnose(places: int) -> Work:
    source = TaskSource(DOMAIN, problem_text(places).replace("(next p", "(nxt q"))
    return lambda: check(source)


def read_and_validate(steps: int) -> Work:
    task, text = parse_task(TaskSource(DOMAIN, problem_text(steps))), plan_text(steps)
    return lambda: planloop.validate(task, planloop.read_plan(task, text))


def explain(places: int) -> Work:
    task = parse_task(TaskSource(DOMAIN, problem_text(places)))
    validation = planloop.validate(task, planloop.read_plan(task, plan_text(places // 2)))
    return lambda: find_causes(task, validation)


TOWERS = """(define (domain towers) (:requirements :adl :derived-predicates)
(:predicates (on ?x ?y) (table ?x) (clear ?x) (holding ?x) (empty) (above ?x ?y))
(:action lift :parameters (?x) :precondition (and (clear ?x) (table ?x) (empty))
  :effect (and (holding ?x) (not (clear ?x)) (not (table ?x)) (not (empty))))
(:action lower :parameters (?x) :precondition (holding ?x)
  :effect (and (not (holding ?x)) (clear ?x) (table ?x) (empty)))
(:action stack :parameters (?x ?y) :precondition (and (holding ?x) (clear ?y))
  :effect (and (on ?x ?y) (clear ?x) (empty) (not (holding ?x)) (not (clear ?y))))
(:action unstack :parameters (?x ?y) :precondition (and (on ?x ?y) (clear ?x) (empty))
  :effect (and (holding ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (empty)))))
"""
ABOVE = "(:derived (above ?x ?y) (or (on ?x ?y) (exists (?z) (and (on ?x ?z) (above ?z ?y)))))"

SHIFTS = """(define (domain shifts) (:requirements :durative-actions :numeric-fluents)
(:predicates (lit) (done ?j)) (:functions (worked))
(:durative-action work :parameters (?j) :duration (= ?duration 50) :condition (over all (lit))
  :effect (and (at end (done ?j)) (at end (increase (worked) ?duration)))))
"""


def one_tower(blocks: int, transitive: bool = False) -> tuple[Task, str]:
    """Blocks on the table, and a plan that piles them all up."""
    names = [f"b{n}" for n in range(blocks)]
    facts = " ".join(f"(table {name}) (clear {name})" for name in names)
    goal = f"(above {names[-1]} b0)" if transitive else f"(on {names[-1]} {names[-2]})"
    problem = f"(define (problem one) (:objects {' '.join(names)}) (:init (empty) {facts}) (:goal {goal}))"
    domain = TOWERS.replace("(:action lift", f"{ABOVE}\n(:action lift") if transitive else TOWERS
    plan = "\n".join(f"(lift {upper})\n(stack {upper} {lower})" for lower, upper in pairwise(names))
    return planloop.parse_task(domain, problem), plan


def derive_transitively(facts: int) -> Work:
    """A state holds its derived facts, and a tower of n blocks has n²/2 of them, so they are the size of the job."""
    task, text = one_tower(round((2 * facts) ** 0.5), transitive=True)
    plan = planloop.read_plan(task, text)
    return lambda: planloop.validate(task, plan)


def validate_in_time(steps: int) -> Work:
    """Two hundred steps are under way at any time, and four start together."""
    jobs = " ".join(f"j{n}" for n in range(steps))
    task = planloop.parse_task(
        SHIFTS, f"(define (problem p) (:objects {jobs}) (:init (lit) (= (worked) 0)) (:goal (done j0)))"
    )
    plan = planloop.read_plan(task, "\n".join(f"{n // 4}: (work j{n}) [50]" for n in range(steps)))
    return lambda: planloop.validate(task, plan)


def run_of(task: Task, answer: str) -> Run:
    run = planloop.refine(task, lambda _: answer, "recognizer", 1, save=False)
    assert run.solved
    return run


def export_tower(blocks: int) -> Work:
    run = run_of(*one_tower(blocks))
    # A comment of its own keeps each export from finding its parts in the cache.
    return lambda: export_html(replace(run, task=replace(run.task, domain=f"; {next(_serials)}\n{TOWERS}")))


def store_round(steps: int) -> Work:
    """Gripper, one ball a trip. The memory is that of the round's JSON form."""
    balls = [f"ball{n}" for n in range((steps + 1) // 4)]
    problem = f"""(define (problem p) (:domain gripper) (:objects a b - room {" ".join(balls)} - ball left - gripper)
      (:init (robot-in a) (free left) {" ".join(f"(at {ball} a)" for ball in balls)})
      (:goal (and {" ".join(f"(at {ball} b)" for ball in balls)})))"""
    task = planloop.parse_task((app_folder() / "domains/gripper/domain.pddl").read_text("utf-8"), problem)
    run = run_of(task, "\n".join(f"(pick {x} a left)\n(move a b)\n(drop {x} b left)\n(move b a)" for x in balls))
    return lambda: run_to_json(run)


CASES: list[tuple[str, Callable[[int], Work], int]] = [
    ("parse a problem (places)", parse_problem, 5000),
    ("parse a domain (actions)", parse_domain, 500),
    ("diagnose (wrong facts)", diagnose, 2000),
    ("read and validate (steps)", read_and_validate, 2000),
    ("find causes (goals)", explain, 1000),
    ("validate in time (steps)", validate_in_time, 500),
    ("transitive (derived facts)", derive_transitively, 5000),
    ("export a tower (blocks)", export_tower, 200),
    ("store a round (steps)", store_round, 240),
]


LARGE_TASKS = [
    ("analyse a grid (side)", huge_grid, 65),
    ("analyse ground actions", ground_actions, 4000),
    ("analyse many parameters", many_parameters, 20),
]
MAX_ANALYSIS_SECONDS = 10


def cpu_seconds(work: Work) -> float:
    """Planners that run as child processes count too."""
    start = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - start


def analysis_seconds(domain: str, problem: str, answer: str) -> tuple[float, float]:
    """The CPU seconds of validating the answer, and those that its analysis and feedback then take."""
    task = planloop.parse_task(domain, problem)
    plan = planloop.read_plan(task, answer)
    validating = cpu_seconds(lambda: planloop.validate(task, plan))
    return validating, cpu_seconds(lambda: planloop.feedback(task, plan, "recognizer")) - validating


def measure(work: Work) -> tuple[float, float]:
    """CPU seconds and peak megabytes, in separate runs, as tracing memory is slow."""
    timings = []
    for _ in range(2):
        start = time.process_time()
        work()
        timings.append(time.process_time() - start)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return max(min(timings), 1e-3), peak / 1e6


def main() -> int:
    linear = True
    print(f"{'':<28}{'size':>7}{'usual':>20}{'ten times':>20}{'time':>8}{'memory':>8}")
    for label, prepare, size in CASES:
        if not all(word in label for word in sys.argv[1:]):
            continue
        usual, large = measure(prepare(size)), measure(prepare(10 * size))
        growth = [after / before for before, after in zip(usual, large, strict=True)]
        cells = "".join(f"{seconds:>9.3f} s{megabytes:>6.1f} MB" for seconds, megabytes in (usual, large))
        print(f"{label:<28}{size:>7,}{cells}{growth[0]:>7.1f}x{growth[1]:>7.1f}x", flush=True)
        linear &= max(growth) <= 20
    in_budget = True
    for label, make, size in LARGE_TASKS:
        if all(word in label for word in sys.argv[1:]):
            validating, analysing = analysis_seconds(*make(size))
            print(f"{label:<28}{size:>7,}{validating:>9.2f} s to validate{analysing:>9.2f} s more", flush=True)
            in_budget &= analysing <= MAX_ANALYSIS_SECONDS
    return 0 if linear and in_budget else 1


if __name__ == "__main__":
    sys.exit(main())
