"""The search for the fewest edits that make a plan valid: edit distance, to whichever valid plan is nearest.

A node is a position in the plan and the state reached there. Keeping a step costs nothing, and an edit costs one.

A *sweep* is a beam search: it goes along the plan, and at each position expands only the most promising states. It
keeps a lower bound on the cost through the states that it dropped, so a wide enough sweep proves its result optimal.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Generic, TypeAlias, TypeVar

from planloop.diagnosis.records import Edit, EditKind
from planloop.diagnosis.simulators import Simulator
from planloop.grounding.budget import Budget
from planloop.planning import Step

# A cost is one integer, as tuples are slow. Its high digits count edits, its middle ones how unlikely they are as
# slips, and its low ones how early they come: a later edit leaves more of the plan unblamed.
_EDIT, _ODD = 1 << 60, 1 << 30
_SWAP, _REMOVAL, _INSERTION = 10 * _ODD, 18 * _ODD, 20 * _ODD
_UNDOING = 1000 * _ODD
"""For a step that only undoes the one before it, which nobody means to write."""
_FLAW = 3 * _EDIT // 4
"""What the ranking of states expects each failing condition to cost."""
_NO_REPAIR = _EDIT << 30

_SWEEPS = ((2, 2), (8, 8), *((8 * 4**power, inf) for power in range(8)))
"""Each sweep's width, and its reach: how many steps ahead of a failure it tries edits. Narrow ones suit long plans."""
_WIDE_ENOUGH = 32
"""Once the number of edits is proved, a sweep this wide has had its chance to find likelier ones."""

_State = TypeVar("_State", bound=Hashable)
_Trail: TypeAlias = "tuple[_Trail, EditKind, int, Step | None] | None"
"""The edits so far, as a linked list from the last back to the first."""
_Layer: TypeAlias = dict[_State, tuple[int, _Trail, _State | None]]
"""The states at one position, each with its cheapest cost and trail, and the state that it was reached from."""


