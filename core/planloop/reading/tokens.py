"""The tokens of one line, with the objects that they name and the places at which its clauses end."""

from typing import NamedTuple

from planloop.reading import cues
from planloop.reading.lexicon import KEY_START, Lexicon, WrittenStep
from planloop.reading.words import cue_at, extend_key, is_han, key_of, tokenize

_FUNCTION_WORDS = frozenset(cues.PREPOSITIONS) | cues.BREAKS | {"up", "down", "the"}
_PLAIN_WORDS = _FUNCTION_WORDS | cues.PADDING | cues.LEAD_INS | cues.REMARK_OPENERS
_MAY_BREAK = cues.BREAKS | {"to", "in"}
_MARGIN = 24
_LONGEST_CLAUSE = 100


class Name(NamedTuple):
    """An object, and the place of the token after its name."""

    object: str
    end: int


class Found(NamedTuple):
    """A step, and the place of the token after it. It is `guessed` if its words could also mean another."""

    step: WrittenStep
    end: int
    guessed: bool = False
    in_code: bool = False
    repeats: int = 1
    unused: tuple[str, ...] = ()
    """The names and numbers within it that it does not use."""


class Tokens:
    """A place counts tokens, and a span counts the characters of `text`."""

    def __init__(self, lexicon: Lexicon, text: str) -> None:
        self.lexicon, self.text, self.tokens = lexicon, text, tokenize(text)
        self._words = [token.text for token in self.tokens] + [""] * _MARGIN
        self._names: dict[int, Name | None] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def word(self, place: int) -> str:
        """It is "" a little before the start, and a little past the end."""
        return self._words[place]

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.tokens[start].start, self.tokens[end - 1].end

    def past_bracket(self, start: int, end: int) -> int:
        """The end of a step, after the bracket that closes one within it."""
        words = self._words[start:end]
        return end + (self._words[end] == ")" and words.count("(") > words.count(")"))

    def may_begin_step(self, place: int) -> bool:
        """A quick test: a verb or a bracket stands here, or a template may begin with anything."""
        word, lexicon = self._words[place], self.lexicon
        is_code = word in "([" or self._words[place + 1] == "(" or self._words[place + 3] == "("
        is_verb = extend_key("", word) in lexicon.signs or word in lexicon.templates.following
        return is_code or is_verb or lexicon.has_free_order

    def name_at(self, place: int) -> Name | None:
        """The object with the longest name that begins here."""
        if place not in self._names:
            self._names[place] = self._longest_name(place)
        return self._names[place]

    def names_and_words(self, start: int, end: int) -> tuple[list[str], list[str]]:
        """The objects that these tokens name, and their other words."""
        names, words = [], []
        while start < end:
            if name := self.name_at(start):
                names.append(name.object)
            elif self.tokens[start].is_word:
                words.append(self.tokens[start].text)
            start = name.end if name else start + 1
        return names, words

    def break_at(self, place: int) -> int:
        """How many tokens here end a clause: a punctuation mark, "and", "because", or the "to" of a purpose."""
        if place >= len(self.tokens) or not self.tokens[place].is_word:
            return 1
        word, following = self._words[place], self._words[place + 1]
        if (word not in _MAY_BREAK and not is_han(word)) or self.name_at(place):
            return 0
        if word == "to":
            is_place = following in cues.PADDING or following in self.lexicon.nouns or following in cues.PREPOSITIONS
            return following.isalpha() and not (is_place or self.name_at(place + 1))
        return 2 if (word, following) == ("in", "order") else cue_at(cues.BREAKS, self.tokens, place)

    def clause_end(self, place: int) -> int:
        """A participle after an object begins a comment too, as in "drive to the port carrying the crate"."""
        start = place
        while not self.break_at(place) and place < start + _LONGEST_CLAUSE:
            word, name = self._words[place], self.name_at(place)
            is_known = name or word in cues.PREPOSITIONS or word in self.lexicon.nouns or self.word(place - 1) == "the"
            if word.endswith("ing") and place > start and not is_known:
                break
            place = name.end if name else place + 1
        return place

    def states_something(self, place: int) -> bool:
        """Whether a verb such as "is" stands here, so that the words before it are its subject."""
        return cue_at(cues.STATING_VERBS, self.tokens, place) > 0 and not self.name_at(place)

    def has_state_label(self) -> bool:
        """Whether the line has a label such as "New state:" or "Effects:"."""
        colon = next((place for place in range(min(6, len(self))) if self.word(place) in (":", "(")), 0)
        if self.word(colon) != ":" or self.word(0) in self.lexicon.verbs:
            return False
        widths = ((place, cue_at(cues.STATE_LABELS, self.tokens, place)) for place in range(min(2, colon)))
        return any(width and (place + width == colon or self.word(place) == "state") for place, width in widths)

    def describes(self, start: int, end: int, *, in_own_terms: bool = False) -> bool:
        """Whether these tokens say how things are. In the task's `own terms`, they have no other words at all."""
        words, lexicon = self.names_and_words(start, end)[1], self.lexicon
        has_verb = any(map(self.states_something, range(start, end)))
        if has_verb and not in_own_terms:
            return {"also", "too", "same"}.isdisjoint(words)
        others = {word for word in words if word not in lexicon.nouns and word not in _PLAIN_WORDS}
        is_known = (word in lexicon.fact_words or key_of([word]) in lexicon.predicates for word in others)
        return all(is_known) and (has_verb or bool(others))

    def _longest_name(self, start: int) -> Name | None:
        lexicon, found, key = self.lexicon, None, ""
        if extend_key("", self._words[start].removesuffix("'s"))[:KEY_START] not in lexicon.starts:
            return None
        for place in range(start, min(len(self.tokens), start + lexicon.longest_name + 1)):
            word = self._words[place].removesuffix("'s")
            # "a b" is two names, even where an object is called "ab".
            is_second = found and word in lexicon.objects and lexicon.objects[found.object].lower() == found.object
            if not self.tokens[place].is_word or is_second:
                break
            if key and word == "number" and self.word(place + 1).isdigit():
                continue
            key = extend_key(key, word)
            if key[:KEY_START] not in lexicon.starts:
                break
            names = lexicon.aliases.get(key, ())
            if len(names) == 1 or (place == start and word in names):
                found = Name(names[0] if len(names) == 1 else word, place + 1)
        return None if found and found.end == start + 1 and self._is_plain_english(start) else found

    def _is_plain_english(self, place: int) -> bool:
        """Whether this is the article "a" or the pronoun "I", although an object has that name."""
        following, token = self.word(place + 1), self.tokens[place]
        if token.text not in ("a", "i") or not following[:1].isalpha() or is_han(following):
            return False
        is_capital_a = place > 0 and self.text[token.start] == "A" and self.tokens[place - 1].is_word
        if is_capital_a or self.word(place - 1) in self.lexicon.nouns:
            return False
        return following not in self.lexicon.objects and (token.text == "i" or following not in _FUNCTION_WORDS)


def is_number(word: str) -> bool:
    """Also a name that the task lacks, such as "truck9". One is no count, so "1" and "one" do not matter."""
    return (word in cues.CARDINALS or any(map(str.isdigit, word))) and word not in ("1", "one", "一")
