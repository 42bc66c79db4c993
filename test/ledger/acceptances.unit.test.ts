import { expect, it } from "vitest";
import { acceptanceKey } from "../../src/ledger/acceptances.ts";

it("takes one edit of a test for one item, whichever criterion a run finds it bound to", () => {
  const edit = { what: "test_changed", at: "tax.test.js:4", before: "tax(10) === 2", after: "tax(10) === 3" };
  expect(acceptanceKey({ ...edit, criterion: "spec.md#ac-1" })).toBe(acceptanceKey(edit));
  expect(acceptanceKey({ ...edit, after: "tax(10) === 4" })).not.toBe(acceptanceKey(edit));
  const reworded = { ...edit, what: "criterion_reworded" };
  expect(acceptanceKey({ ...reworded, criterion: "spec.md#ac-1" })).not.toBe(acceptanceKey(reworded));
});
