"""The reason for no plan as a chain of clauses: the goal needs this, which takes that step, which needs …"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal

from planloop.modelling.initial import Group
from planloop.modelling.obstacles import Obstacles
from planloop.modelling.patches import GOAL, INIT, OBJECTS
from planloop.modelling.reach import ANY, OF_TYPE, RULE, Attempt, Blocker, Need
from planloop.modelling.sentences import describe_invariant, listed, say
from planloop.planning import EQUALS, Parameter, Task
from planloop.search.abstractions import defeats_itself
from planloop.structure import structure_of

_FIRST_LINKS, _LAST_LINKS = 3, 3
"""Of a long chain, only the two ends are told."""


@dataclass(frozen=True)
class ChainLink:
    """A clause of the explanation, and the line that it is about, if any."""

    text: str
    file: Literal["domain", "problem"] | None = None
    line: int | None = None


def link(task: Task, text: str, owner: str, item: Hashable = None) -> ChainLink:
    """A clause, with the line of the item; or, if that is not found, the line of its action or section."""
    place = task.locations.find(owner, item.name if isinstance(item, Parameter) else item) or task.locations.find(owner)
    return ChainLink(text, place.file, place.line) if place else ChainLink(text)


def chain(obstacles: Obstacles) -> tuple[ChainLink, ...]:
    """From the goal, through the attempts with the least in their way, to a root or round a circle."""
    links = list(_links(obstacles))
    if len(links) > _FIRST_LINKS + _LAST_LINKS + 1:
        left_out = len(links) - _FIRST_LINKS - _LAST_LINKS
        links[_FIRST_LINKS:-_LAST_LINKS] = [ChainLink(say(obstacles.task, "and-so-on", count=left_out))]
    return tuple(links)


def _links(obstacles: Obstacles) -> Iterator[ChainLink]:
    task, attempt = obstacles.task, obstacles.best(None)
    seen: list[Need] = []
    while True:
        opening = _opening(obstacles, attempt, seen[-1] if seen else None)
        if not attempt.blockers:
            lost = attempt.owner != RULE and defeats_itself(task, task.domain.actions[attempt.owner])
            ending = say(task, "defeats-itself", fact=lost) if lost else say(task, "never-gives")
            yield link(task, opening + ending, attempt.owner, lost or ":precondition")
            return
        blocker = min(attempt.blockers, key=lambda each: _precedence(obstacles, each.need))
        need = blocker.need
        if need.fact.predicate == OF_TYPE:
            yield from _wrong_type(obstacles, opening, attempt, blocker)
            return
        key = "goal-needs" if attempt.owner == GOAL else "circle" if need in seen else "needs"
        yield link(task, opening + say(task, key, need=describe_need(task, blocker)), attempt.owner, blocker.written)
        if need in seen:
            if relation := next(filter(None, map(obstacles.relation_to_extend, seen[seen.index(need) :])), None):
                yield link(task, say(task, "way-in", predicate=relation), INIT)
            return
        if group := obstacles.empty_group(need):
            yield link(task, say(task, "starts-empty", fault=describe_gap(task, [group])), INIT)
            return
        if _ends_here(obstacles, need):
            yield _root(obstacles, need)
            return
        seen.append(need)
        attempt = obstacles.best(need, seen)


def _precedence(obstacles: Obstacles, need: Need) -> tuple[bool, bool, float]:
    """Of several blockers, a wrong type is told first, and then whatever ends the chain soonest."""
    return need.fact.predicate != OF_TYPE, not obstacles.is_root(need), obstacles.cost(need)


def _ends_here(obstacles: Obstacles, need: Need) -> bool:
    """Two facts that never hold together are a reason in themselves, unless a missing fact is found behind them."""
    unexplained = need.beside is not None and not obstacles.is_explained(need)
    return obstacles.is_root(need) or need not in obstacles.attempts or unexplained


def _opening(obstacles: Obstacles, attempt: Attempt, need: Need | None) -> str:
    """The words that introduce the attempt as the way to meet the need. The goal has none."""
    if need is None:
        return ""
    vague = any(ANY in each.need.fact.args or each.need.fact.predicate == OF_TYPE for each in attempt.blockers)
    key = "by-action" if vague else "by-step" if len(obstacles.attempts[need]) == 1 else "by-some-step"
    if attempt.owner == RULE or need.beside:
        key = "by-rule" if attempt.owner == RULE else "pair-by-action" if vague else "pair-by-step"
    elif obstacles.is_for_other_types(need):
        key = "by-none"
    return say(obstacles.task, key, step=attempt.step, action=attempt.owner)


def describe_need(task: Task, blocker: Blocker) -> str:
    need = blocker.need
    if need.beside:
        return say(task, "both", one=need.fact, other=need.beside)
    if ANY in need.fact.args:
        return say(task, "some-fact", fact=str(need.fact).replace(ANY, "_"))
    return say(task, "or-else", fact=need.literal) if blocker.optional else str(need.literal)


def describe_gap(task: Task, groups: list[Group]) -> str:
    """That :init has no fact in these groups of one invariant."""
    names = listed(task, (name for _, key in groups for name in key))
    return say(task, "gap-for" if names else "gap", invariant=describe_invariant(task, groups[0][0]), names=names)


def _root(obstacles: Obstacles, need: Need) -> ChainLink:
    """The last clause of the chain: why nothing meets the need."""
    task, (fact, value, beside) = obstacles.task, need
    alike = structure_of(obstacles.reach.relaxed).initial.get(fact.predicate, [])
    if beside or not obstacles.is_root(need):
        return ChainLink(say(task, "never-together" if beside else "never-holds"))
    if fact.predicate == EQUALS or fact.predicate in task.derived_predicates:
        key = "is-false" if fact.predicate == EQUALS else "never-derived"
    elif not value:
        key = "never-deleted"
    elif fact.args and not alike and fact.predicate in obstacles.reach.never_added:
        key = "no-facts"
    elif ANY in fact.args:
        key = "none-fits" if obstacles.init_has_match(fact) else "none-such"
    else:
        key = "never-added"
    return link(task, say(task, key, fact=fact, predicate=fact.predicate), INIT)


def _wrong_type(obstacles: Obstacles, opening: str, attempt: Attempt, blocker: Blocker) -> Iterator[ChainLink]:
    task, wanted, suspects = obstacles.task, blocker.need.fact.args[1:], obstacles.mistyped(blocker.need)
    kind = listed(task, wanted, "or")
    yield link(task, opening + say(task, "needs-type", type=kind), attempt.owner, blocker.written)
    declared = listed(task, dict.fromkeys(each for suspect in suspects for each in task.objects[suspect]), "or")
    key = "declared-as" if task.objects_of(wanted) else "none-but-declared-as"
    text = say(
        task,
        key if suspects else "no-object",
        type=kind,
        names=listed(task, suspects),
        declared=declared,
        count=len(suspects),
    )
    yield link(task, text, OBJECTS, suspects[0] if suspects else None)
