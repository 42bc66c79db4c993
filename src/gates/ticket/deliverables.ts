import fs from "node:fs";
import path from "node:path";
import { flatMapInTurn } from "../../base/collections.ts";
import { globMatcher } from "../../base/glob.ts";
import { listSome } from "../../base/text.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import type { Run } from "../../verify/gate.ts";
import { isBlankFile } from "../files.ts";
import { failedCheck } from "./stages/status.ts";
import { ticketPath } from "./vault/ticket.ts";
import type { Work } from "./work.ts";

/** Whether the ticket's `produced_files` exist, and whether anyone has worked on it. Neither needs a judge. */
export async function checkDeliverables(
  run: Run,
  snapshot: Snapshot,
  work: Work,
  producedFiles: readonly string[],
): Promise<Finding[]> {
  const produced = producedFiles.filter((entry) => !/\((?:deleted|removed)\)$/i.test(entry)).map(readPath);
  const filled = producedFiles.filter((entry) => !/\((?:deleted|removed|empty)\)$/i.test(entry)).map(readPath);
  const expected = producedFiles.length > 0 ? filled.map((entry) => [entry]) : [work.files];
  const missing = [...(await missingFiles(run.project, snapshot, produced)), ...(await emptyFiles(snapshot, expected))];
  if (missing.length > 0 || work.chosenBy === "range" || work.chosenBy === "mentions") return missing;

  const isProduced = (file: string): boolean => produced.some((entry) => matches(entry, file));
  if (work.chosenBy === "branch" && (produced.length === 0 || work.files.some(isProduced))) return [];
  const changed = await changedSinceFiled(snapshot, run.subject);
  // Where something has changed that may be the work, the spec review tells by reading it.
  if (changed?.some(isProduced) || (run.judge && changed?.length !== 0)) return [];
  const unchanged = produced.length > 0 ? `, and none since it was filed changes ${listSome(produced)}` : "";
  const summary = `Nothing shows that the ticket was worked on: no commit names ${run.subject}${unchanged}.`;
  const fix = "Commit the work with the ticket's id in the message, or name its commits with --range.";
  return [{ ...failedCheck("work", summary), route: "ask-operator", fix }];
}

async function missingFiles(project: Project, snapshot: Snapshot, produced: readonly string[]): Promise<Finding[]> {
  const files = [...(await snapshot.files()).keys()];
  const absent = produced.filter((entry) => !files.some((file) => matches(entry, file)));
  const uncommitted = absent.length > 0 ? (await project.repository.dirtyPaths()).filter(project.isSource) : [];
  return absent.flatMap((entry) => {
    const isUncommitted = uncommitted.some((file) => matches(entry, file));
    // What git ignores, such as build output, can only be on disk.
    if (!isUncommitted && fs.existsSync(path.join(project.root, entry))) return [];
    const summary = `${entry} is among the produced_files, but ${isUncommitted ? "is not committed" : "does not exist"}.`;
    return { ...failedCheck(`file ${entry}`, summary), fix: isUncommitted ? "Commit it." : "Create and commit it." };
  });
}

/** A finding for each group of entries whose files are all empty. */
async function emptyFiles(snapshot: Snapshot, groups: readonly string[][]): Promise<Finding[]> {
  const present = [...(await snapshot.files()).keys()];
  return flatMapInTurn(groups, async (entries) => {
    const files = present.filter((file) => entries.some((entry) => matches(entry, file)));
    for (const file of files) if (!(await isBlankFile(snapshot, file))) return [];
    const finding = failedCheck(`empty ${entries[0]}`, `The ticket's work is empty: ${listSome(files)}.`);
    return files.length > 0 ? [{ ...finding, fix: "Write and commit it." }] : [];
  });
}

/** The source that changed with or after the commit that added the ticket; undefined if git does not track it. */
async function changedSinceFiled(snapshot: Snapshot, id: string): Promise<string[] | undefined> {
  const added = await snapshot.git.text(["rev-list", "--reverse", snapshot.commit, "--", ticketPath(id)]);
  const [filed] = added.split("\n");
  if (!filed) return undefined;
  const changes = await snapshot.changesSince(await snapshot.git.resolveCommit(`${filed}^`));
  return changes.map((change) => change.path);
}

/** An entry without its backticks, line numbers and remark, as in "`./src/a.js:12-40` (new)". */
function readPath(entry: string): string {
  return entry
    .replace(/\s+(?:\(.*\)|[—–-]\s.*)$/, "")
    .replaceAll("`", "")
    .trim()
    .replaceAll("\\", "/")
    .replace(/^\.\/|:\d+(?:-\d+)?$|\/$/g, "");
}

function matches(entry: string, file: string): boolean {
  return file === entry || file.startsWith(`${entry}/`) || (entry.includes("*") && globMatcher([entry])(file));
}
