"""The words inside a PDDL name, and the everyday English words that derived phrases are built from."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = _words("""
    above across after against along around at atop before behind below beneath beside between by for from in inside
    into near of off on onto out outside over through to toward towards under with within without
""")
DIRECTIONS = _words("up down left right north south east west forward forwards backward backwards back")

ADJECTIVES = _words("""
    absent active airborne alive alone asleep awake bad big black blue bought broken built burnt busy chosen clean clear
    cold complete cut dark dead dirty done drawn dry empty fast faulty fed flat fragile free fresh full gone good
    green happy heavy held hidden high hot hungry idle inactive incomplete invalid known large lit long loose lost low
    made muddy noisy normal offline online open present raw ready red safe secure sent shiny short shut sleepy slow
    small smooth sold sown spent sticky taken thirsty tidy tight unknown unsafe valid warm wet white worn written
    yellow
""")
JOINED = _words("adjacent allergic assigned attached connected joined linked")
"""Adjectives that take "to", as in "the hall is adjacent to the den"."""

MOVING_VERBS = _words("carry climb drive fly go jump move navigate push ride sail slide swim travel walk")
PUTTING_VERBS = _words("drop insert load place put stack")
TAKING_VERBS = _words("collect lift pick remove take unload unstack")
SERVICING_VERBS = _words("charge park recharge refuel repair")
"""What is done to a vehicle or a robot. With other verbs, such a parameter is likely to be the one who acts."""
TRANSITIVE_VERBS = PUTTING_VERBS | TAKING_VERBS | SERVICING_VERBS | _words("""
    activate bake build buy calibrate choose clean close decrement deliver destroy drill empty fetch fill fire fix
    glaze grab hire increment inflate light lock loosen mend open paint polish press reset rinse seal sell ship switch
    tighten turn unlock visit wash water wrap
""")  # fmt: skip
RELATING_VERBS = _words("""
    carries carrying contains covers craves driving eats fears follows holding holds includes lifting likes needs owns
    precedes requires supports wants wearing
""")
"""Verbs that relate a subject to an object, as in `(contains ?pot ?soup)`."""

PLACES = _words("""
    airport area bank cell city corner depot floor from junction location market node place point port position room
    shore site spot square station tile to town waypoint zone
""")
"""The nouns of places, and the variables `?from` and `?to`."""
BODY_PARTS = _words("hand hands arm arms")
AGENTS = BODY_PARTS | _words("""
    agent airplane baker boat bot car chef child cook crane diver driver elevator farmer ferry gripper hoist lift man
    monkey painter person plane player robby robot rover ship student truck user vehicle worker
""")  # fmt: skip
CONNECTIONS = _words("bridge connection corridor door edge flight link passage path rail road route street track")
ATTRIBUTES = _words("""
    battery capacity color colour cost destination energy fuel height length level location origin position price
    shape size speed status temperature weight width
""")
UNCOUNTED_NOUNS = _words("""
    board bread cheese coal data food fuel gas gold home ice iron money oil ore paint place play power sale space
    stock storage timber transit use water wood
""")
"""Nouns that take no article, as in "on board" or "has fuel"."""
OTHER_NOUNS = _words("""
    bed block box building cable card cargo cart ceiling disk goal ground key light peg seed shed shelf spring string
    table thing tray wall
""")

SHORT_FORMS = {
    "adj": "adjacent", "avail": "available", "conn": "connected", "dest": "destination", "destin": "destination",
    "dir": "direction", "dist": "distance", "loc": "location", "max": "maximum", "min": "minimum", "num": "number",
    "pkg": "package", "pos": "position",
}  # fmt: skip

NOUNS = (PLACES - PREPOSITIONS) | AGENTS | CONNECTIONS | ATTRIBUTES | UNCOUNTED_NOUNS | OTHER_NOUNS
VERBS = MOVING_VERBS | TRANSITIVE_VERBS
KNOWN = PREPOSITIONS | DIRECTIONS | ADJECTIVES | JOINED | VERBS | NOUNS | _words("is has have not input output island")
_SHORT_WORDS = BODY_PARTS | {"at", "has", "in", "is", "not", "of", "off", "on", "put", "up"}
"""Other short words turn up inside longer ones by chance, as "go" does in "cargo" and "ice" in "notice"."""


def is_adjective(word: str) -> bool:
    """Whether the word can follow "is" by itself. An unlisted word is judged by its ending, as "painted" is."""
    if word in KNOWN:
        return word in ADJECTIVES or word in JOINED
    return re.search(r"[aeiouy].*(ed|ing|able|ible|ous|ful|less)$", word) is not None


def pieces(name: str) -> list[str]:
    """The parts between hyphens and underscores."""
    return re.findall(r"[^\W_]+", name) or [name]


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The pieces, with two words that were run together parted ("handempty") and short forms spelt out ("loc")."""
    return tuple(SHORT_FORMS.get(word, word) for piece in pieces(name) for word in _parted(piece))


def _parted(piece: str) -> list[str]:
    if piece in KNOWN:
        return [piece]
    for cut in range(2, min(len(piece) - 1, 12)):
        head, tail = piece[:cut], piece[cut:]
        # "Insecure" is not "in secure".
        if _is_word(head) and _is_word(tail) and not (head in ("at", "in", "on") and is_adjective(tail)):
            return [head, tail]
    return [piece]


def _is_word(text: str) -> bool:
    return text in _SHORT_WORDS or (len(text) > 3 and text in KNOWN)
