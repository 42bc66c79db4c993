import { expect, it } from "vitest";
import { findGroup } from "../../../src/api/report/html/groups.ts";

const partial = (severity) => ({
  state: "fail",
  reasons: [],
  criteria: [
    { state: "pass", category: "proven" },
    { state: "error", category: "open" },
  ],
  receipt: { findings: [{ severity }] },
});

it("does not ask for attention to a partial spec that has only a warning", () => {
  expect(findGroup(partial("warning"))).toBe("Holding");
  expect(findGroup(partial("error"))).toBe("Needs attention");
});
