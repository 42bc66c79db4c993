import { expect, it } from "vitest";
import { CART, checksFor, featureText, passingRepo } from "../../support/feature.ts";
import { tempRepo } from "../../support/repo.ts";
import { featurePath } from "./support.ts";

const since = async (repo) => (await repo.verdict("report", "--since", "main", "--json")).json;
const changes = (edits) => edits.map(({ id, title, change }) => `${id ?? title}: ${change}`);

it("shows no change, then staleness, then a regression", async () => {
  const repo = passingRepo();
  await repo.verdict("verify", "shop/cart");
  repo.commit("Keep the receipts");
  repo.git("switch", "--quiet", "-c", "topic");
  expect((await since(repo)).text).toMatch(/No verdict changed\.\s+This branch changes no criterion/);

  repo.commit("Break it", { "src/cart.js": "" });
  expect((await since(repo)).branch.verdicts).toEqual([{ id: "feature shop/cart", before: "pass", now: "stale" }]);

  await repo.verdict("verify", "shop/cart");
  const { branch, text } = await since(repo);
  expect(branch.verdicts).toEqual([{ id: "shop/cart#ac:adds", before: "pass, by a check", now: "fail" }]);
  expect(text).toContain("| `shop/cart#ac:adds` | pass, by a check | **fail** |");
});

it("names each way of making a failure disappear, with no receipt to go by", async () => {
  const list = "# Spec\n\n## Acceptance Criteria\n\n- [ ] It works\n";
  const long = "word ".repeat(100);
  const repo = tempRepo({
    [CART]: featureText({ adds: "Adds\nan item", totals: `${long}within 1 s`, empties: "Empties" }),
    [featurePath("gone")]: featureText(["works"]),
    [featurePath("shelved")]: featureText(["works"]),
    "docs/deleted.md": list,
    "docs/dropped.md": list,
    "verdict.yaml": { ...checksFor({ adds: "node a.js", totals: "node b.js" }), doc: { include: ["docs/*.md"] } },
  });
  repo.git("switch", "--quiet", "-c", "topic");
  repo.commit("Lower the bar", {
    [CART]: featureText({ adds: "Adds an item", totals: `${long}within 9 s`, shines: "Shines" }),
    [featurePath("gone")]: null,
    [featurePath("shelved")]: featureText(["works"], "Draft"),
    "docs/deleted.md": null,
    "verdict.yaml": { ...checksFor({ adds: "true" }), source: { ignore: ["src/**"] }, views: "off" },
  });
  const { branch, text } = await since(repo);
  expect(changes(branch.criteria)).toEqual([
    "feature gone: removed",
    "shop/cart#ac:empties: removed",
    expect.stringMatching(/^docs\/deleted.md#.*: removed$/),
    "feature shelved: no longer eligible",
    "doc docs/dropped.md: no longer eligible",
    "shop/cart#ac:totals: edited",
    "shop/cart#ac:shines: added",
  ]);
  expect(changes(branch.settings)).toEqual([
    "checks: shop/cart#ac:totals: removed",
    "doc: include: removed",
    "checks: shop/cart#ac:adds: edited",
    "source: ignore: added",
  ]);
  expect(text).toContain("**This branch changes what is verified, or how.**");
  expect(text).toContain("| `checks: shop/cart#ac:adds` | edited | `node a.js` | `true` |");
  expect(text).toMatch(/within 1 s \|.*within 9 s \|/);
});

it("names bound tests that were edited, removed, unbound or skipped, and not those that moved", async () => {
  const mark = (slug) => `// specscore:verifies feature/shop/cart#ac:${slug}\n`;
  const test = (name, body = "check(1)") => `it("${name}", () => {\n  ${body};\n});\n`;
  const grouped = (call) => `${call}("group", () => {\n${mark("adds")}${test("inner")}});\n`;
  const repo = tempRepo({
    [CART]: featureText(["adds", "totals"]),
    "verdict.yaml": { source: { ignore: ["test/**"] } },
    "test/a.test.js":
      mark("adds") + test("edited") + mark("totals") + test("unbound") + mark("adds") + test("same") + test("free"),
    "test/b.test.js": test("shop/cart#ac:totals by name"),
    "test/c.test.js": mark("totals") + test("moved"),
    "test/d.test.js": grouped("describe"),
  });
  repo.git("switch", "--quiet", "-c", "topic");
  repo.commit("Weaken the tests", {
    "test/a.test.js": `import "more";\n${mark("adds")}${test("edited", "")}${test("unbound")}${mark("adds")}${test("same")}${test("free", "")}`,
    "test/b.test.js": null,
    "test/c.test.js": null,
    "test/moved.test.js": mark("totals") + test("moved"),
    "test/d.test.js": grouped("describe.skip"),
  });
  const { branch, text } = await since(repo);
  expect(changes(branch.tests)).toEqual([
    "edited: edited",
    "shop/cart#ac:totals by name: removed or unbound",
    "unbound: removed or unbound",
    "same: code around it edited",
    expect.stringMatching(/inner: code around it edited$/),
  ]);
  expect(text).toContain("| edited | edited | `shop/cart#ac:adds` | `test/a.test.js:3` |");
});

it("says so when the base's settings cannot be compared", async () => {
  const repo = tempRepo({ [CART]: featureText(["adds"]), "verdict.yaml": "checks: [" });
  repo.git("switch", "--quiet", "-c", "topic");
  repo.commit("Mend the settings", { "verdict.yaml": "" });
  expect(changes((await since(repo)).branch.settings)).toEqual(["verdict.yaml: unreadable"]);
});

it("names a changed script, hook or fixture, each of which can hide a failure", async () => {
  const files = ["test/fixtures/prices.json", ".husky/pre-push", "tools/check.js"];
  const repo = tempRepo({
    [CART]: featureText(["adds"]),
    "verdict.yaml": checksFor({ adds: "node ./tools/check.js" }),
    "package.json": { scripts: { test: "node --test" } },
    ...Object.fromEntries(files.map((file) => [file, "1\n"])),
  });
  repo.git("switch", "--quiet", "-c", "topic");
  repo.commit("Loosen", {
    "package.json": { scripts: { test: "true" } },
    ...Object.fromEntries(files.map((file) => [file, "2\n"])),
  });
  const { text } = await since(repo);
  expect(text).toContain("**This branch changes what is verified, or how.**");
  expect(text).toContain("| `package.json: scripts.test` | A test script was edited. | `node --test` | `true` |");
  for (const file of files) expect(text).toContain(`| \`${file}\` | modified |`);
});
