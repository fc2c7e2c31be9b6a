"""The teacher's table."""

import csv
import io
import zipfile
from dataclasses import replace

import pytest

from planloop.errors import InputError
from planloop.store import StoreError
from planloop.ui.service import Hosting, Site, Visitor
from planloop.ui.service.marking import Marking, class_files, table_csv
from planloop.ui.service.plan_marks import PlanMarker
from tests.support.sussman import RIGHT, SHORT, WRONG

CLASS = [("ann", RIGHT.encode()), ("bob", WRONG.encode())]


def downloaded(table):
    return {row.pop("File"): row for row in csv.DictReader(io.StringIO(table_csv(table).decode("utf-8-sig")))}


def plans(visitor, document):
    return Marking(visitor, document, PlanMarker)


def mark_again(visitor, document, table):
    return plans(visitor, document).mark(table, plans(visitor, document).contents(table))


def stored(visitor, document):
    names = plans(visitor, document).names()
    return [visitor.store.classes.load(visitor.owner, document.id, table_id) for table_id in names]


def windows_zip(names, encoding):
    """Python would mark such names as UTF-8, so they take the place of plain ones afterwards."""
    raw = {chr(ord("A") + number) * len(name.encode(encoding)): name for number, name in enumerate(names)}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for plain in raw:
            archive.writestr(plain, RIGHT)
    data = packed.getvalue()
    for plain, name in raw.items():
        data = data.replace(plain.encode(), name.encode(encoding))
    return data


def test_a_class_gets_a_row_each_whatever_it_hands_in(visitor, sussman, ended):
    detour = f"(pick-up b)\n(put-down b)\n{RIGHT}"
    handed_in = {"=ann": RIGHT.encode("utf-16"), "bob": WRONG.encode(), "cy": SHORT.encode(), "dee": detour.encode()}
    files = class_files(visitor, [*handed_in.items(), ("eve.pdf", b"%PDF-1.7"), ("fay", b"")])
    table = ended(plans(visitor, sussman).add("class.zip", files))
    rows = downloaded(table)
    assert [(name, row["Valid"], row["Cost"], row["Cost / optimum"]) for name, row in rows.items()] == [
        ("'=ann", "yes", "6", "1.0"),
        ("bob", "no", "", ""),
        ("cy", "no", "", ""),
        ("dee", "yes", "8", "1.333"),
        ("eve.pdf", "unreadable", "", ""),
        ("fay", "unreadable", "", ""),
    ]
    assert (rows["bob"]["Failing step"], rows["cy"]["Slip"]) == ("3", "stops early")
    assert "PDF" in rows["eve.pdf"]["First error"]
    assert (plans(visitor, sussman).summary(table), visitor.store.recent()) == (
        "2 of 6 plans are valid. The optimum is 6.",
        [],
    )


def test_a_doubtful_reading_is_marked_and_counted_apart(visitor, sussman, ended):
    other = RIGHT.replace("(stack b c)", "(stack b a)")
    rivals = [f"Option A:\n{first}\n\nOption B:\n{second}" for first, second in ((other, RIGHT), (RIGHT, other))]
    files = [*CLASS, ("cy", rivals[0].encode()), ("dee", rivals[1].encode())]
    table = ended(plans(visitor, sussman).add("class.zip", files))
    rows = downloaded(table)
    assert {rows[name]["Valid"] for name in ("cy", "dee")} == {"yes, in doubt", "no, in doubt"}
    assert [bool(row["Doubts"]) for row in rows.values()] == [False, False, True, True]
    assert (
        plans(visitor, sussman).summary(table)
        == "1 of 4 plans is valid. Of the others, 2 were read with doubt. The optimum is 6."
    )


def test_too_many_files_are_refused_at_once(visitor):
    with pytest.raises(InputError, match="2,001 files"):
        class_files(visitor, [(str(number), b"") for number in range(2001)])


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_zip_from_chinese_windows_keeps_its_names_in_natural_order(visitor, encoding):
    names = ["作业/学生10.txt", "作业/Thumbs.db", "作业/学生2.txt", "desktop.ini", "作业\\张三.txt"]
    files = class_files(visitor, [("class.zip", windows_zip(names, encoding)), ("Thumbs.db", b"")])
    assert [name for name, _ in files] == ["作业/学生2.txt", "作业/学生10.txt", "作业/张三.txt"]


