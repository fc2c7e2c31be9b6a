"""The `planloop` command."""

from planloop.cli.main import main
