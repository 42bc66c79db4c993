import { remember, unique } from "../base/collections.ts";
import { digestOf } from "../base/digest.ts";
import { withheldKeys } from "../base/environment.ts";
import { Refusal, throwIfInterrupted } from "../base/errors.ts";
import { didYouMean } from "../base/text.ts";
import { reasonIn } from "../execution/checks/command.ts";
import type { Receipt, Usage } from "../generated/receipt.ts";
import type { Fold, History } from "../ledger/history.ts";
import { ownerOf } from "../repo/git/claims.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import { SetupFailure } from "../repo/git/workspace.ts";
import type { Project } from "../repo/project.ts";
import type { FoundBindings } from "../specs/bindings/find.ts";
import { splitAccepted } from "./approvals.ts";
import { formerHistories, subjectBindings } from "./bindings.ts";
import type { Criterion, Ruling } from "./deciding/criterion.ts";
import { type Claimed, type Decided, type Deciding, decide } from "./deciding/decide.ts";
import type { TestScope } from "./deciding/observe-tests.ts";
import { notePass } from "./deleted-passes.ts";
import { draftReceipt } from "./draft.ts";
import type { Review } from "./findings.ts";
import { describeLocalInputs, describeReuse } from "./footprint.ts";
import type { Prepared, Request, Result, Run } from "./gate.ts";
import { inputsOf } from "./inputs.ts";
import type { Judge } from "./judges/judge.ts";
import { keepLocalInputs } from "./local-inputs.ts";
import { type Draft, record } from "./protocol.ts";
import type { Session } from "./session.ts";
import { findSubjectBase } from "./subject-base.ts";
import type { SubjectRun } from "./subject-run.ts";
import { findReceipt, wasCutShort, worstOf } from "./subject-state.ts";
import { keyOf, type Target } from "./targets.ts";

export interface RunOptions {
  /** Carry nothing forward. */
  fresh?: boolean;
  /** False runs checks only. */
  judge?: boolean;
  /** Run every suite whole, and not only the files that hold bound tests. */
  full?: boolean;
  /** False leaves passes by bound tests ungraded, unless they were hollow the last time. */
  prove?: boolean;
  /** Where the work began, for proofs. Default: the subject's own base. */
  base?: Snapshot;
  /** The criteria that the work claims, when no person and no event asked for the run. See `Deciding.claimed`. */
  claimed?: Pick<Claimed, "has">;
  /** Write no receipt that would only repeat the current one, and return that. */
  skipRepeat?: boolean;
  /** The ids of the only criteria to decide. */
  only?: readonly string[];
  triggers?: readonly string[];
}

/** Decides a prepared subject, reviews the change behind it, and records the result. */
export async function performRun(
  session: Session,
  request: Request,
  target: Target,
  prepared: Prepared,
  options: RunOptions,
): Promise<{ receipt: Receipt; decided: SubjectRun["decided"] }> {
  const { project } = session;
  const started_at = new Date().toISOString();
  const judges: Judge[] = [];
  const decided = new Map<Snapshot, Decided[]>();
  const base = await findSubjectBase(project, target, prepared, options.fresh);
  const parts = { session, request, target, prepared, options: { base, ...options }, judges, decided };

  const found = await subjectBindings(project, target, prepared);
  const run = await openRun(parts, prepared.snapshot);
  await run.executor.reset();
  const verified = await target.gate.verify(run, prepared).catch(refuseSetupFailure);
  const snapshot = verified.snapshot ?? prepared.snapshot;
  const observed = joinDecided(verified, decided.get(snapshot) ?? []);
  const { fresh = false, prove = true } = options;
  const subjectRun = { session, target, prepared: { ...prepared, snapshot }, decided: observed, fresh, prove };
  const { open: review, accepted } = await findReviewItems(subjectRun, base, options.only);
  const result = holdForReview(target, verified, review);
  throwIfInterrupted(session.signal);
  await run.executor.assertUnchanged();

  const inputs = await inputsOf(project.settings, target.name, { ...prepared, snapshot });
  const facts = {
    snapshot,
    inputs,
    started_at,
    options: prepared.options,
    triggers: options.triggers,
    usage: totalUsage(judges),
  };
  const notes = [
    ...(await run.executor.warnings()),
    ...unrunSettings(project, found, options),
    ...describeWithheldKeys(project, result),
  ];
  const noted = withNotes(result, decided.get(snapshot) ?? [], notes);
  const localInputs = await describeLocalInputs(project, target, prepared, run.executor, noted);
  const makeDraft = async (): Promise<Draft> => ({
    ...(await draftReceipt(target, noted, facts, session.redactor)),
    terms: prepared.terms && session.redactor.value(prepared.terms),
    review: review.length > 0 ? review : undefined,
    approved: accepted.length > 0 ? accepted : undefined,
    ...(await describeReuse(project, target, prepared, run.executor, noted, localInputs)),
  });
  const current = options.skipRepeat
    ? await findReceipt(project, target, { ...prepared, snapshot, inputs })
    : undefined;
  const isSame = current && isRepeat({ ...noted, review: review.length > 0 ? review : undefined }, current);
  const receipt = isSame ? current : await record(session, target.gate, await makeDraft());
  keepLocalInputs(project, receipt, localInputs);
  if (target.gate.kind === "spec") notePass(project, receipt);
  if (receipt !== current && !wasCutShort(receipt)) for (const judge of judges) judge.settle();
  return { receipt, decided: observed };
}

