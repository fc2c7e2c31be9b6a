"""One visitor's view of the site. Pages reach drafts, tasks and runs only through it, so its checks hold."""

from contextlib import suppress
from dataclasses import astuple, replace
from typing import Any

from planloop.errors import InputError
from planloop.language import Strategy
from planloop.loop import (
    PERSON,
    Driver,
    ManualPlanner,
    Origin,
    Planner,
    ReplayPlanner,
    Run,
    Settings,
    analysis_version,
    example_run,
    fork_run,
    is_example,
    new_run,
    origin_of,
    run_of_plan,
    task_of,
)
from planloop.planning.task import Task
from planloop.store import RunSummary, StoreError, stable_id
from planloop.ui.service.choices import Choice
from planloop.ui.service.drafts import Drafts
from planloop.ui.service.hosting import NotAllowedError
from planloop.ui.service.jobs import Job
from planloop.ui.service.runner import RUN, start_playing
from planloop.ui.service.site import Site
from planloop.ui.service.tasks import Tasks

CUT_SHORT = ("interrupted", "error", "cancelled")
"""The outcomes of a run or a formalization that was stopped before its end, and can be resumed."""


class Visitor:
    """One person's view of the site. The store keeps their work under the name `owner`: pass that to its methods."""

    def __init__(self, site: Site, owner: str) -> None:
        self.site = site
        self.owner = owner
        self.hosting = site.hosting
        self.store = site.store
        self.lock = site.lock(owner)
        self.drafts = Drafts(site, owner)
        self.tasks = Tasks(site, owner, self.run)

    def run(self, run_id: str) -> Run:
        """An example, a run of the visitor's own or a shared one."""
        if is_example(run_id):
            return example_run(run_id)
        if unsaved := self.site.runs.of(self.owner).get(run_id):
            return unsaved.item
        if run := self.store.load(run_id, self.owner):
            return run
        why = "it was deleted, or its owner has not shared it" if self.hosting.public else "it may have been deleted"
        raise InputError(f"There is no such run here: {why}.")

    def owns(self, run_id: str) -> bool:
        if run_id in self.site.runs.of(self.owner):
            return True
        with suppress(StoreError):
            return not is_example(run_id) and self.store.owner_of(run_id) == self.owner
        return False

    def summary(self, run_id: str) -> RunSummary | None:
        """What the store's lists say of a run that the visitor may see. A store that fails has none."""
        with suppress(StoreError):
            return self.store.summary(run_id, self.owner)
        return None

    def job(self, run_id: str) -> Job[Any] | None:
        """The job that is playing one of the visitor's runs or formalizations in this process, if any."""
        return self.site.jobs.running(RUN, self.owner, run_id)

    def save_run(self, run: Run) -> None:
        """Raises NotAllowedError if it is a further run, and the visitor has no room for one."""
        if not self.owns(run.id):
            self.check_room()
        self._save(run)

    def check_room(self, runs: int = 1) -> None:
        """Raises NotAllowedError if a visitor of a public demo may not store that many more runs."""
        self.site.check_room(self.owner, runs)

    def start(
        self, task: Task, settings: Settings, replay: ReplayPlanner | None = None, run_id: str = "", title: str = ""
    ) -> str:
        """Starts a run in the background, and returns its id. Given a `run_id` that exists, it starts nothing."""
        replay = replay and replay.applied_to(task, settings)
        run = new_run(task, settings, self.origin_of(settings, replay))
        return self._start_once(replace(run, title=title), replay, run_id)

    def check_plan(self, task: Task, text: str, origin: Origin = PERSON, title: str = "", message: str = "") -> str:
        """Judges one answer, saves it as a run of one round, and returns the run's id: the same, if asked twice."""
        if not text.strip():
            raise InputError("The plan is empty: type one, or paste a model's reply.")
        self.hosting.check_text(text, task.source.domain, task.source.problem, task.source.phrases)
        # A later PlanLoop judges it anew, and keeps the earlier run.
        run_id = stable_id(self.owner, astuple(task.source), text, str(origin), title, message, analysis_version())
        if not self.owns(run_id):
            self.check_room()
            self._save(replace(run_of_plan(task, text, origin), id=run_id, title=title, message=message))
        return run_id

    def fork_settings(self, run: Run, rounds: int, choice: Choice, strategy: Strategy, more_rounds: int) -> Settings:
        """The settings of a fork: the chosen planner and strategy, and all else as in the run."""
        before, preset = run.settings, choice.preset(strategy)
        kept = ("style", "template", "example", "goals", "temperature", "seed", "max_tokens", "history", "until")
        options = {name: getattr(before, name) for name in kept}
        if (strategy == "guided") != (before.feedback == "guided"):
            # Guidance restates the whole situation, so it has a history of its own.
            options["history"] = preset.history
        settings = choice.settings(feedback=strategy, max_iterations=rounds + more_rounds, **options)
        # What the run left to the server stays so, whatever the planner's preset says.
        return replace(settings, temperature=before.temperature, seed=before.seed, template=before.template)

    def fork(
        self,
        run: Run,
        rounds: int,
        settings: Settings,
        feedback: str | None = None,
        replay: ReplayPlanner | None = None,
        run_id: str = "",
    ) -> str:
        """Starts a run that goes on after `rounds` rounds of another, and returns its id. `run_id` is as in `start`."""
        if settings.max_iterations <= rounds:
            raise InputError(f"The new run takes over {rounds} of its rounds: allow more than that.")
        self.hosting.check_text(feedback or "")
        task = task_of(run.task)
        replay = replay and _following(replay.applied_to(task, settings), run, rounds)
        fork = fork_run(task, run, rounds, settings, self.origin_of(settings, replay), feedback)
        return self._start_once(fork, replay, run_id)

    def feedback_for_fork(self, run: Run, rounds: int, strategy: Strategy) -> str:
        """What a fork under this strategy is told about the last round that it takes over."""
        fork = fork_run(task_of(run.task), run, rounds, replace(run.settings, feedback=strategy), run.origin)
        return fork.iterations[-1].feedback or ""

    def resume(self, run_id: str, choice: Choice | None = None) -> str:
        """Goes on with a run that was cut short, or runs one whose task was proved unsolvable. Returns the run's id.

        `choice` corrects the model. If the old one has answered, the run is forked, so that its rounds stay its own.
        """
        with self.lock:
            run = self._own_run(run_id)
            if (summary := self.summary(run_id)) and summary.experiment:
                raise NotAllowedError(
                    f"This run is part of the experiment {summary.collection!r}, which has its own cap, key and "
                    "pairing: resume that on the Experiments page."
                )
            if run.outcome not in (*CUT_SHORT, "unsolvable", "waiting"):
                return run.id
            if choice:
                settings = choice.applied_to(run.settings)
                if settings.model != run.settings.model and len(run.iterations) > (run.fork.rounds if run.fork else 0):
                    return self.fork(run, len(run.iterations), settings, run.iterations[-1].feedback)
                run = replace(run, settings=settings, origin=self.origin_of(settings))
            self._play(run, None, even_if_unsolvable=run.outcome in ("unsolvable", "waiting"))
        return run.id

    def answer(self, run_id: str, number: int, text: str) -> None:
        """Gives a manual run the answer for round `number`."""
        if not text.strip():
            raise InputError("The answer is empty: type a plan, or paste a model's reply.")
        self.hosting.check_text(text)
        with self.lock:
            run = self._own_run(run_id)
            if run.outcome != "waiting" or number != len(run.iterations) + 1:
                raise InputError(f"Round {number} is no longer waiting for an answer.")
            self._play(run, ManualPlanner([text]), even_if_unsolvable=True)

    def origin_of(self, settings: Settings, replay: ReplayPlanner | None = None) -> Origin:
        """Where the answers will come from. Raises NotAllowedError if the host does not allow that planner."""
        self.hosting.check(settings)
        if (settings.planner == "replay") != (replay is not None):
            raise InputError("A replay needs its file: upload a JSON list of answers, or an exported run.")
        if replay is None:
            return origin_of(settings)
        self.hosting.check_text(*(answer.text for answer in replay.answers))
        return replay.origin

    def _start_once(self, run: Run, replay: ReplayPlanner | None, run_id: str) -> str:
        run = replace(run, id=run_id or run.id)
        with self.lock:
            if not self.owns(run.id):
                self.check_room()
                self._play(run, replay)
        return run.id

    def _play(self, run: Run, planner: Planner | None, *, even_if_unsolvable: bool = False) -> None:
        def play(driver: Driver, run: Run) -> Run:
            return driver.play(task_of(run.task), run, even_if_unsolvable=even_if_unsolvable, stored=True)

        self.hosting.check_text(run.task.domain, run.task.problem, run.task.phrases)
        start_playing(self.site, self.owner, run, planner, self._save, play)

    def _save(self, run: Run) -> None:
        self.site.runs.save(self.owner, run.id, run, lambda: self.store.save(run, self.owner))

    def _own_run(self, run_id: str) -> Run:
        run = self.run(run_id)
        if not self.owns(run_id):
            raise NotAllowedError("Only its owner can go on with this run. Continue from one of its rounds instead.")
        return run


def _following(replay: ReplayPlanner, run: Run, rounds: int) -> ReplayPlanner:
    """The replay for a fork, which has an answer for every round from the first.

    If the recording begins with the rounds that the fork takes over, it goes on after them. Otherwise its first answer
    is that of the fork's first new round.
    """
    taken, answers = [past.completion for past in run.iterations[:rounds]], list(replay.answers)
    for past in taken:
        if not answers or answers[0].text != past.text:
            break
        del answers[0]
    return replace(replay, answers=[*taken, *answers])
