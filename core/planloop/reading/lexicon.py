"""The ways in which a task's objects and actions may be named, indexed for reading.

Types and static facts say what an action's arguments can be. Nothing here knows a state or the goal.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from operator import contains
from typing import NamedTuple, TypeAlias, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from planloop.language import wording_of
from planloop.language.deriving.lexicon import words_of as words_in_name
from planloop.language.english import SLOT, slot
from planloop.planning.formulas import Atom
from planloop.planning.plan import Span, Step
from planloop.planning.task import Task
from planloop.reading import cues
from planloop.reading.words import is_han, key_of, pieces_of, words_of
from planloop.structure import Schema, Structure, structure_of

Args: TypeAlias = tuple[str, ...]
_Key = TypeVar("_Key")

KEY_START = 12
"""How many of a name's first characters are indexed, to rule out most words at once."""

ANY_OBJECT = ""
"""The branch of a `TemplateTree` that any object may take. No word is empty."""


@dataclass(slots=True, unsafe_hash=True)
class WrittenStep:
    """A step and where it stands. One with no action is an instruction that could not be read."""

    action: str
    args: Args
    span: Span = field(compare=False)
    reordered: bool = field(default=False, compare=False)
    time: float | None = field(default=None, compare=False)
    duration: float | None = field(default=None, compare=False)

    def at(self, span: Span) -> WrittenStep:
        return WrittenStep(self.action, self.args, span, self.reordered, self.time, self.duration)

    def as_step(self, text: str, timed: bool) -> Step:
        """The step of a plan. It keeps its times only in a `timed` task."""
        times = (self.time, self.duration) if timed else ()
        return Step(self.action, self.args, text[slice(*self.span)], self.span, *times)


@dataclass(frozen=True, eq=False)
class ActionForm:
    """An action as the reader knows it."""

    name: str
    variables: Args
    allowed: tuple[Mapping[str, None], ...]
    """For each parameter, the objects that its type and the static facts about it permit."""
    links: tuple[Atom, ...]
    """The static preconditions that tie several parameters together, such as `(in-city ?place ?city)`."""
    template: str
    order: tuple[int, ...]
    """The parameters, in the order in which the template names them."""
    roles: tuple[frozenset[str], ...]
    """For each parameter, the prepositions and labels that suit it."""
    verb: frozenset[str]
    """The words that tell the action from others, such as "switch" and "off"."""
    words: frozenset[str]
    """All the words of its name, its template and its parameters."""

    @property
    def arity(self) -> int:
        return len(self.variables)


class Template(NamedTuple):
    """One way to write an action. It is `exact` if it is the prompt's, with every word."""

    form: ActionForm
    slots: tuple[int, ...]
    exact: bool


@dataclass
class TemplateTree:
    """All the actions' templates, word by word."""

    following: dict[str, TemplateTree] = field(default_factory=dict)
    ending: list[Template] = field(default_factory=list)


