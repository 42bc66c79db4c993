import { describe, expect, it } from "vitest";
import { sha256 } from "../../../src/base/digest.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { startVerdict, tempRepo } from "../../support/repo.ts";
import {
  CARD,
  cardText,
  executorReceipt,
  GOOD,
  GREET,
  PLAN,
  planText,
  RECEIPTS,
  STATE,
  waveRepo,
  waveViews,
} from "../../support/wave.ts";
import { verify } from "./support.ts";

const SCOPE = {
  [`${STATE}/scope.md`]: "# Scope\n## Out of Scope\n- Cron wiring for greet.js\n- Changes to store.js\n",
  "src/store.js": "1",
};

describe("refusals", () => {
  it.each([
    ["UNFINISHED", 1, { "src/greet.js": null }],
    ["UNFINISHED", 1, executorReceipt(1, { status: "IN_PROGRESS" })],
    ["UNFINISHED", 1, { [`${RECEIPTS}/wave-1-receipt.json`]: '{"wave": 1,' }],
    ["NO_WAVE", 2, {}],
    ["NO_CARD", 1, { [CARD]: null }],
    ["NO_PLAN", 1, { [PLAN]: null }],
    ["OTHER_TASK", 1, { [CARD]: cardText(undefined, "other") }],
    ["OUTSIDE_REPOSITORY", 1, { [PLAN]: planText([{ ...GREET, outputs: "[../a.js]" }]) }],
    ["UNKNOWN_CRITERION", 1, { "verdict.yaml": { checks: { "wave-1#ac:1": "false" } } }],
    ["NOTHING_DECIDES", 1, { [PLAN]: planText([{ ...GREET, verification_mode: "Audit" }]) }],
  ])("gives %s and writes no receipt", async (code, wave, files) => {
    const repo = waveRepo().write(files);
    expect(await verify(repo, wave)).toMatchObject({ code: 2, refusal: { code } });
    expect([repo.receipts(), waveViews(repo), repo.events()]).toEqual([[], [], []]);
  });
});

describe("workspaces", () => {
  it.each([
    [".wabblespec", "plans"],
    ["work", "specs"],
    [".", "specs"],
  ])("finds one in %s, in a repository with no commits", async (workspace, cards) => {
    const files = {
      [`${workspace}/plans/current-wave-plan.md`]: planText([GREET]),
      [`${workspace}/${cards}/task-card.md`]: cardText(),
    };
    const repo = tempRepo().write({ ...files, ...GOOD });
    expect((await verify(repo)).code).toBe(0);
    expect(waveViews(repo, `${workspace}/receipts`)).toHaveLength(1);
    expect((await repo.verdict("check", "wave")).code).toBe(0);
  });

  it("verifies ignored outputs of an ignored workspace below the root, saved as UTF-16 with CRLF", async () => {
    const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
    const repo = tempRepo({ ".gitignore": ".wabblespec\nsrc\n" });
    repo.write({
      [`my app/${PLAN}`]: utf16(planText([GREET])),
      [`my app/${CARD}`]: utf16(cardText()),
      "my app/src/greet.js": "hello",
    });
    expect((await startVerdict(["verify", "wave", "1"], { cwd: repo.path("my app/src") }).done).code).toBe(0);
    expect((await repo.verdict("check", "wave", "1")).code).toBe(0);
    repo.write({ "my app/src/greet.js": "bye" });
    expect((await repo.verdict("check", "wave", "1")).code).toBe(1);
  });

  it("stays current through a commit and the executor's receipt, and repairs nothing", async () => {
    const repo = waveRepo({ wave: { verification_command: "`grep hello src/greet.js && rm src/greet.js`" } });
    const { view } = await verify(repo);
    expect(view).toMatchObject({
      verdict: "PASS",
      status: "PASS",
      deferred_then_clauses: [],
      thesis_impact: "STRENGTHENED",
    });
    expect(view.checks_run.slice(0, 3)).toEqual(["outputs", "scope", "command"]);
    repo.commit("Greet", executorReceipt(1, { files_written: ["src/greet.js"] }));
    expect((await repo.verdict("check", "wave", "1")).code).toBe(0);
    expect(repo.read("src/greet.js")).toBe(GOOD["src/greet.js"]);
  });
});

