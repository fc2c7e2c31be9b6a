"""The tokens of one line, with the objects that they name and the places at which its clauses end."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from planloop.reading import cues
from planloop.reading.lexicon import KEY_START, Lexicon, WrittenStep
from planloop.reading.words import cue_at, extend_key, is_han, key_of, tokenize

Voice: TypeAlias = Literal["order", "talk", "mention"]
"""A step is ordered ("pick up A", "the robot picks up A"); or comes in talk ("we pick up A", "to free B, pick up A");
or is only mentioned ("A is picked up", "after picking up A")."""

_FUNCTION_WORDS = frozenset(cues.PREPOSITIONS) | cues.BREAKS | {"up", "down", "the"}
_PLAIN_WORDS = _FUNCTION_WORDS | cues.PADDING | cues.LEAD_INS | cues.REMARK_OPENERS
_STATEMENT_OPENERS = cues.REMARK_OPENERS | cues.AGENTS | {*cues.PREPOSITIONS}
_MERE_LEAD_INS = cues.LEAD_INS - cues.REMARK_OPENERS
_MAY_BREAK = cues.BREAKS | {"to", "in"}
_MARGIN = 24
_LONGEST_CLAUSE = 100


class Name(NamedTuple):
    """An object, and the place of the token after its name."""

    object: str
    end: int


class Clause(NamedTuple):
    """The tokens from `start` to `end`. It has a `step` if it has a known verb, though that step may have no action.

    The step is `guessed` if its words could also mean another. `joiners` are the marks and small words before it, and
    the `subject` is the last object that was named before a verb of the line.
    """

    start: int
    end: int
    step: WrittenStep | None = None
    guessed: bool = False
    in_code: bool = False
    voice: Voice = "order"
    joiners: tuple[str, ...] = ()
    subject: str = ""

    @property
    def is_step(self) -> bool:
        return self.step is not None and bool(self.step.action)

    def follows(self, marks: Iterable[str]) -> bool:
        return not {*self.joiners}.isdisjoint(marks)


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
        is_code = word in "([" or self.is_call(place)
        is_verb = extend_key("", word) in lexicon.signs or word in lexicon.templates.following
        return is_code or is_verb or lexicon.has_free_order

    def is_call(self, place: int) -> bool:
        """Whether `drive(` or `van1.drive(` begins here."""
        return self._words[place + 1] == "(" or (self._words[place + 1], self._words[place + 3]) == (".", "(")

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

    def is_command(self, start: int, end: int) -> bool:
        """Whether these words begin with what may be a verb, and so may order something."""
        while start < end and (width := cue_at(_MERE_LEAD_INS, self.tokens, start)):
            start += width
        word, is_label = self.word(start), self.word(end) == ":" and self.word(end - 1).isdigit()
        if is_label or start >= end or not word.replace("-", "").isalpha() or self.name_at(start):
            return False
        is_inflected = (word.endswith("ing") and len(word) > 5) or (word.endswith(("s", "ed")) and word[-2:] != "ss")
        is_noun = word in self.lexicon.nouns or key_of([word]) in self.lexicon.predicates
        has_verb = any(map(self.states_something, range(start, end)))
        return not (is_inflected or is_noun or has_verb or cue_at(_STATEMENT_OPENERS, self.tokens, start))

    def is_denied(self, opening: int, start: int, end: int) -> bool:
        """Whether the words from `opening` to `start`, or those after `end`, deny what lies between.

        "Do not stack A on B" and "stack A on B is not possible" order nothing.
        """
        places = [*range(max(0, opening - 1), start), *([end, end + 1] if self.states_something(end) else [])]
        return any(cue_at(cues.DENIALS, self.tokens, place) for place in places)

    def has_pronoun(self, start: int, end: int) -> bool:
        return not cues.PRONOUNS.isdisjoint(self._words[start:end])

    def has_state_label(self) -> bool:
        """Whether the line has a label such as "New state:" or "Effects:"."""
        return self.word(0) not in self.lexicon.verbs and cues.find("lists.state-label", self.text[:80]) is not None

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