class Lexicon:
    """A task's names and templates. It keeps no reference to the task, and goes when that does."""

    def __init__(self, task: Task) -> None:
        vocabulary, structure = wording_of(task, "words").vocabulary, structure_of(task)
        self.temporal = task.temporal
        self.objects = dict(vocabulary.objects)
        self.nouns = _nouns(task, self.objects.values())
        self.actions = {
            name: _form(structure, schema, vocabulary.actions[name], self.nouns)
            for name, schema in structure.schemas.items()
        }
        self.action_keys = _grouped((key_of(words_of(name)), name) for name in self.actions)
        self.roles = frozenset(role for form in self.actions.values() for roles in form.roles for role in roles)
        self.templates = TemplateTree()
        for name, form in self.actions.items():
            self._add_templates(form, task.phrases.actions.get(name, ""))
        self.wording = "\n".join(vocabulary.actions.values()).lower()
        self.verbs = _verbs(self.actions.values())
        self.inflections = {form: verb for verb in self.verbs if verb.isalpha() for form in _inflections(verb)}
        unopened = [form.verb for form in self.actions.values() if is_han(form.template) or form.template[0] == "{"]
        self.has_free_order = bool(unopened)
        self.signs = frozenset([*self.verbs, *self.inflections]).union(*unopened)
        """A line with none of these words gives no step."""
        self.predicates = frozenset(key_of(words_of(name)) for name in task.domain.predicates)
        names = [word for name in (*task.domain.predicates, *task.domain.functions) for word in words_in_name(name)]
        phrases = " ".join([*names, *task.phrases.predicates.values(), *task.phrases.functions.values()])
        self.fact_words = frozenset(pieces_of(SLOT.sub(" ", phrases).lower()))
        worded = [(words_of(phrase), name) for name, phrase in self.objects.items()]
        self.exact = {words[:count]: () for words, _ in worded for count in range(len(words))} | _grouped(worded)
        """The objects that the prompt calls by these very words; none for words that only begin such a phrase."""
        self.longest_name = max((len(pieces_of(phrase)) for pair in self.objects.items() for phrase in pair), default=1)
        self.aliases = self._aliases(worded)
        self.starts = frozenset(key[:length] for key in self.aliases for length in range(KEY_START + 1))
        linking = {link.predicate for form in self.actions.values() for link in form.links}
        self._static = {fact for predicate in linking for fact in structure.initial[predicate]}

    def is_sound(self, step: WrittenStep) -> bool:
        """Whether the step gives a known action the right number of known objects."""
        form = self.actions.get(step.action)
        return form is not None and len(step.args) == form.arity and all(arg in self.objects for arg in step.args)

    def misfits(self, form: ActionForm, args: Args) -> tuple[int, int]:
        """How many arguments are not allowed, and how many links are false. Either rules the step out for good."""
        binding = dict(zip(form.variables, args, strict=True)) if form.links else {}
        wrong = len(args) - sum(map(contains, form.allowed, args))
        return wrong, sum(link.bound(binding) not in self._static for link in form.links)

    def completed(self, form: ActionForm, given: Mapping[int, str]) -> Args | None:
        """The arguments with the omitted ones filled in, if types and static facts leave each only one value."""
        if len(given) == form.arity:
            return tuple(map(given.__getitem__, range(form.arity)))
        known = {form.variables[position]: name for position, name in given.items()}
        for variable, allowed in zip(form.variables, form.allowed, strict=True):
            if variable in known:
                continue
            values = list(allowed)
            for link in form.links:
                if variable in link.args and all(
                    each in known or each == variable or each[0] != "?" for each in link.args
                ):
                    # A link that no value satisfies is passed over, so that the validator can name it as the fault.
                    values = [each for each in values if link.bound(known | {variable: each}) in self._static] or values
            if len(values) != 1:
                return None
            known[variable] = values[0]
        return tuple(known[variable] for variable in form.variables)

    def _add_templates(self, form: ActionForm, given: str) -> None:
        """The prompt's template, and three more: without its articles and the nouns before its slots; the phrasebook's
        own, which may lack a slot; and PDDL without its brackets."""
        parts, slots = _parts(form.template, form.arity)
        bare: list[str] = []
        for part in reversed(parts[1:]):
            if part not in cues.ARTICLES and not (part in self.nouns and bare[-1:] == [ANY_OBJECT]):
                bare.append(part)
        as_pddl = " ".join([form.name, *map(slot, range(form.arity))])
        others = [_parts(text, form.arity) for text in (given, as_pddl) if text]
        for words, order in dict.fromkeys([(parts, slots), ((*parts[:1], *reversed(bare)), slots), *others]):
            branch = self.templates
            for word in words:
                branch = branch.following.setdefault(word, TemplateTree())
            branch.ending.append(Template(form, order, exact=(words, order) == (parts, slots)))

    def _aliases(self, phrases: list[tuple[Args, str]]) -> dict[str, Args]:
        """An object's full phrase outranks the PDDL names, and these outrank shortened phrases such as "red"."""
        common = self.nouns | cues.ARTICLES
        short = _grouped((key_of(word for word in words if word not in common), name) for words, name in phrases)
        bare = _grouped((key_of(words[1:]), name) for words, name in phrases if words[:1] == ("the",))
        names = _grouped((key_of(words_of(name)), name) for name in self.objects)
        full = _grouped((key_of(words), name) for words, name in phrases)
        taken = cues.PADDING | {word for form in self.actions.values() for word in form.words if is_han(word)}
        # A bare number is never a name, or "(3 times)" could be "package 3".
        short = {key: each for key, each in short.items() if key not in taken and not key.isdigit()}
        return {key: each for key, each in (short | bare | names | full).items() if key}


_BY_TASK: WeakKeyDictionary[Task, Lexicon] = WeakKeyDictionary()
_BY_CONTENT: WeakValueDictionary[Hashable, Lexicon] = WeakValueDictionary()


def lexicon_of(task: Task) -> Lexicon:
    """Problems that differ only in their state and goal, as those of a log often do, share one lexicon."""
    if task not in _BY_TASK:
        static = frozenset(fact for fact in task.problem.init if fact.predicate in task.static_predicates)
        names = repr((task.domain.types, task.domain.predicates, task.domain.functions, task.objects, task.phrases))
        content = (*task.domain.actions.values(), names, task.temporal, frozenset(task.static_predicates), static)
        _BY_TASK[task] = _BY_CONTENT[content] = _BY_CONTENT.get(content) or Lexicon(task)
    return _BY_TASK[task]


def roles_in(label: str) -> frozenset[str]:
    """The words of a label as signs of an argument's role, with each preposition as the plainest of its sense."""
    return frozenset(cues.PREPOSITIONS.get(word, word) for word in pieces_of(label.lower()))


def _grouped(pairs: Iterable[tuple[_Key, str]]) -> dict[_Key, Args]:
    groups = defaultdict(list)
    for key, name in pairs:
        groups[key].append(name)
    return {key: tuple(names) for key, names in groups.items()}


