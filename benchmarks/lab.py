"""How long the failure lab takes to import answers, and to answer a filter in a large store.

Run `python -m benchmarks.lab` on a quiet computer. The targets are 60 s for 1,000 answers, each to its own generated
problem of three to five blocks, and 1 s for any filter with 30,000 runs stored. A filter's time covers the search, the
counts of every chart and menu, and the first page of the list.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from planloop.importing import Import, Library, read_log
from planloop.paths import app_folder
from planloop.store import CaseFilter, Lab, Store
from planloop.ui.lab.board import board_data

IMPORT_SECONDS = 60
FILTER_SECONDS = 1
FILTERS: tuple[dict[str, str], ...] = (
    {},
    {"model": "model-2", "outcome": "unsolved"},
    {"cause": "destroyed", "predicate": "clear", "position": "3-8"},
    {"search": "unstack"},
    {"search": '"in no answer"'},
    {"search": "stack clear", "tag": "seen", "optimal": "4-10"},
    {"answers": "all", "search": "unstack", "kind": "failed"},
)
_PREAMBLE = "I will first clear the towers, and then build the new ones from the table upwards. " * 5


def towers(blocks: list[str], chance: random.Random) -> list[list[str]]:
    """Each from the table up. The first has two blocks at least."""
    first, second, *rest = chance.sample(blocks, len(blocks))
    built = [[first, second]]
    for block in rest:
        if chance.random() < 0.35:
            built.append([])
        built[-1].append(block)
    return built


def generated_row(number: int, chance: random.Random) -> dict[str, str]:
    """A problem, and a plan that takes all apart and builds it anew. Two plans in three lose or swap a step."""
    blocks = list("abcde"[: chance.randint(3, 5)])
    start, goal = towers(blocks, chance), towers(blocks, chance)
    before, after = ([(upper, lower) for tower in each for lower, upper in pairwise(tower)] for each in (start, goal))
    ends = " ".join(f"(ontable {tower[0]}) (clear {tower[-1]})" for tower in start)
    init, wanted = (" ".join(f"(on {upper} {lower})" for upper, lower in pairs) for pairs in (before, after))
    steps = [step for upper, lower in before[::-1] for step in (f"(unstack {upper} {lower})", f"(put-down {upper})")]
    steps += [step for upper, lower in after for step in (f"(pick-up {upper})", f"(stack {upper} {lower})")]
    if number % 3:
        taken = steps.pop(chance.randrange(len(steps)))
        if number % 3 == 2:
            steps.insert(chance.randrange(len(steps)), taken)
    return {
        "problem": f"(define (problem p{number}) (:domain blocksworld) (:objects {' '.join(blocks)} - block) "
        f"(:init (handempty) {ends} {init}) (:goal (and {wanted})))",
        "model": f"model-{number % 5}",
        "answer": "\n".join([_PREAMBLE, "", *steps]),
    }


def time_import(lab: Lab, answers: int) -> float:
    chance = random.Random(1)
    text = "\n".join(json.dumps(generated_row(number, chance)) for number in range(answers))
    library = Library.of_paths(app_folder() / "domains" / "blocksworld" / "domain.pddl", None, None)
    started, processor = time.perf_counter(), time.process_time()
    work = Import(lab, read_log(text, "generated.jsonl"), library)
    list(work.steps())
    report = work.report()
    seconds = time.perf_counter() - started
    survey = lab.survey(CaseFilter())
    print(f"Import: {seconds:.1f} s ({time.process_time() - processor:.1f} s of processor). {report.summary()}")
    print(f"  Causes: {dict(survey.counts['cause'].most_common())}")
    print(
        f"  Optimal length proved for {sum(n for length, n in survey.counts['optimal'].items() if length.isdigit()):,}"
    )
    return seconds


def fill(lab: Lab, size: int) -> None:
    """With copies of the imported runs. Every fourth is given five rounds, and every tenth a tag."""
    runs = [run for run_id in lab.survey(CaseFilter()).run_ids if (run := lab.store.load(run_id))]
    with lab.store.database.writing():
        for number in range(len(runs), size):
            run = runs[number % len(runs)]
            rounds = tuple(replace(run.iterations[0], number=each + 1) for each in range(1 if number % 4 else 5))
            copy = replace(run, id=random.Random(number).randbytes(8).hex(), iterations=rounds)
            lab.store.save(copy, lab.owner, f"batch-{number // 5000}")
    lab.retag(lab.survey(CaseFilter()).run_ids[::10], add=["seen"])


def time_filter(lab: Lab, query: dict[str, str]) -> float:
    wanted = CaseFilter.of_query(query)
    started, processor = time.perf_counter(), time.process_time()
    data = board_data(lab, wanted, lab.survey(wanted), page=1)
    seconds = time.perf_counter() - started
    print(f"  {seconds:.2f} s ({time.process_time() - processor:.2f} s of processor)  {query}: {data['total']}")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=30_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        lab = Lab(Store(Path(folder) / "lab.sqlite"))
        importing = time_import(lab, options.answers)
        fill(lab, options.runs)
        print(f"Filters with {lab.size():,} runs stored:")
        slowest = max(time_filter(lab, query) for query in FILTERS)
    return 0 if importing < IMPORT_SECONDS and slowest < FILTER_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
