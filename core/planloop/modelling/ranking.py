"""Ranks the patches that fit, by how much more regular each makes the PDDL.

Correct PDDL is regular: its actions trade one fact for another, undo and resemble each other, and its initial state
follows patterns. A slip breaks some of that, and the true fix restores it. A cue counts one such thing, and a patch
scores the weighted change in all of them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations
from math import inf
from typing import NamedTuple

from planloop.modelling.initial import (
    clashing_goals,
    closes_circle,
    empty_groups,
    facts_by_group,
    holds_at_start,
    intended_invariants,
    pattern_behind,
)
from planloop.modelling.patches import GOAL, INIT, Change, atom_of
from planloop.modelling.quantities import is_checked, is_given_back, unread_functions, updates_of
from planloop.modelling.sentences import describe_invariant, joined, say
from planloop.planning import EQUALS, Add, And, Atom, Delete, Task, conjuncts, function_terms
from planloop.structure import Schema, conserved, structure_of

WEIGHTS = {
    # The patched action.
    "unguarded": -4.0,  # it deletes a fact, or lowers a value, that its precondition does not mention
    "pointless": -2.0,  # it repeats a literal or an argument, or adds a fact that it needs or deletes
    "loose": -1.0,  # a parameter is used only once
    "inert": -3.0,  # it adds nothing, or changes nothing
    "untimely": -1.5,  # a durative action has a literal at an unusual time
    "backwards": -0.25,  # it moves something from a later parameter to an earlier one, as from ?to to ?from
    "sibling": 4.0,  # it resembles another action
    "inverse": 3.0,  # it undoes another action
    # Numbers.
    "checked": 3.0,  # a precondition leaves room for the amount by which a value changes
    "given-back": 2.5,  # another action changes the value by a like amount, the other way
    "unread": -3.0,  # nothing reads a function, or the predicate of an initial fact
    # The patched predicate, across the domain.
    "changing": -4.0,  # actions change what :init seems to fix
    "negated": -4.0,  # some action needs it to be false
    "never-true": -2.0,  # actions delete it, but it is not in :init and none adds it
    "invariant": 4.0,  # it is in a group of which the actions keep exactly one
    # A fact of :init.
    "group": -5.0,  # its group, such as the places of one truck, has two facts or none
    "degree": 1.0,  # its objects come to have as many such facts as their peers
    "implied": 3.5,  # it goes with another fact about the same objects, as a road with the way back
    # How rare the slip is.
    "wrong-sign": -0.5,
    "wrong-object": -2.0,
    "superfluous": -4.5,
    "in-problem": -2.5,  # the patch alters a literal that the problem lists
}
"""Log odds for each unit of a cue, chosen on planted slips (benchmarks/slips.py) and on real mistakes."""

_DOUBTFUL = ("group", "implied", "invariant", "changing", "negated", "unguarded", "checked")
"""The cues for whose loss the catalogue has a sentence."""
_ALIKE = 0.6


class Cue(NamedTuple):
    """One sign of regular or irregular PDDL: its name in `WEIGHTS`, how much of it there is, and a sentence on it."""

    name: str
    size: float = 1
    remark: str = ""


@dataclass(frozen=True)
class Judgement:
    """The change in each cue that a patch brings, and what that says for or against it."""

    sizes: dict[str, float]
    reason: str

    @property
    def score(self) -> float:
        return sum(WEIGHTS[name] * size for name, size in self.sizes.items())


@dataclass(frozen=True)
class Proposal:
    """Changes, in the order in which they apply, and the task that they lead to. A `bonus` adds to their score."""

    changes: tuple[Change, ...]
    task: Task
    judgements: tuple[Judgement, ...] = ()
    bonus: float = 0

    @property
    def score(self) -> float:
        return round(sum(judgement.score for judgement in self.judgements) + self.bonus, 6)

    @property
    def dropped_conditions(self) -> int:
        return sum(change.drops_condition for change in self.changes)

    @property
    def rank(self) -> tuple[int, float]:
        """Lower is better. Dropping the condition that failed always fits, and so explains nothing."""
        return self.dropped_conditions, -self.score

    def __add__(self, later: "Proposal") -> "Proposal":
        judgements = self.judgements + later.judgements
        return Proposal(self.changes + later.changes, later.task, judgements, self.bonus + later.bonus)


class Ranker:
    """Judges changes to one task. The cues of the unchanged task are worked out once."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._action_cues = cache(lambda name: list(_action_cues(task, name)))
        self._predicate_cues = cache(lambda name: list(_predicate_cues(task, name)))

    def propose(self, change: Change, patched: Task | None = None) -> Proposal:
        task, owner = self._task, change.site.owner
        patched = patched or change.applied(task)
        old = [atom for patch in change.patches if (atom := atom_of(patch.old))]
        new = [atom for patch in change.patches if (atom := atom_of(patch.new))]
        before, after = list(_function_cues(task)), list(_function_cues(patched))
        if change.kind in WEIGHTS:
            after.append(Cue(change.kind))
        if owner in task.domain.actions:
            before += self._action_cues(owner)
            after += _action_cues(patched, owner)
            for predicate in dict.fromkeys(atom.predicate for atom in old + new if atom.predicate != EQUALS):
                before += self._predicate_cues(predicate)
                after += _predicate_cues(patched, predicate)
                after += self._static_cues(patched, owner, predicate)
        elif old or new:
            before += _group_cues(task, task, owner, old + new)
            after += _group_cues(task, patched, owner, old + new)
            after.append(Cue("in-problem", bool(old) if change.kind == "broken-invariant" else len(old)))
            if owner == INIT:
                before += _never_true(task, {fact.predicate for fact in new})
                # One state of a thing in place of another, as dirty for clean, follows no pattern and breaks none.
                restated = change.kind == "wrong-predicate" and any(
                    each.key(old[0]) == each.key(new[0]) is not None for each in intended_invariants(task)
                )
                if change.kind != "broken-invariant" and not restated:
                    before += [cue for fact in old for cue in _fact_cues(task, fact)]
                    after += [cue for fact in new for cue in _fact_cues(patched, fact)]
        return Proposal((change,), patched, (_judgement(task, before, after),))

    def _static_cues(self, patched: Task, action: str, predicate: str) -> list[Cue]:
        """The penalty for making an action change a predicate that :init has and that was static.

        It is waived if the new effect completes an invariant: unlock deletes (locked ?d), and so should add (open ?d).
        """
        structure = structure_of(self._task)
        lost = (predicate in self._task.static_predicates) - (predicate in patched.static_predicates)
        if lost > 0 and _has_invariant(_predicate_cues(patched, predicate)):
            deleted = structure.schemas[action].deletes
            lost = all(_has_invariant(self._predicate_cues(atom.predicate)) for atom in deleted)
        return [Cue("changing", lost)] if structure.initial[predicate] else []


