import os

import pytest


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test sees or touches the user's own store."""
    home = tmp_path / "planloop-home"
    monkeypatch.setenv("PLANLOOP_HOME", str(home))
    return home


@pytest.fixture(autouse=True)
def no_ambient_server(monkeypatch):
    """No test follows the user's own choice of a model server."""
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("OPENAI_API_BASE", raising=False)


def _fail_skips_in_ci(report):
    """CI installs everything, so a skip there hides a missing install step."""
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))
