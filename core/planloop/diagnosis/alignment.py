"""The search for the fewest edits that make a plan valid: edit distance, to whichever valid plan is nearest.

A node is a position in the plan and the state reached there. Keeping a step costs nothing, and an edit costs one.

A *sweep* is a beam search: it goes along the plan, and at each position expands only the most promising states. It
keeps a lower bound on the cost through the states that it dropped, so a wide enough sweep proves its result optimal.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import TypeAlias

from planloop.budget import Budget, OutOfTimeError, TooLargeError
from planloop.diagnosis.records import Edit, EditKind
from planloop.errors import InputError
from planloop.planning.plan import Step
from planloop.search.simulators import Simulator

# A cost is one integer, as tuples are slow. Its high digits count edits, its middle ones how unlikely they are as
# slips, and its low ones how early they come: a later edit leaves more of the plan unblamed.
_EDIT, _UNLIKELY = 1 << 60, 1 << 30
_SWAP, _REMOVAL, _INSERTION = 10 * _UNLIKELY, 18 * _UNLIKELY, 20 * _UNLIKELY
_UNDOING = 1000 * _UNLIKELY
"""For a step that only undoes the one before it, which nobody means to write."""
_FLAW = 3 * _EDIT // 4
"""What the ranking of states expects each flaw to cost."""
_NO_REPAIR = _EDIT << 30

_SWEEPS = ((2, 2), (8, 8), *((8 * 4**power, inf) for power in range(8)))
"""Each sweep's width, and its reach: how many steps ahead of a failure it tries edits. Narrow ones suit long plans."""
_WIDE_ENOUGH = 32
"""Once the number of edits is proved, a sweep this wide has had its chance to find likelier ones."""

_Trail: TypeAlias = "tuple[_Trail, EditKind, int, Step | None] | None"
"""The edits so far, as a linked list from the last back to the first."""
_Layer: TypeAlias = dict[int, tuple[int, _Trail, int | None]]
"""The states at one position, each with its cheapest cost and trail, and the state that it was reached from."""


