import { canonicalJson, digestOf, sha256 } from "../base/digest.ts";
import { problemsWith } from "../base/schema.ts";
import { listSome } from "../base/text.ts";
import type { Receipt } from "../generated/receipt.ts";
import { detailValidators, validateReceipt } from "../generated/validate-ledger.js";
import { receiptPath } from "./paths.ts";

export const FORMAT = 3;

/** A receipt whose `details` are known to be its gate's, as they are checked on every read. */
export type ReceiptOf<Details> = Omit<Receipt, "details"> & { details: Details };

/** A file in the ledger that cannot be trusted. */
export interface Damage {
  path: string;
  code: "UNREADABLE" | "INVALID" | "EDITED" | "MISPLACED" | "NEWER_FORMAT";
  message: string;
}

export function isDamage(value: Receipt | Damage): value is Damage {
  return "code" in value;
}

/** A damaged pack is reported by each subject that it may hold. */
export function uniqueDamage(damaged: readonly Damage[]): Damage[] {
  return [...new Map(damaged.map((damage) => [damage.path, damage])).values()];
}

/** False for an attestation that had no run to amend. */
export function isVerdict(receipt: Pick<Receipt, "attestation">): boolean {
  return receipt.attestation?.standalone !== true;
}

/** Adds the digest, and checks the result as a reader will. */
export function sealReceipt(body: Omit<Receipt, "digest">): Receipt {
  const receipt: Receipt = JSON.parse(canonicalJson({ ...body, digest: digestOf(body) }));
  const problems = schemaProblems(receipt);
  if (problems.length > 0) throw new Error(`The ${body.gate} gate made an invalid receipt: ${problems.join("; ")}`);
  return receipt;
}

/** Checks a whole receipt that was read from `file`: its schema, its digest and its place. */
export function checkReceipt(value: unknown, file: string): Receipt | Damage {
  const damage = (code: Damage["code"], message: string): Damage => ({ path: file, code, message });
  const problems = schemaProblems(value);
  if (problems.length > 0) return damage("INVALID", `is not a valid receipt: ${listSome(problems)}`);
  const receipt = value as Receipt;
  if (!matchesDigest(receipt)) {
    return damage("EDITED", "was edited: its content does not match its digest");
  }
  const place = receiptPath(receipt);
  return place === file ? receipt : damage("MISPLACED", `is misplaced: it belongs at ${place}`);
}

/** We write keys in canonical order, so the engine's much faster serialiser nearly always gives the canonical text. */
function matchesDigest(receipt: Receipt): boolean {
  const body = { ...receipt, digest: undefined };
  return `sha256:${sha256(JSON.stringify(body))}` === receipt.digest || digestOf(body) === receipt.digest;
}

function schemaProblems(value: unknown): string[] {
  const problems = problemsWith(validateReceipt, value);
  if (problems.length > 0) return problems;
  const { gate, details, attestation } = value as Receipt;
  const validateDetails = detailValidators.get(gate);
  if (!validateDetails || !isVerdict({ attestation })) return [];
  return problemsWith(validateDetails, details).map((problem) => `details: ${problem}`);
}

/** Whether it records a person's decision on the subject, and not on one criterion. */
export function decidesWholeSubject({ attestation }: Pick<Receipt, "attestation">): boolean {
  return attestation !== undefined && attestation.criterion === undefined;
}

/** Whether a whole run with no review items passed, or fell short only because some criteria have no test yet. */
export function passesExceptOpen({ outcome, criteria, review }: Receipt): boolean {
  if (review?.length || criteria.some(({ cause }) => cause === "not-asked")) return false;
  const unmet = criteria.filter(({ verdict }) => verdict === "fail" || verdict === "error");
  return outcome === "pass" || (unmet.length > 0 && unmet.every(({ cause }) => cause === "unbound"));
}
