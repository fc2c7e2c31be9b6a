// The middle panel: the state as a picture, with the goal as an inset; or the goal alone; or the state in words.
import { button, el, panel, parsePicture, put, scroller } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { legibleScale, pictureFrame } from "../shared/picture.js";
import { figure, holdsAt, remark } from "./parts.js";
import { sourceLink } from "./source.js";

/** The most of the panel's width that the goal's inset may take, and its usual scale, for text of 14 px. */
const INSET_SHARE = 0.4;
const INSET_SCALE = 0.7;
const MOST_LISTED = 300;

function stateCaption({ trace, at, hidden, happening }) {
  if (hidden || at === 0) return "State at the start";
  if (trace.timeline) return `State at time ${figure(trace.happenings[Math.min(at, trace.failedAt ?? at) - 1].time)}`;
  return at <= trace.ran ? `State after step ${happening.step}` : `State before step ${trace.failedStep}`;
}

function factsAfter(trace, state) {
  const facts = new Set(trace.initial);
  for (const happening of trace.happenings.slice(0, state)) {
    for (const [fact] of happening.deleted) facts.delete(fact);
    for (const [fact] of happening.added) facts.add(fact);
  }
  return [...facts].sort((one, other) => (trace.facts[one][1] < trace.facts[other][1] ? -1 : 1));
}

function capped(items, count = items.length) {
  const more = count - Math.min(items.length, MOST_LISTED);
  return [el("ul.facts.flowing", null, items.slice(0, MOST_LISTED)), more > 0 && remark(`And ${more} more.`)];
}

function stateInWords({ run, trace, state }) {
  const added = new Set(trace.happenings[state - 1]?.added.map(([fact]) => fact));
  const facts = factsAfter(trace, state).sort((one, other) => added.has(other) - added.has(one));
  const item = (mark, words, pddl) => el(`li.${mark}`, { title: pddl }, icon(mark), words);
  const values = trace.values.map(({ text, pddl, points }) => {
    const [since, value] = points.findLast(([from]) => from <= state);
    return item(since === state && state > 0 ? "value" : "dot", `${text}: ${figure(value)}`, pddl);
  });
  const shown = facts
    .slice(0, MOST_LISTED)
    .map((fact) => item(added.has(fact) ? "added" : "dot", ...trace.facts[fact]));
  const unchanging = run.unchanging.facts.map((words) => item("dot", words));
  return [
    capped([...values, ...shown], values.length + facts.length),
    unchanging.length > 0 && [el("h4", null, "Always true"), capped(unchanging, run.unchanging.count)],
    remark("Every other fact is false."),
  ];
}

/** On the way, an unmet goal is merely open. It is a fault only where a plan that ran has ended. */
function goalList(session, goal, met) {
  const { round, trace, state, hidden } = session;
  const unmet = !hidden && round.hasPlan && trace.feasible && state === trace.ran ? "bad" : "open";
  const order = goal.map((_, index) => index).sort((one, other) => goal.length > 12 && met[one] - met[other]);
  const items = order.slice(0, MOST_LISTED).map((index) => {
    const mark = met[index] ? ["good", "met"] : [unmet, unmet === "bad" ? "unmet" : "not yet met"];
    return el(`li.${mark[0]}`, null, icon(...mark), sourceLink(session, goal[index].place, goal[index].text));
  });
  return capped(items, goal.length);
}

/** A goal's picture has wide margins, for which an inset has no room. */
function crop(picture) {
  const boxes = [...picture.children].slice(1).map((child) => child.getBoundingClientRect());
  const toPicture = picture.getScreenCTM().inverse();
  const corner = (pick, x, y) =>
    new DOMPoint(pick(...boxes.map((box) => box[x])), pick(...boxes.map((box) => box[y]))).matrixTransform(toPicture);
  const [from, to] = [corner(Math.min, "left", "top"), corner(Math.max, "right", "bottom")];
  picture.setAttribute("viewBox", `${from.x - 4} ${from.y - 4} ${to.x - from.x + 8} ${to.y - from.y + 8}`);
}

