"""The messages of a round: the prompt, then earlier attempts and their feedback in time order."""

from collections.abc import Sequence
from dataclasses import dataclass

from planloop.language import build_prompt
from planloop.loop.records import Exchange, Run
from planloop.loop.settings import History
from planloop.models import Message
from planloop.planning.task import Task

DEFAULT_BUDGET = 200_000
"""Characters of conversation where the model's context is unknown."""

_CHARACTERS_PER_TOKEN = 2.5
"""On the low side, as PDDL splits into short tokens."""
_TOKENS_FOR_ANSWER = 1024


@dataclass(frozen=True)
class Conversation:
    """All that has been said so far. `system` states the task and is never dropped; `request` asks for an answer."""

    system: str
    request: str
    rounds: Sequence[Exchange] = ()
    history: History = "all"

    def messages(self, context_tokens: int | None = None, forgotten: int = 0) -> tuple[Message, ...]:
        """The messages to send. The oldest attempts are left out until the rest fit, and then `forgotten` more."""
        system, request = Message("system", self.system), Message("user", self.request)
        feedback = self.rounds[-1].feedback if self.rounds else None
        if not feedback:
            return system, request
        attempts = self._attempts(context_tokens)[2 * forgotten :]
        return (system, request, *attempts) if attempts else (system, Message("user", f"{self.request}\n\n{feedback}"))

    def _attempts(self, context_tokens: int | None) -> list[Message]:
        """Each remembered answer with its feedback, as far as they fit."""
        room: float = DEFAULT_BUDGET
        if context_tokens is not None:
            room = (context_tokens - _TOKENS_FOR_ANSWER) * _CHARACTERS_PER_TOKEN
        room -= len(self.system) + len(self.request)
        messages: list[Message] = []
        remembered = {"none": (), "last": self.rounds[-1:], "all": self.rounds}[self.history]
        for past in reversed(remembered):
            if not past.feedback:
                continue
            # Some servers refuse a message with no content.
            answer = past.completion.text if past.completion.text.strip() else "(no answer)"
            room -= len(answer) + len(past.feedback)
            if room < 0:
                break
            messages[:0] = [Message("assistant", answer), Message("user", past.feedback)]
        return messages


def conversation_of(task: Task, run: Run) -> Conversation:
    """What the run's next round is asked."""
    settings = run.settings
    prompt = build_prompt(task, settings.style, settings.template, settings.example)
    return Conversation(prompt.system, prompt.request, run.iterations, settings.history)
