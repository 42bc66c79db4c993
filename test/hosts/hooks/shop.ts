import { expect } from "vitest";
import { startVerdict, tempRepo } from "../../support/repo.ts";

export const SPEC = `# Shop

## Acceptance Criteria

- AC-1: Shipping is free from 50.
- AC-2: Tax is a fifth of the sum.
`;
export const SHIP = "export const shipping = (sum) => (sum >= 50 ? 0 : 5);\n";
export const BROKEN_SHIP = SHIP.replace(">=", ">");
export const TAX = "export const tax = (sum) => sum / 5;\n";

export const testFile = (name, module, assertion) => `import assert from "node:assert/strict";
import { test } from "node:test";
import * as shop from "../src/${module}.js";

test("${name}", () => {
  assert.equal(${assertion});
});
`;
export const SHIP_TEST = testFile("spec.md#ac-1 ships free", "ship", "shop.shipping(50), 0");
export const TAX_TEST = testFile("spec.md#ac-2 taxes", "tax", "shop.tax(100), 20");
export const HOLLOW_TAX_TEST = testFile("spec.md#ac-2 taxes", "tax", "100 / 5, 20");

/** A repository on its default branch, where the first criterion holds and the second is open. */
export function shop(files = {}) {
  return tempRepo({
    "package.json": { type: "module" },
    "verdict.yaml": { version: 1, tests: { runner: "node", run: "node --test" } },
    "spec.md": SPEC,
    "src/ship.js": SHIP,
    "test/ship.test.js": SHIP_TEST,
    ...files,
  });
}

/** Runs a hook as a host does, from some other folder, and gives its JSON. */
export async function fire(args, input) {
  const text = typeof input === "string" ? input : JSON.stringify(input);
  const result = await startVerdict(["hook", ...args], { cwd: "/", input: text }).done;
  expect(result.code, result.stderr).toBe(0);
  return result.json;
}

export function agent({ root }, session_id = "one") {
  return {
    start: () => fire(["start"], { session_id, cwd: root, hook_event_name: "UserPromptSubmit" }),
    stop: (more = {}, ...flags) =>
      fire(["stop", ...flags], { session_id, cwd: root, hook_event_name: "Stop", ...more }),
  };
}

export const blocked = (pattern) => ({ decision: "block", reason: expect.stringMatching(pattern) });
export const told = (pattern) => ({ systemMessage: expect.stringMatching(pattern) });
