"""The host's settings, and what they let a visitor of a public demo ask for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from planloop.errors import InputError, PlanLoopError
from planloop.loop import PLANNERS, Settings
from planloop.parsing import MAX_FILE_BYTES

_SWITCHES = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}
_PUBLIC_ANALYSIS_SECONDS = 5.0
_PUBLIC_GOALS = 20


class NotAllowedError(PlanLoopError):
    """The request is well formed, but this visitor may not make it."""


@dataclass(frozen=True)
class Hosting:
    """The host's settings, as docs/hosting.md describes them. The limits hold only when `public`."""

    public: bool = False
    model: str | None = None
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    call_budget: int = 0
    visitor_budget: int = 50
    local_model: str = "local"
    max_rounds: int = 15
    max_tokens: int = 4096
    max_text: int = 100_000
    searches: int = 2
    queue_length: int = 40
    budget_name: str = ""
    max_runs: int = 2000
    max_tasks: int = 100
    visitor_megabytes: int = 50
    store_megabytes: int = 5000

    @classmethod
    def of(cls, variables: Mapping[str, str]) -> "Hosting":
        """Each field has a variable, such as PLANLOOP_MAX_RUNS. Raises InputError for one that makes no sense."""
        given: dict[str, Any] = {}
        for setting in fields(cls):
            name = f"PLANLOOP_{setting.name.upper()}"
            if text := variables.get(name, "").strip():
                given[setting.name] = _value_of(name, text, setting.type)
        hosting = cls(**given)
        if hosting.model and not hosting.model.startswith("openai:"):
            raise InputError("PLANLOOP_MODEL must name a server's model, as openai:NAME.")
        if hosting.public and hosting.model and "call_budget" not in given:
            raise InputError("Set PLANLOOP_CALL_BUDGET to the number of calls that visitors may make with your key.")
        if hosting.local_model != "off" and hosting.local_model.partition(":")[0] != "local":
            raise InputError("PLANLOOP_LOCAL_MODEL must be local, local:HUB_REPO, local:FILE.gguf or off.")
        return hosting

    @property
    def upload_bytes(self) -> int:
        """The most that one upload to the editor may hold: on a public demo, three texts at four bytes a character."""
        return 12 * self.max_text if self.public else MAX_FILE_BYTES

    @property
    def plan_bytes(self) -> int:
        """The most that the plans of one check may hold."""
        return 5_000_000 if self.public else 20_000_000

    @property
    def solve_seconds(self) -> int:
        """The longest that Solve may search."""
        return 30 if self.public else 3600

    @property
    def most_rounds(self) -> int:
        """The most rounds that a form lets one ask for."""
        return self.max_rounds if self.public else 1000

    def check(self, settings: Settings) -> None:
        """Raises NotAllowedError unless a visitor may run with these settings, wherever they came from."""
        if not self.public:
            return
        offered = {self.model, *(name for name, kind in PLANNERS.items() if kind.make)}
        if self.local_model != "off":
            offered.add("local")
        if settings.base_url or not (settings.model in offered or settings.planner == "replay"):
            raise NotAllowedError(
                "This demo offers only its own planners: visitors cannot name a server, a file or a hub repository."
            )
        # These could name a dearer model, or multiply the cost of a call, with the host's key.
        if settings.extra or settings.reasoning_effort or settings.samples > 1 or "custom:" in settings.feedback:
            raise NotAllowedError("On this demo, visitors cannot add to a request or name a strategy of their own.")
        if settings.silence_seconds > Settings.silence_seconds:
            raise NotAllowedError(f"This demo waits at most {Settings.silence_seconds:g} s for a silent server.")
        if settings.max_iterations > self.max_rounds:
            raise NotAllowedError(f"A run on this demo has at most {self.max_rounds} rounds.")
        if settings.analysis_seconds > _PUBLIC_ANALYSIS_SECONDS or len(settings.goals) > _PUBLIC_GOALS:
            raise NotAllowedError(
                f"This demo analyses a plan for at most {_PUBLIC_ANALYSIS_SECONDS:g} s, "
                f"against at most {_PUBLIC_GOALS} candidate goals."
            )
        self.check_text(settings.template or "", settings.example, *settings.goals)

    def check_text(self, *texts: str) -> None:
        if self.public and any(len(text) > self.max_text for text in texts):
            raise NotAllowedError(f"This demo takes texts of at most {self.max_text:,} characters.")


def _value_of(name: str, text: str, kind: object) -> str | int | bool:
    if kind is bool:
        if text.lower() not in _SWITCHES:
            raise InputError(f"{name} must be 1 or 0.")
        return _SWITCHES[text.lower()]
    if kind is int:
        least = 0 if name.endswith("_BUDGET") else 1
        if not (text.isascii() and text.isdigit() and int(text) >= least):
            raise InputError(f"{name} must be a whole number, {least} or more.")
        return int(text)
    return text
