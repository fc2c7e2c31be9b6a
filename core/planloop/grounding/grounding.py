"""Grounding: finds the facts and steps that could occur if nothing were deleted, and writes each step in bit sets."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, islice
from math import inf
from typing import TypeAlias

from planloop.budget import Budget, TooLargeError
from planloop.grounding.encoding import ALWAYS, Alternatives, ConditionCompiler, FactVocabulary, relaxed
from planloop.grounding.ground_task import ConditionalEffect, GroundRule, GroundTask, Operator, Term, union
from planloop.planning.domain import Axiom
from planloop.planning.effects import unshadowed
from planloop.planning.expressions import NumericError, Row, compile_amount, picker, tidy
from planloop.planning.facts import FactBase
from planloop.planning.formulas import Atom
from planloop.planning.plan import Step
from planloop.planning.rules import Rule, RuleSet, stratify
from planloop.planning.state import Change
from planloop.planning.task import Task
from planloop.structure import Schema, schema_of

MAX_ROWS = 300_000
"""The steps, conditional effects and derivations that a task may have in all."""
MAX_FACTS = 20_000
MAX_BITS = 400_000_000
"""Each operator, effect and rule holds a few sets of facts, so memory grows with their number times that of facts."""

_Choices: TypeAlias = dict[Schema | Axiom, list[Row]]
"""For each axiom, and each part of an action's schema, the objects with which it might apply."""


def ground(task: Task, budget: Budget) -> tuple[GroundTask, FactVocabulary]:
    """Raises `OutOfTimeError` or `TooLargeError`."""
    actions = budget.paced(task.domain.actions.values(), 16, 100)
    schemas = [schema_of(replace(action, effects=unshadowed(action.effects, count()))) for action in actions]
    parts = [part for schema in schemas for part in schema.parts]
    reachable = FactBase(task, task.problem.init)
    choices = _explore(reachable, parts, budget)
    vocabulary = FactVocabulary(reachable, _changing_facts(reachable, parts, choices, budget))
    return _Grounder(task, vocabulary, budget).build(schemas, choices), vocabulary


def _explore(facts: FactBase, parts: Sequence[Schema], budget: Budget) -> _Choices:
    """Relaxed reachability: adds to the facts the effects of every step that might run, until nothing new appears."""
    task = facts.task
    facts.tries_left = inf  # The budget limits this search instead.
    rules: dict[Schema | Axiom, Rule] = {}
    for part in budget.paced(parts, 16, 100):
        rules[part] = Rule(tuple(part.variables.values()), relaxed(task, part.condition), part.adds)
    for axiom in budget.paced(task.domain.axioms, 16, 100):
        rules[axiom] = Rule(axiom.parameters, relaxed(task, axiom.body), [axiom.head])
    rule_set, room = RuleSet(list(rules.values())), MAX_ROWS
    found = {rule: set[Row]() for rule in rule_set.rules}
    change: Change | None = None
    while change is None or change.added:
        reached: dict[Atom, None] = {}
        for rule, matches in rule_set.matches(facts, change, budget.check):
            fresh = [row for row in islice(matches, MAX_ROWS + 1) if row not in found[rule]]
            found[rule].update(fresh)
            room -= len(fresh)
            if room < 0:
                raise TooLargeError
            budget.check(12 + len(fresh) * len(rule.heads) / 2)
            reached |= rule.conclusions(fresh)
        new, _ = facts.update(reached, ())
        change = Change(tuple(new))
    return {owner: sorted(found[rule]) for owner, rule in rules.items()}


def _changing_facts(reachable: FactBase, parts: Sequence[Schema], choices: _Choices, budget: Budget) -> list[Atom]:
    """The facts that might hold, less those that hold at the start and that nothing deletes."""
    facts = [fact for fact in reachable.true if fact.predicate not in reachable.task.static_predicates]
    if len(facts) > MAX_FACTS:
        raise TooLargeError
    lasting = set(reachable.task.problem.init)
    for part in parts:
        for atom in budget.paced(part.deletes, 1, 5 + len(choices[part]) / 3):
            deleted = set(map(picker(atom.args, list(part.variables)), choices[part]))
            lasting.difference_update(Atom(atom.predicate, args) for args in deleted)
    return sorted(fact for fact in facts if fact not in lasting)


