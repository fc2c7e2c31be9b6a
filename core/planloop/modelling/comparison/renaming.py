"""Rewriting a task in other names, and with the arguments of its predicates and actions in another order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from planloop.planning.domain import Action, Axiom
from planloop.planning.effects import ForEach
from planloop.planning.expressions import Binding, FunctionTerm
from planloop.planning.formulas import ROOT_TYPE, Atom, Exists, Forall, Parameter
from planloop.planning.task import Task

Types: TypeAlias = tuple[str, ...]
_Item = TypeVar("_Item")


class Symbol(NamedTuple):
    """Something that has a name; or, with a `place`, one argument of a predicate, function or action."""

    kind: Literal["object", "type", "predicate", "function", "action"]
    name: str
    place: int | None = None

    @classmethod
    def of(cls, call: Atom | FunctionTerm) -> "Symbol":
        return cls("predicate" if isinstance(call, Atom) else "function", call[0])

    @property
    def owner(self) -> "Symbol":
        return Symbol(self.kind, self.name)

    def arguments(self, count: int) -> list["Symbol"]:
        return [Symbol(self.kind, self.name, place) for place in range(count)]


Pairs: TypeAlias = dict[Symbol, Symbol]
"""For a symbol of the reference, the one that means the same in the task."""


def signatures(task: Task) -> dict[Symbol, tuple[Parameter, ...]]:
    """Everything that has a name, with its parameters if it has any."""
    domain = task.domain
    return {
        **{Symbol("action", name): action.parameters for name, action in domain.actions.items()},
        **{Symbol("predicate", name): parameters for name, parameters in domain.predicates.items()},
        **{Symbol("function", name): parameters for name, parameters in domain.functions.items()},
        **{Symbol("type", name): () for name in (ROOT_TYPE, *domain.types)},
        **{Symbol("object", name): () for name in task.objects},
    }


@dataclass(frozen=True)
class Renaming:
    """New `names` for symbols, and new `orders` for their arguments: with (1, 0), (on a b) becomes (on b a).

    If `types` is given, it retypes each quantified variable. These are then named by depth (?q, ?qq, …), so that
    formulas which differ only in such names become equal.
    """

    names: Mapping[Symbol, str] = field(default_factory=dict)
    orders: Mapping[Symbol, tuple[int, ...]] = field(default_factory=dict)
    types: Callable[[Types], Types] | None = None

    def name(self, symbol: Symbol) -> str:
        return self.names.get(symbol, symbol.name)

    def ordered(self, symbol: Symbol, arguments: tuple[_Item, ...]) -> tuple[_Item, ...]:
        return tuple(arguments[place] for place in self.orders.get(symbol, range(len(arguments))))

    def rewrite(self, item: Any, binding: Binding) -> Any:
        """Any formula, effect, rule or amount, or a tuple of them. The `binding` renames its free variables."""
        if isinstance(item, Atom | FunctionTerm):
            symbol = Symbol.of(item)
            args = tuple([binding.get(arg) or self.name(Symbol("object", arg)) for arg in item.args])
            return type(item)(self.name(symbol), self.ordered(symbol, args))
        if isinstance(item, Exists | Forall | ForEach):
            variables, inner = [], dict(binding)
            for variable in item.variables:
                name = "?q" if self.types else variable.name
                while name in inner.values():
                    name += "q"
                # A variable that this one hides keeps its name taken, under a key that no term can have.
                inner[f" {len(inner)}"] = inner[variable.name] = name
                variables.append(Parameter(name, self.types(variable.types) if self.types else variable.types))
            body = item.effects if isinstance(item, ForEach) else item.body
            return type(item)(tuple(variables), self.rewrite(body, inner))
        if isinstance(item, Axiom):
            symbol, rule = Symbol.of(item.head), self.rewrite(Exists(item.parameters, item.body), {})
            return Axiom(self.name(symbol), self.ordered(symbol, rule.variables), rule.body)
        if is_dataclass(item) and not isinstance(item, type | Parameter):
            inside = {each.name: self.rewrite(getattr(item, each.name), binding) for each in fields(item)}
            return replace(item, **inside)
        return tuple(self.rewrite(each, binding) for each in item) if isinstance(item, tuple) else item


def in_names_of(task: Task, reference: Task, pairs: Pairs) -> Task:
    """The reference, in the task's names as far as they are paired. Its types keep theirs."""
    renaming, domain, problem = _renaming(reference, pairs), reference.domain, reference.problem

    def declared(kind: Any, declarations: Mapping[str, tuple[Any, ...]]) -> dict[str, tuple[Any, ...]]:
        symbols = ((Symbol(kind, name), entry) for name, entry in declarations.items())
        return {renaming.name(symbol): renaming.ordered(symbol, entry) for symbol, entry in symbols}

    actions = [_renamed_action(task, action, renaming) for action in domain.actions.values()]
    domain = replace(
        domain,
        constants=declared("object", domain.constants),
        predicates=declared("predicate", domain.predicates),
        functions=declared("function", domain.functions),
        actions={action.name: action for action in actions},
        axioms=renaming.rewrite(domain.axioms, {}),
    )
    values = {renaming.rewrite(term, {}): value for term, value in problem.values.items()}
    problem = replace(renaming.rewrite(problem, {}), objects=declared("object", problem.objects), values=values)
    return Task(domain, problem, source=reference.source)


def _renaming(reference: Task, pairs: Pairs) -> Renaming:
    orders = {}
    for symbol, parameters in signatures(reference).items():
        partners = map(pairs.get, symbol.arguments(len(parameters)))
        new_places = [partner.place for partner in partners if partner and partner.owner == pairs.get(symbol)]
        if parameters and set(new_places) == set(range(len(parameters))):
            orders[symbol] = tuple(map(new_places.index, range(len(parameters))))
    return Renaming({symbol: partner.name for symbol, partner in pairs.items() if symbol.place is None}, orders)


def _renamed_action(task: Task, action: Action, renaming: Renaming) -> Action:
    """Its parameters get the names that they have in the task, so that the two can be read side by side."""
    symbol = Symbol("action", action.name)
    name, parameters = renaming.name(symbol), renaming.ordered(symbol, action.parameters)
    ours = task.domain.actions.get(name)
    models = ours.parameters if ours and len(ours.parameters) == len(parameters) else parameters
    binding = {parameter.name: model.name for parameter, model in zip(parameters, models, strict=True)}
    renamed: Action = renaming.rewrite(action, binding)
    return replace(renamed, name=name, parameters=tuple(replace(each, name=binding[each.name]) for each in parameters))
