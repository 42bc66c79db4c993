import { groupBy, mapInTurn, mapLimited } from "../../base/collections.ts";
import { Refusal, throwIfInterrupted } from "../../base/errors.ts";
import { type CheckResult, combineChecks } from "../../execution/checks/check.ts";
import { byExitCodeIfTestsRan, observe } from "../../execution/checks/command.ts";
import type { Executor } from "../../execution/executor.ts";
import type { ProofOptions } from "../../execution/proof/proof-runs.ts";
import type { NoSandbox } from "../../execution/sandbox/find.ts";
import type { Sandbox } from "../../execution/sandbox/sandbox.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { type Binding, bindingRecord, decidingBindings, wordsDigest } from "../../specs/bindings/binding.ts";
import type { FoundBindings } from "../../specs/bindings/find.ts";
import type { Judge } from "../judges/judge.ts";
import { type Criterion, type Ruling, toDecision } from "./criterion.ts";
import { standingObjection } from "./earlier.ts";
import { askJudge, askSecondOpinion } from "./judging.ts";
import { type ObservedTests, observeTests, type TestScope } from "./observe-tests.ts";
import { decideWithoutCheck, mayBeChecked, type Planning } from "./plan.ts";
import { applyProof } from "./proof-ruling.ts";
import { unboundRefusal, unboundRuling } from "./unbound.ts";

/** The criteria that the work claims. */
export interface Claimed {
  has(id: string): boolean;
  /** Its settings say what the sandbox may reach. */
  base: Snapshot;
}

export interface Deciding extends Planning {
  executor: Executor;
  found: FoundBindings<Criterion>;
  scope: TestScope;
  /** For a criterion that the user did not ask for: what to record in place of a new decision. */
  notAsked?(criterion: Criterion): Ruling | undefined;
  /** Grade each pass by bound tests. */
  prove?: ProofOptions & { only?: ReadonlySet<string>; storedOnly?: (id: string) => boolean };
  /** Set when no person and no event asked for the run. The commands in other criteria then run confined, or not at all. */
  claimed?: Claimed;
  judge: Judge | undefined;
  signal: AbortSignal | undefined;
  progress: (line: string) => void;
}

export interface Decided extends Pick<ObservedTests, "tests" | "gaps"> {
  decisions: Decision[];
  findings: Finding[];
  unseen: string[];
}

/** A criterion after its checks: ruled on, or open, with whatever passed but did not settle it. */
interface Checked {
  criterion: Criterion;
  ruling?: Ruling;
  observed?: CheckResult;
}

/** The shared rules: checks first, then a person's word, then a carried pass, and the judge for what is left. */
export async function decide(deciding: Deciding, given: readonly Criterion[]): Promise<Decided> {
  const { executor, found, scope } = deciding;
  const aliases = new Map(found.criteria.map((criterion) => [criterion.id, criterion.aliases]));
  const criteria = given.map((criterion) => ({ ...criterion, aliases: aliases.get(criterion.id) }));
  const checkable = criteria.filter(
    (criterion) => !deciding.notAsked?.(criterion) && mayBeChecked(deciding, criterion),
  );

  const ids = checkable.map(({ id }) => id);
  const tests = await observeTests(executor, found, ids, scope, deciding.prove !== undefined);
  const bindings = groupBy(tests.bindings, ({ criterion }) => criterion);
  const checked = await mapInTurn(criteria, async (criterion): Promise<Checked> => {
    if (!checkable.includes(criterion)) return { criterion };
    return check(deciding, criterion, bindings.get(criterion.id) ?? [], tests.results.get(criterion.id));
  });
  const proved = await prove(deciding, checked, tests);
  const decisions = await mapLimited(proved, deciding.judge?.concurrency ?? 1, async (item) => {
    const ruling = deciding.notAsked?.(item.criterion) ?? (await settle(deciding, item));
    const decision = toDecision(item.criterion, ruling);
    return withIdentity(decision, item.criterion, bindings.get(decision.id) ?? []);
  });
  assertSomethingDecides(deciding, decisions, checked);

  const dead = found.dead.map(({ message, at }) => ({
    severity: "warning",
    kind: "dead-binding",
    summary: message,
    location: at,
  }));
  return {
    decisions,
    tests: tests.tests,
    gaps: tests.gaps,
    findings: [...tests.findings, ...dead],
    unseen: [...found.notes, ...tests.unseen],
  };
}

