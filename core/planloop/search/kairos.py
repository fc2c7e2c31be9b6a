"""Plans for numeric and timed tasks from Kairos, run as a child process. Our validator checks each one."""

import json
import os
import re
import tempfile
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from importlib.metadata import PackageNotFoundError, files
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from planloop.budget import WORK_PER_SECOND, Budget
from planloop.errors import InputError
from planloop.parsing import domain_text, problem_text
from planloop.planning.effects import IncreaseCost
from planloop.planning.expressions import DURATION, Arithmetic, tidy
from planloop.planning.formulas import And, Comparison
from planloop.planning.plan import Plan, Step
from planloop.planning.state import State, Trace
from planloop.planning.task import Task
from planloop.processes import Finished, run_child
from planloop.search.abstractions import without_numbers, without_time
from planloop.search.distances import evenly
from planloop.search.metrics import distance_unit
from planloop.search.proofs import classical_search_fails, kairos_is_complete, misses_a_deadline, no_state_is_a_goal
from planloop.search.records import Reachability
from planloop.validation import Validation, initial_cost, separated, validate

SETTING = "PLANLOOP_KAIROS"
"""The environment variable that turns Kairos "off", or gives the path of another `kairos` program."""

MEMORY_MB = 1024
MB_PER_SECOND = 10
"""Kairos has no limit on expansions, but it counts the memory of its states exactly. So that limits its work."""

_INVALID_INPUT, _UNSOLVABLE, _OUT_OF_TIME, _OUT_OF_MEMORY, _UNSUPPORTED, _GAVE_UP = 2, 10, 11, 12, 13, 14
_SLACK = 1e-9
_CLOSING_SECONDS = 0.3
"""How long after its own time limit Kairos is killed. It needs a moment to write its best plan."""


class KairosResult(NamedTuple):
    """A valid plan's validation, or a proof that there is none, or neither.

    `trouble` says what ended the search, unless that was the time limit.
    """

    validation: Validation | None = None
    unsolvable: bool = False
    trouble: str = ""


def find_kairos() -> Path | None:
    if setting := os.environ.get(SETTING, ""):
        return Path(setting).absolute() if setting.lower() != "off" and Path(setting).is_file() else None
    with suppress(PackageNotFoundError):
        found = (Path(str(file.locate())) for file in files("kairos-planner") or () if file.stem == "kairos")
        return next((path.resolve() for path in found if path.is_file()), None)
    return None


def kairos_distances(task: Task, trace: Trace, budget: Budget) -> list[Reachability]:
    """An entry for each state, as far as the budget lasts. The initial state matters most, and is asked about first.

    A state in the middle of a timed plan has steps under way, which no problem file can express. It stays unknown.
    """
    states = [trace.initial] if task.temporal else list(trace)
    program, found, first_dead_end = find_kairos(), [Reachability()] * len(trace), len(trace)
    for place in dict.fromkeys([0, *evenly(len(states))]):
        if place < first_dead_end and not budget.spent():
            budget.charge(500 + 20 * (len(states[place]) + len(states[place].values)))
            from_there = task if task.temporal else _starting_in(task, states[place])
            found[place] = _reachability(program, from_there, budget.share(1 if len(states) == 1 else 0.4))
            if found[place].reachable is False:
                first_dead_end = place
    for place in range(first_dead_end + 1, len(states)):
        found[place] = Reachability(False, inf, proof="earlier-dead-end")
    return found


def ask_kairos(program: Path, task: Task, budget: Budget, *, improve: bool = False) -> KairosResult:
    """The first plan that Kairos finds or, to `improve` on that, its best by the time that it ends or is stopped."""
    result = _search(program, task, budget, improve=improve)
    if result.unsolvable and not _is_proved(program, task, budget):
        return KairosResult(trouble="found no plan, but its search leaves out some that the validator would accept")
    return result


def _is_proved(program: Path, task: Task, budget: Budget) -> bool:
    """Whether a task in which Kairos has found no plan is sure to have none. `proofs.py` says why it may have one."""
    if kairos_is_complete(task):
        return True
    if task.problem.timed and misses_a_deadline(task, budget.share(0.3)):
        return True
    untimed = without_time(task) if task.temporal else task
    if untimed.classical:
        return classical_search_fails(untimed, budget)
    if classical_search_fails(without_numbers(untimed), budget.share(0.3)):
        return True
    if kairos_is_complete(untimed):
        return _search(program, untimed, budget, improve=False).unsolvable
    return no_state_is_a_goal(untimed, budget)


