"""Mutual exclusion in PDDL 2.1: whether happenings at one instant could give another result in another order."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Literal, NamedTuple, TypeAlias

from planloop.planning import (
    Add,
    Change,
    Delete,
    Exists,
    Forall,
    Formula,
    Happening,
    Plan,
    Subject,
    Task,
    When,
    World,
    function_terms,
    is_variable,
    name_of,
    subformulas,
    subjects_of,
    substitute,
)
from planloop.validation.events import Event, event_of
from planloop.validation.verdict import Interference

Access: TypeAlias = Literal["read", "add", "delete", "sum", "assign"]
"""How a happening uses a fact or fluent. A "sum" is an increase or a decrease."""


class Footprint(NamedTuple):
    """The conditions and amounts that a happening reads, and the facts and fluents that it writes."""

    reads: list[Formula]
    accesses: list[tuple[Subject, Access]]


def footprint(world: World, event: Event) -> Footprint:
    """The event's footprint in the world's state. Only the conditional effects that fire there count."""
    found = Footprint([event.condition, *event.duration_constraints], [])
    for effect, binding in world.triggered(event.effects, event.binding):
        if isinstance(effect, When):
            found.reads.append(substitute(effect.condition, binding))
        elif isinstance(effect, Add | Delete):
            found.accesses.append((effect.atom.bound(binding), "add" if isinstance(effect, Add) else "delete"))
        else:
            additive = effect.operator in ("increase", "decrease")
            found.accesses.extend((term.bound(binding), "read") for term in function_terms(effect.amount))
            found.accesses.append((effect.target.bound(binding), "sum" if additive else "assign"))
    return found


class Subjects:
    """Some ground facts and fluents, among which to find those that a condition reads."""

    def __init__(self, task: Task, subjects: Iterable[Subject]) -> None:
        self._task = task
        self._by_name: dict[str, dict[Subject, None]] = {}
        for subject in subjects:
            self._by_name.setdefault(name_of(subject), {})[subject] = None

    @classmethod
    def written(cls, task: Task, footprints: Iterable[Footprint]) -> "Subjects":
        return cls(task, (subject for each in footprints for subject, access in each.accesses if access != "read"))

    def read_by(self, condition: Formula) -> Iterator[Subject]:
        """A quantified variable stands for every object of its type."""
        for pattern in subjects_of(condition):
            candidates = self._by_name.get(name_of(pattern), {})
            if pattern in candidates:
                yield pattern
            elif candidates and any(map(is_variable, pattern.args)):
                quantifiers = (part for part in subformulas(condition) if isinstance(part, Exists | Forall))
                ranges = {v.name: self._task.objects_of(v.types) for part in quantifiers for v in part.variables}
                for subject in candidates:
                    if all(
                        arg in ranges.get(term, (term,)) for term, arg in zip(pattern.args, subject.args, strict=False)
                    ):
                        yield subject

    def accessed_by(self, footprint: Footprint) -> list[tuple[Subject, Access]]:
        reads: list[tuple[Subject, Access]] = [(s, "read") for each in footprint.reads for s in self.read_by(each)]
        return reads + footprint.accesses


def conflict(first: Access, second: Access) -> bool:
    """Two happenings at one instant may use a fact or fluent only in the same way, and may not both assign it."""
    return first != second or first == "assign"


class Conflicts:
    """Which of the happenings at one instant interfere, by their indexes."""

    def __init__(self, task: Task, footprints: Sequence[Footprint]) -> None:
        self.written = Subjects.written(task, footprints)
        self._accesses = [self.written.accessed_by(each) for each in footprints]
        self._users: dict[Subject, dict[Access, dict[int, None]]] = {}
        for index, accesses in enumerate(self._accesses):
            for subject, access in accesses:
                self._users.setdefault(subject, {}).setdefault(access, {})[index] = None

    def of(self, index: int) -> Iterator[tuple[int, Subject]]:
        """For each fact or fluent on which the happening conflicts with another, that one's index and the subject."""
        for subject, access in self._accesses[index]:
            for theirs, users in self._users[subject].items():
                other = next((user for user in users if user != index), None)
                if other is not None and conflict(access, theirs):
                    yield other, subject

    def earlier(self, index: int) -> tuple[int, Subject] | None:
        return next((found for found in self.of(index) if found[0] < index), None)


def simultaneous_steps(task: Task, plan: Plan, changes: Sequence[Change]) -> tuple[Interference, ...]:
    """In a plan without durations, the steps that share a time stamp and interfere.

    We run them in the order given, whereas VAL takes them as one happening and rejects the plan.
    """
    stamps = plan.stamps
    if len(stamps) != len(plan) or len(set(stamps)) == len(stamps):
        return ()
    world, found = World(task), []
    reached = [Happening(stamp, number) for number, stamp in enumerate(stamps[: len(changes) + 1], start=1)]
    waiting = iter(changes)
    for _, group in groupby(reached, key=lambda happening: happening.time):
        together = list(group)
        conflicts = Conflicts(task, [footprint(world, event_of(task, plan, happening)) for happening in together])
        for index, happening in enumerate(together):
            if clash := conflicts.earlier(index):
                found.append(Interference(together[clash[0]], happening, clash[1]))
        for change in islice(waiting, len(together)):
            world.redo(change)
    return tuple(found)
