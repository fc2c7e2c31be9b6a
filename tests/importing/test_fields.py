"""Which column is read, what its cells mean, and which files go with a row."""

import json

import pytest

from planloop.cli import main
from planloop.importing import FieldError, Library, read_log, sort_uploads
from planloop.store import Lab, Store
from tests.importing.test_log_formats import DOMAIN, PROBLEMS, chat, planbench, zipped
from tests.support import answers
from tests.support.logs import BLOCKS, ROWS, import_log, imported, jsonl, listed, table
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION


def texts(log):
    return [entry.run.iterations[-1].completion.text for entry in log.entries]


@pytest.mark.parametrize("other", ["response", "model_output", "LLM answer", "prediction", "generatedPlan"])
@pytest.mark.parametrize("write", [jsonl, table])
def test_of_two_columns_that_could_be_the_answer_neither_is_guessed(write, other):
    text = write([{"problem": 1, "answer": SUSSMAN_SOLUTION, other: SUSSMAN_BLOCKED}])
    with pytest.raises(FieldError, match=f"'answer' or '{other}'"):
        read_log(text, "log")
    log = read_log(text, "log", {"answer": other})
    assert (texts(log), log.fields["answer"]) == ([SUSSMAN_BLOCKED], other)


@pytest.mark.parametrize(
    "others",
    [
        {"reference_plan": "(a b)", "ground_truth_answer": "(a b)"},
        {"plan_length": 6, "response_time": "1.5 s", "answer_ok": "yes", "output": "12"},
        {"answer": "(pick-up b)"},
    ],
)
def test_a_column_that_is_no_rival_raises_no_question(others):
    assert texts(read_log(table([{"problem": 1, "response": "(pick-up b)"} | others]), "log")) == ["(pick-up b)"]


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ({"result": {"response": "(a b)", "id": "x"}}, "result.response"),
        ({"response": {"choices": [{"message": {"content": "(a b)"}}]}}, "response.choices.0.message.content"),
    ],
)
def test_a_nested_answer_is_found_and_named(row, column):
    log = read_log(jsonl([{"meta": {"problem": 1, "model": {"name": "m"}}} | row]), "log")
    assert (texts(log), log.fields["answer"], log.entries[0].run.origin.name) == (["(a b)"], column, "m")


def test_a_conversation_that_ends_in_a_reference_is_a_rival_too():
    text = jsonl([{"problem": 1, "messages": chat("Plan!", SUSSMAN_SOLUTION), "response": SUSSMAN_BLOCKED}])
    with pytest.raises(FieldError, match="'response' or 'messages'"):
        read_log(text, "log")
    read = [texts(read_log(text, "log", {"answer": column})) for column in ("response", "messages")]
    assert read == [[SUSSMAN_BLOCKED], [SUSSMAN_SOLUTION]]


@pytest.mark.parametrize(
    "other",
    [
        {"pred": SUSSMAN_BLOCKED},
        {"target_model_output": SUSSMAN_BLOCKED},
        {"result": "1. Pick up the red block.\n2. Stack it on the blue block."},
        {"llm_text": "No plan exists."},
        {"resps": [[SUSSMAN_BLOCKED]]},
        {"steps": [{"action": "pick-up", "args": ["a"]}]},
    ],
    ids=lambda other: next(iter(other)),
)
def test_any_second_column_that_reads_as_a_plan_raises_the_question(other):
    (column,) = other
    text = jsonl([ROWS[0] | {column: "Hmm, well."}] * 41 + [ROWS[0] | other])
    with pytest.raises(FieldError, match=f"'answer' or '{column}'"):
        imported(text)
    assert imported(text, fields={"answer": column}).solved == 0
    assert imported(text, fields={"answer": "answer"}).solved == 42


@pytest.mark.parametrize("prose", ["I can't help with that", "Sorry.", [["As an AI, I cannot"]], "抱歉，我无法回答"])
def test_prose_raises_the_question_only_beside_answers_that_could_be_references(prose):
    right, wrong = (ROWS[0] | {"answer": answer, "pred": prose} for answer in (SUSSMAN_SOLUTION, SUSSMAN_BLOCKED))
    with pytest.raises(FieldError, match="'answer' or 'pred'"):
        imported(jsonl([right] * 9 + [wrong]))
    assert imported(jsonl([right, wrong])).solved == 1
    assert imported(jsonl([ROWS[0] | {"question": prose}])).solved == 1


