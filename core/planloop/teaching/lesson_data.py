"""A part of a lesson as the data that the browser draws, with every figure filled in by the tools."""

from dataclasses import asdict, replace
from functools import lru_cache

from planloop.language import STRATEGIES, Strategy, describe_reveals, unsuited, wording_of
from planloop.loop import Origin, ReplayPlanner, Run, make_settings, play_new_run
from planloop.models import Completion
from planloop.pictures import draw_state
from planloop.planning.task import Task
from planloop.reading import read_plan
from planloop.teaching.lessons import Lesson, LessonPart, neighbour
from planloop.teaching.measures import SEARCH_SECONDS, measures_of
from planloop.teaching.searches import ALGORITHMS, trace_search
from planloop.viewer.data import Data


def card_data(lesson: Lesson, number: int) -> Data:
    part = lesson.parts[number - 1]
    measures = measures_of(part)

    def filled(text: str) -> str:
        return text.format_map(measures)

    following = neighbour(lesson, number, 1)
    return {
        "id": f"{lesson.id}/{number}",
        "place": f"Part {number} of {len(lesson.parts)}",
        "title": part.title,
        "text": list(map(filled, part.text)),
        "exercise": filled(part.exercise),
        "question": filled(part.question),
        "choices": [
            {"text": filled(each["text"]), "why": filled(each["why"]), "right": each.get("right", False)}
            for each in part.choices
        ],
        "back": neighbour(lesson, number, -1) is not None,
        "next": following and ("Next part" if following[0] is lesson else "Next lesson"),
    }


def written_run(part: LessonPart, strategy: Strategy = "recognizer") -> Run:
    """The part's rounds, put through the real loop as written answers."""
    strategy = "cause" if unsuited(part.task, strategy) else strategy
    return _written_run(part.task, tuple(part.steps(name) for name in part.example.rounds), strategy, part.title)


@lru_cache(maxsize=64)
def _written_run(task: Task, plans: tuple[tuple[str, ...], ...], strategy: Strategy, title: str) -> Run:
    wording = wording_of(task, "words")
    answers = [wording.answer(read_plan(task, "\n".join(plan))) for plan in plans]
    planner = ReplayPlanner([Completion(answer) for answer in answers], Origin("written"))
    settings = make_settings(
        "manual", feedback=strategy, style="words", max_iterations=len(plans), analysis_seconds=SEARCH_SECONDS
    )
    return replace(play_new_run(task, settings, planner=planner), title=title)


def feedback_data(part: LessonPart) -> Data:
    """The first round's plan, and the lines of each strategy's feedback. A line is `new` where it first appears."""
    told: set[str] = set()
    strategies = []
    for strategy, description in STRATEGIES.items():
        lines = list(filter(None, (written_run(part, strategy).iterations[0].feedback or "").splitlines()))
        marked = [{"text": line, "new": line not in told} for line in lines]
        strategies.append(
            {"name": strategy, "description": description, "reveals": describe_reveals(strategy), "lines": marked}
        )
        told.update(lines)
    run = written_run(part)
    steps = list(map(wording_of(part.task, "words").step, run.iterations[0].plan))
    plan = {"steps": steps, "failedStep": run.iterations[0].verdict.failed_step, "origin": str(run.origin)}
    return {"plan": plan, "strategies": strategies}


def search_data(part: LessonPart) -> Data:
    """Each algorithm's search, and a picture of every state that any of them meets."""
    traces = {name: trace_search(part.task, name) for name in ALGORITHMS}
    states = list(dict.fromkeys(node.state for trace in traces.values() for node in trace.nodes))
    wording, pictures = wording_of(part.task, "words"), [draw_state(part.task, state) for state in states]
    searches = [
        {
            "name": name,
            **asdict(ALGORITHMS[name]),
            "turns": [asdict(turn) for turn in trace.turns],
            "nodes": [
                {"picture": states.index(node.state), "path": list(map(wording.step, node.path)), "h": node.estimate}
                for node in trace.nodes
            ],
        }
        for name, trace in traces.items()
    ]
    return {
        "searches": searches,
        "pictures": pictures,
        "goal": wording.formula(part.task.goal),
        "first": part.example.algorithm,
    }
