import path from "node:path";
import { checkEnvironment } from "../../base/environment.ts";
import { runProcess } from "../../base/process.ts";
import { isOnPath } from "../../base/programs.ts";
import { listSome, shellQuote } from "../../base/text.ts";
import type { Folder, Stack } from "../stack.ts";
import { importsFromSrc, type PythonProject, readPythonProject } from "./project.ts";
import { python } from "./toolchain.ts";

/** Where pytest is installed, and how it is started from the package's folder. */
type Installation = Stack & { run: string };

const CONFIGURATION = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
const PYTEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
const PROBE = "import sys, pytest, importlib.metadata as m; [m.version(name) for name in sys.argv[1:]]";
const PROBE_TIMEOUT_MS = 30_000;

export async function findPythonStacks(folders: readonly Folder[]): Promise<Stack[]> {
  const withTests = folders.filter((folder) => listTests(folder).length > 0);
  const stacks: Stack[] = [];
  for (const folder of withTests.length > 0 ? withTests : folders.filter(isConfigured)) {
    if (holdsOnlyScripts(folder) && (withTests.length > 1 || folder.exists("package.json"))) {
      const needs = [
        `No suite runs ${listSome(listTests(folder), 2)}, outside any Python package. Add one if you want that.`,
      ];
      stacks.push({ folder: folder.name, needs });
      continue;
    }
    const project = readPythonProject(folder);
    const nearestFirst = folders.filter((each) => each.contains(folder)).reverse();
    const { run, ...installation } =
      (await findInstallation(folder, nearestFirst)) ?? (await findSystemPytest(folder, project));
    const command = importsFromSrc(folder) ? `PYTHONPATH=src ${run}` : run;
    stacks.push(installation, { folder: folder.name, suites: [{ runner: "pytest", run: command }] });
  }
  return stacks;
}

function listTests(folder: Folder): string[] {
  return folder.files.filter((file) => PYTEST_FILE.test(file));
}

function isConfigured(folder: Folder): boolean {
  if (folder.name !== ".") return false;
  return folder.exists("pytest.ini") || CONFIGURATION.some((file) => folder.read(file).includes("pytest"));
}

/** Whether it is no Python package, and what looks like its tests lies outside any folder of tests. */
function holdsOnlyScripts(folder: Folder): boolean {
  const isPackage = isConfigured(folder) || python.packageFiles.some(folder.exists);
  return !isPackage && !listTests(folder).some((file) => /(^|\/)tests?\//.test(file));
}

async function findInstallation(tested: Folder, nearestFirst: readonly Folder[]): Promise<Installation | undefined> {
  for (const home of nearestFirst) {
    const folder = home.name;
    const { extra, group } = readPythonProject(home);
    if (home.files.includes("uv.lock")) {
      const members = home.read("pyproject.toml").includes("[tool.uv.workspace]") ? " --all-packages" : "";
      const more = group ? option("--group", group) : option("--extra", extra);
      return {
        folder,
        manager: "uv",
        setup: `uv sync --frozen${members}${more}`,
        run: "uv run --frozen python -m pytest",
      };
    }
    if (home.files.includes("poetry.lock")) {
      const more = group ? option("--with", group) : option("--extras", extra);
      return { folder, manager: "poetry", setup: `poetry install${more}`, run: "poetry run python -m pytest" };
    }
    for (const venv of python.installFolders) {
      if (!home.exists(`${venv}/pyvenv.cfg`) || !(await home.isIgnored(venv))) continue;
      const program = path.relative(tested.path, path.join(home.path, venv, "bin/python"));
      return { folder, manager: "pip", copy: venv, run: `${program} -m pytest` };
    }
  }
  return undefined;
}

/** The Python on PATH if it has all that the project needs. Otherwise the checkout gets an environment of its own. */
async function findSystemPytest(tested: Folder, project: PythonProject): Promise<Installation> {
  const { dependencies, isPackage, requirementFiles, extra, group } = project;
  for (const python of ["python3", "python"]) {
    const options = { cwd: tested.path, env: checkEnvironment(), timeoutMs: PROBE_TIMEOUT_MS };
    const probe = await runProcess([python, "-B", "-c", PROBE, ...dependencies], options);
    if (probe.exitCode === 0) return { folder: ".", run: `${python} -m pytest` };
  }
  if (dependencies.length > 0) {
    const files = requirementFiles.map((file) => option("-r", file)).join("");
    const packages = files || (isPackage ? option("-e", extra ? `.[${extra}]` : ".") + option("--group", group) : "");
    // pip reads dependency groups since 25.1.
    const upgrade = packages.includes("--group") ? " --upgrade-deps" : "";
    const setup = `python3 -m venv${upgrade} .venv && .venv/bin/pip install pytest${packages}`;
    return { folder: tested.name, manager: "pip", setup, run: ".venv/bin/python -m pytest" };
  }
  if (isOnPath("pytest")) return { folder: ".", run: "pytest" };
  const needs = ["pytest is not installed. Run: python3 -m pip install pytest"];
  return { folder: ".", run: "python3 -m pytest", needs };
}

function option(name: string, value: string | undefined): string {
  return value === undefined ? "" : ` ${name} ${shellQuote(value)}`;
}
