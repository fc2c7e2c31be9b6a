"""The text around a task, with named placeholders for its sections."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

from planloop.errors import InputError
from planloop.language.english import listing
from planloop.language.languages import language_of

DEFAULT_TEMPLATE = language_of("en").say("prompt.template")

PLACEHOLDERS = ("domain", "objects", "initial_state", "goal", "example", "answer_format")
"""If a template leaves them out, the objects come just before the initial state, and the last two at its end."""

_REQUIRED = ("domain", "initial_state", "goal")
_APPENDED = ("example", "answer_format")
_PLACEHOLDER = re.compile(r"\{\{(\w[\w -]*)\}\}|\{ ?([^\W\d][\w-]*(?: \w+)?) ?\}")


def fill_template(template: str, sections: Mapping[str, str]) -> str:
    """`{{name}}` gives a literal `{name}`, and other braces are plain text. Sections are not searched again."""
    template = template.removeprefix("\ufeff").replace("\r\n", "\n")
    used = _checked_names(template)
    values = dict(sections)
    if "objects" not in used:
        values["initial_state"] = f"{sections['objects']}\n\n{sections['initial_state']}"
    template = "\n\n".join([template.rstrip(), *(_braced(name) for name in _APPENDED if name not in used)])
    if not values["example"]:
        template = re.sub(r"^\{example\}\n+", "", template, flags=re.MULTILINE)
    return _PLACEHOLDER.sub(lambda found: values[found[2]] if found[2] else f"{{{found[1]}}}", template).strip()


def _checked_names(template: str) -> set[str]:
    used = set()
    for found in _PLACEHOLDER.finditer(template):
        if (name := found[2]) is None:
            continue
        if name not in PLACEHOLDERS:
            line = template.count("\n", 0, found.start()) + 1
            near = get_close_matches(name.lower(), PLACEHOLDERS, n=1, cutoff=0.45)
            advice = f"Did you mean {{{near[0]}}}?" if near else f"Use {listing(map(_braced, PLACEHOLDERS), 'or')}."
            raise InputError(
                f"Line {line} of the template has the unknown placeholder {found[0]}. {advice} "
                f"For the text itself, write {_braced(_braced(name))}."
            )
        used.add(name)
    if missing := [_braced(name) for name in _REQUIRED if name not in used]:
        raise InputError(f"The template lacks {listing(missing)}, so the model would not see the whole task.")
    return used


def _braced(name: str) -> str:
    return f"{{{name}}}"
