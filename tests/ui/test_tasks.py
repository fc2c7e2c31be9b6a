import io
import threading
import zipfile
from dataclasses import replace

import pytest

from planloop.bundled import bundled_source
from planloop.errors import InputError
from planloop.loop import Origin, Settings, new_run
from planloop.parsing import parse_task
from planloop.store import StoreError
from planloop.ui.service import Hosting, Site, Typing, Visitor
from planloop.ui.service.tasks import milestones
from planloop.ui.service.uploads import task_zip

BLOCKS = bundled_source("blocksworld/03-sussman")
HANOI = bundled_source("hanoi/01-two-discs")
COPY = "0123456789ab"


def typing(document, edit, **text):
    ((part, typed),) = text.items()
    return Typing(edit, document.id if document.saved else COPY, document.id, document.version, part, typed)


def upload(visitor, document, files, into="domain"):
    return visitor.tasks.upload(document, files, into).document


@pytest.fixture
def own(visitor, sussman):
    return visitor.tasks.duplicate(sussman)


def test_the_first_edit_of_an_example_makes_a_copy_that_outlasts_the_app(visitor, sussman):
    visitor.tasks.receive(typing(sussman, "a.1", problem="(define"))
    visitor.tasks.receive(typing(sussman, "a.2", problem="(define ("))
    later = Visitor(Site(Hosting()), visitor.owner).tasks
    task, diagnostics = later.latest().diagnose()
    assert (later.latest().source, task) == (replace(BLOCKS, problem="(define ("), None)
    assert diagnostics[0].file == "problem.pddl"
    assert (list(later.listing()), later.open(sussman.id).source) == ([COPY], BLOCKS)


def test_an_edit_that_is_delivered_again_changes_nothing(visitor, own):
    first = typing(own, "a.1", problem="; one")
    visitor.tasks.receive(first)
    visitor.tasks.change(visitor.tasks.open(own.id), "Later", problem="; two")
    visitor.tasks.receive(first)
    assert visitor.tasks.open(own.id).texts["problem"] == "; two"


def test_two_tabs_that_edit_different_lines_are_joined_and_stay_so(visitor, own):
    visitor.tasks.receive(typing(own, "a.1", domain="; top\n" + BLOCKS.domain))
    visitor.tasks.receive(typing(own, "b.1", domain=BLOCKS.domain + "; bot"))
    assert visitor.tasks.receive(typing(own, "b.2", domain=BLOCKS.domain + "; bottom")) is None
    assert visitor.tasks.open(own.id).texts["domain"] == f"; top\n{BLOCKS.domain}; bottom"


def test_typing_over_another_tabs_line_says_so_and_can_be_undone(visitor, own):
    visitor.tasks.receive(typing(own, "a.1", problem="; first tab"))
    change = visitor.tasks.receive(typing(own, "b.1", problem="; second tab"))
    assert (change.document.texts["problem"], "another tab" in change.note) == ("; second tab", True)
    assert visitor.tasks.undo(change).texts["problem"] == "; first tab"


def test_undoing_a_change_keeps_what_was_typed_elsewhere_since(visitor, own):
    change = visitor.tasks.change(own, "Fixed", domain=BLOCKS.domain.replace("(clear ?y)", "(clear ?x)", 1))
    visitor.tasks.receive(typing(change.document, "a.1", domain="; mine\n" + change.document.texts["domain"]))
    assert visitor.tasks.undo(change).texts["domain"] == "; mine\n" + BLOCKS.domain


def test_a_name_follows_the_problem_until_somebody_chooses_one(visitor, sussman, own):
    tasks = visitor.tasks
    assert (own.name, tasks.duplicate(sussman).name) == ("The Sussman anomaly (copy)", "The Sussman anomaly (copy) 2")
    pasted = tasks.change(own, "Pasted", problem="(define (problem homework-1))").document
    assert pasted.name == "homework-1"
    named = tasks.rename(pasted, "  Week   one ")
    assert tasks.change(named, "Pasted", problem="(define (problem homework-2))").document.name == "Week one"
    with pytest.raises(InputError, match="1 to 80"):
        tasks.rename(named, " ")
    with pytest.raises(InputError, match="of your own"):
        tasks.rename(sussman, "Mine")


