"""The commands and their options. Each command names the module whose `main` carries it out."""

import argparse
import math

from planloop.language import STRATEGIES, STYLES
from planloop.planning import TOLERANCE

_EXIT_STATUSES = (
    "Exit status: 0 valid, solved or done; 1 invalid or unsolved; 2 bad or unsupported input; "
    "3 the model or its server failed."
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "planloop",
        description="A debugger for plans written by language models. With no command, serves the web app.",
        epilog=_EXIT_STATUSES,
    )
    parser.set_defaults(module="app", port=None, public=False, json=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, summary: str, *, json: bool = True) -> argparse.ArgumentParser:
        # An abbreviation that works today would break when an option is added.
        added = commands.add_parser(name, help=summary, description=f"{summary}.", allow_abbrev=False)
        added.set_defaults(module="importing" if name == "import" else name)
        if json:
            added.add_argument("--json", action="store_true", help="print the result as JSON")
        return added

    _app(command("app", "Serve the web app", json=False))
    _task(command("check", "List what is wrong with a domain, or a domain and a problem"), problem_optional=True)
    _prompt(command("prompt", "Print the prompt for a task"))
    _solve(command("solve", "Find a plan by search, or prove that there is none"))
    _plan(command("validate", "Say whether a plan is valid"))
    _explain(command("explain", "Say where a plan went wrong, and what it was heading for"))
    _diagnose(command("diagnose", "Find the changes to the PDDL that make it fit plans, or give it a plan"))
    _compare(command("compare", "Say whether a task means the same as a reference, and show where not"))
    _run(command("run", "Ask a planner, give it feedback, and ask again"))
    _formalize(command("formalize", "Have a model write PDDL for a description, and revise it until it has a plan"))
    _server(command("models", "List a server's models"))
    _export(command("export", "Write stored runs to a file", json=False))
    _import(command("import", "Store and analyse logged answers"))
    _experiment(command("experiment", "Run a batch, or resume it, and report on it"))
    command("mcp", "Serve tools to a chat app, on standard input and output", json=False)
    return parser


def _app(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, metavar="N", help="the port (default: 8501, or the next free one)")
    parser.add_argument("--public", action="store_true", help="serve other computers too, with visitors kept apart")


def _task(parser: argparse.ArgumentParser, *, problem_optional: bool = False) -> None:
    parser.add_argument("domain", metavar="DOMAIN", help="the PDDL domain file")
    nargs = "?" if problem_optional else None
    parser.add_argument("problem", metavar="PROBLEM", nargs=nargs, help="the PDDL problem file")
    _phrases(parser)


