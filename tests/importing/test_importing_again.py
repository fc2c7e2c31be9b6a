"""Corrected logs, and exports that come back."""

import csv
import io
import json
from dataclasses import replace

import pytest

from planloop.cli import main
from planloop.errors import InputError
from planloop.importing import Library, export_csv, export_jsonl, pick_candidate
from planloop.loop import Origin, RandomPlanner, ReplayPlanner
from planloop.models import Completion
from planloop.store import Annotation, CaseFilter, Lab, Store
from tests.support.logs import BLOCKS, ROWS, annotate, blocks_library, imported, jsonl, listed, stored_runs, table
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION, play

TWO_PLANS = f"{SUSSMAN_SOLUTION}\n\nAlternatively:\n{SUSSMAN_BLOCKED}"


def ids():
    return {row.run.id for row in listed()}


def solved_by_collection():
    found = {}
    for row in listed():
        solved, runs = found.get(row.run.collection, (0, 0))
        found[row.run.collection] = solved + (row.cause == "valid"), runs + 1
    return found


@pytest.mark.parametrize(("name", "collection"), [("qwen.jsonl", "qwen"), ("llama.jsonl", "llama (2)")])
def test_another_file_is_a_new_collection_however_much_it_shares(name, collection):
    right, wrong = ({"problem": "03-sussman", "answer": answer} for answer in (SUSSMAN_SOLUTION, SUSSMAN_BLOCKED))
    imported(jsonl([right] * 7 + [wrong] * 3), "llama.jsonl")
    report = imported(jsonl([right] * 10), name)
    assert (report.collection, solved_by_collection()) == (collection, {"llama": (7, 10), collection: (10, 10)})
    assert ("was left as it is" in " ".join(report.warnings)) == (name == "llama.jsonl")
    assert imported(jsonl([right] * 10), name).added == 0


def test_the_same_file_is_judged_again_in_place_with_a_corrected_domain():
    library = blocks_library()
    library.domain = library.domain.replace("(:action put-down", "(:action set-down")
    assert imported(jsonl(ROWS[:4]), library=library).solved == 0
    before = ids()
    report = imported(jsonl(ROWS[:4]))
    assert (report.added, report.updated, report.solved, ids()) == (0, 4, 1, before)


def test_the_same_file_is_judged_again_in_place_with_another_column():
    text = jsonl([{"problem": "03-sussman", "answer": SUSSMAN_SOLUTION, "pred": SUSSMAN_BLOCKED}])
    imported(text, fields={"answer": "answer"})
    (run_id,) = ids()
    annotate(Lab(Store()), run_id, Annotation(("odd",), "Too good?"))
    imported(text, fields={"answer": "pred"})
    assert [(row.run.id, row.cause, row.annotation.note) for row in listed()] == [(run_id, "destroyed", "Too good?")]


def test_the_same_file_without_one_of_its_problems_loses_no_run():
    imported(jsonl(ROWS))
    before = ids()
    library = blocks_library()
    sussman = Library(
        library.domain, library.phrases, {"03-sussman.pddl": (BLOCKS / "problems/03-sussman.pddl").read_text}
    )
    assert "could not be read now: 3 runs" in imported(jsonl(ROWS), library=sussman).warnings[0]
    assert imported(jsonl(ROWS), library=Library()).runs == 0
    assert (ids(), solved_by_collection()) == (before, {"log": (1, 7)})


def test_a_replacing_log_takes_over_links_sharing_tags_and_notes():
    imported(jsonl(ROWS))
    before, wrong = ids(), listed()[2].run.id
    Store().share(wrong, "local")
    annotate(Lab(Store()), wrong, Annotation(("odd",), "Cut off?"))
    corrected = jsonl([*ROWS[:2], ROWS[2] | {"answer": SUSSMAN_SOLUTION}, *ROWS[3:]][::-1])
    report = imported(corrected, "new.jsonl", replaces="log")
    assert (report.added, report.updated, solved_by_collection(), ids()) == (0, 1, {"log": (2, 7)}, before)
    (row,) = (row for row in listed() if row.run.id == wrong)
    assert (row.cause, row.run.shared, row.annotation) == ("valid", True, Annotation(("odd",), "Cut off?"))
    assert imported(corrected, "new.jsonl").summary().count("7 already stored") == 1
    assert imported(jsonl(ROWS)).collection == "log (2)"


def test_a_run_that_the_replacing_log_lacks_is_kept_apart_if_it_has_a_note():
    imported(jsonl(ROWS))
    annotate(Lab(Store()), listed()[5].run.id, Annotation(note="French"))
    imported(jsonl(ROWS[:2]), replaces="log")
    assert solved_by_collection() == {"log": (1, 2), "log (replaced)": (0, 1)}
    assert listed(collection="log (replaced)")[0].annotation.note == "French"


def test_a_replacing_log_with_bad_rows_deletes_nothing():
    imported(jsonl(ROWS))
    imported(jsonl([ROWS[0], ROWS[4] | {"problem": "lost"}]), replaces="log")
    assert solved_by_collection() == {"log": (1, 1), "log (replaced)": (0, 6)}


def test_the_command_replaces_only_when_told(tmp_path, capsys):
    log = tmp_path / "log.csv"
    command = ["import", str(log), "--problems", str(BLOCKS)]
    for rows in (ROWS[1:3], ROWS[:2]):
        log.write_text(table(rows))
        assert main(command) == 0
    assert "--replace COLLECTION" in capsys.readouterr().err
    assert solved_by_collection() == {"log": (0, 2), "log (2)": (1, 2)}
    assert main([*command, "--replace", "lgo"]) == 2
    assert "no imported collection 'lgo'" in capsys.readouterr().err
    assert main([*command, "--replace", "log"]) == 0
    assert solved_by_collection() == {"log": (1, 2)}


