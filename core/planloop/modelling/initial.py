"""What is wrong with an initial state or a goal, judged by the domain's invariants and with no search.

The actions of Blocksworld only ever trade (clear b) for (on _ b) or (holding b). So the author meant exactly one of
these to hold for each block, and a block with two of them in :init, or with none, is a slip.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple, TypeAlias, TypeVar

from planloop.modelling.patches import GOAL, INIT, Change, Patch, PatchSite
from planloop.planning.formulas import Atom, Formula, Not, conjuncts, literals
from planloop.planning.task import Task
from planloop.structure import Invariant, Key, Schema, Slot, conserved, structure_of

Group: TypeAlias = tuple[Invariant, Key]

_Item = TypeVar("_Item")
_MOST_FAULTS = 40
"""With more than this, the initial state follows some other rule."""


def facts_by_group(task: Task, invariant: Invariant) -> dict[Key, list[Atom]]:
    groups: dict[Key, list[Atom]] = {}
    for predicate in invariant.predicates:
        for fact in structure_of(task).initial[predicate]:
            groups.setdefault(invariant.key(fact) or (), []).append(fact)
    return groups


def holds_at_start(task: Task, invariant: Invariant) -> bool:
    return all(len(facts) == 1 for facts in facts_by_group(task, invariant).values())


@lru_cache(maxsize=16)
def intended_invariants(task: Task) -> list[Invariant]:
    """The conserved invariants that seem to be meant as "exactly one": most of their groups have one fact in :init.

    The others conserve a larger count, such as that of the free cells on a board.
    """
    intended = []
    for invariant in conserved(task):
        groups = facts_by_group(task, invariant).values()
        crowded = [facts for facts in groups if len(facts) > 1]
        mostly_one = 2 * len(crowded) <= len(groups) or (len(crowded) == 1 and _is_one_too_many(task, crowded[0]))
        if mostly_one and not (crowded and _needs_two(task, invariant)):
            intended.append(invariant)
    return intended


def _is_one_too_many(task: Task, facts: list[Atom]) -> bool:
    """Whether a group looks like a slip with no other to compare it to: it has two facts that some action trades.

    Two places for one robot do. The clear tops of two towers do not, as each is the only fact of its block's group.
    """
    groups = (group for invariant in conserved(task) for group in facts_by_group(task, invariant).items())
    if len(facts) > 2 or {group[0] for key, group in groups if key and len(group) == 1}.issuperset(facts):
        return False
    predicates = {fact.predicate for fact in facts}
    trades = (pair for schema in structure_of(task).parts for pair in product(schema.deletes, schema.adds))
    return any(old != new and {old.predicate, new.predicate} == predicates for old, new in trades)


def _needs_two(task: Task, invariant: Invariant) -> bool:
    """Whether some action needs two facts of one group, which are then not meant to exclude each other."""
    pairs = (pair for schema in structure_of(task).parts for pair in combinations(set(schema.needs), 2))
    return any(invariant.key(one) == invariant.key(other) is not None for one, other in pairs)


@lru_cache(maxsize=16)
def groups_at_start(task: Task) -> dict[Group, list[Atom]]:
    """Each group that should have exactly one fact, with those that :init has. No step can change their number."""
    groups: dict[Group, list[Atom]] = {}
    for invariant in intended_invariants(task):
        filled = facts_by_group(task, invariant)
        keys: list[Key] = [()] if not invariant.parts[0].places else []
        if len(invariant.parts[0].places) == 1:
            keys = [(name,) for name in _objects_concerned(task, invariant, {key[0] for key in filled})]
        gaps = [key for key in keys if key not in filled]
        # What is only ever used up, such as a soil sample, may well be in just a few places.
        if structure_of(task).added.issuperset(invariant.predicates) or not 0 < len(filled) < len(gaps):
            filled |= {key: [] for key in gaps}
        groups |= {(invariant, key): facts for key, facts in filled.items()}
    return groups


@lru_cache(maxsize=16)
def empty_groups(task: Task) -> list[Group]:
    return [group for group, facts in groups_at_start(task).items() if not facts]


def _objects_concerned(task: Task, invariant: Invariant, placed: set[str]) -> list[str]:
    """The objects that should each have a group of the invariant. Those that are `placed` have one already.

    In an untyped domain, an object counts if it appears in the same arguments of facts as those do.
    """
    structure = structure_of(task)
    facts = [*task.problem.init, *(atom for atom, _ in literals(task.goal))]
    found: set[str] = set()
    for schema in structure.parts:
        for term in {key[0] for key in map(invariant.key, schema.deletes) if key}:
            objects = _possible_objects(task, schema, term)
            if term in schema.variables and not structure.types_of(schema, term):
                slots = _slots(schema.atoms, {term}) | _slots(facts, placed)
                objects &= {name for f in facts for at, name in enumerate(f.args) if (f.predicate, at) in slots}
            found |= objects
    return [name for name in task.objects if name in found]


def _possible_objects(task: Task, schema: Schema, term: str) -> set[str]:
    """The objects that the term can stand for, given the action's static conditions: no move leads into a wall."""
    structure = structure_of(task)
    objects = set(structure.objects_for(schema, term))
    for predicate, place in _slots(structure.static_needs(schema), {term}):
        objects &= {fact.args[place] for fact in structure.initial[predicate]}
    return objects


