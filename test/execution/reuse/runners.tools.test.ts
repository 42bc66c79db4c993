import { execSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { tempRepo } from "../../support/repo.ts";
import { hasTool, isMissing, OLD_VITESTS, TOOLS } from "../../toolchains/support.ts";

const works = (command) => {
  try {
    return execSync(command, { stdio: "ignore" }) === null;
  } catch {
    return false;
  }
};

const script = (runner, run) => ({
  ...{ run, isInstalled: hasTool(runner), extension: "js" },
  testFile: (name) => `test/${name}.test.js`,
  source: (name, value) => ({ [`src/${name}.js`]: `exports.n = ${value};\n` }),
  test: (name) => `it("is one", async () => { if (require("../src/${name}.js").n !== 1) throw new Error("no"); });\n`,
  files: { "package.json": {} },
});

const RUNNERS = {
  vitest: {
    ...script("vitest", "node node_modules/vitest/vitest.mjs run --globals"),
    source: (name, value) => ({ [`src/${name}.js`]: `export const n = ${value};\n` }),
    test: (name) => `import { n } from "../src/${name}.js";\nit("is one", () => expect(n).toBe(1));\n`,
  },
  jest: script("jest", "node_modules/.bin/jest -i"),
  pytest: {
    ...{ run: "python3 -m pytest", isInstalled: works("python3 -m pytest --version") },
    testFile: (name) => `test_${name}.py`,
    source: (name, value) => ({ [`${name}.py`]: `n = ${value}\n` }),
    test: (name) => `from ${name} import n\ndef test_one():\n    assert n == 1\n`,
  },
  go: {
    ...{ run: "go test ./...", isInstalled: works("go version"), files: { "go.mod": "module shop\n\ngo 1.19\n" } },
    testFile: (name) => `${name}/n_test.go`,
    source: (name, value) => ({ [`${name}/n.go`]: `package ${name}\n\nconst n = ${value}\n` }),
    test: (name) =>
      `package ${name}\n\nimport "testing"\n\nfunc TestOne(t *testing.T) {\n\tif n != 1 {\n\t\tt.Fail()\n\t}\n}\n`,
  },
};

describe.each(Object.entries(RUNNERS))("%s", (runner, { run, isInstalled, testFile, source, test, files }) => {
  it.skipIf(isMissing(runner, isInstalled))(
    "runs only a part of a whole suite, and finds a new test file",
    async () => {
      const unit = (name, value = 1) => ({ ...source(name, value), [testFile(name)]: test(name) });
      const repo = tempRepo({
        "verdict.yaml": { tests: { runner, run }, checkout: { in_place: true } },
        ".gitignore": "node_modules\n__pycache__\n.pytest_cache\n",
        "spec.md": "# Shop\n\n## Acceptance Criteria\n\n- AC-1: It works\n",
        ...{ ...files, ...unit("cart"), ...unit("ship") },
      });
      fs.symlinkSync(TOOLS, repo.path("node_modules"));
      const forecast = async () =>
        (await repo.verdict("verify", "spec.md", "--full", "--no-prove", "--dry-run", "--json")).json.plans[0].tests[0];
      const failing = async () =>
        (await repo.verdict("done", "--json")).json.next.map(({ text }) => text.split("::")[0]);
      expect(await failing()).toEqual([]);

      repo.commit("Add what no test uses", source("unused", 1));
      expect(await failing()).toEqual([]);
      repo.commit("Add notes", { "NOTES.md": "" });
      expect(await forecast()).toMatchObject({ run: [], reused: [testFile("cart"), testFile("ship")] });

      repo.write({ ...source("cart", 2), ...unit("tax", 2) });
      expect((await forecast()).reused).toEqual([testFile("ship")]);
      expect((await failing()).sort()).toEqual([testFile("cart"), testFile("tax")]);
    },
  );
});

const JEST_TEST = "test/cart.test.js";
const jestTest = (name) => `it("is one", () => expect(require("${name}").n).toBe(1));\n`;
const VITEST_ALONE = 'it("is alone", () => expect((globalThis.files = (globalThis.files ?? 0) + 1)).toBe(1));\n';
const PYTHON_TEST = "import cart\ndef test_one():\n    assert cart.n == 1\n";
const DATABASE = {
  "cart.py": 'import sqlite3\ndb = sqlite3.connect(":memory:")\ndb.execute("create table items (n)")\n',
  "test_cart.py": 'from cart import db\ndef test_one():\n    assert not list(db.execute("select * from items"))\n',
};
const QUEUE_FIXTURE = {
  "conftest.py":
    'import pytest, queue\n@pytest.fixture(scope="session")\ndef jobs():\n    return queue.SimpleQueue()\n',
  "test_cart.py": "def test_one(jobs):\n    assert jobs.empty()\n",
};

// The runner, what passes, and a change that makes the suite fail without touching a file that a test loaded.
const UNLOADED = {
  "a module that is only mocked": [
    "jest",
    { "src/db.js": "", [JEST_TEST]: `jest.mock("../src/db", () => ({ n: 1 }));\n${jestTest("../src/db")}` },
    { "src/db.js": null },
  ],
  "a component that takes the place of a folder": [
    "jest",
    { "src/cart/index.js": "exports.n = 1;\n", [JEST_TEST]: jestTest("../src/cart") },
    { "src/cart.jsx": "exports.n = 2;\n" },
  ],
  "a .cjs file that takes the place of a folder": [
    "jest",
    { "src/cart/index.js": "exports.n = 1;\n", [JEST_TEST]: jestTest("../src/cart") },
    { "src/cart.cjs": "exports.n = 2;\n" },
  ],
  "a tsconfig that another extends": [
    "vitest",
    {
      "tsconfig.json": { extends: "./packages/tsconfig/base.json" },
      "packages/tsconfig/base.json": { compilerOptions: { target: "es2022", useDefineForClassFields: true } },
      "test/cart.test.ts": `class Cart { n?: number }\nit("has a field", () => expect("n" in new Cart()).toBe(true));\n`,
    },
    { "packages/tsconfig/base.json": { compilerOptions: { target: "es2022", useDefineForClassFields: false } } },
  ],
  "a Go package without tests that stops compiling": [
    "go",
    {
      ...RUNNERS.go.files,
      ...RUNNERS.go.source("cart", 1),
      "cart/n_test.go": RUNNERS.go.test("cart"),
      "cmd/shop/main.go": "package main\n\nfunc main() {}\n",
    },
    { "cmd/shop/main.go": "package main\n\nfunc main() { missing() }\n" },
  ],
  "a missed coverage threshold of Jest": [
    "jest",
    {
      "package.json": {
        jest: {
          collectCoverage: true,
          collectCoverageFrom: ["src/*"],
          coverageReporters: [],
          coverageThreshold: { global: { lines: 100 } },
        },
      },
      "src/cart.js": "exports.n = 1;\n",
      [JEST_TEST]: jestTest("../src/cart"),
    },
    { "src/tax.js": "exports.n = 2;\n" },
  ],
  "a missed --cov-fail-under": [
    "pytest",
    {
      "pytest.ini": "[pytest]\naddopts = --cov=. --cov-fail-under=100\n",
      "cart.py": "n = 1\n",
      "test_cart.py": PYTHON_TEST,
    },
    { "tax.py": "n = 2\n" },
  ],
  "a new test file that leaves state behind": [
    "pytest",
    { "cart.py": "n = 1\n", "test_cart.py": PYTHON_TEST },
    { "test_a.py": "import cart\ndef test_two():\n    cart.n = 2\n" },
  ],
  "a new test file that drops a table of a module's database": [
    "pytest",
    DATABASE,
    { "test_a.py": 'from cart import db\ndef test_two():\n    db.execute("drop table items")\n' },
  ],
  "the removal of a test file that filled a fixture for another": [
    "pytest",
    {
      ...QUEUE_FIXTURE,
      "test_a.py": "def test_two(jobs):\n    jobs.put(1)\n",
      "test_cart.py": "def test_one(jobs):\n    assert not jobs.empty()\n",
    },
    { "test_a.py": null },
  ],
  "a new test file that writes to the database of a module": [
    "pytest",
    DATABASE,
    { "test_a.py": 'from cart import db\ndef test_two():\n    db.execute("insert into items values (1)")\n' },
  ],
  "a new test file that fills a fixture which cannot be looked into": [
    "pytest",
    QUEUE_FIXTURE,
    { "test_a.py": "def test_two(jobs):\n    jobs.put(1)\n" },
  ],
  "a new test file that asks for such a fixture while it runs": [
    "pytest",
    QUEUE_FIXTURE,
    { "test_a.py": 'def test_two(request):\n    request.getfixturevalue("jobs").put(1)\n' },
  ],
  "an edit of a test file that shares such a fixture": [
    "pytest",
    { ...QUEUE_FIXTURE, "test_a.py": "def test_two(jobs):\n    assert jobs\n" },
    { "test_a.py": "def test_two(jobs):\n    assert jobs\n\ndef test_three(jobs):\n    jobs.put(1)\n" },
  ],
  "a new test file that fills an object of an installed class": [
    "pytest",
    {
      "cart.py": "import queue\njobs = queue.Queue()\n",
      "test_cart.py": "from cart import jobs\ndef test_one():\n    assert jobs.empty()\n",
    },
    { "test_a.py": "from cart import jobs\ndef test_two():\n    jobs.put(1)\n" },
  ],
  "a new test file that changes such an object's settings, however nested": [
    "pytest",
    {
      "cart.py": "import argparse\napp = argparse.Namespace(config={'db': {'limit': 1}})\n",
      "test_cart.py": "from cart import app\ndef test_one():\n    assert app.config['db']['limit'] == 1\n",
    },
    { "test_a.py": "from cart import app\ndef test_two():\n    app.config['db']['limit'] = 2\n" },
  ],
  "a new test file that changes an installed package": [
    "pytest",
    { "test_cart.py": "import iniconfig\ndef test_one():\n    assert iniconfig.COMMENTCHARS\n" },
    { "test_a.py": "import iniconfig\ndef test_two():\n    iniconfig.COMMENTCHARS = ''\n" },
  ],
  "a new test file that leaves state behind, where vitest does not isolate": [
    "vitest",
    {
      "vitest.config.mjs": "export default { test: { isolate: false, fileParallelism: false } };\n",
      "a.test.js": VITEST_ALONE,
    },
    { "b.test.js": VITEST_ALONE },
  ],
  "a missed coverage threshold of vitest": [
    "vitest",
    {
      // A provider of our own stands in for one that is not installed. It fails as the real ones do.
      "vitest.config.mjs": `export default { test: { coverage: { enabled: true, provider: "custom", customProviderModule: "./coverage.mjs", thresholds: { lines: 100 } } } };\n`,
      "coverage.mjs": `import fs from "node:fs";
const provider = {
  initialize(vitest) { this.options = { ...vitest.config.coverage }; },
  resolveOptions() { return this.options; },
  clean() {}, onAfterSuiteRun() {}, generateCoverage() {},
  reportCoverage() {
    try { fs.statfsSync("tax.js"); } catch { return; }
    if (this.options.thresholds) process.exitCode = 1;
  },
};
export default { getProvider: () => provider };\n`,
      "a.test.js": VITEST_ALONE,
    },
    { "tax.js": "export const n = 2;\n" },
  ],
  "a module that is only looked for": [
    "pytest",
    { "test_cart.py": "from importlib.util import find_spec\ndef test_one():\n    assert not find_spec('tax')\n" },
    { "tax.py": "" },
  ],
  "a mock of a package, in another folder": [
    "jest",
    { [JEST_TEST]: 'it("is real", () => expect(require("semver").valid).toBeDefined());\n' },
    { "lib/__mocks__/semver.js": "" },
  ],
  "a conftest.py in another folder": [
    "pytest",
    { "cart.py": "n = 1\n", "tests/test_cart.py": PYTHON_TEST },
    { "tests/web/conftest.py": "import cart\ncart.n = 2\n" },
  ],
  "a test file with another's name": [
    "pytest",
    { "cart.py": "n = 1\n", "tests/unit/test_cart.py": PYTHON_TEST },
    { "tests/web/test_cart.py": PYTHON_TEST },
  ],
};

describe.each(Object.entries(UNLOADED))("no pass outlives", (name, [runner, files, change]) => {
  const { run, isInstalled } = RUNNERS[runner];
  it.skipIf(isMissing(runner, isInstalled))(name, async () => {
    const repo = tempRepo({
      "verdict.yaml": { tests: { runner, run }, checkout: { in_place: true } },
      ".gitignore": "node_modules\n__pycache__\n.pytest_cache\n.coverage\n",
      "package.json": {},
      ...files,
    });
    fs.symlinkSync(TOOLS, repo.path("node_modules"));
    const before = await repo.verdict("done");
    expect(before.code, before.stdout).toBe(0);
    repo.write(change);
    expect((await repo.verdict("done")).code).toBe(1);
  });
});

it.skipIf(isMissing("pytest", RUNNERS.pytest.isInstalled))(
  "no verdict outlives a test file of the same name",
  async () => {
    const test = "# verifies: spec.md#ac-1\ndef test_one():\n    assert True\n";
    const repo = tempRepo({
      "verdict.yaml": { tests: { runner: "pytest", run: RUNNERS.pytest.run }, doc: { include: ["spec.md"] } },
      "spec.md": "# Shop\n\n## Acceptance Criteria\n\n- AC-1: It works\n",
      "tests/unit/test_cart.py": test,
    });
    await repo.verdict("verify", "--all", "--no-prove");
    repo.write({ "tests/web/test_ship.py": "" });
    expect((await repo.verdict("check")).code).toBe(0);
    repo.write({ "tests/web/test_cart.py": "" });
    expect((await repo.verdict("check")).code).toBe(1);
  },
);

it.skipIf(isMissing("pytest", RUNNERS.pytest.isInstalled))(
  "shards do not hide what one file does to a fixture of another",
  async () => {
    const repo = tempRepo({
      "verdict.yaml": { tests: { runner: "pytest", run: RUNNERS.pytest.run } },
      ...QUEUE_FIXTURE,
    });
    repo.write({ "test_a.py": "def test_two(jobs):\n    jobs.put(1)\n" });
    for (const shard of ["1/2", "2/2"]) await repo.verdict("done", "--shard", shard);
    const { json } = await repo.verdict("done", "--fresh", "--json");
    expect(json.next).toMatchObject([{ do: "fix_code", text: expect.stringContaining("test_cart.py") }]);
  },
);

it.skipIf(isMissing("pytest", RUNNERS.pytest.isInstalled))("the tracer builds no lazy proxy's target", async () => {
  const repo = tempRepo({ "verdict.yaml": { tests: { runner: "pytest", run: RUNNERS.pytest.run } } }).write({
    "cart.py": `built = []
members = {"__module__": "proxies", "__dict__": property(lambda _: built.append(1) or {})}
client = type("Proxy", (), members)()
`,
    "test_cart.py": "import cart\ndef test_one():\n    assert cart.built == []\n",
  });
  const { code, stdout } = await repo.verdict("done");
  expect(code, stdout).toBe(0);
});

it.skipIf(isMissing("pytest", RUNNERS.pytest.isInstalled))("the tracer adds no frame to a failed import", async () => {
  const repo = tempRepo({ "verdict.yaml": { tests: { runner: "pytest", run: RUNNERS.pytest.run } } }).write({
    "test_cart.py": `import sys
def test_one():
    try:
        import absent
    except ImportError as error:
        # An older Python keeps the traceback apart from the error while it is handled.
        assert error.__traceback__.tb_next is None or sys.version_info < (3, 11)
`,
  });
  const { code, stdout } = await repo.verdict("done");
  expect(code, stdout).toBe(0);
});

const LATE_FINALIZER = `import cart, pytest
@pytest.fixture(autouse=True)
def lease(request):
    if request.path.name == "test_a.py":
        request.session.addfinalizer(cart.now)
`;
const LATE_FIXTURE =
  'import cart, pytest\n@pytest.fixture(scope="session", autouse=True)\ndef lease():\n    yield\n    cart.now()\n';

describe.each([
  ["a test", "", ["test_a.py"]],
  ["a test, through a module that conftest.py imports", "import cart\n", ["test_a.py"]],
  ["a session's teardown too", LATE_FIXTURE, []],
  ["a finalizer that the first test adds too", LATE_FINALIZER, []],
  ["a last hook too", "import cart\ndef pytest_sessionfinish():\n    cart.now()\n", []],
])("where something unrepeatable is used by %s", (_, conftest, reused) => {
  it.skipIf(isMissing("pytest", RUNNERS.pytest.isInstalled)).each(["time.time()", "subprocess.run('true')"])(
    "pytest reuses only the files that %s cannot fail",
    async (use) => {
      const repo = tempRepo({
        "verdict.yaml": { tests: { runner: "pytest", run: RUNNERS.pytest.run } },
        "spec.md": "# Shop\n\n## Acceptance Criteria\n\n- AC-1: It works\n",
        "cart.py": `import subprocess, time\nn = 1\ndef now():\n    return ${use}\n`,
        "test_a.py": PYTHON_TEST,
        "test_b.py": "import cart\ndef test_now():\n    assert cart.now()\n",
        "test_c.py": PYTHON_TEST,
        "conftest.py": conftest,
      });
      expect((await repo.verdict("done")).code).toBe(0);
      const { json } = await repo.verdict("verify", "spec.md", "--full", "--no-prove", "--dry-run", "--json");
      expect(json.plans[0].tests[0].reused).toEqual(reused);
    },
  );
});

describe.each([
  ["vitest", "vi"],
  ["jest", "jest"],
])("under %s", (runner, api) => {
  const { run, isInstalled } = RUNNERS[runner];
  it.skipIf(isMissing(runner, isInstalled))("fake timers are reused only if their date is set", async () => {
    const test = (setUp) =>
      `beforeEach(() => { ${setUp} });\nit("is late", () => expect(Date.now()).toBeGreaterThan(0));\n`;
    const repo = tempRepo({
      "verdict.yaml": { tests: { runner, run }, checkout: { in_place: true } },
      ".gitignore": "node_modules\n",
      "package.json": {},
      "spec.md": "# Shop\n\n## Acceptance Criteria\n\n- AC-1: It works\n",
      "set.test.js": test(`${api}.useFakeTimers(); ${api}.setSystemTime(1e12);`),
      "unset.test.js": test(`${api}.useFakeTimers();`),
    });
    fs.symlinkSync(TOOLS, repo.path("node_modules"));
    expect((await repo.verdict("done")).code).toBe(0);
    const { json } = await repo.verdict("verify", "spec.md", "--full", "--no-prove", "--dry-run", "--json");
    expect(json.plans[0].tests[0].reused).toEqual(["set.test.js"]);
  });
});

it.for(OLD_VITESTS)("done sees code break under %s", async (release, { skip }) => {
  const { source, test, testFile, isInstalled } = RUNNERS.vitest;
  skip(isMissing("vitest", isInstalled));
  const repo = tempRepo({
    "verdict.yaml": {
      tests: { runner: "vitest", run: `node ${TOOLS}/${release}/vitest.mjs run --globals` },
    },
    "package.json": {},
    [testFile("cart")]: test("cart"),
    ...source("cart", 1),
  });
  const { code, json } = await repo.write(source("cart", 2)).verdict("done", "--json");
  expect([code, json.next.map((step) => step.do)]).toEqual([1, ["fix_code"]]);
});
