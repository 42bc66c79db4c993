/** The page's behaviour. It only ever sets `textContent`, so text from the ledger cannot become markup. */
export const SCRIPT = `
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const make = (tag, text, className = "") => Object.assign(document.createElement(tag), { textContent: text, className });
const subjects = all(".subject");
const dialog = document.querySelector("dialog");
let details;

function filter() {
  const states = all(".tile[aria-pressed=true]").map((tile) => tile.dataset.state);
  const [words, gate, by] = ["search", "gate", "by"].map((id) => byId(id).value.trim().toLowerCase());
  const has = (element) => element.textContent.toLowerCase().includes(words);
  for (const subject of subjects) {
    const isNamed = has(subject.querySelector(".name"));
    const rows = all("tr[data-by]", subject);
    for (const row of rows) row.hidden = !((!by || row.dataset.by === by) && (isNamed || has(row.cells[0])));
    const isWanted = (!states.length || states.includes(subject.dataset.state)) && (!gate || subject.dataset.gate === gate);
    subject.hidden = !(isWanted && ((isNamed && !by) || rows.some((row) => !row.hidden)));
  }
  for (const section of all("section")) section.hidden = !section.querySelector(".subject:not([hidden])");
  const shown = subjects.filter((subject) => !subject.hidden);
  if ((words || by) && shown.length <= 12) for (const subject of shown) subject.open = true;
  byId("shown").textContent = shown.length < subjects.length ? shown.length + " of " + subjects.length + " subjects" : "";
}

function showPanel(button) {
  details ??= JSON.parse(byId("details").textContent);
  const { state, facts, evidence } = details.panels[button.dataset.panel];
  const [cell, row, subject] = ["td", "tr", ".subject"].map((selector) => button.closest(selector));
  const run = subject.querySelector(".runs").cells[cell.cellIndex].dataset.run;
  const title = (row.querySelector("code") ?? subject.querySelector(".name")).textContent;
  byId("panel-title").replaceChildren(make("span", state, "badge " + state), title);
  const standing = button.classList.contains("holds") ? "This verdict holds now." : "This is history, not a verdict that holds now.";
  const list = make("dl", "");
  for (const [name, value] of [["Run", run + ". " + standing], ...facts]) list.append(make("dt", name), make("dd", value));
  byId("panel").replaceChildren(list, ...evidence.flatMap(evidenceParts));
  dialog.showModal();
  dialog.scrollTop = 0;
}

function evidenceParts({ label, file }) {
  if (!file) return [make("p", label, "reference")];
  const { text, image, note } = details.files[file];
  const content = image
    ? Object.assign(new Image(), { src: image, alt: label })
    : Object.assign(make(note ? "p" : "pre", note ?? text), note ? {} : { tabIndex: 0 });
  return [make("h3", label), content];
}

function neighbour(button, key) {
  const row = all("button", button.closest("tr"));
  const { cellIndex } = button.closest("td");
  const column = all("tbody tr:not([hidden])", button.closest("table")).flatMap((line) =>
    line.cells[cellIndex] ? all("button", line.cells[cellIndex]) : []);
  const [across, down] = [row.indexOf(button), column.indexOf(button)];
  const moves = { ArrowLeft: row[across - 1], ArrowRight: row[across + 1], ArrowUp: column[down - 1], ArrowDown: column[down + 1] };
  return { ...moves, Home: row[0], End: row.at(-1) }[key];
}

// Tab stops once in a row, at its newest run; the arrow keys reach the rest.
for (const row of all("tbody tr")) for (const button of all("button", row).slice(0, -1)) button.tabIndex = -1;
for (const id of ["search", "gate", "by"]) byId(id).addEventListener("input", filter);
document.addEventListener("click", ({ target }) => {
  const tile = target.closest(".tile");
  if (tile) {
    tile.setAttribute("aria-pressed", tile.getAttribute("aria-pressed") !== "true");
    filter();
  } else if (target.matches("[data-panel]")) showPanel(target);
});
document.addEventListener("mouseover", ({ target }) => {
  if (target.matches?.("[data-panel]")) target.title = target.getAttribute("aria-label");
});
document.addEventListener("keydown", (event) => {
  if (dialog.open || event.altKey || event.ctrlKey || event.metaKey) return;
  const isSearch = event.key === "/" && !event.target.matches("input");
  const next = isSearch ? byId("search") : event.target.matches("[data-panel]") && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
});
`;
