"""How a case, and the list that it is in, are written into the debugger's URL."""

import re
from urllib.parse import parse_qsl, urlencode

from planloop.store import CaseFilter, CaseKey, CaseRow

LIST_PARAMETER = "cases"
CASE_PARAMETER = "case"
PLACE_PARAMETER = "at"
"""In the list's own URL, the case that was last opened."""
WALK_ORDER = "lab-walk"
"""In the session's state, the order of the cases since the list was last shown."""


def case_query(row: CaseRow, wanted: CaseFilter) -> dict[str, str]:
    """Opens the case's round; the stepper goes to its failure, or else to its end."""
    query = {
        "run": row.run.id,
        "round": str(min(row.number, row.run.rounds) or ""),
        CASE_PARAMETER: str(row.number),
        LIST_PARAMETER: urlencode(wanted.query()),
    }
    return {name: value for name, value in query.items() if value}


def case_name(key: CaseKey) -> str:
    return f"{key.run_id}.{key.number}"


def case_named(name: str) -> CaseKey | None:
    found = re.fullmatch(r"(.+)\.([0-9]{1,9})", name)
    return CaseKey(found[1], int(found[2])) if found else None


def filter_in(parameter: str) -> CaseFilter:
    return CaseFilter.of_query(dict(parse_qsl(parameter)))