def test_a_zip_from_western_windows_keeps_its_accents(visitor):
    files = class_files(visitor, [("class.zip", windows_zip(["Müller.txt", "José.txt"], "cp850"))])
    assert [name for name, _ in files] == ["José.txt", "Müller.txt"]


def test_a_table_outlasts_a_restart_and_a_comment_in_the_domain(visitor, sussman, ended):
    table = ended(plans(visitor, sussman).add("class.zip", CLASS))
    restarted = Visitor(Site(Hosting()), "local")
    copy = restarted.tasks.change(sussman, "Typed", domain=f"; week 1\n{sussman.source.domain}").document
    assert stored(restarted, sussman) == stored(restarted, copy) == [table]
    assert not plans(visitor, copy).is_stale(table)
    assert stored(Visitor(restarted.site, "someone else"), sussman) == []


def test_marks_for_another_goal_are_stale_until_they_are_given_again(visitor, sussman, ended):
    table = ended(plans(visitor, sussman).add("class.zip", CLASS))
    changed = visitor.tasks.change(sussman, "Typed", problem=sussman.source.problem.replace("(on a b)", "(on c a)"))
    assert plans(visitor, changed.document).is_stale(table)
    again = ended(mark_again(visitor, changed.document, table))
    assert ([mark.verdict for mark in again.marks], plans(visitor, changed.document).is_stale(again)) == (
        ["invalid"] * 2,
        False,
    )
    assert (stored(visitor, changed.document), stored(visitor, sussman)) == ([again], [table])


def test_marking_that_was_cut_short_says_so_and_can_be_done_again(visitor, sussman, ended):
    whole = ended(plans(visitor, sussman).add("class.zip", CLASS))
    half = replace(whole, marks=whole.marks[:1])
    assert plans(visitor, sussman).summary(half) == "1 of 1 plans is valid. 1 is not checked yet. The optimum is 6."
    assert downloaded(half)["bob"]["Valid"] == ""
    assert ended(mark_again(visitor, sussman, half)) == whole


def test_only_the_same_files_replace_a_table(visitor, sussman, ended):
    for files in (CLASS, [("ann", SHORT.encode()), CLASS[1]], CLASS):
        ended(plans(visitor, sussman).add("class.zip", files))
    assert list(plans(visitor, sussman).names().values()) == ["class.zip", "class.zip (2)"]


def test_an_erased_task_takes_its_classes_along(visitor, sussman, ended):
    own = visitor.tasks.duplicate(sussman)
    ended(plans(visitor, own).add("class.zip", CLASS))
    visitor.tasks.erase(visitor.tasks.set_deleted(own, True).document)
    assert stored(visitor, own) == []


def test_a_cost_just_over_the_optimum_is_not_called_optimal(visitor, ended):
    domain = """(define (domain roads) (:requirements :action-costs) (:predicates (there)) (:functions (total-cost))
      (:action cheap :effect (and (there) (increase (total-cost) 2789)))
      (:action dear :effect (and (there) (increase (total-cost) 2790))))"""
    problem = """(define (problem p) (:domain roads) (:init (= (total-cost) 0)) (:goal (there))
      (:metric minimize (total-cost)))"""
    document = visitor.tasks.create({"domain": domain, "problem": problem}, "")
    table = ended(plans(visitor, document).add("class.zip", [("ann", b"(cheap)"), ("bob", b"(dear)")]))
    assert [mark.cells["Cost"] for mark in table.marks] == ["2789 (optimal)", "2790 (+1)"]
    assert float(downloaded(table)["bob"]["Cost / optimum"]) > 1


def test_marks_that_the_store_refuses_are_still_shown(visitor, sussman, eventually, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    for name in ("add", "save_marks"):
        monkeypatch.setattr(visitor.store.classes, name, full)
    job = plans(visitor, sussman).add("class.zip", CLASS)
    eventually(lambda: job.finished)
    (table_id,) = plans(visitor, sussman).names()
    assert (job.error, len(plans(visitor, sussman).load(table_id).marks)) == ("The disk is full.", 2)
