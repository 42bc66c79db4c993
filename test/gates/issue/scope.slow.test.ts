import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { HAS_SLUG, issueRepo, SLUG } from "../../support/issue.ts";
import { TestRepo, tempFolder } from "../../support/repo.ts";

const EMPTY = "Resolved scope produced no verifiable content — nothing to verify.";
/** The best verdict on code that no judge has read. */
const UNREVIEWED = "ACCEPT WITH CAVEATS";
const verify = (repo, ...args) => repo.verdict("verify", "issue", ...args);
const receiptOf = async (repo, ...args) => (await verify(repo, ...args, "--json")).json.receipts[0];
const freshness = async (repo) =>
  (await repo.verdict("status", "issue", "--json")).json.subjects.map((each) => each.freshness);

async function expectAbort(repo, args, line) {
  const { code, stdout, stderr } = await verify(repo, ...args);
  expect({ code, stdout, last: stderr.trimEnd().split("\n").at(-1) }).toEqual({
    code: 2,
    stdout: "",
    last: `Error: ${line}`,
  });
  expect(repo.files("receipts")).toEqual([]);
}

/** A PATH with the usual tools and no docket. */
function withoutDocket(repo) {
  const bin = tempFolder();
  for (const tool of ["git", "grep", "bash"])
    fs.symlinkSync(execFileSync("sh", ["-c", `command -v ${tool}`], { encoding: "utf8" }).trim(), path.join(bin, tool));
  repo.env.PATH = bin;
  return repo;
}

describe("aborts", () => {
  it("refuses another role, a missing scope and an unknown one", async () => {
    const repo = issueRepo();
    await expectAbort(repo, ["DKT-7", "--as", "@pm"], "Skill(verify-ac) is restricted to @sdet. Calling agent: @pm.");
    const usage = `Usage: verdict verify issue <scope> — name what to verify (Docket issue ID, "uncommitted", "staged", branch name, or file paths). To review a pull request, run "verdict review".`;
    await expectAbort(repo, [], usage);
    await expectAbort(repo, [" "], usage);
    for (const scope of ["DKT-99", "ISS-45", "src/slug.js absent.js"]) {
      const expected = 'Expected Docket issue ID, branch name, "uncommitted", "staged", or existing file paths.';
      await expectAbort(repo, [scope], `Could not resolve <scope>: '${scope}'. ${expected}`);
    }
  });

  it("needs docket for an issue id, but not for a branch that looks like one", async () => {
    const repo = withoutDocket(issueRepo({ files: { "c.md": `- ${HAS_SLUG}` } }));
    const line =
      'docket CLI required to resolve issue-ID scope. Re-invoke with branch name, "uncommitted", or file paths.';
    await expectAbort(repo, ["DKT-7"], line);
    repo.git("switch", "-qc", "fix-12");
    repo.commit("More", { "src/more.js": "" });
    expect((await receiptOf(repo, "fix-12", "--criteria", "c.md")).label).toBe(UNREVIEWED);
  });

  it("does not take a broken docket for a missing issue", async () => {
    const repo = issueRepo().write({ ".docket/issues.json": "{" });
    repo.git("branch", "DKT-7");
    expect((await verify(repo, "DKT-7")).stderr).toContain('Error: "docket issue show DKT-7" failed: it exited 1');
  });

  it("refuses an empty issue, an empty diff, and a change with no criteria", async () => {
    const repo = issueRepo({ issues: [{ description: "" }], files: { "c.md": `- ${HAS_SLUG}` } });
    await expectAbort(repo, ["DKT-7"], EMPTY);
    for (const scope of ["staged", "uncommitted", "main"])
      await expectAbort(repo, [scope, "--criteria", "c.md"], EMPTY);
    await expectAbort(repo, ["src/slug.js"], EMPTY);
  });

  it("verifies only against an accepted TDD", async () => {
    const repo = issueRepo({ issues: [{ specs: "docs/tdd/slugs.md:12" }] });
    const unaccepted = (name, status) =>
      `Referenced TDD '${name}' has status '${status}' — verification requires status: accepted. Escalate to team-lead for vote approval before re-invoking.`;
    const missing =
      "Referenced TDD 'docs/tdd/slugs.md' not found in docs/tdd/. Escalate to team-lead before re-invoking.";
    await expectAbort(repo, ["DKT-7"], missing);
    for (const [matter, status] of [
      ['status: "draft"', "draft"],
      ["status: superseded", "superseded"],
      ["maturity: accepted", "none"],
    ]) {
      repo.commit("Design", { "docs/tdd/slugs.md": `---\n${matter}\n---\n\nstatus: accepted\n` });
      await expectAbort(repo, ["DKT-7"], unaccepted("docs/tdd/slugs.md", status));
    }
    repo.commit("Accept", {
      "docs/tdd/slugs.md": Buffer.from("\ufeff---\r\nStatus: 'Accepted' \r\n---\r\n", "utf16le"),
    });
    repo.docket.edit({ docs: [{ id: "DOC-2", type: "tdd", status: "in-review" }] });
    await expectAbort(repo, ["DKT-7"], unaccepted("DOC-2", "in-review"));
    repo.docket.edit({ docs: [] });
    expect((await verify(repo, "DKT-7", "--as", "@sdet")).code).toBe(0);
  });

  it("never runs an issue's commands in the working tree", async () => {
    const repo = issueRepo({ issues: [{ criteria: ["`touch made` exits 0"] }] });
    expect((await verify(repo, "DKT-7")).code).toBe(0);
    repo.commit("In place", { "verdict.yaml": { checkout: { in_place: true } } });
    expect((await verify(repo, "DKT-7", "--json")).json.refusals[0].code).toBe("IN_PLACE");
    expect(repo.exists("made")).toBe(false);
  });
});

