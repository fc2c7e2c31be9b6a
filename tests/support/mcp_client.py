"""`planloop mcp` in a child process, driven by the protocol's own client from ordinary code."""

import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from planloop.paths import app_folder


class Tools:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def listed(self):
        return self._portal.call(self._client.list_tools).tools

    def call(self, name, **arguments):
        """The structured result of a call that must succeed."""
        result = self._portal.call(self._client.call_tool, name, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def error(self, name, **arguments):
        """The words of a call that must fail."""
        result = self._portal.call(self._client.call_tool, name, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@contextmanager
def running_tools(home, program=None):
    """The checkout's server, unless `program` is an installed `planloop`."""
    env = {"PLANLOOP_HOME": str(home)}
    if program is None:
        env["PYTHONPATH"] = str(app_folder() / "core")
    command, *args = [os.fspath(program), "mcp"] if program else [sys.executable, "-m", "planloop", "mcp"]
    client = Client(StdioServerParameters(command=command, args=args, env=env))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as connected:
        yield Tools(portal, connected)
