import { expect, it } from "vitest";
import { done } from "../../../src/index.ts";
import { GUEST_TEST, library, MEMBER_TEST, SETTINGS, source, spec, testFile } from "./support.ts";

async function run(repo, options) {
  const lines = [];
  const answer = await done({ cwd: repo.root, onProgress: (line) => lines.push(line), ...options });
  const controls = lines.filter((line) => /^Proving: running .* with nothing broken/.test(line));
  return { asks: answer.next.map((step) => step.do), totals: answer.totals, controls };
}

it("starts no proof at a stop while a test newly fails, but does beside one that failed on the base", async () => {
  const red = ["was red", "assert.equal(fine(1), 5);"];
  const repo = library({ "test/red.test.js": testFile(red) });
  repo.write({
    "src/loans.js": source({ days: "member ? 28 : 15" }),
    "test/loans.test.js": testFile(MEMBER_TEST, GUEST_TEST, ["hollow", "assert.equal(1, 1);"]),
  });
  expect(await run(repo, { atStop: true })).toMatchObject({ asks: ["fix_code"], controls: [] });

  repo.write({ "src/loans.js": source() });
  expect(await run(repo, { atStop: true })).toMatchObject({ asks: ["strengthen_test"] });
});

it.each([false, true])("proves the tests of several specs in the same runs (fresh: %s)", async (fresh) => {
  const repo = library({
    "verdict.yaml": { ...SETTINGS, doc: { include: ["spec.md", "guests.md"] } },
    "guests.md": spec("AC-1: A guest keeps a book for 14 days."),
    "test/guests.test.js": testFile(["guests.md#ac-1 guests", GUEST_TEST[1]]),
  });
  expect(await run(repo, { fresh })).toMatchObject({
    asks: [],
    totals: { proven: 2 },
    controls: [expect.stringContaining("2 tests")],
  });
});
