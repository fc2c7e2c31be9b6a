"""Ranks the patches that fit, by how much more regular each makes the model.

A correct model is regular: its actions trade one fact for another, undo and resemble each other, and its initial
state follows patterns. A slip breaks some of that, and the true fix restores it. Each cue counts one such thing.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import TypeAlias

from planloop.errors import PlanLoopError
from planloop.modelling.balances import Balance, balances
from planloop.modelling.evidence import Evidence
from planloop.modelling.flattening import FlatAction, as_atom, flatten, likeness
from planloop.modelling.kinds import ObjectKinds
from planloop.modelling.patches import GOAL, INIT, Patch, PatchSite, atom_of
from planloop.modelling.quantities import is_bounded, is_checked, is_given_back, unread_functions, updates_of
from planloop.planning import (
    EQUALS,
    Action,
    Add,
    Atom,
    Binding,
    Comparison,
    Delete,
    Formula,
    Not,
    Task,
    Update,
    World,
    function_terms,
)
from planloop.validation import validate

WEIGHTS = {
    # Flaws of the patched action.
    "unguarded": -4.0,  # it deletes a fact, or lowers a value, that its precondition does not mention
    "pointless": -2.0,  # it repeats a literal or an argument, or adds a fact that it needs or deletes
    "unbound": -2.5,  # a parameter is in no positive condition
    "loose": -1.5,  # a parameter is used only once
    "inert": -2.5,  # it adds nothing, or changes nothing
    "alien": -2.0,  # an argument is of a kind that stands there nowhere else
    "idle": -1.5,  # in the evidence, it adds facts that are true already
    "conventional": 0.25,  # a literal's variables come in the order, or have the names, that they are declared with
    "timely": 1.5,  # a durative action gets the new literal at the time that is usual for it
    # Its likeness to other actions.
    "sibling": 3.5,
    "twin": 2.5,
    "inverse": 5.0,
    "undone": 2.0,  # as "inverse", by effects alone
    # Its numbers. These weights are set by judgement.
    "bounded": 1.5,  # its precondition limits a value on the side to which it moves it
    "checked": 3.0,  # and leaves room for the amount
    "given-back": 2.5,  # another action changes the value by a like amount, the other way
    "compounded": -2.0,  # it raises or lowers a value by an amount that has the value in it
    "unread": -3.0,  # the task has a function that nothing reads or changes
    # The patched predicate, across the task.
    "changing": -4.0,
    "negated": -4.0,
    "never-true": -3.5,
    "initial": -1.5,
    "at-most-one": 2.5,
    "exactly-one": 1.5,
    # A fact of :init.
    "degree": 2.0,  # its objects come to have as many such facts as their peers
    "implied": 3.5,  # it goes with another fact about the same objects, as its like do
    "asymmetric": -3.5,  # it reverses a fact of a relation that runs one way
    "excluded": -5.0,  # another fact of its group holds already
    # A new precondition holds at every use in the evidence, and seldom otherwise.
    "coincidence": 2.0,
    # How common the slip is.
    "missing-add": -1.0,
    "missing-update": -1.0,
    "missing-delete": 2.5,
    "missing-initial-value": 3.0,
    "swapped-arguments": 1.5,
    "wrong-object": -2.0,
    "wrong-number": -1.0,
    "superfluous": -4.5,
    "in-problem": -2.5,  # it alters a literal that the problem lists
    "in-value": 1.0,  # it alters an initial value
}
"""Log odds for each unit of a cue, rounded from a fit to slips planted in many domains: see benchmarks/slips.py."""

_DOUBTS = {
    "excluded": "But :init has a fact that should exclude it.",
    "asymmetric": "But the other facts of that predicate run one way only.",
    "at-most-one": "But it breaks an invariant.",
    "changing": "But no other effect changes that predicate or function.",
    "negated": "But no other condition needs that predicate to be false.",
    "unguarded": "But the action then takes away something that it does not need.",
    "checked": "But the action then no longer changes the value as its precondition expects.",
    "unbound": "But it leaves a parameter unrestricted.",
}
_EFFECTS = ("adds", "deletes", "raises", "lowers")
_SAMPLED_STATES, _SAMPLED_STEPS = 6, 100

_Flats: TypeAlias = Mapping[str, list[FlatAction]]


@dataclass
class Cues:
    """The size of each cue, and for some a sentence that says what was seen."""

    sizes: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    remarks: list[tuple[str, str]] = field(default_factory=list)

    def note(self, name: str, size: float, remark: str = "") -> None:
        self.sizes[name] += size
        if remark and size:
            self.remarks.append((name, remark))

    def compare(self, before: "Cues", after: "Cues") -> None:
        """Adds the difference. Its remarks are on the flaws that have gone, and on the virtues that there are."""
        for name in {**before.sizes, **after.sizes}:
            self.sizes[name] += after.sizes.get(name, 0) - before.sizes.get(name, 0)
        self.remarks += [each for each in before.remarks if WEIGHTS[each[0]] < 0 and each not in after.remarks]
        self.remarks += [each for each in after.remarks if WEIGHTS[each[0]] > 0]

    def gain(self, name: str) -> float:
        return WEIGHTS.get(name, 0) * self.sizes.get(name, 0)

    @property
    def score(self) -> float:
        return sum(map(self.gain, self.sizes))

    @property
    def reason(self) -> str:
        """The worst flaw that the patch removes, and the best thing that it brings about or else a doubt."""
        weighty = sorted(
            (each for each in self.remarks if self.gain(each[0]) >= 0.75), key=lambda each: -self.gain(each[0])
        )
        flaws, virtues = ([remark for name, remark in weighty if (WEIGHTS[name] > 0) == good] for good in (False, True))
        merits = list(dict.fromkeys(flaws[:1] + virtues))
        if self.gain(worst := min(_DOUBTS, key=self.gain)) <= -2:
            return f"{merits[0] if merits else 'It fits.'} {_DOUBTS[worst]}"
        return " ".join(merits[:2])


class Ranker:
    """Finds the cues of patches to one task. What is the same for all of them is worked out once."""

    def __init__(self, task: Task, evidence: Evidence) -> None:
        self._task, self._evidence = task, evidence
        self._flats = {name: flatten(action) for name, action in task.domain.actions.items()}
        joined = {name: FlatAction.joined(flats) for name, flats in self._flats.items()}
        self._kinds = ObjectKinds(task, self._flats)
        self._signatures = {
            name: (flat.signature(), flat.inverse().signature(), flat.inverse().signature(_EFFECTS))
            for name, flat in joined.items()
        }
        self._action_before = cache(lambda name: self._action_cues(task.domain.actions[name], self._flats[name]))
        self._predicate_before = cache(lambda seed: _predicate_cues(task, self._flats, seed))
        parts = [flat for flats in self._flats.values() for flat in flats]
        self._balances = cache(lambda seed: balances(parts, task.problem.init, seed))
        self._functions_before = _function_cues(task)
        self._idle_before = cache(lambda: self._idle(task))
        self._samples = cache(self._sample)

    def cues(self, patch: Patch, after: Task) -> Cues:
        """How the patched task differs from the present one."""
        cues, owner, flats = Cues(), patch.site.owner, self._flats
        old, new = (atom_of(leaf) if leaf else None for leaf in (patch.old, patch.new))
        cues.note(patch.kind, 1)
        if owner in (INIT, GOAL):
            cues.note("in-problem", patch.old is not None)
            cues.note("in-value", owner == INIT and isinstance(patch.old, Comparison))
            if owner == INIT:
                cues.compare(*(self.initial_cues(fact, old) if fact else Cues() for fact in (old, new)))
        else:
            action = after.domain.actions[owner]
            flats = {**flats, owner: flatten(action)}
            cues.compare(self._action_before(owner), self._action_cues(action, flats[owner]))
            cues.note("conventional", self._conventionality(patch.site, new) - self._conventionality(patch.site, old))
            cues.note("timely", action.durative and patch.old is None and _is_usual_time(action, patch))
        if self._task.domain.functions:
            cues.compare(self._functions_before, _function_cues(after))
        if patch.kind == "missing-update" and isinstance(patch.new, Update):
            cues.note("changing", patch.new.target.function not in self._task.fluents)
        cues.note("alien", self._kinds.is_alien(owner, new) - self._kinds.is_alien(owner, old))
        if (seed := new or old) and seed.predicate != EQUALS:
            seed = Atom(seed.predicate, ("",) * len(seed.args))
            cues.compare(self._predicate_before(seed), _predicate_cues(after, flats, seed))
        if patch.kind == "missing-precondition" and isinstance(patch.new, Atom | Not | Comparison):
            remark = f"It holds wherever {owner} should work, and often not otherwise."
            cues.note("coincidence", self._coincidence(owner, patch.new), remark)
        else:
            cues.note("idle", self._idle(after) - self._idle_before())
        return cues

    def _action_cues(self, action: Action, flats: list[FlatAction]) -> Cues:
        cues, name, whole = Cues(), action.name, FlatAction.joined(flats)
        peers = [other for other in self._task.domain.actions.values() if other.name != name]
        updates = updates_of(action)
        given_back = [update for update in updates if is_given_back(update, peers)]
        # What another action has added needs no check when it is taken away again.
        returned = {as_atom(update.target) for update in given_back}
        for flat in flats:
            for atom in sorted(set(flat.deletes) - set(flat.needs)):
                cues.note("unguarded", 1, f"As written, {name} deletes {atom} without needing it.")
            for atom in sorted(set(flat.lowers) - set(flat.reads) - returned):
                cues.note("unguarded", 1, f"As written, {name} lowers {atom} without checking it.")
            for atom in sorted(set(flat.adds) & {*flat.needs, *flat.deletes}) if not action.durative else ():
                cues.note("pointless", 1, f"As written, adding {atom} changes nothing.")
            for atom in filter(_repeats, sorted({*flat.needs, *flat.adds, *flat.deletes})):
                cues.note("pointless", 0.5, f"As written, {atom} has the same argument twice.")
            for atoms in (flat.adds, flat.deletes, flat.needs if flat is flats[0] and not action.durative else ()):
                for atom, count in Counter(atoms).items():
                    cues.note("pointless", count - 1, f"As written, {name} has {atom} twice.")
        conditions = [atom for atom in whole.needs + whole.reads if atom.predicate != EQUALS]
        used = [atom for atoms in vars(whole).values() for atom in atoms if not self._kinds.is_type(atom)]
        for variable in (parameter.name for parameter in action.parameters):
            unbound = all(variable not in atom.args for atom in conditions)
            cues.note("unbound", unbound, f"As written, nothing in the precondition of {name} restricts {variable}.")
            cues.note("loose", sum(variable in atom.args for atom in used) <= 1)
        gives = whole.adds or whole.raises
        cues.note(
            "inert", (not gives) + (not (gives or whole.deletes or whole.lowers)), f"As written, {name} adds nothing."
        )
        for update in updates:
            cues.note("bounded", is_bounded(action, update))
            remark = f"With it, {name} checks the amount by which it changes {update.target}."
            cues.note("checked", is_checked(action, update), remark)
            remark = f"With it, {name} and another action change {update.target.function} by like amounts, both ways."
            cues.note("given-back", update in given_back, remark)
            cues.note("compounded", update.operator != "assign" and update.target in function_terms(update.amount))
        others = [(other, each) for other, each in self._signatures.items() if other != name]
        signature, effects = whole.signature(), whole.signature(_EFFECTS)
        for place, (cue, mine) in enumerate({"sibling": signature, "inverse": signature, "undone": effects}.items()):
            share, other = max(((likeness(mine, each[place]), other) for other, each in others), default=(0.0, ""))
            relation = f"mirrors {other}, which undoes it" if place else f"resembles {other}"
            cues.note(cue, share**2 if place else share, f"With it, {name} {relation}." if share > 0.6 else "")
            cues.note("twin", cue == "sibling" and share == 1, f"With it, {name} {relation}.")
        return cues

    def balances_of(self, fact: Atom) -> list[Balance]:
        return self._balances(Atom(fact.predicate, ("",) * len(fact.args)))

    def initial_cues(self, fact: Atom, replaced: Atom | None = None) -> Cues:
        """How well a fact suits the rest of the initial state."""
        cues, listed = Cues(), self._kinds.init - {fact, replaced}
        for balance in self.balances_of(fact):
            if balance.keys([fact]).keys() & balance.keys(listed).keys():
                cues.sizes["excluded"] = 1
        alike = [each for each in listed if each.predicate == fact.predicate]
        cues.note("pointless", _repeats(fact) and not any(map(_repeats, alike)))
        for place, name in enumerate(fact.args):
            degrees = Counter(each.args[place] for each in alike)
            peers = [degrees[other] for other in self._kinds.peers(name)]
            gain = (peers.count(degrees[name] + 1) - peers.count(degrees[name])) / max(1, len(peers))
            remark = f"It gives {name} as many {fact.predicate} facts as others of its kind have."
            cues.note("degree", gain / len(fact.args), remark if gain > 0.5 and len(peers) > 2 else "")
        for other in sorted(each for each in listed if each.args and sorted(each.args) == sorted(fact.args)):
            order = [other.args.index(name) for name in fact.args]
            rows = [each.args for each in listed if each.predicate == other.predicate and each != other]
            kept = sum(Atom(fact.predicate, tuple(row[place] for place in order)) in listed for row in rows)
            share = kept / (len(rows) + 0.5)
            if share > cues.sizes["implied"]:
                remark = f"It goes with {other}, as in {kept} of the {len(rows)} other {other.predicate} facts."
                cues.note("implied", share - cues.sizes["implied"], remark if kept > 2 else "")
            if other.predicate == fact.predicate:
                cues.sizes["asymmetric"] = 1 - share
        return cues

    def _idle(self, task: Task) -> float:
        """For each add effect, the share of its uses in the evidence in which the fact was true already; summed."""
        outcomes: defaultdict[tuple[str, Add], list[bool]] = defaultdict(list)
        for plan in () if task.temporal else self._evidence.plans:
            for step, change in zip(plan, validate(task, plan).states.changes, strict=False):
                action = task.domain.actions[step.action]
                binding = action.bind(step.args)
                for effect in action.effects:
                    if isinstance(effect, Add):
                        outcomes[step.action, effect].append(effect.atom.bound(binding) not in change.added)
        return sum(sum(idle) / len(idle) for idle in outcomes.values())

    def _coincidence(self, name: str, condition: Formula) -> float:
        """How unlikely it is that the condition held by chance wherever the action should work, on a log-log scale."""
        shares = [
            sum(world.holds(condition, each) for each in steps) / len(steps) for world, steps in self._samples(name)
        ]
        return math.log1p(-sum(math.log(share) for share in shares if share))

    def _sample(self, name: str) -> list[tuple[World, list[Binding]]]:
        """Some states in which the action should work, each with some of the ways in which it can."""
        task, action, states = self._task, self._task.domain.actions[name], []
        for plan in () if task.temporal else self._evidence.plans:
            steps = plan.steps[:-1] if plan in self._evidence.fails else plan.steps
            states += [
                state for step, state in zip(steps, validate(task, plan).states, strict=False) if step.action == name
            ]
        samples = []
        for state in states[:: max(1, len(states) // _SAMPLED_STATES)]:
            world = World(task, state)
            with suppress(PlanLoopError):
                if ways := list(islice(world.matches(action.parameters, action.precondition), _SAMPLED_STEPS)):
                    samples.append((world, ways))
        return samples

    def _conventionality(self, site: PatchSite, atom: Atom | None) -> float:
        if atom is None or not atom.args:
            return 0
        names = [variable.name for variable in site.variables]
        places = [names.index(term) for term in atom.args if term in names]
        slots = self._task.domain.predicates.get(atom.predicate, ())
        named = sum(term == slot.name for term, slot in zip(atom.args, slots, strict=False))
        return named / len(atom.args) - (places != sorted(places))


def _repeats(atom: Atom) -> bool:
    return len(set(atom.args)) < len(atom.args)


def _is_usual_time(action: Action, patch: Patch) -> bool:
    """A durative action takes at its start, gives at its end, and needs throughout what it leaves alone."""
    part, new = patch.site.part, patch.new
    if isinstance(new, Add):
        return (part == "effects") == (Delete(new.atom) in action.end_effects)
    if isinstance(new, Delete):
        return (part == "end_effects") == (Add(new.atom) in action.effects)
    if isinstance(new, Update):
        return (part == "effects") == (new.operator == "decrease")
    return (part == "invariant") == (isinstance(new, Atom) and Delete(new) not in action.effects)


def _function_cues(task: Task) -> Cues:
    cues = Cues()
    for name in unread_functions(task):
        cues.note("unread", 1, f"As written, nothing reads the function {name}.")
    return cues


def _predicate_cues(task: Task, flats: _Flats, seed: Atom) -> Cues:
    cues, name = Cues(), seed.predicate
    parts = [flat for each in flats.values() for flat in each]

    def among(atoms: Iterable[Atom]) -> bool:
        return any(atom.predicate == name for atom in atoms)

    added, initial = any(among(part.adds) for part in parts), among(task.problem.init)
    cues.note("changing", added or any(among(part.deletes) for part in parts))
    cues.note(
        "negated",
        any(among(part.forbids) for part in parts),
        f"As written, this is the only condition that needs {name} to be false.",
    )
    cues.note("initial", initial)
    never = not (added or initial or name in task.derived_predicates)
    cues.note("never-true", never, f"As written, no fact of the predicate {name} is ever true.")
    found = balances(parts, task.problem.init, seed)
    for cue, kept in (("at-most-one", found), ("exactly-one", [each for each in found if each.exact])):
        if kept:
            best = min(found, key=lambda each: (not each.exact, len(each.members)))
            cues.note(cue, 1, f"It restores an invariant: {best.describe(task)}.")
    return cues
