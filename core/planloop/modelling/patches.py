"""Patches: changes to one literal of a task, the places where they can be made, and the task that results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from planloop.planning import (
    Action,
    Add,
    And,
    Atom,
    Comparison,
    Delete,
    Effect,
    Exists,
    Forall,
    ForEach,
    Formula,
    Imply,
    IncreaseCost,
    Not,
    Or,
    Parameter,
    Task,
    Update,
    When,
    quantified_in,
)

INIT, GOAL, OBJECTS, CONSTANTS = ":init", ":goal", ":objects", ":constants"
PARAMETERS = "parameters"
CONDITION_PARTS = ("precondition", "invariant", "end_condition")
EFFECT_PARTS = ("effects", "end_effects")
TIMES = {
    "precondition": "at start",
    "invariant": "over all",
    "end_condition": "at end",
    "effects": "at start",
    "end_effects": "at end",
}
"""When each part of a durative action applies."""

Leaf: TypeAlias = Atom | Not | Comparison | Add | Delete | Update | Parameter
"""A literal, a comparison, a simple effect, or a name with its type. In `:init`, a value is `(= TERM NUMBER)`."""

PatchKind: TypeAlias = Literal[
    "missing-add",
    "missing-delete",
    "missing-update",
    "missing-precondition",
    "missing-initial-fact",
    "missing-initial-value",
    "swapped-arguments",
    "wrong-variable",
    "wrong-object",
    "wrong-sign",
    "wrong-operator",
    "wrong-number",
    "wrong-predicate",
    "wrong-type",
    "wrong-time",
    "exchanged-variables",
    "broken-invariant",
    "superfluous",
]


@dataclass(frozen=True)
class PatchSite:
    """Where a patch is made, such as the effects of `stack`. `owner` is an action's name or a section's keyword.

    `part` is a field of `Action`, and `within` the `when` or `forall` around the place, if any. `variables` are those
    that may be used there.
    """

    owner: str
    part: str = ""
    within: When | ForEach | None = None
    variables: tuple[Parameter, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Patch:
    """Puts `new` in the place of `old`. With no `old` it inserts, and with no `new` it removes."""

    kind: PatchKind
    site: PatchSite
    old: Leaf | None
    new: Leaf | None

    @property
    def patches(self) -> tuple["Patch", ...]:
        return (self,)

    @property
    def drops_condition(self) -> bool:
        return self.new is None and self.site.owner != INIT and not isinstance(self.old, Add | Delete | Update)

    def applied(self, task: Task) -> Task:
        """The changed task. Its source is still that of the old one."""
        if self.site.owner == GOAL:
            return replace(task, problem=replace(task.problem, goal=self._in_formula(task.goal) or And()))
        if self.site.owner == INIT:
            return replace(task, problem=replace(task.problem, **self._in_init(task)))
        if isinstance(self.new, Parameter) and self.site.owner in (OBJECTS, CONSTANTS):
            retyped = {self.new.name: self.new.types}
            if self.site.owner == OBJECTS:
                return replace(task, problem=replace(task.problem, objects={**task.problem.objects, **retyped}))
            return replace(task, domain=replace(task.domain, constants={**task.domain.constants, **retyped}))
        action = self._in_action(task.domain.actions[self.site.owner])
        return replace(task, domain=replace(task.domain, actions={**task.domain.actions, action.name: action}))

    def _in_init(self, task: Task) -> Mapping[str, Any]:
        if isinstance(self.new, Comparison):
            return {"values": {**task.problem.values, self.new.left: self.new.right}}
        kept = [fact for fact in task.problem.init if fact not in (self.old, self.new)]
        return {"init": (*kept, self.new) if self.new else tuple(kept)}

    def _in_action(self, action: Action) -> Action:
        before = getattr(action, self.site.part)
        if self.site.part == PARAMETERS:
            after: Any = tuple(self.new if each == self.old else each for each in before)
        elif self.site.part in EFFECT_PARTS:
            after = self._in_effects(before, self.site.within is None)
        elif self.old is None:
            after = And((*(before.parts if isinstance(before, And) else (before,)), self.new))  # type: ignore[arg-type]
        else:
            after = self._in_formula(before) or And()
        return replace(action, **{self.site.part: after})

    def _in_effects(self, effects: tuple[Effect, ...], here: bool) -> tuple[Effect, ...]:
        changed: list[Any] = []
        for effect in effects:
            if not isinstance(effect, When | ForEach):
                changed.append(self.new if here and effect == self.old else effect)
                continue
            inner = replace(effect, effects=self._in_effects(effect.effects, effect == self.site.within))
            if isinstance(inner, When) and effect == self.site.within:
                inner = replace(inner, condition=self._in_formula(inner.condition) or And())
            changed.append(inner)
        if here and self.old is None:
            changed.append(self.new)
        return tuple(filter(None, changed))

    def _in_formula(self, formula: Formula) -> Any:
        if isinstance(formula.part if isinstance(formula, Not) else formula, Atom | Comparison):
            return self.new if formula == self.old else formula
        match formula:
            case And(parts) | Or(parts):
                return type(formula)(tuple(filter(None, map(self._in_formula, parts))))
            case Imply(premise, conclusion):
                return Imply(self._in_formula(premise) or And(), self._in_formula(conclusion) or And())
            case Exists(variables, body) | Forall(variables, body):
                return type(formula)(variables, self._in_formula(body) or And())
            case Not(part):
                return Not(self._in_formula(part) or And())


@dataclass(frozen=True)
class Rewrite:
    """Several patches that mend one slip, such as two `variables` exchanged throughout an effect."""

    kind: PatchKind
    patches: tuple[Patch, ...]
    variables: tuple[str, ...] = ()

    @property
    def drops_condition(self) -> bool:
        return self.site.owner == GOAL

    @property
    def site(self) -> PatchSite:
        return self.patches[0].site

    def applied(self, task: Task) -> Task:
        for patch in self.patches:
            task = patch.applied(task)
        return task


Change: TypeAlias = Patch | Rewrite


def atom_of(leaf: Leaf | None) -> Atom | None:
    """None unless the leaf is a literal or an effect on a fact."""
    inner = leaf.atom if isinstance(leaf, Add | Delete) else leaf.part if isinstance(leaf, Not) else leaf
    return inner if isinstance(inner, Atom) else None


def condition_leaves(site: PatchSite, formula: Formula) -> Iterator[tuple[PatchSite, Leaf]]:
    """Each leaf, at a site that has the variables of the quantifiers around it."""
    match formula:
        case Atom() | Comparison() | Not(Atom() | Comparison()):
            yield site, formula
        case Not(part):
            yield from condition_leaves(site, part)
        case And(parts) | Or(parts):
            for part in parts:
                yield from condition_leaves(site, part)
        case Imply(premise, conclusion):
            yield from condition_leaves(site, And((premise, conclusion)))
        case Exists(variables, body) | Forall(variables, body):
            yield from condition_leaves(replace(site, variables=site.variables + variables), body)


def condition_sites(action: Action) -> list[PatchSite]:
    parts = CONDITION_PARTS if action.durative else CONDITION_PARTS[:1]
    return [PatchSite(action.name, part, None, action.parameters) for part in parts]


def conditions_of(task: Task, owner: str) -> Iterator[tuple[PatchSite, Leaf]]:
    """The leaves of an action's conditions, or of the goal."""
    if owner == GOAL:
        yield from condition_leaves(PatchSite(GOAL), task.goal)
    else:
        for site in condition_sites(action := task.domain.actions[owner]):
            yield from condition_leaves(site, getattr(action, site.part))


def effect_sites(action: Action) -> Iterator[tuple[PatchSite, list[Add | Delete | Update]]]:
    """Each list of effects in the action, with the simple ones that stand directly in it."""

    def within(site: PatchSite, effects: tuple[Effect, ...]) -> Iterator[tuple[PatchSite, list[Add | Delete | Update]]]:
        yield site, [effect for effect in effects if not isinstance(effect, When | ForEach | IncreaseCost)]
        for effect in effects:
            if isinstance(effect, When | ForEach):
                variables = site.variables + quantified_in([effect])
                yield from within(replace(site, within=effect, variables=variables), effect.effects)

    for part in EFFECT_PARTS if action.durative else EFFECT_PARTS[:1]:
        yield from within(PatchSite(action.name, part, None, action.parameters), getattr(action, part))
