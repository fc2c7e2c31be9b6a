"""A task's reference, and the table for a class's PDDL."""

import csv
import io
import json
import zipfile

import pytest

from planloop.errors import InputError
from planloop.ui.service import Visitor
from planloop.ui.service.marking import Marking, table_csv
from planloop.ui.service.plan_marks import PlanMarker
from planloop.ui.service.references import PddlMarker, open_submission, reference_of, submissions, upload_reference
from tests.support.recognition import bundled

SOURCE = bundled("blocksworld", "sussman").source
DOMAIN, PROBLEM = SOURCE.domain, SOURCE.problem


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def students(visitor, files):
    return {name: sorted(json.loads(texts)) for name, texts in submissions(visitor, [("class.zip", zipped(files))])}


def test_each_submission_gets_a_row(visitor, sussman, ended):
    files = {
        "ann/domain.pddl": DOMAIN.replace("unstack", "lift").encode("utf-16"),
        "ann/sussman.pddl": PROBLEM,
        "ann/report.pdf": b"%PDF-1.7\0\1",
        "bob/p.pddl": PROBLEM.replace("(handempty)", ""),
        "cy/domain.pddl": DOMAIN.replace("(handempty)", "(hand-empty)", 1),
        "cy/problem.pddl": PROBLEM,
        "dee/domain.pddl": "",
        "dee/problem.pddl": PROBLEM,
        "eve/notes.txt": "I ran out of time.",
    }
    marking = Marking(visitor, sussman, PddlMarker)
    table = ended(marking.add("class.zip", submissions(visitor, [("c.zip", zipped(files))])))
    rows = list(csv.DictReader(io.StringIO(table_csv(table).decode("utf-8-sig"))))
    assert [[row[column] for column in ("File", "Loads", "Has a plan", "Same")] for row in rows] == [
        ["ann", "yes", "yes", "yes"],
        ["bob", "yes", "no", "no"],
        ["cy", "no", "", ""],
        ["dee", "no", "", ""],
        ["eve", "no", "", ""],
    ]
    assert [mark.verdict for mark in table.marks] == ["same", "different", *["does not load"] * 2, "unreadable"]
    assert rows[1]["First difference"].startswith("Your :init lacks (handempty) (line ")
    assert table.marks[0].cells["First difference"].count("domain.pddl is not in UTF-8") == 1
    assert table.marks[1].cells["First difference"].endswith("Only a problem was handed in.")
    assert marking.summary(table) == "1 of 5 submissions is the same as this task."
    assert (len(marking.names()), Marking(visitor, sussman, PlanMarker).names()) == (1, {})


@pytest.mark.parametrize(
    "layout",
    [
        ["{}/domain.pddl", "{}/problem.pddl"],
        ["{}-domain.pddl", "{}-problem.pddl"],
        ["Domain_{}.PDDL", "Problem_{}.txt"],
        ["{}_51_9001_blocks.pddl", "{}_51_9002_sussman.pddl"],
    ],
)
def test_a_students_files_are_found_by_their_folder_or_their_names(visitor, layout):
    files = {
        path.format(name): text for name in ("ann", "bob") for path, text in zip(layout, (DOMAIN, PROBLEM), strict=True)
    }
    assert students(visitor, files) == {"ann": ["domain", "problem"], "bob": ["domain", "problem"]}


def test_zips_within_the_zip_and_lone_files_each_make_a_row(visitor):
    own = zipped({"domain.pddl": DOMAIN, "problem.pddl": PROBLEM})
    files = {"ann.zip": own, "bob.zip": b"damaged", "cy.pddl": DOMAIN + PROBLEM, "dee.pddl": DOMAIN}
    found = students(visitor, files)
    assert found == {
        "ann": ["domain", "problem"],
        "bob.zip": ["error"],
        "cy.pddl": ["domain", "problem"],
        "dee.pddl": ["domain"],
    }


def test_one_students_second_try_does_not_part_the_files_of_the_others(visitor):
    files = {"ann_1_d.pddl": DOMAIN, "ann_2_p.pddl": PROBLEM, "bob_3_d.pddl": DOMAIN, "bob_4_d.pddl": DOMAIN}
    files |= {"cy/domain.pddl": DOMAIN, "cy/p1.pddl": PROBLEM, "cy/p2.pddl": PROBLEM}
    whole = [name for name, parts in students(visitor, files).items() if parts == ["domain", "problem"]]
    assert whole == ["ann", "cy/p1.pddl", "cy/p2.pddl"] and len(students(visitor, files)) == 5


def test_a_row_opens_as_one_task_whose_reference_is_the_teachers(visitor, sussman):
    ((name, content),) = submissions(visitor, [("bob.pddl", PROBLEM.replace("(handempty)", "").encode())])
    opened = open_submission(visitor, sussman, name, content)
    assert open_submission(visitor, sussman, name, content).id == opened.id and opened.texts["domain"] == DOMAIN
    assert reference_of(visitor, opened) == sussman


def test_a_reference_is_stored_goes_with_a_copy_and_is_missed_once_erased(visitor, sussman):
    upload_reference(visitor, sussman, [("theirs.pddl", PROBLEM.replace("(on a b)", "").encode())], print)
    copy = visitor.tasks.duplicate(sussman)
    reference = reference_of(Visitor(visitor.site, visitor.owner), copy)
    assert reference.texts["domain"] == DOMAIN and "(on a b)" not in reference.texts["problem"]
    visitor.tasks.erase(visitor.tasks.set_deleted(reference, True).document)
    with pytest.raises(InputError, match="has been erased"):
        reference_of(visitor, sussman)
