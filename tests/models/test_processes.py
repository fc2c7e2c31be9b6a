"""Children are held to their limits, and end with their parent."""

import os
import subprocess
import sys
import threading

import psutil
import pytest

from planloop import processes
from planloop.processes import Finished, run_child
from tests.models.children import has_ended

SLEEP = "import time; time.sleep(600)"
PARENT = f"""
import sys
from planloop.processes import start_child
while sys.stdin.readline():
    print(start_child([sys.executable, "-c", {SLEEP!r}]).pid, flush=True)
"""


def python(code, **limits):
    return run_child([sys.executable, "-c", code], **{"seconds": 120, **limits})


def test_input_output_and_exit_status_pass_through(tmp_path):
    (tmp_path / "in").write_text("abc")
    with (tmp_path / "in").open("rb") as stdin:
        finished = python("import sys; sys.stderr.write(input() * 50_000); sys.exit(11)", stdin=stdin)
    assert finished == Finished(11, "abc" * 50_000)


def test_each_limit_is_named():
    cancel = threading.Event()
    cancel.set()
    assert python(SLEEP, seconds=0.1).stopped == "time"
    assert python(SLEEP, cancel=cancel).stopped == "cancel"
    assert python(f"held = b'x' * 100_000_000; {SLEEP}", memory_bytes=50_000_000).stopped == "memory"


def test_what_a_child_wrote_before_its_limit_is_kept():
    code = "print('begun', flush=True); ballast = b'x' * 200_000_000; " + SLEEP
    finished = python(code, memory_bytes=100_000_000)
    assert (finished.stopped, finished.output.strip()) == ("memory", "begun")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not tell a process's group")
def test_a_child_is_out_of_reach_of_the_terminals_ctrl_c():
    assert int(python("import os; print(os.getpgrp())").output) != os.getpgrp()


def test_a_missing_program_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        run_child([tmp_path / "missing"], seconds=1)


def next_child(parent):
    print(file=parent.stdin, flush=True)
    return psutil.Process(int(parent.stdout.readline()))


@pytest.fixture
def parent():
    with subprocess.Popen(
        [sys.executable, "-c", PARENT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as p:
        yield p


@pytest.mark.parametrize("ending", ["killed", "exits"])
def test_no_process_outlives_the_parent(parent, ending):
    child = next_child(parent)
    family = psutil.Process(parent.pid).children(recursive=True)
    assert child in family
    if ending == "killed":
        parent.kill()
    else:
        parent.stdin.close()
    assert all(map(has_ended, family))


def test_a_new_keeper_takes_over_the_children_of_one_that_died(parent):
    first = next_child(parent)
    (keeper,) = [child for child in psutil.Process(parent.pid).children() if child != first]
    keeper.kill()
    assert has_ended(keeper)
    second = next_child(parent)
    parent.kill()
    assert has_ended(first)
    assert has_ended(second)


def test_the_keeper_spares_a_stranger_that_has_taken_over_the_id_of_a_child(monkeypatch):
    holders, killed = iter(["our child", "a stranger"]), []
    monkeypatch.setattr(psutil, "Process", lambda _: next(holders))
    monkeypatch.setattr(processes, "_kill_tree", killed.append)
    monkeypatch.setattr(sys, "stdin", ["7\n", "7\n"])
    processes._keep()
    assert killed == ["our child"]
