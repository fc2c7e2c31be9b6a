import json
from dataclasses import replace

import pytest

from planloop.loop import (
    Driver,
    Logged,
    ManualPlanner,
    Origin,
    fork_run,
    make_settings,
    new_run,
    run_from_json,
    run_to_json,
    task_of,
)
from planloop.planning.plan import Ignored, Reading
from planloop.search import Reachability
from planloop.viewer import view_run
from tests.support import stepper_runs
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION, bundled_task, replayed
from tests.support.stepper_runs import CHATTY_ANSWER, sussman_run


def pddl(round_, located):
    return {round_["facts"][number][1] for number, _ in located}


def with_first_round(run, **changes):
    return replace(run, iterations=(replace(run.iterations[0], **changes),))


def test_a_step_has_its_needs_and_effects():
    first = view_run(sussman_run())["rounds"][0]
    stack, failed = first["happenings"][3:5]
    assert pddl(first, stack["needs"]) == {"(holding a)", "(clear b)"}
    assert pddl(first, stack["added"]) == {"(on a b)", "(clear a)", "(handempty)"}
    assert pddl(first, stack["deleted"]) == {"(holding a)", "(clear b)"}
    assert ([first["facts"][number][1] for number in failed["unmet"]], failed["added"]) == (["(clear b)"], [])
    assert (first["ran"], first["failedStep"]) == (4, 5)
    assert [step["status"] for step in first["steps"]] == ["ran"] * 4 + ["failed", "unreached"]


def test_a_timed_plan_is_its_happenings_with_the_failure_between_them():
    first = view_run(stepper_runs.cold_oven_run())["rounds"][0]
    around = first["happenings"][first["failedAt"] - 2 :]
    assert [(each["time"], each["step"], each["part"]) for each in around] == [
        (40, 3, "end"),
        (40, 5, "during"),
        (45.3, 5, "end"),
    ]
    broken = first["timeline"]["broken"]
    assert (broken["held"], broken["needed"], broken["by"]["step"]) == ([(0, 40)], (30.3, 45.3), 3)
    assert first["planFile"].splitlines()[2] == "0.000: (fire oven1) [40.000]"


@pytest.mark.parametrize("form", ["plain", "windows", "one file", "fenced"])
def test_a_place_is_where_the_condition_stands_in_the_users_text(form):
    source = bundled_task().source
    domain = source.domain.replace("  ", "\t").replace("(clear ?x)", "(CLEAR ?x)")
    domain, problem = {
        "plain": (domain, source.problem),
        "windows": (domain.replace("\n", "\r\n"), source.problem),
        "one file": ("", f"{source.problem}\n{domain}"),
        "fenced": (f"Here it is:\n```pddl\n{domain}```", source.problem),
    }[form]
    view = view_run(
        replayed([SUSSMAN_BLOCKED], task_of(replace(source, domain=domain, problem=problem)), max_iterations=1)
    )
    (only,) = view["rounds"]
    place = only["places"][only["happenings"][4]["needs"][0][1]]
    line = view["sources"][place["file"]].splitlines()[place["line"] - 1]
    assert line[place["column"] - 1 : place["end_column"] - 1] == "(CLEAR ?x)"


def test_a_value_is_given_where_it_changes():
    (only,) = view_run(stepper_runs.out_of_fuel_run())["rounds"]
    (fuel,) = (value for value in only["values"] if value["needed"] is not None)
    assert (fuel["pddl"], fuel["points"], fuel["needed"]) == ("(fuel truck1)", [[0, 85], [2, 60], [4, 25]], 40)


def test_a_round_that_was_stored_with_no_repair_asks_for_one():
    (older,) = view_run(stepper_runs.older_run())["rounds"]
    assert (older["repair"], older["repairWanted"], older["chip"]) == (None, True, "step 5")
    assert not any(each["repairWanted"] for each in view_run(sussman_run())["rounds"])


@pytest.mark.parametrize(
    ("lower", "upper", "shown"), [(1, 66, None), (9, 66, None), (1, None, None), (8, 12, 8), (1, 1, 1)]
)
def test_a_bound_that_says_nothing_is_left_out(lower, upper, shown):
    run = sussman_run()
    distances = (Reachability(upper and True, lower, upper),) * 5
    (first,) = view_run(with_first_round(run, analysis=replace(run.iterations[0].analysis, distances=distances)))[
        "rounds"
    ]
    assert (first["distances"][0]["lower"], first["distances"][0]["upper"]) == (shown, upper)


