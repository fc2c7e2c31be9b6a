"""Seeded generators of solvable problems for the bundled domains.

A stored experiment finds its runs by the text of its problems, so what a seed gives must never change.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cache, lru_cache, partial
from string import ascii_lowercase
from typing import TypeVar

_Item = TypeVar("_Item")
_Supports = dict[str, str | None]
"""What each block stands on. None is the table."""
_DRAWS_BEFORE_GIVING_UP = 5001

LONGEST_PLAN = 60
MOST_BLOCKS = len(ascii_lowercase)

_BLOCKS = tuple("abcdefghijklmno")
_THINGS = ("arb", "bex", "cav", "dov", "ezo", "fip", "gax", "huv", "irv", "jom")
_BLOCK_WORDS = ("block", "on", "ontable", "clear", "handempty")
_CITIES = ("oslo", "rome", "lima")


@dataclass(frozen=True)
class _ProblemParts:
    objects: tuple[str, ...]
    init: tuple[str, ...]
    goal: tuple[str, ...]


@dataclass(frozen=True)
class Generator:
    """`sizes` are those for which the domain's phrasebook has names."""

    sizes: range
    draw: Callable[[random.Random, int], _ProblemParts]


@lru_cache(maxsize=64)
def generate(domain: str, size: int, count: int, seed: int) -> list[str]:
    """Distinct problems whose goals do not hold at the start, as PDDL. A larger count only adds to them."""
    rng = random.Random(seed * 1000 + size)

    def draw() -> _ProblemParts | None:
        parts = GENERATORS[domain].draw(rng, size)
        return None if set(parts.goal) <= set(parts.init) else parts

    return _distinct_problems(draw, count, f"{domain}-{size}-seed{seed}", domain)


