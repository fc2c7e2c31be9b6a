import csv
import io
from dataclasses import replace

import pytest

import planloop
from planloop.errors import InputError
from planloop.importing import export_csv, export_jsonl
from planloop.loop import DEEPER, RandomPlanner, lacks_analysis, run_to_json
from planloop.loop.guidance import guide
from planloop.planning.plan import Reading
from planloop.store import BLANK, Annotation, CaseFilter, Lab, Store
from planloop.store.filters import SORTS
from planloop.ui.lab.charts import tiles
from tests.support.logs import ROWS, annotate, imported, jsonl, listed, stored_runs
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION, bundled_task, play, replayed


@pytest.fixture
def lab():
    imported(jsonl(ROWS))
    return Lab(Store())


@pytest.fixture(scope="module")
def run():
    return replayed([SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION])


def without_slips(run):
    rounds = (
        replace(each, analysis=replace(each.analysis, repair=None, slip=None, effort=0)) for each in run.iterations
    )
    return replace(run, iterations=tuple(rounds))


def causes(**query):
    return [row.cause for row in listed(**query)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"model": "alpha", "outcome": "unsolved"}, ["destroyed"]),
        ({"kind": "failed"}, ["destroyed", "goal", "never-held"]),
        ({"flag": "flagged"}, ["destroyed"]),
        ({"strategy": "self-check"}, ["goal"]),
        ({"strategy": BLANK, "model": "beta", "kind": "failed"}, ["never-held"]),
        ({"predicate": "clear", "position": "2-9"}, ["destroyed"]),
        ({"domain": "other"}, []),
        ({"search": "éclairs DÉSOLÉ"}, ["unreadable"]),
        ({"search": '"http 503"'}, ["error"]),
        ({"search": "%' OR 1=1 --"}, []),
    ],
)
def test_filters(lab, query, expected):
    assert causes(**query) == expected


def test_every_count_is_the_length_of_the_list_that_it_leads_to(lab):
    for query in ({}, {"model": "beta"}, {"cause": "goal", "optimal": "6"}):
        for facet, counts in lab.survey(CaseFilter.of_query(query)).counts.items():
            assert counts == {value: len(listed(lab, **query | {facet: value})) for value in counts}
    kinds = lab.survey(CaseFilter(chosen={"cause": "goal"})).kinds
    assert kinds == {"solved": 1, "failed": 3, "truncated": 1, "unreadable": 1, "error": 1}


def test_the_final_the_first_or_every_answer_counts(run):
    Store().save(replace(run, outcome="error", message="HTTP 500", iterations=run.iterations[:2]))
    assert (causes(), causes(answers="all")) == (["error"], ["destroyed", "goal", "error"])
    Store().save(run)
    assert (causes(), causes(answers="first")) == (["valid"], ["destroyed"])


def test_the_slips_account_for_every_planning_failure(lab):
    survey = lab.survey(CaseFilter())
    assert survey.counts["slip"].total() - survey.counts["slip"][BLANK] == survey.kinds["failed"]
    assert [(row.cause, row.edits) for row in listed(slip="wrong-order", edits="1")] == [("destroyed", 1)]


@pytest.mark.parametrize("sort", SORTS)
def test_sorting_changes_only_the_order(lab, sort):
    keys = [lab.survey(CaseFilter.of_query({"sort": each})).keys for each in (sort, f"-{sort}", "1; DROP TABLE runs")]
    assert sorted(keys[0]) == sorted(keys[1]) == sorted(keys[2]) and len(keys[0]) == 7


def test_numbers_sort_as_numbers_and_blanks_go_last(run):
    for title in ("problem 10", "Problem 9", "problem 100"):
        Store().save(replace(run, id=title, title=title))
    assert [row.run.title for row in listed(sort="problem")] == ["Problem 9", "problem 10", "problem 100"]
    assert [row.edits for row in listed(sort="-edits", answers="all")][::3] == [4, 1, None]


def test_runs_are_filtered_by_arm_style_seed_and_doubt(run):
    Store().save(replace(run, settings=replace(run.settings, arm="terse", style="pddl", seed=7)))
    first = run.iterations[0]
    doubted = replace(first, plan=replace(first.plan, reading=Reading(doubts=("rival",))))
    Store().save(replace(run, id="other", iterations=(doubted,)))
    for query in ({"arm": "terse"}, {"style": "pddl"}, {"seed": "7"}, {"reading": BLANK}):
        assert [row.run.id for row in listed(**query)] == [run.id]
    assert [row.run.id for row in listed(reading="doubtful")] == ["other"]


def test_a_run_stored_without_slips_gets_them_and_keeps_all_else(run):
    store, old = Store(), without_slips(run)
    store.save(old)
    assert lacks_analysis(old) and Lab(store).unanalysed([run.id]) == [run.id]
    assert store.analysed(old, 1) == run == store.load(run.id)
    assert [row.slip for row in listed(answers="all")] == ["wrong-order", "step-missing", ""]
    assert not lacks_analysis(run)