def _slots(atoms: Iterable[Atom], terms: set[str]) -> set[Slot]:
    return {(atom.predicate, place) for atom in atoms for place, term in enumerate(atom.args) if term in terms}


def _groups_of(task: Task, fact: Atom) -> list[Group]:
    return [(invariant, key) for invariant in intended_invariants(task) if (key := invariant.key(fact)) is not None]


def _init_repairs(task: Task) -> Iterator[Change]:
    """Ways to leave each group with one fact, the likeliest first.

    If a has no place and b is neither clear nor covered, then (on a b) fills both gaps. Such a *pairing* comes first
    if it is the only one and is not a goal, and otherwise (ontable a) and (clear b) do.
    """
    groups = groups_at_start(task)
    if sum(len(facts) != 1 for facts in groups.values()) > _MOST_FAULTS:
        return
    removed = _fewest_to_remove([pair for facts in groups.values() for pair in combinations(facts, 2)])
    gaps = [group for group, facts in groups.items() if set(facts).issubset(removed)]
    pairings: dict[Atom, None] = {}
    singles: list[Atom] = []
    for gap in gaps:
        # A loose fact also adds to a total, such as the number of bare shelves. That may be one by mere chance.
        exact, loose = list[Atom](), list[Atom]()
        for fact in _members(task, gap):
            filled = [key for invariant, key in _groups_of(task, fact) if (invariant, key) not in gaps]
            if fact in removed or any(key != () for key in filled):
                continue
            if len({key for _, key in _groups_of(task, fact) if key}) > 1:
                pairings[fact] = None
            else:
                (loose if filled else exact).append(fact)
        singles += _likeliest(task, exact or loose)
    paired = [*pairings, *singles]
    prefers_pairing = len(pairings) == 1 and paired[0] not in conjuncts(task.goal)
    for facts in (paired, singles) if prefers_pairing else (singles, paired):
        patches, done = [Patch("superfluous", PatchSite(INIT), fact, None) for fact in removed], set[Group]()
        for fact in facts:
            if done.isdisjoint(_groups_of(task, fact)):
                done.update(group for group in _groups_of(task, fact) if group in gaps)
                patches.append(Patch("missing-initial-fact", PatchSite(INIT), None, fact))
        yield tuple(patches)


def _members(task: Task, group: Group) -> Iterator[Atom]:
    """The well-typed facts of the group, without those that repeat an object."""
    invariant, key = group
    for part in invariant.parts:
        choices = [structure_of(task).objects_fitting(part.predicate, place) for place in range(part.arity)]
        for place, name in zip(part.places, key, strict=True):
            choices[place] = [name] if name in choices[place] else []
        for args in product(*choices):
            if len(set(args)) == len(args):
                yield Atom(part.predicate, args)


