// The list of steps, with the repair's edits as a diff.
import { el, panel, reveal } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { figure, hostButton } from "./parts.js";
import { OBJECTION } from "./step.js";

const STATUS_ICONS = {
  ran: ["good", "ran"],
  failed: ["bad", "failed"],
  begun: ["clock", "under way when the plan failed"],
  unreached: ["neutral", "not reached"],
};

function optionRow(number, status, mark, ...content) {
  const attributes = { role: "option", id: `step-${number}`, "data-step": number, "aria-selected": false };
  return el(`li.row.${status}`, attributes, mark, el("span.number", null, number || ""), content);
}

function wordsOf({ text, time, duration }, tags) {
  const span = time !== undefined && `${figure(time)}${duration ? `–${figure(time + duration)}` : ""}`;
  return el(
    "span.text",
    null,
    el("span.tags", null, tags),
    el("span.said", null, text),
    span && el("time", null, span),
  );
}

function stepTags({ round, repaired }, number) {
  if (repaired) return [];
  // Beside a diff, which shows what to change, a mere detour is noise.
  const wanted = (round.marks[number] ?? []).filter(({ kind }) => kind !== "detour" || !round.repair?.small);
  const marks = new Map(wanted.map((mark) => [mark.label, mark]));
  // The first mark is the weightiest, and only it has room for its word.
  const tags = [...marks.values()].map(({ kind, label, text }, index) =>
    el(`span.tag.${kind}`, { title: text }, icon(kind, index > 0 ? label : null), index === 0 && label),
  );
  const kept = el("span.tag.kept", { title: "Kept from an earlier round by the search" }, icon("kept"), "kept");
  return [tags, number <= round.kept && kept];
}

/** `line` is the step's line in the diff, where one is shown. */
function stepRow(session, number, line) {
  const step = session.trace.steps[number - 1];
  if (session.hidden) return optionRow(number, "secret", icon("open"), wordsOf(step));
  const edit = line?.mark === "kept" ? null : line?.mark;
  const word = !line?.away ? "swap" : session.repaired ? `was ${line.old}` : "move";
  const moved = edit === "moved" && el("span.tag.moved", { title: "The repair moves it" }, icon("swap"), word);
  const status = edit === "inserted" ? ["added", "put in by PlanLoop"] : STATUS_ICONS[step.status];
  const row = optionRow(number, step.status, icon(...status), wordsOf(step, moved || stepTags(session, number)));
  row.title = edit === "removed" ? `${step.pddl}\nThe repair takes it out.` : step.pddl;
  if (edit) row.classList.add(edit);
  return row;
}

const GHOSTS = {
  inserted: ["added", "PlanLoop puts this step in"],
  removed: ["deleted", "PlanLoop takes this step out"],
  moved: ["swap", "PlanLoop moves the step to here"],
};

/** A step that only the other plan has at this place. A click goes to it there. */
function ghostRow(session, { mark, old, new: fresh }) {
  const { round } = session;
  const step = fresh ? round.repair.trace.steps[fresh - 1] : round.steps[old - 1];
  const [emblem, title] = GHOSTS[mark];
  const onclick = () => session.move({ repaired: fresh !== null, step: fresh ?? old });
  const number = el("span.number", null, mark === "moved" && old);
  return el(`li.row.ghost.${mark}`, { role: "none", title, onclick }, icon(emblem), number, wordsOf(step));
}

function planRows(session) {
  const { round, trace, repaired, hidden } = session;
  // A repair that rewrites most of the plan would bury it.
  const diff = !hidden && (repaired || round.repair?.small) && round.repair.diff;
  if (!diff) return trace.steps.map((_, index) => stepRow(session, index + 1));
  if (repaired) return diff.map((line) => (line.new ? stepRow(session, line.new, line) : ghostRow(session, line)));

  // The diff is in the repair's order, and the answer's steps keep their own. A moved step has a ghost where it goes.
  const lineOf = new Map(diff.map((line) => [line.old, line]));
  const rows = [];
  let shown = 0;
  const showUpTo = (number) => {
    while (shown < number) rows.push(stepRow(session, (shown += 1), lineOf.get(shown)));
  };
  for (const line of diff) {
    if (line.old !== null && !line.away) showUpTo(line.old);
    else if (line.new !== null) rows.push(ghostRow(session, line));
  }
  showUpTo(trace.steps.length);
  return rows;
}

function onListKey(session, event) {
  const moves = {
    ArrowDown: () => session.goToStep(session.step + 1),
    ArrowUp: () => session.goToStep(session.step - 1),
    " ": () => session.togglePlay(),
  };
  if (!moves[event.key]) return;
  event.preventDefault();
  moves[event.key]();
}

function ending(session) {
  const { round, repaired } = session;
  const [tone, words] = repaired ? ["good", "Goal reached"] : [round.tone, round.ending];
  const attributes = { id: "plan-works", class: "link", title: OBJECTION, details: { step: round.steps.length + 1 } };
  const objection =
    !repaired &&
    round.hasPlan &&
    round.feasible &&
    !round.correct &&
    hostButton(session, "works", attributes, "This plan should work");
  return words && el(`li.ending.${tone}`, { role: "none" }, icon(tone), words, objection);
}

function criteria({ trace, round, hidden }) {
  if (hidden || !round.hasPlan) return null;
  // A plan that fails under a doubtful reading may have been meant as one that runs.
  if (round.tone === "warn" && !trace.correct) return el("span.aside.criteria", null, "in doubt");
  const words = trace.correct ? "feasible, correct" : trace.feasible ? "feasible, not correct" : "not feasible";
  return el("span.aside.criteria", { title: "Feasible: every step runs. Correct: it also reaches the goal." }, words);
}

export function buildPlan(session) {
  const start = optionRow(0, "start", icon("dot"), el("span.text", null, "Start"));
  const onclick = (event) => {
    const row = event.target.closest("[data-step]");
    if (row) session.goToStep(Number(row.dataset.step));
  };
  const onkeydown = (event) => onListKey(session, event);
  const attributes = { role: "listbox", tabindex: 0, "aria-label": "Plan", "data-id": "plan", onclick, onkeydown };
  const list = el("ol.scroll.steps", attributes, start, planRows(session), !session.hidden && ending(session));
  const rows = list.querySelectorAll("[data-step]");
  let selected = null;

  const follow = () => {
    // A happening of the world's own belongs to no step.
    const row = session.at > 0 && session.step === 0 ? null : rows[session.step];
    if (row === selected) return;
    selected?.setAttribute("aria-selected", false);
    selected = row;
    if (!row) return;
    row.setAttribute("aria-selected", true);
    list.setAttribute("aria-activedescendant", row.id);
    reveal(list, row);
  };
  const observer = new ResizeObserver(() => selected && reveal(list, selected));
  observer.observe(list);
  const heading = [session.repaired ? `PlanLoop's ${session.round.repair.name}` : "Plan", criteria(session)];
  return { node: panel("plan", heading, list), follow, dispose: () => observer.disconnect() };
}
