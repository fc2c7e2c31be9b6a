"""Repairs that move runs of steps.

Any repair can make its moves first and its other edits afterwards. So this search reorders the plan, and leaves each
new order to `EditSearch`. A move exchanges two neighbouring runs: "do steps 3 and 4 last" exchanges 3-4 with 5-6.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

from planloop.diagnosis.alignment import EditSearch
from planloop.diagnosis.edits import repair_by
from planloop.diagnosis.records import Edit
from planloop.diagnosis.simulators import Simulator
from planloop.errors import InputError
from planloop.grounding.budget import Budget, OutOfTimeError, TooLargeError
from planloop.planning import Step

_SHORT_PLAN, _SHORT_SPAN = 12, 4
"""In a short plan, or within a short span, a move is tried even if its steps cannot run without a further edit."""
_MAX_ORDERS = 300
"""A proof tries every order. Where there would be more than this, only the most promising few are tried."""
_PROMISING = 3


class Exchange(NamedTuple):
    """A move: the steps at positions `start` to `middle` trade places with those from `middle` to `stop`.

    `flaws` counts the conditions that still fail afterwards.
    """

    flaws: int
    start: int
    middle: int
    stop: int

    def applied(self, order: Sequence[int]) -> tuple[int, ...]:
        _, start, middle, stop = self
        return (*order[:start], *order[middle:stop], *order[start:middle], *order[stop:])

    def edit(self, order: Sequence[int]) -> Edit:
        """As a move of the shorter run. `order` has the steps' numbers in the given plan."""
        _, start, middle, stop = self
        if stop - middle < middle - start:
            return Edit("move", order[middle], count=stop - middle, to=order[start])
        return Edit("move", order[start], count=middle - start, to=[*order, len(order) + 1][stop])


def exchanges(simulator: Simulator[Any], length: int, span: int = 0) -> Iterator[Exchange]:
    """The moves after which the moved steps run, and all moves within the `span`. Those near the failure come first.

    Steps before the move are taken as if they had run.
    """
    states, flaws_before = [simulator.initial], [0]
    for position in range(length):
        lacking, state = simulator.force(position, states[-1])
        states.append(state)
        flaws_before.append(flaws_before[-1] + lacking)
    failure = flaws_before.count(0) - 1

    def run(positions: range, state: Any, flaws: int, strict: bool) -> tuple[Any, int]:
        for position in positions:
            if strict:
                state = simulator.take(position, state)
                if state is None:
                    break
            else:
                lacking, state = simulator.force(position, state)
                flaws += lacking
        return state, flaws

    for start in sorted(range(length), key=lambda start: abs(start - failure)):
        if flaws_before[start] and not span:
            continue
        for middle in range(start + 1, length):
            ahead, flaws = states[start], flaws_before[start]
            for stop in range(middle + 1, length + 1):
                strict = stop - start > span
                ahead, flaws = run(range(stop - 1, stop), ahead, flaws, strict)
                if ahead is None:
                    break
                end, total = run(range(start, middle), ahead, flaws, strict)
                if end is not None:
                    yield Exchange(total + simulator.flaws(stop, end), start, middle, stop)


class MoveSearch:
    """Looks for a repair that has a move, and at most `most` edits. It then looks for one with fewer, and so on.

    `fewest` is a proved bound on the edits of any such repair, or 1 if the search could not be completed.
    """

    def __init__(self, simulate: Callable[[Sequence[Step]], Simulator[Any]], plan: Sequence[Step], most: int) -> None:
        self._simulate, self._plan, self._most = simulate, plan, most
        self._missed = inf
        self._moves_to: dict[tuple[int, ...], int] = {}
        self.best: tuple[Edit, ...] | None = None
        self.fewest = 1

    def run(self, budget: Budget) -> None:
        with suppress(OutOfTimeError, TooLargeError, InputError):
            self._search(tuple(range(1, len(self._plan) + 1)), (), budget)
            self.fewest = int(min(self._most + 1, self._missed))

    def _search(self, order: tuple[int, ...], moves: tuple[Edit, ...], budget: Budget) -> None:
        if len(moves) > self._most or self._moves_to.get(order, inf) <= len(moves):
            return
        self._moves_to[order] = len(moves)
        steps = [self._plan[number - 1] for number in order]
        budget.check(100 + 20 * len(steps))
        simulator = self._simulate(steps)
        simulator.budget = budget
        if moves:
            self._edit_in_place(simulator, order, moves, budget)
        if len(moves) + 1 == self._most:
            # The last edit must leave no flaw.
            mending = (each for each in exchanges(simulator, len(order)) if not each.flaws)
            if (last := next(mending, None)) is not None:
                self._offer([*moves, last.edit(order)], [self._plan[number - 1] for number in last.applied(order)])
        elif len(moves) < self._most:
            for each in self._worth_trying(simulator, self._most - len(moves)):
                self._search(each.applied(order), (*moves, each.edit(order)), budget)

    def _worth_trying(self, simulator: Simulator[Any], edits_left: int) -> list[Exchange]:
        length = len(self._plan)
        found = sorted(exchanges(simulator, length, length if length <= _SHORT_PLAN else _SHORT_SPAN))
        if length <= _SHORT_PLAN and len(found) ** (edits_left - 1) <= _MAX_ORDERS:
            return found
        self._missed = 1
        flaws = simulator.flaws(0, simulator.initial)
        return [each for each in found[:_PROMISING] if each.flaws < flaws]

    def _edit_in_place(
        self, simulator: Simulator[Any], order: tuple[int, ...], moves: tuple[Edit, ...], budget: Budget
    ) -> None:
        """Looks for the insertions, removals and replacements that make the reordered plan valid."""
        steps, numbers = [self._plan[number - 1] for number in order], [*order, len(order) + 1]
        search = EditSearch(simulator, steps, most=self._most - len(moves))
        with suppress(OutOfTimeError):
            search.run(budget.share(0.4))
        simulator.budget = budget
        if not search.exhausted:
            self._missed = 1
        if search.best is not None:
            renumbered = [replace(edit, step=numbers[edit.step - 1]) for edit in search.best]
            self._offer([*moves, *renumbered], repair_by(steps, search.best).steps)

    def _offer(self, edits: list[Edit], repaired: Sequence[Step]) -> None:
        """Keeps the edits as the best repair, if they really give the `repaired` plan.

        They may not: an edit names steps by their original numbers, which cannot describe a run that was reordered.
        """
        edits.sort(key=lambda edit: edit.start)
        within_plan = all(edit.changed.stop <= len(self._plan) + 1 for edit in edits)
        if within_plan and repair_by(self._plan, edits).steps == tuple(repaired):
            self.best, self._most = tuple(edits), len(edits) - 1
        else:
            self._missed = min(self._missed, len(edits))
