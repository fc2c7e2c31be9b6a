"""The prompt: a task cut into parts, each in PDDL and in sentences, a template that holds them, and a request."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Literal, TypeAlias

from planloop.language.answers import action_forms, answer_format, answers_without_steps
from planloop.language.choices import Style
from planloop.language.english import fill
from planloop.language.languages import Language
from planloop.language.passages import Passage, passages_of
from planloop.language.rules import action_rule, definition, type_rules
from planloop.language.situation import goal_sentences, initial_sentences, object_sentences
from planloop.language.template import DEFAULT_TEMPLATE, fill_template
from planloop.language.wording import Wording, wording_of
from planloop.parsing import action_text, axiom_text, domain_text
from planloop.planning.domain import Axiom, Problem
from planloop.planning.effects import Update, When, simple_effects
from planloop.planning.expressions import TOTAL_COST, amount_text, bracketed
from planloop.planning.formulas import ROOT_TYPE
from planloop.planning.task import Task

Section: TypeAlias = Literal["domain", "objects", "initial_state", "goal", "answer_format"]

_BYTES_PER_TOKEN = 3
_MODEST_CONTEXT, _LARGE_CONTEXT = 32_000, 200_000
"""How many tokens a model takes that runs on a laptop, and one of the large services."""


@dataclass(frozen=True)
class PromptPart:
    """One piece of the task, such as an action. `section` is the template's placeholder that it goes into.

    A `glossary` says what PDDL names mean, so only the style "both" sends it. A part with no PDDL is always sent.
    """

    section: Section
    title: str
    pddl: str
    passages: tuple[Passage, ...]
    glossary: bool = False

    @property
    def sentences(self) -> str:
        return "".join(passage.text for passage in self.passages)


@dataclass(frozen=True)
class Prompt:
    """`request` is the first user turn. The task is in `system`, which servers keep when they shorten a chat."""

    system: str
    request: str
    parts: tuple[PromptPart, ...]

    @property
    def text(self) -> str:
        return f"{self.system}\n\n{self.request}"

    @property
    def warning(self) -> str:
        """Why the prompt may be too long for a model, or "" if it is not."""
        tokens = len(self.text.encode(errors="replace")) // _BYTES_PER_TOKEN
        if tokens <= _MODEST_CONTEXT:
            return ""
        models = "most models" if tokens > _LARGE_CONTEXT else "many models"
        return (
            f"This prompt has {len(self.text):,} characters, or about {round(tokens, -3):,} tokens: more than {models} "
            "can take. A server may refuse it, or drop part of the task without saying so."
        )


@lru_cache(maxsize=64)
def build_prompt(task: Task, style: Style = "both", template: str | None = None, example: str = "") -> Prompt:
    """The same arguments give the same bytes. No template, a blank one or the default means the language's own."""
    wording = wording_of(task, style)
    language = wording.language
    parts = (*_domain_parts(wording), *_problem_parts(wording))
    sections = {"domain": _rules(wording, [part for part in parts if part.section == "domain"])}
    for part in parts:
        if part.section != "domain":
            sections[part.section] = _in_style(language, style, part.pddl, part.sentences)
    sections["example"] = example.strip()
    sections = {
        name: text and _headed(language, language.say(f"prompt.{name}"), text) for name, text in sections.items()
    }
    if template is None or template.removeprefix("\ufeff").split() in ([], DEFAULT_TEMPLATE.split()):
        template = language.say("prompt.template")
    return Prompt(fill_template(template, sections), language.say("prompt.request"), parts)


def _domain_parts(wording: Wording) -> Iterator[PromptPart]:
    task, say = wording.task, wording.say
    domain = task.domain
    if hierarchy := type_rules(wording.scope):
        passage = Passage(hierarchy, task.locations.find(":types"))
        yield PromptPart("domain", say("prompt.types"), _block(":types", _typed(domain.types)), (passage,))
    yield from _glossaries(wording)
    rules: dict[str, list[Axiom]] = {}
    for axiom in domain.axioms:
        rules.setdefault(axiom.predicate, []).append(axiom)
    for name, axioms in rules.items():
        pddl = "\n".join(map(axiom_text, axioms))
        yield PromptPart("domain", say("prompt.derived", name=name), pddl, definition(wording.scope, axioms))
    for name, action in domain.actions.items():
        sentences = action_rule(wording.scope, action)
        yield PromptPart("domain", say("prompt.action", name=name), action_text(action), sentences)
    if notes := wording.language.paragraph(_notes(wording)):
        yield PromptPart("domain", say("prompt.notes"), "", (Passage(notes),))


