"""The stepper as a Streamlit element. It runs in the browser, so that a step needs no rerun."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from planloop.loop import Run
from planloop.ui.elements import component
from planloop.viewer import view_run

ActionKind: TypeAlias = Literal["branch", "continue", "export", "edit", "deeper", "pick", "works", "fails"]


@dataclass(frozen=True)
class StepperAction:
    """A click that the page must act on, made at this `step` of a round's plan, or of its repair if `repaired`.

    "export" has a `format`, "edit" a `file` and a `line`, and "pick" the index of a `candidate` plan.
    """

    kind: ActionKind
    round: int
    step: int
    repaired: bool = False
    format: str = ""
    file: str = ""
    line: int = 1
    candidate: int = 0


def stepper(
    run: Run,
    *,
    key: str,
    round: int | None = None,
    step: int | None = None,
    quiz: bool = False,
    actions: Sequence[ActionKind] = (),
    sync_url: bool = True,
    analysing: bool = False,
) -> StepperAction | None:
    """Shows the run, and returns the action that was just clicked, if any. It offers only these `actions`.

    It opens where the URL says, or else at `round` and `step`, or else at the first round's failure. After that
    the position is the user's, until the run, the URL or these arguments change. `analysing` says that a deeper
    analysis is under way.
    """
    options: dict[str, object] = {"key": key, "round": round, "step": step, "quiz": quiz, "syncUrl": sync_url}
    options |= {"actions": list(actions), "analysing": analysing}
    element = component("stepper/hosts/streamlit.js", "stepper/stepper.css")
    result = element(key=key, data={"run": view_run(run), "options": options}, on_action_change=lambda: None)
    clicked = result.get("action")
    return StepperAction(**clicked) if clicked and clicked["kind"] in actions else None


def save_file(name: str, text: str) -> None:
    """Has the browser save the text as a file, once."""
    component("stepper/hosts/download.js")(
        key="download", data={"id": secrets.token_hex(8), "name": name, "text": text}
    )
