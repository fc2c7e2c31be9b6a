"""A formalization is the loop in which a model writes PDDL for a description, and revises it after feedback."""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from planloop.errors import CancelledError, InputError
from planloop.formalizing.checking import check_last, request_to_revise, take_reply
from planloop.formalizing.prompt import conversation_for, language_in
from planloop.formalizing.records import Draft, Formalization, Outcome
from planloop.loop import (
    PLANNERS,
    Driver,
    Origin,
    Planner,
    ReplayPlanner,
    Settings,
    Turn,
    make_settings,
    open_planner,
    origin_of,
    request_of,
    task_of,
)
from planloop.loop.planners import NoAnswerError
from planloop.modelling.comparison import compare
from planloop.models import Completion, Progress, public_url, server_url
from planloop.parsing import check, parse_domain, parse_phrasebook, phrasebook_text
from planloop.parsing.files import normalized
from planloop.paths import app_folder
from planloop.planning.task import LanguageCode, Phrasebook, TaskSource

ROUNDS = 5
"""The rounds that are allowed unless the user says otherwise."""

MAX_DESCRIPTION = 100_000
_OUTCOMES: dict[str, Outcome] = {"has-plan": "solvable", "no-plan": "unsolvable", "unknown": "undecided"}


def settings_for(model: str | Callable[..., str] | None, max_iterations: int | None = None, **choices: Any) -> Settings:
    """Checked settings. Whatever a planner's preset says of plans, a revision needs the earlier rounds."""
    choices.update(max_iterations=ROUNDS if max_iterations is None else max_iterations, history="all")
    return make_settings(model, **choices)


def new_formalization(
    description: str,
    settings: Settings,
    origin: Origin,
    given: TaskSource | None = None,
    reference: TaskSource | None = None,
) -> Formalization:
    """A formalization with no rounds yet. Raises `InputError` for bad input.

    With a `given` task, the model gets its domain and writes only a problem.
    """
    description = normalized(description).strip()
    if not description:
        raise InputError("The description is empty: say what there is, what can be done, and what the goal is.")
    if len(description) > MAX_DESCRIPTION:
        raise InputError(f"A description has at most {MAX_DESCRIPTION:,} characters.")
    if settings.planner in PLANNERS and PLANNERS[settings.planner].is_control:
        raise InputError(f"The planner {settings.planner} writes only steps, so it cannot write PDDL.")
    if settings.base_url:
        settings = replace(settings, base_url=public_url(settings.base_url))
    language = language_in(description)
    return Formalization(
        description=description,
        language=language,
        domain=_given_domain(given) if given else "",
        phrases=_phrases_for(given, language),
        reference=reference,
        settings=settings,
        origin=origin,
    )


def _given_domain(given: TaskSource) -> str:
    """The text of the task's domain, also if the user loaded the two files the other way round."""
    domain = given.problem if not parse_domain(given.domain) and parse_domain(given.problem) else given.domain
    if errors := [each for each in check(TaskSource(domain)) if each.severity == "error"]:
        raise InputError.of(errors)
    return domain


def _phrases_for(given: TaskSource | None, language: LanguageCode) -> str:
    """The given task's phrasebook, if it is in this language, without the names of the other problem's objects."""
    phrases = parse_phrasebook(given.phrases if given else "")
    return phrasebook_text(
        replace(phrases, objects={}) if phrases.language == language else Phrasebook(language=language)
    )


def play(driver: Driver, record: Formalization, *, stored: bool = False) -> Formalization:
    """Asks, checks and tells until the task has a plan, the rounds run out, or a person's answer is needed."""
    record = replace(record, outcome="running", message="", same=None, comparison="", accepted=False)
    return driver.drive(_states(driver, record), record if stored else None)


