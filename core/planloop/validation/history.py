"""What a trace shows over time: when conditions were true, which step supplied each fact, and which states recur."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from planloop.planning import EQUALS, And, Atom, Formula, Not, State, Task, Trace, Watchers, World, conjuncts
from planloop.validation.events import event_of
from planloop.validation.verdict import BrokenInvariant, Validation


def truth_flips(task: Task, trace: Trace, conditions: Sequence[Formula]) -> list[list[int]]:
    """For each ground condition, the states at which its truth changes. It counts as false before state 0.

    [0, 3, 7] means: true at the start, false after step 3, and true again from step 7 on.
    """
    world = World(task, trace.initial)
    flips = [[0] if world.holds(condition) else [] for condition in conditions]
    watchers = Watchers[int]()
    for index, condition in enumerate(conditions):
        watchers.add(index, condition)
    for state, change in enumerate(trace.changes, start=1):
        world.redo(change)
        for index in watchers.affected_by(change):
            was_true = len(flips[index]) % 2 == 1
            if world.holds(conditions[index]) != was_true:
                flips[index].append(state)
    return flips


@dataclass(frozen=True)
class CausalLink:
    """A literal that one step supplies and another needs.

    `producer` is a step, 0 for the problem itself, or None if the literal never held. The goal is `consumer` None.
    A link is broken if it has no producer, or if step `broken_by` made the literal false before it was needed.
    """

    producer: int | None
    literal: Formula
    consumer: int | None
    broken_by: int | None = None


def causal_links(task: Task, validation: Validation) -> tuple[CausalLink, ...]:
    """Links for the changing literals of each step up to the first failure, and of the goal if every step ran."""
    flips: dict[Atom, list[int]] = {}
    links_into = partial(_links_into, task, validation.states.initial, flips)
    found: list[CausalLink] = []
    ran = validation.failures[0].state if validation.failures else validation.ran
    for happening, change in zip(validation.happenings[:ran], validation.states.changes, strict=False):
        found += links_into(event_of(task, validation.plan, happening).condition, happening.step)
        for fact in change.added + change.deleted:
            flips.setdefault(fact, []).append(happening.step or 0)
    if not validation.failures:
        return (*found, *links_into(task.goal, None))
    if isinstance(fault := validation.failures[0].fault, BrokenInvariant):
        return (*found, *links_into(And(tuple(each.condition for each in fault.unmet)), validation.failed_step))
    failing = event_of(task, validation.plan, validation.happenings[ran])
    return (*found, *links_into(failing.condition, validation.failed_step))


def _links_into(
    task: Task, initial: State, flips: Mapping[Atom, list[int]], condition: Formula, consumer: int | None
) -> Iterator[CausalLink]:
    """`flips` has the steps that have changed each fact so far."""
    for literal in conjuncts(condition):
        atom = literal.part if isinstance(literal, Not) else literal
        if not isinstance(atom, Atom) or atom.predicate == EQUALS:
            continue
        history = [0, *flips.get(atom, [])[-2:]]
        flipped = len(flips.get(atom, [])) % 2 == 1
        if ((atom in initial) != flipped) == (atom is literal):
            if atom.predicate not in task.static_predicates:
                yield CausalLink(history[-1], literal, consumer)
        elif len(history) > 1:
            yield CausalLink(history[-2], literal, consumer, broken_by=history[-1])
        else:
            yield CausalLink(None, literal, consumer)


def revisits(task: Task, validation: Validation) -> dict[int, int]:
    """For each state that equals an earlier one but for its counters, the first such state.

    A timed plan has none: the clock and the steps under way are part of where it stands.
    """
    if task.temporal:
        return {}
    # Zobrist hashing keeps the work in proportion to the changes, whatever the size of a state.
    chance = random.Random(0)
    codes = defaultdict[Hashable, int](lambda: chance.getrandbits(128))
    code, first, found = 0, {0: 0}, {}
    for number, change in enumerate(validation.states.changes, start=1):
        for fact in change.added + change.deleted:
            code ^= codes[fact]
        for term, before, after, _ in change.updated:
            if term.function not in task.counters:
                code ^= codes[term, before] ^ codes[term, after]
        if first.setdefault(code, number) != number:
            found[number] = first[code]
    return found
