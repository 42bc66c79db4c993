import { fenced } from "../../base/markdown/write.ts";
import { oneLine } from "../../base/text.ts";
import type { WaveSanta } from "../../generated/wave.ts";
import { resolveCitations } from "../../verify/deciding/citations.ts";
import type { ReviewFinding } from "../../verify/judges/judge.ts";
import { textOf, textsOf } from "../replies.ts";
import { type CheckName, type Context, type Fault, isBlocking } from "./sheet.ts";

interface Ask {
  task: string;
  /** Paragraphs that say what to look for. */
  brief: string[];
  /** The severity of every finding, where the reviewer has no say in it. */
  severity?: Fault["severity"];
  sample?: string;
}

export type Reviewed = "PASS" | "FAIL" | "BLOCKED";

const FINDING_KEYS = {
  severity:
    "P0 for a broken criterion, a security hole, data loss or an irreversible fault; P1 for what must be fixed; P2 for advice",
  criterion: "the criterion that it breaks, such as AC2, if any",
  fix: "what the right result is, and what to change",
};
const REPLY_KEYS = { verdict: "ACCEPT, REVISE, or ESCALATE if only a person can decide" };
const VETO = /\b(?:security|data[ -]loss|irreversible)\b/i;
const SANTA_BRIEF =
  "Two attempts at this wave have failed. You have seen neither them nor any other review. Assume that a defect remains, and look for its root cause: try each criterion against the outputs as they stand.";

/** One review, recorded as a check. Only a clear acceptance with no blocking finding is a pass. */
export async function askReviewer(
  context: Context,
  subject: CheckName,
  { task, brief, severity, sample }: Ask,
): Promise<Reviewed> {
  const { run, sheet, rules, own, wave } = context;
  const blocked = (
    cause: "service" | "escalation" | "attestation",
    why: string,
    evidence = answer?.evidence,
  ): Reviewed => {
    sheet.skip(subject, why, evidence);
    sheet.wait(cause, `${subject.description}: ${why}`);
    return "BLOCKED";
  };
  const criteria = own.map(({ text }) => fenced(text, "text"));
  const prompt = [...brief, "## The wave", fenced(rules.context ?? "", "text"), "## Its criteria", ...criteria].join(
    "\n\n",
  );
  if (run.judge) run.progress(`Asking for the ${subject.id} of wave ${wave.number}`);
  const answer = await run.judge?.review({ task, prompt, sample, findingKeys: FINDING_KEYS, replyKeys: REPLY_KEYS });
  if (!answer) return blocked("attestation", "this run has no judge, so a person must confirm it.");
  if (answer.status !== "answered") return blocked("service", answer.reason);

  const { findings, extra } = answer.value;
  const verdict = extra.verdict === undefined ? "ACCEPT" : oneLine(String(extra.verdict)).toUpperCase();
  const faults = await Promise.all(findings.map((finding) => toFault(context, finding, severity)));
  if (/^(?:REVISE|FAIL|REJECT)/.test(verdict) && !faults.some(isBlocking)) {
    const fix = textOf(extra.guidance ?? extra.summary) || "Address the reviewer's reply, which is kept as evidence.";
    faults.push({ severity: "P1", summary: `The reviewer's verdict is ${verdict}.`, fix, location: placeOf(context) });
  }
  if (verdict === "ESCALATE") {
    sheet.findings.push(...faults.map((fault) => ({ ...fault, kind: subject.id, severity: "P2" })));
    return blocked("escalation", "the reviewer leaves it to a person (ARCHITECTURE_ESCALATION).");
  }
  if (!faults.some(isBlocking) && !/^(?:ACCEPT|PASS)$/.test(verdict)) {
    return blocked("service", `the reviewer answered ${verdict || "nothing"}, which is no acceptance.`);
  }
  sheet.record(subject, "the reviewer accepted", faults, answer.evidence);
  return faults.some(isBlocking) ? "FAIL" : "PASS";
}

/** Two reviews with one brief and no shared context. Both must pass. */
export async function santaMode(context: Context): Promise<WaveSanta> {
  if (!context.run.judge) {
    const reason = "Santa Mode did not run: it needs a judge, and this run has none.";
    context.sheet.unseen.push(reason);
    return { result: "NOT-RUN", reason };
  }
  const results: Reviewed[] = [];
  for (const sample of ["santa-1", "santa-2"]) {
    const subject = { id: sample, description: `Santa Mode, reviewer ${results.length + 1}`, tier: 3 } as const;
    results.push(await askReviewer(context, subject, { task: "santa-review", brief: [SANTA_BRIEF], sample }));
  }
  if (results.includes("FAIL")) return { result: "FAIL" };
  return results.includes("BLOCKED") ? { result: "NOT-RUN", reason: context.sheet.hold?.reason } : { result: "PASS" };
}

export function bullets(title: string, lines: readonly string[]): string {
  return `${title}:\n${fenced(lines.map((line) => `- ${oneLine(line)}`).join("\n") || "(none)", "text")}`;
}

/** Where to look when nothing names a finer place. */
export function placeOf({ wave }: Context): string {
  return wave.outputs.map(({ path }) => path).join(", ") || wave.location;
}

async function toFault(context: Context, finding: ReviewFinding, fixed: Fault["severity"] | undefined): Promise<Fault> {
  const { summary, location, confidence, extra } = finding;
  const given = textOf(extra.severity).toUpperCase();
  const isVeto = given === "P0" || VETO.test(textOf([extra.kind, extra.category]));
  const criterion = textsOf(extra.criterion).find((text) => /\d/.test(text));
  const [cited] = await resolveCitations(context.snapshot, [location]);
  return {
    severity: fixed ?? (isVeto ? "P0" : given === "P2" ? "P2" : "P1"),
    summary: criterion && !summary.includes(criterion) ? `${criterion}: ${summary}` : summary,
    location: cited?.location ?? (location ? `${location} (not found in the source)` : placeOf(context)),
    fix: textOf(extra.fix) || "The outputs should be free of this fault.",
    confidence,
  };
}
