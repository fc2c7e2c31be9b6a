// The goal, the plan so far, and what the last step needed and did.
import { button, el, panel, parsePicture, put, reveal, scroller } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

/** A condition or an effect. A click on it shows the line of PDDL that it comes from. */
function sourced({ text, source }, moves) {
  if (!source) return text;
  const { file, line, pddl } = source;
  const attributes = {
    class: "sourced",
    title: `${pddl}\n${file}, line ${line}`,
    "data-line": line,
    onclick: () => moves.make({ kind: "line", file, line }),
  };
  return button(`line-${file}-${line}-${text}`, attributes, text);
}

export function buildGoalPanel(moves) {
  const counter = el("span.aside");
  const canvas = el("div.canvas");
  const list = el("ul.facts");
  const follow = ({ goal, goalPicture }) => {
    const item = (part) => {
      const mark = part.met ? icon("good", "met") : icon("open", "not yet met");
      return el(part.met ? "li.good" : "li.open", null, mark, sourced(part, moves));
    };
    counter.textContent = `${goal.filter((part) => part.met).length} of ${goal.length} met`;
    canvas.hidden = !goalPicture;
    put(canvas, goalPicture && parsePicture(goalPicture));
    put(list, goal.map(item));
  };
  const node = panel("goal", ["Goal", counter], canvas, scroller("checklist", "Goal checklist", list));
  return { node, follow, shows: (data) => [data.goal, data.goalPicture] };
}

export function buildPlanPanel(moves) {
  const counter = el("span.aside");
  const list = el("div.scroll.taken", { role: "group", "aria-label": "Your steps" });
  const control = (id, label, title, move) => button(id, { title, onclick: () => moves.make(move) }, label);
  const undo = control("undo", "Undo", "Key: ←", { kind: "shift", by: -1 });
  const redo = control("redo", "Redo", "Key: →", { kind: "shift", by: 1 });
  const restart = control("restart", "Start again", "Key: Home", { kind: "restart" });
  const debug = control("debug", "Open in the debugger", "Keeps this plan as a person's run", { kind: "debug" });
  const controls = el("div.controls", null, el("div", null, undo, redo, restart), el("div", null, debug));

  const follow = ({ steps, at, metric, mended }) => {
    const row = (text, number) => {
      const attributes = {
        class: `option${number > at ? " undone" : ""}${number === at ? " marked" : ""}`,
        tabindex: number === at ? 0 : -1,
        "aria-current": number === at ? "step" : null,
        onclick: () => moves.make({ kind: "go", at: number }),
      };
      const undone = number > at && el("span.why", null, "redo");
      return button(null, attributes, el("span.number", null, number || ""), el("span.text", null, text), undone);
    };
    counter.textContent = `${at} ${at === 1 ? "step" : "steps"}${metric ? `, ${metric}` : ""}`;
    put(list, ["Start", ...steps].map(row));
    reveal(list, list.children[at]);
    // A disabled button would lose the focus, so these only say that they are.
    undo.ariaDisabled = debug.ariaDisabled = at === 0;
    restart.ariaDisabled = at === 0 && !mended;
    redo.ariaDisabled = at === steps.length;
  };
  const node = panel("plan", ["Your plan", counter], list, controls);
  return { node, follow, shows: (data) => [data.steps, data.at, data.metric, data.mended] };
}

function factColumn(heading, items) {
  const facts = items.length > 0 ? el("ul.facts", null, items) : el("p.muted", null, "nothing");
  return el("div", null, el("h4", null, heading), facts);
}

export function buildDetailPanel(moves) {
  const heading = el("span");
  const body = scroller("conditions", "What the step needs, adds and deletes");
  const objecting = { class: "link", title: "Look for a slip in the PDDL", onclick: () => moves.makeIfIdle({ kind: "object" }) };
  const object = button("should-fail", objecting, "This step should not be possible");
  const follow = ({ detail, objection }) => {
    object.hidden = objection !== "should-fail";
    if (!detail) {
      put(heading, "No step yet");
      put(body, el("p.muted", null, "What a step needs, adds and deletes is shown here."));
      return;
    }
    const need = (each) => {
      const [tone, label] = each.met ? ["good", "met"] : ["bad", "unmet"];
      return el(`li.${tone}`, null, icon(tone, label), sourced(each, moves));
    };
    const changed = (list, mark) => list.map((each) => el(`li.${mark}`, null, icon(mark), sourced(each, moves)));
    const effects = detail.added && [
      factColumn(detail.values.length > 0 ? "Adds and changes" : "Adds", [
        ...changed(detail.added, "added"),
        ...changed(detail.values, "value"),
      ]),
      factColumn("Deletes", changed(detail.deleted, "deleted")),
    ];
    heading.title = detail.pddl;
    put(heading, el("span.current", null, `${detail.label}: `), detail.text);
    put(body, el("div.columns", null, factColumn("Needs", detail.needs.map(need)), effects));
  };
  return { node: panel("step", [heading, object], body), follow, shows: (data) => [data.detail, data.objection] };
}
