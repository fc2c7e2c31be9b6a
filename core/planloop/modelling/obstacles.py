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
from typing import NamedTuple

from planloop.budget import OutOfTimeError
from planloop.modelling.initial import empty_groups, pattern_behind
from planloop.modelling.reach import ANY, OF_TYPE, Attempt, Blocker, Need, Reach
from planloop.planning.formulas import EQUALS, ROOT_TYPE, Atom
from planloop.structure import invariants_of, structure_of, unify

# What each end of a chain costs: the less likely it is to be the slip, the more. Only their order matters much.
_CERTAIN = 1  # an object that has no state in :init
_LIKELY = 2  # a fact that only a missing effect or an empty predicate can explain
_PLAUSIBLE = 5  # a fact that others imply; a step that needs what it gives
POSSIBLE = 10  # the one static fact that would do
_REMOTE = 15  # a static fact that is in the way; a place to which no road leads
_CIRCLE = 20  # needs that lead to each other
_VAGUE = 25  # a circle such as load needs unload needs load; a need that was not followed
_UNLIKELY = 50  # one of the many static facts that would do
_ABSURD = 500  # an inequality, or a package that would have to be a truck
_MAX_NEEDS = 100
_ROUNDS = 30


class Ending(NamedTuple):
    """The end of a chain of reasons: why no step meets a need. `key` names the sentence that says so."""

    cost: float
    key: str


