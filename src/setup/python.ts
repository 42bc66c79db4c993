import { checkEnvironment } from "../base/environment.ts";
import { runProcess } from "../base/process.ts";
import { isOnPath } from "./programs.ts";
import type { Folder, Stack } from "./stack.ts";

const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|conftest)\.py$/;
const CONFIGURATION = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
const BY_LOCKFILE = {
  "uv.lock": { manager: "uv", setup: "uv sync --frozen", call: "uv run --frozen python -m pytest" },
  "poetry.lock": { manager: "poetry", setup: "poetry install", call: "poetry run python -m pytest" },
};
const PROBE_TIMEOUT_MS = 30_000;

export async function pythonStack(folder: Folder): Promise<Stack | undefined> {
  const usesPytest =
    folder.exists("pytest.ini") ||
    CONFIGURATION.some((file) => folder.read(file).includes("pytest")) ||
    folder.files.some((file) => TEST_FILE.test(file));
  if (!usesPytest) return undefined;
  const { call, ...stack } = await environmentOf(folder);
  // One file that does not import would otherwise stop every test.
  const run = `${call} --junitxml=pytest.xml --continue-on-collection-errors`;
  return { ...stack, suite: { name: "pytest", run, junit: "pytest.xml" } };
}

async function environmentOf(folder: Folder): Promise<Stack & { call: string }> {
  const locked = Object.entries(BY_LOCKFILE).find(([file]) => folder.files.includes(file));
  if (locked) return locked[1];
  for (const venv of [".venv", "venv"]) {
    if (folder.exists(`${venv}/pyvenv.cfg`) && (await folder.isIgnored(venv)))
      return { manager: "pip", copy: venv, call: `${venv}/bin/python -m pytest` };
  }
  for (const python of ["python3", "python"]) {
    const options = { cwd: folder.path, env: checkEnvironment(undefined), timeoutMs: PROBE_TIMEOUT_MS };
    const probe = await runProcess([python, "-B", "-c", "import pytest"], options);
    if (probe.exitCode === 0) return { call: `${python} -m pytest` };
  }
  if (isOnPath("pytest")) return { call: "pytest" };
  return { call: "python3 -m pytest", needs: ["pytest is not installed. Run: python3 -m pip install pytest"] };
}
