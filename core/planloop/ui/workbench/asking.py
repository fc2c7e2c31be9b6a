"""Ask a model: the planner, what it is told, and the start of a run."""

from dataclasses import replace

import streamlit as st

from planloop.language import build_prompt, caveat, unsuited
from planloop.loop import Settings
from planloop.loop.settings import check_settings
from planloop.planning.task import Task
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.editor import draft_editor
from planloop.ui.forms import Remembered, history_entry, strategy_entry, style_entry
from planloop.ui.navigation import open_run
from planloop.ui.planner_form import planner_form
from planloop.ui.service import Choice, Visitor
from planloop.ui.service.tasks import run_title
from planloop.ui.session import creating_button
from planloop.ui.task_picker import show_task


def show_asking(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    text.heading("Planner", "who writes the plans")
    choice = planner_form(visitor)
    if choice and choice.recorded and choice.recorded.task != document.source:
        text.notice("warning", f"These answers were given to another task: {choice.recorded.problem_name}.")
        if st.button("Use that task"):
            recorded = visitor.tasks.of_run(choice.recorded)
            is_known = recorded.saved or recorded.id == recorded.example
            show_task(recorded if is_known else visitor.tasks.duplicate(recorded))
    settings = _settings_form(visitor, document, task, choice or Choice("manual"))
    with st.container(key="start", gap="xsmall"), text.errors_shown():
        if task and (warning := build_prompt(task, settings.style, settings.template, settings.example).warning):
            text.notice("warning", warning)
        is_ready = task and choice and not unsuited(task, settings.feedback)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            run_id = creating_button(
                "Start the run", type="primary", icon=":material/play_arrow:", disabled=not is_ready
            )
            text.caption(f"At most {settings.max_iterations} rounds, each saved as it ends.")
        if run_id and choice and task:
            check_settings(settings)
            open_run(visitor.start(task, settings, choice.replay, run_id, run_title(document)))


def _settings_form(visitor: Visitor, document: TaskDocument, task: Task | None, choice: Choice) -> Settings:
    """The planner's preset, with whatever the visitor has changed. These settings are not checked yet."""
    form, goals = _options_of(visitor, choice), f"goals:{document.id}"
    text.heading("Feedback", "what it is told about a plan that fails")
    strategy = strategy_entry(form, choice.preset().feedback)
    if task and (remark := caveat(task, strategy)):
        text.notice("warning" if unsuited(task, strategy) else "info", remark)
    preset = choice.preset(strategy)
    if not choice.recorded:
        preset = replace(preset, template=document.template, example=document.texts["example"])
    until_optimal = "Until optimal: go on after a valid plan, while a cheaper one is known"
    goes_on = st.toggle(until_optimal, **form.entry("optimal", preset.until == "optimal"))
    with st.expander("Rounds, sampling and prompt"):
        with st.container(horizontal=True):
            rounds = form.count("rounds", "Rounds at most", preset.max_iterations, visitor.hosting.most_rounds)
            temperature = form.optional_number(
                "temperature", "Temperature", preset.temperature, min_value=0.0, step=0.1, placeholder="The server's"
            )
            seed = form.optional_number(
                "seed", "Seed", preset.seed and preset.seed % 2**31, min_value=0, placeholder="None"
            )
        with st.container(horizontal=True, gap="medium"):
            style, history = style_entry(form, preset.style), history_entry(form, preset.history)
        text.caption("Candidate goals: the recognizer says which a plan is heading for. With none, it derives its own.")
        draft_editor(visitor.drafts, goals, "4.5rem")
    return replace(
        preset,
        feedback=strategy,
        until="optimal" if goes_on else "valid",
        max_iterations=rounds,
        temperature=temperature,
        seed=seed,
        style=style,
        history=history,
        goals=tuple(line.strip() for line in visitor.drafts.get(goals).splitlines() if line.strip()),
    )


def _options_of(visitor: Visitor, choice: Choice) -> Remembered:
    """Options are remembered apart for a recording, the embedded model, the random control, and all the rest."""
    if choice.recorded:
        return Remembered(visitor, f"options-{choice.recorded.id}")
    kind = choice.model.partition(":")[0]
    return Remembered(visitor, f"options-{kind if kind in ('local', 'random') else 'usual'}")
