// Seeded breaks of small projects: does each test file that fails in a full run stand among those that verdict would run?
import { spawnSync } from "node:child_process";
import { commit, once, remove, sha256, write } from "./data.mjs";
import { FUNCTION_PROJECTS } from "./function-breaks.mjs";
import { env, run, verdict } from "./tools.mjs";

const range = (count) => Array.from({ length: count }, (_, index) => index);
const MODULES = range(12);
const FIXTURES = range(6);
/** Each module adds one to those that it imports. */
const importsOf = (number) => (number < 4 ? [] : [number - 4]);

const SCRIPT = {
  extension: "js",
  testFile: (name) => `test/${name}.test.js`,
  module: (number, own = "1") =>
    `${importsOf(number).map((other) => `import { value as base } from "./m${other}.js";\n`)}export const value = () => ${own}${number < 4 ? "" : " + base()"};\n`,
  checks: {
    imports: ['import { value } from "../src/m8.js";', "value() === 3"],
    computed: ['const { value } = await import(/* @vite-ignore */ "../src/m" + 9 + ".js");', "value() === 3"],
    child: ["", 'execFileSync(process.execPath, ["src/cli.js"], { encoding: "utf8" }) === "6"'],
    reads: ["", '[0, 1, 2].every((n) => fs.readFileSync("data/f" + n + ".txt", "utf8") === "1")'],
    lists: ["", 'fs.readdirSync("data").length === 6 && !fs.existsSync("flags/off")'],
    setting: ["", "globalThis.mode === 1"],
  },
  test: (runner, name, [head, check]) => `import assert from "node:assert";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "${runner === "node" ? "node:test" : runner}";
${head}
test("specs/${name}.md#ac-1", () => assert(${check}));\n`,
  files: {
    "package.json": { type: "module" },
    "setup.js": 'import fs from "node:fs";\nglobalThis.mode = JSON.parse(fs.readFileSync("settings.json")).mode;\n',
    "src/cli.js": `import fs from "node:fs";
import { value as a } from "./m10.js";
const { value: b } = await import("./m11.js");
const read = [3, 4, 5].every((n) => fs.readFileSync("data/f" + n + ".txt", "utf8") === "1");
process.stdout.write(String(read && a() + b()));\n`,
  },
  settingBreaks: [{ "setup.js": "globalThis.mode = 2;\n" }, { "src/package.json": { type: "commonjs" } }],
};

const PYTHON = {
  extension: "py",
  testFile: (name) => `test/test_${name}.py`,
  module: (number, own = "1") =>
    `${importsOf(number).map((other) => `from m${other} import value as base\n`)}def value():\n    return ${own}${number < 4 ? "" : " + base()"}\n`,
  checks: {
    imports: ["from m8 import value", "value() == 3"],
    computed: ["", 'importlib.import_module("m" + str(9)).value() == 3'],
    // Without -B, bytecode can outlive an edit of the same size in the same second, and fail the full run falsely.
    child: ["", 'subprocess.check_output([sys.executable, "-B", "src/cli.py"]) == b"6\\n"'],
    reads: ["", 'all(open(f"data/f{n}.txt").read() == "1" for n in range(3))'],
    lists: ["", 'len(os.listdir("data")) == 6 and not os.path.exists("flags/off")'],
    setting: ["", 'os.environ["MODE"] == "1"'],
  },
  test: (_runner, name, [head, check]) =>
    `import importlib, os, subprocess, sys\n${head}\n# verifies: specs/${name}.md#ac-1\ndef test_it():\n    assert ${check}\n`,
  files: {
    "pytest.ini": "[pytest]\npythonpath = src\n",
    "conftest.py": 'import json, os\nos.environ["MODE"] = str(json.load(open("settings.json"))["mode"])\n',
    "src/cli.py": `import m10, m11\nread = all(open(f"data/f{n}.txt").read() == "1" for n in range(3, 6))\nprint(read and m10.value() + m11.value())\n`,
  },
  settingBreaks: [
    { "pytest.ini": "[pytest]\n" },
    { "test/conftest.py": 'import os\nos.environ["MODE"] = "2"\n' },
    { "test/m8.py": "def value():\n    return 0\n" },
    { "src/m9/__init__.py": "def value():\n    return 0\n" },
  ],
};

