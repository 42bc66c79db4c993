import path from "node:path";
import type { Pin } from "../../repo/git/pin.ts";
import { readSpec } from "../../specs/read.ts";
import { readTasks, type Tasks } from "../../specs/tasks.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import type { TaskClaim } from "../../verify/gate.ts";

const OPENSPEC_DELTA = /^((?:.*\/)?changes\/.+?)\/specs\/.*spec\.md$/;
/** spec-kit's and Kiro's. Another file in the folder is not what its tasks refer to. */
const HAS_TASKS_BESIDE = /(?:^|\/)(?:spec|requirements|bugfix)\.md$/i;

/** The criteria that the ticked tasks beside a spec claim. An OpenSpec change claims its deltas once all are ticked. */
export async function claimedByTasks(pin: Pin, file: string, criteria: readonly Criterion[]): Promise<TaskClaim[]> {
  if (!HAS_TASKS_BESIDE.test(file)) return [];
  const change = OPENSPEC_DELTA.exec(file)?.[1];
  const tasksFile = path.posix.join(change ?? path.posix.dirname(file), "tasks.md");
  const text = await pin.read(tasksFile);
  if (text === undefined) return [];
  const tasks = readTasks(tasksFile, text);
  const { items } = readSpec(file, (await pin.read(file)) ?? "");
  const stories = new Map(items.map(({ line, story }) => [`${file}:${line}`, story]));
  return criteria.flatMap((criterion) => {
    const line = change ? tasks.allDoneAt : claimingLine(tasks, criterion, stories.get(criterion.location ?? ""));
    return line === undefined ? [] : [{ criterion: criterion.id, at: `${tasksFile}:${line}` }];
  });
}

function claimingLine({ finished, open }: Tasks, { shownIds = [] }: Criterion, story?: number): number | undefined {
  const own = shownIds.map((id) => id.toLowerCase());
  const requirements = own.flatMap((id) => /^\d+(?=\.)/.exec(id) ?? []);
  const names = [...own, ...requirements, ...(story === undefined ? [] : [`us${story}`])];
  if (names.some((name) => open.has(name))) return undefined;
  return names.map((name) => finished.get(name)).find((line) => line !== undefined);
}
