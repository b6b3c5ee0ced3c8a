// The student's files: tabs, places in the code, figures, and tools.
import { all, ask, fields, one } from "./server.js";

const PLACE = /(\S+\.(?:py|ipynb)), (?:cell (\d+), )?line (\d+)/;
export const openPanel = () => one("[role=tabpanel]:not([hidden])");

// Only the server's own escaped templates come through here.
async function fill(element, address, body) {
  try {
    element.innerHTML = await ask(address, body);
  } catch (error) {
    element.replaceChildren(Object.assign(document.createElement("p"), { className: "problem" }));
    element.firstChild.textContent = error.message;
  }
}

async function open(name) {
  const [tabs, panels] = [all("[role=tab]"), all("[role=tabpanel]")];
  const panel = panels[tabs.findIndex((tab) => tab === name || tab.textContent === name)];
  if (!panel) return null;
  panels.forEach((other, index) => {
    other.hidden = other !== panel;
    tabs[index].ariaSelected = other === panel;
  });
  if (panel.dataset.source && !panel.childElementCount) {
    await fill(panel, panel.dataset.source);
    runWhatIsReady(panel);
  }
  return panel;
}

function goTo(panel, line) {
  if (!line) return;
  one(".here")?.classList.remove("here");
  line.classList.add("here");
  panel.scrollTop += line.getBoundingClientRect().top - panel.getBoundingClientRect().top - 44;
}

// Of two definitions, the later is the one that was marked.
const definition = (panel, name) => all("[data-defines]", panel).findLast((line) => line.dataset.defines === name);

export async function runTool(form) {
  if (form.ariaBusy) return;
  const [passage, body] = [form.closest(".passage"), fields(form)];
  const answer = all(".answer", passage).find((own) => own.dataset.tool === body.tool);
  form.ariaBusy = "true";
  answer.textContent = "Running…";
  await fill(answer, form.getAttribute("action"), body);
  form.ariaBusy = null;
  const listing = form.closest(".listing");
  for (const figure of all("[data-for-cell]", answer)) {
    one(`[data-cell="${figure.dataset.forCell}"]`, listing)?.append(figure);
    form.hidden = true;
  }
  const textOf = (row) => [...row.cells].map((cell) => cell.textContent.toLowerCase()).join("\t");
  const theirs = new Set(all(".theirs tr", passage).map(textOf));
  for (const row of theirs.size ? all("tr", answer).slice(1) : []) {
    if (!theirs.has(textOf(row))) Object.assign(row, { className: "differs", title: "Not so in the report" });
  }
}

// One at a time, so that a marker who moves on leaves no queue behind in the sandbox.
async function runWhatIsReady(panel) {
  for (const form of all("form[data-at-once]", panel)) await runTool(form);
}

export function setUpWork() {
  for (const tab of all("[role=tab]")) tab.onclick = () => open(tab);
  for (const heading of all("aside h3[data-file]")) {
    heading.onclick = async () => {
      const panel = await open(heading.dataset.file);
      if (panel) goTo(panel, definition(panel, heading.dataset.name));
    };
  }
  for (const text of all("aside pre, aside li")) {
    const [, file, cell = 0, line] = text.textContent.match(PLACE) ?? [];
    if (!file) continue;
    text.classList.add("place");
    text.onclick = async () => {
      const panel = await open(file);
      if (panel) goTo(panel, one(`[data-cell="${cell}"] li:nth-child(${line})`, panel));
    };
  }
  goTo(openPanel(), definition(openPanel(), one("#work").dataset.focus));
  runWhatIsReady(openPanel());
}
