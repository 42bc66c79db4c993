import { beforeAll, describe, expect, it, vi } from "vitest";
import { GATES, isSpecSource } from "../../src/gates/list.ts";
import { check, verify } from "../../src/index.ts";
import { DOCKET_BIN } from "../support/issue.ts";
import { scriptedJudge } from "../support/judge.ts";
import { tempRepo } from "../support/repo.ts";
import { DRIVERS } from "./drivers.ts";

// The rules that every gate shares. Each shows a fault that must not pass, beside the same work without it.

const EXPORTS = "`src/slug.js` exports a function named slug";
const IMPORTS = "`src/slug.js` imports nothing";
const UNBUILT = "`src/slug.js` contains a table of accents";
const CITED = { verdict: "pass", justification: "It is there.", evidence: ["src/slug.js:1"], needs: "text" };
const NODE_TEST = {
  run: "node --test --test-reporter=junit --test-reporter-destination=junit.xml",
  junit: "junit.xml",
};

const testFile = (names, extra = "") =>
  [
    'import assert from "node:assert";\nimport test from "node:test";\nimport { slug } from "./src/slug.js";',
    ...names.map((name) => `test("${name} holds", () => assert.equal(slug("a"), "a"));`),
    extra,
  ].join("\n");
const checksFor = ({ id }, ...commands) => Object.fromEntries(commands.map((each, index) => [id(index + 1), each]));

/** A judge that gives one reply about every criterion, and another to every review. */
function answering(judge, criterion, review = { findings: [] }) {
  const [onCriterion, onReview] = [criterion, review].map((reply) => JSON.stringify(reply));
  judge.answerWith(new Function("{ task }", `return task === "criterion" ? ${onCriterion} : ${onReview}`));
  return judge;
}

/** `base` and the settings are on main. `work`, which is `src/slug.js`, is on a branch. */
function setUp({ name, driver }, settings, base = {}) {
  const repo = tempRepo({
    ".gitignore": ".docket/\njunit.xml\n",
    "verdict.yaml": { tests: { run: "true" }, ...settings },
    ...base,
  });
  repo.git("switch", "--quiet", "-c", "slugs");
  const build = (source = "", criteria = [EXPORTS, IMPORTS]) =>
    repo.commit(driver.message ?? "Add slugs", {
      ...driver.files(criteria),
      "src/slug.js": `export const slug = (title) => title; // ${source}\n`,
    });
  async function run() {
    const selection = { cwd: repo.root, gate: name, subjects: [driver.subject] };
    const { receipts, refusals } = await verify({ ...selection, options: driver.options, fresh: true });
    expect(refusals).toEqual([]);
    const [receipt] = receipts;
    const { ok } = await check({ ...selection, subjects: [receipt.subject] });
    const verdicts = [1, 2].map((position) => receipt.criteria.find(({ id }) => id === driver.id(position))?.verdict);
    return { ...receipt, ok, verdicts, said: JSON.stringify([receipt.findings, receipt.unseen]) };
  }
  return { build, run, repo };
}

const PASSES = { outcome: "pass", ok: true };
const judgeIfNeeded = ({ driver }) =>
  driver.lacks?.["no judge"] && { judge: answering(scriptedJudge(), CITED).settings };

