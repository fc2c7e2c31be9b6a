"""The form that chooses a planner. It remembers its entries, but for the key, among the visitor's drafts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import streamlit as st

from planloop.errors import PlanLoopError
from planloop.loop import PLANNERS, Playable, Settings, is_model
from planloop.models import (
    EMBEDDED_MODELS,
    OPENAI,
    PRESETS,
    REASONING_EFFORTS,
    implied_url,
    key_variables,
    local_model,
    preset_for,
    public_url,
)
from planloop.ui import text
from planloop.ui.activity import size_text
from planloop.ui.remembered import Remembered
from planloop.ui.service import Choice, Visitor

_CONTROLS = [name for name, kind in PLANNERS.items() if kind.is_control]
KINDS = {name: kind.label for name, kind in PLANNERS.items() if not kind.is_control} | {"control": "Control"}
_OTHER_SERVER = "Another server"
_OTHER_MODEL = "other"
_LISTS = "model-lists"


def planner_form(visitor: Visitor, kinds: Sequence[str] = tuple(KINDS)) -> Choice | None:
    """The chosen planner, or None while the form is incomplete or wrong. Only a host's own model is preselected."""
    hosting, form = visitor.hosting, Remembered(visitor, "planner")
    withheld = {"local": hosting.local_model == "off", "openai": hosting.public and not hosting.model}
    offered = [kind for kind in kinds if not withheld.get(kind)]
    if not offered:
        text.notice("info", "The host of this demo offers no model.")
        return None
    usual = form.get("kind", "openai" if hosting.model else None)
    kind = st.segmented_control(
        "Planner",
        offered,
        default=usual if usual in offered else None,
        required=True,
        format_func=KINDS.__getitem__,
        label_visibility="collapsed",
        wrap=True,
        **form.widget("kind", len(offered)),
    )
    with text.errors_shown():
        if kind in _FORMS:
            return _FORMS[kind](visitor)
        if kind:
            text.paragraph(PLANNERS[kind].about)
            return Choice(kind)
        _introduce(visitor, offered)
    return None


def change_model_menu(visitor: Visitor, run: Playable, go_on: Callable[[Choice], None]) -> None:
    """Offers to go on with another model, after a run or a formalization has stopped. A public demo does not."""
    if not is_model(run.settings) or visitor.hosting.public:
        return
    menu = st.popover("Change model", icon=":material/tune:", key=f"correct-{run.id}", on_change="rerun")
    with menu, st.container(width=520), text.errors_shown():
        # The form is drawn only while the menu is open, as it asks the server for its models.
        choice = _correction_form(visitor, run) if menu.open else None
        if choice and st.button("Go on with this model", type="primary"):
            go_on(choice)


def _correction_form(visitor: Visitor, run: Playable) -> Choice | None:
    """The model of a run that has stopped, with its name, server, key and request open to correction."""
    settings, key = run.settings, f"correct-{run.id}"
    kind, _, name = settings.model.partition(":")
    url = None
    if kind == "openai":
        url = st.text_input("URL", settings.base_url or OPENAI.base_url, key=f"{key}-url").strip()
        _key_field(visitor, url, key)
        if not (name := _model_name(visitor, url, name, key) or ""):
            return None
    else:
        name = st.text_input("Hub repository or .gguf file", name, key=f"{key}-name").strip()
    choice = Choice(f"{kind}:{name}" if name else kind, url and public_url(url))
    return _with_request(choice, settings, key)


def remember_server(visitor: Visitor, choice: Choice) -> None:
    """The form starts from this server and model the next time."""
    if choice.base_url:
        visitor.drafts.save(**{"server-url": choice.base_url, "server-model": choice.model.removeprefix("openai:")})


def _introduce(visitor: Visitor, offered: Sequence[str]) -> None:
    best = EMBEDDED_MODELS[0]
    ways = {kind: PLANNERS[kind].about for kind in ("openai", "manual")}
    download = size_text(best.download_bytes)
    ways["local"] = f"{best.label} runs on this computer, after a download of {download}. It {best.record}."
    if visitor.hosting.local_model != "local":
        ways["local"] = "The host's choice, which runs on this app's computer."
    text.definitions({KINDS[kind]: way for kind, way in ways.items() if kind in offered})


