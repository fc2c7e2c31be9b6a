"""Ranks the changes to a task by how much more regular each makes the PDDL: by the weighted change in its `cues`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from planloop.modelling.cues import Cue, action_cues, fact_cues, function_cues, predicate_cues
from planloop.modelling.initial import (
    clashing_goals,
    facts_by_group,
    groups_at_start,
    intended_invariants,
    invariant_repairs,
)
from planloop.modelling.patches import GOAL, INIT, Change, applied, atom_of
from planloop.modelling.sentences import describe_invariant, say
from planloop.planning.formulas import EQUALS, Atom
from planloop.planning.task import Task
from planloop.structure import structure_of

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
    "invariant": 4.0,  # it is in a group of which the actions keep exactly one
    # A fact of :init.
    "group": -5.0,  # its group, such as the places of one truck, has two facts or none
    "degree": 1.0,  # its objects come to have as many such facts as others of their type
    "outcome": -0.5,  # actions add its predicate, and :init has no other fact of it
    "implied": 3.5,  # it goes with another fact about the same objects, as a road with the way back
    # How rare the slip is.
    "wrong-sign": -0.5,
    "wrong-object": -2.0,
    "superfluous": -4.5,
    "in-problem": -2.5,  # the patch alters a literal that the problem lists
}
"""Log odds for each unit of a cue. docs/mend.md says how they were chosen."""

_DOUBTFUL = ("group", "implied", "invariant", "changing", "negated", "unguarded", "checked")
"""The cues for whose loss the catalogue has a sentence."""


@dataclass(frozen=True)
class Proposal:
    """Changes, in the order in which they apply, and the task that they lead to.

    The `reasons` are sentences that speak for or against them. They are `doubted` if they make the PDDL less regular
    in some way that matters, whatever their `score`.
    """

    changes: tuple[Change, ...]
    task: Task
    score: float = 0
    reasons: tuple[str, ...] = ()
    doubted: bool = False

    @property
    def dropped_conditions(self) -> int:
        return sum(change[0].drops_condition for change in self.changes)

    @property
    def rank(self) -> tuple[int, float]:
        """Lower is better. Dropping the condition that failed always fits, and so explains nothing."""
        return self.dropped_conditions, -round(self.score, 6)

    def __add__(self, later: "Proposal") -> "Proposal":
        changes, reasons = self.changes + later.changes, self.reasons + later.reasons
        return Proposal(changes, later.task, self.score + later.score, reasons)


def best_first(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Without repeats. Two are the same if they remove and insert the same things, in any order."""
    distinct: dict[object, Proposal] = {}
    for proposal in sorted(proposals, key=lambda each: each.rank):
        patches = [patch for change in proposal.changes for patch in change]
        removed = frozenset((patch.site, patch.old) for patch in patches if patch.old)
        inserted = frozenset((patch.site, patch.new) for patch in patches if patch.new)
        distinct.setdefault((removed, inserted), proposal)
    return list(distinct.values())


def propose(task: Task, change: Change, patched: Task | None = None) -> Proposal:
    """Judges one change. Its reasons name the worst flaw that is gone, and the best gain or else the worst loss."""
    patched = patched or applied(change, task)
    before, after = _cues(task, change, patched)
    gains = defaultdict[str, float](float)
    for sign, cues in ((-1, before), (1, after)):
        for cue in cues:
            gains[cue.name] += sign * cue.size * WEIGHTS[cue.name]
    remarkable = (cue for cue in before + after if cue.remark and gains[cue.name] >= 0.75)
    telling = sorted(remarkable, key=lambda cue: -gains[cue.name])
    flaws = [cue.remark for cue in telling if WEIGHTS[cue.name] < 0 and cue not in after]
    merits = [cue.remark for cue in telling if WEIGHTS[cue.name] > 0 and cue not in before]
    score, reasons = round(sum(gains.values()), 6), flaws[:1] + merits
    worst = min(_DOUBTFUL, key=gains.__getitem__)
    if doubted := gains[worst] <= -1:
        reasons = [reasons[0] if reasons else say(task, "fits"), say(task, f"doubt-{worst}")]
    if change[0].drops_condition and score < 0:
        reasons = [say(task, "drops-goal" if change[0].site.owner == GOAL else "drops-condition")]
    return Proposal((change,), patched, score, tuple(reasons[:2]), doubted)


def _cues(task: Task, change: Change, patched: Task) -> tuple[list[Cue], list[Cue]]:
    """The cues that the change may affect, before it and after it."""
    kind, owner = change[0].kind, change[0].site.owner
    old = [atom for patch in change if (atom := atom_of(patch.old))]
    new = [atom for patch in change if (atom := atom_of(patch.new))]
    before, after = list(function_cues(task)), list(function_cues(patched))
    if owner in task.domain.actions:
        before += action_cues(task, owner)
        after += action_cues(patched, owner)
        for predicate in dict.fromkeys(atom.predicate for atom in old + new if atom.predicate != EQUALS):
            before += predicate_cues(task, predicate)
            after += predicate_cues(patched, predicate)
            after.append(Cue("changing", _made_changing(task, patched, owner, predicate)))
    elif old or new:
        before += _group_cues(task, task, owner, old + new)
        after += _group_cues(task, patched, owner, old + new)
        if change in invariant_repairs(task):
            # It is one slip, however many facts it has, and they need follow no pattern.
            return before, [*after, Cue("in-problem", bool(old))]
        after.append(Cue("in-problem", len(old)))
        # One state of a thing in place of another, as dirty for clean, follows no pattern and breaks none.
        restated = kind == "wrong-predicate" and any(
            each.key(old[0]) == each.key(new[0]) is not None for each in intended_invariants(task)
        )
        if owner == INIT and not restated:
            before += [cue for fact in old for cue in fact_cues(task, fact)]
            after += [cue for fact in new for cue in fact_cues(patched, fact)]
    if kind in WEIGHTS:
        after.append(Cue(kind))
    return before, after


def _made_changing(task: Task, patched: Task, action: str, predicate: str) -> int:
    """1 if the action now changes a predicate that :init has and that was static, and -1 if it is the other way round.

    A new effect that completes an invariant does not count: unlock deletes (locked ?d), and so should add (open ?d).
    """

    def has_invariant(task: Task, predicate: str) -> bool:
        return any(cue.name == "invariant" for cue in predicate_cues(task, predicate))

    structure = structure_of(task)
    lost = (predicate in task.static_predicates) - (predicate in patched.static_predicates)
    if lost > 0 and has_invariant(patched, predicate):
        lost = all(has_invariant(task, atom.predicate) for atom in structure.schemas[action].deletes)
    return lost if structure.initial[predicate] else 0


def _group_cues(task: Task, patched: Task, owner: str, facts: list[Atom]) -> Iterator[Cue]:
    """A cue for each pair of goals that clash; or for each of these facts' groups that has two in :init, or none."""
    if owner == GOAL:
        for one, other in clashing_goals(patched.goal, task):
            yield Cue("group", 1, say(task, "goals-clash", one=one, other=other))
        return
    for invariant in intended_invariants(task):
        groups, filled = facts_by_group(patched, invariant), facts_by_group(task, invariant)
        for key in {invariant.key(fact) for fact in facts}:
            if key is not None and len(groups.get(key, ())) != ((invariant, key) in groups_at_start(task)):
                # With no other group to bear it out, an invariant may hold by chance, or by a slip in the domain.
                size = 1 if filled and key else 0.3
                yield Cue("group", size, say(task, "restores", invariant=describe_invariant(task, invariant)))
