"""What follows from all the schemas of a task together: types, achievers, and predicates that are opposites."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from planloop.planning.effects import Add
from planloop.planning.expressions import FunctionTerm
from planloop.planning.formulas import ROOT_TYPE, Atom, is_variable
from planloop.planning.task import Task
from planloop.structure.schemas import Schema, schema_of

Slot: TypeAlias = tuple[str, int]
"""A predicate, and the place of one of its arguments."""


class Achiever(NamedTuple):
    """An action, or one of its conditional effects, that gives a literal when its variables have this `binding`."""

    schema: Schema
    binding: dict[str, str]

    @property
    def arguments(self) -> dict[str, str]:
        """The binding of the action's own parameters, without the variables of a `forall`."""
        quantified = {variable.name for variable in self.schema.quantified}
        return {name: value for name, value in self.binding.items() if name not in quantified}


class Structure:
    """One task's schemas, and what they show. Each answer is worked out on first use: get it from `structure_of`."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.schemas: Mapping[str, Schema] = {name: schema_of(each) for name, each in task.domain.actions.items()}

    @cached_property
    def parts(self) -> list[Schema]:
        """The plain effects of every action, and each conditional one."""
        return [part for schema in self.schemas.values() for part in schema.parts]

    @cached_property
    def initial(self) -> Mapping[str, list[Atom]]:
        """The facts of `:init`, for each declared predicate."""
        facts: dict[str, list[Atom]] = {name: [] for name in self.task.domain.predicates}
        for fact in dict.fromkeys(self.task.problem.init):
            facts.setdefault(fact.predicate, []).append(fact)
        return facts

    @cached_property
    def added(self) -> frozenset[str]:
        """The predicates of which some action adds a fact."""
        return frozenset(predicate for predicate, value in self._effects if value)

    @cached_property
    def deleted(self) -> frozenset[str]:
        return frozenset(predicate for predicate, value in self._effects if not value)

    def static_needs(self, schema: Schema) -> list[Atom]:
        """Its conditions on facts that no action changes, such as (road ?from ?to)."""
        return [atom for atom in schema.needs if atom.predicate in self.task.static_predicates]

    @cached_property
    def type_predicates(self) -> frozenset[str]:
        """The static predicates of one untyped argument, such as (truck ?t). An untyped domain uses them as types."""
        declared = self.task.domain.predicates
        static = self.task.static_predicates
        return frozenset(name for name in static if [slot.types for slot in declared[name]] == [(ROOT_TYPE,)])

    @cached_property
    def object_types(self) -> Mapping[str, set[str]]:
        """Each object's declared types; or, if it has none, the type predicates that hold of it."""
        found = {name: set(types) - {ROOT_TYPE} for name, types in self.task.objects.items()}
        for predicate in self.type_predicates:
            for (name,) in (fact.args for fact in self.initial[predicate]):
                if self.task.objects[name] == (ROOT_TYPE,):
                    found[name].add(predicate)
        return found

    def types_of(self, schema: Schema, variable: str) -> tuple[str, ...]:
        """The variable's declared types; or, if it has none, the type predicates that the action needs of it."""
        declared = schema.variables[variable].types
        if declared != (ROOT_TYPE,):
            return declared
        tests = (atom.predicate for atom in schema.needs if atom.args == (variable,))
        return tuple(name for name in tests if name in self.type_predicates)

    def types_at(self, predicate: str, place: int) -> tuple[str, ...]:
        """The argument's declared types; or, if it has none, those that every action gives to its variable there."""
        declared = self.task.domain.predicates[predicate][place].types
        if declared != (ROOT_TYPE,):
            return declared
        first, *others = self._types_used.get((predicate, place)) or [()]
        return tuple(name for name in first if all(name in other for other in others))

    def objects_for(self, schema: Schema, term: str) -> list[str]:
        """The objects that a term of the action can stand for, by its type and by static facts such as (truck ?t)."""
        if not is_variable(term):
            return [term]
        tests = [atom.predicate for atom in self.static_needs(schema) if atom.args == (term,)]
        typed = self.task.objects_of(schema.variables[term].types)
        return [name for name in typed if all(Atom(test, (name,)) in self._initial_set for test in tests)]

    def objects_fitting(self, predicate: str, place: int) -> list[str]:
        """The objects of this argument's type, declared or inferred."""
        declared = self.task.domain.predicates[predicate][place].types
        inferred = set(self.types_at(predicate, place)) & self.type_predicates - {predicate, *declared}
        return [name for name in self.task.objects_of(declared) if inferred <= self.object_types[name]]

    def objects_at(self, predicate: str, place: int) -> set[str]:
        """The objects that can stand in this argument: those in `:init`, and those that actions can bring there."""
        return self._objects_at.get((predicate, place), set())

    def achievers(self, fact: Atom, value: bool = True) -> Iterator[Achiever]:
        """The effects that add the fact, or delete it if `value` is False. A variable in it stands for any object."""
        for schema, atom in self._effects.get((fact.predicate, value), ()):
            if (binding := unify(atom, fact)) is not None:
                yield Achiever(schema, binding)

    @cached_property
    def opposites(self) -> list[tuple[str, str]]:
        """The pairs of predicates, such as open and shut, where every action that adds one deletes the other."""
        changes: dict[tuple[str, bool], frozenset[tuple[str, tuple[str, ...]]]] = defaultdict(frozenset)
        for key, effects in self._effects.items():
            changes[key] = frozenset((schema.name, atom.args) for schema, atom in effects)
        changed = dict.fromkeys(name for name, _ in self._effects)
        by_changes = {(changes[name, True], changes[name, False]): name for name in changed}
        pairs = ((name, by_changes.get((deletes, adds), name)) for (adds, deletes), name in by_changes.items())
        return [(one, other) for one, other in pairs if one < other]

    @cached_property
    def _initial_set(self) -> frozenset[Atom]:
        return frozenset(self.task.problem.init)

    @cached_property
    def _effects(self) -> Mapping[tuple[str, bool], list[tuple[Schema, Atom]]]:
        """The adds (True) and the deletes (False) of each predicate."""
        effects: dict[tuple[str, bool], list[tuple[Schema, Atom]]] = {}
        for schema in self.parts:
            for value, atoms in ((True, schema.adds), (False, schema.deletes)):
                for atom in atoms:
                    effects.setdefault((atom.predicate, value), []).append((schema, atom))
        return effects

    @cached_property
    def _types_used(self) -> Mapping[Slot, list[tuple[str, ...]]]:
        used: dict[Slot, list[tuple[str, ...]]] = {}
        for schema in self.parts:
            for atom in schema.atoms:
                for place, term in enumerate(atom.args):
                    if is_variable(term):
                        used.setdefault((atom.predicate, place), []).append(self.types_of(schema, term))
        return used

    @cached_property
    def _objects_at(self) -> Mapping[Slot, set[str]]:
        """Starts from `:init`, and lets objects flow from each action's conditions to its adds until no more do."""
        found: dict[Slot, set[str]] = defaultdict(set)
        for fact in (*self.task.problem.init, *self.task.problem.timed_facts):
            for place, name in enumerate(fact.args):
                found[fact.predicate, place].add(name)
        flows = list(self._flows())
        growing = True
        while growing:
            growing = False
            for slot, objects, sources in flows:
                if new := objects.intersection(*(found[source] for source in sources)) - found[slot]:
                    found[slot] |= new
                    growing = True
        return found

    def _flows(self) -> Iterator[tuple[Slot, set[str], list[Slot]]]:
        """For each argument of an add: its slot, the objects of its type, and the slots of its variable in the needs.

        An action that needs (in ?box ?truck) and adds (at ?box ?place) lets objects flow from (in, 0) to (at, 0).
        """
        basic = self.task.domain.predicates.keys() - self.task.derived_predicates
        for schema in self.parts:
            # A durative action may add at its start what it needs later on.
            own = {each.atom for each in schema.action.effects if schema.action.durative and isinstance(each, Add)}
            needs = [atom for atom in schema.needs if atom.predicate in basic and atom not in own]
            for atom in schema.adds:
                for place, term in enumerate(atom.args):
                    sources = [
                        (each.predicate, at) for each in needs for at, arg in enumerate(each.args) if arg == term
                    ]
                    objects = set(self.objects_for(schema, term))
                    yield (atom.predicate, place), objects, sources if is_variable(term) else []


@lru_cache(maxsize=32)
def structure_of(task: Task) -> Structure:
    return Structure(task)


def unify(written: Atom | FunctionTerm, wanted: Atom | FunctionTerm) -> dict[str, str] | None:
    """The binding under which an action's atom or function term is the wanted one, or None if there is none.

    A variable in `wanted` matches anything: (at ?t ?to) and (at van ?anywhere) give {"?t": "van"}.
    """
    if written[0] != wanted[0]:
        return None
    binding: dict[str, str] = {}
    for term, arg in zip(written.args, wanted.args, strict=True):
        if not is_variable(arg) and arg != (binding.setdefault(term, arg) if is_variable(term) else term):
            return None
    return binding
