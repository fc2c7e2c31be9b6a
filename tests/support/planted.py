"""Random tasks that are built round a valid plan, with and without numbers and time.

The plan is run by the definitions of PDDL 2.1, written out naively and in exact fractions. Each condition is a random
formula, negated if need be so that it is true where the plan needs it.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from operator import eq, ge, gt, le, lt
from random import Random

from tests.support.recognition import written

OBJECTS = ("a", "b")
CHANGING = {"p": 0, "q": 0, "r": 1, "s": 1}
STATIC = {"fixed": 0, "link": 2}
RELATIONS = {"<": lt, "<=": le, "=": eq, ">=": ge, ">": gt}


def text(node):
    """Formulas and effects are nested tuples, in the shape of their PDDL."""
    if isinstance(node, Fraction):
        return str(node.numerator if node.denominator == 1 else float(node))
    return node if isinstance(node, str) else f"({' '.join(map(text, node))})"


def bound(atom, binding):
    return tuple(binding.get(word, word) for word in atom)


def is_true(formula, state, binding):
    """A state maps each true fact to True, and each function to its value."""
    match formula:
        case ("not", part):
            return not is_true(part, state, binding)
        case ("and" | "or" as connective, *parts):
            return (all if connective == "and" else any)(is_true(part, state, binding) for part in parts)
        case ("imply", premise, conclusion):
            return not is_true(premise, state, binding) or is_true(conclusion, state, binding)
        case ("forall" | "exists" as quantifier, (variable,), body):
            truths = (is_true(body, state, binding | {variable: name}) for name in OBJECTS)
            return all(truths) if quantifier == "forall" else any(truths)
        case (relation, tuple() as function, number):
            return RELATIONS[relation](state[function], number)
        case ("=", one, other):
            return binding.get(one, one) == binding.get(other, other)
    return bound(formula, binding) in state


def fired(effects, state, binding):
    for effect in effects:
        match effect:
            case ("forall", (variable,), inner):
                for name in OBJECTS:
                    yield from fired([inner], state, binding | {variable: name})
            case ("when", condition, inner):
                yield from fired([inner] if is_true(condition, state, binding) else [], state, binding)
            case ("not", atom):
                yield "delete", bound(atom, binding), None
            case ("increase" | "decrease" | "assign", _, _):
                yield effect
            case _:
                yield "add", bound(effect, binding), None


def after(effects, state, binding):
    happening = list(fired(effects, state, binding))
    state = {key: value for key, value in state.items() if ("delete", key, None) not in happening}
    for kind, subject, amount in happening:
        if kind == "add":
            state[subject] = True
        elif kind != "delete":
            state[subject] = {"assign": 0, "increase": state[subject], "decrease": state[subject] - 2 * amount}[kind]
            state[subject] += amount
    return state


@dataclass
class Schema:
    """`needed` lists, for each of the conditions, the states and bindings in which the plan needs it."""

    name: str
    variables: list
    duration: int
    effects: dict
    needed: dict = field(default_factory=lambda: {"at start": [], "over all": [], "at end": []})


class Planted:
    """`task(goal)` has the valid plan `plan` for any goal that is true in `end`."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.timed, self.numeric = seed % 2 == 1, seed % 4 > 1
        self.amounts = list(map(Fraction, self.random.choice([("1", "2"), ("0.1", "0.3")])))
        facts = [
            (name, *args) for name, arity in (CHANGING | STATIC).items() for args in product(OBJECTS, repeat=arity)
        ]
        self.start = {fact: True for fact in facts if self.random.random() < 0.4}
        if self.numeric:
            self.start |= {("x",): Fraction(self.random.choice(["0", "100000000.1"])), ("y",): Fraction(0)}
        self.schemas = [self.schema(f"act{number}") for number in range(3)]
        self.literals = [(self.random.randint(1, 9), self.effect([], 0)) for _ in range(2 * self.timed)]
        self.literals = [(time + n / 4, effect) for n, (time, effect) in enumerate(self.literals)]
        self.plan, self.states = self.run()
        self.end = self.states[-1]
        self.actions = "\n".join(map(self.action, self.schemas))

    def atom(self, predicates, variables):
        name = self.random.choice(list(predicates))
        return (name, *(self.random.choice([*variables, *variables, *OBJECTS]) for _ in range(predicates[name])))

    def formula(self, variables, depth, states=()):
        kind = self.random.choice(["atom", "not", "and", "or", "imply", "forall", "exists"]) if depth else "atom"
        if kind == "atom" and self.numeric and self.random.random() < 0.4:
            function = (self.random.choice("xy"),)
            value = self.random.choice(states or [self.start])[function] + self.random.choice([0, 0, *self.amounts])
            return self.random.choice(list(RELATIONS)), function, value
        if kind == "atom":
            return self.atom(self.random.choice([CHANGING, CHANGING, STATIC | {"=": 2}]), variables)
        if kind in ("forall", "exists"):
            variable = self.random.choice(["?x", "?y"])
            return kind, (variable,), self.formula([*variables, variable], depth - 1, states)
        return kind, *(self.formula(variables, depth - 1, states) for _ in range(1 if kind == "not" else 2))

    def effect(self, variables, depth):
        kind = self.random.random() if depth else 1
        if kind < 0.15:
            return "forall", ("?y",), self.effect([*variables, "?y"], depth - 1)
        if kind < 0.3:
            return "when", self.formula(variables, 2), self.effect(variables, 0)
        atom = self.atom(CHANGING, variables)
        return atom if self.random.random() < 0.55 else ("not", atom)

    def schema(self, name):
        variables = ["?x"] * self.random.randint(0, 1)
        effects = {}
        for when in ("at start", "at end")[: 1 + self.timed]:
            effects[when] = [self.effect(variables, 2) for _ in range(self.random.randint(1, 2))]
            if self.numeric:
                operator = self.random.choice(["increase", "increase", "decrease", "assign"])
                effects[when].append((operator, (self.random.choice("xy"),), self.random.choice(self.amounts)))
        return Schema(name, variables, self.random.randint(1, 4), effects)

    def run(self):
        """No two happenings share an instant. A step may overlap itself, and miss its duration within the tolerance."""
        lines, happenings = [], [(time, None, None, [effect]) for time, effect in self.literals]
        for number in range(5):
            schema = self.random.choice(self.schemas)
            binding = {variable: self.random.choice(OBJECTS) for variable in schema.variables}
            step, start = (schema, binding, number), self.random.randint(0, 5) + (number + 1) / 50
            duration = schema.duration + self.random.choice([0, -0.0005, 0.0005])
            call = text((schema.name, *binding.values()))
            lines.append(f"{start}: {call} [{duration:.4f}]" if self.timed else call)
            happenings.append((start if self.timed else number, step, "at start", schema.effects["at start"]))
            if self.timed:
                happenings.append((start + duration, step, "at end", schema.effects["at end"]))
        states, running = [self.start], []
        for _, step, when, effects in sorted(happenings, key=lambda happening: happening[0]):
            if step:
                step[0].needed[when].append((states[-1], step[1]))
                (running.append if when == "at start" else running.remove)(step)
            states.append(after(effects, states[-1], step[1] if step else {}))
            for schema, binding, _ in running:
                schema.needed["over all"].append((states[-1], binding))
        return "\n".join(sorted(lines) if self.timed else lines), states

    def true_in(self, variables, needed, count):
        """Some random conditions that are true in each of these states, under its binding."""
        found = []
        for _ in range(40):
            formula = self.formula(variables, self.random.randint(0, 3), [state for state, _ in needed])
            truths = {is_true(formula, state, binding) for state, binding in needed}
            if len(truths) < 2:
                found.append(("not", formula) if False in truths else formula)
        return found[:count]

    def action(self, schema):
        head = f"{schema.name} :parameters {text(schema.variables)}"
        conditions = {when: self.true_in(schema.variables, needed, 2) for when, needed in schema.needed.items()}
        if not self.timed:
            needs, effects = text(("and", *conditions["at start"])), text(("and", *schema.effects["at start"]))
            return f"(:action {head} :precondition {needs} :effect {effects})"
        needs = text(("and", *((when, part) for when, parts in conditions.items() for part in parts)))
        effects = text(("and", *(_at(when, part) for when, parts in schema.effects.items() for part in parts)))
        return (
            f"(:durative-action {head} :duration (= ?duration {schema.duration}) :condition {needs} :effect {effects})"
        )

    def reached_goal(self):
        """What the plan makes true comes first, so that the task is seldom trivial."""
        parts = self.true_in([], [(self.end, {})], 40)
        return "and", *sorted(parts, key=lambda part: is_true(part, self.start, {}))[:6]

    def task(self, goal):
        declared = " ".join(text((name, *("?u", "?v")[:arity])) for name, arity in (CHANGING | STATIC).items())
        domain = f"""(:requirements :adl :numeric-fluents {":durative-actions :timed-initial-literals" * self.timed})
            (:constants {" ".join(OBJECTS)}) (:predicates {declared}) {"(:functions (x) (y))" * self.numeric}
            {self.actions}"""
        init = [text(key if value is True else ("=", key, value)) for key, value in self.start.items()]
        init += [f"(at {time} {text(effect)})" for time, effect in self.literals]
        return written(domain, " ".join(init), text(goal))


def _at(when, effect):
    match effect:
        case ("forall", variables, inner):
            return "forall", variables, _at(when, inner)
        case ("when", condition, inner):
            return "when", (when, condition), (when, inner)
    return when, effect
