"""The refinement loop, its records and their JSON form, and the planners that need no model."""

from planloop.loop.conversation import next_messages
from planloop.loop.examples import Example, example_run, list_examples
from planloop.loop.export import (
    FORMAT,
    MAX_EXPORT_BYTES,
    VERSION,
    from_data,
    run_from_data,
    run_from_json,
    run_to_json,
    to_data,
    versioned,
)
from planloop.loop.follower import FollowerPlanner
from planloop.loop.judging import OwnStrategy, judge_answer, judge_kept
from planloop.loop.planner_factory import load_strategy, open_planner, origin_of
from planloop.loop.planners import FunctionPlanner, ManualPlanner, ModelPlanner, NoAnswerError, Planner, Turn, name_of
from planloop.loop.presets import make_settings
from planloop.loop.random_planner import RandomPlanner
from planloop.loop.records import Aid, Category, Fork, Iteration, Logged, Origin, Outcome, Reply, Run, Verdict
from planloop.loop.refinement import (
    final_outcome,
    fork_run,
    is_over,
    new_run,
    refuse_unsolvable,
    run_of_plan,
    run_rounds,
    task_of,
)
from planloop.loop.replay import ReplayPlanner
from planloop.loop.rounds import ask, finish_round, judge_round, needs_answer, prepare_turn
from planloop.loop.settings import HISTORIES, History, Settings

__all__ = [
    "FORMAT",
    "HISTORIES",
    "MAX_EXPORT_BYTES",
    "VERSION",
    "Aid",
    "Category",
    "Example",
    "FollowerPlanner",
    "Fork",
    "FunctionPlanner",
    "History",
    "Iteration",
    "Logged",
    "ManualPlanner",
    "ModelPlanner",
    "NoAnswerError",
    "Origin",
    "Outcome",
    "OwnStrategy",
    "Planner",
    "RandomPlanner",
    "ReplayPlanner",
    "Reply",
    "Run",
    "Settings",
    "Turn",
    "Verdict",
    "ask",
    "example_run",
    "final_outcome",
    "finish_round",
    "fork_run",
    "from_data",
    "is_over",
    "judge_answer",
    "judge_kept",
    "judge_round",
    "list_examples",
    "load_strategy",
    "make_settings",
    "name_of",
    "needs_answer",
    "new_run",
    "next_messages",
    "open_planner",
    "origin_of",
    "prepare_turn",
    "refuse_unsolvable",
    "run_from_data",
    "run_from_json",
    "run_of_plan",
    "run_rounds",
    "run_to_json",
    "task_of",
    "to_data",
    "versioned",
]
