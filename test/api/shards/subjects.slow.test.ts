import { expect, it } from "vitest";
import { shop } from "../../execution/reuse/support.ts";

it("divides by the durations in committed receipts, and passes only with every shard", async () => {
  const files = (testFile) => ({
    "test/a.test.js": testFile(
      "a",
      'await new Promise((end) => setTimeout(end, 1500)); assert.equal(require("../src/a.js"), 1)',
    ),
  });
  const { repo, run, ran } = shop({ names: ["a", "b", "c"], files });
  await run();
  repo.commit("Change what every test depends on", { "package.json": {} });
  const united = repo.clone();
  const checks = [];
  const division = [];
  for (const shard of ["1/2", "2/2"]) {
    const job = repo.clone();
    await job.verdict("verify", "--all", "--shard", shard);
    division.push(ran());
    checks.push((await united.write(job.contents("receipts")).verdict("check")).code);
  }
  expect({ division, checks }).toEqual({ division: [["a"], ["b", "c"]], checks: [1, 0] });
});
