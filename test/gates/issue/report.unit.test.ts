import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { conclude } from "../../../src/gates/issue/ladder.ts";
import { layOut, validateReport } from "../../../src/gates/issue/layout.ts";
import { composeReport } from "../../../src/gates/issue/report.ts";

const ID = "DKT-7#ac:1";
const DETAILS = {
  ...{ scope: "issue", title: "Add slugs", issues: ["DKT-7"], round: 1, depth: "FULL", files: [], references: [] },
  ...{ commands: [], edge_cases: [], new_tests: [], notes: { [ID]: { route: "verify" } }, waiting: [] },
};
const decision = (fields) => ({
  ...{ id: ID, text: "It works", commits: [], verdict: "pass", by: "check" },
  ...{ justification: "`make` exited 0", evidence: [], ...fields },
});
const found = (severity, kind = "review") => ({ summary: "A defect", severity, kind });
const DOWN = { verdict: "error", cause: "unavailable" };

describe("the ladder", () => {
  it.each([
    ["every criterion passes", {}, [], "APPROVE", "pass"],
    ["only the caller's brief has a gap", {}, [found("Low", "caller-contract")], "APPROVE", "pass"],
    ["a Low issue", {}, [found("Low")], "ACCEPT WITH CAVEATS", "pass"],
    ["a Medium issue", {}, [found("Medium")], "ACCEPT WITH CAVEATS", "pass"],
    ["a criterion is out of scope", { verdict: "unmapped" }, [], "ACCEPT WITH CAVEATS", "pass"],
    ["a High issue", {}, [found("High")], "BLOCK", "fail"],
    ["a Critical issue", {}, [found("Critical")], "BLOCK", "fail"],
    ["a criterion fails", { verdict: "fail" }, [], "BLOCK", "fail"],
    ["a criterion is unverified", { verdict: "error", cause: "unobserved" }, [], "BLOCK", "fail"],
    ["a service is down and something failed", DOWN, [found("High")], "BLOCK", "fail"],
  ])("%s", (_, fields, findings, label, outcome) => {
    const result = conclude([decision(fields)], findings, [], DETAILS);
    expect(result).toMatchObject({ label, outcome });
    validateReport(composeReport("DKT-7", result), [ID]);
  });

  it("has no rung for an outage", () => {
    expect(conclude([decision(DOWN)], [], [], DETAILS)).toMatchObject({ outcome: "blocked", waiting_for: "service" });
    expect(conclude([decision()], [], [], { ...DETAILS, waiting: ["down"] }).outcome).toBe("blocked");
  });
});

describe("validation", () => {
  const good = composeReport("DKT-7", conclude([decision()], [], [], DETAILS));
  const criterion = (fields) => ({ criteria: [{ ...good.criteria[0], ...fields }] });
  const issue = (level, text = "A defect") => ({ issues: { ...good.issues, [level]: [text] } });
  const CAVEATS = { verdict: "ACCEPT WITH CAVEATS" };
  const DEFERRED = criterion({ mark: "OUT-OF-SCOPE", evidence: "runtime route: design-qa" });

  it.each([
    [1, { depth: "LIGHT", command: "" }, "Mode — a LIGHT report"],
    [1, { depth: "LIGHT", command: "make", ...issue("Low") }, "Mode — a LIGHT report"],
    [1, { rationale: "x\n### Notes" }, "Mode — a FULL report"],
    [2, { criteria: [] }, `${ID} has no PASS, FAIL or OUT-OF-SCOPE`],
    [2, criterion({ mark: "TBD" }), `${ID} has no PASS, FAIL or OUT-OF-SCOPE`],
    [2, { ...CAVEATS, ...criterion({ mark: "OUT-OF-SCOPE" }) }, "names no runtime route"],
    [3, criterion({ evidence: "" }), `${ID} is PASS with no evidence`],
    [4, { issues: { Critical: [], High: [], Low: [] } }, "the Medium bucket"],
    [5, { verdict: "BLOCK", ...criterion({ mark: "FAIL" }) }, "BLOCK needs at least one issue"],
    [5, CAVEATS, "ACCEPT WITH CAVEATS needs at least one issue"],
    [6, { verdict: "BLOCK", ...issue("Low") }, "BLOCK does not follow"],
    [6, { ...CAVEATS, ...issue("High") }, "ACCEPT WITH CAVEATS does not follow"],
    [6, issue("Critical"), "APPROVE does not follow"],
    [6, criterion({ mark: "FAIL" }), "APPROVE does not follow"],
    [6, DEFERRED, "APPROVE does not follow"],
    [7, { verdict: "LGTM" }, '"LGTM" is not one of'],
    [8, { heading: "{Issue ID} — x" }, 'Placeholder scan — the report holds "{Issue ID}"'],
    [8, { coverage: ["TODO"] }, 'Placeholder scan — the report holds "TODO"'],
    [9, criterion({ evidence: "it should work" }), 'Acceptance Criteria — "should work"'],
    [9, { additional: ["100% fine"] }, 'Additional Testing — "100%"'],
    [9, issue("Low", "Obviously"), 'Issues Found — "Obviously"'],
    [9, { rationale: "guaranteed" }, 'Recommendation — "guaranteed"'],
  ])("rule %i refuses %j", (_, change, message) => {
    const check = () => validateReport({ ...good, ...change }, [ID]);
    expect(check).toThrow(/^validation failed: .* — .*\.$/);
    expect(check).toThrow(message);
  });

  it("is never failed, and its layout never forged, by quoted words", () => {
    const pieces = [
      "TODO",
      "TBD",
      "{count}",
      "clearly",
      "should",
      " work",
      "100",
      "%",
      "`",
      "``",
      "\\",
      " ",
      "\n",
      "_",
      "## x",
      "**Low** (9):",
      "<",
      "a",
    ];
    const words = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
    const property = fc.property(words, words, fc.boolean(), (one, other, passes) => {
      const evidence = [{ kind: "citation", ref: other, resolved: false }];
      const criteria = [
        decision({ text: one, justification: `x ${other}`, evidence, verdict: passes ? "pass" : "fail" }),
      ];
      const details = {
        ...DETAILS,
        title: other,
        files: [one, other],
        edge_cases: [{ case: one, result: "pass", evidence: other }],
      };
      const findings = [{ ...found("Low"), summary: `x ${one}`, detail: other }];
      const report = composeReport("DKT-7", conclude(criteria, findings, [one], details));
      validateReport(report, [ID]);
      expect(layOut(report).match(/^\*\*Low\*\*.*/gm)).toEqual(["**Low** (1):"]);
    });
    fc.assert(property, { seed: 1, numRuns: 3_000 });
  });
});
