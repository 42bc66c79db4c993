import { messageOf } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { ChangeDetails } from "../../generated/change.ts";
import type { Project } from "../../repo/project.ts";
import type { Publishing } from "../../verify/gate.ts";
import { dirtySource, isHeadSwept, onPaths } from "./branch.ts";
import type { ChangeReceipt } from "./ladder.ts";

/** Commits an accepted fix, if the user's branch and tree are as they were. Otherwise it stays a patch. */
export async function deliverFix({
  project,
  receipt,
  progress,
}: Publishing<ChangeDetails>): Promise<Record<string, unknown> | undefined> {
  const { fix } = receipt.details;
  if (fix?.status !== "accepted" || !fix.patch || receipt.attestation) return undefined;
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
  const { repository, pins } = project;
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
    const found = await pins.overlay(pins.commit(head), project.root, dirty);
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
