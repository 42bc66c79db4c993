import fs from "node:fs";
import { once } from "../base/collections.ts";
import { attempt } from "../base/errors.ts";
import { readText, replaceUserFile, resolveInside } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { hasConflictMarkers } from "../base/markdown/write.ts";
import type { Receipt } from "../generated/receipt.ts";
import { readLedgerFile } from "./file-source.ts";
import type { Ledger } from "./ledger.ts";

export interface View {
  path: string;
  /** Null for a file that an earlier receipt gave and that must now be absent. */
  content: string | null;
  /** For a file that other tools add to: the text on disk, updated around their additions; undefined if it has none. */
  keep?(onDisk: string): string | undefined;
}

/** Renders one subject's verdicts, oldest first. */
interface Renderer {
  views?(receipts: readonly Receipt[]): View[];
}

/** `foreign`: the file holds text that no receipt knows, so only `--force` overwrites it. */
export type ViewState = "unchanged" | "missing" | "outdated" | "conflicted" | "obsolete" | "foreign";

export interface Comparison {
  path: string;
  state: ViewState;
  onDisk: string | undefined;
  /** What the file should hold; null if it should be absent. */
  content: string | null;
}

const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7}|\|{7})(?: |$)/;
const RECENT_VERSIONS = 25;

/** One subject's views, compared with the files on disk. */
export class Projection {
  readonly #ledger: Ledger;
  readonly #gate: Renderer;
  readonly #receipts: () => readonly Receipt[];

  /** `receipts` gives the subject's verdicts, oldest first. It is not called until they are needed. */
  constructor(ledger: Ledger, gate: Renderer, receipts: () => readonly Receipt[]) {
    this.#ledger = ledger;
    this.#gate = gate;
    this.#receipts = once(receipts);
  }

  views(): View[] {
    return this.#viewsOf(this.#receipts());
  }

  /** The views that one of the receipts has a part in. */
  viewsTouchedBy(receipt: Receipt): View[] {
    const touched = new Set(this.#viewsOf([receipt]).map(({ path }) => path));
    return touched.size === 0 ? [] : this.views().filter(({ path }) => touched.has(path));
  }

  /** Under `force`, other tools' additions count as drift too. */
  compare({ path, content, keep }: View, force = false): Comparison {
    // Most views are unchanged, and one plain read shows that. Any other file is located and decoded with all checks.
    const { root } = this.#ledger;
    const isExact = content !== null && attempt(() => readLedgerFile(root, path).toString()) === content;
    const onDisk = isExact ? content : readText(root, path, LIMITS.receiptBytes);
    const found = (state: ViewState, wanted = content): Comparison => ({ path, state, onDisk, content: wanted });
    if (onDisk === (content ?? undefined)) return found("unchanged");
    if (onDisk === undefined) return found("missing");
    const kept = force ? undefined : keep?.(onDisk);
    if (kept !== undefined) return found(kept === onDisk ? "unchanged" : "outdated", kept);
    if (!this.#knows(path, content, onDisk)) return found("foreign");
    if (content === null) return found("obsolete");
    return found(hasConflictMarkers(onDisk) ? "conflicted" : "outdated");
  }

  write({ path, content }: Comparison): void {
    const file = resolveInside(this.#ledger.root, path);
    if (content === null) fs.rmSync(file, { force: true });
    else replaceUserFile(file, content);
  }

  /** Whether overwriting a file would lose nothing: each of its lines is in some version that the receipts give. */
  #knows(path: string, content: string | null, onDisk: string): boolean {
    if (content?.startsWith(onDisk)) return true;
    const unknown = new Set(onDisk.split("\n").filter((line) => line.trim() !== "" && !CONFLICT_MARKER.test(line)));
    for (const version of this.#versionsOf(path, content)) {
      for (const line of version?.split("\n") ?? []) unknown.delete(line);
      if (unknown.size === 0) return true;
    }
    return false;
  }

  /** Likeliest first, since the search ends once every line is explained. */
  *#versionsOf(path: string, content: string | null): Generator<string | null | undefined> {
    const contentIn = (views: View[]): string | null | undefined => views.find((view) => view.path === path)?.content;
    yield content;
    const receipts = this.#receipts();
    yield contentIn(this.#viewsOf(receipts.slice(0, -1)));
    yield* this.#soloViews().map(contentIn);
    for (const replaced of receipts.flatMap((receipt) => receipt.replaced ?? [])) {
      if (replaced.path === path) yield this.#ledger.evidence(replaced.evidence)?.toString();
    }
    for (let count = receipts.length - 2; count > 1 && count > receipts.length - RECENT_VERSIONS; count--) {
      yield contentIn(this.#viewsOf(receipts.slice(0, count)));
    }
  }

  readonly #soloViews = once(() => this.#receipts().map((receipt) => this.#viewsOf([receipt])));

  #viewsOf(receipts: readonly Receipt[]): View[] {
    return receipts.length === 0 ? [] : (this.#gate.views?.(receipts) ?? []);
  }
}
