"""When the happenings of a timed plan occur: its start times and durations, checked and filled in."""

import heapq
from dataclasses import replace

from planloop.planning.expressions import NumericError, bound_amount, compare, tidy
from planloop.planning.plan import Happening, Plan, Step
from planloop.planning.world import World
from planloop.validation.steps import check_form, fault_of, is_well_formed
from planloop.validation.verdict import Fault, MissingTime, WrongDuration

_TIMED_LITERAL, _END, _START, _END_WITHOUT_DURATION = range(4)
"""The order of happenings within an instant. What ends usually supplies what starts."""


class Schedule:
    """Hands out a plan's happenings an instant at a time, as a duration depends on the state in which its step starts.

    A plan without times is `sequenced`: each step starts just after the one before ends. `steps` get their times and
    durations on the way, and `faults` has what is wrong with each one's form, time or duration.
    """

    def __init__(self, world: World, plan: Plan) -> None:
        self._world, self._task = world, world.task
        self.sequenced = bool(plan) and not plan.timed
        self.steps = list(plan)
        self.faults: list[Fault | None] = [check_form(self._task, step) for step in plan]
        self.unfinished = len(plan)
        self.queue = sorted(
            (literal.time, _TIMED_LITERAL, index, Happening(literal.time, None, "timed", literal))
            for index, literal in enumerate(self._task.problem.timed)
        )
        time: float = 0
        for index, step in enumerate(plan.steps[:1] if self.sequenced else plan):
            if step.time is not None and step.time >= 0:
                time = step.time
            elif not self.sequenced:
                self.faults[index] = self.faults[index] or MissingTime()
            self._start(index + 1, tidy(time))

    def next_instant(self) -> list[Happening]:
        """As in VAL, an instant lasts a tenth of the tolerance, so that a gap of the tolerance always separates."""
        instant, last = [], self.queue[0][0] + self._task.tolerance / 10
        while self.queue and self.queue[0][0] <= last:
            *_, happening = heapq.heappop(self.queue)
            instant.append(happening)
            if happening.step and happening.part == "start":
                self._end(happening.step, happening.time)
            elif happening.step:
                self.unfinished -= 1
                if self.sequenced and self.unfinished:
                    self._start(happening.step + 1, tidy(happening.time + self._task.tolerance))
        return instant

    def _start(self, number: int, time: float) -> None:
        step = self.steps[number - 1]
        if is_well_formed(self._task, step) and self._task.domain.actions[step.action].durative:
            happening = Happening(time, number, "start")
        else:
            happening, self.steps[number - 1] = Happening(time, number), replace(step, time=time, duration=None)
        heapq.heappush(self.queue, (time, _START, number, happening))

    def _end(self, number: int, start: float) -> None:
        step = self.steps[number - 1]
        duration, fault = self._duration_of(step)
        self.steps[number - 1] = replace(step, time=start, duration=max(duration, 0))
        self.faults[number - 1] = self.faults[number - 1] or fault
        end = tidy(start + max(duration, 0))
        order = _END_WITHOUT_DURATION if end == start else _END
        heapq.heappush(self.queue, (end, order, number, Happening(end, number, "end")))

    def _duration_of(self, step: Step) -> tuple[float, Fault | None]:
        """The step's duration, and what is wrong with it. For a faulty one, the best guess to draw it with."""
        action, given = self._task.domain.actions[step.action], step.duration
        binding = action.bind(step.args)
        constraints = [replace(each, right=bound_amount(each.right, binding)) for each in action.duration or ()]
        try:
            bounds = [(constraint, tidy(self._world.value(constraint.right))) for constraint in constraints]
        except NumericError as error:
            return given or 0, fault_of(error)
        least = max((bound for constraint, bound in bounds if "<" not in constraint.operator), default=None)
        most = min((bound for constraint, bound in bounds if ">" not in constraint.operator), default=None)
        if given is None and (least is None or most is None or least < most):
            return least or most or 0, WrongDuration(None, *next(iter(bounds), (None, None)))
        duration = (least or 0) if given is None else given
        for constraint, bound in bounds:
            if not self._within(constraint.operator, duration, bound):
                return duration, WrongDuration(duration, constraint, bound)
        return duration, WrongDuration(duration, None, None) if duration < 0 else None

    def _within(self, relation: str, duration: float, bound: float) -> bool:
        if "=" in relation and compare("<" if relation == "=" else "<=", abs(duration - bound), self._task.tolerance):
            return True
        return compare(relation, duration, bound)
