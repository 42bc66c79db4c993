import fs from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { manifest } from "./javascript.ts";
import { hasTool, isMissing, OLD_VITESTS, runAdapter, runnerRepo } from "./support.ts";

const PRODUCT = {
  ".gitignore": "node_modules\ndist\n",
  "src/cart.js": `const { RATE } = require("./rate.js");

function total(net) {
  return net * RATE;
}

function prepare() {
  return [];
}

module.exports = { total, prepare };`,
  "src/rate.js": "exports.RATE = 2;",
  "src/unused.js": "",
  "src/cli.ts": `import type { Name } from "./types.js";\nimport { Mode } from "./mode.js";\n\nfunction greet() {}\ngreet();`,
  "src/types.ts": "",
  "src/mode.ts": "",
  "src/tool.mjs": `import "./lazy.mjs";\nconsole.log(JSON.stringify(process.env));`,
  "src/lazy.mjs": "",
  "src/loader.mjs": `import fs from "node:fs";\nexport const initialize = () => void fs.readFileSync("data/loaded.txt");`,
  "data/loaded.txt": "",
  "data/prices.json": "{}",
  "data/seed.txt": "",
  "templates/a/b.txt": "",
  "build.js": "",
  "README.md": "",
};

// Built from src/cli.ts: its first line maps to the source's fourth.
const BUILT = {
  "dist/cli.js": "  function greet() {}\ngreet();\n//# sourceMappingURL=cli.js.map",
  "dist/cli.js.map": JSON.stringify({ version: 3, sources: ["../src/cli.ts"], names: [], mappings: "EAGA;AACA" }),
  "dist/unmapped.js": "",
};

function testFiles({ header = "", before }) {
  const start = `${header}const fs = require("node:fs"), assert = require("node:assert");
const { execFileSync, execSync, spawn } = require("node:child_process");\n`;
  return {
    "test/cart.test.js": `${start}const cart = require("../src/cart.js");
describe("cart", () => {
  ${before}(() => void cart.prepare());
  it("totals", () => assert.equal(cart.total(1), 2));
  it("totals again", () => assert.equal(cart.total(2), 4));
  it("is hollow", () => {});
  it("reads", async () => {
    await fs.promises.readFile("data/prices.json");
    fs.existsSync("local.json");
    fs.readdirSync("templates", { recursive: true });
  });
  it("knows its name", () => fs.writeFileSync("focus.out", execSync("node -p process.env.VERDICT_TEST")));
});`,
    "test/cli.test.js": `${start}it("runs the build", () => void execSync("node dist/cli.js && node dist/unmapped.js"));
it("gives a child no variables", () => {
  assert.equal(execFileSync(process.execPath, ["src/tool.mjs"], { env: {} }).toString().trim(), "{}");
});
it("has a loader", () => void execSync("node --no-warnings --loader ./src/loader.mjs src/lazy.mjs"));
it("counts lines", () => void execSync("cat data/lines.txt /dev/null 2>/dev/null | wc -l"));
it("uses git elsewhere", () => {
  const cwd = fs.mkdtempSync(require("node:os").tmpdir() + "/git-");
  execFileSync("git", ["init", "-q"], { cwd });
  fs.rmSync(cwd, { recursive: true });
});`,
    "opaque/git.test.js": `${start}it("uses git here", () => void execSync("git status"));`,
    "opaque/shell.test.js": `${start}it("uses a shell", () => void execSync("wc -l < README.md"));`,
    "opaque/killed.test.js": `${start}it("kills a child", () => void spawn("node", ["-e", "for (;;);"]).kill("SIGKILL"));`,
  };
}

const READ_SEED = `require("node:fs").readFileSync("data/seed.txt"); require("node:fs").existsSync("dist/cli.js");`;
const RUNNERS = {
  vitest: {
    script: "vitest --globals",
    hasSnapshots: true,
    before: "beforeAll",
    shared: ["vitest.config.mjs", "options.mjs", "global.cjs", "data/seed.txt"],
    files: {
      "vitest.config.mjs": `import test from "./options.mjs";\nexport default { test };`,
      "options.mjs": `export default { globalSetup: "./global.cjs" };`,
      "global.cjs": `module.exports = () => { ${READ_SEED} };`,
    },
  },
  jest: {
    script: "jest -w 2",
    hasSnapshots: true,
    before: "beforeAll",
    shared: ["jest.config.mjs", "options.mjs", "global.cjs", "data/seed.txt"],
    files: {
      "jest.config.mjs": `export { default } from "./options.mjs";`,
      "options.mjs": `export default { globalSetup: "./global.cjs" };`,
      "global.cjs": `module.exports = () => { ${READ_SEED} };`,
    },
  },
  node: {
    script: "node start.js",
    header: `const { it, describe, before } = require("node:test");`,
    before: "before",
    shared: ["start.js", "data/seed.txt"],
    files: {
      "start.js": `${READ_SEED} require("node:child_process").execSync("node --test test/*.js opaque/*.js");`,
    },
  },
  mocha: {
    script: "mocha test opaque",
    before: "before",
    sharesProcess: true,
    shared: [".mocharc.json", "global.cjs", "data/seed.txt"],
    files: { ".mocharc.json": `{ "require": "./global.cjs" }`, "global.cjs": READ_SEED },
  },
};

