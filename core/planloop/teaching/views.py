"""The ways to look at a play: its picture, its facts, the state space, landmarks and the goal it pursues."""

import random
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from planloop.diagnosis import Analysis, analyse
from planloop.language import wording_of
from planloop.language.findings import describe_heading
from planloop.parsing.files import normalized
from planloop.pictures import Frames, draw_goal, draw_landmarks, draw_state_space, draw_trace
from planloop.planning.expressions import NumericError
from planloop.planning.formulas import Comparison, Formula
from planloop.planning.plan import Plan, Step
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.search import search_of
from planloop.teaching.board_state import View
from planloop.teaching.play import Play
from planloop.validation import validate
from planloop.viewer.data import Data

MAX_STATES = 150
_MAX_FACTS = 400
_MAX_LINES, _MAX_LINE_LENGTH = 600, 2000
_MAX_GOAL_PICTURES = 4
_GRAPH_WIDTH = 440
_SECONDS = 4
_WALK_STEPS = 150
_SPARE_STATES = 30
_MAX_BRANCHING = 200

SEARCHING_VIEWS: tuple[View, ...] = ("space", "landmarks", "recognizer")


def view_data(play: Play, view: View, goals: tuple[Formula, ...] = (), spot: tuple[str, int] = ("domain", 0)) -> Data:
    """A view's data: a `caption`, and an `svg`, `facts`, `ranking` or `source` unless the caption says why not.

    `goals` are rivals of the task's goal for the recognizer, which otherwise derives its own. `spot` is a
    file and a line of it.
    """
    match view:
        case "picture":
            return {"caption": ""}
        case "facts":
            return _facts(play)
        case "pddl":
            return _source(play.task, *spot)
        case "space" | "landmarks" if not play.task.classical:
            what = "The state space is drawn" if view == "space" else "Landmarks are found"
            return {"caption": f"{what} only for a task without numbers. You can still ask for hints."}
        case "space":
            return _space(play)
        case "landmarks":
            return _landmarks(play, _analysis(play, goals))
        case "recognizer":
            return _ranking(play, _analysis(play, goals))


def _facts(play: Play) -> Data:
    static, wording = play.task.static_predicates, wording_of(play.task, "words")
    added = set(play.validation.states.changes[-1].added) if play.at else set()
    facts = sorted(play.state, key=lambda fact: fact.predicate in static)
    rows = [
        {"text": wording.fact(fact), "pddl": str(fact), "added": fact in added, "static": fact.predicate in static}
        for fact in facts[:_MAX_FACTS]
    ]
    updated = {each.term for each in play.validation.states.changes[-1].updated} if play.at else set()
    values = [
        {
            "text": wording.value(term, value),
            "pddl": str(Comparison("=", term, value)),
            "added": term in updated,
            "static": term.function not in play.task.fluents,
        }
        for term, value in islice(play.world().values.items(), _MAX_FACTS)
        # Every state keeps a total cost, even in a domain that has none.
        if play.task.numeric and term.function in play.task.domain.functions
    ]
    shown = f" The first {_MAX_FACTS} are listed." if len(facts) > _MAX_FACTS else ""
    counts = f"True facts: {len(facts):,}. Every other fact is false.{shown}"
    return {"caption": counts, "facts": sorted(values + rows, key=lambda row: bool(row["static"]))}


def _source(task: Task, file: str, line: int) -> Data:
    """The lines of one file; of a long one, those around the line."""
    lines = normalized(getattr(task.source, file)).split("\n")
    first = max(0, min(line - _MAX_LINES // 2, len(lines) - _MAX_LINES))
    shown = [each[:_MAX_LINE_LENGTH] for each in lines[first : first + _MAX_LINES]]
    return {"caption": "", "source": {"file": file, "line": line, "first": first + 1, "lines": shown}}


def _space(play: Play) -> Data:
    if (space := search_of(play.task).state_space(MAX_STATES, _SECONDS)) is None:
        why = f"this task has more than {MAX_STATES} states, or they could not be listed in {_SECONDS} s"
        return {"caption": f"The state space is too large to draw: {why}. You can still ask for hints."}
    counts = f"States: {len(space.states)}. Goal states: {len(space.goals)}. Dead ends: {len(space.dead_ends)}."
    svg = draw_state_space(play.task, space, play.validation.states, least_width=_GRAPH_WIDTH)
    return {"caption": counts, "svg": svg}


def _analysis(play: Play, goals: tuple[Formula, ...]) -> Analysis:
    return analyse(search_of(play.task), play.validation, seconds=_SECONDS, goals=goals)


def _landmarks(play: Play, analysis: Analysis) -> Data:
    """Draws the initial state's landmarks, ticked as they are reached. Adding later ones would reshuffle the graph."""
    standing = {landmark.fact: landmark for landmark in analysis.landmarks}
    landmarks = [
        replace(standing.get(first.fact, first), after=first.after) for first in _analysis(play.go(0), ()).landmarks
    ]
    if not landmarks or not standing:
        return {"caption": f"A search of up to {_SECONDS} s found no landmarks."}
    reached = sum(landmark.reached is not None for landmark in landmarks)
    caption = f"Facts that every plan passes through: {reached} of {len(landmarks)} reached so far."
    return {"caption": caption, "svg": draw_landmarks(play.task, landmarks, least_width=_GRAPH_WIDTH)}


def _ranking(play: Play, analysis: Analysis) -> Data:
    if not play.at:
        return {"caption": "Take a step. The recognizer then guesses which goal your steps are heading for."}
    if analysis.ranking is None:
        return {"caption": f"The goals could not be ranked in {_SECONDS} s."}
    wording, ranking = wording_of(play.task, "words"), analysis.ranking
    few = len(ranking.candidates) <= _MAX_GOAL_PICTURES
    rows = [
        {
            "text": wording.formula(candidate.goal),
            "picture": _goal_picture(play.task, candidate.goal) if few else None,
            "true": candidate.origin == "true",
            "chance": chance,
        }
        for candidate, chance in zip(ranking.candidates, ranking.chances[-1], strict=True)
    ]
    caution = "The figures compare these goals with each other; the real aim may be none of them."
    return {"caption": describe_heading(wording, ranking) or caution, "ranking": rows}


@lru_cache(maxsize=64)
def _goal_picture(task: Task, goal: Formula) -> str | None:
    return draw_goal(replace(task, problem=replace(task.problem, goal=goal)))


@lru_cache(maxsize=16)
def pictures_of(task: Task, steps: tuple[Step, ...]) -> Frames:
    """A frame for each state along these steps, and then some from a random walk, which are never shown.

    A picture is laid out to fit all its frames, so those keep it from changing its scale when, say, a tower grows.
    """
    return draw_trace(task, [*validate(task, Plan(steps)).states, *_random_walk(task)])


@lru_cache(maxsize=16)
def _random_walk(task: Task) -> list[State]:
    """Some of the states on a random walk, evenly spread."""
    world, chance = World(task), random.Random(0)
    seen: dict[State, None] = {}
    for _ in range(_WALK_STEPS):
        steps = world.applicable_steps()
        if not 0 < len(steps) <= _MAX_BRANCHING:
            break
        with suppress(NumericError):
            world.apply(chance.choice(steps))
        seen[world.state()] = None
    return list(seen)[:: -max(1, len(seen) // _SPARE_STATES)]
