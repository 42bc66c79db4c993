import { unique } from "../../base/collections.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { WaveDetails } from "../../generated/wave.ts";
import { receiptPath } from "../../ledger/paths.ts";
import type { WaveReceipt } from "./files.ts";
import { MOST_CYCLES } from "./loop.ts";
import { isBlocking, waitsForPerson } from "./sheet.ts";

const SPEC_CHECKS = /^(?:outputs|scope|scope-review|breaking|hashes|AC\d+)$/;
const CONFIDENCE = { observed: 1, judged: 0.8, partial: 0.6 };

/** One object that meets the workflow's two schemas and the rules of each of its checking scripts. */
export function renderView(receipt: WaveReceipt): string {
  const { details, findings, outcome, label, finished_at } = receipt;
  const { hold, decided, santa, visual } = details;
  const blocking = findings.filter(isBlocking);
  const status = outcome !== "pass" ? "FAIL" : details.partial && !decided ? "PARTIAL" : "PASS";
  const ran = details.checks.filter(({ result }) => result !== "NOT_TESTED");
  const reasons = [outcome === "blocked" ? hold?.reason : undefined, ...blocking.map(({ summary }) => summary)];
  const isJudged = ran.some(({ tier }) => tier === 3) || decided;
  const view = {
    receipt_type: "verifier",
    module: "verifier",
    layer: "L2",
    phase: "Execute",
    persistence: "Spec-Anchored",
    session_id: details.session_id,
    task_id: details.task_id ?? details.task,
    wave: details.wave,
    wave_of: details.wave_of,
    timestamp: finished_at,
    verified_at: finished_at,
    verification_mode: details.mode,
    status,
    verdict: label,
    failure_reason: { PASS: undefined, PARTIAL: details.partial, FAIL: reasons.filter(Boolean).join(" ") }[status],
    fix_recommendation: outcome !== "pass" && blocking.length > 0 ? blocking.map(advice).join("\n") : undefined,
    spec_compliance: details.spec_compliance,
    spec_compliance_failures: blocking.filter(({ kind }) => SPEC_CHECKS.test(kind ?? "")).map(({ summary }) => summary),
    mode_check_result:
      decided?.decision === "approve" && details.mode_result === "BLOCKED" ? "PASS" : details.mode_result,
    revise_cycles_used: details.cycles_used,
    immediate_blocked: outcome === "blocked" && hold?.cause !== "cycles" && hold?.cause !== "attestation",
    attestation_required: waitsForPerson(hold),
    attestation_received: decided !== undefined,
    attestation: decided,
    deferred_then_clauses: details.deferred,
    thesis_impact: thesisImpact(receipt),
    severity_max: findings.map((finding) => (isBlocking(finding) ? finding.severity : "P2")).sort()[0],
    veto_item: findings.find(({ severity }) => severity === "P0")?.summary,
    santa_mode: santa !== undefined && santa.result !== "NOT-RUN",
    santa_result: santa?.result,
    visual_verify: visual && (visual.result === "NOT-RUN" ? "NOT-RUN" : "RUN"),
    visual_verify_result: visual?.result,
    visual_verify_reason: visual?.reason,
    checks_run: ran.map(({ id }) => id),
    checks_passed: ran.filter(({ result }) => result === "PASS").map(({ id }) => id),
    checks: ran.map(({ id, result, description, detail, tier }) => ({ id, result, description, detail, tier })),
    evidence: unique([
      ...ran.map(({ id, detail }) => `${id}: ${detail}`),
      ...details.checks.flatMap((check) => check.evidence),
    ]),
    not_tested: receipt.unseen,
    findings: findings.map(
      ({ severity, summary, location }) => `${severity}: ${summary}${location ? ` (${location})` : ""}`,
    ),
    confidence: status === "PARTIAL" ? CONFIDENCE.partial : isJudged ? CONFIDENCE.judged : CONFIDENCE.observed,
    outputs: details.outputs,
    inputs: details.executor_receipts.map((file) => ({
      module: "executor",
      receipt_path: file,
      staleness_state: "FRESH",
    })),
    pre_archive_sweep: sweepOf(receipt),
    ledger_receipt: receiptPath(receipt),
  };
  return `${JSON.stringify(view, null, 2)}\n`;
}

/** The sweep in the form that the archive receipt takes. */
export function sweepOf({
  outcome,
  details: { sweep, hold, wave },
}: WaveReceipt): (Record<string, unknown> & { findings: string[] }) | undefined {
  if (!sweep || outcome !== "pass") return undefined;
  const own = hold?.cause === "cycles" ? [`Wave ${wave} went on by attestation, after its cycles were spent.`] : [];
  const parts = {
    completeness: [...own, ...sweep.completeness],
    correctness: sweep.correctness,
    coherence: sweep.coherence,
  };
  const marks = Object.entries(parts).map(([name, warnings]) => [name, warnings.length > 0 ? "WARN" : "PASS"]);
  return { ...Object.fromEntries(marks), findings: Object.values(parts).flat() };
}

/** What the terminal shows below the usual report: the advice, the next step and the sweep. */
export function closingText(receipt: WaveReceipt, hasViews: boolean): string {
  const { details, findings, outcome } = receipt;
  const sweep = sweepOf(receipt);
  return [
    ...(outcome === "pass"
      ? []
      : findings.filter(isBlocking).map(({ fix, location }) => `Fix ${location ?? "it"}: ${fix}`)),
    nextStep(outcome, details, findings.some(isBlocking)),
    sweep &&
      `Pre-archive sweep: completeness ${sweep.completeness}, correctness ${sweep.correctness}, coherence ${sweep.coherence}`,
    ...(sweep?.findings.map((warning) => `  ${warning}`) ?? []),
    hasViews && `Verification receipt: ${details.view}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function nextStep(outcome: WaveReceipt["outcome"], details: WaveDetails, hasFaults: boolean): string | undefined {
  const { decided, hold, wave, cycles_used, partial } = details;
  if (decided?.decision === "approve") {
    return `Approved by ${decided.by}.${hasFaults ? ' The task may go on, but the failures stay on record, and "verdict check" still fails.' : ""}`;
  }
  if (outcome === "pass") return partial && `The status is PARTIAL: ${partial}`;
  if (outcome === "fail") return `REVISE cycle ${decided ? 1 : cycles_used + 1} of ${MOST_CYCLES} is next.`;
  return waitsForPerson(hold) && hold?.cause !== "review"
    ? `${hold?.reason}\nDecide with: verdict attest wave ${wave} --approve (or --reject)`
    : hold?.reason;
}

function advice({ severity, summary, fix, location, sources = [] }: Finding): string {
  const marks = [severity === "P0" ? "P0 veto" : severity, ...sources].join(", ");
  return `[${marks}] ${summary.replace(/\.?$/, ".")} ${fix?.replace(/\.?$/, ".")}${location ? ` Where: ${location}` : ""}`;
}

/** Informational: whether the wave adds to the case that the task's goal is met. */
function thesisImpact({ criteria, findings }: WaveReceipt): string {
  if (findings.some(({ severity }) => severity === "P0")) return "WEAKENED";
  return !findings.some(isBlocking) && criteria.some(({ verdict }) => verdict === "pass")
    ? "STRENGTHENED"
    : "UNCHANGED";
}
