"""A step in the writer's own words: a known verb, and objects whose types and prepositions show their roles.

Every object that the clause names gets a parameter, or there is no step.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from planloop.reading import cues
from planloop.reading.lexicon import ActionForm, Args, Lexicon, WrittenStep
from planloop.reading.tokens import Found, Tokens, is_number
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


class _Said(NamedTuple):
    """What a clause holds: its objects, and its other words. `end` is the place after it."""

    mentions: tuple[Mention, ...]
    words: tuple[str, ...]
    end: int


class _Fit(NamedTuple):
    """How well an action fits a clause: the lower the rank, the better. It has no `args` if one is left open."""

    rank: tuple[int, ...]
    form: ActionForm
    args: Args | None
    reordered: bool
    guessed: bool


def phrase_at(line: Tokens, start: int, fronted: tuple[Mention, ...] = (), it: Args = ()) -> Found | None:
    """The step whose verb is here: one with no action if nothing fits, and None if there is no verb.

    `it` has the objects that this pronoun may stand for, the likeliest first.
    """
    forms, verb, after = _chinese_verb(line, start) if is_han(line.word(start)) else _verb(line, start)
    if not forms or (line.word(after).isdigit() and line.word(after + 1) == ":"):  # "Stack 2:" is a label.
        return None
    ends = _ends(line, after)
    has_pronoun = any(line.word(place) in cues.PRONOUNS for place in range(after, ends[0]))
    for end in reversed(ends):
        for pronoun in it if has_pronoun and it else [None]:
            said = _said(line, after, end, pronoun)
            said = _Said(fronted + said.mentions, verb + said.words, end)
            best = _best_fit(line.lexicon, forms, said)
            if best and best.args is not None and not (pronoun and line.lexicon.misfits(best.form, best.args)[0]):
                return _found(line, start, said, best, best.args)
    return Found(WrittenStep("", (), line.span(start, ends[-1])), ends[-1])


def _found(line: Tokens, start: int, said: _Said, fit: _Fit, args: Args) -> Found:
    """Accounts for the clause's numbers. In "buy 2 sacks", where the template has "a sack", the number is a count."""
    end = line.past_bracket(start, said.end)
    names, words = line.names_and_words(start, end)
    count, unused = 1, [name for name in names if name not in args and name not in fit.form.verb]
    for word, following in zip(words, [*words[1:], ""], strict=True):
        number = int(word) if word.isdecimal() and len(word) < 4 else cues.CARDINALS.get(word)
        is_count = following and f" a {following.removesuffix('s')} " in f"{fit.form.template} "
        if number and is_count and count == 1 and not line.lexicon.temporal:
            count = number
        elif is_number(word) and word not in fit.form.words and word != fit.form.name:
            unused.append(word)
    step = WrittenStep(fit.form.name, args, line.span(start, end), fit.reordered)
    return Found(step, end, fit.guessed, repeats=count, unused=tuple(unused))


# The verb, and what follows it


def _verb(line: Tokens, start: int) -> tuple[list[ActionForm], Args, int]:
    """The actions that the longest verb here may mean, its words, and the place after it."""
    lexicon, first = line.lexicon, line.word(start)
    first = first if first in lexicon.verbs else lexicon.inflections.get(first, first)
    found: tuple[list[ActionForm], Args, int] = [], (), start
    key = ""
    words: list[str] = []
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


def _chinese_verb(line: Tokens, start: int) -> tuple[list[ActionForm], Args, int]:
    """A Chinese verb may stand anywhere in its clause. Any of its characters, or one like it, will do."""
    _, words = line.names_and_words(start, line.clause_end(start))
    similar = {other for word in words for other in (word, *cues.SIMILAR_VERBS.get(word, ()))}
    forms = [form for form in line.lexicon.actions.values() if any(map(is_han, form.verb & similar))]
    return forms, (), start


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


def _said(line: Tokens, start: int, end: int, it: str | None) -> _Said:
    mentions, words, role = [], [], ""
    place, after_name = start, False
    while place < end:
        word, name = line.word(place), line.name_at(place)
        if name or (it and word in cues.PRONOUNS):
            mentions.append(Mention(name.object if name else str(it), frozenset([role] if role else [])))
            role = ""
        elif line.word(place + 1) == "=":
            role = cues.PREPOSITIONS.get(word, word)
        elif word in cues.PREPOSITIONS:
            # The first of several counts ("from on top of"), unless another noun lies between.
            is_chained = bool(role) and line.word(place - 1) in cues.PREPOSITIONS
            role = role if is_chained else cues.PREPOSITIONS[word]
            words.append(word)
        elif line.tokens[place].is_word:
            is_label = word in line.lexicon.nouns and (after_name or line.name_at(place + 1))
            words += [] if is_label and word not in line.lexicon.signs else [word]
        place, after_name = name.end if name else place + 1, name is not None
    return _Said(tuple(mentions), tuple(words), end)


# Which action, with which arguments, those objects fit


