import { button, el } from "../shared/dom.js";
import { drawChips } from "./filters.js";

const COLUMNS = {
  problem: "Problem",
  model: "Model",
  strategy: "Strategy",
  result: "Result",
  edits: "Edits",
  round: "Round",
  step: "Step",
  optimal: "Optimal",
  message: "What happened",
  notes: "Notes",
};
const MARKS = { solved: "✓", failed: "✕" };

export function drawList(board) {
  const { rows, total } = board.data;
  const head = el("header", null, el("h3", { role: "status" }, total), drawChips(board), drawPager(board));
  if (!rows.length) return [head, el("p.nothing", null, "No case passes these filters.")];
  const table = el(
    "table",
    null,
    el("thead", null, el("tr", null, Object.keys(COLUMNS).map((name) => drawHeading(board, name)))),
    el("tbody", null, rows.map((row) => drawRow(board, row))),
  );
  return [head, el("div.rows", null, table)];
}

/** Clicks sort upwards, then downwards, then not at all. */
function drawHeading(board, name) {
  const orders = ["", name, `-${name}`];
  const order = Math.max(0, orders.indexOf(board.filter.sort));
  const sort = () => board.choose({ sort: orders[(order + 1) % 3] });
  const arrow = el("span", { "aria-hidden": true }, ["", " ↑", " ↓"][order]);
  const attributes = { scope: "col", "aria-sort": [null, "ascending", "descending"][order] };
  return el("th", attributes, button(`sort-${name}`, { onclick: sort }, COLUMNS[name], arrow));
}

function drawPager(board) {
  const { page, pages, range } = board.data;
  const turn = (id, label, sign, to) =>
    button(id, { "aria-label": label, disabled: to < 1 || to > pages ? "" : null, onclick: () => board.turn(to) }, sign);
  const turns = [turn("page-back", "Previous page", "‹", page - 1), turn("page-on", "Next page", "›", page + 1)];
  return pages > 1 && el("nav", null, range, turns);
}

function drawRow(board, row) {
  function open(event) {
    // With a modifier, the link opens in another tab as usual.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    board.open(row);
  }
  const cell = (attributes, ...children) => el("td", attributes, ...children);
  const aside = (text) => text && el("small", null, text);
  const flag = row.flagged && el("span", { class: "flag", title: "The log's verdict differs from ours" }, "⚑ flagged");
  const doubt = row.doubtful && el("span.flag", { title: "The reading of this answer is not sure" }, "? reading");
  const dearer = row.dearer && el("span.flag", { title: "The plan is valid, and a cheaper one is known" }, "not cheapest");
  const mark = el("i", { "aria-hidden": true }, MARKS[row.kind] ?? "!");
  return el(
    "tr",
    { onclick: open, "aria-current": row.name === board.data.at ? "true" : null },
    cell({ title: `${row.problem} · ${row.domain}` }, el("a", { href: row.link }, row.problem), aside(row.domain)),
    cell({ title: row.about }, row.model),
    cell({ title: row.reveals }, row.strategy),
    cell({ class: `result ${row.kind}`, title: row.cause }, mark, row.result),
    cell({}, row.edits),
    cell({}, row.round),
    cell({}, row.step),
    cell({}, row.optimal),
    cell({ title: row.message }, flag, doubt, dearer, row.message),
    cell({}, drawNotes(board, row)),
  );
}

function drawNotes(board, row) {
  function edit(event) {
    event.stopPropagation();
    board.annotate(row);
  }
  const tags = row.tags.map((tag) => el("span.tag", null, tag));
  const empty = !tags.length && !row.note;
  const attributes = { class: empty ? "notes empty" : "notes", title: row.note || "Tags and note", onclick: edit };
  return button(`notes-${row.run}-${row.number}`, attributes, tags, empty ? "Add…" : row.note);
}
