"""Ask a model: the planner, what it is told, and the start of a run."""

from dataclasses import replace

import streamlit as st

from planloop.language import build_prompt, caveat, unsuited
from planloop.planning import Task
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.navigation import open_run
from planloop.ui.options_form import options_form, strategy_form
from planloop.ui.planner_form import planner_form
from planloop.ui.remembered import Remembered
from planloop.ui.service import Choice, Visitor
from planloop.ui.service.solving import run_title
from planloop.ui.session import click_id


def show_asking(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    with st.container(gap="xsmall"):
        text.heading("Planner", "who writes the plans")
        choice = planner_form(visitor)
        _offer_recorded_task(visitor, document, choice)
    chosen = choice or Choice("manual")
    form = _options_of(visitor, chosen)
    text.heading("Feedback", "what it is told about a plan that fails")
    strategy = strategy_form(chosen.preset().feedback, form=form)
    misfit = task and unsuited(task, strategy)
    if remark := task and caveat(task, strategy):
        text.notice("warning" if misfit else "info", remark)
    preset = chosen.preset(strategy)
    goes_on = st.toggle(
        "Until optimal: go on after a valid plan, while a cheaper one is known",
        form.get("optimal", preset.until == "optimal"),
        **form.widget("optimal"),
    )
    with st.expander("Rounds, sampling and prompt"):
        options = options_form(visitor, form, preset, document.id)
    options["until"] = "optimal" if goes_on else "valid"
    foot = st.container(key="start", gap="xsmall")
    with foot, text.errors_shown():
        prompt = task and build_prompt(task, options["style"], document.template, document.texts["example"])
        if prompt and prompt.warning:
            text.notice("warning", prompt.warning)
    with foot.container(horizontal=True, vertical_alignment="center", wrap=False):
        started = st.button(
            "Start the run",
            type="primary",
            icon=":material/play_arrow:",
            disabled=bool(misfit) or not (choice and task),
        )
        text.caption(f"{_about_prompt(document)}At most {options['max_iterations']} rounds, each saved as it ends.")
    run_id = click_id("start", started)
    if started and choice and task:
        with foot, text.errors_shown():
            settings = choice.settings(feedback=strategy, **options)
            # An empty field means the server's own, whatever the planner's preset says.
            settings = replace(settings, temperature=options["temperature"], seed=options["seed"])
            if not choice.recorded:
                settings = replace(settings, template=document.template, example=document.texts["example"])
            open_run(visitor.start(task, settings, choice.replay, run_id, run_title(document)))


def _options_of(visitor: Visitor, choice: Choice) -> Remembered:
    """Options are remembered apart for a recording, the embedded model, the random control, and all the rest."""
    if choice.recorded:
        return Remembered(visitor, f"options-{choice.recorded.id}")
    kind = choice.model.partition(":")[0]
    return Remembered(visitor, f"options-{kind if kind in ('local', 'random') else 'usual'}")


def _offer_recorded_task(visitor: Visitor, document: TaskDocument, choice: Choice | None) -> None:
    if choice and choice.recorded and choice.recorded.task != document.source:
        text.notice("warning", f"These answers were given to another task: {choice.recorded.problem_name}.")


def _about_prompt(document: TaskDocument) -> str:
    own = {"template": document.template, "worked example": document.texts["example"].strip()}
    used = " and ".join(name for name, content in own.items() if content)
    return f"The prompt has your {used}. " if used else ""
