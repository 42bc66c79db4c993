import { sha256 } from "../base/digest.ts";
import type { Receipt } from "../generated/receipt.ts";

export const LEDGER_FOLDER = "receipts";
export const RECEIPT_NAME = /^\d{8}T\d{9}Z-[0-9a-z]+\.json$/;
const LEDGER_FILE =
  /^receipts\/(?:evidence\/[0-9a-f]{2}\/[0-9a-f]{64}\.[a-z]+|[a-z]+\/.+\/\d{8}T\d{9}Z-[0-9a-z]+\.json)$/;
/** The usual subject, which needs no encoding. */
const PLAIN_SUBJECT = /^[\w-]+(?:\/[\w-]+)*$/;
const LONGEST_SEGMENT = 120;
const LONGEST_FOLDER = 400;

/** True for a receipt or an evidence file. Anything else under `receipts/` is the user's. */
export function isLedgerFile(path: string): boolean {
  return LEDGER_FILE.test(path);
}

export function receiptPath(receipt: Pick<Receipt, "gate" | "subject" | "finished_at" | "id">): string {
  const time = receipt.finished_at.replace(/[-:.]/g, "");
  return `${subjectFolder(receipt.gate, receipt.subject)}/${time}-${receipt.id}.json`;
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
  try {
    return folder.includes("~") ? undefined : folder.split("/").map(decodeSegment).join("/");
  } catch {
    return undefined;
  }
}

function encodeSegment(segment: string): string {
  const percent = (text: string): string => Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&");
  // A leading dot would make `..`, `.git`, or a folder that the user's ignore rules match.
  return segment.replace(/^\.|\.$|[^\w.@+,=-]/gu, percent) || "%";
}

function decodeSegment(segment: string): string {
  return segment === "%" ? "" : decodeURIComponent(segment);
}