class EditSearch:
    """Holds the `best` repair so far, so that it may be interrupted. `fewest` is a proved bound on the edits.

    After the edits of `nearest_miss` every step runs, and the goal seems nearest.
    """

    def __init__(self, simulator: Simulator, most: int | None = None) -> None:
        """`most` is the number of edits beyond which a repair is of no interest."""
        self._simulator, self._length = simulator, len(simulator.plan)
        self._successors = cache(lambda state: [each for each in simulator.successors(state) if each[1] != state])
        self._unlikeliness = list(map(_unlikeliness_of_replacing, simulator.plan, simulator.well_formed))
        self._cost = _NO_REPAIR if most is None else (most + 1) * _EDIT
        self._sweeps = list(_SWEEPS)
        self._layers: defaultdict[int, _Layer] = defaultdict(dict)
        self.best: tuple[Edit, ...] | None = None
        self.fewest = 1
        self.nearest_miss: tuple[Edit, ...] = ()

    def offer(self, edits: Sequence[Edit]) -> None:
        """Takes a repair that was found elsewhere. One of the search's own with as many edits will replace it."""
        if (cost := (len(edits) + 1) * _EDIT - 1) < self._cost:
            self._cost, self.best = cost, tuple(edits)

    def run(self, budget: Budget) -> bool:
        """Makes ever wider sweeps. Returns whether it has finished; if not, it can be run again."""
        self._simulator.budget = budget
        try:
            while self._sweeps:
                width, reach = self._sweeps[0]
                bound = min(self._sweep(self._length + 1, width, reach), self._cost)
                self.fewest = max(self.fewest, bound // _EDIT)
                if ends := self._layers[self._length]:
                    # Each unmet goal is likely to take several steps more.
                    flaws = partial(self._simulator.flaws, self._length)
                    nearest = min(ends, key=lambda state: ends[state][0] + 4 * _EDIT * flaws(state))
                    self.nearest_miss = _edits(ends[nearest][1])
                proved = self._cost // _EDIT <= self.fewest
                self._sweeps = [] if bound == self._cost or (proved and width >= _WIDE_ENOUGH) else self._sweeps[1:]
        except OutOfTimeError:
            return False
        except (TooLargeError, InputError):
            # A step can be too large to work out in a state that the plan itself never meets.
            self._sweeps = []
        return True

    def ways_to(self, stop: int, width: int, reach: int) -> list[tuple[int, tuple[Edit, ...]]]:
        """Edits after which the first `stop` steps run, the likeliest first, each with the flaws that it leaves.

        With a `stop` beyond the plan's length, steps may also be added at the end.
        """
        self._sweep(stop, width, reach)
        position = min(stop, self._length)
        ranked = sorted(self._layers[position].items(), key=lambda item: item[1][0])
        return [(self._simulator.flaws(position, state), _edits(trail)) for state, (_, trail, _) in ranked]

    def _sweep(self, stop: int, width: int, reach: float) -> int:
        """Expands the positions before `stop`. Returns a lower bound on the cost of any repair that it passed over."""
        self._layers = defaultdict(dict, {0: {self._simulator.initial: (0, None, None)}})
        missed = _NO_REPAIR
        for position in range(stop):
            self._layers.pop(position - 1, None)
            missed = min(missed, self._expand(position, width, reach))
        return missed

    def _expand(self, position: int, width: int, reach: float) -> int:
        """Takes the states at one position, the most promising first. Insertions add to them as it goes."""
        simulator, here = self._simulator, self._layers[position]
        least, steps_left = simulator.least_edits(position), self._length - position
        queue: list[tuple[int, int, int, int]] = []
        arrival, missed = count(), _NO_REPAIR

        def admit(states: Iterable[int]) -> None:
            """Queues each state that has flaws ahead of it. One without any completes a repair."""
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
                undoing = _UNDOING if trail and after == before else 0
                _keep_cheaper(self._layers[position + 1], after, cost + undoing, trail, state)
            ahead = range(position, position + int(reach) + 1) if reach < steps_left else None
            if width < 0 or (ahead and simulator.run(ahead, state) is not None):
                missed = min(missed, bound)
            else:
                admit(self._edit(position, state))
        return missed

    def _edit(self, position: int, state: int) -> list[int]:
        """Tries every edit. Insertions stay at this position, and the states that they lead to are returned."""
        simulator, here, onward = self._simulator, self._layers[position], self._layers[position + 1]
        steps_left, (cost, trail, before) = self._length - position, here[state]
        cost += _EDIT + steps_left
        # Where the goal holds already, a new step is more likely to be idle than meant.
        with_new_step = cost if simulator.flaws(self._length, state) else cost + _INSERTION
        successors = self._successors(state)
        simulator.budget.check(10 + 2 * len(successors))
        if steps_left > 1 and (swapped := simulator.run((position + 1, position), state)) is not None:
            _keep_cheaper(self._layers[position + 2], swapped, cost + _SWAP, (trail, "swap", position, None), None)
        if steps_left:
            _keep_cheaper(onward, state, cost + _REMOVAL, (trail, "remove", position, None), before)
            least, unlikeliness = simulator.least_edits(position + 1), self._unlikeliness[position]
            for step, after in successors:
                if cost + _EDIT * least(after) < self._cost:
                    replaced = with_new_step + _UNLIKELY * unlikeliness(step) + _UNDOING * (after == before)
                    _keep_cheaper(onward, after, replaced, (trail, "replace", position, step), state)
        least, reached = simulator.least_edits(position), []
        for step, after in successors:
            inserted = with_new_step + _INSERTION + _UNDOING * (after == before)
            promising = inserted + _EDIT * least(after) < self._cost
            if promising and _keep_cheaper(here, after, inserted, (trail, "insert", position, step), state):
                reached.append(after)
        return reached


def _keep_cheaper(layer: _Layer, state: int, cost: int, trail: _Trail, before: int | None) -> bool:
    if cheaper := state not in layer or cost < layer[state][0]:
        layer[state] = cost, trail, before
    return cheaper


def _unlikeliness_of_replacing(old: Step, well_formed: bool) -> Callable[[Step], int]:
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
