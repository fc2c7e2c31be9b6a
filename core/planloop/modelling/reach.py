"""What can ever hold in a task, and which conditions stand in the way of a step. All that is ruled out is proved."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations, islice, product
from math import inf
from typing import NamedTuple

from planloop.budget import Budget, OutOfTimeError, TooLargeError
from planloop.grounding.ground_task import union
from planloop.modelling.patches import GOAL
from planloop.planning.domain import Action
from planloop.planning.effects import Add
from planloop.planning.expressions import Binding
from planloop.planning.formulas import (
    EQUALS,
    And,
    Atom,
    Exists,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    free_variables,
    negate,
)
from planloop.planning.plan import Step
from planloop.planning.task import Task, supertypes
from planloop.planning.world import World
from planloop.search.abstractions import classical_relaxation
from planloop.search.grounded import Grounded
from planloop.structure import Schema, invariants_of, schema_of, structure_of, unify

RULE = ":derived"
ANY = "?"
"""In a need, stands for whichever object: a step to the goal would do with any fact (road ? goal)."""
OF_TYPE = "-"
"""The predicate of a need such as (- big-oven kiln): that an object be of a type."""

_MAX_MATCHES = 200
_MAX_WAYS = 3


class Need(NamedTuple):
    """A condition to meet: `fact` has this truth `value`. With `beside`, the two facts must hold at the same time."""

    fact: Atom
    value: bool = True
    beside: Atom | None = None

    @property
    def literal(self) -> Atom | Not:
        return self.fact if self.value else Not(self.fact)


class Blocker(NamedTuple):
    """A need that is never met, and the condition or parameter in which it is `written`.

    If it is `optional`, an `or` or an `exists` has alternatives to it, which are never met either.
    """

    need: Need
    written: Hashable
    optional: bool = False


class Attempt(NamedTuple):
    """A step, a rule or the goal, with what stands in its way. `owner` is the action's name, `RULE` or `GOAL`."""

    owner: str
    step: Step
    blockers: tuple[Blocker, ...]

    @property
    def repeats(self) -> bool:
        """Whether it is like "move a onto a", which is seldom meant."""
        return len(set(self.step.args)) < len(self.step.args)


