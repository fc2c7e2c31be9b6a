"""Small rules of written English: phrases with numbered slots, lists, inflection and the opposite of a clause."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

SLOT = re.compile(r"\{(\d{1,4})\}")
_IRREGULAR_PLURALS = {"person": "people", "child": "children", "af": "aves", "lf": "lves", "ife": "ives"}


def fill(phrase: str, values: Sequence[str]) -> str:
    """The phrase with `{0}`, `{1}`, … replaced. All other text, a slot without a value included, stays as it is."""
    return SLOT.sub(lambda slot: values[int(slot[1])] if int(slot[1]) < len(values) else slot[0], phrase)


def slots_in(phrase: str) -> set[int]:
    return {int(number) for number in SLOT.findall(phrase)}


def slot(position: int) -> str:
    return f"{{{position}}}"


def listing(items: Iterable[str], joiner: str = "and") -> str:
    """Joins as in "a, b and c". Items that are lists themselves are kept apart by stronger punctuation."""
    parts = list(items)
    if len(parts) < 2:
        return "".join(parts)
    outsides = [_outside_brackets(part) for part in parts]
    if any(", " in part for part in outsides):
        return f"{'; '.join(parts[:-1])}; {joiner} {parts[-1]}"
    last_comma = "," if any(" and " in part or " or " in part for part in outsides) else ""
    return f"{', '.join(parts[:-1])}{last_comma} {joiner} {parts[-1]}"


def _outside_brackets(text: str) -> str:
    start, end = text.find("("), text.rfind(")")
    return text[:start] + text[end:] if 0 <= start < end else text


def capped(items: Sequence[str], limit: int) -> list[str]:
    """At most `limit` of the items, and then how many were left out."""
    return list(items) if len(items) <= limit else [*items[:limit], f"{len(items) - limit} more"]


def on_one_line(text: str, limit: int) -> str:
    """The text without its line breaks, and cut off after `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[:limit]}…"


def sentence(text: str) -> str:
    """With a capital and a full stop. A first word that looks like an identifier keeps its case."""
    if re.match(r"[^\W\d_]+(?:'s)?(?:[ ,:]|$)", text):
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else f"{text}."


def with_article(noun: str) -> str:
    vowel_sound = re.match(r"[aeio]|u(?!ni|s[aeu]|ti)|hour|[fhlmnrsx](?![a-z])", noun.lower())
    return f"{'an' if vowel_sound else 'a'} {noun}"


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    if re.search(r"(ss|us|x|z|ch|sh)$", head):
        head += "es"
    elif re.search(r"[^aeiou]y$", head):
        head = head[:-1] + "ies"
    elif irregular := next((ending for ending in _IRREGULAR_PLURALS if head.endswith(ending)), None):
        head = head.removesuffix(irregular) + _IRREGULAR_PLURALS[irregular]
    elif not head.endswith(("s", "craft")):
        head += "s"
    return head + of + rest


def number(value: float) -> str:
    return f"{round(value, 9) or 0:.9f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun if count == 1 else plural(noun)}"


def base_form(verb: str) -> str:
    """The verb without its third-person ending."""
    if re.search(r"..[^aeiou]ies$|^(fl|tr|dr|cr|fr)ies$", verb):
        return verb[:-3] + "y"
    return verb[:-2] if re.search(r"(ss|x|zz|ch|sh|o)es$", verb) else verb.removesuffix("s")


_AUXILIARY = r"is|are|am|was|were|can|will"
_SUBJECT = r"(?:(?:the |my )?[\w-]+ )?\{\d+\}|(?:the|my) [\w-]+"
_SCOPED = re.compile(
    r"\b(that|which|who|what|where|when|while|if|unless|because|but|or|every\w*|each|all|both|some\w*|any\w*|only|"
    r"exactly|least|most|never|always|still|already|also|neither|must)\b(?!-)|n't|;|(?<!\}),|(?<!\}) and | and (?!\{)"
)
"""Words that would take a "not" under their own scope, or join a second clause that it would miss."""
_NEGATIVE = re.compile(r"(?<![\w-])(not|no|cannot|nothing|nobody|none)(?![\w-])")

_UNDO_NEGATIVE = (
    (rf"\b({_AUXILIARY}) not\b", r"\1"),
    (r"\bcannot\b", "can"),
    (r"\bdoes not have\b", "has"),
    (r"\b(does|do|has|have) not\b", r"\1"),
    (r"^nothing\b", "something"),
    (r"\b(there is|there are|has|have) no\b(?! (?:longer|more))", r"\1 some"),
)


@lru_cache(maxsize=4096)
def negated(clause: str, ended: bool = False) -> str:
    """The clause denied with "not", or with "no longer" for what has just `ended`.

    Where no rule is sure to be right, the clause is denied as a whole.
    """
    adverb = "no longer" if ended else "not"
    if match := re.fullmatch(r"(the relation \S+) holds( .*)", clause):
        return f"{match[1]} {'no longer holds' if ended else 'does not hold'}{match[2]}"
    denial = None
    if not _SCOPED.search(clause):
        negatives = len(_NEGATIVE.findall(clause))
        denial = _affirmed(clause) if negatives == 1 else None if negatives else _denied(clause, adverb)
    return denial or denied_whole(clause, ended)


def denied_whole(clause: str, ended: bool = False) -> str:
    return f"it is {'no longer' if ended else 'not'} true that {clause}"


def _affirmed(clause: str) -> str | None:
    """Takes the one negative word out: "{0} is not ready" gives "{0} is ready"."""
    for pattern, replacement in _UNDO_NEGATIVE:
        if re.search(pattern, clause):
            return re.sub(pattern, replacement, clause, count=1)
    return None


def _denied(clause: str, adverb: str) -> str | None:
    """The forms, in order: "there is a key", "a road leads", "{0} is clear", "I hold {0}" and "{0} contains {1}"."""
    plain = adverb == "not"
    if match := re.match(r"there (is|are) (an? )?", clause):
        if not match[2] and not re.match(r"[a-z]+s\b", clause[match.end() :]):
            return None
        denial = "no" if plain else f"{adverb} {(match[2] or 'any').strip()}"
        return f"there {match[1]} {denial} {clause[match.end() :]}"
    if match := re.match(r"an? ", clause):
        return f"no {clause[match.end() :]}{'' if plain else ' any more'}"
    if match := re.search(rf"(?<![\w-])({_AUXILIARY}|ha(?:s|ve)(?= (?:been|\w+ed)\b))(?= )", clause):
        if not plain and match[1] in ("has", "have"):
            return None
        denial = "cannot" if plain and match[1] == "can" else f"{match[1]} {adverb}"
        return clause[: match.start()] + denial + clause[match.end() :]
    if match := re.fullmatch(r"I (\w+)(.*)", clause):
        return f"I {'do not' if plain else adverb} {match[1]}{match[2]}"
    if match := re.fullmatch(rf"({_SUBJECT}) ([a-z]+[^su']s|has)((?: .*)?)", clause):
        subject, verb, rest = match.groups()
        if verb not in ("towards", "this", "plus"):
            root = "have" if verb == "has" else base_form(verb)
            return f"{subject} does not {root}{rest}" if plain else f"{subject} {adverb} {verb}{rest}"
    return None
