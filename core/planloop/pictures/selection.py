"""Which facts, values and places of a trace the picture of boxes shows, at each level of detail."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from planloop.pictures.history import History
from planloop.pictures.labels import in_task_order
from planloop.pictures.roles import Placement, Roles
from planloop.planning.formulas import Atom, function_terms, literals
from planloop.planning.state import Subject, Trace
from planloop.planning.task import Task

Detail: TypeAlias = Literal["everything", "state", "changing", "in play"]
"""From most to least: the state with some static facts; the state alone; only what changes or is in the goal; and
that again, without regions and the places that nothing visits."""

DETAILS: Sequence[Detail] = ("everything", "state", "changing", "in play")

_MAX_OBJECTS = 48
_MAX_PLACES = 64


class Selection:
    """`kept` are the facts and values that are shown whenever they hold, and `places` those of the map.

    `regions` has the region of each place, if the places are to be grouped.
    """

    def __init__(self, task: Task, roles: Roles, history: History, detail: Detail) -> None:
        self.task, self.roles, self.history, self.detail = task, roles, history, detail
        self._whole_state = detail in ("everything", "state")
        changed = [subject for change in history.changes for subject in change.subjects]
        goal: list[Subject] = [*(atom for atom, _ in literals(task.goal)), *function_terms(task.goal)]
        self._notable = {*changed, *history.unmet, *goal}
        self._interest = _interest(task, history, changed, goal)
        self._all: set[Subject] = {*history.start.facts, *history.start.values, *changed, *history.unmet}
        owners = {owner for subject in self._all if (owner := self.owner(subject))}
        objects = self._choose_objects(owners - self.roles.places)
        self.places = self._choose_places(objects)
        is_grouped = detail != "in play" and not history.partial
        self.regions = roles.transport.regions if roles.transport and is_grouped else {}
        self._dropped = (owners | self.roles.places) - objects - set(self.places)
        self.kept = set(filter(self._is_kept, self._all))

    @property
    def omitted(self) -> set[Subject]:
        """What is neither shown nor implied by the lack of a mark."""
        implied = () if self.history.partial else self.roles.defaults
        return {subject for subject in self._all - self.kept if subject[0] not in implied}

    @property
    def hidden_objects(self) -> int:
        """How many objects the state says something about, and appear nowhere."""
        shown = {name for subject in self.kept for name in subject.args}
        return len(set(filter(None, map(self.owner, self.omitted))) - shown - set(self.places))

    def placement(self, subject: Subject) -> Placement | None:
        return self.roles.placements.get(subject.predicate) if isinstance(subject, Atom) else None

    def owner(self, subject: Subject) -> str | None:
        """The object that a fact or value is about: the truck in (fuel truck level3), and none in (fuel level3)."""
        if placement := self.placement(subject):
            return None if placement.mover is None else subject.args[placement.mover]
        value = self.roles.variables.get(subject[0])
        if len(subject.args) == 1 and subject.args[0] in self.roles.places:
            value = None
        return next((name for place, name in enumerate(subject.args) if place != value), None)

    def _busiest(self, names: set[str], most: int) -> set[str]:
        return set(sorted(in_task_order(self.task, names), key=lambda name: -self._interest[name])[:most])

    def _choose_objects(self, candidates: set[str]) -> set[str]:
        """Below full detail, objects that neither change nor are in the goal are left out."""
        active = {name for name in candidates if self._interest[name]}
        return self._busiest(candidates if self._whole_state or not active else active, _MAX_OBJECTS)

    def _choose_places(self, objects: set[str]) -> list[str]:
        places = set(self.roles.places)
        if self.history.partial or self.detail == "in play" or len(places) > _MAX_PLACES:
            owners = {None, *objects}
            positions = (each for each in self._all if self.placement(each) and self.owner(each) in owners)
            places = places & {name for subject in (*(self._all & self._notable), *positions) for name in subject.args}
        return in_task_order(self.task, self._busiest(places, _MAX_PLACES))

    def _is_kept(self, subject: Subject) -> bool:
        name, roles = subject[0], self.roles
        if self.owner(subject) in self._dropped:
            return False
        if placement := self.placement(subject):
            hosts = {subject.args[place] for place in placement.hosts}
            return self._dropped.isdisjoint(hosts if placement.kind == "on" else hosts & roles.places)
        if subject in self.history.unmet or self.history.partial or name in roles.defaults.values():
            return True
        if name in roles.defaults:
            return False
        if self._whole_state:
            return True
        if name in self.task.derived_predicates and len(subject.args) > 1:
            return False
        return subject in self._notable or not self.history.changes


def confirmed_roles(roles: Roles, history: History) -> Roles:
    """The roles without those that the middle of the trace contradicts, as by two "positions" of one thing."""
    claims = Counter[tuple[str, ...]]()
    for name, args in Trace(history.start, history.changes)[len(history.changes) // 2].facts:
        if placement := roles.placements.get(name):
            claims[name, "position", "" if placement.mover is None else args[placement.mover]] += 1
            if placement.kind == "on":
                claims[name, "top", args[placement.hosts[0]]] += 1
        elif (value := roles.variables.get(name)) is not None:
            claims[name, *args[:value], *args[value + 1 :]] += 1
    wrong = {claim[0] for claim, count in claims.items() if count > 1}
    return replace(
        roles,
        placements={name: each for name, each in roles.placements.items() if name not in wrong},
        vacancies={name: fillers for name, fillers in roles.vacancies.items() if not fillers & wrong},
        variables={name: place for name, place in roles.variables.items() if name not in wrong},
    )


def _interest(task: Task, history: History, changed: Sequence[Subject], goal: Sequence[Subject]) -> Counter[str]:
    """Objects in unmet conditions come first, then those that change most, then those in the goal."""
    interest = Counter({name for subject in goal for name in subject.args})
    for subject in changed:
        if subject[0] not in task.derived_predicates:
            for name in subject.args:
                interest[name] += 2
    # An object's own flags count for a little more than its part in relations.
    interest.update(name for subject in set(changed) if len(subject.args) == 1 for name in subject.args)
    most = max(interest.values(), default=0) + 1
    interest.update({name: most for subject in history.unmet for name in subject.args})
    return interest
