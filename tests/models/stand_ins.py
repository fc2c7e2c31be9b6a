"""A mock server in a provider's place, so that its preset can be tried without its real address."""

import contextlib
import dataclasses

from planloop.models import client, connection, presets
from tests.support.mock_server import MockServer


@contextlib.contextmanager
def standing_in(label, monkeypatch, script):
    (real,) = (preset for preset in presets.PRESETS if preset.label == label)
    with MockServer(script) as server:
        stand_in = dataclasses.replace(real, base_url=server.url)
        monkeypatch.setattr(presets, "PRESETS", (stand_in,))
        for module in (presets, client, connection):
            for name in [name for name, value in vars(module).items() if value is real]:
                monkeypatch.setattr(module, name, stand_in)
        yield server
