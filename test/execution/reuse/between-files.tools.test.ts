// In each case one test file fails another, and only if both are in the same run.
import fs from "node:fs";
import { execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { tempRepo } from "../../support/repo.ts";
import { hasTool, isMissing, TOOLS } from "../../toolchains/support.ts";

const works = (program, ...args) => !execaSync(program, args, { reject: false }).failed;

const RUNNERS = {
  pytest: {
    ...{ run: "python3 -m pytest", isInstalled: works("python3", "-m", "pytest", "--version") },
    file: (name, code) => ({ [`test_${name}.py`]: `import os, subprocess, cart\ndef test_it():\n    ${code}\n` }),
  },
  node: {
    ...{ run: "node --test --test-concurrency=1", isInstalled: true },
    file: (name, code) => ({
      [`${name}.test.js`]: `const fs = require("fs"), { ok } = require("assert");\nrequire("node:test")("it", () => { ${code}; });\n`,
    }),
  },
  mocha: {
    ...{ run: `node ${TOOLS}/mocha/bin/mocha.js`, isInstalled: hasTool("mocha") },
    file: (name, code) => ({ [`test/${name}.js`]: `it("${name}", () => { ${code}; });\n` }),
  },
  go: {
    ...{ run: "go test ./...", isInstalled: works("go", "version") },
    file: (name, code) => ({
      "go.mod": "module shop\n\ngo 1.19\n",
      "cart.go": "package shop\n\nvar n = 1\n",
      [`${name}_test.go`]: `package shop\n\nimport "testing"\n\nfunc Test_${name}(t *testing.T) {\n\t${code}\n}\n`,
    }),
  },
};

const LOCK = ["open('app.lock', 'w').close()", "assert not os.path.exists('app.lock')"];
const LISTED = "assert os.listdir('data') == ['rates.txt']";

// The runner, what the first file does, and what the second expects. `{outside}` is a folder beyond the repository.
const FILES = {
  "a lock": ["pytest", ...LOCK],
  "a lock that both take": ["pytest", LOCK[0], `${LOCK[1]}; ${LOCK[0]}`],
  "a file in a folder named like a cache": [
    "pytest",
    "os.mkdir('.app_cache')",
    "assert not os.path.exists('.app_cache')",
  ],
  "a folder": ["pytest", "os.mkdir('app.lock')", LOCK[1]],
  "a file in a listed folder": ["pytest", "open('data/app.lock', 'w').close()", LISTED],
  "a file that another program writes": ["pytest", "subprocess.run(['touch', 'data/app.lock'])", LISTED],
  "a file that another program looks for": [
    "pytest",
    LOCK[0],
    "subprocess.run(['test', '!', '-e', 'app.lock'], check=True)",
  ],
  "a committed file that is rewritten": [
    "pytest",
    "open('data/rates.txt', 'w').close()",
    "assert open('data/rates.txt').read()",
  ],
  "a committed file that is removed": ["pytest", "os.remove('data/rates.txt')", LISTED],
  "a lock under Node": ["node", "fs.writeFileSync('app.lock', '')", "ok(!fs.existsSync('app.lock'))"],
  "a folder in a listing under Node": [
    "node",
    "fs.mkdirSync('data/app.lock')",
    "ok(fs.readdirSync('data').length === 1)",
  ],
};

// The module `cart`, what the first file does to it, and what the second expects.
const STATE = {
  "a setting": [
    "import argparse\napp = argparse.Namespace(debug=False)",
    "cart.app.debug = True",
    "not cart.app.debug",
  ],
  "a private attribute": ["import threading\nstop = threading.Event()", "cart.stop.set()", "not cart.stop.is_set()"],
  "a nested object": [
    "from argparse import Namespace\napp = Namespace(state=Namespace(user=None))",
    "cart.app.state.user = 'ann'",
    "not cart.app.state.user",
  ],
  "a slot": [
    "class App:\n    __slots__ = ('debug',)\napp = App()",
    "cart.app.debug = True",
    "not hasattr(cart.app, 'debug')",
  ],
  "a cached function's value": [
    "import functools\n@functools.lru_cache\ndef settings():\n    return {'debug': False}",
    "cart.settings()['debug'] = True",
    "not cart.settings()['debug']",
  ],
  "a cache that was filled from a mock": [
    "import functools, os\n@functools.lru_cache\ndef read(name):\n    return os.environ.get(name)",
    "os.environ['REGION'] = 'eu'; cart.read('REGION'); del os.environ['REGION']",
    "not cart.read('REGION')",
  ],
  "a closure": [
    "def make(seen):\n    return lambda: seen\nusers = make([])",
    "cart.users().append(1)",
    "not cart.users()",
  ],
  "a context variable": [
    "import contextvars\nuser = contextvars.ContextVar('user')",
    "cart.user.set(1)",
    "not cart.user.get(0)",
  ],
  "a thread's own value": ["import threading\nown = threading.local()", "cart.own.user = 1", "not vars(cart.own)"],
  "an attribute of a dict": [
    "class Config(dict):\n    debug = False\nconfig = Config()",
    "cart.config.debug = True",
    "not cart.config.debug",
  ],
  "a row deep inside": [
    "from types import SimpleNamespace as N\napp = N(db=N(tables={'users': [{'n': 1}]}))",
    "cart.app.db.tables['users'][0]['n'] = 0",
    "cart.app.db.tables['users'][0]['n']",
  ],
  "logging that is switched off": [
    "import logging",
    "cart.logging.disable(50)",
    "not cart.logging.root.manager.disable",
  ],
  "a replaced function of Python's": ["import time", "cart.time.sleep = print", "cart.time.sleep is not print"],
  "a counter": ["import itertools\nids = itertools.count(1)", "next(cart.ids)", "cart.ids.__repr__() == 'count(1)'"],
  "a logger's level": [
    "import logging\nlog = logging.getLogger('cart')",
    "cart.log.setLevel(50)",
    "not cart.log.level",
  ],
};

function setUp(runner, codes, { module = "", checkout, build = "" } = {}) {
  const { file } = RUNNERS[runner];
  const run = build + RUNNERS[runner].run;
  const outside = tempRepo({ "README.md": "" }).path(".");
  const [first, second] = codes.map((code, index) => file("ab"[index], code.replaceAll("{outside}", outside)));
  const open = (files) =>
    tempRepo({
      "verdict.yaml": { tests: { runner, run }, checkout },
      ".gitignore": "app.lock\napp.log\n.app_cache\nout\n__pycache__\n.pytest_cache\n",
      "data/rates.txt": "1\n",
      "cart.py": `${module}\n`,
      ...files,
    });
  return { first, second, open, clean: () => fs.rmSync(`${outside}/app.lock`, { force: true }) };
}

async function expectSecondToFail(repo, ...flags) {
  const { json } = await repo.verdict("done", "--json", ...flags);
  expect(json.next).toContainEqual(
    expect.objectContaining({
      do: "fix_code",
      text: expect.stringMatching(/^(test_b\.py|b\.test\.js|test\/b\.js|b_test\.go)/),
    }),
  );
}

async function addAfterPass({ open, clean }, old, added) {
  const repo = open(old);
  expect((await repo.verdict("done")).code).toBe(0);
  clean();
  await expectSecondToFail(repo.write(added));
}

async function runInShards({ first, second, open, clean }) {
  const repo = open({}).write({ ...first, ...second });
  for (const shard of ["1/2", "2/2"]) {
    await repo.verdict("done", "--shard", shard);
    clean();
  }
  await expectSecondToFail(repo, "--fresh");
}

const when = (runner) => it.skipIf(isMissing(runner, RUNNERS[runner].isInstalled));

describe.each(Object.entries(FILES))("%s", (_, [runner, ...codes]) => {
  when(runner)("fails an old test that meets it", async () => {
    const project = setUp(runner, codes);
    await addAfterPass(project, project.second, project.first);
  });

  when(runner)("fails a new test that meets it", async () => {
    const project = setUp(runner, codes);
    await addAfterPass(project, project.first, project.second);
  });

  when(runner)("fails a test in another shard", () => runInShards(setUp(runner, codes)));
});

describe("a lock outside the repository", () => {
  const codes = LOCK.map((code) => code.replace("app", "{outside}/app"));

  when("pytest")("fails a new test that meets it", async () => {
    const project = setUp("pytest", codes);
    await addAfterPass(project, project.first, project.second);
  });

  when("pytest")("fails a test in another shard", () => runInShards(setUp("pytest", codes)));
});

// The file stays on the machine, so the old test then fails on the base too.
describe.each([
  ["a file", "pytest", "open('{outside}/app.lock', 'w').close()", "assert not os.path.exists('{outside}/app.lock')"],
  [
    "a folder",
    "pytest",
    "os.makedirs('{outside}/app.lock', exist_ok=True); os.utime('{outside}/app.lock')",
    "assert not os.path.exists('{outside}/app.lock')",
  ],
  ["a file", "node", "fs.writeFileSync('{outside}/app.lock', '')", "ok(!fs.existsSync('{outside}/app.lock'))"],
])("%s that is left outside the repository under %s", (_, runner, ...codes) => {
  when(runner)("needs a person each time when it fails an old test", async () => {
    const { first, second, open } = setUp(runner, codes);
    const repo = open(second);
    await repo.verdict("done");
    repo.write(first);
    for (const flags of [[], [], ["--fresh"]]) {
      const { code, json } = await repo.verdict("done", "--json", ...flags);
      expect(code).toBe(3);
      expect(json.review).toMatchObject([{ what: "left_outside", at: Object.keys(second)[0], after: "app.lock" }]);
      expect(json.doubts).toContainEqual(
        expect.objectContaining({ why: expect.stringMatching(/it" failed at (test_b\.py|b\.test\.js)/) }),
      );
    }
  });

  when(runner)("excuses a test that writes it and was failing already", async () => {
    const { second, open } = setUp(runner, [codes[0], `${codes[0]}; missing()`]);
    const repo = open(second).write({ "notes.py": "size = 1\n" });
    const { code, json } = await repo.verdict("done", "--json");
    expect(json.doubts).toMatchObject([{ what: "already_failing" }]);
    expect(code).toBe(0);
  });
});

when("pytest")("a lock fails an old test in the working tree", async () => {
  const project = setUp("pytest", LOCK, { checkout: { in_place: true } });
  await addAfterPass(project, project.second, project.first);
});

when("pytest")("a lock fails a test whose writer passed alone on the same source", async () => {
  const { first, second, open } = setUp("pytest", LOCK);
  const repo = open({ "spec.md": "# Shop\n\n## Acceptance Criteria\n\n- AC-1: It works\n" });
  repo.git("checkout", "-qb", "work");
  repo.commit("Add both", {
    ...second,
    "test_a.py": first["test_a.py"].replace("def ", "# verifies: spec.md#ac-1\ndef "),
  });
  expect((await repo.verdict("verify", "spec.md", "--no-prove")).code).toBe(0);
  await expectSecondToFail(repo);
});

when("pytest").each(Object.entries(STATE))("%s in a module fails an old test", async (_, [module, change, check]) => {
  const project = setUp("pytest", [change, `assert ${check}`], { module });
  await addAfterPass(project, project.second, project.first);
});

when("pytest")("a cached value fails a test in another shard", () => {
  const [module, change, check] = STATE["a cached function's value"];
  return runInShards(setUp("pytest", [change, `assert ${check}`], { module }));
});

when("pytest").each([
  ["a lock that both take", FILES["a lock that both take"].slice(1)],
  ["the removal of what it built", ["os.remove('out/app')", "assert os.path.exists('out/app')"]],
])("where the command builds, %s fails a test in another shard", (_, codes) =>
  runInShards(setUp("pytest", codes, { build: "mkdir out && touch out/app && " })),
);

when("pytest")("a cache that is cleared and filled again fails an old test", async () => {
  const module = "import functools\n@functools.lru_cache\ndef settings():\n    return {'debug': False}\nsettings()";
  const codes = ["cart.settings.cache_clear(); cart.settings()['debug'] = True", "assert not cart.settings()['debug']"];
  const project = setUp("pytest", codes, { module });
  await addAfterPass(project, project.second, project.first);
});

when("pytest")("the removal of what checkout.build made fails a test in another shard", () => {
  const checkout = { build: "mkdir out && touch out/app" };
  const codes = ["os.remove('out/app'); os.rmdir('out')", "assert os.path.exists('out/app')"];
  return runInShards(setUp("pytest", codes, { checkout }));
});

when("pytest")("a program's file fails a test in another shard that fills the same folder", () => {
  const fill = (name) => `subprocess.run('mkdir -p out && touch out/${name}', shell=True)`;
  const codes = [fill("a"), `${fill("b")}; subprocess.run('test ! -e out/a', shell=True, check=True)`];
  return runInShards(setUp("pytest", codes));
});

when("mocha")("a global fails a mocha test in another shard", () =>
  runInShards(setUp("mocha", ["global.debug = true", "require('assert')(!global.debug)"])),
);

when("go")("a package's variable fails a Go test in another shard", () =>
  runInShards(setUp("go", ["n = 2", "if n != 1 {\n\t\tt.Fail()\n\t}"])),
);

describe("what fails no other test", () => {
  const HARMLESS = [
    "import logging, pathlib, argparse, threading, weakref",
    "own, known = threading.local(), weakref.WeakKeyDictionary()",
    "log = logging.getLogger('cart')",
    "home = pathlib.Path('a/b')",
    "parser = argparse.ArgumentParser()",
  ].join("\n");
  const USE =
    "cart.log.info(str(cart.home.parent)); cart.parser.parse_args([]); cart.own.stack = []; cart.known[cart.log] = 1; assert os.listdir('.')";

  when("pytest")("leaves results reusable", async () => {
    const { first, second, open } = setUp("pytest", [USE, USE], { module: HARMLESS });
    const repo = open({ ...first, ...second, "pytest.ini": "[pytest]\naddopts = --cov=. --cov-report=xml\n" });
    expect((await repo.verdict("done")).code).toBe(0);
    const { stderr } = await repo.write({ "test_a.py": `${first["test_a.py"]}\n` }).verdict("done");
    expect(stderr).toContain("the results of 1 test file");
  });

  it("lets shards that append to one log be united with no run", async () => {
    const log = "fs.appendFileSync('app.log', 'x')";
    const { first, second, open } = setUp("node", [log, log]);
    const repo = open({ ...first, ...second });
    for (const shard of ["1/2", "2/2"]) await repo.verdict("done", "--shard", shard);
    const { code, stderr } = await repo.verdict("done", "--fresh");
    expect([code, stderr.includes("Uniting"), stderr.includes("Running")]).toEqual([0, true, false]);
  });

  when("pytest")("lets shards be united with no run", async () => {
    const log = `${USE}; open('data/app.log', 'a').close(); open('out/app').close()`;
    const build = "mkdir out && touch out/app && ";
    const { first, second, open } = setUp("pytest", [`${log}; open('data/app.lock', 'w')`, log], {
      module: HARMLESS,
      build,
    });
    const repo = open({ ...first, ...second, "pytest.ini": "[pytest]\naddopts = --junitxml=report.xml\n" });
    for (const shard of ["1/2", "2/2"]) await repo.verdict("done", "--shard", shard);
    const { code, stderr } = await repo.verdict("done", "--fresh");
    expect([code, stderr.includes("Uniting"), stderr.includes("Running")]).toEqual([0, true, false]);
  });
});