def _likeliest(task: Task, facts: list[Atom]) -> list[Atom]:
    """The one of these facts that is likelier than the rest, if any is: where a truck stands cannot be guessed.

    Best is a predicate that actions need and that could otherwise never hold, and then the commonest in :init.
    """
    structure = structure_of(task)
    needed = {atom.predicate for schema in structure.parts for atom in schema.needs}

    def merit(fact: Atom) -> tuple[bool, int, bool]:
        count, is_needed = len(structure.initial[fact.predicate]), fact.predicate in needed
        return is_needed and not count and fact.predicate not in structure.added, count, is_needed

    most = max(map(merit, facts), default=None)
    best = [fact for fact in facts if merit(fact) == most]
    # A parcel that has no place is not mended by (delivered parcel), which :init never has and no action needs.
    return best if len(best) == 1 and any(merit(best[0])) else []


def clashing_goals(whole: Formula, task: Task) -> list[tuple[Formula, Formula]]:
    """The pairs of goals that contradict each other, or an invariant."""
    goals = dict.fromkeys(conjuncts(whole))
    clashes: list[tuple[Formula, Formula]] = [(goal, Not(goal)) for goal in goals if Not(goal) in goals]
    for invariant in intended_invariants(task):
        groups: dict[Key, list[Formula]] = {}
        for goal in goals:
            if isinstance(goal, Atom) and (key := invariant.key(goal)) is not None:
                groups.setdefault(key, []).append(goal)
        clashes += [pair for facts in groups.values() for pair in combinations(facts[:_MOST_FAULTS], 2)]
    return list(dict.fromkeys(clashes))


@lru_cache(maxsize=4)
def invariant_repairs(task: Task) -> list[Change]:
    """Changes that leave :init with one fact in each group, and one that removes goals until none clash."""
    removed = _fewest_to_remove(clashing_goals(task.goal, task))
    goals = tuple(Patch("superfluous", PatchSite(GOAL), each, None) for each in removed if isinstance(each, Atom | Not))
    return [change for change in dict.fromkeys([*_init_repairs(task), goals]) if change]


def _fewest_to_remove(clashes: list[tuple[_Item, _Item]]) -> list[_Item]:
    """Removes items greedily until no pair is left: first that in most pairs, then that with fewest words."""
    removed = []
    while clashes:
        counts = Counter(item for pair in clashes for item in reversed(pair))
        removed.append(worst := min(counts, key=lambda item: (-counts[item], str(item).count(" "))))
        clashes = [pair for pair in clashes if worst not in pair]
    return removed


class Pattern(NamedTuple):
    """Evidence for a missing fact, such as (road b a), from a fact `beside` it in :init, such as (road a b).

    Of the `total` other roads, so many are `matched` by their reverse. `strength` runs from -1 (against) to 1 (for).
    """

    beside: Atom
    matched: int
    total: int
    strength: float


def pattern_behind(task: Task, fact: Atom) -> Pattern | None:
    """The fact of :init about the same objects that says most for this one, or against it.

    (road a b) speaks for (road b a) if other roads go both ways, and against it if they do not.
    """
    if not fact.args:
        return None
    initial, patterns = structure_of(task).initial, []
    for beside in _facts_by_objects(task).get(tuple(sorted(fact.args)), ()):
        if beside != fact:
            order = [beside.args.index(name) for name in fact.args]
            rows = [each.args for each in initial[beside.predicate] if each not in (beside, fact)]
            present = {each.args for each in initial[fact.predicate]}
            matched = sum(tuple(row[place] for place in order) in present for row in rows)
            against = len(rows) - matched if beside.predicate == fact.predicate else 0
            patterns.append(Pattern(beside, matched, len(rows), (matched - against) / (len(rows) + 0.5)))
    return max(patterns, key=lambda pattern: (pattern.strength < 0, pattern.strength), default=None)


@lru_cache(maxsize=4)
def _facts_by_objects(task: Task) -> dict[tuple[str, ...], list[Atom]]:
    facts: dict[tuple[str, ...], list[Atom]] = {}
    for fact in task.problem.init:
        facts.setdefault(tuple(sorted(fact.args)), []).append(fact)
    return facts


def one_way_facts(task: Task) -> Iterator[Atom]:
    """The one fact of a static relation whose reverse is missing, where all the others go both ways."""
    for predicate, facts in structure_of(task).initial.items():
        if predicate in task.static_predicates and len(facts) > 2 and len(facts[0].args) == 2:
            rows = {fact.args for fact in facts}
            lone = [fact for fact in facts if fact.args[::-1] not in rows]
            if len(lone) == 1 and sum(first != second for first, second in rows) > 2:
                yield lone[0]
