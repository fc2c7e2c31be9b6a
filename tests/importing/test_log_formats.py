import csv
import io
import json
import zipfile

import pytest

from planloop.errors import InputError
from planloop.importing import Library, read_log, sort_uploads
from planloop.importing.values import as_amount
from planloop.loop import Logged
from planloop.parsing import parse_phrasebook
from tests.support.logs import BLOCKS, ROWS, imported, jsonl, listed, stored_runs, table
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION

DOMAIN = (BLOCKS / "domain.pddl").read_text("utf-8")
PROBLEMS = {
    f"instance-{number}.pddl": (BLOCKS / "problems" / f"{name}.pddl").read_text("utf-8")
    for number, name in ((1, "03-sussman"), (2, "02-tower"), (3, "09-unsolvable"))
}


def planbench(*instances, **header):
    text = json.dumps({"task": "t1", "engine": "gamma_chat", "instances": instances} | header, indent=4)
    return imported(text, "t1.json", Library(DOMAIN, "", {name: text.__str__ for name, text in PROBLEMS.items()}))


def chat(*texts):
    return [{"role": ("user", "assistant")[number % 2], "content": text} for number, text in enumerate(texts)]


def test_planbench_single_answers():
    report = planbench(
        {"instance_id": 1, "query": "Plan!", "llm_raw_response": SUSSMAN_SOLUTION, "llm_correct": True},
        {"instance_id": 1, "llm_raw_response": SUSSMAN_BLOCKED, "correct": 1},
        {"instance_id": 2, "query": "Plan!", "llm_raw_response": ""},
        {"instance_id": 3, "llm_raw_response": "No plan exists.", "llm_correct": True},
        {"llm_raw_response": "Whose?"},
    )
    assert [(row.cause, row.flagged, row.model) for row in listed()] == [
        ("valid", False, "gamma"),
        ("destroyed", True, "gamma"),
        ("error", False, "gamma"),
        ("rightly-impossible", False, "gamma"),
    ]
    assert report.faults() == ["entry 5: It has no instance_id."]


def test_planbench_conversations():
    rejection = "The above plan is invalid. Try again."
    call = {"time_taken": 2.5, "response_object": {"usage": {"prompt_tokens": 70, "completion_tokens": 9}}}
    planbench(
        {
            "instance_id": 1,
            "messages": chat("Plan!", SUSSMAN_BLOCKED, rejection, SUSSMAN_SOLUTION),
            "steps": 7,
            "step_wise_dict": {"1": call},
            "act_correct": True,
            "verifier_states_correct": False,
        },
        {"instance_id": 1, "messages": chat("Plan!", SUSSMAN_BLOCKED, rejection, ""), "context_window_hit": True},
    )
    solved, cut_short = stored_runs()
    assert [each.logged for each in solved.iterations] == [Logged(False, rejection), Logged(True, None)]
    last = solved.iterations[-1]
    assert [message.content for message in last.messages] == ["Plan!", SUSSMAN_BLOCKED, rejection]
    assert (last.completion.seconds, last.completion.completion_tokens) == (2.5, 9)
    assert (cut_short.outcome, cut_short.iterations[-1].verdict.category) == ("unsolved", "truncated")


def test_a_verdict_on_optimality_is_no_verdict_on_validity():
    instance = {"instance_id": 1, "llm_raw_response": SUSSMAN_SOLUTION, "llm_correct": False}
    assert planbench(instance, task="task_2_plan_optimality").flagged == ()
    with pytest.raises(InputError, match="not plans"):
        planbench(instance, task="task_3_plan_verification")


def test_pddl_in_the_prompt_needs_no_files():
    example, question = PROBLEMS["instance-2.pddl"], PROBLEMS["instance-1.pddl"]
    instance = {
        "instance_id": 9,
        "messages": chat(f"Hi :)\n{DOMAIN}\n{example}\n(x)\n{question}\nGo", SUSSMAN_SOLUTION),
    }
    assert imported(json.dumps({"instances": [instance]}), library=Library()).solved == 1


def test_a_row_may_hold_a_conversation_or_a_list_of_answers():
    task = {"domain": DOMAIN, "problem": PROBLEMS["instance-1.pddl"]}
    rows = [
        task | {"messages": chat("Plan!", SUSSMAN_BLOCKED, "No.", SUSSMAN_SOLUTION)},
        task | {"answers": [SUSSMAN_BLOCKED, SUSSMAN_SOLUTION]},
        task | {"messages": chat("Plan!"), "answer": SUSSMAN_SOLUTION.splitlines()},
    ]
    report = imported(json.dumps(rows, indent=2), library=Library())
    assert (report.solved, report.answers) == (3, 5)


