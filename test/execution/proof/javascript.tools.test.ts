import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { PROJECT } from "../../support/repo.ts";
import { hasTool, isMissing, OLD_VITESTS, TOOLS } from "../../toolchains/support.ts";
import { lacksSandbox } from "../sandbox/support.ts";
import { casesRepo, expectedGrades, findUnnoticedEdits, namedGrades, prove, specText } from "./support.ts";

// Each runner is proven in the sandbox, where the machine has one.
if (lacksSandbox) process.env.VERDICT_SANDBOX = "off";

const SHOP = `export function shipping(sum) {
  if (sum < 0) throw new RangeError("negative");
  return sum >= 50 ? 0 : 5;
}
export const discount = (price, percent) => price - (price * percent) / 100;
export function isEmpty(cart) {
  return cart.length === 0;
}
export function add(cart, item) {
  cart.push(item);
}
export async function order(id) {
  return { id, lines: [{ price: 1 }] };
}
export function total(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}
export function tax(sum) {
  return sum / 10;
}
let state = 0;
export function seed(value) {
  state = value;
}
export const draw = () => ++state;
export const CURRENCY = "EUR";
export const mask = (text) => text.replace("secret", "***");
const fee = (sum) => sum / 50;
export async function charge(sum) {
  const assert = await import("node:assert");
  assert.ok(fee(sum) > 0);
}
`;
const NODE = { tests: { runner: "node", run: "node --test test/shop.test.js" } };
const HEADER = `import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import test from "node:test";
import { add, charge, CURRENCY, discount, draw, isEmpty, mask, order, seed, shipping, tax, total } from "../src/shop.js";
`;
const write = (tests, header = HEADER) =>
  header + tests.map(({ id, body }) => `test("${id}", async (t) => {\n  ${body};\n});\n`).join("");
const nodeRepo = (cases, { files, settings, header } = {}) =>
  casesRepo({
    cases,
    file: "test/shop.test.js",
    write: (tests) => write(tests, header),
    files: { "package.json": { type: "module" }, "src/shop.js": SHOP, ...files },
    settings: { ...NODE, ...settings },
  });

