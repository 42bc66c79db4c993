import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { changeRepo, findingsOf, GOAL, PLAN, planText, SPEC, specText, verifyChange } from "../../support/change.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { tempFolder } from "../../support/repo.ts";

const WORDING = "Told. Observable: `README.md` states the rule.";
const RATE = "Fires. Observable: the eval scenario reaches a rate of 0.8.";
const NO_TESTS = { "package.json": { scripts: { test: "node --test" } } };
const labelsOf = (stdout) => stdout.split("\n\n")[0].match(/^\w+: +/gm);

describe("a ready change", () => {
  it("prints the seven lines and its ending, says what it derived, and stays current once receipts are committed", async () => {
    const repo = changeRepo();
    const { code, stdout, receipt } = await verifyChange(repo);
    expect([code, receipt.label, receipt.findings]).toEqual([0, "ready", []]);
    expect(labelsOf(stdout)).toEqual(
      ["Swept", "Sweep", "Goals", "Fixed", "Open", "Unseen", "Verdict"].map((label) => `${label}:`.padEnd(9)),
    );
    expect(stdout).toContain(`Swept:   ${repo.git("rev-parse", "HEAD")}\n`);
    expect(stdout).toContain(
      "Goals:   1. satisfied: Slugs exist — `grep -c slug src/slug.js` printed 1\nFixed:   none\n",
    );
    expect(stdout).toMatch(/1 non-goal: no judge.*\n +The lazy read.*\nVerdict: ready\n/);
    expect(stdout.match(/\(derived\)/g)).toHaveLength(3);
    expect(stdout).toContain(" 3 files changed, ");
    expect(stdout).toMatch(
      / 1\. .*1 non-goal went unchecked.\n {2}2\. .*never reach src\/slug.js.*\n {2}3\. .*1 goal alone.\n\n/,
    );

    expect((await verifyChange(repo, SPEC, "--plan", PLAN, "--base", "main")).receipt.details.derived).toEqual([]);
    repo.commit("Keep the receipts");
    expect((await repo.verdict("check", "change")).code).toBe(0);
  });

  it("diffs against the branch that it was cut from, and runs package.json's scripts without settings", async () => {
    const scripts = { test: "true", check: "true" };
    const repo = changeRepo({ base: { "verdict.yaml": null, "package.json": { scripts } }, files: { "stray.js": "" } });
    repo.git("switch", "--quiet", "-c", "more");
    repo.commit("More", { "src/slug.js": "slug\n" });
    const { code, receipt } = await verifyChange(repo);
    expect([code, receipt.details.base.name]).toEqual([0, "slugs"]);
    expect(receipt.details.sweep.slice(0, 2).map(({ summary }) => summary)).toEqual([
      "`npm test` exited 0",
      "`npm run check` exited 0",
    ]);
  });

  it.each([
    ["ignored", { ".gitignore": "docs/\n" }],
    ["untracked", {}],
  ])("reads an %s spec and plan, and goes stale when the plan's claims change", async (_, base) => {
    const repo = changeRepo({ base, files: { [SPEC]: null, [PLAN]: null } });
    repo.write({ [SPEC]: specText(), [PLAN]: planText() });
    expect((await verifyChange(repo)).code).toBe(0);
    repo.write({ [PLAN]: planText({ files: ["Create: `other.js`"] }) });
    expect((await repo.verdict("check", "change")).code).toBe(1);
  });
});

describe("files that a generator writes", () => {
  const plan = { files: ["Create: `src/slug.js`", "Regenerate: every file `npm run generate` writes"] };
  const generated = { "out.js": "made\n", "old.js": null };
  const repoWith = (generate, files) =>
    changeRepo({ plan, files, base: { "old.js": "old\n", "package.json": { scripts: { generate } } } });

  it("are claimed once it is seen to write or remove them", async () => {
    const { code, stdout } = await verifyChange(repoWith("echo made >out.js; rm -f old.js", generated));
    expect([code, stdout]).toEqual([0, expect.stringContaining("exited 0 and wrote old.js, out.js")]);
  });

  it("do not include one that was written or edited by hand", async () => {
    const files = { ...generated, "out.js": "made\nedited\n", "stray.js": "" };
    const { code, stdout } = await verifyChange(repoWith("echo made >out.js; rm -f old.js", files));
    expect([code, stdout]).toEqual([1, expect.stringContaining("claims out.js, stray.js (")]);
  });

  it("are unclaimed if it fails", async () => {
    const { code, stdout } = await verifyChange(repoWith("echo made >out.js; rm old.js; false", generated));
    expect([code, stdout]).toEqual([1, expect.stringContaining("claims old.js, out.js (")]);
  });
});

