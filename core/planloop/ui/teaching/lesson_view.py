"""A lesson's card and its live example, as Streamlit elements."""

from dataclasses import asdict, replace

import streamlit as st

from planloop.parsing import parse_goal
from planloop.paths import app_folder
from planloop.teaching.lesson_data import card_data, feedback_data, search_data, written_run
from planloop.teaching.lessons import LESSON_TASK, Lesson, neighbour
from planloop.teaching.play import Play
from planloop.ui.elements import component
from planloop.ui.service import Visitor
from planloop.ui.stepper import stepper
from planloop.ui.teaching.board import Board, as_fixed, show_board


def show_card(lesson: Lesson, number: int) -> tuple[Lesson, int] | None:
    """Returns the part to which the reader has just turned, if any."""
    card = component("lessons/card.js", "lessons/lessons.css")
    result = card(key="lesson-card", data=card_data(lesson, number), on_turn_change=lambda: None)
    return neighbour(lesson, number, result["turn"]) if result.get("turn") in (-1, 1) else None


def show_example(visitor: Visitor, lesson: Lesson, number: int) -> None:
    part, name = lesson.parts[number - 1], f"lesson-{lesson.id}-{number}"
    example = part.example
    st.html(app_folder() / "assets/lessons/page.css")
    match example.kind:
        case "board":
            goals = tuple(parse_goal(part.task, goal) for goal in example.goals)
            document = visitor.tasks.open(part.problem)
            if part.slip:
                texts = {**document.texts, "domain": part.source.domain}
                document = replace(document, id=LESSON_TASK + name, texts=texts)
            document = as_fixed(visitor, name, document)
            start = Play(document.task())
            board = Board(name, part.problem, document, start, example.views, goals, has_slip=bool(part.slip))
            with st.container(key="live-example"):
                show_board(visitor, board)
        case "stepper":
            with st.container(key="live-example"):
                stepper(written_run(part), key=name, quiz=example.quiz, sync_url=False)
        case "feedback":
            component("lessons/exhibits.js", "lessons/lessons.css")(key=name, data=feedback_data(part))
        case "search":
            component("lessons/search.js", "lessons/lessons.css")(key=name, data=search_data(part))
        case "figures":
            component("lessons/exhibits.js", "lessons/lessons.css")(key=name, data=asdict(example))
