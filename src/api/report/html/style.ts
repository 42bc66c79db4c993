export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b1f27; --soft: #59616e; --line: #dde1e7; --focus: #1f5fd6;
  --green: #17703a; --green-tint: #dff3e5; --red: #bb2430; --red-tint: #fde5e6; --amber: #855400; --amber-tint: #fcefcf;
  --grey: #535b68; --grey-tint: #e9ecf0; --violet: #7434b8; --violet-tint: #f0e5fc;
  --blue: #1d5fa8; --blue-tint: #e0edfb; }
@media (prefers-color-scheme: dark) {
  :root { --page: #101318; --card: #191d24; --ink: #e7eaf0; --soft: #a0a8b6; --line: #2d333e; --focus: #7fb0ff;
    --green: #62d18a; --green-tint: #163323; --red: #ff8d94; --red-tint: #431d22; --amber: #efc05c; --amber-tint: #3a2e12;
    --grey: #b0b8c5; --grey-tint: #292f39; --violet: #cfa6fb; --violet-tint: #33224a;
    --blue: #85bbf7; --blue-tint: #172c45; }
}
.pass, .proven { --tone: var(--green); --tint: var(--green-tint); }
.unproven { --tone: var(--blue); --tint: var(--blue-tint); }
.fail, .error, .failing { --tone: var(--red); --tint: var(--red-tint); }
.blocked, .stale, .incomplete, .unverified { --tone: var(--amber); --tint: var(--amber-tint); }
.never, .unmapped, .deferred, .open { --tone: var(--grey); --tint: var(--grey-tint); }
.damaged, .waived { --tone: var(--violet); --tint: var(--violet-tint); }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
:focus-visible { outline: 2px solid var(--focus); outline-offset: 2px; }
body { margin: 0 auto; max-width: 1120px; padding: 28px 20px; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif; }
code, pre, .reference { font: 12.5px/1.5 ui-monospace, "DejaVu Sans Mono", monospace; overflow-wrap: anywhere; }
button, input, select { font: inherit; color: inherit; }
button, summary { cursor: pointer; }
h1 { margin: 2px 0 16px; font-size: 25px; letter-spacing: -.01em; }
section > h2 { margin: 24px 0 8px; font-size: 12px; letter-spacing: .06em; text-transform: uppercase; color: var(--soft); }
.origin, .aside, .gate, th code, .by, figcaption, .axis, footer, thead, dt, #shown, #abridged { margin: 0; color: var(--soft); }
#abridged { margin-top: 14px; }
.tiles, .filters, .legend { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; }
.tile { padding: 7px 14px; border: 2px solid transparent; border-radius: 9px; background: var(--tint); color: var(--tone); }
.tile b { margin-right: 2px; font-size: 19px; }
.tile[aria-pressed=true] { border-color: var(--tone); }
.tile:disabled { --tone: var(--soft); --tint: var(--grey-tint); cursor: default; }
.filters { margin-top: 16px; }
#shown:not(:empty) { margin-top: 8px; }
#untested { margin: -8px 0 14px; font-weight: 600; }
#warning { margin: -8px 0 14px; color: var(--red); font-weight: 600; }
rect { fill: var(--tone); }
rect.open { fill: var(--line); }
.bar { flex: none; width: 150px; height: 8px; border-radius: 4px; }
header > .bar { display: block; width: 100%; height: 14px; margin-bottom: 12px; }
figure { margin: 16px 0 0; padding: 10px 14px 12px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
figcaption, .axis { font-size: 12px; }
.plot { display: flex; gap: 8px; height: 84px; margin-top: 8px; }
.axis { display: flex; flex-direction: column; justify-content: space-between; line-height: 1; text-align: right; }
.plot svg { flex: 1; min-width: 0; height: 100%; border-bottom: 1px solid var(--line); }
.plot g:hover { opacity: .75; }
input, select, dialog form button { padding: 7px 10px; border: 1px solid var(--line); border-radius: 7px; background: var(--card); }
input { flex: 1 1 240px; }
.subject, .card { margin-bottom: 6px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
summary { display: flex; gap: 4px 10px; align-items: center; padding: 8px 14px; border-radius: 10px; list-style: none; }
summary::before { content: ""; flex: none; width: 6px; height: 6px; border: solid var(--soft); border-width: 0 2px 2px 0; transform: rotate(-45deg); }
[open] > summary::before { transform: rotate(45deg); }
.title { flex: 1 1 0; overflow-wrap: anywhere; }
.name { margin-right: 4px; font-weight: 600; }
.gate { font-weight: 400; }
.aside, .by, .broke, thead { font-size: 12px; }
.badge { padding: 1px 9px; border-radius: 10px; background: var(--tint); color: var(--tone); font-size: 12px; font-weight: 600; white-space: nowrap; }
.note { margin: 0 14px 10px 30px; overflow-wrap: anywhere; }
.note code { padding: 1px 5px; border-radius: 4px; background: var(--grey-tint); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 7px 2px; border-top: 1px solid var(--line); font-weight: 400; text-align: left; vertical-align: top; }
tr > :first-child { width: 100%; min-width: 240px; padding: 7px 16px 7px 30px; overflow-wrap: anywhere; }
tr > :nth-child(2) { min-width: 112px; }
tr > :last-child { padding-right: 14px; }
thead th:last-child { white-space: nowrap; text-align: right; }
td:nth-child(n+3) { text-align: right; }
.text, .context, .why, .broke, .by { display: block; }
.text { white-space: pre-line; }
.context { font-size: 13px; color: var(--soft); }
.peek tr[data-id]:not([data-category=failing]), .subject:not(.peek) .more { display: none; }
.more { width: 100%; padding: 7px 30px; border: 0; border-top: 1px solid var(--line); background: none; color: var(--focus); text-align: left; }
.why { margin-top: 2px; padding-left: 8px; border-left: 2px solid var(--line); font-size: 13px; }
.when { white-space: nowrap; }
.broke { color: var(--red); font-weight: 600; }
td button, .legend i { display: inline-block; width: 24px; height: 24px; padding: 0; border: 0; border-radius: 5px; background: var(--tint); color: var(--tone); font: 700 13px/24px system-ui, sans-serif; text-align: center; }
td button.holds { background: var(--tone); color: var(--card); }
td button:hover { box-shadow: 0 0 0 2px var(--tone); }
.subject:is([data-state=stale], [data-state=damaged]) td .pass { --tone: var(--grey); --tint: var(--grey-tint); }
footer { margin-top: 24px; font-size: 12px; }
.legend { gap: 14px; }
footer dl { grid-template-columns: max-content 1fr; gap: 4px 10px; }
dialog { width: min(900px, 94vw); padding: 18px 22px; border: 1px solid var(--line); border-radius: 12px; background: var(--card); color: inherit; }
dialog::backdrop { background: #0009; }
dialog form { display: flex; gap: 12px; justify-content: space-between; align-items: start; }
dialog h2 { margin: 4px 0; font-size: 16px; overflow-wrap: anywhere; }
dialog h2 .badge { margin-right: 10px; }
dialog h3 { margin: 14px 0 4px; font-size: 13px; overflow-wrap: anywhere; }
dl { display: grid; grid-template-columns: fit-content(25%) 1fr; gap: 6px 18px; }
dd { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
pre { max-height: 50vh; margin: 0; padding: 10px 12px; overflow: auto; border-radius: 7px; background: var(--page); white-space: pre-wrap; }
.reference { margin: 4px 0; }
img { max-width: 100%; }
@media (max-width: 640px) {
  body { padding: 18px 12px; }
  h1 { font-size: 21px; }
  .tile { padding: 5px 10px; }
  select { flex: 1 1 0; min-width: 40%; }
  summary { flex-wrap: wrap; }
  .title { flex-basis: calc(100% - 20px); }
  .aside { flex: 1 1 0; margin-left: 16px; }
  summary .bar { width: 90px; }
  table, tbody { display: block; }
  thead { display: none; }
  tr { display: flex; flex-wrap: wrap; gap: 4px; align-items: center; padding: 8px 14px; border-top: 1px solid var(--line); }
  tr > :nth-child(n) { min-width: 0; padding: 0; border: 0; }
  tr > :nth-child(2) { margin-right: auto; }
  .runs > :first-child { width: auto; }
  .by { display: inline; margin-left: 6px; }
  dialog { padding: 12px; }
  dialog dl { grid-template-columns: 1fr; gap: 2px; }
  dialog dt { margin-top: 6px; }
}
`;
