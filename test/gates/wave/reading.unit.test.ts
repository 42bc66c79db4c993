import { describe, expect, it } from "vitest";
import { forbidsChanges } from "../../../src/gates/files.ts";
import { names } from "../../../src/gates/wave/extras.ts";
import { compareDocuments } from "../../../src/gates/wave/preservation.ts";
import { parseCard } from "../../../src/gates/wave/read/card.ts";
import { figuresIn, meets, modesOf, parseThreshold } from "../../../src/gates/wave/read/demands.ts";
import { parseReport } from "../../../src/gates/wave/read/executor.ts";
import { parsePlan } from "../../../src/gates/wave/read/plan.ts";
import { wavesFor } from "../../../src/gates/wave/read/task.ts";
import { failureLineIn, flagsInReport } from "../../../src/gates/wave/red-flags.ts";
import { weaknessOf } from "../../../src/gates/wave/weak-command.ts";
import { cardText } from "../../support/wave.ts";
import { sample } from "./support.ts";

const waveOf = (body) => parsePlan(`# Plan\n\n## Wave 1 — work\n\n${body}\n`, "plan.md").waves[0];
const pathsOf = (wave) => wave.outputs.map(({ path }) => path);
const reportOf = (fields) =>
  parseReport(Buffer.from(JSON.stringify({ module: "executor", wave: 1, status: "PASS", ...fields })), "r.json");

describe("the samples", () => {
  const plan = (name) => parsePlan(sample(`plans/${name}.md`), name);

  it.each([
    [
      "a-bracket-list",
      ["Test 1,2 src/quote.js", "Observation 3,4 src/export.js docs/usage.md docs/mirror/usage.md", "Test "],
    ],
    [
      "b-bullet-list",
      [
        "Test 1,2 presets/spring.json presets/summer.json presets/autumn.json tools/plant.js tools/frost.js data/frost-cache.json config/settings.json",
        "Test 3 tools/water.js tools/water_test.js tools/plant.js",
      ],
    ],
    ["c-output-table", ["Audit 1 docs/glossary.md HANDBOOK.md", "Audit 2,3 docs/onboarding.md"]],
    ["d-files-line", ["Test 3 config/service.json", "Test 1,3 manifest.yaml"]],
  ])("reads the plan %s", (name, expected) => {
    expect(plan(name).waves.map((wave) => [modesOf(wave), wave.cites.join(), ...pathsOf(wave)].join(" "))).toEqual(
      expected,
    );
  });

  it.each([
    ["a-ac-headings", "a-bracket-list", [[1], [1], [2], [2]]],
    ["b-criterion-headings", "b-bullet-list", [[1], [1], [2]]],
    ["c-numbered-headings", "c-output-table", [[1], [2], [2], []]],
  ])("gives each criterion of %s to its wave", (card, name, expected) => {
    const { clauses, session } = parseCard(sample(`cards/${card}.md`), card);
    expect(clauses.map((clause) => wavesFor(plan(name), clause))).toEqual(expected);
    expect(session).toBe(plan(name).session);
  });

  it.each([
    ["documented/wave-1-receipt", 1, "src/quote.js"],
    ["compact/wave-1-receipt", 1, "docs/glossary.md"],
    ["writer/wave-2-receipt", 2, "src/export.js"],
    ["wave/wave-1-receipt-cache-path-v1", 1, "config/service.json"],
    ["early/executor-receipt-20260602a", 2, "tools/water.js"],
  ])("reads the executor receipt %s, and raises no flag", (name, wave, file) => {
    const report = parseReport(Buffer.from(sample(`executor/${name}.json`)), name);
    expect([report.wave, report.written[0], flagsInReport(report)]).toEqual([wave, file, []]);
  });
});

