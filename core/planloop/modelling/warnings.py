"""Warnings about the meaning of a whole task: an odd initial state, what is out of reach, and a broken invariant."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, islice
from typing import TypeAlias

from planloop.budget import Budget, OutOfTimeError, TooLargeError
from planloop.errors import Diagnostic, InputError
from planloop.modelling.candidates import effect_patches
from planloop.modelling.initial import clashing_goals, empty_groups, groups_at_start, holds_at_start, one_way_facts
from planloop.modelling.no_plan import describe_gap, describe_need, explain_unreachable_goal, obstacles_of
from planloop.modelling.obstacles import Obstacles
from planloop.modelling.patches import GOAL, INIT, Patch, PatchSite, atom_of
from planloop.modelling.reach import ANY, OF_TYPE, Attempt
from planloop.modelling.sentences import describe_invariant, joined, listed, say
from planloop.parsing.lint import ruled_out
from planloop.parsing.tasks import DEFAULT_NAMES
from planloop.planning.effects import Add, Delete
from planloop.planning.formulas import And, Atom, Exists, Not, is_variable
from planloop.planning.locations import Location
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.search import TaskSearch
from planloop.structure import Invariant, Schema, conserved, structure_of
from planloop.validation import validate

SECONDS = 1
"""Of nominal work, for each of the two kinds. What is not proved by then is not warned of."""

_Warning: TypeAlias = tuple[Location | None, str]
_MAX_OF_A_KIND = 5
_HANDWRITTEN_ACTIONS = 15


@lru_cache(maxsize=32)
def deep_warnings(task: Task, names: tuple[str, ...] = DEFAULT_NAMES, *, reason: bool = True) -> tuple[Diagnostic, ...]:
    """Those that `task.warnings` lacks. `names` are those of the domain's and the problem's files.

    With `reason`, they include why there is no plan, where that is quickly proved.
    """
    found: list[_Warning] = []
    obstacles = obstacles_of(task, SECONDS)
    checks = [_odd_start(task), _broken_invariants(task, Budget.of_work(SECONDS))]
    if obstacles:
        said = ruled_out(task)
        checks.append(_dead_actions(obstacles, said))
        if reason and GOAL not in said and (why := explain_unreachable_goal(task, SECONDS)):
            place = task.locations.find(GOAL, why.goals[0]) or task.locations.find(GOAL)
            found.append((place, joined(task, [say(task, "no-plan"), why.summary])))
    for check in checks:
        with suppress(OutOfTimeError, TooLargeError, InputError):
            found += islice(check, _MAX_OF_A_KIND)
    return tuple(
        Diagnostic(names[place.file == "problem"], place.line, place.column, "warning", cause)
        for place, cause in found
        if place
    )


def _odd_start(task: Task) -> Iterator[_Warning]:
    find = task.locations.find
    for _, groups in groupby(empty_groups(task), key=lambda group: group[0]):
        yield find(INIT), say(task, "empty", fault=describe_gap(task, list(groups)))
    yield from crowded_starts(task)
    for fact in one_way_facts(task):
        back = Atom(fact.predicate, fact.args[::-1])
        yield find(INIT, fact), say(task, "one-way", fact=fact, predicate=fact.predicate, reverse=back)
    # The reason for no plan names the first pair.
    for one, other in clashing_goals(task.goal, task)[1:]:
        yield find(GOAL, other), say(task, "goals-clash", one=one, other=other)


def crowded_starts(task: Task) -> Iterator[_Warning]:
    """Warns of each group of which :init has several facts, such as two places for one truck."""
    for (invariant, _), facts in groups_at_start(task).items():
        if len(facts) > 1:
            rule = describe_invariant(task, invariant)
            yield task.locations.find(INIT, facts[-1]), say(task, "crowded", facts=listed(task, facts), invariant=rule)


def _dead_actions(obstacles: Obstacles, said: set[str]) -> Iterator[_Warning]:
    """Warns of the actions that can never run, other than those of which that has been `said`.

    It leaves out one for which this problem merely has no use, and one that only waits for another dead action.
    """
    task, reach = obstacles.task, obstacles.reach
    dead = [schema for name, schema in structure_of(reach.relaxed).schemas.items() if not reach.can_run(name)]
    for schema in dead:
        nearest = obstacles.likeliest(reach.attempts(schema, {}))
        if schema.name in said or not nearest or not nearest[0].blockers or _is_unused(task, schema, nearest[0]):
            continue
        step, blockers = nearest[0].step, nearest[0].blockers
        givers = {
            each.owner for blocker in blockers if not blocker.need.beside for each in reach.achievers(blocker.need)
        }
        if givers.isdisjoint(other.name for other in dead if other is not schema):
            key = "dead-pair" if blockers[0].need.beside else "dead"
            cause = say(task, key, action=schema.name, step=step, need=describe_need(task, blockers[0]))
            yield task.locations.find(schema.name, blockers[0].written) or task.locations.find(schema.name), cause


def _is_unused(task: Task, schema: Schema, attempt: Attempt) -> bool:
    """Whether the action is dead only because this problem does not call for it, which is no slip.

    That is so if it is one of many that name their objects, or if it lacks an object or a static fact. The exception is
    a relation that :init has the wrong way round throughout, as (in-city city1 airport1).
    """
    terms = (term for atom in schema.atoms for term in atom.args)
    if len(task.domain.actions) > _HANDWRITTEN_ACTIONS and not all(map(is_variable, terms)):
        return True
    for fact in (blocker.need.fact for blocker in attempt.blockers):
        if fact.predicate == OF_TYPE or fact.predicate in task.static_predicates:
            rows = [each.args for each in structure_of(task).initial.get(fact.predicate, ())]
            one_way = len(rows) > 1 and {row[0] for row in rows}.isdisjoint(row[-1] for row in rows)
            if not (one_way and fact.args[::-1] in rows):
                return True
    return False


def _broken_invariants(task: Task, budget: Budget) -> Iterator[_Warning]:
    """Warns of an action that breaks an invariant which the others keep, where one more effect would restore it.

    An example is a `drive` that adds the truck's new place and does not delete the old one.
    """
    kept = {part[:2] for invariant in conserved(task) for part in invariant.parts}
    for name, schema in structure_of(task).schemas.items():
        if task.temporal or schema.conditional:
            continue
        for patch in budget.paced(_likely_effects(task, schema, budget), 1, each=5000):
            atom = atom_of(patch.new) or Atom("")
            traded = schema.deletes if isinstance(patch.new, Add) else schema.adds
            restored = (
                invariant
                for invariant in conserved(patch.applied(task), atom.predicate)
                if holds_at_start(task, invariant)
                and invariant.key(atom) in map(invariant.key, traded)
                and all(part[:2] not in kept for part in invariant.parts if part.predicate == atom.predicate)
            )
            if (invariant := next(restored, None)) and (shown := _witness(task, schema, atom, invariant, budget)):
                rule = describe_invariant(task, invariant)
                cause = say(task, "breaks", action=name, invariant=rule, shown=shown, effect=patch.new)
                yield task.locations.find(name, ":effect"), cause
                break


def _likely_effects(task: Task, schema: Schema, budget: Budget) -> Iterator[Patch]:
    """The effects that the action may have forgotten, judging by the other actions.

    One kind deletes a precondition that is usually given up for what the action adds. The other adds the one fact that
    it lacks to be the inverse of another action.
    """
    others = [part for part in budget.paced(structure_of(task).parts, each=20) if part.name != schema.name]
    trades = {frozenset((one.predicate, two.predicate)) for each in others for one in each.adds for two in each.deletes}
    for atom in dict.fromkeys(schema.needs):
        partners = (frozenset((atom.predicate, added.predicate)) for added in schema.adds)
        if atom not in schema.adds + schema.deletes and any(len(pair) == 1 or pair in trades for pair in partners):
            yield Patch("missing-delete", PatchSite(schema.name, "effects"), None, Delete(atom))
    for other in others:
        lacking = list((_predicates(other.deletes) - _predicates(schema.adds)).elements())
        if len(lacking) == 1 and _predicates(other.adds) == _predicates(schema.deletes):
            want = Atom(lacking[0], (ANY,) * len(task.domain.predicates[lacking[0]])), True
            yield from (each for each in effect_patches(task, want, {schema.name: [{}]}) if each.kind == "missing-add")


def _predicates(atoms: Sequence[Atom]) -> Counter[str]:
    return Counter(atom.predicate for atom in atoms)


def _witness(task: Task, schema: Schema, missing: Atom, invariant: Invariant, budget: Budget) -> str | None:
    """A sentence about a short plan that ends with the action, and leaves a group with two facts or with none."""
    action = schema.action
    can_run = And((action.precondition, *(Not(atom) for atom in schema.adds if invariant.key(atom) is not None)))
    asked = replace(task, problem=replace(task.problem, goal=Exists(action.parameters, can_run), metric=None))
    way = TaskSearch(asked).from_start(budget.share(0.5), exact=False).witness
    if way is None:
        return None
    match = next(World(asked, validate(asked, way).states[-1]).matches(action.parameters, can_run))
    steps = (*way, Step(action.name, tuple(match[each.name] for each in action.parameters)))
    validation, key = validate(task, Plan(steps)), invariant.key(missing.bound(match))
    before, after = ([fact for fact in validation.states[at] if invariant.key(fact) == key] for at in (0, -1))
    if not validation.feasible or len(before) != 1 or len(after) == 1:
        return None
    plan = " ".join(map(str, steps))
    if after:
        return say(task, "then-both", steps=plan, one=after[0], other=after[1])
    return say(task, "then-none-for" if key else "then-none", steps=plan, names=listed(task, key or ()))
