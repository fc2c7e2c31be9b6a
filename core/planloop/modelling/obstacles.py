"""What can ever be true in a task, and what stands in the way of a fact that cannot."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import combinations, count, islice
from math import inf

from planloop.grounding import Budget, OutOfTimeError, TooLargeError
from planloop.grounding.ground_task import Term
from planloop.modelling.balances import Balance
from planloop.modelling.candidates import Want
from planloop.modelling.evidence import Evidence
from planloop.modelling.flattening import FlatAction, flatten
from planloop.modelling.ranking import Ranker
from planloop.planning import (
    EQUALS,
    ROOT_TYPE,
    Action,
    Add,
    And,
    Atom,
    Binding,
    Effect,
    ForEach,
    Formula,
    Not,
    Parameter,
    Step,
    Task,
    When,
    World,
    conjuncts,
    is_variable,
    simple_effects,
)
from planloop.search.grounded import Grounded

_MAX_MATCHES = 200
_MAX_WANTS = 60
_MAX_DEPTH = 12
_CIRCULAR, _UNEXPLORED, _ROUNDABOUT, _FIXED, _MISTYPED = 3, 8, 20, 50, 500
"""How odd each end of a chain is, where a changing fact that nothing adds is 1. Only their order matters much."""


@dataclass(frozen=True)
class BlockedStep:
    """A step, and those of its conditions that never hold. Each is given as written in the action, and ground."""

    step: Step
    blockers: tuple[tuple[Formula, Want], ...]
    needs: tuple[Atom, ...]

    @property
    def repeats(self) -> bool:
        return len(set(self.step.args)) < len(self.step.args)


class Reach:
    """The literals of a classical task that might hold. Whatever it rules out is proved never to."""

    def __init__(self, task: Task, budget: Budget) -> None:
        """Raises `OutOfTimeError` or `TooLargeError`."""
        self.task, self.grounded = task, Grounded(task, budget)
        self._start, self._budget = World(task), budget
        self._numbers = {atom: number for number, atom in enumerate(self.grounded.vocabulary.atoms)}
        whole, relaxation = self.grounded.whole, self.grounded.relaxation(budget)
        self._costs = relaxation.explore(relaxation.holding(whole.initial), relaxation.unit_costs, additive=False).of
        self._mutexes = None
        with suppress(OutOfTimeError, TooLargeError):
            self._mutexes = self.grounded.mutexes(budget.share(0.5))

    def can_run(self, action: str) -> bool:
        relaxation = self.grounded.relaxation(self._budget)
        return any(
            all(self._costs[literal] < inf for literal in relaxation.literals(Term(operator.needs, operator.forbids)))
            and (self._mutexes is None or self._mutexes.allow(operator.needs))
            for operator in self.grounded.whole.operators
            if operator.step.action == action
        )

    def allows(self, want: Want) -> bool:
        fact, value = want
        if self._start.holds(fact) == value or (fact.predicate in self.task.derived_predicates and not value):
            return True
        if fact not in self._numbers:
            return False
        cost = self._costs[self._numbers[fact] + (0 if value else self.grounded.whole.size)]
        return cost < inf and (not value or self.allows_together([fact]))

    def allows_together(self, facts: Sequence[Atom]) -> bool:
        return self._mutexes is None or self._mutexes.allow(self.grounded.vocabulary.set_of(facts))

    def rivals(self, attempt: BlockedStep) -> tuple[Atom, Atom] | None:
        """Two of the step's conditions that never hold together."""
        return next((pair for pair in combinations(attempt.needs, 2) if not self.allows_together(pair)), None)

    def achievers(self, want: Want) -> list[BlockedStep]:
        """Some of the steps whose effect is the literal, those with the least in their way first."""
        fact, value = want
        attempts: list[BlockedStep] = []
        for action in self.task.domain.actions.values():
            quantified = (each for _, context in simple_effects(action.effects) for each in context)
            variables = {v.name: v for each in quantified if isinstance(each, ForEach) for v in each.variables}
            variables |= {parameter.name: parameter for parameter in action.parameters}
            for flat in flatten(action):
                for atom in flat.adds if value else flat.deletes:
                    if (binding := self._unified(atom, fact, variables)) is not None:
                        attempts += self.attempts(action, flat, binding, tuple(variables.values()))
        return sorted(dict.fromkeys(attempts), key=self.distance)

    def empty_type(self, want: Want) -> tuple[str, str] | None:
        """An action whose effect is the literal, and a type of its parameters that no object has."""
        fact, value = want
        for name, action in self.task.domain.actions.items():
            atoms = [atom for flat in flatten(action) for atom in (flat.adds if value else flat.deletes)]
            if any(atom.predicate == fact.predicate for atom in atoms):
                for parameter in action.parameters:
                    if not self.task.objects_of(parameter.types):
                        return name, " or ".join(parameter.types)
        return None

    def attempts(
        self, action: Action, flat: FlatAction, binding: Binding, variables: tuple[Parameter, ...]
    ) -> Iterator[BlockedStep]:
        """The steps that extend the binding and lack at most one unchanging fact; or else any that extend it."""
        conditions: list[tuple[Formula, Want]] = [(atom, (atom, True)) for atom in flat.needs]
        conditions += [(Not(atom), (atom, False)) for atom in flat.forbids]
        mentioned = {term for _, (atom, _) in conditions for term in atom.args}
        free = tuple(v for v in variables if v.name not in binding and (v in action.parameters or v.name in mentioned))
        fixed = [written for written, (atom, _) in conditions if self._is_fixed(atom)]
        nearly = [fixed, *([each for each in fixed if each is not left_out] for left_out in fixed)]
        typed: list[Formula] = [each for each in fixed if isinstance(each, Atom) and len(each.args) == 1]
        found = False
        for number, kept in enumerate([*nearly, typed, []]):
            if found and number >= len(nearly):
                return
            self._start.renew_budget()
            matches = islice(self._start.matches(free, And(tuple(kept)), binding), _MAX_MATCHES)
            for match in self._budget.paced(matches, each=40):
                ground = [(written, (atom.bound(match), value)) for written, (atom, value) in conditions]
                step, found = Step(action.name, tuple(match[each.name] for each in action.parameters)), True
                blockers = tuple((written, want) for written, want in ground if not self.allows(want))
                yield BlockedStep(step, blockers, tuple(atom for _, (atom, value) in ground if value))

    def distance(self, attempt: BlockedStep) -> float:
        """How much is in the step's way. "Move A onto A" counts as a little further."""
        return sum(self.oddness(fact) for _, (fact, _) in attempt.blockers) + 0.75 * attempt.repeats

    def oddness(self, fact: Atom) -> float:
        """How unlikely a fact is to be missing by mistake: most fixed facts are meant to be false."""
        return _MISTYPED if self.is_type(fact) or fact.predicate == EQUALS else _FIXED if self._is_fixed(fact) else 1

    def is_type(self, fact: Atom) -> bool:
        """Whether the fact stands for a type, which is one that the object lacks while it has another."""
        if len(fact.args) != 1 or not self._is_fixed(fact) or self.task.objects.get(fact.args[0]) != (ROOT_TYPE,):
            return False
        return any(each.args == fact.args and self._is_fixed(each) for each in self.task.problem.init)

    def _is_fixed(self, atom: Atom) -> bool:
        return atom.predicate == EQUALS or atom.predicate in self.task.static_predicates

    def _unified(self, atom: Atom, fact: Atom, variables: dict[str, Parameter]) -> Binding | None:
        if atom.predicate != fact.predicate:
            return None
        binding = {term: name for term, name in zip(atom.args, fact.args, strict=True) if is_variable(term)}
        fits = all(name in self.task.objects_of(variables[term].types) for term, name in binding.items())
        return binding if fits and atom.bound(binding) == fact else None


