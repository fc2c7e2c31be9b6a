"""Warnings that a task may have a plan only because its goal asks too little."""

from collections.abc import Iterator

from planloop.errors import InputError
from planloop.formalizing.records import Formalization
from planloop.modelling.sentences import listed
from planloop.parsing import parse_goal
from planloop.parsing.groups import Group, read_groups
from planloop.parsing.report import Report
from planloop.planning import Plan, SourceText, Task
from planloop.validation import validate


def goal_warnings(record: Formalization, task: Task) -> Iterator[str]:
    """Warns if the goal holds at the start, or lacks a part that an earlier round had."""
    if validate(task, Plan(())).valid:
        yield record.say("goal-at-start")
    now = _goals_in(record.iterations[-1].problem_text)
    for past in record.iterations[:-1]:
        before = _goals_in(past.problem_text)
        # A goal that no longer parses was only misspelt or renamed, unless there are now fewer goals.
        lost = [goal for goal in before if goal not in now and (len(now) < len(before) or _parses(task, goal))]
        if lost:
            yield record.say("goal-weakened", number=past.number, goals=listed(task, lost))
            return


def _goals_in(problem: str) -> list[str]:
    """The conjuncts of the goal, as text. They are read from the brackets alone, so the problem may have errors."""
    top = read_groups(problem, Report(SourceText("problem", problem)))
    parts = [group for group in top.walk() if group.head == ":goal"] if top else []
    for part in parts:
        parts += part.groups if part.head in (":goal", "and") else []
    return list(dict.fromkeys(_written(part) for part in parts if part.head not in (":goal", "and")))


def _written(group: Group) -> str:
    return f"({' '.join(_written(item) if isinstance(item, Group) else item.text for item in group.items)})"


def _parses(task: Task, goal: str) -> bool:
    try:
        parse_goal(task, goal)
    except InputError:
        return False
    return True