def _embedded(visitor: Visitor) -> Choice | None:
    hosting, form = visitor.hosting, Remembered(visitor, "planner")
    models = {each.spec: (each.label, f"It {each.record}.") for each in EMBEDDED_MODELS}
    if hosting.public or hosting.local_model != "local":
        record = models[EMBEDDED_MODELS[0].spec][1] if hosting.local_model == "local" else ""
        models = {"local": (local_model(hosting.local_model or "local").name, record)}
    named = {spec: hosting.local_model or spec if spec == "local" else spec for spec in models}
    captions = [f"{_cost(named[spec])} {record}" for spec, (_, record) in models.items()]
    labels = {spec: label for spec, (label, _) in models.items()}
    if not hosting.public:
        labels[_OTHER_MODEL] = "Another model"
        captions.append("A hub repository, or a .gguf file.")
    usual = form.get("embedded", next((spec for spec in models if local_model(named[spec]).file()), None))
    spec = st.radio(
        "llama.cpp runs the model on this app's computer, and needs no key.",
        list(labels),
        index=list(labels).index(usual) if usual in labels else None,
        format_func=lambda spec: text.label(labels[spec]),
        captions=[text.label(caption) for caption in captions],
        **form.widget("embedded"),
    )
    if spec == _OTHER_MODEL:
        usual_other = form.get("other", visitor.drafts.get("local-model"))
        hint = "OWNER/NAME, or the path of a .gguf file"
        other = st.text_input("Repository or file", usual_other, placeholder=hint, **form.widget("other")).strip()
        if spec := other and f"local:{other}":
            text.notice("info", f"{local_model(spec).name}: {_cost(spec)}")
    return _remembered_request(visitor, Choice(spec)) if spec else None


@st.cache_data(ttl=10, max_entries=16, show_spinner="Looking for the model…")
def _cost(spec: str) -> str:
    size = local_model(spec).download_bytes()
    if size is None:
        return "Ready: there is nothing to download."
    return f"A download of {size_text(size) if size else 'unknown size'}, once."


def _server(visitor: Visitor) -> Choice | None:
    hosting, drafts = visitor.hosting, visitor.drafts
    if hosting.public and hosting.model:
        left = max(0, visitor.site.access.calls_left(visitor.owner))
        text.paragraph(f"The host offers {hosting.model.removeprefix('openai:')}. Each round is one call.")
        text.notice("info" if left else "warning", f"Calls left for you: {left}.")
        return Choice(hosting.model)
    hosts_url = public_url(hosting.base_url or implied_url() or "")
    if hosts_url == OPENAI.base_url and not (hosting.model or hosting.base_url):
        hosts_url = ""
    usual_url = drafts.get("server-url") or hosts_url
    usual_name = drafts.get("server-model") or (hosting.model or "").removeprefix("openai:")
    urls = {preset.label: preset.base_url for preset in PRESETS}
    usual = next((label for label, url in urls.items() if url == usual_url), _OTHER_SERVER if usual_url else None)
    labels = [*urls, _OTHER_SERVER]
    left_column, right_column = st.columns([2, 3])
    label = left_column.selectbox("Server", labels, labels.index(usual) if usual else None, key="server")
    if label is None:
        return None
    url = urls.get(label, usual_url if label == usual else "")
    url = right_column.text_input("URL", url, placeholder="http://HOST:PORT/v1", key=f"url-{label}").strip()
    if not url:
        return None
    with left_column:
        _key_field(visitor, url, "key")
    with right_column:
        name = _model_name(visitor, url, usual_name if public_url(url) == usual_url else "", "server")
    if not name:
        return None
    choice = Choice(f"openai:{name}", public_url(url))
    # Stored only as they change, or an idle tab would put back its own entries.
    if st.session_state.get("server-entries") != (url, name):
        st.session_state["server-entries"] = (url, name)
        remember_server(visitor, choice)
    return _remembered_request(visitor, choice)


def _key_field(visitor: Visitor, url: str, key: str) -> None:
    """Each URL has a field of its own, so a key is left behind when the URL changes."""
    access = visitor.site.access
    if access.has_key(url):
        hint = "Kept from before"
    elif variables := key_variables(url):
        hint = f"Or set {variables[0]}"
    else:
        hint = "If the server needs one"
    kept = "The key stays in this app's memory, and goes only to the URL that it was typed for."
    typed = st.text_input(
        "API key",
        type="password",
        placeholder=hint,
        help=kept,
        key=f"{key}-{public_url(url)}",
        autocomplete="off",
        on_change=lambda: st.session_state.pop(_LISTS, None),
    )
    access.log_in(url, typed.strip() or None)


