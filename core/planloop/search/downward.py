"""Fast Downward's search, as a child process, and its SAS input format. It is GPL, so it is never imported."""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib.util import find_spec
from math import floor, inf
from pathlib import Path

from planloop.budget import WORK_PER_SECOND, Budget
from planloop.grounding.ground_task import GroundTask, Operator, bits
from planloop.processes import Finished, run_child
from planloop.search.records import SearchQuery, SearchResult
from planloop.search.relaxation import Relaxation

SETTING = "PLANLOOP_FAST_DOWNWARD"
"""The environment variable that turns Fast Downward "off", or gives the path of another `downward` program."""

MEMORY_BYTES = 1 << 30
_SOLVED, _UNSOLVABLE = 0, 11
_GAVE_UP = (12, 13, 22, 23, 24)
"""The exit codes of an incomplete search, and of one that ran out of memory or time."""
_UNIT_FF = "eval_modify_costs(ff(), cost_type=one)"
_SEARCHES: dict[SearchQuery, str] = {
    "lower-bound": "astar({admissible}, bound=0)",
    "any-plan": f"let(h, {_UNIT_FF}, {{kind}}_greedy([h], preferred=[h], cost_type=one{{limit}}))",
    "good-plan": "let(h, ff(), {kind}_wastar([h], preferred=[h], w=2{limit}))",
    "best-plan": "astar({admissible}{limit})",
    "blind-plan": "astar(blind(){limit})",
}
_LIMIT = ", pruning=limited_pruning(null(), expansions_before_checking_pruning_ratio={})"
_LIMIT_REACHED = b"Pruning ratio after"
"""Fast Downward has no limit on expansions. But this option makes it log a line after so many, and we stop it there."""


class SolverFailedError(Exception):
    """Fast Downward crashed or gave a wrong answer, and is not to be asked again."""


def find_program() -> Path | None:
    if setting := os.environ.get(SETTING, ""):
        return Path(setting).absolute() if setting.lower() != "off" and Path(setting).is_file() else None
    return _installed_program()


@cache
def _installed_program() -> Path | None:
    """Every round asks, and a search of the import path is slow."""
    package = find_spec("up_fast_downward")
    if package is None or package.origin is None:
        return None
    name = "downward.exe" if sys.platform == "win32" else "downward"
    program = Path(package.origin).parent / "downward" / "builds" / "release" / "bin" / name
    return program if program.is_file() else None


class FastDownward:
    """Answers queries about the states of one task. `relaxation` is needed only under a budget of work."""

    def __init__(self, program: Path, sas: "SasTask", relaxation: Callable[[Budget], Relaxation]) -> None:
        self._program, self._sas, self._task, self._relaxation = program, sas, sas.task, relaxation

    def solve(self, state: int, query: SearchQuery, budget: Budget) -> SearchResult:
        search = partial(_SEARCHES[query].format, admissible=self._sas.admissible_heuristic)
        if budget.repeatable:
            finished, plan_text = self._run_within_work(state, query, search, budget)
        else:
            finished, plan_text = self._run(state, search(kind="lazy", limit=""), budget)
        # A* logs each f-value as it reaches it, so even a search that was stopped gives a lower bound.
        greedy = query in ("any-plan", "good-plan")
        f_values = [] if greedy else re.findall(r"\] f = (\d+),", finished.output)
        lower = max(map(int, f_values), default=0) / self._sas.scale
        if query == "lower-bound" and finished.code in (_UNSOLVABLE, *_GAVE_UP):
            return SearchResult(inf if "Initial state is a dead end" in finished.output else lower)
        if finished.stopped or finished.code in _GAVE_UP:
            return SearchResult(lower)
        if finished.code == _UNSOLVABLE:
            # With derived predicates, FF may take a state for a dead end that is none. A blind search has to confirm.
            return self.solve(state, "best-plan", budget) if greedy and self._task.layers else SearchResult(inf)
        numbers = [int(name) for name in re.findall(r"^\((\d+)\)", plan_text, re.MULTILINE)]
        if finished.code != _SOLVED or any(number >= len(self._task.operators) for number in numbers):
            raise SolverFailedError(finished.output)
        return SearchResult(lower, [self._task.operators[number].step for number in numbers])

    def _run_within_work(
        self, state: int, query: SearchQuery, search: Callable[..., str], budget: Budget
    ) -> tuple[Finished, str]:
        """Allows as many expansions as the budget is estimated to cover, and then charges for those that were made."""
        budget.charge(self._sas.reading_work)
        evaluation, allowed = self._evaluation_work(state, query, budget), budget.left * WORK_PER_SECOND
        if evaluation > allowed:
            # It cannot be stopped within an evaluation, and even the first would take too long.
            return Finished(_GAVE_UP[0], ""), ""
        branching = 1 + sum(self._task.attempt(operator, state) is not None for operator in self._task.operators) / 2
        expansions = int(min(1 + allowed / (evaluation * branching), 2**30))
        finished, plan_text = self._run(state, search(kind="eager", limit=_LIMIT.format(expansions)), budget)
        if finished.stopped in ("time", "memory"):
            budget.note_timeout()
        logged = None if finished.stopped else re.search(r"Evaluated (\d+) state", finished.output)
        budget.charge(evaluation * (int(logged[1]) if logged else expansions * branching))
        return finished, plan_text

    def _evaluation_work(self, state: int, query: SearchQuery, budget: Budget) -> float:
        """About how much work Fast Downward needs for the heuristic value of one state.

        It explores the relaxation 25 times as fast as we do. LM-cut explores it once for every few steps to the goal.
        """
        if query == "blind-plan":
            return self._task.state_work / 5
        relaxation, explorations = self._relaxation(budget), 1.0
        if query in ("lower-bound", "best-plan") and self._sas.admissible_heuristic == "lmcut()":
            explorations += len(relaxation.plan_from(state, budget) or ()) / 3
        # The last term is for tasks with thousands of facts, which no longer fit the processor's cache.
        return 3 + explorations * relaxation.work / 25 + self._task.size**2 / 50_000

    def _run(self, state: int, search: str, budget: Budget) -> tuple[Finished, str]:
        """How the program ended, and the plan that it wrote, if any."""
        try:
            with tempfile.TemporaryDirectory(prefix="planloop-", ignore_cleanup_errors=True) as folder:
                task_file, plan_file = Path(folder, "task.sas"), Path(folder, "plan")
                task_file.write_bytes(self._sas.starting_in(state))
                with task_file.open("rb") as stdin:
                    finished = run_child(
                        [self._program, "--search", search, "--internal-plan-file", plan_file.name],
                        seconds=budget.left_on_clock,
                        memory_bytes=MEMORY_BYTES,
                        cancel=budget.cancel,
                        stdin=stdin,
                        cwd=Path(folder),
                        until=_LIMIT_REACHED,
                    )
                return finished, plan_file.read_text(errors="replace") if plan_file.exists() else ""
        except OSError as error:
            raise SolverFailedError(str(error)) from error


