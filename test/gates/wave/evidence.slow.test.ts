import { describe, expect, it } from "vitest";
import { scriptedJudge } from "../../support/judge.ts";
import { GOOD, GREET, PLAN, planText, STATE, waveRepo } from "../../support/wave.ts";
import { attest, verify } from "./support.ts";

const waits = { code: 3, view: { verdict: "BLOCKED", attestation_required: true } };

describe("a wave waits for a person", () => {
  it.each([
    ["in a second mode", { verification_mode: "Test + Attestation" }],
    ["in Review with no judge", { verification_mode: "Review" }],
    ["where nothing confirms its checkpoint", { verification_mode: "Observation", verification_command: undefined }],
  ])("%s, who can settle it", async (_name, wave) => {
    const repo = waveRepo({ wave });
    expect(await verify(repo)).toMatchObject(waits);
    expect((await attest(repo, "approve")).view.verdict).toBe("PASS");
    expect((await repo.verdict("check", "wave", "1")).code).toBe(0);
  });

  it("where its output is unchanged, and the command is about something else", async () => {
    const wave = { outputs: "[README.md (add install section)]" };
    const repo = waveRepo({ wave, before: { ...GOOD, "README.md": "# Greet\n" }, work: {} });
    expect(await verify(repo)).toMatchObject(waits);
    expect((await verify(repo.write({ "README.md": "# Greet\n\n## Install\n" }))).view.status).toBe("PASS");
  });
});

it("takes the existence of a file for no proof of behaviour", async () => {
  const wave = { checkpoint: undefined, verification_command: "`test -f src/greet.js`" };
  expect((await verify(waveRepo({ wave }))).view.failure_reason).toMatch(/Question 2.*only shows that files exist/);
  expect((await verify(waveRepo({ wave, thens: ["src/greet.js exists"] }))).code).toBe(0);
});

it("holds a wave back while an earlier one has failed", async () => {
  const second = { outputs: "[b.md]", verification_command: "`grep b b.md`", verification_mode: "Test" };
  const repo = waveRepo({ waves: [GREET, second], work: { "src/greet.js": "bye", "b.md": "b" } });
  await verify(repo, 1);
  expect(await verify(repo, 2)).toMatchObject({
    code: 3,
    view: { attestation_required: false, failure_reason: expect.stringContaining("Wave 1 has not passed") },
  });
  expect((await repo.verdict("attest", "wave", "2", "--approve", "--yes")).code).toBe(2);
  expect((await repo.write(GOOD).verdict("verify", "wave", "--stale")).code).toBe(0);
  expect((await repo.verdict("check", "wave")).code).toBe(0);
});

it("holds declared outputs against Out of Scope", async () => {
  const judge = scriptedJudge();
  const repo = waveRepo({
    wave: { outputs: "[src/greet.js, src/store.js]" },
    settings: { judge: judge.settings },
    before: {
      [`${STATE}/scope.md`]: "## Out of Scope\n- Cron wiring for greet.js\n- Changes to store.js\n",
      "src/store.js": "1",
    },
  });
  expect((await verify(repo.write({ "src/store.js": "2" }))).view.veto_item).toMatch(/store.js is out of scope/);
  expect((await verify(repo.write({ "src/store.js": "1", [PLAN]: planText([GREET]) }))).code).toBe(0);
  expect(judge.calls()[0]).toMatchObject({ task: "scope-review", prompt: expect.stringContaining("- src/greet.js") });
});

it("lets the plan expect a red suite, and is then PARTIAL", async () => {
  const repo = waveRepo({ wave: { suite: "may fail" }, settings: { tests: { run: "false" } } });
  expect((await verify(repo)).view).toMatchObject({ verdict: "PASS", status: "PARTIAL" });
});
