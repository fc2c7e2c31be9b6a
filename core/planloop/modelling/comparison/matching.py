"""Pairs each name of the reference with the name that means the same in the task, such as `clear` with `free`.

A name that both have means the same. The rest are paired by *colour refinement*, as in tests of graph isomorphism. A
colour is a hash. At first all predicates of one arity share one, and so on for the other kinds. Then each symbol's
colour is hashed together with those of the statements that it is in, until no more symbols come apart.

If the tasks differ only in names, partners end with the same colour. If not, the most similar symbols are paired, which
is a guess.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import product
from math import inf
from random import Random
from typing import NamedTuple, TypeAlias
from zlib import crc32

from planloop.grounding import Budget, OutOfTimeError
from planloop.modelling.comparison.statements import Statement, Symbol, signatures, statements_of
from planloop.planning import Task

Pairs: TypeAlias = dict[Symbol, Symbol]
"""For a symbol of the reference, that of the task."""
_Colours: TypeAlias = Mapping[Symbol, int]
_Test: TypeAlias = Callable[[Symbol, Symbol], bool]

_GUESSES = 12
_NOISE = 0.2
_DEPTH = 3
"""The rounds of refinement over which two symbols are compared, when guessing."""


class Matching(NamedTuple):
    """The pairs are `optimal` if no others could fit better. If not, a difference may be due to a wrong pair."""

    pairs: Pairs
    optimal: bool = True


class _Side(NamedTuple):
    """One task. `sorts` are the first colours: a symbol's partner must have the same kind and arity."""

    sorts: _Colours
    statements: Sequence[Statement]


def shared_names(task: Task, reference: Task) -> Pairs:
    """The symbols that both have, and their arguments where those too have the same names in the same order."""
    ours, pairs = signatures(task), {}
    for symbol, parameters in signatures(reference).items():
        if symbol in ours:
            pairs[symbol] = symbol
            if [each.name for each in parameters] == [each.name for each in ours[symbol]]:
                pairs |= {argument: argument for argument in _arguments(symbol, len(parameters))}
    return pairs


def match_symbols(task: Task, reference: Task, budget: Budget) -> Matching:
    """The best pairs that are found in time."""
    matcher, shared = _Matcher(_side(reference), _side(task), budget), shared_names(task, reference)
    if not all(matcher.unpaired(shared)):
        return Matching(shared)
    best = Matching(shared, optimal=False)
    with suppress(OutOfTimeError):
        if pairs := matcher.isomorphism(matcher.colours(shared)):
            return Matching(pairs)
        for better in _better_guesses(matcher, shared | _spelled_alike(*matcher.unpaired(shared))):
            best = better
    return best


def guessed_names(task: Task, reference: Task, pairs: Pairs) -> set[str]:
    """The actions and objects, in the task's names, whose partner or order of arguments had to be guessed."""
    theirs, ours = signatures(reference).keys(), signatures(task).keys()
    alike = _spelled_alike(theirs - ours, ours - theirs)
    left = theirs - ours - alike.keys(), ours - theirs - set(alike.values())
    open_kinds = {symbol.kind for symbol in left[0]} & {symbol.kind for symbol in left[1]}
    guessed = [symbol for some in left for symbol in some if symbol.kind in open_kinds]
    guessed += (new for old, new in pairs.items() if old.place != new.place)
    return {symbol.name for symbol in guessed if symbol.kind in ("action", "object")}


def _better_guesses(matcher: "_Matcher", known: Pairs) -> Iterator[Matching]:
    """Ever better matchings: under each, fewer statements are in only one of the tasks.

    The tries differ by random noise. Every second one keeps the pairs of the best so far that caused no mismatch.
    """
    # The tasks are not isomorphic, so even where the counts agree, one statement on each side stays unmatched.
    unavoidable, random = matcher.fewest_unmatched(known) or 2, Random(0)
    about_actions = sum(_is_about_action(each) for side in matcher.sides for each in side.statements)
    fewest, fitting = inf, known
    for attempt in range(_GUESSES):
        start = dict(fitting if attempt % 2 and attempt > 1 else known)
        # Most people keep arguments in one order, so the second try does.
        pairs = matcher.guess(start, random, noise=_NOISE if attempt > 1 else 0, keep_order=attempt == 1)
        unmatched = matcher.unmatched(pairs)
        if len(unmatched) < fewest:
            fewest, doubted = len(unmatched), {symbol for each in unmatched for symbol in each.symbols}
            fitting = {old: new for old, new in pairs.items() if doubted.isdisjoint((old, new, old.owner))} | known
            alike = sum(map(_is_about_action, unmatched)) <= about_actions / 2
            yield Matching(pairs, optimal=alike and fewest <= unavoidable)
        if fewest <= unavoidable:
            return


