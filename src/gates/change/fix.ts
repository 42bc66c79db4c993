import { messageOf } from "../../base/errors.ts";
import { listSome, oneLine, truncate } from "../../base/text.ts";
import type { ChangeDetails, ChangeFix } from "../../generated/change.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import type { Publishing, Run } from "../../verify/gate.ts";
import { dirtySource, isHeadSwept, onPaths } from "./branch.ts";
import { type ChangeReceipt, type ChangeResult, conclude } from "./ladder.ts";
import { fixBrief } from "./prompts.ts";
import { type PreparedChange, round } from "./round.ts";

const SUCCESS = /^\W{0,8}(?:status\W{1,8})?(?:done|success|fixed)\b/im;
const UNFINISHED = /\bstatus\W{1,8}(?:blocked|failed|needs)|\?$/i;

/** One fixer, one brief, one round. The rerun is the only gate on the fix, and whatever stays open is not retried. */
export async function fixOnce(
  run: Run<ChangeDetails>,
  prepared: PreparedChange,
  first: ChangeResult,
): Promise<ChangeResult> {
  const fixable = first.findings.filter(({ fix }) => fix !== undefined);
  if (fixable.length === 0 || !run.judge) {
    run.progress("No finding is auto-fixable, so no fixer was sent.");
    return first;
  }
  const allowed = listEditableFiles(prepared, first);

  run.progress("Sending one fixer");
  const answer = await run.judge.fix(fixBrief(fixable, allowed));
  const workspace = await run.executor.workspace();
  const files = await workspace.changes();
  const noted = (
    result: ChangeResult,
    fix: Omit<ChangeFix, "findings" | "files">,
    ...more: Finding[]
  ): ChangeResult => {
    const transcripts = [...(result.details.transcripts ?? []), ...answer.evidence.map(({ ref }) => ref)];
    const details = { ...result.details, transcripts, fix: { ...fix, findings: fixable.map(describe), files } };
    return conclude({ ...result, findings: [...result.findings, ...more], details });
  };

  const outside = files.filter((file) => !allowed.includes(file));
  if (outside.length > 0) {
    const reason = `the fixer reached outside the diff's files: ${listSome(outside, 10)}`;
    const summary = `The fix was not applied, as ${reason}`;
    return noted(first, { status: "outside", reason }, { severity: "blocker", kind: "fix", route: "exec", summary });
  }
  if (answer.status !== "answered") return noted(first, { status: "unfinished", reason: answer.reason });
  if (!SUCCESS.test(answer.value) || UNFINISHED.test(answer.value)) {
    const reason = `the fixer did not report success: "${truncate(oneLine(answer.value), 400)}"`;
    return noted(first, { status: "unfinished", reason });
  }
  const fixed = await run.project.snapshots.overlay(prepared.snapshot, workspace.folder, files);
  if (!fixed.isUncommitted) return noted(first, { status: "unfinished", reason: "the fixer changed nothing" });

  const patch = run.evidence.addBinary("fix", await readPatch(fixed), "patch").ref;
  run.progress("Verifying again, with the fix");
  const second = await round(await run.at(fixed), prepared);
  const commit = run.options.commit === false ? false : undefined;
  return noted(second, { status: second.outcome === "pass" ? "accepted" : "withheld", patch, commit });
}

/** The spec, the plan and the settings grade the change, so they are not the fixer's to edit. */
function listEditableFiles({ snapshot, spec, plan }: PreparedChange, { details }: ChangeResult): string[] {
  const changed = details.files.map(({ path }) => path);
  return changed.filter((file) => snapshot.isSource(file) && file !== spec.path && file !== plan.path);
}

function readPatch({ git, revision, commit }: Snapshot): Promise<Buffer> {
  return git.bytes(["diff-tree", "-r", "-p", "--binary", "--no-renames", revision, commit]);
}

function describe({ location, summary }: Finding): string {
  return location ? `${location}: ${summary}` : summary;
}

/** Commits an accepted fix, if the user's branch and tree are as they were. Otherwise it stays a patch. */
export async function deliverFix({
  project,
  receipt,
  progress,
}: Publishing<ChangeDetails>): Promise<Record<string, unknown> | undefined> {
  const { fix } = receipt.details;
  if (fix?.status !== "accepted" || !fix.patch || receipt.attestation || receipt.review) return undefined;
  if (fix.commit === false) {
    progress(`Nothing was committed. The verdict holds once you commit this: git apply ${fix.patch}`);
    return undefined;
  }
  try {
    const commit = await commitFix(project, receipt, fix.patch, fix.files);
    progress(`Committed the fix as ${commit.slice(0, 12)}, which holds the source that was swept.`);
    return { resolved_actions: ["commit"], executed_actions: ["commit"], commit_sha: commit };
  } catch (error) {
    const reason = oneLine(messageOf(error)).replaceAll(project.root, ".");
    progress(
      `The fix was not committed: ${reason}\nThe verdict holds only for source that has it: git apply ${fix.patch}`,
    );
    return { resolved_actions: ["commit"], skipped_actions: [{ action: "commit", reason }] };
  }
}

/** A crash repeats this, so it may find the patch applied, or committed. */
async function commitFix(project: Project, receipt: ChangeReceipt, patch: string, files: string[]): Promise<string> {
  const { repository, snapshots } = project;
  const { git } = repository;
  const { swept, branch, plan, title } = receipt.details;
  const head = (await repository.head()) ?? "";
  if (await isHeadSwept(project, receipt)) return head;
  if (head !== swept || ((await repository.branch()) ?? null) !== branch || repository.operationUnderWay()) {
    throw new Error("the branch moved during the run.");
  }
  const input = project.ledger.evidence(patch);
  const apply = (...flags: string[]): Promise<string> =>
    git.text(["apply", "--index", "--whitespace=nowarn", ...flags], { input, detached: true });

  const dirty = await dirtySource(project, [receipt.subject, plan]);
  if (dirty.length === 0) {
    await git.run(["update-index", "-q", "--refresh"], { detached: true });
    await apply();
  } else {
    const found = await snapshots.overlay(snapshots.commit(head), project.root, dirty);
    if ((await found.sourceDigest()) !== receipt.inputs.source)
      throw new Error("the working tree changed during the run.");
  }
  const body = receipt.details.fix?.findings.map((finding) => `- ${oneLine(finding)}`).join("\n");
  try {
    // Whatever else is staged stays staged.
    await onPaths(git, ["commit", "--only", "-m", `Apply review fixes to ${oneLine(title)}\n\n${body}\n`], files);
  } catch (error) {
    await apply("--reverse");
    throw error;
  }
  return (await repository.head()) ?? "";
}
