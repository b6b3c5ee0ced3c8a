// Sorting and filtering the class.
import { all, one } from "./server.js";

export function setUpTable(table) {
  const [body, rows, headings] = [table.tBodies[0], [...table.tBodies[0].rows], all("thead th", table)];
  const collator = new Intl.Collator(undefined, { numeric: true });

  function filter() {
    const [words, status] = [one("#search").value.toLowerCase().trim(), one("#status").value];
    for (const row of rows) {
      const isFound = row.cells[0].textContent.toLowerCase().includes(words);
      row.hidden = !isFound || (status !== "" && row.dataset.status !== status);
    }
    one("#listed").textContent = rows.filter((row) => !row.hidden).length;
  }

  function sort(heading) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const mark = (text) => (Number.isNaN(parseFloat(text)) ? -1 : parseFloat(text));
    const compare = heading.matches(".number") ? (a, b) => mark(a) - mark(b) : collator.compare;
    const keyed = rows.map((row) => [row.cells[heading.cellIndex].textContent, row]);
    body.replaceChildren(...keyed.sort(([a], [b]) => sign * compare(a, b)).map(([, row]) => row));
  }

  for (const heading of headings) heading.onclick = () => sort(heading);
  one("#search").oninput = one("#status").onchange = filter;
  one("#search").onkeydown = (event) => event.key === "Enter" && one("tr:not([hidden]) a", body)?.click();
  body.onclick = ({ target }) => {
    const cell = target.closest("td");
    if (!cell) return;
    const [part, student] = [headings[cell.cellIndex].dataset.part, cell.parentElement.dataset.student];
    location.assign(part ? `part/${part}/${student}` : `student/${student}`);
  };
  filter();
}
