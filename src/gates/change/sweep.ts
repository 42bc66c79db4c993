import { mapInTurn, unique } from "../../base/collections.ts";
import { listSome, plural } from "../../base/text.ts";
import type { CheckResult } from "../../execution/checks/check.ts";
import { byExitCode } from "../../execution/checks/command.ts";
import { runProjectSuites } from "../../execution/checks/project-suites.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import { listUsableScripts } from "../../toolchains/package-scripts.ts";
import type { Run } from "../../verify/gate.ts";
import { onPaths } from "./branch.ts";
import { claimMatcher } from "./files-block.ts";
import type { Plan } from "./plan.ts";
import type { Diff } from "./prompts.ts";

export interface Swept extends CheckResult {
  name: string;
  /** Who should act if it did not pass. */
  route: "debug" | "plan" | "settings";
}

/** The checks that no single task could make. The tasks' own clauses describe earlier trees, and are not run. */
export async function sweep(
  run: Run,
  plan: Plan,
  diff: Diff,
  hasUncommittedSettings: boolean,
): Promise<Record<"tests" | "builds" | "ofDiff", Swept[]>> {
  const scripts = listUsableScripts(await run.executor.snapshot.read("package.json"));
  const tests = await runTests(run);
  const { build, lint } = run.project.settings;
  const commands = [
    ...(build === undefined
      ? ["build", "check"]
          .filter((name) => scripts.includes(name))
          .map((name) => ({ name, command: `npm run ${name}` }))
      : [{ name: "build", command: build }]),
    ...(lint === undefined ? [] : [{ name: "lint", command: lint }]),
  ];
  const builds = await mapInTurn(commands, ({ name, command }) => runCommand(run, name, command));
  const tree = await checkTree(run);
  const scope: Swept = { ...(await checkScope(run, plan, diff)), name: "scope", route: "plan" };
  const settings = checkSettings(plan, diff, hasUncommittedSettings);
  return { tests, builds, ofDiff: settings ? [tree, scope, settings] : [tree, scope] };
}

async function runTests(run: Run): Promise<Swept[]> {
  const { runs, unseen, isNoneFound } = await runProjectSuites(run);
  const route = isNoneFound ? "settings" : "debug";
  return [
    ...runs.map(({ name, result }): Swept => ({ ...result, name, route: "debug" })),
    ...unseen.map(
      (summary): Swept => ({ name: "tests", status: "unobserved", summary, evidence: [], rerun: "", route }),
    ),
  ];
}

async function runCommand({ executor, progress }: Run, name: string, command: string): Promise<Swept> {
  progress(`Running ${name}: ${command}`);
  return { ...byExitCode(await executor.exec(command)), name, route: "debug" };
}

/** An edit of the settings needs a task and a commit, as any other does. Undefined when there is none. */
function checkSettings({ tasks }: Plan, { files }: Diff, isUncommitted: boolean): Swept | undefined {
  if (!isUncommitted && !files.includes(SETTINGS_FILE)) return undefined;
  const common = { name: "settings", evidence: [], rerun: "" };
  const hint = "Commit it on the base branch and merge that, or list it in a task and commit it here";
  if (isUncommitted) {
    return { ...common, status: "failed", route: "settings", summary: `${SETTINGS_FILE} is not as committed. ${hint}` };
  }
  const task = tasks.find((each) => claimMatcher(each.files)(SETTINGS_FILE));
  return task
    ? { ...common, status: "passed", route: "plan", summary: `${task.name} claims the edit of ${SETTINGS_FILE}` }
    : { ...common, status: "failed", route: "plan", summary: `no task's Files block claims ${SETTINGS_FILE}. ${hint}` };
}

/** The user's tree was clean at the start. A build that rewrites committed files shows that they are out of date. */
async function checkTree({ executor }: Run): Promise<Swept> {
  const common = {
    name: "clean tree",
    route: "debug",
    evidence: [],
    rerun: "git status --porcelain",
  } satisfies Partial<Swept>;
  try {
    const [changes, tracked] = await Promise.all([(await executor.workspace()).changes(), executor.snapshot.files()]);
    const rewritten = changes.filter((file) => tracked.has(file) && executor.snapshot.isSource(file));
    return rewritten.length === 0
      ? { ...common, status: "passed", summary: "no uncommitted source, and the commands rewrote no committed file" }
      : { ...common, status: "failed", summary: `the commands above rewrote ${listSome(rewritten, 10)}` };
  } catch (error) {
    return { ...common, ...executor.afterSetupFailure(error) };
  }
}

/** Whether some task's Files block claims each changed file, the spec and the plan aside. Settings have their own check. */
async function checkScope(run: Run, plan: Plan, diff: Diff): Promise<CheckResult> {
  const manifests = plan.tasks.flatMap((task) => task.manifests);
  const listed = await mapInTurn(
    manifests,
    async (file) => (await run.executor.snapshot.read(file))?.split("\n") ?? [],
  );
  const inManifest = new Set(listed.flat().map((line) => line.trim()));
  const isClaimed = claimMatcher(plan.tasks.flatMap((task) => task.files));
  const files = diff.files.filter((file) => ![run.subject, plan.path, SETTINGS_FILE].includes(file));
  const unlisted = files.filter((file) => !isClaimed(file) && !inManifest.has(file));
  const generators = unique(plan.tasks.flatMap((task) => task.generators));
  const { written, results } = await regenerate(run, generators, { ...diff, files: unlisted });
  const unclaimed = unlisted.filter((file) => !written.includes(file));

  const common = { evidence: results.flatMap(({ evidence }) => evidence), rerun: "" };
  const ran = results.map(({ summary }) => `; ${summary}`).join("");
  if (unclaimed.length === 0) {
    const summary = `${plural(files.length, "changed file")} besides the spec and plan, each in a Files block`;
    const generated = written.length > 0 ? `${ran} and wrote ${listSome(written)}` : "";
    return { ...common, status: "passed", summary: summary + generated };
  }
  const vague = plan.tasks.flatMap(({ name, unnamed }) => unnamed.map((entry) => `${name}: "${entry}"`));
  const hint = vague.length > 0 ? ` (not covered by ${listSome(vague)}${ran})` : "";
  return { ...common, status: "failed", summary: `no task's Files block claims ${listSome(unclaimed, 50)}${hint}` };
}

/** Puts the files back as the base has them. The generators wrote those that they then bring to HEAD's content. */
async function regenerate(
  { executor, project, progress }: Run,
  generators: readonly string[],
  { mergeBase, files }: Diff,
): Promise<{ written: string[]; results: CheckResult[] }> {
  const isIsolated = !project.settings.checkout?.in_place;
  if (generators.length === 0 || files.length === 0 || !isIsolated) return { written: [], results: [] };
  try {
    return await executor.pristine(async ({ workspace }) => {
      workspace.touch();
      await onPaths(workspace.git, ["restore", `--source=${mergeBase}`], files);
      // A file whose return to the base goes unnoticed, such as an ignored one, can show nothing.
      const undone = await workspace.changes();
      const results = await mapInTurn(generators, async (command) => {
        progress(`Seeing what it writes: ${command}`);
        return byExitCode(await executor.exec(command));
      });
      const differing = new Set(await workspace.changes());
      await workspace.reset();
      const succeeded = results.every(({ status }) => status === "passed");
      return { written: undone.filter((file) => succeeded && !differing.has(file)), results };
    });
  } catch (error) {
    return { written: [], results: [executor.afterSetupFailure(error)] };
  }
}
