import { isRecord } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { attempt } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import type { Ledger } from "../ledger.ts";
import { isValidSignature, type Signer } from "./keys.ts";

// An in-toto statement in a DSSE envelope: https://github.com/in-toto/attestation/blob/main/spec/v1/envelope.md

const PAYLOAD_TYPE = "application/vnd.in-toto+json";
const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
/** Checking one may start a program, and a branch can write any envelope. */
const MOST_SIGNATURES = 16;

export interface Statement {
  subject: { name: string; digest: Record<string, string> }[];
  predicateType: string;
  predicate: Record<string, unknown>;
}

/** `public_key` is our addition, which other readers ignore. It lets `audit` check a signature by a key since retired. */
interface Signature {
  keyid: string;
  sig: string;
  public_key: string;
}

/** An envelope whose signatures all hold. Whether their keys are trusted is for the caller to say. */
export interface Opened {
  statement: Statement;
  payload: string;
  signatures: Signature[];
}

export interface Envelope {
  payloadType: string;
  payload: string;
  signatures: Signature[];
}

/** Signs a statement. The signatures of an `earlier` envelope stay, if it holds the same statement. */
export function sealEnvelope(
  statement: Statement,
  signer: Signer,
  earlier?: Opened,
): { envelope: Envelope; publicKey: string } {
  const body = Buffer.from(JSON.stringify({ _type: STATEMENT_TYPE, ...statement }));
  const payload = body.toString("base64");
  const { publicKey, signature } = signer(signedBytes(body));
  const kept = earlier?.payload === payload ? earlier.signatures : [];
  // cosign passes over a signature whose key id is not the one that it would make, but tries one that has none.
  const own = { keyid: "", sig: signature.toString("base64"), public_key: publicKey };
  const signatures = kept.some(({ public_key }) => public_key === publicKey) ? kept : [...kept, own];
  return {
    envelope: { payloadType: PAYLOAD_TYPE, payload, signatures: signatures.slice(-MOST_SIGNATURES) },
    publicKey,
  };
}

/** The envelope; or what is wrong with it; or undefined when there is no such file. */
export function readEnvelope(ledger: Ledger, file: string): Opened | string | undefined {
  if (!ledger.has(file)) return undefined;
  const opened = attempt(() => parseEnvelope(ledger.bytes(file)));
  if (!opened) return "is not a signature that verdict wrote, or is truncated";
  const data = signedBytes(Buffer.from(opened.payload, "base64"));
  const holds = ({ public_key, sig }: Signature): boolean =>
    isValidSignature(public_key, data, Buffer.from(sig, "base64"));
  return opened.signatures.every(holds) ? opened : "has a bad signature: it was edited after it was signed";
}

/** Names the statement in an envelope, however its file is laid out. Undefined for what is no envelope. */
export function payloadDigest(envelope: Buffer | undefined): string | undefined {
  const opened = attempt(() => parseEnvelope(envelope));
  return opened && statementDigest(opened);
}

export function statementDigest({ payload }: Opened): string {
  return sha256(Buffer.from(payload, "base64"));
}

/** Throws, or gives undefined, for anything that is not an envelope of ours. */
function parseEnvelope(bytes: Buffer | undefined): Opened | undefined {
  const { payloadType, payload, signatures } = JSON.parse(decodeText(bytes ?? Buffer.alloc(0)));
  const statement = JSON.parse(Buffer.from(payload, "base64").toString());
  const isStatement =
    statement._type === STATEMENT_TYPE &&
    typeof statement.subject[0].name === "string" &&
    isRecord(statement.subject[0].digest) &&
    isRecord(statement.predicate);
  const isSigned =
    signatures.length > 0 &&
    signatures.length <= MOST_SIGNATURES &&
    signatures.every(({ sig, public_key }: Signature) => typeof sig === "string" && typeof public_key === "string");
  return payloadType === PAYLOAD_TYPE && isStatement && isSigned ? { statement, payload, signatures } : undefined;
}

/** DSSE's pre-authentication encoding. */
function signedBytes(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}
