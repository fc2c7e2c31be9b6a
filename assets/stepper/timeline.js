// A timed plan as a Gantt chart: a lane for each object, a cursor at the state on show, and the condition that broke.
import { button, el, panel, put } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { changingValues, MOST_VALUE_CHARTS, stairs, threshold, valueAt } from "./charts.js";
import { figure } from "./parts.js";

const ZOOM_STEP = 1.5;
const WIDEST_PIXELS = 60_000;
/** At first view a usual step is at least this wide, so that its number can be read. */
const USUAL_BAR_EM = 2.2;
/** With more lanes than this, the objects that have only a step or two share one. */
const MOST_LANES = 12;
const TICK_EM = 4.5;

/**
 * Lanes by object, in the order in which they get busy. With no `type`, a step belongs to its main object: the one
 * that most often comes first in a step, as the one that acts tends to.
 */
function lanesOf({ steps, timeline: { objects, uses } }, type) {
  const leads = objects.map(() => 0);
  for (const own of uses) if (own.length > 0) leads[own[0]] += 1;
  const main = (own) => own.toSorted((one, other) => leads[other] - leads[one]).slice(0, 1);
  const byTime = (one, other) => steps[one - 1].time - steps[other - 1].time;
  const lanes = new Map();
  const numbers = steps.map((_, index) => index + 1).filter((number) => steps[number - 1].time !== undefined);
  for (const number of numbers.sort(byTime)) {
    const own = uses[number - 1];
    const chosen = type ? own.filter((object) => objects[object].type === type) : main(own);
    for (const object of new Set(chosen.length > 0 ? chosen : [null])) {
      if (!lanes.has(object)) lanes.set(object, { name: objects[object]?.text ?? "other steps", numbers: [] });
      lanes.get(object).numbers.push(number);
    }
  }
  const all = [...lanes.values()];
  if (type || all.length <= MOST_LANES) return all;
  const minor = all.filter((lane) => lane.numbers.length <= 2 || lane === lanes.get(null));
  const others = { name: "other steps", numbers: minor.flatMap((lane) => lane.numbers).sort(byTime) };
  return [...all.filter((lane) => !minor.includes(lane)), ...(minor.length > 0 ? [others] : [])];
}

/** Steps that overlap go in rows of their own. Each gets the first row that is free when it starts. */
function rowsOf(steps, numbers) {
  const rows = [];
  for (const number of numbers) {
    const { time, duration = 0 } = steps[number - 1];
    const row = rows.find(({ until }) => until <= time + 1e-9) ?? rows[rows.push({ numbers: [] }) - 1];
    row.numbers.push(number);
    row.until = time + duration;
  }
  return rows.map((row) => row.numbers);
}

function tickTimes(span, most) {
  const power = 10 ** Math.floor(Math.log10(span / most));
  const size = [1, 2, 5, 10].map((factor) => factor * power).find((each) => span / each <= most);
  return Array.from({ length: Math.floor(span / size) + 1 }, (_, index) => index * size);
}

class Gantt {
  #zoom = null;
  #rows = [];
  #bars = new Map();
  #ruler = el("span.track");
  #cursor = el("span.cursor");
  #lanes = el("div");
  #readings = new Map();

