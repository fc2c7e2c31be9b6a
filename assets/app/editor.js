// The editor's frame: tabs, upload, download and the list of diagnostics.
import { button, el } from "../shared/dom.js";
import { outbox } from "./outbox.js";
import { Sheet } from "./sheet.js";

const MARKS = { error: "✕", warning: "!" };

function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Drop files, not a folder.`));
    reader.readAsDataURL(file);
  });
}

class Editor {
  sheets = new Map();
  tabs = new Map();

  constructor(data) {
    this.data = data;
    this.root = el("div.editor");
    this.remarks = el("div.remarks");
    const bar = el("div.bar");
    bar.hidden = !data.toolbar;
    this.root.append(bar);
    for (const file of data.files) {
      const sheet = new Sheet(file, (text) => outbox.put(this.fileOf(file.sheet), text));
      sheet.area.addEventListener("blur", () => outbox.flush());
      this.sheets.set(file.sheet, sheet);
      const tab = button(file.sheet, { class: "tab", onclick: () => this.open(file.sheet) });
      this.tabs.set(file.sheet, bar.appendChild(tab));
      this.root.append(sheet.root);
    }
    const download = button("download", { class: "tool", onclick: () => this.download() }, "Download");
    bar.append(el("span.tools", null, data.uploadBytes > 0 && this.uploadControls(), download));
    this.root.append(this.remarks);
    // Streamlit cannot see that the focus is in a text box, and would take letters for its shortcuts.
    for (const type of ["keydown", "keyup", "keypress"]) {
      this.root.addEventListener(type, (event) => event.key !== "Escape" && event.stopPropagation());
    }
    this.open(data.files[0].sheet);
    this.listen(window, "click", (event) => this.followLink(event));
    // Another tab may have changed the text meanwhile. A redrawing would close an open dialog.
    this.listen(document, "visibilitychange", () => {
      if (!document.hidden && !document.querySelector("[role=dialog]")) this.send("seen", true);
    });
  }

  /** Listens for as long as the editor is on the page. */
  listen(target, type, listener) {
    const whileShown = (event) => (this.root.isConnected ? listener(event) : target.removeEventListener(type, whileShown));
    target.addEventListener(type, whileShown);
  }

  /** Anything on the page can lead to a line of the task, by `data-file` and `data-line`. */
  followLink(event) {
    const link = event.composedPath().find((node) => node.dataset?.file && node.dataset.line);
    if (link) this.reveal(link.dataset.file, Number(link.dataset.line), 1, Number(link.dataset.endLine ?? 0));
  }

  reveal(name, line, column, endLine) {
    if (!this.sheets.has(name)) return;
    this.open(name);
    if (line) this.sheets.get(name).goTo(line, column || 1, endLine);
  }

  fileOf(name) {
    return this.data.files.find((file) => file.sheet === name);
  }

  update(data, send) {
    Object.assign(this, { data, send });
    this.root.style.height = data.height;
    for (const file of data.files) {
      const sheet = this.sheets.get(file.sheet);
      // While the server is behind the keyboard, its text must not replace what was typed.
      const changed = sheet.setText(file.name, outbox.ahead(file)?.text ?? file.text);
      // A change that was not typed here, such as a fix, is shown, but never under the hands of someone typing.
      if (changed && file.task && !this.root.querySelector("textarea:focus")) {
        this.open(file.sheet);
        sheet.mark(changed);
      }
      this.tabs.get(file.sheet).hidden = Boolean(file.hidden) && this.current !== file.sheet;
      sheet.diagnostics = file.diagnostics;
      sheet.draw();
      const errors = file.diagnostics.filter((diagnostic) => diagnostic.severity === "error").length;
      const severity = errors ? "error" : "warning";
      const count = errors || file.diagnostics.length;
      const badge = count ? [el(`span.badge.${severity}`, null, `${MARKS[severity]} ${count}`)] : [];
      this.tabs.get(file.sheet).replaceChildren(file.title, ...badge);
    }
    this.listDiagnostics();
    const place = JSON.stringify(data.place);
    if (place !== this.place && data.place) this.reveal(data.place.file, data.place.line, data.place.column);
    this.place = place;
  }

  open(name) {
    this.current = name;
    for (const [each, sheet] of this.sheets) {
      sheet.root.hidden = each !== name;
      this.tabs.get(each).ariaPressed = String(each === name);
    }
  }

  listDiagnostics() {
    const listed = JSON.stringify(this.data.files.map((file) => file.diagnostics));
    // Replacing the rows between the press and the release of a button would lose the click.
    if (listed === this.listed) return;
    this.listed = listed;
    const rows = this.data.files.flatMap((file) =>
      file.diagnostics.map(({ line, column, severity, cause }) => {
        const onclick = () => this.reveal(file.sheet, line, column);
        const mark = el("b", { role: "img", "aria-label": severity }, MARKS[severity]);
        const place = el("i", null, `${file.title} ${line}:${column}`);
        return button(null, { class: `remark ${severity}`, onclick }, mark, place, el("span", null, cause));
      }),
    );
    const isError = (row) => row.classList.contains("error");
    this.remarks.replaceChildren(...rows.filter(isError), ...rows.filter((row) => !isError(row)));
  }

  download() {
    const text = this.sheets.get(this.current).area.value;
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    const { fileName } = this.fileOf(this.current);
    Object.assign(el("a"), { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  uploadControls() {
    const input = Object.assign(el("input"), { type: "file", multiple: true, hidden: true });
    input.addEventListener("change", () => this.upload([...input.files]).then(() => (input.value = "")));
    for (const type of ["dragover", "dragleave", "drop"]) {
      this.root.addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        this.root.classList.toggle("dropping", type === "dragover");
        if (type === "drop") this.upload([...event.dataTransfer.files]);
      });
    }
    const choose = button("upload", { class: "tool", onclick: () => input.click() }, "Upload");
    return [el("span.hint", null, "Drop files here, or"), input, choose];
  }

  async upload(files) {
    if (!files.length) return;
    outbox.flush();
    try {
      if (files.reduce((total, file) => total + file.size, 0) > this.data.uploadBytes) {
        throw new Error(`That is too large: an upload has at most ${this.data.uploadBytes / 1e6} MB.`);
      }
      const contents = await Promise.all(files.map(async (file) => [file.name, await base64Of(file)]));
      this.send("upload", { files: contents, into: this.current });
    } catch (error) {
      this.send("upload", { refusal: error.message });
    }
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  let editor = parentElement.planloopEditor;
  if (!editor?.root.isConnected) {
    editor = parentElement.planloopEditor = new Editor(data);
    parentElement.append(editor.root);
  }
  editor.update(data, setTriggerValue);
}
