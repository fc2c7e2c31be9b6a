"""What the debugger does when a button in the stepper is clicked."""

from dataclasses import replace
from typing import get_args

import streamlit as st

from planloop.importing import export_json, pick_candidate
from planloop.loop import DEEPER, Run, run_to_json
from planloop.modelling import Evidence
from planloop.planning.plan import Plan
from planloop.store import Lab
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.fixes import open_fixes
from planloop.ui.forking import open_fork
from planloop.ui.navigation import open_page, open_run, open_task
from planloop.ui.service import Job, JobKind, Visitor
from planloop.ui.session import search_turn
from planloop.ui.stepper import ActionKind, StepperAction, save_file
from planloop.viewer import export_html, file_name

DEEPENING = JobKind[Run]("deeper analysis", each=1, in_all=4)


def actions_for(run: Run) -> list[ActionKind]:
    """The buttons that the stepper offers. Another plan cannot be picked while a job is adding rounds to the run."""
    return [kind for kind in get_args(ActionKind) if kind != "pick" or run.outcome != "running"]


def act(visitor: Visitor, run: Run, action: StepperAction) -> None:
    if action.kind == "export":
        page = action.format == "html"
        name = f"{file_name(run)}-{run.id}.{'html' if page else 'json'}"
        save_file(name, export_html(run) if page else _json(visitor, run))
    elif action.kind == "edit":
        open_task(visitor.tasks.of_run(run).id, file=action.file, line=action.line)
    elif 1 <= action.round <= len(run.iterations):
        _act_on_round(visitor, run, action)


def _act_on_round(visitor: Visitor, run: Run, action: StepperAction) -> None:
    iteration = run.iterations[action.round - 1]
    match action.kind:
        case "branch":
            open_page("playground", run=run.id, round=action.round, step=action.step)
        case "continue":
            open_fork(visitor, run, action.round)
        case "deeper":
            _start_deeper(visitor, run, action.round)
        case "pick":
            _pick(visitor, run, action)
        case "works" | "fails":
            repair = iteration.analysis.repair
            plan = Plan(repair.steps) if action.repaired and repair else iteration.plan
            claim = Evidence.should_work if action.kind == "works" else Evidence.should_fail
            open_fixes(visitor.tasks.of_run(run), claim(plan, action.step))


def _pick(visitor: Visitor, run: Run, action: StepperAction) -> None:
    """Judges the round again with another plan from its answer. An example or someone else's run is copied first."""
    candidate = run.iterations[action.round - 1].plan.reading.candidates[action.candidate]
    if not visitor.owns(run.id):
        visitor.check_room()
    with search_turn(visitor):
        picked = pick_candidate(visitor.store, run, action.round, candidate.span, visitor.owner)
    open_run(picked.id, action.round)


def _json(visitor: Visitor, run: Run) -> str:
    """A stored run takes its tags and note with it. The others must not need a store that works."""
    stored = visitor.owns(run.id) and run.id not in visitor.site.runs.of(visitor.owner)
    return export_json(Lab(visitor.store, visitor.owner), run) if stored else run_to_json(run)


def _start_deeper(visitor: Visitor, run: Run, number: int) -> None:
    # Under an id that the store does not know, someone else's run is left as it is.
    subject = run if visitor.owns(run.id) else replace(run, id="")

    def work(job: Job[Run]) -> None:
        with job.turn(visitor.site.searches):
            job.on_status("Searching ten times as long")
            job.state = replace(visitor.store.analysed(subject, DEEPER, job.cancel, only=number), id=run.id)

    visitor.site.jobs.start(DEEPENING, visitor.owner, work, run, key=run.id)
    st.rerun()


def is_analysing(visitor: Visitor, run: Run) -> bool:
    return visitor.site.jobs.running(DEEPENING, visitor.owner, key=run.id) is not None


def with_deeper_analysis(visitor: Visitor, run: Run) -> Run:
    """Shows the progress of "Analyse deeper". For a run that is not the visitor's, the job keeps the result."""
    job = visitor.site.jobs.find(DEEPENING, visitor.owner, key=run.id)
    if job is None:
        return run
    owned = visitor.owns(run.id)
    if not job.finished:
        follow_job(job, "Analysing deeper")
    elif job.error or owned:
        visitor.site.jobs.dismiss(DEEPENING, visitor.owner, key=run.id)
        if job.error:
            text.notice("error", job.error)
        # The job may have ended since the run was loaded.
        return visitor.run(run.id)
    return job.state if not owned and len(job.state.iterations) == len(run.iterations) else run