function assertSomethingDecides(deciding: Deciding, decisions: readonly Decision[], checked: readonly Checked[]): void {
  const attempted = decisions.filter(({ verdict, cause }) => verdict !== "unmapped" && cause !== "undecidable");
  const nothingDecides = attempted.length > 0 && attempted.every(({ cause }) => cause === "unbound");
  if (nothingDecides && deciding.rules.whenUnbound !== "error" && !checked.some(({ observed }) => observed)) {
    throw new Refusal("NOTHING_DECIDES", unboundRefusal(attempted, deciding.settings, deciding.found));
  }
}

/** What a later run needs to recognise the criterion and its tests. */
export function withIdentity(decision: Decision, criterion: Criterion, bindings: readonly Binding[]): Decision {
  const records = bindings.filter(({ origin }) => origin !== "text").map(bindingRecord);
  return {
    ...decision,
    words: wordsDigest(criterion),
    aliases: criterion.aliases && [...criterion.aliases],
    bindings: records.length > 0 ? records : undefined,
  };
}

async function check(
  deciding: Deciding,
  criterion: Criterion,
  bindings: readonly Binding[],
  tests: CheckResult | undefined,
): Promise<Checked> {
  throwIfInterrupted(deciding.signal);
  const entries = decidingBindings(bindings).filter(({ origin }) => origin === "settings");
  const sandbox = await sandboxForCommands(deciding, criterion);
  if (sandbox && "reason" in sandbox) {
    const { configured } = await runCommands(deciding, { ...criterion, literal: undefined }, entries);
    const others = combineChecks([tests ?? [], configured].flat());
    if (others && others.status !== "passed") return { criterion, ruling: rulingOfCheck(others) };
    const justification = `Its command was not run: nothing claims this criterion, so it needs a sandbox. ${sandbox.reason}`;
    return { criterion, ruling: { verdict: "unmapped", by: "none", cause: "not-asked", justification } };
  }
  const { configured, literal } = await runCommands(deciding, criterion, entries, sandbox);
  const result = combineChecks([tests ?? [], configured, literal].flat());
  if (!result) return { criterion };
  const isConfined = sandbox !== undefined && !sandbox.isOff && literal.length > 0;
  const othersPass = [tests ?? [], configured].flat().every(({ status }) => status === "passed");
  if (isConfined && othersPass && result.status !== "passed") {
    return { criterion, ruling: rulingOfConfinedFailure(deciding, criterion, result) };
  }
  // A suite that did not finish may have hidden a test for any criterion. One with no known test is still open.
  const isUnbound = bindings.length + literal.length === 0 && deciding.found.bindings.length > 0;
  if (isUnbound && result.status === "unobserved")
    return { criterion, ruling: { ...rulingOfCheck(result), unbound: true } };
  const isSettled = result.status !== "passed" || tests || configured.length > 0 || criterion.literal?.settles;
  if (!isSettled) return { criterion, observed: result };
  return { criterion, ruling: { ...rulingOfCheck(result), ...(isConfined && { confined: true }) } };
}

/**
 * The sandbox itself fails a command that needs a server. So a failure there is the criterion's only if the command has
 * passed there before, or was failing already. Otherwise nothing is known, and `done` tries the base.
 */
function rulingOfConfinedFailure({ history }: Deciding, { id }: Criterion, result: CheckResult): Ruling {
  const earlier = history.latest().flatMap(({ criteria }) => criteria.filter((each) => each.id === id));
  const stands = earlier.some(({ verdict, confined }) => verdict === "fail" || (confined && verdict !== "unmapped"));
  const ruling = { ...rulingOfCheck(result), confined: true } as const;
  return stands ? ruling : { ...ruling, verdict: "unmapped", cause: "not-asked" };
}

