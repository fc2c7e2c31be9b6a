"""`planloop export`."""

from argparse import Namespace
from pathlib import Path

from planloop.cli.importing import pairs_of
from planloop.cli.output import Status, say, write_file
from planloop.errors import InputError
from planloop.importing import counted, export_csv, export_json, export_jsonl
from planloop.loop import Run, example_run, is_example
from planloop.store import CaseFilter, Lab, Store
from planloop.viewer import export_html


def main(options: Namespace) -> Status:
    path = Path(options.file)
    if options.run_id == "all":
        _export_selection(pairs_of(options.where, "--where FACET=VALUE"), path)
        return Status.DONE
    if options.where:
        raise InputError("--where selects among all runs: write `all` in place of the run's id.")
    if path.suffix.lower() not in (".json", ".html"):
        raise InputError(f"The name {path} must end in .json or .html.")
    run = example_run(options.run_id) if is_example(options.run_id) else _stored_run(options.run_id)
    text = export_json(Lab(Store()), run) if path.suffix.lower() == ".json" else export_html(run)
    write_file(path, [text.encode(errors="replace")])
    say(f"Wrote {path}.")
    return Status.DONE


def _export_selection(filters: dict[str, str], path: Path) -> None:
    lab, suffix = Lab(Store()), path.suffix.lower()
    if suffix not in (".jsonl", ".csv"):
        raise InputError(f"For all runs, the name {path} must end in .jsonl or .csv.")
    survey = lab.survey(CaseFilter.of_choices(filters))
    if not survey.run_ids:
        raise InputError(f"No run in {lab.store.database.path} {'passes these filters' if filters else 'was found'}.")
    pieces = [export_csv(lab, survey.keys)] if suffix == ".csv" else map(str.encode, export_jsonl(lab, survey.run_ids))
    write_file(path, pieces)
    say(f"Wrote {counted(len(survey.run_ids), 'run')} to {path}.")


def _stored_run(run_id: str) -> Run:
    store = Store()
    # Whoever can run this command can read the store's file, so a visitor's run is no secret from them.
    if (run := store.load(run_id, store.owner_of(run_id) or "")) is None:
        raise InputError(f"There is no run {run_id} in {store.database.path}.")
    return run
