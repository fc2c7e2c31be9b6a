"""The lessons, as read from assets/lessons/. docs/teaching.md describes the files."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

from planloop.bundled import bundled_source
from planloop.loop import task_of
from planloop.paths import app_folder
from planloop.planning.task import Task, TaskSource
from planloop.teaching.board_state import View

LESSON_TASK = "lesson/"
"""The start of the id of a task with a planted slip, which no address opens."""


@dataclass(frozen=True)
class Exhibit:
    """What is shown beside a lesson's text. docs/teaching.md says which fields go with each `kind`."""

    kind: Literal["board", "stepper", "feedback", "figures", "search"]
    views: Sequence[View] = ("picture",)
    goals: Sequence[str] = ()
    rounds: Sequence[str] = ()
    quiz: bool = False
    algorithm: str = ""
    figures: Sequence[Mapping[str, Any]] = ()
    caption: str = ""
    source: str = ""


@dataclass(frozen=True)
class LessonPart:
    """One screen of a lesson, as its file has it. Each of its `choices` has a `text`, a `why`, and perhaps `right`.

    `lines` are named sequences of `steps` from the initial state. In a text, `{LINE.MEASURE}` stands for a figure
    about one of them, such as `{start.distance}`.
    """

    title: str
    text: Sequence[str]
    exercise: str
    question: str
    choices: Sequence[Mapping[str, Any]]
    example: Exhibit
    problem: str = ""
    lines: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    slip: Sequence[str] = ()

    def steps(self, line: str) -> tuple[str, ...]:
        return tuple(self.lines[line].get("steps", ()))

    @property
    def source(self) -> TaskSource:
        """The bundled problem's. With a `slip`, its first text is replaced by its second in the domain."""
        source = bundled_source(self.problem)
        return replace(source, domain=source.domain.replace(self.slip[0], self.slip[1], 1)) if self.slip else source

    @property
    def task(self) -> Task:
        return task_of(self.source)


@dataclass(frozen=True)
class Lesson:
    id: str
    title: str
    label: str
    parts: tuple[LessonPart, ...]


@cache
def all_lessons() -> Mapping[str, Lesson]:
    """The lessons by id, in file order. 4-dead-ends.toml has the id "dead-ends", so that links outlast a new order."""
    paths = (app_folder() / "assets" / "lessons").glob("*.toml")
    lessons = {}
    for path in sorted(paths, key=lambda path: int(path.stem.partition("-")[0])):
        name, entry = path.stem.partition("-")[2], tomllib.loads(path.read_text("utf-8"))
        parts = tuple(LessonPart(**part | {"example": Exhibit(**part["example"])}) for part in entry["parts"])
        lessons[name] = Lesson(name, entry["title"], entry.get("label", entry["title"]), parts)
    return lessons


def neighbour(lesson: Lesson, number: int, by: int) -> tuple[Lesson, int] | None:
    """The part `by` places on from part `number` (from 1), in this lesson or another; None beyond either end."""
    course = [(each.id, place) for each in all_lessons().values() for place in range(1, len(each.parts) + 1)]
    index = course.index((lesson.id, number)) + by
    return (all_lessons()[course[index][0]], course[index][1]) if 0 <= index < len(course) else None