def _states(driver: Driver, record: Formalization) -> Iterator[Formalization]:
    """Plays the rounds, and yields the record whenever it should be saved."""
    if not record.iterations:
        driver.prepare()
    while True:
        if record.iterations and record.iterations[-1].status == "unchecked":
            with driver.searching():
                record = _with_last(record, check_last(record))
        yield record
        is_settled = bool(record.iterations) and record.iterations[-1].feedback is None
        if is_settled or len(record.iterations) >= record.settings.max_iterations:
            break
        if driver.cancel.is_set():
            raise CancelledError
        try:
            reply = driver.ask(Turn(conversation_for(record), request_of(record.settings, len(record.iterations) + 1)))
        except NoAnswerError as error:
            record = replace(record, message=str(error))
            break
        record = replace(record, origin=reply.origin, iterations=(*record.iterations, take_reply(record, reply)))
        # The reply has been paid for, so it is saved before anything is searched.
        yield record
    yield _concluded(driver, record)


def _concluded(driver: Driver, record: Formalization) -> Formalization:
    """The record with its outcome. The reference is compared only now, so the model can learn nothing of it."""
    record = replace(record, outcome=_OUTCOMES.get(record.result.status if record.result else "", "unfinished"))
    if record.reference is None or record.task is None:
        return record
    with driver.searching():
        found = compare(record.task, task_of(record.reference), cancel=driver.cancel, repeatable=True)
    steps = " ".join(step.line for step in found.witness or ())
    record = replace(record, same=found.same, comparison=f"{found.summary}\n{steps}".strip())
    if record.outcome == "solvable" and found.same is not None:
        return replace(record, outcome="same-as-reference" if found.same else "differs-from-reference")
    return record


def with_objection(record: Formalization, words: str, step: int | None = None) -> Formalization:
    """Makes the user's objection the next round's feedback. `step`, from 1, is one that should not be possible."""
    last, words = record.iterations[-1], words.strip()
    plan = record.result.plan if record.result else ()
    if not words and step is None:
        raise InputError("Say what is wrong, or pick a step that should not be possible.")
    if step is not None and not 1 <= step <= len(plan):
        raise InputError(f"The plan has no step {step}.")
    lines = [record.say("objection")]
    if plan:
        lines += [record.say("plan-shown"), *(f"{number}. {each.line}" for number, each in enumerate(plan, start=1))]
    if step is not None:
        lines.append(record.say("should-fail", number=step, step=plan[step - 1]))
    if words:
        lines.append(record.say("in-their-words", words=words))
    # If the rounds ran out, the last one's own feedback has not been sent yet.
    feedback = "\n".join([*lines, last.feedback or request_to_revise(record)])
    objected = replace(last, feedback=feedback, objection=words, forbidden=plan[: step or 0])
    return _with_last(record, objected)


def _with_last(record: Formalization, draft: Draft) -> Formalization:
    return replace(record, iterations=(*record.iterations[:-1], draft))


def formalize(
    description: str,
    settings: Settings,
    save: Callable[[Formalization], None],
    *,
    given: TaskSource | None = None,
    reference: TaskSource | None = None,
    planner: Planner | None = None,
    api_key_env: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_wait: Callable[[str], None] | None = None,
) -> Formalization:
    """Plays a new formalization for the library or the command, which take keys from the environment.

    Without a `planner`, the one that the settings name is opened.
    """
    if settings.planner == "openai":
        settings = replace(settings, base_url=server_url(settings.base_url, api_key_env))

    def open_it() -> Planner:
        return planner or open_planner(settings, api_key_env=api_key_env, on_progress=on_progress)

    record = new_formalization(
        description, settings, planner.origin if planner else origin_of(settings), given, reference
    )
    return play(Driver(open_it, save, on_wait=on_wait), record)


@cache
def example_formalization() -> Formalization:
    """The bundled example. Only what its user and its planner write is stored: the real loop does the rest."""
    entry = tomllib.loads((app_folder() / "assets/formalizing/example.toml").read_text("utf-8"))
    planner = ReplayPlanner([Completion(reply) for reply in entry["replies"]], Origin("written"))
    record = formalize(entry["description"], Settings("replay", max_iterations=ROUNDS), lambda _: None, planner=planner)
    objected = with_objection(replace(record, title=entry["title"]), **entry["objection"])
    return play(Driver(lambda: planner), objected)
