"""Intervals and a paired test. Their unit is the problem, as its runs under several seeds are not independent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, pvariance

import numpy as np

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)

Outcomes = Sequence[Sequence[bool]]
"""For each problem, a success or failure for each seed."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Rate(Estimate):
    """`value` weighs problems alike, so it is `successes / runs` when all have as many runs."""

    successes: int
    runs: int


def rate(outcomes: Outcomes) -> Rate:
    """The share of successes, with Wilson's score interval.

    Ten problems with three seeds each count as 10 trials if the seeds always agree, and as up to 30 if they do not.
    """
    shares = [fmean(seeds) for seeds in outcomes]
    share, problems, runs = fmean(shares), len(shares), sum(map(len, outcomes))
    # One more problem, of the greatest variance, keeps a few that happen to look alike from narrowing the interval.
    greatest = share * (1 - share)
    variance = (problems * pvariance(shares) + greatest) / (problems + 1)
    trials = min(runs, problems * greatest / variance) if variance else problems
    centre = (share * trials + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * math.sqrt(trials * greatest + _Z**2 / 4) / (trials + _Z**2)
    low, high = centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0
    return Rate(share, low, high, sum(map(sum, outcomes)), runs)


def difference(treated: Outcomes, control: Outcomes) -> Estimate:
    """The mean paired difference, with Bonett and Price's interval: one made-up problem is added to each side."""
    gains = [fmean(ours) - fmean(theirs) for ours, theirs in zip(treated, control, strict=True)]
    padded = [*gains, 1.0, -1.0]
    value, centre, margin = fmean(gains), fmean(padded), _Z * math.sqrt(pvariance(padded) / len(padded))
    return Estimate(value, max(-1.0, centre - margin), min(1.0, centre + margin))


def paired_p_value(treated: Outcomes, control: Outcomes) -> float:
    """The exact two-sided test that swaps the strategies, problem by problem. With one seed it is McNemar's."""
    gains = [sum(ours) - sum(theirs) for ours, theirs in zip(treated, control, strict=True)]
    # chances[k] is the chance that the sizes of the gains which come out positive add up to k.
    chances = np.ones(1)
    for size in map(abs, filter(None, gains)):
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    totals = 2 * np.arange(len(chances)) - (len(chances) - 1)
    return min(1.0, float(chances[np.abs(totals) >= abs(sum(gains))].sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values adjusted for their number by Holm's method, in the same order."""
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[index] = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted
