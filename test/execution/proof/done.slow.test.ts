import { expect, it } from "vitest";
import {
  ask,
  FINE_TEST,
  GUEST_TEST,
  library,
  MEMBER_TEST,
  SETTINGS,
  source,
  testFile,
} from "../../api/done/support.ts";

it("asks a person about a weakened test and a weak claim, and fails no smoke test", async () => {
  const repo = library();
  repo.write({
    "src/loans.js": source({ fine: "daysLate * 20" }),
    "test/loans.test.js": testFile([MEMBER_TEST[0], "assert.ok(loanDays(true) > 0);"], GUEST_TEST),
    "test/fines.test.js": testFile(
      [FINE_TEST[0], "assert.equal(typeof fine(3), 'number');"],
      ["starts", "assert.doesNotThrow(() => fine(0));"],
    ),
  });
  const { code, answer } = await ask(repo);
  expect([code, answer.next]).toEqual([3, []]);
  expect(answer.review.map(({ what, criterion }) => `${criterion} ${what}`)).toEqual([
    "spec.md#ac-1 test_changed",
    "spec.md#ac-2 test_notices_nothing",
    "spec.md#ac-2 already_true",
  ]);
});

it("counts the tests that the budget left ungraded, and goes on with them", async () => {
  const repo = library({ "verdict.yaml": { ...SETTINGS, proof: { budget: "1ms" } } });
  repo.write({ "test/new.test.js": testFile(["swallows", "try { assert.equal(fine(1), 7); } catch {}"]) });
  expect((await repo.verdict("done")).stdout.split("\n")[0]).toContain("left 1 test ungraded");
  let last = await ask(repo);
  for (let runs = 0; runs < 4 && last.answer.ungraded; runs++) last = await ask(repo);
  expect(last).toMatchObject({ code: 1, asks: ["strengthen_test"] });
});

it("grades a new test that only the runner finds, and warns unless it is proven", async () => {
  const repo = library();
  repo.write({
    "test/odd.test.js": `${testFile()}const declare = [test][0];
declare("does nothing", () => {});
declare("lends to guests", () => assert.equal(loanDays(false), 14));\n`,
  });
  const { answer } = await ask(repo);
  expect(answer.doubts).toMatchObject([{ what: "unproven", why: expect.stringContaining("does nothing") }]);
});
