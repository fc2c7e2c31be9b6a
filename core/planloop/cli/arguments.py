"""The commands and their options. Each command names the module whose `main` carries it out."""

import argparse
import math
from typing import Any

from planloop.language import STRATEGIES, STYLES
from planloop.planning.task import TOLERANCE

_EXIT_STATUSES = (
    "Exit status: 0 valid, solved or done; 1 invalid or unsolved; 2 bad or unsupported input; "
    "3 the model or its server failed."
)


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise argparse.ArgumentTypeError("a time is a number of seconds, at least 0")
    return seconds


class _Command(argparse.ArgumentParser):
    """A command's parser, with short ways to declare an argument, and the arguments that several commands share."""

    def add(self, name: str, metavar: str | tuple[str, str] | None, summary: str, **how: Any) -> None:
        self.add_argument(name, metavar=metavar, help=summary, **how)

    def add_repeated(self, flag: str, metavar: str, summary: str, **how: Any) -> None:
        self.add(flag, metavar, f"{summary}; may be repeated", action="append", default=[], **how)

    def add_switch(self, flag: str, summary: str, **how: Any) -> None:
        self.add_argument(flag, action="store_true", help=summary, **how)

    def add_task(self, *, tolerance: bool = False, problem_optional: bool = False) -> None:
        self.add("domain", "DOMAIN", "the PDDL domain file")
        self.add("problem", "PROBLEM", "the PDDL problem file", nargs="?" if problem_optional else None)
        self.add_phrases()
        if tolerance:
            summary = f"the least gap between dependent happenings of a timed plan (default: {TOLERANCE})"
            self.add("--tolerance", "T", summary, type=float, default=TOLERANCE)

    def add_phrases(self) -> None:
        self.add("--phrases", "FILE", "a phrasebook: the words for objects, facts and actions")

    def add_plan(self) -> None:
        self.add("plan", "PLAN", "a plan file or a model's answer; - for standard input")

    def add_goals(self) -> None:
        summary = "a candidate goal for the recognizer, as a PDDL formula; may be repeated"
        self.add("--goal", "FORMULA", summary, dest="goals", action="append")

    def add_seconds(self, default: float) -> None:
        self.add("--seconds", "S", f"time for the search (default: {default:g})", type=_seconds, default=default)

    def add_server(self) -> None:
        summary = "the server of an openai: model (default: that in OPENAI_BASE_URL, or else OpenAI's)"
        self.add("--base-url", "URL", summary)
        self.add("--api-key-env", "VAR", "the environment variable that holds that server's key")

    def add_sampling(self) -> None:
        self.add("--temperature", "T", "the sampling temperature (default: the server's; 0.7 for local)", type=float)
        self.add("--seed", "N", "makes sampling repeatable, where the server can", type=int)
        self.add("--max-tokens", "N", "the longest answer", type=int)
        self.add("--reasoning-effort", "WORD", "how much a reasoning model thinks: none, low, medium or high")
        self.add("--extra", "JSON", 'further parameters for the server, such as {"top_p": 0.9}')
        self.add("--silence-seconds", "S", "give up on a server that is silent so long (default: 600)", type=float)


