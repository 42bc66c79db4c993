import { oneLine, plural, truncate } from "../base/text.ts";
import type { Finding, Receipt, RecordedReview } from "../generated/receipt.ts";
import { canBeAccepted } from "../ledger/acceptances.ts";
import type { DoneReceipt } from "../ledger/done.ts";

// The stored answer of `done`, and review items, as plain lines.

/** "2 claims, 1 problem, 1 to review". */
export function summariseAnswer({ details, findings, review = [] }: DoneReceipt): string {
  const problems = findings.filter(({ severity }) => severity === "error").length;
  return [
    plural(details.claims.length, "claim"),
    plural(problems, "problem"),
    ...(review.length > 0 ? [`${review.length} to review`] : []),
  ].join(", ");
}

export function answerLines({ details, findings }: DoneReceipt): string[] {
  const { since, base, changed, claims } = details;
  const from = base.startsWith(since) ? base.slice(0, 7) : `${since} (${base.slice(0, 7)})`;
  return [
    `${plural(changed, "file")} changed since ${from}.`,
    ...claims.map(({ criterion, by, holds, proof }) =>
      row("claim", `${criterion} ${holds ? "holds" : "does not hold"}${proof ? `, ${proof.grade}` : ""} (${by})`),
    ),
    ...findings.flatMap(findingLines),
  ];
}

/** What needs a person and what one has accepted. `acceptedLater` are the items that were accepted after the run. */
export function reviewLines(
  { review = [], approved = [], attestation }: Pick<Receipt, "review" | "approved" | "attestation">,
  acceptedLater: readonly RecordedReview[],
): string[] {
  const isDecided = attestation?.standalone === true;
  const open = isDecided ? [] : review.filter((item) => canBeAccepted(item) && !acceptedLater.includes(item));
  return [
    ...review.flatMap((item) => itemLines(acceptedLater.includes(item) ? "accepted" : "review", item)),
    ...approved.flatMap((item) => itemLines("accepted", item)),
    ...(open.length > 0 ? ["A person accepts these in a terminal: verdict attest review --all"] : []),
  ];
}

function itemLines(word: string, { at, criterion, why, before, after, id, by }: RecordedReview): string[] {
  return [
    row(word, `${at}${criterion ? ` (${criterion})` : ""}: ${why}`),
    ...Object.entries({ before, after, name: id, by }).flatMap(([name, text]) =>
      text ? row("", `${name}: ${text}`) : [],
    ),
  ];
}

function findingLines({ severity, kind = "", criterion, detail, summary, location, fix }: Finding): string[] {
  const about = criterion ?? detail;
  return [
    row(severity === "error" ? "problem" : severity, `${kind.replaceAll("_", " ")}${about ? `: ${about}` : ""}`),
    ...[summary, location && `at ${location}`, fix && `run: ${fix}`].flatMap((line) => (line ? row("", line) : [])),
  ];
}

function row(word: string, text: string): string {
  return `  ${word.padEnd(8)}  ${truncate(oneLine(text), 500)}`;
}