const vitestConfig = (setupFiles) => `export default { test: { setupFiles: ${JSON.stringify(setupFiles)} } };\n`;
const RUNNERS = {
  node: { ...SCRIPT, count: 80, command: "node --import ./setup.js --test test/*.test.js", flags: "" },
  pytest: {
    ...PYTHON,
    count: 80,
    command: "python3 -B -m pytest -p no:cacheprovider",
    flags: "-q --continue-on-collection-errors",
  },
  vitest: {
    ...SCRIPT,
    count: 40,
    command: "node_modules/.bin/vitest run",
    flags: "",
    files: { ...SCRIPT.files, "vitest.config.js": vitestConfig(["./setup.js"]) },
    settingBreaks: [...SCRIPT.settingBreaks, { "vitest.config.js": vitestConfig([]) }],
  },
};

function install(root, ...packages) {
  run(root, ["npm", "install", "--ignore-scripts", "--silent", ...packages], { userEnvironment: true });
}

function project(name, runner) {
  return once(`breaks-${name}`, (root) => {
    run(root, ["git", "init", "-q"]);
    write(root, runner.files);
    if (name === "vitest") install(root, "vitest@4.1.12");
    for (const [test, check] of Object.entries(runner.checks)) {
      write(root, {
        [runner.testFile(test)]: runner.test(name, test, check),
        [`specs/${test}.md`]: `# ${test}\n\n## Acceptance Criteria\n\n- AC-1: It passes the ${test} test.\n`,
      });
    }
    for (const number of MODULES) write(root, { [`src/m${number}.${runner.extension}`]: runner.module(number) });
    for (const number of FIXTURES) write(root, { [`data/f${number}.txt`]: "1" });
    commit(root, "Build", {
      "settings.json": { mode: 1 },
      ".gitignore": "node_modules\n.specscore\n__pycache__\n",
      "verdict.yaml": {
        reuse: true,
        checkout: { copy: name === "vitest" ? ["node_modules"] : [] },
        tests: { runner: name, run: runner.command },
        doc: { include: ["specs/*.md"] },
      },
    });
    run(root, verdict("verify", "--all"));
    commit(root, "Keep the ledger");
  });
}

/** Edits, by file; null removes one. Every break of a setting is among them, and the rest is drawn by a hash. */
function listBreaks({ extension, module, settingBreaks, count }) {
  const code = MODULES.flatMap((number) => {
    const file = `src/m${number}.${extension}`;
    const edits = [module(number, "2"), module(number, "missing()"), module(number, "(("), "", null];
    return edits.map((text) => ({ [file]: text }));
  });
  const fixtures = FIXTURES.flatMap((number) => [
    ...["2", null].map((text) => ({ [`data/f${number}.txt`]: text })),
    { [`data/f${number}.txt`]: null, [`data/g${number}.txt`]: "1" },
  ]);
  const added = [{ "data/more.txt": "" }, { "data/deep/more.txt": "" }, { "flags/off": "" }];
  const settings = [...settingBreaks, { "settings.json": { mode: 2 } }, { "settings.json": null }];
  const drawn = [...code, ...fixtures].sort((a, b) =>
    sha256(JSON.stringify(a)).localeCompare(sha256(JSON.stringify(b))),
  );
  return [...settings, ...added, ...drawn].slice(0, count);
}

/** The test files that fail. When the runner cannot even start, all do. */
function findFailing(root, command, testFiles) {
  const { status, stdout, stderr } = spawnSync(command, { cwd: root, env, shell: true, encoding: "utf8" });
  const lines = `${stdout}${stderr}`.split("\n").filter((line) => /FAIL|ERROR|not ok|location:|at Context/.test(line));
  const named = testFiles.filter((file) => lines.some((line) => line.includes(file)));
  return status !== 0 && named.length === 0 ? testFiles : named;
}

