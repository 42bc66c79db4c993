import fs from "node:fs";
import path from "node:path";
import type { Cache } from "../base/cache.ts";
import { compareText, remember, unique } from "../base/collections.ts";
import { bestEffort } from "../base/errors.ts";
import { createFile, listFolder, removeTempFiles, resolveInside } from "../base/files.ts";
import type { Receipt } from "../generated/receipt.ts";
import { type EvidenceBox, readEvidence } from "./evidence.ts";
import { workingTree } from "./file-source.ts";
import { History } from "./history.ts";
import { type Linked, sortByLineage } from "./lineage.ts";
import {
  LEDGER_FOLDER,
  PACK_FOLDER,
  RECEIPT_NAME,
  receiptPath,
  resultsPath,
  splitPath,
  subjectFolder,
  subjectOfFolder,
} from "./paths.ts";
import { type Damage, isDamage } from "./receipt.ts";
import { ReceiptFiles } from "./receipt-files.ts";
import { Store } from "./store.ts";

/** The receipts and evidence in a working tree, loose or packed. */
export class Ledger {
  readonly root: string;
  readonly #store: Store;
  readonly #cache: Cache;
  readonly #histories = new Map<string, History<unknown>>();

  constructor(root: string, cache: Cache) {
    this.root = root;
    this.#store = new Store(workingTree(root));
    this.#cache = cache;
  }

  /** `Details` is the gate's: a receipt's details are checked against its gate's schema on every read. */
  history<Details = Receipt["details"]>(gate: string, subject: string): History<NoInfer<Details>> {
    const folder = subjectFolder(gate, subject);
    return remember(this.#histories, folder, () => new History(this.#store, folder, this.#cache)) as History<Details>;
  }

  /** Lets go of a subject's receipts, so that a walk over a large ledger holds one subject at a time. */
  forget(gate: string, subject: string): void {
    this.#histories.delete(subjectFolder(gate, subject));
  }

  /** The subjects of a gate that have a receipt file, intact or not. */
  subjects(gate: string): string[] {
    const top = `${LEDGER_FOLDER}/${gate}/`;
    const packed = [...this.#store.blocks().keys()].filter((folder) => folder.startsWith(top));
    const folders = unique([...this.#foldersWithReceipts(top.slice(0, -1)), ...packed]);
    return folders
      .filter((folder) => folder.startsWith(top))
      .flatMap((folder) => subjectOfFolder(folder.slice(top.length)) ?? this.#recordedSubject(folder) ?? [])
      .sort(compareText);
  }

  /** What `summarise` makes of each of a subject's intact receipts, oldest first. Only one is in memory at a time. */
  summarise<T>(
    gate: string,
    subject: string,
    summarise: (receipt: Receipt) => T,
  ): { summaries: T[]; damaged: Damage[] } {
    const folder = subjectFolder(gate, subject);
    const reader = new ReceiptFiles(this.#store, folder);
    const linked: (Linked & { summary: T })[] = [];
    const damaged: Damage[] = [];
    for (const name of this.#store.list(folder).keys()) {
      if (!RECEIPT_NAME.test(name)) continue;
      const receipt = reader.read(name);
      if (isDamage(receipt)) damaged.push(receipt);
      else linked.push({ name, digest: receipt.digest, parents: receipt.parents, summary: summarise(receipt) });
    }
    const summaries = sortByLineage(linked).map(({ summary }) => summary);
    return { summaries, damaged: [...damaged, ...this.#store.damagedPacks()] };
  }

  /** The whole receipt at a path. */
  receipt(file: string): Receipt | Damage {
    const { folder, name } = splitPath(file);
    return new ReceiptFiles(this.#store, folder).read(name);
  }

  /** Undefined when it is missing, cannot be read, or is not what its name says. */
  evidence(file: string): Buffer | undefined {
    return readEvidence(this.#store, file);
  }

  /** Whether the ledger holds a file, intact or not. */
  has(file: string): boolean {
    return this.#store.locate(file) !== undefined;
  }

  /** A file's bytes as they are stored. The bytes are valid only until the next call. */
  bytes(file: string): Buffer | undefined {
    return this.#store.read(file);
  }

  /** The files that have to be committed for a clone to read this receipt and its evidence. */
  filesNeeded(receipt: Receipt): string[] {
    const results = this.history(receipt.gate, receipt.subject).resultsFiles(receipt);
    return unique(
      [receiptPath(receipt), ...results, ...receipt.evidence].map((file) => this.#store.locate(file) ?? file),
    );
  }

  /**
   * Stores a run. Its receipt's own file comes last, appears whole and never replaces another: that is the commit point.
   * A failure short of it takes back what was written.
   */
  add(receipt: Receipt, evidence: EvidenceBox): void {
    const file = receiptPath(receipt);
    const files = this.history(receipt.gate, receipt.subject).encode(receipt);
    const added = [...receipt.evidence, resultsPath(file)].filter((other) => !this.has(other));
    try {
      evidence.store(receipt.evidence, this.root);
      for (const { path: relative, text } of files) createFile(resolveInside(this.root, relative), text);
    } catch (error) {
      // The first error is the one to report.
      if (!this.has(file)) for (const other of added) bestEffort(() => fs.rmSync(resolveInside(this.root, other)));
      throw error;
    }
  }

  /** Clears away the half-written file of a packing that was killed. The caller holds the lock. */
  removeUnfinishedPack(): void {
    bestEffort(() => removeTempFiles(resolveInside(this.root, PACK_FOLDER)));
  }

  #foldersWithReceipts(folder: string): string[] {
    const entries = listFolder(path.join(this.root, folder));
    const below = entries
      .filter((entry) => entry.isDirectory())
      .flatMap(({ name }) => this.#foldersWithReceipts(`${folder}/${name}`));
    return entries.some(({ name }) => RECEIPT_NAME.test(name)) ? [folder, ...below] : below;
  }

  #recordedSubject(folder: string): string | undefined {
    for (const name of this.#store.list(folder).keys()) {
      const file = RECEIPT_NAME.test(name) ? this.receipt(`${folder}/${name}`) : undefined;
      if (file && !isDamage(file)) return file.subject;
    }
    return undefined;
  }
}
