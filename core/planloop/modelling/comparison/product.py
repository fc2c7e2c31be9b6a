"""The product of two tasks without time: it takes each step in both at once, and its goal is that they disagree.

So a plan for the product is a witness of a difference, and a proof that it has none shows that there is no difference.
Only the predicates that the two may treat differently get a second copy, for the reference.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from planloop.modelling.comparison.parts import Role, SideBySide
from planloop.modelling.comparison.renaming import Renaming, Symbol, signatures
from planloop.planning.domain import LEAST_COST, Action, Domain, Problem
from planloop.planning.effects import Add, IncreaseCost
from planloop.planning.expressions import TOTAL_COST
from planloop.planning.formulas import ROOT_TYPE, And, Atom, Not, Parameter
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.search.abstractions import with_dependents

DISAGREE = Atom("planloop-disagree")
EFFECTS_DIFFERED = Atom("planloop-parted")
"""A step has run whose effects are not the same in the two tasks."""

_Forms: TypeAlias = defaultdict[tuple[str, Role], list[Any]]
"""The forms of a task's parts, by their owner and role."""


def has_product(task: Task) -> bool:
    """Whether an exact product can be made: there is no time, and nothing reads total-cost, which the product sets."""
    return not task.temporal and TOTAL_COST not in task.functions_read


def treated_differently(both: SideBySide) -> set[str]:
    """The predicates and functions that the two give, change or derive differently, and all that depend on them."""
    giving = (part for part in both.differing if part.role in ("init", "rule", "effect"))
    found = {part.subject[0] for part in giving if part.owner not in both.unlike_actions}
    # One name with two numbers of arguments is two predicates.
    ours, theirs = map(signatures, both.tasks)
    unlike = (symbol for symbol in ours if len(ours[symbol]) != len(theirs.get(symbol, ours[symbol])))
    found |= {symbol.name for symbol in unlike if symbol.kind != "action"}
    while (wider := with_dependents(both.task, with_dependents(both.reference, found))) != found:
        found = wider
    return found


def product_of(both: SideBySide) -> Task:
    """Each extent is a type in it, for quantified variables, and also a static predicate, for parameters."""
    doubled = treated_differently(both)
    symbols = (Symbol(kind, name) for name in doubled for kind in ("predicate", "function"))
    copy = Renaming({symbol: f"reference-{symbol.name}" for symbol in symbols})
    ours: _Forms = defaultdict(list)
    theirs: _Forms = defaultdict(list)
    for part in both.ours:
        if part.role not in ("effect", "init") or part.subject[0] != TOTAL_COST:
            ours[part.owner, part.role].append(part.form)
    for part in both.theirs:
        if part.role not in ("effect", "init", "rule") or part.subject[0] in doubled - {TOTAL_COST}:
            theirs[part.owner, part.role].append(copy.rewrite(part.form, {}))

    def declared(kind: str) -> dict[str, tuple[Parameter, ...]]:
        return {
            renaming.name(symbol): tuple(Parameter(f"?v{place}") for place in range(len(parameters)))
            for task, renaming in ((both.reference, copy), (both.task, Renaming()))
            for symbol, parameters in signatures(task).items()
            if symbol.kind == kind
        }

    objects = {
        name: tuple(extent for members, extent in both.extents.items() if name in members) or (ROOT_TYPE,)
        for name in (*both.task.objects, *both.reference.objects)
    }
    predicates = declared("predicate") | dict.fromkeys(both.extents.values(), (Parameter("?x"),))
    domain = Domain(
        "product",
        (":adl", ":numeric-fluents"),
        types=dict.fromkeys(both.extents.values(), (ROOT_TYPE,)),
        constants=objects,
        predicates=predicates | {DISAGREE.predicate: (), EFFECTS_DIFFERED.predicate: ()},
        functions=declared("function") | {TOTAL_COST: ()},
        actions={action.name: action for action in _actions(both, ours, theirs)},
        axioms=(*ours[":derived", "rule"], *theirs[":derived", "rule"]),
    )
    init = ours[":init", "init"] + theirs[":init", "init"]
    init += (Atom(extent, (name,)) for members, extent in both.extents.items() for name in sorted(members))
    facts = tuple(each for each in init if isinstance(each, Atom))
    values = {each.left: each.right for each in init if not isinstance(each, Atom)}
    return Task(domain, Problem("product", "product", {}, facts, DISAGREE, values, LEAST_COST))


def steps_of(plan: Iterable[Step]) -> tuple[Step, ...]:
    """The steps of the two tasks that a plan for the product stands for."""
    return tuple(Step(name, step.args) for step in plan if (name := step.action.partition("-")[2]))


def _actions(both: SideBySide, ours: _Forms, theirs: _Forms) -> Iterator[Action]:
    """Each is named for where it runs, and then for the action that it stands for, as "ours-stack" is."""
    sides = (("ours", both.task, ours, theirs), ("theirs", both.reference, theirs, ours))
    for side, _, own, other in sides:
        if more := [each for each in other[":goal", "goal"] if each not in own[":goal", "goal"]]:
            yield Action(side, (), And((*own[":goal", "goal"], Not(And(tuple(more))))), (Add(DISAGREE),))
    for side, task, own, other in sides:
        for name in task.domain.actions:
            conditions = _conditions(own, name)
            if name in both.unlike_actions:
                yield _action(side, task.domain.actions[name], conditions, [Add(DISAGREE)])
            elif more := [each for each in _conditions(other, name) if each not in conditions]:
                yield _action(side, task.domain.actions[name], [*conditions, Not(And(tuple(more)))], [Add(DISAGREE)])
    changed = {part.owner for part in both.differing if part.role == "effect"}
    for name, action in both.task.domain.actions.items():
        if name not in both.unlike_actions:
            effects = ours[name, "effect"] + theirs[name, "effect"]
            if name in changed:
                effects.append(Add(EFFECTS_DIFFERED))
            yield _action("both", action, _conditions(ours, name) + _conditions(theirs, name), effects)


def _conditions(forms: _Forms, action: str) -> list[Any]:
    return forms[action, "parameter"] + forms[action, "condition"]


def _action(side: str, action: Action, conditions: list[Any], effects: list[Any]) -> Action:
    """It costs 1, so that the cheapest plan gives the shortest witness."""
    untyped = tuple(Parameter(each.name) for each in action.parameters)
    return Action(f"{side}-{action.name}", untyped, And(tuple(dict.fromkeys(conditions))), (*effects, IncreaseCost(1)))
