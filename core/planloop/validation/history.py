"""What a trace shows over time: when conditions were true, which step supplied each fact, and which states recur."""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from planloop.planning.formulas import EQUALS, And, Atom, Formula, Not, conjuncts, negate
from planloop.planning.plan import Happening
from planloop.planning.state import Trace, Watchers
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation.interference import event_of
from planloop.validation.verdict import BrokenInvariant, Validation


def truth_flips(task: Task, trace: Trace, conditions: Sequence[Formula]) -> list[list[int]]:
    """For each ground condition, the states at which its truth changes. It counts as false before state 0.

    [0, 3, 7] means: true at the start, false after step 3, and true again from step 7 on.
    """
    world = World(task, trace.initial)
    flips = [[0] if world.satisfies(condition) else [] for condition in conditions]
    watchers = Watchers[int]()
    for index, condition in enumerate(conditions):
        watchers.add(index, condition)
    for state, change in enumerate(trace.changes, start=1):
        world.redo(change)
        for index in watchers.affected_by(change):
            was_true = len(flips[index]) % 2 == 1
            if world.satisfies(conditions[index]) != was_true:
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
    initial, links = validation.states.initial, list[CausalLink]()
    made_by: dict[Formula, int] = {}
    broken_by: dict[Formula, int] = {}

    def link(condition: Formula, consumer: int | None) -> None:
        for literal in conjuncts(condition):
            atom = literal.part if isinstance(literal, Not) else literal
            if isinstance(atom, Atom) and atom.predicate != EQUALS:
                held_at_first = (atom in initial) == (atom is literal)
                if not (held_at_first and atom.predicate in task.static_predicates):
                    producer = made_by.get(literal, 0 if held_at_first else None)
                    links.append(CausalLink(producer, literal, consumer, broken_by.get(literal)))

    def condition_of(happening: Happening) -> Formula:
        event = event_of(task, validation.plan, happening)
        return event.ground(event.condition)

    ran = validation.failures[0].state if validation.failures else validation.ran
    for happening, change in zip(validation.happenings[:ran], validation.states.changes, strict=False):
        link(condition_of(happening), happening.step)
        made_true: list[Formula] = [*change.added, *map(Not, change.deleted)]
        for literal in made_true:
            made_by[literal] = broken_by[negate(literal)] = happening.step or 0
            broken_by.pop(literal, None)
    if not validation.failures:
        link(task.goal, None)
    elif isinstance(fault := validation.failures[0].fault, BrokenInvariant):
        link(And(tuple(each.condition for each in fault.unmet)), validation.failed_step)
    else:
        link(condition_of(validation.happenings[ran]), validation.failed_step)
    return tuple(links)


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