class _Matcher:
    """Lists with two entries have the reference's first, and then the task's."""

    def __init__(self, theirs: _Side, ours: _Side, budget: Budget) -> None:
        self.sides, self._budget = [theirs, ours], budget

    def unpaired(self, pairs: Pairs) -> list[list[Symbol]]:
        paired = pairs.keys(), set(pairs.values())
        return [[s for s in side.sorts if s not in done] for side, done in zip(self.sides, paired, strict=True)]

    def colours(self, pairs: Pairs) -> list[_Colours]:
        """The first colours. Each known pair shares a negative one of its own, and other symbols have their sort."""
        numbered = ({symbol: -2 - n for n, symbol in enumerate(some)} for some in (pairs, pairs.values()))
        return [{**side.sorts, **own} for side, own in zip(self.sides, numbered, strict=True)]

    def unmatched(self, pairs: Pairs) -> list[Statement]:
        """The statements that only one of the two tasks makes."""
        theirs, ours = self._by_colour(self.colours(pairs))
        return [
            each for one, other in ((theirs, ours), (ours, theirs)) for key, each in one.items() if key not in other
        ]

    def fewest_unmatched(self, pairs: Pairs) -> int:
        """A lower bound on the unmatched statements, however the remaining symbols are paired.

        If one task has three facts of a binary predicate and the other has two, at least one is left over.
        """
        theirs, ours = (
            Counter(_colour_of(each, colours) for each in side.statements)
            for side, colours in zip(self.sides, self.colours(pairs), strict=True)
        )
        return (theirs - ours).total() + (ours - theirs).total()

    def isomorphism(self, colours: list[_Colours]) -> Pairs | None:
        """Refines the colours, and gives pairs under which both tasks make the same statements, if there are any."""
        classes = _classes(colours)
        while all(len(theirs) == len(ours) for theirs, ours in classes.values()):
            colours = [_refined(each, traits) for each, traits in zip(colours, self._traits(colours), strict=True)]
            count, classes = len(classes), _classes(colours)
            if len(classes) == count and all(len(theirs) == len(ours) for theirs, ours in classes.values()):
                return self._settle_ties(colours, classes)
        return None

    def _settle_ties(self, colours: list[_Colours], classes: Mapping[int, list[list[Symbol]]]) -> Pairs | None:
        """Pairs the symbols that refinement cannot tell apart, such as two balls in one room.

        Any order usually does. If it does not, one symbol tries each partner in turn, and the rest are refined again.
        """
        pairs = {symbol: partner for both in classes.values() for symbol, partner in zip(*both, strict=True)}
        if not (unmatched := self.unmatched(pairs)):
            return pairs
        tied = (classes[colours[0][s]] for s in unmatched[0].symbols if s in colours[0])
        theirs, ours = max(tied, key=lambda both: len(both[0]), default=([], []))
        if len(ours) < 2:
            return None
        for partner in ours:
            own = hash((len(classes), colours[1][partner]))
            if found := self.isomorphism([{**colours[0], theirs[0]: own}, {**colours[1], partner: own}]):
                return found
        return None

    def guess(self, pairs: Pairs, random: Random, *, noise: float, keep_order: bool) -> Pairs:
        """Extends the pairs by similarity: the domain's symbols first, then objects, which may still fit exactly."""

        def in_domain(one: Symbol, other: Symbol) -> bool:
            if one.place is None:
                return one.kind != "object"
            return pairs.get(one.owner) == other.owner and (one.place == other.place or not keep_order)

        self._pair_most_similar(pairs, in_domain, lambda: noise * random.random())
        # A kind of statement that one task never makes, such as facts of an extra predicate, cannot tell objects apart.
        colours = self.colours(pairs)
        both = set.intersection(*map(set, self._by_colour(colours)))
        theirs, ours = (
            _Side(side.sorts, [each for each in side.statements if _colour_of(each, known) in both])
            for side, known in zip(self.sides, colours, strict=True)
        )
        # What is still unpaired in the domain has no partner, and takes no part.
        kept = [
            {symbol: colour for symbol, colour in known.items() if symbol.kind == "object" or colour < 0}
            for known in colours
        ]
        pairs |= _Matcher(theirs, ours, self._budget).isomorphism([*kept]) or {}
        self._pair_most_similar(pairs, lambda one, _: one.kind == "object", lambda: 0)
        return pairs

    def _pair_most_similar(self, pairs: Pairs, may_pair: _Test, noise: Callable[[], float]) -> None:
        """In each round, pairs those that are clearly each other's best match, or else only the best pair of all."""
        while similarity := {pair: score + noise() for pair, score in self._similarities(pairs, may_pair).items()}:
            rows: defaultdict[tuple[int, Symbol], list[float]] = defaultdict(list)
            for pair, score in similarity.items():
                for key in enumerate(pair):
                    rows[key].append(score)
            best = max(similarity.values())
            sole_best = {key: max(row) for key, row in rows.items() if row.count(max(row)) == 1}
            clear = [
                pair
                for pair, score in similarity.items()
                if score > 0.8 * best and all(sole_best.get(key) == score for key in enumerate(pair))
            ]
            pairs.update(clear or [max(similarity, key=similarity.__getitem__)])

    def _similarities(self, pairs: Pairs, may_pair: _Test) -> dict[tuple[Symbol, Symbol], float]:
        """For each pair that could be made, the share of their traits that they have in common. Names break ties."""
        free, colours = self.unpaired(pairs), self.colours(pairs)
        classes = _classes(
            {symbol: known[symbol] for symbol in some} for some, known in zip(free, colours, strict=True)
        )
        candidates = self._budget.paced((pair for both in classes.values() for pair in product(*both)), each=0.5)
        if not (possible := [pair for pair in candidates if may_pair(*pair)]):
            return {}
        traits: list[dict[Symbol, Counter[int]]] = [defaultdict(Counter), defaultdict(Counter)]
        for _ in range(_DEPTH):
            for side, found in enumerate(self._traits(colours)):
                for symbol in free[side]:
                    traits[side][symbol].update(found[symbol])
                colours[side] = _refined(colours[side], {symbol: found[symbol] for symbol in free[side]})
        similarity = {}
        for one, other in self._budget.paced(possible, each=15):
            if common := (traits[0][one] & traits[1][other]).total():
                every = traits[0][one].total() + traits[1][other].total() - common
                similarity[one, other] = common / every + _name_similarity(one, other) / 1000
        return similarity

    def _traits(self, colours: list[_Colours]) -> list[Mapping[Symbol, list[int]]]:
        """For each symbol its traits: a hash for each occurrence, of the statement and of its place in it."""
        traits: list[Mapping[Symbol, list[int]]] = []
        for side, colour in zip(self.sides, colours, strict=True):
            found = defaultdict(list)
            for label, links in self._budget.paced(side.statements, each=8):
                coloured = [hash(tuple([colour.get(symbol, 0) for symbol in link])) for link in links]
                whole = hash((label, *sorted(coloured)))
                for link, link_colour in zip(links, coloured, strict=True):
                    for position, symbol in enumerate(link):
                        found[symbol].append(hash((whole, link_colour, position)))
            traits.append(found)
        return traits

    def _by_colour(self, colours: list[_Colours]) -> list[dict[int, Statement]]:
        return [
            {_colour_of(each, colour): each for each in self._budget.paced(side.statements, each=4)}
            for side, colour in zip(self.sides, colours, strict=True)
        ]