def test_what_went_amiss_with_the_call_or_the_clock_is_said():
    run = sussman_run()
    completion = replace(run.iterations[0].completion, dropped=("seed",), waited=17, forgotten=1)
    analysis = replace(run.iterations[0].analysis, timed_out=True)
    (first,) = view_run(with_first_round(run, completion=completion, analysis=analysis))["rounds"]
    assert all(word in " ".join(first["call"]["notes"]) for word in ("seed", "17", "round"))
    assert "messages" in [reason["tab"] for reason in first["reasons"]]
    assert "clock" in first["feedback"]["cutShort"]


def test_feasible_and_correct_are_apart():
    rounds = view_run(sussman_run())["rounds"]
    assert [(each["feasible"], each["correct"]) for each in rounds] == [(False, False), (True, False), (True, True)]


def test_the_goal_checklist_follows_the_trace():
    run = replayed([f"{SUSSMAN_HALF_DONE}\n(unstack b c)"], max_iterations=1)
    assert [part["flips"] for part in view_run(run)["rounds"][0]["goal"]] == [[], [2, 3]]


def test_a_failed_step_has_a_frame_of_its_own():
    pictures = view_run(sussman_run())["rounds"][0]["pictures"]
    frames = ["".join(pictures["pieces"][piece] for piece in frame) for frame in pictures["frames"]]
    assert ["--pl-bad" in frame for frame in frames] == [False] * 5 + [True]


def test_the_stored_analysis_is_shown():
    run = sussman_run()
    analysis = replace(run.iterations[0].analysis, distances=(Reachability(None, 41),) * 5, method="no-fast-downward")
    (first,) = view_run(with_first_round(run, analysis=analysis))["rounds"]
    assert [(entry["lower"], entry["upper"]) for entry in first["distances"]] == [(41, None)] * 5
    assert "Fast Downward is missing" in first["method"]["text"]


def test_the_point_of_no_return_comes_before_other_causes():
    (only,) = view_run(stepper_runs.dead_end_run())["rounds"]
    assert only["reasons"][0]["mark"] == "dead-end"
    assert only["causeStep"] == [entry["reachable"] for entry in only["distances"]].index(False)


def test_the_answer_is_cut_by_code_points():
    pieces = view_run(sussman_run())["rounds"][0]["answer"]["pieces"]
    assert "".join(piece["text"] for piece in pieces) == CHATTY_ANSWER
    read = {piece["steps"][0]: piece["text"] for piece in pieces if "steps" in piece}
    assert (list(read), read[5]) == ([1, 2, 3, 4, 5, 6], "pick up block B")
    assert [piece["ignored"] for piece in pieces if "ignored" in piece] == ["reasoning", "a remark"]


def test_spans_that_overlap_or_overrun_lose_no_text():
    run = sussman_run()
    plan = replace(run.iterations[0].plan, ignored=(Ignored((0, 10_000), "draft"),))
    pieces = view_run(with_first_round(run, plan=plan))["rounds"][0]["answer"]["pieces"]
    assert "".join(piece["text"] for piece in pieces) == CHATTY_ANSWER
    assert sum("steps" in piece for piece in pieces) == 6


@pytest.mark.parametrize(
    ("earlier", "later", "label"),
    [
        (SUSSMAN_BLOCKED, SUSSMAN_SOLUTION, "mended"),
        (SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, "mended"),
        (SUSSMAN_BLOCKED, f"{SUSSMAN_BLOCKED}\n(pick-up a)", "repeated"),
        (SUSSMAN_BLOCKED, f"(pick-up b)\n(put-down b)\n{SUSSMAN_BLOCKED}", "moved"),
        (SUSSMAN_BLOCKED, "(put-down c)", "moved"),
        (SUSSMAN_HALF_DONE, SUSSMAN_BLOCKED, "moved"),
        ("(pick-up b)", SUSSMAN_HALF_DONE, "partly mended"),
        (SUSSMAN_HALF_DONE, "(pick-up b)", "repeated"),
        ("There is no plan.", "There is no plan.", "repeated"),
        (SUSSMAN_BLOCKED, "Nice weather today.", "not comparable"),
    ],
)
def test_what_became_of_an_error(earlier, later, label):
    rounds = view_run(replayed([earlier, later], max_iterations=2))["rounds"]
    assert [comparison["label"] for comparison in rounds[1]["comparisons"]] == [label]


def test_feedback_says_whether_it_was_sent():
    run = replayed([SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE], max_iterations=2)
    (sent,), (unsent,) = (each["feedback"]["passages"] for each in view_run(run)["rounds"])
    assert (sent["heading"], sent["text"]) == ("The model was told", run.iterations[0].feedback)
    assert unsent["note"].startswith("Never sent")
    assert "no answer yet" in view_run(replace(run, outcome="running"))["rounds"][1]["feedback"]["passages"][0]["note"]


