import { digestOf } from "../../base/digest.ts";
import { Refusal } from "../../base/errors.ts";
import { runsNoProduct } from "../../execution/checks/named-commands.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import type { WaveDetails } from "../../generated/wave.ts";
import { unboundRefusal } from "../../verify/deciding/unbound.ts";
import type { Result, Run } from "../../verify/gate.ts";
import { decideClauses, deferredNames, isOpen, settleByCommand, withDeferred } from "./clauses.ts";
import type { Proof } from "./commands.ts";
import { checkCompliance } from "./compliance.ts";
import { nextView } from "./files.ts";
import { concludeRun, roundOf, SANTA_AFTER } from "./loop.ts";
import { type ModeRun, runMode } from "./modes.ts";
import { checkPreservation } from "./preservation.ts";
import { isIrreversible } from "./read/demands.ts";
import { checkRedFlags } from "./red-flags.ts";
import { santaMode } from "./review.ts";
import { holdUnchanged } from "./scope.ts";
import { type Context, type Fault, isBlocking, type PreparedWave, Sheet, shortName } from "./sheet.ts";
import { sweep } from "./sweep.ts";

export async function verify(run: Run<WaveDetails>, prepared: PreparedWave): Promise<Result<WaveDetails>> {
  const sheet = new Sheet();
  const context = { ...prepared, run, sheet };
  const round = roundOf(run.project, prepared.task, prepared.wave, run.same());

  const isDeadlocked = holdDeadlock(context);
  const isEarly = !isDeadlocked && holdOrder(context);
  if (!isDeadlocked) await checkCompliance(context);
  const decided = isDeadlocked || isEarly || sheet.hasFailed ? [] : await decideClauses(context);
  const complies = !sheet.hasFailed;
  if (complies && !isDeadlocked) await checkPreservation(context);

  const reachesMode = !sheet.hasFailed && !isDeadlocked && !isEarly && !holdIrreversible(context);
  const { proof, visual }: ModeRun = reachesMode ? await runMode(context, decided) : {};
  if (!reachesMode)
    sheet.unseen.push(
      `The ${prepared.modes[0]} check did not run: ${sheet.hold?.reason ?? "an earlier check failed."}`,
    );
  if (reachesMode && !sheet.hasFailed) await holdUnchanged(context, decided);
  const modeResult = sheet.hasFailed ? "FAIL" : sheet.hold ? "BLOCKED" : "PASS";
  const decisions = settleByCommand(context, decided, proof);

  if (!sheet.hasFailed && !isEarly) await beforePass(context, decisions, proof);
  const santa = round.used >= SANTA_AFTER && !isDeadlocked && !isEarly ? await santaMode(context) : undefined;
  keepObjections(context);

  const criteria = withDeferred(context, decisions);
  return concludeRun(context, round, criteria, {
    ...identityOf(context),
    checks: sheet.checks,
    partial: sheet.partial,
    cycles_used: round.used,
    santa,
    visual,
    spec_compliance: complies ? "PASS" : "FAIL",
    mode_result: reachesMode ? modeResult : undefined,
    sweep: await sweep(context, criteria),
  });
}

type Identity = Omit<WaveDetails, "checks" | "cycles_used" | "spec_compliance">;

function identityOf(context: Context): Identity {
  const { run, task, wave, modes, base, basis, report } = context;
  return {
    task: task.key,
    session_id: task.session ?? report?.sessionId,
    task_id: report?.taskId,
    wave: wave.number,
    wave_of: task.waves.length,
    mode: modes[0],
    base,
    basis,
    view: nextView(task.layout.receipts, wave.number, run.project.ledger.history<WaveDetails>("wave", run.subject)),
    outputs: wave.outputs.map(({ path }) => path),
    deferred: deferredNames(context),
    executor_receipts: report ? [report.path] : [],
  };
}

/** Waves that need each other can never be built in order, and no revision cures that. */
function holdDeadlock({ task, wave, sheet }: Context): boolean {
  const reached = new Set(wave.needs);
  for (const number of reached)
    for (const next of task.waves.find((each) => each.number === number)?.needs ?? []) reached.add(next);
  if (!reached.has(wave.number)) return false;
  const circle = [...reached].sort((a, b) => a - b).join(", ");
  sheet.wait("deadlock", `Waves ${circle} depend on each other. Change their inputs at ${wave.location}.`);
  return true;
}

