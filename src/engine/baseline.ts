import { Refusal } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import type { Receipt } from "../generated/receipt.ts";
import type { Pin } from "../git/pin.ts";
import { RECEIPT_NAME, subjectFolder } from "../ledger/paths.ts";
import { isDamage, isVerdict, parseReceipt } from "../ledger/receipt.ts";
import type { Project } from "../project/project.ts";
import type { Target } from "./targets.ts";

/** Where this branch left `ref`, for `--since`. */
export async function baselineOf({ repository, pins }: Project, ref: string): Promise<Pin> {
  repository.assertFullHistory(`what changed since ${ref}`);
  const commit = await repository.git.resolveCommit(ref);
  if (!commit) throw new Refusal("UNKNOWN_REF", `--since ${ref} names no commit. Fetch it, or check its spelling.`);
  const base = await repository.git.attempt(["merge-base", commit, (await pins.head()).commit]);
  if (!base)
    throw new Refusal("UNKNOWN_REF", `${ref} shares no history with HEAD. Name the branch that this one came from.`);
  return pins.commit(base);
}

/** A subject's newest verdict as a commit holds it, whatever the working tree has done to it since. */
export async function verdictAt(
  pin: Pin,
  { name, subject }: Pick<Target, "name" | "subject">,
): Promise<Receipt | undefined> {
  const folder = `${subjectFolder(name, subject)}/`;
  const files = [...(await pin.files()).keys()].filter(
    (file) => file.startsWith(folder) && RECEIPT_NAME.test(file.slice(folder.length)),
  );
  for (const file of files.reverse()) {
    const receipt = parseReceipt((await pin.readBytes(file, LIMITS.receiptBytes)) ?? Buffer.alloc(0), file);
    if (!isDamage(receipt) && isVerdict(receipt)) return receipt;
  }
  return undefined;
}
