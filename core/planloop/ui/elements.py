"""What pages are built of, beyond Streamlit's widgets: our own browser components, lists and tabs."""

import re
import secrets
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import streamlit as st

from planloop.viewer import asset, join_script


@cache
def component(script: str, *styles: str) -> Callable[..., Any]:
    """The component that this script draws, with these style sheets. All are named by their paths under assets/.

    Call it with a `key`, the `data` to draw, and an `on_NAME_change` for each value that the script sends back.
    """
    name = "planloop_" + re.sub(r"\W", "_", script)
    draw = st.components.v2.component(name, css=asset(*styles) or None, js=in_order(join_script(script)))

    def show(*, key: str, data: Mapping[str, Any], **callbacks: Any) -> Any:
        return draw(key=key, data={**data, "delivery": _delivery(key, data)}, **callbacks)

    return show


def in_order(script: str) -> str:
    """The script, made to ignore an update that arrives after a later one."""
    return f"{script.replace('export default function (', 'function drawUpdate(')}\n{asset('shared/in-order.js')}"


def _delivery(key: str, data: Mapping[str, Any]) -> dict[str, str | int]:
    """Numbers a component's updates. Unchanged data keeps its number, so that Streamlit need not send it again."""
    deliveries = st.session_state.setdefault("deliveries", {})
    series, number, sent = deliveries.get(key) or (secrets.token_hex(4), 0, data)
    if data != sent:
        number += 1
    deliveries[key] = series, number, data
    return {"series": series, "number": number}


def download_button(label: str, make: Callable[[], bytes], file_name: str, **look: Any) -> None:
    """The file is made only when it is asked for, and the page is not drawn again."""
    st.download_button(label, make, file_name, icon=":material/download:", on_click="ignore", **look)


def tabs(label: str, titles: Mapping[str, str], parameter: str, shown: str, key: str, **look: Any) -> None:
    """A row of tabs, which stands on `shown`. A click sets `parameter` in the URL, so Back and a refresh keep it."""
    st.session_state[key] = shown if shown in titles else None
    st.segmented_control(
        label,
        list(titles),
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        key=key,
        on_change=lambda: st.query_params.update({parameter: st.session_state.get(key) or shown}),
        **look,
    )


def current_key(name: str) -> str:
    """A widget's key, until `renew_key`. Under a new key Streamlit draws it afresh: a menu closed, a field empty."""
    return f"{name.lower()}-{st.session_state.get(f'renewals-{name}', 0)}"


def renew_key(name: str) -> None:
    st.session_state[f"renewals-{name}"] = st.session_state.get(f"renewals-{name}", 0) + 1


def pick(label: str, titles: Mapping[str, str], shown: str | None, placeholder: str = "", **look: Any) -> str | None:
    """A list of `titles` by their ids, which stands on the id `shown`. Returns another id if it was just picked."""
    picked = st.selectbox(
        label,
        list(titles),
        index=list(titles).index(shown) if shown and shown in titles else None,
        format_func=titles.__getitem__,
        placeholder=placeholder,
        label_visibility="collapsed",
        key=current_key(label) + f"-{shown}-{titles.get(shown or '')}",
        **look,
    )
    if picked in (None, shown):
        return None
    renew_key(label)
    return str(picked)