def test_a_deeper_analysis_changes_nothing_that_the_planner_was_or_will_be_told():
    store, shallow = Store(), play(RandomPlanner(), feedback="guided", max_iterations=2, seed=1, analysis_seconds=0)
    store.save(shallow)
    deeper = store.analysed(shallow, DEEPER, only=2)
    before, after = shallow.iterations[1], deeper.iterations[1]
    assert (before.analysis.repair, after.analysis.repair.smallest, after.analysis.effort) == (None, True, 10)
    assert replace(after, analysis=before.analysis) == before and store.load(shallow.id) == deeper
    assert guide(bundled_task(), deeper.iterations) == guide(bundled_task(), shallow.iterations)


def test_tags_and_notes_are_saved_and_searched(lab):
    first, second, *_ = lab.survey(CaseFilter()).run_ids
    annotate(lab, first, Annotation.of(["paper,  figure 2 ; paper"], "Überraschend"))
    lab.retag([first, second], add=["seen"], remove=["paper"])
    assert Lab(Store()).annotation(first) == Annotation(("figure 2", "seen"), "Überraschend")
    assert (causes(tag="seen"), causes(search="über")) == (["valid", "destroyed"], ["valid"])


def test_another_owner_sees_and_changes_nothing_even_of_a_shared_run(lab):
    run_id = listed()[0].run.id
    annotate(lab, run_id, Annotation(("mine",)))
    lab.store.share(run_id, "local")
    other, keys = Lab(Store(), "other"), lab.survey(CaseFilter()).keys
    other.retag([run_id], add=["theirs"])
    annotate(other, run_id, Annotation(("theirs",)))
    assert (listed(other), other.rows(keys), other.tags(), list(export_jsonl(other, [run_id]))) == ([], [], [], [])
    assert (other.annotation(run_id), other.delete([run_id]), lab.tags()) == (Annotation(), 0, ["mine"])


def test_deleting_leaves_nothing_but_a_run_in_play(lab, run):
    lab.store.save(replace(run, outcome="running"))
    lab.retag(lab.survey(CaseFilter()).run_ids, add=["gone"])
    assert lab.delete(lab.survey(CaseFilter()).run_ids) == 7
    assert stored_runs() == [replace(run, outcome="running")]
    lab.store.delete(run.id)
    with lab.store.database.reading() as connection:
        for name in ("texts", "rounds", "cases", "case_texts", "annotations"):
            assert connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] == 0


def test_csv_cells_stay_text_and_import_again(tmp_path):
    answers = ["=1+1", "\t@SUM(A1)", "- (pick-up b)\n- (stack b c)", "'+x", 'a "quote", and more']
    imported(jsonl({"problem": "03-sussman", "model": "+m", "answer": answer} for answer in answers))
    lab = Lab(Store())
    text = export_csv(lab, lab.survey(CaseFilter()).keys).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["answer"] for row in rows] == [*(f"'{answer}" for answer in answers[:4]), answers[4]]
    assert (rows[2]["model"], rows[2]["cause"], rows[2]["optimal_length"]) == ("'+m", "goal", "6")
    assert (imported(text).runs, lab.size()) == (5, 5)
    other = Store(tmp_path / "other.sqlite")
    imported(text, store=other)
    assert [run.iterations[0].completion.text for run in stored_runs(other)] == answers


def test_jsonl_imports_back_whole(lab, run, tmp_path):
    lab.store.save(run)
    lab.store.save(play(RandomPlanner(), feedback="guided", max_iterations=4, seed=1), collection="batch")
    annotate(lab, run.id, Annotation(("a", "b c"), "Two\nlines"))
    text = "".join(export_jsonl(lab, lab.survey(CaseFilter()).run_ids))
    assert imported(text).added == 0
    other = Lab(Store(tmp_path / "other.sqlite"))
    assert imported(text, store=other.store).added == 9

    def contents(lab):
        rows = listed(lab, answers="all")
        return {(row.run.id, row.number): vars(row) | {"run": vars(row.run) | {"collection": ""}} for row in rows}

    def without_analysis(run):
        return replace(run, iterations=tuple(replace(each, analysis=None) for each in run.iterations))

    assert contents(other) == contents(lab)
    assert len(listed(other, collection="batch")) == 1
    for original in stored_runs():
        assert without_analysis(other.store.load(original.id)) == without_analysis(original)


def test_an_imported_run_gains_no_strategy_by_being_exported(lab):
    for run in stored_runs():
        imported(run_to_json(run), owner="other")
    assert [row.run.strategy for row in listed(Lab(Store(), "other"))] == [""] * 7