describe("plans", () => {
  it.each([
    ["**outputs:** [a.js, b.md (patched, twice), Makefile]", ["a.js", "b.md", "Makefile"]],
    ["**Outputs**: [docs/my café.md, src/**/*.ts, `a b/c.js`]", ["docs/my café.md", "src/**/*.ts", "a b/c.js"]],
    ["**outputs:** [a.js,\n  src\\b.js]", ["a.js", "src/b.js"]],
    ["**outputs:** [HEAD commit containing a.yml, b.yml]", []],
    ["**outputs:** []", []],
    ["**outputs:** [Updated src/a.js, new file b.js]", ["src/a.js", "b.js"]],
    [
      "**outputs:**\n\n* `conf/a.yml` (+ `b.yml`)\n\n* c.json updated with a key",
      ["conf/a.yml", "conf/b.yml", "c.json"],
    ],
    ["```\n## Wave 2\n```\n### Outputs\n\n| Operation | Path |\n|---|---|\n| CREATE | `a.md` |", ["a.md"]],
    ["**Files:** `a.json`, `b.json`", ["a.json", "b.json"]],
  ])("reads the outputs of %j", (body, expected) => {
    expect(pathsOf(waveOf(body))).toEqual(expected);
  });

  it.each([
    ["AC1-AC3, AC-5", [1, 2, 3, 5]],
    ["criteria 2, 3 and 7", [2, 3, 7]],
    ["AC2; AC1 unaffected; MAC9", [2]],
  ])("reads the citations in %j", (text, expected) => {
    expect(waveOf(`**inputs:** ${text}`).cites).toEqual(expected);
  });

  it("takes a command from prose only where the words expect it to succeed", () => {
    expect(modesOf(waveOf("**Verification:** `grep old a.txt` returns match."))).toEqual(["Test"]);
    expect(modesOf(waveOf("**Verification:** `grep old a.txt` returns nothing."))).toEqual(["Attestation"]);
  });

  it("refuses an unknown mode, and a number used twice", () => {
    expect(() => modesOf(waveOf("**verification_mode:** Tests"))).toThrow(/plan.md:3.*Did you mean "Test"/);
    expect(() => waveOf("## Wave 1: again")).toThrow(/appears twice/);
    expect(() => parseCard(cardText(["a", "b"]).replace("AC2", "AC1"), "card.md")).toThrow(/appears twice/);
  });

  it.each(["AC2 — title", "Criterion 2: title", "2 — title", "**AC-2**: title", "\u001b[1mAC2\u001b[0m"])(
    "reads the criterion heading %j",
    (title) => {
      const { clauses } = parseCard(
        `# Card\n## Acceptance criteria\n### ${title}\nThen it holds\n## Notes\n### 9 lives`,
        "c",
      );
      expect(clauses.map(({ number }) => number)).toEqual([2]);
    },
  );

  it.each([{ wave: 0 }, { waves_completed: 2 }, { module: "guard" }, { module: "verifier" }])(
    "sees no wave receipt in %j",
    (fields) => {
      expect(reportOf(fields)).toBeUndefined();
    },
  );
});

it.each([
  ["Test + Attestation", "Test,Attestation"],
  ["Test, then review", "Test,Review"],
  ["`Test` (needs attestation by the owner)", "Test,Attestation"],
  ["Test\n**execution_mode:** HITL", "Test,Attestation"],
  ["Test\n**execution_mode:** AFK", "Test"],
  ["Test (no Attestation needed)", "Test"],
  ["Audit (review each file)", "Audit"],
])("reads the mode %j", (written, modes) => {
  const [wave] = parsePlan(`### Wave 1: a\n**verification_mode:** ${written}\n`, "plan.md").waves;
  expect(modesOf(wave).join()).toBe(modes);
});

it.each([
  ["Changes to store.js", true],
  ["store.js modifications", true],
  ["Do not modify `src/store.js`.", true],
  ["src/store.js — unchanged", true],
  ["**store.js** stays untouched.", true],
  ["Any changes to the files in src/", true],
  ["Modifying contacts.json, store.js, or any fixture file", true],
  ["Cron wiring for store.js", false],
  ["Cron wiring for export.js and store.js", false],
  ["Changes to store.js (except the export hook)", false],
  ["Changes to the locking in store.js", false],
  ["Changes to restore.js", false],
])("Out of Scope %j bars src/store.js: %s", (rule, bars) =>
  expect(forbidsChanges(rule, (words) => names(words, "src/store.js"))).toBe(bars),
);

