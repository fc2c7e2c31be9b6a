// One text being edited. A real, transparent textarea takes all input; the lines in view are painted behind it.
import { el } from "../shared/dom.js";
import { bracketsAt, tokensOf } from "./syntax.js";

const LONGEST_COLOURED_LINE = 2000;

export class Sheet {
  diagnostics = [];
  brackets = [];

  constructor(file, onEdit) {
    this.language = file.language;
    this.root = el(`div.sheet.${file.language}`);
    this.gutter = el("div.gutter");
    this.paint = el("div.paint");
    this.area = el("textarea");
    this.gutter.ariaHidden = this.paint.ariaHidden = "true";
    Object.assign(this.area, { ariaLabel: file.title, placeholder: file.placeholder, spellcheck: false });
    Object.assign(this.area, { autocapitalize: "off", wrap: file.language === "txt" ? "soft" : "off" });
    this.root.append(this.paint, this.gutter, this.area);
    this.area.addEventListener("input", () => {
      onEdit(this.area.value);
      this.reread();
    });
    this.area.addEventListener("scroll", () => this.draw());
    for (const type of ["selectionchange", "keyup", "pointerup", "focus", "blur"]) {
      this.area.addEventListener(type, () => this.matchBrackets());
    }
    this.area.addEventListener("keydown", (event) => this.keepIndent(event));
    new ResizeObserver(() => this.draw()).observe(this.area);
    this.reread();
  }

  get lineHeight() {
    return parseFloat(getComputedStyle(this.root).lineHeight);
  }

  /** The caret and the view stay, unless it is another text altogether. Returns the first line that changed, or 0. */
  setText(name, text) {
    const [same, before] = [name === this.name, this.lines];
    this.name = name;
    // A text box turns every kind of line end into one.
    if (text.replace(/\r\n?/g, "\n") === this.area.value) return 0;
    const { selectionStart = 0, scrollLeft = 0, scrollTop = 0 } = same ? this.area : {};
    this.area.value = text;
    this.area.setSelectionRange(selectionStart, selectionStart);
    this.area.scrollTo(scrollLeft, scrollTop);
    this.reread();
    return same ? this.lines.findIndex((line, index) => line !== before[index]) + 1 : 0;
  }

  /** Shows these lines, and marks them until the text changes. */
  mark(line, endLine = line) {
    const index = Math.min(line, this.lines.length) - 1;
    this.marked = [index, Math.max(index, endLine - 1)];
    this.area.scrollTop = index * this.lineHeight - this.area.clientHeight / 2;
    this.draw();
  }

  goTo(line, column, endLine) {
    const index = Math.min(line, this.lines.length) - 1;
    const offset = this.starts[index] + Math.min(column - 1, this.lines[index].length);
    this.area.setSelectionRange(offset, offset);
    this.area.focus();
    this.mark(line, endLine);
  }

  keepIndent(event) {
    if (event.key !== "Enter" || event.isComposing || event.ctrlKey || event.metaKey || this.language !== "pddl") return;
    const before = this.area.value.slice(0, this.area.selectionStart);
    const indent = before.slice(before.lastIndexOf("\n") + 1).match(/^[ \t]*/)[0];
    // Unlike setting the value, this command can be undone.
    if (indent && document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }

  reread() {
    this.marked = [];
    this.lines = this.area.value.split("\n");
    let next = 0;
    this.starts = this.lines.map((line) => (next += line.length + 1) - line.length - 1);
    this.root.style.setProperty("--digits", Math.max(2, String(this.lines.length).length));
    this.matchBrackets();
  }

  matchBrackets() {
    const { value, selectionStart, selectionEnd } = this.area;
    const wanted = this.language === "pddl" && selectionStart === selectionEnd && this.area.matches(":focus");
    this.brackets = wanted ? bracketsAt(value, selectionStart) : [];
    this.draw();
  }

  draw() {
    if (this.language === "txt" || !this.root.isConnected) return;
    const { scrollTop, scrollLeft, clientHeight } = this.area;
    const { lineHeight } = this;
    const first = Math.max(0, Math.floor(scrollTop / lineHeight) - 2);
    const end = Math.min(this.lines.length, first + Math.ceil(clientHeight / lineHeight) + 4);
    const numbers = [];
    const rows = [];
    for (let index = first; index < end; index++) {
      const remarks = this.diagnostics.filter((diagnostic) => diagnostic.line === index + 1);
      const severity = remarks.some((remark) => remark.severity === "error") ? "error" : remarks.length ? "warning" : "";
      const number = el("div", { class: severity }, index + 1);
      number.title = remarks.map((remark) => remark.cause).join("\n");
      numbers.push(number);
      rows.push(this.drawLine(index, remarks, severity));
    }
    this.root.style.setProperty("--top", `${first * lineHeight - scrollTop}px`);
    this.root.style.setProperty("--left", `${-scrollLeft}px`);
    this.gutter.replaceChildren(...numbers);
    this.paint.replaceChildren(...rows);
  }

  drawLine(index, remarks, severity) {
    const line = this.lines[index];
    const row = el(`div.line.${severity}`);
    row.classList.toggle("marked", this.marked[0] <= index && index <= this.marked[1]);
    const code = row.appendChild(el("code"));
    if (line.length > LONGEST_COLOURED_LINE) {
      code.textContent = line;
      return row;
    }
    for (const { text, kind, start } of tokensOf(line, this.language)) {
      const span = code.appendChild(el("span", { class: kind }, text));
      if (kind === "bracket" && this.brackets.includes(this.starts[index] + start)) {
        span.classList.add(this.brackets.length === 2 ? "matched" : "unmatched");
      }
      if (remarks.some(({ column }) => start < column && column <= start + text.length)) span.classList.add("at-fault");
    }
    return row;
  }
}
