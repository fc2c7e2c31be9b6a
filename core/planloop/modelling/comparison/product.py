"""The product of two tasks without time: it takes each step in both at once, and its goal is that they disagree.

So a plan for the product is a witness of a difference, and a proof that it has none shows that there is no difference.
Only the predicates that the two may treat differently get a second copy, for the reference.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

from planloop.grounding import Budget
from planloop.modelling.comparison.parts import Extents, Part, Role, subject_of
from planloop.modelling.comparison.renaming import Renaming
from planloop.modelling.comparison.statements import Symbol, signatures
from planloop.planning import (
    LEAST_COST,
    ROOT_TYPE,
    TOTAL_COST,
    Action,
    Add,
    And,
    Atom,
    Axiom,
    Domain,
    Effect,
    Formula,
    IncreaseCost,
    Not,
    Parameter,
    Plan,
    Problem,
    Step,
    Task,
    World,
)
from planloop.search.abstractions import with_dependents

_DISAGREE = Atom("planloop-disagree")
_EFFECTS_DIFFERED = Atom("planloop-parted")
"""A step has run whose effects are not the same in the two tasks."""
_Forms: TypeAlias = defaultdict[tuple[str, Role], list[Any]]
"""The forms of a task's parts, by their owner and role."""


class Product:
    """`task` is the product. Lists with two entries have the task's first, and then the reference's, in its names.

    `doubled` are the predicates and functions that have a second copy. A product of approximations is not `conclusive`:
    it can suggest a witness, but proves nothing.
    """

    def __init__(
        self, tasks: Sequence[Task], parts: Sequence[Collection[Part]], extents: Extents, *, conclusive: bool = True
    ) -> None:
        self._extents, self.conclusive = extents, conclusive
        self._actions: dict[str, Action] = {}
        self._stands_for: dict[str, str | None] = {}
        joint = {part.owner for part in parts[0] if part.role == "action" and part in parts[1]}
        self._changed = {part.owner for part in set(parts[0]).symmetric_difference(parts[1]) if part.role == "effect"}
        self.doubled = _treated_differently(tasks, parts, joint)
        symbols = (Symbol(kind, name) for name in self.doubled for kind in ("predicate", "function"))
        self._copy = Renaming({symbol: f"reference-{symbol.name}" for symbol in symbols})
        ours, theirs = self._forms(parts[0], copied=False), self._forms(parts[1], copied=True)
        for task, own, other in ((tasks[0], ours, theirs), (tasks[1], theirs, ours)):
            for name in task.domain.actions:
                if name in joint:
                    self._add_disagreements(name, own, other)
                else:
                    self._add(name, own[name, "parameter"], own[name, "condition"], [Add(_DISAGREE)])
            if more := [each for each in other[":goal", "goal"] if each not in own[":goal", "goal"]]:
                self._add(None, [], [*own[":goal", "goal"], Not(And(tuple(more)))], [Add(_DISAGREE)])
        for name in tasks[0].domain.actions:
            if name in joint:
                self._add_joint(name, ours, theirs)
        self.task = self._build(tasks, ours, theirs)

    @property
    def until_effects_differ(self) -> Task:
        """The product with an easier goal: to take a step whose effects differ."""
        return replace(self.task, problem=replace(self.task.problem, goal=_EFFECTS_DIFFERED))

    def steps_of(self, plan: Iterable[Step]) -> Plan:
        """The steps of the two tasks that a plan for the product stands for."""
        return Plan(tuple(Step(name, step.args) for step in plan if (name := self._stands_for[step.action])))

    def first_disagreement(self, budget: Budget) -> Plan | None:
        """A witness from the initial state, if there is one. Finding it needs no grounding."""
        world = World(self.task)
        for action in sorted(self._actions.values(), key=lambda each: self._stands_for[each.name] is not None):
            if Add(_DISAGREE) in action.effects:
                world.renew_budget()
                for match in world.matches(action.parameters, action.precondition, spend=budget.check):
                    return self.steps_of([Step(action.name, tuple(match[each.name] for each in action.parameters))])
        return None

    def _forms(self, parts: Iterable[Part], *, copied: bool) -> _Forms:
        """The parts' forms, without action costs. The reference is `copied`: it sets only the doubled predicates."""
        forms: _Forms = defaultdict(list)
        for part in parts:
            gives_value = part.role in ("effect", "init", "rule")
            if gives_value and (subject_of(part) == TOTAL_COST or (copied and subject_of(part) not in self.doubled)):
                continue
            form = self._copy.rewrite(part.form, {}) if copied else part.form
            if copied and isinstance(form, Axiom):
                form = replace(form, predicate=self._copy.name(Symbol("predicate", form.predicate)))
            forms[part.owner, part.role].append(form)
        return forms

    def _add_joint(self, name: str, ours: _Forms, theirs: _Forms) -> None:
        """The action that takes a step in both tasks at once: it has the conditions and the effects of both."""
        objects = self._extents.objects
        parameters = [
            Parameter(one.name, self._extents.type_of(objects(one.types) & objects(other.types)))
            for one, other in zip(ours[name, "parameter"], theirs[name, "parameter"], strict=True)
        ]
        conditions = dict.fromkeys(ours[name, "condition"] + theirs[name, "condition"])
        effects = ours[name, "effect"] + theirs[name, "effect"]
        self._add(
            name, parameters, conditions, [*effects, Add(_EFFECTS_DIFFERED)] if name in self._changed else effects
        )

    def _add_disagreements(self, name: str, own: _Forms, other: _Forms) -> None:
        """The ways in which a step runs on one side alone: the other needs more, or refuses one of its objects."""
        parameters, conditions = own[name, "parameter"], own[name, "condition"]
        if more := [each for each in other[name, "condition"] if each not in conditions]:
            self._add(name, parameters, [*conditions, Not(And(tuple(more)))], [Add(_DISAGREE)])
        for place, (wide, narrow) in enumerate(zip(parameters, other[name, "parameter"], strict=True)):
            if refused := self._extents.objects(wide.types) - self._extents.objects(narrow.types):
                odd = Parameter(wide.name, self._extents.type_of(refused))
                self._add(name, [*parameters[:place], odd, *parameters[place + 1 :]], conditions, [Add(_DISAGREE)])

    def _add(
        self, step: str | None, parameters: Iterable[Parameter], conditions: Iterable[Formula], effects: list[Effect]
    ) -> None:
        """An action that stands for a step costs 1, so that the cheapest plan gives the shortest witness."""
        name, costs = f"a{len(self._actions)}", [IncreaseCost(1)] if step else []
        self._actions[name] = Action(name, tuple(parameters), And(tuple(conditions)), (*effects, *costs))
        self._stands_for[name] = step

    def _build(self, tasks: Sequence[Task], ours: _Forms, theirs: _Forms) -> Task:
        def declared(kind: Literal["predicate", "function"]) -> dict[str, tuple[Parameter, ...]]:
            return {
                renaming.name(symbol): tuple(Parameter(f"?v{place}") for place in range(len(parameters)))
                for task, renaming in ((tasks[1], self._copy), (tasks[0], Renaming()))
                for symbol, parameters in signatures(task).items()
                if symbol.kind == kind
            }

        extents = self._extents.names
        objects = {
            name: tuple(extent for members, extent in extents.items() if name in members) or (ROOT_TYPE,)
            for name in (*tasks[0].objects, *tasks[1].objects)
        }
        domain = Domain(
            "product",
            (":adl", ":numeric-fluents"),
            types=dict.fromkeys(extents.values(), (ROOT_TYPE,)),
            constants=objects,
            predicates=declared("predicate") | {_DISAGREE.predicate: (), _EFFECTS_DIFFERED.predicate: ()},
            functions=declared("function") | {TOTAL_COST: ()},
            actions=self._actions,
            axioms=(*ours[":derived", "rule"], *theirs[":derived", "rule"]),
        )
        init = ours[":init", "init"] + theirs[":init", "init"]
        facts = tuple(each for each in init if isinstance(each, Atom))
        values = {each.left: each.right for each in init if not isinstance(each, Atom)}
        return Task(domain, Problem("product", "product", {}, facts, _DISAGREE, values, LEAST_COST))


def has_product(task: Task) -> bool:
    """Whether an exact product can be made: there is no time, and nothing reads total-cost, which the product sets."""
    return not task.temporal and TOTAL_COST not in task.functions_read


def _treated_differently(tasks: Sequence[Task], parts: Sequence[Collection[Part]], joint: Container[str]) -> set[str]:
    """The predicates and functions that the two give, change or derive differently, and all that depend on them."""
    found = {
        subject_of(part)
        for part in set(parts[0]).symmetric_difference(parts[1])
        if part.role in ("init", "rule") or (part.role == "effect" and part.owner in joint)
    }
    # One name with two numbers of arguments is two predicates.
    ours, theirs = map(signatures, tasks)
    unlike = (symbol for symbol in ours if len(ours[symbol]) != len(theirs.get(symbol, ours[symbol])))
    found |= {symbol.name for symbol in unlike if symbol.kind != "action"}
    while (wider := with_dependents(tasks[0], with_dependents(tasks[1], found))) != found:
        found = wider
    return found
