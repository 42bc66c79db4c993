import fs from "node:fs";
import path from "node:path";
import { attempt } from "../../base/errors.ts";
import { listFolder } from "../../base/files.ts";
import { GATES } from "../../gates/list.ts";
import { ACCEPTANCE_SUBJECT } from "../../ledger/acceptances.ts";
import { DONE_GATE, isRunRecord, LEDGER_FOLDER, SIGNATURE_FOLDER, subjectFolder } from "../../ledger/paths.ts";
import type { Project } from "../../repo/project.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import type { GateEntry } from "../../verify/gate.ts";

// How the daemon learns that something may have changed. Both ways are only hints to catch up from disk.
// A path that cannot be read gives no hint here; the pass that reads it reports why.

/** The size and time of everything that can start a run, bar the ledger. It costs a few dozen `stat` calls. */
export function diskSignature(project: Project): string {
  const triggerFiles = gateFolders(project).flatMap((folder) => attempt(() => filesIn(folder)) ?? []);
  const acceptances = [SIGNATURE_FOLDER, subjectFolder(DONE_GATE, ACCEPTANCE_SUBJECT)].map((folder) =>
    path.join(project.root, folder),
  );
  return [...[...watchedFiles(project), ...triggerFiles, ...acceptances].map(stamp), headSignature(project)].join();
}

/** Changes when HEAD moves, and when a merge or a rebase begins or ends. */
export function headSignature(project: Project): string {
  const { repository } = project;
  const files = [path.join(repository.gitDir, "HEAD"), ...branchFiles(project)];
  return [...files.map(stamp), repository.operationUnderWay()].join();
}

function stamp(file: string): string | undefined {
  const stats = attempt(() => fs.statSync(file, { throwIfNoEntry: false }));
  return stats && `${file} ${stats.size} ${stats.ctimeMs}`;
}

/** False when a gate's folders are known to hold no file. One that cannot be listed is left to the gate to report. */
export function mayHoldTriggers(project: Project, entry: GateEntry): boolean {
  return foldersOf(project, entry).some((folder) => attempt(() => filesIn(folder).length > 0) ?? true);
}

/** Calls `hint` on file notifications, which make the daemon prompt. The poll behind them makes it reliable. */
export async function watchFiles(
  project: Project,
  hint: () => void,
  warn: (line: string) => void,
): Promise<() => Promise<void>> {
  const { watch } = await import("chokidar");
  const { root } = project;
  const watcher = watch([...watchedFiles(project), path.join(root, LEDGER_FOLDER), ...gateFolders(project)], {
    ignoreInitial: true,
    followSymlinks: false,
    // Tracking each receipt would cost memory without end. Their folders still report them as raw events.
    ignored: (file) => isRunRecord(path.relative(root, file)),
  });
  watcher.on("all", hint).on("raw", hint);
  watcher.on("error", (error) => warn(`File notifications failed (${String(error)}); polling goes on.`));
  await new Promise<void>((resolve) => watcher.once("ready", resolve).once("error", () => resolve()));
  return () => watcher.close();
}

function watchedFiles({ root, events, repository: { gitDir } }: Project): string[] {
  return [
    path.join(root, events.name),
    path.join(root, SETTINGS_FILE),
    path.join(gitDir, "HEAD"),
    path.join(gitDir, "logs/HEAD"),
  ];
}

/** A commit does not touch `HEAD`, and the reflog may be off. */
function branchFiles({ repository: { gitDir, commonDir } }: Project): string[] {
  const ref = attempt(() => /^ref: (.+)/.exec(fs.readFileSync(path.join(gitDir, "HEAD"), "utf8"))?.[1]);
  return [ref ?? "HEAD", "packed-refs", "reftable/tables.list"].map((name) => path.join(commonDir, name));
}

function gateFolders(project: Project): string[] {
  return GATES.flatMap((entry) => foldersOf(project, entry));
}

function filesIn(folder: string): string[] {
  return listFolder(folder)
    .filter((entry) => entry.isFile())
    .map(({ name }) => path.join(folder, name));
}

function foldersOf(project: Project, entry: GateEntry): string[] {
  return (attempt(() => entry.folders?.(project)) ?? []).map((folder) => path.join(project.root, folder));
}
