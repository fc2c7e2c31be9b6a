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
    """One visitor's formalizations. A method that takes one is given it as the page showed it."""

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
        hosting.check_text(description, *(answer.text for answer in (replay.answers if replay else ())))
        origin = replay.origin if replay else origin_of(settings)
        made = replace(new_formalization(description, settings, origin, given, reference), id=new_id)
        with self._site.runner.lock:
            if self.find(made.task_id) is None:
                self._site.jobs.check_room(RUN, self._visitor.owner)
                self._create_task(made)
                self._play(made, replay)
        return self._visitor.tasks.open(made.task_id)

    def open_example(self, new_id: str) -> TaskDocument:
        """The visitor gets a copy of their own, which they can go on with."""
        made = replace(example_formalization(), id=new_id)
        with self._site.runner.lock:
            if self.find(made.task_id) is None:
                self._create_task(made)
                self._site.storage.save_formalization(made, self._visitor.owner)
        return self._visitor.tasks.open(made.task_id)

    def answer(self, made: Formalization, reply: str) -> None:
        """Gives it the reply that it waits for."""
        if not reply.strip():
            raise InputError("The reply is empty: paste the model's whole reply.")
        self._visitor.hosting.check_text(reply)
        with self._site.runner.lock:
            self._check_current(made)
            self._play(made, ManualPlanner([reply]))

    def resume(self, made: Formalization, choice: Choice | None = None) -> None:
        """Goes on after it was cut short, or its rounds ran out. `choice` corrects the model."""
        with self._site.runner.lock:
            self._check_current(made)
            if choice:
                made = replace(made, settings=choice.applied_to(made.settings))
            self._play(made if made.outcome in CUT_SHORT else self._with_more_rounds(made))

    def object(self, made: Formalization, words: str, step: int | None = None) -> None:
        self._visitor.hosting.check_text(words)
        with self._site.runner.lock:
            self._check_current(made)
            self._play(self._with_more_rounds(with_objection(made, words, step)))

    def accept(self, made: Formalization) -> None:
        with self._site.runner.lock:
            self._check_current(made)
            self._site.storage.save_formalization(replace(made, accepted=True), self._visitor.owner)

    def _create_task(self, made: Formalization) -> None:
        self._visitor.check_room()
        first = first_document(made)
        self._visitor.tasks.create(first.texts, "Described", name=first.name, task_id=first.id)

    def _check_current(self, made: Formalization) -> None:
        if made.outcome == "running" or self.find(made.task_id) != made:
            raise InputError("This description has moved on, perhaps in another tab. Refresh the page to see how.")

    def _with_more_rounds(self, made: Formalization) -> Formalization:
        hosting, played = self._visitor.hosting, len(made.iterations)
        most = max(made.settings.max_iterations, played + ROUNDS)
        if hosting.public:
            if played >= hosting.max_rounds:
                raise NotAllowedError(f"A description on this demo has at most {hosting.max_rounds} rounds.")
            most = min(most, hosting.max_rounds)
        return replace(made, settings=replace(made.settings, max_iterations=most))

    def _play(self, made: Formalization, planner: Planner | None = None) -> None:
        self._visitor.check_room(runs=0)
        if made.settings.planner in ("replay", "function") and (planner is None or made.iterations):
            # A recording cannot hear an objection, and a function is not here to be called. Any chat takes over.
            made = replace(made, settings=replace(made.settings, model="manual"))
        save = self._site.storage.save_formalization
        self._site.runner.start_job(made, self._visitor.owner, planner, save, partial(play, stored=True))


def has_ended(made: Formalization) -> bool:
    """Whether the model is done, so that it is the user's turn to judge."""
    return made.outcome not in _UNFINISHED
