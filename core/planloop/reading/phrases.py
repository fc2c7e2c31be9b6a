"""A step in the writer's own words: a known verb, and objects whose types and prepositions show their roles.

Every object that the clause names gets a parameter, or there is no step.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from planloop.reading import cues
from planloop.reading.lexicon import ActionForm, Args, Lexicon, WrittenStep
from planloop.reading.tokens import Clause, Tokens
from planloop.reading.words import extend_key, is_han

_MOST_ASSIGNMENTS = 120
_MOST_PARTS = 24
_LONGEST_VERB = 8
_WITHIN_A_STEP = frozenset([",", "、", ":", "(", ")", "[", "=", "-", "–", "—", "->", "→", "|", "and", "while", "for"])
_FUNCTION_WORDS = cues.PADDING | cues.AGENTS | frozenset(cues.PREPOSITIONS) | _WITHIN_A_STEP


class Mention(NamedTuple):
    """An object, with the preposition or label before it. A `fronted` one stands before the verb, as a subject does."""

    object: str
    roles: frozenset[str] = frozenset()
    fronted: bool = False


class _Fit(NamedTuple):
    """How well an action fits a clause: the lower the rank, the better. It has no `args` if one is left open."""

    rank: tuple[int, ...]
    form: ActionForm
    args: Args | None
    reordered: bool
    guessed: bool


def phrase_at(line: Tokens, start: int, fronted: tuple[Mention, ...] = (), it: Args = ()) -> Clause | None:
    """The step whose verb is here: one with no action if nothing fits, and None if there is no verb.

    `it` has the objects that this pronoun may stand for, the likeliest first.
    """
    forms, verb, after = _verb(line, start)
    if not forms or (line.word(after).isdigit() and line.word(after + 1) == ":"):  # "Stack 2:" is a label.
        return None
    ends = _ends(line, after)
    for end in reversed(ends):
        for pronoun in it if it and line.has_pronoun(after, ends[0]) else [None]:
            mentions, words = _mentions_and_words(line, after, end, pronoun)
            fit = _best_fit(line.lexicon, forms, [*fronted, *mentions], [*verb, *words])
            if fit and fit.args is not None and not (pronoun and line.lexicon.misfits(fit.form, fit.args)[0]):
                end = line.past_bracket(start, end)
                step = WrittenStep(fit.form.name, fit.args, line.span(start, end), fit.reordered)
                return Clause(start, end, step, fit.guessed)
    return Clause(start, ends[-1], WrittenStep("", (), line.span(start, ends[-1])))


def _verb(line: Tokens, start: int) -> tuple[list[ActionForm], Args, int]:
    """The actions that the longest verb here may mean, its words, and the place after it."""
    lexicon, first = line.lexicon, line.word(start)
    if is_han(first):
        # A Chinese verb may stand anywhere in its clause. Any of its characters, or one like it, will do.
        _, words = line.names_and_words(start, line.clause_end(start))
        similar = {other for word in words for other in (word, *cues.SIMILAR_VERBS.get(word, ()))}
        return [form for form in lexicon.actions.values() if any(map(is_han, form.verb & similar))], (), start
    first = first if first in lexicon.verbs else lexicon.inflections.get(first, first)
    found: tuple[list[ActionForm], Args, int] = [], (), start
    key, words = "", []
    for place in range(start, min(len(line), start + _LONGEST_VERB)):
        # In "load truck 1", "truck" begins the object's name and is no part of the verb "load-truck".
        if not line.tokens[place].is_word or (found[0] and (name := line.name_at(place)) and name.end > place + 1):
            break
        words.append(line.word(place) if words else first)
        key = extend_key(key, words[-1])
        if forms := lexicon.verbs.get(key):
            is_name = lexicon.action_keys.get(key, ()) == (forms[0].name,) and len(forms) == 1
            found = forms, tuple(forms[0].verb if is_name else words), place + 1
    # An action's own name stands for no other action.
    if not found[1][1:] and first in lexicon.actions:
        return [form for form in found[0] if first in form.words], *found[1:]
    return found


def _ends(line: Tokens, start: int) -> list[int]:
    """Where the step may end: with its clause, or with each further part that only gives objects, as "(on b)" does."""
    ends = [line.clause_end(start)]
    while len(ends) < _MOST_PARTS:
        place = ends[-1]
        if line.word(place) == "(":
            # Brackets may interrupt a step, as in "unstack red (which is clear) from blue".
            close = next((each for each in range(place, place + 20) if line.word(each) == ")"), place)
            place = close if line.word(close + 1) in cues.PREPOSITIONS else place
        while line.word(place) in _WITHIN_A_STEP:
            place += 1
        end = line.clause_end(place)
        names, words = line.names_and_words(place, end)
        only_objects = all(word in _FUNCTION_WORDS or word in line.lexicon.nouns for word in words)
        if not names or line.states_something(end) or not (only_objects or line.word(place) in cues.PREPOSITIONS):
            break
        ends.append(end)
    return ends


def _mentions_and_words(line: Tokens, start: int, end: int, it: str | None) -> tuple[list[Mention], list[str]]:
    """The objects that these tokens name, each with its preposition, and the other words."""
    mentions, words, role = [], [], ""
    place, after_name = start, False
    while place < end:
        word, name = line.word(place), line.name_at(place)
        if name or (it and word in cues.PRONOUNS):
            mentions.append(Mention(name.object if name else str(it), frozenset([role] if role else [])))
            role = ""
        elif word in cues.PREPOSITIONS:
            # Of several in a row the first counts, as in "from on top of".
            is_chained = bool(role) and line.word(place - 1) in cues.PREPOSITIONS
            role = role if is_chained else cues.PREPOSITIONS[word]
            words.append(word)
        elif line.tokens[place].is_word:
            is_label = word in line.lexicon.nouns and (after_name or line.name_at(place + 1))
            words += [] if is_label and word not in line.lexicon.signs else [word]
        place, after_name = name.end if name else place + 1, name is not None
    return mentions, words


def _best_fit(lexicon: Lexicon, forms: list[ActionForm], mentions: list[Mention], words: list[str]) -> _Fit | None:
    """The one action that fits best, if there is one. The first of the `words` is the verb."""
    telling = {word for form in forms for word in form.verb if word in words[1:] and word not in cues.PREPOSITIONS}
    fits = [fit for form in forms if (fit := _fit(lexicon, form, mentions, words, telling))]
    fits.sort(key=lambda fit: fit.rank)
    return None if not fits or (fits[1:] and fits[1].rank == fits[0].rank) else fits[0]


def _fit(
    lexicon: Lexicon, form: ActionForm, mentions: list[Mention], words: list[str], telling: set[str]
) -> _Fit | None:
    """The `telling` words are part of some action's verb, as "rock" is of "sample-rock" and not of "sample-soil"."""
    # A Chinese verb may pair two characters of one sense, as 叠放 does.
    similar = {other for word in form.verb if is_han(word) for other in cues.SIMILAR_VERBS.get(word, ())}
    foreign = telling - form.words - (similar if form.verb & telling else set())
    omitted, missing = form.arity - len(mentions), form.verb - {*words}
    unknown = {*words} - form.words - _FUNCTION_WORDS - {*words[:1]}
    is_opposite = any(cues.OPPOSITES.get(word) in {*words} - form.words for word in missing)
    is_elsewhere = any(each.roles & {"under", "near"} - form.words for each in mentions)  # "Under B" is not "on B".
    # An argument is filled in only where no word is left that might have named it.
    if omitted < 0 or (omitted and unknown) or foreign - lexicon.nouns or is_opposite or is_elsewhere:
        return None
    ways = _assignments(form, mentions)
    # Objects of the wrong types are taken in the template's order, for the validator to point out.
    slots = min(ways, key=lambda way: (len(_odd(form, mentions, way)), len(_swaps(form, way))), default=form.order)
    odd = _odd(form, mentions, slots)
    after_verb = [slot for each, slot in zip(mentions, slots, strict=False) if not each.fronted]
    unmarked = [slot for each, slot in zip(mentions, slots, strict=False) if not each.fronted and not each.roles]
    reordered = bool(_swaps(form, after_verb))
    # It is a guess if only their types put two objects in order, or if a preposition speaks against the choice.
    guessed = bool(_swaps(form, unmarked)) or any(_has_another_place(form, each, reordered) for each in odd)
    is_synonym = form.words.isdisjoint(words[:1]) and not any(map(is_han, form.verb))
    if (not ways and (omitted or odd)) or (is_synonym and (guessed or not ways)):
        return None
    args = lexicon.completed(form, {slot: each.object for slot, each in zip(slots, mentions, strict=True)})
    wrong, false_links = (0, 0) if args is None else lexicon.misfits(form, args)
    # A word that the task lacks may have been meant in place of a missing part of the verb.
    lacks_verb = missing - lexicon.nouns - {*cues.PREPOSITIONS}
    guessed |= bool(lacks_verb and unknown - lexicon.fact_words - lexicon.nouns)
    return _Fit((len(foreign), wrong, omitted, len(odd), len(missing), false_links), form, args, reordered, guessed)


