"""The store as a pandas table."""

import json
from collections.abc import Mapping

import pandas as pd

from planloop.errors import InputError
from planloop.language import reveals
from planloop.store.filters import CaseFilter
from planloop.store.lab import Lab
from planloop.store.store import Store

_SPENT = ["prompt_tokens", "completion_tokens", "seconds"]
_COUNTS = ("seed", "optimal_length", "edits", "failed_step", "length", "prompt_tokens", "completion_tokens")
_TOKENS = """json_extract(record, '$.completion.{0}')
    + (SELECT total(json_extract(value, '$.{0}')) FROM json_each(record, '$.samples')) AS {0}"""
_FIGURES = f"""runs.id AS run, runs.created, collection, runs.experiment, arm, domain_name AS domain,
        CASE title WHEN '' THEN problem_name ELSE title END AS problem, origin, model, strategy, style,
        CASE typeof(seed) WHEN 'integer' THEN seed END AS seed,
        present_outcome(outcome, worker) AS outcome, runs.rounds, optimal AS optimal_length, number AS round, final,
        json_extract(record, '$.verdict.category') AS category, nullif(slip, '') AS slip, edits,
        position AS failed_step, length, json_extract(record, '$.verdict.cost') AS cost, best_cost, doubtful, rules,
        {_TOKENS.format("prompt_tokens")}, {_TOKENS.format("completion_tokens")},
        json_extract(record, '$.seconds') AS seconds"""
_TEXTS = """, json_extract(record, '$.completion.text') AS answer,
    CASE json_type(record, '$.logged') WHEN 'object' THEN json_extract(record, '$.logged.feedback')
        ELSE json_extract(record, '$.feedback') END AS feedback"""


def frame_of(store: Store, per: str, filters: Mapping[str, str]) -> pd.DataFrame:
    """A row for each "run", with its deciding round and what all its rounds spent; or a row for each "round".

    The lab's `filters` look at each run's final answer, or at every round, unless "answers" among them says otherwise.
    """
    if per not in ("run", "round"):
        raise InputError(f'per must be "run" or "round"; {per!r} is not.')
    survey = Lab(store).survey(CaseFilter.of_choices({"answers": "final" if per == "run" else "all", **filters}))
    query = f"""SELECT {_FIGURES} {_TEXTS if per == "round" else ""}
                FROM runs JOIN cases ON cases.run_id = runs.id LEFT JOIN rounds USING (run_id, number)
                WHERE runs.id IN (SELECT value FROM json_each(?)) ORDER BY runs.created, runs.rowid, number"""
    with store.database.reading() as connection:
        cursor = connection.execute(query, (json.dumps(survey.run_ids),))
        frame = pd.DataFrame(map(tuple, cursor), columns=[column[0] for column in cursor.description], dtype=object)
    frame["rules"] = [(rules or "").splitlines() for rules in frame["rules"]]
    frame["reveals"] = list(map(reveals, frame["strategy"]))
    frame["created"] = pd.to_datetime(frame["created"], utc=True, errors="coerce", format="ISO8601")
    frame["solved"] = frame["outcome"] == "solved"
    final = frame.pop("final").astype(bool)
    if per == "run":
        frame[_SPENT] = frame[_SPENT].astype(float).groupby(frame["run"]).transform("sum", min_count=1)
        frame = frame[final].drop(columns="round")
    else:
        frame["valid"] = frame["category"] == "valid"
        frame = frame[frame.set_index(["run", "round"]).index.isin(survey.keys) & frame["category"].notna()]
    types = dict.fromkeys(_COUNTS, "Int64") | {"cost": float, "best_cost": float, "doubtful": bool}
    return frame.astype(types).infer_objects().reset_index(drop=True)
