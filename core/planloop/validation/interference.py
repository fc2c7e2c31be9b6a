"""What a happening reads and writes, and whether two at one instant interfere (mutual exclusion in PDDL 2.1)."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import contains
from typing import Literal, NamedTuple, TypeAlias

from planloop.planning.domain import Action
from planloop.planning.effects import Add, Delete, Effect, IncreaseCost, Update
from planloop.planning.expressions import DURATION, Binding
from planloop.planning.formulas import (
    And,
    Exists,
    Forall,
    Formula,
    function_terms,
    is_variable,
    subformulas,
    substitute,
)
from planloop.planning.plan import Happening, Plan, Step
from planloop.planning.state import Change, Subject, name_of, subjects_of
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation.steps import is_well_formed
from planloop.validation.verdict import Interference

Access: TypeAlias = Literal["read", "add", "delete", "sum", "assign"]
"""How a happening uses a fact or fluent. A "sum" is an increase or a decrease."""
Accesses: TypeAlias = list[tuple[Subject, Access]]

_NO_ACTION = Action("")


class Event(NamedTuple):
    """A happening with its `condition` and its `effects`, whose variables have this `binding`."""

    happening: Happening
    action: Action
    binding: Binding
    condition: Formula
    effects: tuple[Effect, ...]
    duration: float = 0

    def ground(self, formula: Formula) -> Formula:
        return substitute(formula, self.binding)

    def entering(self, world: World) -> World:
        """The world, with `?duration` set to that of this event's step."""
        world.values[DURATION] = self.duration
        return world


def event_of(task: Task, steps: Plan | Sequence[Step], happening: Happening) -> Event:
    """A malformed step needs nothing and does nothing."""
    if happening.literal:
        return Event(happening, _NO_ACTION, {}, And(), (happening.literal.effect,))
    step = steps[(happening.step or 0) - 1]
    if not is_well_formed(task, step):
        return Event(happening, _NO_ACTION, {}, And(), ())
    action = task.domain.actions[step.action]
    binding, duration = action.bind(step.args), step.duration or 0
    if happening.part == "end":
        return Event(happening, action, binding, action.end_condition, action.end_effects, duration)
    return Event(happening, action, binding, action.precondition, action.effects, duration)


class Footprint(NamedTuple):
    """The ground conditions that a happening reads, and how its effects use facts and fluents."""

    reads: list[Formula]
    accesses: Accesses


def footprint(world: World, event: Event) -> Footprint:
    """The event's footprint in the world's state. Only the conditional effects that fire there count."""
    constraints = event.action.duration if event.happening.part == "start" else None
    reads = [event.ground(each) for each in (event.condition, *(constraints or ()))]
    accesses: Accesses = []
    for when, binding in event.entering(world).triggered(event.effects, event.binding):
        reads.append(substitute(when.condition, binding))
        for effect in when.effects:
            if isinstance(effect, Add | Delete):
                accesses.append((effect.atom.bound(binding), "add" if isinstance(effect, Add) else "delete"))
            elif isinstance(effect, Update | IncreaseCost):
                is_sum = effect.operator in ("increase", "decrease")
                accesses += ((term.bound(binding), "read") for term in function_terms(effect.amount))
                accesses.append((effect.target.bound(binding), "sum" if is_sum else "assign"))
    return Footprint(reads, accesses)


class Subjects:
    """Some ground facts and fluents, among which to find those that a condition reads."""

    def __init__(self, task: Task, subjects: Iterable[Subject]) -> None:
        self._task = task
        self._by_name: dict[str, dict[Subject, None]] = {}
        for subject in subjects:
            self._by_name.setdefault(name_of(subject), {})[subject] = None

    def read_by(self, condition: Formula) -> Iterator[Subject]:
        """A quantified variable stands for every object of its type."""
        for pattern in subjects_of(condition):
            candidates = self._by_name.get(name_of(pattern), {})
            if pattern in candidates:
                yield pattern
            elif candidates and any(map(is_variable, pattern.args)):
                quantifiers = (part for part in subformulas(condition) if isinstance(part, Exists | Forall))
                ranges = {v.name: self._task.objects_of(v.types) for part in quantifiers for v in part.variables}
                choices = [ranges.get(term, (term,)) for term in pattern.args]
                yield from (subject for subject in candidates if all(map(contains, choices, subject.args)))


def shared_accesses(task: Task, footprints: Sequence[Footprint]) -> list[Accesses]:
    """Each footprint's accesses, with a "read" of whatever its conditions read and one of the footprints writes."""
    written = Subjects(task, (subject for each in footprints for subject, access in each.accesses if access != "read"))
    found = []
    for conditions, accesses in footprints:
        reads: Accesses = [(subject, "read") for condition in conditions for subject in written.read_by(condition)]
        found.append(reads + accesses)
    return found


def conflict(first: Access, second: Access) -> bool:
    """Two happenings at one instant may use a fact or fluent only in the same way, and may not both assign it."""
    return first != second or first == "assign"


class Clash(NamedTuple):
    """A happening conflicts over this `subject` with the one whose index is `rival`."""

    rival: int
    subject: Subject


def clashes(task: Task, footprints: Sequence[Footprint]) -> list[list[Clash]]:
    """For each of the happenings at one instant, its conflicts. Of many rivals that act alike, the first is named."""
    all_accesses = shared_accesses(task, footprints)
    users: dict[Subject, dict[Access, dict[int, None]]] = {}
    for index, accesses in enumerate(all_accesses):
        for subject, access in accesses:
            users.setdefault(subject, {}).setdefault(access, {})[index] = None
    found: list[list[Clash]] = [[] for _ in footprints]
    for index, accesses in enumerate(all_accesses):
        for subject, access in accesses:
            for theirs, indexes in users[subject].items():
                rival = next((other for other in indexes if other != index), None)
                if rival is not None and conflict(access, theirs):
                    found[index].append(Clash(rival, subject))
    return found


def clash_with_earlier(happenings: Sequence[Happening], index: int, own: Iterable[Clash]) -> Interference | None:
    """Of two happenings that interfere, the later in the list is the one that fails."""
    for rival, subject in own:
        if rival < index:
            return Interference(happenings[rival], happenings[index], subject)
    return None


def simultaneous_steps(task: Task, plan: Plan, changes: Sequence[Change]) -> tuple[Interference, ...]:
    """In a plan without durations, the steps that share a time stamp and interfere.

    We run them in the order given, whereas VAL takes them as one happening and rejects the plan.
    """
    stamps = plan.stamps
    if len(stamps) != len(plan) or len(set(stamps)) == len(stamps):
        return ()
    world, found = World(task), list[Interference | None]()
    reached = [Happening(stamp, number) for number, stamp in enumerate(stamps[: len(changes) + 1], start=1)]
    waiting = iter(changes)
    for _, group in groupby(reached, key=lambda happening: happening.time):
        together = list(group)
        footprints = [footprint(world, event_of(task, plan, happening)) for happening in together]
        found += (clash_with_earlier(together, *each) for each in enumerate(clashes(task, footprints)))
        for change in islice(waiting, len(together)):
            world.redo(change)
    return tuple(filter(None, found))
