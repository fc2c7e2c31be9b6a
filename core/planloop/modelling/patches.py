"""Patches: changes to one literal of a task, the places where they can be made, and the task that results."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, cast

from planloop.planning.domain import Action
from planloop.planning.effects import Add, Delete, Effect, ForEach, Update, When, quantified_in
from planloop.planning.formulas import (
    And,
    Atom,
    Comparison,
    Exists,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    Parameter,
    children,
)
from planloop.planning.task import Task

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
    "superfluous",
]


@dataclass(frozen=True)
class PatchSite:
    """Where a patch is made, such as the effects of `stack`. `owner` is an action's name or a section's keyword.

    `part` is a field of `Action`, and `within` the `when` or `forall` around the place, if any. `variables` are those
    that may be used there; or, in an exchange, the two that are exchanged.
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
    def drops_condition(self) -> bool:
        is_condition = self.site.owner != INIT and not isinstance(self.old, Add | Delete | Update)
        return is_condition and self.kind == "superfluous"

    def applied(self, task: Task) -> Task:
        """The changed task. Its source is still that of the old one."""
        domain, problem, owner, new = task.domain, task.problem, self.site.owner, self.new
        if owner == GOAL:
            problem = replace(problem, goal=self._in_formula(task.goal) or And())
        elif owner == INIT and isinstance(new, Comparison):
            problem = replace(problem, values={**problem.values, new.left: new.right})  # type: ignore[dict-item]
        elif owner == INIT:
            problem = replace(problem, init=self._in_list(problem.init))
        elif owner == OBJECTS and isinstance(new, Parameter):
            problem = replace(problem, objects={**problem.objects, new.name: new.types})
        elif owner == CONSTANTS and isinstance(new, Parameter):
            domain = replace(domain, constants={**domain.constants, new.name: new.types})
        else:
            changed = self._in_part(getattr(domain.actions[owner], self.site.part))
            action = replace(domain.actions[owner], **{self.site.part: changed})
            domain = replace(domain, actions={**domain.actions, owner: action})
        return replace(task, domain=domain, problem=problem)

    def _in_part(self, part: Any) -> Any:
        """A condition of an action, its parameters, or a list of its effects."""
        if self.site.part in CONDITION_PARTS:
            if self.old is None:
                return And(self._in_list(part.parts if isinstance(part, And) else (part,)))
            return self._in_formula(part) or And()
        return self._in_list(part) if self.site.within is None else tuple(map(self._in_effect, part))

    def _in_list(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        if self.old is None:
            return (*items, self.new)
        return tuple(filter(None, (self.new if each == self.old else each for each in items)))

    def _in_effect(self, effect: Effect) -> Effect:
        """Looks for the `when` or `forall` that the site is within, and patches that."""
        if not isinstance(effect, When | ForEach):
            return effect
        if effect != self.site.within:
            return replace(effect, effects=tuple(map(self._in_effect, effect.effects)))
        if isinstance(effect, When):
            effect = replace(effect, condition=self._in_formula(effect.condition) or And())
        return replace(effect, effects=self._in_list(effect.effects))

    def _in_formula(self, formula: Formula) -> Any:
        """None if the formula is the leaf that is removed."""
        match formula:
            case Atom() | Comparison() | Not(Atom() | Comparison()):
                return self.new if formula == self.old else formula
            case And(parts) | Or(parts):
                return type(formula)(tuple(filter(None, map(self._in_formula, parts))))
            case Imply(premise, conclusion):
                return Imply(self._in_formula(premise) or And(), self._in_formula(conclusion) or And())
            case Exists(variables, body) | Forall(variables, body):
                return type(formula)(variables, self._in_formula(body) or And())
            case Not(part):
                return Not(self._in_formula(part) or And())


Change: TypeAlias = tuple[Patch, ...]
"""The patches that mend one slip. Mostly there is one; to exchange two variables, there is one for each effect."""


def applied(change: Change, task: Task) -> Task:
    for patch in change:
        task = patch.applied(task)
    return task


def atom_of(leaf: Leaf | None) -> Atom | None:
    """None unless the leaf is a literal or an effect on a fact."""
    inner = leaf.atom if isinstance(leaf, Add | Delete) else leaf.part if isinstance(leaf, Not) else leaf
    return inner if isinstance(inner, Atom) else None


def condition_leaves(site: PatchSite, formula: Formula) -> Iterator[tuple[PatchSite, Leaf]]:
    """Each leaf, at a site that has the variables of the quantifiers around it."""
    if isinstance(formula.part if isinstance(formula, Not) else formula, Atom | Comparison):
        yield site, cast(Leaf, formula)
        return
    if isinstance(formula, Exists | Forall):
        site = replace(site, variables=site.variables + formula.variables)
    for child in children(formula):
        yield from condition_leaves(site, child)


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
    parts = EFFECT_PARTS if action.durative else EFFECT_PARTS[:1]
    lists = [(PatchSite(action.name, part, None, action.parameters), getattr(action, part)) for part in parts]
    for site, effects in lists:
        yield site, [effect for effect in effects if isinstance(effect, Add | Delete | Update)]
        for effect in effects:
            if isinstance(effect, When | ForEach):
                inner = replace(site, within=effect, variables=site.variables + quantified_in([effect]))
                lists.append((inner, effect.effects))
