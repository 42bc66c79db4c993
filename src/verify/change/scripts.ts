import path from "node:path";
import { flatMapInTurn } from "../../base/collections.ts";
import type { Settings } from "../../generated/settings.ts";
import { type Comparison, changedPart, readOrEmpty } from "../../repo/comparison.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import { followScripts, parseScripts, splitWords } from "../../toolchains/package-scripts.ts";
import { hasTestName, isTestPath, languageOf } from "../../toolchains/source/paths.ts";
import { TASK_FILES } from "../../toolchains/task-files.ts";
import { editsBetween, type HarnessEdit } from "./edits.ts";

interface Command {
  run: string;
  cwd?: string;
  isSuite: boolean;
}

const SCRIPT_RUNNER = /\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|turbo|lerna|nx)\b/;
const LEAVES_PACKAGE =
  /\b(?:cd|turbo|lerna|nx|workspaces?)\b|\s(?:-[rwFC]|-ws|--(?:recursive|filter|prefix|dir|cwd))\b/;
/** Files that are there to run other things. */
const TOOLING = /\.(?:ba)?sh$|(?:^|\/)(?:(?:scripts?|tools|ci)\/|(?:run[_-]?tests?|check|verify)[^/]*$|tests?$)/;
const PRODUCT_FOLDER = /(?:^|\/)(?:src|lib|app|pkg|cmd|internal|bin|dist)\//;

/** Changes to the scripts that the suites and checks start: those of package.json, and the files that any of them names. */
export function readScriptEdits(work: Comparison): Promise<HarnessEdit[]> {
  return flatMapInTurn(listCommands(work.project.settings), async (command) => {
    const { run, cwd = "." } = command;
    const manifest = path.posix.join(cwd, "package.json");
    const lines = [run, ...reachedScripts(run, await readOrEmpty(work.head, manifest)).values()];
    const leaving = lines.filter((line) => LEAVES_PACKAGE.test(line)).join("; ");
    const others = work.files.filter(({ path }) => path !== manifest && /(?:^|\/)package\.json$/.test(path));
    return [
      ...(await readManifestEdits(work, manifest, run)),
      ...(await flatMapInTurn(others, ({ path }) => readManifestEdits(work, path, leaving))),
      ...(await readScriptFileEdits(work, command, lines)),
    ];
  });
}

function listCommands({ tests = [], checks = {}, build, lint }: Settings): Command[] {
  const suites = [tests].flat();
  return [
    ...(suites.length > 0 ? suites : [{ run: "npm test" }]).map((suite) => ({ ...suite, isSuite: true })),
    ...[...Object.values(checks), build, lint].flatMap((run) => (run ? { run, isSuite: false } : [])),
  ];
}

async function readManifestEdits(
  { base, head }: Comparison,
  manifest: string,
  command: string,
): Promise<HarnessEdit[]> {
  const before = reachedScripts(command, await readOrEmpty(base, manifest));
  const after = reachedScripts(command, await readOrEmpty(head, manifest));
  return (before.size > 0 ? editsBetween(before, after) : []).map(({ id, change, before, now }) => ({
    kind: "script",
    at: `${manifest}: scripts.${id}`,
    before,
    after: now,
    change,
  }));
}

async function readScriptFileEdits(
  work: Comparison,
  { cwd = ".", isSuite }: Command,
  lines: string[],
): Promise<HarnessEdit[]> {
  const words = lines.flatMap(splitWords);
  const inFolder = (name: string): string => path.posix.join(cwd, name);
  const named = words.map(inFolder);
  // A new task file counts too, as `make` prefers a GNUmakefile to the Makefile beside it.
  const taskFiles = words.flatMap((word) => TASK_FILES.get(word) ?? []).map(inFolder);
  const edited = work.files.filter(
    ({ path, change }) =>
      taskFiles.includes(path) || (change !== "added" && named.includes(path) && isScript(path, isSuite)),
  );
  return flatMapInTurn(edited, async ({ path: at }): Promise<HarnessEdit[]> => {
    // A file that declares tests is guarded as a test file, whatever its name.
    const [parsed] = isTestPath(at) ? await TestSources.open(work.base).parse([at]) : [];
    if (parsed?.declarations.some(({ isGroup }) => !isGroup)) return [];
    const texts = changedPart(await readOrEmpty(work.base, at), await readOrEmpty(work.head, at));
    return [{ kind: "script", at, change: "edited", ...texts }];
  });
}

/** A check often starts the product itself, and a suite often names its tests. Neither is a script. */
function isScript(file: string, isSuite: boolean): boolean {
  if ([...TASK_FILES.values()].flat().includes(path.posix.basename(file))) return true;
  if (/\.(?:test|spec)\.\w+$/.test(file)) return false;
  if (TOOLING.test(file)) return true;
  return isSuite && languageOf(file) !== undefined && !hasTestName(file) && !PRODUCT_FOLDER.test(file);
}

/** The scripts of a package.json that a command leads to, with their `pre` and `post` scripts. */
function reachedScripts(command: string, manifest: string): Map<string, string> {
  const scripts = parseScripts(manifest);
  return followScripts(command, scripts, (name, caller) => name in scripts && SCRIPT_RUNNER.test(caller));
}
