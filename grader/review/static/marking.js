// The forms that take a mark and a comment.
import { all, ask, fields, leave, notify, one, send } from "./server.js";

// Keep in step with _ADJUSTMENT in comments.py.
const ADJUSTMENT = /\(([-+\u2212]\d+(?:[.,]\d+)?)\)$/;
const number = (text) => Number(text.replace(",", ".").replace("\u2212", "-"));
const tidy = (value) => String(Number(value.toFixed(6)));
const linesOf = (text) => text.split("\n").map((line) => line.trim());
const adjustments = (text) => linesOf(text).flatMap((line) => line.match(ADJUSTMENT)?.[1] ?? []).map(number);
const sum = (values) => values.reduce((total, value) => total + value, 0);

export class Marking {
  constructor(form) {
    this.form = form;
    this.mark = form.elements.mark;
    this.comment = form.elements.comment;
    this.isGroup = form.classList.contains("group");
    // From the page itself, since a quick marker may have typed already.
    this.saved = { mark: this.mark.defaultValue, comment: this.comment.defaultValue };
    this.markChanged();
    this.mark.addEventListener("input", () => this.markChanged());
    this.comment.addEventListener("input", () => this.commentChanged());
    this.comment.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.focus();
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        form.requestSubmit();
      }
    });
    form.addEventListener("submit", () => this.submit());
    form.addEventListener("insist", (event) => this.save(event.detail.withdraw));
    one(".withdraw", form)?.addEventListener("click", () => this.save(true));
    for (const button of all(".reusable button")) button.onclick = () => this.reuse(button.dataset);
    if (this.isGroup) one(".members").addEventListener("change", (event) => this.tick(event.target));
  }

  get isDirty() {
    return this.mark.value !== this.saved.mark || this.comment.value !== this.saved.comment;
  }

  accept() {
    this.saved = { mark: this.mark.value, comment: this.comment.value };
    this.markChanged();
  }

  focus() {
    this.mark.focus({ preventScroll: true });
    this.mark.select();
  }

  give(mark) {
    this.mark.value = mark;
    this.markChanged();
    this.focus();
  }

  // `base` is the mark before the comment's adjustments, so that taking one out gives it back.
  markChanged() {
    const given = this.mark.value.trim() ? number(this.mark.value) : NaN;
    this.adjusted = sum(adjustments(this.comment.value));
    this.base = given - this.adjusted;
    this.show();
  }

  commentChanged() {
    const { most, least = 0, undecided = most } = this.form.dataset;
    const changes = adjustments(this.comment.value);
    if (sum(changes) !== this.adjusted) {
      this.adjusted = sum(changes);
      // With no mark typed, deductions start from all that is still open, and awards from none of it.
      const start = Number(least) + (changes[0] < 0 ? Number(undecided) : 0);
      const base = Number.isNaN(this.base) ? start : this.base;
      const isBlank = Number.isNaN(this.base) && !changes.length;
      this.mark.value = isBlank ? "" : tidy(Math.min(Math.max(base + this.adjusted, 0), most));
    }
    this.show();
  }

  reuse({ text, mark }) {
    const lines = linesOf(this.comment.value).filter(Boolean);
    if (mark) {
      // Another ready-made comment gives way, but what the marker typed stays.
      const ready = all(".reusable button").flatMap((button) => linesOf(button.dataset.text));
      this.comment.value = [...lines.filter((line) => !ready.includes(line)), text].join("\n");
      return this.give(mark);
    }
    const toggled = lines.includes(text) ? lines.filter((line) => line !== text) : [...lines, text];
    this.comment.value = toggled.join("\n");
    this.commentChanged();
    this.focus();
  }

  tick(box) {
    if (box.id === "all") for (const own of all("[name=tickets]:enabled")) own.checked = box.checked;
    this.show();
  }

  show() {
    for (const button of all(".reusable button")) {
      const { text, mark } = button.dataset;
      button.ariaPressed = this.comment.value.includes(text) && (!mark || mark === this.mark.value);
    }
    if (!this.isGroup) return;
    const given = this.mark.value.trim() ? number(this.mark.value) : NaN;
    one("#ticked").textContent = all("[name=tickets]:checked").length;
    for (const row of all("[data-rest]")) {
      const changes = one("input", row).checked && !Number.isNaN(given);
      one(".becomes", row).textContent = changes ? ` → ${tidy(given + Number(row.dataset.rest))}` : "";
    }
  }

  submit() {
    const { next, automatic, flagged } = this.form.dataset;
    if (this.form.ariaBusy) return;
    if (!this.isDirty && !this.isGroup && flagged === undefined) {
      return next ? leave(next, "") : notify("Nothing was changed.");
    }
    // A comment on a mark of the grader's keeps that mark.
    if (!this.mark.value.trim() && this.comment.value.trim() && automatic) this.give(automatic);
    this.save(false);
  }

  async save(withdraw) {
    const tickets = all("[name=tickets]:checked").map((box) => box.value);
    const sent = fields(this.form);
    const answer = await send(this.form, { ...sent, tickets, withdraw });
    if (!answer) return;
    if (withdraw) this.mark.value = this.comment.value = "";
    if (withdraw || this.form.dataset.next) this.accept();
    else this.saved = { mark: sent.mark, comment: sent.comment };
    if (this.form.dataset.next) return leave(withdraw ? "" : this.form.dataset.next, answer.message);
    this.form.elements.seen.value = answer.seen;
    delete this.form.dataset.flagged;
    this.form.ariaBusy = null;
    await this.refresh().finally(() => notify(answer.message));
  }

  // Brings the totals up to date without a reload, which would lose other parts' drafts.
  async refresh() {
    const fresh = new DOMParser().parseFromString(await ask(location.href), "text/html");
    const part = CSS.escape(this.form.dataset.part);
    const own = `[data-part="${part}"]`;
    for (const selector of ["#standing", "#waiting", "#history", `#mark-${part}`, `${own} .state`]) {
      one(selector).replaceWith(one(selector, fresh));
    }
    one(".withdraw", this.form).hidden = one(`${own} .withdraw`, fresh).hidden;
    one(".box", this.form)?.remove();
  }
}