def _search(program: Path, task: Task, budget: Budget, *, improve: bool) -> KairosResult:
    """What Kairos says. Its plan has been checked, but not its claim that there is none."""
    with tempfile.TemporaryDirectory(prefix="planloop-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        _write_task(task, folder)
        try:
            finished = _run(program, folder, task.tolerance, budget, improve=improve)
        except OSError as error:
            return KairosResult(trouble=f"could not be started ({error.strerror})")
        # Each better plan has a higher number.
        plans = sorted(folder.glob("plan*"), key=lambda file: (len(file.name), file.name), reverse=True)
        for file in plans:
            if validation := _valid_plan(task, file.read_bytes()):
                return KairosResult(validation)
    if plans and not finished.stopped:
        return KairosResult(trouble="returned a plan that the validator rejects")
    return KairosResult(unsolvable=finished.code == _UNSOLVABLE, trouble=_trouble(finished))


def _trouble(finished: Finished) -> str:
    """Why Kairos ended with no plan, as the end of a sentence about it. Empty if it has none, or ran out of time."""
    if finished.stopped == "memory" or finished.code == _OUT_OF_MEMORY:
        return "ran out of memory"
    if finished.stopped or finished.code in (_UNSOLVABLE, _OUT_OF_TIME):
        return ""
    if finished.code == _GAVE_UP:
        return "gave up without finding a plan or ruling one out"
    # Its line numbers are left out: they are those of the files that we wrote, not of the user's.
    said = re.search(r"(?:error|unsupported): *(.+)", finished.output)
    reason = f" ({said[1].strip()[:200]})" if said else ""
    return f"refused the task{reason}" if finished.code in (_INVALID_INPUT, _UNSUPPORTED) else f"failed{reason}"


def _reachability(program: Path | None, task: Task, budget: Budget) -> Reachability:
    if validate(task, Plan()).valid:
        return Reachability(True, 0, 0, Plan())
    in_steps = distance_unit(task) == "steps"
    validation, unsolvable, _ = ask_kairos(program, task, budget) if program else KairosResult()
    budget.heed_cancel()
    if validation is None:
        return Reachability(False, inf, proof="search") if unsolvable else Reachability(None, int(in_steps))
    upper = len(validation.plan) if in_steps else tidy(validation.cost - initial_cost(task))
    return Reachability(True, int(in_steps), upper, validation.plan)


def _starting_in(task: Task, state: State) -> Task:
    facts = tuple(fact for fact in state if fact.predicate not in task.derived_predicates)
    values = {**task.problem.values, **dict(sorted(state.values.items()))}
    return replace(task, problem=replace(task.problem, init=facts, values=values))


def _run(program: Path, folder: Path, tolerance: float, budget: Budget, *, improve: bool) -> Finished:
    """Runs Kairos on the files in the folder, and charges the budget for its work."""
    allowed, seconds, memory = budget.left, budget.left_on_clock, MEMORY_MB
    options = ["--anytime" if improve else "--no-anytime", "--epsilon", f"{max(tolerance, 1e-6):f}", "--threads", "1"]
    if budget.repeatable:
        # Its default strategy switches between searches by the clock, so it would not give the same answer twice.
        options += ["--search", "lama"]
        memory = min(4 + int(MB_PER_SECOND * allowed), MEMORY_MB)
    options += ["--memory", str(memory), "--timeout", f"{min(max(seconds, 0.01), 1e6):f}"]
    finished = run_child(
        [program, "domain.pddl", "problem.pddl", "-v", "--format", "json", "--output", "plan", *options],
        seconds=seconds + _CLOSING_SECONDS,
        memory_bytes=2 * MEMORY_MB << 20,
        cancel=budget.cancel,
        cwd=folder,
    )
    if finished.stopped in ("time", "memory") or finished.code == _OUT_OF_TIME:
        budget.note_timeout()
    work = 15_000.0
    if counts := re.search(r"atoms, (?P<actions>\d+) actions .* (?P<states>\d+) evaluated, \d+ plans", finished.output):
        work += int(counts["states"]) * (2 + int(counts["actions"]) / 20)
    budget.charge(max(work, allowed * WORK_PER_SECOND) if finished.code == _OUT_OF_MEMORY else work)
    return finished


def _valid_plan(task: Task, plan_json: bytes) -> Validation | None:
    """The verdict on a plan file of Kairos's, if the file is complete and the plan valid, perhaps with gaps added."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, InputError):
        steps = []
        for entry in json.loads(plan_json)["steps"]:
            action, *args = entry["action"].strip("()").split()
            step = Step(action, tuple(args))
            if task.temporal:
                duration = tidy(entry["duration"]) if task.domain.actions[action].durative else None
                step = replace(step, time=tidy(entry["time"]), duration=duration)
            steps.append(step)
        validation = validate(task, Plan(tuple(steps)))
        if task.temporal and not validation.valid and (apart := separated(task, validation)):
            validation = validate(task, apart)
        return validation if validation.valid else None
    return None


def _write_task(task: Task, folder: Path) -> None:
    """Writes the task as Kairos must see it to agree with our validator.

    Kairos compares numbers exactly, and so finds that three tenths never add up to 0.3. Where fractions can arise,
    each comparison is therefore given our slack.
    """
    domain, problem = task.domain, task.problem
    if IncreaseCost.target.function in domain.functions:
        problem = replace(problem, values={IncreaseCost.target: 0, **problem.values})
    if re.search(r"\d\.\d|\(/ |\(scale-down ", domain_text(domain) + problem_text(problem)):
        domain, problem = _with_slack(domain), replace(problem, goal=_with_slack(problem.goal))
    (folder / "domain.pddl").write_text(domain_text(domain), encoding="utf-8")
    (folder / "problem.pddl").write_text(problem_text(problem), encoding="utf-8")


def _with_slack(item: Any) -> Any:
    """A copy of any part of a task in which, for example, (= (x) 0.3) allows 0.299999999 to 0.300000001."""
    if isinstance(item, Comparison):
        if item.left == DURATION:
            return item
        low, high = (Arithmetic("+", (item.right, slack)) for slack in (-_SLACK, _SLACK))
        if item.operator == "=":
            return And((Comparison(">=", item.left, low), Comparison("<=", item.left, high)))
        return replace(item, right=low if item.operator in ("<", ">=") else high)
    if is_dataclass(item) and not isinstance(item, type):
        return replace(item, **{each.name: _with_slack(getattr(item, each.name)) for each in fields(item)})
    if isinstance(item, dict):
        return {key: _with_slack(value) for key, value in item.items()}
    return tuple(map(_with_slack, item)) if type(item) is tuple else item
