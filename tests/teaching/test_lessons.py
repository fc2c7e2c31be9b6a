"""Whatever a lesson says of its example is what the tools find."""

import re

import pytest

from planloop.language import STRATEGIES
from planloop.parsing import parse_goal
from planloop.planning.plan import Step
from planloop.reading import read_plan
from planloop.teaching.board_state import VIEWS
from planloop.teaching.lesson_data import card_data, feedback_data, search_data, written_run
from planloop.teaching.lessons import all_lessons, neighbour
from planloop.teaching.play import Play
from planloop.teaching.views import view_data
from tests.teaching.claims import Claims

PARTS = [
    pytest.param(lesson, number, part, id=f"{lesson.id}-{number}")
    for lesson in all_lessons().values()
    for number, part in enumerate(lesson.parts, start=1)
]
each_part = pytest.mark.parametrize(("lesson", "number", "part"), PARTS)


def texts_of(part):
    return [*part.text, part.exercise, part.question, *(text for c in part.choices for text in (c["text"], c["why"]))]


@each_part
def test_every_claim_is_what_the_tools_compute(lesson, number, part):
    measures = {name: Claims(part, name) for name in part.lines}
    claimed = {name: {key: line[key] for key in line if key != "steps"} for name, line in part.lines.items()}
    found = {name: {key: getattr(measures[name], key) for key in claims} for name, claims in claimed.items()}
    assert found == claimed
    assert all(claimed.values())
    assert claimed or part.example.kind == "figures"
    assert all(
        measures[name].fault in (None, "UnmetPrecondition", "BrokenInvariant", "Interference") for name in claimed
    ), "a step is mistyped"


@each_part
def test_no_figure_is_written_into_the_text(lesson, number, part):
    assert [text for text in texts_of(part) if re.search(r"\d", re.sub(r"\{.*?\}", "", text))] == []


@each_part
def test_a_card_has_its_figures_and_one_right_answer(lesson, number, part):
    card = card_data(lesson, number)
    shown = [*card["text"], card["exercise"], card["question"], *(c["text"] + c["why"] for c in card["choices"])]
    assert not re.search(r"[{}\[]|\bNone\b(?! of)|\binf\b|\d\.0", " ".join(shown))
    assert [choice["right"] for choice in card["choices"]].count(True) == 1
    assert len({choice["text"] for choice in card["choices"]}) == len(card["choices"]) > 1
    assert set(part.example.views) <= set(VIEWS)


@pytest.mark.parametrize(("lesson", "number", "part"), [each for each in PARTS if each.values[2].example.rounds])
def test_written_answers_are_labelled_and_read_as_their_lines(lesson, number, part):
    run = written_run(part)
    assert str(run.origin) == "written example"
    lines = [part.steps(name) for name in part.example.rounds]
    assert [each.plan.steps for each in run.iterations] == [
        read_plan(part.task, "\n".join(line)).steps for line in lines
    ]
    assert [len(each.plan) for each in run.iterations] == list(map(len, lines))


def test_of_all_the_replies_only_the_recognizers_names_the_point_of_no_return():
    strategies = feedback_data(all_lessons()["feedback"].parts[1])["strategies"]
    replies = {each["name"]: " ".join(line["text"] for line in each["lines"]) for each in strategies}
    assert list(replies) == list(STRATEGIES)
    assert len(set(replies.values())) == len(STRATEGIES)
    assert [name for name, reply in replies.items() if "point of no return" in reply] == ["recognizer"]
    assert replies["none"] == ""
    assert "level 0" in replies["state"].split("cannot run")[1]


def test_turning_the_page_leads_through_every_part_and_back():
    first = next(iter(all_lessons().values()))
    places = [(first, 1)]
    while following := neighbour(*places[-1], 1):
        assert neighbour(*following, -1) == places[-1]
        places.append(following)
    assert places == [tuple(each.values[:2]) for each in PARTS]
    assert neighbour(first, 1, -1) is None


def test_each_state_of_a_search_has_its_own_picture():
    pictures = search_data(all_lessons()["search"].parts[1])["pictures"]
    assert len(set(pictures)) == len(pictures) > 20


def test_goals_that_the_steps_support_equally_are_given_equal_chances():
    part = all_lessons()["landmarks-and-recognition"].parts[1]
    goals = tuple(parse_goal(part.task, goal) for goal in part.example.goals)
    ranking = view_data(Play(part.task).take(Step("pick-up", ("b",))), "recognizer", goals)["ranking"]
    first, second, third = (row["chance"] for row in ranking)
    assert first == pytest.approx(second)
    assert third < first


def test_the_values_on_show_are_the_tasks_own():
    task = all_lessons()["numbers"].parts[0].task
    listed = " ".join(row["pddl"] for row in view_data(Play(task), "facts")["facts"])
    assert "(fuel truck1)" in listed
    assert "total-cost" not in listed
