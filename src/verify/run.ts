import { remember, unique } from "../base/collections.ts";
import { digestOf } from "../base/digest.ts";
import { withheldKeys } from "../base/environment.ts";
import { orRefusal, Refusal, throwIfInterrupted } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { didYouMean } from "../base/text.ts";
import { reasonIn } from "../execution/checks/command.ts";
import type { Receipt, Usage } from "../generated/receipt.ts";
import type { Settings } from "../generated/settings.ts";
import { findMergeBase, findSinceBase } from "../repo/git/base.ts";
import { ownerOf } from "../repo/git/claims.ts";
import type { Pin } from "../repo/git/pin.ts";
import { SetupFailure } from "../repo/git/workspace.ts";
import type { Project } from "../repo/project.ts";
import type { FoundBindings } from "../specs/bindings/find.ts";
import { formerHistories, subjectBindings } from "./bindings.ts";
import type { Criterion, Ruling } from "./deciding/criterion.ts";
import { type Claimed, type Decided, decide } from "./deciding/decide.ts";
import type { TestScope } from "./deciding/observe-tests.ts";
import { draftReceipt } from "./draft.ts";
import { describeReuse } from "./footprint.ts";
import type { Prepared, Request, Result, Run } from "./gate.ts";
import { inputsOf } from "./inputs.ts";
import type { Judge } from "./judges/judge.ts";
import { assertUsable } from "./judges/settings.ts";
import { keepLocalInputs } from "./local-inputs.ts";
import { type Draft, record } from "./protocol.ts";
import type { Session } from "./session.ts";
import { findReceipt, wasCutShort, worstOf } from "./subject-state.ts";
import { keyOf, type Target } from "./targets.ts";

export interface RunOptions {
  /** Carry nothing forward. */
  fresh?: boolean;
  /** False runs checks only. */
  judge?: boolean;
  /** Run every suite whole, and not only the files that hold bound tests. */
  full?: boolean;
  /** Grade each pass by bound tests. */
  prove?: boolean;
  /** Where the work began, for proofs. Default: the default branch. */
  base?: Pin;
  /** The criteria that the work claims, when no person and no event asked for the run. See `Deciding.claimed`. */
  claimed?: Pick<Claimed, "has">;
  /** Write no receipt that would only repeat the current one, and return that. */
  skipRepeat?: boolean;
  /** The ids of the only criteria to decide. */
  only?: readonly string[];
  triggers?: readonly string[];
}

/** Step 1: reads the subject, or refuses it. Nothing is written. */
export async function prepareRun(request: Request, { gate, subject }: Target): Promise<Prepared> {
  const { events, settings } = request.project;
  events.locate();
  if (settings.judge) assertUsable(settings.judge);
  const prepared = await gate.prepare(request, subject);
  assertChecksSpelt(settings, prepared);
  if (prepared.criteria.length <= LIMITS.criteria) return prepared;
  throw new Refusal(
    "TOO_LARGE",
    `${subject} has ${prepared.criteria.length} criteria; the limit is ${LIMITS.criteria}. Split it.`,
  );
}

/** The other steps: decides, then records. */
export async function performRun(
  session: Session,
  request: Request,
  target: Target,
  prepared: Prepared,
  options: RunOptions,
): Promise<Receipt> {
  const { project } = session;
  const started_at = new Date().toISOString();
  const judges: Judge[] = [];
  const decided = new Map<Pin, Decided[]>();
  const runAt = (pin: Pin): Promise<Run> =>
    openRun({ session, request, target, prepared, options, judges, decided, runAt }, pin);

  const found = await subjectBindings(project, target, prepared);
  const run = await runAt(prepared.pin);
  await run.checkRunner.reset();
  const result = await target.gate.verify(run, prepared).catch(refuseSetupFailure);
  throwIfInterrupted(session.signal);
  await run.checkRunner.assertStillPinned();

  const pin = result.pin ?? prepared.pin;
  const inputs = await inputsOf(project.settings, target.name, { ...prepared, pin });
  const facts = {
    pin,
    inputs,
    started_at,
    options: prepared.options,
    triggers: options.triggers,
    usage: totalUsage(judges),
  };
  const notes = [
    ...(await run.checkRunner.unseen()),
    ...unrunSettings(project, found, options),
    ...describeWithheldKeys(project, result),
  ];
  const noted = withNotes(result, decided.get(pin) ?? [], notes);
  const { localInputs = {}, ...reuse } = await describeReuse(project, target, prepared, run.checkRunner, noted);
  const draft = { ...(await draftReceipt(target, noted, facts, session.redactor)), ...reuse };
  const current = options.skipRepeat ? await findReceipt(project, target, { ...prepared, pin, inputs }) : undefined;
  const receipt = current && isRepeat(draft, current) ? current : await record(session, target.gate, draft);
  keepLocalInputs(project, receipt, localInputs);
  if (receipt === current) return receipt;
  if (!wasCutShort(receipt)) for (const judge of judges) judge.settle();
  return receipt;
}

