import { createHash, createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import fs from "node:fs";
import { attempt, messageOf, Refusal } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import { signWithSsh, verifyWithSsh } from "./ssh.ts";

// A public key is held as one line: OpenSSH's type and base64, or else the base64 of a PEM key.

export type Signer = (data: Buffer) => { publicKey: string; signature: Buffer };

const SSH_KEY = /^(?:ssh|ecdsa|sk)-[\w@.-]+ AAAA[A-Za-z0-9+/]+={0,2}$/;
/** A `.pub` file's line, or a line of git's allowed signers that has no options. */
const SSH_LINE = /^(?:[^\s=]+@[^\s=]+\s+)?((?:ssh|ecdsa|sk)-[\w@.-]+)\s+(AAAA[A-Za-z0-9+/]+={0,2})(?:[ \t].*)?$/;
const PEM_PUBLIC_KEY = /^-----BEGIN PUBLIC KEY-----([\sA-Za-z0-9+/=]+)-----END PUBLIC KEY-----$/;

/** Opens a PEM private key, or an OpenSSH key. The public half of the latter stands for a key in the SSH agent. */
export function openSigner(file: string): Signer {
  const text = readKeyFile(file);
  if (text.includes("OPENSSH PRIVATE KEY") || SSH_LINE.test(text)) return (data) => signWithSsh(file, data);
  try {
    const key = createPrivateKey({ key: text, passphrase: "" });
    const publicKey = publicKeyLine(createPublicKey(key));
    return (data) => ({ publicKey, signature: sign(hashAlgorithm(key), data, key) });
  } catch {
    const hint = 'Use an SSH key, or make one with "openssl genpkey -algorithm ed25519 -out key.pem".';
    throw new Refusal(
      "BAD_KEY",
      `${file} is neither an OpenSSH key nor a PEM private key without a passphrase. ${hint}`,
    );
  }
}

function readKeyFile(file: string): string {
  try {
    return decodeText(fs.readFileSync(file)).trim();
  } catch (error) {
    throw new Refusal(
      "BAD_KEY",
      `The key ${file} cannot be read (${messageOf(error)}). Check the path given to --key.`,
    );
  }
}

export function isValidSignature(publicKey: string, data: Buffer, signature: Buffer): boolean {
  if (SSH_KEY.test(publicKey)) return verifyWithSsh(publicKey, data, signature);
  const key = decodePublicKey(publicKey);
  // Verifying throws for a key that cannot sign at all, such as X25519.
  return key !== undefined && attempt(() => verify(hashAlgorithm(key), data, key, signature)) === true;
}

/** The keys that `signers:` lists. */
export function parseSigners(signers: readonly string[]): string[] {
  return signers.map((entry, index) => {
    const [, type, sshKey] = SSH_LINE.exec(entry.trim()) ?? [];
    if (sshKey) return `${type} ${sshKey}`;
    const key = decodePublicKey(PEM_PUBLIC_KEY.exec(entry.trim())?.[1] ?? "");
    if (key) return publicKeyLine(key);
    // The entry is not quoted back, since it may be a secret.
    const problem = entry.includes("PRIVATE KEY")
      ? "is a private key. Replace that key, since others can read it, and list only the new one's public half"
      : 'is not one public key. Give the line of a .pub file, or a PEM block that starts "-----BEGIN PUBLIC KEY-----"';
    throw new Refusal("BAD_SETTINGS", `Entry ${index + 1} of signers in verdict.yaml ${problem}.`);
  });
}

/** For an SSH key, this is what `ssh-keygen -l` prints. */
export function fingerprint(publicKey: string): string {
  const bytes = Buffer.from(publicKey.split(" ").at(-1) ?? "", "base64");
  return `SHA256:${createHash("sha256").update(bytes).digest("base64").replace(/=+$/, "")}`;
}

/** The key as it is written under `signers:`. */
export function signersEntry(publicKey: string): string {
  return SSH_KEY.test(publicKey) ? publicKey : `-----BEGIN PUBLIC KEY----- ${publicKey} -----END PUBLIC KEY-----`;
}

function decodePublicKey(base64: string): KeyObject | undefined {
  return attempt(() => createPublicKey({ key: Buffer.from(base64, "base64"), format: "der", type: "spki" }));
}

function publicKeyLine(key: KeyObject): string {
  return key.export({ format: "der", type: "spki" }).toString("base64");
}

/** Ed25519 hashes its input itself. */
function hashAlgorithm({ asymmetricKeyType }: KeyObject): string | null {
  return asymmetricKeyType?.startsWith("ed") ? null : "sha256";
}
