"""Instantiation, the second half of grounding: numbers the facts that can change, and writes each step in them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf

from planloop.grounding.budget import Budget, TooLargeError
from planloop.grounding.encoding import ALWAYS, Alternatives, ConditionCompiler, FactVocabulary
from planloop.grounding.exploration import EffectClause, Exploration, explore
from planloop.grounding.ground_task import ConditionalEffect, GroundTask, Operator, Rule, Term, union
from planloop.grounding.joins import Row, picker
from planloop.planning import Action, And, Atom, NumericError, Step, Task, calculate, stratify, tidy

MAX_FACTS = 20_000
MAX_BITS = 400_000_000
"""Each operator, effect and rule holds a few sets of facts, so memory grows with their number times that of facts."""


def ground(task: Task, budget: Budget) -> tuple[GroundTask, FactVocabulary]:
    """Raises `OutOfTimeError` or `TooLargeError`."""
    exploration = explore(task, budget)
    vocabulary = FactVocabulary(exploration.tables, _changing_facts(task, exploration, budget))
    return _Grounder(task, vocabulary, budget).build(exploration), vocabulary


def _changing_facts(task: Task, exploration: Exploration, budget: Budget) -> list[Atom]:
    """The facts that might hold, less those that hold at the start and that nothing deletes."""
    changing = sorted(task.domain.predicates.keys() - task.static_predicates | task.derived_predicates)
    if sum(len(exploration.tables.rows[predicate]) for predicate in changing) > MAX_FACTS:
        raise TooLargeError
    deleted: defaultdict[str, set[Row]] = defaultdict(set)
    for _, clauses in exploration.actions:
        for clause, rows in clauses:
            for atom in clause.deletes:
                budget.check(5 + len(rows) / 4)
                deleted[atom.predicate].update(map(picker(atom.args, clause.columns), rows))
    initial = set(task.problem.init)
    facts = (Atom(predicate, args) for predicate in changing for args in sorted(exploration.tables.rows[predicate]))
    return [fact for fact in facts if fact not in initial or fact.args in deleted[fact.predicate]]


class _Grounder:
    def __init__(self, task: Task, vocabulary: FactVocabulary, budget: Budget) -> None:
        self._task, self._vocabulary, self._budget = task, vocabulary, budget
        self._strata = stratify(task.domain.axioms) or []
        self._layers: list[list[Rule]] = [[] for _ in range(len(self._strata) + 1)]
        self._abbreviations: dict[tuple[int, tuple[Term, ...]], Term] = {}
        self._size = len(vocabulary.atoms)
        self._count = 0
        self._conditions = self._compiler(len(self._strata))

    def build(self, exploration: Exploration) -> GroundTask:
        layer_of = {axiom.predicate: layer for layer, axioms in enumerate(self._strata) for axiom in axioms}
        for axiom, rows in exploration.axioms:
            layer = layer_of[axiom.predicate]
            body = self._compiler(layer).compile(axiom.body, axiom.head.args)
            for row in self._budget.paced(rows, 32, 15):
                self._add_rules(layer, body(row), self._vocabulary.bit_of[axiom.predicate][row])
        operators = tuple(op for action, clauses in exploration.actions for op in self._operators(action, clauses))
        goal = self._one_term(self._conditions.compile(self._task.goal)(()))
        atoms = self._vocabulary.atoms
        basic = union(1 << number for number, atom in enumerate(atoms) if atom.predicate not in layer_of)
        facts = (1 << self._size) - 1
        start = self._vocabulary.set_of(self._task.problem.init)
        layers = tuple(tuple(layer) for layer in self._layers if layer)
        return GroundTask(self._size, facts, facts & ~basic, operators, layers, start, goal)

    def _operators(self, action: Action, clauses: Sequence[tuple[EffectClause, Sequence[Row]]]) -> Iterator[Operator]:
        (plain, rows), *others = clauses
        effects_of: defaultdict[Row, list[ConditionalEffect]] = defaultdict(list)
        for clause, clause_rows in others:
            condition, outcome = self._conditions.compile(And(clause.conditions), clause.columns), self._outcome(clause)
            for row in self._budget.paced(clause_rows, 32, 10):
                if terms := condition(row):
                    adds, deletes, cost = outcome(row)
                    # Two alternatives may hold at once, and the cost must count once.
                    terms = [self._one_term(terms)] if cost else terms
                    self._reserve(len(terms))
                    effects = (ConditionalEffect(*term, adds, deletes, cost) for term in terms)
                    effects_of[row[: len(action.parameters)]].extend(effects)
        precondition, outcome = self._conditions.compile(action.precondition, plain.columns), self._outcome(plain)
        step_cost = 0 if self._task.problem.minimizes_cost else 1
        for row in self._budget.paced(sorted(rows), 32, 10):
            if terms := precondition(row):
                self._reserve(len(terms))
                step, (adds, deletes, cost) = Step(action.name, row), outcome(row)
                for term in terms:
                    operator = Operator(step, *term, adds, deletes, cost + step_cost)
                    operator = _with_effects(operator, effects_of[row]) if row in effects_of else operator
                    if operator.cost < inf:
                        yield operator

    def _outcome(self, clause: EffectClause) -> Callable[[Row], tuple[int, int, float]]:
        """A function from a choice of objects to what the clause adds, deletes and costs."""
        columns, bit_of = clause.columns, self._vocabulary.bit_of
        adds = [(bit_of[atom.predicate].get, picker(atom.args, columns)) for atom in clause.adds]
        deletes = [(bit_of[atom.predicate].get, picker(atom.args, columns)) for atom in clause.deletes]

        def outcome(row: Row) -> tuple[int, int, float]:
            added = deleted = 0
            for look_up, pick in adds:
                added |= look_up(pick(row), 0)
            for look_up, pick in deletes:
                deleted |= look_up(pick(row), 0)
            return added, deleted, self._cost(clause, dict(zip(columns, row, strict=True))) if clause.amounts else 0

        return outcome

    def _cost(self, clause: EffectClause, binding: dict[str, str]) -> float:
        """Infinite where it has no value. PDDL allows no negative cost, and search cannot bound one: it counts as 0."""
        try:
            cost = sum(calculate(amount, binding, self._task.problem.values) for amount in clause.amounts)
        except NumericError:
            return inf
        return max(tidy(cost), 0) if self._task.problem.minimizes_cost else 0

    def _compiler(self, layer: int) -> ConditionCompiler:
        vocabulary = self._vocabulary
        return ConditionCompiler(vocabulary.tables, vocabulary.bit_of, partial(self._abbreviate, layer), self._budget)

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
        self._layers[layer] += (Rule(*term, head) for term in alternatives if not term.needs & head)

    def _reserve(self, count: int) -> None:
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
