"""Pictures of states and goals: chooses the way of drawing that fits, and frames its drawings as SVG documents."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache

from planloop.language import Wording, wording_of
from planloop.pictures import svg
from planloop.pictures.boxes import draw_boxes
from planloop.pictures.captions import FONT, Label, chip, paragraph
from planloop.pictures.figures import Figure, at_least, in_column, in_rows, largest, overflow, padded
from planloop.pictures.grid import draw_grid
from planloop.pictures.history import History, Note, Value, goal_history, history_of
from planloop.pictures.inference import roles_of
from planloop.pictures.piles import draw_pegs, draw_towers
from planloop.pictures.scene import Drawings, MisfitError
from planloop.pictures.svg import Size
from planloop.planning.formulas import Formula
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.planning.world import World

_SCENES = (draw_towers, draw_pegs, draw_grid)
"""The first of these that fits every state is used. If none does, boxes can show anything."""

# A page stretches a picture to its column, so a tiny one is padded to keep its parts at a usual size.
_SMALLEST_FRAME = Size(400, 180)
_SMALLEST_GOAL = Size(200, 170)
_MAX_LISTED = 8
_MAX_NOTES = 18
_MAX_NOTES_HEIGHT = 90
_NOTE_FONT = 17


class Frames:
    """An SVG document for each moment of a trace, all of one size. Each is drawn when it is asked for.

    `kind` is "towers", "pegs", "grid", "vehicles" or "boxes".
    """

    def __init__(self, task: Task, history: History, drawn: Drawings, unmet: Sequence[Formula]) -> None:
        self.kind = drawn.kind
        self._history, self._drawn, self._unmet, self._wording = history, drawn, set(unmet), wording_of(task)
        # Notes may be as wide as the view is, at the scale to which the drawing shrinks.
        self._note_room = history.view.width * max(overflow(drawn.size, history.view), 1) - 16
        write = cache(self._write_notes)
        self._notes = [write(tuple(notes[:_MAX_NOTES]), len(notes)) for notes in drawn.notes]
        self._below = largest(notes.size for notes in self._notes)
        self._stage = Size(_SMALLEST_FRAME.width, _SMALLEST_FRAME.height - self._below.height)

    def __len__(self) -> int:
        return len(self._notes)

    def __iter__(self) -> Iterator[str]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, index: int) -> str:
        number = range(len(self))[index]
        drawing = at_least(Figure(self._drawn.size, self._drawn.draw(number)), self._stage)
        whole = in_column([drawing, at_least(self._notes[number], self._below)])
        spoken = self._spoken(number)
        if self._unmet and number == len(self) - 1:
            spoken += f". Needed: {_listed(self._wording, self._unmet)}"
        return svg.document(whole.size, spoken, whole.markup)

    def _write_notes(self, notes: Sequence[Note], total: int) -> Figure:
        """As many of the notes as fit into a few rows, and a count of the rest of the `total`."""
        labels = []
        for about, tone in notes:
            if isinstance(about, Value):
                labels.append(Label(self._wording.value(about.term, about.now), tone))
            else:
                labels.append(Label(self._wording.formula(about), tone))
        while labels:
            more = [Label(f"and {total - len(labels)} more", "static")] if len(labels) < total else []
            rows = in_rows((chip(each, _NOTE_FONT, self._note_room - 9) for each in labels + more), self._note_room, 6)
            if rows.size.height <= _MAX_NOTES_HEIGHT:
                return padded(rows, 8, 5)
            labels.pop()
        return Figure(Size(0, 0))

    def _spoken(self, number: int) -> str:
        """What a screen reader says of a frame."""
        if number == 0:
            return f"State: {_listed(self._wording, self._history.start.facts) or 'no changing fact is true'}"
        change = self._history.changes[number - 1]
        news = [self._wording.value(each.term, each.after) for each in change.updated[:_MAX_LISTED]]
        if change.added:
            news.insert(0, _listed(self._wording, change.added))
        return f"After step {number}: {'; '.join(news) or 'nothing new is true'}"


def _listed(wording: Wording, conditions: Collection[Formula]) -> str:
    said = [wording.formula(each) for each in heapq.nsmallest(_MAX_LISTED, conditions, key=str)]
    if len(conditions) > len(said):
        said.append(f"and {len(conditions) - len(said)} more")
    return "; ".join(said)


def draw_trace(task: Task, states: Sequence[State], *, unmet: Sequence[Formula] = (), failed: bool = False) -> Frames:
    """Marks what each step changed, and on the last frame what the ground conditions in `unmet` are about.

    A plan that `failed` gets one more frame, so that its last sound step looks sound.
    """
    history = history_of(task, states, unmet, failed)
    return Frames(task, history, _as_scene(task, history) or draw_boxes(task, roles_of(task), history), unmet)


def draw_state(task: Task, state: State) -> str:
    return draw_trace(task, [state])[0]


@lru_cache(maxsize=32)
def draw_goal(task: Task) -> str | None:
    """Only what the goal asks for. Conditions other than facts are given in words; with no fact there is no picture."""
    goal, others = goal_history(task)
    if not goal.start.facts:
        return None
    start = history_of(task, [World(task).state()])
    # A goal is drawn as a scene only if the states are, so that the two can be compared.
    drawn = (_as_scene(task, start) and _as_scene(task, goal)) or draw_boxes(task, roles_of(task), goal)
    whole, wording = Figure(drawn.size, drawn.draw(0)), wording_of(task)
    if others := [*others, *(about for about, _ in drawn.notes[0] if not isinstance(about, Value))]:
        scale = max(overflow(drawn.size, goal.view), 1)
        words = paragraph(f"Also: {_listed(wording, others)}", scale * goal.view.width - 16, scale * FONT, most_lines=4)
        whole = in_column([whole, padded(words, 8, 5)])
    whole = at_least(whole, _SMALLEST_GOAL)
    return svg.document(whole.size, f"The goal: {_listed(wording, goal.start.facts)}", whole.markup)


def _as_scene(task: Task, history: History) -> Drawings | None:
    for scene in _SCENES:
        with suppress(MisfitError):
            return scene(task, roles_of(task), history)
    return None
