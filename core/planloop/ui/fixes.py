"""Fixes to a task's PDDL: shown as diffs, applied with a click, checked again, and undone."""

from dataclasses import replace
from itertools import takewhile

import streamlit as st

from planloop.modelling import Evidence, Fix, caution, discrepancy, explain_no_plan, find_fixes, solvable_fixes
from planloop.planning.task import Task
from planloop.search import solve
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.fixes_html import chain_html, fix_html, with_code
from planloop.ui.navigation import open_task
from planloop.ui.service import TaskChange, Visitor
from planloop.ui.session import close_dialog, copy_id, current_visitor, open_dialog, page_state, search_turn, searched
from planloop.ui.task_picker import change_task, follow_change
from planloop.validation import validate

_FIXED = "fixed-document"
_SHOWN, _CLOSE = 3, 4
"""At most `_SHOWN` fixes are listed at first: those whose log odds are within `_CLOSE` of the best."""


def open_fixes(document: TaskDocument, evidence: Evidence | None) -> None:
    """Opens a dialog with the fixes that would make the task fit the evidence; or, with none, give it a plan."""
    open_dialog(_title(evidence), lambda: _inquire(current_visitor(), document, evidence))


def fixed_document() -> TaskDocument | None:
    """The task as the dialog has just left it, if it has applied or undone a fix. That may be a copy."""
    document: TaskDocument | None = page_state().pop(_FIXED, None)
    return document


def show_no_plan(visitor: Visitor, document: TaskDocument, task: Task) -> None:
    """Why a task that is proved to have no plan has none, and the fixes that would give it one."""
    with text.errors_shown():
        if fix := _offer_solvable(visitor, task, linked=True):
            note = f"{_done(fix)} Checked again: the task has a plan."
            change_task(visitor, document, note, domain=fix.domain_text, problem=fix.problem_text)


def _title(evidence: Evidence | None) -> str:
    if evidence is None:
        return "Why this task has no plan"
    return f"This {'plan' if evidence.works else 'step'} should {'not be possible' if evidence.fails else 'work'}"


def _inquire(visitor: Visitor, document: TaskDocument, evidence: Evidence | None) -> None:
    """Offers the fixes. Once one is chosen, the dialog shows what came of it instead."""
    task = document.task()
    fix = _offer_fitting(visitor, document, evidence) if evidence else _offer_solvable(visitor, task, linked=False)
    if fix is None:
        return
    texts = {"domain": fix.domain_text, "problem": fix.problem_text}
    change = visitor.tasks.change(document, _done(fix), copy_id=copy_id(document.id), **texts)
    page_state()[_FIXED] = follow_change(change)
    if evidence:
        st.session_state[f"settled-for-{change.document.id}"] = [*_settled(document), evidence]
    with search_turn(visitor), st.spinner("Checking again"):
        outcome = _checked_again(change.document.task(), evidence)
    open_dialog(_title(evidence), lambda: _show_applied(visitor, evidence, fix, change, outcome))
    st.rerun()


def _offer_solvable(visitor: Visitor, task: Task, linked: bool) -> Fix | None:
    with st.spinner("Looking for the cause"):
        why = searched(visitor, "why", task, lambda: explain_no_plan(task))
    st.html(chain_html(why, linked))
    with st.spinner("Looking for fixes"):
        fixes = searched(visitor, "solvable", task, lambda: solvable_fixes(task))
    if fixes:
        text.caption("Each of these changes to the PDDL would give the task a plan. The likeliest comes first.")
    else:
        text.caption("No likely change to the PDDL was found that would give the task a plan.")
    return _offer(task, fixes, "no-plan")


def _offer_fitting(visitor: Visitor, document: TaskDocument, evidence: Evidence) -> Fix | None:
    task = document.task()
    evidence.check(task)
    if (found := discrepancy(task, evidence)) is None:
        text.notice("success", "The task already agrees with that.")
        return None
    st.html(f'<p class="pl-paragraph pl-fix">{with_code(found.describe(task))}</p>')
    settled = _settled(document)
    whole = sum(settled, evidence)
    with st.spinner("Looking for fixes"):
        fixes = searched(visitor, "fixes", (task, whole), lambda: find_fixes(task, whole))
    if fixes:
        effect = "put that right, and keep what you had fixed before" if settled else "put that right"
        copied = "" if document.saved else " Applying one makes a copy in My tasks."
        text.caption(f"Each of these changes to the PDDL would {effect}. The likeliest comes first.{copied}")
    else:
        text.notice("warning", "No likely change to the PDDL was found that would put that right.")
    return _offer(task, fixes, "evidence")


def _settled(document: TaskDocument) -> list[Evidence]:
    """The evidence for which this tab has applied fixes, and which the task still fits. No later fix may undo it."""
    earlier = st.session_state.get(f"settled-for-{document.id}", ())
    return [evidence for evidence in earlier if discrepancy(document.task(), evidence) is None]


def _show_applied(visitor: Visitor, evidence: Evidence | None, fix: Fix, change: TaskChange, outcome: str) -> None:
    text.notice("success", f"Applied to “{change.document.name}”. {outcome}")
    st.html(fix_html(replace(fix, reason="")))
    with st.container(horizontal=True):
        if st.button("Done", type="primary", key="fix-done"):
            close_dialog()
        if st.button("Undo", key="fix-undo"):
            page_state()[_FIXED] = document = follow_change(TaskChange(change.document, visitor.tasks.undo(change), ""))
            open_fixes(document, evidence)
            st.rerun()
        if st.button("Open in the workbench", key="fix-open"):
            open_task(change.document.id, file=fix.changes[0].file, line=fix.changes[0].line)


def _checked_again(task: Task, evidence: Evidence | None) -> str:
    """What the stored texts do now, which another tab may have changed too."""
    if evidence is None:
        return f"Checked again. {solve(task).summary}"
    if found := discrepancy(task, evidence):
        return f"Checked again, and it is not enough. {found.describe(task)}"
    if evidence.works:
        return "Checked again: the plan is valid."
    said = f"Checked again: step {len(evidence.plans[0])} {'cannot run' if evidence.fails else 'runs'}"
    if evidence.hoped and validate(task, evidence.hoped).valid:
        return f"{said}, and the whole plan is valid."
    solvable = solve(task, seconds=3).solvable
    return said + {True: ", and the task has a plan.", False: ", but the task has no plan.", None: "."}[solvable]


def _offer(task: Task, fixes: list[Fix], key: str) -> Fix | None:
    """Lists the fixes, and returns the one that was just chosen."""
    if doubt := caution(task, fixes):
        text.notice("info", doubt)
    chosen = None
    listed = st.container()
    shown = sum(1 for _ in takewhile(lambda fix: fix.score > fixes[0].score - _CLOSE, fixes[:_SHOWN]))
    rest = st.expander(f"Less likely: {len(fixes) - shown} more") if len(fixes) > shown else listed
    for number, fix in enumerate(fixes, start=1):
        with (listed if number <= shown else rest).container(horizontal=True, wrap=False):
            st.html(fix_html(fix), width="stretch")
            if st.button("Apply", key=f"fix-{key}-{number}", type="primary" if number == 1 else "secondary"):
                chosen = fix
    return chosen


def _done(fix: Fix) -> str:
    return f"Applied: {'; '.join(change.summary for change in fix.changes)}."
