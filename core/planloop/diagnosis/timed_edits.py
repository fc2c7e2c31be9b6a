"""The edits that may mend a timed plan, the likeliest first. Whether one does is for the validator to say."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import merge
from itertools import islice

from planloop.budget import Budget
from planloop.diagnosis.records import Edit
from planloop.planning.effects import Add, simple_effects
from planloop.planning.expressions import tidy
from planloop.planning.formulas import And, Atom, conjuncts, is_variable
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation import (
    Destroyed,
    Interference,
    MissingTime,
    Providers,
    Validation,
    WrongDuration,
    find_causes,
    is_well_formed,
    late_supplies,
)

STEP_WORK = 60
"""The work of validating one step of a timed plan."""
_GAP_IN_TOLERANCES = 10
_LIKELY_PER_SUSPECT = 16
"""The new times that each suspect gets before any other kind of edit is tried."""
_MAX_SUPPLIES = 4


def single_edits(task: Task, validation: Validation, budget: Budget) -> Iterator[Edit]:
    """Edits of the *suspects*, the steps that the failure points to, come first, and then those of all other steps."""
    steps, suspects, failed = validation.schedule.steps, _suspects(task, validation), validation.failed_step
    others = [number for number in range(len(steps), 0, -1) if number not in suspects]
    retimings = _retimings(task, validation, suspects)
    if failed and not is_well_formed(task, steps[failed - 1]):
        yield from _replacements(task, failed, steps[failed - 1])
    yield from islice(retimings, _LIKELY_PER_SUSPECT * len(suspects))
    yield from (Edit("remove", number) for number in suspects)
    replacements = (edit for number in suspects for edit in _replacements(task, number, steps[number - 1]))
    yield from _in_turns([retimings, _insertions(task, validation, budget), replacements])
    yield from _in_turns(_new_times(task, validation, number) for number in others)
    yield from (Edit("remove", number) for number in others)
    yield from (edit for number in others for edit in _replacements(task, number, steps[number - 1]))


def better_durations(task: Task, edit: Edit, trial: Validation) -> list[float]:
    """Durations to try for the edited step, given how the plan failed with it."""
    step, fault = trial.schedule[edit.step - 1], trial.failures[0].fault if trial.failures else None
    if isinstance(fault, WrongDuration) and trial.failed_step == edit.step:
        durations = [each for each in _exact_and_rounded(task, fault.bound) if each != fault.given]
        if fault.given is None:
            # The plan has to choose, as for a fire that must burn while loaves bake. The rest of its time covers all.
            durations.append(tidy((trial.makespan or 0) - (step.time or 0)))
        return durations
    return _exact_and_rounded(task, step.duration)[1:] if edit.new and edit.new.duration is None else []


def _gap(task: Task) -> float:
    return _GAP_IN_TOLERANCES * task.tolerance


def _retimings(task: Task, validation: Validation, suspects: Sequence[int]) -> Iterator[Edit]:
    if validation.failures:
        failure = validation.failures[0]
        step = validation.schedule[failure.number - 1]
        if isinstance(failure.fault, WrongDuration):
            for duration in _exact_and_rounded(task, failure.fault.bound):
                yield Edit("resize", failure.number, replace(step, duration=duration))
        elif isinstance(failure.fault, MissingTime):
            yield Edit("shift", failure.number, step)
    yield from _in_turns(_new_times(task, validation, number) for number in suspects)


def _in_turns(streams: Iterable[Iterator[Edit]]) -> Iterator[Edit]:
    """The first edit of each stream, then the second of each, and so on."""
    return (edit for _, edit in merge(*map(enumerate, streams), key=lambda ranked: ranked[0]))


def _suspects(task: Task, validation: Validation) -> list[int]:
    """The step that fails, and those that supply a condition too late, clash with it or destroy a condition."""
    if not validation.failures:
        return []
    fault = validation.failures[0].fault
    suspects = [validation.failed_step, *(each.supply.step for each in late_supplies(task, validation)[:_MAX_SUPPLIES])]
    if isinstance(fault, Interference):
        suspects += [fault.second.step, fault.first.step]
    suspects += [cause.step for cause in find_causes(task, validation) if isinstance(cause, Destroyed)]
    return [number for number in dict.fromkeys(suspects) if number]


def _new_times(task: Task, validation: Validation, number: int) -> Iterator[Edit]:
    """New starts and durations, the least change first.

    Only the order of happenings matters, so it is enough to start or end at, just before or just after another.
    """
    step = validation.schedule[number - 1]
    if not is_well_formed(task, step):
        return
    start, duration, gap = step.time or 0, step.duration or 0, _gap(task)
    moments = {0, *(happening.time for happening in validation.happenings if happening.step != number)}
    moments |= {literal.time for literal in task.problem.timed}
    times = {tidy(moment + offset) for moment in moments for offset in (gap, -gap, 0)}
    failed_at = validation.failures[0].time if validation.failures else None
    changes = [
        (tidy(time - start), Edit("shift", number, replace(step, time=time)))
        for time in sorted(times | {tidy(time - duration) for time in times})
        if time >= 0 and time != step.time and (failed_at is None or min(time, start) <= failed_at + gap)
    ]
    if _is_flexible(task, step):
        lengths = sorted({tidy(time - start) for time in times if time > start} | {tidy(2 * duration)})
        changes += [(tidy(each - duration), Edit("resize", number, replace(step, duration=each))) for each in lengths]
    # A step that ends too soon is more likely too short than too early.
    changes.sort(key=lambda change: (abs(change[0]), change[1].kind == "shift"))
    yield from (edit for _, edit in changes)


def _insertions(task: Task, validation: Validation, budget: Budget) -> Iterator[Edit]:
    """Steps that supply an unmet condition, started just after some instant or at it, the latest first."""
    world, happenings = World(task, validation.states[-1]), validation.happenings
    if not validation.unmet or not (patterns := Providers(world).of(validation.unmet[0].part)):
        return
    for ran in range(validation.ran, -1, -1):
        instant = happenings[ran - 1].time if ran else 0
        if ran in (0, validation.ran) or happenings[ran].time > instant:
            budget.check(len(patterns) * STEP_WORK)
            steps = [step for pattern in patterns for step in _startable(world, pattern, budget)]
            for time in (tidy(instant + _gap(task)), instant) if ran else (0,):
                before = sum((step.time or 0) <= time for step in validation.schedule) + 1
                yield from (Edit("insert", before, replace(step, time=time)) for step in steps)
        if ran:
            world.undo(validation.states.changes[ran - 1])


def _startable(world: World, pattern: Step, budget: Budget) -> list[Step]:
    """The pattern's steps that can start now. An `over all` literal counts, unless the start itself may supply it."""
    action = world.task.domain.actions[pattern.action]
    written = {each.atom.predicate for each, _ in simple_effects(action.effects) if isinstance(each, Add)}
    lasting = [part for part in conjuncts(action.invariant) if isinstance(part, Atom) and part.predicate not in written]
    known = {name: arg for name, arg in action.bind(pattern.args).items() if not is_variable(arg)}
    unknown = tuple(parameter for parameter in action.parameters if parameter.name not in known)
    world.renew_budget()
    matches = world.matches(unknown, And((*conjuncts(action.precondition), *lasting)), known, budget.check)
    choices = sorted(tuple(match[parameter.name] for parameter in action.parameters) for match in matches)
    return [Step(action.name, args) for args in choices]


def _replacements(task: Task, number: int, step: Step) -> Iterator[Edit]:
    """The step with one other object, or another action on its objects."""
    choices = task.argument_choices.get(step.action, [])
    if len(choices) != len(step.args):
        choices = []
    options = [
        Step(step.action, (*step.args[:place], name, *step.args[place + 1 :]))
        for place, names in enumerate(choices)
        for name in names
    ]
    for new in (*options, *(Step(action, step.args) for action in task.domain.actions)):
        if (new.action, new.args) != (step.action, step.args) and is_well_formed(task, new):
            yield Edit("replace", number, replace(new, time=step.time))


def _is_flexible(task: Task, step: Step) -> bool:
    """Whether the plan may choose the step's duration."""
    constraints = task.domain.actions[step.action].duration if is_well_formed(task, step) else None
    return constraints is not None and all(constraint.operator != "=" for constraint in constraints)


def _exact_and_rounded(task: Task, duration: float | None) -> list[float]:
    """The duration, and the same rounded to the tolerance.

    Planners round their times, and an exact 11/9 would overrun a step that starts 1.222 later.
    """
    if duration is None:
        return []
    return list(dict.fromkeys([duration, tidy(round(duration / task.tolerance) * task.tolerance)]))
