// The steps to choose from, and the box that narrows them down or takes a typed one.
import { button, el, panel, put } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

const ROWS_AT_ONCE = 100;

function wordsIn(text) {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function choiceOf([text, ...step]) {
  return { text, step, pddl: `(${step.join(" ")})` };
}

/** A typed word that some step has in full must match in full, so that "b" finds block B and not every block. */
function matcherFor(query, choices) {
  const typed = wordsIn(query);
  if (typed.length === 0) return () => true;
  for (const choice of choices) choice.words ??= wordsIn(`${choice.text} ${choice.pddl}`);
  const tests = typed.map((word) =>
    choices.some(({ words }) => words.includes(word))
      ? (words) => words.includes(word)
      : (words) => words.some((each) => each.startsWith(word)),
  );
  return ({ words }) => tests.every((test) => test(words));
}

/** The list is one stop for Tab, and the arrow keys move within it. */
function moveFocus(event, box, list) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  const stops = [box, ...list.querySelectorAll("button")];
  stops[stops.indexOf(event.target) + by]?.focus();
}

export function buildChoices(moves) {
  const counter = el("span.aside");
  const list = el("div.scroll.options");
  const label = "Filter, or type an action";
  const box = el("input", { type: "text", placeholder: label, "aria-label": label, maxlength: 1000 });
  Object.assign(box, { autocomplete: "off", spellcheck: false });
  const node = panel("offers", ["Actions", counter], box, list);
  let [applicable, blocked, matches] = [[], [], []];
  let [shown, limit] = [null, ROWS_AT_ONCE];

  const row = (choice, canRun) => {
    const suggested = shown.suggested && choiceOf(shown.suggested).pddl === choice.pddl;
    // The second half of a double click would land on whichever step has taken this one's place.
    const onclick = (event) => event.detail > 1 || moves.makeIfIdle({ kind: "try", step: choice.step });
    const kind = `option ${canRun ? "open" : "blocked"}${suggested || shown.refused === choice.pddl ? " marked" : ""}`;
    const mark = canRun ? icon("next") : icon("kept", "Cannot run:");
    const tag = suggested ? el("span.tag.question", null, "hint") : !canRun && el("span.why", null, "why?");
    const attributes = { class: kind, title: choice.pddl, tabindex: -1, onclick };
    return button(choice.pddl, attributes, mark, el("span.text", null, choice.text), tag);
  };

  const draw = () => {
    const fits = matcherFor(box.value, [...applicable, ...blocked]);
    const [can, cannot] = [applicable.filter(fits), blocked.filter(fits)];
    const { count, fault } = shown.choices;
    const more = () => {
      limit += ROWS_AT_ONCE;
      draw();
      list.querySelectorAll("button")[limit - ROWS_AT_ONCE].focus();
    };
    const none = count ? "None that can run matches. Press Enter to try what you typed." : "No action can run.";
    matches = can.length > 0 ? can : cannot;
    const [matching, all] = [can.length, count].map((number) => number?.toLocaleString("en"));
    counter.textContent = fault ? "" : `${all} can run${box.value ? `, ${matching} matching` : ""}`;
    put(
      list,
      can.slice(0, limit).map((choice) => row(choice, true)),
      can.length === 0 && el("p.muted", null, fault ?? none),
      can.length > limit && button("more", { class: "link", tabindex: -1, onclick: more }, "Show more"),
      count > applicable.length && el("p.muted", null, "Not all are listed: type any other in full."),
      cannot.length > 0 && el("h4", null, "Some that cannot run"),
      cannot.map((choice) => row(choice, false)),
    );
    list.querySelector("button")?.setAttribute("tabindex", 0);
  };

  box.addEventListener("input", () => {
    [limit, list.scrollTop] = [ROWS_AT_ONCE, 0];
    draw();
  });
  node.addEventListener("keydown", (event) => {
    moveFocus(event, box, list);
    if (event.target !== box || event.key !== "Enter" || event.isComposing || !box.value.trim()) return;
    moves.makeIfIdle({ kind: "type", text: box.value, match: matches.length === 1 ? matches[0].step : null });
  });

  const follow = (data) => {
    const moved = shown?.at !== data.at || shown.subject !== data.subject;
    if (moved || data.suggested) [box.value, limit, list.scrollTop] = ["", ROWS_AT_ONCE, 0];
    [applicable, blocked] = [data.choices.applicable.map(choiceOf), data.choices.blocked.map(choiceOf)];
    const suggested = data.suggested && choiceOf(data.suggested);
    // In a long list the hint's step comes first, where it is seen.
    if (suggested && applicable.length > 8) {
      applicable = [suggested, ...applicable.filter(({ pddl }) => pddl !== suggested.pddl)];
    }
    const choosing = list.matches(":focus-within");
    shown = data;
    draw();
    // The step just taken has often become one that cannot run, so the focus does not follow it.
    if (moved && choosing) (list.querySelector("button") ?? box).focus({ preventScroll: true });
  };
  const shows = (data) => [data.subject, data.at, data.choices, data.suggested, data.refused];
  return { node, follow, shows, box };
}
