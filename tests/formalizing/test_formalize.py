import json
from dataclasses import replace

import pytest

import planloop
from planloop.cli import main
from planloop.errors import InputError
from planloop.formalizing import example_formalization, formalize, new_formalization, play, settings_for, with_objection
from planloop.formalizing.replies import definitions_in
from planloop.loop import PERSON, Driver, ManualPlanner, Origin, ReplayPlanner
from planloop.models import Completion
from planloop.store import LOCAL_OWNER, Store
from tests.support.ferry import CHINESE, DESCRIPTION, DOMAIN, MISSPELT, NO_FERRY, ONE_GOAL, PROBLEM, ROOMY, fenced
from tests.support.mock_server import MockServer, Refusal


def scripted(*replies, description=DESCRIPTION, **options):
    """The result, and the messages of each call."""
    calls = []

    def model(messages):
        calls.append(messages)
        return replies[len(calls) - 1]

    return planloop.formalize(description, model, max_iterations=len(replies), **options), calls


def statuses(made):
    return [each.status for each in made.iterations]


def test_the_model_revises_until_there_is_a_plan_and_each_round_is_a_version():
    made, calls = scripted(fenced(DOMAIN, MISSPELT), fenced(NO_FERRY), fenced(PROBLEM), "never asked for")
    assert (made.outcome, statuses(made)) == ("solvable", ["errors", "no-plan", "has-plan"])
    first, second, third = made.iterations
    assert "problem.pddl:4:" in first.feedback and "(parked taxi north)" in first.feedback
    assert "(aboard ?c - car)" in first.feedback
    assert "no plan" in second.feedback and "ferry-at" in second.feedback
    assert (third.domain_text, third.problem_text, third.feedback, third.warnings) == (DOMAIN, PROBLEM, None, ())
    assert calls[2][-1] == {"role": "user", "content": second.feedback}
    assert planloop.validate(made.task, third.plan).valid
    store = Store()
    assert store.formalizations.load(LOCAL_OWNER, made.task_id) == made
    problems = [store.documents.texts_at(LOCAL_OWNER, made.task_id, number)["problem"] for number in (2, 3, 4)]
    assert problems == [MISSPELT, NO_FERRY, PROBLEM]


@pytest.mark.parametrize(("problem", "outcome"), [(NO_FERRY, "unsolvable"), (MISSPELT, "unfinished")])
def test_the_rounds_run_out(problem, outcome):
    made, _ = scripted(fenced(problem), "I give up.", domain=DOMAIN, save=False)
    assert (made.outcome, made.task is None) == (outcome, outcome == "unfinished")
    assert Store().documents.listing(LOCAL_OWNER) == []


def test_a_given_domain_is_never_changed():
    widened = DOMAIN.replace("(empty))\n  (:action sail", "(empty) (parked ?c - car ?b - bank))\n  (:action sail")
    made, _ = scripted(fenced(widened, MISSPELT), fenced(DOMAIN.upper(), PROBLEM), domain=DOMAIN)
    assert statuses(made) == ["errors", "has-plan"]
    assert {each.domain_text for each in made.iterations} == {DOMAIN}
    assert "was not used" in made.iterations[0].feedback and made.iterations[1].warnings == ()


@pytest.mark.parametrize(
    ("domain", "problem"),
    [
        (DOMAIN, MISSPELT),
        (DOMAIN, PROBLEM.replace("- car", "- lorry")),
        (DOMAIN, PROBLEM.replace("(empty)", "(= (empty) 1) (= (fuel) 2)")),
        (DOMAIN, PROBLEM.replace("(:init", "(:predicates (parked ?c)) (:init")),
        (DOMAIN, NO_FERRY.replace("(at taxi south)", "(not (at taxi north))")),
        (DOMAIN.replace("(not (aboard ?c)) (empty)", "(not (aboard ?c))"), PROBLEM),
        (DOMAIN.replace(":precondition (ferry-at ?from)", ":precondition (ferry-at harbour)"), PROBLEM),
    ],
)
def test_no_feedback_asks_for_a_change_to_a_given_domain(domain, problem):
    made, _ = scripted(fenced(problem), domain=domain)
    feedback = made.iterations[0].feedback
    assert "The domain is fixed." in feedback
    for advice in (
        "domain.pddl",
        "to :constants",
        "to :types",
        "to :predicates",
        "in :functions",
        "belongs in",
        "to the effect",
    ):
        assert advice not in feedback
    assert ("'harbour'" in feedback) == ("harbour" in domain)


