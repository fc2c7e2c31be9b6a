"""`planloop mcp`."""

from argparse import Namespace

from planloop.cli.output import Status
from planloop.tools import make_server


def main(options: Namespace) -> Status:
    """Standard output carries the protocol, so nothing else may be printed there."""
    make_server().run("stdio")
    return Status.DONE