@pytest.mark.parametrize("reference", [{"gold": {"answer": SUSSMAN_SOLUTION}}, {"ref_plan": SUSSMAN_SOLUTION}])
def test_a_column_that_calls_itself_a_reference_is_never_guessed(reference):
    with pytest.raises(FieldError, match="none is known to hold the answer"):
        imported(jsonl([{"problem": "03-sussman"} | reference]))


@pytest.mark.parametrize("answer", ["answer", "response", "model_output"])
@pytest.mark.parametrize("reference", ["gold_plan", "Reference", "ground_truth_plan_pddl", "expected.plan"])
def test_a_column_that_calls_itself_a_reference_raises_no_question(answer, reference):
    report = imported(jsonl([{"problem": "03-sussman", reference: SUSSMAN_SOLUTION, answer: SUSSMAN_BLOCKED}]))
    assert (report.failed, report.fields["answer"]) == (1, answer)


def test_right_answers_beside_a_column_of_empty_ones_raise_the_question():
    with pytest.raises(FieldError, match="'answer' or 'response'"):
        imported(table([ROWS[0] | {"response": ""}]))


def test_text_that_is_no_other_plan_raises_no_question():
    others = {"condition": "one shot", "goal": "(on a b) (on b c)", "copy": SUSSMAN_SOLUTION}
    assert imported(jsonl([ROWS[0] | others | {"prompt": f"For example:\n{SUSSMAN_BLOCKED}"}])).solved == 1


def test_logs_of_one_name_in_a_zip_go_by_their_folders():
    archive = zipped({"llama/results.csv": table(ROWS), "qwen/results.csv": table(ROWS)})
    assert [log.name for log in sort_uploads([("all.zip", archive)], 10**6).logs] == [
        "llama/results.csv",
        "qwen/results.csv",
    ]


def test_rows_within_an_object_inherit_its_values():
    log = read_log(json.dumps({"model": "m", "results": [{"problem": 1, "answer": "(a b)"}] * 2}), "log")
    assert [entry.run.origin.name for entry in log.entries] == ["m", "m"]


def test_a_structured_answer_is_read():
    plan = [
        {"action": step[0], "args": step[1:]} for step in (each[1:-1].split() for each in SUSSMAN_SOLUTION.splitlines())
    ]
    rows = [{"problem": "03-sussman", "answer": answer} for answer in (plan, {"steps": plan})]
    assert imported(jsonl(rows)).solved == 2


def test_the_command_asks_previews_and_says_what_it_read(tmp_path, capsys):
    log = tmp_path / "log.csv"
    log.write_text(table([{"task": "03-sussman", "answer": SUSSMAN_SOLUTION, "response": SUSSMAN_BLOCKED}]))
    command = ["import", str(log), "--problems", str(BLOCKS)]
    for field, column in (("problem", "task"), ("answer", "response")):
        assert main(command) == 2
        assert f"--field {field}=COLUMN" in capsys.readouterr().err
        command += ["--field", f"{field}={column}"]
    assert main([*command, "--preview"]) == 0
    assert ("row 2: 03-sussman (blocksworld)" in capsys.readouterr().out, listed()) == (True, [])
    assert main(command) == 0
    assert "Solved: 0.\nAnswers were read from: response." in capsys.readouterr().out


@pytest.mark.parametrize("cell", ["False", "0", "0.0", "no", "None", "", "FALSCH"])
def test_a_cell_that_says_no_is_no_error(cell):
    log = read_log(table([ROWS[1] | {"error": cell}]), "log")
    assert (log.entries[0].run.message, log.warnings) == ("", [])


def test_an_error_beside_an_answer_is_not_the_server_s():
    report = imported(table([ROWS[1] | {"error": "True"}, ROWS[6] | {"error": "1"}]))
    assert [row.cause for row in listed()] == ["destroyed", "error"]
    assert "'error' was left unread in row 2" in report.warnings[0]


@pytest.mark.parametrize(
    ("cells", "separator", "seconds"),
    [
        (["1,200", "2,5"], ";", 1.2),
        (["1,200", "2.5"], ",", 1200),
        (["1,200", "3,400.25"], ",", 1200),
        (["1.200", "2,5"], ";", 1200),
        (["1.200"], ",", 1.2),
        (["0,200"], ",", 0.2),
    ],
)
def test_a_column_shows_what_its_marks_mean(cells, separator, seconds):
    log = read_log(table([ROWS[0] | {"seconds": cell} for cell in cells], delimiter=separator), "log")
    assert (log.entries[0].run.iterations[0].completion.seconds, log.warnings) == (seconds, [])


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ({"seconds": "1,200"}, "could mean 1.2 or 1200"),
        ({"valid": "perhaps"}, "true, false or empty"),
        ({"seed": "abc"}, "whole number"),
        ({"tags": "x" * 100}, "at most"),
    ],
)
def test_an_optional_cell_that_cannot_be_read_costs_no_answer(cell, cause):
    log = read_log(table([ROWS[0] | cell]), "log")
    assert (texts(log), log.entries[0].run.iterations[0].completion.seconds, log.bad_rows) == (
        [SUSSMAN_SOLUTION],
        0,
        [],
    )
    assert cause in log.warnings[0]


