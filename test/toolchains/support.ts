import fs from "node:fs";
import path from "node:path";
import { checkEnvironment } from "../../src/base/environment.ts";
import { runShell } from "../../src/base/process.ts";
import { Repository } from "../../src/repo/git/repository.ts";
import { Snapshots } from "../../src/repo/git/snapshots.ts";
import { RUNNERS } from "../../src/toolchains/list.ts";
import { PROJECT, tempFolder, tempRepo } from "../support/repo.ts";

/** The pinned JavaScript runners. Install them with `npm ci` in test/toolchains/tools. */
export const TOOLS = path.join(PROJECT, "test/toolchains/tools/node_modules");

// The aliases of vitest have a program of the same name, and npm links whichever it installed last.
const VITEST_LINK = path.join(TOOLS, ".bin/vitest");
if (hasTool("vitest") && fs.readlinkSync(VITEST_LINK) !== "../vitest/vitest.mjs") {
  fs.symlinkSync("../vitest/vitest.mjs", `${VITEST_LINK}.${process.pid}`);
  fs.renameSync(`${VITEST_LINK}.${process.pid}`, VITEST_LINK);
}

export function hasTool(program) {
  return fs.existsSync(path.join(TOOLS, ".bin", program));
}

/** For `skipIf`. In CI a missing runner is a failure, since a skip would hide it. */
export function isMissing(name, isInstalled) {
  if (!isInstalled && process.env.VERDICT_REQUIRE_RUNNERS) throw new Error(`${name} is not installed. See .ci/run.`);
  return !isInstalled;
}

const IGNORED = ["node_modules", "__pycache__", ".pytest_cache", ".coverage", "target", "Cargo.lock", "test-results"];

/** The older releases of vitest, by the npm aliases under which they are pinned. */
export const OLD_VITESTS = ["vitest-1", "vitest-2"];

/**
 * A committed repository. With `nodeModules: true`, its ignored node_modules is a link to the pinned runners. With one of
 * `OLD_VITESTS`, it holds that release as `vitest`.
 */
export function runnerRepo(files, { nodeModules = false } = {}) {
  const repo = tempRepo({ ".gitignore": `${IGNORED.join("\n")}\n`, ...files });
  if (nodeModules === true) fs.symlinkSync(TOOLS, repo.path("node_modules"));
  else if (nodeModules) {
    fs.mkdirSync(repo.path("node_modules/.bin"), { recursive: true });
    fs.symlinkSync(path.join(TOOLS, nodeModules), repo.path("node_modules/vitest"));
    fs.symlinkSync("../vitest/vitest.mjs", repo.path("node_modules/.bin/vitest"));
  }
  return repo;
}

/** Runs the adapter of `suite.runner` in the repository's own folder, as the core would in a checkout. */
export async function runAdapter(repo, suite, request = {}) {
  const repository = await Repository.open(repo.root);
  const snapshot = await new Snapshots(repository, () => true).head();
  const cwd = suite.cwd ?? ".";
  const env = { ...checkEnvironment(), ...suite.env };
  const commands = [];
  const progress = [];
  const checkout = {
    name: "tests",
    suite,
    workspace: { folder: repo.root, snapshot, inPlace: true, git: repository.git, touch() {} },
    cwd,
    scratch: tempFolder(),
    env,
    async exec(command, options = {}) {
      const settings = { cwd: repo.path(cwd), timeoutMs: 150_000, ...options, env: { ...env, ...options.env } };
      const ended = await runShell(command, settings);
      commands.push(ended);
      return ended;
    },
    onProgress: (finished) => progress.push(finished),
  };
  const runner = await RUNNERS[suite.runner].loadAdapter();
  const result = await runner.run(checkout, request);
  const { exitCode, output } = commands.at(-1) ?? {};
  return { ...result, exitCode, output, progress, rerun: (test) => runner.rerun(checkout, test) };
}
