"""A plan's trace: its steps, what each happening needs and changes, the goal along the way, and the pictures."""

import re
from collections.abc import Iterable
from dataclasses import asdict, replace

from planloop.language import Wording
from planloop.pictures import draw_causal_links, draw_goal, draw_trace
from planloop.planning.expressions import FunctionTerm
from planloop.planning.formulas import EQUALS, Atom, Formula, Not, conjuncts, substitute
from planloop.planning.locations import Location
from planloop.planning.plan import Happening, Step
from planloop.planning.state import Change, Trace
from planloop.planning.task import Task
from planloop.planning.tracing import locate_condition, locate_effect
from planloop.validation import BrokenInvariant, Shortfall, Validation, check_form, truth_flips
from planloop.viewer.data import Data, Numbering
from planloop.viewer.timeline import view_timeline

_GROUP_BOUNDARY = re.compile(r"(?=<g[ >])|(?<=</g>)")


def view_trace(wording: Wording, validation: Validation, shortfalls: Iterable[Shortfall] = ()) -> Data:
    """Conditions and facts are indexes into `facts`, each paired with an index into `places`, its PDDL.

    `happenings` has one more than the plan where the failure lies between two of them. `failedAt` counts from 1.
    """
    task, states = wording.task, validation.states
    index = _Index(task)
    initial = [index.facts[fact] for fact in states.initial if fact.predicate not in task.static_predicates]
    happenings = _happenings(wording, validation, index)
    goal = list(dict.fromkeys(conjuncts(task.goal)))
    return {
        "steps": _steps(wording, validation),
        "happenings": happenings,
        "ran": validation.ran,
        "failedStep": validation.failed_step,
        "failedAt": validation.ran + 1 if validation.failures else None,
        "feasible": validation.feasible,
        "correct": validation.valid,
        "initial": initial,
        "goal": [
            {"text": wording.formula(part), "flips": flips, "place": index.place(locate_condition(task, None, part))}
            for part, flips in zip(goal, truth_flips(task, states, goal), strict=True)
        ],
        "values": _values(wording, states, index.terms, shortfalls),
        "facts": [[wording.formula(fact), str(fact), isinstance(fact, Atom)] for fact in index.facts],
        "places": [asdict(location) for location in index.places],
        "timeline": view_timeline(wording, validation),
        "pictures": _pictures(task, validation),
        "links": draw_causal_links(task, validation) if validation.plan.steps and not task.temporal else None,
        "planFile": "".join(f"{_plan_line(step)}\n" for step in validation.schedule),
    }


