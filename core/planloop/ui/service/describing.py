"""What is behind "Describe a task". A formalization is played as a run is, and under the same limits."""

from dataclasses import replace
from functools import partial

from planloop.errors import InputError
from planloop.formalizing import ROUNDS, Formalization, example_formalization, new_formalization, play, with_objection
from planloop.loop import ManualPlanner, Planner
from planloop.planning.task import TaskSource
from planloop.store import TaskDocument
from planloop.store.formalizations import first_document
from planloop.ui.service.choices import Choice
from planloop.ui.service.hosting import NotAllowedError
from planloop.ui.service.runner import RUN, start_playing
from planloop.ui.service.visitor import CUT_SHORT, Visitor


class Describing:
    """One visitor's formalizations. Each method is given the record that the page showed, and refuses a stale one."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._site = visitor.site

    def find(self, task_id: str) -> Formalization | None:
        return self._site.formalizations.find(self._visitor.owner, task_id, self._site.store.formalizations.load)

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
        settings = choice.settings(max_iterations=rounds, history="all")
        origin = self._visitor.origin_of(settings, choice.replay)
        self._visitor.hosting.check_text(description)
        record = replace(new_formalization(description, settings, origin, given, reference), id=new_id)
        with self._visitor.lock:
            if self.find(record.task_id) is None:
                self._site.jobs.check_room(RUN, self._visitor.owner)
                self._create_task(record)
                self._play(record, choice.replay)
        return self._visitor.tasks.open(record.task_id)

    def open_example(self, new_id: str) -> TaskDocument:
        """Gives the visitor a copy of the bundled example, which they can go on with."""
        record = replace(example_formalization(), id=new_id)
        with self._visitor.lock:
            if self.find(record.task_id) is None:
                self._create_task(record)
                self._save(record)
        return self._visitor.tasks.open(record.task_id)

    def answer(self, record: Formalization, reply: str) -> None:
        """Hands in the reply that a person pasted from a chat."""
        if not reply.strip():
            raise InputError("The reply is empty: paste the model's whole reply.")
        self._visitor.hosting.check_text(reply)
        with self._visitor.lock:
            self._check_current(record)
            self._play(record, ManualPlanner([reply]))

    def resume(self, record: Formalization, choice: Choice | None = None) -> None:
        """Goes on after it was cut short, or its rounds ran out. `choice` corrects the model."""
        with self._visitor.lock:
            self._check_current(record)
            if choice:
                record = replace(record, settings=choice.applied_to(record.settings))
            self._play(record if record.outcome in CUT_SHORT else self._with_more_rounds(record))

    def object(self, record: Formalization, words: str, step: int | None = None) -> None:
        self._visitor.hosting.check_text(words)
        with self._visitor.lock:
            self._check_current(record)
            self._play(self._with_more_rounds(with_objection(record, words, step)))

    def accept(self, record: Formalization) -> None:
        with self._visitor.lock:
            self._check_current(record)
            self._save(replace(record, accepted=True))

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
        start_playing(self._site, self._visitor.owner, record, planner, self._save, partial(play, stored=True))

    def _save(self, record: Formalization) -> None:
        owner, stored = self._visitor.owner, self._site.store.formalizations
        self._site.formalizations.save(owner, record.task_id, record, lambda: stored.save(record, owner))


def has_ended(record: Formalization) -> bool:
    """Whether the model is done, so that it is the user's turn to judge."""
    return record.outcome not in ("running", "waiting", *CUT_SHORT)
