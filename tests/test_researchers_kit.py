"""A caller's own model, strategy and questions, through the public interface alone."""

import functools
import html
import subprocess
import sys

import pytest

import planloop
from planloop.cli import main
from planloop.paths import app_folder
from tests.support.mock_server import MockServer, Refusal
from tests.support.runs import SUSSMAN_BLOCKED, bundled_task
from tests.support.runs import SUSSMAN_SOLUTION as SOLUTION

BLOCKS = app_folder() / "domains" / "blocksworld"


def scripted(*answers):
    remaining = list(answers)

    def model(messages):
        model.seen.append(messages)
        return remaining.pop(0)

    model.seen = []
    return model


def test_functions_answer_and_give_feedback_without_a_store(private_home):
    model = scripted(f"<think>{SOLUTION}</think>(pick-up a)", SOLUTION)
    run = planloop.refine(bundled_task(), model, lambda why: f"Step {why.validation.failed_step}!", save=False)
    assert (run.outcome, run.origin.name, run.settings.feedback) == ("solved", "model", "custom:lambda")
    assert model.seen[1][-2:] == [
        {"role": "assistant", "content": "(pick-up a)"},
        {"role": "user", "content": "Step 1!"},
    ]
    assert "\n\n".join(message["content"] for message in model.seen[0]) == planloop.prompt(bundled_task())
    assert not private_home.exists()


def test_an_exception_in_a_function_reaches_its_caller_and_the_rounds_are_kept():
    def model(key, messages):
        if len(messages) > 2:
            raise RuntimeError(f"bad key {key}")
        return SUSSMAN_BLOCKED

    with pytest.raises(RuntimeError):
        planloop.refine(bundled_task(), functools.partial(model, "sk-secret"), "binary")
    run = planloop.load_run(planloop.runs().run[0])
    assert (run.outcome, len(run.iterations), run.origin.name) == ("error", 1, "model")
    assert "sk-secret" not in repr(run)


@pytest.mark.parametrize(("model", "strategy"), [(lambda _: None, "binary"), (lambda _: "(pick-up a)", lambda _: 3)])
def test_a_function_that_returns_no_text_is_named(model, strategy):
    run = planloop.refine(bundled_task(), model, strategy, save=False)
    assert run.outcome == "error"
    assert "must return text" in run.message


def test_a_round_keeps_its_best_sample_and_records_the_others():
    model = scripted("(pick-up a)", SUSSMAN_BLOCKED, "nonsense", "(pick-up a)", SOLUTION, f"{SOLUTION}\n(pick-up a)")
    run = planloop.refine(bundled_task(), model, "binary", samples=3, save=False)
    assert [each.completion.text for each in run.iterations] == [SUSSMAN_BLOCKED, SOLUTION]
    assert [sample.text for sample in run.iterations[0].samples] == ["(pick-up a)", "nonsense"]


def test_an_answer_with_no_plan_loses_to_any_plan():
    run = planloop.refine(bundled_task(), scripted("", "(pick-up a)"), "binary", 1, samples=2, save=False)
    assert run.iterations[0].completion.text == "(pick-up a)"


@pytest.mark.parametrize(("problem", "outcome"), [("03-sussman", "unsolved"), ("09-unsolvable", "rightly-impossible")])
def test_a_claim_of_no_plan_wins_a_round_only_where_it_is_proved(problem, outcome):
    task = planloop.load_task(BLOCKS / "domain.pddl", BLOCKS / "problems" / f"{problem}.pddl")
    plan = "(pick-up b)\n(put-down b)"
    model = scripted(plan, "There is no plan.")
    run = planloop.refine(task, model, "binary", 1, samples=2, even_if_unsolvable=True, save=False)
    assert run.outcome == outcome
    assert (run.iterations[0].completion.text == plan) == (outcome == "unsolved")


def test_the_answer_is_kept_when_the_feedback_function_raises():
    with pytest.raises(ZeroDivisionError):
        planloop.refine(bundled_task(), scripted(SUSSMAN_BLOCKED), lambda _: 1 / 0)
    run = planloop.load_run(planloop.runs().run[0])
    assert (run.outcome, [each.completion.text for each in run.iterations]) == ("error", [SUSSMAN_BLOCKED])


def test_a_control_draws_different_samples_without_a_seed():
    (only,) = planloop.refine(bundled_task(), "random", "binary", 1, samples=3, save=False).iterations
    assert len({each.text for each in (only.completion, *only.samples)}) == 3


def test_the_samples_before_a_failure_still_make_a_round():
    with MockServer(["(pick-up a)", Refusal(401)]) as server:
        run = planloop.refine(bundled_task(), "openai:m", "binary", base_url=server.url, samples=3)
    assert (run.outcome, [each.completion.text for each in run.iterations]) == ("error", ["(pick-up a)"])


def test_samples_have_their_own_seeds_and_all_their_tokens_count():
    with MockServer("(pick-up a)") as server:
        planloop.refine(bundled_task(), "openai:m", "binary", 2, base_url=server.url, samples=2, seed=1)
    assert len({request.body["seed"] for request in server.requests}) == 4
    assert list(planloop.runs("round").completion_tokens) == [4, 4]
    assert list(planloop.runs().completion_tokens) == [8]


