// From a condition or an effect to the PDDL that it came from.
import { button, el, scroller } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { hostButton } from "./parts.js";

/** Lines shown on each side. A problem may have tens of thousands. */
const CONTEXT_LINES = 200;

/** Words that lead to their PDDL. `place` is an index into the plan's `places`, or null where none is known. */
export function sourceLink(session, place, words) {
  const found = (session.hidden ? null : session.trace.places[place]) ?? null;
  if (!found) return el("span", null, words);
  const attributes = {
    class: "source",
    title: `${found.file}, line ${found.line}`,
    onclick: () => session.showSource(found),
  };
  return button(null, attributes, words, el("span.line-number", { "data-line": found.line }));
}

/** Lines and columns count from 1, and columns count code points. */
function sourceLine(text, number, { line, column, end_line: endLine, end_column: endColumn }) {
  if (number < line || number > endLine) return el("li", { "data-line": number }, text);
  const letters = [...text];
  const [from, to] = [number === line ? column - 1 : 0, number === endLine ? endColumn - 1 : letters.length];
  const [before, marked, after] = [[0, from], [from, to], [to]].map((cut) => letters.slice(...cut).join(""));
  return el("li.marked", { "data-line": number }, before, el("mark", null, marked), after);
}

export function sourceDialog(session, place) {
  const { file, line } = place;
  const first = Math.max(1, line - CONTEXT_LINES);
  const lines = session.run.sources[file].split(/\r\n?|\n/).slice(first - 1, line + CONTEXT_LINES);
  const code = el(
    "ol",
    null,
    lines.map((text, index) => sourceLine(text, first + index, place)),
  );
  const box = scroller("code", `The ${file}`, code);
  const heading = el(
    "h3",
    null,
    `The ${file}, line ${line}`,
    el("span.spacer"),
    hostButton(session, "edit", { details: { file, line } }, "Edit in the workbench"),
    button("close-source", { "aria-label": "Close", autofocus: "", onclick: () => dialog.close() }, icon("bad")),
  );
  const onclick = (event) => event.target === dialog && dialog.close();
  const dialog = el("dialog.pddl", { onclick, onclose: () => dialog.remove() }, heading, box);
  requestAnimationFrame(() => {
    box.scrollTop = (code.querySelector(".marked")?.offsetTop ?? 0) - box.clientHeight / 2;
  });
  return dialog;
}
