import { matchesName } from "../ledger/evidence.ts";
import { readLedgerFile } from "../ledger/receipt.ts";

/** The bytes of stored evidence; undefined when the file cannot be read or is not what its name says. */
export function intactEvidence(root: string, file: string): Buffer | undefined {
  try {
    const bytes = readLedgerFile(root, file);
    return matchesName(file, bytes) ? Buffer.from(bytes) : undefined;
  } catch {
    return undefined;
  }
}
