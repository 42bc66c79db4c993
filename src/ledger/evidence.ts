import { sha256 } from "../base/digest.ts";
import { attempt } from "../base/errors.ts";
import { replaceFile, resolveInside } from "../base/files.ts";
import type { Redactor } from "../base/redact.ts";
import { printable } from "../base/text.ts";
import type { Evidence } from "../generated/receipt.ts";
import { workingTree } from "./file-source.ts";
import { EVIDENCE_PATHS, evidencePath, isLedgerFile } from "./paths.ts";
import { Store, withPlainLineEnds } from "./store.ts";

/** Evidence held in memory until a receipt refers to it, so that a refused run writes nothing. */
export class EvidenceBox {
  readonly #redactor: Redactor;
  readonly #files = new Map<string, Buffer>();
  /** For the evidence of each command that succeeded, the same without what it printed. */
  readonly #withoutOutput = new Map<string, string>();

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  /** Keeps text, redacted and with LF line ends. */
  add(kind: "output" | "prompt" | "reply" | "file", label: string, text: string): Evidence {
    return { kind, label, ref: this.#keep(Buffer.from(this.#redactor.text(printable(text))), "txt") };
  }

  /** Keeps a command, what it printed and how it ended. */
  addCommand(command: string, output: string, ended: string, succeeded: boolean): Evidence {
    const evidence = this.add("output", command, `$ ${command}\n${output}\n[${ended}]\n`);
    if (succeeded) {
      const short = this.add("output", command, `$ ${command}\n[${ended}; the output of what passes is not kept]\n`);
      this.#withoutOutput.set(evidence.ref, short.ref);
    }
    return evidence;
  }

  /** A copy of `value` that leaves out the output of commands that succeeded, unless `needed` mentions it. */
  dropOutput<T>(value: T, needed: unknown): T {
    const kept = new Set(JSON.stringify(needed).match(EVIDENCE_PATHS));
    const shorten = (file: string): string => (kept.has(file) ? file : (this.#withoutOutput.get(file) ?? file));
    return JSON.parse(JSON.stringify(value).replace(EVIDENCE_PATHS, shorten));
  }

  /** Keeps bytes as they are, such as a screenshot. */
  addBinary(label: string, bytes: Buffer, extension: string): Evidence {
    return { kind: "file", label, ref: this.#keep(bytes, extension) };
  }

  readText(ref: string): string | undefined {
    return this.#files.get(ref)?.toString();
  }

  /** The evidence that `value` mentions anywhere: what this box holds, and what an earlier run stored under `root`. */
  mentionedIn(value: unknown, root: string): string[] {
    const paths = new Set(JSON.stringify(value).match(EVIDENCE_PATHS));
    const store = new Store(workingTree(root));
    return [...paths].filter((file) => this.#files.has(file) || store.locate(file)).sort();
  }

  /** Writes the named files that this box holds and the ledger lacks. A damaged copy of one is replaced. */
  store(paths: readonly string[], root: string): void {
    const store = new Store(workingTree(root));
    for (const relative of paths) {
      const bytes = this.#files.get(relative);
      const file = resolveInside(root, relative);
      if (bytes && !readEvidence(store, relative)) replaceFile(file, bytes);
    }
  }

  #keep(bytes: Buffer, extension: string): string {
    const file = evidencePath(`${sha256(bytes)}.${extension}`);
    this.#files.set(file, bytes);
    return file;
  }
}

/** Whether bytes are what their evidence path names. */
export function matchesName(file: string, bytes: Buffer): boolean {
  return file.includes(`/${sha256(bytes)}.`) || file.includes(`/${sha256(withPlainLineEnds(bytes))}.`);
}

/** Undefined when the file is missing, cannot be read, or is not what its name says. */
export function readEvidence(store: Store, file: string): Buffer | undefined {
  const bytes = isLedgerFile(file) ? attempt(() => store.read(file)) : undefined;
  return bytes && matchesName(file, bytes) ? Buffer.from(bytes) : undefined;
}