function isRepeat(draft: Draft, current: Receipt): boolean {
  const gist = ({ outcome, criteria, findings }: Draft): string =>
    digestOf([outcome, criteria.map(({ id, verdict, by, proof }) => [id, verdict, by, proof?.grade]), findings.length]);
  return gist(draft) === gist(current);
}

interface RunParts {
  session: Session;
  request: Request;
  target: Target;
  prepared: Prepared;
  options: RunOptions;
  judges: Judge[];
  /** What each call of `decide` found besides its decisions. */
  decided: Map<Pin, Decided[]>;
  runAt(pin: Pin): Promise<Run>;
}

async function openRun(
  { session, request, target, prepared, options, judges, decided, runAt }: RunParts,
  pin: Pin,
): Promise<Run> {
  const { project, evidence, signal, progress } = session;
  const { settings } = project;
  const checkRunner = await session.checkRunnerFor(pin);
  const history = project.ledger.history(target.name, target.subject);
  const inputs = await inputsOf(settings, target.name, { ...prepared, pin });
  const judge = options.judge === false ? undefined : await openJudge(session, target, checkRunner, pin);
  if (judge) judges.push(judge);
  const same = (): Receipt | undefined => worstOf(history.latestFor(inputs));
  const scope: TestScope = target.gate.kind === "workflow" ? "own" : options.full ? "full" : "bound";
  const { claimed } = options;
  const deciding = {
    ...{ pin, checkRunner, history, settings, judge, signal, progress, scope },
    criteriaDigest: inputs.criteria,
    hasJudge: judge !== undefined,
    fresh: options.fresh === true,
    prove: options.prove
      ? { base: options.base ?? (await findProofBase(project, pin)), fresh: options.fresh }
      : undefined,
    claimed: claimed && {
      has: (id: string) => claimed.has(id),
      base: options.base ?? (await findProofBase(project, pin)) ?? pin,
    },
    notAsked: ({ id }: Criterion) => (options.only?.includes(id) === false ? keptRuling(same(), id) : undefined),
  };
  return {
    ...request,
    ...{ subject: target.subject, checkRunner, judge, evidence, signal, at: runAt },
    earlier: () => history.verdicts(),
    same,
    async decide(criteria, rules) {
      const found = await subjectBindings(project, target, {
        ...prepared,
        pin,
        criteria: including(prepared.criteria, criteria),
      });
      const result = await decide(
        {
          ...deciding,
          found,
          formerHistories: formerHistories(project, target, found.criteria),
          rules: { ...prepared.rules, ...rules },
        },
        criteria,
      );
      remember(decided, pin, () => []).push(result);
      return result.decisions;
    },
  };
}

/** Undefined when the settings name none. */
async function openJudge(
  { project, evidence, redactor, signal, progress }: Session,
  target: Target,
  checkRunner: Run["checkRunner"],
  pin: Pin,
): Promise<Judge | undefined> {
  const settings = project.settings.judge;
  if (!settings) return undefined;
  const { createJudge } = await import("./judges/create.ts");
  const { stateDir, commonDir } = project.repository;
  const where = { pin, stateDir, commonDir, scope: keyOf(target), workspace: () => checkRunner.workspace() };
  return createJudge({ ...where, settings, evidence, redactor, signal, progress });
}

/** A proof does without a base, as in a shallow clone. */
async function findProofBase({ repository, pins }: Project, pin: Pin): Promise<Pin | undefined> {
  const base = await orRefusal(() => findSinceBase(repository));
  const commit =
    base instanceof Refusal ? undefined : await findMergeBase(repository.git, base.mergeBase, pin.revision);
  return commit === undefined ? undefined : pins.commit(commit);
}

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

/** A key that is a criterion's id but for its case, or for the prefix that test comments use, was meant for it. */
function assertChecksSpelt({ checks = {} }: Settings, { criteria }: Prepared): void {
  const loosely = (id: string): string => id.toLowerCase().replace(/^(?:spec\/features|feature|\.)\//, "");
  const ids = new Map(criteria.map(({ id }) => [id.toLowerCase(), id]));
  for (const key of Object.keys(checks)) {
    const meant = ids.get(key.toLowerCase()) ?? ids.get(loosely(key));
    if (meant === undefined || criteria.some(({ id }) => id === key)) continue;
    throw new Refusal(
      "BAD_SETTINGS",
      `verdict.yaml has a check for ${key}, which would never run. Write its id as ${meant}.`,
    );
  }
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
