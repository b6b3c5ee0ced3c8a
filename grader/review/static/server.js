// Talking to the server, and telling the marker what came of it.

export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const one = (selector, within = document) => within.querySelector(selector);

// Resolves only once the server has answered; for a decision, that means it is on disk.
export async function ask(address, body) {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(address, options).catch(() => {
    throw new Error("No answer, so this may not be saved. Is `grader review` still running?");
  });
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const answer = isJson ? await response.json() : await response.text();
  if (response.ok) return answer;
  const text = response.status === 403 ? answer : "The grader failed: see its terminal.";
  throw Object.assign(new Error(answer.message ?? text), { seen: answer.seen });
}

export const fields = (form) => Object.fromEntries(new FormData(form));

// Sends a form once at a time. On a refusal, says why and leaves all that was typed in place.
export async function send(form, body) {
  if (form.ariaBusy) return null;
  const problem = one(".problem", form);
  form.ariaBusy = "true";
  problem.textContent = "";
  try {
    return await ask(form.getAttribute("action"), body);
  } catch (error) {
    form.ariaBusy = null;
    problem.textContent = error.message;
    if (Number.isInteger(error.seen)) {
      const insist = Object.assign(document.createElement("button"), { type: "button" });
      insist.textContent = "Replace it with mine";
      insist.onclick = () => {
        form.elements.seen.value = error.seen;
        form.dispatchEvent(new CustomEvent("insist", { detail: body }));
      };
      problem.append(insist);
    }
    return null;
  }
}

export function notify(message) {
  one("#notice").textContent = message;
}

export function leave(address, message) {
  sessionStorage.notice = message;
  if (address) location.assign(address);
  else location.reload();
}
