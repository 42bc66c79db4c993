import { describe, expect, it } from "vitest";
import { amend, isDirection } from "../../../src/gates/issue/comments.ts";
import { parseCriteria } from "../../../src/gates/issue/parse.ts";
import { toCriterion } from "../../../src/gates/issue/requirements.ts";

const texts = (markdown, unlabelled = "tasks") =>
  parseCriteria(markdown, "DKT-1", unlabelled).criteria.map(({ text }) => text);

describe("criteria in free Markdown", () => {
  it.each([
    ["the template", "**What**: x\n**Acceptance Criteria**:\n- [ ] one\n- [x] two\n**Estimated Size**: small"],
    ["a colon inside the bold", "**acceptance criteria:**\n* one\n* two\n**Specs:** None"],
    ["a qualified label", "**Acceptance Criteria** (all must hold):\n- one\n- two"],
    ["a plain label", "Acceptance criteria:\n1. one\n2. two\nConstraints: none"],
    ["a heading", "# T\n- no\n## Acceptance Criteria\n\n- one\n\n- two\n\n## Design\n- no"],
    ["subheadings", "## Acceptance Criteria\n### A\n- one\n### B\n- two\n## Notes\n- no"],
    ["an indented list", "**Acceptance Criteria**:\n\n    - one\n    - two"],
    ["a criterion on the label's line", "**Acceptance Criteria**: one\n- two"],
    ["a table", "**Acceptance Criteria**:\n\n| # | Text |\n|---|---|\n| AC1 | one |\n| AC2 | two |"],
    ["a list that goes on under another label", "**Acceptance Criteria**:\n- one\n**Docs**:\n- [ ] two"],
    ["a decoy in a fence", "```\n**Acceptance Criteria**:\n- no\n```\n**Acceptance Criteria**:\n- one\n- two"],
    ["nested tasks", "**Acceptance Criteria**:\n- [ ] one\n  - [ ] two"],
    ["a lead-in", "**Acceptance Criteria**:\nAll of these:\n- one\n- two"],
    ["tasks with no label", "Do it.\n- no\n- [ ] one\n- [ ] two"],
    ["a note in the list", "**Acceptance Criteria**:\n- one\nNote: this is hard\n- two\n**Notes**:\n- no"],
    ["headings under the label", "**Acceptance Criteria**:\n### A\n- one\n### B\n- two\n**Specs**: None"],
    ["a label with an emoji", "**✅ Acceptance Criteria**\n- one\n- two"],
    ["pasted bullets", "**Acceptance Criteria**:\n• one\n• two"],
    ["one pasted bullet", "**Acceptance Criteria**:\n- one\n• two"],
    ["Done when", "Do it.\n## Done when\n- one\n- two"],
    ["Done when, after the tasks that were numbered first", "## Done when\n| A |\n|--|\n| two |\n## Tasks\n- [ ] one"],
    ["a translated label", "**Akzeptanzkriterien:**\n- one\n- two"],
    ["lettered points", "**Acceptance**:\n(a) one\n(b) two"],
    ["prose after a rule", "**Acceptance Criteria**:\n- one\n\n---\n\ntwo"],
  ])("reads %s", (_, markdown) => expect(texts(markdown)).toEqual(["one", "two"]));

  it("keeps wrapped lines, nested points and fences with their criterion", () => {
    expect(texts("**Acceptance Criteria**:\n- a\n  b\n  - c\n- Run:\n  ```sh\n  make\n  ```")).toEqual([
      "a b\n- c",
      "Run:\n```sh\nmake\n```",
    ]);
    expect(texts("**Acceptance Criteria**:\n- When empty:\n  - [ ] a\n  - [ ] b")).toEqual([
      "When empty: a",
      "When empty: b",
    ]);
  });

  it("reads numbered lines, in bold or not", () => {
    expect(texts("**Acceptance Criteria**:\nAC1: a\n**AC2**: b\n**Why**: c")).toEqual(["AC1: a", "**AC2**: b"]);
  });

  it("keeps a criterion that is written as a labelled line, and a fence with its lead-in", () => {
    expect(texts("**Acceptance Criteria**:\n**Speed**: under 1 s\n**Size**: under 1 kB\n**Specs**: None")).toEqual([
      "Speed: under 1 s",
      "Size: under 1 kB",
    ]);
    expect(texts("**Acceptance Criteria**:\n- a\n\nIt prints this:\n\n```\nhello\n```")).toEqual([
      "a",
      "It prints this:\n```\nhello\n```",
    ]);
  });

  it("names what it passes over", () => {
    const markdown =
      "**What**:\n```sh\nmake demo\n```\n**Acceptance Criteria**:\n- a\n**Hints**:\n- b\n**Constraints**:\n- [ ] c";
    expect(parseCriteria(markdown, "DKT-1", "tasks").unread).toEqual(["make demo", "b", "c"]);
  });

  it.each([
    ["**Also**: it must be quick\n**Priority**: high", ["Also: it must be quick"]],
    ["### More\n- b", ["b"]],
  ])("names %j after the criteria", (rest, unread) => {
    expect(parseCriteria(`**Acceptance Criteria**:\n- a\n${rest}`, "DKT-1", "tasks").unread).toEqual(unread);
  });

  it("takes every item of a file of criteria, with its line", () => {
    expect(parseCriteria("---\na: b\n---\n# List\n\n- one\n- two\n", "c.md", "items").criteria).toEqual([
      { text: "one", line: 6 },
      { text: "two", line: 7 },
    ]);
  });

  it("refuses a fence that hides the criteria", () => {
    expect(() => texts("```\nx\n**Acceptance Criteria**:\n- a")).toThrow("DKT-1:1: this code fence never closes");
  });
});

