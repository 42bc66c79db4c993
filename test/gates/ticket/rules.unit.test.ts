import { describe, expect, it } from "vitest";
import { confidenceOf, verdictOf } from "../../../src/gates/ticket/challenge/verdict.ts";
import { followUp } from "../../../src/gates/ticket/stages/follow-up.ts";
import { combine, craftStatus, severityOf, specStatus, triage } from "../../../src/gates/ticket/stages/status.ts";

describe("severity", () => {
  it.each([
    [79, "Minor"],
    [80, "Important"],
    [89, "Important"],
    [90, "Critical"],
  ])("of confidence %i is %s", (confidence, severity) => expect(severityOf(confidence)).toBe(severity));
});

describe("triage", () => {
  it.each([
    ["a spec finding goes to the operator", "spec", 85, {}, "ask-operator"],
    ["unless its fix is unambiguous", "spec", 85, { triage: "auto-fix", gap: "missing" }, "auto-fix"],
    ["which a misunderstanding never is", "spec", 85, { triage: "auto-fix", gap: "Misunderstood" }, "ask-operator"],
    ["harmless extra work is accepted", "spec", 85, { triage: "accept", gap: "extra" }, "accept"],
    ["missing work is never accepted", "spec", 85, { triage: "accept", gap: "missing" }, "ask-operator"],
    ["a craft finding goes to the worker", "craft", 85, {}, "auto-fix"],
    ["unless it changes an interface", "craft", 85, { triage: "auto-fix", impact: "interface" }, "ask-operator"],
    ["or the scope", "craft", 85, { impact: "scope" }, "ask-operator"],
    ["confidence does not route an architectural issue", "craft", 99, { impact: "architecture" }, "ask-operator"],
    ["nor a missing import", "craft", 99, { triage: "Auto Fix", impact: "local" }, "auto-fix"],
    ["a note is accepted", "craft", 89, { triage: "accept" }, "accept"],
    ["a Critical craft finding is never accepted", "craft", 90, { triage: "accept" }, "ask-operator"],
    ["nor a Critical spec finding", "spec", 90, { triage: "accept", gap: "extra" }, "ask-operator"],
    ["the reviewer's own doubt goes to the operator", "craft", 85, { triage: "ask-operator" }, "ask-operator"],
    ["and so does an unknown route", "craft", 85, { triage: ["auto-fix", "accept"] }, "ask-operator"],
    ["and an unknown impact", "craft", 85, { impact: "big" }, "ask-operator"],
  ])("%s", (_, stage, confidence, extra, route) => expect(triage(stage, { confidence, extra })).toBe(route));
});

describe("status", () => {
  it("fails stage 1 on anything but accepted findings", () => {
    expect(specStatus([{ route: "accept" }])).toBe("approved");
    expect(specStatus([{ route: "accept" }, { route: "auto-fix" }])).toBe("escalate");
  });

  it("lets a failure outrank an outage, and an outage a pass", () => {
    expect(combine("blocked", craftStatus([{ severity: "Critical" }]))).toBe("escalate");
    expect(combine("approved_with_notes", "blocked")).toBe("blocked");
    expect(combine("skipped", "skipped")).toBe("escalate");
  });
});

describe("a re-review", () => {
  const earlier = { kind: "craft", summary: "Repeats the trimming.", location: "a.js:9" };
  const stateAfter = (findings, more = {}) =>
    followUp([earlier], { findings, repeated: [], rechecked: () => true, ...more })[0].state;

  it("knows a finding again by its words, its line or the reviewer's say", () => {
    expect(stateAfter([{ ...earlier, summary: "repeats the trimming", location: "a.js:12" }])).toBe("remains");
    expect(stateAfter([{ ...earlier, summary: "Trims twice" }])).toBe("remains");
    expect(stateAfter([], { repeated: [earlier] })).toBe("remains");
  });

  it("calls it resolved only if its reviewer looked again", () => {
    expect(stateAfter([{ ...earlier, location: "b.js:9" }])).toBe("resolved");
    expect(stateAfter([], { rechecked: () => false })).toBe("unchecked");
  });
});

describe("the Challenger's verdict", () => {
  it.each([
    [{ verdict: "Proceed", confidence: 4 }, ["minor", undefined], "Proceed"],
    [{ verdict: "**revise**" }, [], "Revise"],
    [{ verdict: "Rethink: wrong store" }, [], "Rethink"],
    [{ verdict: "Proceed" }, ["major"], "Revise"],
    [{ verdict: "Proceed" }, ["fundamental"], "Rethink"],
    [{ verdict: "Proceed", confidence: 2 }, [], "Revise"],
    [{ verdict: "Proceed", confidence: 80 }, [], "Revise"],
    [{ verdict: "Proceed", solves: "Partially" }, [], "Revise"],
    [{ verdict: "Proceed", solves: false }, [], "Rethink"],
    [{ verdict: "Do not proceed" }, [], "Revise"],
    [{ verdict: "Proceed | Revise | Rethink" }, [], "Revise"],
    [{}, [undefined], "Revise"],
    [{}, [], "Proceed"],
  ])("of %j with findings %j is %s", (extra, severities, verdict) => {
    expect(verdictOf({ extra, findings: severities.map((severity) => ({ extra: { severity } })) })).toBe(verdict);
  });

  it("takes a confidence from 1 to 5 only", () => {
    const read = [1, "4/5", "3 (usual)", 0, 6, 45, "high", undefined].map((confidence) =>
      confidenceOf({ extra: { confidence } }),
    );
    expect(read).toEqual([1, 4, 3, undefined, undefined, undefined, undefined, undefined]);
  });
});
