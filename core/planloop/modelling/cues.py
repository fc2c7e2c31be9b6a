"""Cues: the signs of regular and irregular PDDL.

Correct PDDL is regular: its actions trade one fact for another, undo and resemble each other, and its initial state
follows patterns. A slip breaks some of that, and the true fix restores it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import NamedTuple

from planloop.modelling.initial import facts_by_group, holds_at_start, pattern_behind
from planloop.modelling.sentences import describe_invariant, say
from planloop.planning.domain import Action
from planloop.planning.effects import Add, Delete, Update, simple_effects
from planloop.planning.expressions import Amount, Arithmetic
from planloop.planning.formulas import EQUALS, And, Atom, comparisons, conjuncts, function_terms
from planloop.planning.task import Task
from planloop.structure import Schema, conserved, structure_of

_ALIKE = 0.6
_DIRECTIONS = {"increase": 1, "decrease": -1}


class Cue(NamedTuple):
    """One such sign: its name in `ranking.WEIGHTS`, how much of it there is, and a sentence on it."""

    name: str
    size: float = 1
    remark: str = ""


@lru_cache(maxsize=64)
def action_cues(task: Task, name: str) -> list[Cue]:
    """What is regular or odd about one action, alone and beside the others. `ranking.WEIGHTS` explains each cue."""
    structure = structure_of(task)
    schema, others = structure.schemas[name], [each for each in structure.schemas.values() if each.name != name]
    cues = [cue for part in schema.parts for cue in _flaws(task, part)] + list(_number_cues(task, schema.action))
    roles = _roles(schema)
    typing = [atom for atom in structure.static_needs(schema) if len(atom.args) == 1]
    uses = Counter(term for atoms in roles.values() for atom in atoms if atom not in typing for term in set(atom.args))
    cues.append(Cue("loose", sum(uses[each.name] <= 1 for each in schema.action.parameters)))
    # A durative action that only returns at its end what it needed has added nothing.
    returned = {atom for atom in schema.needs if Add(atom) in schema.action.end_effects}
    if returned.issuperset(roles["adds"]) and not roles["raises"]:
        cues.append(Cue("inert", 1 if roles["deletes"] or roles["lowers"] else 2, say(task, "inert", action=name)))
    place = {variable: number for number, variable in enumerate(schema.variables)}
    if any(place.get(move.origin, 0) > place.get(move.target, len(place)) for move in schema.moves):
        cues.append(Cue("backwards"))
    if schema.action.durative:
        cues += _time_cues(task, schema)
    for cue, inverted, power in (("sibling", False, 1), ("inverse", True, 2)):
        share, other = max(((_similarity(schema, each, inverted), each.name) for each in others), default=(0.0, ""))
        cues.append(Cue(cue, share**power, say(task, cue, action=name, other=other) if share > _ALIKE else ""))
    return cues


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


def _number_cues(task: Task, action: Action) -> Iterator[Cue]:
    name, others = action.name, (other for other in task.domain.actions.values() if other is not action)
    elsewhere = {_movement(each, -1) for other in others for each in _updates(other) if each.operator in _DIRECTIONS}
    for update in _updates(action):
        if _is_checked(action, update):
            yield Cue("checked", 1, say(task, "checked", action=name, term=update.target))
        if _movement(update, 1) in elsewhere:
            yield Cue("given-back", 1, say(task, "given-back", action=name, function=update.target.function))
        elif update.operator == "decrease" and update.target not in function_terms(action.all_conditions):
            yield Cue("unguarded", 1, say(task, "lowers-unchecked", action=name, term=update.target))


def _updates(action: Action) -> list[Update]:
    return [effect for effect, _ in simple_effects(action.all_effects) if isinstance(effect, Update)]


def _movement(update: Update, sign: int) -> object:
    """Which function moves which way, and by which functions or number. Loading and unloading differ only in sign."""
    by = tuple(term.function for term in function_terms(update.amount)) or update.amount
    return update.target.function, sign * _DIRECTIONS.get(update.operator, 0), by


def _is_checked(action: Action, update: Update) -> bool:
    """Whether a condition leaves room for the update, as (>= (fuel) (distance)) does for burning that much fuel.

    Its larger side minus its smaller must fall by the update, and have the amount in it. Assigning counts as a rise.
    """
    needed = set(_signed(update.amount, 1 if update.operator == "assign" else -1))
    needed.add((update.target, -_DIRECTIONS.get(update.operator, 1)))
    for comparison in comparisons(action.all_conditions):
        sign = -1 if "<" in comparison.operator else 1
        if needed <= {*_signed(comparison.left, sign), *_signed(comparison.right, -sign)}:
            return True
    return False


def _signed(amount: Amount, sign: int) -> Iterator[tuple[Amount, int]]:
    """The terms of a sum, each with its sign: (- (fuel) (need)) gives (fuel) with 1 and (need) with -1."""
    if isinstance(amount, Arithmetic) and amount.operator in "+-":
        for place, operand in enumerate(amount.operands):
            negated = amount.operator == "-" and (place or len(amount.operands) == 1)
            yield from _signed(operand, -sign if negated else sign)
    else:
        yield amount, sign


def function_cues(task: Task) -> Iterator[Cue]:
    if task.domain.functions:
        yield Cue("changing", len(task.fluents))
        measured = function_terms(task.problem.metric.amount) if task.problem.metric else ()
        used = task.functions_read | task.fluents | {term.function for term in measured}
        yield from (Cue("unread", 1, say(task, "unread", function=f)) for f in task.domain.functions if f not in used)


@lru_cache(maxsize=64)
def predicate_cues(task: Task, predicate: str) -> list[Cue]:
    cues = []
    if any(atom.predicate == predicate for part in structure_of(task).parts for atom in part.forbids):
        cues.append(Cue("negated", 1, say(task, "negated", predicate=predicate)))
    invariants = [] if predicate in task.static_predicates else conserved(task, predicate)
    if kept := [each for each in invariants if facts_by_group(task, each) and holds_at_start(task, each)]:
        smallest = describe_invariant(task, min(kept, key=lambda each: len(each.parts)))
        cues.append(Cue("invariant", 1, say(task, "restores", invariant=smallest)))
    return cues


def fact_cues(task: Task, fact: Atom) -> Iterator[Cue]:
    """How well one fact of :init suits the others."""
    others = [each for each in structure_of(task).initial[fact.predicate] if each != fact]
    if len(set(fact.args)) < len(fact.args) and all(len(set(each.args)) == len(each.args) for each in others):
        yield Cue("pointless")
    if fact.predicate not in task.predicates_read:
        yield Cue("unread", 1, say(task, "unread-predicate", predicate=fact.predicate))
    if not others:
        yield Cue("outcome", fact.predicate in structure_of(task).added)
        return
    yield from _degree_cues(task, fact, others)
    if pattern := pattern_behind(task, fact):
        remark = say(task, "implied", **pattern._asdict(), predicate=pattern.beside.predicate)
        yield Cue("implied", pattern.strength, remark if pattern.matched > 1 else "")
    elif len(fact.args) == 2 and _has_cycle([*others, fact]) and not _has_cycle(others):
        # It would bend an order, such as (next n0 n1) (next n1 n2), into a circle.
        yield Cue("implied", -1)


def _has_cycle(facts: list[Atom]) -> bool:
    order = TopologicalSorter[str]()
    for fact in facts:
        order.add(*fact.args)
    try:
        order.prepare()
    except CycleError:
        return True
    return False


def _degree_cues(task: Task, fact: Atom, others: list[Atom]) -> Iterator[Cue]:
    """Whether the fact gives its objects as many such facts as others of their type have: each junction is clear."""
    types = structure_of(task).object_types
    for place, name in enumerate(fact.args):
        degrees = Counter(each.args[place] for each in others)
        peers = [degrees[other] for other in task.objects if other != name and types[other] == types[name]]
        gain = (peers.count(degrees[name] + 1) - peers.count(degrees[name])) / max(1, len(peers))
        remark = say(task, "degree", name=name, predicate=fact.predicate) if gain > 0.5 and len(peers) > 2 else ""
        yield Cue("degree", gain / len(fact.args), remark)


def _similarity(one: Schema, other: Schema, inverted: bool) -> float:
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
    lowers = tuple(Atom(*each.target) for each in _updates(action) if each.operator == "decrease")
    raises = tuple(Atom(*each.target) for each in _updates(action) if each.operator != "decrease")
    if inverted:
        lowers, raises = raises, lowers
    roles = {"needs": facts.needs, "forbids": facts.forbids, "adds": facts.adds, "deletes": facts.deletes}
    return roles | {"reads": reads, "raises": raises, "lowers": lowers}
