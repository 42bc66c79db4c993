import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { errorCode, Refusal } from "../../base/errors.ts";
import { makeTempFolder } from "../../base/temp.ts";
import { oneLine } from "../../base/text.ts";

// OpenSSH does the work, so that agents, passphrases and keys that need a touch behave as they do for git.

/** Keeps a signature made for git or for a file from counting here. */
const NAMESPACE = "verdict";
const ARMOUR = /-----[A-Z ]+-----|\s/g;
/** A signature starts with "SSHSIG" and a version, and then gives the public key. */
const KEY_OFFSET = 10;

export function signWithSsh(keyFile: string, data: Buffer): { publicKey: string; signature: Buffer } {
  const { status, stdout, stderr } = sshKeygen(["-Y", "sign", "-q", "-f", keyFile, "-n", NAMESPACE], data);
  if (status !== 0) {
    const reason = oneLine(stderr.toString()).replace(/@{3,} ?/g, "");
    throw new Refusal("BAD_KEY", `ssh-keygen could not sign with ${keyFile}: ${reason}`);
  }
  const key = readField(Buffer.from(stdout.toString().replace(ARMOUR, ""), "base64"), KEY_OFFSET);
  return { publicKey: `${readField(key, 0)} ${key.toString("base64")}`, signature: stdout };
}

export function verifyWithSsh(publicKey: string, data: Buffer, signature: Buffer): boolean {
  const folder = makeTempFolder("ssh");
  try {
    const [signers, signatureFile] = [path.join(folder, "signers"), path.join(folder, "signature")];
    fs.writeFileSync(signers, `signer ${publicKey}\n`);
    fs.writeFileSync(signatureFile, signature);
    const verify = ["-Y", "verify", "-f", signers, "-I", "signer", "-n", NAMESPACE, "-s", signatureFile];
    return sshKeygen(verify, data).status === 0;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function sshKeygen(args: string[], input: Buffer): SpawnSyncReturns<Buffer> {
  const result = spawnSync("ssh-keygen", args, { input });
  if (errorCode(result.error) !== "ENOENT") return result;
  throw new Refusal(
    "NO_SSH_KEYGEN",
    "An SSH signature needs ssh-keygen, which is not on PATH. Install OpenSSH 8.2 or later.",
  );
}

/** SSH writes a length in four bytes, then that many bytes. */
function readField(bytes: Buffer, offset: number): Buffer {
  return bytes.subarray(offset + 4, offset + 4 + bytes.readUInt32BE(offset));
}
