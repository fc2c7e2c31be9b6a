"""A report as sentences and tables of text, which the command line and the app both show."""

import math
from dataclasses import astuple, dataclass

from planloop.experiments.report import ExperimentReport, PairedComparison, ReportGroup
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
    """A table whose first row is its header. The first `text_columns` hold words, and the others figures."""

    title: str
    rows: list[list[str]]
    note: str = ""
    text_columns: int = 1


def report_markdown(report: ExperimentReport) -> str:
    """Markdown reads well in a terminal too."""
    parts = [f"# {report.name}", describe_coverage(report)]
    for group in report.groups:
        parts.append(f"## {group.name}")
        for table in group_tables(group):
            widths = [max(map(len, column)) for column in zip(*table.rows, strict=True)]
            rows = [table.rows[0], ["-" * width for width in widths], *table.rows[1:]]
            lines = (f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
            parts += [f"### {table.title}", "\n".join(lines), table.note]
    return "\n\n".join(filter(None, parts))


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
    tables = (make(group) for make in (_solved, _comparisons, _arms, _by_round, _by_length, _costs, _answers))
    return [table for table in tables if len(table.rows) > 1]


def _solved(group: ReportGroup) -> TextTable:
    rows = [["Arm", "Reveals", "Feasible", "Correct"]]
    rows.append(["first answer", "", _rate(group.first_feasible), _rate(group.first_solved)])
    for arm in group.arms:
        reveals = "not declared" if arm.reveals == "unknown" else DISCLOSURES[arm.reveals]
        rows.append([arm.name, reveals, _rate(arm.feasible), _rate(arm.solved)])
    note = (
        f"Feasible: every step of the last plan runs. Correct: it also reaches the goal. "
        f"Brackets are {CONFIDENCE:.0%} intervals. Problems: {group.problems:,}."
    )
    if unsure := [f"{arm.solved_with_doubt:,} in {arm.name}" for arm in group.arms if arm.solved_with_doubt]:
        note += f" Correct, but read with doubt: {', '.join(unsure)}."
    if any(arm.changes for arm in group.arms):
        note += f" The first answer is that of {group.arms[0].name}; an arm that asks differently has its own."
    return TextTable("Feasibility and correctness", rows, note, text_columns=2)


def _comparisons(group: ReportGroup) -> TextTable:
    names = {arm.strategy: arm.name for arm in group.arms}
    rows = [["Arm", "Control", "Gain, points", "Won–lost", "p", "Adjusted p", "Reading"]]
    for each in group.comparisons:
        gain = "{:+.0f} [{:+.0f}, {:+.0f}]".format(*(100 * share for share in astuple(each.difference)))
        test = ["< 0.001" if p < 0.001 else f"{p:.3f}" for p in (each.p_value, each.adjusted_p_value)]
        arms = names[each.strategy], names[each.control]
        rows.append([*arms, gain, f"{each.wins}–{each.losses}", *test, _reading(each, group)])
    note = "An exact paired test over problems, adjusted by Holm's method for the rows of this table."
    if any(arm.planner == "follower" for arm in group.arms):
        note += " A follower gets the same feedback, never sees the goal, and picks legal steps at random."
    return TextTable("Against the control", rows, note, text_columns=2)


def _arms(group: ReportGroup) -> TextTable:
    """What each arm changes. It has no rows if every arm is simply named after its strategy."""
    arms, rows = [arm for arm in group.arms if arm.planner == "model"], [["Arm", "Feedback", "Other changes"]]
    if any(arm.strategy != arm.feedback or arm.changes for arm in arms):
        rows += ([arm.name, arm.feedback.removeprefix(CUSTOM), arm.changes or "–"] for arm in arms)
    return TextTable("The arms", rows, text_columns=3)


def _by_round(group: ReportGroup) -> TextTable:
    rounds = len(group.arms[0].solved_by_round)
    shown = sorted({*range(1, rounds, math.ceil(rounds / _MOST_ROUNDS_SHOWN)), rounds})
    rows = [[arm.name, *(f"{arm.solved_by_round[number - 1].value:.0%}" for number in shown)] for arm in group.arms]
    return TextTable("Solved by round", [["Arm", *map(str, shown)], *rows])


def _by_length(group: ReportGroup) -> TextTable:
    rows = [["Length", *(arm.name for arm in group.arms)]]
    for results in zip(*(arm.solved_by_length for arm in group.arms), strict=True):
        length = "unknown" if results[0].optimal is None else f"{results[0].optimal:g}"
        rows.append([length, *(_rate(result.solved) for result in results)])
    return TextTable("Solved by optimal plan length", rows)


def _costs(group: ReportGroup) -> TextTable:
    quality = ("Best known", "Cost / best", "Proved optimal")
    rows = [["Arm", *quality, "Rounds", "Prompt tokens", "Answer tokens", "Seconds"]]
    for arm in group.arms:
        best = f"{arm.best_known_plans}/{arm.solved.successes}" if arm.solved.successes else "–"
        ratio = "–" if arm.best_known_ratio is None else f"{arm.best_known_ratio:.2f}"
        optimal = f"{arm.optimal_plans}/{arm.rated_plans}" if arm.rated_plans else "–"
        rounds, at_least = sum(arm.answers.values()) / arm.solved.runs, "≥ " if arm.uncounted_calls else ""
        tokens = (f"{at_least}{count:,.0f}" for count in (arm.prompt_tokens, arm.completion_tokens))
        rows.append([arm.name, best, ratio, optimal, f"{rounds:.1f}", *tokens, f"{arm.seconds:,.1f}"])
    note = (
        "Best known: the solutions that cost no more than any plan from search or from an arm. Proved optimal is of "
        "those whose optimum is proved. The rest are means per run, with the shared first answer in every row."
    )
    if any(arm.uncounted_calls for arm in group.arms):
        note += " ≥: the server did not count the tokens of every call."
    return TextTable("Plan quality, tokens and time", rows, note)


def _answers(group: ReportGroup) -> TextTable:
    rows = [[arm.name, *(f"{arm.answers.get(each, 0):,}" for each in _ANSWER_COLUMNS.values())] for arm in group.arms]
    note = "The last three use up their round, but are no failures of planning."
    if late := sum(arm.timed_out_rounds for arm in group.arms):
        note += f" In {counted(late, 'round')} the clock cut the analysis short, so a rerun may get other feedback."
    return TextTable("How the rounds ended", [["Arm", *_ANSWER_COLUMNS], *rows], note)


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


def _rate(rate: Rate) -> str:
    return f"{rate.successes}/{rate.runs}, {rate.value:.0%} [{100 * rate.low:.0f}, {100 * rate.high:.0f}]"
