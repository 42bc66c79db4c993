import path from "node:path";
import type { Cache } from "../base/cache.ts";
import { remember } from "../base/collections.ts";
import { sha256 } from "../base/digest.ts";
import { listFolder } from "../base/files.ts";
import type { Inputs, Receipt } from "../generated/receipt.ts";
import { type Linked, latestOf, sortByLineage } from "./lineage.ts";
import { RECEIPT_NAME } from "./paths.ts";
import { type Damage, isDamage, isVerdict, readReceipt } from "./receipt.ts";

/** What the index keeps of a receipt: enough to choose which ones to read. */
interface Entry extends Linked {
  /** Absent on an attestation that is no verdict. */
  inputs?: string;
  attests?: string;
  triggers: string[];
}

const INDEX_KEY = "history 1";

/**
 * One subject's receipts. A cached index picks the few that a question needs; each is then read and checked in full,
 * and any disagreement with the index discards it.
 */
export class History {
  readonly #root: string;
  readonly #folder: string;
  readonly #cache: Cache;
  readonly #cacheName: string;
  readonly #files = new Map<string, Receipt | Damage>();
  #entries: Entry[] = [];

  constructor(root: string, folder: string, cache: Cache) {
    this.#root = root;
    this.#folder = folder;
    this.#cache = cache;
    this.#cacheName = `history/${sha256(folder).slice(0, 32)}`;
    this.#index(cache.get<Entry[]>(this.#cacheName, INDEX_KEY) ?? []);
  }

  /** Takes in the files that have come or gone since this history was opened. */
  refresh(): void {
    this.#index(this.#entries);
  }

  /** Every intact receipt, oldest first. */
  all(): Receipt[] {
    return this.#select(() => this.#entries);
  }

  /** Every intact receipt that is a verdict, oldest first. */
  verdicts(): Receipt[] {
    return this.all().filter(isVerdict);
  }

  /** The digests that the next receipt names as its parents. */
  parents(): string[] {
    return this.#latest(() => true).map(({ digest }) => digest);
  }

  /** The newest verdict, or several where a merge left them; `among` narrows the choice by path. */
  latest(among: (file: string) => boolean = () => true): Receipt[] {
    return this.#latest(({ inputs, name }) => inputs !== undefined && among(`${this.#folder}/${name}`));
  }

  /** The newest verdict on exactly these inputs, or several where a merge left them. */
  latestFor(inputs: Inputs): Receipt[] {
    const key = keyOf(inputs);
    const found = this.#latest((entry) => entry.inputs === key);
    const first = this.#entries.findIndex(({ digest }) => digest === found[0]?.digest);
    // What came later is read too, so that `damagedSince` never depends on the index.
    if (first >= 0) this.#select(() => this.#entries.slice(first));
    return found;
  }

  /** The newest attestation of a criterion, or several where a merge left them. */
  attestationsOf(criterion: string): Receipt[] {
    if (!this.#entries.some(({ attests }) => attests === criterion)) return [];
    return this.#latest(({ attests }) => attests === criterion);
  }

  /** The receipts that answered any of these triggers. */
  answering(triggers: ReadonlySet<string>): Receipt[] {
    return this.#select(() => this.#entries.filter((entry) => entry.triggers.some((id) => triggers.has(id))));
  }

  /** Damaged files found so far that are newer than a receipt, and so may have overruled it. Without one, all. */
  damagedSince(receipt?: Receipt): Damage[] {
    const after = this.#entries.find(({ digest }) => digest === receipt?.digest)?.name ?? "";
    return [...this.#files].flatMap(([name, file]) => (isDamage(file) && name > after ? [file] : []));
  }

  #latest(isChosen: (entry: Entry) => boolean): Receipt[] {
    return this.#select(() => latestOf(this.#entries, isChosen));
  }

  #select(choose: () => Entry[]): Receipt[] {
    const intact = (entry: Entry): Receipt[] => {
      const file = this.#read(entry.name);
      return !isDamage(file) && file.digest === entry.digest ? [file] : [];
    };
    const chosen = choose();
    const receipts = chosen.flatMap(intact);
    if (receipts.length === chosen.length) return receipts;
    this.#index([]);
    return choose().flatMap(intact);
  }

  #read(name: string): Receipt | Damage {
    return remember(this.#files, name, () => readReceipt(this.#root, `${this.#folder}/${name}`));
  }

  #index(known: Entry[]): void {
    const names = new Set(listFolder(path.join(this.#root, this.#folder)).map(({ name }) => name));
    for (const name of this.#files.keys()) if (!names.has(name)) this.#files.delete(name);
    const kept = known.filter(({ name }) => names.delete(name));
    const added = [...names]
      .filter((name) => RECEIPT_NAME.test(name))
      .flatMap((name) => {
        const file = this.#read(name);
        return isDamage(file) ? [] : [toEntry(name, file)];
      });
    const unchanged = added.length === 0 && kept.length === known.length;
    this.#entries = unchanged ? known : sortByLineage([...kept, ...added]);
    if (!unchanged) this.#cache.set(this.#cacheName, INDEX_KEY, this.#entries);
  }
}

function toEntry(name: string, receipt: Receipt): Entry {
  const { digest, parents, triggers } = receipt;
  const inputs = isVerdict(receipt) ? keyOf(receipt.inputs) : undefined;
  return { name, digest, parents, triggers, inputs, attests: receipt.attestation?.criterion?.id };
}

function keyOf({ source, criteria, settings }: Inputs): string {
  return sha256(source + criteria + settings).slice(0, 32);
}
