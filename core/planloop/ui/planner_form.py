"""The form that chooses a planner. It remembers its entries, but for the key, among the visitor's drafts."""

from collections.abc import Callable, Collection
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import streamlit as st

from planloop.errors import InputError, PlanLoopError
from planloop.loop import PLANNERS, Settings, is_model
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
from planloop.ui.forms import Remembered
from planloop.ui.service import Choice, Visitor
from planloop.ui.session import close_dialog, open_dialog, page_state

_CONTROLS = {name: kind.label for name, kind in PLANNERS.items() if kind.is_control}
KINDS = {name: kind.label for name, kind in PLANNERS.items() if not kind.is_control} | {"control": "Control"}
_OTHER_SERVER = "Another server"
_OTHER_MODEL = "other"


def planner_form(visitor: Visitor, kinds: Collection[str] = KINDS) -> Choice | None:
    """The chosen planner, or None while the form is incomplete or wrong. Only a host's own model is preselected."""
    hosting, form = visitor.hosting, Remembered(visitor, "planner")
    withheld = {"local": hosting.local_model == "off", "openai": hosting.public and not hosting.model}
    offered = {kind: KINDS[kind] for kind in kinds if not withheld.get(kind)}
    if not offered:
        text.notice("info", "The host of this demo offers no model.")
        return None
    kind = form.buttons("kind", "Planner", offered, "openai" if hosting.model else None, label_visibility="collapsed")
    with text.errors_shown():
        match kind:
            case None:
                _introduce(visitor, offered)
            case "openai":
                return _hosts_server(visitor) if hosting.public else _server(visitor)
            case "local":
                return _embedded(visitor, form)
            case "control":
                about = "A planner that cannot plan. A model's gain from feedback counts only over it."
                captions = [PLANNERS[name].about for name in _CONTROLS]
                return Choice(form.radio("control", about, _CONTROLS, "random", captions=captions))
            case "replay":
                text.paragraph(PLANNERS[kind].about)
                file = st.file_uploader("An exported run, or a JSON list of answers", key="replay-file")
                return Choice.of_replay(file.name, file.getvalue()) if file else None
            case _:
                text.paragraph(PLANNERS[kind].about)
                return Choice(kind)
    return None


def change_model_button(visitor: Visitor, settings: Settings, go_on: Callable[[Choice], None]) -> None:
    """Offers to go on with another model, after one has failed. The form starts from the one in the `settings`."""

    def correction_form() -> None:
        choice = planner_form(visitor, ("openai", "manual", "local"))
        if st.button("Go on with this model", type="primary", disabled=choice is None) and choice:
            go_on(choice)
            close_dialog()

    if is_model(settings) and st.button("Change model", icon=":material/tune:"):
        form = Remembered(visitor, "planner")
        form.set("kind", settings.planner)
        if any(each.spec == settings.model for each in EMBEDDED_MODELS):
            form.set("embedded", settings.model)
        elif settings.model.startswith("local:"):
            form.set("embedded", _OTHER_MODEL)
            form.set("other", settings.model.removeprefix("local:"))
        _remember(visitor, Choice(settings.model, settings.base_url, request=_request_in(settings)))
        open_dialog("Change model", correction_form)


def _introduce(visitor: Visitor, offered: Collection[str]) -> None:
    best = EMBEDDED_MODELS[0]
    ways = {kind: PLANNERS[kind].about for kind in ("openai", "manual")}
    download = size_text(best.download_bytes)
    ways["local"] = f"{best.label} runs on this computer, after a download of {download}. It {best.record}."
    if visitor.hosting.local_model != "local":
        ways["local"] = "The host's choice, which runs on this app's computer."
    text.definitions({KINDS[kind]: way for kind, way in ways.items() if kind in offered})


