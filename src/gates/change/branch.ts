import { digestOf } from "../../base/digest.ts";
import { Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { listSome } from "../../base/text.ts";
import type { ChangeBase, ChangeFile } from "../../generated/change.ts";
import type { Receipt } from "../../generated/receipt.ts";
import { findBaseBranch, findNamedBase } from "../../repo/git/base.ts";
import type { Git } from "../../repo/git/git.ts";
import { countChangedLines } from "../../repo/git/range.ts";
import type { Repository } from "../../repo/git/repository.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import { isSpecOrPlan } from "./documents.ts";

/** Uncommitted source. Receipts are no source, and specs and plans that git does not track are let be. */
export async function dirtySource(project: Project, documents: readonly string[]): Promise<string[]> {
  const [dirty, head] = await Promise.all([project.repository.dirtyPaths(), project.snapshots.head()]);
  const tracked = await head.files();
  const isLooseDocument = (file: string): boolean =>
    !tracked.has(file) && (documents.includes(file) || isSpecOrPlan(file));
  return dirty.filter((file) => project.isSource(file) && !isLooseDocument(file));
}

export async function assertCleanTree(project: Project, documents: readonly string[]): Promise<void> {
  const operation = project.repository.operationUnderWay();
  if (operation) throw new Refusal("DIRTY_TREE", `A ${operation} is under way. Finish or abort it, then try again.`);
  const dirty = await dirtySource(project, documents);
  if (dirty.length === 0) return;
  throw new Refusal("DIRTY_TREE", `The working tree is not clean: ${listSome(dirty, 10)}. Commit or stash that first.`);
}

/** Whether HEAD, read afresh, has the source that a receipt is about. */
export async function isHeadSwept(
  { repository, snapshots }: Project,
  { inputs }: Pick<Receipt, "inputs">,
): Promise<boolean> {
  const head = await repository.head();
  return head !== undefined && (await snapshots.commit(head).sourceDigest()) === inputs.source;
}

export async function baseOf(
  repository: Repository,
  snapshot: Snapshot,
  named: string | undefined,
): Promise<ChangeBase> {
  const found = await (named === undefined
    ? findBaseBranch(repository)
    : findNamedBase(repository, named, snapshot.revision));
  if (found) return { name: found.name, merge_base: found.mergeBase };
  if (named !== undefined)
    throw new Refusal("NO_BASE", `${named} is no branch that shares history with HEAD. Give another with --base.`);
  const hint = "Switch to the branch that holds the change, or give --base <branch>.";
  throw new Refusal("NO_BASE", `${(await repository.branch()) ?? "HEAD"} was cut from no other branch. ${hint}`);
}

/** Runs git on exactly these paths, however many there are and whatever their names hold. */
export function onPaths(git: Git, args: readonly string[], files: readonly string[]): Promise<string> {
  const input = files.map((file) => `:(literal)${file}\0`).join("");
  return git.text([...args, "--pathspec-from-file=-", "--pathspec-file-nul"], { input, detached: true });
}

// The settings say what is run and what is source, so a branch that edits them edits its own gate.

interface Diffed {
  /** Source by the base's settings or by today's, and the settings file itself. */
  files: ChangeFile[];
  hasUncommittedSettings: boolean;
}

/** The files that differ from the merge base, with their counts of lines. */
export async function diffFromBase(project: Project, snapshot: Snapshot, { merge_base }: ChangeBase): Promise<Diffed> {
  const { snapshots, root } = project;
  const hasUncommittedSettings = readText(root, SETTINGS_FILE) !== (await snapshot.read(SETTINGS_FILE));
  const tip = hasUncommittedSettings ? await snapshots.overlay(snapshot, root, [SETTINGS_FILE]) : snapshot;
  const changed = await countChangedLines(tip, merge_base);
  const wasSource = await project.sourceFilterAt(snapshots.commit(merge_base));
  const files = changed.filter(({ path }) => path === SETTINGS_FILE || snapshot.isSource(path) || wasSource(path));
  return { files, hasUncommittedSettings };
}

/** Covers what the digest of the source cannot: the settings file, and the files of the diff that it hides. */
export async function digestNonSource(
  { root }: Project,
  snapshot: Snapshot,
  files: readonly ChangeFile[],
): Promise<string> {
  const hidden = files.filter(({ path }) => path !== SETTINGS_FILE && !snapshot.isSource(path));
  const listing = hidden.length > 0 ? await snapshot.files() : undefined;
  return digestOf({
    inUse: readText(root, SETTINGS_FILE),
    committed: await snapshot.read(SETTINGS_FILE),
    hidden: hidden.map(({ path }) => [path, listing?.get(path)?.id ?? null]),
  });
}