  constructor(session) {
    this.session = session;
    this.span = session.trace.timeline.span || 1;
    const ruler = el("div.lane.ruler", null, el("span.name", null, "time"), this.#ruler);
    const values = changingValues(session)
      .slice(0, MOST_VALUE_CHARTS)
      .map((value) => this.#valueLane(value));
    const missed = values.splice(0, values[0]?.matches(".missed") ? 1 : 0);
    const head = el("div.pinned", null, ruler, !session.hidden && this.#brokenLane(), missed);
    this.chart = el("div.gantt", { onclick: (event) => this.#onClick(event) }, head, this.#lanes, values);
    this.chart.append(el("span.overlay", null, this.#cursor));
    const label = "Timeline. Left and right move through time, up and down between lanes.";
    const attributes = { tabindex: 0, role: "group", "aria-label": label, "data-id": "timeline" };
    this.box = el("div.scroll.schedule", { ...attributes, onkeydown: (event) => this.#onKey(event) }, this.chart);
    this.layLanes("");
  }

  #between(from, until = from) {
    return `left: ${(100 * from) / this.span}%; width: ${(100 * (until - from)) / this.span}%`;
  }

  /** When the condition held, when it was needed, and the moment at which that went wrong. */
  #brokenLane() {
    const { broken } = this.session.trace.timeline;
    if (!broken) return null;
    const comes = el("span", { title: broken.note }, `comes at ${figure(broken.comes)}`);
    const marks = [
      broken.held.map((interval) => el("span.held", { style: this.#between(...interval), title: "It holds" })),
      el("span.wanted", { style: this.#between(...broken.needed), title: broken.note }),
      broken.comes !== null &&
        el(`span.comes${broken.comes > 0.8 * this.span ? ".late" : ""}`, { style: this.#between(broken.comes) }, comes),
      el("span.breach", { style: this.#between(broken.time), title: broken.note }, icon("bad", broken.note)),
    ];
    const name = el("span.name", { title: broken.text }, broken.text);
    return el("div.lane.broken", null, name, el("span.track", null, marks));
  }

  #valueLane(value) {
    const { happenings } = this.session.trace;
    const { drawing } = stairs(value, (state) => (happenings[state - 1]?.time ?? 0) / this.span);
    this.#readings.set(value, el("b"));
    const title = value.needed === null ? value.text : `${value.text}: ${threshold(this.session, value)}`;
    const name = el("span.name", { title }, this.#readings.get(value), " ", value.text);
    return el(
      `div.lane.measure${value.needed === null ? "" : ".missed"}`,
      null,
      name,
      el("span.track", null, el("span", null, drawing)),
    );
  }

  #bar(number) {
    const { trace, hidden } = this.session;
    const { text, time, duration = 0, status } = trace.steps[number - 1];
    const culprit = !hidden && trace.timeline.broken?.by?.step === number;
    const when = duration ? `from ${figure(time)} to ${figure(time + duration)}` : `at ${figure(time)}`;
    const attributes = {
      style: this.#between(time, time + duration),
      title: `Step ${number}: ${text}, ${when}`,
      "data-step": number,
    };
    const tag = `span.bar.${hidden ? "unreached" : status}${duration ? "" : ".instant"}${culprit ? ".culprit" : ""}`;
    const bar = el(
      tag,
      attributes,
      el("span", null, el("b", null, number), culprit && icon("cause", "broke the condition"), el("span", null, text)),
    );
    this.#bars.set(number, [...(this.#bars.get(number) ?? []), bar]);
    return bar;
  }

  #worldLane() {
    const { trace, hidden } = this.session;
    const by = trace.timeline.broken?.by;
    const marks = trace.happenings.map(({ step, time, text }, index) => {
      const culprit = !hidden && by?.step === null && by.time === time;
      const attributes = { style: this.#between(time), title: `At ${figure(time)}: ${text}`, "data-at": index + 1 };
      return step === null && time <= this.span && el(`span.bar.instant.world${culprit ? ".culprit" : ""}`, attributes);
    });
    return (
      marks.some(Boolean) && el("div.lane", null, el("span.name", null, "the world"), el("span.track", null, marks))
    );
  }

  layLanes(type) {
    const { trace } = this.session;
    this.#bars = new Map();
    this.#rows = [];
    const lanes = lanesOf(trace, type).map(({ name, numbers }) => {
      const rows = rowsOf(trace.steps, numbers);
      this.#rows.push(...rows);
      const tracks = rows.map((row) =>
        el(
          "span.track",
          null,
          row.map((number) => this.#bar(number)),
        ),
      );
      return el("div.lane", null, el("span.name", { title: name }, name), el("span.tracks", null, tracks));
    });
    put(this.#lanes, this.#worldLane(), lanes);
  }

  /** `factor` 0 shows the whole plan. With none, the zoom stays, or is the first view's. */
  zoom(factor = 1) {
    const em = parseFloat(getComputedStyle(this.box).fontSize);
    const room = this.box.clientWidth - this.chart.querySelector(".name").offsetWidth - 1.5 * em;
    if (!(room > 0)) return;
    const durations = this.session.trace.steps
      .map((step) => step.duration)
      .filter(Boolean)
      .sort((one, other) => one - other);
    const legible = (USUAL_BAR_EM * em * this.span) / (durations[Math.floor(durations.length / 3)] ?? this.span) / room;
    this.#zoom = Math.max(1, Math.min((this.#zoom ?? legible) * factor, WIDEST_PIXELS / room));
    const width = room * this.#zoom;
    this.chart.style.setProperty("--track", `${width}px`);
    const ticks = tickTimes(this.span, Math.max(1, width / (TICK_EM * em)));
    put(
      this.#ruler,
      ticks.map((time) => el("span.tick", { style: this.#between(time) }, figure(time))),
    );
    this.follow();
  }

  follow() {
    const { step, happening, at, state } = this.session;
    for (const [value, reading] of this.#readings) reading.textContent = figure(valueAt(value, state));
    this.#cursor.style.cssText = this.#between(Math.min(happening?.time ?? 0, this.span));
    for (const bar of this.chart.querySelectorAll(".current")) bar.classList.remove("current");
    const bars = this.#bars.get(step) ?? [...this.chart.querySelectorAll(`[data-at="${at}"]`)];
    for (const bar of bars) bar.classList.add("current");

    const [frame, cursor] = [this.box, this.#cursor].map((node) => node.getBoundingClientRect());
    const left = frame.left + this.chart.querySelector(".name").offsetWidth;
    if (cursor.left < left + 8 || cursor.left > frame.right - 24)
      this.box.scrollLeft += cursor.left - (left + frame.right) / 2;
    const bar = bars[0]?.getBoundingClientRect();
    const top = frame.top + this.chart.querySelector(".pinned").offsetHeight;
    const floor = frame.top + this.box.clientHeight;
    if (bar) this.box.scrollTop += Math.min(0, bar.top - top - 4) + Math.max(0, bar.bottom + 4 - floor);
  }

  /** A bar's left half leads to its start, and its right half to its end. Elsewhere a click names a time. */
  #onClick({ target, clientX }) {
    const { session } = this;
    const { happenings } = session.trace;
    const bar = target.closest(".bar");
    const { left, width } = (bar ?? this.#ruler).getBoundingClientRect();
    const share = (clientX - left) / width;
    if (target.closest(".name")) return;
    if (!bar) return session.goTo(happenings.findLastIndex(({ time }) => time <= share * this.span) + 1);
    const find = share < 0.5 ? "findIndex" : "findLastIndex";
    session.goTo(Number(bar.dataset.at ?? happenings[find](({ step }) => step === Number(bar.dataset.step)) + 1));
  }

  #changeRow(by) {
    const { trace, step, happening } = this.session;
    const from = this.#rows[by > 0 ? "findLastIndex" : "findIndex"]((row) => row.includes(step));
    const now = happening?.time ?? 0;
    const gap = (number) => {
      const { time, duration = 0 } = trace.steps[number - 1];
      return Math.max(time - now, now - time - duration, 0);
    };
    const nearest = this.#rows[from < 0 ? 0 : from + by]?.reduce((best, number) =>
      gap(number) < gap(best) ? number : best,
    );
    if (nearest) this.session.goToStep(nearest);
  }

  #onKey(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 }[event.key];
    if (event.ctrlKey || event.metaKey || (!by && factor === undefined)) return;
    event.preventDefault();
    if (by) this.#changeRow(by);
    else this.zoom(factor);
  }
}

export function buildTimeline(session) {
  const { timeline } = session.trace;
  if (!timeline) return { node: el("div", { hidden: "" }) };
  const gantt = new Gantt(session);
  const types = [...new Set(timeline.objects.map((object) => object.type))].filter((type) => type !== "object").sort();
  const onchange = ({ target }) => {
    gantt.layLanes(target.value);
    gantt.follow();
  };
  const options = [
    el("option", { value: "" }, "by main object"),
    types.map((type) => el("option", { value: type }, `by ${type}`)),
  ];
  const tool = (id, mark, label, onclick) =>
    button(`timeline-${id}`, { class: "quiet", title: label, "aria-label": label, onclick }, icon(mark));
  const toggleFull = () => (node.matches(":fullscreen") ? document.exitFullscreen() : node.requestFullscreen());
  const tools = el(
    "span.views",
    null,
    types.length > 1 && el("select.quiet", { "aria-label": "Lanes", "data-id": "lanes", onchange }, options),
    tool("out", "deleted", "Zoom out", () => gantt.zoom(1 / ZOOM_STEP)),
    tool("in", "added", "Zoom in", () => gantt.zoom(ZOOM_STEP)),
    tool("fit", "fit", "Show the whole plan", () => gantt.zoom(0)),
    document.fullscreenEnabled && tool("full", "expand", "Timeline in full screen", toggleFull),
  );
  const note = timeline.broken && !session.hidden ? timeline.broken.note : timeline.note;
  const node = panel(
    "timeline",
    [
      "Timeline",
      timeline.untimed && el("span.tag.warn", null, "no times given"),
      el("span.aside.note", { title: note }, note),
      tools,
    ],
    gantt.box,
  );
  const observer = new ResizeObserver(() => gantt.zoom());
  observer.observe(node);
  return { node, follow: () => gantt.follow(), dispose: () => observer.disconnect() };
}
