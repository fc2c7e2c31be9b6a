"""The docs' commands, examples and links work.

A `planloop` command in a `sh` block is run, in a scratch copy of the clone's data. One that needs a server, a download
or the reader's own files stands in a `text` block, and is only parsed. A `console` block shows a command and lines that
it must print, in order, with "…" for what is left out.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from planloop.cli import main
from planloop.cli.arguments import build_parser
from scripts import cli_reference

ROOT = Path(__file__).resolve().parent.parent
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]


def blocks(language):
    return [
        pytest.param(block, id=page.name)
        for page in PAGES
        for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
        if re.search(r"^(\$ |\w+=\S+ )*planloop |import planloop", block, re.MULTILINE)
    ]


def commands(block):
    """The words of each line, without the variables that are set for it, and the file that its output goes to."""
    for line in block.replace("\\\n", " ").splitlines():
        command, _, target = re.sub(r"^(\w+=\S+ )*", "", line).partition(" > ")
        if words := shlex.split(command, comments=True):
            yield words, target


def needs_a_model(options):
    if options.module == "experiment":
        return not options.dry_run
    return options.module in ("run", "formalize") and options.model != "random"


@pytest.fixture
def in_a_copy(tmp_path, monkeypatch):
    for folder in ("domains", "examples", "experiments"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", blocks("sh"))
def test_shell_examples_run(block, in_a_copy, monkeypatch, capsys):
    for (program, *arguments), target in commands(block):
        if program == "cd":
            monkeypatch.chdir(*arguments)
        elif program == "planloop" and build_parser().parse_args(arguments).module != "app":
            assert not needs_a_model(build_parser().parse_args(arguments)), "put this one in a text block"
            assert main(arguments) == 0
            output = capsys.readouterr().out
            if target:
                Path(target).write_text(output, "utf-8")


@pytest.mark.parametrize("block", blocks("console"))
def test_commands_print_what_is_shown(block, in_a_copy, capsys):
    command, *shown = block.replace("\\\n", " ").splitlines()
    assert main(shlex.split(command)[2:]) in (0, 1)
    rest = "".join(capsys.readouterr())
    for piece in filter(None, (piece.strip() for line in shown for piece in line.split("…"))):
        assert piece in rest
        rest = rest.partition(piece)[2]


@pytest.mark.parametrize("block", blocks("text"))
def test_other_commands_parse(block):
    for (program, *arguments), _ in commands(block):
        assert program != "planloop" or build_parser().parse_args(arguments).module


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples_run(block, in_a_copy):
    assert "assert " in block, "an example states its result"
    exec(block, {})


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in readme] == []


def test_the_command_reference_is_current():
    assert cli_reference.PAGE.read_text("utf-8") == cli_reference.current_page(), "run python -m scripts.cli_reference"
