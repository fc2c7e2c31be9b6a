"""What a question may cost, in time or in work done, and the two ways in which work on it ends early."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import inf
from typing import Generic, TypeVar

from planloop.errors import CancelledError, InputError

GRACE = 0.1
"""The seconds past its budget that each closing stage of a call may take to write down what is known."""
WORK_PER_SECOND = 1_000_000
"""A unit of work is about a microsecond of an idle processor."""
BACKSTOP_SECONDS = 10
BACKSTOP_FACTOR = 10
"""A budget of work is cut off by the clock after `BACKSTOP_SECONDS`, plus this many times its nominal seconds."""

_POLL_SECONDS = 0.05
_Item = TypeVar("_Item")


class OutOfTimeError(Exception):
    """The budget is spent. It never reaches a user: callers get what was known by then."""


class TooLargeError(Exception):
    """Going on would take too much memory, however much time there is. It never reaches a user."""


@dataclass(slots=True)
class _Meter:
    """What a budget shares with its parts. `granted` is the nominal seconds of a budget of work, and otherwise None."""

    granted: float | None
    work: float = 0
    timed_out: bool = False


@dataclass(frozen=True, slots=True)
class Budget:
    """A deadline, and the user's way to stop sooner.

    `Budget.of` counts real seconds. `Budget.of_work` counts the work that callers report with `check` and `charge`, so
    the same question always ends at the same point, however busy the machine is. Its `backstop` is a far later
    deadline in real time, in case some work goes unreported.
    """

    deadline: float
    backstop: float
    cancel: threading.Event | None
    _meter: _Meter

    @classmethod
    def of(cls, seconds: float, cancel: threading.Event | None = None) -> "Budget":
        return cls(time.monotonic() + seconds, inf, cancel, _Meter(None))

    @classmethod
    def of_work(cls, seconds: float, cancel: threading.Event | None = None) -> "Budget":
        return cls(seconds, time.monotonic() + BACKSTOP_SECONDS + BACKSTOP_FACTOR * seconds, cancel, _Meter(seconds))

    @classmethod
    def without_clock(cls, seconds: float) -> "Budget":
        """A budget of work with no backstop, for code that reports all its work and whose result is kept."""
        return cls(seconds, inf, None, _Meter(seconds))

    @property
    def repeatable(self) -> bool:
        return self._meter.granted is not None

    @property
    def timed_out(self) -> bool:
        """Real time ended some of a budget of work, so another machine might have found more."""
        return self._meter.timed_out

    @property
    def left(self) -> float:
        return max(self.deadline - self._now(), 0.0)

    @property
    def left_on_clock(self) -> float:
        """How long a child process may run."""
        return max(self.backstop - time.monotonic(), 0.0) if self.repeatable else self.left

    def within(self, seconds: float) -> "Budget":
        """A budget that ends after so many seconds, or with this one."""
        return replace(self, deadline=min(self.deadline, self._now() + seconds))

    def share(self, fraction: float) -> "Budget":
        return self.within(self.left * fraction)

    def extended(self, seconds: float) -> "Budget":
        """A little more time, for writing down what has been found."""
        backstop = max(self.backstop, time.monotonic()) + BACKSTOP_FACTOR * seconds
        return replace(self, deadline=max(self.deadline, self._now()) + seconds, backstop=backstop)

    def charge(self, work: float) -> None:
        self._meter.work += work

    def note_timeout(self) -> None:
        """Records that a clock, not the work done, ended something."""
        self._meter.timed_out = self.repeatable

    def spent(self) -> bool:
        """Whether time is up. Raises `CancelledError` if the user has stopped the work."""
        self.heed_cancel()
        if self._now() >= self.deadline:
            return True
        if late := self.backstop < inf and time.monotonic() >= self.backstop:
            self.note_timeout()
        return late

    def heed_cancel(self) -> None:
        if self.cancel is not None and self.cancel.is_set():
            raise CancelledError

    def check(self, work: float = 5) -> None:
        """Charges for the work that comes next. Raises `OutOfTimeError` if the budget does not cover it."""
        self._meter.work += work
        if self.spent():
            raise OutOfTimeError

    def paced(self, items: Iterable[_Item], batch: int = 256, each: float = 2) -> Iterator[_Item]:
        """The items, with a check before each batch of them. One item is `each` units of work."""
        source = iter(items)
        while taken := list(islice(source, batch)):
            self.check(each * len(taken))
            yield from taken

    def _now(self) -> float:
        return time.monotonic() if self._meter.granted is None else self._meter.work / WORK_PER_SECOND


class Memo(Generic[_Item]):
    """Something that is worked out once for a task and shared by threads, such as its grounding.

    An answer must not depend on whether an earlier question happened to make it. So a budget of work is never charged
    for it, and gets it only if making it fits into all that the budget was granted. `make` must not use another memo.
    """

    def __init__(self, make: Callable[[Budget], _Item]) -> None:
        self._make = make
        self._lock = threading.Lock()
        self._made: tuple[_Item] | None = None
        self._too_large = False
        self._work = 0.0
        self._seconds_wasted = 0.0

    def get(self, budget: Budget) -> _Item:
        """Raises `OutOfTimeError` or `TooLargeError`."""
        granted = budget._meter.granted
        own = replace(budget, deadline=budget.deadline if granted is None else granted, _meter=_Meter(granted))
        try:
            while not self._lock.acquire(timeout=_POLL_SECONDS):
                own.check(0)
            try:
                return self._get(own)
            finally:
                self._lock.release()
        finally:
            if own.timed_out:
                budget.note_timeout()

    def _get(self, own: Budget) -> _Item:
        if own.repeatable and self._work / WORK_PER_SECOND >= own.deadline:
            raise OutOfTimeError
        if self._too_large:
            raise TooLargeError
        if self._made is None:
            # A retry starts from nothing, so it needs clearly more time than the try that failed.
            if not own.repeatable and own.left <= 1.25 * self._seconds_wasted:
                raise OutOfTimeError
            began = time.thread_time()
            try:
                self._made = (self._make(own),)
            except OutOfTimeError:
                self._seconds_wasted = max(self._seconds_wasted, time.thread_time() - began)
                raise
            except (TooLargeError, RecursionError, InputError):  # The last is a condition that is past a limit.
                self._too_large = True
                raise TooLargeError from None
            finally:
                self._work = max(self._work, own._meter.work)
        return self._made[0]
