import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { openProject } from "../../../src/api/open.ts";
import { deliverFix } from "../../../src/gates/change/fix.ts";
import { changeRepo, findingsOf, SPEC, verifyChange } from "../../support/change.ts";
import { scriptedJudge } from "../../support/judge.ts";

const FIXED = "export const slug = (text) => text.toLowerCase();\n";
const RENAME = `fs.writeFileSync("src/slug.js", ${JSON.stringify(FIXED)});`;

/** A repository whose judge finds two nits while `tmp` is in the source, always finds a warn, and fixes by `script`. */
function repoFixedBy(script, settings = {}) {
  const judge = scriptedJudge();
  const repo = changeRepo({ settings: { judge: judge.settings, ...settings } });
  const reply = `
    const root = ${JSON.stringify(repo.root)};
    if (task === "fix") { ${script}; return "status: done"; }
    const nit = (summary) => ({ summary, location: "src/slug.js:1", changes_behaviour: "no" });
    const nits = fs.readFileSync("src/slug.js", "utf8").includes("tmp") ? [nit("Vague name"), nit("Long line")] : [];
    if (task === "lazy-read") return { findings: [...nits, { summary: "Needless", changes_behaviour: "yes" }] };`;
  judge.answerWith(new Function("{ task, fs }", reply));
  return { repo, judge, head: repo.git("rev-parse", "HEAD") };
}

const isCurrent = async (repo) => (await repo.verdict("check", "change")).code === 0;

