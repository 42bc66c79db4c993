import { orRefusal, Refusal } from "../../base/errors.ts";
import type { Receipt } from "../../generated/receipt.ts";
import type { Subject } from "../../verify/change/subjects.ts";
import { decideByChecks } from "../../verify/deciding/checks-only.ts";
import type { DecidedSubject, FactContext } from "../../verify/facts/context.ts";
import { performRun } from "../../verify/run.ts";
import { quietRequest } from "../../verify/targets.ts";

/**
 * Decides a subject's criteria by their checks, with proof and no judge. A receipt in the work's own files is never
 * taken for a result. Empty when nothing is bound, claimed or attested there.
 */
export async function decideSubject(
  { session, change, claims, fresh }: Pick<FactContext, "session" | "change" | "claims" | "fresh">,
  subject: Subject,
  keepsReceipt: boolean,
): Promise<(DecidedSubject & { receipt?: Receipt })[]> {
  const { project, base } = change;
  const { target, now } = subject;
  if (!now) return [];
  const { prepared, found } = now;
  const mayBeBound =
    found.bindings.length > 0 ||
    found.needs.everything !== undefined ||
    [...found.needs.files.values()].some((files) => files.length > 0);
  const isRecorded = project.ledger.history(target.name, target.subject).last() !== undefined;
  if (!mayBeBound && !isRecorded && !found.criteria.some(({ id }) => claims.byCriterion.has(id))) return [];

  // A receipt is kept only where `verify` would record the same.
  const mapsTests = prepared.rules.mapBy?.includes("tests") ?? true;
  if (keepsReceipt && mayBeBound && target.gate.kind === "spec" && mapsTests && project.settings.judge === undefined) {
    const options = { judge: false, skipRepeat: true, base, fresh };
    const run = await orRefusal(() => performRun(session, quietRequest(project), target, prepared, options));
    if (!(run instanceof Refusal)) return [{ ...run.decided, subject, receipt: run.receipt }];
    if (run.code !== "NOTHING_DECIDES") throw run;
  }
  const checkRunner = await session.checkRunnerFor(prepared.pin);
  return [{ ...(await decideByChecks(session, checkRunner, target, found, found.criteria, { base, fresh })), subject }];
}
