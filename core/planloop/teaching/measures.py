"""The figures that a lesson's text can quote about a sequence of steps, such as `{start.distance}`."""

from functools import cached_property, lru_cache

from planloop.diagnosis import Analysis, PointOfNoReturn, analyse, likely_edits
from planloop.errors import PlanLoopError
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.reading import read_plan
from planloop.search import StateSpace, search_of
from planloop.teaching.lessons import LessonPart
from planloop.teaching.searches import ALGORITHMS, trace_search
from planloop.validation import Destroyed, Shortfall, find_causes, validate

SEARCH_SECONDS = 30
"""A lesson's task takes milliseconds. The margin keeps its figures exact on a busy machine."""

_MAX_STATES = 5000


class Measures:
    """The figures about one sequence of steps, an attribute for each. Some are worked out only if asked for.

    The *end* is the state after the last step that can run. `values` are those at the end, of the ones that can change.
    `failed_at` is the time of the failure in a timed plan.
    """

    def __init__(self, task: Task, steps: tuple[str, ...]) -> None:
        self._task = task
        self._validation = validation = validate(task, read_plan(task, "\n".join(steps)) if steps else Plan())
        self.length = len(validation.plan)
        self.cost = validation.cost
        self.failed_step = validation.failed_step
        self.failed_at = validation.failures[0].time if validation.failures else None
        self.values = {str(term): value for term, value in validation.states[-1].values.items()}

    @cached_property
    def _analysis(self) -> Analysis:
        return analyse(search_of(self._task), self._validation, seconds=SEARCH_SECONDS)

    @cached_property
    def _shortfall(self) -> Shortfall:
        return next(cause for cause in find_causes(self._task, self._validation) if isinstance(cause, Shortfall))

    @cached_property
    def _space(self) -> StateSpace:
        space = search_of(self._task).state_space(_MAX_STATES, SEARCH_SECONDS)
        if space is None:
            raise PlanLoopError("The states of this lesson's task could not be counted in time: try again.")
        return space

    @property
    def states(self) -> int:
        return len(self._space.states)

    @property
    def dead_ends(self) -> int:
        return len(self._space.dead_ends)

    @property
    def cause_step(self) -> int | None:
        """The step that destroyed what is lacking."""
        return next((cause.step for cause in self._analysis.causes if isinstance(cause, Destroyed)), None)

    @property
    def distances(self) -> list[float]:
        """From each state to the goal; infinite at a dead end."""
        if not all(entry.exact for entry in self._analysis.distances):
            raise PlanLoopError("This lesson's distances could not be found in time: try again.")
        return [entry.lower for entry in self._analysis.distances]

    @property
    def distance(self) -> float:
        """From the end."""
        return self.distances[-1]

    @property
    def total(self) -> float:
        """The length of a shortest plan that begins with the steps that run."""
        return len(self.distances) - 1 + self.distance

    @property
    def no_return(self) -> int | None:
        return next((found.step for found in self._analysis.findings if isinstance(found, PointOfNoReturn)), None)

    @property
    def edit_count(self) -> int:
        return len(likely_edits(self._analysis))

    @property
    def first_edit(self) -> int:
        return likely_edits(self._analysis)[0].step

    @property
    def has(self) -> float:
        """The value that falls short for the failing step."""
        return self._shortfall.value

    @property
    def needs(self) -> float | None:
        return self._shortfall.needed

    @property
    def searches(self) -> dict[str, dict[str, int]]:
        """For each algorithm, from the start: the states that it expands, and the length of its plan."""
        traces = {name: trace_search(self._task, name) for name in ALGORITHMS}
        return {name: {"expanded": len(trace.turns), "length": len(trace.plan)} for name, trace in traces.items()}


def measures_of(part: LessonPart) -> dict[str, Measures]:
    """The measures of each of the part's lines, by its name."""
    return {name: _measures(part.task, part.steps(name)) for name in part.lines}


_measures = lru_cache(maxsize=128)(Measures)
