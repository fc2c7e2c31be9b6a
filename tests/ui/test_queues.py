import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from planloop.errors import BusyError, CancelledError
from planloop.queues import Queue


def test_turns_come_in_order_with_places_shown_and_the_queue_is_bounded(eventually):
    queue, places, served = Queue(at_once=1, length=3), {}, []
    cancels = {name: threading.Event() for name in "abc"}

    def work(name):
        with queue.turn(lambda place: places.update({name: place}), cancels[name]):
            served.append(name)

    with ThreadPoolExecutor() as pool, queue.turn(print):
        futures = {}
        for name in "abc":
            futures[name] = pool.submit(work, name)
            eventually(lambda name=name: name in places)
        assert places == {"a": 1, "b": 2, "c": 3}
        with pytest.raises(BusyError), queue.turn(print):
            served.append("d")
        cancels["b"].set()
        eventually(lambda: places["c"] == 2)
    assert served == ["a", "c"]
    assert isinstance(futures["b"].exception(), CancelledError)