describe("--fix", () => {
  it("leaves the branch and the tree alone under --no-commit", async () => {
    const { repo, head } = repoFixedBy(RENAME);
    const { receipt } = await verifyChange(repo, "--fix", "--no-commit");
    expect([repo.git("rev-parse", "HEAD"), repo.git("diff", "HEAD"), await isCurrent(repo)]).toEqual([head, "", false]);
    repo.git("apply", receipt.details.fix.patch);
    repo.commit("Take the fix");
    expect(await isCurrent(repo)).toBe(true);
  });

  it("sends one brief, verifies again from the top, and commits the fix once", async () => {
    const { repo, judge, head } = repoFixedBy(RENAME);
    const { code, stdout, stderr, receipt } = await verifyChange(repo, "--fix");
    expect([code, findingsOf(receipt)]).toEqual([0, ["warn/ladder/exec"]]);
    expect(judge.calls().map(({ task }) => task)).toEqual(["non-goals", "lazy-read", "fix", "non-goals", "lazy-read"]);
    expect(judge.calls()[2].prompt).toMatch(/Vague name[\s\S]*Long line/);
    expect(judge.calls()[2].prompt).not.toMatch(/Needless|docs\//);
    expect(stderr.match(/Running tests/g)).toHaveLength(2);
    expect(stdout).toContain("Fixed:   src/slug.js:1: Vague name\n");
    expect([repo.git("rev-parse", "HEAD^"), repo.read("src/slug.js")]).toEqual([head, FIXED]);
    expect(repo.git("show", "--name-only", "--format=")).toBe("src/slug.js");
    expect(await isCurrent(repo)).toBe(true);

    // As after a crash: first with the commit made, then with the patch only applied.
    for (const undo of ["HEAD", "HEAD^"]) {
      repo.git("reset", "--soft", undo);
      await deliverFix({ project: await openProject({ cwd: repo.root }), receipt, files: [], progress: () => {} });
      expect([repo.git("rev-parse", "HEAD^"), repo.git("status", "--porcelain")]).toEqual([head, "?? receipts/"]);
    }
    await repo.verdict("attest", "change", "--approve", "--yes");
    expect((await repo.verdict("integrate", "merge")).code).toBe(0);
    expect(repo.git("show", "main:src/slug.js")).toBe(FIXED.trim());
  });

  it.each([
    ["a new file", 'fs.writeFileSync("src/new.js", "")'],
    ["a file outside the diff", 'fs.appendFileSync("README.md", "x")'],
    ["the spec", `fs.appendFileSync("${SPEC}", "x")`],
    ["a commit", 'require("child_process").execSync("git commit -qam fix")'],
  ])("makes a blocker of a fix that reaches %s, and applies none of it", async (_, script) => {
    const { repo, head } = repoFixedBy(RENAME + script);
    const { code, receipt } = await verifyChange(repo, "--fix");
    expect([code, findingsOf(receipt).at(-1), receipt.snapshot]).toEqual([1, "blocker/fix/exec", undefined]);
    expect([repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")]).toEqual([head, "?? receipts/"]);
  });

  it("withholds a fix that breaks a test", async () => {
    const { repo, head } = repoFixedBy('fs.writeFileSync("src/slug.js", "broken")');
    const { code, stdout, receipt } = await verifyChange(repo, "--fix");
    expect([code, receipt.details.fix.status, repo.git("rev-parse", "HEAD")]).toEqual([1, "withheld", head]);
    expect(stdout).toContain("Blocker: tests failed");
  });

  it.each([
    ["asks a question", `${RENAME} return "Done with one. Which name do you want?"`],
    ["crashes", `${RENAME} process.exit(1)`],
    ["changes nothing", ""],
  ])("leaves the findings open when the fixer %s", async (_, script) => {
    const { repo, judge, head } = repoFixedBy(script);
    const { code, receipt } = await verifyChange(repo, "--fix");
    expect([code, receipt.details.fix.status, receipt.findings.length]).toEqual([0, "unfinished", 3]);
    expect([judge.calls().length, repo.git("rev-parse", "HEAD")]).toEqual([3, head]);
  });

  it("leaves a patch when the user edits meanwhile, and is current only for source that has it", async () => {
    const { repo, head } = repoFixedBy(`${RENAME} fs.writeFileSync(root + "/README.md", "mine")`);
    const { stderr, receipt } = await verifyChange(repo, "--fix");
    expect(stderr).toContain("not committed: the working tree changed");
    expect([repo.git("rev-parse", "HEAD"), repo.read("README.md")]).toEqual([head, "mine"]);
    repo.git("restore", "README.md");
    expect(await isCurrent(repo)).toBe(false);
    expect((await repo.verdict("attest", "change", "--approve", "--yes")).code).toBe(2);
    repo.git("apply", receipt.details.fix.patch);
    repo.commit("Fix");
    expect(await isCurrent(repo)).toBe(true);
  });

  it("commits nothing on another branch", async () => {
    const { repo, head } = repoFixedBy(
      `${RENAME} require("child_process").execSync("git switch -qc x", { cwd: root })`,
    );
    expect((await verifyChange(repo, "--fix")).stderr).toContain("the branch moved");
    expect(repo.git("rev-parse", "HEAD")).toBe(head);
  });

  it("takes the fix back when a hook refuses the commit", async () => {
    const { repo, head } = repoFixedBy(RENAME);
    repo.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho not today >&2; exit 1\n" });
    fs.chmodSync(repo.path(".git/hooks/pre-commit"), 0o755);
    expect((await verifyChange(repo, "--fix")).stderr).toContain("not today");
    expect([repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")]).toEqual([head, "?? receipts/"]);
  });

  it("fixes a blocker whose fix cannot change behaviour, and keeps back a nit that is not fixable", async () => {
    const { repo, judge } = repoFixedBy("");
    judge.answerWith(({ task, fs }) => {
      const source = fs.readFileSync("src/slug.js", "utf8");
      if (task === "fix") return fs.writeFileSync("src/slug.js", source.replaceAll("tmp", "text")) ?? "done";
      if (task === "lazy-read") return { findings: [{ summary: "Mine", changes_behaviour: "no", auto_fixable: "no" }] };
      return { findings: source.includes("tmp") ? [{ summary: "A name", non_goal: 1, changes_behaviour: "no" }] : [] };
    });
    const { code, receipt } = await verifyChange(repo, "--fix");
    expect([code, receipt.details.fix.findings]).toEqual([0, ["The diff builds non-goal 1: A name"]]);
    expect(findingsOf(receipt)).toEqual(["nit/ladder/exec"]);
  });

  it("is refused in place", async () => {
    const { code, stderr } = await verifyChange(repoFixedBy(RENAME, { checkout: { in_place: true } }).repo, "--fix");
    expect([code, stderr]).toEqual([2, expect.stringContaining("needs an isolated checkout")]);
  });
});
