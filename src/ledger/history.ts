import type { Cache } from "../base/cache.ts";
import { remember } from "../base/collections.ts";
import { sha256 } from "../base/digest.ts";
import { BUILD } from "../generated/build.ts";
import type { Inputs, Receipt } from "../generated/receipt.ts";
import { type Linked, latestOf, sortByLineage, withAdded } from "./lineage.ts";
import { RECEIPT_NAME, RESULTS_NAME, receiptPath, splitPath } from "./paths.ts";
import { type Damage, isDamage, isVerdict, type ReceiptOf } from "./receipt.ts";
import { ReceiptFiles, type StoredFile } from "./receipt-files.ts";
import type { Listing, Store } from "./store.ts";

/** What the index keeps of a receipt: enough to choose which ones to read. Its digests are `shortened`. */
interface Entry extends Linked {
  stamp: number | undefined;
  /** Absent on an attestation that is no verdict. */
  inputs?: string;
  /** The ends of its source's digest and of its commit. */
  on: string;
  attests?: string;
  triggers: string[];
}

interface Index {
  entries: Entry[];
  /** The stamp of each results file. Many receipts need one, so a write to it discards the whole index. */
  results: [name: string, stamp: number | null][];
}

/** A result that is built up a verdict at a time. `State` must survive JSON, and `step` may change it in place. */
export interface Fold<Details, State> {
  name: string;
  start(): State;
  step(state: State, receipt: ReceiptOf<Details>): State;
}

const INDEX_KEY = "history 5";
/** The share of receipts that the cached index may lack: reading them costs less than writing it after each run. */
const MOST_UNSAVED = 1 / 200;
const END = -12;

/**
 * One subject's receipts. A cached index picks the few that a question needs; each is then read and checked in full,
 * and any disagreement with the index discards it. A file that was written to since it was indexed is read again, as
 * a damaged receipt changes which of the others are the latest.
 */
export class History<Details = Receipt["details"]> {
  readonly #store: Store;
  readonly #reader: ReceiptFiles;
  readonly #folder: string;
  readonly #cache: Cache;
  readonly #cacheName: string;
  readonly #files = new Map<string, Receipt | Damage>();
  #entries: Entry[] = [];
  #unsaved = 0;

