"""What a person says should and should not be possible, and where a task first disagrees."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from planloop.errors import InputError
from planloop.modelling.sentences import listed, say
from planloop.planning.formulas import Formula, substitute
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation import Fault, Validation, WrongType, check_form, validate


@dataclass(frozen=True)
class Evidence:
    """Plans that should be valid (`works`), whose steps should all run (`runs`), or all but the last (`fails`).

    `hoped` is a plan that need not be valid. Among fixes that are otherwise equal, one that makes it so comes first.
    """

    works: tuple[Plan, ...] = ()
    runs: tuple[Plan, ...] = ()
    fails: tuple[Plan, ...] = ()
    hoped: Plan | None = field(default=None, compare=False)

    @classmethod
    def should_work(cls, plan: Iterable[Step], number: int) -> "Evidence":
        """Step `number`, from 1, should run. A number past the last step says that the goal should hold."""
        steps = tuple(plan)
        if number > len(steps):
            return cls(works=(Plan(steps),))
        return cls(runs=(Plan(steps[:number]),), hoped=Plan(steps))

    @classmethod
    def should_fail(cls, plan: Iterable[Step], number: int) -> "Evidence":
        """The steps before step `number` should run, and that one should not."""
        return cls(fails=(Plan(tuple(plan)[:number]),))

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(self.works + other.works, self.runs + other.runs, self.fails + other.fails, self.hoped)

    @property
    def plans(self) -> tuple[Plan, ...]:
        return self.works + self.runs + self.fails

    def check(self, task: Task) -> None:
        """Raises `InputError` if no change to a literal or a type could make the task fit."""
        for kind, plans in (("work", self.works + self.runs), ("fail", self.fails)):
            for place, plan in enumerate(plans, start=1):
                which = f"plan {place} that should {kind}" if len(plans) > 1 else f"the plan that should {kind}"
                if plan.kind != "steps" or (kind == "fail" and not plan.steps):
                    raise InputError(f"No steps were found in {which}.")
                for number, step in enumerate(plan, start=1):
                    if not isinstance(check_form(task, step), WrongType | None):
                        raise InputError(
                            f"Step {number} of {which}, {step}, is no action of this task with its objects. "
                            "Correct the step, or the declarations, first."
                        )


@dataclass(frozen=True)
class Discrepancy:
    """The first place where a task contradicts the evidence: `condition` should have the truth value `wanted`.

    `step` is None for the goal. `earlier` are the steps that may have had an effect by then. `progress` grows as
    more of the evidence is met: it is the plans that fit, the steps that ran, and minus the conditions that are unmet.
    """

    step: Step | None
    condition: Formula
    wanted: bool
    earlier: tuple[Step, ...]
    validation: Validation
    progress: tuple[int, int, int]

    @property
    def fault(self) -> Fault | None:
        return self.validation.failures[0].fault if self.validation.failures else None

    def describe(self, task: Task) -> str:
        values = {"number": self.validation.failed_step, "step": self.step, "condition": self.condition}
        if self.step is None:
            return say(task, "should-be-valid", **values)
        if not self.wanted:
            return say(task, "should-fail", number=len(self.validation.plan), step=self.step)
        if isinstance(fault := self.fault, WrongType):
            wanted, declared = (listed(task, types, "or") for types in (fault.expected, task.objects[fault.name]))
            return say(task, "should-fit", name=fault.name, type=wanted, declared=declared, **values)
        return say(task, "should-work-needs" if self.validation.unmet_preconditions else "should-work", **values)

    def world(self, task: Task) -> World:
        """The state in which the step is tried."""
        validation = self.validation
        return World(task, validation.states[-1 if self.wanted else validation.happenings_of(len(validation.plan))[0]])


def discrepancy(task: Task, evidence: Evidence) -> Discrepancy | None:
    """None if the task fits all the evidence."""
    for place, plan in enumerate(evidence.plans):
        validation = validate(task, plan)
        failed, should_fail = validation.failed_step, place >= len(evidence.works) + len(evidence.runs)
        if should_fail and failed == len(plan):
            continue
        if failed is not None:
            step, fault, unmet = plan[failed - 1], validation.failures[0].fault, validation.unmet_preconditions
            condition = unmet[0].part if unmet else _conditions_of(task, step)
            earlier = plan.steps if task.temporal else plan.steps[: failed - 1]
            # A step's types are checked first, from left to right.
            lacking = 1000 - fault.position if isinstance(fault, WrongType) else len(unmet)
            return Discrepancy(step, condition, True, earlier, validation, (place, validation.ran, -lacking))
        if should_fail:
            condition = _conditions_of(task, plan[-1])
            return Discrepancy(plan[-1], condition, False, plan.steps[:-1], validation, (place, validation.ran, 0))
        if place < len(evidence.works) and (unmet := validation.unmet_goals):
            return Discrepancy(None, unmet[0].part, True, plan.steps, validation, (place, validation.ran, -len(unmet)))
    return None


def _conditions_of(task: Task, step: Step) -> Formula:
    action = task.domain.actions[step.action]
    return substitute(action.all_conditions, action.bind(step.args))
