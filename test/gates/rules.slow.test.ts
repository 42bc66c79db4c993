import { describe, expect, it } from "vitest";
import * as change from "../support/change.ts";
import { issueRepo } from "../support/issue.ts";
import { FAIL, scriptedJudge } from "../support/judge.ts";
import {
  COMBINED,
  finding,
  found,
  ID,
  judgedRepo,
  reviewers,
  TICKET,
  ticketRepo,
  ticketText,
} from "../support/ticket.ts";
import { executorReceipt, GOOD, GREET, waveRepo } from "../support/wave.ts";

const verify = (repo, ...words) => repo.verdict("verify", ...words);
const receiptOf = async (repo, ...words) => (await verify(repo, ...words, "--json")).json.receipts[0];
const labelOf = async (repo, ...words) => (await receiptOf(repo, ...words)).label;
const approve = (repo, ...words) => repo.verdict("attest", ...words, "--approve", "--yes");

async function answers(repo) {
  await repo.verdict("watch", "--once");
  const events = repo.events().filter(({ payload }) => payload.triggers);
  return events.map(({ name, payload }) => `${name} ${payload.gate} ${payload.subject}`);
}

describe("a workflow's own signal starts its run", () => {
  it.each([
    ["ticket", ID, ticketRepo, ["ticket", ID]],
    ["issue", "DKT-7", issueRepo, ["DKT-7"]],
    ["change", change.SPEC, change.changeRepo, ["change", change.SPEC]],
  ])("implement.completed verifies the %s", async (gate, subject, makeRepo, words) => {
    const repo = makeRepo();
    expect((await repo.verdict("emit", "implement.completed", ...words)).code).toBe(0);
    expect(await answers(repo)).toEqual([`verify.completed ${gate} ${subject}`]);
  });

  it("emit refuses what the daemon would, and another tool may name a ticket by its id alone", async () => {
    const repo = ticketRepo();
    const { code, stderr } = await repo.verdict("emit", "implement.completed", "ticket", "TCK-2-004");
    expect([code, stderr, repo.events()]).toEqual([2, expect.stringContaining("There is no ticket TCK-2-004"), []]);
    repo.append({ name: "implement.completed", artifact: { type: "task", id: ID }, payload: {} });
    expect(await answers(repo)).toEqual([`verify.completed ticket ${ID}`]);
  });

  it("an execute-complete log catches up a ticket, unless its verdict is current", async () => {
    const log = (signal, text) => ({ [`vault/agents/logs/${ID}-execute-${signal}.md`]: text });
    const repo = ticketRepo().write(log("pickup", "Started"));
    expect(await answers(repo)).toEqual([]);
    expect(await answers(repo.write(log("complete", "Done")))).toEqual([`verify.completed ticket ${ID}`]);
    expect((await answers(repo.write(log("complete", "Done again")))).slice(1)).toEqual([
      `verify.skipped ticket ${ID}`,
    ]);
  });
});

describe("a finding ends only with a fix or a person", () => {
  it.each(["spec-review", "craft-review"])("a ticket's Critical finding in the %s", async (task) => {
    const { repo, judge } = judgedRepo({ [task]: found(finding(95)) });
    expect(await labelOf(repo, ID)).toBe("escalate");
    judge.says({});
    const again = await verify(repo, ID);
    expect([again.code, again.stdout]).toEqual([1, expect.stringContaining("Remains: Issue at 95")]);

    await approve(repo, "ticket", ID);
    expect((await repo.verdict("check", "ticket", ID)).code).not.toBe(0);
    expect((await verify(repo, ID)).stdout).toMatch(/Approved by.*ticket status: done/s);
    repo.commit(`${ID}: fix`, { "src/slug.js": "// a fixed slug\n" });
    expect(await labelOf(repo, ID)).toBe("approved");
  });

  it("but a person lifts no failed check of a ticket", async () => {
    const repo = ticketRepo({ settings: { tests: { run: "false" } } });
    await verify(repo, ID);
    expect((await approve(repo, "ticket", ID)).code).toBe(2);
  });

  it("an objection in prose, and an auto-fix item, keep a ticket from done", async () => {
    const { repo, judge } = judgedRepo({ "spec-review": "❌ Issues found: it keeps capitals\n\nfindings: []" });
    expect(await labelOf(repo, ID)).toBe("escalate");
    judge.says({ "spec-review": "✅ Spec compliant\n\nfindings: []", "craft-review": found(finding(85)) });
    expect((await verify(repo, ID)).stdout).toMatch(/approved_with_notes.*ticket status: in_progress/s);
    judge.says({});
    repo.commit(`${ID}: fix`, { "src/slug.js": "// a fixed slug\n" });
    expect((await verify(repo, ID)).stdout).toMatch(/Resolved: Issue at 85.*ticket status: done/s);
  });

  it.each([
    ["failed criterion", { criterion: FAIL }],
    ["High finding", { "additional-testing": found(finding(90, { severity: "High" })) }],
  ])("an issue's %s", async (_, replies) => {
    const judge = reviewers(replies);
    const repo = issueRepo({ issues: [{ criteria: ["Slugs are safe"] }], settings: { judge: judge.settings } });
    expect(await labelOf(repo, "DKT-7")).toBe("BLOCK");
    judge.says({});
    expect(await labelOf(repo, "DKT-7", "--fresh")).toBe("BLOCK");
    repo.commit("Fix DKT-7", { "src/slug.js": "// a fixed slug\n" });
    expect(await labelOf(repo, "DKT-7")).toBe("APPROVE");
  });

  it("a wave's reviewer who changes its mind leaves the decision to a person", async () => {
    const judge = reviewers({ "wave-review": found(finding(90)) });
    const repo = waveRepo({ wave: { verification_mode: "Review" }, settings: { judge: judge.settings } });
    expect(await labelOf(repo, "wave", "1")).toBe("FAIL");
    judge.says({});
    expect(await labelOf(repo, "wave", "1")).toBe("BLOCKED");
    await approve(repo, "wave", "1");
    expect(await labelOf(repo, "wave", "1")).toBe("PASS");
  });
});