def _has_invariant(cues: Iterable[Cue]) -> bool:
    return any(cue.name == "invariant" for cue in cues)


def _judgement(task: Task, before: list[Cue], after: list[Cue]) -> Judgement:
    """Compares the cues. The reason names the worst flaw that is gone, then the best gain or else the worst loss."""
    sizes = defaultdict[str, float](float)
    for sign, cues in ((-1, before), (1, after)):
        for cue in cues:
            sizes[cue.name] += sign * cue.size

    def gain(name: str) -> float:
        return WEIGHTS[name] * sizes.get(name, 0)

    def remarks(cues: Iterable[Cue]) -> list[str]:
        telling = {cue.name: cue.remark for cue in cues if cue.remark and gain(cue.name) >= 0.75}
        return [telling[name] for name in sorted(telling, key=gain, reverse=True)]

    flaws = remarks(cue for cue in before if WEIGHTS[cue.name] < 0 and cue not in after)
    merits = flaws[:1] + remarks(cue for cue in after if WEIGHTS[cue.name] > 0)
    worst = min(_DOUBTFUL, key=gain)
    if gain(worst) <= -2:
        merits = [merits[0] if merits else say(task, "fits"), say(task, f"doubt-{worst}")]
    return Judgement(dict(sizes), joined(task, merits[:2]))


