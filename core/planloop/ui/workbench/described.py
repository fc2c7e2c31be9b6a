"""A described task: how it stands, each of its rounds, and the result for the user to judge."""

import streamlit as st

from planloop.formalizing import Draft, Formalization, conversation_for
from planloop.language import build_prompt
from planloop.loop import Origin, is_model, run_of_plan
from planloop.models import completion_notes
from planloop.paths import app_folder
from planloop.planning import Plan, Task
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.activity import REFRESH_SECONDS, show_activity
from planloop.ui.editor import draft_editor
from planloop.ui.fixes_html import listing_html
from planloop.ui.live import ask_person
from planloop.ui.navigation import query_number
from planloop.ui.planner_form import change_model_menu
from planloop.ui.service import Choice, Visitor
from planloop.ui.service.describing import CUT_SHORT, Describing, has_ended
from planloop.ui.session import redraw_for_news, searched
from planloop.ui.stepper import stepper
from planloop.ui.workbench.preview import show_pictures

_RESULT = 0
"""Stands for the result among the rounds' numbers."""

_STATUSES = {
    "unchecked": "not checked",
    "incomplete": "incomplete",
    "errors": "errors",
    "no-plan": "no plan",
    "unknown": "loads",
    "has-plan": "has a plan",
}


def show_described(visitor: Visitor, document: TaskDocument, made: Formalization) -> None:
    if made.outcome != "running" and visitor.tasks.open(document.id).version != document.version:
        # A round has ended since the page read the task.
        st.rerun()
    st.html(app_folder() / "assets/fixes/fixes.css")
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    status = st.container(key="described-status", gap="xsmall")
    with bar:
        number = _pick_round(made)
        text.caption(f"Replies: {'; '.join(dict.fromkeys(str(each.origin) for each in made.iterations or (made,)))}")
    with status, text.errors_shown():
        with bar:
            _controls(visitor, made)
        _show_standing(visitor, document, made)
    if number:
        _show_round(made, made.iterations[number - 1])
    elif made.task and made.result and has_ended(made):
        _show_result(visitor, made, made.task, made.result)


def _pick_round(made: Formalization) -> int:
    """The address decides. Without a round in it, the latest is shown."""
    titles = {each.number: f"Round {each.number}: {_STATUSES[each.status]}" for each in made.iterations}
    if made.task and has_ended(made):
        titles[_RESULT] = "Result"
    if not titles:
        return _RESULT
    wanted = query_number("draft")
    shown = wanted if wanted is not None and wanted in titles else list(titles)[-1]
    picked = st.segmented_control(
        "Round",
        list(titles),
        default=shown,
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        # Under one key, Streamlit would go on showing the round that was the latest.
        key=f"draft-{made.id}-{shown}-{list(titles.values())}",
        wrap=True,
    )
    if picked not in (None, shown):
        st.query_params["draft"] = str(picked)
        st.rerun()
    return shown


def _controls(visitor: Visitor, made: Formalization) -> None:
    def go_on(choice: Choice | None) -> None:
        Describing(visitor).resume(made, choice)
        _show_latest()

    ran_out = has_ended(made) and not (made.iterations and made.iterations[-1].feedback is None)
    if made.outcome in CUT_SHORT or ran_out:
        change_model_menu(visitor, made, go_on)
        if is_model(made.settings) and st.button("Go on in any chat"):
            go_on(Choice("manual"))
        if st.button("More rounds" if ran_out else "Resume", type="primary", icon=":material/play_arrow:"):
            go_on(None)
    if st.button("Describe another", type="tertiary"):
        st.query_params["another"] = made.task_id
        st.rerun()


def _show_latest() -> None:
    st.query_params.pop("draft", None)
    st.rerun()


def _show_standing(visitor: Visitor, document: TaskDocument, made: Formalization) -> None:
    last = made.iterations[-1] if made.iterations else None
    if made.outcome == "running":
        st.fragment(_follow, run_every=REFRESH_SECONDS)(visitor, made)
    elif made.outcome == "waiting":
        number = len(made.iterations) + 1
        draft = f"reply:{made.task_id}/{number}"
        if ask_person(visitor, conversation_for(made), draft):
            Describing(visitor).answer(made, visitor.drafts.get(draft))
            _show_latest()
    elif made.outcome in CUT_SHORT:
        why = made.message or "PlanLoop was closed in the middle of this."
        text.notice("error" if made.outcome == "error" else "warning", f"{why} The rounds so far are kept.")
    elif made.message or made.outcome in ("unsolvable", "unfinished"):
        text.notice("warning", made.message or "The rounds ran out before the task had a plan.")
    files = document.texts["domain"], document.texts["problem"]
    if last and made.outcome != "running" and files != (last.domain_text, last.problem_text):
        text.notice(
            "info",
            "You have edited the task. This view and the model go by the rounds, and a further round makes a new "
            "version; your edit then stays under Earlier versions.",
        )