def _embedded(visitor: Visitor, form: Remembered) -> Choice | None:
    hosting = visitor.hosting
    titles = {each.spec: each.label for each in EMBEDDED_MODELS}
    if hosting.public or hosting.local_model != "local":
        # The host's model goes by "local", so that no run records a path on the host's computer.
        titles = {"local": text.label(local_model(hosting.local_model).name)}
    specs = {name: hosting.local_model if name == "local" else name for name in titles}
    captions = [text.label(_about_embedded(spec)) for spec in specs.values()]
    if not hosting.public:
        titles[_OTHER_MODEL] = "Another model"
        captions.append("A hub repository, or a .gguf file.")
    downloaded = next((name for name, spec in specs.items() if local_model(spec).file()), None)
    about = "llama.cpp runs the model on this app's computer, and needs no key."
    chosen = form.radio("embedded", about, titles, downloaded, captions=captions)
    if chosen == _OTHER_MODEL:
        entry = form.entry("other", visitor.drafts.get("local-model"))
        name = st.text_input("Repository or file", placeholder="OWNER/NAME, or the path of a .gguf file", **entry)
        if not name.strip():
            return None
        chosen = f"local:{name.strip()}"
        text.notice("info", f"{local_model(chosen).name}: {_about_embedded(chosen)}")
    return _with_request(visitor, Choice(chosen)) if chosen else None


@st.cache_data(ttl=10, max_entries=16, show_spinner="Looking for the model…")
def _about_embedded(spec: str) -> str:
    """What there is to download, and how well the model plans, if we have measured that."""
    model = local_model(spec)
    record = "".join(f" It {each.record}." for each in EMBEDDED_MODELS if local_model(each.spec).name == model.name)
    if (size := model.download_bytes()) is None:
        return f"Ready: there is nothing to download.{record}"
    return f"A download of {size_text(size) if size else 'unknown size'}, once.{record}"


def _hosts_server(visitor: Visitor) -> Choice:
    model, left = visitor.hosting.model or "", max(0, visitor.site.access.calls_left(visitor.owner))
    text.paragraph(f"The host offers {model.removeprefix('openai:')}. Each round is one call.")
    text.notice("info" if left else "warning", f"Calls left for you: {left}.")
    return Choice(model)


def _server(visitor: Visitor) -> Choice | None:
    hosting, drafts = visitor.hosting, visitor.drafts
    hosts_url = public_url(hosting.base_url or implied_url() or "")
    if hosts_url == OPENAI.base_url and not (hosting.model or hosting.base_url):
        hosts_url = ""
    usual_url = drafts.get("server-url") or hosts_url
    usual_name = drafts.get("server-model") or (hosting.model or "").removeprefix("openai:")
    urls = {preset.label: preset.base_url for preset in PRESETS}
    urls[_OTHER_SERVER] = "" if usual_url in urls.values() else usual_url
    left, right = st.columns([2, 3])
    label = left.selectbox(
        "Server", list(urls), list(urls.values()).index(usual_url) if usual_url else None, key="server"
    )
    if label is None:
        return None
    url = right.text_input("URL", urls[label], placeholder="http://HOST:PORT/v1", key=f"url-{label}").strip()
    if not url:
        return None
    if not (address := public_url(url)):
        raise InputError("The URL is not a web address: write it like http://localhost:11434/v1.")
    with left:
        _key_field(visitor, url)
    with right:
        name = _model_name(visitor, url, usual_name if address == usual_url else "")
    return _with_request(visitor, Choice(f"openai:{name}", address)) if name else None


def _key_field(visitor: Visitor, url: str) -> None:
    """Each URL has a field of its own, so a key is left behind when the URL changes."""
    if visitor.site.access.has_key(url):
        hint = "Kept from before"
    elif variables := key_variables(url):
        hint = f"Or set {variables[0]}"
    else:
        hint = "If the server needs one"
    typed = st.text_input(
        "API key",
        type="password",
        placeholder=hint,
        help="The key stays in this app's memory, and goes only to the URL that it was typed for.",
        key=f"key-{public_url(url)}",
        autocomplete="off",
        on_change=_forget_models,
    )
    visitor.site.access.log_in(url, typed.strip() or None)


