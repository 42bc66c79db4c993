import { tempRepo } from "../../support/repo.ts";

export const HEADER = `import test from "node:test";
import assert from "node:assert/strict";
import { fine, loanDays } from "../src/loans.js";
`;
export const spec = (...criteria) =>
  `# Library\n\n## Acceptance Criteria\n\n${criteria.map((each) => `- ${each}\n`).join("")}`;
export const testFile = (...tests) =>
  HEADER + tests.map(([title, body]) => `test("${title}", (t) => {\n  ${body}\n});\n`).join("");
export const source = ({ days = "member ? 28 : 14", fine = "0" } = {}) =>
  `export function loanDays(member) {\n  return ${days};\n}\n\nexport function fine(daysLate) {\n  return ${fine};\n}\n`;

export const MEMBERS = "AC-1: A member keeps a book for 28 days.";
export const FINES = "AC-2: Each late day costs 20 cents.";
export const MEMBER_TEST = ["spec.md#ac-1 members", "assert.equal(loanDays(true), 28);"];
export const GUEST_TEST = ["guests", "assert.equal(loanDays(false), 14);"];
export const FINE_TEST = ["spec.md#ac-2 fines", "assert.equal(fine(3), 60);"];
export const SETTINGS = {
  version: 1,
  reuse: true,
  doc: { include: ["spec.md"] },
  tests: { runner: "node", run: "npm test" },
};

/** A lending library on a new branch. AC-1 has a test, and AC-2 is open. */
export function library(files = {}) {
  const repo = tempRepo({
    "package.json": { type: "module", scripts: { test: "node --test" } },
    "verdict.yaml": SETTINGS,
    "spec.md": spec(MEMBERS, FINES),
    "src/loans.js": source(),
    "test/loans.test.js": testFile(MEMBER_TEST, GUEST_TEST),
    ...files,
  });
  repo.git("switch", "--quiet", "--create", "work");
  return repo;
}

/** The exit code, and the kinds of what `done` asks for. */
export async function ask(repo, ...args) {
  const { code, json, stderr } = await repo.verdict("done", "--json", ...args);
  if (!json.next) throw new Error(stderr);
  return { code, asks: [...json.next.map((step) => step.do), ...json.review.map(({ what }) => what)], answer: json };
}