describe("spec compliance", () => {
  it.each([
    [
      "a missing output",
      { "src/greet.js": null, ...executorReceipt(1, { outputs: ["src/greet.js"] }) },
      /src\/greet.js does not exist.*tier 1/,
    ],
    [
      "an output in another case",
      { "src/greet.js": null, "src/Greet.js": "hello" },
      /src\/Greet.js differs in letter case/,
    ],
    ["an out-of-scope file", { "src/store.js": "2" }, /src\/store.js is out of scope/],
    ["an extra file with no deviation", { "x.js": "", ...executorReceipt(1, { outputs: ["x.js"] }) }, /changed x.js/],
    ["a stray file that no receipt lists", { "src/cron.js": "" }, /src\/cron.js changed/],
    [
      "a BREAKING change with only a minor deviation",
      executorReceipt(1, { delta_class: "BREAKING", deviations_found: ["COSMETIC: a typo"] }),
      /BREAKING/,
    ],
    ["a claimed file that is absent", executorReceipt(1, { outputs: ["x.js"] }), /claims x.js/],
    ["an undocumented BREAKING change", executorReceipt(1, { delta_class: "BREAKING" }), /BREAKING/],
    ["a wrong hash", { [PLAN]: planText([{ ...GREET, artifact_hash: `sha256:${"0".repeat(64)}` }]) }, /has the hash/],
    ["an unmet clause", { "verdict.yaml": { checks: { "wave-1#ac:greeting-1": "false" } } }, /AC1 is not met/],
  ])("fails %s, before the mode", async (_name, files, expected) => {
    const { code, view } = await verify(waveRepo({ before: SCOPE }).write(files));
    expect(code).toBe(1);
    expect(view).toMatchObject({
      spec_compliance: "FAIL",
      severity_max: "P0",
      deferred_then_clauses: [],
      thesis_impact: "WEAKENED",
    });
    expect(view.veto_item).toMatch(expected);
    expect(view.checks_run).not.toContain("command");
  });

  it("passes an output that the scope's prose names, recorded deviations and a right hash", async () => {
    const repo = waveRepo({
      before: SCOPE,
      wave: { artifact_hash: `src/greet.js sha256:${sha256(GOOD["src/greet.js"])}` },
    });
    repo.write({
      ...executorReceipt(1, { delta_class: "BREAKING", outputs: ["x.js"] }),
      [`${RECEIPTS}/deviation-wave-1.json`]: { receipt_type: "deviation", wave: 1, reason: "Agreed", files: ["x.js"] },
      ...{ "x.js": "", "package-lock.json": "{}" },
    });
    const { view } = await verify(repo);
    expect(view).toMatchObject({
      verdict: "PASS",
      findings: [expect.stringMatching(/^P2: package-lock.json changed/)],
    });
    expect(view.checks_passed).toContain("hashes");
    repo.write({ "notes.txt": "mine", "verdict.yaml": { wave: { undeclared: "warn" } } });
    expect((await verify(repo)).view).toMatchObject({
      verdict: "PASS",
      findings: expect.arrayContaining([expect.stringMatching(/^P2: notes.txt/)]),
    });
  });

  it("sees an out-of-scope change that is already committed", async () => {
    const repo = waveRepo({ before: SCOPE });
    repo.commit("Greet", { "src/store.js": "2" });
    expect((await verify(repo)).view.veto_item).toMatch(/store.js/);
  });

  it("keeps the judge's fail of a clause when the judge is turned off", async () => {
    const judge = scriptedJudge({ verdict: "fail", justification: "it prints nothing", evidence: [] });
    const repo = waveRepo({ settings: { judge: judge.settings } });
    for (const flags of [[], ["--no-judge"]]) {
      expect((await verify(repo, 1, ...flags)).view.spec_compliance_failures).toEqual([
        "AC1 is not met: it prints nothing",
      ]);
    }
  });

  it("defers other waves' clauses, and sweeps after the last wave", async () => {
    const wave = (file) => ({
      outputs: `[${file}]`,
      verification_command: "`test -s a.md`",
      verification_mode: "Test",
    });
    const repo = waveRepo({
      waves: [wave("a.md"), wave(""), wave("b.md, c.md")],
      thens: ["a.md holds text", "b.md links to a.md", "C.md holds text", "other.md exists"],
      work: { "a.md": "a" },
    });
    expect((await verify(repo, 1)).view).toMatchObject({
      verdict: "PASS",
      deferred_then_clauses: ["AC2", "AC3", "AC4"],
    });
    expect((await verify(repo, 2)).view).toMatchObject({
      verdict: "PASS",
      deferred_then_clauses: ["AC1", "AC2", "AC3", "AC4"],
    });
    const { code, view } = await verify(repo.write({ "b.md": "b", "c.md": "c" }), 3);
    expect([code, view.deferred_then_clauses]).toEqual([0, ["AC3", "AC4"]]);
    expect(view.pre_archive_sweep).toEqual({
      ...{ completeness: "WARN", correctness: "WARN", coherence: "WARN" },
      findings: [
        "AC3 is covered by no wave.",
        "AC4 is covered by no wave.",
        "c.md traces to no criterion.",
        "AC3 names C.md, but the file is c.md.",
      ],
    });
  });
});