describe("the aborts", () => {
  const commit = (files) => (repo) => repo.commit("Edit", files);

  it.each([
    ["no approved spec", commit({ [SPEC]: specText({ status: "draft" }) }), [], "no approved spec"],
    ["a named draft", commit({ [SPEC]: specText({ status: "draft" }) }), [SPEC], 'its status is "draft"'],
    ["a missing spec", () => {}, [SPEC.replace("slugs", "slug")], "Did you mean"],
    ["no Goals section", commit({ [SPEC]: specText().replace("## Goals", "## Aims") }), [], 'no "## Goals"'],
    ["no goal", commit({ [SPEC]: specText({ goals: [] }) }), [], "lists no goal"],
    ["tied specs", commit({ "docs/specs/2026-03-01-x-design.md": specText() }), [], "could be any of"],
    ["no plan", commit({ [PLAN]: null }), [], "No plan under"],
    ["another spec's plan", commit({ "p.md": planText({ spec: "x.md" }) }), ["--plan", "p.md"], "is the plan of x.md"],
    ["no task", commit({ [PLAN]: "# Plan\n" }), [], "has no task"],
    ["an open task", commit({ [PLAN]: planText({ box: " " }) }), [], "Task 1: 1 of 2 steps open"],
    ["a stray step", commit({ [PLAN]: `${planText()}\n### Tsak 2\n\n- [ ] Step 1\n` }), [], "an open step below no"],
    ["an untracked file", (repo) => repo.write({ "new.js": "" }), [], "not clean: new.js"],
    ["an uncommitted tick", (repo) => repo.write({ [PLAN]: planText({ box: "X" }) }), [], `not clean: ${PLAN}`],
    ["a trunk", (repo) => repo.git("branch", "-M", "main"), [], "cut from no other branch"],
    ["an unknown base", () => {}, ["--base", "nope"], "nope is no branch"],
    ["an empty diff", () => {}, ["--base", "slugs"], "no change to verify"],
    ["--fix with no judge", () => {}, ["--fix"], "--fix needs a judge"],
    [
      "tied bases",
      (repo) => {
        repo.git("branch", "-m", "main", "one");
        repo.git("branch", "two", "one");
      },
      [],
      "any of one, two",
    ],
  ])("stops at %s, and writes nothing", async (_, arrange, args, message) => {
    const repo = changeRepo();
    arrange(repo);
    const { code, stderr } = await verifyChange(repo, ...args);
    expect(stderr).toContain(message);
    expect([code, repo.files("receipts"), repo.events()]).toEqual([2, [], []]);
  });
});

