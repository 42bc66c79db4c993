import type { Problem } from "../audit.ts";
import type { Ledger } from "../ledger.ts";
import { receiptId, signaturePath } from "../paths.ts";
import { listSignatures } from "../signature-files.ts";
import { APPROVAL } from "./approvals.ts";
import { readEnvelope } from "./envelope.ts";
import { signedReceipt } from "./receipts.ts";

/** Checks each signature against the key that made it, and against its receipt. Trust is for `check --signed`. */
export function auditSignatures(ledger: Ledger): { signatures: number; problems: Problem[] } {
  const files = listSignatures(ledger);
  const problems = files.flatMap((file): Problem[] => {
    const message = findFault(ledger, file);
    return message ? [{ path: file, code: "BAD_SIGNATURE", message }] : [];
  });
  return { signatures: files.length, problems };
}

function findFault(ledger: Ledger, file: string): string | undefined {
  const opened = readEnvelope(ledger, file);
  if (typeof opened !== "object") return opened;
  if (opened.statement.predicateType === APPROVAL) return undefined;
  const receipt = signedReceipt(ledger, opened.statement);
  if (!receipt) return `signs ${opened.statement.subject[0]?.name}, which is missing or has changed since`;
  return file === signaturePath(receiptId(receipt)) ? undefined : `was made for another receipt: ${receipt}`;
}
