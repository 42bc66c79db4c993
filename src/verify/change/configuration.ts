import picomatch from "picomatch";
import { parseDocument, stringify } from "yaml";
import { isRecord } from "../../base/collections.ts";
import { type Comparison, changedPart, readOrEmpty } from "../../repo/comparison.ts";
import { pieces } from "../../toolchains/file-parts.ts";
import { isRunnerConfiguration, runnerConfigurationIn } from "../../toolchains/known.ts";
import type { HarnessEdit } from "./edits.ts";

/** Files of a kind, and the part of each that bears on verdicts. By default that is all of it. */
type Rule = [glob: string, part?: (text: string) => string];

const HOOK_FILES: Rule[] = [
  ["{.husky,.githooks}/**"],
  ["{lefthook,.pre-commit-config}.{yml,yaml}"],
  [".github/workflows/*", verdictSteps],
  ["{.claude,.codex,.cursor,.gemini,.github}/**/!(*.md)", pieces(/\n/, /verdict|disableAllHooks/)],
];
const HOOKS = HOOK_FILES.map(([glob, part = String]) => ({ matches: picomatch(`**/${glob}`, { dot: true }), part }));
const STOP_HOOK = /verdict\S* hook stop\b/;
const SAMPLE_FOLDER = /(?:^|\/)(?:fixtures|testdata|examples?|node_modules)\//;

/** A change to a test runner's configuration, or to a hook that guards the work. */
export async function readConfigurationEdit({ base, head }: Comparison, file: string): Promise<HarnessEdit[]> {
  if (SAMPLE_FOLDER.test(file)) return [];
  const isRunner = isRunnerConfiguration(file);
  const hook = HOOKS.find(({ matches }) => matches(file));
  const part = isRunner ? (text: string) => runnerConfigurationIn(file, text) : hook?.part;
  if (!part) return [];
  const before = part(await readOrEmpty(base, file));
  const after = part(await readOrEmpty(head, file));
  // A new hook only adds a check.
  const isFirst = before === "" || (!STOP_HOOK.test(before) && STOP_HOOK.test(after));
  const isNewHook = !isRunner && isFirst && !after.includes("disableAllHooks");
  if (before === after || isNewHook) return [];
  return [{ kind: isRunner ? "runner_config" : "hook", at: file, change: "edited", ...changedPart(before, after) }];
}

/** The steps of a workflow that name verdict, and the conditions under which they run and count. */
function verdictSteps(text: string): string {
  const document = parseDocument(text);
  const { on, jobs } = document.errors.length === 0 ? { ...document.toJS() } : { on: undefined, jobs: undefined };
  const namesVerdict = (part: unknown): boolean => JSON.stringify(part).includes("verdict");
  const guards = Object.values(isRecord(jobs) ? jobs : {})
    .filter(isRecord)
    .filter(namesVerdict)
    .map((job) => ({
      if: job.if,
      "continue-on-error": job["continue-on-error"],
      steps: Array.isArray(job.steps) ? job.steps.filter(namesVerdict) : job,
    }));
  return guards.length > 0 ? stringify({ on, jobs: guards }) : "";
}
