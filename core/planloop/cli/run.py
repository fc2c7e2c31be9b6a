"""`planloop run`."""

from argparse import Namespace
from dataclasses import fields
from typing import Any

from planloop.cli.output import Status, remark, remark_on, say
from planloop.language import CUSTOM, build_prompt, describe_reveals
from planloop.language.english import capped
from planloop.loop import Run, Settings, load_function, make_settings, play_new_run, run_to_json
from planloop.models import Progress, completion_notes
from planloop.parsing import load_task
from planloop.reading import reading_notes
from planloop.store import Store

_MOST_DOUBTS = 5


def main(options: Namespace) -> Status:
    task = load_task(options.domain, options.problem, options.phrases, options.tolerance)
    remark_on(task.warnings)
    choices = chosen_settings(options)
    strategy = None
    if ":" in (options.feedback or ""):
        strategy, choices["feedback"] = load_function(options.feedback), CUSTOM + options.feedback
    settings = make_settings(task=task, **choices)
    if warning := build_prompt(task, settings.style, settings.template, settings.example).warning:
        remark(warning)
    store, reported = Store(), 0
    store.check()

    def report_and_save(run: Run) -> None:
        nonlocal reported
        for iteration in run.iterations[reported:]:
            remark(f"Round {iteration.number} ({iteration.seconds:.1f} s): {iteration.verdict.message}")
            doubts = capped(iteration.plan.doubts, _MOST_DOUBTS)
            for note in (*completion_notes(iteration.completion), *reading_notes(iteration.plan), *doubts):
                remark(f"  {note}")
        reported = len(run.iterations)
        store.save(run)

    run = play_new_run(
        task,
        settings,
        report_and_save,
        strategy=strategy,
        api_key_env=options.api_key_env,
        even_if_unsolvable=options.even_if_unsolvable,
        on_progress=ProgressLines(),
        on_wait=remark,
    )
    if options.json:
        print(run_to_json(run))
    else:
        _summarise(run)
    return {"solved": Status.DONE, "error": Status.MODEL_FAILED}.get(run.outcome, Status.UNSOLVED)


def chosen_settings(options: Namespace) -> dict[str, Any]:
    """The options that are settings of a run, such as `seed`. One that was not given is None."""
    return {field.name: vars(options).get(field.name) for field in fields(Settings)}


class ProgressLines:
    """Shows a download's size before it starts, and then a line for each tenth of it."""

    def __init__(self) -> None:
        self._shown: tuple[str, int] | None = None

    def __call__(self, progress: Progress) -> None:
        tenths = 10 * progress.done // progress.total if progress.total else 0
        if (progress.stage, tenths) != self._shown:
            self._shown = progress.stage, tenths
            amount = f": {10 * tenths}% of {progress.total / 1e6:,.0f} MB" if progress.total else "…"
            remark(f"{progress.stage}{amount}")


def _summarise(run: Run) -> None:
    if run.best and run.best.valid:
        say(run.best.plan)
    # Comments, so that the output of a solved run is a plan file.
    labels = [
        str(run.origin),
        f"{run.settings.feedback} feedback",
        f"reveals {describe_reveals(run.settings.feedback)}",
        *(["assisted by search"] if run.assisted else []),
    ]
    say(f"; {run.outcome}, rounds: {len(run.iterations)} ({'; '.join(labels)})")
    if run.message:
        say(f"; {run.message}")
    if run.outcome == "unsolvable":
        say("; No planner was asked. Add --even-if-unsolvable to ask all the same.")
    say(f"; run {run.id}")