def _phrases(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--phrases", metavar="FILE", help="a phrasebook: the words for objects, facts and actions")


def _style(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--style", choices=STYLES, help=f"how the task is put (default: {default})")


def _goals(parser: argparse.ArgumentParser) -> None:
    summary = "a candidate goal for the recognizer, as a PDDL formula; may be repeated"
    parser.add_argument("--goal", dest="goals", action="append", metavar="FORMULA", help=summary)


def _prompt(parser: argparse.ArgumentParser) -> None:
    _task(parser)
    _style(parser, "both")


def _tolerance(parser: argparse.ArgumentParser) -> None:
    summary = f"the least gap between dependent happenings of a timed plan (default: {TOLERANCE})"
    parser.add_argument("--tolerance", type=float, default=TOLERANCE, metavar="T", help=summary)


def _solve(parser: argparse.ArgumentParser) -> None:
    _task(parser)
    _tolerance(parser)
    parser.add_argument("--optimal", action="store_true", help="go on until no cheaper plan can exist")
    parser.add_argument("--seconds", type=_seconds, default=10.0, metavar="S", help="time for the search (default: 10)")
    parser.add_argument("--output", metavar="FILE", help="write the plan there too")


def _diagnose(parser: argparse.ArgumentParser) -> None:
    _task(parser)
    for flag, summary in (
        ("--works", "a plan that should be valid"),
        ("--fails", "steps whose last should be impossible"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar="PLAN", help=f"{summary}; may be repeated")
    parser.add_argument("--diff", action="store_true", help="print only the best fix, as a patch")


def _compare(parser: argparse.ArgumentParser) -> None:
    _task(parser)
    parser.add_argument("reference_domain", metavar="REFERENCE_DOMAIN", help="the reference's domain file")
    parser.add_argument("reference_problem", metavar="REFERENCE_PROBLEM", help="the reference's problem file")
    parser.add_argument("--seconds", type=_seconds, default=10.0, metavar="S", help="time for the search (default: 10)")


def _plan(parser: argparse.ArgumentParser) -> None:
    _task(parser)
    _tolerance(parser)
    parser.add_argument("plan", metavar="PLAN", help="a plan file or a model's answer; - for standard input")


def _explain(parser: argparse.ArgumentParser) -> None:
    _plan(parser)
    _goals(parser)
    parser.add_argument("--seconds", type=_seconds, default=2.0, metavar="S", help="time for the search (default: 2)")


def _server(parser: argparse.ArgumentParser) -> None:
    server = "the server of an openai: model (default: that in OPENAI_BASE_URL, or else OpenAI's)"
    parser.add_argument("--base-url", metavar="URL", help=server)
    parser.add_argument("--api-key-env", metavar="VAR", help="the environment variable that holds that server's key")


def _sampling(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--temperature", type=float, metavar="T", help="the sampling temperature (default: the server's; 0.7 for local)"
    )
    add("--seed", type=int, metavar="N", help="makes sampling repeatable, where the server can")
    add("--max-tokens", type=int, metavar="N", help="the longest answer")
    add("--reasoning-effort", metavar="WORD", help="how much a reasoning model thinks: none, low, medium or high")
    add("--extra", metavar="JSON", help='further parameters for the server, such as {"top_p": 0.9}')
    add("--silence-seconds", type=float, metavar="S", help="give up on a server that is silent so long (default: 600)")


def _run(parser: argparse.ArgumentParser) -> None:
    _task(parser)
    _tolerance(parser)
    add = parser.add_argument
    add(
        "--model",
        metavar="M",
        help="a planner, such as openai:NAME, local, manual or replay:FILE; a wrong name lists all",
    )
    _server(parser)
    strategies = f"{', '.join(STRATEGIES)}, parts joined by +, or module:function"
    add("--feedback", metavar="F", help=f"{strategies} (default: recognizer; guided for local and random)")
    add("--max-iterations", type=int, metavar="N", help="the most rounds (default: 15)")
    add("--until", choices=("valid", "optimal"), help="optimal goes on while a cheaper plan is known (default: valid)")
    _style(parser, "both; words for local")
    add("--history", choices=("none", "last", "all"), help="earlier attempts to send (default: all; none for guided)")
    _sampling(parser)
    add("--structured", action="store_true", default=None, help="ask the server for JSON that fits the task")
    add("--samples", type=int, metavar="N", help="answers a round, of which the validator picks one (default: 1)")
    _goals(parser)
    summary = "let the embedded model write freely, not only well-formed steps"
    add("--no-constrain", dest="constrain", action="store_false", help=summary)
    add("--even-if-unsolvable", action="store_true", help="ask even if the task is proved to have no plan")


def _formalize(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("description", metavar="DESCRIPTION", help="a text file, in English or Chinese; - for standard input")
    add("--domain", metavar="FILE", help="a fixed domain, so that the model writes only the problem")
    _phrases(parser)
    add("--reference", nargs=2, metavar=("DOMAIN", "PROBLEM"), help="a task to compare with, unknown to the model")
    add("--model", metavar="M", help="a planner that writes text, such as openai:NAME, local, manual or replay:FILE")
    _server(parser)
    add("--max-iterations", type=int, metavar="N", help="the most rounds (default: 5)")
    _sampling(parser)
    add("--output", metavar="FOLDER", help="write domain.pddl and problem.pddl there, and print only the outcome")


def _export(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", metavar="RUN_ID", help="the id that `run` printed or the app's address shows, or all")
    summary = "for one run, .json, or .html that works offline; for all, .jsonl or .csv"
    parser.add_argument("file", metavar="FILE", help=summary)
    summary = "with all: one of the lab's filters; may be repeated"
    parser.add_argument("--where", action="append", default=[], metavar="FACET=VALUE", help=summary)


def _import(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", help="a PlanBench result file, JSONL, CSV or exported runs")
    parser.add_argument("--domain", metavar="FILE", help="the PDDL domain, where the log holds none")
    parser.add_argument("--problems", metavar="FOLDER", help="the PDDL problems, where the log holds none")
    _phrases(parser)
    summary = "the column that holds a field, such as answer=result.response; may be repeated"
    parser.add_argument("--field", dest="fields", action="append", default=[], metavar="NAME=COLUMN", help=summary)
    summary = "put this log in the place of an imported collection, whose tags and notes are kept"
    parser.add_argument("--replace", metavar="COLLECTION", help=summary)
    parser.add_argument("--preview", action="store_true", help="only show how the log would be read")


def _experiment(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="CONFIG.toml", help="the problems, models, strategies, styles and seeds")
    parser.add_argument("--dry-run", action="store_true", help="only show the calls and tokens that the batch may cost")
    parser.add_argument(
        "--max-calls",
        type=int,
        metavar="N",
        help="the cap on calls over all starts, instead of the config's; 0 only reports",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run the jobs on this Dask cluster")
    parser.add_argument(
        "--export", metavar="FOLDER", help="write the tables there as CSV and LaTeX, and the charts as SVG"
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
