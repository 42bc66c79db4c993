import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, it } from "vitest";
import { PROJECT, TestRepo, tempFolder } from "./support/repo.ts";

it("the demo catches the bug, passes the fix and rebuilds the views", async () => {
  const env = { ...process.env, TMPDIR: tempFolder() };
  const output = execFileSync(process.execPath, [path.join(PROJECT, "examples/demo.mjs")], {
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
  const repo = new TestRepo(/The repository is in (\S+)\. /.exec(output)[1]);
  expect(output).toMatch(/fail +shop\/cart#ac:totals-quantities.*250 !== 750/s);
  expect(repo.receipts().map(({ outcome }) => outcome)).toEqual(["fail", "pass"]);
  expect((await repo.verdict("check")).code).toBe(0);
});
