// A run's tags and note. Each keystroke goes to the outbox, which the shell delivers from whatever page is open.
import { outbox } from "../app/outbox.js";
import { el } from "../shared/dom.js";

export class Notes {
  /** The id of the last edit that was sent. */
  #sent = null;
  /** The editor's name, what it was opened with and what it holds. From these the server works out the change. */
  #edit;

  constructor(parent, data) {
    const oninput = () => this.#send();
    this.data = data;
    this.tags = el("input", { "aria-label": "Tags", placeholder: "Separated by commas", oninput });
    this.note = el("textarea", { "aria-label": "Note", rows: 5, maxlength: data.limits.note, oninput });
    this.known = el("small");
    this.status = el("small", { role: "status" });
    parent.append(el("div.notes-form", null, el("label", null, "Tags", this.tags), this.known, el("label", null, "Note", this.note), this.status));
    const pending = outbox.ahead(data);
    this.#open(pending ? JSON.parse(pending.text) : null);
  }

  /** Shows what other tabs have saved, but never under the hands of someone who is typing. */
  show(data) {
    this.data = data;
    this.known.textContent = data.known.length ? `In use: ${data.known.join(", ")}` : "";
    const typing = this.#sent !== null && [this.tags, this.note].includes(this.tags.getRootNode().activeElement);
    if (!outbox.ahead(data) && !typing && !this.#fault()) this.#open(null);
    if (this.#sent === null) this.status.textContent = "Saved as you type.";
    else if (this.#sent === data.received) this.status.textContent = this.#fault() ?? "Saved.";
  }

  /** Goes on with an edit that is still on its way, or else starts from what is saved. */
  #open(pending) {
    const saved = { tags: this.data.tags, note: this.data.note };
    this.#edit = pending ?? { editor: Math.random().toString(36).slice(2), opened: saved, typed: saved };
    this.tags.value = this.#edit.typed.tags;
    this.note.value = this.#edit.typed.note;
  }

  /** Tags past a limit are held back, so that they never keep the note from being saved. */
  #send() {
    this.#edit.typed = { tags: this.#fault() ? this.#edit.typed.tags : this.tags.value, note: this.note.value };
    outbox.put(this.data, JSON.stringify(this.#edit));
    this.#sent = outbox.latest[this.data.name].id;
    this.status.textContent = this.#fault() ?? "Saving…";
  }

  #fault() {
    const { limits } = this.data;
    const tags = this.tags.value.split(/[,;]/).map((tag) => tag.trim()).filter(Boolean);
    const fits = tags.length <= limits.tags && tags.every((tag) => tag.length <= limits.tag);
    return fits ? null : `The tags are not saved: a run has at most ${limits.tags}, of ${limits.tag} characters each.`;
  }
}