def test_an_export_is_not_believed(run):
    first = run.iterations[0]
    forged = replace(run, iterations=(replace(first, verdict=replace(first.verdict, category="valid")),))
    report = imported(run_to_json(forged), owner="visitor")
    assert (report.runs, report.solved, Store().owner_of(run.id)) == (1, 0, None)
    assert imported(run_to_json(run), owner="visitor").updated == 1


def test_an_edit_changes_only_what_its_editor_changed_and_only_once():
    store = Store()
    store.save(run := replayed([SUSSMAN_SOLUTION]))
    lab, opened = Lab(store), Annotation(("old",), "Seen.")
    annotate(lab, run.id, opened)
    lab.edit(run.id, "one", opened, Annotation(("old", "pap"), "Seen twice."))
    lab.edit(run.id, "two", opened, Annotation(("new",), "Seen."))
    last = Annotation(("old", "paper"), "Seen twice.")
    lab.edit(run.id, "one", opened, last)
    assert lab.annotation(run.id) == Annotation(("new", "paper"), "Seen twice.")
    annotate(lab, run.id, Annotation(("later",), "Rewritten."))
    lab.edit(run.id, "one", opened, last)
    assert lab.annotation(run.id) == Annotation(("later",), "Rewritten.")
    for note in ("Mine", "Mine too."):
        lab.edit(run.id, "two", opened, Annotation(("new",), note))
    assert lab.annotation(run.id).note == "Rewritten.\nMine too."
    lab.delete([run.id])
    assert store.drafts("local") == {}


def test_the_rules_that_a_log_breaks_are_counted_over_its_problems():
    rows = [
        {"problem": "03-sussman", "answer": "(unstack c a)\n(pick-up b)"},
        {"problem": "02-tower", "answer": "(pick-up a)\n(pick-up b)\n(pick-up c)"},
        {"problem": "03-sussman", "answer": "(pick-up a)"},
        {"problem": "03-sussman", "answer": SUSSMAN_HALF_DONE},
    ]
    imported(jsonl(rows))
    lab, full_hand = Lab(Store()), "pick-up needs (handempty)"
    assert lab.survey(CaseFilter()).counts["rule"] == {full_hand: 2, "pick-up needs (clear ?x)": 1, BLANK: 1}
    assert "only if my hand is empty" in lab.rule_sentences()[full_hand]
    assert Lab(Store(), "other").rule_sentences() == {}
    assert list(planloop.runs(rule=full_hand)["problem"]) == ["03-sussman", "02-tower"]


def test_a_doubtful_or_failed_reading_is_no_planning_failure():
    answers = [
        f"Option A:\n(pick-up a)\n(stack a b)\n\nOption B:\n{SUSSMAN_HALF_DONE}",
        f"Option A:\n{SUSSMAN_SOLUTION}\n\nOption B:\n(pick-up b)\n(put-down b)\n{SUSSMAN_SOLUTION}",
        "1. unstack block C from block A\n2. twirl the wibble\n3. put down block C",
        SUSSMAN_BLOCKED,
    ]
    report = imported(jsonl({"problem": "03-sussman", "answer": answer} for answer in answers))
    assert (report.failed, report.in_doubt, report.unreadable, report.solved_with_doubt) == (1, 1, 1, 1)
    survey = Lab(Store()).survey(CaseFilter())
    assert survey.kinds == {"doubtful": 1, "solved": 1, "unreadable": 1, "failed": 1}
    assert tiles(survey)[0]["title"] == "Solved, 1 in doubt"
    assert all(survey.counts[facet][BLANK] == 3 for facet in ("rule", "slip", "predicate", "action", "position"))


def test_a_valid_plan_is_set_against_the_best_known():
    answers = (SUSSMAN_SOLUTION, f"(pick-up b)\n(put-down b)\n{SUSSMAN_SOLUTION}")
    assert imported(jsonl({"problem": "03-sussman", "answer": answer} for answer in answers)).dearer == 1
    assert [row.dearer for row in listed()] == [False, True]
    assert planloop.runs()[["cost", "best_cost"]].values.tolist() == [[6, 6], [8, 6]]


def test_the_library_takes_the_lab_s_filters(lab, run):
    lab.store.save(run)
    assert list(planloop.runs(model="beta", kind="failed")["failed_step"].fillna(0)) == [0, 1]
    assert list(planloop.runs("round", model="written", kind="failed")["round"]) == [1, 2]
    assert (len(planloop.runs(position=5)), len(planloop.runs(position=5, answers="first"))) == (1, 2)
    assert list(planloop.runs(model="nobody").columns) == list(planloop.runs().columns)
    with pytest.raises(InputError, match="no filter 'modle'"):
        planloop.runs(modle="beta")


def test_a_seed_too_large_for_a_table_is_left_out_of_it():
    imported(jsonl([ROWS[0] | {"seed": 7}]))
    (run,) = stored_runs()
    Store().save(replace(run, id="huge", settings=replace(run.settings, seed=10**30)))
    assert list(planloop.runs().seed.fillna(-1)) == [7, -1]