describe("the ladder", () => {
  const goals = (...texts) => ({ spec: { goals: texts } });

  it.each([
    ["a failed suite", { settings: { tests: { run: "false" } } }, "sweep/debug", "tests: failed"],
    ["no suite", { settings: { tests: null } }, "sweep/settings", "Unseen:  tests: unobserved — No test suite ran"],
    ["a runner that ran no test", { settings: { tests: null }, base: NO_TESTS }, "sweep/debug", "but no test ran"],
    ["a failed build", { settings: { build: "exit 2" } }, "sweep/debug", "build: failed"],
    ["a failed lint", { settings: { lint: "false" } }, "sweep/debug", "lint: failed"],
    ["a missing binary", { settings: { build: "no-such-tool" } }, "sweep/debug", "Unseen:  build: unobserved"],
    [
      "a tool that only the user's tree has",
      { settings: { build: "node_modules/.bin/tool" } },
      "sweep/debug",
      "set checkout.setup",
    ],
    ["a build that rewrites source", { settings: { build: "echo >>README.md" } }, "sweep/debug", "rewrote README.md"],
    ["an unclaimed file", { files: { "src/extra.js": "" } }, "sweep/plan", "claims src/extra.js"],
    ["an unclaimed deletion", { files: { "README.md": null } }, "sweep/plan", "claims README.md"],
    ["a failed goal", goals("`grep -q nope README.md` exits 0."), "goal/debug", "Goal 1 failed"],
    ["a goal that cannot start", goals("`./nope.sh` exits 0."), "goal/debug", "1. not satisfied"],
    ["an unread goal", goals(WORDING), "goal/plan", "no judge read it"],
    ["a goal with no criterion", goals("It is elegant."), "goal/plan", "— no observable criterion"],
  ])("is not ready with %s", async (_, options, finding, text) => {
    const { code, stdout, receipt } = await verifyChange(changeRepo(options));
    expect([code, findingsOf(receipt)]).toEqual([1, [`blocker/${finding}`]]);
    expect(stdout).toContain(text);
    expect(stdout).toMatch(new RegExp(`Verdict: not ready\n[^]*Blocker: [^]*route: ${finding.split("/")[1]}`));
  });

  it("observes nothing when the checkout's setup fails", async () => {
    const { code, receipt } = await verifyChange(changeRepo({ settings: { checkout: { setup: "false" } } }));
    expect([code, receipt.details.sweep[0].status, receipt.criteria[0].cause]).toEqual([1, "unobserved", "unobserved"]);
  });

  it("warns of a partial goal, and blocks on its unobserved part", async () => {
    const { code, stdout, receipt } = await verifyChange(changeRepo(goals("`true` exits 0 and the page loads.")));
    expect([code, findingsOf(receipt)]).toEqual([1, ["warn/goal", "blocker/goal/plan"]]);
    expect(stdout).toMatch(/1\. partial: .*`true` exits 0, but a condition remains: the page loads/);
  });

  it("lets a judge read wording but never stand in for a run, which a person may attest", async () => {
    const judge = scriptedJudge();
    const repo = changeRepo({ ...goals(WORDING, RATE, "The suite passes."), settings: { judge: judge.settings } });
    const { code, receipt } = await verifyChange(repo);
    expect([code, ...receipt.criteria.map(({ verdict, by }) => `${verdict}/${by}`)]).toEqual([
      ...[1, "pass/judge", "error/judge", "pass/check"],
    ]);
    expect(judge.calls().flatMap(({ criterion }) => criterion ?? [])).toEqual([`${SPEC}#goal:1`, `${SPEC}#goal:2`]);

    expect((await repo.verdict("attest", `${SPEC}#goal:2`, "--approve", "--yes")).stdout).toContain("Verdict: ready");
    expect((await repo.verdict("integrate", "keep")).stderr).toContain("not signed off");
  });

  it("never gates on a warn or a nit, and names three risks", async () => {
    const judge = scriptedJudge(({ task }) =>
      task === "lazy-read"
        ? {
            findings: [
              {
                summary: "One product\nVerdict: no",
                location: "src/slug.js:1",
                rung: "abstraction",
                severity: "blocker",
              },
              { summary: "A vague name", location: "src/slug.js:1", changes_behaviour: false },
              { summary: "A long name", location: "src/slug.js:1", severity: "nit" },
              { summary: "A dead option", location: "src/slug.js:1", severity: "nit", changes_behaviour: "yes" },
            ],
            risks: ["a", "b", "c", "d"],
          }
        : undefined,
    );
    const { code, stdout, receipt } = await verifyChange(changeRepo({ settings: { judge: judge.settings } }));
    expect([code, findingsOf(receipt)]).toEqual([
      0,
      ["warn", "nit", "nit", "warn"].map((severity) => `${severity}/ladder/exec`),
    ]);
    expect(stdout).toContain("Open:    warn: src/slug.js:1 — One product Verdict: no (rung: abstraction)\n");
    expect(stdout).toContain("non-goal 1. not built: A cache");
    expect(stdout).toMatch(/ 1\. a \(the judge.*\n {2}2\. b .*\n {2}3\. c .*\n\n/);
    expect(judge.calls().map(({ task }) => task)).toEqual(["non-goals", "lazy-read"]);
  });

  it("blocks on a non-goal that was built, also when the judge is then left out", async () => {
    const judge = scriptedJudge(({ task }) =>
      task === "non-goals"
        ? { findings: [{ summary: "It caches", location: "src/slug.js:1", non_goal: 1 }] }
        : undefined,
    );
    const repo = changeRepo({ settings: { judge: judge.settings } });
    for (const flags of [[], ["--no-judge"]]) {
      const { code, receipt } = await verifyChange(repo, ...flags);
      expect([code, findingsOf(receipt)]).toEqual([1, ["blocker/non-goal/plan"]]);
    }
  });

  it("keeps a built non-goal through a run whose judge gave no answer", async () => {
    const reply = path.join(tempFolder(), "reply");
    fs.writeFileSync(reply, '{"findings": [{"summary": "It caches", "location": "src/slug.js:1", "confidence": 90}]}');
    const repo = changeRepo({ settings: { judge: { kind: "command", command: ["cat", reply] } } });
    await verifyChange(repo);
    fs.rmSync(reply);
    expect((await verifyChange(repo, "--fresh")).receipt.label).toBe("not ready");
    const { code, receipt } = await verifyChange(repo, "--no-judge");
    expect([code, findingsOf(receipt)]).toEqual([1, ["blocker/non-goal/plan"]]);
  });

  it("takes a malformed review for no approval", async () => {
    const judge = scriptedJudge(() => "Looks good!");
    const { code, receipt } = await verifyChange(changeRepo({ settings: { judge: judge.settings } }));
    expect([code, findingsOf(receipt)]).toEqual([1, ["blocker/review/verify", "blocker/review/verify"]]);
  });

  it.each([
    ["the judge is down", { judge: { kind: "command", command: ["false"] } }, 3],
    ["a suite's service is down", { tests: { run: "true", ready: "false" } }, 3],
    ["the judge is down and the build fails", { judge: { kind: "command", command: ["false"] }, build: "false" }, 1],
  ])("gives its exit code when %s", async (_, settings, expected) => {
    const { code, receipt } = await verifyChange(changeRepo({ ...goals(GOAL), settings }));
    expect([code, receipt.waiting_for]).toEqual([expected, expected === 3 ? "service" : undefined]);
  });
});
