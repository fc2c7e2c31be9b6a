"""Files as people save them, and PDDL as competitions wrote it."""

import pytest

from planloop.errors import InputError
from planloop.parsing import decode, load_task, read_text
from planloop.planning.formulas import And, Parameter
from tests.support.pddl import DOMAIN, PROBLEM, fact, task_of


def assert_is_the_clean_task(task):
    clean = task_of()
    assert (task.domain, task.problem) == (clean.domain, clean.problem)


@pytest.mark.parametrize(
    "data", [bytes(range(256)) * 4, b"%PDF-1.7 text", b"PK\x03\x04", b"\x7fELF\x02\x01\x00\x00\x90"]
)
def test_binary_files_are_refused(data):
    with pytest.raises(InputError, match="plain text"):
        decode(data)


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "large").write_bytes(b" " * 101)
    for name, cause in [("absent", "no such file"), ("", "folder"), ("large", "size limit")]:
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name, max_bytes=100)
    assert read_text(tmp_path / "large", max_bytes=101) == " " * 101


def test_diagnostics_name_the_files(tmp_path):
    (tmp_path / "d.pddl").write_text(DOMAIN, encoding="utf-16")
    (tmp_path / "p.pddl").write_text(PROBLEM.replace("house", "home"))
    (warning,) = load_task(tmp_path / "d.pddl", str(tmp_path / "p.pddl")).warnings
    assert warning.file == str(tmp_path / "p.pddl")


@pytest.mark.parametrize(
    "rewrite",
    [
        str.upper,
        lambda text: text.replace("(at", "(\x1b[1;32mat\x1b[0m"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\u00a0").replace("(at", "(\u200bat"),
        lambda text: text.replace(" - ", " – "),
        lambda text: text.replace(" - ", " -").replace("(at ?", "(at?"),
        lambda text: f"Sure :) here it is (in PDDL:\n\n```lisp\n{text}```\n1) Note the (define part.",
        lambda text: f"```pddl\n{text.strip()}```",
        lambda text: f'(in-package "PDDL")\n; (unbalanced comment\n{text}\x1a',
    ],
)
def test_the_way_of_writing_changes_nothing(rewrite):
    task = task_of(rewrite(DOMAIN), rewrite(PROBLEM))
    assert_is_the_clean_task(task)
    assert task.warnings == ()


@pytest.mark.parametrize(
    "texts",
    [
        (PROBLEM, DOMAIN),
        (DOMAIN + PROBLEM, ""),
        ("", PROBLEM + DOMAIN),
        (DOMAIN + PROBLEM,) * 2,
        (f"Domain:\n```\n{DOMAIN}```\nProblem:\n```\n{PROBLEM}```", ""),
    ],
)
def test_files_swapped_or_in_one(texts):
    task = task_of(*texts)
    assert_is_the_clean_task(task)
    assert (task.source.domain, task.source.problem) == texts


def test_names_in_any_script():
    task = task_of(problem=PROBLEM.replace("bulb", "दीपक").replace("desk", "cafe\u0301", 1).replace("desk", "café"))
    assert list(task.objects_of(("lamp",))) == ["café", "floor", "दीपक"]


def test_a_domain_is_parsed_once_for_many_problems():
    assert task_of().domain is task_of(problem=PROBLEM.replace("evening", "night")).domain


def test_sloppy_pddl_is_read_with_warnings():
    task = task_of(
        """(define (domain old)
          (:action assign :effect (and (and (assign ?x ?y)) () (increase total-cost -1.5))
                   :vars (?y) :parameters (?x - (either cart area)) :precondition (and () (cart wrench)))
          (:predicates (assign ?x ?x) (cart ?c - cart) (cart ?c - area) (define) (spare ?s - thing))
          (:functions)
          (:types object cart area - place area - surface))""",
        """(define (problem 1st=try) (:goal (assign cart 2)) (:length (:serial 2))
          (:objects - area cart wrench - cart 2 cart - area) (:init (and (cart wrench)) (not (define))))""",
    )
    action = task.domain.actions["assign"]
    assert action.parameters == (Parameter("?x", ("cart", "area")), Parameter("?y"))
    assert action.precondition == And((And(), fact("cart wrench")))
    assert [str(effect) for effect in action.effects] == ["(assign ?x ?y)", "(increase (total-cost) -1.5)"]
    assert task.domain.types["area"] == ("place", "surface")
    assert list(task.objects_of(("surface",))) == ["cart", "2"]
    assert task.problem.init == (fact("cart wrench"),)
    assert task.warnings
