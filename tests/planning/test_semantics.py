"""The indexed, incremental semantics against the definitions, written out naively."""

import random
from itertools import product

import pytest

from planloop.planning.effects import Add, Delete, ForEach, When
from planloop.planning.formulas import And, Atom, Exists, Forall, Imply, Not, Or, negate
from planloop.planning.plan import Step
from planloop.planning.world import World
from tests.support.pddl import random_formula, random_task


def extensions(task, variables, binding):
    for objects in product(*(task.objects_of(variable.types) for variable in variables)):
        yield binding | {variable.name: name for variable, name in zip(variables, objects, strict=True)}


def is_true(task, facts, formula, binding):
    match formula:
        case Atom("=", _):
            return len(set(formula.bound(binding).args)) == 1
        case Atom():
            return formula.bound(binding) in facts
        case Not(part):
            return not is_true(task, facts, part, binding)
        case Imply(premise, conclusion):
            return is_true(task, facts, Or((Not(premise), conclusion)), binding)
        case And(parts) | Or(parts):
            return (all if isinstance(formula, And) else any)(is_true(task, facts, part, binding) for part in parts)
        case Exists(variables, body) | Forall(variables, body):
            truths = (is_true(task, facts, body, each) for each in extensions(task, variables, binding))
            return all(truths) if isinstance(formula, Forall) else any(truths)


def closure(task, basic):
    facts = set(basic)
    for layer in (task.domain.axioms[:-1], task.domain.axioms[-1:]):
        while True:
            derived = {
                axiom.head.bound(binding)
                for axiom in layer
                for binding in extensions(task, axiom.parameters, {})
                if is_true(task, facts, axiom.body, binding)
            }
            if derived <= facts:
                break
            facts |= derived
    return facts


def fired(task, facts, effects, binding):
    for effect in effects:
        if isinstance(effect, ForEach):
            for each in extensions(task, effect.variables, binding):
                yield from fired(task, facts, effect.effects, each)
        elif isinstance(effect, When):
            if is_true(task, facts, effect.condition, binding):
                yield from fired(task, facts, effect.effects, binding)
        else:
            yield type(effect), effect.atom.bound(binding) if isinstance(effect, Add | Delete) else effect.amount


@pytest.mark.parametrize("seed", range(150))
def test_a_random_walk_follows_the_definitions(seed):
    chance = random.Random(seed)
    task = random_task(chance)
    world, basic = World(task), set(task.problem.init)
    for _ in range(4):
        facts = closure(task, basic)
        assert world.state().facts == facts
        formula = random_formula(chance, list(task.objects), 5, ["high"], ["low"])
        assert world.holds(formula) == is_true(task, facts, formula, {}) != world.holds(negate(formula))
        legal = [
            Step(action.name, tuple(binding.values()))
            for action in task.domain.actions.values()
            for binding in extensions(task, action.parameters, {})
            if is_true(task, facts, action.precondition, binding)
        ]
        assert world.applicable_steps() == legal
        if not legal:
            break
        step = chance.choice(legal)
        action = task.domain.actions[step.action]
        effects = list(fired(task, facts, action.effects, action.bind(step.args)))
        basic -= {atom for kind, atom in effects if kind is Delete}
        basic |= {atom for kind, atom in effects if kind is Add}
        assert world.apply(step).cost == sum(amount for kind, amount in effects if kind not in (Add, Delete))
