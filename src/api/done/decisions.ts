import { orRefusal, Refusal } from "../../base/errors.ts";
import type { Decision, Receipt } from "../../generated/receipt.ts";
import type { FoundBindings } from "../../specs/bindings/find.ts";
import { formerHistories } from "../../verify/bindings.ts";
import type { CheckRunner } from "../../verify/deciding/check-runner.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import { decide } from "../../verify/deciding/decide.ts";
import { performRun } from "../../verify/run.ts";
import type { Session } from "../../verify/session.ts";
import { quietRequest, type Target } from "../../verify/targets.ts";
import type { Claims } from "./claims.ts";
import type { Subject } from "./subjects.ts";
import type { Work } from "./work.ts";

/** What one call of `done` asks. */
export interface Inquiry {
  session: Session;
  work: Work;
  claims: Claims;
  fresh: boolean;
}

export interface DecidedSubject {
  subject: Subject;
  found: FoundBindings<Criterion>;
  decisions: Decision[];
  receipt?: Receipt;
}

/**
 * Decides a subject's criteria by their checks, with proof and no judge. A receipt in the work's own files is never
 * taken for a result. Empty when nothing is bound, claimed or attested there.
 */
export async function decideSubject(
  { session, work, claims, fresh }: Inquiry,
  subject: Subject,
): Promise<DecidedSubject[]> {
  const { project, base } = work;
  const { target, now } = subject;
  if (!now) return [];
  const { prepared, found } = now;
  const mayBeBound =
    found.bindings.length > 0 ||
    found.needs.everything !== undefined ||
    [...found.needs.files.values()].some((files) => files.length > 0);
  const isRecorded = project.ledger.history(target.name, target.subject).last() !== undefined;
  if (!mayBeBound && !isRecorded && !found.criteria.some(({ id }) => claims.has(id))) return [];

  if (mayBeBound && keepsReceipt(work, subject)) {
    const options = { judge: false, prove: true, skipRepeat: true, base, fresh };
    const receipt = await orRefusal(() => performRun(session, quietRequest(project), target, prepared, options));
    if (!(receipt instanceof Refusal)) return [{ subject, found, decisions: receipt.criteria, receipt }];
    if (receipt.code !== "NOTHING_DECIDES") throw receipt;
  }
  const checkRunner = await session.checkRunnerFor(prepared.pin);
  const decisions = await decideByChecks(session, checkRunner, target, found, found.criteria, { base, fresh });
  return [{ subject, found, decisions }];
}

/** Only where `verify` would record the same. A judge's passes, a workflow's rounds and a commit's report stay as they are. */
function keepsReceipt({ project }: Work, { target, now }: Subject): boolean {
  const mapsTests = now?.prepared.rules.mapBy?.includes("tests") ?? true;
  return target.gate.kind === "spec" && mapsTests && project.settings.judge === undefined;
}

/** The shared rules with no judge and no receipt. Without `prove`, nothing is graded. */
export async function decideByChecks(
  { project, signal, progress }: Session,
  checkRunner: CheckRunner,
  target: Target,
  found: FoundBindings<Criterion>,
  criteria: readonly Criterion[],
  prove?: { base: Work["base"]; fresh: boolean },
): Promise<Decision[]> {
  const { decisions } = await decide(
    {
      checkRunner,
      found,
      prove,
      signal,
      progress,
      pin: checkRunner.pin,
      settings: { ...project.settings, judge: undefined },
      history: project.ledger.history(target.name, target.subject),
      formerHistories: formerHistories(project, target, found.criteria),
      rules: { whenUnbound: "error" },
      scope: "bound",
      judge: undefined,
      hasJudge: false,
      fresh: true,
    },
    criteria,
  );
  return decisions;
}
