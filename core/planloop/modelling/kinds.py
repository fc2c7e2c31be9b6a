"""The kinds of a task's objects, and which kinds stand where. In an untyped task, fixed properties tell them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from planloop.modelling.flattening import FlatAction
from planloop.modelling.patches import GOAL, INIT
from planloop.planning import EQUALS, ROOT_TYPE, Atom, Task, is_variable, literals

_Kind: TypeAlias = frozenset[str]
_Uses: TypeAlias = dict[_Kind, set[tuple[str, Atom]]]


class ObjectKinds:
    """An object's kind is its types; or, where it has none, the unary facts about it that no action changes."""

    def __init__(self, task: Task, flats: Mapping[str, Sequence[FlatAction]]) -> None:
        self._task, self._flats = task, flats
        self.init = frozenset(task.problem.init)
        self._properties = defaultdict[str, set[str]](set)
        for fact in filter(self.is_type, task.problem.init):
            self._properties[fact.args[0]].add(fact.predicate)
        self._kinds = {
            name: frozenset(self._properties[name] if types == (ROOT_TYPE,) else types)
            for name, types in task.objects.items()
        }

    def is_type(self, atom: Atom) -> bool:
        return len(atom.args) == 1 and atom.predicate in self._task.static_predicates

    def peers(self, name: str) -> list[str]:
        return [other for other, kind in self._kinds.items() if kind == self._kinds[name] and other != name]

    def is_alien(self, owner: str, atom: Atom | None) -> bool:
        """Whether one of the atom's arguments is of no kind that stands in that place anywhere else."""
        if atom is None or atom.predicate == EQUALS:
            return False
        for place, term in enumerate(atom.args):
            elsewhere = {kind for kind, users in self._uses[atom.predicate, place].items() if users - {(owner, atom)}}
            if elsewhere and elsewhere.isdisjoint(self._kinds_of(owner, term)):
                return True
        return False

    @cached_property
    def _uses(self) -> defaultdict[tuple[str, int], _Uses]:
        """For each argument of each predicate, the kinds of object that stand there, and in which literals."""
        written = [(INIT, fact) for fact in self.init] + [(GOAL, atom) for atom, _ in literals(self._task.goal)]
        for name, flats in self._flats.items():
            written += [(name, atom) for atoms in vars(FlatAction.joined(flats)).values() for atom in atoms]
        uses = defaultdict[tuple[str, int], _Uses](dict)
        for owner, atom in written:
            for place, term in enumerate(atom.args):
                for kind in self._kinds_of(owner, term):
                    uses[atom.predicate, place].setdefault(kind, set()).add((owner, atom))
        return uses

    def _kinds_of(self, owner: str, term: str) -> set[_Kind]:
        """The kinds of the objects for which a term may stand."""
        if not is_variable(term):
            return {self._kinds.get(term, frozenset())}
        action = self._task.domain.actions.get(owner)
        if action is None:
            return set(self._kinds.values())
        types = next((each.types for each in action.parameters if each.name == term), (ROOT_TYPE,))
        tests = {atom.predicate for atom in self._flats[owner][0].needs if atom.args == (term,) and self.is_type(atom)}
        return {self._kinds[name] for name in self._task.objects_of(types) if tests <= self._properties[name]}
