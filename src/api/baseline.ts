import type { Decision, Receipt } from "../generated/receipt.ts";
import { committedReceipts } from "../ledger/committed.ts";
import { latestOf } from "../ledger/lineage.ts";
import { isVerdict } from "../ledger/receipt.ts";
import { findBase } from "../repo/base.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import type { Target } from "../verify/targets.ts";

/** Where this branch left `ref`, for `--since`. */
export async function baselineOf(project: Project, ref: string): Promise<Snapshot> {
  return project.snapshots.commit((await findBase(project, ref)).mergeBase);
}

/** The ids of the criteria that passed at a commit: by the receipts that it holds, or by any run on its source. */
export async function passedAt({ ledger }: Project, snapshot: Snapshot, target: Target): Promise<string[]> {
  const committed = await committedReceipts(snapshot, target.name, target.subject);
  const verdicts = committed.filter(isVerdict);
  const source = await snapshot.sourceDigest();
  const onSource = [verdicts, ledger.history(target.name, target.subject).verdicts()].map((receipts) =>
    receipts.filter(
      (receipt) => receipt.inputs.source === source || (receipt.snapshot ?? receipt.revision) === snapshot.commit,
    ),
  );
  // An outage says nothing about a criterion, and nor does a run with no judge on source that one has passed.
  const decisions = [
    ...latestOf(committed, isVerdict).flatMap(({ criteria }) => criteria),
    ...lastDecisions(verdicts, ["unavailable"]),
    ...onSource.flatMap((receipts) => lastDecisions(receipts, ["unavailable", "unbound"])),
  ];
  return decisions.filter(({ verdict }) => verdict === "pass").map(({ id }) => id);
}

function lastDecisions(receipts: readonly Receipt[], silent: readonly Decision["cause"][]): Decision[] {
  const decisions = receipts.flatMap(({ criteria }) => criteria).filter(({ cause }) => !silent.includes(cause));
  return [...new Map(decisions.map((decision) => [decision.id, decision])).values()];
}

/** A subject's newest verdict as a commit holds it. */
export async function verdictAt(snapshot: Snapshot, target: Omit<Target, "gate">): Promise<Receipt | undefined> {
  const found = (await committedReceipts(snapshot, target.name, target.subject)).findLast(isVerdict);
  if (!found) return undefined;
  const { name: _, ...receipt } = found;
  return receipt;
}