def _follow(visitor: Visitor, made: Formalization) -> None:
    """Redraws only the progress, until there is news."""
    activity = visitor.activity(made.id)
    if Describing(visitor).find(made.task_id) != made:
        redraw_for_news()
    is_answered = bool(made.iterations) and made.iterations[-1].feedback is None
    with st.container(horizontal=True, vertical_alignment="center"):
        title = f"Round {len(made.iterations) + (not is_answered)} of at most {made.settings.max_iterations}"
        show_activity(activity, title)
        if activity:
            st.button("Stop", icon=":material/stop:", on_click=visitor.stop, args=(made.id,))


def _show_round(made: Formalization, draft: Draft) -> None:
    before = made.iterations[draft.number - 2] if draft.number > 1 else None
    files, exchange = st.columns(2)
    with files.container(gap="xsmall", key="round-files"):
        versions = [("problem.pddl", before.problem_text if before else "", draft.problem_text)]
        if not made.domain:
            versions.insert(0, ("domain.pddl", before.domain_text if before else "", draft.domain_text))
        for name, old, new in versions:
            change = "none yet" if not new else "new" if not old else "unchanged" if old == new else "changed"
            text.heading(name, change)
            st.html(listing_html(old or new, new, [each for each in draft.diagnostics if each.file == name]))
    with exchange.container(gap="xsmall", key="round-exchange"):
        if draft.verdict:
            text.notice("info" if draft.status in ("has-plan", "unknown") else "error", draft.verdict)
        for warning in (*draft.warnings, *completion_notes(draft.completion)):
            text.notice("warning", warning)
        if draft.feedback:
            is_sent = draft.number < len(made.iterations)
            text.heading("What the model was told" if is_sent else "What the model is told next")
            text.verbatim(draft.feedback)
        text.heading("The reply", str(draft.origin))
        text.verbatim(draft.completion.text, 320)
        if before is None:
            with st.expander("The prompt"):
                text.verbatim(conversation_for(made).system)


def _show_result(visitor: Visitor, made: Formalization, task: Task, draft: Draft) -> None:
    describing, objection = Describing(visitor), f"objection:{made.task_id}/{len(made.iterations)}"
    notices = st.container(key="result-notices", gap="xsmall")
    with notices:
        _show_verdict(made, draft)
    yours, words, pictures = st.columns([3, 5, 3])
    with pictures.container(gap="xsmall"):
        show_pictures(task, "11rem")
    with words.container(gap="xsmall"):
        text.heading("The PDDL, put back into words", "by PlanLoop, not by the model")
        with st.container(height=380, gap="xsmall", key="in-words"):
            _show_in_words(task)
    with yours.container(gap="xsmall"):
        text.heading("Your description")
        with st.container(height=205, key="description"):
            text.paragraph(made.description)
        draft_editor(visitor.drafts, [objection], key=f"editor-{objection}", height="110px", toolbar=False)
        with st.container(horizontal=True, vertical_alignment="center"):
            # With the round in its key, a click in a stale tab cannot accept a result that it has not shown.
            accepted = st.button("Accept", type="primary", disabled=made.accepted, key=f"accept-{objection}")
            objected = st.button("Send my objection", key=f"send-{objection}")
    action = None
    if draft.status == "has-plan":
        text.heading(
            "A plan that this PDDL allows", "Click a step. If it is wrong, say that it should not be possible."
        )
        with st.container(key="queue-plan"):
            run = searched(
                visitor, "plan", (task, draft.plan), lambda: run_of_plan(task, Plan(draft.plan), Origin("search"))
            )
        action = stepper(run, key=f"described-{made.id}-{draft.number}", step=0, actions=["fails"], sync_url=False)
    with notices, text.errors_shown():
        if accepted:
            describing.accept(made)
            _show_latest()
        elif objected or action:
            describing.object(made, visitor.drafts.get(objection), action.step if action else None)
            _show_latest()


def _show_verdict(made: Formalization, draft: Draft) -> None:
    if made.accepted:
        text.notice("success", "You have accepted this task. It is among My tasks, ready for Solve and Ask a model.")
    elif draft.status == "has-plan":
        text.notice("info", "The task has a plan, but that does not make it the task that you meant. Check it below.")
    else:
        text.notice("warning", draft.verdict)
    for warning in draft.warnings:
        text.notice("warning", warning)
    if made.comparison:
        text.notice("success" if made.same else "warning", f"Beside the reference: {made.comparison}")
    if remarks := [each for each in draft.diagnostics if each.severity == "warning"]:
        with st.expander(f"Warnings about the PDDL: {len(remarks)}"):
            text.verbatim("\n".join(map(str, remarks)))


def _show_in_words(task: Task) -> None:
    """The problem first, and then the domain's rules."""
    parts = sorted(build_prompt(task, "words").parts, key=lambda part: part.section == "domain")
    shown = (part for part in parts if not part.glossary and part.section != "answer_format")
    text.definitions({part.title: part.sentences for part in shown})