@lru_cache(maxsize=64)
def generate_by_length(length: int, size: int | None, count: int, seed: int) -> list[str]:
    """Distinct Blocksworld problems whose shortest plan has exactly `length` steps, as PDDL.

    Random problems are drawn until one fits. Without a `size`, it is drawn too, from those where that is common.
    """
    rng, moves = random.Random(seed * 1000 + length), length // 2
    sizes = [size] if size else range(max(3, moves * 3 // 4), min(max(4, moves + 1), MOST_BLOCKS) + 1)

    def draw() -> _ProblemParts | None:
        blocks = ascii_lowercase[: _pick(rng, sizes)]
        start, end = _supports(rng, blocks), _supports(rng, blocks)
        placed = tuple(f"(on {block} {end[block]})" if end[block] else f"(ontable {block})" for block in blocks)
        parts = replace(_arrangement(_BLOCK_WORDS, blocks, start, end), goal=placed)
        return parts if _needs_moves(start, end, moves) else None

    return _distinct_problems(draw, count, f"blocksworld-{length}-steps-seed{seed}", "blocksworld")


def _distinct_problems(draw: Callable[[], _ProblemParts | None], count: int, name: str, domain: str) -> list[str]:
    texts: dict[_ProblemParts, str] = {}
    while len(texts) < count:
        draws = (draw() for _ in range(_DRAWS_BEFORE_GIVING_UP))
        parts = next((each for each in draws if each and each not in texts), None)
        if parts is None:
            raise ValueError(f"only {len(texts)} distinct problems were found for {name}, not {count}.")
        objects, init, goal = ("\n    ".join(lines) for lines in astuple(parts))
        texts[parts] = (
            f"(define (problem {name}-{len(texts) + 1:02})\n  (:domain {domain})\n"
            f"  (:objects\n    {objects})\n  (:init\n    {init})\n  (:goal (and\n    {goal})))\n"
        )
    return list(texts.values())


def _needs_moves(start: _Supports, end: _Supports, wanted: int) -> bool:
    """Whether the fewest moves between two arrangements are as many as `wanted`.

    After Gupta and Nau, some shortest plan moves a block to its final place whenever one can go there, and otherwise
    moves one to the table. So only that last choice needs search.
    """

    def is_placed(block: str | None) -> bool:
        return block is None or (start[block] == end[block] and is_placed(start[block]))

    on_top = {below: block for block, below in start.items() if below}

    @cache
    def fewest_detours(waiting: frozenset[str], parked: frozenset[str]) -> int:
        """How many moves to the table are still needed. `waiting` blocks stand where they began, `parked` ones on
        the table, and all others in their final places.
        """
        while True:
            clear = [block for block in waiting | parked if on_top.get(block) not in waiting]
            ready = {
                block
                for block in clear
                if end[block] is None
                or not ({end[block]} & (waiting | parked) or on_top.get(end[block] or "") in waiting)
            }
            if not ready:
                break
            waiting, parked = waiting - ready, parked - ready
        choices = [block for block in clear if block in waiting and start[block]]
        return min((1 + fewest_detours(waiting - {block}, parked | {block}) for block in choices), default=0)

    misplaced = frozenset(block for block in start if not is_placed(block))
    return wanted / 2 <= len(misplaced) <= wanted and len(misplaced) + fewest_detours(misplaced, frozenset()) == wanted


def _pick(rng: random.Random, items: Sequence[_Item]) -> _Item:
    # `random()` is the only method whose results Python promises to keep.
    return items[int(rng.random() * len(items))]


def _supports(rng: random.Random, blocks: Sequence[str]) -> _Supports:
    """A random arrangement. In random order, each goes on the table or on a tower, so any state can arise."""
    below: dict[str, str | None] = {}
    while waiting := [block for block in blocks if block not in below]:
        tops = [block for block in below if block not in below.values()]
        block = _pick(rng, waiting)
        below[block] = _pick(rng, [None, *tops])
    return below


def _blocks(names: Sequence[str], words: Sequence[str], rng: random.Random, size: int) -> _ProblemParts:
    """Any arrangement can be reached from any other. The goal says which blocks stand on which."""
    blocks = names[:size]
    return _arrangement(words, blocks, _supports(rng, blocks), _supports(rng, blocks))


def _arrangement(words: Sequence[str], blocks: Sequence[str], start: _Supports, end: _Supports) -> _ProblemParts:
    kind, on, on_table, clear, hand_empty = words
    init = (
        *(f"({on} {block} {start[block]})" if start[block] else f"({on_table} {block})" for block in blocks),
        *(f"({clear} {block})" for block in blocks if block not in start.values()),
        f"({hand_empty})",
    )
    goal = tuple(f"({on} {block} {end[block]})" for block in blocks if end[block])
    return _ProblemParts((f"{' '.join(blocks)} - {kind}",), init, goal)


def _logistics(rng: random.Random, size: int) -> _ProblemParts:
    """Each city has a truck and an airport, and there is an airplane, so any package can go anywhere."""
    cities = _CITIES[: 2 if size <= 3 else 3]
    packages = [f"package{number}" for number in range(1, size + 1)]
    trucks = {f"truck{number}": city for number, city in enumerate(cities, 1)}
    airports, depots = ([f"{city}-{kind}" for city in cities] for kind in ("airport", "depot"))
    places = {city: pair for city, *pair in zip(cities, airports, depots, strict=True)}
    origins = {package: _pick(rng, airports + depots) for package in packages}
    kinds = {"city": cities, "airport": airports, "place": depots, "truck": trucks, "package": packages}
    objects = (*(f"{' '.join(names)} - {kind}" for kind, names in kinds.items()), "plane1 - airplane")
    init = (
        *(f"(in-city {place} {city})" for city in cities for place in places[city]),
        *(f"(at {truck} {_pick(rng, places[city])})" for truck, city in trucks.items()),
        f"(at plane1 {_pick(rng, airports)})",
        *(f"(at {package} {origin})" for package, origin in origins.items()),
    )
    goal = tuple(
        f"(at {package} {_pick(rng, [place for place in airports + depots if place != origin])})"
        for package, origin in origins.items()
    )
    return _ProblemParts(objects, init, goal)


GENERATORS = {
    "blocksworld": Generator(range(2, len(_BLOCKS) + 1), partial(_blocks, _BLOCKS, _BLOCK_WORDS)),
    "obfuscated-blocksworld": Generator(
        range(2, len(_THINGS) + 1), partial(_blocks, _THINGS, ("thing", "glorps", "dusky", "vexed", "zorn"))
    ),
    "logistics": Generator(range(1, 7), _logistics),
}
