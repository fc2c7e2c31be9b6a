"""The config in the editor: where it comes from, and the experiment that it describes."""

from functools import cache

import streamlit as st

from planloop.errors import InputError
from planloop.experiments import Experiment, parse_experiment
from planloop.parsing import decode, read_text
from planloop.paths import app_folder
from planloop.ui import text
from planloop.ui.editor import Upload
from planloop.ui.service import Drafts

DRAFT = "experiment"
_SET_ASIDE = "earlier-experiment"
_FIRST = "what-feedback-reveals"


@cache
def bundled_configs() -> dict[str, str]:
    return {path.stem: read_text(path) for path in sorted((app_folder() / "experiments").glob("*.toml"))}


def experiment_of(drafts: Drafts) -> Experiment:
    """Raises `InputError`. Paths in the config are relative to the folder that the app was started in."""
    return parse_experiment(drafts.get(DRAFT), "experiment.toml")


def pick_config(drafts: Drafts) -> None:
    """Buttons for the bundled configs, and for the edited one that was last replaced."""
    if drafts.find(DRAFT) is None:
        drafts.save(DRAFT, bundled_configs().get(_FIRST, ""))
    choices = dict(bundled_configs())
    if earlier := drafts.get(_SET_ASIDE):
        choices["my earlier config"] = earlier
    with st.container(horizontal=True, gap="xsmall"):
        for name, config in choices.items():
            if st.button(f"Open {name}", disabled=config == drafts.get(DRAFT)):
                _replace(drafts, config)


def take_upload(drafts: Drafts, upload: Upload) -> None:
    if len(upload.files) != 1:
        raise InputError("Upload one config at a time. Problems are read from a folder that the config names.")
    name, data = upload.files[0]
    _replace(drafts, decode(data, name, lambda note: st.toast(text.label(note))))


def _replace(drafts: Drafts, config: str) -> None:
    current = drafts.get(DRAFT)
    if current.strip() and current not in (config, *bundled_configs().values()):
        drafts.save(_SET_ASIDE, current)
    drafts.save(DRAFT, config)
    st.rerun()
