"""Budgets, cancelling, threads, and a Fast Downward that is missing, dies or lies."""

import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from benchmarks.large_tasks import ground_actions, many_parameters
from planloop.budget import Budget
from planloop.diagnosis import Revisit, analyse, solvability
from planloop.errors import CancelledError
from planloop.grounding import grounding
from planloop.parsing import parse_task
from planloop.planning.task import TaskSource
from planloop.planning.world import World
from planloop.reading import read_plan
from planloop.search import Reachability, TaskSearch, downward, grounded, search_of
from planloop.validation import NeverHeld, validate
from tests.support.random_tasks import random_walk
from tests.support.recognition import (
    AMPLE,
    DOMAINS,
    METHODS,
    analysed,
    blocks,
    bundled,
    needs_fast_downward,
    plan,
    use_method,
    written,
)

pytestmark = pytest.mark.slow
SUSSMAN = blocks("ca b", "abc")
MANY = " ".join(f"o{number}" for number in range(60))


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a Python script in Fast Downward's place."""
    if sys.platform == "win32":
        pytest.skip("a script is no program on Windows")
    use_method(monkeypatch, "fast-downward")

    def install(code):
        program = tmp_path / "downward"
        program.write_text(f"#!{sys.executable}\nimport os, sys, time\n{code}\n")
        program.chmod(0o755)
        monkeypatch.setenv(downward.SETTING, str(program))

    return install


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(os.getpid(), 9)",
        "sys.exit(34)",
        "sys.exit(0)",
        "open('plan', 'w').write('(0)')",
        "open('plan', 'w').write('(99999)')",
    ],
)
def test_a_failing_planner_is_replaced_by_our_own_search(stand_in, code):
    stand_in(code)
    analysis = analysed(SUSSMAN, "unstack c a")
    assert analysis.method == "no-fast-downward"
    assert [(distance.lower, distance.upper) for distance in analysis.distances] == [(6, 6), (5, 5)]


@pytest.mark.parametrize("code", ["sys.exit(12)", "sys.exit(22)", "sys.exit(23)", "time.sleep(600)"])
def test_a_planner_that_gives_up_proves_nothing(stand_in, code):
    stand_in(code)
    (start,) = TaskSearch(SUSSMAN).reachability(validate(SUSSMAN, plan("")).states, 0.6)
    assert (start.reachable, start.upper, start.proof) == (None, None, None)