class _Grounder:
    """Writes the operators and rules. There is a layer of rules for each stratum, and a last for abbreviations."""

    def __init__(self, task: Task, vocabulary: FactVocabulary, budget: Budget) -> None:
        self._task, self._vocabulary, self._budget = task, vocabulary, budget
        self._strata = stratify(task.domain.axioms) or []
        self._layers: list[list[GroundRule]] = [[] for _ in range(len(self._strata) + 1)]
        self._abbreviations: dict[tuple[int, tuple[Term, ...]], Term] = {}
        self._size = len(vocabulary.atoms)
        self._count = 0
        self._conditions = self._compiler(len(self._strata))

    def build(self, schemas: Sequence[Schema], choices: _Choices) -> GroundTask:
        layer_of = {axiom.predicate: layer for layer, axioms in enumerate(self._strata) for axiom in axioms}
        for axiom in self._task.domain.axioms:
            layer = layer_of[axiom.predicate]
            body = self._compiler(layer).compile(axiom.body, axiom.head.args)
            for row in self._budget.paced(choices[axiom], 32, 15):
                self._add_rules(layer, body(row), self._vocabulary.bit_of[axiom.predicate, row])
        operators = tuple(op for schema in schemas for op in self._operators(schema, choices))
        goal = self._one_term(self._conditions.compile(self._task.goal)(()))
        atoms = self._vocabulary.atoms
        basic = union(1 << number for number, atom in enumerate(atoms) if atom.predicate not in layer_of)
        facts = (1 << self._size) - 1
        start = self._vocabulary.set_of(self._task.problem.init)
        layers = tuple(tuple(layer) for layer in self._layers if layer)
        return GroundTask(self._size, facts, facts & ~basic, operators, layers, start, goal)

    def _operators(self, schema: Schema, choices: _Choices) -> Iterator[Operator]:
        action = schema.action
        effects_of: defaultdict[Row, list[ConditionalEffect]] = defaultdict(list)
        for part in schema.conditional:
            condition, outcome = self._conditions.compile(part.guard, list(part.variables)), self._outcome(part)
            for row in self._budget.paced(choices[part], 32, 10):
                if terms := condition(row):
                    adds, deletes, cost = outcome(row)
                    # Two alternatives may hold at once, and the cost must count once.
                    terms = [self._one_term(terms)] if cost else terms
                    self._reserve(len(terms))
                    effects = (ConditionalEffect(*term, adds, deletes, cost) for term in terms)
                    effects_of[row[: len(action.parameters)]].extend(effects)
        precondition = self._conditions.compile(action.precondition, list(schema.variables))
        outcome = self._outcome(schema)
        step_cost = 0 if self._task.problem.minimizes_cost else 1
        for row in self._budget.paced(choices[schema], 32, 10):
            if terms := precondition(row):
                self._reserve(len(terms))
                step, (adds, deletes, cost) = Step(action.name, row), outcome(row)
                for term in terms:
                    operator = Operator(step, *term, adds, deletes, cost + step_cost)
                    operator = _with_effects(operator, effects_of[row]) if row in effects_of else operator
                    if operator.cost < inf:
                        yield operator

    def _outcome(self, part: Schema) -> Callable[[Row], tuple[int, int, float]]:
        """A function from a choice of objects to what these effects add, delete and cost.

        The cost is infinite where it has no value. PDDL allows no negative one, and search cannot bound it: it is 0.
        """
        columns, bit_of, problem = list(part.variables), self._vocabulary.bit_of, self._task.problem
        adds = [(atom.predicate, picker(atom.args, columns)) for atom in part.adds]
        deletes = [(atom.predicate, picker(atom.args, columns)) for atom in part.deletes]
        amounts = [compile_amount(amount, columns) for amount in part.costs]
        is_priced = amounts and problem.minimizes_cost

        def outcome(row: Row) -> tuple[int, int, float]:
            added = deleted = 0
            for predicate, pick in adds:
                added |= bit_of.get((predicate, pick(row)), 0)
            for predicate, pick in deletes:
                deleted |= bit_of.get((predicate, pick(row)), 0)
            try:
                cost = sum([amount(problem.values, row) for amount in amounts])
            except NumericError:
                return added, deleted, inf
            return added, deleted, max(tidy(cost), 0) if is_priced else 0

        return outcome

    def _compiler(self, layer: int) -> ConditionCompiler:
        return ConditionCompiler(self._vocabulary, partial(self._abbreviate, layer), self._budget)

    def _one_term(self, alternatives: Alternatives) -> Term:
        return alternatives[0] if len(alternatives) == 1 else self._abbreviate(len(self._strata), alternatives)

    def _abbreviate(self, layer: int, alternatives: Alternatives) -> Term:
        """A new derived fact, with no name, that holds where one of the alternatives does."""
        key = layer, tuple(alternatives)
        if key not in self._abbreviations:
            self._abbreviations[key] = Term(1 << self._size)
            self._size += 1
            self._add_rules(layer, alternatives, self._abbreviations[key].needs)
        return self._abbreviations[key]

    def _add_rules(self, layer: int, alternatives: Alternatives, head: int) -> None:
        """A rule that needs its own head adds nothing, and Fast Downward takes it to mean that the head never goes."""
        self._reserve(len(alternatives))
        self._layers[layer] += (GroundRule(*term, head) for term in alternatives if not term.needs & head)

    def _reserve(self, count: int) -> None:
        """Makes sure that there is memory for so many more operators, effects or rules."""
        self._count += count
        if self._count * max(self._size, 2000) > MAX_BITS:
            raise TooLargeError


def _with_effects(operator: Operator, effects: Sequence[ConditionalEffect]) -> Operator:
    """Adds conditional effects, less what the precondition already decides about their conditions."""
    step, needs, forbids, adds, deletes, cost, _ = operator
    undecided = []
    for effect in effects:
        if effect.needs & forbids or effect.forbids & needs:
            continue
        rest = Term(effect.needs & ~needs, effect.forbids & ~forbids)
        if rest == ALWAYS:
            adds, deletes, cost = adds | effect.adds, deletes | effect.deletes, cost + effect.cost
        else:
            undecided.append(ConditionalEffect(*rest, effect.adds, effect.deletes, effect.cost))
    return Operator(step, needs, forbids, adds, deletes, cost, tuple(undecided))
