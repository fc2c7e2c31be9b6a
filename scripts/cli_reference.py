"""Rewrites the list of commands in docs/cli.md from the parser itself: python -m scripts.cli_reference"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from planloop.cli.arguments import build_parser

PAGE = Path(__file__).resolve().parent.parent / "docs" / "cli.md"
MARK = "<!-- The rest is written by scripts/cli_reference.py. -->\n"


def current_page() -> str:
    introduction = PAGE.read_text("utf-8").partition(MARK)[0]
    (commands,) = (action for action in build_parser()._actions if isinstance(action, argparse._SubParsersAction))
    explained: set[str] = set()
    lines = [line for name, parser in commands.choices.items() for line in _section(name, parser, explained)]
    return introduction + MARK + "".join(f"{line}\n" for line in lines)


def _section(name: str, parser: argparse.ArgumentParser, explained: set[str]) -> Iterator[str]:
    """One command. An argument is explained where it first appears, and only named after that."""
    actions = [action for action in parser._actions if action.dest != "help"]
    usage = " ".join(["planloop", name, *(_form(action) for action in actions if not action.option_strings)])
    yield from ("", f"## `{name}`", "", f"`{usage}`: {parser.description}", "")
    as_above = []
    for action in sorted(actions, key=lambda action: bool(action.option_strings)):
        line = f"- `{_form(action)}`: {action.help}"
        if line not in explained:
            explained.add(line)
            yield line
        elif action.option_strings:
            as_above.append(f"`{action.option_strings[0]}`")
    if as_above:
        yield f"- As above: {', '.join(as_above)}"


def _form(action: argparse.Action) -> str:
    value = ",".join(action.choices) if action.choices else str(action.metavar or "")
    form = " ".join([*action.option_strings, value]).strip()
    return f"[{form}]" if action.nargs == "?" else form


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
