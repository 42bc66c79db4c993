import { canonicalJson, sha256 } from "../../base/digest.ts";
import type { Receipt } from "../../generated/receipt.ts";
import type { Ledger } from "../ledger.ts";
import { receiptPath, SIGNATURE_FOLDER, signaturePath } from "../paths.ts";
import { listSignatures, writeSignature } from "../signature-files.ts";
import { readEnvelope, type Statement, sealEnvelope, statementDigest } from "./envelope.ts";
import { fingerprint, parseSigners, type Signer } from "./keys.ts";

// A person's approval is a statement of another type than a receipt's signature, so the key that CI signs every current
// receipt with never approves anything on the way.

export const APPROVAL = "urn:verdict:approval:v1";
/** How the name of every approval's file begins. */
export const APPROVAL_FILES = "approval-";
const REVIEW_PREFIX = "review:";

/** Something that needs a person. An approval is bound to these five fields, and to nothing else. */
export interface ReviewItem {
  what: string;
  at: string;
  before?: string;
  after?: string;
  criterion?: string;
}

export interface SignedDecision {
  decision: "approve" | "reject";
  note?: string;
}

/** The fingerprint of a key in `signers` that approved exactly this item, unless one of them rejected it. */
export function findApprover(signers: readonly string[], ledger: Ledger, item: ReviewItem): string | undefined {
  const found = findSignedDecision(signers, ledger, item);
  return found?.isApproval ? found.by : undefined;
}

/**
 * What the keys in `signers` decided on exactly this item. A rejection outweighs all approvals. `spent` holds the
 * digests of approvals that were given for earlier work.
 */
export function findSignedDecision(
  signers: readonly string[],
  ledger: Ledger,
  item: ReviewItem,
  spent: ReadonlySet<unknown> = new Set(),
): { isApproval: boolean; by: string } | undefined {
  const trusted = parseSigners(signers);
  const digest = itemDigest(item);
  const decisions = listSignatures(ledger, approvalPrefix(digest)).flatMap((file) => {
    const opened = readEnvelope(ledger, file);
    if (typeof opened !== "object") return [];
    const { predicateType, subject, predicate } = opened.statement;
    if (predicateType !== APPROVAL || subject[0]?.digest.sha256 !== digest) return [];
    const isApproval = predicate.decision === "approve";
    if (isApproval && spent.has(statementDigest(opened))) return [];
    const keys = opened.signatures.map(({ public_key }) => public_key).filter((key) => trusted.includes(key));
    return keys.map((key) => ({ key, isApproval }));
  });
  const decisive = decisions.find(({ isApproval }) => !isApproval) ?? decisions[0];
  return decisive && { isApproval: decisive.isApproval, by: fingerprint(decisive.key) };
}

/** When anyone last signed an approval of this item. Whether that key is trusted is for the next run to say. */
export function lastApprovedAt(ledger: Ledger, item: ReviewItem): string | undefined {
  const times = listSignatures(ledger, approvalPrefix(itemDigest(item))).flatMap((file) => {
    const opened = readEnvelope(ledger, file);
    const { decision, signed_at } = typeof opened === "object" ? opened.statement.predicate : {};
    return decision === "approve" && typeof signed_at === "string" ? [signed_at] : [];
  });
  return times.sort().at(-1);
}

/** Each key has one file for an item, so a later decision replaces its earlier one, and two people's never conflict. */
export function signDecision(
  ledger: Ledger,
  item: ReviewItem,
  { decision, note }: SignedDecision,
  signer: Signer,
): { path: string; publicKey: string } {
  const digest = itemDigest(item);
  // The texts before and after are in the repository already, and may hold what must not be copied.
  const statement: Statement = {
    subject: [{ name: item.at, digest: { sha256: digest } }],
    predicateType: APPROVAL,
    predicate: { decision, what: item.what, criterion: item.criterion, note, signed_at: new Date().toISOString() },
  };
  const { envelope, publicKey } = sealEnvelope(statement, signer);
  const path = signaturePath(approvalPrefix(digest) + sha256(publicKey).slice(0, 12));
  writeSignature(ledger, path, envelope);
  return { path, publicKey };
}

/** The item that stands for a receipt made by `attest`. Its `--key` signs this. */
export function attestationItem(receipt: Omit<Receipt, "details">): ReviewItem {
  const criterion = receipt.attestation?.criterion?.id;
  return { what: "attestation", at: receiptPath(receipt), after: receipt.digest, criterion };
}

export function isApprovalFile(path: string): boolean {
  return path.startsWith(`${SIGNATURE_FOLDER}/${APPROVAL_FILES}`);
}

export function isReviewId(word: string): boolean {
  return word.startsWith(REVIEW_PREFIX) && !word.includes("#");
}

/** The short name by which `verdict attest` finds an item in a receipt. */
export function reviewId(item: ReviewItem): string {
  return REVIEW_PREFIX + itemDigest(item).slice(0, 16);
}

function itemDigest({ what, at, before, after, criterion }: ReviewItem): string {
  return sha256(canonicalJson({ what, at, before, after, criterion }));
}

function approvalPrefix(digest: string): string {
  return `${APPROVAL_FILES}${digest.slice(0, 16)}-`;
}