def test_a_deleted_task_comes_back_until_it_is_erased(visitor, own):
    tasks = visitor.tasks
    tasks.erase(own)
    deletion = tasks.set_deleted(own, True)
    assert (tasks.open(own.id).deleted, tasks.latest().saved) == (True, False)
    assert tasks.undo(deletion) == own
    tasks.erase(tasks.set_deleted(own, True).document)
    assert (tasks.listing(deleted=True), tasks.versions(own)) == ({}, [])


def test_the_list_of_versions_skips_unbroken_typing_but_not_the_text_before_a_loss(visitor, own):
    for number, text in enumerate(["; a", "; a long", "; a long and careful comment", "x", "xy"], 1):
        visitor.tasks.receive(typing(own, f"a.{number}", example=text))
    at_once = [replace(each, created="2030-01-01T10:00") for each in visitor.tasks.versions(own)]
    texts = [visitor.tasks.texts_at(own, each.number)["example"] for each in milestones(at_once)]
    assert texts == ["xy", "; a long and careful comment", ""]


def test_a_version_costs_what_was_typed_and_not_the_whole_text(visitor, own):
    long = BLOCKS.domain * 50
    visitor.tasks.receive(typing(own, "a.0", domain=long))
    before = visitor.store.usage(visitor.owner).size
    for number in range(1, 51):
        visitor.tasks.receive(typing(own, f"a.{number}", domain=long + ";" * number))
    assert visitor.store.usage(visitor.owner).size - before < len(long) / 2


def test_a_run_leads_to_the_task_that_holds_its_files_or_else_to_its_own(visitor, sussman, own):
    def run_of(document):
        run = new_run(document.task(), Settings("manual"), Origin("person"))
        visitor.save_run(run)
        return run

    edited = visitor.tasks.change(own, "Edited", problem=BLOCKS.problem + "; mine").document
    run = run_of(edited)
    assert (visitor.tasks.of_run(run_of(sussman)), visitor.tasks.of_run(run)) == (sussman, edited)
    visitor.tasks.change(edited, "Moved on", problem="; gone")
    assert visitor.tasks.open(f"run/{run.id}").source == run.task


def test_a_task_is_private(visitor, own):
    with pytest.raises(InputError, match="no such task"):
        Visitor(visitor.site, "other").tasks.open(own.id)


