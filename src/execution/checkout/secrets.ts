import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import { listFolder } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Redactor } from "../../base/redact.ts";
import { decodeText } from "../../base/text.ts";

const HOLDS_SECRETS = /^\.env|\.env$|^\.dev\.vars$|^\.npmrc$/;
const IS_TEMPLATE = /\.(example|sample|template|dist)$/;
// A long run of letters and digits is a key, whatever its variable is called.
const LONG_WORD = /[A-Za-z0-9]{20,}/g;

/**
 * Teaches the redactor what commands can read, and so print, from files such as `.env`. A path that is a folder stands
 * for the files directly in it.
 */
export function learnSecrets(redactor: Redactor, paths: readonly string[]): void {
  const files = paths.flatMap((at) => [at, ...listFolder(at).map(({ name }) => path.join(at, name))]);
  for (const file of files.filter((at) => HOLDS_SECRETS.test(path.basename(at)) && !IS_TEMPLATE.test(at))) {
    const variables = variablesIn(file);
    redactor.addVariables(variables);
    for (const word of Object.values(variables).join(" ").match(LONG_WORD) ?? []) {
      if (/\d/.test(word) && /\D/.test(word)) redactor.addSecret(word);
    }
  }
}

function variablesIn(file: string): Record<string, string> {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LIMITS.settingsBytes) return {};
  return parseEnv(decodeText(fs.readFileSync(file))) as Record<string, string>;
}