class Reach:
    """The literals, and the pairs of facts, that might hold in a task, by relaxed reachability and h² mutexes.

    Numbers and time are ignored. Grounding keeps only the steps that might run; this also finds the steps that cannot,
    and what each of them lacks.
    """

    def __init__(self, task: Task, budget: Budget) -> None:
        """Raises `OutOfTimeError` or `TooLargeError`."""
        self.task, self.relaxed, self._budget = task, classical_relaxation(task), budget
        self._structure = structure_of(self.relaxed)
        taken = {name for choices in task.argument_choices.values() for objects in choices for name in objects}
        self.idle = task.objects.keys() - taken
        """The objects that no action can take. One may be declared as `equipment` where `kiln` was meant."""
        self._start, self._widened = World(self.relaxed), World(_with_subtypes(self.relaxed, self.idle))
        grounded = Grounded(self.relaxed, budget)
        self._ground, self._vocabulary, relaxation = grounded.whole, grounded.vocabulary, grounded.relaxation(budget)
        costs = relaxation.explore(relaxation.holding(self._ground.initial), relaxation.unit_costs, additive=False).of
        reached = union(1 << literal for literal, cost in enumerate(costs) if cost < inf)
        # The relaxation numbers the absence of each fact after all the facts.
        self._may_hold = reached & self._ground.facts
        self._may_lack = reached >> self._ground.size | self._ground.derived
        self.size = self._may_hold.bit_count()
        """How many facts might hold."""
        self._mutexes = None
        with suppress(OutOfTimeError, TooLargeError):
            self._mutexes = grounded.mutexes(budget.share(0.5))
        self.never_added = {EQUALS, OF_TYPE, *task.domain.predicates} - self._structure.added - task.derived_predicates

    def can_run(self, action: str) -> bool:
        """False proves that no step of the action can ever run."""
        return any(self._permits(op.needs, op.forbids) for op in self._ground.operators if op.step.action == action)

    def _allows(self, fact: Atom, value: bool) -> bool:
        """False proves that the fact never has this truth value."""
        if self._start.holds(fact) == value or (fact.predicate in self.task.derived_predicates and not value):
            return True
        # A fact that grounding has no bit for never changes.
        bit = self._vocabulary.set_of([fact])
        return bool(bit) and (self._permits(bit, 0) if value else self._permits(0, bit))

    def _permits(self, true: int, false: int) -> bool:
        """False proves that no state has all the first set of facts and none of the second."""
        is_reached = not true & ~self._may_hold and not false & ~self._may_lack
        return is_reached and (self._mutexes is None or self._mutexes.allow(true))

    def goal_attempts(self) -> list[Attempt]:
        """The ways to meet the goal. If they all have blockers, that proves that there is no plan."""
        return list(self._attempts_with(GOAL, schema_of(Action(GOAL, precondition=self.relaxed.goal)), {}, None))

    def achievers(self, need: Need) -> Iterator[Attempt]:
        """Some of the steps and rules that would meet the need. For a pair, they add one fact and leave the other."""
        sides = [(need.fact, need.beside), (need.beside, need.fact)] if need.beside else [(need.fact, None)]
        for fact, kept in sides:
            for schema, binding in self._structure.achievers(fact, need.value):
                yield from self.attempts(schema, binding, kept)
        for axiom in self.relaxed.domain.axioms:
            if (head := unify(axiom.head, need.fact)) is not None and need.value and not need.beside:
                rule = schema_of(Action(axiom.predicate, axiom.parameters, axiom.body, (Add(axiom.head),)))
                yield from self._attempts_with(RULE, rule, head, None)

    def attempts(self, schema: Schema, binding: Binding, kept: Atom | None = None) -> Iterator[Attempt]:
        """The steps of the schema that extend the binding and come nearest to running, each with what it lacks.

        These lack at most one static fact, as (drive a c) lacks only (road a c). If there are none, any steps of
        fitting types will do. A step must not make `kept` false.
        """
        used = free_variables(schema.condition) | {parameter.name for parameter in schema.action.parameters}
        free = tuple(each for name, each in schema.variables.items() if name in used and name not in binding)
        for variable in free:
            if not self.task.objects_of(variable.types):
                lacking = Blocker(Need(Atom(OF_TYPE, (ANY, *variable.types))), variable)
                yield Attempt(schema.name, Step(schema.name, ()), (lacking,))
                return
        fixed: list[Formula] = [atom for atom in schema.needs if atom.predicate in self.never_added]
        unchanging = self.relaxed.static_predicates | {EQUALS}
        fixed += [Not(atom) for atom in schema.forbids if atom.predicate in unchanging]
        all_but_one = [fixed, *([each for each in fixed if each is not left_out] for left_out in fixed)]
        typing: list[Formula] = [each for each in fixed if isinstance(each, Atom) and len(each.args) == 1]
        found = False
        for number, conditions in enumerate([*all_but_one, typing, []]):
            if found and number >= len(all_but_one):
                return
            self._widened.renew_budget()
            matches = islice(self._widened.matches(free, And(tuple(conditions)), binding), _MAX_MATCHES)
            for match in self._budget.paced(matches, each=60):
                found = True
                yield from self._attempts_with(schema.name, schema, dict(match), kept)

    def _attempts_with(self, owner: str, schema: Schema, binding: Binding, kept: Atom | None) -> Iterator[Attempt]:
        step = Step(schema.name, tuple(binding[parameter.name] for parameter in schema.action.parameters))
        needs = [atom.bound(binding) for atom in schema.needs]
        if kept and kept not in (atom.bound(binding) for atom in schema.adds):
            deletes = (atom.bound(binding) for atom in schema.deletes)
            if kept in deletes or any(invariants_of(self.task).exclusive(kept, fact) for fact in needs):
                return
            needs.append(kept)
        mistyped = tuple(
            Blocker(Need(Atom(OF_TYPE, (binding[name], *variable.types))), variable)
            for name, variable in schema.variables.items()
            if name in binding and binding[name] not in self.task.objects_of(variable.types)
        )
        for way in self._ways(schema.condition, binding) or [()]:
            yield Attempt(owner, step, mistyped + way or self._mutex_blockers(needs))

    def _mutex_blockers(self, facts: Sequence[Atom]) -> tuple[Blocker, ...]:
        """A blocker for the first pair of these facts that never hold together; none if there is no such pair."""
        if self._permits(self._vocabulary.set_of(facts), 0):
            return ()
        for one, other in self._budget.paced(combinations(facts, 2)):
            if not self._permits(self._vocabulary.set_of((one, other)), 0):
                return (Blocker(Need(min(one, other), True, max(one, other)), ":precondition"),)
        return ()

    def _ways(self, condition: Formula, binding: Binding) -> list[tuple[Blocker, ...]]:
        """A few ways to make the condition true, each as what it lacks. Those that lack least come first."""
        match condition:
            case (Atom() as atom) | Not(Atom() as atom):
                need = Need(atom.bound(binding), condition is atom)
                return [()] if self._allows(need.fact, need.value) else [(Blocker(need, condition),)]
            case Not(part):
                return self._ways(negate(part), binding)
            case Imply(premise, conclusion):
                return self._ways(Or((conclusion, negate(premise))), binding)
            case And(parts) | Or(parts):
                each = [self._ways(part, binding) for part in parts]
            case Forall(variables, body) | Exists(variables, body):
                choices = self._budget.paced(self._start.matches(variables, And(), binding), each=20)
                each = [self._ways(body, dict(choice)) for choice in choices]
            case _:
                return [()]
        if isinstance(condition, And | Forall):
            return [tuple(chain(*ways)) for ways in islice(product(*each), _MAX_WAYS)]
        if any(() in ways for ways in each):
            return [()]
        ways = sorted(chain(*each), key=lambda way: sum(1 + (b.need.fact[0] in self.never_added) for b in way))
        return [tuple(b._replace(optional=b.optional or len(each) > 1) for b in way) for way in ways[:_MAX_WAYS]]


def _with_subtypes(task: Task, names: set[str]) -> Task:
    """The task with each of these objects given every subtype of its type too."""
    objects, ancestors = dict(task.objects), {kind: supertypes(task.domain, [kind]) for kind in task.domain.types}
    for name in names:
        objects[name] += tuple(kind for kind, above in ancestors.items() if not above.isdisjoint(task.objects[name]))
    return replace(task, problem=replace(task.problem, objects=objects))
