"""The lab's filters, charts and list as one Streamlit element. The filter lives in the URL."""

import math
from urllib.parse import urlencode

import streamlit as st

from planloop.importing import counted
from planloop.language import describe_reveals
from planloop.store import CHART_FACETS, RUN_FACETS, UNANALYSED, CaseFilter, CaseKey, CaseRow, Lab, Survey, kind_of
from planloop.ui.elements import component
from planloop.ui.lab.case_row import PLACE_PARAMETER, WALKED_LIST, case_query
from planloop.ui.lab.charts import Data, charts, tiles
from planloop.ui.lab.notes import editor_data, note_data
from planloop.ui.lab.words import facet_title, value_name
from planloop.ui.navigation import open_page, query_number

_KEY = "lab-board"
_PAGE_SIZE = 50
_MAX_OPTIONS = 300
_MAX_MESSAGE = 400


def board(lab: Lab, wanted: CaseFilter, survey: Survey) -> str | None:
    """Opens a case that is clicked. Returns the id of a run that the user asks to delete."""
    st.session_state.pop(WALKED_LIST, None)
    data = board_data(lab, wanted, survey, query_number("page") or 1, st.query_params.get(PLACE_PARAMETER))
    notes = {run_id: note_data(run_id, lab.annotation(run_id)) for run_id in {row["run"] for row in data["rows"]}}
    result = component("lab/board.js", "lab/board.css", "lab/charts.css", "lab/notes.css")(
        key=_KEY,
        data=data | {"notes": notes, "editor": editor_data(lab)},
        on_choose_change=_choose,
        on_open_change=lambda: None,
        on_delete_change=lambda: None,
    )
    if opened := result.get("open"):
        for row in lab.rows([CaseKey(str(opened["run"]), int(opened["number"]))]):
            open_page("debugger", **case_query(row, wanted))
    return str(doomed) if (doomed := result.get("delete")) else None


def _choose() -> None:
    """Runs before the page is drawn, so that a click costs one survey."""
    if chosen := st.session_state[_KEY].get("choose"):
        query = CaseFilter.of_query({name: str(value) for name, value in chosen["filter"].items()}).query()
        st.query_params.from_dict(query | ({"page": str(chosen["page"])} if chosen["page"] != 1 else {}))


def board_data(lab: Lab, wanted: CaseFilter, survey: Survey, page: int, at: str | None = None) -> Data:
    """`page` counts from 1, and is brought within the list. The case last opened, `at`, chooses its own page."""
    total = len(survey.keys)
    pages = max(1, math.ceil(total / _PAGE_SIZE))
    if at and at in (names := [key.name for key in survey.keys]):
        page = names.index(at) // _PAGE_SIZE + 1
    page = min(max(page, 1), pages)
    first = (page - 1) * _PAGE_SIZE
    rows = lab.rows(survey.keys[first : first + _PAGE_SIZE])
    runs = counted(len(survey.run_ids), "run")
    return {
        "filter": wanted.query(),
        "menus": [
            _menu(facet, wanted, survey) for facet in RUN_FACETS if facet in wanted.chosen or survey.varies(facet)
        ],
        "chartFacets": list(CHART_FACETS),
        "chips": [
            {"facet": facet, "text": f"{facet_title(facet)}: {value_name(facet, wanted.chosen[facet])}"}
            for facet in CHART_FACETS
            if facet in wanted.chosen
        ],
        "tiles": tiles(survey),
        "charts": charts(survey, wanted.chosen.get("kind"), lab.rule_sentences()),
        "total": f"{counted(total, 'answer')} in {runs}" if wanted.answers == "all" else runs,
        "range": f"{first + 1:,}–{first + len(rows):,}",
        "at": at,
        "page": page,
        "pages": pages,
        "rows": [_row(row, wanted) for row in rows],
    }


def _menu(facet: str, wanted: CaseFilter, survey: Survey) -> Data:
    counts = dict(survey.counts[facet].most_common(_MAX_OPTIONS))
    if chosen := wanted.chosen.get(facet):
        counts[chosen] = survey.counts[facet][chosen]
    options: list[Data] = [
        {"value": value, "label": value_name(facet, value), "count": count} for value, count in counts.items()
    ]
    options.sort(key=lambda option: (len(option["value"]) * (facet == "seed"), option["label"].casefold()))
    return {"facet": facet, "title": facet_title(facet), "options": options}


def _row(row: CaseRow, wanted: CaseFilter) -> Data:
    run = row.run
    length = "" if row.length is None else counted(row.length, "step")
    return {
        "run": run.id,
        "number": row.number,
        "name": CaseKey(run.id, row.number).name,
        "link": f"./?{urlencode(case_query(row, wanted))}",
        "problem": run.title or run.problem_name,
        "domain": run.domain_name,
        # The publisher would crowd out the part that tells models apart. "about" has the whole name.
        "model": value_name("model", row.model).rpartition("/")[2],
        "strategy": (row.arm or run.strategy) + (", assisted" if run.strategy == "guided" else ""),
        "about": " · ".join(filter(None, (run.collection, str(run.origin), run.strategy, run.outcome, run.created))),
        "kind": kind_of(row.cause),
        "result": value_name(*(("cause", row.cause) if row.slip in ("", UNANALYSED) else ("slip", row.slip))),
        "cause": value_name("cause", row.cause),
        "edits": "" if row.edits is None else str(row.edits),
        "doubtful": row.doubtful,
        "dearer": row.dearer,
        "reveals": f"{run.strategy} reveals {describe_reveals(run.strategy)}" if run.strategy else "",
        "message": row.message[:_MAX_MESSAGE],
        "round": f"{row.number} of {run.rounds}" if row.number <= run.rounds else "",
        "step": f"{row.position} of {row.length}" if row.position else length,
        "optimal": "?" if row.optimal is None else str(row.optimal),
        "flagged": row.flagged,
        "tags": row.annotation.tags,
        "note": row.annotation.note[:_MAX_MESSAGE],
    }
