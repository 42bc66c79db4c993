import { attempt } from "../base/errors.ts";
import { parseJsonObject } from "../base/json.ts";
import { decodeText } from "../base/text.ts";
import type { Problem } from "./audit.ts";
import type { Ledger } from "./ledger.ts";
import { isLedgerFile, PACK_ATTRIBUTES, RECEIPT_NAME, SHARD_FOLDER, SIGNATURE_FOLDER, splitPath } from "./paths.ts";

// For `audit --since`: finds ledger files that were removed or rewritten after they were committed.

/** Whether a ledger that held this file must go on holding it. A signature can be made again, or withdrawn. */
export function isPermanent(file: string): boolean {
  return (
    isLedgerFile(file) && file !== PACK_ATTRIBUTES && ![SIGNATURE_FOLDER, SHARD_FOLDER].includes(splitPath(file).folder)
  );
}

/** Whether `findLoss` needs the file's earlier content. Any other is checked by its name, or by a receipt's digest. */
export function isReceiptFile(file: string): boolean {
  return RECEIPT_NAME.test(splitPath(file).name);
}

/** What has become of a file that the ledger held at `ref`. One that was packed is not lost. */
export function findLoss(ledger: Ledger, file: string, earlier: Buffer | undefined, ref: string): Problem[] {
  if (!ledger.has(file)) return [{ path: file, code: "REMOVED", message: `was removed since ${ref}` }];
  const before = storedDigest(earlier);
  const now = before && storedDigest(attempt(() => ledger.bytes(file)));
  if (now === undefined || now === before) return [];
  return [{ path: file, code: "EDITED", message: `was rewritten since ${ref}, digest and all` }];
}

function storedDigest(bytes: Buffer | undefined): unknown {
  return bytes && parseJsonObject(decodeText(bytes))?.digest;
}
