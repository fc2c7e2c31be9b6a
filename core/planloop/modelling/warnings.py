"""Warnings that take grounding or a short search: a goal or an action out of reach, and a broken invariant."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import product

from planloop.errors import Diagnostic, InputError
from planloop.grounding import Budget, OutOfTimeError, TooLargeError
from planloop.modelling.balances import Balance, balances
from planloop.modelling.candidates import terms_for
from planloop.modelling.flattening import FlatAction, flatten
from planloop.modelling.no_plan import goal_obstacles, lost_goal
from planloop.modelling.obstacles import BlockedStep, Reach, classical_relaxation
from planloop.modelling.patches import GOAL, PatchSite
from planloop.parsing.tasks import DEFAULT_NAMES
from planloop.planning import (
    Add,
    And,
    Atom,
    Delete,
    Location,
    Not,
    Plan,
    Step,
    Task,
    World,
    is_variable,
    literals,
)
from planloop.search import TaskSearch
from planloop.validation import validate

SECONDS = 1
"""Of nominal work, for each of the two kinds. What is not proved by then is not warned of."""

_MAX_OF_A_KIND = 5
_HANDWRITTEN_ACTIONS = 15


@lru_cache(maxsize=32)
def deep_warnings(task: Task, names: tuple[str, ...] = DEFAULT_NAMES) -> tuple[Diagnostic, ...]:
    """Those that `task.warnings` lacks. `names` are those of the domain's and the problem's files."""
    found: list[tuple[Location | None, str]] = []
    for check in (_impossibilities, _broken_invariants):
        with suppress(OutOfTimeError, TooLargeError, InputError):
            for count, warning in enumerate(check(task, Budget.of_work(SECONDS)), start=1):
                found.append(warning)
                if count == _MAX_OF_A_KIND:
                    break
    return tuple(
        Diagnostic(names[place.file == "problem"], place.line, place.column, "warning", cause)
        for place, cause in found
        if place
    )


def _impossibilities(task: Task, budget: Budget) -> Iterator[tuple[Location | None, str]]:
    reach = Reach(classical_relaxation(task), budget)
    said = any(each.cause.startswith("The goal can never") for each in task.warnings)
    if not said and (why := lost_goal(goal_obstacles(reach))):
        yield task.locations.find(GOAL, why.goals[0]), f"The task has no plan. {why.summary}"
    yield from _dead_actions(task, reach)


def _dead_actions(task: Task, reach: Reach) -> Iterator[tuple[Location | None, str]]:
    """The actions that can never run, less those for which this problem merely has no use, and those that follow."""
    nearest: dict[str, BlockedStep | None] = {}
    for name, action in reach.task.domain.actions.items():
        if not reach.can_run(name):
            attempts = reach.attempts(action, flatten(action)[0], {}, action.parameters)
            nearest[name] = min(attempts, key=reach.distance, default=None)
    suspects = {name: attempt for name, attempt in nearest.items() if attempt and not _is_unused(task, attempt)}
    for name, attempt in suspects.items():
        givers = {each.step.action for _, want in attempt.blockers for each in reach.achievers(want)}
        if (givers - {name}) & nearest.keys() or any(f"'{name}' can never" in each.cause for each in task.warnings):
            continue
        item: Hashable
        if attempt.blockers:
            item, (fact, value) = attempt.blockers[0]
            why = f"{fact if value else Not(fact)}, which never holds"
        else:
            item, pair = ":precondition", reach.rivals(attempt)
            why = f"{pair[0]} and {pair[1]}, which never hold together" if pair else "more than ever holds at once"
        yield task.locations.find(name, item), f"'{name}' can never run. The nearest step, {attempt.step}, needs {why}."


def _is_unused(task: Task, attempt: BlockedStep) -> bool:
    """Whether the action is one of many written out for objects, or lacks a fixed fact that is not just reversed."""
    terms = (
        term for atom, _ in literals(task.domain.actions[attempt.step.action].all_conditions) for term in atom.args
    )
    if len(task.domain.actions) > _HANDWRITTEN_ACTIONS and not all(map(is_variable, terms)):
        return True
    fixed = [fact for _, (fact, _) in attempt.blockers if fact.predicate in task.static_predicates]
    return any(len(set(fact.args)) != 2 or not _only_reversed(task, fact) for fact in fixed)


def _only_reversed(task: Task, fact: Atom) -> bool:
    """Whether the fact's objects stand in this relation only at each other's place."""
    rows = [each.args for each in task.problem.init if each.predicate == fact.predicate]
    return len(rows) > 1 and fact.args[::-1] in rows and {row[0] for row in rows}.isdisjoint(row[-1] for row in rows)


def _broken_invariants(task: Task, budget: Budget) -> Iterator[tuple[Location | None, str]]:
    """An action that alone upsets a count that the others keep, where one more effect would put that right."""
    flats = {name: flatten(action) for name, action in task.domain.actions.items()}
    for name, (plain, *conditional) in () if task.temporal else flats.items():
        others = [flat for key, each in flats.items() if key != name for flat in each]
        for missing in () if conditional else _likely_effects(task, name, plain, others, budget):
            budget.check(1000 * len(flats))
            balance = _restored(task, plain, others, missing)
            if balance and (shown := _witness(task, name, missing, balance, budget)):
                cause = f"'{name}' breaks the invariant that {balance.describe(task)}. {shown}"
                yield task.locations.find(name, ":effect"), f"{cause} Is {missing} missing from its effect?"
                break


def _likely_effects(
    task: Task, name: str, plain: FlatAction, others: Sequence[FlatAction], budget: Budget
) -> Iterator[Add | Delete]:
    """The deletion of a needed fact that is elsewhere traded for one that the action adds; or the add that it lacks
    to be the exact inverse of another."""
    trades = {frozenset((one.predicate, two.predicate)) for each in others for one in each.adds for two in each.deletes}
    for atom in dict.fromkeys(plain.needs):
        partners = (frozenset((atom.predicate, added.predicate)) for added in plain.adds)
        if atom not in plain.adds + plain.deletes and any(len(pair) == 1 or pair in trades for pair in partners):
            yield Delete(atom)
    site = PatchSite(name, variables=task.domain.actions[name].parameters)
    for other in budget.paced(others, each=20):
        lacking = _predicates(other.deletes) - _predicates(plain.adds)
        if lacking.total() == 1 and _predicates(other.adds) == _predicates(plain.deletes):
            (predicate,), wanted = lacking, other.inverse().signature(("adds", "deletes"))
            choices = product(*(terms_for(task, site, slot) for slot in task.domain.predicates[predicate]))
            for atom in budget.paced((Atom(predicate, args) for args in choices), each=50):
                if replace(plain, adds=(*plain.adds, atom)).signature(("adds", "deletes")) == wanted:
                    yield Add(atom)


def _predicates(atoms: Sequence[Atom]) -> Counter[str]:
    return Counter(atom.predicate for atom in atoms)


def _restored(task: Task, plain: FlatAction, others: Sequence[FlatAction], missing: Add | Delete) -> Balance | None:
    """An exact balance that the effect would bring about, for facts that are in none without it."""
    atom, init = missing.atom, task.problem.init
    if isinstance(missing, Add):
        mended, traded = replace(plain, adds=(*plain.adds, atom)), plain.deletes
    else:
        mended, traded = replace(plain, deletes=(*plain.deletes, atom)), plain.adds
    kept = {member for each in balances([plain, *others], init, atom) if each.exact for member in each.members}
    for balance in balances([mended, *others], init, atom):
        fresh = all(member not in kept for member in balance.members if member[0] == atom.predicate)
        if balance.exact and fresh and balance.keys([atom]).keys() & balance.keys(traded).keys():
            return balance
    return None


def _witness(task: Task, name: str, missing: Add | Delete, balance: Balance, budget: Budget) -> str | None:
    """A sentence about a short plan that ends with the action, and leaves a group with two facts or with none."""
    action = task.domain.actions[name]
    shown = Atom("planloop-probed")
    new = [Not(effect.atom) for effect in action.effects if isinstance(effect, Add) and balance.keys([effect.atom])]
    probe = replace(action, name="planloop-probe", precondition=And((action.precondition, *new)), effects=(Add(shown),))
    domain = replace(task.domain, actions={**task.domain.actions, probe.name: probe})
    domain = replace(domain, predicates={**domain.predicates, shown.predicate: ()})
    asked = Task(domain, replace(task.problem, goal=shown, metric=None))
    (found,) = TaskSearch(asked).distances([World(asked).state()], budget.share(0.5), exact=False, witnesses=True)
    if not found.witness:
        return None
    steps = (*found.witness.steps[:-1], Step(name, found.witness[-1].args))
    validation = validate(task, Plan(steps))
    keys = balance.keys([missing.atom.bound(action.bind(steps[-1].args))])
    holding = [str(fact) for fact in validation.states[-1] if balance.keys([fact]).keys() & keys.keys()]
    if not validation.feasible or len(holding) == 1:
        return None
    objects = " and ".join(next(iter(keys)))
    outcome = f"both {holding[0]} and {holding[1]} hold" if holding else f"none holds{objects and f' for {objects}'}"
    return f"After {' '.join(map(str, steps))}, {outcome}."
