import json
import threading
from dataclasses import replace

import pytest

from planloop.cli import main
from planloop.errors import CancelledError
from planloop.importing import Import, Library, read_log, sort_uploads
from planloop.loop import (
    Logged,
    Origin,
    conversation_of,
    fork_run,
    lacks_analysis,
    make_settings,
    task_of,
)
from planloop.store import Annotation, Lab, Store
from tests.support.logs import BLOCKS, ROWS, annotate, blocks_library, imported, jsonl, listed, stored_runs, table
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION

TWO_ROUNDS = [
    {"run": "x", "round": 2, "problem": "03-sussman", "answer": SUSSMAN_SOLUTION},
    {"run": "x", "round": 1, "problem": "03-sussman", "answer": SUSSMAN_BLOCKED, "feedback": "Nope.", "valid": False},
]


def test_every_answer_is_judged_afresh():
    report = imported(jsonl(ROWS))
    assert (report.runs, report.added, report.solved, report.answers, report.warnings) == (7, 7, 1, 6, ())
    rows = listed()
    causes = ["valid", "destroyed", "goal", "never-held", "truncated", "unreadable", "error"]
    assert [row.cause for row in rows] == causes
    assert [run.run_id for run in report.flagged] == [rows[1].run.id]
    blocked = rows[1]
    assert (blocked.position, blocked.action, blocked.predicates, blocked.optimal) == (5, "pick-up", ("clear",), 6)


def test_only_a_strategy_that_the_log_states_is_listed():
    imported(jsonl(ROWS[1:3]))
    assert [(row.run.strategy, row.run.origin) for row in listed()] == [
        ("", Origin("recording", "alpha")),
        ("self-check", Origin("recording", "beta")),
    ]


def test_importing_again_adds_nothing_but_is_per_owner():
    twins = jsonl([*ROWS, ROWS[0], {"problem": "09-unsolvable", "answer": "No plan exists."}])
    assert imported(twins).added == 9
    again = imported(twins)
    assert (again.runs, again.solved, again.added, again.updated, Lab(Store()).size()) == (9, 2, 0, 0, 9)
    assert imported(twins, owner="another").added == 9


@pytest.mark.parametrize("column", ["seed", "trial", "temperature"])
def test_tries_under_one_run_id_are_runs_of_their_own(column):
    answers = (SUSSMAN_BLOCKED, SUSSMAN_BLOCKED, SUSSMAN_SOLUTION)
    rows = [{"run_id": "x", "problem": "03-sussman", column: n, "answer": text} for n, text in enumerate(answers)]
    report = imported(jsonl(rows))
    assert (report.runs, report.solved, report.warnings) == (3, 1, ())


def test_rounds_of_several_seeds_may_alternate_and_one_run_may_change_its_seed():
    imported(jsonl([row | {"seed": seed} for row in TWO_ROUNDS for seed in (1, 2)]))
    imported(jsonl([row | {"seed": 10 + row["round"]} for row in TWO_ROUNDS]))
    found = sorted((run.settings.seed, [each.valid for each in run.iterations]) for run in stored_runs())
    assert found == [(1, [False, True]), (2, [False, True]), (11, [False, True])]


def test_rounds_that_nothing_but_a_run_id_shows_are_pointed_out():
    report = imported(jsonl([ROWS[1] | {"run": "x"}, ROWS[0] | {"run": "x"}]))
    assert (report.runs, "were taken for rounds of one run" in report.warnings[0]) == (1, True)


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ({"done_reason": "length"}, "truncated"),
        ({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}, "truncated"),
        ({"finish_reason": "content_filter"}, "truncated"),
        ({"candidates": [{"finishReason": "MAX_TOKENS"}]}, "truncated"),
        ({"finish_reason": None, "stop_reason": "model_context_window_exceeded"}, "truncated"),
        ({"stop_reason": "end_turn", "incomplete_details": None}, "goal"),
    ],
)
def test_an_answer_that_was_cut_off_is_no_planning_failure(ending, cause):
    report = imported(jsonl([ROWS[2] | ending]))
    assert (listed()[0].cause, report.truncated) == (cause, cause == "truncated")


