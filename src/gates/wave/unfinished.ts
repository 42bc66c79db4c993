import { Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { listSome } from "../../base/text.ts";
import { LEDGER_FOLDER } from "../../ledger/paths.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Project } from "../../repo/project.ts";
import { inOtherCase, verdictsOf } from "./files.ts";
import type { Report } from "./read/executor.ts";
import { fieldValue } from "./read/fields.ts";
import { covers } from "./read/outputs.ts";
import type { Wave } from "./read/plan.ts";
import type { Task } from "./read/task.ts";
import { waveOfEvent } from "./triggers.ts";

const UNFINISHED = /^(?:in[ _-]?progress|running|started|pending|incomplete|not[ _-]?started|todo|wip)\b/i;

interface Signs {
  task: Task;
  wave: Wave;
  report: Report | undefined;
  pin: Pin;
  base: string | undefined;
  /** `wave.completed` is about to be emitted. */
  isAnnouncing: boolean;
}

/** Some executors write their receipt only after a pass, so the lack of one does not by itself refuse a wave. */
export async function assertFinished(
  project: Project,
  { task, wave, report, pin, base, isAnnouncing }: Signs,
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
  const cause = UNFINISHED.test(status) ? `${wave.location} says ${status}` : await nothingMade(wave, pin, base);
  if (cause && !isAnnouncing && verdictsOf(project, task, wave.number).length === 0 && !wasAnnounced(project, wave))
    refuse(cause);
}

/** Passing over it would leave whatever it declares unchecked. */
function brokenReceipt({ root }: Project, { layout }: Task, { number }: Wave): string | undefined {
  return [layout.receipts, LEDGER_FOLDER]
    .map((folder) => `${folder}/wave-${number}-receipt.json`)
    .find((file) => {
      const text = readText(root, file);
      try {
        JSON.parse(text ?? "{}");
        return false;
      } catch {
        return true;
      }
    });
}

async function nothingMade({ outputs }: Wave, pin: Pin, base: string | undefined): Promise<string | undefined> {
  const files = await pin.files();
  const created = outputs.filter(({ action }) => action === "create").map(({ path }) => path);
  if (created.length === 0 || created.some((file) => inOtherCase(files, file))) return undefined;
  const changes = await pin.changesSince(base);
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