class Obstacles:
    """The graph from literals that never hold, through the steps that would give them, to what those lack.

    Each literal costs as much as the least odd set of assumptions that would make it reachable, as in h-add.
    """

    def __init__(self, reach: Reach, roots: Sequence[Want]) -> None:
        self.reach = reach
        self.attempts: dict[Want, list[BlockedStep]] = {}
        self.ways: dict[Want, int] = {}
        waiting = [(0.0, number, want) for number, want in enumerate(roots)]
        order = count(len(waiting))
        with suppress(OutOfTimeError):
            while waiting and len(self.attempts) < _MAX_WANTS:
                far, _, want = heappop(waiting)
                if want not in self.attempts:
                    found = reach.achievers(want)
                    self.attempts[want], self.ways[want] = _varied(found), len(found)
                    for attempt in self.attempts[want]:
                        for _, blocker in attempt.blockers:
                            heappush(waiting, (far + reach.distance(attempt), next(order), blocker))
        self._ranker = Ranker(reach.task, Evidence())
        self._costs = {want: self._first_cost(want) for want in self.attempts}
        for _ in range(_MAX_DEPTH):
            for want, found in reversed(self.attempts.items()):
                self._costs[want] = min([self._costs[want], *(self._through(want, each) for each in found)])

    def cost(self, want: Want) -> float:
        if want not in self._costs:
            self._costs[want] = self._oddness(want) + (0 if self.is_root(want) else _UNEXPLORED)
        return self._costs[want]

    def is_root(self, want: Want) -> bool:
        """Whether no step at all gives the literal."""
        return self.ways.get(want) == 0 or want[0].predicate in self.reach.task.static_predicates

    def mistyped(self, want: Want) -> tuple[BlockedStep, Formula, Atom] | None:
        """If every step that gives the literal is for another type of object: one, its test, and the fact tested."""
        tests = [
            [
                (each, test, fact)
                for test, (fact, _) in each.blockers
                if self.reach.is_type(fact) and fact.args[0] in want[0].args
            ]
            for each in self.attempts.get(want, ())
        ]
        return min(tests, key=len)[0] if tests and all(tests) else None

    def empty_group(self, want: Want) -> tuple[Balance, tuple[str, ...]] | None:
        """A group of the fact's, with its key, that starts empty, though actions only trade one member for another."""
        fact, value = want
        for balance in self._ranker.balances_of(fact) if value else ():
            filled = balance.keys(self.reach.task.problem.init)
            for key in balance.keys([fact]):
                if balance.exact and key not in filled and (filled or not key):
                    return balance, key
        return None

    def best(self, want: Want, seen: Container[Want]) -> BlockedStep:
        """The step with the least in its way. Where all lead round in circles, one that closes its circle soon."""

        def merit(attempt: BlockedStep) -> tuple[float, bool, bool]:
            cost = self._through(want, attempt)
            closes = any(each in seen for _, each in attempt.blockers)
            return _ROUNDABOUT if _ROUNDABOUT <= cost < _FIXED else cost, attempt.repeats, not closes

        return min(self.attempts[want], key=merit)

    def _first_cost(self, want: Want) -> float:
        """Before any step is followed. Going round in circles is a better explanation than an odd fixed fact."""
        if self.mistyped(want) or self.empty_group(want):
            return _CIRCULAR
        if not self.attempts[want]:
            return self._oddness(want)
        plain = (all(self.reach.oddness(fact) == 1 for _, (fact, _) in each.blockers) for each in self.attempts[want])
        return _ROUNDABOUT if any(plain) else inf

    def _oddness(self, want: Want) -> float:
        """A fixed fact is less odd if another implies it, as a road implies the way back."""
        fact, value = want
        oddness = self.reach.oddness(fact)
        completes = value and oddness == _FIXED and self._ranker.initial_cues(fact).gain("implied") > 2
        return _UNEXPLORED if completes else oddness

    def _through(self, want: Want, attempt: BlockedStep) -> float:
        """A step that needs what it gives, or conditions that exclude each other, is an explanation too."""
        repeats = attempt.repeats
        costs = [_CIRCULAR if each == want and not repeats else self.cost(each) for _, each in attempt.blockers]
        again = any(fact.predicate == want[0].predicate and fact != want[0] for _, (fact, _) in attempt.blockers)
        return 0.25 + (sum(costs) if costs else _CIRCULAR) + 2 * repeats + again


