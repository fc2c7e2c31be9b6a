import os
import socket
import sys
import threading
from contextlib import ExitStack

import pytest

from planloop.errors import PlanLoopError
from planloop.experiments import Batch, cluster_workers
from planloop.processes import end_child, start_child
from planloop.store import Store
from tests.support.batches import experiment, guesser, results
from tests.support.mock_server import MockServer, Reply

distributed = pytest.importorskip(
    "distributed", reason="Dask is not installed: pip install -r requirements-cluster.txt"
)

WORKER = """
import asyncio, sys
from distributed import Worker
async def serve():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    async with Worker(sys.argv[1], nthreads=2, dashboard=False, **loopback) as worker:
        await worker.finished()
asyncio.run(serve())
"""


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and two workers by the key that each has in its own environment."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with ExitStack() as stack:
        local = stack.enter_context(distributed.LocalCluster(n_workers=0, processes=True, **options))
        log = stack.enter_context((tmp_path / "workers.log").open("ab"))
        workers = {}
        for key in ("key-one", "key-two"):
            env = {**os.environ, "WORKER_KEY": key, "PLANLOOP_HOME": str(tmp_path / "worker-home")}
            command = [sys.executable, "-c", WORKER, local.scheduler_address]
            workers[key] = start_child(command, output=log, cwd=tmp_path, env=env)
            stack.callback(end_child, workers[key])
        local.wait_for_workers(2, timeout=120)
        yield local.scheduler_address, workers


def test_a_worker_killed_in_a_call_loses_and_doubles_nothing(cluster, tmp_path):
    address, workers = cluster
    store, alone = Store(), Store(tmp_path / "alone.sqlite")
    killing = threading.Lock()
    keys = {"size": 3, "count": 6, "concurrency": 4, "analysis_seconds": 30}

    def kill_a_worker_midway(received):
        if len(server.requests) > 12 and killing.acquire(blocking=False):
            workers[received.headers["authorization"].removeprefix("Bearer ")].kill()
            return Reply(fault="silent")
        return guesser(received)

    with MockServer(guesser) as server:
        calls = Batch(experiment(server.url, **keys), alone).run().calls
        server.requests.clear()
        server.script = kill_a_worker_midway
        trial = experiment(server.url, model='api_key_env = "WORKER_KEY"', **keys)
        with cluster_workers(address) as remote:
            standing = Batch(trial, store).run(remote)
            with pytest.raises(PlanLoopError, match="UNSET_KEY is not set"):
                Batch(experiment(server.url, name="other", model='api_key_env = "UNSET_KEY"'), store).run(remote)
    assert standing.complete
    assert sum(worker.poll() is not None for worker in workers.values()) == 1
    assert results(trial, store) == results(trial, alone)
    assert Batch(trial, store).standing().calls == calls
    assert calls < len(server.requests) <= standing.calls <= calls + trial.concurrency
    assert {each.headers["authorization"] for each in server.requests} == {"Bearer key-one", "Bearer key-two"}
    assert not (tmp_path / "worker-home").exists()


def test_an_address_where_nothing_listens_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("planloop.experiments.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(PlanLoopError, match="No Dask scheduler"), cluster_workers(address):
            pass
