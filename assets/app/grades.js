// The table of a class's marks. A file's name opens it.
import { button, el, put } from "../shared/dom.js";

const SIGNS = { good: "✓", bad: "✕", unsure: "?" };

function verdictOf(mark, stale) {
  if (!mark) return el("td.verdict.stale", null, "not checked");
  if (stale) return el("td.verdict.stale", null, `was ${mark.verdict}`);
  return el(`td.verdict.${mark.tone}`, null, `${SIGNS[mark.tone]} ${mark.verdict}`);
}

/** The row that was last opened, so that Back returns to it. It outlasts the table, which is built anew. */
function openedRow(tableId) {
  return window.planloopOpenedRow?.tableId === tableId ? window.planloopOpenedRow.index : null;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const isNew = !parentElement.querySelector(".grades");
  const open = (index) => {
    window.planloopOpenedRow = { tableId: data.id, index };
    setTriggerValue("open", index + 1);
  };
  const frame = parentElement.querySelector(".grades") ?? parentElement.appendChild(el("div.grades"));
  const head = el("tr", null, ["File", "Verdict", ...data.columns].map((title) => el("th", null, title)));
  const rows = data.rows.map(({ file, mark }, index) =>
    el(
      index === openedRow(data.id) ? "tr.opened" : "tr",
      null,
      el("th", { scope: "row" }, button(`row-${index}`, { onclick: () => open(index) }, file)),
      verdictOf(mark, data.stale),
      data.columns.map((column) => el(data.stale ? "td.stale" : "td", null, mark?.cells[column])),
    ),
  );
  put(frame, el("table", null, el("thead", null, head), el("tbody", null, rows)));
  const opened = frame.querySelector(".opened button");
  if (!isNew || !opened) return;
  // The rest of the page is laid out only after this.
  requestAnimationFrame(() => {
    opened.scrollIntoView({ block: "center" });
    opened.focus({ preventScroll: true });
  });
}
