import path from "node:path";
import { Cache } from "../base/cache.ts";
import { sha256 } from "../base/digest.ts";
import type { Receipt } from "../generated/receipt.ts";
import { committedReceipts } from "../ledger/committed.ts";
import { isPermanent } from "../ledger/losses.ts";
import { PACK_FOLDER, subjectFolder } from "../ledger/paths.ts";
import { isVerdict, passesExceptOpen } from "../ledger/receipt.ts";
import type { Project } from "../repo/project.ts";
import type { Target } from "./targets.ts";

// A spec's work is measured from its last pass. If deleting that receipt moved the base back to before the tests were
// written, an edited test would look new. So a pass also counts when only git or the clone's notes remember it.

const MOST_NOTED = 20;

/** Remembers the commit of a pass, in case its receipt is deleted before it is committed. */
export function notePass(project: Project, receipt: Receipt): void {
  if (!isPassOfCommit(receipt)) return;
  const { gate, subject, revision } = receipt;
  const notes = openNotes(project);
  const earlier = notes.get<string[]>(noteName(gate, subject), subject) ?? [];
  if (!earlier.includes(revision))
    notes.set(noteName(gate, subject), subject, [...earlier, revision].slice(-MOST_NOTED));
}

/** The newest commit after `start`, up to `tip`, at which the subject passed. The ledger may no longer hold the receipt. */
export async function findLaterPass(
  project: Project,
  { name, subject }: Target,
  start: string,
  tip: string,
): Promise<string | undefined> {
  if (start === tip) return undefined;
  const { repository, ledger, snapshots } = project;
  const range = [tip, `^${start}`];
  const passed = new Set(openNotes(project).get<string[]>(noteName(name, subject), subject));
  const folders = [subjectFolder(name, subject), PACK_FOLDER].map((folder) => `:(top,literal)${folder}`);
  const flags = ["--format=%x00%H", "--name-only", "--no-renames", "--full-history", "--diff-filter=A"];
  for (const record of await repository.git.records(["log", ...flags, ...range, "--", ...folders])) {
    const [commit = "", ...added] = record.split("\n");
    if (added.every((file) => !isPermanent(file) || ledger.has(file))) continue;
    for (const receipt of await committedReceipts(snapshots.commit(commit), name, subject))
      if (isPassOfCommit(receipt)) passed.add(receipt.revision);
  }
  passed.delete(start);
  if (passed.size === 0) return undefined;
  const commits = await repository.git.text(["rev-list", "--topo-order", "--ancestry-path", ...range]);
  return commits.split("\n").find((commit) => passed.has(commit));
}

function isPassOfCommit(receipt: Receipt): boolean {
  return isVerdict(receipt) && passesExceptOpen(receipt) && !receipt.snapshot;
}

/** They lie outside the project's cache, which `verdict clean` removes. */
function openNotes({ repository }: Project): Cache {
  return new Cache(path.join(repository.stateDir, "passes"), true);
}

function noteName(gate: string, subject: string): string {
  return sha256(subjectFolder(gate, subject)).slice(0, 32);
}
