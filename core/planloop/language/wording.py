"""A task's objects, facts and steps, in the words or the PDDL that its prompt uses."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from planloop.errors import InputError
from planloop.language.choices import STYLES, Style
from planloop.language.conditions import amount, clause
from planloop.language.effects import effect_clause
from planloop.language.passages import PhraseKey, signatures
from planloop.language.scope import Scope
from planloop.language.vocabulary import Vocabulary
from planloop.planning.effects import Effect
from planloop.planning.expressions import TOTAL_COST, Amount, FunctionTerm, amount_text
from planloop.planning.formulas import Atom, Formula, is_variable
from planloop.planning.plan import Step
from planloop.planning.task import Task

PLAN_START, PLAN_END = "[PLAN]", "[PLAN END]"


class Wording:
    """Says things about one task in one style, in its phrasebook's language.

    Under "both", objects and steps are in PDDL, as the model writes them, and a condition is in words and then PDDL.
    """

    def __init__(self, task: Task, style: Style = "words") -> None:
        if style not in STYLES:
            raise InputError(f'"{style}" is not a prompt style. Choose one of: {", ".join(STYLES)}.')
        self.task = task
        self.style = style
        self.vocabulary = Vocabulary(task)
        self.scope = Scope(self.vocabulary)
        self.language = self.vocabulary.language
        self.say = self.language.say

    def object(self, name: str) -> str:
        """No two objects get the same words."""
        return self.vocabulary.objects.get(name, name) if self.style == "words" else name

    def fact(self, atom: Atom) -> str:
        return self.formula(atom)

    def formula(self, formula: Formula) -> str:
        """A clause without a capital or a full stop."""
        if self.style == "pddl":
            return str(formula)
        words = clause(self.scope, formula)
        return words if self.style == "words" else f"{words} {formula}"

    def expression(self, value: Amount) -> str:
        """A number, a function's value or arithmetic on them, as a noun phrase."""
        return amount_text(value) if self.style == "pddl" else amount(self.scope, value)

    def value(self, term: FunctionTerm, value: float | None) -> str:
        """A clause such as "the fuel in the truck is 25"."""
        return self.say("words.no-value" if value is None else "words.value", term=self.expression(term), value=value)

    def effect(self, effect: Effect) -> str:
        """A clause that says what is so after the effect."""
        return str(effect) if self.style == "pddl" else effect_clause(self.scope, effect)

    def step(self, step: Step) -> str:
        """An instruction. A step that fits no action stays as it was given, and an open variable is "some block"."""
        action = self.task.domain.actions.get(step.action)
        if self.style != "words":
            return str(step)
        if action is None or len(action.parameters) != len(step.args):
            return step.text or str(step)
        scope = self.scope
        for parameter, term in zip(action.parameters, step.args, strict=True):
            if is_variable(term):
                noun = self.vocabulary.kinds.of_parameter(parameter, action)
                scope = scope.calling(term, self.say("words.some", noun=noun), noun)
        return scope.instruct(step.action, step.args)

    def timed_step(self, step: Step) -> str:
        """The step as the prompt asks for it, with its start time and its duration if it has them."""
        start = "" if step.time is None else f"{amount_text(step.time)}: "
        return start + self.step(step) + ("" if step.duration is None else f" [{amount_text(step.duration)}]")

    def plan(self, steps: Iterable[Step]) -> str:
        """One step to a line, each after its number, or after its start time if it has one."""
        lines = [
            f"{number}. {self.timed_step(step)}" if step.time is None else self.timed_step(step)
            for number, step in enumerate(steps, start=1)
        ]
        return "\n".join(lines) or self.say("prompt.no-steps")

    def answer(self, steps: Iterable[Step]) -> str:
        """A whole answer to the prompt: the plan between its markers."""
        return f"{PLAN_START}\n{self.plan(steps)}\n{PLAN_END}"

    def action_phrase(self, name: str) -> str:
        """The action's template: its words in any style, with `{0}`, `{1}`, … for every parameter."""
        return self.vocabulary.actions[name]

    def predicate_phrase(self, name: str) -> str:
        return self.vocabulary.predicates[name]

    @cached_property
    def guessed(self) -> frozenset[PhraseKey]:
        """The predicates, functions and actions that the phrasebook has no phrase for."""
        names = signatures(self.task.domain).keys() - {("functions", TOTAL_COST)}
        return frozenset((table, name) for table, name in names if name not in getattr(self.task.phrases, table))


@lru_cache(maxsize=16)
def wording_of(task: Task, style: Style = "words") -> Wording:
    """A shared `Wording`. Only the most recent tasks are remembered."""
    return Wording(task, style)


def answer_wording(task: Task, style: Style) -> Wording:
    """The wording in which a prompt of this style asks for steps. Under "both", that is PDDL."""
    return wording_of(task, "words" if style == "words" else "pddl")