def build_parser() -> argparse.ArgumentParser:
    description = "A debugger for plans written by language models. With no command, serves the web app."
    parser = argparse.ArgumentParser("planloop", description=description, epilog=_EXIT_STATUSES)
    parser.set_defaults(module="app", port=None, public=False, json=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", parser_class=_Command)

    def command(name: str, summary: str, *, json: bool = True) -> _Command:
        # An abbreviation that works today would break when an option is added.
        added = commands.add_parser(name, help=summary, description=f"{summary}.", allow_abbrev=False)
        added.set_defaults(module="importing" if name == "import" else name)
        if json:
            added.add_switch("--json", "print the result as JSON")
        return added

    app = command("app", "Serve the web app", json=False)
    app.add("--port", "N", "the port (default: 8501, or the next free one)", type=_port)
    app.add_switch("--public", "serve other computers too, with visitors kept apart")

    command("check", "List what is wrong with a domain, or a domain and a problem").add_task(problem_optional=True)

    prompt = command("prompt", "Print the prompt for a task")
    prompt.add_task()
    prompt.add("--style", None, "how the task is put (default: both)", choices=STYLES, default="both")

    solve = command("solve", "Find a plan by search, or prove that there is none")
    solve.add_task(tolerance=True)
    solve.add_switch("--optimal", "go on until no cheaper plan can exist")
    solve.add_seconds(10.0)
    solve.add("--output", "FILE", "write the plan there too")

    validate = command("validate", "Say whether a plan is valid")
    validate.add_task(tolerance=True)
    validate.add_plan()

    explain = command("explain", "Say where a plan went wrong, and what it was heading for")
    explain.add_task(tolerance=True)
    explain.add_plan()
    explain.add_goals()
    explain.add_seconds(2.0)

    diagnose = command("diagnose", "Find the changes to the PDDL that make it fit plans, or give it a plan")
    diagnose.add_task()
    diagnose.add_repeated("--works", "PLAN", "a plan that should be valid")
    diagnose.add_repeated("--fails", "PLAN", "steps whose last should be impossible")
    diagnose.add_switch("--diff", "print only the best fix, as a patch")

    compare = command("compare", "Say whether a task means the same as a reference, and show where not")
    compare.add_task()
    compare.add("reference_domain", "REFERENCE_DOMAIN", "the reference's domain file")
    compare.add("reference_problem", "REFERENCE_PROBLEM", "the reference's problem file")
    compare.add_seconds(10.0)

    run = command("run", "Ask a planner, give it feedback, and ask again")
    run.add_task(tolerance=True)
    run.add("--model", "M", "a planner, such as openai:NAME, local, manual or replay:FILE; a wrong name lists all")
    run.add_server()
    strategies = f"{', '.join(STRATEGIES)}, parts joined by +, or module:function"
    run.add("--feedback", "F", f"{strategies} (default: recognizer; guided for local and random)")
    run.add("--max-iterations", "N", "the most rounds (default: 15)", type=int)
    summary = "optimal goes on while a cheaper plan is known (default: valid)"
    run.add("--until", None, summary, choices=("valid", "optimal"))
    run.add("--style", None, "how the task is put (default: both; words for local)", choices=STYLES)
    summary = "earlier attempts to send (default: all; none for guided)"
    run.add("--history", None, summary, choices=("none", "last", "all"))
    run.add_sampling()
    run.add_switch("--structured", "ask the server for JSON that fits the task", default=None)
    run.add("--samples", "N", "answers a round, of which the validator picks one (default: 1)", type=int)
    run.add_goals()
    summary = "let the embedded model write freely, not only well-formed steps"
    run.add_argument("--no-constrain", dest="constrain", action="store_false", help=summary)
    run.add_switch("--even-if-unsolvable", "ask even if the task is proved to have no plan")

    formalize = command("formalize", "Have a model write PDDL for a description, and revise it until it has a plan")
    formalize.add("description", "DESCRIPTION", "a text file, in English or Chinese; - for standard input")
    formalize.add("--domain", "FILE", "a fixed domain, so that the model writes only the problem")
    formalize.add_phrases()
    formalize.add("--reference", ("DOMAIN", "PROBLEM"), "a task to compare with, unknown to the model", nargs=2)
    formalize.add("--model", "M", "a planner that writes text, such as openai:NAME, local, manual or replay:FILE")
    formalize.add_server()
    formalize.add("--max-iterations", "N", "the most rounds (default: 5)", type=int)
    formalize.add_sampling()
    formalize.add("--output", "FOLDER", "write domain.pddl and problem.pddl there, and print only the outcome")

    command("models", "List a server's models").add_server()

    export = command("export", "Write stored runs to a file", json=False)
    export.add("run_id", "RUN_ID", "the id that `run` printed or the app's address shows, or all")
    export.add("file", "FILE", "for one run, .json, or .html that works offline; for all, .jsonl or .csv")
    export.add_repeated("--where", "FACET=VALUE", "with all: one of the lab's filters")

    log = command("import", "Store and analyse logged answers")
    log.add("log", "LOG", "a PlanBench result file, JSONL, CSV or exported runs")
    log.add("--domain", "FILE", "the PDDL domain, where the log holds none")
    log.add("--problems", "FOLDER", "the PDDL problems, where the log holds none")
    log.add_phrases()
    summary = "the column that holds a field, such as answer=result.response"
    log.add_repeated("--field", "NAME=COLUMN", summary, dest="fields")
    summary = "put this log in the place of an imported collection, whose tags and notes are kept"
    log.add("--replace", "COLLECTION", summary)
    log.add_switch("--preview", "only show how the log would be read")

    batch = command("experiment", "Run a batch, or resume it, and report on it")
    batch.add("config", "CONFIG.toml", "the problems, models, strategies, styles and seeds")
    batch.add_switch("--dry-run", "only show the calls and tokens that the batch may cost")
    batch.add("--max-calls", "N", "the cap on calls over all starts, instead of the config's; 0 only reports", type=int)
    batch.add("--scheduler", "ADDRESS", "run the jobs on this Dask cluster")
    batch.add("--export", "FOLDER", "write the tables there as CSV and LaTeX, and the charts as SVG")

    command("mcp", "Serve tools to a chat app, on standard input and output", json=False)
    return parser
