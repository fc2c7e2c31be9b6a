"""Answers read and validated a second on one core, and how the time grows with an answer's length.

Run `python -m benchmarks.reading` on a quiet computer. The target is 500 answers a second. The answers are random
walks in the bundled classical domains, written in several layouts. To use real ones, name a folder with a
`cases.jsonl` whose lines give `domain`, `problem`, `answer` and, if there is a phrasebook, `phrases`.
"""

import argparse
import functools
import json
import random
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from planloop.language import wording_of
from planloop.parsing import load_task
from planloop.paths import app_folder
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.reading import read_plan
from planloop.validation import validate

DOMAINS = app_folder() / "domains"
STEPS = 15


def plan_file(_: Task, steps: Sequence[Step]) -> str:
    return "\n".join(map(str, steps))


def as_json(_: Task, steps: Sequence[Step]) -> str:
    return json.dumps({"plan": [{"action": step.action, "args": step.args} for step in steps]}, indent=2)


def numbered(task: Task, steps: Sequence[Step]) -> str:
    return "\n".join(f"{number}. {wording_of(task).step(step)}" for number, step in enumerate(steps, start=1))


def chatty(task: Task, steps: Sequence[Step]) -> str:
    """Reasoning, a draft, a loosely worded plan with a remark under each step, and the same plan in PDDL."""
    loose = (wording_of(task).step(step).replace(" the ", " ") for step in steps)
    explained = "\n".join(
        f"{number}. Then **{words}** because we can.\n   - Result: the state is now closer to the goal."
        for number, words in enumerate(loose, start=1)
    )
    return (
        f"<think>{'Let me see what is where. ' * 40}</think>\nA first try:\n{numbered(task, steps[::2])}\n\n"
        f"Wait, that skips some steps. The final plan:\n{explained}\n\nIn PDDL:\n```\n{plan_file(task, steps)}\n```"
    )


LAYOUTS: tuple[Callable[[Task, Sequence[Step]], str], ...] = (plan_file, as_json, numbered, chatty)


def random_walk(task: Task, length: int, chance: random.Random) -> list[Step]:
    world = World(task)
    steps: list[Step] = []
    while len(steps) < length and (legal := world.applicable_steps()):
        steps.append(chance.choice(legal))
        world.apply(steps[-1])
    return steps


def bundled_tasks() -> Iterator[Task]:
    for problem in sorted(DOMAINS.glob("*/problems/*.pddl")):
        folder = problem.parents[1]
        yield load_task(folder / "domain.pddl", problem, folder / "phrases.toml")


def recorded_answers(folder: Path) -> list[tuple[Task, str]]:
    @functools.cache
    def load(domain: str, problem: str, phrases: str | None) -> Task:
        return load_task(folder / domain, folder / problem, folder / phrases if phrases else None)

    cases = map(json.loads, (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines())
    return [(load(case["domain"], case["problem"], case.get("phrases")), case["answer"]) for case in cases]


def seconds_for(answers: Sequence[tuple[Task, str]]) -> float:
    """Processor time, which includes building each new task's tables."""
    start = time.process_time()
    for task, answer in answers:
        validate(task, read_plan(task, answer))
    return time.process_time() - start


def report(name: str, answers: Sequence[tuple[Task, str]]) -> None:
    size = sum(len(answer) for _, answer in answers) // len(answers)
    print(f"{name:10} {len(answers) / seconds_for(answers):6.0f} answers a second ({size} characters on average)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="?", type=Path, help="a folder of real answers")
    if folder := parser.parse_args().cases:
        report("recorded", recorded_answers(folder))
        return
    chance = random.Random(0)
    walks = [(task, random_walk(task, STEPS, chance)) for task in bundled_tasks() if task.classical for _ in range(5)]
    for layout in LAYOUTS:
        answers = [(task, layout(task, steps)) for task, steps in walks]
        report(layout.__name__, answers)
        misread = sum(list(read_plan(*answer)) != steps for answer, (_, steps) in zip(answers, walks, strict=True))
        if misread:
            raise SystemExit(f"{misread} of {len(answers)} answers were misread.")
    task = walks[0][0]
    steps = random_walk(task, 20_000, chance)
    for layout in LAYOUTS:
        short, long = (seconds_for([(task, layout(task, steps[:length]))]) for length in (2_000, 20_000))
        print(f"{layout.__name__:10} 2,000 steps {short:.2f} s; 20,000 steps take {long / short:.1f} times as long")


if __name__ == "__main__":
    main()
