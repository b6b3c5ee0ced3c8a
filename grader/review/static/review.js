// Starts each page, and handles the keys.
import { Marking } from "./marking.js";
import { all, fields, leave, notify, one, send } from "./server.js";
import { setUpTable } from "./table.js";
import { openPanel, runTool, setUpWork } from "./work.js";

const markings = all("form.marking").map((form) => new Marking(form));
const main = markings.find((marking) => marking.form.dataset.next);

function onKey(event) {
  const { key, target } = event;
  const isTyping = target.matches("textarea, select, input:not([name=mark], [type=checkbox])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const marking = markings.find((own) => own.form.contains(target)) ?? main;
  const panel = openPanel();
  const page = 0.85 * (panel?.clientHeight ?? 0);
  const steps = { ArrowDown: 80, ArrowUp: -80, PageDown: page, PageUp: -page, " ": event.shiftKey ? -page : page };
  const control = all("[data-key]").find((own) => own.dataset.key === key);
  if (main?.form.ariaBusy && key.length === 1) {
    // The page is about to change, and the key was not meant for this student.
  } else if (control?.matches("input")) control.focus();
  else if (control) control.click();
  else if (marking && key === "c") marking.comment.focus();
  else if (marking && key === "f") marking.give(marking.form.dataset.most);
  else if (panel && key in steps && target.matches("body, [name=mark]")) panel.scrollBy(0, steps[key]);
  else if (marking && /^\d$/.test(key) && target !== marking.mark) return marking.focus();
  else if (!(target.matches("[name=mark]") && /^[^\d.,]$/.test(key))) return;
  event.preventDefault();
}

async function choose(form) {
  notify("Working…");
  const answer = await send(form, fields(form));
  notify("");
  if (answer) leave("", answer.message);
}

document.addEventListener("keydown", onKey);
document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.matches(".tool")) runTool(event.target);
  if (event.target.matches(".choice")) choose(event.target);
});
addEventListener("beforeunload", (event) => {
  if (markings.some((marking) => marking.isDirty)) event.preventDefault();
});
// A page brought back from the browser's memory may show old marks, or names that are now hidden.
addEventListener("pageshow", (event) => event.persisted && location.reload());
one("#names").onclick = ({ target }) => {
  const state = target.ariaPressed === "true" ? "shown" : "hidden";
  document.cookie = `grader-names=${state}; path=/; max-age=31536000; samesite=lax`;
  leave("", "");
};

notify(sessionStorage.notice ?? "");
sessionStorage.removeItem("notice");
if (one("#class")) setUpTable(one("#class"));
if (one("#work")) setUpWork();
if (main && !main.isDirty) main.focus();
document.body.dataset.ready = "";