function joinDecided({ criteria }: Result, all: readonly Decided[]): SubjectRun["decided"] {
  return {
    decisions: criteria,
    tests: new Map(all.flatMap(({ tests }) => [...tests])),
    gaps: new Map(all.flatMap(({ gaps }) => [...gaps])),
  };
}

async function findReviewItems(
  run: SubjectRun,
  base: Snapshot,
  only: RunOptions["only"],
): ReturnType<typeof splitAccepted<Review>> {
  const { project, redactor } = run.session;
  const { joinReviews, reviewSubject } = await import("./subject-review.ts");
  const items = joinReviews(redactor.value(await reviewSubject(run, base)), only && (await keptReviewItems(run, only)));
  return splitAccepted(project, base, items, { signedOnly: run.fresh });
}

/** A criterion that was not asked for keeps its open review items with its verdict, since its tests did not run. */
async function keptReviewItems(
  { session: { project }, target, prepared }: SubjectRun,
  only: readonly string[],
): Promise<Review[]> {
  const inputs = await inputsOf(project.settings, target.name, prepared);
  const { review = [] } = worstOf(project.ledger.history(target.name, target.subject).latestFor(inputs)) ?? {};
  return review.filter(({ criterion }) => criterion !== undefined && !only.includes(criterion)) as Review[];
}

/** A moved goal blocks a pass. It never softens a failure. */
function holdForReview({ gate }: Target, result: Result, items: readonly Review[]): Result {
  if (items.length === 0) return result;
  const held = gate.holdForReview(result, items);
  const { outcome, waiting_for } = result;
  return outcome === "pass"
    ? { ...held, outcome: "blocked", waiting_for: "person" }
    : { ...held, outcome, waiting_for };
}

type Gist = Pick<Result, "outcome" | "criteria" | "findings"> & Pick<Draft, "review">;

function isRepeat(result: Gist, current: Receipt): boolean {
  const gist = ({ outcome, criteria, findings = [], review }: Gist): string =>
    digestOf([
      outcome,
      review,
      criteria.map(({ id, verdict, by, proof }) => [id, verdict, by, proof?.grade]),
      findings.length,
    ]);
  return gist(result) === gist(current);
}

interface RunParts {
  session: Session;
  request: Request;
  target: Target;
  prepared: Prepared;
  options: RunOptions;
  judges: Judge[];
  /** What each call of `decide` found besides its decisions. */
  decided: Map<Snapshot, Decided[]>;
}

async function openRun(parts: RunParts, snapshot: Snapshot): Promise<Run> {
  const { session, request, target, prepared, options, judges, decided } = parts;
  const { project, evidence, signal, progress } = session;
  const { settings } = project;
  const executor = await session.executorFor(snapshot);
  const history = project.ledger.history(target.name, target.subject);
  const inputs = await inputsOf(settings, target.name, { ...prepared, snapshot });
  const judge = options.judge === false ? undefined : await openJudge(session, target, executor, snapshot);
  if (judge) judges.push(judge);
  const same = (): Receipt | undefined => worstOf(history.latestFor(inputs));
  const scope: TestScope = target.gate.kind === "workflow" ? "own" : options.full ? "full" : "bound";
  const { claimed } = options;
  const deciding = {
    snapshot,
    executor,
    history,
    settings,
    judge,
    signal,
    progress,
    scope,
    criteriaDigest: inputs.criteria,
    hasJudge: judge !== undefined,
    fresh: options.fresh === true,
    prove: chooseProofs(options, history, same),
    claimed: claimed && { has: (id: string) => claimed.has(id), base: options.base ?? snapshot },
    notAsked: ({ id }: Criterion) => (options.only?.includes(id) === false ? keptRuling(same(), id) : undefined),
  };
  return {
    ...request,
    subject: target.subject,
    executor,
    judge,
    evidence,
    signal,
    at: (other) => openRun(parts, other),
    earlier: () => history.verdicts(),
    same,
    async decide(criteria, rules) {
      const found = await subjectBindings(project, target, {
        ...prepared,
        snapshot,
        criteria: including(prepared.criteria, criteria),
      });
      const former = formerHistories(project, target, found.criteria);
      const result = await decide(
        { ...deciding, found, formerHistories: former, rules: { ...prepared.rules, ...rules } },
        criteria,
      );
      remember(decided, snapshot, () => []).push(result);
      return result.decisions;
    },
  };
}

