"""Under a budget of work, an answer depends on neither the machine nor earlier questions."""

import time
from itertools import count

import pytest

from planloop import budget
from planloop.budget import Budget, Memo, OutOfTimeError
from planloop.search import TaskSearch, downward
from planloop.validation import validate
from tests.support.random_tasks import random_walk
from tests.support.recognition import AMPLE, METHODS, blocks, bundled, needs_fast_downward, use_method

TASK = blocks("abc def ghi", "iadgbehcf")


def trace(task, seed, length=5):
    return validate(task, random_walk(task, length, seed)).states


@pytest.fixture(autouse=True)
def distant_backstop(monkeypatch):
    monkeypatch.setattr(budget, "BACKSTOP_SECONDS", 600)


@pytest.mark.parametrize("method", METHODS[1:])
@pytest.mark.parametrize("seconds", [0.003, 0.4])
def test_earlier_questions_change_nothing(method, seconds, monkeypatch):
    use_method(monkeypatch, method)
    cold = TaskSearch(TASK).distances(trace(TASK, 1), Budget.of_work(seconds))
    warm = TaskSearch(TASK)
    warm.distances(trace(TASK, 1), Budget.of(AMPLE), exact=False)
    warm.distances(trace(TASK, 2), Budget.of_work(0.2))
    assert warm.distances(trace(TASK, 1), Budget.of_work(seconds)) == cold
    assert any(entry.reachable for entry in cold[0]) == (seconds > 0.1)


@pytest.mark.slow
@needs_fast_downward
def test_a_slow_planner_gives_the_same_bounds(monkeypatch):
    task = bundled("blocksworld", "fifteen-blocks")
    quick = TaskSearch(task).distances(trace(task, 1, 2), Budget.of_work(0.6))
    run, stops = downward.run_child, []

    def slowly(*arguments, **options):
        time.sleep(0.1)
        stops.append(finished := run(*arguments, **options))
        return finished

    monkeypatch.setattr(downward, "run_child", slowly)
    allowed = Budget.of_work(0.6)
    assert TaskSearch(task).distances(trace(task, 1, 2), allowed) == quick
    assert "marker" in {finished.stopped for finished in stops} and not allowed.timed_out
    assert not quick[0][0].exact and quick[0][0].lower > 1


def test_the_backstop_ends_work_and_is_recorded(monkeypatch):
    monkeypatch.setattr(budget, "BACKSTOP_SECONDS", -100)
    allowed = Budget.of_work(2)
    assert {entry.reachable for entry in TaskSearch(TASK).distances(trace(TASK, 1), allowed)[0]} == {None}
    assert allowed.timed_out


def test_a_memo_is_refused_to_a_budget_that_could_not_have_made_it():
    made = count()
    memo = Memo(lambda own: own.check(500_000) or next(made))
    for _ in range(2):
        with pytest.raises(OutOfTimeError):
            memo.get(Budget.of_work(0.4))
        allowed = Budget.of_work(0.6)
        assert (memo.get(allowed.share(0.1)), allowed.left) == (0, 0.6)


@pytest.mark.parametrize("method", METHODS)
def test_a_long_stored_trace_keeps_the_witnesses_at_its_ends_and_the_length_of_the_others(method, monkeypatch):
    use_method(monkeypatch, method)
    task = blocks("ca b", "abc")
    search, states = TaskSearch(task), trace(task, 0, 12)
    full = search.reachability(states, AMPLE)
    assert search.distances(states, Budget.of(AMPLE))[0] == full
    stored, _ = search.distances(states, Budget.of(AMPLE), most_steps=20)
    assert [entry.length for entry in stored] == [len(entry.witness) for entry in full]
    assert [place for place, entry in enumerate(stored) if entry.witness is not None] == [0, 12]
