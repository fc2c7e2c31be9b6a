"""The problems that a config's `[[problems]]` tables name: generated ones, or those of a folder."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from planloop.bundled import bundled_domains
from planloop.diagnosis import solvability
from planloop.errors import InputError
from planloop.experiments.generators import GENERATORS, LONGEST_PLAN, MOST_BLOCKS, generate, generate_by_length
from planloop.experiments.sections import Distinct, Text, TomlSection
from planloop.language import Style, answer_wording, build_prompt
from planloop.parsing import load_task, parse_phrasebook, phrasebook_text
from planloop.planning.task import Task, TaskSource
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

    generator: Literal["blocksworld", "obfuscated-blocksworld", "logistics"] | None = None
    size: PositiveInt | None = None
    lengths: Distinct[Annotated[int, Field(ge=2, le=LONGEST_PLAN, multiple_of=2)]] = ()
    language: Literal["en", "zh"] = "en"
    count: int | None = Field(None, ge=1, le=10_000)
    seed: NonNegativeInt = 1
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
        bundled = bundled_domains()[name]
        domain, phrases = bundled.text, bundled.phrasebooks[self.language]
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
        folder = path_in(base, self.folder or "")
        domain = path_in(base, self.domain) if self.domain else folder / "domain.pddl"
        phrases = path_in(base, self.phrases) if self.phrases else next(folder.glob("phrases.toml"), None)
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
        problems = []
        for file in files:
            task = load_task(domain, file, phrases)
            identity = (task.source.domain, task.source.problem, task.source.phrases)
            problems.append(BenchmarkProblem(task.source, task.domain.name, identity, title=file.stem))
        return problems


def path_in(base: Path, text: str) -> Path:
    try:
        return (base / Path(text).expanduser()).resolve()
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
