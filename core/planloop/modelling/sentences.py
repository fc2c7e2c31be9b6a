"""The words for what is found in a task. They come from the catalogue, in the language of the task's phrasebook."""

from collections.abc import Iterable

from planloop.language import language_of
from planloop.planning.task import Task
from planloop.structure import Invariant


def say(task: Task, key: str, /, **values: object) -> str:
    return language_of(task.phrases.language).say(f"modelling.{key}", **values)


def listed(task: Task, items: Iterable[object], joiner: str = "and", most: int = 8) -> str:
    """Such as "a, b and c". Of a long list only the start is given."""
    language = language_of(task.phrases.language)
    return language.listing(language.capped([str(item) for item in items], most), joiner)


def joined(task: Task, sentences: Iterable[str]) -> str:
    return language_of(task.phrases.language).paragraph(sentences)


def describe_invariant(task: Task, invariant: Invariant) -> str:
    """Such as "exactly one of (at ?x _) and (in ?x _) holds for each ?x"."""
    key = tuple(f"?{letter}" for letter in "xyzwvutsrqponmlkjihg"[: len(invariant.parts[0].places)])
    facts = listed(task, (part.atom(key, "_") for part in invariant.parts))
    rule = say(task, "exactly-one", facts=facts, count=len(invariant.parts))
    return say(task, "for-each", rule=rule, variables=listed(task, key)) if key else rule