for (const alias of OLD_VITESTS) RUNNERS[alias] = { ...RUNNERS.vitest, runner: "vitest", nodeModules: alias };

for (const [name, { runner = name, nodeModules = true, ...fixture }] of Object.entries(RUNNERS)) {
  describe.skipIf(isMissing(runner, runner === "node" || hasTool(runner)))(`a traced run of ${name}`, () => {
    const suite = { runner, run: "npm test" };
    const only = fixture.sharesProcess ? ["test/cart.test.js", "test/cli.test.js"] : undefined;
    let repo;
    let result;
    const find = (file) => result.traces.find((trace) => trace.file === file);
    const listPaths = (file) => [...find(file).paths, ...result.sharedTrace.paths];
    beforeAll(async () => {
      const files = { ...PRODUCT, ...BUILT, ...testFiles(fixture), ...fixture.files };
      repo = runnerRepo({ ...files, "package.json": manifest({ test: fixture.script }) }, { nodeModules });
      result = await runAdapter(repo, suite, { trace: true, functions: true, only });
      expect(result.exitCode, result.output).toBe(0);
    });

    it("holds modules, files, absent paths and folders", () => {
      const used = ["test/cart.test.js", "src/cart.js", "src/rate.js", "data/prices.json", "local.json"];
      expect(listPaths("test/cart.test.js")).toEqual(expect.arrayContaining([...used, "src/package.json"]));
      expect(find("test/cart.test.js").folders).toEqual(expect.arrayContaining(["templates", "templates/a"]));
      expect(find("test/cart.test.js").unknown).toBeUndefined();
    });

    it("holds what the runner reads for all files, and little else", () => {
      expect(result.sharedTrace.paths).toEqual(expect.arrayContaining(fixture.shared));
      expect(result.sharedTrace.unknown).toBeUndefined();
      const others = fixture.sharesProcess ? [] : ["src/tool.mjs", "src/cli.ts", "test/cli.test.js"];
      for (const file of ["README.md", "src/unused.js", ...others]) {
        expect(listPaths("test/cart.test.js")).not.toContain(file);
      }
      if (fixture.sharesProcess) return;
      expect(listPaths("test/cli.test.js")).not.toContain("src/cart.js");
      expect(result.sharedTrace.folders).not.toContain("test");
    });

    it.runIf(fixture.hasSnapshots)("holds the file of snapshots", () => {
      expect(listPaths("test/cart.test.js")).toContain("test/__snapshots__/cart.test.js.snap");
    });

    it("follows children, and leads build output back to its source", () => {
      const { paths, built, unknown } = find("test/cli.test.js");
      const used = ["src/cli.ts", "src/mode.ts", "build.js", "dist/unmapped.js", "src/tool.mjs", "src/lazy.mjs"];
      expect(paths).toEqual(expect.arrayContaining(used));
      expect(paths).toEqual(expect.arrayContaining(["data/loaded.txt", "data/lines.txt"]));
      expect(paths).not.toContain("dist/cli.js");
      expect(paths).not.toContain("src/types.ts");
      expect({ built, unknown }).toEqual({ built: ["dist/cli.js"], unknown: undefined });
    });

    it("tells what each test ran and read", () => {
      const { tests, setup } = find("test/cart.test.js");
      const total = { functions: [{ file: "src/cart.js", line: 3, name: "total" }], reads: [] };
      expect(tests).toMatchObject({
        "test/cart.test.js::cart > totals": total,
        "test/cart.test.js::cart > totals again": total,
        "test/cart.test.js::cart > is hollow": { functions: [], reads: [] },
        "test/cart.test.js::cart > reads": { functions: [], reads: ["data/prices.json"] },
      });
      expect(setup.functions).toEqual([{ file: "src/cart.js", line: 7, name: "prepare" }]);
      expect(find("test/cli.test.js").tests["test/cli.test.js::runs the build"].functions).toEqual([
        { file: "src/cli.ts", line: 4, name: "greet" },
      ]);
    });

    it.skipIf(only)("gives up on children that it cannot follow", () => {
      expect(find("opaque/git.test.js")).toMatchObject({ unknown: "it starts git, which cannot be traced" });
      expect(find("opaque/git.test.js").tests).toEqual({});
      expect(find("opaque/shell.test.js").unknown).toMatch(/starts sh/);
      expect(find("opaque/killed.test.js").unknown).toMatch(/no whole trace/);
    });

    it("names the test in focus to its children", async () => {
      const id = "test/cart.test.js::cart > knows its name";
      const focused = await runAdapter(repo, suite, { only: ["test/cart.test.js"], focus: [id] });
      expect(fs.readFileSync(repo.path("focus.out"), "utf8").trim()).toBe(id);
      const passed = focused.tests.filter(({ status }) => status === "passed");
      expect(passed).toHaveLength(runner === "node" ? 5 : 1);
    });
  });
}
