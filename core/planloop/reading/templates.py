"""A step in the very words of its template, with or without the type nouns and articles."""

from collections.abc import Iterator
from itertools import islice, product
from typing import TypeAlias

from planloop.reading import cues
from planloop.reading.lexicon import ANY_OBJECT, Args, Lexicon, Template, TemplateTree, WrittenStep
from planloop.reading.tokens import Clause, Tokens

_FILLERS = cues.ARTICLES | cues.APPENDERS
_MOST_TRIES = 2000
"""Phrases of objects that overlap could be split in any number of ways."""


_Match: TypeAlias = tuple[TemplateTree, int, tuple[Args, ...], int]
"""The way so far: a branch, the next token's place, the objects that each slot may mean, and the words skipped."""


def template_at(line: Tokens, start: int) -> Clause | None:
    """The step that begins here and ends a clause. If two fit equally, it is one with no action.

    The longest match counts; then the one with the fewest words skipped, the prompt's very words, and fitting objects.
    """
    lexicon = line.lexicon
    if line.word(start) not in lexicon.templates.following and ANY_OBJECT not in lexicon.templates.following:
        return None
    readings = {
        ((-end, skipped, not template.exact), template.form, args)
        for branch, end, choices, skipped in _matches(line, start)
        for template in branch.ending
        for names in islice(product(*choices), _MOST_TRIES)
        if (args := _arguments(lexicon, template, names)) is not None
    }
    ranked = sorted((rank, lexicon.misfits(form, args), form.name, args) for rank, form, args in readings)
    if not ranked:
        return None
    (end, skipped, _), (wrong_types, _), action, args = ranked[0]
    if skipped and wrong_types:
        return None  # The nouns may label the objects in another order, which a loose reading can tell.
    end = line.past_bracket(start, -end)
    is_tied = len(ranked) > 1 and ranked[1][:2] == ranked[0][:2] and all(name in lexicon.objects for name in args)
    return Clause(start, end, WrittenStep("" if is_tied else action, () if is_tied else args, line.span(start, end)))


def _matches(line: Tokens, start: int) -> Iterator[_Match]:
    tokens = line.tokens
    waiting: list[_Match] = [(line.lexicon.templates, start, (), 0)]
    for _ in range(_MOST_TRIES):
        if not waiting:
            return
        branch, place, choices, skipped = match = waiting.pop()
        if branch.ending and place > start and tokens[place - 1].is_word and line.break_at(place):
            yield match
        if place == len(tokens):
            continue
        word, following = tokens[place].text, branch.following
        if not tokens[place].is_word:
            waiting += [(branch, place + 1, choices, skipped)] if following and place > start else []
            continue
        if word in following:
            waiting.append((following[word], place + 1, choices, skipped))
        if ANY_OBJECT in following:
            for end, names in _objects_at(line, place).items():
                waiting.append((following[ANY_OBJECT], end, (*choices, names), skipped))
        # A word that names an object is never skipped, even if it is also a noun or an article.
        if place > start and (word in _FILLERS or word in line.lexicon.nouns) and not line.name_at(place):
            waiting.append((branch, place + 1, choices, skipped + 1))


def _objects_at(line: Tokens, start: int) -> dict[int, Args]:
    """The objects whose names begin here, by the place after the name. The prompt's words for them count first."""
    found: dict[int, Args] = {}
    words: Args = ()
    for place in range(start, len(line.tokens)):
        if line.tokens[place].is_word:
            words += (line.tokens[place].text,)
            if (names := line.lexicon.exact.get(words)) is None:
                break
            found |= {place + 1: names} if names else {}
    if name := line.name_at(start):
        return {name.end: (name.object,)} | found
    # A name that the task lacks, such as "truck9", stays for the validator to point out.
    word = line.word(start)
    return found or ({start + 1: (word,)} if word[0].isalpha() and word[-1].isdigit() else {})


def _arguments(lexicon: Lexicon, template: Template, names: Args) -> Args | None:
    """None if a slot that comes twice is given two objects, or one that is left out could be several."""
    given = dict(zip(template.slots, names, strict=True))
    agree = len(given) == len(names) or tuple(given[slot] for slot in template.slots) == names
    return lexicon.completed(template.form, given) if agree else None
