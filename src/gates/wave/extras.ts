import path from "node:path";
import { unique } from "../../base/collections.ts";
import { LEDGER_FOLDER } from "../../ledger/paths.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { isInDependencyFolder, isLockfile } from "../../toolchains/known.ts";
import { isDeclared, verdictsOfAnyTask, type WaveReceipt } from "./files.ts";
import type { Report } from "./read/executor.ts";
import { covers, isNameOf, namesIn } from "./read/outputs.ts";
import type { Wave } from "./read/plan.ts";
import type { Task } from "./read/task.ts";

/** A file that changed during the task although no wave declares it. */
export interface Extra {
  file: string;
  /** Named by In Scope; named by a deviation; changed by tools or by an earlier task; or none of these. */
  kind: "in-scope" | "admitted" | "incidental" | "unexplained";
}

const BY_TOOLS = /(?:^|\/)(?:\.gitignore|\.DS_Store|settings\.local\.json|nohup\.out)$|\.(?:log|pyc)$/;

export async function extraFiles(
  project: Project,
  task: Task,
  report: Report | undefined,
  snapshot: Snapshot,
  base: string | undefined,
): Promise<Extra[]> {
  const changed = base ? (await snapshot.changesSince(base)).map((change) => change.path) : [];
  const claimed = [...(report?.written ?? []), ...(report?.deleted ?? [])].filter(snapshot.isSource);
  const { home } = task.layout;
  const files = unique([...changed.filter((file) => home === "." || covers(home, file)), ...claimed]).filter(
    (file) => !isDeclared(task, file) && !isWorkflowFile(task, file),
  );
  const inherited = files.length > 0 ? await leftByEarlierTask(project, task, snapshot, files) : [];
  const classify = (file: string): Extra["kind"] => {
    if (isInScope(task, file)) return "in-scope";
    if (isAdmitted(task, file)) return "admitted";
    return BY_TOOLS.test(file) || isLockfile(file) || isInDependencyFolder(file) ? "incidental" : "unexplained";
  };
  return files.filter((file) => !inherited.includes(file)).map((file) => ({ file, kind: classify(file) }));
}

/** A finished task's work may be uncommitted when the next begins. It is known by being as its last run saw it. */
async function leftByEarlierTask(project: Project, task: Task, snapshot: Snapshot, files: string[]): Promise<string[]> {
  const receipts: WaveReceipt[] = [];
  for (let wave = 1, count = 1; wave <= count; wave++) {
    const verdicts = verdictsOfAnyTask(project, wave);
    count = Math.max(count, ...verdicts.map(({ details }) => details.wave_of));
    receipts.push(...verdicts.filter(({ details }) => details.task !== task.key));
  }
  const last = receipts.toSorted((a, b) => a.finished_at.localeCompare(b.finished_at)).at(-1);
  const commit = last && (await snapshot.git.resolveCommit(last.snapshot ?? last.revision));
  if (!commit) return [];
  const touched = new Set((await snapshot.changesSince(commit)).map((change) => change.path));
  // Only what that task declared counts, or a stray file could be kept by renaming the task.
  const outputs = unique(receipts.flatMap(({ details }) => details.outputs));
  return files.filter((file) => outputs.some((each) => covers(each, file)) && !touched.has(file));
}

/** The workflow's own files, wherever its workspace is. */
export function isWorkflowFile({ layout }: Task, file: string): boolean {
  const { workspace, plan, card, receipts } = layout;
  const own = ["scope.md", "decisions.md", "plans/decisions.md", "sessions", "checkpoints"].map((name) =>
    path.posix.join(workspace, name),
  );
  return (
    [plan, card, receipts, ...own].some((each) => covers(each, file)) || path.posix.dirname(file) === LEDGER_FOLDER
  );
}

export function isAdmitted({ reports }: Task, file: string): boolean {
  return reports.some(({ deviations }) => deviations.some((text) => names(text, file)));
}

export function isInScope({ scope }: Task, file: string): boolean {
  return scope.inside.some((text) => names(text, file));
}

/** Whether prose names a file: by its path or the end of it, its folder, a glob, or its extension. */
export function names(text: string, file: string): boolean {
  return namesIn(text).some(
    (name) =>
      isNameOf(name, file) ||
      (/^\.\w+$/.test(name) && file.endsWith(name)) ||
      (name.endsWith("/") ? `/${file}`.includes(`/${name}`) : covers(name, file)) ||
      (name.includes("*") && covers(`**/${name}`, file)),
  );
}

/** The declared outputs that Out of Scope mentions. Only a reader can tell whether the excluded work was done in them. */
export function outputsInQuestion({ scope }: Task, { outputs }: Wave): string[] {
  return outputs.map(({ path }) => path).filter((file) => scope.outside.some((rule) => names(rule, file)));
}
