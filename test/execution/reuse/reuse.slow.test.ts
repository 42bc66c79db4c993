import path from "node:path";
import { expect, it } from "vitest";
import { tempFolder } from "../../support/repo.ts";
import { shop } from "./support.ts";

it("runs only the tests that a change can affect, and says why", async () => {
  const { repo, run, changed } = shop();
  const first = await run();
  expect(first).toMatchObject({ ran: ["cart", "ship"], outcomes: "pass pass" });
  const made = repo.git("rev-parse", "HEAD");
  repo.commit("Reword", { "README.md": "# The shop\n", "src/unused.js": "" });
  expect(await changed()).toEqual(["current", "current"]);
  expect(await changed(repo.clone())).toEqual(["current", "current"]);

  repo.write({ "src/cart.js": "module.exports = 2;\n" });
  expect(await changed()).toEqual(["src/cart.js changed", "current"]);
  const { stdout } = await repo.verdict("verify", "--all", "--dry-run");
  expect(stdout).toContain("would run test/cart.test.js: src/cart.js changed");
  expect(stdout).toContain("would reuse test/ship.test.js");
  const second = await run();
  expect(second).toMatchObject({ ran: ["cart"], outcomes: "fail pass" });
  expect(second.receipts.map(({ reused }) => reused)).toMatchObject([
    undefined,
    [{ suite: "tests", revision: made, files: ["test/ship.test.js"] }],
  ]);

  expect((await run()).ran).toEqual(["cart"]);
  repo.write({ "src/cart.js": "module.exports = 1;\n" });
  expect(await run()).toMatchObject({ ran: [], outcomes: "pass pass" });
  expect((await run("--fresh")).ran).toEqual(["cart", "ship"]);
});

it("notices a new test file, bound or not, and opens no checkout when nothing must run", async () => {
  const built = path.join(tempFolder(), "built");
  const { repo, run, changed, testFile } = shop({ settings: { checkout: { build: `echo >> ${built}` } } });
  const builds = () => repo.read(path.relative(repo.root, built)).length;
  await run("specs/cart.md");
  expect((await run("--full")).ran).toEqual(["ship"]);
  repo.write({ "README.md": "# The shop\n" });
  expect(await run("--full")).toMatchObject({ ran: [], outcomes: "pass pass" });
  expect(builds()).toBe(1);

  repo.write({ "test/tax.test.js": testFile("tax", "assert.fail()", "") });
  const { ran, receipts } = await run("--full");
  expect([ran, receipts[0].findings.map(({ kind }) => kind)]).toEqual([["tax"], ["unbound-failure"]]);

  await run();
  repo.write({ "test/tax.test.js": testFile("tax", "assert.fail()", "cart") });
  expect(await changed()).toEqual(["bindings: test/tax.test.js", "current"]);
});

it("runs a test once for two worktrees that ask at the same time", async () => {
  const { repo, run, ran } = shop();
  const other = path.join(tempFolder(), "other");
  repo.git("worktree", "add", "--quiet", other);
  const results = await Promise.all([run(), run("-C", other)]);
  expect(results.map(({ outcomes }) => outcomes)).toEqual(["pass pass", "pass pass"]);
  expect([...results.flatMap((result) => result.ran), ...ran()].sort()).toEqual(["cart", "ship"]);
});

it("answers done from kept results and traces", async () => {
  const body = `assert.equal(require("../src/cart.js").size(), 1)`;
  const files = (testFile) => ({
    "src/cart.js": "exports.size = function size() { return 1; };\n",
    "test/cart.test.js": testFile("cart", body),
  });
  const { repo, isDone } = shop({ files, names: ["cart"] });
  expect((await isDone()).done).toBe(true);
  repo.write({ "README.md": "# The shop\n" });
  expect(await isDone()).toEqual({ done: true, ran: [] });
  expect(repo.receipts().flatMap(({ gate, criteria }) => (gate === "doc" ? criteria[0].proof.grade : []))).toEqual([
    "proven",
  ]);
  expect((await isDone("--fresh")).ran).toContain("cart");
});

it("runs every time under reuse: false", async () => {
  const cases = [
    [{ settings: { reuse: false } }, "current"],
    [{ suite: { reuse: false } }, expect.stringMatching(/^source: README.md/)],
  ];
  for (const [options, freshness] of cases) {
    const { repo, run, changed } = shop({ ...options, names: ["cart"] });
    await run();
    repo.write({ "README.md": "# The shop\n" });
    expect(await changed()).toEqual([freshness]);
    expect((await run()).ran).toEqual(["cart"]);
  }
});

it("reuses a test that reads the clock only if its suite accepts that", async () => {
  const files = (testFile) => ({ "test/cart.test.js": testFile("cart", "assert(Date.now() > 0)") });
  for (const [suite, ran] of [
    [{}, ["cart"]],
    [{ reuse_despite: ["clock"] }, []],
  ]) {
    const { run } = shop({ names: ["cart"], files, suite });
    await run("--no-prove");
    expect((await run("--no-prove")).ran).toEqual(ran);
  }
});

it("compares a copied file by its content where nothing in the checkout can build it", async () => {
  const files = (testFile) => ({
    ".gitignore": "version.js\n",
    "test/cart.test.js": testFile("cart", 'assert.equal(require("../version.js"), 1)'),
  });
  for (const [checkout, ran] of [
    [{}, []],
    [{ build: "true" }, ["cart"]],
  ]) {
    const { repo, isDone } = shop({
      names: ["cart"],
      files,
      settings: { checkout: { copy: ["version.js"], ...checkout } },
    });
    repo.write({ "version.js": "module.exports = 1;\n" });
    await isDone();
    repo.write({ "README.md": "# The shop\n" });
    expect((await isDone()).ran.slice(0, 1)).toEqual(ran);
    repo.write({ "version.js": "module.exports = 2;\n" });
    expect((await repo.verdict("verify", "--all", "--no-prove")).code).toBe(1);
  }
});

it("compares variables in the clone that ran the tests, and keeps them out of the receipt", async () => {
  const files = (testFile) => ({
    "src/cart.js": "exports.region = function region() { return process.env.SHOP_REGION.length; };",
    "test/cart.test.js": testFile("cart", `assert.equal(require("../src/cart.js").region(), 5)`),
  });
  const { repo, run, changed } = shop({ names: ["cart"], files });
  repo.env.SHOP_REGION = "north";
  const [{ footprint }] = (await run()).receipts;
  expect(footprint.local).toBe(true);
  expect(JSON.stringify(footprint)).not.toMatch(/SHOP_REGION|north/);
  repo.commit("Keep the receipt");
  expect(await changed(repo.clone())).toEqual(["current"]);
  repo.commit("Reword", { "README.md": "# The shop\n" });
  expect(await changed()).toEqual(["current"]);
  expect(await changed(repo.clone())).toEqual([expect.stringContaining("cannot compare")]);

  repo.env.SHOP_REGION = "south";
  expect(await changed()).toEqual(["$SHOP_REGION changed"]);
  // One run gives the result, and the others prove the test anew.
  expect((await run()).ran.length).toBeGreaterThan(1);
  expect(await changed()).toEqual(["current"]);
});

it("takes the report that the command writes for no input", async () => {
  const run = "node --test --test-reporter=junit --test-reporter-destination=junit.xml test/*.test.js";
  const project = shop({ suite: { run }, files: { ".gitignore": "junit.xml\n" } });
  await project.run();
  project.repo.write({ "README.md": "# The shop\n" });
  expect(await project.changed()).toEqual(["current", "current"]);
});