def _action_cues(task: Task, name: str) -> Iterator[Cue]:
    structure = structure_of(task)
    schema = structure.schemas[name]
    for part in schema.parts:
        yield from _flaws(task, part)
    yield from _number_cues(task, name)
    roles = _roles(schema)
    typing = [atom for atom in structure.static_needs(schema) if len(atom.args) == 1]
    atoms = [atom for atoms in roles.values() for atom in atoms if atom not in typing]
    yield Cue("loose", sum(sum(each.name in atom.args for atom in atoms) <= 1 for each in schema.action.parameters))
    given_back = [
        each.atom for each in schema.action.end_effects if isinstance(each, Add) and each.atom in schema.needs
    ]
    if set(roles["adds"]) <= set(given_back) and not roles["raises"]:
        yield Cue("inert", 1 if roles["deletes"] or roles["lowers"] else 2, say(task, "inert", action=name))
    order = {name: place for place, name in enumerate(schema.variables)}
    yield Cue("backwards", any(order.get(move.origin, 0) > order.get(move.target, inf) for move in schema.moves))
    if schema.action.durative:
        yield from _time_cues(task, schema)
    for cue, inverted, power in (("sibling", False, 1), ("inverse", True, 2)):
        others = (other for other in structure.schemas.values() if other.name != name)
        alike = ((_similarity(schema, other, inverted=inverted), other.name) for other in others)
        share, other = max(alike, default=(0.0, ""))
        yield Cue(cue, share**power, say(task, cue, action=name, other=other) if share > _ALIKE else "")


def _flaws(task: Task, part: Schema) -> Iterator[Cue]:
    name, durative = part.name, part.action.durative
    # A durative action may delete at its end what it has itself added at its start.
    guarded = part.needs + part.adds if durative else part.needs
    for atom in sorted(set(part.deletes) - set(guarded)):
        yield Cue("unguarded", 1, say(task, "deletes-unneeded", action=name, fact=atom))
    for atom in sorted(set(part.atoms)):
        if len(set(atom.args)) < len(atom.args):
            yield Cue("pointless", 0.5, say(task, "same-argument", fact=atom))
        if _adds_in_vain(part, atom):
            yield Cue("pointless", 1, say(task, "adds-in-vain", fact=atom))
        if not durative and max(atoms.count(atom) for atoms in (part.needs, part.adds, part.deletes)) > 1:
            yield Cue("pointless", 1, say(task, "twice", action=name, fact=atom))


def _adds_in_vain(part: Schema, atom: Atom) -> bool:
    if not part.action.durative:
        return atom in part.adds and atom in part.needs + part.deletes
    return any(Add(atom) in each and Delete(atom) in each for each in (part.action.effects, part.action.end_effects))


def _time_cues(task: Task, schema: Schema) -> Iterator[Cue]:
    """Literals at unusual times. Mostly deletes are at start, adds at end, and other conditions over all."""
    action = schema.action
    early = [each.atom for each in action.effects if isinstance(each, Add) and each.atom not in schema.deletes]
    late = [each.atom for each in action.end_effects if isinstance(each, Delete) and each.atom not in schema.adds]
    changing = [atom for atom in schema.needs if atom.predicate not in task.static_predicates | {EQUALS}]
    for atom in changing:
        usual = action.precondition if Delete(atom) in action.effects else action.invariant
        if atom not in conjuncts(usual):
            yield Cue("untimely", 0.5)
    for atom in early:
        yield Cue("untimely", 1, say(task, "adds-early", action=action.name, fact=atom))
    for atom in late:
        yield Cue("untimely", 1, say(task, "deletes-late", action=action.name, fact=atom))


def _number_cues(task: Task, name: str) -> Iterator[Cue]:
    action = task.domain.actions[name]
    others = [other for other in task.domain.actions.values() if other is not action]
    for update in updates_of(action):
        if is_checked(action, update):
            yield Cue("checked", 1, say(task, "checked", action=name, term=update.target))
        if is_given_back(update, others):
            yield Cue("given-back", 1, say(task, "given-back", action=name, function=update.target.function))
        elif update.operator == "decrease" and update.target not in function_terms(action.all_conditions):
            yield Cue("unguarded", 1, say(task, "lowers-unchecked", action=name, term=update.target))


def _function_cues(task: Task) -> Iterator[Cue]:
    if task.domain.functions:
        yield Cue("changing", len(task.fluents))
        yield from (Cue("unread", 1, say(task, "unread", function=name)) for name in unread_functions(task))


def _predicate_cues(task: Task, predicate: str) -> Iterator[Cue]:
    parts = structure_of(task).parts
    if any(atom.predicate == predicate for part in parts for atom in part.forbids):
        yield Cue("negated", 1, say(task, "negated", predicate=predicate))
    yield from _never_true(task, [predicate])
    if predicate not in task.static_predicates:
        for invariant in sorted(conserved(task, predicate), key=lambda each: len(each.parts)):
            if facts_by_group(task, invariant) and holds_at_start(task, invariant):
                yield Cue("invariant", 1, say(task, "restores", invariant=describe_invariant(task, invariant)))
                return