def test_edits_that_the_store_refused_are_saved_in_order_once_it_recovers(visitor, own, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(visitor.store.documents, "save", full)
        for text in ("; one", "; two"):
            visitor.tasks.change(visitor.tasks.open(own.id), "Typed", problem=text)
        assert visitor.site.fault(visitor.owner) == "The disk is full."
        assert visitor.tasks.latest().texts["problem"] == "; two"
    assert visitor.site.fault(visitor.owner) == ""
    assert [visitor.tasks.texts_at(own, number)["problem"] for number in (2, 3)] == ["; one", "; two"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_uploads_are_placed_by_their_contents_in_a_task_of_their_own(visitor, own, encoding):
    texts = {"domain.pddl": HANOI.problem, "problem.pddl": HANOI.domain, "words.txt": HANOI.phrases}
    files = [(name, text.replace("\n", "\r\n").encode(encoding)) for name, text in texts.items()]
    assert (upload(visitor, own, files).source, visitor.tasks.open(own.id)) == (HANOI, own)


@pytest.mark.parametrize("parts", [(HANOI.domain, HANOI.problem), (HANOI.problem, HANOI.domain)])
def test_one_file_may_hold_both_definitions(visitor, sussman, parts):
    text = "; not this: (define (problem decoy))\n" + "\n".join(parts).upper()
    source = upload(visitor, sussman, [("both.pddl", text.encode())]).source
    assert ":ACTION" in source.domain
    assert ":ACTION" not in source.problem
    assert (parse_task(source).problem, source.phrases) == (parse_task(HANOI).problem, "")


def test_a_domain_and_then_its_problem_make_one_task(visitor, sussman):
    begun = upload(visitor, sussman, [("d.pddl", HANOI.domain.encode())])
    whole = upload(visitor, begun, [("p.pddl", HANOI.problem.encode())])
    assert (whole.id, whole.source, len(visitor.tasks.listing())) == (begun.id, replace(HANOI, phrases=""), 1)


def test_problems_and_then_their_domain_make_a_whole_task_each(visitor, own):
    files = [(f"{n}.pddl", HANOI.problem.replace("(problem ", f"(problem p{n}-").encode()) for n in (1, 2)]
    upload(visitor, upload(visitor, own, files), [("d.pddl", HANOI.domain.encode())])
    made = [visitor.tasks.open(each) for each in visitor.tasks.listing() if each != own.id]
    assert [(each.task().domain.name, each.source.phrases) for each in made] == [("hanoi", "")] * 2
    assert visitor.tasks.open(own.id) == own


@pytest.mark.parametrize("start", ["(defne (domain", "(dfine (domain", "(define (domian", "define (domain"])
def test_a_domain_whose_first_words_are_wrong_opens_with_its_problem(visitor, sussman, start):
    broken = HANOI.domain.replace("(define (domain", start)
    made = upload(visitor, sussman, [("a.pddl", HANOI.problem.encode()), ("b.pddl", broken.encode())])
    assert made.source == replace(HANOI, domain=broken, phrases="")


def test_each_of_several_problems_becomes_a_task(visitor, sussman):
    files = [(f"p{n}.pddl", f"(define (problem week-{n}))".encode()) for n in (2, 1)] + [("d", HANOI.domain.encode())]
    first = upload(visitor, sussman, files)
    third = upload(visitor, first, [("p3.pddl", b"(define (problem week-3))")])
    assert list(visitor.tasks.listing().values()) == ["week-3", "week-1", "week-2"]
    assert (first.name, first.source.domain, third.source.domain) == ("week-1", HANOI.domain, HANOI.domain)


def test_an_example_in_another_language_is_no_copy(visitor, sussman):
    chinese = visitor.tasks.open(f"{sussman.id}.zh")
    assert visitor.tasks.change(sussman, "Translated", phrases=chinese.source.phrases).document == chinese
    assert (chinese.source == sussman.source, visitor.tasks.listing()) == (False, {})


def test_the_same_files_again_are_a_version_that_keeps_the_phrases(visitor, own):
    again = upload(visitor, own, [("d.pddl", BLOCKS.domain.encode() + b"\n"), ("p.pddl", BLOCKS.problem.encode())])
    assert (again.id, again.version, again.source.phrases) == (own.id, 2, BLOCKS.phrases)


def test_a_lone_unknown_file_goes_into_the_open_tab(visitor, own):
    assert upload(visitor, own, [("p.pddl", b"(defnie")], "problem").source == replace(BLOCKS, problem="(defnie")


def test_a_downloaded_zip_uploads_whole_whatever_else_was_put_in(visitor, sussman):
    document = visitor.tasks.create({**vars(HANOI), "tolerance": "", "template": "{domain}", "example": "x"}, "")
    packed = io.BytesIO(task_zip(document))
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("report.pdf", b"%PDF-1.7")
    assert upload(visitor, sussman, [("task.zip", packed.getvalue())]).texts == document.texts


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([("a.pdf", b"%PDF-1.7")], "a.pdf is a PDF"),
        ([("a.pddl", b" \n")], "a.pddl is empty"),
        (
            [("a", HANOI.problem.encode()), ("b", BLOCKS.domain.encode()), ("c", HANOI.domain.encode())],
            "c is a second domain",
        ),
        ([("a", HANOI.problem.encode()), ("notes.txt", b"hello")], "notes.txt is not a PDDL domain"),
    ],
)
def test_a_bad_upload_names_the_file_and_changes_nothing(visitor, sussman, files, cause):
    with pytest.raises(InputError, match=cause):
        upload(visitor, sussman, files)
    assert visitor.tasks.listing() == {}


def test_a_slow_save_does_not_overwrite_a_later_one(visitor, monkeypatch):
    save_draft = visitor.store.save_draft
    later = threading.Thread(target=visitor.drafts.save, args=("example", "new"))

    def overtaken(owner, name, text):
        if text == "old":
            later.start()
            later.join(0.5)
        save_draft(owner, name, text)

    monkeypatch.setattr(visitor.store, "save_draft", overtaken)
    visitor.drafts.save("example", "old")
    later.join()
    assert visitor.store.drafts(visitor.owner) == {"example": "new"}
