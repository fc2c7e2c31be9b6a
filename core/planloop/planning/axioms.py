"""Derived predicates: the order in which their rules run, their fixed point, and how a step changes it."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from planloop.planning.domain import Axiom
from planloop.planning.facts import FactBase
from planloop.planning.formulas import EQUALS, Atom, Not, function_terms, literals
from planloop.planning.queries import Query, disjuncts, plan_query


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


_Flips: TypeAlias = dict[tuple[str, bool], list[tuple[str, ...]]]
"""The arguments of the facts that have become true or false, by their predicate and that truth."""


@dataclass(frozen=True)
class _Rule:
    """One disjunct of an axiom, compiled.

    `triggers` has a query for each plain literal, which starts from given facts of its predicate, and `check` starts
    from a given head. `nested` are the predicates and functions inside a quantifier, a disjunction or a comparison:
    when they change, the whole rule runs again.
    """

    head: Atom
    query: Query
    check: Query
    triggers: tuple[tuple[tuple[str, bool], Query], ...]
    nested: frozenset[str]

    def fired(self, facts: FactBase, flips: _Flips | None = None) -> Iterator[Atom]:
        """The heads of all matches, or of those that use one of these literals."""
        facts.renew_budget()
        if flips is None:
            searches = [facts.search(self.query, {})]
        else:
            searches = [facts.search(query, {}, flips[key]) for key, query in self.triggers if key in flips]
        return (self.head.bound(match) for search in searches for match in search)


class _Layer:
    """The rules of one stratum."""

    def __init__(self, axioms: Sequence[Axiom]) -> None:
        self.predicates = {axiom.predicate for axiom in axioms}
        self.rules = [rule for axiom in axioms for rule in _rules(axiom, self.predicates)]
        self.readers: dict[str, list[_Rule]] = {}
        for rule in self.rules:
            for name in rule.nested.union(predicate for (predicate, _), _ in rule.triggers):
                self.readers.setdefault(name, []).append(rule)

    def dependents(self, names: Iterable[str]) -> set[str]:
        found: set[str] = set()
        waiting = list(names)
        while waiting:
            fresh = {rule.head.predicate for rule in self.readers.get(waiting.pop(), ())} - found
            found |= fresh
            waiting += fresh
        return found


class Deriver:
    """Computes a domain's derived facts from the others, and keeps them up to date."""

    def __init__(self, axioms: Sequence[Axiom]) -> None:
        self._layers = _layers(tuple(axioms))
        self.inputs = frozenset(name for layer in self._layers for name in layer.readers)

    def derive(self, facts: FactBase) -> None:
        for layer in self._layers:
            _saturate(layer.rules, facts)

    def follow(
        self, facts: FactBase, added: Sequence[Atom], deleted: Sequence[Atom], functions: Collection[str]
    ) -> tuple[list[Atom], list[Atom]]:
        """Catches up with facts and functions that have just changed. Returns the derived facts that came and went."""
        appeared: list[Atom] = []
        went: list[Atom] = []
        for layer in self._layers:
            new, old = (
                [f for f in some if f.predicate in layer.readers] for some in ([*added, *appeared], [*deleted, *went])
            )
            changed = {fact.predicate for fact in new + old}.union(functions)
            stale = layer.dependents(changed)
            if not stale:
                continue
            rules = [rule for rule in layer.rules if rule.head.predicate in stale]
            if all(rule.nested.isdisjoint(changed | stale) for rule in rules):
                before, after = _delete_and_rederive(rules, facts, new, old)
            else:
                before = {fact for predicate in stale for fact in facts.facts_of(predicate)}
                facts.update((), before)
                after = _saturate(rules, facts)
            appeared += after - before
            went += before - after
        return sorted(appeared), sorted(went)


@lru_cache(maxsize=16)
def _layers(axioms: tuple[Axiom, ...]) -> list[_Layer]:
    strata = stratify(axioms)
    if strata is None:
        raise ValueError("a derived predicate depends on its own negation")
    return list(map(_Layer, strata))


def _rules(axiom: Axiom, peers: Container[str]) -> Iterator[_Rule]:
    for disjunct in disjuncts(axiom.parameters, axiom.body, exposed=peers):
        variables, condition = disjunct.variables, disjunct.condition
        triggers, nested = [], set[str]()
        for part in disjunct.parts:
            atom = part.part if isinstance(part, Not) else part
            if not isinstance(atom, Atom):
                nested.update(inner.predicate for inner, _ in literals(part))
                nested.update(term.function for term in function_terms(part))
            elif atom.predicate != EQUALS:
                first = atom if atom is part else _nameless(atom)
                triggers.append(((atom.predicate, atom is part), plan_query(variables, condition, first)))
        check = plan_query(variables, condition, _nameless(axiom.head))
        yield _Rule(axiom.head, plan_query(variables, condition), check, tuple(triggers), frozenset(nested))


def _nameless(atom: Atom) -> Atom:
    """The atom without its predicate. As the first of a query it binds variables, and is not assumed to hold."""
    return Atom("", atom.args)


def _flips(true: Iterable[Atom], false: Iterable[Atom] = ()) -> _Flips:
    flips: _Flips = {}
    for truth, some in ((True, true), (False, false)):
        for fact in some:
            flips.setdefault((fact.predicate, truth), []).append(fact.args)
    return flips


def _saturate(rules: Sequence[_Rule], facts: FactBase, flips: _Flips | None = None) -> set[Atom]:
    """Semi-naive evaluation: adds and returns what follows from the flips, or from all facts."""
    derived: set[Atom] = set()
    while flips is None or flips:
        grown = {predicate for predicate, _ in flips or ()}
        found = [fact for rule in rules for fact in rule.fired(facts, flips if rule.nested.isdisjoint(grown) else None)]
        new, _ = facts.update(found, ())
        derived.update(new)
        flips = _flips(new)
    return derived


def _delete_and_rederive(
    rules: Sequence[_Rule], facts: FactBase, added: Sequence[Atom], deleted: Sequence[Atom]
) -> tuple[set[Atom], set[Atom]]:
    """The DRed algorithm: removes each fact that had a derivation through the change, then derives what still follows.

    Returns the facts removed and those derived. The work grows with these, not with all derived facts.
    """
    facts.update(dict.fromkeys(deleted), added)
    doubtful: dict[Atom, None] = {}
    flips = _flips(deleted, added)
    while flips:
        found = {fact: None for rule in rules for fact in rule.fired(facts, flips) if fact not in doubtful}
        doubtful |= found
        flips = _flips(found)
    facts.update(dict.fromkeys(added), [*deleted, *doubtful])
    heads = _flips(doubtful)
    kept = []
    for rule in rules:
        facts.renew_budget()
        kept += [
            rule.head.bound(match) for match in facts.search(rule.check, {}, heads.get((rule.head.predicate, True), ()))
        ]
    kept, _ = facts.update(kept, ())
    return set(doubtful), _saturate(rules, facts, _flips([*added, *kept], deleted)).union(kept)
