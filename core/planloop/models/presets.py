"""Well-known servers, and the rules that decide which server is meant and which key it may see."""

import math
import os
from dataclasses import dataclass
from urllib.parse import urlsplit, urlunsplit

from planloop.errors import InputError


@dataclass(frozen=True)
class Preset:
    """A server that speaks OpenAI's chat protocol. `key_variable` is None where no key is needed.

    The last three fields hold what its provider documents: the parameters that it accepts and then ignores, those
    that it ignores while the model thinks, and the temperature to which it lowers any higher one.
    """

    label: str
    base_url: str
    key_variable: str | None
    other_urls: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()
    ignores_while_thinking: tuple[str, ...] = ()
    highest_temperature: float = math.inf


_PENALTIES = ("presence_penalty", "frequency_penalty")
OPENAI = Preset("OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY")
ANTHROPIC = Preset(
    "Anthropic",
    "https://api.anthropic.com/v1",
    "ANTHROPIC_API_KEY",
    ignores=("seed", "response_format", "reasoning_effort", "logit_bias", "logprobs", "top_logprobs", *_PENALTIES),
    highest_temperature=1,
)
DEEPSEEK = Preset(
    "DeepSeek",
    "https://api.deepseek.com/v1",
    "DEEPSEEK_API_KEY",
    ignores=("max_completion_tokens",),
    ignores_while_thinking=("temperature", *_PENALTIES),
)
DASHSCOPE = Preset(
    "DashScope",
    "https://dashscope.aliyuncs.com/compatible-mode/v1",
    "DASHSCOPE_API_KEY",
    ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1",),
)
# Older builds of llama.cpp listen on port 8080.
LLAMA_CPP = Preset("llama.cpp", "http://localhost:9931/v1", None, ("http://localhost:8080/v1",))
PRESETS = (
    OPENAI,
    ANTHROPIC,
    DEEPSEEK,
    Preset("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    DASHSCOPE,
    Preset("Mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    Preset("OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    Preset("Ollama", "http://localhost:11434/v1", None),
    Preset("vLLM", "http://localhost:8000/v1", None),
    LLAMA_CPP,
)

# The openai package reads the first. Its early versions, LangChain and LiteLLM read the second.
_URL_VARIABLES = ("OPENAI_BASE_URL", "OPENAI_API_BASE")
_DEFAULT_PORTS = {"http": 80, "https": 443}


def public_url(url: str) -> str:
    """The URL without its user name, password, query and fragment: safe to show and to record.

    Text that is not a web address gives "", since it may be a key pasted into the wrong field.
    """
    if _origin(url) is None:
        return ""
    parts = urlsplit(url.strip())
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))


def preset_for(url: str) -> Preset | None:
    """The preset with the same scheme, host and port as the URL."""
    return next(
        (preset for preset in PRESETS if _origin(url) in map(_origin, (preset.base_url, *preset.other_urls))), None
    )


def implied_url(api_key_env: str | None = None) -> str | None:
    """The server that is meant where none is named, or None if the key's variable does not say whose key it is.

    With no variable, or with OPENAI_API_KEY, it is the one in OPENAI_BASE_URL, and otherwise OpenAI's own.
    """
    if api_key_env and api_key_env != OPENAI.key_variable:
        return next((preset.base_url for preset in PRESETS if preset.key_variable == api_key_env), None)
    urls = (os.environ.get(variable, "").strip() for variable in _URL_VARIABLES)
    return next(filter(None, urls), OPENAI.base_url)


def server_url(base_url: str | None = None, api_key_env: str | None = None) -> str:
    """The address that calls go to. Raises InputError if it is no web address, or if none can be told."""
    if base_url and _origin(base_url) is None:
        raise InputError("The server's URL is not a web address: write it like http://localhost:11434/v1.")
    implied = implied_url(api_key_env)
    # A run records the implied address without any password in it, and needs that again when it is resumed.
    if base_url and base_url != public_url(implied or ""):
        return base_url.strip()
    if implied is None:
        raise InputError(
            "A variable with a key is named, but not the server that the key is for: give its URL too, with "
            f"--base-url or base_url. OpenAI's is {OPENAI.base_url}."
        )
    if _origin(implied) is None:
        variable = next(name for name in _URL_VARIABLES if os.environ.get(name, "").strip())
        raise InputError(f"{variable} is not a web address: write it like http://localhost:11434/v1, or unset it.")
    return implied


def owns_openai_variables(url: str) -> bool:
    """Whether OPENAI_API_KEY, and the openai package's other variables, were set for this server."""
    return _origin(url) is not None and _origin(url) == _origin(implied_url() or "")


def key_variables(url: str) -> list[str]:
    """The environment variables that may hold this server's key, in the order in which they are tried."""
    variables = [OPENAI.key_variable] if owns_openai_variables(url) else []
    if (preset := preset_for(url)) and preset != OPENAI:
        variables.append(preset.key_variable)
    return [variable for variable in variables if variable]


def key_for(url: str, api_key: str | None = None, api_key_env: str | None = None) -> str | None:
    """The key to send to `url`: the one given, else the named variable's, else that in the server's own variable."""
    variables = [api_key_env] if api_key_env else key_variables(url)
    keys = [api_key or "", *(os.environ.get(variable, "") for variable in variables)]
    key = next((key.strip() for key in keys if key.strip()), "")
    if not key and api_key_env:
        raise InputError(_unset(api_key_env))
    if not key and (preset := preset_for(url)) and preset.key_variable:
        if not variables:
            raise InputError(
                "OpenAI needs an API key, and OPENAI_API_KEY is taken to be for the other server that "
                f"{' or '.join(_URL_VARIABLES)} names: enter a key, or name the variable that holds it."
            )
        raise InputError(f"{preset.label} needs an API key: enter one, or set {preset.key_variable}.")
    if not (key.isascii() and key.isprintable()):
        raise InputError("The API key holds a character that no key has: copy it again.")
    return key or None


def _unset(variable: str) -> str:
    # A "name" that does not look like one is probably the key itself, and must not be repeated.
    if variable.isidentifier() and variable.isupper():
        return f"The environment variable {variable} is not set: set it to the API key."
    return "The environment variable for the API key is not set: give the variable's name, not the key itself."


def _origin(url: str) -> tuple[str, str, int] | None:
    url = url.strip()
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or " " in url or not url.isprintable():
        return None
    return parts.scheme, parts.hostname, port or _DEFAULT_PORTS[parts.scheme]
