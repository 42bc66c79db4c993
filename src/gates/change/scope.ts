import { mapLimited, unique } from "../../base/collections.ts";
import { listSome, plural } from "../../base/text.ts";
import type { CheckResult } from "../../execution/checks/check.ts";
import { byExitCode } from "../../execution/checks/command.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import type { Run } from "../../verify/gate.ts";
import { onPaths } from "./branch.ts";
import { claimMatcher } from "./files-block.ts";
import type { Plan } from "./plan.ts";
import type { Diff } from "./prompts.ts";

/** Whether some task's Files block claims each changed file, the spec and the plan aside. Settings have their own check. */
export async function checkScope(run: Run, plan: Plan, diff: Diff): Promise<CheckResult> {
  const manifests = plan.tasks.flatMap((task) => task.manifests);
  const listed = await mapLimited(
    manifests,
    1,
    async (file) => (await run.checkRunner.pin.read(file))?.split("\n") ?? [],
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
  { checkRunner, project, progress }: Run,
  generators: readonly string[],
  { mergeBase, files }: Diff,
): Promise<{ written: string[]; results: CheckResult[] }> {
  const isIsolated = !project.settings.checkout?.in_place;
  if (generators.length === 0 || files.length === 0 || !isIsolated) return { written: [], results: [] };
  try {
    return await checkRunner.pristine(async ({ workspace }) => {
      workspace.touch();
      await onPaths(workspace.git, ["restore", `--source=${mergeBase}`], files);
      // A file whose return to the base goes unnoticed, such as an ignored one, can show nothing.
      const undone = await workspace.changes();
      const results = await mapLimited(generators, 1, async (command) => {
        progress(`Seeing what it writes: ${command}`);
        return byExitCode(await checkRunner.exec(command));
      });
      const differing = new Set(await workspace.changes());
      await workspace.reset();
      const succeeded = results.every(({ status }) => status === "passed");
      return { written: undone.filter((file) => succeeded && !differing.has(file)), results };
    });
  } catch (error) {
    return { written: [], results: [checkRunner.afterSetupFailure(error)] };
  }
}
