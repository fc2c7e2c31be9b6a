"""The random planner, the control for `guided`: it has the aids of a constrained model, and picks steps blindly."""

import random

from planloop.language import answer_wording
from planloop.language.wording import PLAN_END, PLAN_START
from planloop.loop.planners import PlanningTurn, Turn
from planloop.loop.records import Origin
from planloop.models import Completion
from planloop.planning import Action, Atom, Parameter, Step, Task, conjuncts


class RandomPlanner:
    """The first step is one of those offered, if any are. The others are any action on objects of the right kind."""

    origin = Origin("random")
    constrained = True
    context_tokens = None

    def answer(self, turn: Turn) -> Completion:
        assert isinstance(turn, PlanningTurn)
        rng = random.Random(f"{turn.request.seed or 0}/{turn.number}/{turn.task.problem.name}")
        wording = answer_wording(turn.task, turn.style)
        choices = _argument_choices(turn.task)
        text = f"{PLAN_START}\n"
        if not choices:
            return Completion(text + PLAN_END)
        for number in range(1, turn.max_steps + 1):
            if number == 1 and turn.offered:
                step = rng.choice(turn.offered)
            else:
                action = rng.choice(list(choices))
                step = Step(action, tuple(map(rng.choice, choices[action])))
            text += f"{number}. {wording.step(step)}\n"
            if turn.request.cut and turn.request.cut(text):
                return Completion(text, finish="cut")
        return Completion(text + PLAN_END)


def _argument_choices(task: Task) -> dict[str, list[list[str]]]:
    choices = {
        action.name: [_fitting_objects(task, action, parameter) for parameter in action.parameters]
        for action in task.domain.actions.values()
    }
    return {name: lists for name, lists in choices.items() if all(lists)}


def _fitting_objects(task: Task, action: Action, parameter: Parameter) -> list[str]:
    """The objects of the parameter's type. In an untyped domain, a static precondition such as (ball ?b) decides."""
    kinds = [
        part.predicate
        for part in conjuncts(action.precondition)
        if isinstance(part, Atom) and part.args == (parameter.name,) and part.predicate in task.static_predicates
    ]
    facts = set(task.problem.init)
    return [name for name in task.objects_of(parameter.types) if all((kind, (name,)) in facts for kind in kinds)]