def _model_name(visitor: Visitor, url: str, usual: str, key: str) -> str | None:
    """Offers the server's own models. Any other name can be typed, as some servers list none, or not all."""
    if not public_url(url):
        text.notice("error", "The URL is not a web address: write it like http://localhost:11434/v1.")
        return None
    key = f"{key}-model-{public_url(url)}"
    names, fault = _models_of(visitor, url)
    if not names:
        name = st.text_input("Model name", usual, key=f"{key}-typed").strip()
        with st.container(horizontal=True, vertical_alignment="center"):
            text.caption(f"No list of models. {fault}".strip())
            st.button("Ask again", type="tertiary", key=f"{key}-again", on_click=st.session_state[_LISTS].clear)
        return name
    usual = usual or (names[0] if len(names) == 1 else "")
    options = names if usual in ("", *names) else [usual, *names]
    chosen: str | None = st.selectbox(
        "Model name",
        options,
        options.index(usual) if usual else None,
        placeholder="Choose one, or type a name",
        accept_new_options=True,
        key=key,
    )
    if chosen and chosen not in names:
        close = get_close_matches(chosen, names, 1)
        text.notice(
            "warning", f"The server does not list {chosen}." + "".join(f" Did you mean {each}?" for each in close)
        )
    return chosen and chosen.strip()


def _models_of(visitor: Visitor, url: str) -> tuple[list[str], str]:
    """The server's models, or else why it names none. A tab asks each server once."""
    lists: dict[str, tuple[list[str], str]] = st.session_state.setdefault(_LISTS, {})
    if url not in lists:
        try:
            with st.spinner("Asking the server for its models…"):
                lists[url] = visitor.site.access.models_of(url), ""
        except PlanLoopError as error:
            lists[url] = [], str(error)
    return lists[url]


def _remembered_request(visitor: Visitor, choice: Choice) -> Choice:
    """Each server has settings of its own, as what one needs another may refuse."""
    if visitor.hosting.public:
        return choice
    form = Remembered(visitor, f"request-{choice.base_url or 'local'}")
    usual = replace(Settings(), **form.get("settings", {}))
    choice = _with_request(choice, usual, f"request-{choice.base_url}")
    # Stored only once they have passed the checks, one of which keeps keys out of them.
    if st.session_state.setdefault(f"request-of-{choice.base_url}", choice.request) != choice.request:
        st.session_state[f"request-of-{choice.base_url}"] = choice.request
        form.set("settings", choice.request)
    return choice


def _with_request(choice: Choice, usual: Settings, key: str) -> Choice:
    """The choice with the settings of its calls. Raises InputError if one makes no sense."""
    request: dict[str, Any] = {}
    with st.expander("Reasoning and request"):
        effort, silence = st.columns(2)
        efforts = list(dict.fromkeys(["", *REASONING_EFFORTS, usual.reasoning_effort or ""]))
        chosen = effort.selectbox(
            "Reasoning effort",
            efforts,
            efforts.index(usual.reasoning_effort or ""),
            format_func=lambda name: name or ("The server's" if choice.base_url else "No thinking"),
            key=f"{key}-effort",
        )
        request["reasoning_effort"] = chosen or None
        request["silence_seconds"] = silence.number_input(
            "Seconds of silence allowed",
            min_value=1.0,
            value=max(1.0, float(usual.silence_seconds)),
            step=60.0,
            format="%g",
            help="A call fails once the server has sent nothing for this long.",
            key=f"{key}-silence",
        )
        request["extra"] = st.text_input(
            "Extra parameters, as JSON", usual.extra, placeholder='{"top_p": 0.9}', key=f"{key}-extra"
        ).strip()
        if choice.base_url:
            schema = "Asks for JSON that fits a schema made from the task. Not every server can."
            request["structured"] = st.checkbox("Structured answers", usual.structured, key=f"{key}-json", help=schema)
        if preset := preset_for(choice.base_url or ""):
            for when, names in (("", preset.ignores), (" while the model thinks", preset.ignores_while_thinking)):
                if names:
                    text.caption(f"{preset.label} is documented to ignore{when}: {', '.join(names)}.")
    choice = replace(choice, request=request)
    choice.preset()
    return choice


def _replay(visitor: Visitor) -> Choice | None:
    text.paragraph(PLANNERS["replay"].about)
    file = st.file_uploader("An exported run, or a JSON list of answers", key="replay-file")
    return Choice.of_replay(file.name, file.getvalue()) if file else None


def _control(visitor: Visitor) -> Choice:
    form = Remembered(visitor, "planner")
    name = st.radio(
        "A planner that cannot plan. A model's gain from feedback counts only over it.",
        _CONTROLS,
        index=_CONTROLS.index(form.get("control", "random")),
        format_func=lambda name: PLANNERS[name].label,
        captions=[PLANNERS[name].about for name in _CONTROLS],
        **form.widget("control"),
    )
    return Choice(name)


_FORMS: dict[str, Callable[[Visitor], Choice | None]] = {
    "openai": _server,
    "local": _embedded,
    "replay": _replay,
    "control": _control,
}
"""The kinds that have entries to fill in. Any other planner of the registry needs none."""
