"""An English clause for a predicate, and a noun phrase for a function, where the name leaves no doubt of its sense.

Each function gives None where none of its patterns is sure to be right.
"""

from collections.abc import Sequence

from planloop.language.deriving import lexicon
from planloop.language.deriving.kinds import Argument
from planloop.language.deriving.lexicon import is_adjective, words_of
from planloop.language.english import listing, negated, with_article
from planloop.structure import Structure

_WHERE = ("at", "in", "on", "inside", "under", "behind", "near")


def predicate_clause(name: str, arguments: Sequence[Argument], structure: Structure) -> str | None:
    words = [*words_of(name)]
    if words[0] == "is" and words[1:]:
        del words[0]
        if len(arguments) == len(words) == 1 and words[0] in lexicon.NOUNS:
            return f"{{0}} is {indefinite(words[0])}"
    if len(words) == 2 and words[1] == "at":
        words.reverse()  # "robot-at" means the same as "at-robot".
    is_denied = words[0] == "not" and bool(words[1:])
    if is_denied:
        del words[0]
    match arguments:
        case []:
            clause = _about_nothing(words)
        case [only]:
            clause = _about_one(words, only)
        case [first, second]:
            clause = None if _runs_backwards(name, arguments, structure) else _about_two(words, first, second)
        case _:
            clause = None
    return negated(clause) if clause and is_denied else clause


def function_phrase(name: str, arguments: Sequence[Argument]) -> str | None:
    """Such as "the fuel of {0}" or "the road length from {0} to {1}"."""
    words = [*words_of(name)]
    if words[0] in lexicon.PREPOSITIONS | {"can", "has", "have", "is"} or (is_adjective(words[0]) and not words[1:]):
        return None
    match arguments:
        case []:
            return f"the {' '.join(words)}"
        case [only] if not is_adjective(words[-1]):
            return _attribute(words, only)
        case [first, second] if first.is_place and second.is_place and first.noun == second.noun:
            if "to" not in words_of(first.variable):
                return f"the {' '.join(words)} from {{0}} to {{1}}"
    return f"the {' '.join(words)} for {listing(each.labelled for each in arguments)}"


def indefinite(noun: str) -> str:
    """The noun with "a" or "an", unless it takes none, as "fuel" and "chips" do."""
    last = noun.split()[-1]
    return noun if last in lexicon.UNCOUNTED_NOUNS - {"place", "board"} or _is_plural(last) else with_article(noun)


def _about_nothing(words: list[str]) -> str | None:
    match words:
        case ["busy" | "done" | "idle" | "ready" as state]:
            return f"I am {state}"
        case ["has" | "have", noun] if not is_adjective(noun):
            return f"I have {indefinite(noun)}"
        case [noun, state] if _is_state(state) and _may_be_noun(noun):
            owner = "my" if noun in lexicon.BODY_PARTS else "the"
            return f"{owner} {noun} {'are' if _is_plural(noun) else 'is'} {state}"
    return None


def _about_one(words: list[str], only: Argument) -> str | None:
    match words:
        case ["holding" | "carrying" as verb] if not only.is_agent:
            return f"I am {verb} {{0}}"
        case [state] if is_adjective(state) or state in ("on", "off"):
            return f"{{0}} is {state}"
        case [noun, state] if _is_state(state) and only.is_named_by(noun):
            return f"{only.labelled} is {state}"
        case ["at"] if only.is_place:
            return "I am at {0}"
        case ["at", agent] if agent in lexicon.AGENTS and not only.is_named_by(agent):
            return f"{agent if agent == 'robby' else f'the {agent}'} is at {{0}}"
        case [where, noun] if where in _WHERE and noun in lexicon.NOUNS and not only.is_named_by(noun):
            return f"{{0}} is {where} {noun if noun in lexicon.UNCOUNTED_NOUNS else f'the {noun}'}"
        case ["has", noun] if not is_adjective(noun) and not only.is_named_by(noun):
            return f"{{0}} has {indefinite(noun)}"
        case ["have", noun] if not (is_adjective(noun) or only.is_agent or only.is_named_by(noun)):
            return f"I have {indefinite(noun)} for {{0}}"
        case ["have"] | ["has"] if not only.is_agent:
            return "I have {0}"
    return None