/** Every wave passes before the next one does. */
function holdOrder({ unpassed: [first], sheet }: Context): boolean {
  if (first === undefined) return false;
  sheet.wait("order", `Wave ${first} has not passed as it now stands. Run "verdict verify wave ${first}" first.`);
  return true;
}

/** The command of such a wave is not run: it may be the very step that cannot be undone. */
function holdIrreversible({ wave, sheet }: Context): boolean {
  if (!isIrreversible(wave)) return false;
  sheet.wait("irreversible", "The plan marks this wave as irreversible, so it needs a person's judgement.");
  return true;
}

/** The red flags and the four questions. Questions 1 and 3 are about claims, so the red flags raise them. */
async function beforePass(context: Context, decisions: readonly Decision[], proof: Proof | undefined): Promise<void> {
  const { run, sheet, wave } = context;
  // A search that finds a word backs no claim that tests pass, or that anything works.
  const hasPassingRun =
    sheet.checks.some(({ id, result }) => id.startsWith("suite:") && result === "PASS") ||
    (proof?.status === "passed" && !proof.weak && !runsNoProduct(proof.rerun)) ||
    decisions.some(
      ({ by, verdict, rerun }) => by === "check" && verdict === "pass" && !(rerun && runsNoProduct(rerun)),
    );
  if (sheet.hold?.cause !== "service") await checkRedFlags(context, hasPassingRun);
  if (sheet.hold || sheet.hasFailed) return;

  const open = decisions.filter(isOpen);
  if (open.length > 0 && open.length === decisions.length && !proof?.weak) {
    throw new Refusal(
      "NOTHING_DECIDES",
      unboundRefusal(open, run.project.settings, { dead: [], notes: [] }, `wave ${wave.number}`),
    );
  }
  const faults = open.map(
    (decision): Fault => ({
      severity: "P1",
      criterion: decision.id,
      location: decision.location ?? wave.location,
      summary: `Question 2: nothing shows that ${shortName(decision)} is met${proof?.weak ? `; as for the wave's command, ${proof.weak}` : ""}.`,
      fix: `Each criterion should have a check that can fail. ${decision.justification}`,
    }),
  );
  const hasEvidence = sheet.checks.some(
    ({ id, result, evidence }) => result === "PASS" && (id === "outputs" || evidence.length > 0),
  );
  if (!hasEvidence && !proof && decisions.length === 0) {
    const fix =
      "A pass should rest on a file, a hash or a command's output. Give the wave outputs or a verification_command.";
    faults.push({
      severity: "P1",
      location: wave.location,
      summary: "Question 4: there is no evidence of this wave's work.",
      fix,
    });
  } else if (!hasEvidence || (proof?.weak && decisions.length === 0 && context.uncommitted === undefined)) {
    sheet.partial ??= "No check of the wave's behaviour left evidence.";
  }
  const subject = { id: "four-questions", description: "Tests, criteria, assumptions and evidence", tier: 1 } as const;
  if (faults.length > 0 || !sheet.partial)
    sheet.record(subject, `criteria decided: ${decisions.map(shortName).join(", ") || "none due"}`, faults);
}

/** A reviewer's objection to this same content stands. If the reviewer now accepts it, a person decides between the two. */
function keepObjections({ run, sheet }: Context): void {
  const isReviewers = (finding: Finding): boolean =>
    isBlocking(finding) && !finding.criterion && finding.sources?.includes("tier 3") === true;
  const inputs = digestOf(run.same()?.inputs);
  const onSameInputs = run.earlier().filter((receipt) => digestOf(receipt.inputs) === inputs);
  const escalation = onSameInputs.find(({ details }) => details.hold?.cause === "escalation")?.details.hold;
  const objections = onSameInputs.findLast(({ findings }) => findings.some(isReviewers))?.findings.filter(isReviewers);
  if (escalation) sheet.wait(escalation.cause, escalation.reason);
  if (escalation || !objections || sheet.findings.some(isReviewers)) return;
  if (run.judge && !sheet.hold && !sheet.hasFailed) {
    sheet.wait("escalation", `The reviewer now accepts unchanged work that it rejected: ${objections[0]?.summary}`);
  } else
    sheet.record({ id: "earlier-review", description: "An earlier review of this content", tier: 3 }, "", objections);
}