def test_a_selection_imports_again_unchanged(tmp_path):
    store, lab = Store(), Lab(Store())
    imported(jsonl(ROWS))
    store.save(play(RandomPlanner(), feedback="guided", max_iterations=2, seed=1))
    store.analysed(stored_runs()[1])
    annotate(lab, stored_runs()[1].id, Annotation(("a", "b"), "A note"))
    text = "".join(export_jsonl(lab, lab.survey(CaseFilter()).run_ids))
    elsewhere = Store(tmp_path / "other.sqlite")
    imported(text, "runs.jsonl", Library(), store=elsewhere)
    assert sorted(export_jsonl(Lab(elsewhere), ids())) == sorted(text.splitlines(keepends=True))


def test_an_export_joins_its_collection_and_replaces_no_other_run():
    imported(jsonl([{"problem": "03-sussman", "answers": [SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE]}]))
    export = "".join(export_jsonl(Lab(Store()), ids()))
    imported(jsonl(ROWS[:1]), replaces="log")
    assert [imported(export).added, imported(export).added, solved_by_collection()] == [1, 0, {"log": (1, 2)}]


def test_a_csv_export_of_solved_runs_raises_no_question(tmp_path):
    imported(jsonl(ROWS[:1]), "all my best runs.jsonl")
    lab = Lab(Store())
    export = export_csv(lab, lab.survey(CaseFilter()).keys).decode("utf-8-sig")
    assert imported(export, store=Store(tmp_path / "other.db")).solved == 1


def test_an_exported_verdict_is_checked_and_flagged_where_it_is_wrong(tmp_path):
    Store().save(play(RandomPlanner(), feedback="binary", max_iterations=1, seed=1))
    data = json.loads(next(export_jsonl(Lab(Store()), ids())))
    data["outcome"], data["iterations"][0]["verdict"]["category"] = "solved", "valid"
    report = imported(json.dumps(data), store=Store(tmp_path / "other.sqlite"))
    assert (report.solved, len(report.flagged)) == (0, 1)


def test_tags_and_notes_from_a_spreadsheet_join_the_stored_ones():
    imported(jsonl(ROWS[:1]))
    lab, (run_id,) = Lab(Store()), ids()
    annotate(lab, run_id, Annotation(("old",), "Mine."))
    (row,) = csv.DictReader(io.StringIO(export_csv(lab, lab.survey(CaseFilter()).keys).decode("utf-8-sig")))
    assert imported(table([row | {"tags": "new", "note": "Theirs."}]), "cases.csv").updated == 1
    assert lab.annotation(run_id) == Annotation(("old", "new"), "Mine.\nTheirs.")


def test_the_command_exports_what_a_filter_selects(tmp_path, capsys):
    imported(jsonl(ROWS))
    file = tmp_path / "alpha.jsonl"
    assert main(["export", "all", str(file), "--where", "model=alpha"]) == 0
    assert [json.loads(line)["origin"]["name"] for line in file.read_text().splitlines()] == ["alpha"] * 2
    assert main(["export", "all", str(file), "--where", "modle=alpha"]) == 2
    assert "no filter 'modle'" in capsys.readouterr().err


def test_one_run_s_json_carries_its_note(tmp_path):
    imported(jsonl(ROWS[:1]))
    (run_id,) = ids()
    annotate(Lab(Store()), run_id, Annotation(("a",), "A note"))
    assert main(["export", run_id, str(tmp_path / "run.json")]) == 0
    elsewhere = Store(tmp_path / "other.sqlite")
    imported((tmp_path / "run.json").read_text(), store=elsewhere)
    assert Lab(elsewhere).annotation(run_id) == Annotation(("a",), "A note")


def test_a_picked_reading_lasts_and_can_be_taken_back():
    log = jsonl([{"problem": "03-sussman", "answer": TWO_PLANS, "feedback": "Hm."}])
    imported(log)
    store, (run,) = Store(), stored_runs()
    first, second = (each.span for each in run.iterations[0].plan.reading.candidates)
    assert (run.solved, listed()[0].doubtful) == (True, True)
    picked = pick_candidate(store, run, 1, second)
    assert (picked.id, picked.solved, picked.iterations[0].logged.feedback) == (run.id, False, "Hm.")
    assert (listed()[0].cause, listed()[0].doubtful) == ("destroyed", False)
    assert not store.analysed(picked).solved
    assert imported(log, library=blocks_library(BLOCKS / "phrases.zh.toml")).solved == 0
    assert pick_candidate(store, picked, 1, first).solved
    with pytest.raises(InputError, match="no longer"):
        pick_candidate(store, run, 1, (1, 2))


def test_a_run_that_waits_for_a_person_goes_on_from_the_picked_reading():
    answer = f"{SUSSMAN_BLOCKED}\n\nAlternatively:\n{SUSSMAN_HALF_DONE}"
    run = replace(
        play(ReplayPlanner([Completion(answer)], Origin("person")), feedback="first-error", max_iterations=1),
        outcome="waiting",
    )
    Store().save(run)
    picked = pick_candidate(Store(), run, 1, run.iterations[0].plan.reading.candidates[1].span)
    assert (picked.outcome, picked.iterations[0].verdict.category) == ("waiting", "goal")
    assert "tep 5" in run.iterations[0].feedback
    assert "tep 5" not in picked.iterations[0].feedback


def test_picking_in_another_s_run_makes_a_copy():
    imported(jsonl([{"problem": "03-sussman", "answer": TWO_PLANS}]))
    (run,) = stored_runs()
    copy = pick_candidate(Store(), run, 1, run.iterations[0].plan.reading.candidates[1].span, "guest")
    assert (Store().owner_of(copy.id), copy.solved, stored_runs()) == ("guest", False, [run])