class EditSearch(Generic[_State]):
    """Holds the best repair so far, so that it may be interrupted. `fewest` is a proved bound on the edits."""

    def __init__(self, simulator: Simulator[_State], plan: Sequence[Step], most: int | None = None) -> None:
        """`most` is the number of edits beyond which a repair is of no interest."""
        self._simulator, self._plan = simulator, plan
        self._oddities = list(map(_oddity_of_replacing, plan, simulator.well_formed))
        self._cost = _NO_REPAIR if most is None else (most + 1) * _EDIT
        self._sweeps = list(_SWEEPS)
        self._nearest_miss: _Trail = None
        self.best: tuple[Edit, ...] | None = None
        self.fewest = 1

    @property
    def nearest_miss(self) -> tuple[Edit, ...]:
        """Edits after which every step runs, and the goal seems nearest. They mean nothing before the first sweep."""
        return _edits(self._nearest_miss)

    @property
    def exhausted(self) -> bool:
        """No further sweep is worth making."""
        return not self._sweeps

    def give_up(self) -> None:
        self._sweeps = []

    def offer(self, edits: Sequence[Edit]) -> None:
        """Takes a repair that was found elsewhere. One of the search's own with as many edits will replace it."""
        if (cost := (len(edits) + 1) * _EDIT - 1) < self._cost:
            self._cost, self.best = cost, tuple(edits)

    def run(self, budget: Budget) -> None:
        """Makes ever wider sweeps. After `OutOfTimeError` it can be called again."""
        self._simulator.budget = budget
        while self._sweeps:
            width, reach = self._sweeps[0]
            bound = min(self._sweep(width, reach), self._cost)
            self.fewest = max(self.fewest, bound // _EDIT)
            proved = self._cost // _EDIT <= self.fewest
            self._sweeps = [] if bound == self._cost or (proved and width >= _WIDE_ENOUGH) else self._sweeps[1:]

    def ways_to(self, position: int, width: int, reach: int) -> list[tuple[int, tuple[Edit, ...]]]:
        """Edits after which the steps before the position run, the likeliest first, with the flaws that each leaves."""
        layers: list[_Layer[_State]] = [{self._simulator.initial: (0, None, None)}, {}, {}]
        for earlier in range(min(position, len(self._plan) + 1)):
            self._expand(earlier, layers, width, reach)
            if earlier < len(self._plan):
                layers = [*layers[1:], {}]
        ranked = sorted(layers[0].items(), key=lambda item: item[1][0])
        position = min(position, len(self._plan))
        return [(self._simulator.flaws(position, state), _edits(trail)) for state, (_, trail, _) in ranked]

    def _sweep(self, width: int, reach: float) -> int:
        """Makes one sweep, and returns a lower bound on the cost of any repair that it passed over."""
        layers: list[_Layer[_State]] = [{self._simulator.initial: (0, None, None)}, {}, {}]
        missed = _NO_REPAIR
        for position in range(len(self._plan) + 1):
            missed = min(missed, self._expand(position, layers, width, reach))
            ends, layers = layers[0], [*layers[1:], {}]
        if ends:
            flaws = partial(self._simulator.flaws, len(self._plan))
            # Each unmet goal is likely to take several steps more.
            self._nearest_miss = ends[min(ends, key=lambda state: ends[state][0] + 4 * _EDIT * flaws(state))][1]
        return missed

    def _expand(self, position: int, layers: list[_Layer[_State]], width: int, reach: float) -> int:
        """Takes the states at one position, the most promising first. Insertions add to them as it goes."""
        simulator, (here, onward, _) = self._simulator, layers
        least, steps_left = simulator.least_edits(position), len(self._plan) - position
        queue: list[tuple[int, int, int, _State]] = []
        arrival, missed = count(), _NO_REPAIR

        def admit(states: Iterable[_State]) -> None:
            for state in states:
                cost, trail, before = here[state]
                if cost + _EDIT * least(state) >= self._cost:
                    continue
                if flaws := simulator.flaws(position, state):
                    # The plan as it was given always goes first, so that every single edit is tried.
                    heappush(queue, (cost + _FLAW * flaws if cost else 0, next(arrival), cost, state))
                    continue
                if steps_left and before is not None and simulator.take(position, state) == before:
                    cost += _UNDOING
                if cost < self._cost:
                    self._cost, self.best = cost, _edits(trail)

        simulator.budget.check(5 + 2 * len(here))
        admit(here)
        while queue:
            *_, cost, state = heappop(queue)
            bound = cost + _EDIT * max(1, least(state))
            if here[state][0] < cost or bound >= self._cost:
                continue
            width -= 1
            after = simulator.take(position, state) if steps_left and width >= 0 else None
            if after is not None:
                _, trail, before = here[state]
                _keep_cheaper(onward, after, cost + (_UNDOING if trail and after == before else 0), trail, state)
            if width < 0 or (after is not None and reach < steps_left and self._runs(position + 1, after, int(reach))):
                missed = min(missed, bound)
            else:
                admit(self._edit(position, state, layers))
        return missed

    def _edit(self, position: int, state: _State, layers: list[_Layer[_State]]) -> list[_State]:
        """Tries every edit. Insertions stay in this layer, and their states are returned; a swap skips the next."""
        simulator, (here, onward, beyond) = self._simulator, layers
        steps_left, (cost, trail, before) = len(self._plan) - position, here[state]
        cost += _EDIT + steps_left
        # Where the goal holds already, a new step is more likely to be idle than meant.
        renewed = cost if simulator.flaws(len(self._plan), state) else cost + _INSERTION
        successors, inserted = simulator.successors(state), renewed + _INSERTION
        simulator.budget.check(10 + 2 * len(successors))
        if steps_left > 1 and (swapped := self._swapped(position, state)) is not None:
            _keep_cheaper(beyond, swapped, cost + _SWAP, (trail, "swap", position, None), None)
        if steps_left:
            _keep_cheaper(onward, state, cost + _REMOVAL, (trail, "remove", position, None), before)
            least, oddity = simulator.least_edits(position + 1), self._oddities[position]
            for step, after in successors:
                if cost + _EDIT * least(after) < self._cost:
                    replaced = renewed + _ODD * oddity(step) + _UNDOING * (after == before)
                    _keep_cheaper(onward, after, replaced, (trail, "replace", position, step), state)
        least = simulator.least_edits(position)
        return [
            after
            for step, after in successors
            if inserted + _EDIT * least(after) < self._cost
            and _keep_cheaper(
                here, after, inserted + _UNDOING * (after == before), (trail, "insert", position, step), state
            )
        ]

    def _runs(self, position: int, state: _State, steps: int) -> bool:
        """Whether that many of the plan's steps run from here."""
        after = self._simulator.take(position, state)
        return after is not None and (steps == 1 or self._runs(position + 1, after, steps - 1))

    def _swapped(self, position: int, state: _State) -> _State | None:
        between = self._simulator.take(position + 1, state)
        return None if between is None else self._simulator.take(position, between)


def _keep_cheaper(layer: _Layer[_State], state: _State, cost: int, trail: _Trail, before: _State | None) -> bool:
    if cheaper := state not in layer or cost < layer[state][0]:
        layer[state] = cost, trail, before
    return cheaper


def _oddity_of_replacing(old: Step, well_formed: bool) -> Callable[[Step], int]:
    """How unlikely it is that someone who wrote the old step meant a new one. On the same scale, swapping is 10."""
    objects = set(old.args)

    def by_parts(new: Step) -> int:
        if new.action == old.action:
            return 10 if sum(map(str.__ne__, old.args, new.args)) <= 1 or objects == set(new.args) else 30
        shared = len(objects.intersection(new.args))
        return 19 if shared and shared == min(len(objects), len(new.args)) else 35 if shared else 40

    def by_spelling(new: Step) -> int:
        return int(30 * (1 - SequenceMatcher(None, str(old).lower()[:200], str(new)).ratio()))

    return by_parts if well_formed else cache(by_spelling)


def _edits(trail: _Trail) -> tuple[Edit, ...]:
    edits = []
    while trail is not None:
        trail, kind, position, new = trail
        edits.append(Edit(kind, position + 1, new))
    return tuple(reversed(edits))
