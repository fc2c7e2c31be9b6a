import time

import pytest

from planloop.ui.service import Hosting, Site, Visitor


@pytest.fixture
def visitor():
    return Visitor(Site(Hosting()), "local")


@pytest.fixture
def sussman(visitor):
    return visitor.tasks.open("blocksworld/03-sussman")


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.01)
        return result

    return wait


@pytest.fixture
def ended(eventually):
    def wait(job):
        eventually(lambda: job.finished)
        assert job.error == ""
        return job.state

    return wait


@pytest.fixture
def finished(eventually):
    """The run, once its job has ended."""

    def wait(visitor, run_id):
        eventually(lambda: visitor.job(run_id) is None)
        return visitor.run(run_id)

    return wait
