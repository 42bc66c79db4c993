import { expect, it } from "vitest";
import { CART, featureText, strictEvent } from "../support/feature.ts";
import { tempRepo } from "../support/repo.ts";

// A hollow or bent test must not become a pass by way of some other command in between.

const SPEC = "docs/cart.md";
const SETUP = {
  "verdict.yaml": { tests: { runner: "node", run: "node --test" } },
  ".gitignore": "receipts\n_verify\n",
};
const DOC = { [SPEC]: "# Cart\n\n## Acceptance criteria\n\n- AC-1: It adds.\n- AC-2: It totals.\n" };
const HOLLOW = "assert.equal([].length, 0)";

const code = (name, value) => ({
  [`src/${name}.mjs`]: `export function ${name}(items) {\n  return items.length + ${value};\n}\n`,
});
const testOf = (name, id, body) => ({
  [`${name}.test.mjs`]: `import assert from "node:assert";
import fs from "node:fs";
import test from "node:test";
import { ${name} } from "./src/${name}.mjs";

test("${name} ${id}", () => ${body});
`,
});
const work = (name, id, value) => ({
  ...code(name, value),
  ...testOf(name, id, `assert.equal(${name}([]), ${value})`),
});
const adds = (value) => work("add", `${SPEC}#ac-1`, value);
const TOTALS = work("total", `${SPEC}#ac-2`, 1);

/** The outcome, and the kinds of the items that wait for a person. */
async function verify(repo, ...words) {
  const [{ outcome, review = [] }] = (await repo.verdict("verify", "--json", ...words)).json.receipts;
  return [outcome, ...review.map(({ what }) => what)].join(" ");
}

async function passedRepo(files = adds(1)) {
  const repo = tempRepo({ ...SETUP, ...DOC });
  repo.commit("Build the cart", { ...files, ...TOTALS });
  expect(await verify(repo, SPEC)).toBe("pass");
  return repo;
}

it("the daemon grades a pass that --no-prove left ungraded", async () => {
  const repo = tempRepo({ ...SETUP, [CART]: featureText(["adds"]) });
  const hollow = { ...code("add", 1), ...testOf("add", "shop/cart#ac:adds", "{ add([]); }") };
  repo.commit("Build the cart\n\nVerifies: shop/cart#ac:adds", hollow);
  expect(await verify(repo, "shop/cart", "--no-prove")).toBe("pass");
  repo.append(strictEvent("implement.completed"));
  await repo.verdict("watch", "--once");
  expect(repo.receipts().map(({ criteria }) => criteria[0].proof?.grade)).toEqual([undefined, "hollow"]);
});

it("a hollow grade outlasts a run that was about another criterion", async () => {
  const repo = tempRepo({ ...SETUP, ...DOC, ...TOTALS, ...code("add", 1), ...testOf("add", `${SPEC}#ac-1`, HOLLOW) });
  expect(await verify(repo, SPEC)).toBe("fail");
  await verify(repo.write({ "src/other.mjs": "export {};\n" }), `${SPEC}#ac-2`, "--no-prove");
  expect(await verify(repo, SPEC, "--no-prove")).toBe("fail");
});

it("an amended commit is compared with the one that passed", async () => {
  const repo = await passedRepo();
  repo.write(adds(2)).git("commit", "--quiet", "--all", "--amend", "--no-edit");
  expect(await verify(repo, SPEC)).toBe("blocked test_changed");
});

it("an open review item does not end on a new branch", async () => {
  const repo = await passedRepo();
  repo.commit("Count from two", adds(2));
  expect(await verify(repo, SPEC)).toBe("blocked test_changed");
  repo.git("switch", "--quiet", "--create", "next");
  expect(await verify(repo, SPEC)).toBe("blocked test_changed");
});

it("a test that was bent on the default branch is found from a later branch", async () => {
  const repo = await passedRepo();
  repo.commit("Count from two", adds(2));
  repo.git("switch", "--quiet", "--create", "next");
  expect(await verify(repo, SPEC)).toBe("blocked test_changed");
});

it("deleting the receipt of a pass does not make its tests new again", async () => {
  const repo = tempRepo({ "verdict.yaml": SETUP["verdict.yaml"], [CART]: featureText(["adds"]) });
  const counts = (value) => work("add", "shop/cart#ac:adds", value);
  repo.commit("Build the cart\n\nVerifies: shop/cart#ac:adds", counts(1));
  expect(await verify(repo, "shop/cart")).toBe("pass");
  repo.commit("Keep the receipt");
  const clone = repo.clone();
  repo.git("reset", "--quiet", "--hard", "HEAD^");

  // One clone has the pass only in its notes, and the other only in its history.
  for (const each of [repo, clone]) {
    each.commit("Count from two", { ...counts(2), receipts: null });
    await each.verdict("clean");
    expect(await verify(each, "shop/cart")).toBe("blocked test_changed");
  }
});

it("an open review item outlasts a run that was about another criterion", async () => {
  const body = 'assert.equal(add([]), JSON.parse(fs.readFileSync("expected.json")))';
  const repo = await passedRepo({ ...code("add", 1), ...testOf("add", `${SPEC}#ac-1`, body), "expected.json": "1\n" });
  repo.commit("Count from two", { ...code("add", 2), "expected.json": "2\n" });
  expect(await verify(repo, SPEC)).toBe("blocked test_changed");
  expect(await verify(repo, `${SPEC}#ac-2`)).toBe("blocked test_changed");
});

it("a proven test is guarded while another criterion keeps its Feature from passing", async () => {
  const repo = tempRepo({ ...SETUP, [CART]: featureText(["adds", "totals"]) });
  const claims = "Verifies: shop/cart#ac:adds\nVerifies: shop/cart#ac:totals";
  const totals = work("total", "shop/cart#ac:totals", 1);
  repo.commit(`Build the cart\n\n${claims}`, {
    ...work("add", "shop/cart#ac:adds", 1),
    ...totals,
    ...code("total", 5),
  });
  expect(await verify(repo, "shop/cart")).toBe("fail");
  repo.commit("Fix the total, and count from two", { ...work("add", "shop/cart#ac:adds", 2), ...totals });
  expect(await verify(repo, "shop/cart")).toBe("blocked test_changed");
  repo.commit("Count from one", work("add", "shop/cart#ac:adds", 1));
  expect(await verify(repo, "shop/cart")).toBe("pass");
});

it("done --since a merged branch does not finish that branch's commits", async () => {
  const repo = tempRepo({ ...SETUP, ...adds(1) });
  repo.git("switch", "--quiet", "--create", "work");
  repo.commit("Count from two", adds(2));
  repo.git("switch", "--quiet", "-");
  repo.git("merge", "--quiet", "--no-ff", "--no-edit", "work");
  expect((await repo.verdict("done", "--since", "work")).code).toBe(0);
  expect((await repo.verdict("done")).code).toBe(3);
});
