import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { lendVitest } from "../../support/doc.ts";
import { PROJECT, tempRepo } from "../../support/repo.ts";

const decided = ({ json }) => json.receipts[0].criteria.map(({ verdict, by }) => `${verdict}/${by}`);

it("leads from a first verify to a green check, and goes red when a bound test is skipped or deleted", async () => {
  const repo = tempRepo();
  fs.cpSync(path.join(PROJECT, "examples/doc"), repo.root, {
    recursive: true,
    filter: (file) => !file.endsWith("node_modules"),
  });
  lendVitest(repo);
  const tests = "test/cart.test.js";
  const bind = (comment, title) => repo.write({ [tests]: repo.read(tests).replace(`it("${title}`, `${comment}\n$&`) });
  const follow = (printed, start) =>
    repo.verdict(...new RegExp(`"verdict (${start}[^"]*)"`).exec(printed)[1].split(" "));

  const first = await repo.verdict("verify", "openspec/specs/cart/spec.md");
  expect([first.code, repo.receipts()]).toEqual([2, []]);
  expect(first.stderr).toContain("as OpenSpec: 2 criteria");
  bind(/\/\/ specscore:verifies \S+/.exec(first.stderr)[0], "counts");
  const { stdout: steps } = await follow(first.stderr, "init");
  expect(steps).toMatch(/Trial +passed.*2 passed/);
  expect((await follow(steps, "bind")).stdout).toContain(`1 sums the lines  ${tests}:`);
  bind(/\/\/ specscore:verifies \S+/.exec((await repo.verdict("status", "--unbound")).stdout)[0], "sums");
  expect(steps).toContain('"verdict done"');
  const verified = await repo.verdict("verify", "--all", "--prove");
  expect([verified.code, verified.stdout]).toEqual([0, expect.stringContaining("2 proven")]);
  expect((await follow(verified.stdout, "check")).code).toBe(0);
  repo.commit("Verify the cart");
  expect((await repo.verdict("check", "--strict")).code).toBe(0);

  const bound = repo.read(tests);
  for (const broken of [bound.replace('it("sums', 'it.skip("sums'), bound.slice(0, bound.lastIndexOf("// spec"))]) {
    repo.write({ [tests]: broken });
    expect((await repo.verdict("check")).code).toBe(1);
    expect(decided(await repo.verdict("verify", "--all", "--json"))).toEqual([
      "pass/check",
      expect.stringMatching(/^error/),
    ]);
    expect((await repo.verdict("check")).code).toBe(1);
  }
});
