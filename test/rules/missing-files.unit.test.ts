import { expect, it } from "vitest";
import { RULES } from "../../src/rules/list.ts";
import { NO_FACTS } from "../../src/verify/facts/facts.ts";

const failure = (missing) => ({ kind: "error", message: "ENOENT", detail: "", missing });
const failed = (title, missing) => ({
  id: title,
  title,
  file: "a.test.js",
  status: "failed",
  failure: failure(missing),
});
const onBothSides = (test) => ({ test, onBase: ["failed"], failures: 1 });
const bound = failed("bound", ["local.json"]);
const decision = { id: "AC-1", text: "It holds.", verdict: "fail", by: "check", justification: "", evidence: [] };
const result = { status: "failed", summary: "", missing: ["local.json"] };

it.each([
  ["a test that misses nothing", { unpassedTests: [onBothSides(failed("a"))] }, "already_failing"],
  [
    "two tests that miss one file",
    { unpassedTests: ["a", "b"].map((title) => onBothSides(failed(title, ["local.json"]))) },
    "fix_setup",
  ],
  [
    "a file that does not load",
    { suiteErrors: [{ error: { failure: failure(["local.js"]) }, isOnBase: true }] },
    "fix_setup",
  ],
  [
    "a criterion's test",
    {
      criteria: [{ decision, tests: [bound], testFiles: [], failedOnBase: true }],
      unpassedTests: [onBothSides(bound)],
    },
    "fix_setup",
  ],
  [
    "a suite with no report",
    { failedCommands: [{ name: "tests", kind: "suite", result, failsOnBase: false }] },
    "fix_setup",
  ],
])("gives one finding for %s", (_, facts, expected) => {
  const findings = RULES.flatMap((rule) => rule({ ...NO_FACTS, ...facts }));
  expect(findings.map(({ fix, warning }) => fix?.do ?? warning?.what)).toEqual([expected]);
});
