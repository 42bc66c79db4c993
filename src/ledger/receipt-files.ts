import { remember } from "../base/collections.ts";
import { messageOf } from "../base/errors.ts";
import { parseJsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { assertSize, decodeText } from "../base/text.ts";
import type { Receipt } from "../generated/receipt.ts";
import { applyChange, findChange, sortedObject } from "./changes.ts";
import { RESULTS_NAME, receiptPath, resultsPath, splitPath } from "./paths.ts";
import { checkReceipt, type Damage, FORMAT } from "./receipt.ts";
import type { Store } from "./store.ts";
import { foldUndecided, unfoldUndecided } from "./undecided-criteria.ts";

// A receipt's file holds what is new in every run, and names a results file beside it that holds all the rest. Runs with
// the same results share that file. It is either whole, or lists its changes from one that is whole. The receipt's
// digest covers the two put together. A file that names no results, as in format 1, is the whole receipt.
// Keys that start with `$` belong to the storage, so they never meet a receipt's own.

/** Changes that come to more than this share of the whole results are not worth depending on another file. */
const MOST_CHANGED = 1 / 4;

interface Results {
  value: Record<string, unknown>;
  /** The names of the files that were read for it: its own, then the one that it changes. */
  names: string[];
}

class MissingFile extends Error {
  readonly file: string;

  constructor(file: string, message: string) {
    super(message);
    this.file = file;
  }
}

export interface StoredFile {
  path: string;
  text: string;
}

/** Reads and encodes the receipts of one folder. Receipts with the same results share their objects. */
export class ReceiptFiles {
  readonly #store: Store;
  readonly #folder: string;
  readonly #results = new Map<string, Results>();
  /** By the name of a receipt that was read. */
  readonly #resultsUsed = new Map<string, Results>();
  readonly #strandedSources = new Map<string, string>();

  constructor(store: Store, folder: string) {
    this.#store = store;
    this.#folder = folder;
  }

  /** Reads a whole receipt, checking its schema, its digest and its place. */
  read(name: string): Receipt | Damage {
    const path = `${this.#folder}/${name}`;
    let stored: Record<string, unknown> = {};
    try {
      stored = this.#parse(name);
      if (typeof stored.format === "number" && stored.format > FORMAT) {
        const message = `has format ${stored.format}, and this version reads ${FORMAT}: upgrade verdict`;
        return { path, code: "NEWER_FORMAT", message };
      }
      return checkReceipt(stored.$results === undefined ? stored : this.#assemble(name, stored), path);
    } catch (error) {
      const isStranded = error instanceof MissingFile && ![name, resultsPath(name)].includes(error.file);
      if (isStranded) this.#strandedSources.set(name, String(stored.$source));
      const hint = isStranded ? " (it may be committed on another branch)" : "";
      return { path, code: "UNREADABLE", message: messageOf(error) + hint };
    }
  }

  /**
   * The digest of the source of a receipt that lacks only an earlier run's results. Switching branch leaves an
   * uncommitted receipt like that.
   */
  strandedSource(name: string): string | undefined {
    return this.#strandedSources.get(name);
  }

  /** The paths of the results files of a receipt that was read. */
  resultsFiles(name: string): string[] {
    return (this.#resultsUsed.get(name)?.names ?? []).map((results) => `${this.#folder}/${results}`);
  }

  /** The files to write for a new receipt, its own last. `previous` names a receipt whose results it may share. */
  encode(receipt: Receipt, previous: string | undefined): StoredFile[] {
    assertSize(`The receipt for ${receipt.subject}`, Buffer.byteLength(pretty(receipt)), LIMITS.receiptBytes);
    const path = receiptPath(receipt);
    const { name } = splitPath(resultsPath(path));
    const value = withoutHead(receipt);
    const earlier = this.#earlierResults(previous);
    const shared = earlier.find((results) => !findChange(results.value, value))?.names[0];
    const head = { path, text: JSON.stringify(makeHead(receipt, shared ?? name)) };
    return shared ? [head] : [{ path: resultsPath(path), text: encodeResults(value, earlier.at(-1)) }, head];
  }

  /** A receipt's results, then the whole ones that they change. They are read anew, as a new receipt will need them. */
  #earlierResults(receipt: string | undefined): Results[] {
    if (receipt === undefined) return [];
    this.#results.clear();
    if ("code" in this.read(receipt)) return [];
    return (this.#resultsUsed.get(receipt)?.names ?? []).map((name) => this.#readResults(name));
  }

  #assemble(name: string, { $results, $source: source, ...head }: Record<string, unknown>): unknown {
    const results = this.#readResults($results);
    this.#resultsUsed.set(name, results);
    const inputs = sortedObject(Object.entries({ ...(results.value.inputs as object), source }));
    return sortedObject(Object.entries({ ...results.value, ...head, inputs }));
  }

  #readResults(name: unknown, mayChangeAnother = true): Results {
    if (typeof name !== "string" || !RESULTS_NAME.test(name)) throw new Error("does not name a results file");
    return remember(this.#results, name, () => {
      const stored = this.#parse(name, `needs ${name}, which `);
      const base = stored.$base !== undefined && mayChangeAnother ? this.#readResults(stored.$base, false) : undefined;
      try {
        if (!base) return { value: unfoldUndecided(stored), names: [name] };
        return { value: applyChange(base.value, stored.$changes) as Results["value"], names: [name, ...base.names] };
      } catch (error) {
        throw new Error(`needs ${name}, in which ${messageOf(error)}`);
      }
    });
  }

  #parse(name: string, prefix = ""): Record<string, unknown> {
    let bytes: Buffer | undefined;
    try {
      bytes = this.#store.read(`${this.#folder}/${name}`);
    } catch (error) {
      throw new Error(`${prefix}cannot be read: ${messageOf(error)}`);
    }
    if (!bytes) throw new MissingFile(name, `${prefix}is missing`);
    const value = parseJsonObject(decodeText(bytes));
    if (value) return value;
    throw new Error(`${prefix}is truncated, or is not JSON`);
  }
}

/**
 * When two branches both pack a receipt and one adds a similar file, git takes that for a rename, and the merge
 * conflicts. It compares lines, cut into pieces of 64 bytes. So this is one line, in which the fields that two runs can
 * share alternate with those that they never do. With no line end, `core.autocrlf` leaves its signed bytes alone.
 */
function makeHead(receipt: Receipt, results: string): Record<string, unknown> {
  return {
    format: receipt.format,
    outcome: receipt.outcome,
    id: receipt.id,
    $source: receipt.inputs.source,
    started_at: receipt.started_at,
    revision: receipt.revision,
    short_revision: receipt.short_revision,
    finished_at: receipt.finished_at,
    parents: receipt.parents,
    event_uuid: receipt.event_uuid,
    snapshot: receipt.snapshot,
    $results: results,
    digest: receipt.digest,
    triggers: receipt.triggers,
  };
}

function withoutHead(receipt: Receipt): Record<string, unknown> {
  const head = makeHead(receipt, "");
  const { source: _, ...inputs } = receipt.inputs;
  return Object.fromEntries(Object.entries({ ...receipt, inputs }).filter(([key]) => !Object.hasOwn(head, key)));
}

function encodeResults(value: Record<string, unknown>, base: Results | undefined): string {
  const whole = pretty(foldUndecided(value));
  if (!base) return whole;
  const changes = `${JSON.stringify({ $base: base.names[0], $changes: findChange(base.value, value) })}\n`;
  return changes.length <= whole.length * MOST_CHANGED ? changes : whole;
}

function pretty(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
