"""Imports that go on in the background, within the host's limits. Nothing here imports Streamlit."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from planloop.errors import CancelledError
from planloop.importing import Import, ImportReport, Library, Log, counted, read_log
from planloop.parsing import read_text
from planloop.paths import app_folder
from planloop.store import Lab
from planloop.ui.service import Job, JobKind, NotAllowedError, Visitor

PRIVATE_BYTES = 500_000_000
PUBLIC_BYTES = 5_000_000
PUBLIC_ANSWERS = 500
PUBLIC_ROUNDS = 30
PUBLIC_SECONDS = 300

ABOUT_SAMPLE = (
    "The sample is a recording of two models' unedited answers to PlanLoop's prompts for bundled problems. Claude got "
    "40 prompts in one chat, and was told to answer at once, with no working and no tools. It seldom failed, so the "
    "small SmolLM2-360M answered some easy problems too, held to well-formed steps. This is no measure of either."
)


@dataclass
class ImportProgress:
    """The `notes` on the files, how many runs are `done`, and the report on each log so far."""

    notes: Sequence[str]
    done: int = 0
    reports: list[ImportReport] = field(default_factory=list)


IMPORT = JobKind[ImportProgress]("import", each=1, in_all=8)


def start_import(
    visitor: Visitor, logs: Sequence[tuple[Log, str | None]], library: Library, notes: Sequence[str] = ()
) -> Job[ImportProgress]:
    """Each log comes with the collection that it replaces, or None."""
    if visitor.hosting.public:
        _check_public(visitor, [log for log, _ in logs])
    if visitor.site.jobs.running(IMPORT, visitor.owner):
        raise NotAllowedError("An import is still going on. Wait for it, or stop it.")
    return visitor.site.jobs.start(IMPORT, visitor.owner, partial(_work, visitor, logs, library), ImportProgress(notes))


def start_sample(visitor: Visitor) -> Job[ImportProgress]:
    """Imports the log that comes with the app: real models' answers to bundled problems."""
    library = Library.of_paths(None, app_folder() / "domains", None)
    log = read_log(read_text(app_folder() / "assets" / "lab" / "sample.jsonl"), "sample.jsonl", library=library)
    return start_import(visitor, [(log, None)], library, [ABOUT_SAMPLE])


def _check_public(visitor: Visitor, logs: Sequence[Log]) -> None:
    elsewhere = "Run PlanLoop on your own computer for more."
    rounds = [max(1, len(entry.run.iterations)) for log in logs for entry in log.entries]
    if sum(rounds) > PUBLIC_ANSWERS or max(rounds, default=0) > PUBLIC_ROUNDS:
        raise NotAllowedError(
            f"This demo imports at most {PUBLIC_ANSWERS} answers at a time, {PUBLIC_ROUNDS} to a run. {elsewhere}"
        )
    visitor.check_room(len(rounds))


def _work(visitor: Visitor, logs: Sequence[tuple[Log, str | None]], library: Library, job: Job[ImportProgress]) -> None:
    """Queues again for each run, so that a long import holds nobody up."""
    public, progress, total = visitor.hosting.public, job.state, sum(len(log.entries) for log, _ in logs)
    deadline = time.monotonic() + PUBLIC_SECONDS if public else math.inf
    lab, max_text = Lab(visitor.store, visitor.owner), visitor.hosting.max_text if public else None
    for log, replaces in logs:
        work = Import(lab, log, library, replaces, max_text)
        before, steps = progress.done, work.steps(job.cancel)
        try:
            while time.monotonic() <= deadline:
                job.on_status(f"Analysed {progress.done:,} of {counted(total, 'run')}")
                with job.turn(visitor.site.searches, admitted=progress.done > 0):
                    if (step := next(steps, None)) is None:
                        break
                progress.done = before + step
            else:
                raise NotAllowedError("This demo's time for an import is up. Import the same files again for the rest.")
        except CancelledError:
            job.error = "Stopped. The runs analysed so far are stored: import the same files again for the rest."
            return
        finally:
            progress.reports.append(work.report())
