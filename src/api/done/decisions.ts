import { groupBy, memoize, unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import type { Receipt } from "../../generated/receipt.ts";
import { filesToRun } from "../../specs/bindings/find.ts";
import type { Change } from "../../verify/change/change.ts";
import { hasEditedTest } from "../../verify/change/criteria.ts";
import type { Subject } from "../../verify/change/subjects.ts";
import { isNewOrEdited } from "../../verify/change/tests.ts";
import { decideByChecks } from "../../verify/deciding/checks-only.ts";
import type { DecidedSubject, FactContext } from "../../verify/facts/context.ts";
import { performRun } from "../../verify/run.ts";
import { quietRequest } from "../../verify/targets.ts";

const indexPairs = memoize(({ criteria }: Change) => groupBy(criteria, ({ after }) => after?.subject));

/**
 * The test files with a new or edited test, or with one that is bound to a criterion that `isWanted`. `true` if any test
 * may turn out to be bound to one.
 */
export function listFilesToProve(
  { subjects, tests }: Change,
  isWanted: (id: string) => boolean = () => true,
): string[] | true {
  const edited = tests.filter(isNewOrEdited).map(({ after }) => after.path);
  const bound = subjects.map(({ now }) =>
    now ? filesToRun(now.found, now.found.criteria.map(({ id }) => id).filter(isWanted)) : [],
  );
  return bound.every((files) => files !== undefined) ? unique([...edited, ...bound.flat()]) : true;
}

/**
 * Decides a subject's criteria by their checks, with proof and no judge. A receipt in the work's own files is never
 * taken for a result. Empty when nothing is bound, claimed or attested there.
 */
export async function decideSubject(
  { session, change, claims, fresh, mustFail }: FactContext,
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

  const claimed = { has: (id: string) => claims.byCriterion.has(id), base };
  // A receipt is kept only where `verify` would record the same.
  // It refuses uncommitted work on a Feature, whose `mapBy` is then empty.
  const isVerifiable = target.gate.kind === "spec" && prepared.rules.mapBy?.length !== 0 && !project.settings.judge;
  const options = { judge: false, skipRepeat: true, base, fresh, claimed };
  const attempt =
    keepsReceipt && mayBeBound && isVerifiable
      ? await orRefusal(() => performRun(session, quietRequest(project), target, prepared, options))
      : undefined;
  if (attempt instanceof Refusal && attempt.code !== "NOTHING_DECIDES") throw attempt;
  const run = attempt instanceof Refusal ? undefined : attempt;
  if (run && (prepared.rules.mapBy?.includes("tests") ?? true))
    return [{ ...run.decided, subject, receipt: run.receipt }];

  // Where `map_by` leaves a criterion out of the receipt, its tests must hold all the same.
  const recorded = run?.decided.decisions.filter(({ verdict }) => verdict !== "unmapped") ?? [];
  const others = found.criteria.filter(({ id }) => !recorded.some((decision) => decision.id === id));
  const executor = await session.executorFor(prepared.snapshot);
  // The grade of an old test that the work leaves alone changes no answer, so an agent's stop does not wait for one.
  const pairs = indexPairs(change).get(subject) ?? [];
  const edited = new Set(pairs.filter(hasEditedTest).map(({ after }) => after?.criterion.id));
  const storedOnly = (id: string): boolean => mustFail || (!keepsReceipt && !claimed.has(id) && !edited.has(id));
  const prove = { base, fresh, storedOnly };
  const rest = await decideByChecks(session, executor, target, found, others, { claimed, prove });
  return [
    {
      subject,
      receipt: run?.receipt,
      decisions: [...recorded, ...rest.decisions],
      tests: new Map([...(run?.decided.tests ?? []), ...rest.tests]),
      gaps: new Map([...(run?.decided.gaps ?? []), ...rest.gaps]),
    },
  ];
}
