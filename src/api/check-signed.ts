import { Refusal } from "../base/errors.ts";
import { shellQuote } from "../base/text.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { decidesWholeSubject, type ReceiptOf } from "../ledger/receipt.ts";
import { attestationItem, findApprover, reviewId } from "../ledger/signing/approvals.ts";
import { parseSigners } from "../ledger/signing/keys.ts";
import { findSignatureFault } from "../ledger/signing/receipts.ts";
import { findSinceBase } from "../repo/git/base.ts";
import type { Project } from "../repo/project.ts";
import { SETTINGS_FILE } from "../repo/settings.ts";
import { readSigners } from "../verify/approvals.ts";
import type { Gate } from "../verify/gate.ts";
import { asWorkflow } from "../verify/gate.ts";

interface Problem {
  criterion?: string;
  message: string;
  rerun?: string;
}

/** Gives a function that says what keeps a current receipt from counting under `check --signed`. */
export async function signatureCheck(
  project: Project,
  since?: string,
): Promise<(gate: Gate, receipt: Receipt) => Problem[]> {
  const { name, mergeBase } = await findSinceBase(project.repository, since);
  const signers = await readSigners(project, name, mergeBase);
  if (signers.length > 0) return (gate, receipt) => signatureProblems(project, gate, receipt, signers);
  throw new Refusal(
    "NO_SIGNERS",
    `${SETTINGS_FILE} on ${name} lists no signers, so no signature is trusted. Commit a public key under signers: there first.`,
  );
}

function signatureProblems({ ledger }: Project, gate: Gate, receipt: Receipt, signers: readonly string[]): Problem[] {
  const fault = findSignatureFault(ledger, receipt, parseSigners(signers));
  const problems: Problem[] = fault ? [{ message: `${fault}.`, rerun: "verdict sign --key <file>" }] : [];

  // A run applies any attestation that it finds, so its own signature does not vouch for those.
  const areApproved = (attestations: readonly ReceiptOf<unknown>[]): boolean =>
    attestations.length > 0 && attestations.every((made) => findApprover(signers, ledger, attestationItem(made)));
  const unapproved = (what: string): Problem => ({
    message: "a person's approval, which no trusted key has signed",
    rerun: `verdict attest ${what} --approve --key <ssh key>`,
  });
  for (const decision of receipt.criteria.filter(({ by, verdict }) => by === "person" && verdict !== "fail")) {
    if (!areApproved(findAttestations(ledger, receipt, decision)))
      problems.push({ criterion: decision.id, ...unapproved(shellQuote(decision.id)) });
  }
  for (const item of receipt.approved ?? []) {
    if (!findApprover(signers, ledger, item))
      problems.push({ criterion: item.criterion, ...unapproved(reviewId(item)) });
  }
  const behind = decidesWholeSubject(receipt)
    ? [receipt]
    : asWorkflow(gate)?.findApproval?.(receipt, ledger.history(receipt.gate, receipt.subject));
  if (behind && !areApproved(behind)) problems.push(unapproved(`${receipt.gate} ${shellQuote(receipt.subject)}`));
  return problems;
}

/** The receipts that a person's decision rests on. A criterion that moved may have been attested in another spec. */
function findAttestations(ledger: Ledger, receipt: Receipt, { id, from }: Decision): Receipt[] {
  const { gate, subject } = receipt;
  if (from !== undefined) return ledger.subjects(gate).flatMap((other) => ledger.history(gate, other).withId(from));
  const own = ledger.history(gate, subject).attestationsOf(id);
  return own.length === 0 && receipt.attestation ? [receipt] : own;
}
