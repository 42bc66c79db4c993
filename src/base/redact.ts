import { homedir } from "node:os";
import { unique } from "./collections.ts";
import { escapeRegExp } from "./text.ts";

const SECRET_NAME =
  /(^|_)(API|AUTH|ACCESS)?(KEY|TOKEN|SECRET|PASSWD|PASS|PASSPHRASE|CREDENTIAL|DSN|PAT|AUTHORIZATION)S?($|_)|PASSWORD|_AUTH$/i;
const HARMLESS_NAME = /_(FILE|PATH|DIR)$|^GIT_CONFIG_KEY|CACHE_KEY/;
// Shorter values are too likely to be ordinary words and numbers.
const SHORTEST_SECRET = 8;
const SECRET = "[redacted]";
const KNOWN_TOKENS =
  /\b(?:gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255}|sk-(?=[\w-]{0,60}\d)[\w-]{32,255}|xox[abprs]-[\w-]{20,255}|AKIA[A-Z0-9]{16}|npm_[A-Za-z0-9]{36})|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\:,]{0,8000}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/g;
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}(?=@)/g;

/** Takes secrets' values and this machine's paths out of text that will be stored, since receipts get committed. */
export class Redactor {
  #secrets: string[] = [];
  readonly #folders = new Map<string, string>();
  #pattern: RegExp | undefined;

  constructor() {
    this.addVariables(process.env);
    this.addFolder(homedir(), "~");
  }

  /** Learns the values of variables whose names say that they are secret. */
  addVariables(variables: Record<string, string | undefined>): void {
    for (const [name, value] of Object.entries(variables)) {
      const words = name.replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_");
      if (value && SECRET_NAME.test(words) && !HARMLESS_NAME.test(name)) this.addSecret(value);
    }
  }

  addSecret(value: string): void {
    if (value.length < SHORTEST_SECRET) return;
    const bytes = Buffer.from(value);
    const encoded = [
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(bytes.toString()),
      bytes.toString("base64"),
    ];
    const forms = [value, ...encoded, ...value.split(/\r?\n/)].filter(({ length }) => length >= SHORTEST_SECRET);
    this.#secrets = unique([...this.#secrets, ...forms]).sort(longestFirst);
  }

  addFolder(folder: string, replacement: string): void {
    if (folder.length > 1) this.#folders.set(folder, replacement);
    this.#pattern = undefined;
  }

  text(text: string): string {
    this.#pattern ??= this.#compile();
    return this.#secrets
      .reduce(withoutSecret, text)
      .replace(this.#pattern, (found) => this.#folders.get(found) ?? SECRET)
      .replace(KNOWN_TOKENS, SECRET)
      .replace(URL_PASSWORD, `$1${SECRET}`);
  }

  /** A copy with every string redacted. A lone word stays: it may be a schema's keyword that a weak password equals. */
  value<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_key, member: unknown) =>
      typeof member === "string" && !/^[a-z_-]{1,12}$/i.test(member) ? this.text(member) : member,
    );
  }

  #compile(): RegExp {
    const folders = [...this.#folders.keys()]
      .sort(longestFirst)
      .map((folder) => `(?<![\\w.-])${escapeRegExp(folder)}(?![\\w-])`);
    return new RegExp(folders.join("|") || "(?!)", "g");
  }
}

/** Also takes out a secret's beginning where an ellipsis cuts it short, as summaries and test runners do. */
function withoutSecret(text: string, secret: string): string {
  const opening = secret.slice(0, SHORTEST_SECRET);
  if (!text.includes(opening)) return text;
  const rest = text.replaceAll(secret, SECRET);
  let [kept, from] = ["", 0];
  for (const { index: cut } of rest.matchAll(/…|\.{3}/g)) {
    const before = rest.slice(from, cut);
    let start = before.indexOf(opening, before.length - secret.length);
    while (start >= 0 && !secret.startsWith(before.slice(start))) start = before.indexOf(opening, start + 1);
    kept += start < 0 ? before : before.slice(0, start) + SECRET;
    from = cut;
  }
  return kept + rest.slice(from);
}

function longestFirst(a: string, b: string): number {
  return b.length - a.length;
}
