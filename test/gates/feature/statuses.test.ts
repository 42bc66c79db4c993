import { expect, it } from "vitest";
import { CART, checksFor, featureRepo, featureText } from "../../support/feature.ts";
import { tempRepo } from "../../support/repo.ts";

const other = (slug, status) => ({ [`spec/features/${slug}/README.md`]: featureText(["a"], status) });

it.each([
  ["true", ["Draft", "In Review"], ["Implemented", "Deprecated"]],
  ["false", ["Draft", "Implemented"], ["Superseded by [b](../b)"]],
])("a Feature whose check was %s fails `check` as %j, and not as %j", async (adds, failing, excused) => {
  const repo = featureRepo({ criteria: ["adds"], settings: checksFor({ adds }), files: other("b", "Approved") });
  await repo.verdict("verify", "shop/cart");
  for (const status of [...failing, ...excused]) {
    repo.commit(status, { [CART]: featureText(["adds"], status) });
    const { json, stderr } = await repo.verdict("check", "--json");
    const cart = json.subjects.find(({ subject }) => subject === "shop/cart");
    expect([status, cart?.ok]).toEqual([status, failing.includes(status) ? false : undefined]);
    expect(cart?.problems[0].message ?? stderr).toContain(`its Status is ${status}`);
  }
});

it("says in one line that Implemented Features are skipped, and a setting includes them", async () => {
  const repo = tempRepo({ ...other("a", "Implemented"), ...other("b", "Implemented"), ...other("c", "Approved") });
  expect((await repo.verdict("verify", "--all", "--dry-run")).stderr).toMatch(
    /^Skipped 2 subjects \(a.*b\), each because its Status is Implemented\..*feature\.statuses.*\n$/,
  );
  repo.commit("Include them", { "verdict.yaml": { feature: { statuses: ["Implemented"] } } });
  expect((await repo.verdict("verify", "--all", "--dry-run", "--json")).json.plans).toHaveLength(3);
});

it("calls a Feature that nothing claims unmapped, and names the check that did not run", async () => {
  const repo = featureRepo({ claimed: [], settings: checksFor({ adds: "false" }) });
  const { code, stdout } = await repo.verdict("verify", "shop/cart");
  expect(code).toBe(0);
  expect(stdout).toMatch(/: unmapped \(0 passed.*The check for shop\/cart#ac:adds did not run/s);
});
