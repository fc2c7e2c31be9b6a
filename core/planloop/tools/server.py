"""The four tools as a model sees them. Their docstrings are sent to it, so they are short, and speak to it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from planloop.errors import PlanLoopError
from planloop.loop import Settings
from planloop.store import Store
from planloop.tools import checking, runs

_INSTRUCTIONS = (
    "PlanLoop judges plans for PDDL tasks. Call start_run, show the user its address, and then call submit_plan until "
    "it says that the run is over. Use check_pddl on PDDL that you wrote or that does not load."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def make_server(store: Store) -> MCPServer:
    server = MCPServer("PlanLoop", instructions=_INSTRUCTIONS, log_level="WARNING")
    # A model may make several calls at once, and each must see the run as the last one left it.
    one_at_a_time = threading.Lock()

    @server.tool(annotations=_ADDS)
    def start_run(
        domain: str,
        problem: str,
        strategy: str = Settings.feedback,
        model: str = "",
        until: Literal["valid", "optimal"] = "valid",
    ) -> runs.Started:
        """Start solving a task, given the texts of its PDDL files. `model` is your name. Leave `strategy`, the kind of
        feedback, alone unless the user names one. With until="optimal", the run goes on while a cheaper plan is known.
        """
        with _told_to_the_model():
            return runs.start(store, domain, problem, strategy, model, until)

    @server.tool(annotations=_ADDS)
    def submit_plan(run: str, plan: str | list[str]) -> runs.Judged:
        """Give your answer to the run's prompt or latest feedback, one step to a line. It uses up a round."""
        with _told_to_the_model(), one_at_a_time:
            return runs.submit(store, run, _lines(plan))

    @server.tool(annotations=_ADDS)
    def try_steps(run: str, steps: str | list[str] = "") -> runs.Tried:
        """Run steps from the initial state, and see the state after them and the steps that can run there.
        It uses no round, but your next answer is labelled as aided.
        """
        with _told_to_the_model(), one_at_a_time:
            return runs.try_steps(store, run, _lines(steps))

    @server.tool(annotations=_READS)
    def check_pddl(domain: str, problem: str = "") -> checking.Checked:
        """Check the texts of PDDL files: their errors and warnings, whether there is a plan or why not, and fixes."""
        with _told_to_the_model():
            return checking.check_pddl(domain, problem)

    return server


def _lines(steps: str | list[str]) -> str:
    return steps if isinstance(steps, str) else "\n".join(steps)


@contextmanager
def _told_to_the_model() -> Iterator[None]:
    """The SDK passes on the words of a `ToolError`, and of no other exception."""
    try:
        yield
    except PlanLoopError as error:
        raise ToolError(str(error)) from None
