"""A queue in which threads wait their turn at something scarce, such as a processor or the embedded model."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from planloop.errors import BusyError, raise_if_cancelled

_POLL_SECONDS = 0.1


class Queue:
    """First come, first served. It serves `at_once` threads, while at most `length` more wait."""

    def __init__(self, at_once: int = 1, length: float = math.inf) -> None:
        self._at_once = at_once
        self._length = length
        self._tickets: list[object] = []
        self._moved = threading.Condition()

    @contextmanager
    def turn(
        self,
        on_place: Callable[[int], None] = lambda _: None,
        cancel: threading.Event | None = None,
        *,
        admitted: bool = False,
    ) -> Iterator[None]:
        """Waits for a turn and holds it. Until then `on_place` is told the place, from 1.

        Raises BusyError if the queue is full, unless the work was `admitted` earlier: none is turned away halfway.
        """
        ticket = object()
        with self._moved:
            if not admitted and len(self._tickets) >= self._at_once + self._length:
                raise BusyError
            self._tickets.append(ticket)
        try:
            while (place := self._place(ticket)) > 0:
                raise_if_cancelled(cancel)
                on_place(place)
                with self._moved:
                    if self._place(ticket) == place:
                        self._moved.wait(_POLL_SECONDS)
            yield
        finally:
            with self._moved:
                self._tickets.remove(ticket)
                self._moved.notify_all()

    def _place(self, ticket: object) -> int:
        with self._moved:
            return self._tickets.index(ticket) - self._at_once + 1
