"""PlanLoop as tools for a chat app or a coding agent, over the Model Context Protocol."""

from planloop.tools.server import make_server
