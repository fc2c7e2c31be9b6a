// The answer as it came: what was read as a step, what was passed over, and where the reader had to choose.
import { button, el, reveal } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { block, hostButton, remark } from "../parts.js";

function answerPiece(session, { text, steps, ignored, candidate }, before) {
  const place = { "data-candidate": candidate };
  const continued = ignored === before?.ignored && candidate === before?.candidate;
  if (ignored) return el("span.ignored", { ...place, "data-reason": continued ? null : `ignored: ${ignored}` }, text);
  if (!steps) return candidate === undefined ? text : el("span", place, text);
  const { round } = session;
  const open = () => session.move({ step: steps[0] });
  const reordered = steps.some((number) => round.answer.reordered.includes(number));
  const attributes = {
    ...place,
    role: "button",
    tabindex: 0,
    title: steps.map((number) => `Step ${number}: ${round.steps[number - 1].pddl}`).join("\n"),
    "data-steps": steps.join(" "),
    "data-reordered": reordered ? `reordered: ${round.steps[steps[0] - 1].pddl}` : null,
    onclick: open,
    onkeydown: (event) => event.key === "Enter" && open(),
  };
  return el(steps.includes(round.failedStep) ? "mark.read.bad" : "mark.read", attributes, text);
}

function candidateItem(session, text, { introduction, summary, chosen }, index) {
  const show = () => {
    for (const piece of text.querySelectorAll("[data-candidate]")) {
      piece.classList.toggle("pointed", Number(piece.dataset.candidate) === index);
    }
    const first = text.querySelector(".pointed");
    if (first) reveal(text, first);
  };
  const pick =
    !chosen && hostButton(session, "pick", { id: `pick-${index}`, details: { candidate: index } }, "Read this one");
  return el(
    chosen ? "li.chosen" : "li",
    null,
    el("div", null, el("b", null, chosen && [icon("good"), " "], summary), introduction && el("q", null, introduction)),
    button(`show-${index}`, { class: "quiet", onclick: show }, "Show"),
    pick,
  );
}

export function buildAnswer(session) {
  const { pieces, notes, reasoning, candidates, doubtful } = session.round.answer;
  const text = el(
    "pre.answer.scroll",
    { tabindex: 0 },
    pieces.map((piece, index) => answerPiece(session, piece, pieces[index - 1])),
  );
  const thinking =
    reasoning && el("details.turn", null, el("summary", null, el("b", null, "Reasoning")), el("pre", null, reasoning));
  const items = candidates.map((candidate, index) => candidateItem(session, text, candidate, index));
  const content = el(
    "div.with-margin",
    null,
    block("The answer, as it came", thinking, pieces.length > 0 ? text : remark("The answer is empty.")),
    block(
      ["How it was read ", doubtful && el("span.label.warn", null, "doubtful")],
      notes.map((note) => el("p", null, note)),
      items.length > 0 && el("ul.candidates", null, items),
    ),
  );
  const follow = () => {
    for (const mark of text.querySelectorAll(".current")) mark.classList.remove("current");
    if (session.repaired) return;
    const marks = text.querySelectorAll(`[data-steps~="${session.step}"]`);
    for (const mark of marks) mark.classList.add("current");
    if (marks.length > 0) reveal(text, marks[0]);
  };
  return { content, follow };
}
