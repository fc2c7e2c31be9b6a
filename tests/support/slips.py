"""Bundled tasks with a slip planted in them."""

from dataclasses import replace

from planloop.bundled import bundled_source
from planloop.parsing import domain_text, parse_task, problem_text
from planloop.planning.expressions import TOTAL_COST
from planloop.planning.formulas import Parameter
from planloop.planning.task import TaskSource
from planloop.reading import read_plan
from tests.support.random_tasks import random_task

SUSSMAN, GRIPPER, HAULAGE = "blocksworld/03-sussman", "gripper/02-both-hands", "haulage/02-fill-up"
BAKERY = "bakery/01-one-loaf"
FORGETS_CLEAR = (":effect (and (holding ?x) (clear ?y)", ":effect (and (holding ?x)")
STAYS_BEHIND = (" (not (robot-in ?from))", "")


def slipped_source(name, *slips):
    """Each slip is a text that stands once in the domain or the problem, and what to put in its place."""
    source = bundled_source(name)
    for right, wrong in slips:
        assert (source.domain + source.problem).count(right) == 1, right
        source = replace(
            source, domain=source.domain.replace(right, wrong), problem=source.problem.replace(right, wrong)
        )
    return source


def slipped(name, *slips):
    return parse_task(slipped_source(name, *slips))


def plan_of(task, text):
    return read_plan(task, text.replace(") (", ")\n("))


def written_random_task(seed):
    """A random task that was read from text, so that it has locations."""
    made = random_task(seed)
    domain = replace(made.domain, functions={"price": (Parameter("?x"),), TOTAL_COST: ()})
    return parse_task(TaskSource(domain_text(domain), problem_text(made.problem)))
