import { orRefusal } from "../base/errors.ts";
import type { Finding } from "../generated/receipt.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import type { Review } from "../verify/findings.ts";
export const SETTLE = 'A person accepts it with "verdict attest review --all". Otherwise, undo it.';

/** A moved goal as a finding, in one gate's terms. */
export function toFindings(items: readonly Review[], terms: Pick<Finding, "severity" | "route">): Finding[] {
  return items.map(({ at, why }) => ({
    ...terms,
    kind: "moved-goal",
    summary: `The work moved its own goal. ${why}`,
    location: at,
    detail: SETTLE,
  }));
}

/**
 * A file as the work found it: at `base` or, if the work itself added it, in the first commit since. Versions that
 * `counts` refuses, such as drafts, are passed over.
 */
export async function readFirstVersion(
  { snapshots }: Project,
  base: Snapshot,
  file: string,
  counts: (text: string) => boolean = () => true,
): Promise<string | undefined> {
  const later = await base.git.attempt([
    "--literal-pathspecs",
    "rev-list",
    "--reverse",
    "HEAD",
    `^${base.commit}`,
    "--",
    file,
  ]);
  for (const snapshot of [base, ...(later?.match(/\w+/g) ?? []).map((commit) => snapshots.commit(commit))]) {
    const text = await orRefusal(() => snapshot.read(file));
    if (typeof text === "string" && (await orRefusal(() => counts(text))) === true) return text;
  }
  return undefined;
}
