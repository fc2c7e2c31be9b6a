"""What may be said against a failed plan: the steps at fault, and what holds in place of a missing fact."""

from dataclasses import replace

from planloop.diagnosis.records import Analysis, PointOfNoReturn
from planloop.planning import Atom, Formula, State, Task
from planloop.structure import MutexGroup, invariants_of
from planloop.validation import Cause, Destroyed, NeverHeld, NeverHolds, Shortfall, TooLate, Validation, late_supplies


def blamed_steps(analysis: Analysis) -> frozenset[int]:
    """The steps that a proved smallest repair changes, and one that is proved to lead to a dead end."""
    edits = analysis.repair.edits if analysis.repair and analysis.repair.smallest else ()
    fatal = [each.step for each in analysis.findings if isinstance(each, PointOfNoReturn) and each.certain]
    return frozenset([*(number for edit in edits for number in edit.changed), *fatal])


def blamed_causes(task: Task, validation: Validation, analysis: Analysis) -> list[Cause | TooLate]:
    """The causes that the smallest repair bears out. Others are true too, but would point the wrong way.

    The steps that would supply a condition are left out: often only one fits, and it is part of a solution.
    """
    blamed, failed_step = blamed_steps(analysis), validation.failed_step
    edits = analysis.repair.edits if analysis.repair and analysis.repair.smallest else ()
    adds_a_step = failed_step not in blamed and any(edit.kind in ("insert", "replace") for edit in edits)
    late = {each.condition: each for each in reversed(late_supplies(task, validation))}
    causes: list[Cause | TooLate] = []
    for cause in analysis.causes:
        match cause:
            case NeverHolds():
                causes.insert(0, cause)
            case _ if cause.condition in late and not adds_a_step:
                causes.append(late[cause.condition])
            case NeverHeld() if failed_step and adds_a_step:
                causes.append(replace(cause, providers=()))
            # Steps may rightly trade one quantity of a goal for another.
            case Shortfall(uses=uses) if any(use.step and (failed_step or use.step in blamed) for use in uses):
                causes.append(replace(cause, providers=()))
            # Step 0 is a timed literal of the problem.
            case Destroyed(_, step) if step == 0 or step in blamed:
                causes.append(cause)
    return causes


def holds_instead(task: Task, condition: Formula, state: State) -> Atom | None:
    """A fact of the state that rules out the false condition.

    It is mutex with it, as (on a b) is with (clear b). Or the predicate is static and has one value, as with
    (in-city airport1 city1) for (in-city airport1 city2).
    """
    if not isinstance(condition, Atom):
        return None
    if condition.predicate not in task.static_predicates:
        invariants = invariants_of(task)
        facts = invariants.excluding(condition, state.facts)
        # Where an object is says more than what else is true of it: "A is on the table", before "A is clear".
        own = [group for group in invariants.groups_of(condition) if _is_status(group)]
        return next((fact for fact in facts if any(fact in group for group in own)), facts[0] if facts else None)
    relation = [fact for fact in state.facts if fact.predicate == condition.predicate]
    for place in reversed(range(1, len(condition.args))):
        by_rest = {fact.args[:place] + fact.args[place + 1 :]: fact for fact in relation}
        if len(by_rest) == len(relation) and (rest := condition.args[:place] + condition.args[place + 1 :]) in by_rest:
            return by_rest[rest]
    return None


def _is_status(group: MutexGroup) -> bool:
    """Whether all its facts have one object first, as (on a ?), (ontable a) and (holding a) do."""
    return all(part.places == (0,) for part in group.invariant.parts)