def _never_true(task: Task, predicates: Iterable[str]) -> Iterator[Cue]:
    structure = structure_of(task)
    for predicate in predicates:
        if predicate in structure.deleted - structure.added and not structure.initial[predicate]:
            yield Cue("never-true", 1, say(task, "never-true", predicate=predicate))


def _group_cues(task: Task, patched: Task, owner: str, facts: list[Atom]) -> Iterator[Cue]:
    """A cue for each pair of goals that clash; or for each of these facts' groups that has two in :init, or none."""
    if owner == GOAL:
        for one, other in clashing_goals(patched.goal, task):
            yield Cue("group", 1, say(task, "goals-clash", one=one, other=other))
        return
    for invariant in intended_invariants(task):
        groups, filled = facts_by_group(patched, invariant), facts_by_group(task, invariant)
        for key in {invariant.key(fact) for fact in facts}:
            expected = key in filled or (invariant, key) in empty_groups(task)
            if key is not None and len(groups.get(key, ())) != expected:
                # With no other group to bear it out, an invariant may hold by chance, or by a slip in the domain.
                size = 1 if filled and key else 0.3
                yield Cue("group", size, say(task, "restores", invariant=describe_invariant(task, invariant)))


def _fact_cues(task: Task, fact: Atom) -> Iterator[Cue]:
    """How well one fact of :init suits the others."""
    others = [each for each in structure_of(task).initial[fact.predicate] if each != fact]
    if len(set(fact.args)) < len(fact.args) and all(len(set(each.args)) == len(each.args) for each in others):
        yield Cue("pointless")
    if fact.predicate not in task.predicates_read:
        yield Cue("unread", 1, say(task, "unread-predicate", predicate=fact.predicate))
    if not others:
        return
    for place, name in enumerate(fact.args):
        degrees = Counter(each.args[place] for each in others)
        peers = [degrees[other] for other in _peers(task, name)]
        gain = (peers.count(degrees[name] + 1) - peers.count(degrees[name])) / max(1, len(peers))
        remark = say(task, "degree", name=name, predicate=fact.predicate) if gain > 0.5 and len(peers) > 2 else ""
        yield Cue("degree", gain / len(fact.args), remark)
    if pattern := pattern_behind(task, fact):
        yield Cue("implied", pattern.strength, pattern.describe(task))
    elif closes_circle(task, fact):
        yield Cue("implied", -1)


def _peers(task: Task, name: str) -> list[str]:
    """The other objects of the same type, declared or inferred."""
    types = structure_of(task).object_types
    return [other for other in task.objects if other != name and types[other] == types[name]]


def _similarity(one: Schema, other: Schema, *, inverted: bool = False) -> float:
    """From 0 to 1: how like the other, or like its inverse, an action is, whatever its variables are called."""
    ours, theirs = _signature(one, False), _signature(other, inverted)
    return (ours & theirs).total() / max(1, (ours | theirs).total())


@lru_cache(maxsize=8192)
def _signature(schema: Schema, inverted: bool) -> Counter[object]:
    """An action without its variables' names: its predicates by role, and the pairs of them that share an argument."""
    signature, places = Counter[object](), defaultdict(list)
    for role, atoms in _roles(schema, inverted).items():
        for atom in dict.fromkeys(atoms):
            signature[role, atom.predicate] += 1
            for place, term in enumerate(atom.args):
                places[term].append((role, atom.predicate, place))
    for sharing in places.values():
        signature.update(combinations(sorted(sharing), 2))
    return signature


def _roles(schema: Schema, inverted: bool = False) -> dict[str, tuple[Atom, ...]]:
    """The action's atoms by what it does with them. Function terms stand as atoms too."""
    action, facts = schema.action, schema.merged.inverse if inverted else schema.merged
    reads = tuple(Atom(*term) for term in function_terms(And((action.all_conditions, *(action.duration or ())))))
    lowers = tuple(Atom(*each.target) for each in updates_of(action) if each.operator == "decrease")
    raises = tuple(Atom(*each.target) for each in updates_of(action) if each.operator != "decrease")
    if inverted:
        lowers, raises = raises, lowers
    roles = {"needs": facts.needs, "forbids": facts.forbids, "adds": facts.adds, "deletes": facts.deletes}
    return roles | {"reads": reads, "raises": raises, "lowers": lowers}
