"""A run played in the foreground, for the library and the command line, with each round saved as it ends."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from planloop.loop import (
    OwnStrategy,
    Planner,
    ReplayPlanner,
    Run,
    Settings,
    new_run,
    open_planner,
    origin_of,
    refuse_unsolvable,
    run_rounds,
)
from planloop.models import Progress, server_url
from planloop.planning import Task
from planloop.store.database import StoreError
from planloop.store.store import Store


def play_and_save(
    task: Task,
    settings: Settings,
    store: Store | None,
    *,
    planner: Planner | None = None,
    strategy: OwnStrategy | None = None,
    api_key_env: str | None = None,
    even_if_unsolvable: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    on_wait: Callable[[str], None] | None = None,
) -> Iterator[Run]:
    """Yields the run as `run_rounds` does. An unusable store is an error before any call, and a remark after one.

    Without a `planner`, it opens the one that the settings name.
    """
    if store:
        store.check()
    if settings.planner == "openai":
        # The run records the server that is really called, also where the environment chose it.
        settings = replace(settings, base_url=server_url(settings.base_url, api_key_env))
    run = new_run(task, settings, planner.origin if planner else origin_of(settings))
    # Asked first, so that no model is downloaded for a task that has no plan.
    refused = None if even_if_unsolvable else refuse_unsolvable(task, run)
    rounds: Iterable[Run]
    if refused:
        rounds = [refused]
    else:
        planner = planner or open_planner(settings, api_key_env=api_key_env, on_progress=on_progress)
        if isinstance(planner, ReplayPlanner):
            planner = planner.applied_to(task, settings)
        rounds = run_rounds(task, run, planner, even_if_unsolvable=True, on_wait=on_wait, strategy=strategy)
    if store:
        store.save(run)
    try:
        for run in rounds:
            yield _saved(store, run)
    except (KeyboardInterrupt, GeneratorExit):
        if run.outcome == "running":
            _saved(store, replace(run, outcome="cancelled", message="Stopped."))
        raise
    except Exception as error:
        # From a caller's own function. The caller gets the traceback; its words, which may hold a key, are not stored.
        _saved(store, replace(run, outcome="error", message=f"The run ended with {type(error).__name__}."))
        raise


def _saved(store: Store | None, run: Run) -> Run:
    try:
        if store:
            store.save(run)
    except StoreError as error:
        return replace(run, message=f"{run.message} Not saved: {error}".strip())
    return run
