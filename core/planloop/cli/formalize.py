"""`planloop formalize`."""

import sys
from argparse import Namespace
from pathlib import Path

from planloop.cli.output import Status, remark, say, say_json, write_file
from planloop.cli.run import ProgressLines, chosen_settings
from planloop.errors import InputError
from planloop.formalizing import Formalization, formalize, settings_for
from planloop.loop import versioned
from planloop.parsing import decode, load_task, read_text
from planloop.planning.task import TaskSource
from planloop.store import LOCAL_OWNER, Store

_ENDINGS = {
    "solvable": "The task has a plan, but that does not make it the task that you meant: read it.",
    "unsolvable": "The rounds ran out, and the task has no plan.",
    "undecided": "The task loads, but search did not settle whether it has a plan.",
    "unfinished": "The files do not make a task yet.",
}


def main(options: Namespace) -> Status:
    from_input = options.description == "-"
    description = decode(sys.stdin.buffer.read(), "The input") if from_input else read_text(options.description)
    phrases = read_text(options.phrases) if options.phrases else ""
    if options.phrases and not options.domain:
        raise InputError("A phrasebook goes with a given domain: add --domain.")
    targets = _targets(Path(options.output)) if options.output else []
    store, reported = Store(), 0
    store.check()

    def report_and_save(record: Formalization) -> None:
        nonlocal reported
        for draft in record.iterations[reported:]:
            if draft.status != "unchecked":
                reported = draft.number
                remark(f"Round {draft.number}: {draft.verdict}")
                for note in (*draft.diagnostics, *draft.warnings):
                    remark(f"  {note}")
        store.formalizations.save(record, LOCAL_OWNER)

    record = formalize(
        description,
        settings_for(**chosen_settings(options)),
        report_and_save,
        given=TaskSource(read_text(options.domain), "", phrases) if options.domain else None,
        reference=load_task(*options.reference).source if options.reference else None,
        api_key_env=options.api_key_env,
        on_progress=ProgressLines(),
        on_wait=remark,
    )
    texts = [record.iterations[-1].domain_text, record.iterations[-1].problem_text] if record.iterations else []
    if options.json:
        say_json({"task_id": record.task_id, **versioned(record)})
    else:
        # The summary is in comments, so that the output is a PDDL file: a problem, or both definitions.
        if not targets:
            written_by_model = texts[1:] if record.domain else texts
            for text in filter(None, written_by_model):
                say(text)
        _summarise(record)
    for path, text in zip(targets, texts, strict=False):
        if text:
            write_file(path, [text.encode(errors="replace")])
    statuses = {"solvable": Status.DONE, "same-as-reference": Status.DONE, "error": Status.MODEL_FAILED}
    return statuses.get(record.outcome, Status.UNSOLVED)


def _targets(folder: Path) -> list[Path]:
    """The two files to write. Existing ones are refused, as they may be the given domain or the reference."""
    paths = [folder / "domain.pddl", folder / "problem.pddl"]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} exists already, and is left as it is. Name another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be made: {error.strerror}.") from None
    return paths


def _summarise(record: Formalization) -> None:
    lines = [
        f"{record.outcome}, rounds: {len(record.iterations)} ({record.origin})",
        _ENDINGS.get(record.outcome, ""),
        record.message,
        *(record.result.warnings if record.result else ()),
        record.comparison,
        f"In the app: /workbench?task={record.task_id}&view=describe",
    ]
    for line in filter(None, "\n".join(lines).splitlines()):
        say(f"; {line}")
