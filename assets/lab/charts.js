import { button, el } from "../shared/dom.js";

/** Of the charts that share a panel, it shows the one last picked, or else the one that the filter narrows. */
export function drawCharts(board, charts) {
  const panels = [...new Set(charts.map((chart) => chart.panel ?? chart.facet))];
  return panels.map((panel) => {
    const shared = charts.filter((chart) => (chart.panel ?? chart.facet) === panel);
    const shown =
      shared.find(({ facet }) => facet === board.picked[panel]) ?? shared.find(({ facet }) => board.filter[facet]) ?? shared[0];
    const tab = ({ facet, title }) =>
      button(`chart-${facet}`, { class: "tab", "aria-current": facet === shown.facet, onclick: () => board.showChart(panel, facet) }, title);
    return drawChart(board, shown, shared.length > 1 ? shared.map(tab) : el("h3", null, shown.title));
  });
}

function drawChart(board, chart, heading) {
  const marks = chart.bars ?? chart.columns;
  const body = chart.bars ? drawBars(board, chart) : drawColumns(board, chart);
  const legend = chart.facet === "optimal" && marks.length > 0 && drawLegend();
  return el(
    "section",
    { class: board.filter[chart.facet] ? "chart narrowed" : "chart", "data-facet": chart.facet },
    el("header", null, heading, legend),
    marks.length ? body : el("p.nothing", null, "None among these cases"),
  );
}

function drawLegend() {
  return ["failed", "solved"].map((kind) => el("span", { class: `key ${kind}` }, kind));
}

function drawBars(board, { facet, bars }) {
  const most = Math.max(...bars.map((bar) => bar.count));
  const drawn = bars.map(({ label, help, count, value }) => {
    const pressed = board.filter[facet] === value;
    return button(
      `${facet}-${value}`,
      {
        class: "bar",
        title: help,
        style: `--share: ${count / most}`,
        "aria-pressed": pressed,
        onclick: () => board.choose({ [facet]: pressed ? "" : value }),
      },
      el("span", null, label),
      el("b", null, count.toLocaleString("en")),
    );
  });
  return el("div.bars", null, drawn);
}

function drawColumns(board, { facet, columns }) {
  const total = (column) => column.parts.reduce((sum, part) => sum + part.count, 0);
  const most = Math.max(...columns.map(total));
  const drawn = columns.map((column) => {
    const parts = column.parts.filter((part) => part.count).map((part) => drawPart(board, facet, column, part, most));
    const failures = column.parts[0].count;
    const count = failures > 0 && el("b", null, failures < 1000 ? `${failures}` : `${Math.round(failures / 1000)}k`);
    return el("div.column", null, el("small", null, column.label), parts, count);
  });
  return el("div.columns", null, drawn);
}

function drawPart(board, facet, column, { kind, count, help, also }, most) {
  const choice = { [facet]: column.value, ...also };
  const pressed = Object.entries(choice).every(([name, value]) => board.filter[name] === value);
  const undone = Object.fromEntries(Object.keys(choice).map((name) => [name, ""]));
  return button(`${facet}-${column.value}-${kind}`, {
    class: `part ${kind}`,
    title: help,
    style: `--share: ${count / most}`,
    "aria-label": help,
    "aria-pressed": pressed,
    onclick: () => board.choose(pressed ? undone : choice),
  });
}
