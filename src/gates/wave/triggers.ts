import { orRefusal, Refusal } from "../../base/errors.ts";
import type { LoggedEvent } from "../../ledger/event-lines.ts";
import type { Project } from "../../repo/project.ts";
import { readReports } from "./read/executor.ts";
import { receiptFolders } from "./read/layout.ts";
import { readTask } from "./read/task.ts";

/** "2" for `2`, `02` or `wave-2`. */
export function waveOfWord(word: string): string | undefined {
  return /^(?:wave[ -]?)?0*([1-9]\d{0,5})$/i.exec(word.trim())?.[1];
}

export function waveOfEvent({ payload }: LoggedEvent): string | undefined {
  const named = payload.wave ?? payload.wave_number;
  return typeof named === "string" || typeof named === "number" ? waveOfWord(String(named)) : undefined;
}

export async function triggered(project: Project, event: LoggedEvent): Promise<{ subjects: string[] }> {
  const wave = waveOfEvent(event);
  if (!wave)
    throw new Refusal("NO_SUBJECT", "This wave.completed event names no wave. Set payload.wave to its number.");
  const named = event.payload.session_id;
  const current = typeof named === "string" ? readTask(project).session : undefined;
  if (current === undefined || current === named) return { subjects: [wave] };
  throw new Refusal(
    "OTHER_TASK",
    `This wave.completed event is for the task ${named}, but the plan is for ${current}.`,
  );
}

/** The current task's wave receipts. If the task cannot be read, all count, so that the log says why they were refused. */
export async function landed(project: Project): Promise<{ id: string; subject: string }[]> {
  const task = await orRefusal(() => readTask(project));
  const reports = task instanceof Refusal ? readReports(project.root, receiptFolders(project)) : task.reports;
  return reports
    .filter(({ kind }) => kind === "wave")
    .toSorted((a, b) => a.wave - b.wave)
    .map(({ id, wave }) => ({ id, subject: String(wave) }));
}
