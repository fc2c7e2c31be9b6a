// The banner that says how the round ended and how little would mend it, or that asks the class to guess.
import { button, el, scroller } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { MOST_WORDED_CHIPS } from "./header.js";
import { deeperButton, reasonItem } from "./parts.js";

/** A heading of more letters is set smaller, as it would take a second line from the picture. */
const LONG_HEADING = 120;

function banner(tone, mark, words, aside) {
  const emblem = el("span.emblem", null, icon(mark));
  return el(`section.verdict.${tone}`, { "aria-label": "Verdict" }, emblem, scroller("words", "Why", words), aside);
}

function guessResult(session) {
  const guess = session.guesses.get(session.number);
  if (!session.quiz || guess === undefined) return null;
  const { failedStep, correct, causeStep } = session.round;
  const result = (tone, words) => el(`span.label.guess.${tone}`, { role: "status" }, words);
  const said = { goal: "the goal is unmet", valid: "the plan is valid" }[guess] ?? `step ${guess} fails`;
  if (guess === (failedStep ?? (correct ? "valid" : "goal"))) return result("good", `Right: you said ${said}`);
  if (guess === causeStep) return result("warn", `Close: step ${guess} runs, but it is the cause`);
  return result("bad", `Not quite: you said ${said}`);
}

function buildQuestion(session) {
  const choice = (id, label, answer) => button(id, { onclick: () => session.guess(answer()) }, label);
  const stepFails = choice("guess-step", "", () => session.step);
  stepFails.classList.add("primary");
  const words = [
    el("h3", null, "Spot the mistake"),
    el("p", null, "Run the plan in your head from the start. Pick the first step that cannot run, if there is one."),
  ];
  const choices = el(
    "div.choices",
    null,
    stepFails,
    choice("guess-goal", "It runs, but the goal is unmet", () => "goal"),
    choice("guess-valid", "The plan is valid", () => "valid"),
  );
  const follow = () => {
    stepFails.disabled = session.step === 0;
    stepFails.textContent = session.step === 0 ? "Pick a step" : `Step ${session.step} fails`;
  };
  return { node: banner("question", "unknown", words, choices), follow };
}

function repairButton(session) {
  const { repair, repairWanted } = session.round;
  if (!repair?.trace) return repairWanted && deeperButton(session, { id: "find-repair" }, "Look for a repair");
  const label = session.repaired ? [icon("back"), "Back to the answer"] : [icon("repair"), `Step through the ${repair.name}`];
  return button("repair", { class: "offer", onclick: () => session.toggleRepair() }, label);
}

export function buildVerdict(session) {
  const { round, run } = session;
  const { repair } = round;
  if (session.hidden) return buildQuestion(session);
  if (session.number === 0) {
    const words = [el("h3", null, run.outcome.text), el("p", null, run.message || "No answer has come yet.")];
    return { node: banner(run.outcome.tone, run.outcome.tone, words) };
  }
  if (session.repaired) {
    const words = [el("h3", null, repair.heading), el("p.repair", null, repair.text)];
    return { node: banner("repaired", "repair", words, repairButton(session)) };
  }
  const slip = repair?.small && run.rounds.length > MOST_WORDED_CHIPS && el("span.label", null, round.chip);
  const reasons = [
    repair && el("li.repair", null, slip, repair.text),
    round.reasons.map((reason) => reasonItem(session, reason)),
  ];
  const heading = el(round.heading.length > LONG_HEADING ? "h3.long" : "h3", null, guessResult(session), round.heading);
  const words = [heading, el("ul.reasons", null, reasons)];
  return { node: banner(round.tone, round.tone, words, repairButton(session)) };
}
