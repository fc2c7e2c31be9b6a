"""Why a goal never holds, as a graph: from the goal to the steps that would achieve it, and on to what those lack.

Many paths through the graph are true reasons. Each is given a cost by how unlikely it is to be the author's slip, and
the cheapest is the one that is told.
"""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count, islice
from math import inf

from planloop.grounding import OutOfTimeError
from planloop.modelling.initial import Group, empty_groups, pattern_behind
from planloop.modelling.reach import ANY, OF_TYPE, Attempt, Blocker, Need, Reach
from planloop.planning import EQUALS, ROOT_TYPE, Atom, Task, supertypes
from planloop.structure import invariants_of, structure_of, unify

# What each end of a chain costs: the less likely it is to be the slip, the more. Only their order matters much.
_LIKELY = 2  # a fact that only a missing effect or an empty predicate can explain
_PLAUSIBLE = 5  # a fact that others imply; a step that needs what it gives
_POSSIBLE = 10  # the one static fact that would do
_REMOTE = 15  # a static fact that is in the way; a place to which no road leads
_CIRCLE = 20  # needs that lead to each other
_UNLIKELY = 50  # one of the many static facts that would do
_ABSURD = 500  # an inequality, or a package that would have to be a truck
_MAX_NEEDS = 100
_ROUNDS = 30