describe("comments", () => {
  const WRITTEN = ["`wc -l < a.js` is at most 40", "`npm test` exits 0"];
  const amendedBy = (body) => amend(WRITTEN, [{ id: 5, body }]);

  it.each([
    ["The size limit is now 60 lines, not 40.", ["`wc -l < a.js` is at most 60", WRITTEN[1]]],
    ["Lowered the limit from 40 to 20", ["`wc -l < a.js` is at most 20", WRITTEN[1]]],
    ["Override: AC2: `make test` exits 0", [WRITTEN[0], "`make test` exits 0"]],
    ["**Acceptance Criteria**:\n- [ ] new", ["new"]],
    ["Revised acceptance criteria:\n- new", ["new"]],
    ["Override:\n**Acceptance Criteria**:\n- new", ["new"]],
    ["**Additional acceptance criteria**:\n- new", [...WRITTEN, "new"]],
    ["**Acceptance Criteria**:\n- [x] `npm test` exits 0", WRITTEN],
    ["New criterion: new", [...WRITTEN, "new"]],
    ["Additional criterion:\n- [ ] new", [...WRITTEN, "new"]],
    ["Should we say the limit is now 60, not 40?", WRITTEN],
    ["We now have 3 tests, not 0.", WRITTEN],
  ])("applies %j", (body, expected) => {
    const { criteria, replaced } = amendedBy(body);
    expect(criteria.map(({ text }) => text)).toEqual(expected);
    expect(replaced).toHaveLength(WRITTEN.filter((text) => !expected.includes(text)).length);
  });

  it.each([
    ["Override: 40 is too generous, halve it", 5],
    ["Make it 20 lines rather than 40.", 5],
    ["AC1 should be at most 20", 5],
    ["Das Limit ist jetzt 20 statt 40", 5],
    ["All tests now pass: `npm test` is green", undefined],
    ["See DKT-40 and the 2 notes there", undefined],
  ])("marks the criterion that %j may change, if any", (body, contestedBy) => {
    const { criteria, unapplied } = amendedBy(body);
    expect(criteria.map((criterion) => criterion.contestedBy)).toEqual([contestedBy, undefined]);
    expect(unapplied).toEqual([{ id: 5, body }]);
  });

  it.each([
    ["Completed: the limit is now 90, not 40", false],
    ["## Verification: DKT-7 — x\n### Acceptance Criteria\n- [x] PASS — a", false],
    ["Round 1\n### Acceptance Criteria\n- [ ] FAIL — a — b", false],
    ["BLOCK: criterion 2 failed", false],
    ["Block the request if it is empty", true],
  ])("takes %j as direction: %s", (body, expected) => expect(isDirection({ id: 1, body })).toBe(expected));
});

it.each([
  ["The article page shows the slug in the address bar", true],
  ["The chart renders correctly on a phone", true],
  ["`npm run build` exits 0 and the banner is visible", true],
  ["Users can see only their own orders", false],
  ["`slug()` never logs passwords in production", false],
  ["The page renders correctly. Observable: `test -f src/slug.js` exits 0", true],
  ["The page renders correctly. Observable: `npm run build` exits 0", true],
  ["The page renders correctly. Observable: `npx playwright test` exits 0", false],
  ["`renderPage()` returns a string", false],
  ["`grep -q 'address bar' help.md` exits 0", false],
  ["The layout matches the mockup", true],
  ["The man page shows the new flag", false],
  ["The command displays its version", false],
])("takes %j as runtime-only: %s", (text, expected) => {
  const { presumedNeed, literal } = toCriterion("DKT-1#ac:1", text);
  expect(presumedNeed === "product" && !literal.settles).toBe(expected);
});

it.each([
  ["Verify with `node a.js`", ["node a.js exits 0"]],
  ["`node a.js` works without errors", ["node a.js exits 0"]],
  ["Running `node a.js` shows that empty titles are rejected", ["node a.js exits 0"]],
  ["Given a title, `node a.js` never exits 1", ["node a.js exits 0"]],
  ["`node a.js` is right. Observable: `test -f a.js` exits 0", ["test -f a.js exits 0", "node a.js exits 0"]],
  ["`node a.js --bad` prints an error about the flag", ["node a.js --bad runs"]],
  ["With no input, `node a.js` explains itself and exits with code 2", ["node a.js runs"]],
  ["Check that `grep -r old src` has no hits left", ["grep -r old src exits 0 or 1"]],
  ["`npm test` exits 0 after `npm run generate`", ["npm test exits 0"]],
  ["The README mentions `npm publish`", []],
  ["The release never runs `git push --force`", []],
  ["After `npm run dev` it answers", []],
  ["Try `node a.js <file>` on `src/a.js` with `slug()`", []],
  ["It sorts. ~~Verify with `node a.js`~~ <!-- `node b.js` -->", []],
])("runs the commands that %j names", (text, expected) => {
  const { commands } = toCriterion("DKT-1#ac:1", text).literal;
  expect(commands.map(({ command, expected: words }) => `${command} ${words}`)).toEqual(expected);
});
