"""Has a model draft a phrasebook: the request, and the TOML out of its reply."""

import re
from collections.abc import Mapping

from planloop.language.wording import wording_of
from planloop.models import Message
from planloop.parsing import domain_text, phrasebook_text
from planloop.planning.expressions import TOTAL_COST
from planloop.planning.task import Phrasebook, Task

_INSTRUCTIONS = """\
You write phrasebooks that turn a PDDL domain into plain {language}. A phrasebook is TOML. In a phrase, {0} stands for \
the first parameter, {1} for the second, and so on.

- Keep every key, and change only the phrases.
- Use every parameter's placeholder in its phrase.
- A predicate is a statement in the present tense, such as "{0} is on top of {1}". The one who acts is "I".
- An action is an order that fits after "I can", such as "put {0} into {1}". No two actions may read alike.
- A type is a singular noun. A function is a noun phrase, such as "the distance from {0} to {1}".
- Start in lower case, and end without a full stop.

Answer with the TOML alone."""

_IN_CHINESE = """
Write the phrases in Chinese, and keep the line language = "zh". Build each predicate on one of 是, 在 and 有, such as \
"{0}在{1}上", so that it can be denied. An action fits after 我可以, such as "把{0}放进{1}"."""

_TABLE = re.compile(r"\s*\[\s*(objects|predicates|actions|types|functions)\s*\]\s*(#.*)?", re.IGNORECASE)
_ENTRY = re.compile(r"""\s*("[^"]*"|'[^']*'|[^\s="']+)\s*=\s*["'“‘].*""")


def phrasebook_in_force(task: Task) -> Phrasebook:
    """The task's phrasebook with derived wording filled in. Objects that go by their own names are left out."""
    vocabulary = wording_of(task).vocabulary
    renamed: Mapping[str, str] = {n: words for n, words in vocabulary.objects.items() if n in task.phrases.objects}
    return Phrasebook(
        objects=renamed,
        predicates=dict(vocabulary.predicates),
        actions=dict(vocabulary.actions),
        types={name: vocabulary.kinds.of_type(name) for name in (*task.domain.types, *task.phrases.types)},
        functions={name: phrase for name, phrase in vocabulary.functions.items() if name != TOTAL_COST},
        language=task.phrases.language,
    )


def draft_request(task: Task) -> tuple[Message, ...]:
    """The model improves the wording in force, which gives a small one the keys and the format."""
    name = "Chinese" if task.phrases.language == "zh" else "English"
    instructions = _INSTRUCTIONS.replace("{language}", name) + (_IN_CHINESE if name == "Chinese" else "")
    request = (
        f"The domain:\n\n{domain_text(task.domain).strip()}\n\n"
        f"Rewrite this rough phrasebook in natural {name}:\n\n{phrasebook_text(phrasebook_in_force(task)).strip()}"
    )
    return Message("system", instructions), Message("user", request)


def read_draft(task: Task, answer: str) -> str:
    """The tables and entries in a reply, without the talk around them. A later entry replaces an earlier one.

    A reply with no entries comes back whole, so that the user sees it and `check_phrasebook` says what is wrong.
    """
    tables: dict[str, dict[str, str]] = {}
    table = None
    for line in answer.rpartition("</think>")[2].splitlines():
        if heading := _TABLE.fullmatch(line):
            table = heading[1].lower()
        elif entry := _ENTRY.fullmatch(line):
            key = entry[1].strip("\"'").lower()
            if home := table or _table_of(task, key):
                tables.setdefault(home, {})[key] = line.strip().removesuffix(",")
    text = "\n\n".join("\n".join([f"[{name}]", *entries.values()]) for name, entries in tables.items())
    setting = phrasebook_text(Phrasebook(language=task.phrases.language))
    return f"{setting}\n{text}\n".lstrip() if text else answer.strip()


def _table_of(task: Task, key: str) -> str | None:
    domain = task.domain
    homes = {"predicates": domain.predicates, "actions": domain.actions, "types": domain.types, "objects": task.objects}
    return next((table for table, names in homes.items() if key in names), None)
