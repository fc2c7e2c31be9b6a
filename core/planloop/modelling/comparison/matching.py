"""Pairs each name of the reference with the name that means the same in the task, such as `clear` with `free`.

A name that both have means the same. If the tasks differ only in the other names, colour refinement pairs those. If
they differ in more, the most similar symbols are paired, which is a guess.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product
from math import inf
from random import Random
from typing import NamedTuple

from planloop.budget import Budget, OutOfTimeError
from planloop.modelling.comparison.colouring import Colouring, Statement, isomorphism, paired, unmatched
from planloop.modelling.comparison.renaming import Pairs, Symbol, signatures
from planloop.planning.task import Task

_GUESSES = 12
_NOISE = 0.2
_DEPTH = 3
"""The rounds of refinement over which two symbols are compared, when guessing."""


class Matching(NamedTuple):
    """`doubtful` are the actions and objects that may have a wrong partner, or a wrong order of arguments."""

    pairs: Pairs
    doubtful: set[str]


def match_symbols(task: Task, reference: Task, budget: Budget) -> Matching:
    """The best pairs that are found in time."""
    theirs, ours, pairs = Colouring.of(reference, budget), Colouring.of(task, budget), _shared_names(task, reference)
    left = [_unpaired(side) for side in paired(theirs, ours, pairs)]
    if not all(left):
        return Matching(pairs, set())
    known, is_optimal = pairs | _spelled_alike(*left), False
    with suppress(OutOfTimeError):
        if exact := isomorphism(*paired(theirs, ours, pairs)):
            return Matching(exact, set())
        for better in _better_guesses(theirs, ours, known):
            pairs, is_optimal = better
    if is_optimal:
        return Matching(pairs, set())
    left = [[each for each in _unpaired(side) if each.place is None] for side in paired(theirs, ours, known)]
    open_kinds = {symbol.kind for symbol in left[0]} & {symbol.kind for symbol in left[1]}
    guessed = [symbol for symbol in left[0] + left[1] if symbol.kind in open_kinds]
    guessed += (new for old, new in pairs.items() if old.place != new.place)
    return Matching(pairs, {symbol.name for symbol in guessed if symbol.kind in ("action", "object")})


def _shared_names(task: Task, reference: Task) -> Pairs:
    """The symbols that both have, and their arguments where those too have the same names in the same order."""
    ours, shared = signatures(task), []
    for symbol, parameters in signatures(reference).items():
        if symbol in ours:
            shared.append(symbol)
            if [each.name for each in parameters] == [each.name for each in ours[symbol]]:
                shared += symbol.arguments(len(parameters))
    return {symbol: symbol for symbol in shared}


def _spelled_alike(theirs: list[Symbol], ours: list[Symbol]) -> Pairs:
    """Such as pick-up and pickup."""
    spellings = [{(s.kind, re.sub("[-_]", "", s.name)): s for s in some if s.place is None} for some in (theirs, ours)]
    return {symbol: spellings[1][key] for key, symbol in spellings[0].items() if key in spellings[1]}


def _unpaired(side: Colouring) -> list[Symbol]:
    return [symbol for symbol, colour in side.colours.items() if colour >= 0]


def _better_guesses(theirs: Colouring, ours: Colouring, known: Pairs) -> Iterator[tuple[Pairs, bool]]:
    """Pairs that leave ever fewer statements unmatched, each with whether no other pairs could do better.

    The tries differ by random noise. Every second one keeps the pairs of the best so far that caused no mismatch.
    """
    # If one task has three facts of binary predicates and the other has two, at least one is left over. Even where
    # such counts agree, one statement on each side is, as the tasks are not isomorphic.
    one, other = (Counter(side.statement_colours.values()) for side in paired(theirs, ours, known))
    unavoidable = (one - other).total() + (other - one).total() or 2
    about_actions = sum(map(_is_about_action, theirs.statements + ours.statements))
    fewest, fitting, random = inf, known, Random(0)
    for attempt in range(_GUESSES):
        pairs = dict(fitting if attempt % 2 else known) if attempt > 1 else dict(known)
        # Most people keep arguments in one order, so the second try does.
        while more := _clear_pairs(theirs, ours, pairs, random if attempt > 1 else None, keep_order=attempt == 1):
            pairs |= more
        pairs |= _objects_that_fit(*paired(theirs, ours, pairs))
        while more := _clear_pairs(theirs, ours, pairs, objects=True):
            pairs |= more
        left_over = unmatched(*paired(theirs, ours, pairs))
        if len(left_over) < fewest:
            fewest, doubted = len(left_over), {symbol for each in left_over for symbol in each.symbols}
            fitting = {old: new for old, new in pairs.items() if doubted.isdisjoint((old, new, old.owner))} | known
            yield pairs, fewest <= unavoidable and sum(map(_is_about_action, left_over)) <= about_actions / 2
        if fewest <= unavoidable:
            return


def _is_about_action(statement: Statement) -> bool:
    return any(symbol.kind == "action" for symbol in statement.symbols)


def _objects_that_fit(theirs: Colouring, ours: Colouring) -> Pairs:
    """The objects' pairs, if the problems are isomorphic once all is left out that only one of the domains has."""
    one_sided = set(unmatched(theirs, ours))

    def common_part(side: Colouring) -> Colouring:
        colours = {symbol: colour for symbol, colour in side.colours.items() if symbol.kind == "object" or colour < 0}
        return replace(side, statements=[each for each in side.statements if each not in one_sided], colours=colours)

    return isomorphism(common_part(theirs), common_part(ours)) or {}


