"""Every sentence of feedback, on seeded broken plans, is checked against the trace and the whole state space."""

import re
from math import inf

import pytest

from planloop import explain
from planloop.diagnosis import aligned, likely_edits, repair_by
from planloop.language import STRATEGIES, uses_search
from planloop.language.feedback import MAX_WORDS
from planloop.parsing import parse_goal
from planloop.planning.formulas import conjuncts, substitute
from planloop.planning.plan import Plan, Step
from planloop.planning.world import World
from planloop.validation import validate
from tests.diagnosis.brute_force import broken_plan
from tests.support.random_tasks import random_task, random_walk, state_graph, true_distances
from tests.support.recognition import blocks
from tests.support.runs import bundled_task

TASKS = [
    blocks("ca db", "abcd"),
    blocks("ab c d", "abc"),
    blocks("ab c d", "(and (on a b) (on c d))"),
    blocks("a b c", "(and (on b a) (clear b) (handempty) (ontable c))"),
    bundled_task("fuel", "05-unsolvable"),
    bundled_task("fuel", "02-fill-up-first"),
    bundled_task("hanoi", "01-two-discs"),
]
_PARTS = {"FORMULA": r"(\(.*\))", "MOMENT": r"(at the start|after step \d+)", "#": r"(\d+)"}
_CHECKS = {}
WRITTEN = [name for name in STRATEGIES if name != "guided"]


def sentence(pattern):
    def register(check):
        _CHECKS[re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], pattern)] = check
        return check

    return register


class Judge:
    """Has one method for each kind of sentence, which is given the sentence's variable parts."""

    def __init__(self, task, plan, edits):
        self.edits = edits
        self.task, self.plan, self.validation = task, plan, validate(task, plan)
        self.states = list(self.validation.states)
        self.graph, self.distances = state_graph(task), true_distances(task)

    def check(self, line):
        for pattern, check in _CHECKS.items():
            if found := re.fullmatch(pattern, line):
                assert check(self, *(int(part) if part.isdigit() else part for part in found.groups())), line
                return check.__name__
        raise AssertionError(f"Nothing checks: {line}")

    def holds(self, text, state):
        return World(self.task, state).holds(parse_goal(self.task, text))

    def at(self, moment):
        return self.states[int(moment.rpartition(" ")[2]) if moment.startswith("after") else 0]

    def may_blame(self, step):
        fatal = step < len(self.states) and self.distances[self.states[step]] == inf
        return fatal or (any(step in edit.changed for edit in self.edits) and self.edits_help())

    def edits_help(self):
        """They make the plan valid, or at least get it further."""
        edited = validate(self.task, Plan(repair_by(self.plan.steps, self.edits).steps))
        if self.validation.feasible:
            return edited.feasible and len(edited.unmet_goals) < len(self.validation.unmet_goals)
        for edit in self.edits:
            old = self.plan[edit.step - 1].args if edit.kind == "replace" and not edited.valid else ()
            assert not old or set(old) & set(edit.new.args)
        numbers = [line.old for line in aligned(self.plan.steps, self.edits) if line.new]
        return edited.feasible or numbers[edited.failed_step - 1] > self.validation.failed_step

    def clauses_hold(self, text):
        last = self.states[-1]
        for group in text.split("; "):
            unmet, _, instead = group.partition(", because ")
            false = re.findall(r"(\([^()]*\)) is false", unmet)
            assert not any(self.holds(fact, last) for fact in false)
            if instead:
                together = [s for s in self.graph if self.holds(instead, s) and any(self.holds(f, s) for f in false)]
                assert self.holds(instead, last) and not together
        return True

    def never_restored(self, goal, after):
        later = list(validate(self.task, self.plan, keep_going=True).states)[after:]
        return not any(self.holds(goal, state) for state in later)

    @sentence(r"The plan is invalid\.|Write a complete corrected plan.*|Where no plan exists.*|This plan seems.*")
    def frame(self):
        return not self.validation.valid

    @sentence(r"Step #, .*, cannot run: (.*)\.")
    def failure(self, step, why):
        return step == self.validation.failed_step and self.clauses_hold(why)

    @sentence(r"(?:Every step runs, but|The plan is empty, and) the goal is not reached: (.*)\.")
    def unmet_goal(self, why):
        return self.validation.feasible and self.clauses_hold(why)

    @sentence(r"Step # made FORMULA false\.")
    def destroyed(self, step, fact):
        since = [self.holds(fact, state) for state in self.states[step - 1 :]]
        return since[0] and not any(since[1:]) and self.may_blame(step)

    @sentence(r"Step # made FORMULA true\.")
    def made_true(self, step, fact):
        return self.destroyed(step, f"(not {fact})")

    @sentence(r"Nothing so far has made FORMULA true\.")
    def never_held(self, fact):
        return not any(self.holds(fact, state) for state in self.states)

    @sentence(r"No action can ever make FORMULA true\.")
    def never_holds(self, fact):
        return not any(self.holds(fact, state) for state in self.graph)

    @sentence(r"(?:(?:The smallest|A small) repair starts|To get further, start) by adding .*")
    def first_insertion(self):
        return self.edits[0].kind == "insert" and self.edits_help()

    @sentence(r"(?:(?:The smallest|A small) repair starts|To get further, start) by \D*#.*")
    def first_change(self, step):
        return self.may_blame(step)

    @sentence(r"(\([^()]*\)) needs FORMULA\. Steps (.*) would each break this rule, even if the steps before had run\.")
    def rule(self, action, condition, steps):
        name = action.strip("()").split()[0]
        forced = list(validate(self.task, self.plan, keep_going=True).states)
        for number in map(int, re.findall(r"\d+", steps)):
            step, written = self.plan[number - 1], self.task.domain.actions[name]
            (rule,) = {each for each in conjuncts(written.precondition) if str(each) == condition}
            assert step.action == name
            assert not World(self.task, forced[number - 1]).holds(substitute(rule, written.bind(step.args)))
        return True

    @sentence(r"FORMULA cannot be made true while FORMULA holds, so the latter has to be made true afterwards\.")
    def order(self, first, later):
        lacking = [state for state in self.graph if not self.holds(first, state)]
        achieved = [after for state in lacking for _, after, _ in self.graph[state] if self.holds(first, after)]
        assert not any(self.holds(later, state) for state in achieved)
        blocked = [state for state in self.graph if self.holds(later, state) and not self.holds(first, state)]
        met = any(state in blocked for state in self.states)
        return met and not any(self.holds(first, after) for state in blocked for _, after, _ in self.graph[state])

    @sentence(r"The goal FORMULA holds at the start, but must be undone before FORMULA can be made true\.")
    def initial_order(self, later, first):
        return self.holds(later, self.states[0]) and self.order(first, later)

    @sentence(r"Step # undoes the goal FORMULA, and no later step restores it\.")
    def undone(self, step, goal):
        return self.holds(goal, self.states[step - 1]) and self.never_restored(goal, step) and self.may_blame(step)

    @sentence(r"The goal FORMULA held MOMENT, but the plan does not restore it once it is undone\.")
    def held_once(self, goal, moment):
        return self.holds(goal, self.at(moment)) and self.never_restored(goal, len(self.states) - 1)

    @sentence(r"The whole goal already held MOMENT\.")
    def goal_held(self, moment):
        return World(self.task, self.at(moment)).holds(self.task.goal)

    @sentence(r"Step # is the point of no return: .*")
    def no_return(self, step):
        return self.distances[self.states[step - 1]] < inf == self.distances[self.states[step]]

    @sentence(r"This task has no plan: .*")
    def unsolvable(self):
        return self.distances[self.states[0]] == inf

    @sentence(r"(?:Distance to|Cost of reaching) the goal at the start(?: and after each step)?: (.*)\.")
    def trend(self, marks):
        told = [inf if mark == "dead end" else float(mark) for mark in str(marks).split(", ")]
        return told == pytest.approx([self.distances[state] for state in self.states[: len(told)]])

    @sentence(r"Steps? #(?: and | to )?(\d*) (?:is|are) a detour: \w+ adds? at least ([\d.]+) .*")
    def detour(self, first, last, extra):
        last = last or first
        spent = sum(change.cost for change in self.validation.states.changes[first - 1 : last])
        wasted = spent + self.distances[self.states[last]] - self.distances[self.states[first - 1]]
        return wasted >= float(extra) - 1e-6 and all(map(self.may_blame, range(first, last + 1)))

    @sentence(r"After step #, everything is just as it was MOMENT\.")
    def revisit(self, step, moment):
        return self.states[step] == self.at(moment)

    @sentence(r"(?:From the state after step \d+, any|Any) plan must at some point make (.*) true\.")
    def landmarks(self, facts):
        for fact in facts.split(" and "):
            reached, waiting = set(), [self.states[-1]]
            while waiting:
                if (state := waiting.pop()) not in reached and not self.holds(fact, state):
                    reached.add(state)
                    waiting += (after for _, after, _ in self.graph[state])
            assert not any(World(self.task, state).holds(self.task.goal) for state in reached)
        return True