/** Undefined when the settings name none. */
async function openJudge(
  { project, evidence, redactor, signal, progress, judgeOutages }: Session,
  target: Target,
  executor: Run["executor"],
  snapshot: Snapshot,
): Promise<Judge | undefined> {
  const settings = project.settings.judge;
  if (!settings) return undefined;
  const { createJudge } = await import("./judges/create.ts");
  const { stateDir, commonDir } = project.repository;
  const where = { snapshot, stateDir, commonDir, scope: keyOf(target), workspace: () => executor.workspace() };
  return createJudge({ ...where, outages: judgeOutages, settings, evidence, redactor, signal, progress });
}

/** A hollow grade stands until the test or the code changes, so a run without proofs grades those tests all the same. */
function chooseProofs(
  { prove = true, base, fresh }: RunOptions,
  history: History,
  same: () => Receipt | undefined,
): Deciding["prove"] {
  if (prove) return { base, fresh };
  // The last grade may be of another branch's test, so the receipt for these very inputs counts too.
  const recent = [...history.latest(), same()].flatMap((receipt) => receipt?.criteria ?? []);
  const hollow = recent.filter(({ proof }) => proof?.grade === "hollow").map(({ id }) => id);
  const only = new Set([...history.fold(LAST_GRADED_HOLLOW), ...hollow]);
  return only.size > 0 ? { base, fresh, only } : undefined;
}

/** The ids of the criteria whose last grade was hollow. A run that gave a criterion no grade changes nothing. */
const LAST_GRADED_HOLLOW: Fold<Receipt["details"], string[]> = {
  name: "hollow",
  start: () => [],
  step(earlier, { criteria }) {
    const hollow = new Set(earlier);
    for (const { id, proof } of criteria) {
      if (proof?.grade === "hollow") hollow.add(id);
      else if (proof) hollow.delete(id);
    }
    return [...hollow];
  },
};

/** Bindings are found among all of a subject's criteria, since a test follows its words from one to another. */
function including(all: readonly Criterion[], some: readonly Criterion[]): readonly Criterion[] {
  const others = some.filter(({ id }) => !all.some((criterion) => criterion.id === id));
  return others.length > 0 ? [...all, ...others] : all;
}

/** A criterion that was not asked for keeps its verdict on these same inputs, if it has one. */
function keptRuling(same: Receipt | undefined, id: string): Ruling {
  const earlier = same?.criteria.find((decision) => decision.id === id);
  if (!earlier)
    return { verdict: "unmapped", by: "none", cause: "not-asked", justification: "This run was about other criteria." };
  return { ...earlier, from: earlier.from ?? same?.id };
}

/** Checks record a failed setup as unobserved. Anything else that needs the checkout cannot go on. */
function refuseSetupFailure(error: unknown): never {
  if (!(error instanceof SetupFailure)) throw error;
  const hint = "Make it work in a fresh clone, or change checkout.setup in verdict.yaml.";
  throw new Refusal("SETUP_FAILED", `${error.message} ${reasonIn(error.output)}\n${hint}`);
}

/** What the settings asked for and the run did not do. A mistyped key would otherwise leave a criterion to the judge in silence. */
function unrunSettings({ settings }: Project, { criteria, names }: FoundBindings, options: RunOptions): string[] {
  const ids = criteria.map(({ id }) => id);
  const owners = new Set(ids.map(ownerOf));
  const notes = Object.keys(settings.checks ?? {})
    .filter((id) => !names.has(id) && owners.has(ownerOf(id)))
    .map((id) => `The check for ${id} in verdict.yaml did not run: there is no such criterion.${didYouMean(id, ids)}`);
  if (options.judge === false && settings.judge?.when === "always") {
    notes.push("The judge did not review what checks passed (judge.when is always), because of --no-judge.");
  }
  return notes;
}

/** A test that needs a model's key fails without it, and its output may not say why. */
function describeWithheldKeys({ settings }: Project, { criteria }: Result): string[] {
  const names = withheldKeys(settings.judge);
  if (names.length === 0 || !criteria.some(({ verdict, by }) => by === "check" && verdict !== "pass")) return [];
  const hint = "If a suite needs one, name a file that holds it under the suite's env_file.";
  return [`Because a judge is set, the checks ran without ${names.sort().join(", ")}. ${hint}`];
}

function withNotes(result: Result, decided: readonly Decided[], notes: readonly string[]): Result {
  const findings = new Map(
    decided.flatMap((each) => each.findings).map((finding) => [finding.summary + finding.location, finding]),
  );
  return {
    ...result,
    findings: [...(result.findings ?? []), ...findings.values()],
    unseen: unique([...(result.unseen ?? []), ...decided.flatMap((each) => each.unseen), ...notes]),
  };
}

function totalUsage(judges: readonly Judge[]): Usage {
  const [total = {}, ...others] = judges.map((judge) => judge.usage());
  for (const usage of others) {
    for (const key of ["judge_calls", "input_tokens", "output_tokens", "cost_usd"] as const) {
      if (usage[key] !== undefined) total[key] = (total[key] ?? 0) + usage[key];
    }
  }
  return total;
}