describe("preservation", () => {
  const guide = "# Guide\n\nhello, see https://example.com\n";
  const rewrite = (text, before = { "guide.md": guide }) =>
    verify(
      waveRepo({
        before,
        work: { "guide.md": text },
        wave: { name: "Polish the guide", outputs: "[guide.md]", verification_command: "`grep hello guide.md`" },
      }),
    );

  it("fails a loss by name, without running the mode", async () => {
    const { view } = await rewrite("# Guide\n\nhello\n");
    expect(view.failure_reason).toMatch(/https:\/\/example.com was lost/);
    expect(view.checks_run).not.toContain("command");
  });

  it("records warnings, and skips a new document", async () => {
    expect((await rewrite(guide.replace("Guide", "Manual"))).view).toMatchObject({
      verdict: "PASS",
      findings: [expect.stringMatching(/^P2.*heading text/)],
    });
    expect((await rewrite("hello", {})).view.checks_run).toEqual(["outputs", "scope", "command", "four-questions"]);
  });
});

describe("the next task", () => {
  const next = (wave) => ({ [PLAN]: planText([{ ...GREET, ...wave }], "next"), [CARD]: cardText(undefined, "next") });

  it("is decided by none of a finished task's checks and attestations", async () => {
    const audit = { inputs: "AC1, AC2", verification_mode: "Audit" };
    const thens = ["it prints hello", "it is polite"];
    const repo = waveRepo({ wave: audit, thens, settings: { checks: { "wave-1#ac:greeting-1": "true" } } });
    await repo.verdict("attest", "wave-1#ac:greeting-2", "--approve", "--yes");
    expect((await verify(repo)).receipt.criteria.map(({ by }) => by)).toEqual(["check", "person"]);
    repo.write({ ...next(audit), [CARD]: cardText(thens, "next") });
    expect((await verify(repo)).refusal).toMatchObject({
      code: "NOTHING_DECIDES",
      message: expect.stringContaining("wave-1#ac:next-2"),
    });
  });

  it("does not answer for a finished task's uncommitted outputs, unless it changes them", async () => {
    const repo = waveRepo();
    await verify(repo);
    repo.write({ ...next({ outputs: "[b.js]", verification_command: "`grep b b.js`" }), "b.js": "b" });
    expect((await verify(repo)).view).toMatchObject({ verdict: "PASS", findings: [] });
    expect((await verify(repo.write({ "src/greet.js": "bye" }))).view.veto_item).toMatch(/greet.js changed/);
  });
});

describe("a dry run", () => {
  const plan = async (repo) => (await repo.verdict("verify", "wave", "1", "--dry-run", "--json")).json.plans[0];

  it.each([
    [{}, "check"],
    [{ verification_command: "`false || true`" }, "none"],
  ])("says who decides under %j", async (wave, by) => {
    expect((await plan(waveRepo({ wave, thens: ["it greets", "it waves"] }))).criteria.map((each) => each.by)).toEqual([
      by,
      "none",
    ]);
  });

  it("counts the reviews of scope and state", async () => {
    const judge = scriptedJudge();
    const wave = { verification_mode: "Observation", verification_command: undefined };
    const repo = waveRepo({ wave, settings: { judge: judge.settings } });
    repo.write({ "x.js": "", ...executorReceipt(1, { deviations_found: ["Added x.js"] }) });
    expect((await plan(repo)).judge_calls).toBe(3);
    await verify(repo);
    expect(judge.calls().map(({ task }) => task)).toEqual(["scope-review", "criterion", "observation"]);
  });
});
