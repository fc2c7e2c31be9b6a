"""Starts the web app, from a clone or a wheel and from any working directory."""

import os
import socket
import tomllib
from contextlib import suppress
from pathlib import Path

from planloop.errors import InputError
from planloop.paths import ADDRESS_FILE, app_address, app_folder, data_folder

_FIRST_PORT = 8501
_LOOPBACK = "127.0.0.1"
_PUBLIC_UPLOAD_MEGABYTES = 5


def serve(port: int | None = None, public: bool = False) -> int:
    """Serves until interrupted, and returns the exit status. Raises InputError for a bad port or setting.

    Only a public app leaves loopback: it listens on PLANLOOP_ADDRESS, or else on every interface.
    """
    from streamlit.web import cli

    from planloop.ui.service import Hosting

    if public:
        os.environ["PLANLOOP_PUBLIC"] = "1"
    variables = _secrets() | dict(os.environ)
    public = Hosting.of(variables).public
    address = (variables.get("PLANLOOP_ADDRESS") or "0.0.0.0") if public else _LOOPBACK
    port = _free_port(address, port)
    host = "localhost" if address in (_LOOPBACK, "0.0.0.0", "::") else address
    # The rest is in .streamlit/config.toml, which Streamlit finds beside app.py.
    flags = [f"--server.address={address}", f"--server.port={port}", "--logger.hideWelcomeMessage=true"]
    if public:
        flags += ["--server.headless=true", f"--server.maxUploadSize={_PUBLIC_UPLOAD_MEGABYTES}"]
        flags += [f"--server.allowedHosts={name.strip()}" for name in variables.get("PLANLOOP_HOSTS", "*").split(",")]
    reach = f"as a public demo on {address}" if public else "to this computer only"
    url = f"http://{host}:{port}/{os.environ.get('STREAMLIT_SERVER_BASE_URL_PATH', '').strip('/')}"
    print(f"PlanLoop is at {url}, served {reach}. Press Ctrl+C to end it.", flush=True)
    # This note lets `planloop mcp` link to a run. The app works without it, as on a read-only disk.
    note = data_folder() / ADDRESS_FILE
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(url, "utf-8")
    try:
        cli.main(["run", str(app_folder() / "app.py"), *flags], prog_name="streamlit")
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else int(ending.code is not None)
    finally:
        with suppress(OSError):
            if app_address() == url:
                note.unlink()
    return 0


def _secrets() -> dict[str, str]:
    """Read where Streamlit looks. Asking Streamlit would fix its settings before ours are known."""
    found: dict[str, str] = {}
    for folder in (Path.home(), Path.cwd(), app_folder()):
        path = folder / ".streamlit" / "secrets.toml"
        try:
            if path.is_file():
                found |= {name: str(value) for name, value in tomllib.loads(path.read_text("utf-8")).items()}
        except (OSError, ValueError) as error:
            raise InputError(f"{path} cannot be read: {error}") from None
    return found


def _free_port(address: str, wanted: int | None) -> int:
    """The wanted port, or else the first free one from the usual."""
    if wanted is not None and not 0 < wanted < 2**16:
        raise InputError(f"{wanted} is not a port: choose one from 1 to 65535.")
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for port in range(_FIRST_PORT, _FIRST_PORT + 100) if wanted is None else [wanted]:
        try:
            socket.create_server((address, port), family=family).close()
        except OSError as error:
            # The error's own words, as `os.strerror` does not know Windows' socket errors.
            reason = (error.strerror or str(error)).partition(" (while attempting")[0]
        else:
            return port
    raise InputError(f"PlanLoop cannot listen on {address}, port {port} ({reason}): choose another with --port.")