/** A spec may name a command that resets a database. Undefined where someone asked for this criterion's commands. */
async function sandboxForCommands(
  { claimed }: Deciding,
  { id, aliases = [], literal }: Criterion,
): Promise<Sandbox | NoSandbox | undefined> {
  if (!claimed || !literal?.commands.length || [id, ...aliases].some((name) => claimed.has(name))) return undefined;
  return (await import("../../execution/sandbox/find.ts")).findSandbox(claimed.base);
}

/** Grades the criteria that their tests passed, if that was asked for. */
async function prove(deciding: Deciding, checked: Checked[], { tests }: ObservedTests): Promise<Checked[]> {
  const passed = checked
    .filter(({ ruling }) => ruling?.verdict === "pass")
    .map(({ criterion: { id } }) => ({ id, tests: tests.get(id) ?? [] }))
    .filter(({ id, tests }) => tests.length > 0 && (deciding.prove?.only?.has(id) ?? true));
  if (!deciding.prove || passed.length === 0) return checked;
  const { Prover } = await import("../../execution/proof/prover.ts");
  const proofs = await (await Prover.open(deciding.executor, deciding.prove)).prove(
    passed.map((each) => ({ ...each, storedOnly: deciding.prove?.storedOnly?.(each.id) })),
  );
  throwIfInterrupted(deciding.signal);
  return checked.map((item) => {
    const { criterion, ruling } = item;
    const proof = proofs.get(criterion.id);
    return ruling && proof ? { ...item, ruling: applyProof(deciding.history, criterion, ruling, proof) } : item;
  });
}

async function runCommands(
  { executor, progress }: Deciding,
  { id, literal }: Criterion,
  entries: readonly Binding[],
  sandbox?: Sandbox,
): Promise<{ configured: CheckResult[]; literal: CheckResult[] }> {
  const commands = literal?.commands ?? [];
  if (entries.length + commands.length === 0) return { configured: [], literal: [] };
  progress(`Checking ${id}`);
  try {
    return await executor.pristine(async (context) => ({
      configured: await mapInTurn(entries, async ({ target, problem }): Promise<CheckResult> => {
        if (problem === undefined) return byExitCodeIfTestsRan(await observe(context, target));
        return { status: "unobserved", summary: `Not observed: the check ${problem}`, evidence: [], rerun: target };
      }),
      literal: await mapInTurn(commands, async (command) => {
        const { runLiteral } = await import("../../execution/checks/run-literal.ts");
        const result = await runLiteral({ ...context, sandbox }, command);
        if (result.status === "passed" || !sandbox || sandbox.isOff) return result;
        return { ...result, summary: `${result.summary}. It ran in the sandbox, since nothing claims this criterion.` };
      }),
    }));
  } catch (error) {
    return { configured: [executor.afterSetupFailure(error)], literal: [] };
  }
}

export function rulingOfCheck({ status, summary, evidence, rerun }: CheckResult): Ruling {
  const found = { by: "check", justification: summary, evidence, rerun: rerun || undefined } as const;
  if (status === "passed" || status === "failed") return { ...found, verdict: status === "passed" ? "pass" : "fail" };
  return { ...found, verdict: "error", cause: status };
}

async function settle(deciding: Deciding, { criterion, ruling, observed }: Checked): Promise<Ruling> {
  const { judge } = deciding;
  if (ruling?.verdict === "pass" && deciding.settings.judge?.when === "always") {
    return secondOpinion(deciding, criterion.judge === false ? undefined : judge, criterion, ruling);
  }
  const next = ruling ?? (await decideWithoutCheck(deciding, criterion));
  if (typeof next !== "string") return next;
  const objection = await standingObjection(deciding, criterion);
  if (objection) return objection;
  return next === "judge" && judge
    ? askJudge(deciding, judge, criterion, observed)
    : unboundRuling(criterion, observed);
}

/** Under `when: always` the judge may fail what checks passed. */
async function secondOpinion(
  deciding: Deciding,
  judge: Judge | undefined,
  criterion: Criterion,
  passed: Ruling,
): Promise<Ruling> {
  const opinion =
    (await standingObjection(deciding, criterion)) ??
    (judge && (await askSecondOpinion(deciding, judge, criterion, passed)));
  const evidence = [...(passed.evidence ?? []), ...(opinion?.evidence ?? [])];
  return { ...(opinion && opinion.verdict !== "pass" ? opinion : passed), evidence };
}
