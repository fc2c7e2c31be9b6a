"""Runs that between them bring out every part of the stepper."""

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise

from planloop.loop import Logged, task_of
from planloop.loop.records import NOT_ANALYSED
from planloop.models import Completion
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION, bundled_task, replayed

CHATTY_ANSWER = """\
<think>🧱 C is in the way 🧱</think>
Here is my plan 😀:
1. unstack block C from block A
2. put down block C
3. pick up block A
4. stack block A on block B
5. pick up block B
6. stack block B on block C
7. The goal is now reached.
"""

HOSTILE = """</script><img src=x onerror="window.hacked=1"><!-- **bold** [a](b) "]; x -> y [label="'&amp;"""


@cache
def sussman_run():
    """A failed precondition at step 5, caused by step 4; then an unmet goal; then a valid plan."""
    first = Completion(CHATTY_ANSWER, reasoning="First free A.", prompt_tokens=1234, seconds=1.5, sent={"seed": 7})
    return replayed([first, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION])


@cache
def dead_end_run():
    """The van drives off without the parcel."""
    answer = "(drive depot farm level2 level1)\n(drive farm mill level1 level0)\n(unload parcel1 mill)"
    return replayed([answer], bundled_task("fuel", "01-just-enough"), max_iterations=1)


@cache
def odd_answers_run():
    """An empty plan, no plan, a truncated answer, a claim that no plan exists, and a step that is no action."""
    answers = [
        "[]",
        "Nice weather today.",
        Completion("(unstack c a)\n(put-do", finish="length"),
        "There is no plan.",
        "(unstack c a)\n(juggle c)\n(put-down c)",
    ]
    return replayed(answers, max_iterations=len(answers))


@cache
def long_run():
    """500 steps, of which the last fails."""
    steps = ["(pick-up b)", "(put-down b)"] * 249 + ["(pick-up b)", "(pick-up a)"]
    return replayed(["\n".join(steps)], max_iterations=1)


@cache
def tall_tower_run():
    """Twenty blocks on one another, which no screen shows whole."""
    blocks = [f"b{number}" for number in range(20)]
    tower = " ".join(f"(on {upper} {lower})" for upper, lower in pairwise(blocks))
    source = bundled_task().source
    problem = re.sub(r"\(:objects.*", "", source.problem, flags=re.DOTALL)
    problem += (
        f"(:objects {' '.join(blocks)}) (:init {tower} (ontable b19) (clear b0) (handempty)) (:goal (ontable b1)))"
    )
    return replayed(["(unstack b1 b2)"], task_of(replace(source, problem=problem)), max_iterations=1, feedback="binary")


@cache
def guided_run():
    answers = [SUSSMAN_BLOCKED, "(pick-up b)\n(stack b c)\n(pick-up c)", "(pick-up a)\n(stack a b)"]
    return replayed(answers, feedback="guided")


@cache
def imported_run():
    """Its log calls the second answer valid, which it is not."""
    run = sussman_run()
    logs = [Logged(False, "Try harder."), Logged(True), Logged(True)]
    iterations = tuple(replace(iteration, logged=log) for iteration, log in zip(run.iterations, logs, strict=True))
    return replace(run, id="imported", iterations=iterations)


@cache
def two_plans_run():
    """The answer gives a valid plan, and then one that is not."""
    answer = f"Here is one plan:\n{SUSSMAN_SOLUTION}\n\nHere is another:\n{SUSSMAN_BLOCKED}"
    return replace(replayed([answer], max_iterations=1), id="two-plans")


@cache
def older_run():
    """As the first release stored it: with no analysis that is of use today."""
    run = sussman_run()
    first = run.iterations[0]
    return replace(run, id="older", outcome="unsolved", iterations=(replace(first, analysis=NOT_ANALYSED),))


@cache
def out_of_fuel_run():
    """Step 5 needs 40 fuel, and the truck has 25."""
    steps = ["load crate1 truck1 depot", "drive truck1 depot farm", "load crate2 truck1 farm", "drive truck1 farm mill"]
    steps += ["drive truck1 mill harbour", "unload crate1 truck1 harbour", "unload crate2 truck1 harbour"]
    answer = "\n".join(f"({step})" for step in steps)
    return replayed([answer], bundled_task("haulage", "02-fill-up"), max_iterations=1, feedback="cause")


def _baking(fire, rye, spelt):
    return (
        f"0: (knead rye ada) [10]\n10.1: (knead spelt ada) [10]\n{fire}: (fire oven1) [40]\n"
        f"{rye}: (bake rye oven1) [20]\n{spelt}: (bake spelt oven1) [15]"
    )


@cache
def cold_oven_run():
    """The fire of step 3 goes out under step 5; then two steps touch; then an answer gives no times."""
    answers = [_baking(0, 10.2, 30.3), _baking(10, 10.2, 30.2), "(knead rye ada)\n(knead spelt ada)"]
    return replayed(answers, bundled_task("bakery", "02-two-loaves"), max_iterations=3, feedback="cause")


@cache
def busy_bakery_run():
    """200 timed steps: four bakers and ovens. The last fire is too short."""
    loaves, crews = range(50), range(4)
    objects = " ".join(f"l{n} - loaf" for n in loaves) + " " + " ".join(f"b{n} - baker o{n} - oven" for n in crews)
    init = [f"(mixed l{n}) (= (baking-time l{n}) 20)" for n in loaves] + [
        f"(free b{n}) (cold o{n}) (empty o{n})" for n in crews
    ]
    goal = " ".join(f"(sold l{n})" for n in loaves)
    sections = f"(:objects {objects}) (:init {' '.join(init)} (shop-open) (= (firewood) 2000)) (:goal (and {goal}))"
    source = replace(
        bundled_task("bakery", "01-one-loaf").source, problem=f"(define (problem busy) (:domain bakery) {sections})"
    )
    steps = []
    for loaf in loaves:
        crew, start = loaf % 4, loaf // 4 * 25 + loaf % 4
        steps += [
            f"{start}: (knead l{loaf} b{crew}) [10]",
            f"{start + 10}: (fire o{crew}) [{15 if loaf == 49 else 22}]",
            f"{start + 11}: (bake l{loaf} o{crew}) [20]",
            f"{start + 32}: (sell l{loaf})",
        ]
    return replayed(
        ["\n".join(steps)], task_of(source), max_iterations=1, analysis_seconds=0.1, even_if_unsolvable=True
    )


@cache
def hostile_run():
    """Markup of every kind, in each text that a user or a model can write."""
    phrases = "\n".join(
        f"[{table}]\n{name} = '''{phrase} {HOSTILE} '''"
        for table, name, phrase in (
            ("objects", "a", "A"),
            ("predicates", "clear", "{0} is clear"),
            ("actions", "stack", "stack {0} on {1}"),
        )
    )
    task = task_of(replace(bundled_task().source, phrases=phrases))
    answers = [Completion(f"{HOSTILE}\n{SUSSMAN_BLOCKED}", reasoning=HOSTILE), f"1. (pick-up b)\n2. Juggle {HOSTILE}"]
    run = replayed(answers, task, max_iterations=2, style="words")
    return replace(run, title=HOSTILE, message=HOSTILE, problem_name=HOSTILE, origin=replace(run.origin, name=HOSTILE))