def _glossaries(wording: Wording) -> Iterator[PromptPart]:
    task, say = wording.task, wording.say
    functions = {name: each for name, each in task.domain.functions.items() if name != TOTAL_COST}
    for table, key, declared, phrases in (
        ("predicates", "prompt.meaning", task.domain.predicates, wording.vocabulary.predicates),
        ("functions", "prompt.function-meaning", functions, wording.vocabulary.functions),
    ):
        lines = []
        for name, parameters in declared.items():
            variables = [parameter.name for parameter in parameters]
            text = say(key, name=bracketed(name, *variables), words=fill(phrases[name], variables))
            lines.append(Passage(text, task.locations.find(f":{table}", name), ((table, name),)))
        if lines:
            pddl = _block(f":{table}", (bracketed(name, *parameters) for name, parameters in declared.items()))
            passages = passages_of("\n".join(line.text for line in lines), lines, None)
            yield PromptPart("domain", say(f"prompt.{table}"), pddl, passages, glossary=True)


def _notes(wording: Wording) -> Iterator[str]:
    """What PDDL takes for granted, where the task depends on it."""
    task, say = wording.task, wording.say
    effects = [each for action in task.domain.actions.values() for each in simple_effects(action.all_effects)]
    if any(isinstance(outer, When) for _, context in effects for outer in context):
        yield say("prompt.note-conditions")
    if any(isinstance(effect, Update) for effect, _ in effects):
        yield say("prompt.note-numbers")
    if task.temporal:
        yield say("prompt.note-time", gap=amount_text(task.tolerance))


def _problem_parts(wording: Wording) -> Iterator[PromptPart]:
    task, say, style = wording.task, wording.say, wording.style
    objects = object_sentences(wording.scope, with_names=style != "words")
    yield PromptPart("objects", say("prompt.objects"), _block(":objects", _typed(task.problem.objects)), objects)
    initial = initial_sentences(wording.scope, beside_pddl=style == "both")
    yield PromptPart("initial_state", say("prompt.initial_state"), _init_text(task.problem), initial)
    goal = f"(:goal {task.problem.goal})" + (f"\n{task.problem.metric}" if task.problem.metric else "")
    yield PromptPart("goal", say("prompt.goal"), goal, goal_sentences(wording.scope))
    forms = list(action_forms(wording, task.domain.actions)) if style == "words" else []
    lines = [wording.language.paragraph([answer_format(wording), answers_without_steps(wording)])]
    if forms:
        lines += [say("prompt.forms"), *(form.text for form in forms)]
    yield PromptPart("answer_format", say("prompt.answer_format"), "", passages_of("\n".join(lines), forms, None))


def _rules(wording: Wording, parts: list[PromptPart]) -> str:
    language, style, pddl = wording.language, wording.style, domain_text(wording.task.domain).strip()
    if style == "pddl":
        return "\n".join([pddl, *(part.sentences for part in parts if not part.pddl)])
    if style == "words":
        return "\n".join(part.sentences for part in parts if not part.glossary)
    return _in_style(language, style, pddl, "\n".join(_headed(language, part.title, part.sentences) for part in parts))


def _in_style(language: Language, style: Style, pddl: str, sentences: str) -> str:
    if style == "words" or not pddl:
        return sentences
    return pddl if style == "pddl" else f"{pddl}\n{_headed(language, language.say('prompt.in-words'), sentences)}"


def _headed(language: Language, title: str, text: str) -> str:
    return f"{language.say('prompt.heading', title=title)}\n{text}"


def _block(head: str, lines: Iterable[str]) -> str:
    return "\n  ".join([f"({head}", *lines]) + ")"


def _typed(names: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    pairs = [(name, kind) for name, kinds in names.items() for kind in kinds or (ROOT_TYPE,)]
    untyped = all(kind == ROOT_TYPE for _, kind in pairs)
    for kind, group in groupby(pairs, key=lambda pair: pair[1]):
        yield " ".join(name for name, _ in group) + ("" if untyped else f" - {kind}")


def _init_text(problem: Problem) -> str:
    facts = (" ".join(map(str, group)) for _, group in groupby(problem.init, key=lambda fact: fact.predicate))
    values = (bracketed("=", term, amount_text(value)) for term, value in problem.values.items())
    return _block(":init", [*facts, *values, *map(str, problem.timed)])
