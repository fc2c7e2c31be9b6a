"""Batches that compare ways of asking a model: a finished example; and a config, its progress and its report."""

import streamlit as st

import app  # noqa: F401
from planloop.ui import text
from planloop.ui.editor import draft_editor
from planloop.ui.experiments.configs import DRAFT, bundled_configs, pick_config, take_upload
from planloop.ui.experiments.controls import NOT_IN_PUBLIC, is_running, show_controls
from planloop.ui.experiments.results import show_example, show_report
from planloop.ui.service import Visitor
from planloop.ui.shell import show


def main(visitor: Visitor) -> None:
    views = ["Example", "Your experiment"]
    if is_running(visitor) and "view" not in st.session_state:
        st.session_state["view"] = views[1]
    view = st.segmented_control(
        "View", views, default=views[0], required=True, key="view", bind="query-params", label_visibility="collapsed"
    )
    if view == views[0]:
        show_example()
    elif visitor.hosting.public:
        show_configs_only()
    else:
        show_own(visitor)


def show_own(visitor: Visitor) -> None:
    editor, controls = st.columns(2)
    report = st.container()
    faults = controls.container(key="status")
    with faults, text.errors_shown(), editor.container(gap="xsmall"):
        pick_config(visitor.drafts)
        limit = visitor.hosting.upload_bytes
        if upload := draft_editor(visitor.drafts, DRAFT, "22rem", upload_bytes=limit):
            take_upload(visitor.drafts, upload)
    with controls.container(gap="small"), text.errors_shown():
        experiment, standing = show_controls(visitor)
        with report:
            show_report(experiment, standing, visitor.store)


def show_configs_only() -> None:
    text.notice("info", NOT_IN_PUBLIC)
    for name, config in bundled_configs().items():
        text.heading(name, f"planloop experiment experiments/{name}.toml")
        text.verbatim(config)


show(main)
