import { button, el, put } from "../shared/dom.js";
import { drawCharts } from "./charts.js";
import { drawAnswers, drawMenu, drawTile } from "./filters.js";
import { drawList } from "./list.js";
import { Notes } from "./notes.js";

const TYPING_MILLISECONDS = 300;
const PATIENCE_MILLISECONDS = 5000;
const LEAST_LIST_PIXELS = 260;

class Board {
  data = null;
  filter = {};
  send = () => {};
  /** The chart last picked in each panel. */
  picked = {};
  #typing = null;
  /** When a choice was sent that the data does not show yet. */
  #asked = null;
  #shown = null;
  /** The run whose note is being edited, and its editor. */
  #editing = null;

  constructor(parent) {
    this.parent = parent;
    this.search = el("input", {
      type: "search",
      placeholder: "Search answers, verdicts, notes…",
      "aria-label": "Search",
      oninput: () => this.#typed(),
    });
    this.parts = Object.fromEntries(
      ["menus", "tiles", "charts", "list"].map((name) => [name, el("div", { class: name })]),
    );
    const { menus, tiles, charts, list } = this.parts;
    this.root = el("div.board", null, el("div.filters", null, this.search, menus), tiles, charts, list);
    parent.append(this.root);
  }

  /** An answer to an earlier choice is shown, but does not undo a later one. */
  show(data) {
    const sorted = (filter) => JSON.stringify(Object.entries(filter).sort());
    const overtaken = this.#asked && Date.now() - this.#asked < PATIENCE_MILLISECONDS;
    if (!overtaken || sorted(data.filter) === sorted(this.filter)) {
      this.#asked = null;
      this.filter = data.filter;
      if (this.#typing === null) this.search.value = data.filter.search ?? "";
    }
    this.root.ariaBusy = this.#asked !== null;
    this.data = data;
    const contents = JSON.stringify([data, this.filter]);
    if (contents !== this.#shown) this.#draw();
    this.#shown = contents;
    const note = data.notes[this.#editing?.run];
    if (note) this.#editing.notes.show({ ...data.editor, ...note });
    this.fit();
  }

  /** An empty value takes a facet out of the filter. */
  choose(changes) {
    this.filter = Object.fromEntries(Object.entries({ ...this.filter, ...changes }).filter(([, value]) => value));
    this.turn(1);
  }

  clear() {
    this.search.value = "";
    this.filter = { answers: this.filter.answers, sort: this.filter.sort };
    this.choose({});
  }

  turn(page) {
    this.#asked = Date.now();
    this.root.ariaBusy = true;
    this.send("choose", { filter: this.filter, page });
  }

  /** The dialog is the board's own: one of Streamlit's would be built anew, and lose the caret, at every save. */
  annotate({ run, problem, domain }) {
    const data = { ...this.data.editor, ...this.data.notes[run] };
    const close = () => {
      this.#editing = null;
      dialog.remove();
    };
    const remove = () => {
      dialog.close();
      this.send("delete", run);
    };
    const dialog = el("dialog", { "aria-label": "Tags and note", onclose: close }, el("h3", null, problem, " ", el("small", null, domain)));
    this.#editing = { run, notes: new Notes(dialog, data) };
    this.#editing.notes.show(data);
    const done = button("notes-done", { class: "chip", onclick: () => dialog.close() }, "Done");
    dialog.append(el("footer", null, button("notes-delete", { class: "plain", onclick: remove }, "Delete this run"), done));
    this.root.append(dialog);
    dialog.showModal();
  }

  showChart(panel, facet) {
    this.picked[panel] = facet;
    this.#draw();
  }

  /** The list's own address notes the case, so that Back returns to it. */
  open({ name, run, number }) {
    const url = new URL(location.href);
    url.searchParams.set("at", name);
    history.replaceState(history.state, "", url);
    this.send("open", { run, number });
  }

  /** The list takes the rest of the window, so that the charts stay in view as it scrolls. */
  fit() {
    const { list } = this.parts;
    const rest = innerHeight - list.getBoundingClientRect().top - 20;
    list.style.maxHeight = `${Math.min(innerHeight, Math.max(LEAST_LIST_PIXELS, rest))}px`;
  }

  #typed() {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => {
      this.#typing = null;
      this.choose({ search: this.search.value });
    }, TYPING_MILLISECONDS);
  }

  #draw() {
    const { data, parts } = this;
    const focused = this.root.getRootNode().activeElement?.dataset.id;
    const place = JSON.stringify([data.filter, data.page]);
    const scrolled = place === this.place ? parts.list.querySelector(".rows")?.scrollTop : null;
    this.place = place;
    put(parts.menus, data.menus.map((menu) => drawMenu(this, menu)));
    put(parts.tiles, drawAnswers(this), data.tiles.map((tile) => drawTile(this, tile)));
    put(parts.charts, drawCharts(this, data.charts));
    put(parts.list, drawList(this));
    this.fit();
    const [rows, last] = [".rows", "tr[aria-current]"].map((selector) => parts.list.querySelector(selector));
    rows?.scrollTo(0, scrolled ?? (last ? last.offsetTop - (rows.clientHeight - last.offsetHeight) / 2 : 0));
    if (focused) this.root.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus();
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const board = (parentElement.board ??= new Board(parentElement));
  board.send = setTriggerValue;
  board.show(data);
  // The page above the board grows and shrinks as an import reports.
  const watcher = new ResizeObserver(() => requestAnimationFrame(() => board.fit()));
  watcher.observe(document.body);
  watcher.observe(document.querySelector('[data-testid="stMainBlockContainer"]') ?? document.body);
  return () => watcher.disconnect();
}