function tryBreak(root, name, { command, flags = "", testFiles }, edit) {
  for (const [file, text] of Object.entries(edit)) text === null ? remove(root, file) : write(root, { [file]: text });
  const { plans } = JSON.parse(run(root, verdict("verify", "--stale", "--dry-run", "--json")));
  const chosen = plans.flatMap(({ tests }) => tests.flatMap((suite) => suite.run));
  // The file that only shows that a module loads could be the right one by luck.
  const affected = chosen.filter(({ reason }) => !reason.includes("still loads")).map(({ file }) => file);
  const failing = findFailing(root, `${command} ${flags}`, testFiles);
  if (failing.length === 0) throw new Error(`${JSON.stringify(edit)} breaks no test under ${name}`);
  const related = `node_modules/.bin/vitest related --run --passWithNoTests ${Object.keys(edit).join(" ")}`;
  const noticed = name === "vitest" ? findFailing(root, related, testFiles) : failing;
  run(root, ["git", "checkout", "-q", "."]);
  run(root, ["git", "clean", "-qfd"]);
  const misses = (found) => failing.some((file) => !found.includes(file));
  if (misses(affected)) console.error(`Missed under ${name}: ${JSON.stringify(edit)}`);
  return { name, missed: misses(affected), missedByRelated: misses(noticed), share: chosen.length / testFiles.length };
}

function functionProject(name, { runner, command, files }) {
  const needsPackages = !["node", "pytest"].includes(runner);
  const packages = once("breaks-runners", (root) => {
    write(root, { "package.json": {} });
    install(root, "vitest@4.1.12", "jest@30.5.2", "mocha@12.0.3");
  });
  return once(`breaks-functions-${name.replace(/\W+/g, "-")}`, (root) => {
    run(root, ["git", "init", "-q"]);
    if (needsPackages) run(root, ["ln", "-s", `${packages}/node_modules`, "node_modules"]);
    commit(root, "Build", {
      ...files,
      ".gitignore": "node_modules\n.specscore\n",
      "verdict.yaml": {
        checkout: { in_place: true },
        proof: { budget: "1s" },
        tests: { runner, run: command },
        doc: { include: ["specs/*.md"] },
      },
    });
    run(root, verdict("done", "--json"));
    run(root, verdict("verify", "--all", "--no-prove"));
    commit(root, "Keep the ledger");
  });
}

function describeResults(work, results) {
  const count = (matches) => results.filter(matches).length;
  const missed = count((each) => each.missed);
  const share = results.reduce((sum, each) => sum + each.share, 0) / results.length;
  const related = `${count((each) => each.missedByRelated)} of the ${count(({ name }) => name === "vitest")} under vitest`;
  return {
    work: `Failures missed: ${results.length} breaks ${work}`,
    measured: `${missed}, with ${Math.round(100 * share)}% of test files rerun`,
    baseline: `\`vitest related\`: ${related}`,
    result: "",
    target: "0",
    met: missed === 0,
  };
}

export function* seededBreaks() {
  yield describeResults(
    "inside and outside functions, under node --test, vitest, Jest, mocha and pytest",
    Object.entries(FUNCTION_PROJECTS).flatMap(([name, described]) => {
      const root = functionProject(name, described);
      return described.breaks.map(({ edit }) => tryBreak(root, name, described, edit));
    }),
  );
  yield describeResults(
    "of modules, data and settings, under node --test, pytest and vitest",
    Object.entries(RUNNERS).flatMap(([name, runner]) => {
      const root = project(name, runner);
      const testFiles = Object.keys(runner.checks).map(runner.testFile);
      return listBreaks(runner).map((edit) => tryBreak(root, name, { ...runner, testFiles }, edit));
    }),
  );
}
