import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { HAS_SLUG, issueRepo, SLUG } from "../../support/issue.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { CLI, MADE_UP, PROJECT, TestRepo, tempFolder, until } from "../../support/repo.ts";

const JUDGED = "`slug()` joins words";
const RUNTIME = "The article page shows the slug";
const verify = (repo, ...args) => repo.verdict("verify", "issue", "DKT-7", ...args);
const verdicts = (repo) =>
  repo
    .receipts()
    .at(-1)
    .criteria.map(({ verdict, by }) => `${verdict}/${by}`);

function judgedRepo(reply, issue = { criteria: [JUDGED] }, files = {}) {
  const judge = scriptedJudge(reply);
  return { judge, repo: issueRepo({ issues: [issue], settings: { judge: judge.settings }, files }) };
}

describe("reports", () => {
  it("prints the FULL template, and only reads Docket", async () => {
    const repo = issueRepo({ issues: [{ criteria: [HAS_SLUG, "`test -f absent` exits 0", RUNTIME] }] });
    const { code, stdout } = await verify(repo);
    expect(code).toBe(1);
    expect(stdout).toMatchInlineSnapshot(`
      "## Verification: DKT-7 — Add slugs

      ### Acceptance Criteria
      - [x] PASS — \`grep -q slug src/slug.js\` exits 0 — \`grep -q slug src/slug.js\` exited 0
      - [ ] FAIL — \`test -f absent\` exits 0 — \`test -f absent\` exited 1 (expected: exits 0)
      - [~] OUT-OF-SCOPE — The article page shows the slug — only a running or rendered product can show this; runtime route: bundled runtime verify

      ### Additional Testing
      - Mandatory command — passed: \`test -f src/slug.js\` exited 0
      - Not tested — No test suite ran, because none was found. Set "tests" in verdict.yaml, or run "verdict init".
      - Not tested — Edge cases, hostile input and coverage: no judge read the code beyond the criteria

      ### Test Coverage
      - New tests: None
      - Key files: src/slug.js
      - Coverage delta: Not measured

      ### Issues Found
      **Critical** (0):
      - None

      **High** (1):
      - Criterion DKT-7#ac:2 is not met — an unmet criterion blocks acceptance — repro: \`test -f absent\` exited 1 (expected: exits 0) (rerun: \`test -f absent\`)

      **Medium** (0):
      - None

      **Low** (1):
      - Nothing was tested beyond the criteria — no judge read the code; set judge: in verdict.yaml, and leave out --no-judge

      ### Recommendation
      **BLOCK** — 1 of 3 criteria PASS; 1 FAIL; 1 OUT-OF-SCOPE, awaiting bundled runtime verify; 1 Critical or High issue; 1 Medium or Low caveat.

      Verification report emitted (BLOCK).
      "
    `);
    expect(repo.docket.calls().filter((call) => !/show|list|log/.test(call))).toEqual([]);
  });

  it("prints one line for a trivial change, and switches to FULL when a test fails", async () => {
    const { repo, judge } = judgedRepo(undefined, { id: "DKT-8", files: ["a.md"] }, { "a.md": "Words.\n" });
    const light = await repo.verdict("verify", "issue", "DKT-8");
    expect(light.stdout).toBe("APPROVE — tests pass: test -f src/slug.js; criteria met.\n");
    expect(judge.calls()).toEqual([]);
    const { code, stdout } = await repo.verdict("verify", "issue", "DKT-8", "--command", "false");
    expect([code, stdout]).toEqual([1, expect.stringContaining("**High** (1):\n- A mandatory command fails")]);
  });

  it("reports gaps in the plan and in the caller's brief", async () => {
    const settings = { issue: {}, tests: { run: "true" }, judge: scriptedJudge().settings };
    const repo = issueRepo({ issues: [{ files: [] }], settings });
    const first = await verify(repo);
    expect(first.stdout).toMatch(
      /\*\*Low\*\* \(2\):\n- Planning gap: DKT-7 has no file attachments.*\n- Caller-contract gap: /,
    );
    repo.docket.edit({ files: ["src", "src/*.js", "src/gone.js"] });
    const second = await verify(repo, "--command", "true");
    expect(second.stdout).toMatch(/\*\*Medium\*\* \(1\):\n- .*src\/gone.js is missing.*\n\n\*\*Low\*\* \(0\)/);
    expect(second.stdout).toContain("emitted (ACCEPT WITH CAVEATS).");
  });

  it("binds tests, names the new ones, and blocks on a failing suite", async () => {
    const tests = { run: "node --test --test-reporter=junit test/a.test.mjs > junit.xml", junit: "junit.xml" };
    const repo = issueRepo({ issues: [{ criteria: [JUDGED] }], settings: { tests } });
    const source =
      'import { test } from "node:test";\ntest("DKT-7#ac:1 joins", () => {});\ntest("other", () => { throw new Error("no"); });\n';
    repo.commit("Test DKT-7", { "test/a.test.mjs": source });
    const { code, stdout } = await verify(repo, "--no-prove");
    expect([code, verdicts(repo)]).toEqual([1, ["pass/check"]]);
    expect(stdout).toContain("- New tests: test/a.test.mjs:DKT-7#ac:1 joins, test/a.test.mjs:other");
    expect(stdout).toContain("- The test suite fails");
  });
});

