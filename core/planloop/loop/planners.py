"""How a planner is asked, and the planners that are a model, a function or a person."""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import takewhile

from planloop.errors import InputError, PlanLoopError
from planloop.language import Style
from planloop.loop.conversation import Conversation
from planloop.loop.records import PERSON, Origin, Reply, Run
from planloop.loop.settings import Settings
from planloop.models import Completion, Model, Request, TooLongError, completion_of
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.reading import plan_schema, step_grammar


@dataclass(frozen=True)
class Turn:
    """One question to a planner. `ask` puts as much of the conversation into the request as the planner can take."""

    conversation: Conversation
    request: Request

    @property
    def number(self) -> int:
        return len(self.conversation.rounds) + 1


@dataclass(frozen=True)
class PlanningTurn(Turn):
    """A question whose answer is a plan. `offered` are the legal first steps, where the prompt lists them."""

    task: Task
    run: Run
    max_steps: int
    offered: tuple[Step, ...]

    @property
    def style(self) -> Style:
        return self.run.settings.style


class Planner(ABC):
    """Whatever answers the prompt."""

    origin: Origin
    constrained = False
    """Whether it can only write well-formed steps, the first of them among those offered."""
    context_tokens: int | None = None

    @abstractmethod
    def answer(self, turn: Turn) -> Completion:
        """Raises `NoAnswerError`, `WaitingError`, `ModelError` or `CancelledError` if it has none."""


class NoAnswerError(PlanLoopError):
    """The planner has no more answers, so the run ends with the rounds that it has."""


class WaitingError(PlanLoopError):
    """The answer is still to come from a person."""


def request_of(settings: Settings, number: int, sample: int = 0, *, is_model: bool = True) -> Request:
    """The request for a sample of round `number`, with no messages yet."""
    seed = settings.seed
    # Each round and sample has its own seed, or asking again would give the same answer. Servers take 31 bits.
    if seed is not None or (sample and not is_model):
        seed = ((seed or 0) + 1_000_003 * (number - 1) + 7919 * sample) % 2**31
    return Request(
        (),
        temperature=settings.temperature,
        seed=seed,
        max_tokens=settings.max_tokens,
        reasoning_effort=settings.reasoning_effort,
        extra=settings.extra_parameters,
        silence_seconds=settings.silence_seconds,
    )


def ask(planner: Planner, turn: Turn) -> Reply:
    """The planner's reply. Whenever a server finds the conversation too long, asks again without its oldest round."""
    conversation, forgotten = turn.conversation, 0
    if conversation.rounds and planner.origin.kind == "live":
        # A conversation only grows, so what the last round had to leave out would not fit now.
        attempts = sum(message.role == "assistant" for message in conversation.messages(planner.context_tokens))
        forgotten = min(conversation.rounds[-1].completion.forgotten, max(0, attempts - 1))
    while True:
        messages = conversation.messages(planner.context_tokens, forgotten)
        try:
            completion = planner.answer(replace(turn, request=replace(turn.request, messages=messages)))
        except TooLongError:
            if not any(message.role == "assistant" for message in messages):
                raise
            forgotten += 1
        else:
            completion = replace(completion, forgotten=forgotten) if forgotten else completion
            return Reply(completion, planner.origin, planner.constrained, planner.context_tokens)


class ModelPlanner(Planner):
    """A language model on a server or embedded. One that takes a grammar is held to well-formed steps."""

    def __init__(self, model: Model, *, constrain: bool = True) -> None:
        self._model = model
        self.origin = Origin("live", model.name)
        self.constrained = constrain and model.takes_grammar
        self.context_tokens = model.context_tokens

    def answer(self, turn: Turn) -> Completion:
        if not isinstance(turn, PlanningTurn):
            return self._model.complete(turn.request)
        if turn.run.settings.structured:
            return self._model.complete(replace(turn.request, schema=plan_schema(turn.task)))
        if not self.constrained:
            return self._model.complete(turn.request)
        grammar = step_grammar(turn.task, turn.style, first_steps=turn.offered or None, max_steps=turn.max_steps)
        return self._model.complete(replace(turn.request, grammar=grammar))


class FunctionPlanner(Planner):
    """A caller's own model: a function from chat messages, as OpenAI's protocol writes them, to the answer."""

    def __init__(self, function: Callable[[list[dict[str, str]]], str], name: str = "") -> None:
        self._function = function
        self.origin = Origin("live", name or name_of(function))

    def answer(self, turn: Turn) -> Completion:
        started = time.monotonic()
        text = self._function([{"role": each.role, "content": each.content} for each in turn.request.messages])
        if not isinstance(text, str):
            raise InputError(f"The model {self.origin.name} must return text, and returned a {type(text).__name__}.")
        return completion_of(text, time.monotonic() - started)


def name_of(function: object) -> str:
    """What a run calls a caller's function. Its arguments, which `repr` might show, could hold a key."""
    function = getattr(function, "func", function)
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


class ManualPlanner(Planner):
    """A person's answers so far. When they are used up, the run waits."""

    def __init__(self, answers: Iterable[str] = (), origin: Origin = PERSON) -> None:
        self.origin = origin
        self._answers = list(answers)

    def answer(self, turn: Turn) -> Completion:
        if not self._answers:
            raise WaitingError(f"Round {turn.number} is waiting for an answer.")
        return Completion(self._answers.pop(0))


class ConsolePlanner(ManualPlanner):
    """A person at the terminal, who is shown what is new in the conversation. If the input ends, the run waits."""

    def answer(self, turn: Turn) -> Completion:
        messages = turn.request.messages
        is_follow_up = any(message.role == "assistant" for message in messages)
        for message in messages[-1:] if is_follow_up else messages:
            print(f"\n{message.content}", file=sys.stderr)
        print('\nType or paste the answer, then a line with only ".":', file=sys.stderr)
        text = "".join(takewhile(lambda line: line.strip() != ".", sys.stdin))
        return Completion(text) if text else super().answer(turn)