def _best_fit(lexicon: Lexicon, forms: Sequence[ActionForm], said: _Said) -> _Fit | None:
    """The one action that fits best, if there is one."""
    telling = {word for form in forms for word in form.verb if word in said.words[1:] and word not in cues.PREPOSITIONS}
    fits = sorted(filter(None, (_fit(lexicon, form, said, telling) for form in forms)), key=lambda fit: fit.rank)
    return None if not fits or (fits[1:] and fits[1].rank == fits[0].rank) else fits[0]


def _fit(lexicon: Lexicon, form: ActionForm, said: _Said, telling: set[str]) -> _Fit | None:
    """`telling` are the clause's words that belong to the verb of some action, as "rock" does to "sample-rock"."""
    words, mentions = {*said.words}, said.mentions
    omitted, missing, foreign = form.arity - len(mentions), form.verb - words, telling - form.words
    unknown = words - form.words - _FUNCTION_WORDS - {*said.words[:1]}
    is_opposite = any(cues.OPPOSITES.get(word) in words - form.words for word in missing)
    # An argument is filled in only where no word is left that might have named it.
    if omitted < 0 or (omitted and unknown) or foreign - lexicon.nouns or is_opposite:
        return None
    if any(each.roles & {"under", "near"} - form.words for each in mentions):
        return None  # "Stack a under b" is not "stack a on b".
    ways = sorted(
        (_disorder(form, mentions, slots), slots) for slots in islice(_ways(form, mentions), _MOST_ASSIGNMENTS)
    )
    is_borrowed = not any(word in form.words for word in said.words[:1]) and not any(map(is_han, form.verb))
    # Objects of the wrong types are taken in the template's order, if the words agree with that.
    if not ways and (omitted or is_borrowed or _disorder(form, mentions, form.order)[0]):
        return None
    (odd, _), slots = ways[0] if ways else ((0, 0), form.order)
    args = lexicon.completed(form, {slot: each.object for slot, each in zip(slots, mentions, strict=True)})
    unsure = bool(ways) and _is_unsure(form, mentions, slots, tied=len(ways) > 1 and ways[1][0][0] == odd)
    if unsure and is_borrowed:
        return None
    wrong, false_links = (0, 0) if args is None else lexicon.misfits(form, args)
    strange = {word for word in unknown - lexicon.fact_words - lexicon.nouns if not is_number(word)}
    lacks_verb = bool(missing - lexicon.nouns - {*cues.PREPOSITIONS}) and (len(form.verb) > 1 or is_borrowed)
    rank = (len(foreign), wrong, omitted, odd, len(missing), false_links)
    return _Fit(rank, form, args, bool(_swapped(form, mentions, slots)), unsure or (lacks_verb and bool(strange)))


def _ways(form: ActionForm, mentions: Sequence[Mention]) -> Iterator[tuple[int, ...]]:
    """Each way to give every object a parameter that allows it, those nearest to the template's order first."""
    waiting: list[tuple[int, ...]] = [()]
    for _ in range(20 * _MOST_ASSIGNMENTS):
        if not waiting:
            return
        taken = waiting.pop()
        if len(taken) == len(mentions):
            yield taken
        else:
            name = mentions[len(taken)].object
            free = [slot for slot in form.order if slot not in taken and name in form.allowed[slot]]
            waiting.extend((*taken, slot) for slot in reversed(free))


def _disorder(form: ActionForm, mentions: Sequence[Mention], slots: tuple[int, ...]) -> tuple[int, int]:
    """How many prepositions do not suit their parameters, and how many pairs are out of the template's order."""
    odd = sum(_is_odd(form, each, slot) for each, slot in zip(mentions, slots, strict=True))
    return odd, sum(form.order.index(left) > form.order.index(right) for left, right in combinations(slots, 2))


def _is_odd(form: ActionForm, mention: Mention, slot: int) -> bool:
    return bool(mention.roles) and mention.roles.isdisjoint(form.roles[slot])


def _swapped(form: ActionForm, mentions: Sequence[Mention], slots: tuple[int, ...]) -> list[tuple[Mention, Mention]]:
    """The pairs after the verb that are out of the template's order."""
    placed = [(each, form.order.index(slot)) for each, slot in zip(mentions, slots, strict=True) if not each.fronted]
    return [(left, right) for (left, first), (right, second) in combinations(placed, 2) if first > second]


def _is_unsure(form: ActionForm, mentions: Sequence[Mention], slots: tuple[int, ...], *, tied: bool) -> bool:
    """Whether the words leave open which object is which, or say otherwise than the types do.

    `tied` says that the prepositions would allow another way as well.
    """
    swapped = _swapped(form, mentions, slots)
    if any(not left.roles and not right.roles for left, right in swapped):
        return True
    for mention, slot in zip(mentions, slots, strict=True):
        is_open = sum(mention.object in allowed for allowed in form.allowed) > 1
        is_moved = any(mention in pair for pair in swapped)
        suits_another = any(mention.roles & roles for roles in form.roles)
        if _is_odd(form, mention, slot) and (is_open or (is_moved and suits_another)):
            return True
        if is_open and tied and not mention.roles and is_moved:
            return True
    return False
