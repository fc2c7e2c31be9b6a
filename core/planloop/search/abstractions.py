"""Simpler tasks that allow all that a numeric or timed one does. If one of them has no plan, neither has the task."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from planloop.planning import (
    DURATION,
    TOTAL_COST,
    Action,
    Add,
    Amount,
    And,
    Atom,
    Delete,
    Effect,
    Forall,
    ForEach,
    Formula,
    FunctionTerm,
    Not,
    SimpleEffect,
    Task,
    When,
    comparisons,
    conjuncts,
    function_terms,
    literals,
    simple_effects,
)

TIMED, WAIT = "timed-", "wait-"
"""How the names begin of the actions that stand for a timed literal, and for a step's duration."""


def without_numbers(task: Task) -> Task:
    """A classical task, for one without time."""
    return _ignoring(task, [TOTAL_COST, *task.domain.functions])


def without_time(task: Task) -> Task:
    """Each durative action is split into instantaneous ones, and a timed literal may happen whenever it suits."""
    # Happenings at one instant all decide their conditional effects first, which no order of steps can imitate.
    conditional = (
        _target(effect)
        for action in task.domain.actions.values()
        for effect, context in simple_effects(action.all_effects)
        if any(isinstance(outer, When) for outer in context)
    )
    numbers = {literal: number for number, literal in enumerate(task.problem.timed)}
    task = _ignoring(task, [DURATION.function, *conditional])
    actions = [Action(f"{TIMED}{numbers[literal]}", effects=(literal.effect,)) for literal in task.problem.timed]
    predicates, goal = dict(task.domain.predicates), [task.goal]
    for action in task.domain.actions.values():
        if not action.durative:
            actions.append(replace(action, name=f"take-{action.name}"))
            continue
        variables = tuple(parameter.name for parameter in action.parameters)
        marks = [Atom(f"planloop-{mark}-{action.name}", variables) for mark in ("running", "several", "waited", "held")]
        predicates |= {mark.predicate: action.parameters for mark in marks}
        goal.append(Forall(action.parameters, Not(marks[0])) if variables else Not(marks[0]))
        actions += _split(task, action, *marks)
    by_name = {action.name: action for action in actions}
    domain = replace(task.domain, requirements=(":adl", ":numeric-fluents"), predicates=predicates, actions=by_name)
    return replace(task, domain=domain, problem=replace(task.problem, goal=And(tuple(goal)), timed=()))


def _split(task: Task, action: Action, running: Atom, several: Atom, waited: Atom, held: Atom) -> Iterator[Action]:
    """A start, a wait, a last moment at which the `over all` condition holds, and an end. Copies may overlap."""
    name, parameters = action.name, action.parameters
    started = (*action.effects, Add(running), When(running, (Add(several),)))
    yield Action(f"start-{name}", parameters, action.precondition, started)
    yield Action(f"{WAIT}{name}", parameters, running, (Add(waited),))
    may_end = [waited, action.end_condition]
    if action.invariant != And() and _takes_time(task, action):
        yield Action(f"hold-{name}", parameters, And((waited, action.invariant)), (Add(held),))
        may_end.append(held)
    yield Action(f"one-ends-{name}", parameters, And((*may_end, several)), action.end_effects)
    ended = (*action.end_effects, *map(Delete, (running, several, waited, held)))
    yield Action(f"last-ends-{name}", parameters, And(tuple(may_end)), ended)


def _takes_time(task: Task, action: Action) -> bool:
    """Whether its duration is surely above zero. A step that ends as it starts has no `over all` to meet."""
    for constraint in action.duration or ():
        least = constraint.right
        if "<" in constraint.operator:
            continue
        if isinstance(least, FunctionTerm) and least.function not in task.fluents:
            least = min((n for term, n in task.problem.values.items() if term.function == least.function), default=0)
        if isinstance(least, int | float) and least > 2 * task.tolerance:
            return True
    return False


def _ignoring(task: Task, names: Iterable[str]) -> Task:
    """The task without its metric, and without any condition or effect on these predicates and functions."""
    ignored = with_dependents(task, names)

    def condition(formula: Formula) -> Formula:
        return And(tuple(part for part in conjuncts(formula) if not _reads(part, ignored)))

    def effects(some: Sequence[Effect]) -> tuple[Effect, ...]:
        kept: list[Effect] = []
        for effect in some:
            if isinstance(effect, When | ForEach):
                if inner := effects(effect.effects):
                    kept.append(replace(effect, effects=inner))
            elif _target(effect) not in ignored:
                kept.append(effect)
        return tuple(kept)

    actions = {
        name: replace(
            action,
            precondition=condition(action.precondition),
            invariant=condition(action.invariant),
            end_condition=condition(action.end_condition),
            effects=effects(action.effects),
            end_effects=effects(action.end_effects),
            duration=action.duration and tuple(each for each in action.duration if not _reads_any(each.right, ignored)),
        )
        for name, action in task.domain.actions.items()
    }
    axioms = tuple(axiom for axiom in task.domain.axioms if axiom.predicate not in ignored)
    timed = tuple(literal for literal in task.problem.timed if _target(literal.effect) not in ignored)
    problem = replace(task.problem, goal=condition(task.goal), metric=None, timed=timed)
    return replace(task, domain=replace(task.domain, actions=actions, axioms=axioms), problem=problem)


def with_dependents(task: Task, names: Iterable[str]) -> set[str]:
    """These predicates and functions, and all that a rule or an effect works out from them."""
    found, size = set(names), -1
    while size < len(found):
        size = len(found)
        found |= {axiom.predicate for axiom in task.domain.axioms if _reads(axiom.body, found)}
        for action in task.domain.actions.values():
            for effect, context in simple_effects(action.all_effects):
                whens = (outer for outer in context if isinstance(outer, When))
                computed = not isinstance(effect, Add | Delete) and _reads_any(effect.amount, found)
                if computed or any(_reads(And((w.at_start, w.over_all, w.condition)), found) for w in whens):
                    found.add(_target(effect))
    return found


def _reads(condition: Formula, names: set[str]) -> bool:
    """A comparison of two constants counts too, as a classical task may have no comparison at all."""
    if any(atom.predicate in names for atom, _ in literals(condition)):
        return True
    return any(_reads_any(each, names) or not any(function_terms(each)) for each in comparisons(condition))


def _reads_any(item: Amount | Formula, functions: set[str]) -> bool:
    return any(term.function in functions for term in function_terms(item))


def _target(effect: SimpleEffect) -> str:
    return effect.atom.predicate if isinstance(effect, Add | Delete) else effect.target.function