def _side(task: Task) -> _Side:
    sorts: dict[Symbol, int] = {}
    for symbol, parameters in signatures(task).items():
        sort = crc32(f"{symbol.kind} {len(parameters)}".encode())
        sorts |= {symbol: sort} | dict.fromkeys(_arguments(symbol, len(parameters)), sort + 1)
    return _Side(sorts, statements_of(task))


def _arguments(symbol: Symbol, count: int) -> list[Symbol]:
    return [symbol._replace(place=place) for place in range(count)]


def _colour_of(statement: Statement, colours: _Colours) -> int:
    links = (hash(tuple([colours.get(symbol, 0) for symbol in link])) for link in statement.links)
    return hash((statement.label, *sorted(links)))


def _refined(colours: _Colours, traits: Mapping[Symbol, list[int]]) -> _Colours:
    """One round of refinement: each symbol's colour is hashed with its traits."""
    return {s: hash((colour, *sorted(traits[s]))) if s in traits else colour for s, colour in colours.items()}


def _classes(colours: Iterable[_Colours]) -> dict[int, list[list[Symbol]]]:
    """For each colour, the symbols of each task that have it."""
    classes: dict[int, list[list[Symbol]]] = defaultdict(lambda: [[], []])
    for side, some in enumerate(colours):
        for symbol, colour in some.items():
            classes[colour][side].append(symbol)
    return dict(classes)


def _spelled_alike(theirs: Iterable[Symbol], ours: Iterable[Symbol]) -> Pairs:
    """Such as pick-up and pickup."""
    spellings = [{(s.kind, re.sub("[-_]", "", s.name)): s for s in some if s.place is None} for some in (theirs, ours)]
    return {symbol: spellings[1][key] for key, symbol in spellings[0].items() if key in spellings[1]}


def _name_similarity(one: Symbol, other: Symbol) -> float:
    return SequenceMatcher(None, one.name, other.name).quick_ratio() if one.place is None else one.place == other.place


def _is_about_action(statement: Statement) -> bool:
    return any(symbol.kind == "action" for symbol in statement.symbols)