def test_the_model_is_told_nothing_of_the_reference():
    replies = fenced(NO_FERRY), fenced(PROBLEM)
    alone, unaided = scripted(*replies, domain=DOMAIN)
    same, calls = scripted(*replies, domain=DOMAIN, reference=planloop.parse_task(DOMAIN, PROBLEM))
    other, other_calls = scripted(*replies, domain=DOMAIN, reference=planloop.parse_task(DOMAIN, ONE_GOAL))
    assert unaided == calls == other_calls
    assert [(each.outcome, each.same) for each in (alone, same, other)] == [
        ("solvable", None),
        ("same-as-reference", True),
        ("differs-from-reference", False),
    ]
    assert with_objection(other, "No.").iterations[-1].feedback == with_objection(alone, "No.").iterations[-1].feedback


@pytest.mark.parametrize("texts", [(DOMAIN + PROBLEM, DOMAIN + PROBLEM), (PROBLEM, DOMAIN)])
def test_a_problem_beside_the_given_domain_is_not_shown(texts):
    made, calls = scripted(fenced(ONE_GOAL), domain=planloop.parse_task(*texts))
    assert "(:action board" in calls[0][0]["content"] and "two-cars" not in calls[0][0]["content"]
    assert str(made.task.goal).count("south") == 1


@pytest.mark.parametrize(
    ("reply", "complaint", "request_for"),
    [
        (Completion("What colour is the ferry?"), "no PDDL", "whole domain and the whole problem"),
        (Completion(fenced(DOMAIN)), "has no problem", "whole problem"),
        (Completion(fenced(DOMAIN, PROBLEM, ONE_GOAL)), "2 different problems", "whole problem"),
        (Completion(fenced(DOMAIN) + "```pddl\n" + PROBLEM[:90]), "cut off", "whole problem"),
        (Completion(DOMAIN + PROBLEM[:105]), "cut off", "whole problem"),
        (Completion(fenced(DOMAIN), "length"), "cut off", "whole problem"),
    ],
)
def test_a_reply_that_cannot_be_checked_gets_a_request_and_loses_nothing(reply, complaint, request_for):
    rest = fenced(PROBLEM) if "ferry)" in reply.text else fenced(DOMAIN, PROBLEM)
    planner = ReplayPlanner([reply, Completion(rest)], Origin("written"))
    made = formalize(DESCRIPTION, settings_for("manual"), lambda _: None, planner=planner)
    first, second = made.iterations
    assert (first.status, first.completion) == ("incomplete", reply)
    assert complaint in first.feedback and f"Send the {request_for} once" in first.feedback
    assert (made.outcome, second.domain_text, second.problem_text) == ("solvable", DOMAIN, PROBLEM)


@pytest.mark.parametrize(
    "reply",
    [
        DOMAIN + PROBLEM,
        fenced(PROBLEM + "\n; The domain; see (define (domain x) (:types\n" + DOMAIN),
        f"Sure; here: {DOMAIN}(I left out costs.) And then (as asked):\n{PROBLEM}That is all :)",
        "It starts with `(define (problem p) ...)`.\n" + fenced(DOMAIN, PROBLEM, PROBLEM),
        f"<think>{ONE_GOAL}</think>{fenced(DOMAIN, PROBLEM)}".replace("\n", "\r\n"),
        "1. Files:\n" + "".join(f"   {line}\n" for line in fenced(DOMAIN, PROBLEM).splitlines()),
    ],
)
def test_files_are_found_however_they_are_wrapped(reply):
    made = formalize(DESCRIPTION, settings_for("manual"), lambda _: None, planner=ManualPlanner([reply]))
    assert (made.outcome, made.task.source.domain, made.task.source.problem) == ("solvable", DOMAIN, PROBLEM)


@pytest.mark.parametrize("wrap", [str, fenced])
@pytest.mark.parametrize(
    "problem",
    [
        PROBLEM.replace("(empty))", "(empty)"),
        PROBLEM.replace("(empty))", "(empty)))"),
        PROBLEM.replace("(at van north)", "(at van north)))"),
    ],
)
def test_a_wrong_bracket_is_left_for_the_parser_to_point_at(problem, wrap):
    assert [(each.text, each.cut_off) for each in definitions_in(wrap(problem))] == [(problem, False)]


def test_an_impossible_start_is_told_once_even_if_there_is_a_plan():
    twice = fenced(PROBLEM.replace("(empty)", "(empty) (at van south)"))
    made, _ = scripted(twice, twice, "never asked for", domain=DOMAIN)
    first, second = made.iterations
    assert "impossible" in first.feedback and "(at van south)" in first.feedback
    assert (made.outcome, second.feedback, second.warnings) == ("solvable", None, first.warnings)