describe("scopes", () => {
  it("prefers an issue to a branch and a branch to a file, and ignores extra words", async () => {
    const repo = issueRepo({ files: { topic: "a file", "c.md": `- ${HAS_SLUG}` } });
    repo.git("switch", "-qc", "topic");
    repo.commit("More", { "src/more.js": "" });
    for (const name of ["7", "DKT-99"]) repo.git("branch", name);
    const resolved = async (...words) => {
      const { subject, details } = await receiptOf(repo, ...words, "--criteria", "c.md", "--base", "main");
      return `${details.scope} ${subject}`;
    };
    expect(await resolved("7", "extra")).toBe("issue DKT-7");
    expect(await resolved("DKT-99")).toBe("branch DKT-99");
    expect(await resolved("topic")).toBe("branch topic");
    expect(await resolved("./topic")).toBe("paths ./topic");
    expect(await resolved("topic src")).toBe("paths ./src,./topic");
  });

  it("verifies a branch's tip against the issue that it names, whatever the trunk is called", async () => {
    const repo = issueRepo({ issues: [{ criteria: ["`test -f src/more.js` exits 0"] }] });
    repo.git("branch", "-m", "stable");
    repo.git("switch", "-qc", "work");
    const tip = repo.commit("Use UTF-8 (dkt-7)", { "src/more.js": "" });
    repo.git("switch", "-q", "stable");
    expect(await receiptOf(repo, "work")).toMatchObject({
      ...{ label: UNREVIEWED, revision: tip, criteria: [{ id: "DKT-7#ac:1" }] },
      details: { files: ["src/more.js"], issues: ["DKT-7"] },
    });
    repo.git("merge", "-q", "work");
    expect(await freshness(repo)).toEqual(["current"]);
  });

  it("takes origin/main for a --base main that exists only there", async () => {
    const repo = issueRepo();
    const base = repo.git("rev-parse", "HEAD");
    repo.git("update-ref", "refs/remotes/origin/main", base);
    repo.git("branch", "-m", "work");
    repo.commit("More", { "src/more.js": "" });
    expect((await receiptOf(repo, "DKT-7", "--base", "main")).details.base).toBe(base);
  });

  it("takes back a branch's pass when a person rejects the issue's criterion", async () => {
    const repo = issueRepo({ issues: [{ criteria: ["The page shows the slug"] }] });
    repo.git("switch", "-qc", "work");
    repo.commit("More (DKT-7)", { "src/more.js": "" });
    await repo.verdict("attest", "DKT-7#ac:1", "--approve", "--yes");
    expect((await receiptOf(repo, "work")).label).toBe(UNREVIEWED);
    await repo.verdict("attest", "DKT-7#ac:1", "--reject", "--yes");
    const { code, stdout } = await repo.verdict("check", "issue", "work");
    expect([code, stdout]).toEqual([1, expect.stringContaining("a person has since rejected DKT-7#ac:1")]);
  });

  it("tells staged from uncommitted work, and stays current once that is committed", async () => {
    const repo = issueRepo({ files: { "c.md": "- `grep -q new src/slug.js` exits 0" } });
    repo.write({ "src/slug.js": `${SLUG}// new\n` }).git("add", "src");
    repo.write({ "src/slug.js": `${SLUG}// old\n` });
    expect((await verify(repo, "staged", "--criteria", "c.md")).code).toBe(0);
    expect((await verify(repo, "uncommitted", "--criteria", "c.md")).code).toBe(1);
    repo.git("commit", "-qm", "New");
    expect((await repo.verdict("check", "issue", "staged")).code).toBe(0);
  });

  it("reads paths from a subfolder, and criteria from outside the repository", async () => {
    const repo = issueRepo({ files: { "src/é b.js": "" } });
    const outside = new TestRepo(tempFolder()).write({ "c.md": `1. ${HAS_SLUG}\r\n` });
    const receipt = await receiptOf(repo, "-C", "src", "é b.js", "--criteria", outside.path("c.md"));
    expect(receipt).toMatchObject({ subject: "./src/é%20b.js", label: UNREVIEWED, details: { files: ["src/é b.js"] } });
    expect(JSON.stringify(receipt)).not.toContain(outside.root);
    expect(await freshness(repo)).toEqual(["current"]);
  });

  it("runs a batch apart, and goes on past a bad id", async () => {
    const repo = issueRepo({
      issues: [{ criteria: ["`touch left` exits 0"] }, { id: "DKT-8", criteria: ["`test ! -e left` exits 0"] }],
      settings: { issue: { commands: ["mkdir made"] } },
    });
    const { code, json } = await verify(repo, "DKT-7,DKT-99,", "dkt-8", "--json");
    expect(json.receipts.map(({ subject, label }) => `${subject} ${label}`)).toEqual([
      `DKT-7 ${UNREVIEWED}`,
      `DKT-8 ${UNREVIEWED}`,
    ]);
    expect([code, json.refusals[0].subject]).toEqual([2, "DKT-99"]);
  });
});
