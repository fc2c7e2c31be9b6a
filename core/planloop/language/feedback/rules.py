"""A rule of the domain that a plan breaks, in the words in which the prompt states it."""

from planloop.diagnosis import BrokenRule
from planloop.language.conditions import clause
from planloop.language.wording import Wording
from planloop.planning.expressions import DURATION
from planloop.planning.formulas import Atom, conjuncts
from planloop.planning.plan import Step


def describe_rule(wording: Wording, rule: BrokenRule) -> str:
    """A sentence such as "I can pick up a block only if my hand is empty"."""
    action, say = wording.task.domain.actions[rule.action], wording.say
    names = tuple(parameter.name for parameter in action.parameters)
    swapped = list(rule.swapped or ())
    if wording.style == "pddl":
        step, condition = str(Step(action.name, names)), str(rule.condition)
    else:
        # A rule about a type uses letters, to avoid "only if the truck is a truck".
        type_predicates = wording.vocabulary.kinds.structure.type_predicates
        is_type = isinstance(rule.condition, Atom) and rule.condition.predicate in type_predicates
        scope = (wording.scope.with_letters if is_type else wording.scope.with_nouns)(action.parameters, action)
        scope = scope.calling(DURATION.function, say("prompt.its-duration"))
        step = scope.instruct(action.name, names, first=True)
        condition = clause(scope, rule.condition) if rule.condition else ""
        swapped = [scope.names[name].later for name in swapped]
    if swapped:
        return say("feedback.rule-swapped", action=step, names=wording.language.listing(swapped))
    if wording.style == "pddl":
        return say("feedback.rule-pddl", action=step, condition=condition)
    lasting = rule.condition in list(conjuncts(action.invariant))
    return say("feedback.rule-throughout" if lasting else "feedback.rule", action=step, condition=condition)


def describe_broken_rule(wording: Wording, rule: BrokenRule) -> str:
    """The rule, and the steps that break it."""
    key = "feedback.steps-swap" if rule.swapped else "feedback.steps-break"
    breach = wording.say(key, count=len(rule.steps), steps=wording.language.step_numbers(rule.steps))
    return wording.language.paragraph([describe_rule(wording, rule), breach])