def essentials(text):
    log = read_log(text, "log")
    assert log.bad_rows == []
    return [
        (entry.run.task.problem, entry.run.origin.name, entry.run.iterations, entry.run.message)
        for entry in log.entries
    ]


@pytest.mark.parametrize(
    "text",
    [
        table(ROWS),
        table(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
        "sep=;\n" + table(ROWS, delimiter=";").replace("True", "WAHR").replace("False", "FALSCH"),
        "Results, by model\n,,\n" + table(ROWS) + ",,,,\n\n",
        table(ROWS).replace("problem,model,answer,valid", " Problem ID ,MODEL,Raw response,Correct?"),
        table([{"": 0} | row for row in ROWS]),
        json.dumps(ROWS),
        f"```json\n{jsonl(ROWS)}```\n",
        f"```\n{table(ROWS).replace('True', 'Ｔｒｕｅ.')}```",
        "\n\n".join(json.dumps(row, indent=2) for row in ROWS),
    ],
)
def test_the_same_rows_however_they_were_saved(text):
    assert essentials(text) == essentials(jsonl(ROWS))


def test_a_broken_quote_swallows_no_other_row():
    log = read_log('problem,answer\n1,"one\ntwo"\n2,"open\n3,"fine"\n4,too,many\n5\n6,last\n', "log.csv")
    assert [entry.run.task.problem for entry in log.entries] == ["1", "3", "6"]
    assert [row.place for row in log.bad_rows] == ["row 3", "row 5", "row 6"]


def test_numbers_and_names_as_other_locales_and_systems_write_them():
    (entry,) = read_log("problem;answer;seconds;output tokens\n7;x;1,5;1.200", "log").entries
    assert (entry.run.iterations[0].completion.seconds, entry.run.iterations[0].completion.completion_tokens) == (
        1.5,
        1200,
    )
    (entry,) = read_log(jsonl([{"problem": 7.0, "answer": "x", "model": "e\u0301"}]), "log").entries
    assert (entry.run.task.problem, entry.run.origin.name) == ("7", "é")


def test_a_long_answer_fits_a_cell():
    (entry,) = read_log(table([{"problem": 1, "answer": "x" * 200_000}]), "log.csv").entries
    assert len(entry.run.iterations[0].completion.text) == 200_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("name,age\nx,1", '"problem" and "answer"'),
        ("problem,answer\n", "no answers"),
        ("problem,answer,answer\n1,2,3", "two columns"),
        ('{\n "instances": [\n  {"instance_id": 1,\n', "not JSON"),
        ("[" * 100_000 + "]", "JSON"),
        ("{}\n" + "{oops\n" * 2000, "broken lines. The first is line 2"),
        ("problem,answer\n" + 'a","\n' * 2000, "too many quotes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_of_no_use_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        read_log(text, "log")


def zipped(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return output.getvalue()


def test_uploads_are_sorted_by_what_they_hold():
    archive = zipped({"set/d.pddl": DOMAIN, "__MACOSX/._d.pddl": "\0\0", "README.md": "Hello", **PROBLEMS})
    log = table([ROWS[0] | {"problem": 1}])
    uploads = sort_uploads([("tasks.zip", archive), ("log.txt", log.encode("utf-16"))], 10**6)
    assert [each.name for each in uploads.logs] == ["log.txt"]
    assert imported(log, library=uploads.library).solved == 1


@pytest.mark.parametrize("header", ["[objects]", "[Objects]", '["objects"]', "［objects］"])
def test_a_phrasebook_that_the_parser_reads_is_not_left_out(header):
    phrases = f'{header}\na = "the red block"\n'
    assert parse_phrasebook(phrases).objects
    uploads = sort_uploads([("log.csv", table(ROWS).encode()), ("words.toml", phrases.encode())], 10**6)
    assert (uploads.library.phrases, uploads.skipped) == (phrases, ())


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("big.zip", zipped({"log.csv": " " * 3_000_000}), "more than 1 MB"),
        ("broken.zip", b"PK\x03\x04 and no more", "cannot be unpacked"),
        ("book.xlsx", zipped({}), "CSV"),
        ("domain.pddl", DOMAIN.encode(), "no log"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_uploads_of_no_use_say_why(name, data, cause):
    with pytest.raises(InputError, match=cause):
        sort_uploads([(name, data)], 10**6)


@pytest.mark.parametrize("cell", ["1200.5", "1200,5", "1,200.5", "1.200,50", "1\u202f200,5", "1'200.5"])
def test_seconds_may_have_grouped_thousands(cell):
    assert as_amount(cell, "seconds") == 1200.5