@pytest.mark.parametrize(
    "files",
    [
        ("stacks/domain.pddl", "stacks/p1.pddl", "dishes/domain.pddl", "dishes/p1.pddl", "dishes/phrases.toml"),
        ("stacks.pddl", "a/p1.pddl", "dishes.pddl", "b/p1.pddl", "dishes.toml"),
    ],
)
def test_each_row_may_name_its_domain(files):
    contents = (DOMAIN, PROBLEMS["instance-1.pddl"], answers.DOMAIN, answers.PROBLEM, answers.PHRASES)
    rows = [
        {"domain": "stacks", "problem": "p1", "answer": SUSSMAN_SOLUTION},
        {"domain": "dishes", "problem": 1, "answer": "1. rinse the red dish"},
        {"domain": "kitchen", "problem": "p1", "answer": "(rinse a)"},
    ]
    uploads = sort_uploads(
        [("all.zip", zipped({"log.csv": table(rows), **dict(zip(files, contents, strict=True))}))], 10**6
    )
    report = import_log(Lab(Store()), uploads.logs[0].read({}, uploads.library), uploads.library)
    assert (report.solved, report.faults()) == (3, [])
    assert {row.run.title for row in listed()} == {files[1][:-5], files[3][:-5]}


@pytest.mark.parametrize("name", [3, "sussman"])
def test_a_run_is_called_after_its_problem_s_file(name):
    library = Library(DOMAIN, "", {"p03.pddl": lambda: PROBLEMS["instance-1.pddl"]})
    imported(jsonl([ROWS[0] | {"problem": name}]), library=library)
    assert listed()[0].run.title == "p03"


def test_problems_of_one_name_are_called_after_the_folder_that_tells_them_apart():
    library = Library(DOMAIN, "", {f"{size}/problems/p1.pddl": PROBLEMS["instance-1.pddl"].__str__ for size in "ab"})
    imported(jsonl([ROWS[0] | {"problem": "b/problems/p1"}]), library=library)
    assert listed()[0].run.title == "b/p1"


def test_stray_files_are_left_out_and_named():
    strays = {
        "package.json": '{"name": "x"}',
        "totals.csv": "model,score\na,1",
        "empty.json": "",
        "pyproject.toml": "[tool]",
    }
    archive = zipped({"log.csv": table(ROWS), "d.pddl": DOMAIN, **strays})
    uploads = sort_uploads([("all.zip", archive), ("photo.png", b"\x89PNG\0\xff")], 10**6)
    assert ([log.name for log in uploads.logs], uploads.library.phrases) == (["log.csv"], "")
    assert all(name in " ".join(uploads.skipped) for name in [*strays, "photo.png"])


def test_no_advice_names_a_flag():
    reports = [imported(jsonl(ROWS), library=Library()), imported(jsonl(ROWS[5:6]))]
    said = " ".join(line for report in reports for line in (*report.faults(), *report.warnings))
    assert ("Add the problem files" in said, "add a phrasebook" in said, "--" in said) == (True, True, False)


@pytest.mark.parametrize(
    ("task", "warns"),
    [
        ("task_5_plan_generalization", 0),
        ("task_8_2_full_to_partial", 0),
        ("task_8_3_partial_to_full", 0),
        ("task_6_replanning", 1),
    ],
)
def test_only_planbench_tasks_that_change_the_problem_draw_a_warning(task, warns):
    assert len(planbench({"instance_id": 1, "llm_raw_response": SUSSMAN_SOLUTION}, task=task).warnings) == warns


@pytest.mark.parametrize(("task", "solved"), [("task_5_plan_generalization", 1), ("task_1_plan_generation", 0)])
def test_a_planbench_task_finds_its_own_folder(task, solved):
    files = {"generated/instance-1.pddl": "instance-1.pddl", "generated_basic/instance-1.pddl": "instance-2.pddl"}
    library = Library(DOMAIN, "", {path: PROBLEMS[name].__str__ for path, name in files.items()})
    log = json.dumps({"task": task, "instances": [{"instance_id": 1, "llm_raw_response": SUSSMAN_SOLUTION}]})
    report = imported(log, library=library)
    assert (report.runs, report.solved) == (1, solved)
