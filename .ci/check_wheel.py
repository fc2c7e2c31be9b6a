"""What the wheel holds, and whether an installed PlanLoop works with no checkout in sight. `.ci/wheel` runs this."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import venv
import zipfile
from pathlib import Path

from planloop.processes import end_child, start_child

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.mcp_client import running_tools  # noqa: E402
from tests.support.protocol import PATIENCE_SECONDS, Client  # noqa: E402
from tests.support.sussman import RIGHT, WRONG  # noqa: E402

APP_PARTS = ("app.py", "pages", "assets", "domains", "experiments", ".streamlit/config.toml")
SHIPPED = {"core/planloop": "planloop", **{part: f"planloop/_app/{part}" for part in APP_PARTS}}
"""Where each part of the checkout lies in the wheel."""

LITTER = (".streamlit/secrets.toml", "pages/__pycache__/workbench.pyc", "core/planloop/__pycache__/api.pyc")
"""What a checkout gathers in use, and no wheel may hold."""


def require(holds: object, fault: str) -> None:
    if not holds:
        sys.exit(f"wheel: {fault}")


def call(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    require(done.returncode == 0, f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def build(folder: Path) -> Path:
    """Builds from a littered copy of the checkout, and checks that the wheel holds the product and nothing else."""
    source = folder / "source"
    caches = shutil.ignore_patterns(".git", ".venv", ".*_cache", ".hypothesis", "__pycache__", "dist", "secrets.toml")
    shutil.copytree(ROOT, source, ignore=caches)
    expected = {
        Path(place, path.relative_to(source / part)).as_posix()
        for part, place in SHIPPED.items()
        for path in (source / part, *(source / part).rglob("*"))
        if path.is_file()
    }
    for name in LITTER:
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_bytes(b"# litter\n")
    call(sys.executable, "-m", "build", "--wheel", "--outdir", folder, source)
    shutil.rmtree(source)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if not re.match(r"planloop-[^/]+\.dist-info/", name)}
    require(held == expected, f"it lacks {sorted(expected - held)}, and should not hold {sorted(held - expected)}")
    print(f"{wheel.name} holds the {len(held)} files of the product, in {wheel.stat().st_size / 1e6:.1f} MB.")
    return wheel


def install(requirement: str | Path, folder: Path) -> Path:
    """Returns the folder of the new environment's programs."""
    venv.create(folder, with_pip=True)
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    call(programs / "python", "-m", "pip", "install", "--no-compile", requirement)
    return programs


def check_commands(programs: Path) -> str:
    """Returns the id of the run that it made."""
    app = Path(call(programs / "python", "-c", "from planloop.paths import *; print(app_folder())").strip())
    require(app.is_relative_to(programs.parent), f"the app's files come from {app}")
    blocks = app / "domains" / "blocksworld"
    task = (blocks / "domain.pddl", blocks / "problems" / "03-sussman.pddl")
    Path("answers.json").write_text(json.dumps([WRONG, RIGHT]), "utf-8")
    run = json.loads(call(programs / "planloop", "run", *task, "--model", "replay:answers.json", "--json"))
    require((run["outcome"], len(run["iterations"])) == ("solved", 2), f"the run ended as {run['outcome']}")
    call(programs / "python", "-m", "planloop", "export", run["id"], "run.html")
    require(all(part in Path("run.html").read_text("utf-8") for part in ("<script", run["id"])), "the export is empty")
    # Loaded only on the embedded model's first use, so nothing else here would miss their dependencies.
    call(programs / "python", "-c", "import planloop.models.hub, planloop.models.llama_server")
    print("`planloop run` solves a task in two rounds, and `planloop export` writes it as HTML.")
    return str(run["id"])


def check_app(programs: Path, run_id: str) -> None:
    log = Path("app.log")
    with log.open("wb") as output:
        server = start_child([programs / "planloop"], output=output)
    try:
        with first_visit(log, run_id) as client:
            require(client.data("stepper")["run"]["id"] == run_id, "the app does not show the run")
            check_tools(programs, client)
            for title in list(client.pages):
                client.go_to(title)
                require(not client.errors, f"the page {title} says {client.errors}\n{log.read_text('utf-8')}")
            client.go_to("Workbench")
            # Graphviz lays this one out.
            client.edit("domain", "(define (domain d) (:predicates (likes ?x ?y)))")
            client.edit("problem", "(define (problem p) (:domain d) (:objects a b) (:init (likes a b)) (:goal (and)))")
            require(not client.errors and "<svg" in client.data("picture")["svg"], f"no picture: {client.text}")
            print(f"`planloop` serves {', '.join(client.pages)}.")
    finally:
        end_child(server)
    require("Traceback" not in log.read_text("utf-8"), log.read_text("utf-8"))


def check_tools(programs: Path, client: Client) -> None:
    """The protocol's own client solves a task through `planloop mcp`, while the app is open on the same store."""
    sources = client.data("stepper")["run"]["sources"]
    with running_tools(os.environ["PLANLOOP_HOME"], programs / "planloop") as tools:
        started = tools.call("start_run", **sources)
        judged = [tools.call("submit_plan", run=started["run"], plan=plan) for plan in (WRONG, RIGHT)]
    require([each["valid"] for each in judged] == [False, True], f"the tools said {judged}")
    client.load(query=started["address"].partition("?")[2])
    require(len(client.data("stepper")["run"]["rounds"]) == 2, "the app does not show the run of the tools")
    print("`planloop mcp` solves a task in two rounds, and the app shows them.")


def first_visit(log: Path, run_id: str) -> Client:
    """Opens the run at the address that the app prints, as soon as it listens."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.2)
        if address := re.search(r"PlanLoop is at (http://localhost:\d+)/", log.read_text("utf-8")):
            client = Client(address[1])
            try:
                client.load(query=f"run={run_id}")
            except ConnectionRefusedError:
                continue
            return client
    sys.exit(f"wheel: the app did not start:\n{log.read_text('utf-8')}")


def main() -> None:
    for name in [name for name in os.environ if name.startswith(("PLANLOOP_", "PYTHONPATH"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        os.environ.update(PLANLOOP_HOME=str(folder / "home"), STREAMLIT_SERVER_HEADLESS="true")
        programs = install(sys.argv[1] if sys.argv[1:] else build(folder), folder / "environment")
        (folder / "elsewhere").mkdir()
        os.chdir(folder / "elsewhere")
        check_app(programs, check_commands(programs))
        os.chdir(ROOT)


if __name__ == "__main__":
    main()
