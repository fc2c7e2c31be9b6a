"""The MCP server, which offers four functions as tools. Their docstrings are sent to the model, so they speak to it."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from planloop.errors import PlanLoopError
from planloop.tools.checking import check_pddl
from planloop.tools.runs import start_run, submit_plan, try_steps

_INSTRUCTIONS = (
    "PlanLoop judges plans for PDDL tasks. Call start_run, show the user its address, and then call submit_plan until "
    "it says that the run is over. Use check_pddl on PDDL that you wrote or that does not load."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def make_server() -> MCPServer:
    server = MCPServer("PlanLoop", instructions=_INSTRUCTIONS, log_level="WARNING")
    # A model may make several calls at once, and each must see the run as the last one left it.
    one_at_a_time = threading.Lock()
    server.add_tool(_as_tool(start_run, nullcontext()), annotations=_ADDS)
    server.add_tool(_as_tool(submit_plan, one_at_a_time), annotations=_ADDS)
    server.add_tool(_as_tool(try_steps, one_at_a_time), annotations=_ADDS)
    server.add_tool(_as_tool(check_pddl, nullcontext()), annotations=_READS)
    return server


def _as_tool(function: Callable[..., object], lock: AbstractContextManager[object]) -> Callable[..., object]:
    """The function, called under the lock. Its errors become `ToolError`s, whose words alone reach the model."""

    @wraps(function)
    def tool(**arguments: Any) -> object:
        try:
            with lock:
                return function(**arguments)
        except PlanLoopError as error:
            raise ToolError(str(error)) from None

    return tool
