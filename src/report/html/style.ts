export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b1f27; --soft: #59616e; --line: #dde1e7; --focus: #1f5fd6;
  --green: #17703a; --green-tint: #dff3e5; --red: #bb2430; --red-tint: #fde5e6; --amber: #855400; --amber-tint: #fcefcf;
  --grey: #535b68; --grey-tint: #e9ecf0; --violet: #7434b8; --violet-tint: #f0e5fc; }
@media (prefers-color-scheme: dark) {
  :root { --page: #101318; --card: #191d24; --ink: #e7eaf0; --soft: #a0a8b6; --line: #2d333e; --focus: #7fb0ff;
    --green: #62d18a; --green-tint: #163323; --red: #ff8d94; --red-tint: #431d22; --amber: #efc05c; --amber-tint: #3a2e12;
    --grey: #b0b8c5; --grey-tint: #292f39; --violet: #cfa6fb; --violet-tint: #33224a; }
}
.pass { --tone: var(--green); --tint: var(--green-tint); }
.fail, .error { --tone: var(--red); --tint: var(--red-tint); }
.blocked, .stale, .incomplete { --tone: var(--amber); --tint: var(--amber-tint); }
.never, .unmapped, .deferred { --tone: var(--grey); --tint: var(--grey-tint); }
.damaged { --tone: var(--violet); --tint: var(--violet-tint); }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
:focus-visible { outline: 2px solid var(--focus); outline-offset: 2px; }
body { margin: 0 auto; max-width: 1120px; padding: 28px 20px; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif; }
code, pre, .reference { font: 12.5px/1.5 ui-monospace, "DejaVu Sans Mono", monospace; overflow-wrap: anywhere; }
button, input, select { font: inherit; color: inherit; }
button, summary { cursor: pointer; }
h1 { margin: 2px 0 16px; font-size: 25px; letter-spacing: -.01em; }
section > h2 { margin: 24px 0 8px; font-size: 12px; letter-spacing: .06em; text-transform: uppercase; color: var(--soft); }
.origin, .aside, .gate, .text, .by, footer, thead, dt, #shown, #abridged { margin: 0; color: var(--soft); }
#abridged { margin-top: 14px; }
.tiles, .filters, .legend { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; }
.tile { padding: 7px 14px; border: 2px solid transparent; border-radius: 9px; background: var(--tint); color: var(--tone); }
.tile b { margin-right: 2px; font-size: 19px; }
.tile[aria-pressed=true] { border-color: var(--tone); }
.filters { margin-top: 12px; }
input, select, dialog form button { padding: 7px 10px; border: 1px solid var(--line); border-radius: 7px; background: var(--card); }
input { flex: 1 1 240px; }
.subject { margin-bottom: 8px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
summary { display: flex; flex-wrap: wrap; gap: 4px 10px; align-items: center; padding: 10px 14px; border-radius: 10px; list-style: none; }
summary::before { content: ""; width: 6px; height: 6px; border: solid var(--soft); border-width: 0 2px 2px 0; transform: rotate(-45deg); }
[open] > summary::before { transform: rotate(45deg); }
.name { flex: 1 1 auto; font-weight: 600; overflow-wrap: anywhere; }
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
th code { font-weight: 600; }
.text, .why, .broke, .by { display: block; }
.broke { color: var(--red); font-weight: 600; }
td button, .legend i { display: inline-block; width: 24px; height: 24px; padding: 0; border: 0; border-radius: 5px; background: var(--tint); color: var(--tone); font: 700 13px/24px system-ui, sans-serif; text-align: center; }
td button.holds { background: var(--tone); color: var(--card); }
td button:hover { box-shadow: 0 0 0 2px var(--tone); }
.subject:is([data-state=stale], [data-state=damaged]) td .pass { --tone: var(--grey); --tint: var(--grey-tint); }
footer { margin-top: 24px; font-size: 12px; }
.legend { gap: 14px; }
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
`;
