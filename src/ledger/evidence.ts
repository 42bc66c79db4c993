import fs from "node:fs";
import { sha256 } from "../base/digest.ts";
import { ifPresent, replaceFile, resolveInside } from "../base/files.ts";
import type { Redactor } from "../base/redact.ts";
import { printable } from "../base/text.ts";
import type { Evidence } from "../generated/receipt.ts";
import { readLedgerFile } from "./receipt.ts";

export const EVIDENCE_FOLDER = "receipts/evidence";
const EVIDENCE_PATH = /receipts\/evidence\/[0-9a-f]{2}\/[0-9a-f]{64}\.[a-z]+/g;

/** Evidence held in memory until a receipt refers to it, so that a refused run writes nothing. */
export class EvidenceBox {
  readonly #redactor: Redactor;
  readonly #files = new Map<string, Buffer>();

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  /** Keeps text, redacted and with LF line ends. */
  add(kind: "output" | "prompt" | "reply" | "file", label: string, text: string): Evidence {
    return { kind, label, ref: this.#keep(Buffer.from(this.#redactor.text(printable(text))), "txt") };
  }

  /** Keeps bytes as they are, such as a screenshot. */
  addBinary(label: string, bytes: Buffer, extension: string): Evidence {
    return { kind: "file", label, ref: this.#keep(bytes, extension) };
  }

  /** The evidence that `value` mentions anywhere: what this box holds, and what an earlier run stored under `root`. */
  mentionedIn(value: unknown, root: string): string[] {
    const paths = new Set(JSON.stringify(value).match(EVIDENCE_PATH));
    return [...paths].filter((file) => this.#files.has(file) || fs.existsSync(resolveInside(root, file))).sort();
  }

  /** Writes the named files that this box holds. A damaged copy of one is mended on the way. */
  store(paths: readonly string[], root: string): void {
    for (const relative of paths) {
      const bytes = this.#files.get(relative);
      const file = resolveInside(root, relative);
      if (bytes && !ifPresent(() => fs.readFileSync(file))?.equals(bytes)) replaceFile(file, bytes);
    }
  }

  #keep(bytes: Buffer, extension: string): string {
    const hash = sha256(bytes);
    const file = `${EVIDENCE_FOLDER}/${hash.slice(0, 2)}/${hash}.${extension}`;
    this.#files.set(file, bytes);
    return file;
  }
}

/** Whether bytes are what their evidence path names. Text may have gained CRLF through `core.autocrlf`. */
export function matchesName(file: string, bytes: Buffer): boolean {
  if (file.includes(`/${sha256(bytes)}.`)) return true;
  return file.endsWith(".txt") && file.includes(`/${sha256(bytes.toString().replaceAll("\r\n", "\n"))}.`);
}

/** The bytes of stored evidence; undefined when the file is missing. */
export function readEvidence(root: string, file: string): Buffer | undefined {
  return ifPresent(() => fs.readFileSync(resolveInside(root, file)));
}

/** The bytes of stored evidence; undefined when the file cannot be read or is not what its name says. */
export function intactEvidence(root: string, file: string): Buffer | undefined {
  try {
    const bytes = readLedgerFile(root, file);
    return matchesName(file, bytes) ? Buffer.from(bytes) : undefined;
  } catch {
    return undefined;
  }
}