describe("verify --prove", () => {
  it("grades sound and hollow tests, and a second time runs only the tests", async () => {
    const cases = [
      ["A number", "assert.equal(shipping(50), 0)", "proven result"],
      ["A default value", "assert.equal(isEmpty([1]), false)", "proven result"],
      ["A side effect", "const cart = []; add(cart, 1); assert.deepEqual(cart, [1])", "proven body"],
      ["A promise", "assert.equal((await order(7)).id, 7)", "proven result"],
      ["A refusal", "assert.throws(() => shipping(-1), RangeError)", "proven result"],
      ["An acceptance", "assert.doesNotThrow(() => shipping(1))", "proven throw"],
      ["A check by hand", 'if (total([1]) !== 1) throw new Error("wrong")', "proven result"],
      ["A command", 'assert.equal(String(execFileSync("node", ["src/cli.js", "10"])), "5\\n")', "proven body"],
      [
        "A later use",
        "assert.ok(Number.isFinite(tax(total([1]) + 1))); assert.equal(isEmpty([]), true)",
        "proven result",
      ],
      ["Two results", "seed(1); const a = draw(); seed(1); assert.equal(draw(), a)", "proven body"],
      ["A call", "discount(200, 10)", "hollow no-assertion"],
      ["A tautology", "assert.equal(tax(50), tax(50))", "hollow unnoticed"],
      ["A weak assertion", "assert.ok(discount(200, 10) < 200)", "hollow unnoticed"],
      ["A swallowed failure", "try { assert.equal(tax(50), 0); } catch {}", "hollow unnoticed"],
      ["A mock", "const shipping = t.mock.fn(() => 0); assert.equal(shipping(50), 0)", "hollow no-code"],
      ["An empty body", "", "hollow no-code"],
      ["A crash", "(await order(1)).lines[0].price; assert.ok(true)", "unproven crashed"],
      ["The list stays unchanged", "const list = [1]; total(list); assert.deepEqual(list, [1])", "unproven unnoticed"],
      ["Tax is at most a fifth", "assert.ok(tax(50) <= 10)", "unproven unnoticed"],
      ["Secrets are masked", 'assert.doesNotMatch(String(mask("a secret")), /secret/)', "unproven unnoticed"],
      ["The product's own assertion", "return charge(50)", "unproven no-assertion"],
      ["A call that may throw", "shipping(1)", "unproven no-assertion"],
      ["Totalling does not throw", "total([])", "unproven crashed"],
      ["A command that dies", 'assert.equal(spawnSync("node", ["src/first.js"]).status, 0)', "unproven crashed"],
      ["A constant", 'assert.equal(CURRENCY, "EUR")', "unproven no-function"],
      ["A search of source", 'assert.match(readFileSync("src/shop.js", "utf8"), /50/)', "unproven reads-source"],
    ];
    const cli =
      'import { shipping } from "./shop.js";\nfunction main() {\n  console.log(shipping(+process.argv[2]));\n}\nmain();\n';
    const repo = nodeRepo(cases, {
      files: {
        "src/cli.js": cli,
        "src/first.js": 'import { order } from "./shop.js";\n(await order(1)).lines[0].price;\n',
      },
    });
    const first = await prove(repo);
    expect(namedGrades(cases, first.grades)).toEqual(expectedGrades(cases));
    expect(first.code).toBe(1);
    expect(first.criteria.map(({ verdict }) => verdict)).toEqual(
      cases.map(([, , grade]) => (/hollow/.test(grade) ? "error" : "pass")),
    );
    expect(first.criteria[0].proof).toMatchObject({
      test: "test/shop.test.js::spec.md#ac-1",
      edit: { function: "shipping", location: "src/shop.js:1" },
      failure: { message: expect.stringContaining("assert.equal("), location: "test/shop.test.js:7" },
    });
    expect(repo.git("status", "--porcelain", "src", "test")).toBe("");

    repo.commit("Move the base", { "NOTES.md": "" });
    const second = await prove(repo);
    expect(second.criteria.map(({ proof }) => proof)).toEqual(first.criteria.map(({ proof }) => proof));
    expect([first.stderr.includes("Proving"), second.stderr.includes("Proving")]).toEqual([true, false]);

    const shown = (await repo.verdict("show", "spec.md")).stdout;
    expect(shown).toContain(
      "proven: it failed when shipping() returned another value of the same type (src/shop.js:1)",
    );
    expect(shown).toContain("Proof: 10 proven, 10 unproven, 6 hollow");
    expect((await repo.verdict("report", "--format", "html")).stdout).toContain(
      '["Edit","It failed when shipping() returned another value of the same type\\nsrc/shop.js:1"]',
    );
  });

  it("keeps a proof while the test, its helpers and the function are unchanged", async () => {
    const helper = (body) => `${HEADER}const same = (a, b) => ${body};\n`;
    const cases = [["Tax is a tenth", "same(tax(50), 5)"]];
    const repo = nodeRepo(cases, { header: helper("assert.equal(a, b)") });
    await repo.verdict("verify", "spec.md", "--no-prove");
    expect((await repo.verdict("check", "--proven")).stdout).toContain("a pass with no proof");
    await prove(repo, "--stale");
    expect((await repo.verdict("check", "--proven")).code).toBe(0);

    repo.commit("Move", { "src/shop.js": `\n${SHOP.replace("EUR", "USD")}` });
    const moved = await prove(repo);
    expect([moved.stderr.includes("Proving"), moved.criteria[0].proof.edit.location]).toEqual([
      false,
      "src/shop.js:19",
    ]);
    repo.commit("Edit", { "src/shop.js": SHOP.replace("sum / 10", "sum * 0.1") });
    expect((await prove(repo)).stderr).toContain("Proving");
    repo.commit("Gut", { "test/shop.test.js": write([{ id: "spec.md#ac-1", body: cases[0][1] }], helper("a")) });
    expect((await prove(repo)).grades).toEqual(["hollow no-assertion"]);
  });

  it("tries a new test on the base's source, where failing to load proves nothing", async () => {
    const repo = nodeRepo([["Old", "assert.equal(tax(50), 5)"]]);
    const file = (number, from, body) =>
      write([{ id: `spec.md#ac-${number}`, body }], `${HEADER.replace(/.*shop.js.*/, "")}import ${from};\n`);
    repo.commit("Run all", { "verdict.yaml": repo.read("verdict.yaml").replace(" test/shop.test.js", "") });
    repo.git("checkout", "-qb", "work");
    repo.write({
      "spec.md": specText(["Old", "Free from 40", "A fee", "An empty cart does not crash", "A refund"]),
      "src/shop.js": SHOP.replace(">= 50", ">= 40")
        .replace("cart.length", "cart?.length")
        .concat("export function refund() {}"),
      "src/fee.js": "export const fee = () => 1;\n",
      "test/b.test.js": file(2, '{ shipping } from "../src/shop.js"', "assert.equal(shipping(40), 0)"),
      "test/c.test.js": file(3, '{ fee } from "../src/fee.js"', "fee()"),
      "test/d.test.js": file(4, '{ isEmpty } from "../src/shop.js"', "isEmpty(null)"),
      "test/e.test.js": file(5, '* as shop from "../src/shop.js"', 'assert.equal(typeof shop.refund, "function")'),
    });
    expect((await prove(repo)).grades).toEqual([
      "proven result",
      "proven base",
      "hollow no-assertion",
      "unproven crashed",
      "unproven no-function",
    ]);
  });

  it("lets a person accept a hollow test, and no other in its place", async () => {
    const repo = nodeRepo([["Tax", "tax(50)"]]);
    expect((await prove(repo)).criteria[0].justification).toContain("verdict attest");
    expect((await repo.verdict("attest", "spec.md#ac-1", "--approve", "--yes")).code).toBe(0);
    expect((await prove(repo)).criteria[0]).toMatchObject({
      verdict: "pass",
      by: "person",
      proof: { grade: "hollow" },
    });
    repo.commit("Empty", { "test/shop.test.js": write([{ id: "spec.md#ac-1", body: "" }]) });
    expect((await prove(repo)).criteria[0].verdict).toBe("error");
    repo.commit("Remove", { "test/shop.test.js": write([{ id: "other", body: "" }]) });
    expect((await repo.verdict("verify", "spec.md")).code).not.toBe(0);
  });

  it("edits only an isolated checkout under in_place, and reaches code that runs before the tests", async () => {
    const cases = [
      ["Tax", "assert.equal(tax(50), 5)"],
      ["Total", "assert.equal(early, 3)"],
    ];
    const header = `${HEADER}const early = total([1, 2]);\n`;
    const repo = nodeRepo(cases, { header, settings: { checkout: { in_place: true } } });
    const before = fs.statSync(repo.path("src/shop.js"));
    expect((await prove(repo)).grades).toEqual(["proven result", "proven result"]);
    expect(fs.statSync(repo.path("src/shop.js"))).toMatchObject({ ino: before.ino, mtimeMs: before.mtimeMs });
  });

  it("calls no test hollow for what only its hooks run", async () => {
    const cases = [["A constant", 'assert.equal(CURRENCY, "EUR")']];
    const repo = nodeRepo(cases, { header: `${HEADER}test.beforeEach(() => tax(1));\n` });
    expect((await prove(repo)).grades).toEqual(["unproven unnoticed"]);
  });

  it("says unproven when the budget is spent", async () => {
    const repo = nodeRepo([["Tax", "tax(50)"]], { settings: { proof: { budget: "0s" } } });
    expect(await prove(repo)).toMatchObject({ code: 0, grades: ["unproven budget"] });
  });

  it("reaches TypeScript under vitest, in its build output too", async () => {
    const bin = (name) => path.join(PROJECT, "node_modules/.bin", name);
    const cases = [
      ["In process", "expect(new Cart().add(2).sum).toBe(2)", "proven result"],
      ["Built", 'expect(String(execFileSync("node", ["dist/cli.js"]))).toBe("3\\n")', "proven result"],
      ["Defined", "expect(describeCart(new Cart())).toBeDefined()", "hollow unnoticed"],
    ];
    const header =
      'import { execFileSync } from "node:child_process";\nimport { Cart, describeCart } from "../src/cart.js";\n';
    const compilerOptions = {
      strict: true,
      sourceMap: true,
      rootDir: "src",
      outDir: "dist",
      module: "nodenext",
      lib: ["es2022"],
      types: [],
      skipLibCheck: true,
    };
    const repo = casesRepo({
      cases,
      file: "test/cart.test.ts",
      write: (tests) => write(tests, header),
      files: {
        "package.json": { type: "module" },
        "tsconfig.json": { compilerOptions, include: ["src"] },
        "src/cart.ts": `export class Cart {
  declare sum: number;
  add(price: number) {
    this.sum = price;
    return this;
  }
}
export const describeCart = (cart: Cart): string => \`\${cart.sum}\`;
`,
        "src/cli.ts":
          '#!/usr/bin/env node\nimport { Cart } from "./cart.js";\ndeclare const console: { log(a: unknown): void };\nconsole.log(String(new Cart().add(3).sum));\n',
      },
      settings: { tests: { runner: "vitest", run: `${bin("vitest")} run --globals` }, checkout: { build: bin("tsc") } },
    });
    const { grades, stderr } = await prove(repo);
    expect(namedGrades(cases, grades)).toEqual(expectedGrades(cases));
    expect(stderr.match(/Building/g)).toHaveLength(1);

    // Output that cannot be edited through its source map is built again from edited source.
    const renames = "sed -i.old -e 's/ add(/ adD(/' -e 's/).add(/).adD(/' dist/cart.js dist/cli.js";
    repo.commit("Minify", { "verdict.yaml": repo.read("verdict.yaml").replace("/tsc", `/tsc && ${renames}`) });
    const rebuilt = await prove(repo);
    expect([rebuilt.grades[1], rebuilt.stderr.match(/Building/g).length]).toEqual(["proven result", 2]);
  });
});

