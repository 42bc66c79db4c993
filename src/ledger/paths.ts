import { sha256 } from "../base/digest.ts";
import { attempt } from "../base/errors.ts";
import type { Receipt } from "../generated/receipt.ts";

// Where everything in the ledger lies. docs/ledger.md describes the files.

export const DEFAULT_EVENT_LOG = ".specscore/events.jsonl";
export const LEDGER_FOLDER = "receipts";
export const EVIDENCE_FOLDER = "receipts/evidence";
export const PACK_FOLDER = "receipts/packs";
export const SIGNATURE_FOLDER = "receipts/signatures";
/** Where `done --shard` leaves its results, and `done` looks for them. They are never committed. */
export const SHARD_FOLDER = "receipts/shards";
/** The gate under which the answers of `verdict done` are kept. No workflow stands behind it. */
export const DONE_GATE = "done";
/** Tells git that packs are not text, whatever the repository's own attributes say. */
export const PACK_ATTRIBUTES = `${PACK_FOLDER}/.gitattributes`;

const TIME = String.raw`\d{8}T\d{9}Z`;
export const RECEIPT_NAME = new RegExp(String.raw`^${TIME}-[0-9a-z]+\.json$`);
export const RESULTS_NAME = new RegExp(String.raw`^${TIME}-[0-9a-z]+\.results\.json$`);
export const PACK_NAME = new RegExp(String.raw`^${TIME}-[0-9a-f]{32}\.pack$`);
export const SHARD_NAME = /^\d+-of-\d+\.json$/;
export const EVIDENCE_NAME = /^[0-9a-f]{64}\.[a-z]+$/;
export const SIGNATURE_NAME = /^[0-9a-z-]+\.dsse\.json$/;
export const EVIDENCE_PATHS = /receipts\/evidence\/[0-9a-f]{2}\/[0-9a-f]{64}\.[a-z]+/g;
const LEDGER_FILE = new RegExp(
  `^receipts/(?:${[
    String.raw`evidence/[0-9a-f]{2}/[0-9a-f]{64}\.[a-z]+`,
    String.raw`[a-z]+/.+/${TIME}-[0-9a-z]+(?:\.results)?\.json`,
    String.raw`packs/(?:${TIME}-[0-9a-f]{32}\.pack|\.gitattributes)`,
    String.raw`shards/(?:\d+-of-\d+\.json|\.gitignore)`,
    String.raw`signatures/[0-9a-z-]+\.dsse\.json`,
  ].join("|")})$`,
);
/** The usual subject, which needs no encoding. */
const PLAIN_SUBJECT = /^[\w-]+(?:\/[\w-]+)*$/;
const LONGEST_SEGMENT = 120;
const LONGEST_FOLDER = 400;

/** True for a file that the ledger wrote. Anything else under `receipts/` is the user's. */
export function isLedgerFile(path: string): boolean {
  return LEDGER_FILE.test(path);
}

/** True for what grows with each run: the name of a receipt or of its results, or the folder of all evidence. */
export function isRunRecord(path: string): boolean {
  const { name } = splitPath(path);
  return path === EVIDENCE_FOLDER || RECEIPT_NAME.test(name) || RESULTS_NAME.test(name);
}

/** A receipt keeps this path for good. Once it is packed, the path names it inside its pack. */
export function receiptPath(receipt: Pick<Receipt, "gate" | "subject" | "finished_at" | "id">): string {
  const time = receipt.finished_at.replace(/[-:.]/g, "");
  return `${subjectFolder(receipt.gate, receipt.subject)}/${time}-${receipt.id}.json`;
}

export function receiptId(receiptFile: string): string {
  return receiptFile.slice(receiptFile.lastIndexOf("-") + 1, -".json".length);
}

/** Where a run keeps its results, if they differ from the last run's. */
export function resultsPath(receiptFile: string): string {
  return receiptFile.replace(/\.json$/, ".results.json");
}

export function evidencePath(name: string): string {
  return `${EVIDENCE_FOLDER}/${name.slice(0, 2)}/${name}`;
}

/** A pack is named by the time of the newest receipt in it, and by its content. */
export function packPath(newestReceipt: string, bytes: Buffer): string {
  return `${PACK_FOLDER}/${newestReceipt.split("-", 1)[0]}-${sha256(bytes).slice(0, 32)}.pack`;
}

export function signaturePath(id: string): string {
  return `${SIGNATURE_FOLDER}/${id}.dsse.json`;
}

export function splitPath(file: string): { folder: string; name: string } {
  const slash = file.lastIndexOf("/");
  return { folder: file.slice(0, Math.max(slash, 0)), name: file.slice(slash + 1) };
}

/** A subject's folder. Whatever the subject holds, the path stays inside the gate's folder and is portable. */
export function subjectFolder(gate: string, subject: string): string {
  if (subject.length <= LONGEST_SEGMENT && PLAIN_SUBJECT.test(subject)) return `${LEDGER_FOLDER}/${gate}/${subject}`;
  const segments = subject.split("/").map(encodeSegment);
  const folder = segments.join("/");
  const fits = folder.length <= LONGEST_FOLDER && segments.every(({ length }) => length <= LONGEST_SEGMENT);
  const hashed = (): string => `${folder.replaceAll("/", "_").slice(0, 60)}~${sha256(subject).slice(0, 16)}`;
  return `${LEDGER_FOLDER}/${gate}/${fits ? folder : hashed()}`;
}

/** The subject that a folder (below the gate's) stands for; undefined when its name had to be shortened. */
export function subjectOfFolder(folder: string): string | undefined {
  return folder.includes("~") ? undefined : attempt(() => folder.split("/").map(decodeSegment).join("/"));
}

function encodeSegment(segment: string): string {
  const percent = (text: string): string => Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&");
  // A leading dot would make `..`, `.git`, or a folder that the user's ignore rules match.
  return segment.replace(/^\.|\.$|[^\w.@+,=-]/gu, percent) || "%";
}

function decodeSegment(segment: string): string {
  return segment === "%" ? "" : decodeURIComponent(segment);
}
