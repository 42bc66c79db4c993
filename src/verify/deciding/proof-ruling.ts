import { shellQuote } from "../../base/text.ts";
import type { Proof } from "../../generated/receipt.ts";
import type { History } from "../../ledger/history.ts";
import { type Criterion, type Ruling, textDigest } from "./criterion.ts";
import { rulingOfPerson } from "./earlier.ts";

/** A pass by tests, with their grade. Hollow tests pass nothing, unless a person has accepted these very tests. */
export function applyProof(history: History, criterion: Criterion, passed: Ruling, proof: Proof): Ruling {
  if (proof.grade !== "hollow") return { ...passed, proof };
  const accepted = findAcceptance(history, criterion, proof);
  if (accepted) return { ...passed, ...accepted, proof };
  const accept = `verdict attest ${shellQuote(criterion.id)} --approve`;
  const justification = `Hollow: ${proof.summary} Make it check what the criterion says, or have a person accept it: ${accept}`;
  return { ...passed, verdict: "error", cause: "unobserved", justification, proof };
}

function findAcceptance(history: History, { id, text }: Criterion, { tests }: Proof): Ruling | undefined {
  const receipts = history
    .attestationsOf(id)
    .filter(({ attestation }) => attestation?.criterion?.text_digest === textDigest(text))
    .filter(({ criteria }) => criteria.some((decision) => decision.id === id && decision.proof?.tests === tests));
  const [last] = receipts.slice(-1);
  const isAgreed = receipts.every(({ attestation }) => attestation?.decision === "approve");
  return isAgreed && last?.attestation ? { ...rulingOfPerson(last.attestation), from: last.id } : undefined;
}
