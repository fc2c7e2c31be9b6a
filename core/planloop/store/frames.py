"""The store as a pandas table."""

from collections.abc import Mapping
from operator import itemgetter

import pandas as pd

from planloop.errors import InputError
from planloop.language import reveals
from planloop.store.filters import CaseFilter
from planloop.store.lab import Lab
from planloop.store.store import LOCAL_OWNER, Store
from planloop.store.workers import present_outcome

_OF_THE_RUN = """runs.id AS run, runs.created, collection, runs.experiment, arm, domain_name AS domain,
    CASE title WHEN '' THEN problem_name ELSE title END AS problem, origin, model, strategy, style, seed, outcome,
    worker, runs.rounds, optimal AS optimal_length"""
_OF_THE_ROUND = """json_extract(record, '$.verdict.category') AS category, nullif(slip, '') AS slip, edits,
    position AS failed_step, length, json_extract(record, '$.verdict.cost') AS cost, best_cost, doubtful,
    rules"""


def _of_all_samples(field: str) -> str:
    others = f"(SELECT total(json_extract(value, '$.{field}')) FROM json_each(record, '$.samples'))"
    return f"json_extract(record, '$.completion.{field}') + {others}"


_SPENT = {
    "prompt_tokens": _of_all_samples("prompt_tokens"),
    "completion_tokens": _of_all_samples("completion_tokens"),
    "seconds": "json_extract(record, '$.seconds')",
}
_SPENT_BY_ROUND = ", ".join(f"{sql} AS {name}" for name, sql in _SPENT.items())
_SPENT_BY_RUN = ", ".join(
    f"(SELECT sum({sql}) FROM rounds WHERE run_id = runs.id) AS {name}" for name, sql in _SPENT.items()
)
_QUERIES = {
    "run": f"""SELECT {_OF_THE_RUN}, {_OF_THE_ROUND}, {_SPENT_BY_RUN}
        FROM runs JOIN cases ON cases.run_id = runs.id AND final LEFT JOIN rounds USING (run_id, number)
        WHERE owner = ? ORDER BY runs.created, runs.rowid""",
    "round": f"""SELECT {_OF_THE_RUN}, number AS round, {_OF_THE_ROUND},
            {_SPENT_BY_ROUND},
            json_extract(record, '$.completion.text') AS answer,
            CASE json_type(record, '$.logged') WHEN 'object' THEN json_extract(record, '$.logged.feedback')
                ELSE json_extract(record, '$.feedback') END AS feedback
        FROM runs JOIN cases ON cases.run_id = runs.id JOIN rounds USING (run_id, number)
        WHERE owner = ? ORDER BY runs.created, runs.rowid, number""",
}
_COUNTS = ("seed", "optimal_length", "edits", "failed_step", "length", "prompt_tokens", "completion_tokens")


def frame_of(store: Store, per: str, filters: Mapping[str, str]) -> pd.DataFrame:
    """A row for each "run", with its deciding round and what all its rounds spent; or a row for each "round".

    The lab's `filters` look at each run's final answer, or at every round, unless "answers" among them says otherwise.
    """
    if not isinstance(per, str) or per not in _QUERIES:
        raise InputError(f'per must be "run" or "round"; {per!r} is not.')
    survey = Lab(store).survey(CaseFilter.of_choices({"answers": "final" if per == "run" else "all", **filters}))
    wanted: set[object] = {*survey.run_ids} if per == "run" else {*survey.keys}
    key = itemgetter("run") if per == "run" else itemgetter("run", "round")
    with store.database.reading() as connection:
        cursor = connection.execute(_QUERIES[per], (LOCAL_OWNER,))
        rows = [tuple(row) for row in cursor if key(row) in wanted]
    frame = pd.DataFrame(rows, columns=[column[0] for column in cursor.description], dtype=object)
    frame["rules"] = [(rules or "").splitlines() for rules in frame["rules"]]
    frame["doubtful"] = frame["doubtful"].astype(bool)
    frame["outcome"] = list(map(present_outcome, frame["outcome"], frame.pop("worker")))
    frame["reveals"] = list(map(reveals, frame["strategy"]))
    frame["created"] = pd.to_datetime(frame["created"], utc=True, errors="coerce", format="ISO8601")
    frame["solved"] = frame["outcome"] == "solved"
    if per == "round":
        frame["valid"] = frame["category"] == "valid"
    return frame.astype(dict.fromkeys(_COUNTS, "Int64") | dict.fromkeys(("cost", "best_cost"), float)).infer_objects()
