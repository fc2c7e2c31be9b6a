"""What the failure lab counts. A case is one answer of a run, or the lack of one where a call failed."""

from typing import Any, Literal, TypeAlias, get_args

from planloop.diagnosis import broken_rules
from planloop.language import wording_of
from planloop.language.feedback import describe_rule
from planloop.loop import Category, Iteration, Run, task_of
from planloop.loop.analyses import failure_logged
from planloop.store.database import Database
from planloop.store.texts import folded
from planloop.validation import Destroyed, NeverHeld, NeverHolds, Shortfall

CaseCause: TypeAlias = Literal[
    Category, "destroyed", "never-held", "never-holds", "shortfall", "other-fault", "doubtful", "error", "no-answer"
]
"""A round's category, with "precondition" split by why it is unmet, where that is known; or why there is no round.

A plan that fails but was read with doubt is "doubtful": the fault may be the reader's.
"""

CaseKind: TypeAlias = Literal["solved", "failed", "doubtful", "truncated", "unreadable", "error", "no-answer"]
"""Only "failed" is a failure of planning."""

_CAUSES: dict[type, CaseCause] = {
    NeverHolds: "never-holds",
    Shortfall: "shortfall",
    Destroyed: "destroyed",
    NeverHeld: "never-held",
}


def kind_of(cause: CaseCause) -> CaseKind:
    if cause in ("valid", "rightly-impossible"):
        return "solved"
    return next((kind for kind in get_args(CaseKind) if kind == cause), "failed")


def fails_in_doubt(iteration: Iteration) -> bool:
    return kind_of(iteration.verdict.category) == "failed" and iteration.plan.reading.doubtful


def write_cases(database: Database, run: Run) -> None:
    """Replaces the cases of a stored run. That of its best round, or else the last, is the `final` one."""
    cases = [_case_of(run, iteration) for iteration in run.iterations]
    if run.outcome == "error" or not cases:
        cause = "error" if run.outcome == "error" else "no-answer"
        cases.append({"cause": cause, "predicates": "", "action": "", "message": run.message, "text": ""})
    final = run.best.number if run.best else len(cases)
    flagged = any(iteration.disputed for iteration in run.iterations)
    starts = (start for iteration in run.iterations for start in iteration.analysis.distances[:1])
    optimal = next((start.length for start in starts if start.exact and start.length is not None), None)
    database.change("DELETE FROM cases WHERE run_id = ?", run.id)
    for number, case in enumerate(cases, start=1):
        message, text = case.pop("message"), case.pop("text")
        key = {"run_id": run.id, "number": number}
        database.put("cases", key, **case, final=number == final, flagged=flagged, optimal=optimal)
        searched = "\n".join((run.id, run.title, run.domain_name, run.problem_name, run.origin.name, message, text))
        database.change("INSERT INTO case_texts VALUES (last_insert_rowid(), ?, ?)", message, folded(searched))


def _case_of(run: Run, iteration: Iteration) -> dict[str, Any]:
    """The round's columns in the table `cases`, with its verdict as `message` and its searchable `text`."""
    plan, verdict, analysis, cause = iteration.plan, iteration.verdict, iteration.analysis, _cause_of(iteration)
    failed = kind_of(cause) == "failed"
    position, slip = (verdict.failed_step, analysis.slip) if failed else (None, None)
    rules = _rules_broken(run, iteration) if position else {}
    feedback = iteration.logged.feedback if iteration.logged else iteration.feedback
    return {
        "cause": cause,
        "predicates": "\n".join(verdict.predicates) if failed else "",
        "rules": "\n".join(rules),
        "rule_sentences": "\n".join(rules.values()),
        "best_cost": analysis.optimality.best if analysis.optimality else None,
        "dearer": analysis.optimality is not None and analysis.optimality.cheaper is not None,
        # A malformed step may name anything, so only the domain's own actions are counted.
        "action": plan[position - 1].action if position and cause != "bad-step" else "",
        "position": position,
        "length": len(plan) if plan.kind == "steps" else None,
        "slip": slip or "",
        "edits": len(analysis.repair.edits) if slip and analysis.repair else None,
        "doubtful": plan.reading.doubtful,
        "message": verdict.message,
        "text": f"{iteration.completion.text}\n{feedback or ''}",
    }


def _rules_broken(run: Run, iteration: Iteration) -> dict[str, str]:
    """A sentence for each rule that the plan breaks, by the rule's key.

    Later failures may only follow from the first, so a rule that the first does not break needs three steps to count.
    """
    with failure_logged():
        task = task_of(run.task)
        return {
            rule.key: " ".join(describe_rule(wording_of(task, "words"), rule).split())
            for rule in broken_rules(task, iteration.plan)
            if iteration.verdict.failed_step in rule.steps or len(rule.steps) >= 3
        }
    return {}


def _cause_of(iteration: Iteration) -> CaseCause:
    """Of several unmet conditions, the one that is hardest to mend names the cause."""
    category = iteration.verdict.category
    if fails_in_doubt(iteration):
        return "doubtful"
    if category != "precondition" or iteration.analysis.method == "none":
        return category
    kinds = {type(cause) for cause in iteration.analysis.causes}
    otherwise: CaseCause = "never-held" if iteration.verdict.predicates else "other-fault"
    return next((name for kind, name in _CAUSES.items() if kind in kinds), otherwise)
