"""How a class's plans are marked: each gets the validator's verdict, and its cost beside the optimum."""

import math
from functools import partial
from threading import Event

from planloop.errors import InputError
from planloop.language.feedback import SLIPS
from planloop.loop import run_of_plan
from planloop.parsing import decode
from planloop.planning import Task, amount_text
from planloop.search import solve
from planloop.store import Mark, TaskDocument
from planloop.ui.service.hosting import Hosting, NotAllowedError
from planloop.ui.service.marking import Marker, Scheme
from planloop.ui.service.visitor import Visitor

_OPTIMUM_SECONDS = 10
_COLUMNS = ("Valid", "Steps", "Cost", "Optimum", "Cost / optimum", "Failing step", "First error", "Slip", "Doubts")


def _prepare(visitor: Visitor, document: TaskDocument, cancel: Event) -> Marker:
    task = document.task()
    best = solve(task, optimal=True, seconds=_OPTIMUM_SECONDS, cancel=cancel)
    if best.cost is None:
        remark = best.summary
    elif best.optimal:
        remark = f"The optimum is {amount_text(best.cost)}."
    else:
        remark = f"No optimum was proved; the best plan that search found costs {amount_text(best.cost)}."
    return Marker(partial(_mark, visitor.hosting, task, best.cost if best.optimal else None), remark)


PLANS = Scheme("plans", "valid", _prepare)


def _mark(hosting: Hosting, task: Task, optimum: float | None, content: bytes) -> Mark:
    """The mark for one student's file. One that cannot be read gets a row too, which says why."""
    record = dict.fromkeys(_COLUMNS) | {"Valid": "unreadable", "Optimum": _plain(optimum)}
    notes: list[str] = []
    try:
        text = decode(content, on_note=notes.append)
        hosting.check_text(text)
        judged = run_of_plan(task, text).iterations[0]
    except (InputError, NotAllowedError) as error:
        return Mark("unreadable", "unsure", _cells("", str(error)), record | {"First error": str(error)})
    verdict = judged.verdict
    slip = SLIPS[judged.analysis.slip] if judged.analysis.slip else ""
    cost = verdict.cost if judged.valid else None
    record |= {
        "Steps": len(judged.plan) if judged.plan.kind == "steps" else None,
        "Cost": _plain(cost),
        "Cost / optimum": _ratio(cost, optimum),
        "Failing step": verdict.failed_step,
        "First error": "" if judged.settles_task else verdict.message,
        "Slip": slip,
        "Doubts": " ".join(judged.plan.doubts),
    }
    if verdict.category == "unreadable":
        cells = _cells("", *(judged.plan.doubts or [verdict.message]), *notes)
        return Mark("unreadable", "unsure", cells, record, doubtful=bool(judged.plan.doubts))
    fault = f"{slip.capitalize()}. {verdict.message}" if slip else verdict.message
    word, answer = ("valid", "yes") if judged.settles_task else ("invalid", "no")
    cells = _cells(_describe_cost(cost, optimum), "" if judged.settles_task else fault, *judged.plan.doubts, *notes)
    if judged.plan.doubts:
        return Mark(f"{word}, in doubt", "unsure", cells, record | {"Valid": f"{answer}, in doubt"}, doubtful=True)
    return Mark(word, "good" if judged.settles_task else "bad", cells, record | {"Valid": answer})


def _cells(cost: str, *sentences: str) -> dict[str, str]:
    return {"Cost": cost, "Slip and first error": " ".join(sentences).strip()}


def _describe_cost(cost: float | None, optimum: float | None) -> str:
    """Such as "6 (optimal)" or "8 (+2)"."""
    if cost is None or optimum is None:
        return "" if cost is None else amount_text(cost)
    if _is_optimal(cost, optimum):
        return f"{amount_text(cost)} (optimal)"
    return f"{amount_text(cost)} ({cost - optimum:+.10g})"


def _ratio(cost: float | None, optimum: float | None) -> float | None:
    """Cost over optimum, to three decimals; or unrounded, if rounding would make a worse plan look optimal."""
    if cost is None or not optimum:
        return None
    rounded = round(cost / optimum, 3)
    return rounded if rounded != 1 or _is_optimal(cost, optimum) else cost / optimum


def _is_optimal(cost: float, optimum: float) -> bool:
    return math.isclose(cost, optimum, rel_tol=1e-12)


def _plain(number: float | None) -> float | None:
    return int(number) if number is not None and number == int(number) else number
