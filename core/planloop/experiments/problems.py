"""The problems that a config's `[[problems]]` tables name: generated ones, or those of a folder."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import Annotated

from planloop.diagnosis import solvability
from planloop.errors import InputError
from planloop.experiments.generators import GENERATORS, LENGTHS, MOST_BLOCKS, generate, generate_by_length
from planloop.experiments.sections import Distinct, Text, TomlSection, between, must_be, one_of
from planloop.language import Style, answer_wording, build_prompt
from planloop.parsing import load_task, parse_phrasebook, phrasebook_text, read_text
from planloop.paths import app_folder
from planloop.planning import Task, TaskSource
from planloop.search import search_of

_EXAMPLE_SECONDS = 5


@dataclass(frozen=True)
class BenchmarkProblem:
    """`identity` is what makes it the same problem when a batch resumes. Problems of one `family` are pooled.

    `length` is that of a shortest plan, where the generator knows it. `title` is the name of its file, if any.
    """

    source: TaskSource
    family: str
    identity: tuple[str, ...]
    length: int | None = None
    title: str = ""


class ProblemSet(TomlSection):
    """One `[[problems]]` table. Its faults are raised as `ValueError`."""

    generator: Annotated[str, one_of(GENERATORS)] | None = None
    size: Annotated[int, between(1)] | None = None
    lengths: Distinct[Annotated[int, must_be(f"even numbers from 2 to {LENGTHS[-1]}", LENGTHS.__contains__)]] = ()
    language: Annotated[str, one_of(("en", "zh"))] = "en"
    count: Annotated[int, between(1, 10_000)] | None = None
    seed: Annotated[int, between(0)] = 1
    folder: Text | None = None
    domain: Text | None = None
    phrases: Text | None = None

    def problems(self, base: Path) -> list[BenchmarkProblem]:
        """Paths are relative to `base`."""
        if bool(self.generator) == bool(self.folder):
            raise ValueError("give either a generator or a folder.")
        foreign = {"domain", "phrases"} if self.generator else {"size", "lengths", "language", "count", "seed"}
        if misplaced := foreign & self.model_fields_set:
            raise ValueError(f"{min(misplaced)} does not go with a {'generator' if self.generator else 'folder'}.")
        return self._generated(self.generator) if self.generator else self._from_folder(base)

    def _generated(self, name: str) -> list[BenchmarkProblem]:
        sizes = range(2, MOST_BLOCKS + 1) if self.lengths else GENERATORS[name].sizes
        if self.count is None or not (self.size or self.lengths):
            raise ValueError("count is missing." if self.count is None else "give a size, or lengths.")
        if self.size and self.size not in sizes:
            raise ValueError(f"size must be a whole number from {sizes[0]} to {sizes[-1]}; {self.size} is not.")
        if self.lengths and name != "blocksworld":
            raise ValueError("only the generator blocksworld takes lengths. An arm with renamed = true obfuscates it.")
        folder = app_folder() / "domains" / name
        domain = read_text(folder / "domain.pddl")
        phrases = read_text(folder / ("phrases.toml" if self.language == "en" else f"phrases.{self.language}.toml"))
        drawn: dict[int | None, list[str]]
        if self.lengths:
            phrases = _with_all_blocks(phrases)
            drawn = {length: generate_by_length(length, self.size, self.count, self.seed) for length in self.lengths}
        else:
            drawn = {None: generate(name, self.size or 0, self.count, self.seed)}
        # The bundled files are left out of the identity, so that a comment changed in an upgrade loses no runs.
        tag = () if self.language == "en" else (self.language,)
        family = " ".join([name, *(f"({code})" for code in tag)])
        # One of each length in turn, so that a batch that is stopped early covers them all.
        return [
            BenchmarkProblem(TaskSource(domain, text, phrases), family, (text, *tag), length)
            for texts in zip(*drawn.values(), strict=True)
            for length, text in zip(drawn, texts, strict=True)
        ]

    def _from_folder(self, base: Path) -> list[BenchmarkProblem]:
        folder = path_in(base, self.folder) or base
        domain = path_in(base, self.domain) or folder / "domain.pddl"
        phrases = path_in(base, self.phrases) or next(folder.glob("phrases.toml"), None)
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder.")
        if not domain.is_file():
            raise ValueError(f"there is no domain file {domain}. Name it with the key domain.")
        files = sorted(
            file
            for file in (*folder.glob("*"), *folder.glob("problems/*"))
            if file.suffix.lower() == ".pddl" and file.is_file() and file.name[0] != "." and not file.samefile(domain)
        )
        if not files:
            raise ValueError(f"{folder} holds no problem: no .pddl file besides the domain.")
        return [_problem_of(load_task(domain, file, phrases), file.stem) for file in files]


def _problem_of(task: Task, title: str) -> BenchmarkProblem:
    source = task.source
    return BenchmarkProblem(source, task.domain.name, (source.domain, source.problem, source.phrases), title=title)


def path_in(base: Path, text: str | None) -> Path | None:
    try:
        return None if text is None else (base / Path(text).expanduser()).resolve()
    except (OSError, RuntimeError, ValueError):
        raise ValueError(f"{text!r} is not a path.") from None


@lru_cache(maxsize=256)
def worked_example(task: Task, style: Style) -> str:
    """The problem as the prompt puts it, and a plan as the prompt asks for it. Raises `InputError` with no plan."""
    start, _ = solvability(search_of(task), _EXAMPLE_SECONDS, repeatable=True)
    if start.witness is None:
        raise InputError(f"No plan was found for {task.problem.name}, so it cannot be a worked example.")
    statement = []
    for part in build_prompt(task, style).parts:
        if part.section in ("objects", "initial_state", "goal"):
            texts = {"words": [part.sentences], "pddl": [part.pddl], "both": [part.pddl, part.sentences]}[style]
            statement.append("\n".join([f"{part.title}:", *filter(None, texts)]))
    wording = answer_wording(task, style)
    return "\n\n".join([*statement, wording.answer(start.witness)])


def _with_all_blocks(text: str) -> str:
    """The Blocksworld phrasebook, with a name for each of the blocks a to z."""
    phrases = parse_phrasebook(text)
    names = {name: phrases.objects["a"].replace("A", name.upper()) for name in ascii_lowercase}
    return phrasebook_text(replace(phrases, objects=names))
