"""Relevance analysis: leaves out the facts and steps that have no bearing on the goal, which keeps every distance."""

from planloop.budget import Budget
from planloop.grounding.ground_task import GroundTask, Operator


def relevant_part(task: GroundTask, budget: Budget) -> GroundTask:
    """The task over the facts that the goal depends on, with their numbers unchanged."""
    facts, before = task.goal.needs | task.goal.forbids, None
    while facts != before:
        before = facts
        for layer in task.layers:
            for rule in budget.paced(layer):
                if rule.adds & facts:
                    facts |= rule.needs | rule.forbids
        for operator in budget.paced(task.operators, each=1):
            if _changes(operator, facts):
                facts |= operator.needs | operator.forbids
                for effect in operator.conditional:
                    if effect.cost or (effect.adds | effect.deletes) & facts:
                        facts |= effect.needs | effect.forbids
    if facts == task.facts:
        return task
    operators = tuple(_narrowed(op, facts) for op in budget.paced(task.operators) if _changes(op, facts))
    layers = (tuple(rule for rule in layer if rule.adds & facts) for layer in task.layers)
    return GroundTask(
        task.size, facts, task.derived & facts, operators, tuple(filter(None, layers)), task.start & facts, task.goal
    )


def _changes(operator: Operator, facts: int) -> bool:
    if (operator.adds | operator.deletes) & facts:
        return True
    return any((effect.adds | effect.deletes) & facts for effect in operator.conditional)


def _narrowed(operator: Operator, facts: int) -> Operator:
    step, needs, forbids, adds, deletes, cost, conditional = operator
    kept = tuple(
        effect._replace(adds=effect.adds & facts, deletes=effect.deletes & facts)
        for effect in conditional
        if effect.cost or (effect.adds | effect.deletes) & facts
    )
    return Operator(step, needs, forbids, adds & facts, deletes & facts, cost, kept)