def _assignments(form: ActionForm, mentions: list[Mention]) -> list[tuple[int, ...]]:
    """The ways to give each object a parameter that allows it, those nearest to the template's order first."""
    ways: list[tuple[int, ...]] = [()]
    for mention in mentions:
        allowed = [slot for slot in form.order if mention.object in form.allowed[slot]]
        ways = [(*way, slot) for way in ways for slot in allowed if slot not in way][:_MOST_ASSIGNMENTS]
    return ways


def _odd(form: ActionForm, mentions: list[Mention], slots: Sequence[int]) -> list[Mention]:
    """The objects whose preposition does not suit the parameter that they are given."""
    pairs = zip(mentions, slots, strict=False)
    return [each for each, slot in pairs if each.roles and each.roles.isdisjoint(form.roles[slot])]


def _has_another_place(form: ActionForm, mention: Mention, reordered: bool) -> bool:
    fits_several = sum(mention.object in allowed for allowed in form.allowed) > 1
    return fits_several or (reordered and any(mention.roles & roles for roles in form.roles))


def _swaps(form: ActionForm, slots: Sequence[int]) -> list[tuple[int, int]]:
    """The pairs of parameters that are out of the template's order."""
    return [(a, b) for a, b in combinations(slots, 2) if form.order.index(a) > form.order.index(b)]