_MAX_COST = 100_000
"""Fast Downward adds costs in 32 bits, so those of single steps must stay small."""


class SasTask:
    """A ground task in SAS format, for any start state. Each fact is a two-valued variable; operator n is named "n".

    Fast Downward takes only whole, unconditional costs. Ours are multiplied by `scale` and rounded down, and
    conditional ones are left out, so its distances divided by `scale` are always lower bounds, and usually exact.
    """

    def __init__(self, task: GroundTask, budget: Budget) -> None:
        self.task = task
        self.scale = _scale({operator.cost for operator in task.operators})
        self._facts = bits(task.facts)[::-1]
        self._variable = {fact: number for number, fact in enumerate(self._facts)}
        self._head = _text(self._variables())
        operators = [
            text for pair in budget.paced(enumerate(task.operators), each=15) if (text := self._operator(*pair))
        ]
        rules = [
            _block("rule", *_counted(self._pairs(needs, forbids)), f"{self._variable[adds.bit_length() - 1]} 0 1")
            for layer in task.layers
            for needs, forbids, adds in budget.paced(layer)
        ]
        goal = _block("goal", *_counted(self._pairs(*task.goal)))
        self._tail = _text([goal, *_counted(operators), *_counted(rules)])
        self.reading_work = 12_000 + len(self._tail) / 20
        # LM-cut refuses conditional effects and derived predicates. With the latter, h-max may overestimate too.
        conditional = any(operator.conditional for operator in task.operators)
        self.admissible_heuristic = "blind()" if task.layers else "hmax()" if conditional else "lmcut()"

    def starting_in(self, state: int) -> bytes:
        """The whole input file. Derived facts are written as false, since Fast Downward derives them itself."""
        basic = state & ~self.task.derived
        values = _block("state", *(str(basic >> fact & 1) for fact in self._facts))
        return self._head + _text([values]) + self._tail

    def _variables(self) -> Iterator[str]:
        layer_of = {rule.adds.bit_length() - 1: n for n, layer in enumerate(self.task.layers) for rule in layer}
        yield from (_block("version", "3"), _block("metric", "1"), str(len(self._facts)))
        for fact in self._facts:
            yield _block("variable", f"var{fact}", str(layer_of.get(fact, -1)), "2", f"not f{fact}", f"f{fact}")
        yield "0"  # The number of mutex groups.

    def _operator(self, number: int, operator: Operator) -> str | None:
        """None if it changes nothing. Of two effects on a variable the later wins, so deletes come first."""
        parts = [(self._pairs(e.needs, e.forbids), e.adds, e.deletes) for e in operator.conditional]
        parts.append(([], operator.adds, operator.deletes))
        changes = [(when, deletes & ~adds & ~operator.adds, 0) for when, adds, deletes in parts]
        changes += [(when, adds, 1) for when, adds, _ in parts]
        effects = [
            f"{' '.join(_counted(when))} {self._variable[fact]} -1 {value}"
            for when, facts, value in changes
            for fact in bits(facts)
        ]
        if not effects:
            return None
        cost = floor(operator.cost * self.scale + 1e-9)
        conditions = self._pairs(operator.needs, operator.forbids)
        return _block("operator", str(number), *_counted(conditions), *_counted(effects), str(cost))

    def _pairs(self, needs: int, forbids: int) -> list[str]:
        """A condition as lines of a variable and its value."""
        variable = self._variable
        return [f"{variable[fact]} 1" for fact in bits(needs)] + [f"{variable[fact]} 0" for fact in bits(forbids)]


def _scale(costs: set[float]) -> float:
    """The least power of ten that makes every cost whole, unless the highest would then be too large."""
    scale, highest = 1.0, max(costs, default=0)
    while highest * scale > _MAX_COST:
        scale /= 10
    while highest * scale * 10 <= _MAX_COST and any(abs(cost * scale - round(cost * scale)) > 1e-9 for cost in costs):
        scale *= 10
    return scale


def _block(name: str, *lines: str) -> str:
    return "\n".join((f"begin_{name}", *lines, f"end_{name}"))


def _counted(lines: list[str]) -> list[str]:
    return [str(len(lines)), *lines]


def _text(lines: Iterable[str]) -> bytes:
    return ("\n".join(lines) + "\n").encode()
