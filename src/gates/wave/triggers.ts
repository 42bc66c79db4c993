import { Refusal, unlessRefused } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { listSome } from "../../base/text.ts";
import type { LoggedEvent } from "../../ledger/event-lines.ts";
import { LEDGER_FOLDER } from "../../ledger/paths.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { inOtherCase, verdictsOf } from "./files.ts";
import { type Report, readReports } from "./read/executor.ts";
import { fieldValue } from "./read/fields.ts";
import { receiptFolders } from "./read/layout.ts";
import { covers } from "./read/outputs.ts";
import type { Wave } from "./read/plan.ts";
import { readTask, type Task } from "./read/task.ts";

/** "2" for `2`, `02` or `wave-2`. */
export function waveOfWord(word: string): string | undefined {
  return /^(?:wave[ -]?)?0*([1-9]\d{0,5})$/i.exec(word.trim())?.[1];
}

function waveOfEvent({ payload }: LoggedEvent): string | undefined {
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
  const task = await unlessRefused(() => readTask(project));
  const reports = task?.reports ?? readReports(project.root, receiptFolders(project));
  return reports
    .filter(({ kind }) => kind === "wave")
    .toSorted((a, b) => a.wave - b.wave)
    .map(({ id, wave }) => ({ id, subject: String(wave) }));
}

const UNFINISHED = /^(?:in[ _-]?progress|running|started|pending|incomplete|not[ _-]?started|todo|wip)\b/i;

interface Signs {
  task: Task;
  wave: Wave;
  report: Report | undefined;
  snapshot: Snapshot;
  base: string | undefined;
  /** `wave.completed` is about to be emitted. */
  isAnnouncing: boolean;
}

/** Some executors write their receipt only after a pass, so the lack of one does not by itself refuse a wave. */
export async function assertFinished(
  project: Project,
  { task, wave, report, snapshot, base, isAnnouncing }: Signs,
): Promise<void> {
  const refuse = (cause: string): never => {
    throw new Refusal(
      "UNFINISHED",
      `Wave ${wave.number} is not finished: ${cause}. Verify it once the executor is done.`,
    );
  };
  if (report) return UNFINISHED.test(report.status) ? refuse(`${report.path} says ${report.status}`) : undefined;
  const broken = brokenReceipt(project, task, wave);
  if (broken) refuse(`${broken} is half-written, or is not JSON`);
  const status = fieldValue(wave.fields, "status") ?? "";
  const cause = UNFINISHED.test(status) ? `${wave.location} says ${status}` : await nothingMade(wave, snapshot, base);
  if (cause && !isAnnouncing && verdictsOf(project, task, wave.number).length === 0 && !wasAnnounced(project, wave))
    refuse(cause);
}

/** Passing over it would leave whatever it declares unchecked. */
function brokenReceipt({ root }: Project, { layout }: Task, { number }: Wave): string | undefined {
  return [layout.receipts, LEDGER_FOLDER]
    .map((folder) => `${folder}/wave-${number}-receipt.json`)
    .find((file) => parseJson(readText(root, file) ?? "{}") === undefined);
}

async function nothingMade(
  { outputs }: Wave,
  snapshot: Snapshot,
  base: string | undefined,
): Promise<string | undefined> {
  const files = await snapshot.files();
  const created = outputs.filter(({ action }) => action === "create").map(({ path }) => path);
  if (created.length === 0 || created.some((file) => inOtherCase(files, file))) return undefined;
  const changes = await snapshot.changesSince(base);
  if (base && changes.some((change) => outputs.some(({ path }) => covers(path, change.path)))) return undefined;
  return `it has no executor receipt, and nothing is at ${listSome(created)}`;
}

/** Whether the log holds a `wave.completed` for it that no verdict has followed. */
function wasAnnounced({ events }: Project, { number }: Wave): boolean {
  let announced = false;
  events.read(undefined, {
    needles: ['"wave.completed"', '"verify.completed"'],
    onEvent(event) {
      if (!/^(?:wave|verify)\.completed$/.test(event.name) || waveOfEvent(event) !== String(number)) return;
      announced = event.name === "wave.completed";
    },
  });
  return announced;
}
