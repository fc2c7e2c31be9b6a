"""Describe a task: the form that starts a formalization, its rounds, and the result for the user to judge."""

from dataclasses import replace

import streamlit as st

from planloop.bundled import bundled_examples
from planloop.formalizing import ROUNDS, Draft, Formalization, conversation_for, language_in
from planloop.language import build_prompt
from planloop.loop import Origin, run_of_plan
from planloop.models import completion_notes
from planloop.planning.plan import Plan
from planloop.planning.task import Task, TaskSource
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.editor import draft_editor
from planloop.ui.elements import tabs
from planloop.ui.fixes_html import listing_html
from planloop.ui.forms import Remembered
from planloop.ui.live import ask_person, follow_rounds
from planloop.ui.planner_form import KINDS, change_model_button, planner_form
from planloop.ui.service import CUT_SHORT, Choice, Visitor
from planloop.ui.service.describing import Describing, has_ended
from planloop.ui.session import creating_button, search_turn, searched
from planloop.ui.stepper import stepper
from planloop.ui.task_picker import show_task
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


def show_describing(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    form, describing = Remembered(visitor, "describe"), Describing(visitor)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.heading("Describe a task", "A model writes the PDDL, and you judge it.")
        example_id = creating_button("See an example", type="tertiary")
    draft_editor(visitor.drafts, "description", "9rem")
    with st.container(horizontal=True, vertical_alignment="center"):
        about = "The model writes only the problem, and the domain is never changed."
        with_domain = st.checkbox("Use the editor's domain", help=about, **form.entry("given", False))
        about = "In the end, the result is compared with it. The model is told nothing of this."
        with_reference = st.checkbox("Compare with the editor's task", help=about, **form.entry("reference", False))
    text.heading("Planner", "who writes the PDDL")
    choice = planner_form(visitor, [kind for kind in KINDS if kind != "control"])
    with st.container(key="start", gap="xsmall"), text.errors_shown():
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            new_id = creating_button(
                "Write the PDDL", type="primary", icon=":material/play_arrow:", disabled=not choice
            )
            rounds = form.count("rounds", "Rounds at most", ROUNDS, visitor.hosting.most_rounds, width=130)
            text.caption("The result is a new task among My tasks.")
        if example_id:
            with search_turn(visitor):
                show_task(describing.open_example(example_id))
        elif new_id and choice:
            description = visitor.drafts.get("description")
            given = _given(document, description) if with_domain else None
            reference = document.task().source if with_reference else None
            show_task(describing.start(description, choice, rounds, new_id, given, reference))


def _given(document: TaskDocument, description: str) -> TaskSource:
    """The editor's task, to be the given domain. An example takes its phrases in the description's language."""
    suffix = ".zh" if language_in(description) == "zh" else ""
    example = bundled_examples().get(document.id.partition(".")[0] + suffix)
    return replace(document.source, phrases=example.source.phrases) if example else document.source


def show_described(visitor: Visitor, document: TaskDocument, record: Formalization) -> None:
    if record.outcome != "running" and visitor.tasks.open(document.id).version != document.version:
        # A round has ended since the page read the task.
        st.rerun()
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    status = st.container(key="described-status", gap="xsmall")
    with bar:
        number = _pick_round(record)
        authors = dict.fromkeys(str(each.origin) for each in record.iterations or (record,))
        text.caption(f"Replies: {'; '.join(authors)}")
    with status, text.errors_shown():
        with bar:
            _controls(visitor, record)
        _show_status(visitor, document, record)
    if number:
        _show_round(record, record.iterations[number - 1])
    elif record.task and record.result and has_ended(record):
        _show_result(visitor, record, record.task, record.result)


def _pick_round(record: Formalization) -> int:
    """Draws the choice of a round, and returns the one that the URL names, or else the latest."""
    titles = {str(each.number): f"Round {each.number}: {_STATUSES[each.status]}" for each in record.iterations}
    if record.task and has_ended(record):
        titles[str(_RESULT)] = "Result"
    if not titles:
        return _RESULT
    wanted = st.query_params.get("draft", "")
    shown = wanted if wanted in titles else list(titles)[-1]
    # The key changes with the titles, or Streamlit would take the round that was the latest for a choice.
    tabs("Round", titles, "draft", shown, f"draft-{record.id}-{list(titles.values())}", wrap=True)
    return int(shown)


def _controls(visitor: Visitor, record: Formalization) -> None:
    def go_on(choice: Choice | None) -> None:
        Describing(visitor).resume(record, choice)
        st.query_params.pop("draft", None)

    ran_out = has_ended(record) and not (record.iterations and record.iterations[-1].feedback is None)
    if record.outcome in CUT_SHORT or ran_out:
        change_model_button(visitor, record.settings, go_on)
        if st.button("More rounds" if ran_out else "Resume", type="primary", icon=":material/play_arrow:"):
            go_on(None)
            st.rerun()
    if st.button("Describe another", type="tertiary"):
        st.query_params["another"] = record.task_id
        st.rerun()


def _show_latest() -> None:
    st.query_params.pop("draft", None)
    st.rerun()


def _show_status(visitor: Visitor, document: TaskDocument, record: Formalization) -> None:
    last = record.iterations[-1] if record.iterations else None
    if record.outcome == "running":
        follow_rounds(visitor, record, lambda: Describing(visitor).find(record.task_id))
    elif record.outcome == "waiting":
        number = len(record.iterations) + 1
        draft = f"reply:{record.task_id}/{number}"
        if ask_person(visitor, conversation_for(record), draft):
            Describing(visitor).answer(record, visitor.drafts.get(draft))
            _show_latest()
    elif record.outcome in CUT_SHORT:
        why = record.message or "PlanLoop was closed in the middle of this."
        text.notice("error" if record.outcome == "error" else "warning", f"{why} The rounds so far are kept.")
    elif record.message or record.outcome in ("unsolvable", "unfinished"):
        text.notice("warning", record.message or "The rounds ran out before the task had a plan.")
    files = document.texts["domain"], document.texts["problem"]
    if record.task_id in visitor.site.formalizations.of(visitor.owner):
        text.notice("warning", "These rounds are not saved, and end with the app: copy the files.")
    elif last and record.outcome != "running" and files != (last.domain_text, last.problem_text):
        text.notice(
            "info",
            "You have edited the task. This view and the model go by the rounds, and a further round makes a new "
            "version; your edit then stays under Earlier versions.",
        )


def _show_round(record: Formalization, draft: Draft) -> None:
    before = record.iterations[draft.number - 2] if draft.number > 1 else None
    files, exchange = st.columns(2)
    with files.container(gap="xsmall", key="round-files"):
        versions = [("problem.pddl", before.problem_text if before else "", draft.problem_text)]
        if not record.domain:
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
            is_sent = draft.number < len(record.iterations)
            text.heading("What the model was told" if is_sent else "What the model is told next")
            text.verbatim(draft.feedback)
        text.heading("The reply", str(draft.origin))
        text.verbatim(draft.completion.text, 320)
        if before is None:
            with st.expander("The prompt"):
                text.verbatim(conversation_for(record).system)


def _show_result(visitor: Visitor, record: Formalization, task: Task, draft: Draft) -> None:
    describing, objection = Describing(visitor), f"objection:{record.task_id}/{len(record.iterations)}"
    notices = st.container(key="result-notices", gap="xsmall")
    with notices:
        _show_verdict(record, draft)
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
            text.paragraph(record.description)
        draft_editor(visitor.drafts, objection, "110px")
        with st.container(horizontal=True, vertical_alignment="center"):
            # With the round in its key, a click in a stale tab cannot accept a result that it has not shown.
            accepted = st.button("Accept", type="primary", disabled=record.accepted, key=f"accept-{objection}")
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
        action = stepper(run, key=f"described-{record.id}-{draft.number}", step=0, actions=["fails"], sync_url=False)
    with notices, text.errors_shown():
        if accepted:
            describing.accept(record)
            _show_latest()
        elif objected or action:
            describing.object(record, visitor.drafts.get(objection), action.step if action else None)
            _show_latest()


def _show_verdict(record: Formalization, draft: Draft) -> None:
    if record.accepted:
        text.notice("success", "You have accepted this task. It is among My tasks, ready for Solve and Ask a model.")
    elif draft.status == "has-plan":
        text.notice("info", "The task has a plan, but that does not make it the task that you meant. Check it below.")
    else:
        text.notice("warning", draft.verdict)
    for warning in draft.warnings:
        text.notice("warning", warning)
    if record.comparison:
        text.notice("success" if record.same else "warning", f"Beside the reference: {record.comparison}")
    if remarks := [each for each in draft.diagnostics if each.severity == "warning"]:
        with st.expander(f"Warnings about the PDDL: {len(remarks)}"):
            text.verbatim("\n".join(map(str, remarks)))


def _show_in_words(task: Task) -> None:
    """The problem first, and then the domain's rules."""
    parts = sorted(build_prompt(task, "words").parts, key=lambda part: part.section == "domain")
    shown = (part for part in parts if not part.glossary and part.section != "answer_format")
    text.definitions({part.title: part.sentences for part in shown})
