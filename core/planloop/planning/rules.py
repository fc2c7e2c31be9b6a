"""Rules that derive facts from facts: those of derived predicates, and those by which grounding explores a task."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeGuard

from planloop.planning.domain import Axiom
from planloop.planning.expressions import Row, picker
from planloop.planning.facts import FactBase
from planloop.planning.formulas import (
    And,
    Atom,
    Formula,
    Not,
    Parameter,
    conjuncts,
    free_variables,
    is_variable,
    literals,
)
from planloop.planning.queries import Query, Spend, compile_condition, disjuncts
from planloop.planning.state import Change, Watchers, name_of, subjects_of


class Rule:
    """The `heads` hold for each choice of objects that makes the body true. Such a choice is called a match."""

    def __init__(self, variables: tuple[Parameter, ...], body: Formula, heads: Sequence[Atom]) -> None:
        self.variables, self.body, self.heads = variables, body, heads
        columns = [variable.name for variable in variables]
        self._heads = [(head.predicate, picker(head.args, columns)) for head in heads]
        # Joins are dear to plan, so that waits until the conjuncts without variables hold.
        ground = tuple(part for part in conjuncts(body) if not free_variables(part))
        self._may_match = compile_condition(And(ground), ())
        self._open = tuple(part for part in conjuncts(body) if free_variables(part))
        self._joined = [part.predicate for part in self._open if isinstance(part, Atom)]
        self._queries: dict[tuple[Atom | None, tuple[int, ...]], Query] = {}

    def conclusions(self, matches: Iterable[Row]) -> dict[Atom, None]:
        """The heads with the objects of each match, as an ordered set."""
        rows = list(matches)
        return {Atom(name, args): None for name, pick in self._heads for args in dict.fromkeys(map(pick, rows))}

    def matches(
        self, facts: FactBase, spend: Spend | None = None, first: Atom | None = None, among: FactBase | None = None
    ) -> Iterable[Row]:
        """All matches, or those that make the atom `first` one of the facts `among`."""
        counts = [len(facts.rows_of(predicate)) for predicate in self._joined]
        if not all(counts) or not self._may_match(facts, ()):
            return ()
        # Counts are rounded to powers of four, so the joins are planned again whenever one has grown about fourfold.
        sizes = tuple([4 ** (count.bit_length() // 2) for count in counts])
        if (first, sizes) not in self._queries:
            size_of = dict(zip(self._joined, sizes, strict=True))
            self._queries[first, sizes] = Query(self.variables, And(self._open), (), size_of, first)
            if spend:
                spend(self._queries[first, sizes].planning_work)
        return self._queries[first, sizes].rows(facts, (), spend, among)


class RuleSet:
    """Finds the matches that a change brings about, without looking at all the old ones (semi-naive evaluation).

    If a literal such as (on ?x ?y) has become true of some objects, the search starts from those. If anything else in
    a body has changed, such as (handempty) or a fact under a `forall`, the rule is matched afresh.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self._needing = Watchers[tuple[Rule, Atom]]()
        self._forbidding = Watchers[tuple[Rule, Atom]]()
        self._afresh = Watchers[Rule]()
        for rule in rules:
            for part in conjuncts(rule.body):
                if _has_variables(part):
                    self._needing.add((rule, part), part)
                elif isinstance(part, Not) and _has_variables(part.part):
                    self._forbidding.add((rule, part.part), part)
                else:
                    self._afresh.add(rule, part)

    def matches(
        self, facts: FactBase, change: Change | None, spend: Spend | None = None
    ) -> Iterator[tuple[Rule, Iterable[Row]]]:
        """Rules with their matches: all that are new since the change, and perhaps others. With no change, all."""
        if change is None:
            yield from ((rule, rule.matches(facts, spend)) for rule in self.rules)
            return
        added, deleted = FactBase(facts.task, change.added), FactBase(facts.task, change.deleted)
        starts = [(*each, added) for each in self._needing.affected_by(Change(added=change.added))]
        # If half of a predicate's facts are new, starting from them is about half the work of matching afresh.
        shares: defaultdict[Rule, float] = defaultdict(float)
        for rule, atom, _ in starts:
            shares[rule] += len(added.rows_of(atom.predicate)) / max(len(facts.rows_of(atom.predicate)), 1)
        afresh = self._afresh.affected_by(change) | {rule: None for rule in shares if shares[rule] >= 1}
        starts += [(*each, deleted) for each in self._forbidding.affected_by(Change(deleted=change.deleted))]
        for rule in afresh:
            yield rule, rule.matches(facts, spend)
        for rule, atom, among in starts:
            if rule not in afresh:
                yield rule, rule.matches(facts, spend, atom, among)