/**
 * The goal's picture goes beside the state, or else above it, if both can then be read whole. Failing that, a `line` of
 * words stands in for it. Even the line gives way if it alone would make the state need panning.
 */
function goalInset(session, source, line, scene, frame) {
  const picture = source && parsePicture(source);
  const attributes = {
    class: "inset",
    title: "Show the goal",
    tabindex: -1,
    onclick: () => session.toggleView("goal"),
  };
  const node = button("goal-inset", attributes, el("span", null, "Goal"), picture, line);
  /** Puts the inset there, and says whether it and the state are whole. */
  const fits = (where) => {
    scene.dataset.goal = where;
    const state = frame.picture.viewBox.baseVal;
    const scale = Math.min(frame.node.clientWidth / state.width, frame.node.clientHeight / state.height);
    const widest = (where === "beside" ? INSET_SHARE : 1) * scene.clientWidth;
    const insetFits = node.offsetWidth <= widest && node.offsetHeight <= scene.clientHeight;
    return insetFits && scale >= legibleScale(frame.picture);
  };
  let cropped = false;
  const observer = new ResizeObserver(() => {
    if (scene.clientWidth === 0) return;
    if (picture) {
      scene.dataset.goal = "beside";
      if (!cropped) crop(picture);
      cropped = true;
      const { width, height } = picture.viewBox.baseVal;
      const scale = Math.max(legibleScale(picture), (INSET_SCALE * parseFloat(getComputedStyle(node).fontSize)) / 14);
      Object.assign(picture.style, { width: `${width * scale}px`, height: `${height * scale}px` });
      if (fits("beside") || fits("above")) return;
    }
    if (!fits("line") && !fits("none")) scene.dataset.goal = "line";
  });
  observer.observe(scene);
  scene.append(node);
  return observer;
}

export function buildState(session) {
  const { pictures, goal } = session.hidden ? session.run.start : session.trace;
  const [caption, frame, goalFrame] = [el("span.shown"), pictureFrame(), pictures.goal && pictureFrame()];
  const [checklist, words] = [scroller("checklist", "Goal checklist"), scroller("in-words", "The state in words")];
  const views = {
    picture: el("div.scene", null, frame.node),
    goal: el("div.goal", null, goalFrame?.node, checklist),
    words,
  };
  const toggle = (name, ...label) =>
    button(`view-${name}`, { class: "quiet", onclick: () => session.toggleView(name) }, label);
  const toggles = { goal: toggle("goal"), words: toggle("words", "In words") };
  const goalLine = el("span.goal-line");
  const observer = goalInset(session, pictures.goal, goalLine, views.picture, frame);
  let shown = null;

  const follow = () => {
    const met = goal.map((part) => holdsAt(part.flips, session.state));
    caption.textContent = stateCaption(session);
    toggles.goal.textContent = `Goal: ${met.filter(Boolean).length} of ${goal.length}`;
    const open = goal.filter((_, index) => !met[index]).slice(0, MOST_LISTED);
    goalLine.textContent = open.length > 0 ? `still needs: ${open.map((part) => part.text).join("; ")}` : "is met";
    for (const [name, view] of Object.entries(views)) {
      view.hidden = name !== session.view;
      toggles[name]?.setAttribute("aria-pressed", name === session.view);
    }
    if (session.view === "words") put(words, stateInWords(session));
    if (session.view === "goal") put(checklist, goalList(session, goal, met));
    if (session.view === "goal" && goalFrame && !goalFrame.picture) goalFrame.show(pictures.goal);
    // Where a step fails there is one frame more than there are states: the last state, with what is unmet marked.
    const index = session.hidden ? 0 : Math.min(session.at, pictures.frames.length - 1);
    if (index === shown) return;
    // Frames share most of their markup, so each is a list of indexes into `pieces`.
    frame.show(pictures.frames[index].map((piece) => pictures.pieces[piece]).join(""), { glide: true });
    if (index > session.trace.ran) frame.picture.ariaLabel = frame.picture.ariaLabel.replace(/^After/, "Before");
    shown = index;
  };
  const heading = [caption, el("span.views", null, Object.values(toggles))];
  return { node: panel("picture", heading, Object.values(views)), follow, dispose: () => observer.disconnect() };
}
