// Keeps the keyboard's place. Streamlit opens a menu without moving the focus into it, and drops the focus when it
// replaces a control. Either would send a keyboard's user back to the top of the page.

const CONTROLS = "button:enabled, input:enabled:not([type=hidden], [hidden]), textarea, a[href]";
const MENU = '[data-testid="stPopoverBody"]';
const DIALOG = "section[role=dialog]";
const BUSY = '[data-testid="stApp"]:not([data-test-script-state="notRunning"])';

let byKeyboard = false;
let focusedMenu = null;
/** The control that last had the focus, or that opened the menu which had it: its name, and all that held it. */
let place = null;

const nameOf = (control) => control.ariaLabel ?? control.querySelector("p")?.textContent ?? control.textContent;
const controlsIn = (box) => [...box.querySelectorAll(CONTROLS)].filter((control) => control.checkVisibility());
const wasInDialog = () => place?.holders.some((node) => node.matches(DIALOG));

/** When the control that had the focus is removed, a dialog gives the focus to its own frame or its Close button. */
const isFallback = (focused) =>
  focused.matches(`${DIALOG}, ${DIALOG} button[aria-label=Close]`) && !place.holders[0].isConnected;

/** With Tab, the user chooses a new place. */
function forgetPlace(event) {
  if (event.key === "Tab" && event.target.closest(DIALOG)) place = null;
}

function notePlace(event) {
  const { target } = event;
  if (target.closest(MENU) || !target.matches(CONTROLS + ", [data-testid^=stBidiComponent]")) return;
  // While its page is drawn, a dialog closes and opens again, and hands the focus back to the page in between.
  if (wasInDialog() && !target.closest(DIALOG) && document.querySelector(BUSY)) return;
  if (wasInDialog() && isFallback(target)) return;
  place = { name: nameOf(target), holders: event.composedPath().filter((node) => node instanceof Element) };
}

function focusBox(box) {
  box.tabIndex = -1;
  box.style.outline = "none";
  box.focus({ preventScroll: true });
}

/** The control of the same name; or else the one that follows on from it, such as Undo after Apply. */
function restoreFocus(dialog) {
  const scope = dialog ?? document.querySelector('[data-testid="stMain"]');
  const successor =
    controlsIn(scope).find((control) => nameOf(control) === place.name) ??
    scope.querySelector(dialog ? "button[kind=primary]:enabled" : ".st-key-undo-change button");
  const holder = place.holders.find((node) => scope.contains(node));
  if (successor) successor.focus({ preventScroll: true });
  else if (dialog ?? holder) focusBox(dialog ?? holder);
}

function followPage() {
  const menu = document.querySelector(MENU);
  // A menu may be hidden until it is placed, or empty until the server has drawn it, so this is tried until it works.
  if (menu && menu !== focusedMenu) {
    if (byKeyboard) controlsIn(menu)[0]?.focus();
    else focusBox(menu);
    if (!menu.contains(document.activeElement)) return requestAnimationFrame(followPage);
  }
  focusedMenu = menu;
  if (menu || !place || !byKeyboard || document.querySelector(BUSY)) return;
  const focused = document.activeElement;
  if (focused === document.body || isFallback(focused)) restoreFocus(document.querySelector(DIALOG));
}

/** A menu lies at the end of the document, so Tab would leave the page. It goes round, until Escape. */
function keepTabInMenu(event) {
  const menu = event.key === "Tab" && event.target.closest(MENU);
  if (!menu) return;
  const controls = event.shiftKey ? controlsIn(menu).reverse() : controlsIn(menu);
  if (event.target !== controls.at(-1)) return;
  event.preventDefault();
  controls[0].focus();
}

export function guardFocus() {
  if (window.planloopFocusGuarded) return;
  window.planloopFocusGuarded = true;
  byKeyboard = document.activeElement.matches(":focus-visible");
  addEventListener("pointerdown", () => (byKeyboard = false), true);
  addEventListener("keydown", () => (byKeyboard = true), true);
  addEventListener("keydown", keepTabInMenu, true);
  addEventListener("keydown", forgetPlace, true);
  addEventListener("focusin", notePlace, true);
  addEventListener("focusin", () => requestAnimationFrame(followPage), true);
  const changes = { childList: true, subtree: true, attributeFilter: ["data-test-script-state"] };
  new MutationObserver(() => requestAnimationFrame(followPage)).observe(document.body, changes);
  followPage();
}
