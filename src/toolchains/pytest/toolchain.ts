import { pieces } from "../file-parts.ts";
import { python } from "../python/toolchain.ts";
import type { RunnerToolchain } from "../toolchain.ts";

export const pytest: RunnerToolchain = {
  title: "pytest",
  language: python,
  extensions: [".py"],
  isStartedBy: (program) => program === "pytest" || program === "py.test",
  command: "python3 -m pytest",
  origin: { package: "pytest" },
  configuration: [
    { names: ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"] },
    { names: ["pyproject.toml", "setup.cfg", "tox.ini"], part: pieces(/^(?=\[)/m, /^\[[\w.:]*pytest/) },
    // Of the definitions at its top level, these act on tests that do not ask for them.
    {
      names: ["conftest.py"],
      part: pieces(/\n\s*\n(?=\S)/, /^def pytest_|autouse|collect_ignore|pytest_plugins|sys\.modules/m),
    },
  ],
  variables: ["PYTEST_*"],
  testVariables: ["PYTEST_*"],
  testQuestions: [/["'](?:pytest|unittest)["'] in sys\.modules/],
  loadAdapter: async () => (await import("./runner.ts")).pytest,
};
