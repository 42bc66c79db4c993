import { beforeAll, describe, expect, it } from "vitest";
import { succeeds } from "./programs.ts";
import { isMissing, runAdapter, runnerRepo } from "./support.ts";

const FILES = {
  "pytest.ini": "[pytest]\npythonpath = src\nfilterwarnings = error\n",
  "src/shop/__init__.py": "",
  "src/shop/tax.py": "RATE = 2\n",
  "src/shop/prices.py": `import functools, json, os, pathlib
from . import tax
try:
    import local_prices
except ImportError:
    pass

@functools.lru_cache(None)
def load():
    os.path.exists("data/override.json")
    return json.loads(pathlib.Path("data/prices.json").read_text())

def price(name):
    return load()[name] * tax.RATE

def unused():
    pass
`,
  "src/shop/cli.py": 'def main():\n    print(open("data/greeting.txt").read())\nmain()\n',
  "src/shop/plugin.py": "def start():\n    return 1\n",
  "src/shop/old.py": 'import warnings\nwarnings.warn("old", UserWarning, stacklevel=2)\n',
  "data/prices.json": '{"tea": 1}',
  "data/greeting.txt": "hello",
  "data/menus/a.txt": "",
  "tests/conftest.py": "",
  "tests/test_a.py": 'from shop import prices\ndef test_first(): assert prices.price("tea") == 2\n',
  "tests/test_b.py": `import pytest
from shop.prices import price
@pytest.fixture(scope="module")
def tea(): return price("tea")
def test_cached(tea): assert tea == 2
def test_fixture_again(tea): assert tea == 2
def test_nothing(): pass
`,
  "tests/test_child.py": `import os, subprocess, sys
def test_child():
    subprocess.run([sys.executable, "-m", "shop.cli"], env={**os.environ, "PYTHONPATH": "src"}, check=True)
`,
  "tests/test_dynamic.py": `import glob, importlib, os, pickle, pytest
def test_dynamic():
    assert importlib.import_module("shop." + "plugin").start() == len(glob.glob("data/menus/*.txt"))
def test_is_not_disturbed():
    assert pickle.loads(pickle.dumps(os.stat))(".") and os.stat in os.supports_fd
    with pytest.warns(UserWarning) as caught:
        import shop.old
    assert caught[0].filename == __file__
`,
  "tests/test_shell.py": 'import subprocess\ndef test_cat(): subprocess.run(["cat", "data/greeting.txt"])\n',
  "tests/test_system.py": 'import os\ndef test_system(): os.system("true")\n',
  "tests/test_scrubbed.py":
    'import subprocess, sys\ndef test_bare(): subprocess.run([sys.executable, "-I", "-c", ""])\n',
};

const COMMANDS = {
  "python3 -m pytest tests": succeeds("python3", "-c", "import pytest"),
  "python3 -m pytest -n 2 --cov=src -W default": succeeds("python3", "-c", "import pytest_cov, xdist"),
  // Debian's is an older Python and an older pytest.
  "/usr/bin/python3 -m pytest": succeeds("/usr/bin/python3", "-c", "import pytest"),
};

for (const [run, isInstalled] of Object.entries(COMMANDS)) {
  describe.skipIf(isMissing(run, isInstalled))(`a traced run of ${run}`, () => {
    let result;
    const trace = (name) => result.traces.find(({ file }) => file === `tests/test_${name}.py`);
    const paths = (name) => [...trace(name).paths, ...result.sharedTrace.paths];
    const calls = (name, title) =>
      trace(name)
        .tests[`tests/test_${name}.py::${title}`].functions.filter(({ file }) => file.startsWith("src/"))
        .map(({ file, line, name }) => `${name} ${file}:${line}`);
    beforeAll(async () => {
      result = await runAdapter(runnerRepo(FILES), { runner: "pytest", run }, { trace: true, functions: true });
    });

    it("leaves the tests as they are", () => {
      expect(result.exitCode, result.output).toBe(0);
      expect(result.sharedTrace.unknown).toBeUndefined();
    });

    it("holds what an earlier test file had already loaded and cached", () => {
      const modules = ["src/shop/__init__.py", "src/shop/prices.py", "src/shop/tax.py"];
      const absent = ["data/override.json", "src/local_prices.py", "conftest.py", "pyproject.toml"];
      const all = [...modules, ...absent, "data/prices.json", "tests/conftest.py", "pytest.ini"];
      expect(paths("a")).toEqual(expect.arrayContaining(all));
      expect(paths("b")).toEqual(expect.arrayContaining(all));
    });

    it("holds nothing that only other files use", () => {
      for (const other of ["tests/test_a.py", "src/shop/prices.py", "data/prices.json", "src/shop/cli.py"]) {
        expect(paths("dynamic")).not.toContain(other);
      }
      expect([...trace("a").folders, ...result.sharedTrace.folders]).not.toContain("tests");
    });

    it("follows computed imports, listings and Python children", () => {
      expect(trace("dynamic").paths).toContain("src/shop/plugin.py");
      expect(trace("dynamic").folders).toContain("data/menus");
      expect(trace("child").paths).toEqual(expect.arrayContaining(["src/shop/cli.py", "data/greeting.txt"]));
    });

    it("gives up on the children that it cannot follow, and on no others", () => {
      const unknown = result.traces.filter((each) => each.unknown).map(({ file }) => file);
      expect(unknown.sort()).toEqual(["tests/test_scrubbed.py", "tests/test_shell.py", "tests/test_system.py"]);
      expect(trace("shell").unknown).toBe("it starts cat, which cannot be traced");
    });

    it("names the functions of each test, its fixtures and its children", () => {
      expect(calls("a", "test_first")).toContain("price src/shop/prices.py:13");
      expect(calls("b", "test_fixture_again")).toContain("price src/shop/prices.py:13");
      expect(calls("b", "test_nothing")).toEqual([]);
      expect(calls("child", "test_child")).toEqual(["main src/shop/cli.py:1"]);
      expect(trace("child").tests["tests/test_child.py::test_child"].reads).toContain("data/greeting.txt");
    });
  });
}
