import { expect, it } from "vitest";
import { tempFolder, tempRepo } from "../../support/repo.ts";
import { agent, blocked, fire, HOLLOW_TAX_TEST, shop, TAX, TAX_TEST, told } from "./shop.ts";

it("blocks a hollow test that was committed on the default branch, and lets its fix stop", async () => {
  const repo = shop();
  const { start, stop } = agent(repo);
  await start();
  repo.commit("Add tax", { "src/tax.js": TAX, "test/tax.test.js": HOLLOW_TAX_TEST });
  expect(await stop()).toEqual(blocked(/Strengthen the test: spec.md#ac-2.*Fix this before you stop/s));

  // Some hosts send the block as a new prompt.
  await start();
  repo.write({ "test/tax.test.js": TAX_TEST });
  expect(await stop({ stop_hook_active: true })).toEqual({});
  expect(repo.receipts().at(-1).details.claims.at(-1).proof.grade).toBe("proven");

  // The receipts of that run are no change, so this stop runs nothing.
  expect(await stop({}, "--deadline", "1ms")).toEqual({});
});

it("lets the agent stop on any fault of ours, and says that nothing was verified", async () => {
  const { root } = tempRepo({ "a.txt": "a" }).write({ "a.txt": "b" });
  expect(await fire(["stop"], "not JSON")).toEqual(told(/nothing was verified.*standard input/));
  expect(await fire(["stop", "--no-such-flag"], {})).toEqual(told(/nothing was verified.*--no-such-flag/));
  expect(await fire(["stop"], { cwd: tempFolder() })).toEqual(told(/nothing was verified.*not in a git repository/));
  expect(await fire(["stop"], { cwd: root })).toEqual(told(/nothing was verified.*no verdict.yaml/));
  expect(await fire(["start"], "[]")).toEqual({});
});