class Obstacles:
    """For each need that is never met, some `attempts` to meet it. A need costs as much as its likeliest explanation.

    A need that no step meets is a *root*: the chain of reasons ends there.
    """

    def __init__(self, reach: Reach) -> None:
        self.reach, self.task = reach, reach.task
        self.goal = reach.goal_attempts()
        self.attempts: dict[Need, list[Attempt]] = {}
        self._costs: dict[Need, float] = {}
        with suppress(OutOfTimeError):
            self._explore()
        for _ in range(_ROUNDS):
            for need, attempts in reversed(self.attempts.items()):
                self._costs[need] = min([self.cost(need), *(self._cost_through(each, need) for each in attempts)])

    def _explore(self) -> None:
        """Works back from the goal, along the attempts that lack least first."""
        order = count()
        waiting = [(0.0, next(order), blocker.need) for attempt in self.goal for blocker in attempt.blockers[:10]]
        while waiting and len(self.attempts) < _MAX_NEEDS:
            far, _, need = heappop(waiting)
            if need not in self.attempts and not self.is_root(need):
                self.attempts[need] = self.likeliest(self.reach.achievers(need), need)
                for attempt in self.attempts[need]:
                    for blocker in attempt.blockers:
                        heappush(waiting, (far + self._estimate(attempt), next(order), blocker.need))

    def likeliest(self, attempts: Iterable[Attempt], need: Need | None = None) -> list[Attempt]:
        """The most promising attempts: up to 3 from each of 8 groups that share an action and its unmet conditions."""
        kinds: dict[object, list[Attempt]] = {}
        for attempt in sorted(self._generalised(list(dict.fromkeys(attempts)), need), key=self._estimate):
            kinds.setdefault((attempt.owner, *(each.written for each in attempt.blockers)), []).append(attempt)
        return [attempt for alike in islice(kinds.values(), 8) for attempt in alike[:3]]

    def _generalised(self, attempts: list[Attempt], need: Need | None) -> Iterator[Attempt]:
        """The attempts, with `ANY` in a missing fact that is only one of several that would serve.

        To reach c, (drive a c) lacks (road a c) and (drive d c) lacks (road d c). Neither is to blame more than the
        other, so both are said to lack (road ? c).
        """
        given = {*need.fact.args, *(need.beside or need.fact).args} if need else set()
        serious = [each for each in attempts if not each.repeats] or attempts
        steps = Counter(step.action for step in {each.step for each in serious})
        lacks = {(each.step, blocker.need) for each in serious for blocker in each.blockers}
        lacking = Counter((step.action, need) for step, need in lacks)
        mistyped: dict[object, set[Need]] = {}
        for each in serious:
            for blocker in each.blockers:
                mistyped.setdefault((blocker.written, len(each.blockers)), set()).add(blocker.need)
        for attempt in attempts:
            blockers = []
            for blocker in attempt.blockers:
                fact, value, beside = blocker.need
                if fact.predicate == OF_TYPE:
                    if len(mistyped.get((blocker.written, len(attempt.blockers)), ())) > 1:
                        blocker = blocker._replace(need=Need(Atom(OF_TYPE, (ANY, *fact.args[1:]))))
                elif value and not beside and fact.predicate in self.reach.never_added - {EQUALS}:
                    is_shared = lacking[attempt.step.action, blocker.need] >= steps[attempt.step.action]
                    chosen = set(attempt.step.args) - given
                    if not is_shared and not self._is_expected(fact):
                        args = tuple(ANY if name in chosen else name for name in fact.args)
                        blocker = blocker._replace(need=Need(Atom(fact.predicate, args)))
                blockers.append(blocker)
            yield attempt._replace(blockers=tuple(blockers))

    def is_root(self, need: Need) -> bool:
        """Whether no step or rule could meet the need."""
        if need.beside:
            return invariants_of(self.task).exclusive(need.fact, need.beside) or self.attempts.get(need) == []
        unchanging = self.reach.never_added if need.value else self.task.static_predicates | {EQUALS}
        return need.fact.predicate in unchanging or self.attempts.get(need) == []

    def is_explained(self, pair: Need) -> bool:
        """Whether a likely slip has been found that keeps the two facts from holding together."""
        return not self.is_root(pair) and self.cost(pair) < _CIRCLE

    def is_for_other_types(self, need: Need) -> bool:
        """Whether every step that would meet the need refuses one of the need's objects for its type."""
        facts = ([each.need.fact for each in attempt.blockers] for attempt in self.attempts[need])
        return all(any(f.predicate == OF_TYPE and f.args[0] in need.fact.args for f in lacking) for lacking in facts)

    def init_has_match(self, pattern: Atom) -> bool:
        """Whether :init has a fact that matches a pattern such as (road ? c), at the start or as a timed literal."""
        facts = structure_of(self.reach.relaxed).initial[pattern.predicate]
        return any(unify(fact, pattern) is not None for fact in facts)

    def relation_to_extend(self, need: Need) -> str | None:
        """A relation, such as road, of which one more fact would meet the need."""
        alone = (attempt.blockers[0].need.fact for attempt in self.attempts[need] if len(attempt.blockers) == 1)
        return next((fact.predicate for fact in alone if ANY in fact.args and fact.predicate != OF_TYPE), None)

    def is_likely(self, root: Need) -> bool:
        return self.root_cost(root) <= _POSSIBLE

    def mistyped(self, need: Need) -> list[str]:
        """The objects that may have been meant to be of the needed type. Those that are named after it come first."""
        name, *wanted = need.fact.args
        if name != ANY:
            return [name]
        above = supertypes(self.task.domain, wanted) - {*wanted}
        found = [each for each, types in self.task.objects.items() if above.issuperset(types)]
        return sorted(found, key=lambda each: wanted[0] not in each)

    def empty_group(self, need: Need) -> Group | None:
        """The needed fact's mutex group, if :init has none of its facts: a truck that starts nowhere never arrives."""
        groups = empty_groups(self.task) if need.value and not need.beside else []
        return next(((invariant, key) for invariant, key in groups if invariant.key(need.fact) == key), None)

    def best(self, need: Need | None, seen: Container[Need] = ()) -> Attempt:
        """The cheapest attempt at the need, or at the goal if that is None.

        Where the reason is a circle of needs, an attempt that leads back to one already `seen` is preferred, as that
        keeps the explanation short.
        """
        floor = self._own_cost(need) if need and self._own_cost(need) >= _CIRCLE else inf

        def merit(attempt: Attempt) -> tuple[float, bool, bool]:
            cost = self._cost_through(attempt, need)
            closes = any(blocker.need in seen for blocker in attempt.blockers)
            return floor if floor <= cost < floor + _POSSIBLE else cost, attempt.repeats, not closes

        return min(self.attempts[need] if need else self.goal, key=merit)

    def roots(self) -> Iterator[tuple[Attempt, Blocker]]:
        """The roots that are reached from the goal by always following the best attempt."""
        attempts, seen = [self.best(None)], set()
        for attempt in attempts:
            for blocker in attempt.blockers:
                if blocker.need not in seen and not self.empty_group(blocker.need):
                    seen.add(blocker.need)
                    if self.is_root(blocker.need):
                        yield attempt, blocker
                    elif blocker.need in self.attempts:
                        attempts.append(self.best(blocker.need))

    def cost(self, need: Need) -> float:
        if need not in self._costs:
            self._costs[need] = self._own_cost(need)
        return self._costs[need]

    def _own_cost(self, need: Need) -> float:
        """The cost of ending the explanation at this need, without following its attempts.

        A circle of needs is a better reason than an arbitrary missing fact.
        """
        if self.empty_group(need):
            return _LIKELY
        if need.beside:
            return _PLAUSIBLE if invariants_of(self.task).exclusive(need.fact, need.beside) else _CIRCLE
        if self.is_root(need):
            return self.root_cost(need)
        if need not in self.attempts:
            return _CIRCLE + _PLAUSIBLE
        if self.is_for_other_types(need):
            return min(_POSSIBLE, *(self._estimate(attempt) for attempt in self.attempts[need]))
        circling = (not any(self.is_root(each.need) for each in attempt.blockers) for attempt in self.attempts[need])
        # A circle that one more road would break is a better reason than one such as load needs unload needs load.
        return (_CIRCLE if self.relation_to_extend(need) else _CIRCLE + _PLAUSIBLE) if any(circling) else inf

    def root_cost(self, need: Need) -> float:
        """How unlikely the root is to be the slip. Most static facts that :init lacks are meant to be false."""
        fact, structure = need.fact, structure_of(self.task)
        if fact.predicate == OF_TYPE:
            name, *types = fact.args
            parameters = (each for action in self.task.domain.actions.values() for each in action.parameters)
            is_idle = name != ANY and not any(name in self.task.objects_of(each.types) for each in parameters)
            return _LIKELY if is_idle or not self.task.objects_of(tuple(types)) else _UNLIKELY + _POSSIBLE
        if fact.predicate == EQUALS:
            return _ABSURD
        if not need.value:
            return _REMOTE if fact.predicate in self.task.static_predicates else _LIKELY
        if fact.predicate not in self.reach.never_added or not structure.initial[fact.predicate]:
            return _LIKELY
        if self._is_expected(fact):
            return _PLAUSIBLE
        if fact.predicate in structure.type_predicates and _has_other_type(self.task, fact):
            return _ABSURD
        if ANY not in fact.args:
            return _POSSIBLE
        return _UNLIKELY if self.init_has_match(fact) else _REMOTE + _LIKELY

    def _is_expected(self, fact: Atom) -> bool:
        """Whether the rest of :init suggests the fact, as (road a b) suggests (road b a) where roads go both ways."""
        pattern = pattern_behind(self.task, fact) if fact.predicate in self.task.domain.predicates else None
        return pattern is not None and pattern.strength > 0.5 - 0.2 * (pattern.beside.predicate == fact.predicate)

    def _estimate(self, attempt: Attempt) -> float:
        """A first guess at the cost, before the graph is known."""
        costs = (self.root_cost(each.need) if self.is_root(each.need) else 1 for each in attempt.blockers)
        return sum(costs) + _LIKELY * attempt.repeats

    def _cost_through(self, attempt: Attempt, need: Need | None) -> float:
        """The attempt's cost: the sum for its roots, plus the dearest other blocker, as those tend to share a cause."""
        roots: list[float] = []
        others = [0.0]
        for blocker in attempt.blockers:
            if blocker.need == need:
                # A step that needs what it gives is a likely slip.
                roots.append(_CIRCLE if attempt.repeats or blocker.need.beside else _PLAUSIBLE)
            else:
                (roots if self.is_root(blocker.need) else others).append(self.cost(blocker.need))
        if not attempt.blockers:
            return _PLAUSIBLE + _CIRCLE * attempt.repeats
        return sum(roots) + max(others) + 0.1 * len(attempt.blockers) + _CIRCLE * attempt.repeats


def _has_other_type(task: Task, fact: Atom) -> bool:
    """Whether the fact is like (truck box1), where (package box1) holds and the domain is untyped."""
    name = fact.args[0]
    return name == ANY or (task.objects[name] == (ROOT_TYPE,) and bool(structure_of(task).object_types[name]))
