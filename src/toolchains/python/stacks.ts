import path from "node:path";
import { once } from "../../base/collections.ts";
import { checkEnvironment } from "../../base/environment.ts";
import { runProcess } from "../../base/process.ts";
import { isOnPath } from "../../base/programs.ts";
import type { Folder, Stack } from "../stack.ts";
import { python } from "./toolchain.ts";

/** Where pytest is installed, and how it is started from the package's folder. */
type Installation = Stack & { run: string };

const CONFIGURATION = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
const PYTEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
const PROBE_TIMEOUT_MS = 30_000;

export async function findPythonStacks(folders: readonly Folder[]): Promise<Stack[]> {
  const withTests = folders.filter((folder) => folder.files.some((file) => PYTEST_FILE.test(file)));
  const tested = withTests.length > 0 ? withTests : folders.filter(isConfigured);
  const system = once(() => findSystemPytest(tested[0]?.path ?? "."));
  const stacks: Stack[] = [];
  for (const folder of tested) {
    const nearestFirst = folders.filter((each) => each.contains(folder)).reverse();
    const { run, ...installation } = (await findInstallation(folder, nearestFirst)) ?? (await system());
    stacks.push(installation, { folder: folder.name, suites: [{ runner: "pytest", run }] });
  }
  return stacks;
}

function isConfigured(folder: Folder): boolean {
  if (folder.name !== ".") return false;
  return folder.exists("pytest.ini") || CONFIGURATION.some((file) => folder.read(file).includes("pytest"));
}

async function findInstallation(tested: Folder, nearestFirst: readonly Folder[]): Promise<Installation | undefined> {
  for (const home of nearestFirst) {
    const folder = home.name;
    if (home.files.includes("uv.lock")) {
      const isWorkspace = home.read("pyproject.toml").includes("[tool.uv.workspace]");
      const setup = `uv sync --frozen${isWorkspace ? " --all-packages" : ""}`;
      return { folder, manager: "uv", setup, run: "uv run --frozen python -m pytest" };
    }
    if (home.files.includes("poetry.lock")) {
      return { folder, manager: "poetry", setup: "poetry install", run: "poetry run python -m pytest" };
    }
    for (const venv of python.installFolders) {
      if (!home.exists(`${venv}/pyvenv.cfg`) || !(await home.isIgnored(venv))) continue;
      const program = path.relative(tested.path, path.join(home.path, venv, "bin/python"));
      return { folder, manager: "pip", copy: venv, run: `${program} -m pytest` };
    }
  }
  return undefined;
}

async function findSystemPytest(cwd: string): Promise<Installation> {
  for (const python of ["python3", "python"]) {
    const options = { cwd, env: checkEnvironment(undefined), timeoutMs: PROBE_TIMEOUT_MS };
    const probe = await runProcess([python, "-B", "-c", "import pytest"], options);
    if (probe.exitCode === 0) return { folder: ".", run: `${python} -m pytest` };
  }
  if (isOnPath("pytest")) return { folder: ".", run: "pytest" };
  const needs = ["pytest is not installed. Run: python3 -m pip install pytest"];
  return { folder: ".", run: "python3 -m pytest", needs };
}
