"""Imports that go on in the background, within the host's limits. Nothing here imports Streamlit."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from planloop.errors import CancelledError
from planloop.importing import Import, ImportReport, Library, Log, Uploads, counted, sort_uploads
from planloop.store import Lab
from planloop.ui.service import Job, JobKind, NotAllowedError, Visitor

PRIVATE_BYTES = 500_000_000
PUBLIC_BYTES = 5_000_000
PUBLIC_ANSWERS = 500
PUBLIC_ROUNDS = 30
PUBLIC_RUNS = 2000
PUBLIC_SECONDS = 300


@dataclass
class ImportProgress:
    """How many runs are stored, the report on each log so far, why files were left out, and notes on encodings."""

    done: int = 0
    reports: list[ImportReport] = field(default_factory=list)
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


IMPORT = JobKind[ImportProgress]("import", each=1, in_all=8)


def open_uploads(visitor: Visitor, files: Sequence[tuple[str, bytes]]) -> Uploads:
    return sort_uploads(files, PUBLIC_BYTES if visitor.hosting.public else PRIVATE_BYTES)


def start_import(
    visitor: Visitor,
    files: Sequence[tuple[str, bytes]],
    fields: Mapping[str, Mapping[str, str]] | None = None,
    replaces: Mapping[str, str] | None = None,
) -> Job[ImportProgress]:
    """By a log's fingerprint, `fields` has its chosen columns, and `replaces` the collection whose place it takes."""
    uploads = open_uploads(visitor, files)
    logs = [log.read((fields or {}).get(log.fingerprint), uploads.library) for log in uploads.logs]
    if visitor.hosting.public:
        _check_public(visitor, logs)
    if visitor.site.jobs.running(IMPORT, visitor.owner):
        raise NotAllowedError("An import is still going on. Wait for it, or stop it.")
    work = partial(_work, visitor, logs=logs, library=uploads.library, replaces=replaces or {})
    return visitor.site.jobs.start(
        IMPORT, visitor.owner, work, ImportProgress(skipped=uploads.skipped, notes=uploads.notes)
    )


def _check_public(visitor: Visitor, logs: Sequence[Log]) -> None:
    elsewhere = "Run PlanLoop on your own computer for more."
    rounds = [max(1, len(entry.completions)) for log in logs for entry in log.entries]
    if sum(rounds) > PUBLIC_ANSWERS or max(rounds, default=0) > PUBLIC_ROUNDS:
        raise NotAllowedError(
            f"This demo imports at most {PUBLIC_ANSWERS} answers at a time, {PUBLIC_ROUNDS} to a run. {elsewhere}"
        )
    if Lab(visitor.store, visitor.owner).size() + len(rounds) > PUBLIC_RUNS:
        raise NotAllowedError(f"This demo keeps at most {PUBLIC_RUNS:,} runs for a visitor: delete some. {elsewhere}")
    visitor.check_room(len(rounds))


def _work(
    visitor: Visitor, job: Job[ImportProgress], logs: Sequence[Log], library: Library, replaces: Mapping[str, str]
) -> None:
    """Queues again for each run, so that a long import holds nobody up."""
    public = visitor.hosting.public
    deadline = time.monotonic() + PUBLIC_SECONDS
    progress, total = job.state, sum(len(log.entries) for log in logs)
    for log in logs:
        max_text = visitor.hosting.max_text if public else None
        work = Import(visitor.store, log, library, visitor.owner, max_text, replaces.get(log.fingerprint))
        before, steps = progress.done, work.steps(job.cancel)
        try:
            while not job.cancel.is_set():
                if public and time.monotonic() > deadline:
                    raise NotAllowedError(
                        "This demo's time for one import is up. Import the same files again for the rest."
                    )
                job.on_status(f"Analysed {progress.done:,} of {counted(total, 'run')}")
                with job.turn(visitor.site.searches, admitted=progress.done > 0):
                    if (step := next(steps, None)) is None:
                        break
                progress.done = before + step
            else:
                raise CancelledError
        except CancelledError:
            job.error = "Stopped. The runs analysed so far are stored: import the same files again for the rest."
            return
        finally:
            progress.reports.append(work.report())
