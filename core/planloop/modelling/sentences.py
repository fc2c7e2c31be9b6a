"""The words for what is found in a task. They come from the catalogue, in the language of the task's phrasebook."""

from collections.abc import Iterable, Sequence

from planloop.language import language_of
from planloop.modelling.patches import EFFECT_PARTS, GOAL, PARAMETERS, TIMES, Change, Patch, PatchSite, Rewrite
from planloop.planning import Task, When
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


def describe_change(task: Task, change: Change, patches: Sequence[Patch]) -> str:
    """An instruction, without its full stop, for those of the change's patches that are made in one place."""
    first, last = patches[0], patches[-1]
    if change.kind == "wrong-time":
        times = {"old": TIMES[first.site.part], "new": TIMES[last.site.part]}
        return say(task, "move", literal=first.old, action=first.site.owner, **times)
    if isinstance(change, Rewrite) and change.variables:
        return say(task, "exchange", variables=listed(task, change.variables), action=first.site.owner)
    old, new = listed(task, (each.old for each in patches)), listed(task, (each.new for each in patches))
    key = "add" if first.old is None else "remove" if first.new is None else "change"
    return say(task, key, old=old, new=new, where=_describe_site(task, first.site))


def _describe_site(task: Task, site: PatchSite) -> str:
    if site.owner not in task.domain.actions:
        return say(task, "the-goal") if site.owner == GOAL else site.owner
    if site.part == PARAMETERS:
        return say(task, "the-parameters", action=site.owner)
    timed = "timed-" if task.domain.actions[site.owner].durative else ""
    part = "effect" if site.part in EFFECT_PARTS else "precondition"
    where = say(task, f"the-{timed}{part}", action=site.owner, time=TIMES[site.part])
    if site.within is None:
        return where
    return say(task, "within", keyword="when" if isinstance(site.within, When) else "forall", where=where)
