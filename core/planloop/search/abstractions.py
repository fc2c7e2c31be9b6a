"""Simpler versions of a numeric or timed task, for the code that handles only classical ones.

`without_numbers`, `without_time` and `classical_relaxation` allow all that the task does: if one of them has no plan,
neither has the task. `classical_approximation` may allow more or less, so it serves only for guesses.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from planloop.planning import (
    DURATION,
    EQUALS,
    TOTAL_COST,
    Action,
    Add,
    Amount,
    And,
    Atom,
    Delete,
    Effect,
    Exists,
    Forall,
    ForEach,
    Formula,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Task,
    When,
    changed_by,
    comparisons,
    conjuncts,
    function_terms,
    literals,
    negate,
    simple_effects,
)
from planloop.structure import schema_of

TIMED, WAIT = "timed-", "wait-"
"""How the names begin of the actions that stand for a timed literal, and for a step's duration."""


def without_numbers(task: Task) -> Task:
    """The task with every numeric condition and effect left out. It must have no time."""
    return _ignoring(task, [TOTAL_COST, *task.domain.functions])


def classical_relaxation(task: Task) -> Task:
    """The task itself if it is classical. Otherwise one without numbers, time or deletes."""
    if task.classical:
        return task
    actions = {}
    for name, action in task.domain.actions.items():
        later = When(
            _relaxed(task, And((action.invariant, action.end_condition))), _only_adds(task, action.end_effects)
        )
        precondition = Or() if defeats_itself(task, action) else _relaxed(task, action.precondition)
        actions[name] = Action(name, action.parameters, precondition, (*_only_adds(task, action.effects), later))
    axioms = tuple(replace(axiom, body=_relaxed(task, axiom.body)) for axiom in task.domain.axioms)
    init, goal = (*task.problem.init, *task.problem.timed_facts), _relaxed(task, task.goal)
    problem = replace(task.problem, init=init, goal=goal, metric=None, timed=())
    return replace(task, domain=replace(task.domain, actions=actions, axioms=axioms, requirements=()), problem=problem)


@lru_cache(maxsize=8)
def classical_approximation(task: Task) -> Task:
    """The task without its numbers, with each durative action as one step. It proves nothing about the real one."""
    if task.classical:
        return task
    actions = {name: _as_one_step(action) for name, action in task.domain.actions.items()}
    problem = replace(
        task.problem, init=tuple(dict.fromkeys((*task.problem.init, *task.problem.timed_facts))), timed=()
    )
    return without_numbers(replace(task, domain=replace(task.domain, actions=actions), problem=problem))


def without_time(task: Task) -> Task:
    """Each durative action is split into instantaneous ones, and a timed literal may happen whenever it suits."""
    # Happenings at one instant all decide their conditional effects first, which no order of steps can imitate.
    conditional = (
        changed_by(effect)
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


def _as_one_step(action: Action) -> Action:
    """Its start and end together. A fact that it both adds and deletes is added, as others can use it meanwhile."""
    own = {effect.atom for effect in action.effects if isinstance(effect, Add)}
    later = (part for part in conjuncts(And((action.invariant, action.end_condition))) if part not in own)
    return Action(action.name, action.parameters, And((action.precondition, *later)), action.all_effects)


def _split(task: Task, action: Action, running: Atom, several: Atom, waited: Atom, held: Atom) -> Iterator[Action]:
    """The instantaneous actions that stand for a durative one: it starts, waits, meets its `over all`, and ends.

    The four facts record how far it has come. A step may overlap a copy of itself, and then `several` holds.
    """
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


def defeats_itself(task: Task, action: Action) -> Atom | None:
    """A fact that the action needs `over all` but deletes at its start, so that it can never run."""
    return next(iter(schema_of(action).lost_at_start), None) if _takes_time(task, action) else None


def _relaxed(task: Task, condition: Formula) -> Formula:
    """The condition, with every comparison and every absence of a changing fact taken to hold."""
    match condition:
        case Atom():
            return condition
        case Not(Atom(predicate)):
            return condition if predicate == EQUALS or predicate in task.static_predicates else And()
        case Not(And() | Or() | Not() | Imply() | Exists() | Forall() as part):
            return _relaxed(task, negate(part))
        case Imply(premise, conclusion):
            return _relaxed(task, Or((conclusion, negate(premise))))
        case And(parts) | Or(parts):
            return type(condition)(tuple(_relaxed(task, part) for part in parts))
        case Exists(variables, body) | Forall(variables, body):
            return type(condition)(variables, _relaxed(task, body))
        case _:
            return And()


def _only_adds(task: Task, effects: Sequence[Effect]) -> tuple[Effect, ...]:
    """The effects without their deletes and updates, and with the condition of each `when` relaxed."""
    kept: list[Effect] = []
    for effect in effects:
        if isinstance(effect, When):
            kept.append(When(_relaxed(task, effect.condition), _only_adds(task, effect.effects)))
        elif isinstance(effect, ForEach):
            kept.append(ForEach(effect.variables, _only_adds(task, effect.effects)))
        elif isinstance(effect, Add):
            kept.append(effect)
    return tuple(kept)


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
            elif changed_by(effect) not in ignored:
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
    timed = tuple(literal for literal in task.problem.timed if changed_by(literal.effect) not in ignored)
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
                    found.add(changed_by(effect))
    return found


def _reads(condition: Formula, names: set[str]) -> bool:
    """A comparison of two constants counts too, as a classical task may have no comparison at all."""
    if any(atom.predicate in names for atom, _ in literals(condition)):
        return True
    return any(_reads_any(each, names) or not any(function_terms(each)) for each in comparisons(condition))


def _reads_any(item: Amount | Formula, functions: set[str]) -> bool:
    return any(term.function in functions for term in function_terms(item))
