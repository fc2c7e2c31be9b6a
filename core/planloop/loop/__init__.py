"""The refinement loop: its driver, its planners, and its records with their JSON form."""

from planloop.loop.analyses import DEEPER, QUICK, lacks_analysis, with_analyses
from planloop.loop.controls import FollowerPlanner, RandomPlanner
from planloop.loop.conversation import Conversation, conversation_of
from planloop.loop.driver import Driver, Work
from planloop.loop.examples import example_run, is_example, list_examples
from planloop.loop.export import (
    FORMAT,
    MAX_EXPORT_BYTES,
    analysis_version,
    from_data,
    run_from_data,
    run_from_json,
    run_to_json,
    to_data,
    versioned,
)
from planloop.loop.planners import FunctionPlanner, ManualPlanner, ModelPlanner, Planner, Turn, name_of, request_of
from planloop.loop.records import (
    PERSON,
    Aid,
    Category,
    Fork,
    Iteration,
    Logged,
    Origin,
    Outcome,
    Playable,
    Reply,
    Run,
    task_of,
)
from planloop.loop.registry import (
    PLANNERS,
    is_model,
    load_function,
    make_settings,
    names_function,
    open_planner,
    origin_of,
)
from planloop.loop.replay import ReplayPlanner
from planloop.loop.rounds import final_outcome
from planloop.loop.runs import fork_run, new_run, play_new_run, run_of_plan
from planloop.loop.settings import BY_TOOLS, HISTORIES, History, Settings, Until
