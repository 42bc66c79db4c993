import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { isMissing } from "../../toolchains/support.ts";
import { ask, library, SETTINGS } from "./support.ts";

const hasPytest = spawnSync("python3", ["-m", "pytest", "--version"]).status === 0;
const fine = (body, decorator = "") => `import functools, os\n${decorator}\ndef fine(days):\n    ${body}\n`;
const bound = (before = "") =>
  `import loans\n${before}# verifies: spec.md#ac-2\ndef test_late_days():\n    assert loans.fine(3) == 60\n`;
const grouped = (name) => `import loans\nclass ${name}:\n    def test_none(self):\n        assert loans.fine(1) == 0\n`;
const SLOTS = `class Fine:
    __slots__ = ("_cents",)
    def __init__(self, cents):
        self._cents = cents
    def __eq__(self, other):
        return self._cents == other._cents
`;

// What the base holds beside the usual, what the branch writes, and what `done` must ask for.
const BRANCHES = {
  "a function that conftest.py replaces": {
    work: { "conftest.py": "import loans\nloans.fine = lambda days: 60\n", "test_fines.py": bound() },
    asks: ["test_notices_nothing"],
  },
  "a function that answers from its cache": {
    base: { "loans.py": fine("return days * 20", "@functools.lru_cache") },
    work: { "test_fines.py": bound("def test_first():\n    assert loans.fine(3)\n") },
    asks: [],
  },
  "a constant under a docstring": {
    work: { "loans.py": fine('"""The fine if days are late."""\n    return 60'), "test_fines.py": bound() },
    asks: ["written_for_test"],
  },
  "a result with slots": {
    work: {
      "loans.py": `${fine("return Fine(days * 20)")}${SLOTS}`,
      "test_fines.py": bound().replace("== 60", "== loans.Fine(60)"),
    },
    asks: [],
  },
  "a class that pytest no longer collects": {
    base: { "test_old.py": grouped("TestFines") },
    work: { "loans.py": fine("return days"), "test_old.py": grouped("Fines") },
    asks: ["test_skipped"],
  },
};

describe.skipIf(isMissing("pytest", hasPytest))("done in Python", () => {
  it.each(Object.entries(BRANCHES))("%s", async (_name, { base, work, asks }) => {
    const repo = library({
      "verdict.yaml": { ...SETTINGS, tests: { runner: "pytest", run: "python3 -m pytest" } },
      "test/loans.test.js": null,
      "loans.py": fine("return days * 0"),
      "test_any.py": "def test_any():\n    assert True\n",
      ...base,
    });
    repo.commit("Work", work);
    expect((await ask(repo)).asks).toEqual(asks);
  });

  it("blames the work neither for a file that cannot run alone, nor for a doctest that was red already", async () => {
    const repo = library({
      "verdict.yaml": { tests: { runner: "pytest", run: "python3 -m pytest --doctest-glob=*.rst" } },
      "test/loans.test.js": null,
      "loans.py": "DAYS = 14\n",
      "red.rst": ">>> 1 + 1\n3\n",
      "test_a.py": "import builtins\ndef test_sets_up():\n    builtins.longest = 30\n",
      "test_b.py":
        'import builtins, loans\ndef test_days():\n    assert loans.DAYS < getattr(builtins, "longest", 0)\n',
    });
    for (const days of ["21", "28"]) {
      repo.write({ "loans.py": `DAYS = ${days}\n` });
      expect((await ask(repo)).asks).toEqual([]);
    }
  });

  it("excuses no failure because its file fails on the base when it runs alone", async () => {
    const repo = library({
      "verdict.yaml": { tests: { runner: "pytest", run: "python3 -m pytest" } },
      "test/loans.test.js": null,
      "loans.py": "DAYS = 14\n",
      "conftest.py": 'import pytest\n@pytest.fixture(scope="session")\ndef shelf():\n    return bytearray()\n',
      "test_a.py": "def test_adds(shelf):\n    shelf.append(30)\n    assert shelf\n",
      "test_b.py": "import loans\ndef test_days(shelf):\n    assert loans.DAYS < sum(shelf)\n",
    });
    for (const [days, asks] of [
      [21, []],
      [28, []],
      [35, ["fix_code"]],
    ]) {
      repo.write({ "loans.py": `DAYS = ${days}\n` });
      const { answer, ...found } = await ask(repo);
      expect([found.asks, answer.doubts]).toEqual([asks, []]);
    }
  });

  it("sees that a new test breaks another file through a fixture that they share", async () => {
    const adds = "def test_adds(shelf):\n    shelf.append(1)\n    assert len(shelf) == 1\n";
    const repo = library({
      "verdict.yaml": { tests: { runner: "pytest", run: "python3 -m pytest" } },
      "test/loans.test.js": null,
      "conftest.py": 'import pytest\n@pytest.fixture(scope="session")\ndef shelf():\n    return []\n',
      "test_b.py": "def test_is_empty(shelf):\n    assert shelf == []\n",
    });
    expect((await ask(repo)).asks).toEqual([]);
    repo.write({ "test_a.py": adds });
    expect((await ask(repo)).asks).toEqual(["fix_code"]);
  });
});
