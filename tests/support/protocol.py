"""A visitor with no browser: it speaks Streamlit's WebSocket protocol as the app's page does, and draws nothing.

    with Client(app.url) as client:
        client.load("workbench", "view=ask")
        client.choose("Planner", "Any chat")
        client.click("Start the run")

It keeps the visitor's cookie, the widgets' values and the cache of large messages, and reruns timed fragments.
"""

import html
import json
import re
import secrets
import time
from collections.abc import Callable
from typing import Any, Self

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin, Subprotocol

PATIENCE_SECONDS = 120
_CACHED_FOR_DRAWINGS = 2
_TAG = re.compile(r"<style.*?</style>|<[^>]*>", re.DOTALL)


class Client:
    """Each action returns when the server has drawn its result.

    `on_message` gets every message as it arrives; `on_drawn` gets the kind of each action and its seconds.
    """

    def __init__(
        self,
        url: str,
        on_message: Callable[[bytes], None] = lambda _: None,
        on_drawn: Callable[[str, float], None] = lambda *_: None,
    ) -> None:
        self.url = url
        self.cookie = ""
        self.query = ""
        self.pages: dict[str, Any] = {}
        self._on_message, self._on_drawn = on_message, on_drawn
        self._socket: ClientConnection | None = None
        self._page = ""
        self._drawings = 0
        self._elements: dict[tuple[int, ...], Element] = {}
        self._values: dict[str, WidgetState] = {}
        self._cache: dict[str, tuple[ForwardMsg, int]] = {}
        self._timers: dict[str, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._socket:
            self._socket.close()

    def load(self, path: str = "", query: str = "") -> None:
        """As a link or a refresh does: a new session, to which only the cookie carries over."""
        self.__exit__()
        self._page, self.query, self._values, self._cache = "", query, {}, {}
        self._socket = connect(
            f"ws{self.url.removeprefix('http')}/_stcore/stream",
            origin=Origin(self.url),
            subprotocols=[Subprotocol("streamlit")],
            additional_headers={"Cookie": self.cookie} if self.cookie else None,
            proxy=None,
            open_timeout=PATIENCE_SECONDS,
            ping_interval=None,
            max_size=None,
        ).__enter__()
        self._draw("load", page_name=path)
        if cookie := self.data("shell")["cookie"]:
            self.cookie = f"{cookie['name']}={cookie['value']}"

    def go_to(self, title: str) -> None:
        """Follows a link of the menu."""
        self._page, self.query = self.pages[title].page_script_hash, ""
        self._draw("navigate")

    def click(self, label: str) -> None:
        self._draw("click", WidgetState(id=self.widget(label).id, trigger_value=True))

    def choose(self, label: str, value: str | int) -> None:
        """Picks an option of a list or of a row of buttons, or enters a text or a number."""
        widget = self.widget(label)
        state = self._values[widget.id] = WidgetState(id=widget.id)
        if isinstance(value, int):
            state.double_value = value
        elif widget.DESCRIPTOR.name == "ButtonGroup":
            state.string_array_value.data.append(value)
        else:
            state.string_value = value
        self._draw("choose")

    def edit(self, sheet: str, text: str) -> None:
        """Delivers the new text of one of the editors' sheets, as an editor does after a pause in typing."""
        self.edit_together(**{sheet: text})

    def edit_together(self, **texts: str) -> None:
        edits = {
            file["name"]: {"id": f"{secrets.token_hex(8)}.1", "text": texts[sheet], "task": file.get("task")}
            for sheet, file in self.sheets.items()
            if sheet in texts
        }
        assert len(edits) == len(texts), f"The page has only these sheets: {list(self.sheets)}"
        self._set_state("shell", edits=edits)
        self._draw("edit")

    @property
    def sheets(self) -> dict[str, Any]:
        """What the editors on the page were given, by sheet."""
        editors = (json.loads(each.json) for each in self._components("editor"))
        return {file["sheet"]: file for editor in editors for file in editor["files"]}

    def move(self, step: list[str]) -> None:
        """Tries an action, with its objects, on the Playground's board."""
        self._set_state("board", move={"id": secrets.token_hex(8), "kind": "try", "step": step})
        self._draw("move")

    def wait_until(self, condition: Callable[[], object]) -> None:
        """Follows what the page redraws by itself. Raises TimeoutError, with the page's text, if that is in vain."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        asked = time.monotonic()
        while not condition():
            if not self._timers or time.monotonic() > deadline:
                raise TimeoutError(f"The page stays at: {self.text}")
            fragment, interval = min(self._timers.items(), key=lambda timer: timer[1])
            time.sleep(max(0, asked + interval - time.monotonic()))
            asked = time.monotonic()
            self._draw("progress", fragment_id=fragment, is_auto_rerun=True)

    def widget(self, label: str) -> Any:
        for content in map(_content, self._elements.values()):
            if getattr(content, "label", None) == label and hasattr(content, "id"):
                return content
        raise LookupError(f"No {label!r} on the page: {self.text}")

    def data(self, component: str) -> Any:
        """What one of the app's own components was given to show, or None if it is not on the page."""
        found = self._component(component)
        return found and json.loads(found.json)

    @property
    def text(self) -> str:
        """The headings, notices and paragraphs."""
        return " ".join(_words(element.html.body) for element in self._elements.values() if element.html.body)

    @property
    def errors(self) -> list[str]:
        """Error notices, and exceptions that Streamlit itself shows."""
        elements = self._elements.values()
        notices = [_words(element.html.body) for element in elements if 'role="alert"' in element.html.body]
        return notices + [element.exception.message for element in elements if element.HasField("exception")]

    def _components(self, name: str) -> list[Any]:
        components = (element.bidi_component for element in self._elements.values())
        return [each for each in components if name in each.component_name.split("_")]

    def _component(self, name: str) -> Any:
        return next(iter(self._components(name)), None)

    def _set_state(self, component: str, **state: Any) -> None:
        widget_id = self._component(component).id
        self._values[widget_id] = WidgetState(id=widget_id, json_value=json.dumps(state))

    def _draw(self, kind: str, *triggers: WidgetState, **fields: Any) -> None:
        assert self._socket, "load a page first"
        request = BackMsg()
        rerun = request.rerun_script
        rerun.MergeFrom(type(rerun)(query_string=self.query, page_script_hash=self._page, **fields))
        rerun.widget_states.widgets.extend([*self._values.values(), *triggers])
        rerun.cached_message_hashes.extend(self._cache)
        rerun.context_info.url = f"{self.url}/"
        began = time.perf_counter()
        self._socket.send(request.SerializeToString())
        while (ending := self._receive_drawing()) == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            pass
        if ending == ForwardMsg.FINISHED_WITH_COMPILE_ERROR:
            raise RuntimeError("The app's script does not compile.")
        redrawn = kind == "progress" and ending == ForwardMsg.FINISHED_SUCCESSFULLY
        self._on_drawn("new round" if redrawn else kind, time.perf_counter() - began)

    def _receive_drawing(self) -> int:
        """Takes in one run of the script or of a fragment, and returns how it ended."""
        elements, timers = {}, {}
        while (message := self._receive()).WhichOneof("type") != "script_finished":
            if message.delta.HasField("new_element"):
                elements[tuple(message.metadata.delta_path)] = message.delta.new_element
            elif message.HasField("auto_rerun"):
                timers[message.auto_rerun.fragment_id] = message.auto_rerun.interval
            elif message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            elif message.HasField("navigation"):
                self._page = message.navigation.page_script_hash
                self.pages = {page.page_name: page for page in message.navigation.app_pages if not page.is_hidden}
        if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
            self._elements, self._timers = elements, timers
            self._forget_what_is_gone()
        else:
            self._elements |= elements
        return message.script_finished

    def _receive(self) -> ForwardMsg:
        assert self._socket
        raw = self._socket.recv(PATIENCE_SECONDS, decode=False)
        self._on_message(raw)
        message: ForwardMsg = ForwardMsg.FromString(raw)
        if message.ref_hash:
            reference, message = message, self._cache[message.ref_hash][0]
            message.metadata.delta_path[:] = reference.metadata.delta_path
        if message.metadata.cacheable:
            self._cache[message.hash] = (message, self._drawings)
        return message

    def _forget_what_is_gone(self) -> None:
        self._drawings += 1
        oldest = self._drawings - _CACHED_FOR_DRAWINGS
        self._cache = {key: entry for key, entry in self._cache.items() if entry[1] >= oldest}
        shown = {getattr(_content(element), "id", None) for element in self._elements.values()}
        self._values = {key: value for key, value in self._values.items() if key in shown}


def _content(element: Element) -> Any:
    return getattr(element, element.WhichOneof("type") or "empty")


def _words(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub(" ", markup)).split())
