import path from "node:path";
import { NESTING } from "../result.ts";
import { type LanguageToolchain, USUAL_TEST_FILES } from "../toolchain.ts";

export const python: LanguageToolchain = {
  name: "python",
  extensions: { ".py": "python" },
  testFiles: USUAL_TEST_FILES,
  packageFiles: ["pyproject.toml", "pytest.ini", "setup.py", "requirements.txt"],
  manifests: [
    "setup.cfg",
    "Pipfile",
    "uv.toml",
    "environment.yml",
    "environment.yaml",
    ".python-version",
    "*requirements*.txt",
    "*requirements*.in",
    "*constraints*.txt",
    "*constraints*.in",
    "requirements/*",
  ],
  lockfiles: ["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"],
  installFolders: [".venv", "venv"],
  dependencyFolders: ["site-packages", "*.egg-info"],
  caches: ["__pycache__"],
  runtimes: ["python3", "python"],
  configuration: [{ names: ["sitecustomize.py", "usercustomize.py"] }],
  variables: [
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONOPTIMIZE",
    "PYTHONWARNINGS",
    "PYTHONHASHSEED",
    "DJANGO_SETTINGS_MODULE",
  ],
  loadReader: async () => (await import("./find-tests.ts")).findPythonTests,
  proof: {
    load: async () => (await import("./proof.ts")).python,
    testKey: ({ file, title }) => [path.basename(file), ...title.split(NESTING)].join("::"),
  },
  findStacks: async (packages) => (await import("./stacks.ts")).findPythonStacks(packages),
  async findTestCommand(read) {
    const isDeclared =
      (await read("pytest.ini")) !== undefined || (await read("pyproject.toml"))?.includes("[tool.pytest");
    return isDeclared ? "python3 -m pytest" : undefined;
  },
};