def test_an_empty_answer_is_named():
    report = imported(table([ROWS[0], ROWS[0] | {"answer": ""}, ROWS[0]]))
    assert (report.runs, report.unreadable) == (3, 1)
    assert report.warnings[0].startswith("The answer is empty in row 3.")


@pytest.mark.parametrize(("encoding", "model"), [("cp1252", "Léa’s model"), ("gbk", "通义千问")])
def test_a_table_as_excel_saves_it(tmp_path, encoding, model):
    data = table([ROWS[0] | {"model": model}]).replace("\n", "\r\n").encode(encoding)
    (tmp_path / "log.csv").write_bytes(data)
    assert main(["import", str(tmp_path / "log.csv"), "--problems", str(BLOCKS)]) == 0
    assert [(row.model, row.cause) for row in listed()] == [(model, "valid")]
    assert "log.csv" in sort_uploads([("log.csv", data)], 10**6).notes[0]


def test_rows_on_one_line_are_told_apart_when_imported_again():
    text = jsonl(ROWS[:3]).replace("\n", " ")
    assert [imported(text).added for _ in range(2)] == [3, 0]
    assert [row.cause for row in listed()] == ["valid", "destroyed", "goal"]


def test_the_feedback_received_is_kept_beside_ours_and_goes_into_a_fork():
    imported(jsonl([*TWO_ROUNDS[1:], TWO_ROUNDS[1] | {"round": 2, "feedback": None}]))
    (run,) = stored_runs()
    assert run.iterations[0].logged == Logged(False, "Nope.")
    assert "tep 5" in run.iterations[0].feedback
    task = task_of(run.task)
    fork = fork_run(task, run, 2, make_settings("manual", feedback="binary"), Origin("person"))
    assert "Nope." in [message.content for message in conversation_of(task, fork).messages()]


def test_rows_are_put_in_the_order_of_their_rounds():
    imported(table(TWO_ROUNDS), "log.csv")
    assert [[each.valid for each in run.iterations] for run in stored_runs()] == [[False, True]]


def test_a_round_that_comes_again_starts_another_run():
    rows = [{name: value for name, value in row.items() if name != "run"} for row in TWO_ROUNDS[::-1]]
    report = imported(jsonl(rows * 2))
    assert (report.runs, report.answers, report.solved) == (2, 4, 2)


def test_bad_rows_are_reported_while_the_others_load():
    lines = [
        json.dumps(ROWS[0]),
        '{"problem": "03-sussman", "answer": ',
        "",
        json.dumps({"answer": "x"}),
        json.dumps(ROWS[1] | {"answer": 7}),
        json.dumps(ROWS[1] | {"problem": "lost"}),
        json.dumps(ROWS[1] | {"problem": "(define (problem p) (:domain blocksworld) (:init (on a)) (:goal (and)))"}),
        "[1]",
        json.dumps(ROWS[2]),
    ]
    report = imported("\n".join(lines))
    assert report.runs == 2
    expected = {2: "not JSON", 4: "no problem", 5: "must be text", 6: "'lost'", 7: "problem:1:", 8: "JSON object"}
    assert [row.place for row in report.bad_rows] == [f"line {number}" for number in expected]
    for row, cause in zip(report.bad_rows, expected.values(), strict=True):
        assert cause in row.cause


def test_unreadable_answers_bring_a_warning_and_a_phrasebook_mends_them(tmp_path):
    log = jsonl([{"problem": "03-sussman", "answer": "1. hoick the quince\n2. perch the quince atop the cherry"}])
    assert "phrasebook" in imported(log, library=blocks_library(None)).warnings[0]
    (row,) = listed()
    annotate(Lab(Store()), row.run.id, Annotation(("odd",)))
    phrases = tmp_path / "phrases.toml"
    phrases.write_text(
        '[objects]\nb = "the quince"\nc = "the cherry"\n[actions]\npick-up = "hoick {0}"\nstack = "perch {0} atop {1}"'
    )
    report = imported(log, library=blocks_library(phrases))
    assert (report.added, report.updated, report.warnings) == (0, 1, ())
    assert [(row.cause, row.annotation.tags) for row in listed()] == [("goal", ("odd",))]


