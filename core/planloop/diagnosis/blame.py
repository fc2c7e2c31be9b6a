"""Which steps of a failed plan are at fault, which causes to report, and what holds in place of a missing fact."""

from dataclasses import replace
from itertools import product
from typing import TypeAlias

from planloop.diagnosis.records import Analysis, Edit, PointOfNoReturn
from planloop.planning.formulas import Atom, Formula
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.structure import MutexGroup, invariants_of, structure_of, unify
from planloop.validation import (
    Cause,
    Destroyed,
    Exhausted,
    NeverHeld,
    NeverHolds,
    Shortfall,
    TooLate,
    Validation,
    late_supplies,
)

Blame: TypeAlias = Cause | TooLate | Exhausted


def likely_edits(analysis: Analysis) -> tuple[Edit, ...]:
    """Those of a small repair, or else of the mend. A large repair may well change steps that were right."""
    if analysis.repair and analysis.slip not in (None, "no-small-repair"):
        return analysis.repair.edits
    return analysis.mend.edits if analysis.mend else ()


def blamed_steps(analysis: Analysis) -> frozenset[int]:
    """The steps that the likely edits change, and one that is proved to lead to a dead end."""
    edits = likely_edits(analysis)
    fatal = [each.step for each in analysis.findings if isinstance(each, PointOfNoReturn) and each.certain]
    return frozenset([*(number for edit in edits for number in edit.changed), *fatal])


def blamed_causes(task: Task, validation: Validation, analysis: Analysis) -> list[Blame]:
    """The causes that the likely edits agree with. Others are true too, but would point the wrong way.

    "Step 2 destroyed it" is reported only if the edits change step 2, and "nothing made it true" only if they put a
    step in or bring one forward.

    The steps that would supply a condition are left out: often only one fits, and it is part of a solution.
    """
    blamed, failed_step = blamed_steps(analysis), validation.failed_step
    supplying = (edit.kind in ("insert", "replace") or edit.start < edit.step for edit in likely_edits(analysis))
    adds_a_step = failed_step not in blamed and any(supplying)
    late = {each.condition: each for each in reversed(late_supplies(task, validation))}
    causes: list[Blame] = []
    for cause in analysis.causes:
        match cause:
            case NeverHolds():
                causes.insert(0, _exhausted(task, validation, cause.condition) or cause)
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


def _exhausted(task: Task, validation: Validation, condition: Formula) -> Exhausted | None:
    """`Exhausted`, if the false condition is a static link such as (next ?from ?to), and no link leaves ?from."""
    if not (validation.failures and isinstance(condition, Atom) and condition.predicate in task.static_predicates):
        return None
    step, structure = validation.failures[0].step, structure_of(task)
    schema = structure.schemas[step.action]
    binding = schema.action.bind(step.args)
    for move, link in product(schema.moves, schema.needs):
        if (
            link.bound(binding) == condition
            and move.deleted in schema.needs
            and {move.origin, move.target} <= {*link.args}
        ):
            fact, onward = move.deleted.bound(binding), link.bound({move.origin: binding.get(move.origin, move.origin)})
            leads_on = any(unify(onward, each) is not None for each in structure.initial[link.predicate])
            if fact in validation.states[-1] and not leads_on:
                return Exhausted(condition, fact)
    return None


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
