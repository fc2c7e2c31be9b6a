"""A planner as a visitor chose it, and the settings that follow from the choice."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from planloop.errors import InputError
from planloop.loop import ReplayPlanner, Run, Settings, make_settings
from planloop.loop.replay import replay_settings
from planloop.parsing import decode


@dataclass(frozen=True)
class Choice:
    """A chosen planner. A replay carries its answers, and `request` holds settings of a model's calls."""

    model: str
    base_url: str | None = None
    replay: ReplayPlanner | None = None
    request: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of_replay(cls, name: str, data: bytes) -> "Choice":
        """From an upload. Its name stays out of the model's, as "replay:NAME" would mean a file on the server."""
        choice = cls("replay", replay=ReplayPlanner.of_text(decode(data, name), name))
        try:
            # An export's settings fill the form, which cannot show senseless ones.
            choice.settings()
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        return choice

    @property
    def recorded(self) -> Run | None:
        """The run that a replay's answers were given in, if its file is an export."""
        return self.replay.recorded if self.replay else None

    def preset(self, feedback: str | None = None) -> Settings:
        """The settings that suit this planner, under this feedback strategy if one is given."""
        if self.recorded:
            return replay_settings(self.recorded, self.model)
        return make_settings(self.model, base_url=self.base_url, feedback=feedback, **self.request)

    def applied_to(self, settings: Settings) -> Settings:
        """A run's settings with this model, server and request in place of its own."""
        return replace(settings, model=self.model, base_url=self.base_url, **self.request)

    def settings(self, **options: Any) -> Settings:
        """The preset with these options in place, checked."""
        return make_settings(**asdict(self.preset(options.get("feedback"))) | options)
