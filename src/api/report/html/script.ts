/** The page's behaviour. It only ever sets `textContent`, so text from the ledger cannot become markup. */
export const SCRIPT = `
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const make = (tag, text, className = "") => Object.assign(document.createElement(tag), { textContent: text, className });
const subjects = all(".subject");
const dialog = document.querySelector("dialog");
let details;

const MOST_UNFOLDED_ROWS = 150;
const index = subjects.map((subject) => {
  const name = subject.querySelector(".name").textContent.toLowerCase();
  const rows = all("tr[data-id]", subject).map((row) =>
    ({ row, text: [name, row.dataset.id, row.cells[0].textContent].join(" ").toLowerCase() }));
  return { subject, name, rows, wasUnfolded: subject.open };
});

// Every word must occur, in the criterion or in the name of its spec.
function filter() {
  const categories = all(".tile[aria-pressed=true]").map((tile) => tile.dataset.category);
  const [search, gate, by] = ["search", "gate", "by"].map((id) => byId(id).value.trim().toLowerCase());
  const hasWords = (text) => search.split(" ").every((word) => text.includes(word));
  const isWanted = ({ row: { dataset }, text }) =>
    (!by || dataset.by === by) && (!categories.length || categories.includes(dataset.category)) && hasWords(text);
  const isFiltered = Boolean(search || by || categories.length);
  let [criteria, specs] = [0, 0];
  for (const { subject, name, rows, wasUnfolded } of index) {
    for (const each of rows) each.row.hidden = !isWanted(each);
    if (isFiltered) subject.classList.remove("peek");
    const count = rows.filter(({ row }) => !row.hidden).length;
    const matches = count > 0 || (!by && !categories.length && hasWords(name));
    subject.hidden = !matches || Boolean(gate && subject.dataset.gate !== gate);
    if (subject.hidden) continue;
    subject.open = isFiltered ? criteria < MOST_UNFOLDED_ROWS : wasUnfolded;
    criteria += count;
    specs++;
  }
  for (const section of all("section:not(#done)")) section.hidden = !section.querySelector(".subject:not([hidden])");
  for (const section of all("#done")) section.hidden = isFiltered || Boolean(gate);
  const found = criteria + (criteria === 1 ? " criterion in " : " criteria in ") + specs + (specs === 1 ? " spec" : " specs");
  byId("shown").textContent = isFiltered || gate ? found : "";
}

function showPanel(button) {
  details ??= JSON.parse(byId("details").textContent);
  const { state, facts, evidence } = details.panels[button.dataset.panel];
  const [cell, row, subject] = ["td", "tr", ".subject"].map((selector) => button.closest(selector));
  const run = subject.querySelector(".runs").cells[cell.cellIndex].dataset.run;
  const title = row.dataset.id ?? subject.querySelector(".name").textContent;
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
  } else if (target.matches(".more")) target.closest(".subject").classList.remove("peek");
  else if (target.matches("[data-panel]")) showPanel(target);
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