def test_the_oldest_rounds_go_when_the_server_finds_the_conversation_too_long():
    def small(received):
        too_long = len(received.messages) > 4
        return Refusal(400, "context length exceeded") if too_long else "(pick-up a)\n" * len(server.requests)

    with MockServer(small) as server:
        run = planloop.refine(bundled_task(), "openai:m", "binary", 4, base_url=server.url)
    assert [each.completion.forgotten for each in run.iterations] == [0, 0, 1, 2]
    assert len(server.requests) == 6
    assert [vars(message) for message in run.iterations[3].messages] == server.requests[-1].messages
    assert run.iterations[3].messages[2].content == run.iterations[2].completion.text


def test_a_prompt_that_is_too_long_by_itself_is_an_error():
    with MockServer([Refusal(400, "context length exceeded")]) as server:
        run = planloop.refine(bundled_task(), "openai:m", base_url=server.url)
    assert (run.outcome, len(server.requests)) == ("error", 1)


def test_a_structured_answer_is_asked_for_and_read():
    with MockServer('{"possible": true, "plan": [{"action": "pick-up", "arguments": ["b"]}]}') as server:
        run = planloop.refine(bundled_task(), "openai:m", "binary", 1, base_url=server.url, structured=True)
    assert server.requests[0].body["response_format"]["type"] == "json_schema"
    assert str(run.iterations[0].plan) == "(pick-up b)"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"extra": {"api_key": "sk-secret"}}, "no key"),
        ({"extra": {"headers": {"Authorization": "sk-secret"}}}, "no key"),
        ({"extra": {"messages": []}}, "sets messages itself"),
        ({"extra": "top_p=sk-secret"}, "not JSON"),
        ({"extra": {"stop": {1}}}, "JSON values"),
        ({"samples": 2, "temperature": 0}, "temperature"),
        ({"samples": 1000}, "at most 100"),
        ({"silence_seconds": 0}, "more than 0"),
        ({"reasoning_effort": "very much"}, "one word"),
        ({"feedback": "os:getcwd"}, "first-error"),
    ],
)
def test_a_bad_option_is_refused_before_any_call(options, words):
    with pytest.raises(planloop.InputError, match=words) as caught:
        planloop.refine(bundled_task(), scripted(), **options)
    assert "sk-secret" not in str(caught.value)


def test_the_table_has_a_row_for_each_run_or_round():
    assert planloop.runs().empty
    assert "slip" in planloop.runs("round")
    planloop.refine(bundled_task(), scripted(SOLUTION.rpartition("\n")[0], SOLUTION), "state", seed=3)
    planloop.refine(bundled_task(), scripted("(pick-up a)"), "binary", 1)
    runs, rounds = planloop.runs(), planloop.runs(per="round")
    assert runs[["strategy", "reveals", "solved", "rounds"]].to_numpy().tolist() == [
        ["state", "state", True, 2],
        ["binary", "verdict", False, 1],
    ]
    assert (runs.seed[0], runs.optimal_length[0], runs.failed_step[1]) == (3, 6, 1)
    assert rounds.loc[0, ["round", "valid", "slip", "edits"]].tolist() == [1, False, "stops-early", 1]
    assert len(rounds) == 3
    assert planloop.refine(bundled_task(), "random", "binary", 1, seed=runs.seed[0]).settings.seed == 3


def test_jupyter_can_show_a_result_however_it_was_obtained():
    code = "from planloop import Explanation, Run; Explanation._repr_html_, Run._repr_html_"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_jupyter_is_given_the_stepper():
    task = bundled_task()
    why = planloop.explain(task, planloop.read_plan(task, SUSSMAN_BLOCKED))
    for shown in (why, planloop.refine(task, scripted(SOLUTION), save=False)):
        assert shown._repr_html_().startswith("<iframe")
        assert "<script" in html.unescape(shown._repr_html_())


@pytest.mark.parametrize(
    "call",
    [
        lambda task: planloop.parse_task(BLOCKS / "domain.pddl", ""),
        lambda task: planloop.prompt(task, "poem"),
        lambda task: planloop.solve(task, seconds=-1),
        lambda task: planloop.explain(task, "(pick-up a)"),
        lambda task: planloop.feedback(task, [], "kindness"),
        lambda task: planloop.diagnose(task, works=planloop.read_plan(task, SOLUTION)),
        lambda task: planloop.refine(task, model=3),
        lambda task: planloop.runs("step"),
        lambda task: planloop.solve("domain.pddl"),
        lambda task: planloop.load_run("nothing"),
    ],
)
def test_a_wrong_argument_is_an_input_error(call):
    with pytest.raises(planloop.InputError):
        call(bundled_task())


def test_the_command_line_loads_a_strategy_from_the_current_folder(tmp_path, monkeypatch, capsys):
    (tmp_path / "my_advice.py").write_text("def terse(why):\n    return 'No.'\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    run = ["run", str(BLOCKS / "domain.pddl"), str(BLOCKS / "problems" / "03-sussman.pddl"), "--model", "random"]
    assert main([*run, "--feedback", "my_advice:terse", "--max-iterations", "1"]) == 1
    assert list(planloop.runs("round").feedback) == ["No."]
    assert main([*run, "--feedback", "my_advice:kind"]) == 2
    assert "no function called kind" in capsys.readouterr().err


def test_a_command_that_names_no_model_is_offered_choices_and_not_a_download(monkeypatch, capsys):
    monkeypatch.delenv("PLANLOOP_MODELS", raising=False)
    assert main(["run", str(BLOCKS / "domain.pddl"), str(BLOCKS / "problems" / "03-sussman.pddl")]) == 2
    assert "after a download of" in capsys.readouterr().err


def test_importing_the_library_loads_none_of_its_layers():
    code = "import sys, planloop; print(sorted(name for name in sys.modules if name.startswith('planloop.')))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