it.for([
  ["jest", ".bin/jest"],
  ["mocha", ".bin/mocha --bail"],
  ...OLD_VITESTS.map((alias) => ["vitest", `${alias}/vitest.mjs --globals`]),
])("proves under %s (%s), in CommonJS", async ([runner, command], { skip }) => {
  skip(isMissing(runner, hasTool(runner)));
  const cases = [
    ["Tax", "assert.equal(tax(50), 5)", "proven result"],
    [
      "A command",
      'assert.equal(String(execFileSync("node", ["-p", "require(\'./shop\').tax(9)"])), "0.9\\n")',
      "proven result",
    ],
    ["A tautology", "assert.equal(tax(1), tax(1))", "hollow unnoticed"],
  ];
  const header =
    'const assert = require("assert");\nconst { execFileSync } = require("child_process");\nconst { tax } = require("../shop");\n';
  const repo = casesRepo({
    cases,
    file: "test/shop.test.js",
    write: (tests) => header + tests.map(({ id, body }) => `it("${id}", () => { ${body}; });\n`).join(""),
    files: { "package.json": {}, "shop.js": '"use strict";\nexports.tax = function (sum) {\n  return sum / 10;\n};\n' },
    settings: { tests: { runner, run: path.join(TOOLS, command) } },
  });
  expect(namedGrades(cases, (await prove(repo)).grades)).toEqual(expectedGrades(cases));
});