def _clear_pairs(
    theirs: Colouring,
    ours: Colouring,
    pairs: Pairs,
    noise: Random | None = None,
    *,
    objects: bool = False,
    keep_order: bool = False,
) -> Pairs:
    """More pairs, of `objects` or else of the domain's symbols.

    They are those that are clearly each other's best match, or else only the best pair of all.
    """
    theirs, ours = paired(theirs, ours, pairs)
    possible = []
    for colour, symbols in theirs.classes.items():
        if colour >= 0 and (symbols[0].kind == "object") == objects:
            for one, other in theirs.budget.paced(product(symbols, ours.classes.get(colour, ())), each=0.5):
                in_order = one.place == other.place or not keep_order
                if one.place is None or (pairs.get(one.owner) == other.owner and in_order):
                    possible.append((one, other))
    similarity = _similarities(theirs, ours, possible) if possible else {}
    scores = defaultdict(list)
    for pair in similarity:
        similarity[pair] += _NOISE * noise.random() if noise else 0
        for key in enumerate(pair):
            scores[key].append(similarity[pair])
    sole_best = {key: max(row) for key, row in scores.items() if row.count(max(row)) == 1}
    ranked = sorted(similarity, key=similarity.__getitem__, reverse=True)
    good = (pair for pair in ranked if similarity[pair] > 0.8 * similarity[ranked[0]])
    clear = [pair for pair in good if all(sole_best.get(key) == similarity[pair] for key in enumerate(pair))]
    return dict(clear or ranked[:1])


def _similarities(
    theirs: Colouring, ours: Colouring, possible: list[tuple[Symbol, Symbol]]
) -> dict[tuple[Symbol, Symbol], float]:
    """For each pair that has traits in common, their share of all its traits. Names and places break ties."""
    their_traits, our_traits, similarity = _deep_traits(theirs), _deep_traits(ours), {}
    for one, other in theirs.budget.paced(possible, each=15):
        if common := (their_traits[one] & our_traits[other]).total():
            every = their_traits[one].total() + our_traits[other].total() - common
            alike = SequenceMatcher(None, one.name, other.name).quick_ratio() if one.place is None else 0
            similarity[one, other] = common / every + (alike + (one.place == other.place)) / 1000
    return similarity


def _deep_traits(side: Colouring) -> dict[Symbol, Counter[int]]:
    """The traits of each symbol that has no partner yet, over several rounds of refinement."""
    traits = {symbol: Counter[int]() for symbol in _unpaired(side)}
    for _ in range(_DEPTH):
        for symbol, found in traits.items():
            found.update(side.traits[symbol])
        side = side.refined(traits)
    return traits