def test_a_cancel_kills_the_planner_and_leaves_no_files(stand_in, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    (started := tmp_path / "started").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    stand_in(f"open(os.path.join({str(started)!r}, str(os.getpid())), 'w').close(); time.sleep(600)")
    cancel = threading.Event()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(solvability, TaskSearch(SUSSMAN), 600, cancel)
        while not any(started.iterdir()) and not call.done():
            cancel.wait(0.01)
        cancel.set()
        with pytest.raises(CancelledError):
            call.result(timeout=AMPLE)
    assert not any(psutil.pid_exists(int(marker.name)) for marker in started.iterdir())
    assert not any(scratch.iterdir())


@pytest.mark.parametrize("method", METHODS)
def test_a_cancelled_recognizer_can_be_used_again(method, monkeypatch):
    use_method(monkeypatch, method)
    task, cancel = bundled("blocksworld", "fifteen-blocks"), threading.Event()
    search, validation = TaskSearch(task), validate(task, random_walk(task, 30, 0))
    threading.Timer(0.3, cancel.set).start()
    with pytest.raises(CancelledError):
        analyse(search, validation, seconds=3600, cancel=cancel)
    assert solvability(search, AMPLE)[0].reachable


@pytest.mark.parametrize(
    "action",
    [
        "(:action go :parameters (?a ?b ?c ?d ?e ?f ?g) :effect (seen ?a))",
        "(:action go :parameters (?a ?b ?c ?d ?e ?f ?g) :effect (big ?a ?b ?c ?d ?e ?f ?g))",
        "(:action go :effect (forall (?a ?b ?c ?d ?e ?f) (when (seen ?a) (big ?a ?b ?c ?d ?e ?f ?a))))",
    ],
)
def test_a_grounding_that_explodes_ends_by_itself_as_unknown(action):
    head = "(:requirements :adl) (:constants k) (:predicates (seen ?x) (big ?a ?b ?c ?d ?e ?f ?g))"
    task = written(f"{head} {action} (:action look :effect (seen k))", "", "(seen o2)", MANY)
    analysis = analysed(task, "look, look", seconds=3600)
    assert (analysis.method, set(analysis.distances)) == ("too-large", {Reachability()})
    assert analysis.findings == (Revisit(2, 1),)
    assert TaskSearch(task).state_space(10, seconds=0.1) is None


def test_a_grounding_that_only_takes_for_ever_ends_with_the_budget():
    task = written(
        "(:requirements :adl) (:predicates (seen ?x)) (:action look :parameters (?x) :effect (seen ?x))"
        "(:action go :precondition (exists (?a ?b ?c ?d ?e ?f) (and (seen ?a) (not (= ?e ?f)))) :effect (and))",
        "",
        "(seen o2)",
        MANY,
    )
    analysis = analysed(task, "", seconds=0.3)
    assert analysis.method == "too-large" and isinstance(analysis.causes[0], NeverHeld)


def test_no_time_means_unknown_and_more_time_means_an_answer():
    search = TaskSearch(SUSSMAN)
    assert solvability(search, 0) == (Reachability(), None)
    assert solvability(search, AMPLE)[0].upper == 6


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_hard_trace_gets_sound_bounds_whatever_the_time(method, monkeypatch):
    use_method(monkeypatch, method)
    task = bundled("blocksworld", "fifteen-blocks")
    search, states = TaskSearch(task), validate(task, random_walk(task, 10, 1)).states
    solvability(search, AMPLE)
    earlier, later = search.reachability(states, 0.5), search.reachability(states, 0.5)
    for before, after in zip(earlier, later, strict=True):
        assert after.reachable is not False and before.lower <= after.lower
        assert before.upper is None or after.lower <= after.upper <= before.upper


@needs_fast_downward
def test_a_later_round_reuses_what_an_earlier_one_learned(monkeypatch):
    monkeypatch.setattr(grounded, "TABLE_WORK", -1)
    search, states = TaskSearch(SUSSMAN), validate(SUSSMAN, plan("unstack c a, put-down c, pick-up a")).states
    first = search.reachability(states, AMPLE)
    monkeypatch.setattr(downward, "run_child", lambda *_, **__: pytest.fail("searched again"))
    assert search.reachability(states, AMPLE) == first


@pytest.mark.parametrize("method", METHODS)
def test_threads_share_one_recognizer(method, monkeypatch):
    use_method(monkeypatch, method)
    task = blocks("ca bd", "abcd")
    traces = [validate(task, random_walk(task, 4, seed)).states for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(lambda states: search_of(task).reachability(states, AMPLE), traces))
    alone = [TaskSearch(task).reachability(states, AMPLE) for states in traces]
    assert [[each.upper for each in found] for found in shared] == [[each.upper for each in found] for found in alone]
    assert search_of(task) is search_of(task)


@pytest.mark.parametrize("method", METHODS)
def test_an_analysis_is_the_same_while_other_threads_search_the_task(method, monkeypatch):
    use_method(monkeypatch, method)
    task = blocks("ca bd", "abcd")
    search, verdicts = TaskSearch(task), [validate(task, random_walk(task, 4, seed)) for seed in range(3)]
    with ThreadPoolExecutor(6) as pool:
        others = [pool.submit(search.reachability, verdict.states, AMPLE) for verdict in verdicts]
        shared = list(pool.map(lambda verdict: analyse(search, verdict), verdicts))
    assert shared == [analyse(TaskSearch(task), verdict) for verdict in verdicts]
    assert all(entry.reachable for other in others for entry in other.result())


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_plan_that_runs_only_on_a_faulty_grounding_is_no_witness(method, monkeypatch):
    def without_preconditions(task, budget):
        whole, vocabulary = grounding.ground(task, budget)
        return replace(whole, operators=tuple(each._replace(needs=0) for each in whole.operators)), vocabulary

    use_method(monkeypatch, method)
    monkeypatch.setattr(grounded, "ground", without_preconditions)
    with pytest.raises(downward.SolverFailedError, match="validator"):
        TaskSearch(SUSSMAN).from_start(Budget.of(AMPLE))


def test_a_small_task_gets_the_same_analysis_in_every_process():
    script = (
        "from tests.support.recognition import *; from tests.support.random_tasks import random_walk\n"
        "for task in (bundled('gripper', 'four-balls'), bundled('elevator', 'two-riders'), blocks('ca bd', 'abcd')):\n"
        "    print(analysed(task, random_walk(task, 8, 0)))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=DOMAINS.parent, env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_six_blocks_fit_the_table_and_seven_do_not():
    assert analysed(blocks("a b c d e f", "abcdef"), "").method == "table"
    assert analysed(blocks("a b c d e f g", "abcdefg"), "").method != "table"


def test_a_repair_is_a_witness_where_search_finds_none(stand_in):
    stand_in("sys.exit(12)")
    analysis = analysed(SUSSMAN, "unstack c a, put-down c, pick-up b, stack b c, stack a b")
    assert [distance.upper for distance in analysis.distances] == [6, 5, 4, 3, 2]


def test_actions_with_twenty_parameters_leave_the_analysis_unknown_but_whole():
    domain, problem, answer = many_parameters(20)
    task = parse_task(TaskSource(domain, problem))
    analysis = analyse(TaskSearch(task), validate(task, read_plan(task, answer)), seconds=0.1)
    assert (analysis.method, analysis.distances[0].reachable, analysis.repair) == ("too-large", None, None)
    assert analysis.causes


def test_millions_of_legal_steps_are_cut_short_and_no_action_is_left_out():
    actions = """(:action go :parameters (?a ?b ?c ?d ?e) :effect (seen ?a))
        (:action look :parameters (?a) :effect (seen ?a))"""
    steps = World(written(f"(:predicates (seen ?x)) {actions}", "", "(seen o2)", MANY)).applicable_steps(most=200)
    assert [step.action for step in steps] == ["go"] * 100 + ["look"] * 60


def test_an_action_with_more_parameters_than_a_join_may_have_leaves_the_analysis_unknown():
    parameters = " ".join(f"?x{number}" for number in range(600))
    task = written(f"(:predicates (done)) (:action go :parameters ({parameters}) :effect (done))", "", "(done)", "a")
    assert analysed(task, "").distances[0].upper is None


def test_the_work_of_grounding_grows_in_proportion_to_the_ground_actions():
    def work(actions):
        budget = Budget.of_work(100)
        grounding.ground(parse_task(TaskSource(*ground_actions(actions)[:2])), budget)
        return 100 - budget.left

    assert work(600) < 2.2 * work(300)
