"""How a class's plans are marked: each gets the validator's verdict, and its cost beside the optimum."""

import math
from threading import Event

from planloop.errors import InputError
from planloop.language.feedback import SLIPS
from planloop.loop import run_of_plan
from planloop.parsing import decode
from planloop.planning.expressions import amount_text
from planloop.planning.task import Task
from planloop.search import solve
from planloop.store import Mark
from planloop.ui.service.hosting import Hosting, NotAllowedError
from planloop.ui.service.marking import Marker

_OPTIMUM_SECONDS = 10
_COLUMNS = ("Valid", "Steps", "Cost", "Optimum", "Cost / optimum", "Failing step", "First error", "Slip", "Doubts")


class PlanMarker(Marker):
    kind, good = "plans", "valid"

    def __init__(self, hosting: Hosting, task: Task, cancel: Event) -> None:
        super().__init__(hosting, task, cancel)
        best = solve(task, optimal=True, seconds=_OPTIMUM_SECONDS, cancel=cancel)
        self._optimum = best.cost if best.optimal else None
        if best.cost is None:
            self.remark = best.summary
        elif best.optimal:
            self.remark = f"The optimum is {amount_text(best.cost)}."
        else:
            self.remark = f"No optimum was proved; the best plan that search found costs {amount_text(best.cost)}."

    def mark(self, content: bytes) -> Mark:
        record = dict.fromkeys(_COLUMNS) | {"Valid": "unreadable", "Optimum": _plain(self._optimum)}
        notes: list[str] = []
        try:
            text = decode(content, on_note=notes.append)
            self.hosting.check_text(text)
            judged = run_of_plan(self.task, text).iterations[0]
        except (InputError, NotAllowedError) as error:
            return Mark("unreadable", "unsure", _cells("", str(error)), record | {"First error": str(error)})
        verdict, doubts = judged.verdict, judged.plan.doubts
        slip = SLIPS[judged.analysis.slip] if judged.analysis.slip else ""
        cost = verdict.cost if judged.valid else None
        cost_text, ratio = ("", None) if cost is None else self._beside_optimum(cost)
        record |= {
            "Steps": len(judged.plan) if judged.plan.kind == "steps" else None,
            "Cost": _plain(cost),
            "Cost / optimum": ratio,
            "Failing step": verdict.failed_step,
            "First error": "" if judged.settles_task else verdict.message,
            "Slip": slip,
            "Doubts": " ".join(doubts),
        }
        if verdict.category == "unreadable":
            return Mark(
                "unreadable", "unsure", _cells("", *(doubts or [verdict.message]), *notes), record, bool(doubts)
            )
        fault = f"{slip.capitalize()}. {verdict.message}" if slip else verdict.message
        word, answer = ("valid", "yes") if judged.settles_task else ("invalid", "no")
        cells = _cells(cost_text, "" if judged.settles_task else fault, *doubts, *notes)
        if doubts:
            return Mark(f"{word}, in doubt", "unsure", cells, record | {"Valid": f"{answer}, in doubt"}, doubtful=True)
        return Mark(word, "good" if judged.settles_task else "bad", cells, record | {"Valid": answer})

    def _beside_optimum(self, cost: float) -> tuple[str, float | None]:
        """The cost in words, such as "6 (optimal)" or "8 (+2)", and its ratio to the optimum."""
        optimum = self._optimum
        if optimum is None:
            return amount_text(cost), None
        if math.isclose(cost, optimum, rel_tol=1e-12):
            return f"{amount_text(cost)} (optimal)", 1.0 if optimum else None
        ratio = cost / optimum if optimum else None
        # Rounding must not make a worse plan look optimal.
        if ratio and round(ratio, 3) != 1:
            ratio = round(ratio, 3)
        return f"{amount_text(cost)} ({cost - optimum:+.10g})", ratio


def _cells(cost: str, *sentences: str) -> dict[str, str]:
    return {"Cost": cost, "Slip and first error": " ".join(sentences).strip()}


def _plain(number: float | None) -> float | None:
    return int(number) if number is not None and number == int(number) else number
