import type { Proof } from "../../generated/receipt.ts";
import { code, lines, text } from "./markdown-parts.ts";

export const PROOF_HEADER = ["Proof", "The test failed", "On this assertion"];

/** The grade, the edit, and the assertion that caught it. Any other grade gives its reason. */
export function proofCells(proof: Proof | undefined): string[] {
  if (!proof) return ["not graded", "", ""];
  const { grade, summary, test, edit, failure } = proof;
  if (!edit || !failure) return [lines(`**${grade}**`, text(summary)), "", ""];
  return [
    grade,
    lines(text(edit.description), code(edit.location)),
    lines(code(failure.message), code(failure.location ?? test)),
  ];
}