class _Index:
    """Numbers what the happenings refer to."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.facts: Numbering[Formula] = Numbering()
        self.terms: Numbering[FunctionTerm] = Numbering()
        self.places: Numbering[Location] = Numbering()

    def place(self, location: Location | None) -> int | None:
        return None if location is None else self.places[location]

    def conditions(self, step: Step, conditions: Iterable[Formula]) -> list[list[int | None]]:
        return [[self.facts[each], self.place(locate_condition(self._task, step, each))] for each in conditions]

    def effects(self, step: Step | None, change: Change) -> Data:
        def place(subject: Atom | FunctionTerm, added: bool = True) -> int | None:
            if step is None:
                return None
            return self.place(locate_effect(self._task, step, subject, added))

        return {
            "added": [[self.facts[fact], place(fact)] for fact in change.added],
            "deleted": [[self.facts[fact], place(fact, False)] for fact in change.deleted],
            "updated": [[self.terms[each.term], each.before, each.after, place(each.term)] for each in change.updated],
        }


def _steps(wording: Wording, validation: Validation) -> list[Data]:
    begun = {happening.step for happening in validation.happenings[: validation.ran]}
    unfinished = {happening.step for happening in validation.happenings[validation.ran :]}

    def status(number: int) -> str:
        if number == validation.failed_step:
            return "failed"
        return "unreached" if number not in begun else "begun" if number in unfinished else "ran"

    def timing(step: Step) -> Data:
        given = {"time": step.time, "duration": step.duration} if wording.task.temporal else {}
        return {name: value for name, value in given.items() if value is not None}

    return [
        {"text": wording.step(step), "pddl": str(step), "status": status(number), **timing(step)}
        for number, step in enumerate(validation.schedule, start=1)
    ]


def _happenings(wording: Wording, validation: Validation, index: _Index) -> list[Data]:
    """A step that is no action of the task has no `needs`. Only what ran has changed anything."""
    task, changes = wording.task, validation.states.changes

    def view(happening: Happening, change: Change, *, failed: bool = False, during: bool = False) -> Data:
        step = None if happening.step is None else validation.schedule[happening.step - 1]
        part = "during" if during else happening.part
        data: Data = {"step": happening.step, "part": part, "time": happening.time, "needs": [], "unmet": []}
        if happening.literal:
            data["text"] = wording.effect(happening.literal.effect)
        if step is not None and check_form(task, step):
            data["needs"] = None
        elif step is not None:
            unmet = validation.failures[0].conditions if failed else []
            data["needs"] = index.conditions(step, dict.fromkeys([*unmet, *_needs(task, step, part)]))
            data["unmet"] = [index.facts[each] for each in unmet]
            if part == "start":
                data["holds"] = index.conditions(step, _needs(task, step, "during"))
        return data | index.effects(step, change)

    views = [view(happening, change) for happening, change in zip(validation.happenings, changes, strict=False)]
    later = list(validation.happenings[len(changes) :])
    for failure in validation.failures[:1]:
        during = isinstance(failure.fault, BrokenInvariant)
        if later and later[0].step == failure.number and not during:
            failing = later.pop(0)
        else:
            failing = Happening(failure.time or 0, failure.number, "instant", None)
        views.append(view(failing, Change(), failed=True, during=during))
    return views + [view(happening, Change()) for happening in later]


def _needs(task: Task, step: Step, part: str) -> list[Formula]:
    """The conditions of this part of the step, static ones last. Those such as (not (= a b)) are left out."""
    action = task.domain.actions[step.action]
    condition = {"end": action.end_condition, "during": action.invariant}.get(part, action.precondition)
    conditions = dict.fromkeys(conjuncts(substitute(condition, action.bind(step.args))))
    worth_saying = (each for each in conditions if _predicate_of(each) != EQUALS)
    return sorted(worth_saying, key=lambda each: _predicate_of(each) in task.static_predicates)


def _predicate_of(condition: Formula) -> str | None:
    atom = condition.part if isinstance(condition, Not) else condition
    return atom.predicate if isinstance(atom, Atom) else None


def _values(
    wording: Wording, trace: Trace, terms: Numbering[FunctionTerm], shortfalls: Iterable[Shortfall]
) -> list[Data]:
    """Each value that actions can change, as the states at which it does, with any threshold that it missed."""
    missed = {each.term: each.needed for each in reversed(list(shortfalls)) if each.needed is not None}
    points = {term: [[0, trace.initial.values.get(term)]] for term in (*terms, *missed, *trace.initial.values)}
    for state, change in enumerate(trace.changes, start=1):
        for update in change.updated:
            points[update.term].append([state, update.after])
    return [
        {"text": wording.expression(term), "pddl": str(term), "points": history, "needed": missed.get(term)}
        for term, history in points.items()
    ]


def _pictures(task: Task, validation: Validation) -> Data:
    """A frame for each state, and one more for a failure. Each is a list of indexes into the markup's `pieces`."""
    unmet = [each.part for each in validation.unmet]
    drawn = draw_trace(task, validation.states, unmet=unmet, failed=bool(validation.failures))
    pieces: Numbering[str] = Numbering()
    frames = [[pieces[piece] for piece in _GROUP_BOUNDARY.split(frame) if piece] for frame in drawn]
    return {"frames": frames, "pieces": list(pieces), "goal": draw_goal(task)}


def _plan_line(step: Step) -> str:
    """A step that could not be read stays a step, so that the file fails where the answer did."""
    if step.action:
        return step.line
    return f"{replace(step, action='unreadable-step', args=()).line} ; {' '.join(step.text.split())}"