@pytest.mark.parametrize("name", ["03-sussman.pddl", "C:\\data\\03-SUSSMAN.pddl", "/old/03-sussman", "sussman"])
def test_a_problem_is_found_by_its_file_or_its_own_name(name):
    assert imported(jsonl([ROWS[0] | {"problem": name}])).solved == 1


def test_a_name_in_a_log_never_reaches_outside_the_folder(tmp_path):
    outside, folder = tmp_path / "outside.pddl", tmp_path / "problems"
    outside.write_text((BLOCKS / "problems" / "03-sussman.pddl").read_text())
    folder.mkdir()
    (folder / "inside.pddl").write_text((BLOCKS / "problems" / "02-tower.pddl").read_text())
    rows = [ROWS[0] | {"problem": name} for name in ("../outside.pddl", str(outside), "..\\outside")]
    report = imported(jsonl(rows), library=Library.of_paths(BLOCKS / "domain.pddl", folder, None))
    assert (report.runs, len(report.bad_rows)) == (0, 3)


def test_a_name_that_fits_two_files_is_not_guessed():
    text = (BLOCKS / "problems" / "03-sussman.pddl").read_text()
    library = Library(
        (BLOCKS / "domain.pddl").read_text(), "", {"a/p07.pddl": lambda: text, "b/p07.pddl": lambda: text}
    )
    report = imported(jsonl([ROWS[0] | {"problem": name} for name in (7, "b/p07")]), library=library)
    assert (report.runs, report.faults()) == (
        1,
        ["line 1: '7' could be a/p07.pddl or b/p07.pddl. Give only one of them."],
    )


def test_a_stopped_import_goes_on_where_it_ended():
    cancel = threading.Event()
    steps = Import(Lab(Store()), read_log(jsonl(ROWS), "log.jsonl"), blocks_library()).steps(cancel)
    assert [next(steps), next(steps)] == [1, 2]
    cancel.set()
    with pytest.raises(CancelledError):
        next(steps)
    report = imported(jsonl(ROWS))
    assert (report.runs, report.added) == (7, 5)


def test_an_opened_run_gains_a_deeper_analysis_once_and_keeps_all_else():
    imported(jsonl(TWO_ROUNDS))
    store, (quick,) = Store(), stored_runs()
    full = store.analysed(quick)
    assert (lacks_analysis(quick), lacks_analysis(full)) == (True, False)
    assert replace(full, iterations=()) == replace(quick, iterations=())
    for before, after in zip(quick.iterations, full.iterations, strict=True):
        assert replace(after, analysis=before.analysis) == before
    assert (store.load(quick.id), listed()[0].run.strategy) == (full, "")


def test_the_command_counts_and_reports(tmp_path, capsys):
    log = tmp_path / "answers.csv"
    log.write_text(table([*ROWS, {"problem": "lost", "answer": "x"}]), encoding="utf-16")
    assert main(["import", str(log), "--problems", str(BLOCKS), "--json"]) == 0
    output = capsys.readouterr()
    assert {name: json.loads(output.out)[name] for name in ("runs", "solved")} == {"runs": 7, "solved": 1}
    assert "answers.csv, row 9: There is no problem 'lost'" in output.err
    assert main(["import", str(log)]) == 2
    assert "--problems" in capsys.readouterr().err


def test_a_stopped_import_says_that_its_name_was_another_files():
    imported(jsonl(ROWS[:1]))
    work = Import(Lab(Store()), read_log(jsonl(ROWS), "log.jsonl"), blocks_library())
    next(work.steps())
    assert "The collection 'log' is another file's" in work.report().warnings[-1]
