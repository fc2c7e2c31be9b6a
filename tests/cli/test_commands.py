import io
import json
import subprocess
import sys

import pytest

from planloop.cli import main
from tests.support.mock_server import MockServer, Refusal
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION, task_files

DOMAIN, PROBLEM, PHRASES = map(str, task_files())


@pytest.fixture
def planloop(capsys):
    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def file(tmp_path):
    def write(text, name="plan.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_validate(planloop, file):
    status, out, _ = planloop("validate", DOMAIN, PROBLEM, file(SUSSMAN_SOLUTION), "--json")
    assert (status, json.loads(out)["valid"], json.loads(out)["cost"]) == (0, True, 6)
    status, out, _ = planloop("validate", DOMAIN, PROBLEM, file(SUSSMAN_BLOCKED), "--json")
    assert (status, json.loads(out)["failed_step"]) == (1, 5)
    assert "(clear b)" in json.loads(out)["message"]


def test_validate_imports_no_heavy_library(file):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "planloop",
        "validate",
        DOMAIN,
        PROBLEM,
        file(SUSSMAN_SOLUTION),
    ]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    }
    assert "planloop.validation" in imported
    assert not imported & {"streamlit", "openai", "numpy", "cattrs", "sqlite3"}


def test_explain_names_the_cause(planloop, file):
    status, out, _ = planloop("explain", DOMAIN, PROBLEM, file(SUSSMAN_BLOCKED), "--phrases", PHRASES, "--json")
    analysis = json.loads(out)["analysis"]
    assert status == 1
    assert analysis["causes"] == [{"kind": "Destroyed", "condition": ["clear", "b"], "step": 4}]
    assert [entry["upper"] for entry in analysis["distances"]] == [6, 5, 4, 5, 6]
    assert "block B is clear" in planloop("explain", DOMAIN, PROBLEM, file(SUSSMAN_BLOCKED), "--phrases", PHRASES)[1]


def test_check_gives_each_diagnostic_its_place(planloop, file):
    assert planloop("check", DOMAIN)[:2] == planloop("check", DOMAIN, PROBLEM)[:2] == (0, "No problems found.\n")
    broken = file("(define (problem p) (:domain blocksworld)\n(:init (clear z)) (:goal (handempty)))", "p.pddl")
    status, out, _ = planloop("check", DOMAIN, broken, "--json")
    assert status == 2
    assert json.loads(out)["diagnostics"][0]["text"].startswith(f"{broken}:2:15: error: ")


def test_prompt_follows_the_style(planloop):
    words = planloop("prompt", DOMAIN, PROBLEM, "--phrases", PHRASES, "--style", "words")[1]
    assert "block C is on block A" in words
    assert "(on c a)" not in words
    assert "(on c a)" in planloop("prompt", DOMAIN, PROBLEM)[1]


def test_run_then_export(planloop, tmp_path, monkeypatch, private_home):
    monkeypatch.setenv("MY_KEY", "sk-very-secret")
    with MockServer([SUSSMAN_BLOCKED, SUSSMAN_SOLUTION]) as server:
        options = "--model", "openai:mock", "--base-url", server.url, "--api-key-env", "MY_KEY", "--json"
        status, out, progress = planloop("run", DOMAIN, PROBLEM, *options)
    run = json.loads(out)
    assert (status, run["outcome"], len(run["iterations"])) == (0, "solved", 2)
    assert "Round 2" in progress
    assert planloop("export", run["id"], tmp_path / "run.json")[0] == 0
    assert planloop("export", run["id"], tmp_path / "run.html")[0] == 0
    exported = json.loads((tmp_path / "run.json").read_text())
    assert exported.pop("lab")["tags"] == []
    assert exported == run
    written = [tmp_path / "run.json", tmp_path / "run.html", *private_home.glob("*.sqlite*")]
    assert not any(b"very-secret" in path.read_bytes() for path in written)


def test_a_person_can_answer_at_the_terminal(planloop, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{SUSSMAN_BLOCKED}\n.\n{SUSSMAN_SOLUTION}\n"))
    status, out, _ = planloop("run", DOMAIN, PROBLEM, "--model", "manual")
    assert status == 0
    assert out.startswith(f"{SUSSMAN_SOLUTION}\n; solved, rounds: 2 (a person")


def test_a_failing_server_is_status_3(planloop):
    with MockServer([Refusal(401)]) as server:
        status, out, _ = planloop("run", DOMAIN, PROBLEM, "--model", "openai:mock", "--base-url", server.url)
    assert status == 3
    assert "key" in out


def test_an_unsolvable_task_opens_no_model(planloop, private_home, monkeypatch):
    monkeypatch.setenv("PLANLOOP_MODELS", str(private_home / "models"))
    status, out, _ = planloop("run", *task_files("blocksworld", "09-unsolvable")[:2], "--model", "local")
    assert status == 1
    assert "--even-if-unsolvable" in out
    assert not (private_home / "models").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("validate", DOMAIN, PROBLEM, "nowhere.txt"), "nowhere.txt"),
        (("run", DOMAIN, PROBLEM, "--model", "gpt"), "openai:NAME"),
        (("run", DOMAIN, PROBLEM, "--model", "random", "--goal", "(on a"), "bracket"),
        (("export", "abc", "run.json"), "no run abc"),
        (("export", "abc", "run.pdf"), ".html"),
    ],
)
def test_bad_input_is_status_2_with_its_cause(planloop, arguments, cause):
    status, _, err = planloop(*arguments)
    assert status == 2
    assert cause in err


def test_redirected_output_is_utf8_whatever_the_code_page(file, monkeypatch):
    redirected = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", redirected)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    phrases = file('[objects]\na = "the block α"\n', "phrases.toml")
    assert main(["prompt", DOMAIN, PROBLEM, "--phrases", str(phrases)]) == 0
    assert "block α" in redirected.buffer.getvalue().decode("utf-8")
