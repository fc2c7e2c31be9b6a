"""Pictures of states and goals: chooses the way of drawing that fits, and frames its drawings as SVG documents."""

import heapq
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import overload

from planloop.language import wording_of
from planloop.pictures import svg
from planloop.pictures.boxes import draw_boxes
from planloop.pictures.captions import MAX_NOTES, Note, Strip
from planloop.pictures.grid import draw_grid
from planloop.pictures.history import History, Tone, goal_history, history_of
from planloop.pictures.inference import roles_of
from planloop.pictures.pegs import draw_pegs
from planloop.pictures.scene import Drawings, MisfitError, Scene
from planloop.pictures.svg import Point, Size
from planloop.pictures.towers import draw_towers
from planloop.planning import Atom, Change, Formula, FunctionTerm, State, Step, Task, World

_SCENES: Sequence[Scene] = (draw_towers, draw_pegs, draw_grid)
"""The first of these that fits every state is used. If none does, boxes can show anything."""

# A page stretches a picture to its column, so a tiny one is padded to keep its parts at a usual size.
_SMALLEST_FRAME = Size(400, 180)
_SMALLEST_GOAL = Size(200, 170)
_MAX_SPOKEN_FACTS = 8


@dataclass(frozen=True)
class TracePictures:
    """An SVG document for each state, all with one viewBox, and one for the goal if it names a fact to draw.

    `kind` is "towers", "pegs", "grid", "vehicles" or "boxes".
    """

    kind: str
    frames: Sequence[str]
    goal: str | None


def draw_trace(
    task: Task,
    states: Sequence[State],
    *,
    changes: Sequence[Change] = (),
    unmet: Sequence[Formula] = (),
    steps: Sequence[Step] = (),
    failed: bool = False,
    name_unmet: bool = True,
) -> TracePictures:
    """Marks what each step changed, and on the last frame the ground conditions in `unmet`, which it may also name.

    `changes[i]` leads from state i to the next; a `Trace` brings its own. The objects of `steps` are the last to be
    left out of a crowded picture. A plan that `failed` gets one more frame, so that its last sound step looks sound.
    """
    if not states:
        return TracePictures("boxes", (), draw_goal(task))
    history = history_of(task, states, changes, steps, unmet)
    if failed:
        history = replace(history, changes=[*history.changes, Change()])
    return TracePictures(*_draw_history(task, history, unmet, name_unmet), draw_goal(task))


def draw_state(task: Task, state: State) -> str:
    return _draw_history(task, history_of(task, [state]), (), False)[1][0]


def draw_goal(task: Task) -> str | None:
    """Only what the goal asks for. Conditions other than facts are given in words; with no fact there is no picture."""
    goal, others = goal_history(task)
    if not goal.start.facts:
        return None
    start = history_of(task, [World(task).state()])
    # A goal is drawn as a scene only if the states are, so that the two can be compared.
    drawn = (_as_scene(task, start) and _as_scene(task, goal)) or draw_boxes(task, roles_of(task), goal)
    wording = wording_of(task)
    parts = (*others, *(fact for fact in drawn.left_out[0] if not isinstance(fact, FunctionTerm)))
    notes = [Note(wording.formula(part)) for part in parts[: MAX_NOTES + 1]]
    label = f"The goal: {_spoken(task, goal.start.facts)}"
    return _Documents(drawn, [(notes, len(parts))], [label], _SMALLEST_GOAL)[0]


def _as_scene(task: Task, history: History) -> Drawings | None:
    """The first state is tried alone, so that a task past a scene's limits is never replayed in full."""
    roles = roles_of(task)
    for scene in _SCENES:
        with suppress(MisfitError):
            drawn = scene(task, roles, list(islice(history.moments(), 1)))
            return scene(task, roles, list(history.moments())) if history.changes else drawn
    return None


def _draw_history(
    task: Task, history: History, unmet: Sequence[Formula], name_unmet: bool
) -> tuple[str, Sequence[str]]:
    """The kind of picture, and a frame for each moment, with what the drawing leaves out in words under it."""
    drawn = _as_scene(task, history) or draw_boxes(task, roles_of(task), history)
    wording = wording_of(task)
    say = cache(wording.formula)
    values, notes = dict(history.start.values), []
    for number, (change, left_out) in enumerate(zip([Change(), *history.changes], drawn.left_out, strict=True)):
        change.write(values)
        tones: dict[object, Tone] = dict.fromkeys(change.subjects, "added")
        tones.update(dict.fromkeys(change.deleted, "deleted"))
        if number == len(history.changes):
            tones.update(dict.fromkeys(history.unmet, "unmet"))
        own = []
        for each in left_out[:MAX_NOTES]:
            words = wording.value(each, values[each]) if isinstance(each, FunctionTerm) else say(each)
            own.append(Note(words, tones.get(each, "plain")))
        notes.append((own, len(left_out)))
    labels = [f"State: {_spoken(task, history.start.facts)}"]
    for number, change in enumerate(history.changes, 1):
        news = [_spoken(task, change.added)] if change.added else []
        news += [wording.value(each.term, each.after) for each in change.updated[:_MAX_SPOKEN_FACTS]]
        labels.append(f"After step {number}: {'; '.join(news) or 'nothing new is true'}")
    needs = [f"Needed: {say(condition)}" for condition in islice(dict.fromkeys(unmet), MAX_NOTES)]
    if name_unmet:
        notes[-1] = [*(Note(words, "unmet") for words in needs), *notes[-1][0]], notes[-1][1] + len(set(unmet))
    labels[-1] = ". ".join([labels[-1], *needs[:_MAX_SPOKEN_FACTS]])
    return drawn.kind, _Documents(drawn, notes, labels, _SMALLEST_FRAME)


def _spoken(task: Task, facts: Collection[Atom]) -> str:
    """What a screen reader says of some facts."""
    said = [wording_of(task).fact(fact) for fact in heapq.nsmallest(_MAX_SPOKEN_FACTS, facts)]
    if len(facts) > len(said):
        said.append(f"and {len(facts) - len(said)} more")
    return "; ".join(said) or "no changing fact is true"


class _Documents(Sequence[str]):
    """The drawings as SVG documents of one size, each put together when it is asked for, as a long trace has many.

    `notes` has each one's first notes, and how many there are in all.
    """

    def __init__(
        self, drawn: Drawings, notes: Sequence[tuple[Sequence[Note], int]], labels: Sequence[str], smallest: Size
    ) -> None:
        widest_note = max((svg.text_width(note.words, 17) for own, _ in notes for note in own), default=0)
        width = max(drawn.size.width, smallest.width, min(widest_note + 70, 720))
        self._drawings, self._labels = drawn.markup, labels
        self._strips = [Strip(own, width, total) for own, total in notes]
        below = max(strip.height for strip in self._strips)
        self._floor = max(drawn.size.height, smallest.height - below)
        self._size = Size(width, self._floor + below)
        self._corner = Point((width - drawn.size.width) / 2, (self._floor - drawn.size.height) / 2)

    def __len__(self) -> int:
        return len(self._drawings)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[str, ...]: ...
    def __getitem__(self, index: int | slice) -> str | tuple[str, ...]:
        if isinstance(index, slice):
            return tuple(self[number] for number in range(len(self))[index])
        content = svg.placed(self._corner, self._drawings[index]) + self._strips[index].draw(self._floor)
        return svg.document(self._size, self._labels[index], content)