describe("commands", () => {
  it.each([
    "true",
    "npm test || true",
    "git show --name-only HEAD",
    "cd app; echo done",
    "grep x a | wc -l",
    'node t.js | grep -v "^$" || true && grep -q x a',
    "(npm test) || true",
    "(node t.js || echo failed) && echo finished",
    "{ node t.js || echo failed; } && echo finished",
    "test -f a && echo yes || echo no",
  ])("distrusts %j", (command) => expect(weaknessOf(command)).toMatch(/cannot fail/));
  it.each([
    "npm test && echo ok",
    "grep -q x a || { echo missing; exit 1; }",
    "grep -q x a || (echo missing && exit 1)",
    "cd app\nnpm test",
    "rm -r tmp || true; npm test",
    "git diff --exit-code",
    "node -e 'a || true'",
    "for s in a b; do node $s || exit 1; done",
    "npm test || exit 1; echo ok",
    "! grep x a",
    "cat a | grep -q x",
    "npm test; echo done",
    "npm test 2>&1 | tail -5",
  ])("trusts %j", (command) => expect(weaknessOf(command)).toBeUndefined());

  it.each([
    ["test -f src/a.js && echo ok", "Then it quotes commas", true],
    ["[ -s src/a.js ]", "Then it quotes commas", true],
    ["ls src/a.js", "Then it quotes commas", true],
    ["test -f src/a.js", "Then src/a.js exists.", false],
    ["test -f src/a.js && node src/a.js", "Then it quotes commas", false],
    ["cat a.md | grep -q Install", "Then it has an install section", false],
  ])("weighs %j as a proof of %j", (command, promise, isWeak) => {
    expect(weaknessOf(command, [promise])).toBe(isWeak ? "it only shows that files exist" : undefined);
  });

  it("tells a failure line from a count of none", () => {
    expect(["not ok 1 - a", "# fail 2", "Tests: 1 failed, 2 passed", "FAIL a.js"].map(failureLineIn)).not.toContain(
      undefined,
    );
    expect(
      failureLineIn("# fail 0\n0 failed\nok 1 - 2 failed logins lock it\nnot ok 2 # TODO\nFAIL: 0"),
    ).toBeUndefined();
  });

  it.each([
    ["<= 200", "warming up 3\n200\n", [true]],
    ["< 200", "200", [false]],
    ["p95 ≤ 200 ms", "p50=1ms p95=201ms", [false]],
    ["cover at least 0.8", '{"cover": 0.8, "files": 3}', [true]],
    ["p95 <= 200", "p95: 100\np95: 300", [true, false]],
    ["p95 <= 200 ms", "p95: 3 s", []],
    ["p95 <= 200", "p50: 3", []],
    ["<= 200", "1,500", []],
    ["size <= 200", "size: 12,500", []],
    ["<= 200", "3 of 500", []],
  ])("holds the threshold %j against %j", (text, output, expected) => {
    const threshold = parseThreshold(text, "plan");
    expect(figuresIn(output, threshold).map((figure) => meets(figure, threshold))).toEqual(expected);
  });
});

describe("red flags", () => {
  it.each([
    [{ summary: "All tests pass." }, /question 1/],
    [{ summary: "Everything works." }, /no link/],
    [{ summary: "Implementation complete." }, /no artifact/],
    [{ notes: "There was an error during the build." }, /not shown/],
    [{ notes: "Some deprecation warnings remain." }, /not addressed/],
    [{ output: "2 failed" }, /summed up as a success/],
    [{ summary: "This should work." }, /hedged/],
    [{ assumptions: ["The API is stable"] }, /Question 3/],
  ])("flags %j", (fields, expected) => {
    expect(flagsInReport(reportOf(fields)).map(({ summary }) => summary)).toEqual([expect.stringMatching(expected)]);
  });

  it.each([
    { summary: "Added error handling, and fixed 3 lint warnings." },
    { summary: "Tests pass.", test_output: "# pass 3\n# fail 0" },
    { assumptions: [{ text: "The API is stable", source: "docs/api.md" }] },
  ])("does not flag %j", (fields) => expect(flagsInReport(reportOf(fields))).toEqual([]));
});

describe("preservation", () => {
  const before = "# A\n\n## B\n\nRun `go` or `go`, see https://example.com/a.\n\n```\none\n```\n";
  it.each([
    ["```\none\n```\n", "", /code block "one"/],
    ["one", "two", /code block "one"/],
    ["https://example.com/a", "", /URL https:\/\/example.com\/a was lost/],
    ["## B", "B", /2 headings and has 1; gone: "B"/],
    [" or `go`", "", /inline code "go"/],
  ])("names the loss of %j", (from, to, expected) => {
    expect(compareDocuments(before, before.replace(from, to)).losses).toEqual([expect.stringMatching(expected)]);
  });
});