class Obstacles:
    """For each need that is never met, some `attempts` to meet it. A need costs as much as its likeliest reason."""

    def __init__(self, reach: Reach) -> None:
        self.reach, self.task = reach, reach.task
        self.goal = reach.goal_attempts()
        self.attempts: dict[Need, list[Attempt]] = {}
        self._endings: dict[Need, Ending | None] = {}
        with suppress(OutOfTimeError):
            self._explore()
        self._own_costs = {need: self._own_cost(need) for need, attempts in self.attempts.items() if attempts}
        self._costs = dict(self._own_costs)
        for _ in range(_ROUNDS):
            for need, cost in reversed(self._costs.items()):
                self._costs[need] = min(cost, *(self._cost_through(each, need) for each in self.attempts[need]))

    def _explore(self) -> None:
        """Works back from the goal, along the attempts that lack least first."""
        order = count()
        waiting = [(0.0, next(order), blocker.need) for attempt in self.goal for blocker in attempt.blockers[:10]]
        while waiting and len(self.attempts) < _MAX_NEEDS:
            far, _, need = heappop(waiting)
            if need not in self.attempts and not self.ending(need):
                self.attempts[need] = self.likeliest(self.reach.achievers(need), need)
                del self._endings[need]
                for attempt in self.attempts[need]:
                    for blocker in attempt.blockers:
                        heappush(waiting, (far + self._estimate(attempt), next(order), blocker.need))

    def best(self, need: Need | None, seen: Container[Need] = ()) -> Attempt:
        """The cheapest attempt at the need, or at the goal if that is None.

        Where the reason is a circle of needs, an attempt that leads back to one already `seen` is preferred, as that
        keeps the explanation short.
        """
        circle = self._own_costs[need] if need and self._own_costs[need] >= _CIRCLE else inf

        def merit(attempt: Attempt) -> tuple[float, bool, bool]:
            cost = self._cost_through(attempt, need)
            closes = any(blocker.need in seen for blocker in attempt.blockers)
            return circle if circle <= cost < circle + POSSIBLE else cost, attempt.repeats, not closes

        return min(self.attempts[need] if need else self.goal, key=merit)

    def chain_ends(self) -> Iterator[tuple[Attempt, Blocker]]:
        """The blockers at which the best attempts end, from the goal back. An object with no state is left out."""
        attempts, seen = [self.best(None)], set()
        for attempt in attempts:
            for blocker in attempt.blockers:
                need, ending = blocker.need, self.ending(blocker.need)
                if need not in seen and ending and ending.key != "starts-empty":
                    yield attempt, blocker
                elif need not in seen and not ending and need in self.attempts:
                    attempts.append(self.best(need))
                seen.add(need)

    def cost(self, need: Need) -> float:
        ending = self.ending(need)
        return ending.cost if ending else self._costs.get(need, _VAGUE)

    def leads_on(self, need: Need) -> bool:
        """Whether a chain should go on from here. Two facts that never hold together are a reason in themselves."""
        return need in self._costs and (not need.beside or self._costs[need] < _CIRCLE)

    def _own_cost(self, need: Need) -> float:
        """The cost of ending the explanation at this need, although steps might meet it."""
        if need.beside:
            return _CIRCLE
        if self.lacks_achiever(need):
            return min(POSSIBLE, *map(self._estimate, self.attempts[need]))
        if all(any(self.ending(each.need) for each in attempt.blockers) for attempt in self.attempts[need]):
            return inf
        return _CIRCLE if self.relation_to_extend(need) else _VAGUE

    def _estimate(self, attempt: Attempt) -> float:
        """A first guess at the cost, before the graph is known."""
        endings = (self.ending(each.need) for each in attempt.blockers)
        return sum(ending.cost if ending else 1 for ending in endings) + _LIKELY * attempt.repeats

    def _cost_through(self, attempt: Attempt, need: Need | None) -> float:
        """The sum for the attempt's endings, plus its dearest other blocker, as those tend to share a cause."""
        total, dearest = _CIRCLE * attempt.repeats + (0.1 * len(attempt.blockers) or _PLAUSIBLE), 0.0
        for blocker in attempt.blockers:
            if blocker.need == need:
                # A step that needs what it gives is a likely slip.
                total += _CIRCLE if attempt.repeats or blocker.need.beside else _PLAUSIBLE
            elif ending := self.ending(blocker.need):
                total += ending.cost
            else:
                dearest = max(dearest, self.cost(blocker.need))
        return total + dearest

    def relation_to_extend(self, need: Need) -> str | None:
        """A relation, such as road, of which one more fact would meet the need."""
        alone = (attempt.blockers[0].need.fact for attempt in self.attempts[need] if len(attempt.blockers) == 1)
        return next((fact.predicate for fact in alone if ANY in fact.args and fact.predicate != OF_TYPE), None)

    def lacks_achiever(self, need: Need) -> bool:
        """Whether no known step would meet the need, other than those that refuse one of its objects for its type."""
        facts = ([each.need.fact for each in attempt.blockers] for attempt in self.attempts.get(need, ()))
        return all(any(f.predicate == OF_TYPE and f.args[0] in need.fact.args for f in lacking) for lacking in facts)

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
        for attempt in attempts:
            blockers, action, chosen = [], attempt.step.action, set(attempt.step.args) - given
            for blocker in attempt.blockers:
                fact, value, beside = blocker.need
                is_missing = value and not beside and fact.predicate in self.reach.never_added - {EQUALS, OF_TYPE}
                if is_missing and lacking[action, blocker.need] < steps[action] and not self._is_expected(fact):
                    args = tuple(ANY if name in chosen else name for name in fact.args)
                    blocker = blocker._replace(need=Need(Atom(fact.predicate, args)))
                blockers.append(blocker)
            yield attempt._replace(blockers=tuple(blockers))

    def ending(self, need: Need) -> Ending | None:
        """None if some step or rule might meet the need."""
        if need not in self._endings:
            self._endings[need] = self._find_ending(need)
        return self._endings[need]

    def _find_ending(self, need: Need) -> Ending | None:
        task, (fact, value, beside) = self.task, need
        if self.attempts.get(need) == []:
            if beside:
                return Ending(_CIRCLE, "never-together")
            key = "never-added" if value else "never-deleted"
            return Ending(_LIKELY, "never-derived" if fact.predicate in task.derived_predicates else key)
        if beside:
            return Ending(_PLAUSIBLE, "never-together") if invariants_of(task).exclusive(fact, beside) else None
        if fact.predicate == OF_TYPE:
            is_likely = fact.args[0] in self.reach.idle or not task.objects_of(fact.args[1:])
            return Ending(_LIKELY if is_likely else _UNLIKELY + POSSIBLE, "wrong-type")
        if fact.predicate == EQUALS:
            return Ending(_ABSURD, "is-false")
        if not value:
            return Ending(_REMOTE, "never-deleted") if fact.predicate in task.static_predicates else None
        if any(invariant.key(fact) == key for invariant, key in empty_groups(task)):
            return Ending(_CERTAIN, "starts-empty")
        return self._missing_from_init(fact) if fact.predicate in self.reach.never_added else None

    def _missing_from_init(self, fact: Atom) -> Ending:
        """The ending for a fact that no action adds. Most such facts that :init lacks are meant to be false."""
        structure = structure_of(self.reach.relaxed)
        alike = structure.initial[fact.predicate]
        if not alike:
            return Ending(_LIKELY, "no-facts" if fact.args else "never-added")
        if ANY in fact.args:
            if any(unify(each, fact) is not None for each in alike):
                return Ending(_ABSURD if fact.predicate in structure.type_predicates else _UNLIKELY, "none-fits")
            return Ending(_REMOTE + _LIKELY, "none-such")
        if self._is_expected(fact):
            return Ending(_PLAUSIBLE, "never-added")
        # In an untyped domain, (truck box1) is not missing if (package box1) holds.
        is_untyped = fact.predicate in structure.type_predicates and self.task.objects[fact.args[0]] == (ROOT_TYPE,)
        return Ending(_ABSURD if is_untyped and structure.object_types[fact.args[0]] else POSSIBLE, "never-added")

    def _is_expected(self, fact: Atom) -> bool:
        """Whether the rest of :init suggests the fact, as (road a b) suggests (road b a) where roads go both ways."""
        pattern = pattern_behind(self.task, fact)
        return pattern is not None and pattern.strength > (0.3 if pattern.beside.predicate == fact.predicate else 0.5)
