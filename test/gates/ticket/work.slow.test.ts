import { describe, expect, it } from "vitest";
import { readSteps } from "../../../src/gates/ticket/vault/steps.ts";
import { tempRepo } from "../../support/repo.ts";
import { COMBINED, finding, found, ID, judgedRepo, TICKET, ticketRepo, ticketText } from "../../support/ticket.ts";

const verify = (repo, ...flags) => repo.verdict("verify", "ticket", ID, ...flags);
const check = async (repo) => (await repo.verdict("check", "ticket", ID)).code;

describe("with no judge, a ticket", () => {
  it("needs its produced files, committed", async () => {
    const produced_files = ["./src/slug.js (new)", "test/", "docs/*.md", "old.js (deleted)"];
    const repo = ticketRepo({ files: { [TICKET]: ticketText({ produced_files }) } });
    const { code, stdout } = await verify(repo.write({ "test/slug.js": "tests\n" }));
    expect(code).toBe(1);
    expect(stdout).toMatch(/test is among.*not committed.*docs\/\*.md is among.*does not exist.*status: escalate/s);
    repo.commit("Add the rest", { "docs/slug.md": "Words.\n" });
    expect((await verify(repo)).stdout).toMatch(/no reviewer has read the code.*status: done/s);
  });

  it.each([[[]], [["src/slug.js"]]])("needs work, with produced_files %j", async (produced_files) => {
    const repo = tempRepo({ "src/slug.js": "slug" });
    repo.commit("File the ticket", { [TICKET]: ticketText({ produced_files }) });
    expect(await verify(repo)).toMatchObject({ code: 1, stdout: expect.stringContaining("was worked on") });
    repo.commit(produced_files.length > 0 ? "Improve slugs" : ID, { "src/slug.js": "a better slug" });
    expect((await verify(repo)).code).toBe(0);
  });

  it("has its steps run", async () => {
    const body = "Run: `test -f built`\nExpected: FAIL\n\nRun: `test -f built | tail`\nExpected: PASS\n";
    const repo = ticketRepo({ files: { [TICKET]: ticketText({}, body) } });
    expect(await verify(repo)).toMatchObject({ code: 1, stdout: expect.stringContaining("step of the ticket") });
    repo.commit("Build", { built: "" });
    expect(await verify(repo)).toMatchObject({ code: 0, stdout: expect.stringContaining("was not run") });
  });
});

describe("a step", () => {
  const exits = (code) => [{ kind: "exit", codes: [code] }];
  it.each([
    ["Run: false\nExpected: PASS", "false", exits(0)],
    ["Run: false / Expected: PASS", "false", exits(0)],
    ["- **Run:** `npm test` in the root\n- **Expected:** All 4 tests pass, 0 failures", "npm test", exits(0)],
    ["Run:\n\n```sh\n# build\nmake\n```\n\nExpected: succeeds", "# build\nmake", exits(0)],
    ["Run: `node cli.js --bad`\nExpected: exit 2", "node cli.js --bad", exits(2)],
    ["Run: `grep TODO a.js`\nExpected: no matches", "grep TODO a.js", [{ kind: "lines", min: 0, max: 0 }]],
    ["Run: `node cli.js`\nExpected: `ok 3`", "node cli.js", [{ kind: "text", text: "ok 3", only: false }]],
    ["Run: `npm test`\nExpected: FAIL, as the tests do not pass yet", "npm test", undefined],
    ["Run: `go vet ./...`\nExpected: Clean. Old code is not affected.", "go vet ./...", exits(0)],
    ["Run: `grep -c x a`\nExpected: ≥2 (both parts).", "grep -c x a", [{ kind: "number", min: 2, max: Infinity }]],
    ["Run: `npm start`\nExpected: the page shows", "npm start", undefined],
    ["Run: `node <file>`\nExpected: PASS", "node <file>", undefined],
  ])("is read from %j", (text, command, expectations) => {
    expect(readSteps(text).map((step) => [step.command, step.check?.expectations])).toEqual([[command, expectations]]);
  });

  it.each([
    "Run: Read `a.md` and confirm\nExpected: OK",
    "Run: `git push`",
    "Run: `git push`\n## Next\nExpected: PASS",
    "<!-- Run: a\nExpected: PASS -->",
  ])("is not read from %j", (text) => expect(readSteps(text)).toEqual([]));
});

it("a question for the operator blocks the ticket until a person decides", async () => {
  const { repo, judge } = judgedRepo({ "craft-review": found(finding(85, { impact: "interface" })) });
  const attest = (flag) => repo.verdict("attest", "ticket", ID, flag, "--yes");
  expect(await verify(repo)).toMatchObject({ code: 3, stdout: expect.stringMatching(/status: escalate\.\n$/) });
  expect(repo.read(COMBINED)).toMatch(/Status:\*\* approved_with_notes.*Not done until you decide/s);
  expect(await check(repo)).toBe(1);

  await attest("--reject");
  expect([(await verify(repo)).code, repo.read(COMBINED)]).toEqual([1, expect.stringContaining("Rejected by")]);
  expect((await attest("--approve")).stdout).toMatch(/status: done\.\n$/);
  expect([(await verify(repo)).code, await check(repo)]).toEqual([0, 0]);

  judge.says({ "craft-review": found(finding(86, { impact: "scope", location: "src/slug.js:2" })) });
  expect((await verify(repo)).code).toBe(3);
  expect((await repo.verdict("rebuild", "--check")).code).toBe(0);
});

it("a question for the operator blocks a review too", async () => {
  const { repo } = judgedRepo({ "craft-review": found(finding(85, { impact: "interface" })) });
  expect((await repo.verdict("review", "HEAD~1..HEAD")).code).toBe(3);
  expect((await repo.verdict("attest", "review", "HEAD~1..HEAD", "--approve", "--yes")).code).toBe(0);
  expect((await repo.verdict("check", "review", "HEAD~1..HEAD")).code).toBe(0);
});
