"""The reason for no plan as a chain of clauses: the goal needs this, which takes that step, which needs …"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal

from planloop.modelling.initial import Group, empty_groups
from planloop.modelling.obstacles import Obstacles
from planloop.modelling.patches import GOAL, INIT, OBJECTS
from planloop.modelling.reach import ANY, OF_TYPE, RULE, Attempt, Blocker, Need
from planloop.modelling.sentences import describe_invariant, listed, say
from planloop.planning import Atom, Parameter, Task, supertypes
from planloop.search.abstractions import defeats_itself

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


def describe_chain(obstacles: Obstacles) -> list[ChainLink]:
    """From the goal, through the attempts with the least in their way, to an ending or round a circle."""
    links = list(_links(obstacles))
    if (left_out := len(links) - _FIRST_LINKS - _LAST_LINKS) > 1:
        links[_FIRST_LINKS:-_LAST_LINKS] = [ChainLink(say(obstacles.task, "and-so-on", count=left_out))]
    return links


def _links(obstacles: Obstacles) -> Iterator[ChainLink]:
    task, attempt, opening = obstacles.task, obstacles.best(None), ""
    seen: list[Need] = []

    def precedence(blocker: Blocker) -> tuple[bool, bool, float]:
        """Of several blockers, a wrong type is told first, and then whatever ends the chain soonest."""
        return blocker.need.fact.predicate != OF_TYPE, not obstacles.ending(blocker.need), obstacles.cost(blocker.need)

    while attempt.blockers:
        blocker = min(attempt.blockers, key=precedence)
        need = blocker.need
        key = "goal-needs" if attempt.owner == GOAL else "circle" if need in seen else "needs"
        yield link(task, opening + say(task, key, need=describe_need(task, blocker)), attempt.owner, blocker.written)
        if need in seen:
            if relation := next(filter(None, map(obstacles.relation_to_extend, seen[seen.index(need) :])), None):
                yield link(task, say(task, "way-in", predicate=relation), INIT)
            return
        if not obstacles.leads_on(need):
            yield _last_link(obstacles, need)
            return
        seen.append(need)
        attempt = obstacles.best(need, seen)
        opening = _opening(obstacles, attempt, need)
    lost = attempt.owner != RULE and defeats_itself(task, task.domain.actions[attempt.owner])
    words = say(task, "defeats-itself" if lost else "never-gives", fact=lost)
    yield link(task, opening + words, attempt.owner, lost or ":precondition")


def _opening(obstacles: Obstacles, attempt: Attempt, need: Need) -> str:
    """The words that introduce the attempt as the way to meet the need."""
    vague = any(ANY in each.need.fact.args or each.need.fact.predicate == OF_TYPE for each in attempt.blockers)
    key = "by-action" if vague else "by-step" if len(obstacles.attempts[need]) == 1 else "by-some-step"
    if attempt.owner == RULE or need.beside:
        key = "by-rule" if attempt.owner == RULE else "pair-by-action" if vague else "pair-by-step"
    elif obstacles.is_for_other_types(need):
        key = "by-none"
    return say(obstacles.task, key, step=attempt.step, action=attempt.owner)


def _last_link(obstacles: Obstacles, need: Need) -> ChainLink:
    """Why nothing meets the need."""
    task, fact, ending = obstacles.task, need.fact, obstacles.ending(need)
    if need.beside or ending is None:
        return ChainLink(say(task, "never-together" if need.beside else "never-holds"))
    if ending.key == "wrong-type":
        names, wanted = mistyped(task, fact), fact.args[1:]
        key = "no-object" if not names else "declared-as" if task.objects_of(wanted) else "none-but-declared-as"
        declared = listed(task, dict.fromkeys(kind for name in names for kind in task.objects[name]), "or")
        values = {"type": listed(task, wanted, "or"), "names": listed(task, names), "declared": declared}
        return link(task, say(task, key, count=len(names), **values), OBJECTS, names[0] if names else None)
    groups = [(invariant, key) for invariant, key in empty_groups(task) if invariant.key(fact) == key]
    gap = describe_gap(task, groups[:1]) if groups else ""
    return link(task, say(task, ending.key, fact=fact, predicate=fact.predicate, fault=gap), INIT)


def mistyped(task: Task, need: Atom) -> list[str]:
    """The objects that may have been meant to be of the needed type. Those that are named after it come first."""
    name, *wanted = need.args
    if name != ANY:
        return [name]
    above = supertypes(task.domain, wanted) - {*wanted}
    found = [each for each, types in task.objects.items() if above.issuperset(types)]
    return sorted(found, key=lambda each: wanted[0] not in each)


def describe_need(task: Task, blocker: Blocker) -> str:
    need = blocker.need
    if need.beside:
        return say(task, "both", one=need.fact, other=need.beside)
    if need.fact.predicate == OF_TYPE:
        return say(task, "some-object", type=listed(task, need.fact.args[1:], "or"))
    if ANY in need.fact.args:
        return say(task, "some-fact", fact=str(need.fact).replace(ANY, "_"))
    return say(task, "or-else", fact=need.literal) if blocker.optional else str(need.literal)


def describe_gap(task: Task, groups: list[Group]) -> str:
    """That :init has no fact in these groups of one invariant."""
    names = listed(task, (name for _, key in groups for name in key))
    return say(task, "gap-for" if names else "gap", invariant=describe_invariant(task, groups[0][0]), names=names)
