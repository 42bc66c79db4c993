import { attempt } from "../../base/errors.ts";
import type { Receipt } from "../../generated/receipt.ts";
import type { Ledger } from "../ledger.ts";
import { isLedgerFile, receiptPath, signaturePath } from "../paths.ts";
import { hashStoredFile, writeSignature } from "../signature-files.ts";
import { readEnvelope, type Statement, sealEnvelope } from "./envelope.ts";
import { fingerprint, type Signer } from "./keys.ts";

const TEST_RESULT = "https://in-toto.io/attestation/test-result/v0.1";

/** Signs a receipt's file, whose digest covers its results and names its evidence by content. */
export function signReceipt(ledger: Ledger, receipt: Receipt, signer: Signer): { path: string; publicKey: string } {
  const file = receiptPath(receipt);
  const commit = receipt.snapshot ? [] : [{ name: receipt.subject, digest: { gitCommit: receipt.revision } }];
  const statement: Statement = {
    subject: [{ name: file, digest: { sha256: hashStoredFile(ledger, file) ?? "" } }, ...commit],
    predicateType: TEST_RESULT,
    predicate: {
      result: testResult(receipt),
      configuration: Object.entries(receipt.inputs).map(([name, digest]) => ({
        name,
        digest: { sha256: digest.replace("sha256:", "") },
      })),
    },
  };
  const path = signaturePath(receipt.id);
  const earlier = readEnvelope(ledger, path);
  const { envelope, publicKey } = sealEnvelope(statement, signer, typeof earlier === "object" ? earlier : undefined);
  writeSignature(ledger, path, envelope);
  return { path, publicKey };
}

function testResult({ outcome, criteria }: Receipt): string {
  if (outcome === "fail") return "FAILED";
  const isMet = criteria.every(({ verdict }) => verdict === "pass" || verdict === "deferred");
  return outcome === "pass" && isMet ? "PASSED" : "WARNED";
}

/** Why a receipt does not count as signed by one of the `trusted` keys; undefined when it does. */
export function findSignatureFault(ledger: Ledger, receipt: Receipt, trusted: readonly string[]): string | undefined {
  const file = signaturePath(receipt.id);
  const opened = readEnvelope(ledger, file);
  if (opened === undefined) return "Its receipt is not signed";
  if (typeof opened === "string") return `${file} ${opened}`;
  if (signedReceipt(ledger, opened.statement) !== receiptPath(receipt)) return `${file} was made for another receipt`;
  const keys = opened.signatures.map(({ public_key }) => public_key);
  if (keys.some((key) => trusted.includes(key))) return undefined;
  return `Its receipt is signed by ${keys.map(fingerprint).join(", ")}, which signers: on the base does not list`;
}

/** The path of the receipt that a statement is about, if that is still as it was signed. */
export function signedReceipt(ledger: Ledger, { predicateType, subject: [about] }: Statement): string | undefined {
  if (predicateType !== TEST_RESULT || !about || !isLedgerFile(about.name)) return undefined;
  const hash = attempt(() => hashStoredFile(ledger, about.name));
  return hash !== undefined && hash === about.digest.sha256 ? about.name : undefined;
}
