"""A report as sentences and tables of text, which the command line and the app both show."""

import math
from dataclasses import dataclass

from planloop.experiments.config import Experiment
from planloop.experiments.forecast import forecast
from planloop.experiments.report import ArmResult, ExperimentReport, PairedComparison, ReportGroup
from planloop.experiments.statistics import CONFIDENCE, Rate
from planloop.importing import counted
from planloop.language import CUSTOM
from planloop.language.choices import DISCLOSURES

_ANSWER_COLUMNS = {
    "Valid": "valid",
    "Step cannot run": "precondition",
    "Goal unmet": "goal",
    "No such step": "bad-step",
    "Says there is no plan": "impossible",
    "Read with doubt": "doubtful",
    "Truncated": "truncated",
    "Unreadable": "unreadable",
}
_MOST_ROUNDS_SHOWN = 15


@dataclass(frozen=True)
class TextTable:
    """A table whose first `text_columns` hold words, and the others figures."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    note: str = ""
    text_columns: int = 1


def group_name(group: ReportGroup) -> str:
    return f"{group.model} on {group.domain}, {group.style} style"


def describe_size(experiment: Experiment) -> str:
    factors = {
        "problem": experiment.problems,
        "model": experiment.models,
        "style": experiment.styles,
        "seed": experiment.seeds,
    }
    product = " × ".join(counted(len(items), noun) for noun, items in factors.items())
    cap = f", capped at {experiment.max_calls:,}" if experiment.max_calls else ""
    cost, arms = forecast(experiment), ", ".join(arm.label for arm in experiment.arms if arm.planner == "model")
    size = f"At most {counted(cost.calls, 'call')}{cap}: {product}, with up to {counted(experiment.rounds, 'round')}"
    if all(model.model == "follower" for model in experiment.models):
        return f"{size} of {arms}. The follower takes no tokens."
    caveat = "" if cost.bounded else " A model that reasons can write many times that, unless max_tokens is set."
    return (
        f"{size} of {arms}. If nothing is solved, that is about {_roughly(cost.prompt_tokens)} prompt tokens and "
        f"{_roughly(cost.completion_tokens)} answer tokens{' up to the cap' if cap else ''}.{caveat}"
    )


def describe_coverage(report: ExperimentReport) -> str:
    left_out = {
        "unfinished": report.unfinished,
        "ended by a server error": report.server_errors,
        "on a problem with no plan": report.unsolvable,
    }
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items() if count)
    total = report.compared + sum(left_out.values())
    sentences = [f"Jobs compared: {report.compared:,} of {total:,}."]
    if reasons:
        sentences.append(f"Left out: {reasons}.")
    unheeded: dict[str, set[str]] = {}
    for group in report.groups:
        unheeded.setdefault(group.model, set()).update(*(arm.settings_not_in_force for arm in group.arms))
    for model, names in unheeded.items():
        if names:
            sentences.append(f"Not in force for {model}, being refused or ignored: {', '.join(sorted(names))}.")
    return " ".join(sentences)


def group_tables(group: ReportGroup) -> list[TextTable]:
    tables = [
        _solved(group),
        _comparisons(group),
        _arms(group),
        _by_round(group),
        _by_length(group),
        _costs(group),
        _answers(group),
    ]
    return [table for table in tables if table.rows]


def _solved(group: ReportGroup) -> TextTable:
    rows = (
        ("first answer", "", _rate(group.first_feasible), _rate(group.first_solved)),
        *((arm.name, _reveals(arm), _rate(arm.feasible), _rate(arm.solved)) for arm in group.arms),
    )
    note = (
        f"Feasible: every step of the last plan runs. Correct: it also reaches the goal. "
        f"Brackets are {CONFIDENCE:.0%} intervals. Problems: {group.problems:,}."
    )
    if unsure := [f"{arm.solved_with_doubt:,} in {arm.name}" for arm in group.arms if arm.solved_with_doubt]:
        note += f" Correct, but read with doubt: {', '.join(unsure)}."
    if any(arm.changes for arm in group.arms):
        note += f" The first answer is that of {group.arms[0].name}; an arm that asks differently has its own."
    return TextTable("Feasibility and correctness", ("Arm", "Reveals", "Feasible", "Correct"), rows, note, 2)


def _arms(group: ReportGroup) -> TextTable:
    """What each arm changes. It has no rows if every arm is simply named after its strategy."""
    arms = [arm for arm in group.arms if arm.planner == "model"]
    rows = tuple((arm.name, arm.feedback.removeprefix(CUSTOM), arm.changes or "–") for arm in arms)
    plain = all(arm.strategy == arm.feedback and not arm.changes for arm in arms)
    return TextTable("The arms", ("Arm", "Feedback", "Other changes"), () if plain else rows, text_columns=3)


def _comparisons(group: ReportGroup) -> TextTable:
    arms = {arm.strategy: arm for arm in group.arms}
    rows = tuple(
        (
            arms[each.strategy].name,
            arms[each.control].name,
            f"{100 * each.difference.value:+.0f} [{100 * each.difference.low:+.0f}, {100 * each.difference.high:+.0f}]",
            f"{each.wins}–{each.losses}",
            _p(each.p_value),
            _p(each.adjusted_p_value),
            _reading(each, group),
        )
        for each in group.comparisons
    )
    header = ("Arm", "Control", "Gain, points", "Won–lost", "p", "Adjusted p", "Reading")
    note = "An exact paired test over problems, adjusted by Holm's method for the rows of this table."
    if any(arm.planner == "follower" for arm in group.arms):
        note += " A follower gets the same feedback, never sees the goal, and picks legal steps at random."
    return TextTable("Against the control", header, rows, note, 2)


def _by_round(group: ReportGroup) -> TextTable:
    rounds = len(group.arms[0].solved_by_round)
    shown = sorted({*range(1, rounds, math.ceil(rounds / _MOST_ROUNDS_SHOWN)), rounds})
    rows = tuple(
        (arm.name, *(f"{arm.solved_by_round[number - 1].value:.0%}" for number in shown)) for arm in group.arms
    )
    return TextTable("Solved by round", ("Arm", *map(str, shown)), rows)


def _by_length(group: ReportGroup) -> TextTable:
    rows = tuple(
        (
            "unknown" if results[0].optimal is None else f"{results[0].optimal:g}",
            *(_rate(result.solved) for result in results),
        )
        for results in zip(*(arm.solved_by_length for arm in group.arms), strict=True)
    )
    return TextTable("Solved by optimal plan length", ("Length", *(arm.name for arm in group.arms)), rows)


def _costs(group: ReportGroup) -> TextTable:
    header = (
        "Arm",
        "Best known",
        "Cost / best",
        "Proved optimal",
        "Rounds",
        "Prompt tokens",
        "Answer tokens",
        "Seconds",
    )
    note = (
        "Best known: the solutions that cost no more than any plan from search or from an arm. Proved optimal is of "
        "those whose optimum is proved. The rest are means per run, with the shared first answer in every row."
    )
    if any(arm.uncounted_calls for arm in group.arms):
        note += " ≥: the server did not count the tokens of every call."
    return TextTable("Plan quality, tokens and time", header, tuple(map(_cost_row, group.arms)), note)


def _cost_row(arm: ArmResult) -> tuple[str, ...]:
    at_least = "≥ " if arm.uncounted_calls else ""
    return (
        arm.name,
        f"{arm.best_known_plans}/{arm.solved.successes}" if arm.solved.successes else "–",
        "–" if arm.best_known_ratio is None else f"{arm.best_known_ratio:.2f}",
        f"{arm.optimal_plans}/{arm.rated_plans}" if arm.rated_plans else "–",
        f"{sum(arm.answers.values()) / arm.solved.runs:.1f}",
        f"{at_least}{arm.prompt_tokens:,.0f}",
        f"{at_least}{arm.completion_tokens:,.0f}",
        f"{arm.seconds:,.1f}",
    )


def _answers(group: ReportGroup) -> TextTable:
    rows = tuple(
        (arm.name, *(f"{arm.answers.get(category, 0):,}" for category in _ANSWER_COLUMNS.values()))
        for arm in group.arms
    )
    note = "The last three use up their round, but are no failures of planning."
    if late := sum(arm.timed_out_rounds for arm in group.arms):
        note += f" In {counted(late, 'round')} the clock cut the analysis short, so a rerun may get other feedback."
    return TextTable("How the rounds ended", ("Arm", *_ANSWER_COLUMNS), rows, note)


def _reading(comparison: PairedComparison, group: ReportGroup) -> str:
    """The comparison in words. Feedback can give the plan away, so "better" needs the arm to beat its follower too."""
    followers = {arm.strategy for arm in group.arms if arm.planner == "follower"}
    theirs = (each for each in group.comparisons if each.strategy == comparison.strategy and each.control in followers)
    if comparison.adjusted_p_value >= 1 - CONFIDENCE:
        return "no clear difference"
    if comparison.wins < comparison.losses:
        return "worse"
    beaten = all(each.wins > each.losses and each.adjusted_p_value < 1 - CONFIDENCE for each in theirs)
    return "better" if beaten else "better, but not than its follower"


def _reveals(arm: ArmResult) -> str:
    return "not declared" if arm.reveals == "unknown" else DISCLOSURES[arm.reveals]


def _roughly(count: int) -> str:
    return f"{round(count, 2 - len(str(count))):,}"


def _rate(rate: Rate) -> str:
    return f"{rate.successes}/{rate.runs}, {rate.value:.0%} [{100 * rate.low:.0f}, {100 * rate.high:.0f}]"


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"
