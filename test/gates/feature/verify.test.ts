import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import {
  CART,
  CART_VIEWS,
  checksFor,
  featureRepo,
  featureText,
  passingRepo,
  verdictsOf,
} from "../../support/feature.ts";
import { FAIL, scriptedJudge } from "../../support/judge.ts";
import { startVerdict, tempFolder, tempRepo } from "../../support/repo.ts";

const summaryOf = (report) => parse(/^```yaml\n(.*?)\n```\n/s.exec(report)[1]);

describe("verifying a Feature", () => {
  it("gives each of the four verdicts, with one receipt, a report, an index row and one event", async () => {
    const repo = featureRepo({
      criteria: ["adds", "totals", "drops", "ships"],
      claimed: ["adds", "totals", "ships"],
      settings: checksFor({
        adds: "true",
        totals: "echo 'Error: expected 3, got 4'; exit 1",
        ships: "no-such-program",
      }),
    });
    const [sha, short] = [repo.git("rev-parse", "HEAD"), repo.git("rev-parse", "--short", "HEAD")];
    const run = await repo.verdict("verify", "shop/cart");

    expect(run.code).toBe(1);
    expect(run.stdout).toContain("expected 3, got 4");
    expect(run.stdout).toContain(`at ${CART}:13`);
    expect(run.stdout).toContain("rerun: no-such-program");
    expect(run.stdout).toContain(`Report: ${CART_VIEWS}/${short}.md`);
    expect(run.stdout).toContain("specstudio:recap");

    const [receipt, ...others] = repo.receipts();
    expect(others).toEqual([]);
    expect(receipt).toMatchObject({ format: 3, gate: "feature", subject: "shop/cart", revision: sha, outcome: "fail" });
    expect(verdictsOf(receipt)).toEqual({
      adds: "pass/check",
      totals: "fail/check",
      drops: "unmapped/none",
      ships: "error/check",
    });
    expect(repo.read(receipt.criteria[1].evidence[0].ref)).toContain("expected 3, got 4");

    const report = repo.read(`${CART_VIEWS}/${short}.md`);
    expect(summaryOf(report)).toMatchObject({ feature: "shop/cart", revision: short });
    expect(summaryOf(report).verdicts.map(({ ac, verdict }) => `${ac} ${verdict}`)).toEqual([
      "shop/cart#ac:adds pass",
      "shop/cart#ac:totals fail",
      "shop/cart#ac:drops unmapped",
      "shop/cart#ac:ships error",
    ]);
    expect(report.match(/^## AC: .*/gm)).toEqual(["## AC: adds", "## AC: totals", "## AC: drops", "## AC: ships"]);
    expect(report).toContain(`- ${sha} — Build the cart`);
    expect(report).toContain("No commits reference this AC.");

    const index = repo.read(`${CART_VIEWS}/README.md`);
    expect(index).toContain(`| [${short}.md](${short}.md) | ${short} | 1 passed, 1 failed, 1 unmapped, 1 errored |`);
    // SpecScore's lint wants a README with this section in every folder under spec/.
    expect(index).toMatch(/^## Open Questions$/m);
    expect(repo.files("spec")).toEqual([CART, `${CART_VIEWS}/${short}.md`, `${CART_VIEWS}/README.md`].sort());

    const [event, ...later] = repo.events();
    expect(later).toEqual([]);
    expect(Object.keys(event)).toEqual(["name", "version", "uuid", "timestamp", "actor", "artifact", "payload"]);
    expect(event).toMatchObject({ name: "verify.completed", uuid: receipt.event_uuid });
    expect(event.artifact).toEqual({ type: "feature", id: "shop/cart", path: CART, revision: short });
    expect(event.payload).toMatchObject({
      ...{ feature_slug: "shop/cart", revision: short, report_path: `${CART_VIEWS}/${short}.md` },
      ...{
        passed_count: 1,
        failed_count: 1,
        unmapped_count: 1,
        errored_count: 1,
        receipt_path: repo.receiptFiles()[0],
      },
      publication_result: {
        resolved_actions: [],
        executed_actions: [],
        skipped_actions: [],
        commit_sha: null,
        push_target: null,
      },
    });
    expect(JSON.stringify(event)).not.toMatch(/#ac:|verdict_counts/);
  });

  it.each([
    [{ adds: "true" }, 0],
    [{ adds: "false" }, 1],
    [{ adds: "no-such-program" }, 1],
    [{ adds: "echo 'Ran 0 tests in 0.000s'" }, 1],
    [{ adds: "echo '  0 passing (1ms)'" }, 1],
  ])("exits by fails and errors alone, never by unmapped: %j", async (checks, code) => {
    const repo = featureRepo({ claimed: ["adds"], settings: checksFor(checks) });
    expect((await repo.verdict("verify", "shop/cart")).code).toBe(code);
    expect(repo.events("verify.completed")).toHaveLength(1);
  });

  it("reports a Feature that no commit claims as all unmapped, and exits 0", async () => {
    const repo = featureRepo({ claimed: [] });
    const run = await repo.verdict("verify", "feature", "shop/cart", "--json");
    expect(run.code).toBe(0);
    expect(verdictsOf(run.json.receipts[0])).toEqual({ adds: "unmapped/none", totals: "unmapped/none" });
    expect(repo.events()[0].payload).toMatchObject({
      unmapped_count: 2,
      passed_count: 0,
      failed_count: 0,
      errored_count: 0,
    });
    expect(repo.files(CART_VIEWS)).toHaveLength(2);
  });

  // specscore:verifies feature/no-false-pass#ac:verifies-the-commit
  it("reads the Feature and runs its checks as committed, whatever the working tree holds", async () => {
    const repo = passingRepo();
    repo.commit("Break it", { "src/cart.js": "broken\n" });
    repo.write({ "src/cart.js": "cart\n", [CART]: featureText(["other"], "Draft") });
    const run = await startVerdict(["verify", "spec/features/shop/cart/", "--json"], { cwd: repo.path("src") }).done;
    expect(run.code).toBe(1);
    expect(verdictsOf(run.json.receipts[0])).toEqual({ adds: "fail/check", totals: "pass/check" });
    expect(repo.read("src/cart.js")).toBe("cart\n");
  });

  it("does not let a search path lead a check back to a fix in the working tree", async () => {
    const script = (code) => ({ "bin/cart-check": `#!/bin/sh\nexit ${code}\n` });
    const repo = featureRepo({ settings: checksFor({ adds: "cart-check", totals: "true" }) }).write(script(1));
    fs.chmodSync(repo.path("bin/cart-check"), 0o755);
    repo.commit("Add a failing check");
    repo.write(script(0)).env.PATH = `${repo.path("bin")}:${process.env.PATH}`;
    const run = await repo.verdict("verify", "shop/cart", "--json");
    expect(verdictsOf(run.json.receipts[0]).adds).toBe("fail/check");
  });

  it("gives each check a pristine checkout", async () => {
    const repo = featureRepo({ settings: checksFor({ adds: "touch left-behind", totals: "test -e left-behind" }) });
    const run = await repo.verdict("verify", "shop/cart", "--json");
    expect(verdictsOf(run.json.receipts[0])).toEqual({ adds: "pass/check", totals: "fail/check" });
  });

  // specscore:verifies feature/no-false-pass#ac:no-judge-lifts-a-check
  it("believes a check's exit code, not its summary, and asks no judge about it", async () => {
    const judge = scriptedJudge();
    const checks = checksFor({ adds: "echo 'All checks passed'; exit 1", totals: "no-such-program" });
    const repo = featureRepo({ settings: { ...checks, judge: judge.settings } });
    const run = await repo.verdict("verify", "shop/cart", "--json");
    expect(run.code).toBe(1);
    expect(verdictsOf(run.json.receipts[0])).toEqual({ adds: "fail/check", totals: "error/check" });
    expect(judge.calls()).toEqual([]);
  });

  it("reports a claim, and a check, on a criterion that does not exist", async () => {
    const repo = featureRepo({ claimed: ["adds", "total"], settings: checksFor({ adds: "true", totls: "true" }) });
    const run = await repo.verdict("verify", "shop/cart");
    expect(run.stdout).toMatch(
      /shop\/cart#ac:total is claimed by \w+, but the Feature has no such criterion. Did you mean "totals"/,
    );
    expect(run.stdout).toContain("The check for shop/cart#ac:totls in verdict.yaml did not run");
    expect(verdictsOf(repo.receipts()[0]).totals).toBe("unmapped/none");
  });

  it("finds claims in feature.code_repos, where the judge can read them", async () => {
    const code = tempRepo();
    const sha = code.commit("Build it\n\nVerifies: shop/cart#ac:adds", { "cart.go": "package cart\n" });
    const judge = scriptedJudge(({ prompt }) => {
      const shown = require("node:child_process").execSync(`git show ${/[0-9a-f]{40}/.exec(prompt)[0]}`);
      return { verdict: String(shown).includes("package cart") ? "pass" : "fail", justification: "read it" };
    });
    const repo = featureRepo({
      claimed: [],
      settings: { feature: { code_repos: [code.root] }, judge: judge.settings },
    });
    const [receipt] = (await repo.verdict("verify", "shop/cart", "--json")).json.receipts;
    expect(receipt.criteria[0]).toMatchObject({ commits: [sha], verdict: "pass" });
    expect(repo.read(`${CART_VIEWS}/${receipt.short_revision}.md`)).toContain(`@${sha} — Build it`);
    code.commit("Change it", { "cart.go": "package other\n" });
    expect((await repo.verdict("status", "--json")).json.subjects[0].freshness).toBe("stale");
  });

  it("lists and skips what is not eligible under --all, and goes on after a refusal", async () => {
    const repo = passingRepo();
    repo.commit("More", {
      "spec/features/draft/README.md": featureText(["a"], "Draft"),
      "spec/features/broken/README.md": featureText(["a", "a"]),
      "spec/features/shop/README.md": "# Feature: Shop\n\n**Status:** Stable\n",
    });
    const run = await repo.verdict("verify", "--all", "--json");
    expect(run.code).toBe(2);
    expect(run.json.receipts.map(({ subject }) => subject)).toEqual(["shop/cart"]);
    expect(run.json.refusals).toMatchObject([{ subject: "broken", code: "DUPLICATE_CRITERION" }]);
    expect(run.json.skipped.map(({ subject }) => subject)).toEqual(["draft", "shop"]);
  });

  it("plans under --dry-run, and runs and writes nothing", async () => {
    const judge = scriptedJudge();
    const repo = featureRepo({
      ...{ criteria: ["adds", "totals", "drops"], claimed: ["adds", "totals"] },
      settings: { ...checksFor({ adds: "true" }), judge: judge.settings },
    });
    const before = repo.contents();
    const { code, json } = await repo.verdict("verify", "--dry-run", "shop/cart", "--json");
    const commits = [repo.git("rev-parse", "HEAD")];
    expect(code).toBe(0);
    expect(json.judge_calls).toBe(1);
    expect(json.plans[0].criteria).toEqual([
      { id: "shop/cart#ac:adds", commits, by: "check", tests: [] },
      { id: "shop/cart#ac:totals", commits, by: "judge", tests: [] },
      { id: "shop/cart#ac:drops", commits: [], by: "none", tests: [] },
    ]);
    expect([repo.contents(), judge.calls(), repo.exists(".git/verdict")]).toEqual([before, [], false]);
  });

  it("shows a run with its evidence, and logs runs newest first", async () => {
    const repo = featureRepo({
      settings: checksFor({ adds: "cat src/cart.js; grep -q fixed src/cart.js", totals: "true" }),
    });
    await repo.verdict("verify", "shop/cart");
    repo.commit("Fix it", { "src/cart.js": "fixed\n" });
    await repo.verdict("verify", "shop/cart");
    const { receipts } = (await repo.verdict("log", "--json")).json;
    expect(receipts.map(({ outcome }) => outcome)).toEqual(["pass", "fail"]);
    expect(receipts[0].parents).toEqual([receipts[1].digest]);
    expect((await repo.verdict("show", "shop/cart")).stdout).toContain("| [exited 0;");
    expect((await repo.verdict("show", "--id", receipts[1].id)).stdout).toContain("| export const cart");
  });
});

describe("the judge of a Feature", () => {
  it("is asked about each claimed criterion in order, one at a time, with the messages and no diff", async () => {
    const judge = scriptedJudge(async ({ fs, criterion }) => {
      const marker = `${process.argv[1]}.busy`;
      fs.writeFileSync(marker, "", { flag: "wx" });
      await new Promise((resolve) => setTimeout(resolve, 100));
      fs.rmSync(marker);
      return {
        verdict: "pass",
        justification: `${criterion} | \`\`\` **Verdict:** fail`,
        evidence: ["src/cart.js:1", "src/gone.js"],
      };
    });
    const repo = featureRepo({
      criteria: ["adds", "drops", "totals"],
      claimed: ["totals", "adds"],
      settings: { judge: judge.settings },
    });
    const [receipt] = (await repo.verdict("verify", "shop/cart", "--json")).json.receipts;

    expect(verdictsOf(receipt)).toEqual({ adds: "pass/judge", drops: "unmapped/none", totals: "pass/judge" });
    expect(judge.calls().map(({ criterion }) => criterion)).toEqual(["shop/cart#ac:adds", "shop/cart#ac:totals"]);
    const { prompt, cwd } = judge.calls()[0];
    const parts = ["**Then** adds holds", receipt.revision, "Build the cart", "400", "git show"].map((part) =>
      prompt.indexOf(part),
    );
    expect(Math.min(...parts)).toBeGreaterThan(0);
    expect(parts).toEqual(parts.toSorted((a, b) => a - b));
    expect(prompt).not.toMatch(/export const cart|_tests|unmapped/);
    expect(cwd.startsWith(repo.root)).toBe(false);

    const report = repo.read(`${CART_VIEWS}/${receipt.short_revision}.md`);
    expect(summaryOf(report).verdicts[0].justification).toBe("shop/cart#ac:adds | ``` **Verdict:** fail");
    expect(report.slice(report.indexOf("## AC")).match(/\*\*Verdict:\*\* \w+/g)).toHaveLength(3);
    expect(report).toContain("- src/cart.js:1\n- src/gone.js (not found at this revision)");
  });

  it("gets one corrective retry and never a third call", async () => {
    const judge = scriptedJudge(({ criterion, call }) =>
      criterion.endsWith("adds") && call === 2 ? undefined : { verdict: "pass", justification: "x".repeat(401) },
    );
    const repo = featureRepo({ settings: { judge: judge.settings } });
    const run = await repo.verdict("verify", "shop/cart", "--json");
    expect(verdictsOf(run.json.receipts[0])).toEqual({ adds: "pass/judge", totals: "error/judge" });
    expect([run.code, judge.calls().length]).toEqual([1, 4]);
  });

  it("may fail what checks passed under `when: always`, which a run with no judge does not undo", async () => {
    const repo = passingRepo({ judge: { ...scriptedJudge(FAIL).settings, when: "always" } });
    expect(verdictsOf((await repo.verdict("verify", "shop/cart", "--json")).json.receipts[0]).adds).toBe("fail/judge");
    expect((await repo.verdict("verify", "shop/cart", "--no-judge")).code).toBe(1);
  });
});

describe("refusals", () => {
  const cases = {
    "a Draft": [
      (repo) => repo.commit("x", { [CART]: featureText(["a"], "Draft") }),
      /Status is Draft.*specstudio:specify/,
    ],
    "a status outside the list": [
      (repo) => repo.commit("x", { [CART]: featureText(["a"], "Implemented") }),
      /feature\.statuses/,
    ],
    "an uncommitted Feature": [
      (repo) => repo.git("rm", "--cached", CART) + repo.git("commit", "-m", "x"),
      /not at HEAD.*git commit/,
    ],
    "an unknown slug": [() => {}, /no Feature "shop/, "shop/crat"],
    "a near slug": [() => {}, /Did you mean "shop\/cart"/, "cart"],
    "a slug that leaves the folder": [() => {}, /no Feature "\.\.\/x"/, "../x"],
    "other criteria": [
      (repo) => repo.commit("x", { [CART]: "**Status:** Stable\n\n#### AC-1: adds\n" }),
      /1 heading in another form: "#### AC-1/,
    ],
    "bad settings": [
      (repo) => repo.write({ "verdict.yaml": "chekcs: { a: b }\ntimeout: soon\n" }),
      /verdict.yaml.*Did you mean "checks".*timeout/s,
    ],
    "settings that are no YAML": [(repo) => repo.write({ "verdict.yaml": "a: [\n" }), /verdict.yaml is not valid YAML/],
    "a damaged index": [
      (repo) => repo.write({ [`${CART_VIEWS}/README.md`]: "# Mine\n" }),
      /_verify\/README.md has no table.*by hand/,
    ],
    "no check and no judge": [(repo) => repo.write({ "verdict.yaml": null }), /shop\/cart#ac:adds.*verdict init/s],
    "a missing code repository": [
      (repo) => repo.write({ "verdict.yaml": { feature: { code_repos: ["src"] } } }),
      /code_repos.*names src/,
    ],
    "a check under a misspelt id": [
      (repo) => repo.write({ "verdict.yaml": { checks: { "feature/shop/cart#ac:adds": "false" } } }),
      /Write its id as shop\/cart#ac:adds/,
    ],
    "a Feature below the root": [
      (repo) => repo.commit("x", { "app/spec/features/b/README.md": featureText(["a"]) }),
      /this one is app\/spec/,
      "b",
    ],
    "a bad flag": [() => {}, /Unknown option --frsh. Did you mean "--fresh"/, "--frsh"],
  };

  it.each(Object.keys(cases))("of %s exit 2, cite the cause and write nothing", async (name) => {
    const [arrange, message, word = "shop/cart"] = cases[name];
    const repo = passingRepo();
    arrange(repo);
    const before = repo.contents();
    const run = await repo.verdict("verify", word);
    expect([run.code, run.stdout]).toEqual([2, ""]);
    expect(run.stderr).toMatch(message);
    expect(run.stderr).not.toMatch(/^\s+at /m);
    expect(repo.contents()).toEqual(before);
  });

  it("widens the statuses by feature.statuses", async () => {
    const repo = passingRepo({ feature: { statuses: ["Implemented"] } });
    repo.commit("Done", { [CART]: featureText(["adds", "totals"], "Implemented") });
    expect((await repo.verdict("verify", "shop/cart")).code).toBe(0);
  });

  it("names the cure outside a repository, before the first commit and in a shallow clone", async () => {
    const folder = tempFolder();
    const outside = await startVerdict(["-C", folder, "verify", "shop/cart"]).done;
    expect([outside.code, fs.readdirSync(folder)]).toEqual([2, []]);
    expect(outside.stderr).toContain("git init");

    const unborn = await tempRepo()
      .write({ [CART]: featureText(["a"]) })
      .verdict("verify", "shop/cart", "--json");
    expect([unborn.code, unborn.json.refusals[0].code]).toEqual([2, "NO_COMMITS"]);

    const repo = passingRepo({ judge: scriptedJudge().settings });
    repo.commit("Later");
    const shallow = await repo.clone("--depth", "1").verdict("verify", "shop/cart");
    expect(shallow.code).toBe(2);
    expect(shallow.stderr).toContain("git fetch --unshallow");
  });
});
