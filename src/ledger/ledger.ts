import path from "node:path";
import type { Cache } from "../base/cache.ts";
import { compareText, remember } from "../base/collections.ts";
import { listFolder } from "../base/files.ts";
import type { Receipt } from "../generated/receipt.ts";
import { History } from "./history.ts";
import { LEDGER_FOLDER, RECEIPT_NAME, subjectFolder, subjectOfFolder } from "./paths.ts";
import { isDamage, readReceipt } from "./receipt.ts";

/** The receipts in a working tree. */
export class Ledger {
  readonly #root: string;
  readonly #cache: Cache;
  readonly #histories = new Map<string, History<unknown>>();

  constructor(root: string, cache: Cache) {
    this.#root = root;
    this.#cache = cache;
  }

  /** `Details` is the gate's: a receipt's details are checked against its gate's schema on every read. */
  history<Details = Receipt["details"]>(gate: string, subject: string): History<NoInfer<Details>> {
    const folder = subjectFolder(gate, subject);
    return remember(this.#histories, folder, () => new History(this.#root, folder, this.#cache)) as History<Details>;
  }

  /** Lets go of a subject's receipts, so that a walk over a large ledger holds one subject at a time. */
  forget(gate: string, subject: string): void {
    this.#histories.delete(subjectFolder(gate, subject));
  }

  /** The subjects of a gate that have a receipt file, intact or not. */
  subjects(gate: string): string[] {
    return this.#subjectsBelow(`${LEDGER_FOLDER}/${gate}`, []).sort(compareText);
  }

  #subjectsBelow(top: string, segments: string[]): string[] {
    const folder = [top, ...segments].join("/");
    const entries = listFolder(path.join(this.#root, folder));
    const below = entries
      .filter((entry) => entry.isDirectory())
      .flatMap(({ name }) => this.#subjectsBelow(top, [...segments, name]));
    if (segments.length === 0 || !entries.some(({ name }) => RECEIPT_NAME.test(name))) return below;
    const subject = subjectOfFolder(segments.join("/")) ?? this.#subjectRecordedIn(folder, entries);
    return subject === undefined ? below : [subject, ...below];
  }

  #subjectRecordedIn(folder: string, entries: { name: string }[]): string | undefined {
    for (const { name } of entries) {
      const file = readReceipt(this.#root, `${folder}/${name}`);
      if (!isDamage(file)) return file.subject;
    }
    return undefined;
  }
}
