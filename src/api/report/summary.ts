import { plural } from "../../base/text.ts";
import type { ChangedFile } from "../../repo/git/snapshot.ts";
import type { Claimed, Done, Step } from "../done/answer.ts";
import { headline } from "../done/text.ts";
import { code, lines, PROOF_HEADER, proofCells, section, text } from "./markdown-parts.ts";
import { howToApprove, otherEdits, reviewSection } from "./review-section.ts";

/**
 * The answer of `verdict done` for a pull request. `files` are the changed tests, fixtures, scripts and hooks, and
 * `diffs` holds the edits of those that a review is about.
 */
export function doneSummary(
  answer: Done,
  files: readonly ChangedFile[],
  diffs: ReadonlyMap<string, string> = new Map(),
): string {
  const { since, changed, totals, next, review, approved, claims, doubts } = answer;
  const { proven, unproven, failing, open } = totals;
  const blocks = [
    `## ${text(headline(answer))}`,
    `${plural(changed, "file")} changed since ${code(since)}. ` +
      `Criteria: ${proven} proven, ${unproven} unproven, ${failing} failing, ${open} open.`,
    ...section("To fix", ["Next step", "What", "Why", "Where"], next.map(stepRow)),
    ...reviewSection("To review", review, 20_000, diffs),
    ...howToApprove(review),
    ...reviewSection("Approved", approved, review.length > 0 ? 4_000 : 24_000, diffs),
    ...otherEdits(diffs, [...review, ...approved], 10_000),
    ...section("Claims", ["Criterion", "Holds", ...PROOF_HEADER], claims.toSorted(weakestFirst).map(claimRow)),
    ...section(
      "Warnings, which fail nothing",
      ["Where", "Why"],
      doubts.map(({ at, criterion, why }) => [lines(code(at), code(criterion)), text(why)]),
      5_000,
    ),
    ...filesSection(files),
  ];
  return `${blocks.join("\n\n")}\n`;
}

export function filesSection(files: readonly ChangedFile[]): string[] {
  const rows = files.map(({ path, change }) => [code(path), change]);
  return section("Changed tests, fixtures, scripts and hooks", ["File", "Change"], rows, 2_000);
}

function stepRow(step: Step): string[] {
  const what = lines(code(step.criterion), text(step.text));
  return [`**${step.do.replace("_", " ")}**`, what, text(step.why), lines(code(step.at), code(step.run))];
}

function claimRow({ criterion, text: words, holds, proof }: Claimed): string[] {
  return [lines(code(criterion), text(words)), holds ? "yes" : "**no**", ...proofCells(proof)];
}

function weakestFirst(a: Claimed, b: Claimed): number {
  const strength = ({ holds, proof }: Claimed): number => Number(holds) + Number(holds && proof?.grade === "proven");
  return strength(a) - strength(b);
}
