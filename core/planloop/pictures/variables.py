"""Which arguments of predicates hold one object at a time, like the place in (at ?truck ?place)."""

from planloop.planning.formulas import literals
from planloop.structure import Slot, Structure, invariants_of


class StateVariables:
    """A slot is one argument of a predicate: ("at", 1) is the place in (at ?truck ?place).

    A slot is `moved` if an action swaps one object in it for another, and `varying` if it holds one at a time. `guards`
    are the static relations that such a move must follow, such as (road ?from ?to), each with the indices of the origin
    and the target.
    """

    def __init__(self, structure: Structure) -> None:
        task = self.task = structure.task
        self.structure, self.objects_at = structure, structure.objects_at
        self.arity = {name: len(parameters) for name, parameters in task.domain.predicates.items()}
        self.changing = [name for name in self.arity if name not in task.static_predicates | task.derived_predicates]
        self.invariants = list(dict.fromkeys(group.invariant for group in invariants_of(task).groups))
        moves = [(schema, move) for schema in structure.schemas.values() for move in schema.merged.moves]
        self.moved = {(move.added.predicate, move.place) for _, move in moves}
        # A flag that moves is one thing's position only if it holds of one object. `clear` moves too.
        self.varying = {slot for slot in self.moved if self.arity[slot[0]] > 1 or len(structure.initial[slot[0]]) == 1}
        self.varying |= self._varying_by_invariant() | self._varying_by_init()
        self.guards: dict[str, tuple[int, int]] = {}
        for schema, move in moves:
            if (move.added.predicate, move.place) not in self.varying:
                continue
            # A guard may stand inside an `or`, as in (or (road ?from ?to) (road ?to ?from)).
            for atom, is_needed in literals(schema.action.all_conditions):
                is_guard = is_needed and {move.origin, move.target} <= set(atom.args)
                if is_guard and atom.predicate in task.static_predicates:
                    self.guards.setdefault(atom.predicate, (atom.args.index(move.origin), atom.args.index(move.target)))

    def have_state(self, names: set[str]) -> bool:
        """Whether these objects have numeric values, or most of them a flag. Places may; levels of fuel do not."""
        valued = (term.args[0] for term in self.task.problem.values if term.function in self.task.fluents and term.args)
        flags = (name for name in self.changing if self.arity[name] == 1 and (name, 0) not in self.varying)
        is_flagged = any(len(self.objects_at(flag, 0) & names) > len(names) / 2 for flag in flags)
        return is_flagged or not names.isdisjoint(valued)

    def _varying_by_invariant(self) -> set[Slot]:
        """The argument that an invariant leaves free, in facts that come and go or that end a thing's journey.

        (arrived ?car ?place) is never deleted, but it takes over from (at ?car ?place), and so is a position too.
        """
        slots: set[Slot] = set()
        for invariant in self.invariants:
            for part in invariant.parts:
                ends_journey = len(invariant.parts) > 1 and part.places == (0,)
                changes = ends_journey or part.predicate in self.structure.deleted
                if changes and (part.arity > 1 or (part.predicate, 0) in self.moved):
                    slots.update((part.predicate, index) for index in range(part.arity) if index not in part.places)
        return slots

    def _varying_by_init(self) -> set[Slot]:
        """The second slot of a predicate such as (stored ?goods ?depot), if `:init` has one such fact for each thing.

        There must be fewer depots than goods, or the goods could as well be the depots' value.
        """
        slots = set()
        for name in self.structure.deleted:
            facts = self.structure.initial[name]
            if self.arity[name] == 2 and self.objects_at(name, 0).isdisjoint(self.objects_at(name, 1)):
                things, others = ({fact.args[index] for fact in facts} for index in (0, 1))
                if len(facts) == len(things) > len(others):
                    slots.add((name, 1))
        return slots
