// The headline, with the button that asks for a hint.
import { button, el, put, scroller } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

const BANNER_LOOKS = {
  turn: ["neutral", "play"],
  hint: ["question", "unknown"],
  notice: ["warn", "warn"],
  refusal: ["bad", "bad"],
  "dead-end": ["bad", "dead-end"],
  "no-plan": ["bad", "dead-end"],
  goal: ["good", "good"],
};

/** More letters than this are set smaller, so that the banner seldom has to grow. */
const LONG_TEXT = 180;

export function buildBanner(moves) {
  const emblem = el("span.emblem");
  const words = scroller("words", "What happened");
  words.ariaLive = "polite";
  const hint = button("hint", { title: "Key: H", onclick: () => moves.make({ kind: "hint" }) });
  const objecting = { title: "Look for a slip in the PDDL", onclick: () => moves.makeIfIdle({ kind: "object" }) };
  const object = button("should-work", objecting, "This step should work");
  const node = el("section.verdict", null, emblem, words, object, hint);

  const follow = ({ banner, hint: grade, objection }) => {
    const [tone, mark] = BANNER_LOOKS[banner.kind];
    const link = (id, move, label) => button(id, { class: "link", onclick: () => moves.makeIfIdle(move) }, label);
    const offer =
      (banner.back_to !== null && link("way-back", { kind: "go", at: banner.back_to }, "Go back to just before it")) ||
      (banner.kind === "no-plan" && link("why-no-plan", { kind: "why" }, "Why not, and what would fix it?"));
    object.hidden = objection !== "should-work";
    const isLong = banner.heading.length + banner.remarks.join().length > LONG_TEXT;
    node.className = `verdict ${tone}${isLong ? " long" : ""}`;
    put(emblem, icon(mark));
    put(words, el("h3", null, banner.heading), el("p", null, banner.remarks.join(" "), " ", offer));
    put(hint, grade === 0 ? "Hint: how far is it?" : "Hint: a next step", el("span.searching", null, "Searching…"));
    hint.ariaDisabled = ["goal", "dead-end", "no-plan"].includes(banner.kind);
  };
  return { node, follow, shows: (data) => [data.banner, data.hint, data.objection] };
}
