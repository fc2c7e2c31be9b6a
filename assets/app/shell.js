// What every page does unseen: it delivers edits, keeps the cookie, guards Back and the focus, and passes the theme on.
import { guardFocus } from "./focus.js";
import { outbox } from "./outbox.js";

const COOKIE_SECONDS = 30 * 24 * 3600;
const SETTLE_MS = 500;

/** Two first tabs are each offered a token. The one that is already in the cookie wins, and the server is told. */
function keepCookie({ name, value }, report) {
  const kept = document.cookie.match(`(?:^|; )${name}=([0-9a-f]{64})(?:;|$)`)?.[1] ?? value;
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${name}=${kept}; Path=/; Max-Age=${COOKIE_SECONDS}; SameSite=Lax${secure}`;
  if (kept !== value) report(kept);
}

/**
 * Lets one act of the user's add at most one entry to the history. Streamlit adds one for each change of the query
 * and another for a change of page, so Back would lead to addresses that nobody has seen.
 */
function guardHistory() {
  if (window.planloopHistoryGuarded) return;
  window.planloopHistoryGuarded = true;
  let acted = false;
  for (const type of ["click", "drop", "change"]) addEventListener(type, () => (acted = true), true);
  addEventListener("keydown", (event) => (acted ||= event.key === "Enter"), true);
  addEventListener("popstate", () => (acted = false), true);
  const push = history.pushState.bind(history);
  history.pushState = (state, unused, address) => {
    const taskOf = (url) => new URL(url, location.href).searchParams.get("task");
    // An example that becomes its copy is the same place.
    const copied = outbox.origins.get(taskOf(address)) === taskOf(location.href);
    if (!acted || copied) return history.replaceState(state, unused, address);
    acted = false;
    push(state, unused, address);
  };
}

/** Streamlit sends a field's text only when it loses the focus, so a refresh would lose what is being typed. */
function guardTyping() {
  if (window.planloopTypingGuarded) return;
  window.planloopTypingGuarded = true;
  let unsent = null;
  addEventListener("input", (event) => (unsent = event.target), true);
  addEventListener("focusout", () => (unsent = null), true);
  addEventListener("beforeunload", () => {
    const marker = unsent?.isConnected && unsent.closest(".st-key-draft-field")?.querySelector("[data-draft]");
    if (!marker) return;
    outbox.put({ name: marker.dataset.draft }, unsent.value);
    outbox.flush();
  });
}

export default function ({ data, parentElement, setStateValue }) {
  // Dialogs and popovers lie outside the element on which Streamlit sets color-scheme.
  document.body.style.colorScheme = getComputedStyle(parentElement.host).colorScheme;
  guardHistory();
  guardFocus();
  guardTyping();
  if (data.cookie) {
    parentElement.keep = () => keepCookie(data.cookie, (token) => setStateValue("token", token));
    parentElement.keep();
    // Two tabs may both have found no cookie, and the later one then wrote over the other's. So each looks again.
    parentElement.lookAgain ??= () => parentElement.keep();
    setTimeout(parentElement.lookAgain, SETTLE_MS);
    for (const type of ["focus", "pointerdown"]) addEventListener(type, parentElement.lookAgain, true);
  }
  outbox.confirm(data.received);
  outbox.connect((edits) => setStateValue("edits", edits));
}
