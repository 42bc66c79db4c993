import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { checkEnvironment, type Environment } from "../../base/environment.ts";
import { isReadable, listFolder } from "../../base/files.ts";
import { findProgram } from "../../base/programs.ts";
import { RUNNERS } from "../../toolchains/list.ts";
import type { RunnerName } from "../../toolchains/toolchain.ts";
import { ALL_VARIABLES } from "../../toolchains/trace.ts";
import { type Input, splitInput } from "./input.ts";
import { shortDigest } from "./tree.ts";

// Fingerprints ("marks") of inputs that git does not track. They depend on content rather than on paths, so that all
// worktrees on a machine share results.

/** Where package managers note what they have installed. */
const INSTALL_RECORDS = [".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml", ".yarn-integrity"];
const LARGEST_READ = 32 * 1024 * 1024;
const MOST_EDITS_READ = 200;
/** These say where and by whom a program was started, which differs from one run to the next. */
const SET_FOR_EACH_RUN = /^(PWD|OLDPWD|INIT_CWD|TMPDIR|SHLVL|_|VERDICT_\w+)$/;

/** The mark of a `variable` or an `outside` input. */
export function markOnMachine(each: Input, env: Environment = checkEnvironment()): string {
  const [kind, name] = splitInput(each);
  if (kind === "outside") return name.endsWith("/") ? shortDigest(listEntries(name)) : markFile(name);
  const isMeant = (variable: string): boolean => name === ALL_VARIABLES || variable === name;
  const values = Object.entries(env).filter(([variable]) => isMeant(variable) && !SET_FOR_EACH_RUN.test(variable));
  return values.length > 0 ? shortDigest(values.sort()) : "";
}

export function markRuntime(runner: RunnerName, env: Environment): string {
  const programs = RUNNERS[runner].language.runtimes.flatMap((name) => findProgram(name, env.PATH) ?? []);
  // A version manager's shim is the same file for every version, and verdict itself was started through it.
  const own = [process.version, process.platform, process.arch];
  return shortDigest([own, programs.map((file) => [fs.realpathSync(file), fs.statSync(file).size])]);
}

/** Packages that a checkout does not install for itself, and that may lag behind the lockfile. */
export function markPackages(folders: readonly string[], runner: RunnerName, env: Environment): string {
  const onPath = runner === "pytest" ? ["python3", "pytest"].flatMap((name) => findProgram(name, env.PATH) ?? []) : [];
  const environments = unique([...folders, ...onPath.map((file) => path.join(file, "../.."))]);
  return shortDigest([folders.map(describeNodeModules), environments.map(describePythonPackages)]);
}

export function markFile(file: string): string {
  const stats = statOrNothing(file);
  if (!stats?.isFile()) return stats ? "folder" : "";
  const isHashed = stats.size <= LARGEST_READ && isReadable(file);
  const content = isHashed ? sha256(fs.readFileSync(file)) : [stats.size, stats.ctimeMs];
  return shortDigest([stats.mode & 0o100, content]);
}

/** A test may have asked for any path, such as one that is too long or that it may not read. */
export function statOrNothing(file: string): fs.Stats | undefined {
  return fs.existsSync(file) ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
}

/** When a file was last written, or a folder made. Anything may add to a folder such as `/tmp`. */
export function findChangeTime(file: string): number | undefined {
  const stats = statOrNothing(file);
  return stats?.isDirectory() ? stats.birthtimeMs : stats?.ctimeMs;
}

export function listEntries(folder: string): string[] {
  return statOrNothing(folder)?.isDirectory() && isReadable(folder) ? fs.readdirSync(folder).sort() : [];
}

function describeNodeModules(folder: string): unknown {
  if (path.basename(folder) !== "node_modules") return [];
  const packages = listEntries(folder).filter((name) => !name.startsWith("."));
  const records = INSTALL_RECORDS.map((name) => path.join(folder, name));
  return [packages, records.map(markFile), markEdits(folder, records)];
}

/** A package's name holds its version. One that was installed from a folder may change under the same version. */
function describePythonPackages(environment: string): unknown {
  const versions = listFolder(path.join(environment, "lib")).filter(({ name }) => name.startsWith("python"));
  return versions.map(({ name: version }) => {
    const folder = path.join(environment, "lib", version, "site-packages");
    const packages = listEntries(folder).filter((name) => name.endsWith("-info"));
    const isLocal = (name: string): boolean => fs.existsSync(path.join(folder, name, "direct_url.json"));
    const record = (name: string): string => path.join(folder, name, "RECORD");
    return [
      version,
      packages,
      packages.filter(isLocal).map(record).map(markFile),
      markEdits(folder, packages.map(record)),
    ];
  });
}

/** The marks of the files in a folder of packages that were written after the last install, by hand or by a generator. */
function markEdits(folder: string, records: readonly string[]): unknown {
  const time = (file: string): number => statOrNothing(file)?.mtimeMs ?? 0;
  const [newest = folder] = records.filter(time).sort((a, b) => time(b) - time(a));
  if (!fs.existsSync(folder)) return [];
  // Tools keep caches in hidden folders. `find` is several times quicker than a walk in Node.
  const caches = "( -name __pycache__ -o -name .* ! -name .pnpm ! -name .prisma )".split(" ");
  const args = [".", "-mindepth", "1", ...caches, "-prune", "-o", "-type", "f", "-newer", newest, "-print0"];
  const { stdout } = spawnSync("find", args, { cwd: folder, encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY });
  const edited = (stdout ?? "").split("\0").filter(Boolean).sort();
  const mark = edited.length > MOST_EDITS_READ ? time : markFile;
  return edited.map((file) => [file, mark(path.join(folder, file))]);
}