def _model_name(visitor: Visitor, url: str, usual: str) -> str:
    """Offers the server's own models. Any other name can be typed, as some servers list none, or not all."""
    key = f"model-{public_url(url)}"
    names, fault = _models_of(visitor, url)
    if not names:
        typed = st.text_input("Model name", usual, key=f"typed-{key}")
        with st.container(horizontal=True, vertical_alignment="center"):
            text.caption(f"No list of models. {fault}".strip())
            st.button("Ask again", type="tertiary", on_click=_forget_models)
        return typed.strip()
    usual = usual or (names[0] if len(names) == 1 else "")
    options = names if usual in ("", *names) else [usual, *names]
    index, hint = options.index(usual) if usual else None, "Choose one, or type a name"
    chosen = st.selectbox("Model name", options, index, placeholder=hint, accept_new_options=True, key=key) or ""
    if chosen and chosen not in names:
        guess = "".join(f" Did you mean {each}?" for each in get_close_matches(chosen, names, 1))
        text.notice("warning", f"The server does not list {chosen}.{guess}")
        st.button("Ask again", type="tertiary", on_click=_forget_models)
    return chosen.strip()


def _models_of(visitor: Visitor, url: str) -> tuple[list[str], str]:
    """The server's models, or else why it names none. It is asked at each visit to the page, and for a new key."""
    lists: dict[str, tuple[list[str], str]] = page_state().setdefault("model-lists", {})
    if url not in lists:
        try:
            with st.spinner("Asking the server for its models…"):
                lists[url] = visitor.site.access.models_of(url), ""
        except PlanLoopError as error:
            lists[url] = [], str(error)
    return lists[url]


def _forget_models() -> None:
    page_state().pop("model-lists", None)


def _with_request(visitor: Visitor, choice: Choice) -> Choice:
    """The choice with the settings of its calls. Raises InputError if one makes no sense."""
    if visitor.hosting.public:
        return choice
    usual = replace(Settings(), **_request_form(visitor, choice).get("settings", {}))
    request, key = _request_in(usual), f"request-{choice.base_url}"
    with st.expander("Reasoning and request"):
        left, right = st.columns(2)
        efforts = list(dict.fromkeys(["", *REASONING_EFFORTS, usual.reasoning_effort or ""]))
        effort = left.selectbox(
            "Reasoning effort",
            efforts,
            efforts.index(usual.reasoning_effort or ""),
            format_func=lambda name: name or ("The server's" if choice.base_url else "No thinking"),
            key=f"{key}-effort",
        )
        request["reasoning_effort"] = effort or None
        request["silence_seconds"] = right.number_input(
            "Seconds of silence allowed",
            min_value=1.0,
            value=max(1.0, float(usual.silence_seconds)),
            step=60.0,
            format="%g",
            help="A call fails once the server has sent nothing for this long.",
            key=f"{key}-silence",
        )
        extra = st.text_input(
            "Extra parameters, as JSON", usual.extra, placeholder='{"top_p": 0.9}', key=f"{key}-extra"
        )
        request["extra"] = extra.strip()
        if choice.base_url:
            schema = "Asks for JSON that fits a schema made from the task. Not every server can."
            request["structured"] = st.checkbox("Structured answers", usual.structured, key=f"{key}-json", help=schema)
        if preset := preset_for(choice.base_url or ""):
            for when, names in (("", preset.ignores), (" while the model thinks", preset.ignores_while_thinking)):
                if names:
                    text.caption(f"{preset.label} is documented to ignore{when}: {', '.join(names)}.")
    choice = replace(choice, request=request)
    # This checks the entries before they are stored, and so keeps a key out of the extra parameters.
    choice.preset()
    # They are stored only as they change, or an idle tab would put back its own.
    if st.session_state.get("planner-choice") != choice:
        st.session_state["planner-choice"] = choice
        _remember(visitor, choice)
    return choice


def _request_in(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in ("reasoning_effort", "silence_seconds", "extra", "structured")}


def _request_form(visitor: Visitor, choice: Choice) -> Remembered:
    """Each server has settings of its own, as what one needs another may refuse."""
    return Remembered(visitor, f"request-{choice.base_url or 'local'}")


def _remember(visitor: Visitor, choice: Choice) -> None:
    """The form starts from this choice the next time."""
    _request_form(visitor, choice).set("settings", choice.request)
    if choice.base_url:
        visitor.drafts.save("server-url", choice.base_url)
        visitor.drafts.save("server-model", choice.model.removeprefix("openai:"))
