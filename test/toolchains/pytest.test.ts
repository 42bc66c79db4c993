import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { conformance, criterion, verifies } from "./conformance.ts";
import { succeeds } from "./programs.ts";

const find = (result, title) => result.tests.find((test) => test.title === title);

conformance({
  runner: "pytest",
  installed: succeeds("python3", "-c", "import pytest, pytest_cov, pytest_rerunfailures, xdist"),
  run: "python3 -m pytest",
  lacks: ["placeholder", "missingSnapshot"],
  runs: {
    "a mixed suite": {
      files: {
        "pytest.ini": '[pytest]\naddopts = -m "not slow"\nmarkers = slow\n',
        "cart.py": "def total():\n    assert False, 'invariant'\n",
        "test_a.py": `import subprocess, sys, unittest
import pytest
import cart

# ${verifies("passed")}
def test_sound(record_property):
    record_property("verifies", "shop#ac:a, DKT-7#ac:1")

# ${verifies("assertion")}
def test_wrong():
    assert 1 + 1 == 3

def test_does_not_raise():
    with pytest.raises(ValueError):
        pass

# ${verifies("crash")}
def test_crash():
    None.x

def test_product_assert():
    cart.total()

# ${verifies("skipped")}
@pytest.mark.skip(reason="not yet")
def test_skipped(): pass

# ${verifies("expectedFailure")}
@pytest.mark.xfail
def test_xfail(): assert False

@pytest.mark.xfail
def test_xpass(): pass

tries = []
# ${verifies("retry")}
@pytest.mark.flaky(reruns=2)
def test_flaky():
    tries.append(1)
    assert len(tries) > 1

class TestHook:
    @classmethod
    def teardown_class(cls): assert False, "leak"
    # ${verifies("failedHook")}
    def test_first(self): pass
    def test_last(self): pass

class Legacy(unittest.TestCase):
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    def test_equal(self): self.assertEqual(1, 2)
    def test_sub(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(n, 2)

# ${verifies("tableCases")}
@pytest.mark.parametrize("n", [1, 2])
def test_table(n): assert n == 1

# ${verifies("partOfGroupLeftOut")}
@pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_part(n): pass

# ${verifies("namesakes")}
def test_twin(): pass

def test_starts_pytest(tmp_path):
    (tmp_path / "test_inner.py").write_text("def test_inner(): assert False")
    assert subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path).returncode == 1

@pytest.fixture
def dirty():
    yield
    raise OSError("dirty")

def test_own_teardown(dirty): pass
`,
        "test_b.py": `# ${verifies("namesakes")}\ndef test_twin(): assert False\n`,
        "test_broken.py": `import gone\n# ${verifies("loadFailure")}\ndef test_x(): pass\n`,
        "test_thread.py": `import threading
# ${verifies("errorOutsideTests")}
def test_thread():
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()
`,
      },
      cases: {
        passed: ["test_a.py::test_sound", "test_a.py::test_starts_pytest", "test_a.py::test_part[1]"],
        assertion: ["test_wrong", "test_does_not_raise", "Legacy > test_equal", "Legacy > test_sub"].map(inFileA),
        crash: ["test_crash", "test_product_assert"].map(inFileA),
        skipped: "test_a.py::test_skipped",
        expectedFailure: ["test_xfail", "test_xpass", "Legacy > test_expected"].map(inFileA),
        retry: "test_a.py::test_flaky",
        failedHook: ["TestHook > test_first", "TestHook > test_last", "test_own_teardown"].map(inFileA),
        tableCases: ["test_table[1]", "test_table[2]"].map(inFileA),
        partOfGroupLeftOut: "test_a.py::test_part[2]",
        namesakes: ["test_a.py::test_twin", "test_b.py::test_twin"],
        loadFailure: "test_broken.py::test_x",
        errorOutsideTests: "test_thread.py::test_thread",
      },
      check(result, repo) {
        expect(find(result, "test_sound")).toMatchObject({ line: 6, verifies: ["shop#ac:a", "DKT-7#ac:1"] });
        const wrong = find(result, "test_wrong");
        expect(wrong.failure).toMatchObject({ message: "assert (1 + 1) == 3", location: "test_a.py:11" });
        expect(find(result, "test_skipped").reason).toBe("was skipped: not yet");
        expect(find(result, "test_part[2]").status).toBe("not-run");
        expect(find(result, "test_inner")).toBeUndefined();
        expect(result.errors.map(({ failure }) => failure.message)).toEqual([
          "ModuleNotFoundError: No module named 'gone'",
          "ZeroDivisionError: division by zero",
        ]);
        repo.write({ "test_broken.py": "" });
        const { stdout } = spawnSync("sh", ["-c", result.rerun(wrong)], { cwd: repo.root, encoding: "utf8" });
        repo.git("checkout", ".");
        expect(stdout).toMatch(/ 1 failed, \d+ deselected/);
      },
    },
    "a bail, under a Makefile that replaces PYTHONPATH": {
      run: "make test",
      files: {
        Makefile: "test:\n\tPYTHONPATH=src pytest -x\n",
        "src/cart.py": "",
        "test_a.py": `import cart\ndef test_bad(): assert False\n# ${verifies("bail")}\ndef test_later(): pass\n`,
      },
      cases: { assertion: "test_a.py::test_bad", bail: "test_a.py::test_later" },
    },
    "a killed worker": {
      run: "python3 -m pytest -n 1",
      files: {
        "test_a.py": `import os\n# ${verifies("killedWorker")}\ndef test_dies(): os.kill(os.getpid(), 9)\n`,
        "test_b.py": `# ${verifies("passed")}\ndef test_sound(): pass\n`,
      },
      cases: { killedWorker: "test_a.py::test_dies", passed: "test_b.py::test_sound" },
    },
    "a filter that matches nothing": {
      run: "python3 -m pytest -k typo",
      files: {
        "test_a.py": `import pytest\n@pytest.mark.parametrize("id", ["${criterion("filterMatchesNothing")}"])\ndef test_a(id): pass\n`,
      },
      cases: { filterMatchesNothing: `test_a.py::test_a[${criterion("filterMatchesNothing")}]` },
    },
    "some files of a suite in a folder, which starts pytest twice and demands coverage": {
      run: "python3 -m pytest unit && PYTHONPATH=src $(python3 -c 'import sys; print(sys.executable)') -m pytest web --cov=src --cov-fail-under=100",
      cwd: "api",
      only: ["api/web/test_a.py", "api/never/test_d.py"],
      files: {
        "api/src/cart.py": "def add():\n    return 1\n",
        "api/web/test_a.py": `import cart\n# ${verifies("subfolder")}\ndef test_a(): pass\n`,
        "api/web/test_b.py": "import cart\ndef test_b(): cart.add()\n",
        "api/unit/test_c.py": "def test_c(): pass\n",
        "api/never/test_d.py": "def test_d(): pass\n",
      },
      cases: {
        subfolder: "api/web/test_a.py::test_a",
        notSelected: ["api/web/test_b.py::test_b", "api/unit/test_c.py::test_c", "api/never/test_d.py::test_d"],
      },
      check: ({ exitCode, output }) => expect(exitCode, output).toBe(0),
    },
  },
});

function inFileA(title) {
  return `test_a.py::${title}`;
}