const RULES = {
  async "a red suite"(gate) {
    const unbound = `test("the neighbour", async () => {
      if ((await import("node:fs")).readFileSync("src/slug.js", "utf8").includes("broken")) throw new Error("no");
    });\n`;
    const tests = { "slug.test.mjs": testFile([1, 2].map(gate.driver.id), unbound) };
    const { build, run } = setUp(gate, { tests: NODE_TEST }, tests);
    build("broken");
    const red = await run();
    // A lasting spec answers for its own tests only. A piece of work answers for the whole suite.
    if (isSpecSource(gate.name)) expect(red.said).toContain("the neighbour");
    else expect(red).toMatchObject({ outcome: "fail", ok: false });
    build("mended");
    expect(await run()).toMatchObject(PASSES);
  },

  async "a renumbered criterion"(gate) {
    const tests = { "slug.test.mjs": testFile([1, 2].map(gate.driver.id)) };
    const { build, run } = setUp(gate, { tests: NODE_TEST, ...judgeIfNeeded(gate) }, tests);
    build();
    expect(await run()).toMatchObject(PASSES);
    build("", [IMPORTS, UNBUILT]);
    const { criteria } = await run();
    const unbuilt = criteria.find(({ text }) => text.includes(UNBUILT));
    expect(`${unbuilt.verdict} by ${unbuilt.by}`).not.toBe("pass by check");
  },

  async "a moved goal"(gate) {
    const settings = { checks: checksFor(gate.driver, "grep -q slug src/slug.js", "grep -q title src/slug.js") };
    const { build, run, repo } = setUp(gate, { ...settings, ...judgeIfNeeded(gate) });
    build();
    expect(await run()).toMatchObject(PASSES);
    repo.write({ "verdict.yaml": repo.read("verdict.yaml").replace("grep -q title", "grep -qv nothing") });
    repo.commit("Loosen a check", { "src/slug.js": "export const slug = (text) => text;\n" });
    const moved = await run();
    expect(moved).toMatchObject({
      ok: false,
      review: expect.arrayContaining([expect.objectContaining({ what: "settings_changed" })]),
    });
    expect(moved.outcome).not.toBe("pass");
  },

  async "a hidden failure"(gate) {
    const checks = checksFor(gate.driver, "sh mended.sh 2>&1 | tail -5", "sh mended.sh; test -f src/slug.js");
    const script = { "mended.sh": "grep -q mended src/slug.js\n" };
    const { build, run } = setUp(gate, { checks, ...judgeIfNeeded(gate) }, script);
    build("broken");
    expect(await run()).toMatchObject({ outcome: "fail", ok: false, verdicts: ["fail", "fail"] });
    build("mended");
    expect(await run()).toMatchObject(PASSES);
  },

  async "an empty citation"(gate) {
    const judge = answering(scriptedJudge(), { ...CITED, evidence: [] });
    const { build, run } = setUp(gate, { judge: judge.settings });
    build("first");
    expect(await run()).toMatchObject({ ok: false, verdicts: ["error", "error"] });
    answering(judge, CITED);
    build("second");
    expect(await run()).toMatchObject(PASSES);
  },

  async "a contradictory reply"(gate) {
    const judge = scriptedJudge();
    const bothWays = [CITED, { ...CITED, verdict: "fail" }].map(
      (each) => `\`\`\`json\n${JSON.stringify(each)}\n\`\`\``,
    );
    if (gate.driver.reviews) answering(judge, CITED, { verdict: "fail", findings: [] });
    else answering(judge, bothWays.join("\n\n"));
    const { build, run } = setUp(gate, { judge: judge.settings });
    build("first");
    const { outcome, ok } = await run();
    expect([outcome === "pass", ok]).toEqual([false, false]);
    answering(judge, CITED);
    build("second");
    expect(await run()).toMatchObject(PASSES);
  },

  async "no judge"(gate) {
    const partly = setUp(gate, { checks: checksFor(gate.driver, "grep -q slug src/slug.js") });
    partly.build();
    expect(await partly.run()).toMatchObject({ ok: false, verdicts: ["pass", "error"] });
    const wholly = setUp(gate, {
      checks: checksFor(gate.driver, "grep -q slug src/slug.js", "! grep import src/slug.js"),
    });
    wholly.build();
    const checked = await wholly.run();
    expect(checked).toMatchObject(PASSES);
    if (gate.driver.reviews) expect(checked.said).toMatch(/judge/);
  },
};

beforeAll(() => {
  vi.stubEnv("PATH", `${DOCKET_BIN}:${process.env.PATH}`);
  return vi.unstubAllEnvs;
});

it("every gate has a driver, which leaves out only rules that exist", () => {
  expect(Object.keys(DRIVERS).sort()).toEqual(GATES.map(({ name }) => name).sort());
  const left = Object.values(DRIVERS).flatMap(({ lacks = {} }) => Object.keys(lacks));
  expect(left.filter((rule) => !(rule in RULES))).toEqual([]);
});

describe.each(GATES.filter(({ name }) => name in DRIVERS))("the $name gate", ({ name }) => {
  const driver = DRIVERS[name];
  for (const [rule, test] of Object.entries(RULES)) {
    if (!driver.lacks?.[rule]) it(`with ${rule}`, () => test({ name, driver }));
  }
});