  constructor(store: Store, folder: string, cache: Cache) {
    this.#store = store;
    this.#reader = new ReceiptFiles(store, folder);
    this.#folder = folder;
    this.#cache = cache;
    this.#cacheName = `history/${sha256(folder).slice(0, 32)}`;
    const { entries = [], results = [] } = cache.get<Index>(this.#cacheName, INDEX_KEY) ?? {};
    const listing = store.list(folder);
    const hasStamp = (name: string, stamp: unknown): boolean => this.#stamp(listing, name) === stamp;
    const isUsable = results.every(([name, stamp]) => hasStamp(name, stamp));
    this.#index(entries, listing, ({ name, stamp }) => isUsable && hasStamp(name, stamp));
  }

  /** Takes in the files that have come or gone since this history was opened. */
  refresh(): void {
    this.#index(this.#entries);
  }

  /** Every intact receipt, oldest first. */
  all(): ReceiptOf<Details>[] {
    return this.#select(() => this.#entries);
  }

  /** The intact receipts with this id: one, unless someone has written another by hand. */
  withId(id: string): ReceiptOf<Details>[] {
    return this.#select(() => this.#entries.filter(({ name }) => name.endsWith(`-${id}.json`)));
  }

  /** The last of `all()`. */
  last(): ReceiptOf<Details> | undefined {
    return this.#select(() => this.#entries.slice(-1)).at(0);
  }

  /** Every intact receipt that is a verdict, oldest first. */
  verdicts(): ReceiptOf<Details>[] {
    return this.all().filter(isVerdict);
  }

  /** The same, newest first. Each is read only when it is asked for. */
  *newestVerdicts(): Generator<ReceiptOf<Details>> {
    for (const { name } of this.#verdictEntries().toReversed())
      yield* this.#select(() => this.#entries.filter((entry) => entry.name === name));
  }

  /** The verdicts that may be on this source or at this commit, oldest first. The index knows only the ends of both. */
  candidatesOn(source: string, commit: string): ReceiptOf<Details>[] {
    const mayBeOn = ({ on }: Entry): boolean => on.startsWith(source.slice(END)) || on.endsWith(commit.slice(END));
    return this.#select(() => this.#verdictEntries().filter(mayBeOn));
  }

  /** Whether no verdict comes after this one, which need not be written yet. */
  isNewest({ digest }: Pick<Receipt, "digest">): boolean {
    return !this.#verdictEntries()
      .slice(0, -1)
      .some((entry) => entry.digest === shortened(digest));
  }

  /**
   * The fold of all verdicts, oldest first, then of `newest` if that is not written yet. The result is cached under the
   * digests that went into it, so only later receipts are read.
   */
  fold<State>(fold: Fold<Details, State>, newest?: ReceiptOf<Details>): State {
    const [indexed, entries] = [this.#entries, this.#verdictEntries()];
    const name = `${this.#cacheName}-${fold.name}`;
    const cached = this.#cache.get<{ count: number; chain: string; state: State }>(name, BUILD);
    const known = cached && cached.chain === chainOf(entries.slice(0, cached.count)) ? cached : undefined;
    const later = this.#select(() => entries.slice(known?.count));
    if (this.#entries !== indexed) return this.fold(fold, newest);
    let state = known ? known.state : fold.start();
    for (const receipt of later) state = fold.step(state, receipt);
    if (later.length > 0) this.#cache.set(name, BUILD, { count: entries.length, chain: chainOf(entries), state });
    return newest && shortened(newest.digest) !== entries.at(-1)?.digest ? fold.step(state, newest) : state;
  }

  /** The digests that the next receipt names as its parents. */
  parents(): string[] {
    return this.#latest(() => true).map(({ digest }) => digest);
  }

  /** The newest verdict, or several where a merge left them; `among` narrows the choice by path. */
  latest(among: (file: string) => boolean = () => true): ReceiptOf<Details>[] {
    return this.#latest(({ inputs, name }) => inputs !== undefined && among(`${this.#folder}/${name}`));
  }

  /** The newest verdict on exactly these inputs, or several where a merge left them. */
  latestFor(inputs: Inputs): ReceiptOf<Details>[] {
    const key = keyOf(inputs);
    const found = this.#latest((entry) => entry.inputs === key);
    const first = this.#entries.findIndex(({ digest }) => digest === shortened(found[0]?.digest));
    // What came later is read too, so that `damagedSince` never depends on the index.
    if (first >= 0) this.#select(() => this.#entries.slice(first));
    return found;
  }

  /** The newest attestation of a criterion, or several where a merge left them. */
  attestationsOf(criterion: string): ReceiptOf<Details>[] {
    if (!this.#entries.some(({ attests }) => attests === criterion)) return [];
    return this.#latest(({ attests }) => attests === criterion);
  }

  /** The receipts that answered any of these triggers. */
  answering(triggers: ReadonlySet<string>): ReceiptOf<Details>[] {
    return this.#select(() => this.#entries.filter((entry) => entry.triggers.some((id) => triggers.has(id))));
  }

  /** Damaged files found so far that are newer than a receipt, and so may have overruled it. Without one, all. */
  damagedSince(receipt?: Pick<Receipt, "digest">): Damage[] {
    const entry = this.#entries.find(({ digest }) => digest === shortened(receipt?.digest));
    const mayOverrule = (name: string): boolean => {
      const source = this.#reader.strandedSource(name);
      return !entry || (name > entry.name && (source === undefined || entry.on.startsWith(source.slice(END))));
    };
    // A pack that cannot be opened may hold receipts of any subject, up to the time in its name.
    const damaged = [...this.#files.values(), ...this.#store.damagedPacks()].filter(isDamage);
    return damaged.filter(({ path }) => mayOverrule(splitPath(path).name));
  }

  /** The files that store a new receipt, its own last. */
  encode(receipt: Receipt): StoredFile[] {
    // A person's decision also counts on other source, so it depends on no earlier file.
    const previous = receipt.attestation ? undefined : this.#verdictEntries().at(-1);
    return this.#reader.encode(receipt, previous?.name);
  }

  /** The paths of the files that hold a stored receipt's results. */
  resultsFiles(receipt: Pick<Receipt, "gate" | "subject" | "finished_at" | "id">): string[] {
    const { name } = splitPath(receiptPath(receipt));
    this.#read(name);
    return this.#reader.resultsFiles(name);
  }

  #verdictEntries(): Entry[] {
    return this.#entries.filter(({ inputs }) => inputs !== undefined);
  }

  #latest(isChosen: (entry: Entry) => boolean): ReceiptOf<Details>[] {
    return this.#select(() => latestOf(this.#entries, isChosen));
  }

  #select(choose: () => Entry[]): ReceiptOf<Details>[] {
    const intact = (entry: Entry): ReceiptOf<Details>[] => {
      const file = this.#read(entry.name);
      if (isDamage(file) || shortened(file.digest) !== entry.digest) return [];
      return [file as ReceiptOf<unknown> as ReceiptOf<Details>];
    };
    const chosen = choose();
    const receipts = chosen.flatMap(intact);
    if (receipts.length === chosen.length) return receipts;
    this.#index([]);
    return choose().flatMap(intact);
  }

  #read(name: string): Receipt | Damage {
    return remember(this.#files, name, () => this.#reader.read(name));
  }

  #stamp(listing: Listing, name: string): number | undefined {
    return listing.has(name) ? this.#store.stamp(`${this.#folder}/${name}`, listing.get(name)) : undefined;
  }

  #index(
    known: Entry[],
    listing: Listing = this.#store.list(this.#folder),
    isUnchanged: (entry: Entry) => boolean = () => true,
  ): void {
    const names = new Set(listing.keys());
    for (const name of this.#files.keys()) if (!names.has(name)) this.#files.delete(name);
    const kept = known.filter((entry) => isUnchanged(entry) && names.delete(entry.name));
    const added = [...names]
      .filter((name) => RECEIPT_NAME.test(name))
      .flatMap((name) => {
        const stamp = this.#stamp(listing, name);
        const file = this.#read(name);
        return isDamage(file) ? [] : [{ ...toEntry(name, file), stamp }];
      });
    const isWhole = kept.length === known.length;
    if (isWhole && added.length === 0) {
      this.#entries = known;
      return;
    }
    this.#entries = isWhole ? withAdded(known, added) : sortByLineage([...kept, ...added]);
    this.#unsaved += added.length;
    if (isWhole && this.#unsaved < this.#entries.length * MOST_UNSAVED) return;
    const results = [...listing.keys()]
      .filter((name) => RESULTS_NAME.test(name))
      .map((name) => [name, this.#stamp(listing, name)]);
    this.#cache.set(this.#cacheName, INDEX_KEY, { entries: this.#entries, results });
    this.#unsaved = 0;
  }
}

function toEntry(name: string, receipt: Receipt): Omit<Entry, "stamp"> {
  const [digest, parents] = [shortened(receipt.digest), receipt.parents.map(shortened)];
  const inputs = isVerdict(receipt) ? keyOf(receipt.inputs) : undefined;
  const on = receipt.inputs.source.slice(END) + (receipt.snapshot ?? receipt.revision).slice(END);
  return { name, digest, parents, triggers: receipt.triggers, inputs, on, attests: receipt.attestation?.criterion?.id };
}

/** Every command reads the index, and whole digests would be nearly half of it. */
function shortened(digest = ""): string {
  return digest.slice(-24);
}

function chainOf(entries: readonly Entry[]): string {
  return sha256(entries.map(({ digest }) => digest).join());
}

function keyOf({ source, criteria, settings }: Inputs): string {
  return sha256(source + criteria + settings).slice(0, 32);
}
