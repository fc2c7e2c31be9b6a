"""Repairs that move runs of steps.

Any repair can make its moves first and its other edits afterwards. So this search reorders the plan, and leaves each
new order to `EditSearch`. A move exchanges two neighbouring runs: "do steps 3 and 4 last" exchanges 3-4 with 5-6.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from planloop.budget import Budget, OutOfTimeError, TooLargeError
from planloop.diagnosis.alignment import EditSearch
from planloop.diagnosis.edits import edited
from planloop.diagnosis.records import Edit
from planloop.errors import InputError
from planloop.planning.plan import Step
from planloop.search.simulators import Simulator

_SHORT_PLAN, _SHORT_SPAN = 12, 4
"""In a short plan, or within a short span, a move is tried even if its steps cannot run without a further edit."""
_MAX_ORDERS, _PROMISING = 300, 3
"""A proof tries every order. Where there would be too many, only the most promising few are tried."""


class Exchange(NamedTuple):
    """The steps at positions `start` to `middle` trade places with those from `middle` to `stop`, leaving `flaws`."""

    flaws: int
    start: int
    middle: int
    stop: int

    def applied(self, order: Sequence[int]) -> list[int]:
        _, start, middle, stop = self
        return [*order[:start], *order[middle:stop], *order[start:middle], *order[stop:]]

    def edit(self, order: Sequence[int]) -> Edit:
        """As a move of the shorter run. `order` has the steps' numbers in the given plan, and then that of its end."""
        _, start, middle, stop = self
        if stop - middle < middle - start:
            return Edit("move", order[middle], count=stop - middle, to=order[start])
        return Edit("move", order[start], count=middle - start, to=order[stop])


def exchanges(simulator: Simulator, span: int = 0) -> Iterator[Exchange]:
    """The moves after which the moved steps run, and all moves within the `span`. Those near the failure come first."""
    length, states, flaws_before = len(simulator.plan), [simulator.initial], [0]
    for position in range(length):
        lacking, state = simulator.force(position, states[-1])
        states.append(state)
        flaws_before.append(flaws_before[-1] + lacking)
    failure = flaws_before.count(0) - 1
    for start in sorted(range(length if span else min(failure + 1, length)), key=lambda start: abs(start - failure)):
        for middle in range(start + 1, length):
            ahead, flaws = states[start], flaws_before[start]
            for stop in range(middle + 1, length + 1):
                lacking, ahead = simulator.force(stop - 1, ahead)
                if lacking and stop - start > span:
                    break
                flaws += lacking
                end, total = ahead, flaws
                for position in range(start, middle):
                    lacking, end = simulator.force(position, end)
                    if lacking and stop - start > span:
                        break
                    total += lacking
                else:
                    yield Exchange(total + simulator.flaws(stop, end), start, middle, stop)


class MoveSearch:
    """Finds the `best` repair that has a move, and at most `most` edits. `fewest` is a proved bound on any such."""

    def __init__(
        self, simulate: Callable[[Sequence[Step], Budget], Simulator], plan: Sequence[Step], most: int, budget: Budget
    ) -> None:
        self._simulate, self._plan, self._most, self._budget = simulate, plan, most, budget
        self._complete = True
        self._fewest_moves_to: dict[tuple[int, ...], int] = {}
        self.best: tuple[Edit, ...] | None = None
        self.fewest = 1
        with suppress(OutOfTimeError, TooLargeError, InputError):
            self._search(range(1, len(plan) + 2), ())
            self.fewest = self._most + 1 if self._complete else 1

    def _search(self, order: Sequence[int], moves: tuple[Edit, ...]) -> None:
        """`order` has the steps' numbers after the moves, and last of all a number that stands for the plan's end."""
        if self._fewest_moves_to.get(tuple(order), len(moves) + 1) <= len(moves):
            return
        self._fewest_moves_to[tuple(order)] = len(moves)
        self._budget.check(100 + 20 * len(order))
        simulator = self._simulate([self._plan[number - 1] for number in order[:-1]], self._budget)
        if moves:
            self._edit_in_place(simulator, order, moves)
        if len(moves) < self._most:
            for each in self._worth_trying(simulator, self._most - len(moves)):
                if len(moves) < self._most:
                    self._search(each.applied(order), (*moves, each.edit(order)))

    def _worth_trying(self, simulator: Simulator, edits_left: int) -> list[Exchange]:
        if edits_left == 1:
            return list(islice((each for each in exchanges(simulator) if not each.flaws), 1))
        is_short = len(self._plan) <= _SHORT_PLAN
        found = sorted(exchanges(simulator, _SHORT_PLAN if is_short else _SHORT_SPAN))
        if is_short and len(found) ** (edits_left - 1) <= _MAX_ORDERS:
            return found
        self._complete = False
        return [each for each in found[:_PROMISING] if each.flaws < simulator.flaws(0, simulator.initial)]

    def _edit_in_place(self, simulator: Simulator, order: Sequence[int], moves: tuple[Edit, ...]) -> None:
        """Looks for the insertions, removals and replacements that make the reordered steps valid."""
        allowed = self._most - len(moves)
        search = EditSearch(simulator, allowed)
        finished = search.run(self._budget.share(0.4))
        simulator.budget = self._budget
        self._complete &= finished and search.fewest >= (allowed + 1 if search.best is None else len(search.best))
        if search.best is None:
            return
        renumbered = (replace(edit, step=order[edit.step - 1]) for edit in search.best)
        edits = tuple(sorted([*moves, *renumbered], key=lambda edit: edit.start))
        # An edit names steps by their numbers in the given plan, which cannot describe a run that was reordered.
        within_plan = all(edit.changed.stop <= len(order) for edit in edits)
        if within_plan and edited(self._plan, edits) == edited(simulator.plan, search.best):
            self.best, self._most = edits, len(edits) - 1
        else:
            self._complete = False