it.skipIf(isMissing("mocha", hasTool("mocha")))(
  "credits no test that fails because a slow one was left out",
  async () => {
    const slow = 'it("slow", (done) => { ready = true; setTimeout(done, 3100); }).timeout(60000);';
    const repo = casesRepo({
      cases: [["Tax"]],
      file: "test/shop.test.js",
      write: ([{ id }]) =>
        `let ready;\n${slow}\nit("${id}", () => { require("../shop").tax(1); require("assert").ok(ready); });`,
      files: { "package.json": {}, "shop.js": "exports.tax = (sum) => sum / 10;" },
      settings: { tests: { runner: "mocha", run: path.join(TOOLS, ".bin/mocha") } },
    });
    expect((await prove(repo)).grades).toEqual(["unproven crashed"]);
  },
);

it("tells which edits of changed lines no test notices", async () => {
  const repo = nodeRepo([["Shipping", "assert.equal(shipping(10), 5)"]]);
  expect(await findUnnoticedEdits(repo, { "src/shop.js": [3, 19] })).toEqual({
    tried: 2,
    unnoticed: [
      { file: "src/shop.js", line: 3, before: "return sum >= 50 ? 0 : 5;", after: "return sum > 50 ? 0 : 5;" },
    ],
    unreached: [{ file: "src/shop.js", line: 19 }],
    unseen: [],
  });
});
