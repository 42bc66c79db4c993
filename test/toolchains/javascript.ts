import { expect } from "vitest";
import { criterion } from "./conformance.ts";

/** A test's title that binds it to a case. */
export const title = (name) => `${criterion(name)} ${name}`;

export const IGNORED = "node_modules\n*.out\nout\ncoverage\n";

export const manifest = (scripts, more = {}) => JSON.stringify({ name: "shop", private: true, scripts, ...more });

/** Tests that read the same in vitest, Jest, mocha and node:test. `after` names the hook that ends a group. */
export function commonTests(file, { after, header = "" }) {
  const source = `${header}const assert = require("node:assert");
it("${title("passed")}", () => assert.equal(1, 1));
it("${title("assertion")}", () => {
  assert.equal(1, 2);
});
it("${title("crash")}", () => null.length);
it.skip("${title("skipped")}", () => {});
describe("hooked", () => {
  ${after}(() => assert.fail("the hook broke"));
  describe("inner", () => {
    it("${title("failedHook")}", () => {});
  });
});
describe("twins", () => {
  it("${title("namesakes")}", () => {});
  it("${title("namesakes")}", () => assert.equal(1, 2));
});
for (const n of [1, 2]) it(\`${title("tableCases")} \${n}\`, () => assert.equal(n, 1));
describe("${title("partOfGroupLeftOut")}", () => {
  it("runs", () => {});
  it.skip("does not", () => {});
});
it("trips an assert in the product", () => require(process.cwd() + "/product.js").check());
it("leaks nothing to the programs that it starts", () => {
  assert.doesNotMatch(process.env.NODE_OPTIONS ?? "", /bootstrap/);
  const found = require("node:child_process").execSync("node -p process.env.NODE_OPTIONS").toString();
  assert.doesNotMatch(found, /bootstrap/);
});
`;
  const named = ["passed", "assertion", "crash", "skipped"].map((name) => [name, `${file}::${title(name)}`]);
  const cases = {
    ...Object.fromEntries(named),
    failedHook: `${file}::hooked > inner > ${title("failedHook")}`,
    namesakes: `${file}::twins > ${title("namesakes")}`,
    tableCases: [1, 2].map((n) => `${file}::${title("tableCases")} ${n}`),
    partOfGroupLeftOut: `${file}::${title("partOfGroupLeftOut")} > does not`,
  };
  const check = (result) => {
    const failure = { location: `${file}:4` };
    expect(findTest(result, title("assertion"))).toMatchObject({ line: 3, failure });
    expect(findTest(result, title("failedHook")).failure.message).toBe("the hook broke");
    expect(findTest(result, "that it starts").status).toBe("passed");
    expect(findTest(result, "in the product").failure.kind).toBe("error");
    expect(result.progress.at(-1)).toBeGreaterThan(8);
  };
  return {
    files: { [file]: source, "product.js": 'exports.check = () => require("node:assert").ok(false);' },
    cases,
    check,
  };
}

export function findTest({ tests }, ending) {
  return tests.find((test) => test.title.endsWith(ending));
}

export function listFiles({ tests }) {
  return [...new Set(tests.map(({ file }) => file))].sort();
}
