"""The real `planloop` process, killed or on a bad disk: a clear message, and nothing saved is lost."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from planloop.loop import Driver, ManualPlanner, task_of
from planloop.store import Store
from tests.support.mock_server import MockServer, Reply
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION, replayed, task_files

pytestmark = pytest.mark.slow

PLANLOOP = [sys.executable, "-m", "planloop"]
RUN = [*PLANLOOP, "run", *task_files()[:2]]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file limits and permissions")


def against(server):
    return [*RUN, "--model", "openai:mock", "--base-url", server.url]


def finish(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert "Traceback" not in done.stderr
    return done


def test_a_run_killed_in_mid_round_shows_as_interrupted_and_resumes():
    with MockServer([SUSSMAN_BLOCKED, Reply("(unstack", fault="stall")]) as server:
        process = subprocess.Popen(against(server), stderr=subprocess.DEVNULL)
        try:
            server.wait_for_requests(2)
            assert [summary.outcome for summary in Store().recent()] == ["running"]
        finally:
            process.kill()
            process.wait()
    (summary,) = Store().recent()
    run = Store().load(summary.id)
    assert (summary.outcome, run.outcome, len(run.iterations)) == ("interrupted", "interrupted", 1)
    Driver(lambda: ManualPlanner([SUSSMAN_SOLUTION]), Store().save).play(task_of(run.task), run)
    assert [iteration.valid for iteration in Store().load(run.id).iterations] == [False, True]


def test_several_processes_share_one_new_store():
    command = [*RUN, "--model", "random", "--feedback", "binary", "--max-iterations", "8", "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(3)]
    printed = [json.loads(process.communicate()[0]) for process in processes]
    assert [run["message"] for run in printed] == [""] * 3
    assert {summary.id: summary.rounds for summary in Store().recent()} == {run["id"]: 8 for run in printed}


@posix_only
def test_a_disk_that_fills_in_mid_run_loses_no_round():
    import resource

    earlier = replayed([SUSSMAN_SOLUTION])
    Store().save(earlier)
    long_answer = "Let me think. " * 50_000 + "\n\n" + SUSSMAN_SOLUTION
    with MockServer([SUSSMAN_BLOCKED, long_answer]) as server:
        done = finish(
            [*against(server), "--json"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        )
    run = json.loads(done.stdout)
    assert (run["outcome"], len(run["iterations"])) == ("solved", 2)
    assert run["message"].startswith("Not saved:")
    assert "space" in run["message"]
    assert Store().load(earlier.id) == earlier
    assert len(Store().load(run["id"]).iterations) == 1


@posix_only
def test_a_read_only_store_refuses_a_run_before_any_call_and_still_exports(private_home, tmp_path):
    # Permissions do not bind root unless it gives up that right.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if as_user and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be bound by permissions")
    earlier = replayed([SUSSMAN_SOLUTION])
    Store().save(earlier)
    (private_home / "planloop.sqlite").chmod(0o444)
    private_home.chmod(0o555)
    try:
        with MockServer([SUSSMAN_SOLUTION]) as server:
            refused = finish([*as_user, *against(server)])
        exported = finish([*as_user, *PLANLOOP, "export", earlier.id, tmp_path / "run.json"])
    finally:
        private_home.chmod(0o755)
    assert (refused.returncode, len(server.requests)) == (2, 0)
    assert "read-only" in refused.stderr
    assert exported.returncode == 0
    assert json.loads((tmp_path / "run.json").read_text())["outcome"] == "solved"


def test_a_store_with_damaged_pages_is_named_and_left_alone(private_home):
    Store().save(replayed([SUSSMAN_SOLUTION]))
    path = private_home / "planloop.sqlite"
    damaged = path.read_bytes()[:100] + b"\xff" * (path.stat().st_size - 100)
    path.write_bytes(damaged)
    done = finish([*RUN, "--model", "random"])
    assert done.returncode == 2
    assert "damaged" in done.stderr
    assert path.read_bytes() == damaged