@lru_cache(maxsize=1024)
def _parts(template: str, arity: int) -> tuple[Args, tuple[int, ...]]:
    """The template's words, with `ANY_OBJECT` for each slot, and the parameters of those slots."""
    parts: list[str] = []
    slots = []
    for place, piece in enumerate(SLOT.split(template)):
        if place % 2 and int(piece) < arity:
            slots.append(int(piece))
            parts.append(ANY_OBJECT)
        else:
            parts += words_of(piece)
    return tuple(parts), tuple(slots)


def _form(structure: Structure, schema: Schema, template: str, nouns: frozenset[str]) -> ActionForm:
    variables = tuple(each.name for each in schema.action.parameters)
    parts, slots = _parts(template, len(variables))
    static = structure.static_needs(schema)
    roles = [
        roles_in(" ".join([name, *schema.variables[name].types, *(a.predicate for a in static if a.args == (name,))]))
        for name in variables
    ]
    # The first preposition before a slot gives its role: "from on top of" is "from".
    for position, before in zip(slots, " ".join(part or "|" for part in parts).split("|"), strict=False):
        role = next((cues.PREPOSITIONS[word] for word in before.split() if word in cues.PREPOSITIONS), "")
        roles[position] |= {role, *cues.LOOSER_ROLES.get(role, ())} - {""}
    own = [piece for part in parts for piece in pieces_of(part)]
    if any(map(is_han, own)):
        telling = [word for word in own if word not in cues.PREPOSITIONS and word not in cues.PADDING]
        verb = [word for word in telling if word not in nouns] or telling
    else:
        verb = [*own[:1], *(word for word in pieces_of(schema.name) if word in own or word in nouns)]
        verb += [word for word in parts[1:2] if word in cues.OPPOSITES]
    return ActionForm(
        schema.name,
        variables,
        allowed=tuple(_allowed(structure, schema, name) for name in variables),
        links=tuple(atom for atom in static if len(atom.args) > 1),
        template=template,
        order=tuple(dict.fromkeys(slots)),
        roles=tuple(roles),
        verb=frozenset(verb),
        words=frozenset([*parts, *own, *pieces_of(schema.name)]).union(*roles),
    )


def _allowed(structure: Structure, schema: Schema, variable: str) -> dict[str, None]:
    static = structure.task.static_predicates
    forbidden = (atom.predicate for atom in schema.forbids if atom.args == (variable,) and atom.predicate in static)
    excluded = {fact.args[0] for predicate in forbidden for fact in structure.initial[predicate]}
    return {name: None for name in structure.objects_for(schema, variable) if name not in excluded}


def _nouns(task: Task, phrases: Iterable[str]) -> frozenset[str]:
    """Words for a kind of thing: types, static properties, and words that several objects' phrases share.

    Each phrase keeps its rarest word for itself: "blue" is no kind, though there is a blue cup and a pale blue cup.
    """
    properties = [name for name in task.static_predicates if len(task.domain.predicates[name]) == 1]
    kinds = wording_of(task, "words").vocabulary.kinds
    names = [*task.domain.types, *properties, *map(kinds.of_type, ["object", *task.domain.types, *task.phrases.types])]
    worded = [[word for word in words_of(phrase) if word != "the"] for phrase in phrases]
    uses = Counter(word for words in worded for word in set(words))
    telling = {min(words, key=lambda word: (not word.isdigit(), uses[word])) for words in worded if words}
    shared = [word for word, count in uses.items() if count > 1 and word not in telling]
    words = [*pieces_of(" ".join([*names, *kinds.of_predicates.values()]).lower()), *shared]
    return frozenset(word for word in words if word.isalpha() and word not in cues.PREPOSITIONS) - cues.STATING_VERBS


def _verbs(forms: Iterable[ActionForm]) -> dict[str, list[ActionForm]]:
    """Each action under its PDDL name, its template's first words, and everyday verbs that may stand for those."""
    verbs: dict[str, list[ActionForm]] = defaultdict(list)
    for form in forms:
        opening = [word for word in _parts(form.template, form.arity)[0][:2] if not is_han(word)]
        firsts = [*pieces_of(form.name)[:1], *filter(None, opening[:1])]
        similar = [other for word in firsts for other in cues.SIMILAR_VERBS.get(word, ())]
        particled = key_of(opening) if opening[1:] and opening[0] and opening[1] in cues.OPPOSITES else ""
        for key in dict.fromkeys([key_of([form.name]), particled, *(key_of([word]) for word in firsts + similar)]):
            verbs[key].append(form)
    verbs.pop("", None)
    return dict(verbs)


@lru_cache(maxsize=1024)
def _inflections(verb: str) -> Args:
    """Every form that the verb may have, and some that it has not: "dropped", but also "droped"."""
    stems = (verb, verb[:-1], verb + verb[-1])
    regular = [f"{verb}s", f"{verb}es", f"{verb[:-1]}ies", f"{verb[:-1]}ied"]
    irregular = [form for form, stem in cues.STEMS.items() if stem == verb]
    return (*regular, *irregular, *(stem + ending for stem in stems for ending in ("ed", "ing")))
