// The table of a class's marks. A file's name opens it.
import { button, el, put } from "../shared/dom.js";

const SIGNS = { good: "✓", bad: "✕", unsure: "?" };

function verdictOf(mark, stale) {
  if (!mark) return el("td.verdict.stale", null, "not checked");
  if (stale) return el("td.verdict.stale", null, `was ${mark.verdict}`);
  return el(`td.verdict.${mark.tone}`, null, `${SIGNS[mark.tone]} ${mark.verdict}`);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".grades") ?? parentElement.appendChild(el("div.grades"));
  const head = el("tr", null, ["File", "Verdict", ...data.columns].map((title) => el("th", null, title)));
  const rows = data.rows.map(({ file, mark }, index) =>
    el(
      "tr",
      null,
      el("th", { scope: "row" }, button(`row-${index}`, { onclick: () => setTriggerValue("open", index + 1) }, file)),
      verdictOf(mark, data.stale),
      data.columns.map((column) => el(data.stale ? "td.stale" : "td", null, mark?.cells[column])),
    ),
  );
  put(frame, el("table", null, el("thead", null, head), el("tbody", null, rows)));
}
