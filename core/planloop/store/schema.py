"""The store's tables. A store's `user_version` is the number of migrations that it has had.

Released migrations are never edited: to change the schema, append one.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime

from planloop.bundled import FIRST_TASK, bundled_problems
from planloop.language import DEFAULT_TEMPLATE
from planloop.store.texts import stable_id

APPLICATION_ID = 0x504C4F50
"""Marks the file as PlanLoop's, so that another program's database is never taken for an empty store."""


def _drafts_to_documents(connection: sqlite3.Connection) -> None:
    """Makes documents of the one task that each owner had among their drafts, and of the one that was set aside."""
    owners: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for owner, name, text in connection.execute("SELECT owner, name, text FROM drafts"):
        owners[owner][name] = text
    for owner, drafts in owners.items():
        if drafts.get("earlier-bundled"):
            _add_document(connection, owner, drafts, "earlier-", "My earlier task")
        task_id = _add_document(connection, owner, drafts, "", "My task")
        moved = {"goals": f"goals:{task_id}", "drafted": f"drafted:{task_id}"}
        query = "SELECT id, rounds FROM runs WHERE owner = ? AND outcome = 'waiting' ORDER BY created DESC"
        if waiting := connection.execute(query, (owner,)).fetchone():
            moved["answer"] = f"answer:{waiting[0]}/{waiting[1] + 1}"
        rows = ((owner, new, drafts[old]) for old, new in moved.items() if drafts.get(old))
        connection.executemany("INSERT INTO drafts VALUES (?, ?, ?)", rows)


def _add_document(connection: sqlite3.Connection, owner: str, drafts: dict[str, str], prefix: str, name: str) -> str:
    """Returns the task's id: the example's, if the drafts hold nothing else."""
    problems, parts = bundled_problems(), ("domain", "problem", "phrases")
    example = problems.get(drafts.get(f"{prefix}bundled", ""), problems[FIRST_TASK])
    # A draft was stored only where it differed from the first example.
    files = {part: drafts.get(prefix + part, getattr(problems[FIRST_TASK].source, part)) for part in parts}
    prompt = {part: drafts.get(prefix + part, "") for part in ("template", "example")}
    if prompt["template"] == DEFAULT_TEMPLATE:
        prompt["template"] = ""
    if not any(prompt.values()) and all(text == getattr(example.source, part) for part, text in files.items()):
        return example.id
    task_id, now = stable_id(owner, name)[:12], datetime.now(UTC).isoformat(timespec="microseconds")
    texts = json.dumps(files | prompt | {"tolerance": ""})
    values = (owner, task_id, name, example.id, now, stable_id(*files.values(), ""), texts)
    connection.execute("INSERT INTO documents VALUES (?, ?, ?, ?, 1, 0, ?, ?, ?)", values)
    connection.execute("INSERT INTO versions VALUES (?, ?, 1, ?, 'Kept from a draft', '', '{}')", (owner, task_id, now))
    return task_id


MIGRATIONS: tuple[tuple[str | Callable[[sqlite3.Connection], None], ...], ...] = (
    (
        # Thousands of runs share a domain, so each text is kept once.
        "CREATE TABLE texts (digest TEXT PRIMARY KEY, text TEXT NOT NULL)",
        # `header` is the run's JSON without its task and rounds; the other columns repeat what lists need.
        # `worker` names the process that plays a running run.
        # `brief` is no longer used. Older versions of SQLite cannot drop a column.
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY,
            owner TEXT NOT NULL,
            shared INTEGER NOT NULL DEFAULT 0,
            collection TEXT NOT NULL,
            created TEXT NOT NULL,
            title TEXT NOT NULL,
            domain_name TEXT NOT NULL,
            problem_name TEXT NOT NULL,
            origin TEXT NOT NULL,
            model TEXT NOT NULL,
            strategy TEXT NOT NULL,
            outcome TEXT NOT NULL,
            rounds INTEGER NOT NULL,
            worker TEXT,
            brief INTEGER NOT NULL DEFAULT 0,
            domain_text TEXT NOT NULL REFERENCES texts,
            problem_text TEXT NOT NULL REFERENCES texts,
            phrases_text TEXT NOT NULL REFERENCES texts,
            header TEXT NOT NULL
        )""",
        "CREATE INDEX runs_by_owner ON runs (owner, created)",
        # Without these, deleting a text would scan every run.
        "CREATE INDEX runs_by_domain_text ON runs (domain_text)",
        "CREATE INDEX runs_by_problem_text ON runs (problem_text)",
        "CREATE INDEX runs_by_phrases_text ON runs (phrases_text)",
        """CREATE TABLE rounds (
            run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
            number INTEGER NOT NULL,
            record TEXT NOT NULL,
            PRIMARY KEY (run_id, number)
        )""",
        "CREATE TABLE drafts (owner TEXT NOT NULL, name TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (owner, name))",
        # An experiment's finished calls, so that a killed batch repeats none.
        """CREATE TABLE calls (
            experiment TEXT NOT NULL,
            call TEXT NOT NULL,
            record TEXT NOT NULL,
            PRIMARY KEY (experiment, call)
        )""",
        # Derived from the rounds (see cases.py). `flagged` and `optimal` are the whole run's.
        """CREATE TABLE cases (
            id INTEGER PRIMARY KEY,
            run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
            number INTEGER NOT NULL,
            final INTEGER NOT NULL,
            cause TEXT NOT NULL,
            predicates TEXT NOT NULL,
            action TEXT NOT NULL,
            position INTEGER,
            length INTEGER,
            flagged INTEGER NOT NULL,
            optimal INTEGER,
            UNIQUE (run_id, number)
        )""",
        # Kept apart, so that counting cases never reads an answer.
        """CREATE TABLE case_texts (
            id INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
            message TEXT NOT NULL,
            searched TEXT NOT NULL
        )""",
        """CREATE TABLE annotations (
            run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
            tags TEXT NOT NULL,
            note TEXT NOT NULL,
            searched TEXT NOT NULL
        )""",
    ),
    (
        # `texts` is the JSON of the latest version, and `digest` finds the document that a run's task came from.
        """CREATE TABLE documents (
            owner TEXT NOT NULL,
            id TEXT NOT NULL,
            name TEXT NOT NULL,
            example TEXT NOT NULL,
            version INTEGER NOT NULL,
            deleted INTEGER NOT NULL,
            changed TEXT NOT NULL,
            digest TEXT NOT NULL,
            texts TEXT NOT NULL,
            PRIMARY KEY (owner, id)
        )""",
        # `undo` is the JSON of the splices that lead to the version before (see documents.py).
        """CREATE TABLE versions (
            owner TEXT NOT NULL,
            document TEXT NOT NULL,
            number INTEGER NOT NULL,
            created TEXT NOT NULL,
            note TEXT NOT NULL,
            edit TEXT NOT NULL,
            undo TEXT NOT NULL,
            PRIMARY KEY (owner, document, number),
            FOREIGN KEY (owner, document) REFERENCES documents ON DELETE CASCADE
        )""",
        _drafts_to_documents,
        # The calls that visitors of a public demo have made with the host's key.
        """CREATE TABLE spending (
            budget TEXT NOT NULL,
            owner TEXT NOT NULL,
            calls INTEGER NOT NULL,
            PRIMARY KEY (budget, owner)
        )""",
        "ALTER TABLE cases ADD COLUMN slip TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE cases ADD COLUMN edits INTEGER",
        "ALTER TABLE cases ADD COLUMN doubtful INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE runs ADD COLUMN style TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE runs ADD COLUMN seed INTEGER",
        "ALTER TABLE runs ADD COLUMN experiment TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE runs ADD COLUMN arm TEXT NOT NULL DEFAULT ''",
        # What an imported run's row last held, where that is not its id (see importing/importer.py).
        "ALTER TABLE runs ADD COLUMN identity TEXT NOT NULL DEFAULT ''",
        """UPDATE runs SET style = coalesce(json_extract(header, '$.settings.style'), ''),
                           seed = json_extract(header, '$.settings.seed') WHERE json_valid(header)""",
        """UPDATE runs SET experiment = collection, arm = CASE origin WHEN 'random' THEN origin ELSE strategy END
           WHERE owner = 'local' AND collection IN (SELECT experiment FROM calls)""",
    ),
    (
        # A class's files and their marks (see classes.py). `task` may be an example, which is no row of `documents`.
        """CREATE TABLE classes (
            owner TEXT NOT NULL,
            task TEXT NOT NULL,
            id TEXT NOT NULL,
            name TEXT NOT NULL,
            marks TEXT NOT NULL,
            contents TEXT NOT NULL,
            PRIMARY KEY (owner, task, id)
        )""",
    ),
    (
        # `record` is the JSON of the formalization that wrote a task. `worker` is as in `runs`.
        """CREATE TABLE formalizations (
            owner TEXT NOT NULL,
            task TEXT NOT NULL,
            rounds INTEGER NOT NULL,
            worker TEXT,
            record TEXT NOT NULL,
            PRIMARY KEY (owner, task),
            FOREIGN KEY (owner, task) REFERENCES documents ON DELETE CASCADE
        )""",
    ),
    (
        # The rules that a case breaks, one to a line, are NULL until its run has been analysed again.
        "ALTER TABLE cases ADD COLUMN rules TEXT",
        "ALTER TABLE cases ADD COLUMN rule_sentences TEXT",
        "ALTER TABLE cases ADD COLUMN best_cost REAL",
        "ALTER TABLE cases ADD COLUMN dearer INTEGER NOT NULL DEFAULT 0",
        """UPDATE cases SET cause = 'doubtful', predicates = '', action = '', position = NULL, slip = '', edits = NULL
           WHERE doubtful AND cause NOT IN ('valid', 'rightly-impossible', 'truncated', 'unreadable')""",
    ),
)
