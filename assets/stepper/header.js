// The top row: a chip for each round, where the answers came from, and the export menu.
import { button, el, reveal } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { savePicture, saveText } from "./downloads.js";
import { menu } from "./parts.js";

/** With more rounds than this, the chips have no room for words. */
export const MOST_WORDED_CHIPS = 4;

function roundChip(session, round) {
  const current = round.number === session.number;
  const secret = session.quiz && round.hasPlan && !session.guesses.has(round.number);
  const worded = session.run.rounds.length <= MOST_WORDED_CHIPS;
  const words = secret ? "" : round.chip;
  const attributes = {
    class: `chip ${secret ? "neutral" : round.tone}${worded ? "" : " bare"}`,
    title: words || null,
    "aria-label": `Round ${round.number} ${words}`,
    "aria-current": current ? "true" : null,
    onclick: () => session.move({ round: round.number }),
  };
  const flag = round.flagged && !secret && icon("flag", "flagged");
  const mark = icon(secret ? "unknown" : round.tone);
  return button(`round-${round.number}`, attributes, el("b", null, round.number), mark, worded && words, flag);
}

export function buildRounds(session) {
  const { run, hidden, number } = session;
  // That another round followed would tell the class that this one failed, so a quiz offers one round at a time.
  const rounds = session.quiz ? run.rounds.slice(0, hidden ? number : number + 1) : run.rounds;
  const pending = run.pending && !hidden && el("span.chip.pending", null, run.pending);
  const chips = el("div.chips", null, [rounds.map((round) => roundChip(session, round)), pending]);
  const caption = el("span.caption", null, rounds.length > 0 || pending ? "Round" : "No rounds");
  let current = chips.querySelector("[aria-current]");
  const follow = () => {
    if (current) reveal(chips, current);
    current = null;
  };
  return { node: el("nav.rounds", { "aria-label": "Rounds" }, caption, chips), follow };
}

function exportMenu(session) {
  const { run, trace, repaired, number } = session;
  const name = `${run.fileName}-round-${number}${repaired ? "-repaired" : ""}`;
  const item = (kind, words, suffix, onclick) =>
    button(`export-${kind}`, { onclick }, words, el("span.muted", null, suffix));
  const fromHost = (format, words) =>
    session.offers("export") && item(format, words, `.${format}`, () => session.act("export", { format }));
  const plan = () => saveText(`${name}.plan`, trace.planFile);
  const picture = ({ target }) => savePicture(`${name}-state-${session.state}.svg`, target.closest(".stepper"));
  return menu(
    "export",
    "Export",
    fromHost("html", "The run, as a page that works offline"),
    fromHost("json", "The run, to replay or import"),
    session.round.hasPlan && item("plan", repaired ? "This repaired plan" : "This plan", ".plan", plan),
    item("picture", "This picture", ".svg", picture),
  );
}

function fullScreenButton() {
  const onclick = (event) =>
    document.fullscreenElement ? document.exitFullscreen() : event.target.closest(".stepper").requestFullscreen();
  const attributes = { title: "Full screen", "aria-label": "Full screen", onclick };
  return document.fullscreenEnabled && button("full-screen", attributes, icon("expand"));
}

function assistance({ run: { assisted }, round: { aids } }) {
  if (!assisted && aids.length === 0) return null;
  const items = aids.map((aid) => el("li", null, aid));
  const explanation = el("div.aids", null, assisted && el("p", null, assisted), el("ul", null, items));
  const node = menu("aids", assisted ? "assisted" : "aided", explanation);
  node.classList.add("label", assisted ? "warn" : "neutral");
  return node;
}

export function buildHeader(session) {
  const { run, hidden } = session;
  // An example's title often names its mistake.
  const title = hidden ? run.task : run.title;
  const node = el(
    "header.header",
    null,
    el("h2", { title: `${title} (${run.task})` }, title),
    !session.quiz &&
      !run.single &&
      el(`span.label.outcome.${run.outcome.tone}`, { title: run.message || null }, run.outcome.text),
    // A model's name may start with its owner's, or with a folder.
    el("span.label.origin", { title: run.origin }, run.origin.replace(/(?<=: )[\w.~/-]*\//, "")),
    assistance(session),
    el("span.spacer"),
    exportMenu(session),
    fullScreenButton(),
  );
  return { node };
}

/** Why a run ended early. With no rounds, the banner says it instead. */
export function buildMessage({ run, quiz, number }) {
  const shown = run.message && !quiz && number > 0;
  return { node: el(`p.message.${run.outcome.tone}`, null, shown && run.message) };
}