@pytest.mark.parametrize(
    ("before", "after", "warning"),
    [
        (NO_FERRY, ONE_GOAL, "round 1 asked for (at taxi south)"),
        (MISSPELT, ONE_GOAL.replace("van taxi", "van").replace("(at taxi north)", ""), "(at taxi south)"),
        (NO_FERRY, PROBLEM.replace("(at taxi south)", "(or (at taxi south) (empty))"), "weakened"),
        (PROBLEM.replace("(at taxi south)", "(parked taxi south)"), PROBLEM, None),
        (ONE_GOAL.replace("(ferry-at north)", ""), PROBLEM, None),
        (
            "Nothing yet.",
            PROBLEM.replace("van south", "van north").replace("taxi south", "taxi north"),
            "from the start",
        ),
    ],
)
def test_a_goal_that_asks_too_little_is_warned_of(before, after, warning):
    made, _ = scripted(fenced(before), fenced(after), domain=DOMAIN)
    assert made.outcome == "solvable"
    assert [warning in each for each in made.result.warnings] == ([True] if warning else [])


def test_a_step_that_was_objected_to_is_tried_again_in_later_rounds():
    made, _ = scripted(fenced(ROOMY, PROBLEM))
    assert [step.action for step in made.result.plan[:2]] == ["board", "board"]
    objected = replace(with_objection(made, "One car at a time.", 2), settings=settings_for("manual"))
    assert (
        "Step 2, (board" in objected.iterations[0].feedback and "One car at a time." in objected.iterations[0].feedback
    )
    made = play(Driver(lambda: ManualPlanner([fenced(ROOMY), fenced(DOMAIN)])), objected)
    assert "can still all run" in made.iterations[1].feedback
    assert (made.outcome, len(made.iterations), made.result.warnings) == ("solvable", 3, ())


def test_a_chinese_description_is_answered_in_chinese():
    made, calls = scripted(fenced(DOMAIN, NO_FERRY), fenced(PROBLEM), description=CHINESE)
    assert "请写出" in calls[0][1]["content"] and "请改正" in made.iterations[0].feedback
    assert "no plan" not in made.iterations[0].feedback and made.task.phrases.language == "zh"


def test_a_reply_is_saved_before_it_is_checked_and_is_not_asked_for_again():
    states = []
    made = new_formalization(DESCRIPTION, settings_for("manual"), PERSON)
    finished = play(Driver(lambda: ManualPlanner([fenced(DOMAIN, PROBLEM)]), states.append), made)
    unchecked = next(each for each in states if each.iterations)
    assert statuses(unchecked) == ["unchecked"]
    assert play(Driver(ManualPlanner), unchecked) == finished


def test_a_servers_failure_keeps_the_rounds():
    with MockServer([fenced(DOMAIN, NO_FERRY), Refusal(401)]) as server:
        made = planloop.formalize(DESCRIPTION, "openai:mock", base_url=server.url)
    assert (made.outcome, statuses(made)) == ("error", ["no-plan"])
    assert Store().formalizations.load(LOCAL_OWNER, made.task_id) == made


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((" \n", "manual"), "empty"),
        ((DESCRIPTION, "random"), "cannot write PDDL"),
        ((DESCRIPTION, "manual", DOMAIN.replace("(aboard ?c) (ferry", "(abord ?c) (ferry")), "abord"),
        ((DESCRIPTION, "manual", ""), "no domain"),
        ((DESCRIPTION, "manual", None, PROBLEM), "must come from load_task"),
    ],
)
def test_bad_input_is_refused_before_anything_is_asked_or_stored(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        planloop.formalize(*arguments)
    assert Store().documents.listing(LOCAL_OWNER) == []


def test_the_example_is_labelled_and_shows_a_plan_of_the_wrong_task():
    made = example_formalization()
    assert statuses(made) == ["errors", "no-plan", "has-plan", "has-plan"]
    assert {str(each.origin) for each in made.iterations} == {"written example"}
    assert [step.action for step in made.iterations[2].forbidden] == ["board", "board"]
    assert planloop.compare(made.task, planloop.parse_task(DOMAIN, PROBLEM)).same


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {"d": DOMAIN, "p": ONE_GOAL, "r.json": json.dumps([fenced(MISSPELT), fenced(PROBLEM)])}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "text").write_text(CHINESE, "utf-16")
    command = ["formalize", "text", "--domain", "d", "--model", "replay:r.json"]
    assert main(command) == 0
    assert planloop.solve(planloop.parse_task(DOMAIN, capsys.readouterr().out)).solvable
    assert main([*command, "--reference", "d", "p", "--output", "out", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["outcome"] == "differs-from-reference"
    assert (tmp_path / "out/problem.pddl").read_text() == PROBLEM
    assert main([*command, "--output", "out"]) == 2
    assert "exists already" in capsys.readouterr().err
