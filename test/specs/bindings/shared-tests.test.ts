import { expect, it } from "vitest";
import { specText } from "../../execution/proof/support.ts";
import { tempRepo } from "../../support/repo.ts";

const IMPORTS = 'import assert from "node:assert";\nimport { describe, it } from "node:test";\n';

it("decides by every case of a test that a helper declares, and by what the runner says of a conditional one", async () => {
  const repo = tempRepo({
    "spec.md": specText(["One caller", "A failing caller", "No caller", "A condition"]),
    "verdict.yaml": { tests: { runner: "node", run: "node --test test/*.test.mjs" } },
    "test/contract.mjs": `${IMPORTS}
export const once = () => {
  it("spec.md#ac-1 holds", () => {});
  it("works", () => {});
};
export const twice = (n) => {
  // verifies: spec.md#ac-2
  it("is one", () => assert.equal(n, 1));
};
export const never = () => {
  // verifies: spec.md#ac-3
  it("works", () => {});
};`,
    "test/a.test.mjs": `${IMPORTS}import { once, twice } from "./contract.mjs";
describe("a", () => { once(); twice(1); });
const later = process.env.NOT_SET ? it.todo : it;
later("spec.md#ac-4 runs here", () => {});`,
    "test/b.test.mjs": 'import { twice } from "./contract.mjs";\ntwice(2);',
  });
  const { json } = await repo.verdict("verify", "spec.md", "--json");
  expect(json.receipts[0].criteria.map(({ verdict }) => verdict)).toEqual(["pass", "fail", "error", "pass"]);
});
