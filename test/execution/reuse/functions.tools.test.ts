import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { FUNCTION_PROJECTS } from "../../../bench/function-breaks.mjs";
import { tempRepo } from "../../support/repo.ts";
import { hasTool, isMissing, TOOLS } from "../../toolchains/support.ts";

const works = (program, ...args) => spawnSync(program, args).status === 0;
const isInstalled = (runner) =>
  runner === "node" || (runner === "pytest" ? works("python3", "-m", "pytest", "--version") : hasTool(runner));
const LOADS = "still loads";

/** Which parts of a text differ is the same question for every runner, so these get only breaks that a trace decides. */
const SOME = {
  vitest: ["body", "line", "printed", "text"],
  "vitest in one process": ["memo", "imported"],
  Jest: ["body", "memo", "printed", "text"],
  mocha: ["memo"],
};

describe.each(Object.entries(FUNCTION_PROJECTS))("%s", (name, { runner, command, files, testFiles, ...project }) => {
  it.skipIf(isMissing(runner, isInstalled(runner)))("reruns what a break in or around a function fails", async () => {
    const breaks = project.breaks.filter((each) => SOME[name]?.includes(each.name) ?? true);
    const needed = testFiles.filter(
      (file) => /aside/.test(file) || breaks.some(({ failing }) => failing.includes(file)),
    );
    const kept = Object.entries(files).filter(([file]) => needed.includes(file) || !testFiles.includes(file));
    const repo = tempRepo({
      "verdict.yaml": { tests: { runner, run: command }, checkout: { in_place: true } },
      ".gitignore": "node_modules\n",
      // With no bound test, calls are counted by file. The benchmark binds them, and so counts them by test.
      ...Object.fromEntries(kept.map(([file, text]) => [file, text.replace(/.*verifies:.*/, "")])),
    });
    if (!["node", "pytest"].includes(runner)) fs.symlinkSync(TOOLS, repo.path("node_modules"));
    const done = async () => (await repo.verdict("done", "--json")).json;
    const forecast = async () =>
      (await repo.verdict("verify", "specs/shop.md", "--full", "--no-prove", "--dry-run", "--json")).json.plans[0]
        .tests[0];
    expect((await done()).next).toEqual([]);
    expect(await forecast()).toMatchObject({ run: [], reused: expect.arrayContaining(needed) });

    const selects = runner !== "pytest" || works("python3", "-c", "import sys; sys.monitoring");
    for (const { name: broken, edit, failing } of breaks) {
      repo.write(edit);
      const { run, reused } = await forecast();
      // The file that only shows that the module loads could be the right one by luck.
      const chosen = run.filter(({ reason }) => !reason.includes(LOADS)).map(({ file }) => file);
      expect(chosen, broken).toEqual(expect.arrayContaining(failing));
      if (broken === "body" && selects) expect(reused).toContainEqual(expect.stringMatching(/aside/));
      repo.git("checkout", ".");
    }
    if (SOME[name]) return;

    // One uncommitted edit follows another, and the first moves every line.
    const [shop, text] = kept.find(([file]) => file.startsWith("src/shop"));
    const moved = (each) => each.replace("return RATE", "\n\n\n    return RATE");
    repo.write({ [shop]: moved(text) });
    expect((await done()).done).toBe(true);
    const { edit, failing } = breaks.find((each) => each.name === "body");
    repo.write({ [shop]: moved(edit[shop]) });
    const { run, reused } = await forecast();
    expect(run).toContainEqual({ file: failing[0], reason: `${shop} changed` });
    if (selects) expect(reused).toContainEqual(expect.stringMatching(/aside/));

    // No test runs this function, and only a compiler can tell that it is wrong.
    const mistake = runner === "pytest" ? "nonlocal missing" : "let twice; let twice";
    repo.write({ [shop]: moved(text).replace('return "unused"', mistake) });
    expect((await done()).done).toBe(false);
    expect((await forecast()).reused).toEqual([]);
  });
});

/** Two test files load one module, and only the first depends on the function that is then edited. */
const UNSEEN_CALLS = {
  "a function whose name starts like those that V8 makes up": {
    tests: { runner: "node", run: "node --test test/*.test.js" },
    files: {
      "src/shop.js": 'export default {\n  "<": () => 1,\n};\n',
      // Calls are counted test by test only in a file with a bound test.
      "test/uses.test.js": `import { it } from "node:test";\nimport assert from "node:assert";\nimport shop from "../src/shop.js";
// verifies: specs/shop.md#ac-1\nit("uses", () => assert.equal(shop["<"](), 1));\n`,
      "test/aside.test.js": 'import { it } from "node:test";\nimport "../src/shop.js";\nit("loads", () => {});\n',
    },
  },
  "a function that a custom environment of vitest runs": {
    tests: { runner: "vitest", run: `${FUNCTION_PROJECTS.vitest.command} --environment ./environment.js` },
    files: {
      "src/shop.js": "export const stock = () => 1;\n",
      "environment.js": `import { stock } from "./src/shop.js";
export default { name: "node", viteEnvironment: "ssr", setup(all) { all.held = stock(); return { teardown() {} }; } };\n`,
      "test/uses.test.js": 'import "../src/shop.js";\nit("uses", () => expect(held).toBe(1));\n',
      "test/aside.test.js": 'import "../src/shop.js";\nit("loads", () => {});\n',
    },
  },
};

for (const [name, { tests, files }] of Object.entries(UNSEEN_CALLS)) {
  it.skipIf(isMissing(tests.runner, isInstalled(tests.runner)))(`sees the call of ${name}`, async () => {
    const repo = tempRepo({
      "verdict.yaml": { tests, checkout: { in_place: true } },
      ".gitignore": "node_modules\n",
      "package.json": { type: "module" },
      "specs/shop.md": FUNCTION_PROJECTS.vitest.files["specs/shop.md"],
      ...files,
    });
    fs.symlinkSync(TOOLS, repo.path("node_modules"));
    expect((await repo.verdict("done", "--json")).json.next).toEqual([]);
    repo.write({ "src/shop.js": files["src/shop.js"].replace("=> 1", "=> 2") });
    const { json } = await repo.verdict("verify", "specs/shop.md", "--full", "--no-prove", "--dry-run", "--json");
    expect(json.plans[0].tests[0].run).toContainEqual({ file: "test/uses.test.js", reason: "src/shop.js changed" });
  });
}

it("reruns every file that loads an edited module where a loader's thread may check its types", async () => {
  const loads = 'import { it } from "node:test";\nimport "../src/shop.js";\nit("loads", () => {});\n';
  const repo = tempRepo({
    "verdict.yaml": {
      tests: { runner: "node", run: "node --loader ./node_modules/ts-node/esm.mjs --test test/*.test.js" },
      checkout: { in_place: true },
    },
    ".gitignore": "node_modules\n",
    "package.json": { type: "module" },
    // Stand-ins: all that counts is which thread loads the compiler.
    "node_modules/ts-node/esm.mjs": 'import "typescript";\n',
    "node_modules/typescript/index.js": "",
    "specs/shop.md": FUNCTION_PROJECTS.vitest.files["specs/shop.md"],
    "src/shop.js": "export const stock = () => 1;\n",
    "test/a.test.js": loads,
    "test/b.test.js": loads,
  });
  expect((await repo.verdict("done", "--json")).json.next).toEqual([]);
  repo.write({ "src/shop.js": 'export const stock = () => "1";\n' });
  const { json } = await repo.verdict("verify", "specs/shop.md", "--full", "--no-prove", "--dry-run", "--json");
  expect(json.plans[0].tests[0].reused).toEqual([]);
});
