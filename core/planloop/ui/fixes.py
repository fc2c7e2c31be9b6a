"""Fixes to a task's PDDL: shown as diffs, applied with a click, checked again, and undone."""

from dataclasses import dataclass, replace
from itertools import takewhile

import streamlit as st

from planloop.modelling import (
    Evidence,
    Fix,
    caution,
    discrepancy,
    explain_no_plan,
    find_fixes,
    solvable_fixes,
)
from planloop.paths import app_folder
from planloop.planning import Task
from planloop.search import solve
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.fixes_html import chain_html, fix_html, with_code
from planloop.ui.navigation import open_task
from planloop.ui.service import TaskChange, Visitor
from planloop.ui.session import copy_id, search_turn, searched
from planloop.ui.task_picker import change_task, follow_change
from planloop.validation import validate

_INQUIRY, _SETTLED = "fixes", "fixes-settled"
_SHOWN, _CLOSE = 3, 4
"""At most `_SHOWN` fixes are listed at first: those whose log odds are within `_CLOSE` of the best."""

_STYLES = app_folder() / "assets/fixes/fixes.css"


@dataclass(frozen=True)
class _Inquiry:
    """What the open dialog is about. `change` is the fix that was applied, with `outcome` from checking again."""

    document: TaskDocument
    evidence: Evidence | None
    page: str | None
    fix: Fix | None = None
    change: TaskChange | None = None
    outcome: str = ""
    result: TaskDocument | None = None


def open_fixes(document: TaskDocument, evidence: Evidence | None) -> None:
    """Has `fixes_dialog` show the fixes that would make the task fit the evidence; or, with none, give it a plan."""
    st.session_state[_INQUIRY] = _Inquiry(document, evidence, st.context.url)


def fixes_dialog(visitor: Visitor) -> None:
    """Draws the dialog while one is open on this page."""
    inquiry: _Inquiry | None = st.session_state.get(_INQUIRY)
    if inquiry is None or inquiry.page != st.context.url:
        _close()
        return
    evidence = inquiry.evidence
    title = "Why this task has no plan"
    if evidence:
        title = f"This {'plan' if evidence.works else 'step'} should {'not be possible' if evidence.fails else 'work'}"
    st.dialog(title, width="medium", on_dismiss=_close)(_inquire)(visitor)


def fixed_document() -> TaskDocument | None:
    """The task as the open dialog has left it, if it has applied or undone a fix. That may be a copy."""
    inquiry: _Inquiry | None = st.session_state.get(_INQUIRY)
    return inquiry.result if inquiry else None


def show_no_plan(visitor: Visitor, document: TaskDocument, task: Task) -> None:
    """Why a task that is proved to have no plan has none, and the fixes that would give it one."""
    st.html(_STYLES)
    with text.errors_shown():
        if fix := _offer_solvable(visitor, task, linked=True):
            note = f"{_done(fix)} Checked again: the task has a plan."
            change_task(visitor, document, note, domain=fix.domain_text, problem=fix.problem_text)
            st.rerun()


def _close() -> None:
    st.session_state.pop(_INQUIRY, None)


def _inquire(visitor: Visitor) -> None:
    if (inquiry := st.session_state.get(_INQUIRY)) is None:
        return
    st.html(_STYLES)
    with text.errors_shown():
        if inquiry.change:
            _show_applied(visitor, inquiry)
            return
        task, evidence = inquiry.document.task(), inquiry.evidence
        if evidence is None:
            fix = _offer_solvable(visitor, task, linked=False)
        else:
            fix = _offer_fitting(visitor, inquiry.document, evidence)
        if fix:
            _apply(visitor, inquiry, fix)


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


def _offer_fitting(visitor: Visitor, document: TaskDocument, stated: Evidence) -> Fix | None:
    task = document.task()
    stated.check(task)
    if (found := discrepancy(task, stated)) is None:
        text.notice("success", "The task already agrees with that.")
        return None
    st.html(f'<p class="pl-paragraph pl-fix">{with_code(found.describe(task))}</p>')
    settled = [each for each in _settled(document) if discrepancy(task, each) is None]
    evidence = sum(settled, stated)
    with st.spinner("Looking for fixes"):
        fixes = searched(visitor, "fixes", (task, evidence), lambda: find_fixes(task, evidence))
    if fixes:
        kept = ", and keep what you had fixed before" if settled else ""
        copied = "" if document.saved else " Applying one makes a copy in My tasks."
        text.caption(
            f"Each of these changes to the PDDL would put that right{kept}. The likeliest comes first.{copied}"
        )
    else:
        text.notice("warning", "No likely change to the PDDL was found that would put that right.")
    return _offer(task, fixes, "evidence")


def _apply(visitor: Visitor, inquiry: _Inquiry, fix: Fix) -> None:
    texts = {"domain": fix.domain_text, "problem": fix.problem_text}
    change = visitor.tasks.change(inquiry.document, _done(fix), copy_id=copy_id(inquiry.document.id), **texts)
    follow_change(change)
    with search_turn(visitor), st.spinner("Checking again"):
        outcome = _checked_again(change.document.task(), inquiry.evidence)
    if inquiry.evidence:
        st.session_state.setdefault(_SETTLED, {})[change.document.id] = [*_settled(inquiry.document), inquiry.evidence]
    st.session_state[_INQUIRY] = replace(inquiry, fix=fix, change=change, outcome=outcome, result=change.document)
    st.rerun()


def _show_applied(visitor: Visitor, inquiry: _Inquiry) -> None:
    change, fix = inquiry.change, inquiry.fix
    assert change is not None and fix is not None
    text.notice("success", f"Applied to “{change.document.name}”. {inquiry.outcome}")
    st.html(fix_html(replace(fix, reason="")))
    with st.container(horizontal=True):
        if st.button("Done", type="primary", key="fix-done"):
            _close()
            st.rerun()
        if st.button("Undo", key="fix-undo"):
            document = follow_change(TaskChange(change.document, visitor.tasks.undo(change), ""))
            st.session_state[_INQUIRY] = _Inquiry(document, inquiry.evidence, inquiry.page, result=document)
            st.rerun()
        if st.button("Open in the workbench", key="fix-open"):
            _close()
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


def _settled(document: TaskDocument) -> list[Evidence]:
    """The evidence for which fixes were applied to this task in this tab."""
    return list(st.session_state.get(_SETTLED, {}).get(document.id, ()))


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
