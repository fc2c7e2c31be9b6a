"""The job in which a model drafts a phrasebook."""

from planloop.errors import InputError
from planloop.language.drafting import draft_request, read_draft
from planloop.loop import Settings
from planloop.models import Request
from planloop.store import TaskDocument
from planloop.ui.service.jobs import Job, JobKind
from planloop.ui.service.visitor import Visitor

DRAFTING = JobKind[None]("draft")


def start_drafting(visitor: Visitor, document: TaskDocument, settings: Settings) -> Job[None]:
    """The job's key is the task's id, and its result the visitor's draft "drafted:ID"."""
    task = document.task()

    def work(job: Job[None]) -> None:
        model = visitor.site.access.open(settings, job)
        job.on_text("")
        request = Request(
            draft_request(task),
            reasoning_effort=settings.reasoning_effort,
            extra=settings.extra_parameters,
            silence_seconds=settings.silence_seconds,
            on_text=job.on_text,
            on_wait=job.on_status,
            cancel=job.cancel,
        )
        completion = model.complete(request)
        if not (drafted := read_draft(task, completion.text)):
            raise InputError(f"{model.name} gave an empty answer: ask again, or choose another model.")
        visitor.drafts.save(**{f"drafted:{document.id}": drafted})

    return visitor.site.jobs.start(DRAFTING, visitor.owner, work, None, document.id)