def test_feedback_that_was_sent_before_a_pick_says_which_plan_it_is_about():
    run = replayed([SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE], max_iterations=2)
    picked = (replace(each, plan=replace(each.plan, reading=Reading(reason="picked"))) for each in run.iterations)
    rounds = view_run(replace(run, iterations=tuple(picked)))["rounds"]
    assert ["read first" in each["feedback"]["passages"][0]["note"] for each in rounds] == [True, False]


def test_an_imported_round_has_both_feedbacks_and_its_flag():
    run = stepper_runs.imported_run()
    rounds = view_run(run)["rounds"]
    assert [block["text"] for block in rounds[0]["feedback"]["passages"]] == ["Try harder.", run.iterations[0].feedback]
    assert [each["flagged"] for each in rounds] == [False, True, False]


def test_answers_that_are_no_plans_are_not_judged_as_plans():
    rounds = view_run(stepper_runs.odd_answers_run())["rounds"]
    assert [(each["chip"], each["hasPlan"]) for each in rounds] == [
        ("stops early", True),
        ("unreadable", False),
        ("truncated", False),
        ("says no plan", False),
        ("step 2", True),
    ]


def test_unreadable_steps_are_not_confused_by_the_cache():
    answers = [f"1. pick up block B\n2. Juggle the {thing}" for thing in ("balls", "knives")]
    rounds = view_run(replayed(answers, max_iterations=2))["rounds"]
    assert ["knives" in each["steps"][1]["text"] for each in rounds] == [False, True]


def test_a_run_with_no_rounds_shows_its_task():
    view = view_run(new_run(bundled_task(), make_settings("manual"), Origin("person")))
    assert (view["rounds"], view["live"], len(view["start"]["pictures"]["frames"])) == ([], True, 1)


def test_rounds_loaded_again_are_not_drawn_again():
    first, again = (view_run(run_from_json(run_to_json(sussman_run()))) for _ in range(2))
    assert all(
        one["pictures"] is other["pictures"] for one, other in zip(first["rounds"], again["rounds"], strict=True)
    )


def test_the_data_is_compact_json():
    fifteen = view_run(replayed([SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE] * 8))
    assert len(fifteen["rounds"]) == 15
    assert len(fifteen["texts"]) < 30 < sum(len(each["messages"]) for each in fifteen["rounds"])
    for view in (fifteen, view_run(stepper_runs.long_run()), view_run(stepper_runs.dead_end_run())):
        assert len(json.dumps(view, allow_nan=False)) < 1_000_000


def test_a_right_claim_that_no_plan_exists_agrees_with_a_log_that_calls_it_correct():
    run = replayed(["There is no plan."], bundled_task(problem="09-unsolvable"), even_if_unsolvable=True)
    (only,) = view_run(with_first_round(run, logged=Logged(valid=True)))["rounds"]
    assert (only["tone"], only["flagged"]) == ("good", False)


def test_the_rounds_that_a_fork_took_over_are_not_credited_to_its_planner():
    task, parent = bundled_task(), sussman_run()
    planner = ManualPlanner([SUSSMAN_SOLUTION])
    fork = fork_run(task, parent, 2, make_settings("manual", feedback="binary"), planner.origin)
    view = view_run(Driver(lambda: planner).play(task, fork))
    assert view["origin"] == "a person, after round 2 of another run"
    calls = [dict(each["call"]["figures"]) for each in view["rounds"]]
    assert [call["Planner"] for call in calls] == [f"that of run {parent.id}"] * 2 + ["a person"]
    assert [call.get("Feedback") for call in calls] == [None, None, "binary"]
    notes = [each["feedback"]["passages"][0]["note"] for each in view["rounds"][:2]]
    assert notes == [f"As in run {parent.id}.", ""]
    assert [each["feedback"]["reveals"] and each["feedback"]["reveals"]["strategy"] for each in view["rounds"]] == [
        None,
        "binary",
        None,
    ]


@pytest.mark.parametrize(
    ("answer", "chip"),
    [
        ("1. pick up A\n2. juggle A\n3. stack A on B", "doubtful"),
        ("1. pick up B\n2. juggle B\n3. stack B on C", "unreadable"),
    ],
)
def test_a_doubtful_reading_shows_its_doubts_and_no_advice(answer, chip):
    (shown,) = view_run(replayed([answer], max_iterations=1))["rounds"]
    assert (shown["tone"], shown["chip"], shown["ending"]) == ("warn", chip, None)
    assert "juggle" in shown["reasons"][0]["text"] and "juggle" in shown["answer"]["notes"][0]
    assert (shown["repair"], shown["repairWanted"], shown["marks"], shown["whyFailed"]) == (None, False, {}, [])


def test_the_trend_of_a_task_with_costs_is_told_as_a_cost():
    (shown,) = view_run(replayed(["[]"], bundled_task("courier", "01-short-cut"), max_iterations=1))["rounds"]
    assert shown["trend"].startswith("Cost of reaching the goal at the start: ")
