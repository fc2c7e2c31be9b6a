"""A task's obfuscated twin: the same rules under names that mean nothing, to tell planning from recall."""

import hashlib
from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from planloop.parsing import domain_text, parse_task, phrasebook_text, problem_text
from planloop.planning.expressions import DURATION, TOTAL_COST
from planloop.planning.formulas import ROOT_TYPE, is_variable
from planloop.planning.task import Phrasebook, TaskSource

_LETTERS = ("bdfgkpvz", "aeiou", "bdgkvz", "aiou", "bfkpvx")
_KEYWORD_FIELDS = ("operator", "direction", "requirements")


class _PhraseForms(NamedTuple):
    """Each has the phrase for 0, 1 and 2 arguments, and then the words that every further argument adds."""

    fact: tuple[str, str, str, str]
    step: tuple[str, str, str, str]
    number: tuple[str, str, str, str]


_FORMS = {
    "en": _PhraseForms(
        ("the world is NAME", "{0} is NAME", "{0} is NAME to {1}", " by {n}"),
        ("NAME", "NAME {0}", "NAME {0} with {1}", " by {n}"),
        ("the NAME", "the NAME of {0}", "the NAME of {0} to {1}", " by {n}"),
    ),
    "zh": _PhraseForms(
        ("世界是NAME的", "{0}是NAME的", "{0}对{1}是NAME的", "，经由{n}"),
        ("执行NAME", "对{0}执行NAME", "用{1}对{0}执行NAME", "，经由{n}"),
        ("NAME值", "{0}的NAME值", "{0}对{1}的NAME值", "，经由{n}"),
    ),
}


@lru_cache(maxsize=64)
def renamed_twin(source: TaskSource) -> TaskSource:
    """Every name is replaced, and comments and phrases are left out. A domain gets the same names for each problem."""
    task = parse_task(source)
    domain, names = task.domain, _Renamer()
    names.add([domain.name, *domain.types, *domain.predicates, *domain.functions, *domain.actions, *domain.constants])
    names.add([*task.problem.objects, task.problem.name, task.problem.domain_name])
    twin = names.apply(domain)
    forms = _FORMS[task.phrases.language]
    phrases = Phrasebook(
        predicates={name: _phrase(forms.fact, name, len(slots)) for name, slots in twin.predicates.items()},
        actions={name: _phrase(forms.step, name, len(action.parameters)) for name, action in twin.actions.items()},
        functions={name: _phrase(forms.number, name, len(slots)) for name, slots in twin.functions.items()},
        language=task.phrases.language,
    )
    problem = problem_text(names.apply(task.problem))
    return replace(source, domain=domain_text(twin), problem=problem, phrases=phrasebook_text(phrases))


def _phrase(forms: tuple[str, str, str, str], name: str, arity: int) -> str:
    further = "".join(forms[3].replace("{n}", f"{{{place}}}") for place in range(2, arity))
    return (forms[min(arity, 2)] + further).replace("NAME", name)


class _Renamer:
    def __init__(self) -> None:
        self._new = {name: name for name in (ROOT_TYPE, TOTAL_COST, DURATION.function)}
        self._taken: set[str] = set()

    def add(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._new:
                # Words that begin alike would be easy to mix up.
                word = next(word for attempt in count() if (word := _nonsense(name, attempt))[:-2] not in self._taken)
                self._taken.add(word[:-2])
                self._new[name] = f"?{word}" if is_variable(name) else word

    def apply(self, item: Any) -> Any:
        """A copy of any part of a domain or problem."""
        if isinstance(item, str):
            self.add([item] if is_variable(item) else [])
            return self._new.get(item, item)
        if is_dataclass(item) and not isinstance(item, type):
            named = (each.name for each in fields(item) if each.name not in _KEYWORD_FIELDS)
            return replace(item, **{name: self.apply(getattr(item, name)) for name in named})
        if isinstance(item, dict):
            return {self.apply(key): self.apply(value) for key, value in item.items()}
        if isinstance(item, tuple):
            return getattr(item, "_make", tuple)(map(self.apply, item))
        return item


def _nonsense(name: str, attempt: int) -> str:
    """A word such as "vokib", which grows longer when the short ones run out."""
    digest = hashlib.sha256(f"{name} {attempt}".encode()).digest()
    return "".join(
        letters[byte % len(letters)] for letters, byte in zip(_LETTERS * (1 + attempt // 8), digest, strict=False)
    )