def checked(task, plan):
    """The kinds of sentence that were told."""
    why = explain(task, plan, style="pddl")
    judge, kinds = Judge(task, plan, likely_edits(why.analysis)), set()
    for strategy in () if why.validation.valid else ("recognizer+slip", "detours+landmarks"):
        told = why.feedback(strategy)
        lines = told.splitlines()
        assert len(told.split()) <= MAX_WORDS and len(set(lines)) == len(lines)
        kinds.update(map(judge.check, lines))
    for strategy in filter(uses_search, WRITTEN):
        told = why.feedback(strategy)
        assert ("corrected plan" in told) == (why.repair is not None and not why.validation.valid)
        new_steps = {str(step) for step in why.repair or ()} - {str(step) for step in plan}
        assert not any(step in told for step in new_steps)
    return kinds


@pytest.mark.parametrize("seed", range(45))
def test_feedback_is_true_of_a_random_task(seed):
    checked(random_task(seed), broken_plan(random_task(seed), seed))


@pytest.mark.slow
def test_feedback_is_true_of_familiar_tasks_in_every_kind_of_sentence():
    cases = [(task, broken_plan(task, seed)) for task in TASKS for seed in range(30)]
    cases += [(task, random_walk(task, 3 + seed % 5, seed)) for task in TASKS for seed in range(15)]
    cases.append((TASKS[0], Plan((Step("unstack", ("a", "a")),))))
    kinds = {kind for task, plan in cases for kind in checked(task, plan)}
    assert kinds == {check.__name__ for check in _CHECKS.values()} - {"made_true"}
