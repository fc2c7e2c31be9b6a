"""Messages in, completion out. Importing this package loads no model library."""

from planloop.errors import ModelError
from planloop.models.cache import EMBEDDED_MODELS, local_model
from planloop.models.factory import default_spec, list_models, open_model
from planloop.models.failures import TooLongError
from planloop.models.messages import (
    DEFAULT_SILENCE_SECONDS,
    REASONING_EFFORTS,
    Completion,
    Message,
    Model,
    OnProgress,
    Progress,
    Request,
    completion_notes,
)
from planloop.models.presets import OPENAI, PRESETS, implied_url, key_variables, preset_for, public_url, server_url
from planloop.models.stream import completion_of