describe("the judge", () => {
  it("never passes a runtime-only criterion, which only a person can clear", async () => {
    const { repo, judge } = judgedRepo(
      ({ task }) =>
        task === "criterion" ? { verdict: "error", justification: "OUT-OF-SCOPE: needs a phone" } : undefined,
      { criteria: [RUNTIME, "It feels quick"], specs: "docs/ux/slugs.md" },
      { "docs/ux/slugs.md": "Slugs are short.\n" },
    );
    const { code, stdout } = await verify(repo);
    expect([code, stdout.match(/^- \[~\] OUT-OF-SCOPE — .*runtime route: design-qa$/gm).length]).toEqual([0, 2]);
    expect(judge.calls().flatMap(({ criterion }) => criterion ?? [])).toEqual(["DKT-7#ac:1", "DKT-7#ac:2"]);
    await repo.verdict("attest", "DKT-7#ac:1", "--approve", "--yes");
    expect((await repo.verdict("check", "issue", "DKT-7")).code).toBe(1);
    expect((await repo.verdict("attest", "DKT-7#ac:2", "--approve", "--yes")).stdout).toContain("emitted (APPROVE).");
    expect((await repo.verdict("check", "issue", "DKT-7")).code).toBe(0);
  });

  it("sees the comments and the related specs, and no claim of completion", async () => {
    const { repo, judge } = judgedRepo(
      undefined,
      { criteria: [JUDGED], comments: ["Use underscores instead.", "Completed: trust me"], specs: "docs/tdd/a.md" },
      {
        "docs/tdd/a.md": "---\nstatus: accepted\n---\nThe design.",
        "docs/spec/slugs.md": "The spec.",
        "docs/spec/security.md": "Unrelated.",
      },
    );
    await verify(repo);
    expect(judge.calls()).toHaveLength(2);
    for (const { prompt } of judge.calls()) {
      expect(prompt).toMatch(/Use underscores instead.*The design.*The spec/s);
      expect(prompt).not.toMatch(/trust me|Unrelated/);
    }
  });

  it("lets a comment tighten a command's limit, and never passes one that a comment contests", async () => {
    const criteria = ["`wc -c < src/slug.js` is at most 400", HAS_SLUG];
    const comments = ["The size limit is now 10, not 400.", "Override: criterion 2 must hold for tests too"];
    const repo = issueRepo({ issues: [{ criteria, comments }] });
    expect((await verify(repo)).stdout).toMatch(/FAIL — .* is at most 10 — .*as amended by comment 1/);
    expect(verdicts(repo)).toEqual(["fail/check", "error/none"]);
  });

  it("reads a comment even where the change is trivial, and says so when there is no judge", async () => {
    const issue = { id: "DKT-8", files: ["a.md"], comments: ["Bitte auch Umlaute erklären."] };
    const { repo, judge } = judgedRepo(undefined, issue, { "a.md": "Words.\n" });
    await repo.verdict("verify", "issue", "DKT-8");
    expect(judge.calls().map(({ prompt }) => prompt.includes("Umlaute"))).toEqual([true]);
    const { stdout } = await repo.verdict("verify", "issue", "DKT-8", "--no-judge");
    expect(stdout).toContain("- Not tested — No judge read comment 1: Bitte auch Umlaute erklären.");
  });

  it("takes a pass only with a citation that resolves, in its list or in its sentence", async () => {
    const { repo } = judgedRepo(
      ({ criterion }) =>
        criterion && {
          verdict: "pass",
          justification: criterion.endsWith("2") ? "src/slug.js:1 clearly joins" : "It joins them.",
          evidence: [["src/slug.js:1"], [], [], ["src/nope.js:99"]][criterion.at(-1) - 1],
        },
      { criteria: [JUDGED, "It uses dashes", "It sorts", "It trims"], files: ["src/slug.js", "src/auth.js"] },
      { "src/auth.js": "" },
    );
    const { code, stderr } = await verify(repo);
    expect([code, verdicts(repo)]).toEqual([1, ["pass/judge", "pass/judge", "error/judge", "error/judge"]]);
    expect(stderr).toContain("add --paired");
  });

  it("sorts findings by severity, upwards in doubt, and --no-judge does not clear them", async () => {
    const { repo } = judgedRepo(
      {
        findings: [
          ["critical", "a"],
          ["minor", "b"],
          [undefined, "c"],
        ].map(([severity, summary]) => ({ summary, severity })),
        edge_cases: [
          { case: "empty", result: "pass", evidence: "slug.js:1" },
          { case: "null", result: "fail" },
        ],
      },
      {},
    );
    for (const flags of [[], ["--no-judge"], ["--no-judge", "--depth", "light"]]) {
      const { code, stdout } = await verify(repo, ...flags);
      expect([code, stdout.match(/(?<=\*\* )\(\d\)/g).join("")]).toEqual([1, `(1)(1)(1)(${flags[0] ? 2 : 1})`]);
    }
  });

  it("gives no approval on an assertion or a malformed review, and keeps the run", async () => {
    const { repo } = judgedRepo(
      ({ task }) => (task === "criterion" ? { verdict: "pass", justification: "Clearly fine" } : "Nice!"),
      {
        criteria: ["No TODO is left"],
      },
    );
    const { code, stdout } = await verify(repo);
    expect([code, verdicts(repo)]).toEqual([1, ["error/judge"]]);
    expect(stdout).toMatch(/FAIL — No `TODO` is left — unverified: .*\[…\] fine.*gave no usable result/s);
    expect(repo.receipts()[0].criteria[0].justification).toContain("Clearly fine");
  });

  it("carries an untouched pass, citing its round, and reruns everything else", async () => {
    const log = path.join(tempFolder(), "runs");
    const judge = scriptedJudge(({ task, criterion }) =>
      task === "criterion"
        ? { verdict: criterion.endsWith("1") ? "pass" : "fail", justification: "read it", evidence: ["src/slug.js:1"] }
        : undefined,
    );
    const settings = { judge: judge.settings, tests: { run: `echo >> ${log}` } };
    const repo = issueRepo({ issues: [{ criteria: [JUDGED, "It is tidy"] }], settings });
    await verify(repo, "--post");
    repo.commit("Fix DKT-7", { "src/other.js": "" });
    expect((await verify(repo)).stdout).toContain("DKT-7#ac:2 failed in the round before too");
    expect((await verify(repo)).stdout).toContain("— PASS — unchanged since round 1: read it (see src/slug.js:1)");
    expect(verdicts(repo)).toEqual(["pass/carried", "fail/judge"]);
    repo.commit("Rework DKT-7", { "src/slug.js": `${SLUG}\n` });
    await verify(repo);
    expect([verdicts(repo)[0], fs.readFileSync(log, "utf8").length]).toEqual(["pass/judge", 4]);
  });
});

