"""Short lessons, each beside a live example."""

import streamlit as st

import app  # noqa: F401
from planloop.teaching.lessons import Lesson, all_lessons
from planloop.ui import text
from planloop.ui.navigation import query_number
from planloop.ui.service import Visitor
from planloop.ui.shell import show
from planloop.ui.teaching.lesson_view import show_card, show_example


def main(visitor: Visitor) -> None:
    lessons = all_lessons()
    wanted = st.query_params.get("lesson", next(iter(lessons)))
    lesson = lessons.get(wanted) or next(iter(lessons.values()))
    number = min(query_number("part") or 1, len(lesson.parts))
    pick_lesson(lesson)
    with st.container(key="status"):
        if wanted not in lessons:
            text.notice("warning", "There is no such lesson here. This is the first one.")
    card, example = st.columns([26, 74], gap="xsmall")
    with card:
        if turned := show_card(lesson, number):
            turn_to(*turned)
            st.rerun()
    with example, text.errors_shown():
        show_example(visitor, lesson, number)


def pick_lesson(shown: Lesson) -> None:
    with st.container(horizontal=True, gap="xxsmall", key="lesson-list"):
        for number, lesson in enumerate(all_lessons().values(), start=1):
            st.button(
                f"{number} · {lesson.label}",
                type="primary" if lesson is shown else "secondary",
                key=f"open-{lesson.id}",
                width="stretch",
                on_click=turn_to,
                args=(lesson, 1),
            )


def turn_to(lesson: Lesson, number: int) -> None:
    st.query_params.from_dict({"lesson": lesson.id, "part": str(number)})


show(main)
