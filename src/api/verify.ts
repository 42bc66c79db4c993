import { orRefusal } from "../base/errors.ts";
import type { SuiteForecast } from "../execution/reuse/result-cache.ts";
import type { Skipped } from "../gates/select.ts";
import type { GateOptions, Receipt } from "../generated/receipt.ts";
import type { Project } from "../repo/project.ts";
import { filesToRun } from "../specs/bindings/find.ts";
import { configuredSuites, reportsTests } from "../toolchains/choose.ts";
import { formerHistories, subjectBindings } from "../verify/bindings.ts";
import { countJudgeCalls, type PlannedCriterion, planDecisions } from "../verify/deciding/plan.ts";
import type { Inspected, Request } from "../verify/gate.ts";
import { prepareRun } from "../verify/prepare.ts";
import { performRun } from "../verify/run.ts";
import { Session } from "../verify/session.ts";
import { inspectSubject } from "../verify/subject-state.ts";
import { type ChoiceOptions, type ChosenTarget, chooseTargets, forEachTarget, type Refused } from "./choose-targets.ts";
import { openProject, type ProjectInfo, progressOf } from "./open.ts";
import { ENGINE, withSession } from "./session.ts";

const MOST_ANNOUNCED = 5;

export interface VerifyOptions extends ChoiceOptions {
  /** Carry nothing forward, and reuse no test result. */
  fresh?: boolean;
  /** False runs checks only. */
  judge?: boolean;
  /** Run every suite whole, and not only the files that hold bound tests. */
  full?: boolean;
  /** The gate's own flags, by camel-case name. */
  options?: GateOptions;
  /** Asks a person, where a gate needs to. Without it the gate refuses. */
  ask?: (question: string) => Promise<string>;
  /** Called as each receipt is written. */
  onReceipt?: (receipt: Receipt, project: ProjectInfo) => void | Promise<void>;
}

export type { Refused };

export interface Verified {
  receipts: Receipt[];
  refusals: Refused[];
  /** What `all` passed over as not eligible. */
  skipped: Skipped[];
}

export interface Planned extends Omit<Verified, "receipts"> {
  plans: {
    gate: string;
    subject: string;
    criteria: PlannedCriterion[];
    unseen: string[];
    judge_calls: number;
    tests?: SuiteForecast[];
  }[];
  judge_calls: number;
}

/** Verifies subjects one after another. A refused subject never stops the others. */
export async function verify(options: VerifyOptions): Promise<Verified> {
  return withSession(await openProject(options), options, async (session) => {
    const request = requestOf(session.project, options);
    const receipts: Receipt[] = [];
    const { fresh, judge, full, prove } = options;
    const chosen = await chooseTargets(request, options);
    if (!full && chosen.targets.length > 1) await expectTests(session, chosen.targets);
    const refusals = await forEachTarget(chosen.targets, options, async (target) => {
      const prepared = await prepareRun(readingRequest(request, chosen.targets), target);
      const { only } = target;
      const { receipt } = await performRun(session, request, target, prepared, { fresh, judge, full, prove, only });
      receipts.push(receipt);
      await options.onReceipt?.(receipt, session.project);
    });
    return { receipts, refusals: [...chosen.refusals, ...refusals], skipped: chosen.skipped };
  });
}

/** Tells the suites which files all of these specs need, so that each runner starts once. */
async function expectTests(session: Session, targets: readonly ChosenTarget[]): Promise<void> {
  const { project } = session;
  if (project.settings.tests === undefined) return;
  for (const target of targets.filter(({ gate }) => gate.kind === "spec")) {
    // Whatever is wrong with a subject is reported when its turn comes.
    await orRefusal(async () => {
      const inspected = await inspectSubject(project, target);
      const found = await subjectBindings(project, target, inspected);
      const executor = await session.executorFor(inspected.snapshot);
      executor.expect(filesToRun(found, target.only ?? found.criteria.map(({ id }) => id)));
    });
  }
}

/** What `verify` would do, and how many judge calls that takes. Nothing runs and nothing is written. */
export async function plan(options: VerifyOptions): Promise<Planned> {
  const project = await openProject(options, true);
  const { settings, ledger } = project;
  const request = requestOf(project, options);
  const hasJudge = settings.judge !== undefined && options.judge !== false;
  const session = new Session(project, ENGINE, options);
  const plans: Planned["plans"] = [];
  const chosen = await chooseTargets(request, options);
  const refusals = await forEachTarget(chosen.targets, options, async (target) => {
    const { name, subject, only } = target;
    const prepared = await prepareRun(readingRequest(request, chosen.targets), target);
    const { snapshot, rules, reviews = 0 } = prepared;
    const history = ledger.history(name, subject);
    const planning = { snapshot, rules, settings, history, hasJudge, fresh: options.fresh === true };
    const found = await subjectBindings(project, target, prepared);
    const suites = await configuredSuites(snapshot, settings);
    const planned = await planDecisions(
      { ...planning, formerHistories: formerHistories(project, target, found.criteria) },
      found,
      suites.some(reportsTests),
    );
    const criteria = planned.filter(({ id }) => only?.includes(id) ?? true);
    const unseen = [
      ...(prepared.unseen ?? []),
      ...found.notes,
      ...found.dead.map(({ message, at }) => `${message} (${at})`),
    ];
    plans.push({
      gate: name,
      subject,
      criteria,
      unseen,
      tests: await forecastTests(session, target, prepared, options),
      judge_calls: countJudgeCalls(planning, criteria) + (hasJudge ? reviews : 0),
    });
  });
  const judge_calls = plans.reduce((total, each) => total + each.judge_calls, 0);
  return { plans, refusals: [...chosen.refusals, ...refusals], skipped: chosen.skipped, judge_calls };
}

/** Which test files a subject's run would start, and why. */
async function forecastTests(
  session: Session,
  target: ChosenTarget,
  subject: Inspected,
  options: VerifyOptions,
): Promise<SuiteForecast[]> {
  const executor = await session.executorFor(subject.snapshot);
  const trace = options.prove !== false;
  if (options.full || target.gate.kind === "workflow") return executor.forecast({ trace });
  const found = await subjectBindings(session.project, target, subject);
  return executor.forecast({ tests: filesToRun(found, target.only ?? found.criteria.map(({ id }) => id)), trace });
}

/** With many specs, a line of progress on how each was read would fill the screen. */
function readingRequest(request: Request, targets: readonly ChosenTarget[]): Request {
  return targets.length > MOST_ANNOUNCED ? { ...request, progress: () => {} } : request;
}

function requestOf(project: Project, options: VerifyOptions): Request {
  return { project, options: options.options ?? {}, progress: progressOf(options), ask: options.ask };
}
