import { LIMITS } from "../../base/limits.ts";
import type { Target } from "../../engine/targets.ts";
import type { Receipt } from "../../generated/receipt.ts";
import type { Pin } from "../../git/pin.ts";
import { RECEIPT_NAME, subjectFolder } from "../../ledger/paths.ts";
import { isDamage, isVerdict, parseReceipt } from "../../ledger/receipt.ts";

/** A subject's newest verdict as a commit holds it, whatever the working tree has done to it since. */
export async function verdictAt(pin: Pin, { name, subject }: Omit<Target, "gate">): Promise<Receipt | undefined> {
  const folder = `${subjectFolder(name, subject)}/`;
  const isOwn = (file: string): boolean => file.startsWith(folder) && RECEIPT_NAME.test(file.slice(folder.length));
  for (const file of [...(await pin.files()).keys()].filter(isOwn).reverse()) {
    const bytes = await pin.readBytes(file, LIMITS.receiptBytes);
    const receipt = bytes && parseReceipt(bytes, file);
    if (receipt && !isDamage(receipt) && isVerdict(receipt)) return receipt;
  }
  return undefined;
}
