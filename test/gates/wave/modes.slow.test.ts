import { describe, expect, it } from "vitest";
import { scriptedJudge } from "../../support/judge.ts";
import { executorReceipt, GREET, waveRepo } from "../../support/wave.ts";
import { attest, cited, verify } from "./support.ts";

const FINDING = {
  summary: "it shouts",
  location: "src/greet.js:1",
  confidence: 90,
  criterion: "AC1",
  fix: "Use lower case.",
};
const inMode = (verification_mode, fields = {}, rest = {}) =>
  waveRepo({ wave: { verification_mode, ...fields }, ...rest });

/** A wave whose clauses pass, and whose reviews give `reply`. */
function reviewed(mode, reply, fields = {}) {
  const judge = scriptedJudge(
    new Function("asked", `return asked.task === "criterion" ? ${JSON.stringify(cited())} : ${JSON.stringify(reply)}`),
  );
  return inMode(mode, fields, { settings: { judge: judge.settings } });
}

describe("modes", () => {
  it("Test fails on a bug with the assertion and its output, and is not blocked", async () => {
    const repo = inMode("Test", { verification_command: "`node -e \"require('assert').equal(1, 2)\"`" });
    const { code, view, receipt } = await verify(repo);
    expect([code, view.spec_compliance, view.mode_check_result, view.immediate_blocked]).toEqual([
      1,
      "PASS",
      "FAIL",
      false,
    ]);
    expect(view.fix_recommendation).toMatch(/AC1.*AssertionError.*1 == 2.*greet.js says hello.*Where: src\/greet.js/);
    expect(repo.read(receipt.evidence[0])).toContain("1 == 2");
  });

  it("Test runs diagnostics first, and the suites if it has no command", async () => {
    const failed = await verify(inMode("Test", {}, { settings: { lint: "false" } }));
    expect([failed.code, failed.view.checks_run.at(-1)]).toEqual([1, "diagnostics"]);
    const passed = await verify(
      inMode("Test", { verification_command: undefined }, { settings: { tests: { run: "node src/greet.js" } } }),
    );
    expect([passed.code, passed.view.checks_passed]).toEqual([0, expect.arrayContaining(["suite:tests"])]);
  });

  it.each([
    ["`false || true`", /Question 2.*cannot fail/],
    ["`node -p \"'not ok 1'\"`", /reports a failure/],
    ["`node --test`", /no test ran/],
    ["`node -p \"'test result: ok. 0 passed'\"`", /no test ran/],
    ["`node -p \"'\\x1b[31m2 failed'\"`", /reports a failure/],
    ["`no-such-program`", /could not start/],
  ])("Test does not pass on %s", async (verification_command, expected) => {
    expect((await verify(inMode("Test", { verification_command }))).view.failure_reason).toMatch(expected);
  });

  it("Observation is flagged as weak for code, and names an empty artifact", async () => {
    expect((await verify(inMode("Observation"))).view).toMatchObject({
      verdict: "PASS",
      findings: [expect.stringMatching(/^P2.*too weak/)],
    });
    const empty = inMode("Observation", { verification_command: undefined }, { work: { "src/greet.js": "" } });
    expect((await verify(empty)).view.failure_reason).toBe("The artifact src/greet.js is empty.");
  });

  it("Measurement passes at the threshold, and fails beyond it", async () => {
    const measure = (figure) =>
      verify(inMode("Measurement", { threshold: "p95 <= 200 ms", verification_command: `\`echo p95: ${figure}ms\`` }));
    expect((await measure(200)).view.verdict).toBe("PASS");
    expect((await measure(200.5)).view.failure_reason).toMatch(/measured 200.5 against the threshold p95 <= 200 ms/);
  });

  it.each(["Audit", "Review", "Demonstration"])(
    "%s passes on acceptance, and fails with each finding",
    async (mode) => {
      expect((await verify(reviewed(mode, { findings: [{ ...FINDING, severity: "P2" }] }))).view).toMatchObject({
        status: "PASS",
        severity_max: "P2",
      });
      const { view } = await verify(
        reviewed(mode, { findings: [FINDING, { ...FINDING, summary: "it leaks", severity: "P0" }] }),
      );
      expect(view).toMatchObject({ verdict: "FAIL", mode_check_result: "FAIL", veto_item: "AC1: it leaks" });
      expect(view.fix_recommendation).toContain("AC1: it shouts. Use lower case. Where: src/greet.js:1");
    },
  );

  it.each([
    [{ findings: [], verdict: "REVISE" }, "fail", undefined],
    [{ findings: [], verdict: "ESCALATE" }, "blocked", "person"],
    [{ findings: [], verdict: "NOT_TRIGGERED" }, "blocked", "service"],
    ["Looks good to me.", "blocked", "service"],
  ])("Review does not pass on %j, nor on a rerun with no judge", async (reply, outcome, waiting) => {
    const repo = reviewed("Review", reply);
    const { receipt } = await verify(repo);
    expect([receipt.outcome, receipt.waiting_for]).toEqual([outcome, waiting]);
    expect((await verify(repo, 1, "--no-judge")).code).not.toBe(0);
  });

  it("Audit keeps an escalation when the judge is turned off", async () => {
    const judge = scriptedJudge({ findings: [], verdict: "ESCALATE" }).settings;
    const repo = inMode("Audit", {}, { settings: { judge, checks: { "wave-1#ac:greeting-1": "true" } } });
    for (const flags of [[], ["--no-judge"]])
      expect((await verify(repo, 1, ...flags)).receipt.waiting_for).toBe("person");
  });

  it("Demonstration says what happened instead, and accepts no mock", async () => {
    const demonstrate = (command) => verify(inMode("Demonstration", { verification_command: `\`${command}\`` }));
    expect((await demonstrate("echo got 500; exit 1")).view.failure_reason).toMatch(/exited 1: got 500/);
    expect((await demonstrate("node src/greet.js --mock")).view.failure_reason).toMatch(/against a mock/);
  });

  it("Attestation pauses until a person approves or rejects", async () => {
    const repo = inMode("Attestation");
    expect(await verify(repo)).toMatchObject({
      code: 3,
      view: { verdict: "BLOCKED", attestation_required: true, attestation_received: false },
    });
    expect((await attest(repo, "reject", "--note", "Too loud")).view.fix_recommendation).toContain("Too loud");
    expect((await verify(repo)).code).toBe(1);
    expect((await attest(repo, "approve")).view).toMatchObject({ verdict: "PASS", attestation_received: true });
    expect((await verify(repo)).code).toBe(0);
    expect((await repo.verdict("check", "wave", "1")).code).toBe(0);
    const { code, view } = await verify(repo.write({ "src/greet.js": "hello again" }));
    expect([code, view.not_tested.at(-1)]).toEqual([3, expect.stringMatching(/approval .* does not cover/)]);
  });

  it.each([
    ["a missing service", [{ ...GREET, ready: "`false`" }], "service"],
    ["an irreversible step", [{ ...GREET, irreversible: "true" }], "person"],
    ["a deadlock", [{ ...GREET, depends_on: "Wave 2" }, { inputs: "Wave 1 output" }], "person"],
  ])("blocks at once on %s", async (_name, waves, waiting_for) => {
    const { view, receipt } = await verify(waveRepo({ waves }));
    expect([view.verdict, view.immediate_blocked, view.revise_cycles_used, receipt.waiting_for]).toEqual([
      "BLOCKED",
      true,
      0,
      waiting_for,
    ]);
    expect(view.checks_run).not.toContain("command");
  });
});

describe("before a pass", () => {
  it("fails a claim that nothing backs, and accepts one that this run's output does", async () => {
    const claim = executorReceipt(1, { summary: "All tests pass." });
    const unbacked = await verify(
      reviewed("Audit", { findings: [] }, { verification_command: undefined }).write(claim),
    );
    expect(unbacked.view.failure_reason).toMatch(/I10, question 1/);
    const backed = waveRepo({ wave: { verification_command: "`node src/greet.js | grep hello`" } });
    expect((await verify(backed.write(claim))).view).toMatchObject({ verdict: "PASS", severity_max: "P2" });
  });

  it("fails question 4 when there is no evidence at all", async () => {
    const { view } = await verify(waveRepo({ waves: [{ outputs: "[]", verification_mode: "Observation" }], work: {} }));
    expect(view.failure_reason).toMatch(/Question 4/);
  });

  it("takes no judged pass that cites nothing", async () => {
    const judge = scriptedJudge({ verdict: "pass", justification: "Looks right." });
    const { view } = await verify(waveRepo({ settings: { judge: judge.settings } }));
    expect([view.status, view.checks_passed.includes("AC1")]).toEqual(["FAIL", false]);
  });
});
