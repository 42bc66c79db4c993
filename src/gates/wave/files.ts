import { unique } from "../../base/collections.ts";
import type { WaveDetails } from "../../generated/wave.ts";
import type { History } from "../../ledger/history.ts";
import type { ReceiptOf } from "../../ledger/receipt.ts";
import { pathsTouched } from "../../repo/git/history.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { covers, isNameOf, namesIn } from "./read/outputs.ts";
import type { Wave } from "./read/plan.ts";
import type { Task } from "./read/task.ts";

export type WaveReceipt = ReceiptOf<WaveDetails>;

/** One wave's verdicts in this task, oldest first, whether or not later waves have made them stale. */
export function verdictsOf(project: Project, task: Task, wave: number): WaveReceipt[] {
  return verdictsOfAnyTask(project, wave).filter(({ details }) => details.task === task.key);
}

export function verdictsOfAnyTask({ ledger }: Project, wave: number): WaveReceipt[] {
  return ledger.history<WaveDetails>("wave", String(wave)).verdicts();
}

/** The path of a wave's next view. Names count in seconds, so a second that is taken gives way to the next. */
export function nextView(folder: string, wave: number, history: History<WaveDetails>): string {
  const taken = new Set(history.verdicts().map(({ details }) => details.view));
  for (let time = Date.now(); ; time += 1_000) {
    const view = `${folder}/verification-wave-${wave}-${new Date(time).toISOString().replace(/[-:]|\.\d+/g, "")}.json`;
    if (!taken.has(view)) return view;
  }
}

/** The files of a snapshot that a declared path, folder or glob stands for. */
export function filesUnder(files: ReadonlyMap<string, unknown>, declared: string): string[] {
  return files.has(declared) ? [declared] : [...files.keys()].filter((file) => covers(declared, file));
}

/** The file that differs from a missing one in letter case alone. */
export function inOtherCase(files: ReadonlyMap<string, unknown>, declared: string): string | undefined {
  return [...files.keys()].find((file) => covers(declared.toLowerCase(), file.toLowerCase()));
}

export function isDeclared({ waves }: Pick<Task, "waves">, file: string): boolean {
  return waves.some(({ outputs }) => outputs.some(({ path }) => covers(path, file)));
}

/**
 * The commit at which the task began: the one that its first receipt recorded, else the one that brought its card,
 * else HEAD, or the commit before it if HEAD holds the wave's work. Undefined in a repository with no commits.
 */
export async function baseOf(project: Project, task: Task, wave: Wave): Promise<string | undefined> {
  const { git } = project.repository;
  const head = await project.repository.head();
  if (!head) return undefined;
  const recorded = task.waves
    .flatMap(({ number }) => verdictsOf(project, task, number))
    .find(({ details }) => details.base);
  if (recorded?.details.base && (await git.isAncestor(recorded.details.base, head))) return recorded.details.base;
  const changed = await git.records(["--literal-pathspecs", "diff", "-z", "--name-only", head, "--"]);
  // A later edit of the card is part of the task, so the commit that brought its session id is looked for.
  const { session } = task.card;
  const card = [
    "--literal-pathspecs",
    "log",
    "-1",
    "--format=%H",
    ...(session ? [`-S${session}`] : []),
    head,
    "--",
    task.layout.card,
  ];
  const start = (!changed.includes(task.layout.card) && (await git.text(card))) || head;
  const isOutput = (file: string): boolean => wave.outputs.some(({ path }) => covers(path, file));
  const holdsWork = (await pathsTouched(git, [start])).get(start)?.some(isOutput);
  const isUnderWay = holdsWork && (await project.repository.dirtyPaths()).some(isOutput);
  return holdsWork && !isUnderWay ? ((await git.resolveCommit(`${start}^`)) ?? start) : start;
}

/** For an output such as "HEAD commit containing a.js": the files that it names which HEAD lacks as they are now. */
export async function uncommittedOutputs(
  project: Project,
  task: Task,
  wave: Wave,
  snapshot: Snapshot,
): Promise<string[] | undefined> {
  const names = wave.others.filter((text) => /\bcommit\b/i.test(text)).flatMap(namesIn);
  if (names.length === 0) return undefined;
  const [now, head] = [await snapshot.files(), await project.repository.head()];
  const committed = head ? await project.snapshots.commit(head).files() : undefined;
  return unique(
    names.flatMap((name) => {
      const named = [...now.keys()].filter((file) => isNameOf(name, file));
      const declared = named.filter((file) => isDeclared(task, file));
      if (named.length === 0) return [name];
      return (declared.length > 0 ? declared : named).filter((file) => committed?.get(file)?.id !== now.get(file)?.id);
    }),
  );
}

/** Whether the wave's own command passed in that run, so that running it again shows whether the wave still holds. */
export function passedByCommand({ details }: WaveReceipt): boolean {
  return details.checks.some(({ id, result }) => id === "command" && result === "PASS");
}
