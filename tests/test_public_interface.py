"""What a release has offered keeps working. A line may be added here, but none changed or removed."""

import inspect

import pytest

import planloop
from planloop.cli.arguments import build_parser
from tests.support.runs import SUSSMAN_BLOCKED, bundled_task

POSITIONAL = {
    "load_task": ["domain_path", "problem_path", "phrases"],
    "read_plan": ["task", "text"],
    "in_words": ["task", "plan"],
    "validate": ["task", "plan"],
    "reachability": ["task", "plan", "seconds"],
    "recognize": ["task", "goals", "observations"],
    "refine": ["task", "model", "feedback", "max_iterations"],
    "parse_task": ["domain_text", "problem_text", "phrases_text"],
    "prompt": ["task", "style"],
    "solve": ["task", "optimal", "seconds"],
    "explain": ["task", "plan", "style"],
    "feedback": ["task", "plan", "strategy", "style"],
    "diagnose": ["task", "works", "fails"],
    "compare": ["task", "reference", "seconds"],
    "experiment": ["config"],
    "formalize": ["description", "model", "domain", "reference", "max_iterations"],
    "runs": ["per"],
    "load_run": ["run_id"],
}
TYPES = {
    *("Task", "Plan", "Step", "Validation", "Reachability", "Solution"),
    *("Explanation", "Edit", "Fix", "Run", "Iteration"),
    "Comparison",
    "ExperimentResult",
    "Formalization",
}
REFINE_KEYWORDS = {
    *("base_url", "api_key_env", "style", "history", "temperature", "seed"),
    *("max_tokens", "goals", "constrain", "even_if_unsolvable"),
    *("reasoning_effort", "extra", "silence_seconds", "structured", "samples", "template", "example", "save"),
    "until",
}
COMMAND_LINES = [
    "",
    "app --port 9000 --public",
    "check d",
    "check d p --phrases f --json",
    "prompt d p --phrases f --style words --json",
    "validate d p plan --phrases f --json",
    "explain d p plan --phrases f --goal g --seconds 1 --json",
    "run d p --phrases f --model m --base-url u --api-key-env V --max-iterations 3 --temperature 0.5 --seed 1 --json",
    "run d p --max-tokens 9 --goal g --no-constrain --even-if-unsolvable",
    *(f"run d p --feedback {name}" for name in ("none", "binary", "first-error", "all-errors")),
    *(f"run d p --feedback {name}" for name in ("cause", "recognizer", "guided")),
    *(f"run d p --style {name}" for name in ("words", "pddl", "both")),
    *(f"run d p --history {name}" for name in ("none", "last", "all")),
    "export id file",
    "import log --domain d --problems folder --phrases f --json",
    "experiment config --dry-run --max-calls 5 --scheduler address --json",
    "solve d p --phrases f --optimal --seconds 1 --output o --tolerance 0.01 --json",
    "diagnose d p --phrases f --works a --works b --fails c --diff --json",
    "compare d p rd rp --phrases f --seconds 1 --json",
    "validate d p plan --tolerance 0.01",
    "explain d p plan --tolerance 0.01",
    "run d p --reasoning-effort low --extra {} --silence-seconds 9 --structured --samples 2 --tolerance 0.01",
    "formalize text --domain d --phrases f --reference rd rp --model m --max-iterations 2 --output folder --json",
    "models --base-url u --api-key-env V --json",
    "export all file --where model=m",
    "import log --field answer=response --preview",
    "experiment config --export folder",
    "run d p --until optimal",
    "mcp",
]


def test_the_names():
    assert set(planloop.__all__) == {*POSITIONAL, *TYPES, "InputError", "PlanLoopError"}
    assert all(isinstance(getattr(planloop, name), type) for name in TYPES)
    assert issubclass(planloop.InputError, planloop.PlanLoopError)


@pytest.mark.parametrize("name", POSITIONAL)
def test_the_arguments(name):
    assert list(inspect.signature(getattr(planloop, name)).parameters)[: len(POSITIONAL[name])] == POSITIONAL[name]


def test_the_options_of_refine():
    assert set(inspect.signature(planloop.refine).parameters) >= REFINE_KEYWORDS


@pytest.mark.parametrize("line", COMMAND_LINES)
def test_the_command_lines(line):
    assert build_parser().parse_args(line.split()).module


def test_the_results():
    task = bundled_task()
    plan = planloop.read_plan(task, SUSSMAN_BLOCKED)
    assert (len(plan), plan.kind, str(plan[3]), plan[3].action, plan[3].args) == (
        6,
        "steps",
        "(stack a b)",
        "stack",
        ("a", "b"),
    )

    result = planloop.validate(task, plan)
    assert (result.valid, result.feasible, result.failed_step, result.cost) == (False, False, 5, 4)
    assert len(result.states) == 5
    assert "(on a b)" in map(str, result.states[-1])

    first, *_ = states = planloop.reachability(task, plan, seconds=30)
    assert (len(states), first.reachable, first.lower, first.upper, first.proof) == (5, True, 6, 6, None)
    assert planloop.validate(task, first.witness).valid

    likely, unlikely = planloop.recognize(task, ["(on a b)", "(on c b)"], plan)
    assert likely > unlikely
    assert likely + unlikely == pytest.approx(1)

    run = planloop.refine(task, model="random", feedback="binary", max_iterations=1)
    (iteration,) = run.iterations
    assert (type(run.id), run.outcome, run.message) == (str, "unsolved", "")
    assert (iteration.number, iteration.valid, type(iteration.feedback)) == (1, False, str)
    assert planloop.read_plan(task, iteration.completion.text) == iteration.plan


def test_a_diagnostic(tmp_path):
    (tmp_path / "domain.pddl").write_text("(define (domain d)")
    with pytest.raises(planloop.InputError) as raised:
        planloop.load_task(tmp_path / "domain.pddl", tmp_path / "domain.pddl")
    found = raised.value.diagnostics[0]
    assert str(found) == f"{found.file}:{found.line}:{found.column}: {found.severity}: {found.cause}"
