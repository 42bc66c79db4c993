import { unlessRefused } from "../base/errors.ts";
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
 * Reads a file as the work found it: at `base` or, if the work itself added it, in the first commit since.
 * A version that `parse` refuses or returns nothing for, such as a draft, is skipped.
 */
export async function readFirstVersion<T>(
  { snapshots }: Project,
  base: Snapshot,
  file: string,
  parse: (text: string) => T | undefined,
): Promise<T | undefined> {
  const range = ["HEAD", `^${base.commit}`];
  const later = await base.git.attempt(["--literal-pathspecs", "rev-list", "--reverse", ...range, "--", file]);
  for (const snapshot of [base, ...(later?.match(/\w+/g) ?? []).map((commit) => snapshots.commit(commit))]) {
    const text = await unlessRefused(() => snapshot.read(file));
    const parsed = text === undefined ? undefined : await unlessRefused(() => parse(text));
    if (parsed !== undefined) return parsed;
  }
  return undefined;
}
