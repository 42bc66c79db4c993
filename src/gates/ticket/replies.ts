import { Refusal } from "../../base/errors.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { Translation } from "../../generated/ticket.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { resolveCitations } from "../../verify/deciding/citations.ts";
import type { Run } from "../../verify/gate.ts";
import type { Judge, ReviewFinding } from "../../verify/judges/judge.ts";
import { textOf } from "../replies.ts";

/** Reviewers work in English, and add each summary in the operator's language. */
export function translationKey(language: string | undefined): Record<string, string> {
  return language ? { translation: `the summary again, in the language "${language}"; all else stays in English` } : {};
}

export function translationsIn(findings: readonly ReviewFinding[]): Translation[] {
  return findings.flatMap(({ summary, extra }) => {
    const text = textOf(extra.translation);
    return text ? [{ summary, text }] : [];
  });
}

/** What every reviewer's finding has, with its location looked up in the snapshot. */
export async function toLocatedFinding(snapshot: Snapshot, found: ReviewFinding): Promise<Omit<Finding, "severity">> {
  const { summary, location, confidence, extra } = found;
  return {
    summary,
    confidence,
    location: location || undefined,
    detail: textOf(extra.why) || undefined,
    fix: textOf(extra.fix) || undefined,
    evidence: await resolveCitations(snapshot, [location]),
  };
}

export function noJudge(command: string): Refusal {
  return new Refusal(
    "NO_JUDGE",
    `"verdict ${command}" has nothing to go on without a judge. Set one in verdict.yaml, as in "judge: { kind: claude }", and leave out --no-judge.`,
  );
}

export function requireJudge({ judge }: Pick<Run, "judge">, command: string): Judge {
  if (judge) return judge;
  throw noJudge(command);
}
