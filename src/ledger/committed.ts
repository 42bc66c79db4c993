import { LIMITS } from "../base/limits.ts";
import type { Receipt } from "../generated/receipt.ts";
import { filesInMemory } from "./file-source.ts";
import { sortByLineage } from "./lineage.ts";
import { isLedgerFile, PACK_FOLDER, RECEIPT_NAME, splitPath, subjectFolder } from "./paths.ts";
import { isDamage } from "./receipt.ts";
import { ReceiptFiles } from "./receipt-files.ts";
import { Store } from "./store.ts";

/** The part of a snapshot that is needed here. */
interface Commit {
  files(): Promise<ReadonlyMap<string, unknown>>;
  preload(paths: readonly string[], limit: number): Promise<void>;
  readBytes(file: string, limit: number): Promise<Buffer | undefined>;
}

/** A subject's intact receipts as a commit holds them, whatever the working tree has done to them. Oldest first. */
export function committedReceipts(
  commit: Commit,
  gate: string,
  subject: string,
): Promise<(Receipt & { name: string })[]> {
  return committedIn(commit, subjectFolder(gate, subject));
}

export async function committedIn(commit: Commit, folder: string): Promise<(Receipt & { name: string })[]> {
  const isWanted = (file: string): boolean => [folder, PACK_FOLDER].includes(splitPath(file).folder);
  const paths = [...(await commit.files()).keys()].filter((file) => isWanted(file) && isLedgerFile(file));
  await commit.preload(paths, LIMITS.receiptBytes);
  const contents = new Map<string, Buffer>();
  for (const file of paths) contents.set(file, (await commit.readBytes(file, LIMITS.receiptBytes)) ?? Buffer.alloc(0));

  const store = new Store(filesInMemory(contents));
  const files = new ReceiptFiles(store, folder);
  const names = [...store.list(folder).keys()].filter((name) => RECEIPT_NAME.test(name));
  return sortByLineage(
    names.flatMap((name) => {
      const receipt = files.read(name);
      return isDamage(receipt) ? [] : [{ ...receipt, name }];
    }),
  );
}