def _varied(attempts: Sequence[BlockedStep]) -> list[BlockedStep]:
    """A few of each of the first kinds of attempt: those of one action that lack the same conditions are alike."""
    kinds: dict[tuple[object, ...], list[BlockedStep]] = {}
    for attempt in attempts:
        kinds.setdefault((attempt.step.action, *(written for written, _ in attempt.blockers)), []).append(attempt)
    return [attempt for alike in islice(kinds.values(), 8) for attempt in alike[:3]]


def classical_relaxation(task: Task) -> Task:
    """The task if it is classical. Otherwise one without numbers, time or deletes, which can do all that it can."""
    if task.classical:
        return task

    def facts(condition: Formula) -> And:
        return And(tuple(part for part in conjuncts(condition) if isinstance(part, Atom)))

    def adds(effects: Sequence[Effect]) -> tuple[Effect, ...]:
        kept: list[Effect] = []
        for effect in effects:
            if isinstance(effect, When):
                kept.append(When(facts(effect.condition), adds(effect.effects)))
            elif isinstance(effect, ForEach):
                kept.append(ForEach(effect.variables, adds(effect.effects)))
            elif isinstance(effect, Add):
                kept.append(effect)
        return tuple(kept)

    actions = {}
    for name, action in task.domain.actions.items():
        later = When(facts(And((action.invariant, action.end_condition))), adds(action.end_effects))
        actions[name] = Action(name, action.parameters, facts(action.precondition), (*adds(action.effects), later))
    axioms = tuple(replace(axiom, body=facts(axiom.body)) for axiom in task.domain.axioms)
    timed = (literal.effect.atom for literal in task.problem.timed if isinstance(literal.effect, Add))
    problem = replace(task.problem, init=(*task.problem.init, *timed), goal=facts(task.goal), metric=None, timed=())
    return replace(task, domain=replace(task.domain, actions=actions, axioms=axioms, requirements=()), problem=problem)
