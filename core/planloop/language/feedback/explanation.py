"""Why a plan fails, for a person or a program: its smallest repair, its slip, and a sentence or two."""

from collections.abc import Mapping
from functools import cached_property
from typing import get_args

from planloop.budget import Budget
from planloop.diagnosis import (
    ANALYSIS_SECONDS,
    Analysis,
    Edit,
    Repair,
    Slip,
    analyse,
    find_repair,
    repeatedly_broken_rules,
    solvability,
)
from planloop.language.choices import Strategy, Style, check_strategy, uses_search
from planloop.language.feedback.edits import describe_edits, describe_mend
from planloop.language.feedback.rules import describe_broken_rule
from planloop.language.feedback.writing import write_feedback
from planloop.language.findings import describe_finding
from planloop.language.verdicts import describe_verdict
from planloop.language.wording import wording_of
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.search import search_of
from planloop.validation import validate

SLIPS: Mapping[Slip, str] = {slip: slip.replace("-", " ") for slip in get_args(Slip)}

_MAX_CONDITIONS = 3


class Explanation:
    """Nothing is searched until it is asked for, and nothing at all if the plan's `analysis` is given."""

    def __init__(self, task: Task, plan: Plan, style: Style = "words", analysis: Analysis | None = None) -> None:
        self.task, self.plan, self.style = task, plan, style
        self.validation = validate(task, plan)
        self._wording = wording_of(task, style)
        self._analysis = analysis

    @property
    def analysis(self) -> Analysis:
        """Distances, causes, findings, landmarks and the goal ranking."""
        self._analysis = self._analysis or analyse(search_of(self.task), self.validation)
        return self._analysis

    @property
    def repair(self) -> Plan | None:
        """A valid plan near this one: the plan itself if it is valid, and None if none was found."""
        repair, _ = self._found
        return self.plan if self.validation.valid else Plan(repair.steps) if repair else None

    @property
    def edits(self) -> tuple[Edit, ...]:
        """What turns the plan into its repair, in the plan's order."""
        repair, _ = self._found
        return repair.edits if repair else ()

    @property
    def smallest(self) -> bool:
        """Whether it is proved that no repair has fewer edits."""
        repair, _ = self._found
        return self.validation.valid or (repair is not None and repair.smallest)

    @property
    def slip(self) -> Slip | None:
        """The kind of mistake; None for a valid plan, and for an answer that gives no steps."""
        return self._found[1]

    @property
    def summary(self) -> str:
        """The failure, what holds instead, the rules that are broken, and the repair; or how good the plan is."""
        verdict = describe_verdict(self._wording, self.validation, instead=True, limit=_MAX_CONDITIONS)
        if self.plan.kind == "impossible":
            answer = {True: "wrong", False: "right", None: "unconfirmed"}[self._is_solvable()]
            return self._wording.language.paragraph([verdict, self._wording.say(f"feedback.claim-{answer}")])
        if self.validation.valid and (rating := self.analysis.optimality):
            return self._wording.language.paragraph([verdict, describe_finding(self._wording, rating)])
        return self._wording.language.paragraph([verdict, *self.rule_summaries, self.repair_summary])

    @property
    def rule_summaries(self) -> list[str]:
        """For each rule that several steps break, the rule and those steps."""
        rules = repeatedly_broken_rules(self.task, self.validation)
        return [describe_broken_rule(self._wording, rule) for rule in rules]

    @property
    def repair_summary(self) -> str:
        """A sentence on the repair, and if that is not small, one on the mend; "" where there is nothing to repair."""
        say, edits = self._wording.say, self.edits
        if self.slip is None:
            return say("feedback.doubtful") if self.plan.reading.doubtful and not self.validation.valid else ""
        if self.slip == "no-small-repair":
            mend = self.analysis.mend
            local = describe_mend(self._wording, self.validation, mend) if mend else ""
            return self._wording.language.paragraph([self._no_small_repair(), local])
        if self.slip == "no-gap" and len(edits) > 1:
            return say("feedback.repair-gaps", count=len(edits))
        key = "feedback.repair-smallest" if self.smallest else "feedback.repair-found"
        return say(key, count=len(edits), edits=describe_edits(self._wording, self.plan, edits))

    def feedback(self, strategy: Strategy = "cause") -> str:
        """What a model would be told about the plan under the strategy."""
        check_strategy(strategy)
        needs_search = not self.validation.valid and (uses_search(strategy) or self.plan.kind == "impossible")
        analysis = self.analysis if needs_search else self._analysis
        return write_feedback(self._wording, strategy, self.validation, analysis)

    def __str__(self) -> str:
        return self.summary

    def __repr__(self) -> str:
        return f"<Explanation: {self.summary}>"

    @cached_property
    def _found(self) -> tuple[Repair | None, Slip | None]:
        if self._analysis is not None:
            return self._analysis.repair, self._analysis.slip
        return find_repair(search_of(self.task), self.validation, Budget.of_work(ANALYSIS_SECONDS))

    def _no_small_repair(self) -> str:
        if self.edits:
            key = "repair-large-smallest" if self.smallest else "repair-large"
        else:
            key = "repair-impossible" if self._is_solvable() is False else "repair-none"
        return self._wording.say(f"feedback.{key}", count=len(self.edits))

    def _is_solvable(self) -> bool | None:
        if self._analysis is not None:
            return self._analysis.distances[0].reachable
        return solvability(search_of(self.task), ANALYSIS_SECONDS, repeatable=True)[0].reachable
