"""What is behind "Describe a task". A formalization is played as a run is, and under the same limits."""

from dataclasses import replace
from functools import partial

from planloop.errors import InputError
from planloop.formalizing import ROUNDS, Formalization, example_formalization, new_formalization, play, with_objection
from planloop.loop import ManualPlanner, Planner, origin_of
from planloop.planning import TaskSource
from planloop.store import TaskDocument
from planloop.store.formalizations import first_document
from planloop.ui.service.choices import Choice
from planloop.ui.service.hosting import NotAllowedError
from planloop.ui.service.runner import RUN
from planloop.ui.service.visitor import Visitor

CUT_SHORT = ("interrupted", "error", "cancelled")
_UNFINISHED = ("running", "waiting", *CUT_SHORT)


class Describing:
    """One visitor's formalizations. Each method is given the record that the page showed, and refuses a stale one."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._site = visitor.site

    def find(self, task_id: str) -> Formalization | None:
        return self._site.storage.formalization(self._visitor.owner, task_id)

    def start(
        self,
        description: str,
        choice: Choice,
        rounds: int,
        new_id: str,
        given: TaskSource | None = None,
        reference: TaskSource | None = None,
    ) -> TaskDocument:
        """Returns the new task. Given a `new_id` that exists, as by a double click, it starts nothing."""
        hosting, replay = self._visitor.hosting, choice.replay
        settings = choice.settings(max_iterations=rounds, history="all")
        hosting.check(settings)
        hosting.check_text(description)
        if replay:
            hosting.check_text(*(answer.text for answer in replay.answers))
        origin = replay.origin if replay else origin_of(settings)
        record = replace(new_formalization(description, settings, origin, given, reference), id=new_id)
        with self._site.runner.lock:
            if self.find(record.task_id) is None:
                self._site.jobs.check_room(RUN, self._visitor.owner)
                self._create_task(record)
                self._play(record, replay)
        return self._visitor.tasks.open(record.task_id)

    def open_example(self, new_id: str) -> TaskDocument:
        """Gives the visitor a copy of the bundled example, which they can go on with."""
        record = replace(example_formalization(), id=new_id)
        with self._site.runner.lock:
            if self.find(record.task_id) is None:
                self._create_task(record)
                self._site.storage.save_formalization(record, self._visitor.owner)
        return self._visitor.tasks.open(record.task_id)

    def answer(self, record: Formalization, reply: str) -> None:
        """Hands in the reply that a person pasted from a chat."""
        if not reply.strip():
            raise InputError("The reply is empty: paste the model's whole reply.")
        self._visitor.hosting.check_text(reply)
        with self._site.runner.lock:
            self._check_current(record)
            self._play(record, ManualPlanner([reply]))

    def resume(self, record: Formalization, choice: Choice | None = None) -> None:
        """Goes on after it was cut short, or its rounds ran out. `choice` corrects the model."""
        with self._site.runner.lock:
            self._check_current(record)
            if choice:
                record = replace(record, settings=choice.applied_to(record.settings))
            self._play(record if record.outcome in CUT_SHORT else self._with_more_rounds(record))

    def object(self, record: Formalization, words: str, step: int | None = None) -> None:
        self._visitor.hosting.check_text(words)
        with self._site.runner.lock:
            self._check_current(record)
            self._play(self._with_more_rounds(with_objection(record, words, step)))

    def accept(self, record: Formalization) -> None:
        with self._site.runner.lock:
            self._check_current(record)
            self._site.storage.save_formalization(replace(record, accepted=True), self._visitor.owner)

    def _create_task(self, record: Formalization) -> None:
        self._visitor.check_room()
        first = first_document(record)
        self._visitor.tasks.create(first.texts, "Described", name=first.name, task_id=first.id)

    def _check_current(self, record: Formalization) -> None:
        if record.outcome == "running" or self.find(record.task_id) != record:
            raise InputError("This description has moved on, perhaps in another tab. Refresh the page to see how.")

    def _with_more_rounds(self, record: Formalization) -> Formalization:
        hosting, played = self._visitor.hosting, len(record.iterations)
        most = max(record.settings.max_iterations, played + ROUNDS)
        if hosting.public:
            if played >= hosting.max_rounds:
                raise NotAllowedError(f"A description on this demo has at most {hosting.max_rounds} rounds.")
            most = min(most, hosting.max_rounds)
        return replace(record, settings=replace(record.settings, max_iterations=most))

    def _play(self, record: Formalization, planner: Planner | None = None) -> None:
        self._visitor.check_room(runs=0)
        if record.settings.planner in ("replay", "function") and (planner is None or record.iterations):
            # A recording cannot hear an objection, and a function is not here to be called. Any chat takes over.
            record = replace(record, settings=replace(record.settings, model="manual"))
        save = self._site.storage.save_formalization
        self._site.runner.start_job(record, self._visitor.owner, planner, save, partial(play, stored=True))


def has_ended(record: Formalization) -> bool:
    """Whether the model is done, so that it is the user's turn to judge."""
    return record.outcome not in _UNFINISHED
