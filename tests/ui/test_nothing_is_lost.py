"""Seeded random walks over what a person can do to tasks, in tabs that each show a text of some age."""

import random
from contextlib import suppress

import pytest

from planloop.bundled import bundled_problems
from planloop.store import Store
from planloop.ui.service import Hosting, Site, Typing, Visitor, new_task_id
from planloop.ui.service.uploads import task_zip
from tests.support.browser import running_app
from tests.support.protocol import Client

EXAMPLES = sorted(bundled_problems())
PARTS = ("domain", "problem", "phrases", "template", "example")


def every_id(tasks):
    return [*tasks.listing(), *tasks.listing(deleted=True)]


class Walk:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.restart(None)
        self.tabs = [WalkingTab(self.tasks.latest()) for _ in range(3)]
        self.saved = set()
        self.delivered = []

    def step(self):
        tab, tasks = self.random.choice(self.tabs), self.tasks
        before = {each: tasks.open(each).texts for each in every_id(tasks)}
        own = (self.rename, self.delete, self.go_back, self.undo) if tab.document.saved else ()
        others = (self.look, self.refresh, self.duplicate, self.upload, self.change, self.deliver_again, self.restart)
        action = self.random.choice([*[self.type] * 6, *others, *own])
        touched = {tab.document.id, tab.copy}
        action(tab)
        for task_id, texts in before.items():
            assert task_id in touched or self.tasks.open(task_id).texts == texts, "another tab's task changed"
        self.saved |= {(part, tab.document.texts[part]) for part in PARTS if tab.document.saved}

    def edited(self, text):
        lines = text.splitlines(keepends=True)
        at, cut = self.random.randint(0, len(lines)), self.random.choice([0, 0, 1, 5, 1000])
        lines[at : at + cut] = [f"; {self.random.random()} é漢\ud83d" + self.random.choice(["", "\n"])]
        return "".join(lines)

    def type(self, tab):
        part = self.random.choice(PARTS)
        tab.typed[part] = self.edited(tab.typed.get(part, tab.document.texts[part]))
        target = tab.document.id if tab.document.saved else tab.copy
        edit = f"{tab.series}{part}.{len(self.delivered)}"
        self.delivered.append(Typing(edit, target, tab.document.id, tab.document.version, part, tab.typed[part]))
        tab.change = self.tasks.receive(self.delivered[-1])
        self.saved.add((part, tab.typed[part]))
        if self.random.random() < 0.5:
            tab.show(self.tasks.open(target))

    def deliver_again(self, _):
        if self.delivered:
            self.tasks.receive(self.random.choice(self.delivered))

    def look(self, tab):
        own = every_id(self.tasks) + [each.document.id for each in self.tabs]
        tab.show(self.tasks.open(self.random.choice(self.random.choice([EXAMPLES, own]))))

    def refresh(self, tab):
        tab.show(self.tasks.open(tab.document.id))

    def restart(self, _):
        self.tasks = Visitor(Site(Hosting()), "local").tasks

    def duplicate(self, tab):
        tab.show(self.tasks.duplicate(tab.document))

    def upload(self, tab):
        example = self.tasks.open(self.random.choice(EXAMPLES))
        files = self.random.choice([[("task.zip", task_zip(example))], [("p", example.texts["problem"].encode())]])
        tab.follow(self.tasks.upload(tab.document, files, "problem", tab.copy))

    def change(self, tab):
        texts = self.random.choice([{"template": ""}, {"domain": self.edited(tab.document.texts["domain"])}])
        tab.follow(self.tasks.change(tab.document, "A fix, or a reset", copy_id=tab.copy, **texts))

    def rename(self, tab):
        tab.show(self.tasks.rename(tab.document, self.random.choice(["Homework", "Week 2"])))

    def delete(self, tab):
        tab.follow(self.tasks.set_deleted(tab.document, True))

    def undo(self, tab):
        if tab.change and tab.change.document.id == tab.document.id:
            tab.show(self.tasks.undo(tab.change))

    def go_back(self, tab):
        tab.follow(self.tasks.go_back(tab.document, self.random.randint(1, tab.document.version)))


class WalkingTab:
    def __init__(self, document):
        self.change = None
        self.show(document)

    def show(self, document):
        self.document, self.typed, self.series, self.copy = document, {}, new_task_id(), new_task_id()

    def follow(self, change):
        self.change = change if change.note else None
        self.show(change.document)


@pytest.mark.parametrize("seed", range(6))
def test_any_text_that_was_once_saved_can_be_got_back(seed):
    walk = Walk(seed)
    for _ in range(70):
        walk.step()
    walk.restart(None)
    tasks, got_back = walk.tasks, set()
    for task_id in every_id(tasks):
        document = tasks.open(task_id)
        for version in tasks.versions(document):
            got_back |= set(tasks.go_back(document, version.number).document.texts.items())
    assert len(walk.saved) > 20
    assert walk.saved <= got_back


@pytest.mark.slow
def test_nothing_typed_is_lost_on_a_walk_through_the_apps_own_controls(tmp_path):
    choose, typed = random.Random(13), set()

    def type_in(tab):
        part = choose.choice(PARTS)
        text = choose.choice(["", tab.sheets[part]["text"]]) + f"; {choose.random()}\n"
        tab.edit(part, text)
        typed.add((part, text))
        assert text.splitlines()[-1] in tab.sheets[part]["text"]

    def pick(tab):
        tab.choose("Task", choose.choice(tab.widget("Task").options))

    def click(tab):
        labels = ["New task", "Duplicate", "Delete", "Undo", "Reset template", "Fill in phrases", "Bring it back"]
        with suppress(LookupError):
            if not tab.widget(label := choose.choice(labels)).disabled:
                tab.click(label)

    def refresh(tab):
        task = tab.sheets["domain"]["task"]["origin"]
        tab.load("workbench", tab.query)
        assert tab.sheets["domain"]["task"]["origin"] == task

    with running_app(tmp_path) as app, Client(app.url) as one, Client(app.url) as other:
        for tab in (one, other):
            tab.load("workbench", "view=prompt")
        for _ in range(60):
            choose.choice([type_in, type_in, pick, click, click, refresh])(choose.choice([one, other]))
    assert "Traceback" not in app.log()
    documents, kept = Store(tmp_path / "planloop.sqlite").documents, set()
    for summary in documents.listing("local"):
        for version in documents.versions("local", summary.id):
            kept |= set(documents.texts_at("local", summary.id, version.number).items())
    assert len(typed) > 10
    assert typed <= kept