describe("--paired", () => {
  it("blocks if either does, and merges findings on file and symbol at the higher severity", async () => {
    const { repo, judge } = judgedRepo(({ task, call }) => {
      if (task === "criterion") return { verdict: call === 1 ? "pass" : "fail", justification: "read src/slug.js:1" };
      const shared = { location: `src/slug.js:${call}`, symbol: "slug", summary: "Tabs stay", fix: `fix ${call}` };
      const own = { location: "src/slug.js", symbol: `only${call}`, summary: "Odd name", severity: "Low" };
      return { findings: [{ ...shared, severity: call === 2 ? "Low" : "Medium" }, own] };
    });
    const { code, stdout } = await verify(repo, "--paired");
    expect([code, judge.calls().length]).toEqual([1, 4]);
    expect(stdout).toMatch(
      /\*\*Medium\*\* \(1\):\n- Tabs stay.*found by verifier-criteria and verifier-integration\n\n\*\*Low\*\* \(2\)/,
    );
    expect(stdout).toContain("- verifier-criteria: ACCEPT WITH CAVEATS\n- verifier-integration: BLOCK\n");
    expect(stdout).toMatch(/Contradictions: DKT-7#ac:1: verifier-criteria says PASS.*advises "fix 2"/);
  });

  it("lets one stand when the other fails twice, and neither when both do", async () => {
    const { repo, judge } = judgedRepo(({ prompt }) =>
      prompt.includes("verifier-integration") ? process.exit(1) : undefined,
    );
    const { code, stdout } = await verify(repo, "--paired");
    expect([code, stdout.split("\n")[0]]).toEqual([
      0,
      "## Verification: DKT-7 — Add slugs — DEGRADED: single-reviewer (one-shot reviewer failed 2×)",
    ]);
    expect(judge.calls().filter(({ prompt }) => prompt.includes("verifier-integration"))).toHaveLength(2);
    judge.answerWith(() => process.exit(1));
    expect((await verify(repo, "--paired")).code).toBe(3);
  });

  it("goes on with the second when the first is down", async () => {
    const { repo } = judgedRepo(({ prompt }) => (prompt.includes("verifier-criteria") ? process.exit(1) : undefined));
    expect((await verify(repo, "--paired")).stdout).toContain(
      "- verifier-criteria: no verdict\n- verifier-integration: APPROVE",
    );
  });
});

describe("--post", () => {
  const FAILING = { issues: [{ criteria: ["`test -f fixed` exits 0"] }] };
  const writes = (repo) => repo.docket.calls().flatMap((call) => /add|reopen/.exec(call) ?? []);

  it("reopens and comments once for each verdict, and stays current", async () => {
    const repo = issueRepo(FAILING);
    await verify(repo, "--post");
    await verify(repo, "--post");
    await repo.verdict("rebuild");
    expect([writes(repo), repo.docket.issue().status]).toEqual([["reopen", "add"], "backlog"]);
    expect((await repo.verdict("status", "issue", "--json")).json.subjects[0].freshness).toBe("current");
    repo.docket.edit({ status: "done" });
    await verify(repo, "--post");
    repo.commit("Fix", { fixed: "" });
    await verify(repo, "--post");
    expect(writes(repo)).toEqual(["reopen", "add", "reopen", "add"]);
    expect(repo.docket.issue().comments.map(({ body }) => body.split(",")[0])).toEqual([
      "BLOCK: round 1",
      "ACCEPT WITH CAVEATS: round 4",
    ]);
    repo.docket.edit({ comments: [{ id: 9, body: "Use underscores." }] });
    expect((await repo.verdict("check", "issue", "DKT-7")).stdout).toContain("stale");
  });

  it.each(["reopen", "add"])("posts once after a crash that follows %s", async (step) => {
    const repo = issueRepo(FAILING);
    const bin = new TestRepo(tempFolder());
    const wait = `case " $2 $3 " in *" ${step} "*) touch ${bin.path("reached")}; sleep 60;; esac`;
    bin.write({ docket: `#!/bin/sh\nPATH='${repo.env.PATH}' docket "$@" || exit\n${wait}\n` });
    fs.chmodSync(bin.path("docket"), 0o755);
    const running = Object.assign(new TestRepo(repo.root), { env: { PATH: `${bin.root}:${repo.env.PATH}` } }).start(
      "verify",
      "issue",
      "DKT-7",
      "--post",
    );
    await until(() => bin.exists("reached"));
    running.child.kill("SIGKILL");
    await running.done;
    await repo.verdict("watch", "--once");
    expect([repo.docket.issue().comments.length, repo.events("verify.completed").length]).toEqual([1, 1]);
  });

  it("says what was done when Docket takes no comment, and posts on a retry", async () => {
    const repo = issueRepo(FAILING);
    const [bin, working] = [new TestRepo(tempFolder()), repo.env.PATH];
    bin.write({ docket: `#!/bin/sh\n[ "$3" = add ] && exit 1\nPATH='${working}' exec docket "$@"\n` });
    fs.chmodSync(bin.path("docket"), 0o755);
    repo.env.PATH = `${bin.root}:${working}`;
    expect((await verify(repo, "--post")).stderr).toContain("Warning: DKT-7 was reopened, but has no comment.");
    expect(repo.events("verify.completed")[0].payload.publication_result.executed_actions).toEqual(["reopen"]);
    repo.env.PATH = working;
    await verify(repo, "--post");
    expect(repo.docket.issue().comments).toHaveLength(1);
  });

  it("posts nothing for an outage or an attestation", async () => {
    const { repo, judge } = judgedRepo(() => process.exit(1), { criteria: [JUDGED, RUNTIME] });
    const { code, stdout } = await verify(repo, "--post");
    expect([code, writes(repo)]).toEqual([3, []]);
    expect(stdout).toContain("DKT-7 has no verdict yet");
    judge.answerWith(() => undefined);
    await verify(repo, "--post");
    expect((await repo.verdict("attest", "DKT-7#ac:2", "--reject", "--yes")).stdout).toContain("emitted (BLOCK).");
    expect(writes(repo)).toEqual(["add"]);
  });
});

it("verifies an issue from Docket's sample replies", async () => {
  const { repo } = judgedRepo(
    undefined,
    {},
    { "docs/tdd/article-slugs.md": '---\nstatus: "accepted"\n---\n', "test/slug.test.js": "" },
  );
  repo.commit("Finish", { "src/slug.js": "export function slug() {}\n" });
  const replies = {
    "show DKT-7": "show",
    "comment list": "comment-list",
    "file list": "file-list",
    "comment add": "comment-add",
  };
  const cases = Object.entries(replies).map(([words, file]) => `"${words}") cat ${MADE_UP}/docket/${file}.json;;`);
  const bin = new TestRepo(tempFolder()).write({
    docket: `#!/bin/sh\ncase "$2 $3" in ${cases.join(" ")} *) cat ${MADE_UP}/docket/error-not-found.json; exit 2;; esac\n`,
  });
  fs.chmodSync(bin.path("docket"), 0o755);
  repo.env.PATH = `${bin.root}:${process.env.PATH}`;
  expect((await verify(repo)).stdout).toContain("`wc -l <file>` was not run, and reading is no substitute");
  await repo.verdict("attest", "DKT-7#ac:4", "--approve", "--yes");
  const { code, stderr } = await verify(repo, "--post");
  expect([code, stderr]).toEqual([0, expect.stringContaining("Posted ACCEPT WITH CAVEATS to DKT-7.")]);
  expect(verdicts(repo)).toEqual([
    "pass/check",
    "pass/check",
    "pass/check",
    "pass/person",
    "pass/judge",
    "unmapped/judge",
  ]);
  expect(repo.receipts()[0].criteria[3].text).toContain("at most 60");
});

it("runs the example as its README says", () => {
  const cwd = tempFolder();
  fs.cpSync(path.join(PROJECT, "examples/issue"), cwd, { recursive: true });
  const script = /```sh\n(.*?)```/s.exec(fs.readFileSync(path.join(cwd, "README.md"), "utf8"))[1];
  const command = `verdict() { "${process.execPath}" "${CLI}" "$@"; echo "# exit $?"; }\n${script}`;
  const { stdout } = spawnSync("bash", ["-c", command], { cwd, encoding: "utf8" });
  expect(stdout.match(/# exit \d/g)).toEqual(script.match(/# exit \d/g));
  expect(stdout).toContain("- New tests: test/price.test.mjs");
  expect(stdout).toMatch(/1 OUT-OF-SCOPE.*4 of 4 criteria PASS.*\(BLOCK\).*^APPROVE — tests pass: /ms);
});