def _has_variables(formula: Formula) -> TypeGuard[Atom]:
    return isinstance(formula, Atom) and any(map(is_variable, formula.args))


def stratify(axioms: Sequence[Axiom]) -> list[list[Axiom]] | None:
    """Layers in which a rule negates only predicates of earlier layers, or None if one depends on its own negation."""
    layer_of = {axiom.predicate: 0 for axiom in axioms}
    uses = [
        (axiom.predicate, atom.predicate, positive)
        for axiom in axioms
        for atom, positive in literals(axiom.body)
        if atom.predicate in layer_of
    ]
    settled = False
    while not settled:
        settled = True
        for user, used, positive in uses:
            needed = layer_of[used] + (not positive)
            if needed >= len(layer_of):
                return None
            if needed > layer_of[user]:
                layer_of[user], settled = needed, False
    layers = sorted(set(layer_of.values()))
    return [[axiom for axiom in axioms if layer_of[axiom.predicate] == layer] for layer in layers]


class Stratum(RuleSet):
    """The rules of some derived predicates, which negate only predicates of earlier strata."""

    def __init__(self, axioms: Sequence[Axiom]) -> None:
        own = {axiom.predicate for axiom in axioms}
        self._reads = {name_of(subject) for axiom in axioms for subject in subjects_of(axiom.body)}
        super().__init__(
            [Rule(*each, [axiom.head]) for axiom in axioms for each in disjuncts(axiom.parameters, axiom.body, own)]
        )

    def derive(self, facts: FactBase, change: Change | None = None) -> set[Atom]:
        """Adds what follows from the change, or from all facts, until nothing more does. Returns the new facts."""
        derived: set[Atom] = set()
        while new := facts.update(self._conclusions(facts, change), ())[0]:
            derived.update(new)
            change = Change(tuple(new))
        return derived

    def follow(self, facts: FactBase, change: Change) -> Change:
        """Brings the derived facts up to date after the change, and returns the change with them added.

        This is "delete and rederive": it removes each fact that had a derivation through something that has changed,
        and then derives what still follows. The work grows with those facts, not with all derived ones.
        """
        if self._reads.isdisjoint(map(name_of, change.subjects)):
            return change
        # In the state before the change, find what followed from the literals that the change makes false.
        facts.undo(change)
        doubtful: dict[Atom, None] = {}
        lost = change.inverse()
        while new := dict.fromkeys(fact for fact in self._conclusions(facts, lost) if fact not in doubtful):
            doubtful |= new
            lost = Change(tuple(new))
        # In the state after it, remove those facts, and put back the ones that have another derivation.
        facts.redo(change)
        facts.update((), doubtful)
        kept, _ = facts.update(self._still_derivable(facts, doubtful), ())
        derived = self.derive(facts, change._replace(added=(*change.added, *kept))).union(kept)
        appeared, went = sorted(derived.difference(doubtful)), sorted(doubtful.keys() - derived)
        return change._replace(added=(*change.added, *appeared), deleted=(*change.deleted, *went))

    def _conclusions(self, facts: FactBase, change: Change | None) -> dict[Atom, None]:
        found: dict[Atom, None] = {}
        for rule, matches in self.matches(facts, change):
            facts.renew_budget()
            found |= rule.conclusions(matches)
        return found

    def _still_derivable(self, facts: FactBase, heads: Collection[Atom]) -> list[Atom]:
        """Those of the heads that follow from the facts in one step."""
        wanted, predicates = FactBase(facts.task, heads), {head.predicate for head in heads}
        found: list[Atom] = []
        for rule in self.rules:
            (head,) = rule.heads
            if head.predicate in predicates:
                facts.renew_budget()
                found += rule.conclusions(rule.matches(facts, first=head, among=wanted))
        return found


@lru_cache(maxsize=16)
def strata_of(axioms: tuple[Axiom, ...]) -> list[Stratum]:
    layers = stratify(axioms)
    if layers is None:
        raise ValueError("a derived predicate depends on its own negation")
    return list(map(Stratum, layers))