describe("no work is no pass", () => {
  it("an issue with no commit, diff or attachment that changed", async () => {
    const repo = issueRepo({ issues: [{ id: "DKT-8", files: [] }] });
    const refusal = { code: 2, stderr: expect.stringContaining("nothing to verify") };
    expect(await verify(repo, "DKT-8")).toMatchObject(refusal);
    repo.docket.edit({ files: ["src/slug.js"], created_at: "2090-01-01T00:00:00Z" });
    expect(await verify(repo, "DKT-8")).toMatchObject(refusal);
    repo.docket.edit({ created_at: "2001-01-01T00:00:00Z" });
    expect((await verify(repo, "DKT-8")).code).toBe(0);
  });

  it("a ticket whose produced file is empty", async () => {
    const repo = ticketRepo({ files: { [TICKET]: ticketText({ produced_files: ["a.js", "a/.gitkeep"] }) } });
    repo.commit(`${ID}: more`, { "a.js": "\n", "a/.gitkeep": "" });
    expect((await verify(repo, ID)).stdout).toMatch(/work is empty: a\.js\..*ticket status: escalate/s);
    repo.commit(`${ID}: fill it`, { "a.js": "export {};\n" });
    expect((await verify(repo, ID)).stdout).toContain("ticket status: done");
  });

  it("a report of passing tests that only a search backs", async () => {
    const work = { ...GOOD, ...executorReceipt(1, { summary: "All tests pass and everything works." }) };
    const { label, findings } = await receiptOf(waveRepo({ work }), "wave", "1");
    expect([label, findings[0].summary]).toEqual(["FAIL", expect.stringContaining("I10")]);
    expect(await labelOf(waveRepo({ work, settings: { tests: { run: "node src/greet.js" } } }), "wave", "1")).toBe(
      "PASS",
    );
  });

  const second = { outputs: "[b.md]", verification_command: "`grep b b.md`", verification_mode: "Test" };

  it("a wave whose predecessor was never verified, or whose output it broke", async () => {
    const repo = waveRepo({ waves: [GREET, second], work: { ...GOOD, "b.md": "b" } });
    expect(await labelOf(repo, "wave", "2")).toBe("BLOCKED");
    await verify(repo, "wave", "1");
    const { label, findings } = await receiptOf(repo.write({ "src/greet.js": "bye" }), "wave", "2");
    expect([label, findings[0].summary]).toEqual(["FAIL", expect.stringContaining("Wave 1 still holds")]);
    expect(await labelOf(repo.write(GOOD), "wave", "2")).toBe("PASS");
  });

  it("a wave that edits what a person approved in an earlier one", async () => {
    const first = { ...GREET, verification_command: undefined, verification_mode: "Attestation" };
    const repo = waveRepo({ waves: [first, second], work: { ...GOOD, "b.md": "b" } });
    await verify(repo, "wave", "1");
    await approve(repo, "wave", "1");
    expect(await labelOf(repo, "wave", "2")).toBe("PASS");
    expect(await labelOf(repo.write({ "src/greet.js": "bye" }), "wave", "2")).toBe("BLOCKED");
  });
});

describe("a command that a criterion names is run, or reading does not pass it", () => {
  const criteria = ["npm run smoke exits 0", "npm run fine exits 0", "`node cli.js <name>` exits 0"];
  const files = { "package.json": { scripts: { smoke: "exit 1", fine: "exit 0" } } };

  it.each([
    ["DKT-7", (settings) => issueRepo({ issues: [{ criteria }], files, settings })],
    [
      ID,
      (settings) => ticketRepo({ files: { ...files, [TICKET]: ticketText({ exit_criteria: criteria }) }, settings }),
    ],
  ])("in %s", async (subject, makeRepo) => {
    const receipt = await receiptOf(makeRepo({ judge: scriptedJudge().settings }), subject);
    expect(receipt.criteria.map(({ verdict, by }) => `${verdict}/${by}`)).toEqual([
      "fail/check",
      "pass/check",
      "error/judge",
    ]);
  });

  it("and a subshell hides no failure of a wave's command", async () => {
    const wave = { verification_command: "`(grep hello src/greet.js || echo failed) && echo finished`" };
    expect(await labelOf(waveRepo({ wave, work: { "src/greet.js": "bye" } }), "wave", "1")).toBe("FAIL");
    const honest = { verification_command: "`(grep hello src/greet.js) && echo finished`" };
    expect(await labelOf(waveRepo({ wave: honest }), "wave", "1")).toBe("PASS");
  });
});

it("announces a ticket's stages in the operator's language, and points its proof of work at evidence", async () => {
  const files = {
    ".claude/references/language.md": "interface: es\n",
    "a.test.js": 'require("node:test")("a", () => {});\n',
  };
  const { repo } = judgedRepo({}, { files, settings: { tests: { runner: "node", run: "node --test" } } });
  const { stderr } = await verify(repo, ID);
  expect(stderr).toMatch(/Ejecutando la etapa 1.*Etapa 1 superada.*Clasificando/s);
  expect(stderr).not.toContain("Stage");
  const [, log] = /`test_output`: (\S+) — pass/.exec(repo.read(COMBINED));
  expect(repo.read(log)).toContain("node --test");
});
