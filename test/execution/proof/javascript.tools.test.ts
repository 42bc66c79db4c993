import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { PROJECT } from "../../support/repo.ts";
import { hasTool, isMissing, OLD_VITESTS, TOOLS } from "../../toolchains/support.ts";
import { lacksSandbox } from "../sandbox/support.ts";
import { casesRepo, expectedGrades, namedGrades, prove, specText } from "./support.ts";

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
export class ShopError extends Error {
  constructor(code) {
    super("refused");
    this.code = code;
  }
}
export class Plain extends Error {}
export class Price {
  #cents;
  constructor(cents) {
    if (cents < 0) throw new RangeError("negative");
    this.#cents = cents;
  }
  get cents() { return this.#cents; }
}
export function* pages(count) {
  for (let page = 1; page <= count; page++) yield page;
}
export function notify(user, send) {
  if (!user) return;
  if (user.optedOut) return;
  send(user);
}
export function save(store, item) {
  return store.push(item);
}
const once = (compute) => { let kept; return () => kept ??= compute(); };
export const rate = once(() => 7);
const ok = (response, data) => { response.end(JSON.stringify({ ok: true, data })); };
export const routes = {
  "/price": (request, response) => { ok(response, 5); },
  "/name": (request, response) => { ok(response, "tea"); },
};
`;
const HELPERS = `import http from "node:http";
import { routes } from "../src/shop.js";
export const copyOfTax = (sum) => sum / 10;
export async function get(url) {
  const server = http.createServer(routes[url]);
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  const text = await new Promise((done) =>
    http.get({ host: "127.0.0.1", port: server.address().port, agent: false }, (answer) => answer.on("data", done)));
  server.close();
  return JSON.parse(text);
}
`;
const NODE = { tests: { runner: "node", run: "node --test test/shop.test.js" } };
const HEADER = `import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import test from "node:test";
import { copyOfTax, get } from "./helpers.js";
import { notify, pages, Plain, Price, rate, save, ShopError, add, charge, CURRENCY, discount, draw, isEmpty, mask, order, seed, shipping, tax, total } from "../src/shop.js";
`;
const write = (tests, header = HEADER) =>
  header + tests.map(({ id, body }) => `test("${id}", async (t) => {\n  ${body};\n});\n`).join("");
const nodeRepo = (cases, { files, settings, header } = {}) =>
  casesRepo({
    cases,
    file: "test/shop.test.js",
    write: (tests) => write(tests, header),
    files: { "package.json": { type: "module" }, "src/shop.js": SHOP, "test/helpers.js": HELPERS, ...files },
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
      ["An acceptance", "assert.doesNotThrow(() => shipping(1))", "unproven weak"],
      ["A check by hand", 'if (total([1]) !== 1) throw new Error("wrong")', "proven result"],
      ["A command", 'assert.equal(String(execFileSync("node", ["src/cli.js", "10"])), "5\\n")', "proven result"],
      [
        "A later use",
        "assert.ok(Number.isFinite(tax(total([1]) + 1))); assert.equal(isEmpty([]), true)",
        "proven result",
      ],
      ["Two results", "seed(1); const a = draw(); seed(1); assert.equal(draw(), a)", "proven body"],
      ["A constructor", "assert.equal(new ShopError(4).code, 4)", "proven result"],
      ["A range check", "assert.throws(() => new Price(-1), RangeError)", "proven result"],
      ["Any refusal", "assert.throws(() => new Price(-1))", "proven condition"],
      ["A private field", "assert.equal(new Price(2).cents, 2)", "proven body"],
      ["A generator", "assert.deepEqual([...pages(2)], [1, 2])", "proven result"],
      ["A cache", "assert.equal(rate(), 7)", "proven result"],
      ["A filled cache", "assert.equal(rate(), 7)", "proven result"],
      ["A handler", 'assert.equal((await get("/price")).data, 5)', "proven result"],
      [
        "Keine Post",
        "let calls = 0; notify({ optedOut: true }, () => calls++); assert.equal(calls, 0)",
        "proven condition",
      ],
      [
        "An effect beside a value",
        "const all = []; assert.ok(save(all, 2));\n  assert.deepEqual(all, [2])",
        "proven body",
      ],
      ["A call", "discount(200, 10)", "hollow no-assertion"],
      ["A smoke test", "shipping(1)", "unproven weak"],
      ["A tautology", "assert.equal(tax(50), tax(50))", "hollow unnoticed"],
      ["Two spellings", 'assert.equal(tax("50"), tax(50))', "unproven weak"],
      ["An upper limit", "assert.ok(discount(200, 10) < 200)", "unproven weak"],
      ["Any value", "assert.ok(tax(100))", "unproven weak"],
      ["Only a name", "assert.ok(tax)", "unproven weak"],
      ["Only a crash", "(await order(1)).lines[0].price; assert.ok(true)", "unproven weak"],
      ["An unchanged input", "const list = [1]; total(list); assert.deepEqual(list, [1])", "unproven weak"],
      ["An import", 'await import("../src/shop.js"); assert.equal(1, 1)', "unproven no-code"],
      ["A copy among the helpers", "assert.equal(copyOfTax(50), 5)", "unproven no-code"],
      ["An error class", 'assert.equal(new Plain("a").message, "a")', "unproven no-function"],
      ["It does not swallow", "try { assert.equal(tax(50), 0); } catch {}", "hollow unnoticed"],
      ["A mock", "const shipping = t.mock.fn(() => 0); assert.equal(shipping(50), 0)", "hollow no-code"],
      ["An empty body", "", "hollow no-code"],
      ["The product's own assertion", "return charge(50)", "unproven weak"],
      ["Only an exit code", 'assert.equal(spawnSync("node", ["src/exit.js"]).status, 0)', "unproven weak"],
      ["A command that dies", 'assert.equal(spawnSync("node", ["src/first.js"]).status, 0)', "unproven weak"],
      ["A constant", 'assert.equal(CURRENCY, "EUR")', "unproven no-function"],
      ["A search of source", 'assert.match(readFileSync("src/shop.js", "utf8"), /50/)', "unproven reads-source"],
    ];
    const cli =
      'import { shipping } from "./shop.js";\nfunction main() {\n  console.log(shipping(+process.argv[2]));\n}\nmain();\n';
    const repo = nodeRepo(cases, {
      files: {
        "src/cli.js": cli,
        "src/exit.js": "function main() {\n  return 0;\n}\nprocess.exit(main());\n",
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
      failure: { message: expect.stringContaining("assert.equal("), location: "test/shop.test.js:8" },
    });
    expect(repo.git("status", "--porcelain", "src", "test")).toBe("");

    repo.commit("Move the base", { "NOTES.md": "" });
    const second = await prove(repo);
    expect(second.criteria.map(({ proof }) => proof)).toEqual(first.criteria.map(({ proof }) => proof));
    expect([first.stderr.includes("Proving"), second.stderr.includes("Proving")]).toEqual([true, false]);

    const shown = (await repo.verdict("show", "spec.md")).stdout;
    expect(shown).toContain(
      "proven: the test failed, as it should, when shipping() gave a slightly different result (src/shop.js:1)",
    );
    const count = (grade) => `${cases.filter((each) => each[2].startsWith(grade)).length} ${grade}`;
    expect(shown).toContain(`Proof: ${["proven", "unproven", "hollow"].map(count).join(", ")}`);
    expect((await repo.verdict("report", "--format", "html")).stdout).toContain(
      '["Edit","It failed when shipping() gave a slightly different result\\nsrc/shop.js:1"]',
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
    expect((await prove(repo)).grades).toEqual(["unproven weak"]);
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
      "unproven weak",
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
    expect((await prove(repo)).grades).toEqual(["unproven weak"]);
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
      ["Defined", "expect(describeCart(new Cart())).toBeDefined()", "unproven weak"],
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
    expect((await prove(repo)).grades).toEqual(["unproven weak"]);
  },
);
