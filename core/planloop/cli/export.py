"""`planloop export`."""

from argparse import Namespace
from collections.abc import Iterable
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
    if options.where and options.run_id != "all":
        raise InputError("--where selects among all runs: write `all` in place of the run's id.")
    write = _selection if options.run_id == "all" else _one_run
    pieces, what = write(options, path.suffix.lower())
    write_file(path, pieces)
    say(f"Wrote {what}{path}.")
    return Status.DONE


def _one_run(options: Namespace, suffix: str) -> tuple[Iterable[bytes], str]:
    """A stored run's JSON carries its tags and note, as a line of the JSONL does."""
    if suffix not in (".json", ".html"):
        raise InputError(f"The name {options.file} must end in .json or .html.")
    run = _find_run(options.run_id)
    text = export_json(Lab(Store()), run) if suffix == ".json" else export_html(run)
    return [text.encode(errors="replace")], ""


def _selection(options: Namespace, suffix: str) -> tuple[Iterable[bytes], str]:
    if suffix not in (".jsonl", ".csv"):
        raise InputError(f"For all runs, the name {options.file} must end in .jsonl or .csv.")
    query, lab = pairs_of(options.where, "--where FACET=VALUE"), Lab(Store())
    survey = lab.survey(CaseFilter.of_choices(query))
    if not survey.run_ids:
        raise InputError(f"No run in {lab.store.database.path} {'passes these filters' if query else 'was found'}.")
    pieces = [export_csv(lab, survey.keys)] if suffix == ".csv" else map(str.encode, export_jsonl(lab, survey.run_ids))
    return pieces, f"{counted(len(survey.run_ids), 'run')} to "


def _find_run(run_id: str) -> Run:
    if is_example(run_id):
        return example_run(run_id)
    store = Store()
    # Whoever can run this command can read the store's file, so a visitor's run is no secret from them.
    owner = store.owner_of(run_id)
    if owner is None or (run := store.load(run_id, owner)) is None:
        raise InputError(f"There is no run {run_id} in {store.database.path}.")
    return run
