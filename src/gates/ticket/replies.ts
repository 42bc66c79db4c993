import { isRecord } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { oneLine, truncate } from "../../base/text.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { Translation } from "../../generated/ticket.ts";
import type { Pin } from "../../repo/git/pin.ts";
import { resolveCitations } from "../../verify/deciding/citations.ts";
import type { Run } from "../../verify/gate.ts";
import type { Judge, ReviewFinding } from "../../verify/judges/judge.ts";

// A reply's optional keys are unchecked input. These read them whatever their shape.

const LONGEST_TEXT = 2_000;

export function textOf(value: unknown): string {
  const parts = isRecord(value) ? Object.values(value) : [value].flat();
  const words = parts.filter((part) => ["string", "number", "boolean"].includes(typeof part));
  return truncate(oneLine(words.join(" — ")), LONGEST_TEXT);
}

export function textsOf(value: unknown): string[] {
  return [value].flat().map(textOf).filter(Boolean);
}

/** A keyword in one spelling: `Ask Operator.` gives `ask-operator`. */
export function keywordOf(value: unknown): string {
  return textOf(value).toLowerCase().replace(/[*`.]/g, "").replace(/[ _]+/g, "-");
}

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

/** What every reviewer's finding has, with its location looked up in the pin. */
export async function located(pin: Pin, found: ReviewFinding): Promise<Omit<Finding, "severity">> {
  const { summary, location, confidence, extra } = found;
  return {
    ...{ summary, confidence, location: location || undefined },
    detail: textOf(extra.why) || undefined,
    fix: textOf(extra.fix) || undefined,
    evidence: await resolveCitations(pin, [location]),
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
