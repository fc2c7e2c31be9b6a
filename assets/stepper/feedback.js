// What the model was told, word for word, and how much that gives away.
import { button, el, panel, scroller } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { hostButton } from "./parts.js";

function passage({ heading, note, text, past }, index) {
  const body = text
    ? el(
        past ? "blockquote.muted" : "blockquote",
        null,
        text.split("\n").map((line) => el("p", null, line)),
      )
    : el("p.muted", null, note);
  const content = [body, text && note && el("p.small", null, note)];
  return index === 0 ? content : el("details", null, el("summary", null, heading), content);
}

/** A page that is served without HTTPS has no clipboard. */
function copyButton(text) {
  const say = (words) => (node.textContent = words);
  const onclick = () =>
    navigator.clipboard.writeText(text).then(
      () => say("Copied"),
      () => say("Not allowed"),
    );
  const node = button("copy", { class: "quiet", onclick, onblur: () => say("Copy") }, "Copy");
  return text && navigator.clipboard && el("span.views", null, node);
}

/** With nothing to tell, as for a plan from Solve or before a guess, the picture gets the room. */
export function hasFeedback({ round, hidden }) {
  return !hidden && round.feedback?.passages.length > 0;
}

export function buildFeedback(session) {
  const { round, repaired } = session;
  if (!hasFeedback(session)) return { node: el("div", { hidden: "" }) };
  const { passages, reveals, cutShort } = round.feedback;
  const aside = repaired && el("p.notice.repaired", null, "About the answer. This plan is never sent.");
  const clock = cutShort && el("p.notice.warn", null, icon("clock"), " ", cutShort);
  const fork = { title: "Fork the run after this round, with another model or other feedback" };
  const footer = el(
    "footer",
    null,
    el("span.reveals", null, reveals && [el("code", null, reveals.strategy), ` reveals ${reveals.text}`]),
    !round.settled && hostButton(session, "continue", fork, "Continue from here"),
  );
  const body = scroller("passages", "Feedback", aside, passages.map(passage), clock);
  return { node: panel("told", [el("span", null, passages[0].heading), copyButton(passages[0].text)], body, footer) };
}
