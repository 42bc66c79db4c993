import path from "node:path";
import { unique } from "../base/collections.ts";
import { sha256 } from "../base/digest.ts";
import { bestEffort, explain, isStorageError, messageOf } from "../base/errors.ts";
import { removeTempFiles } from "../base/files.ts";
import { Redactor } from "../base/redact.ts";
import { learnIgnoredFiles } from "../execution/checkout/secrets.ts";
import type { StrictEvent } from "../generated/event.ts";
import type { Receipt } from "../generated/receipt.ts";
import type { EvidenceBox } from "../ledger/evidence.ts";
import { DONE_GATE, receiptPath } from "../ledger/paths.ts";
import { isDamage, isVerdict, sealReceipt } from "../ledger/receipt.ts";
import type { Project } from "../repo/project.ts";
import { completionEvent, DONE_HOOKS, type RecordHooks } from "./announce.ts";
import type { GateEntry } from "./gate.ts";
import { clearPending, notePending, type Pending, readPending } from "./pending.ts";
import { compareRunViews, writeRunViews } from "./run-views.ts";

// The run protocol. The receipt goes first, so a crash never leaves a view or an event that points at nothing,
// and the note goes before the receipt, so a crash never leaves a receipt that nobody announces.

export type Draft = Omit<Receipt, "parents" | "evidence" | "replaced" | "digest">;

/** Whoever holds the lock. It needs every gate, because an interrupted run may belong to any of them. */
interface Writer {
  project: Project;
  gates: readonly GateEntry[];
  progress: (line: string) => void;
}

/** Writes a run's evidence and receipt, then its views, its publication and its event. The caller holds the lock. */
export async function record(
  writer: Writer & { evidence: EvidenceBox },
  gate: RecordHooks,
  run: Draft,
): Promise<Receipt> {
  const { project, evidence } = writer;
  const draft = evidence.dropOutput(run, partsNeedingOutput(run));
  await recover(writer);
  const history = project.ledger.history(draft.gate, draft.subject);
  history.refresh();
  const unsealed = { ...draft, parents: history.parents(), evidence: [], digest: "" };
  const views = compareRunViews(project, gate, unsealed);
  const replaced = views
    .filter(({ state }) => state === "foreign")
    .map(({ path: view, onDisk = "" }) => ({ path: view, evidence: evidence.add("file", view, onDisk).ref }));
  const receipt = sealReceipt({
    ...draft,
    parents: unsealed.parents,
    evidence: evidence.mentionedIn([draft, replaced], project.root),
    replaced: replaced.length > 0 ? replaced : undefined,
  });

  const file = receiptPath(receipt);
  const pending: Pending = {
    receipt: file,
    folders: unique([file, ...receipt.evidence, ...views.map((view) => view.path)].map(path.dirname)),
    overwrites: Object.fromEntries(views.map((view) => [view.path, sha256(view.onDisk ?? "")])),
  };
  commit(project, receipt, evidence, pending);
  await finish(writer, gate, receipt, pending);
  return receipt;
}

/** Output can hold secrets and differs from run to run, so it is stored only where it explains something. */
function partsNeedingOutput({ criteria, findings, outcome, details }: Draft): unknown[] {
  const others = criteria.filter(({ verdict, by }) => verdict !== "pass" || by !== "check");
  return [others, findings, outcome === "pass" ? {} : details];
}

/** Writes the note and then the receipt, which is the commit point. If that fails, the partial files are removed. */
function commit(project: Project, receipt: Receipt, evidence: EvidenceBox, pending: Pending): void {
  const { root, repository, ledger } = project;
  notePending(repository, pending);
  try {
    ledger.add(receipt, evidence);
  } catch (error) {
    if (ledger.has(pending.receipt)) throw error;
    // The first error is the one to report. If these fail too, the note stays and the next writer clears it.
    bestEffort(() => {
      for (const folder of pending.folders) removeTempFiles(path.join(root, folder));
      clearPending(repository);
    });
    throw error;
  }
}

/** Finishes an interrupted run that has a receipt, and removes the partial files of a run that has none. */
export async function recover(writer: Writer): Promise<void> {
  const { project, progress } = writer;
  const { repository, root } = project;
  removeTempFiles(repository.stateDir);
  const pending = readPending(repository);
  if (pending === undefined) return;
  if (pending === "damaged") {
    progress(
      'Warning: the note of an interrupted run is damaged. Its receipt, if any, is kept; run "verdict rebuild".',
    );
    clearPending(repository);
    return;
  }
  for (const folder of pending.folders) removeTempFiles(path.join(root, folder));
  if (pending.event) {
    // The receipt need not be here: it may have been committed on a branch that the user has since left.
    progress(`Finishing the interrupted run of ${pending.event.payload.gate} ${pending.event.payload.subject}.`);
    project.events.appendOnce(pending.event);
  } else if (project.ledger.has(pending.receipt)) await resume(writer, pending);
  clearPending(repository);
}

/** Finishes a run that was interrupted after its receipt was written and before its event was made. */
async function resume(writer: Writer, pending: Pending): Promise<void> {
  const { project, gates, progress } = writer;
  const receipt = project.ledger.receipt(pending.receipt);
  if (isDamage(receipt)) {
    progress(`Warning: an interrupted run is not announced, as ${receipt.path} ${receipt.message}.`);
    return;
  }
  progress(`Finishing the interrupted run of ${receipt.gate} ${receipt.subject}.`);
  const gate = receipt.gate === DONE_GATE ? DONE_HOOKS : await gates.find(({ name }) => name === receipt.gate)?.load();
  if (gate) await finish(writer, gate, receipt, pending);
}

/** The steps after the commit point. The event is noted before it is appended, so that a crash cannot make a second one. */
async function finish(writer: Writer, gate: RecordHooks, receipt: Receipt, pending: Pending): Promise<void> {
  const { project, progress } = writer;
  project.ledger.history(receipt.gate, receipt.subject).refresh();
  try {
    const event = await writeAndPublish(writer, gate, receipt, pending);
    notePending(project.repository, { ...pending, event });
    project.events.append(event);
  } catch (error) {
    if (isStorageError(error)) progress(`The receipt is safe in ${pending.receipt}. The next run will announce it.`);
    throw error;
  }
  clearPending(project.repository);
}

/** A failure here is reported in the event and never blocks it. */
async function writeAndPublish(
  { project, progress }: Writer,
  gate: RecordHooks,
  receipt: Receipt,
  pending: Pending,
): Promise<StrictEvent> {
  const { written, errors } = writeRunViews(project, gate, receipt, pending.overwrites);
  const files = [...project.ledger.filesNeeded(receipt), ...written];
  let publication: Record<string, unknown> | undefined;
  try {
    if (isVerdict(receipt)) publication = await gate.publish?.({ project, receipt, files, progress });
  } catch (error) {
    errors.push(`Nothing was published: ${explain(error).message}`);
  }
  const redactor = new Redactor();
  if (errors.length > 0) await learnIgnoredFiles(redactor, project.root);
  const reported = errors.map((error) => redactor.text(error.replaceAll(`${project.root}/`, "")));
  for (const error of reported) progress(`Warning: ${error}`);
  try {
    return completionEvent(gate, receipt, publication, reported);
  } catch (error) {
    // A run that could never be announced would stay pending, and stop every later one.
    return completionEvent({}, receipt, publication, [
      ...reported,
      `The gate's own keys are missing: ${messageOf(error)}`,
    ]);
  }
}