def _about_two(words: list[str], first: Argument, second: Argument) -> str | None:
    match words:
        case [where] if where in _WHERE:
            return f"{{0}} is {where} {{1}}"
        case [where, noun] if where in _WHERE and second.is_named_by(noun):
            return f"{{0}} is {where} {second.labelled}"
        case [where, noun] if where in _WHERE and first.is_named_by(noun):
            return f"{first.labelled} is {where} {{1}}"
        case [verb] if verb in lexicon.RELATING_VERBS:
            return f"{{0}} {'is ' if verb.endswith('ing') else ''}{verb} {{1}}"
        case [adjective] | [adjective, "to"] if adjective in lexicon.JOINED:
            return f"{{0}} is {adjective} to {{1}}"
        case [state] if state.endswith("ed") and is_adjective(state) and first.noun != second.noun:
            return f"{{0}} is {state} {'at {1}' if second.is_place else f'for {second.labelled}'}"
        case ["part", "of"] | ["next", "to"]:
            return f"{{0}} is {' '.join(words)} {{1}}"
        case [way] if way in lexicon.CONNECTIONS and first.noun == second.noun:
            return f"there is {with_article(way)} from {{0}} to {{1}}"
        case [*_, noun] if noun in lexicon.ATTRIBUTES and _are_owner_and_value(words, first, second):
            return f"{_attribute(words, first)} is {{1}}"
    return None


def _runs_backwards(name: str, arguments: Sequence[Argument], structure: Structure) -> bool:
    """Whether a relation's subject may be its second argument, as in `(at ?place ?ball)` or `(road ?to ?from)`.

    The names of its variables can show that, and so can the direction in which actions move things along it.
    """
    first, second = arguments
    if "to" in words_of(first.variable) or "from" in words_of(second.variable):
        return True
    if not lexicon.RELATING_VERBS.isdisjoint(words_of(name)):
        return second.is_agent and not first.is_agent
    is_backwards = set()
    for schema in structure.parts:
        for move in schema.moves:
            if move.added.predicate == name and first.noun != second.noun:
                is_backwards.add(move.place == 0)
            ends = {move.origin, move.target}
            needed = (atom for atom in structure.static_needs(schema) if atom.predicate == name)
            is_backwards.update(atom.args[0] == move.target for atom in needed if {*atom.args} == ends)
    is_where = not {"at", "in", "on"}.isdisjoint(words_of(name))
    return is_backwards == {True} or (is_where and first.is_place and second.is_agent)


def _are_owner_and_value(words: list[str], first: Argument, second: Argument) -> bool:
    """As in `(fuel-level ?truck ?level)`, but not `(colour ?colour ?ball)` or `(same-size ?a ?b)`."""
    is_noun = all(word in lexicon.NOUNS or first.is_named_by(word) for word in words)
    return is_noun and first.noun != second.noun and not first.is_named_by(words[-1])


def _attribute(words: list[str], owner: Argument) -> str:
    """Such as "the shape of key {0}", for the name "key-shape"."""
    if words[1:] and owner.is_named_by(words[0]):
        return f"the {' '.join(words[1:])} of {owner.labelled}"
    return f"the {' '.join(words)} of {{0}}"


def _is_state(word: str) -> bool:
    return is_adjective(word) or word in ("on", "off")


def _may_be_noun(word: str) -> bool:
    is_other = word in lexicon.KNOWN or word in ("no", "can", "all") or word.endswith("ly")
    return word in lexicon.NOUNS or (word.isalpha() and not is_other)


def _is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is", "as"))
