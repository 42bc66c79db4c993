import { homedir } from "node:os";
import { escapeRegExp } from "./text.ts";

const SECRET_NAME = /(^|_)(API)?(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASS|CREDENTIALS?|DSN|PAT)S?($|_)|PASSWORD/i;
// Shorter values are too likely to be ordinary words and numbers.
const SHORTEST_SECRET = 8;
const SECRET = "[redacted]";
const KNOWN_TOKENS =
  /\b(?:gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255}|sk-(?=[\w-]{0,60}\d)[\w-]{32,255}|xox[abprs]-[\w-]{20,255}|AKIA[A-Z0-9]{16}|npm_[A-Za-z0-9]{36})|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\:,]{0,8000}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/g;
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}(?=@)/g;

/** Takes secrets' values and this machine's paths out of text that will be stored, since receipts get committed. */
export class Redactor {
  readonly #secrets = new Set<string>();
  readonly #folders = new Map<string, string>();
  #pattern: RegExp | undefined;

  constructor() {
    this.addVariables(process.env);
    this.addFolder(homedir(), "~");
  }

  /** Learns the values of variables whose names say that they are secret. */
  addVariables(variables: Record<string, string | undefined>): void {
    for (const [name, value] of Object.entries(variables)) {
      if (value && SECRET_NAME.test(name) && !/_(FILE|PATH|DIR)$|^GIT_CONFIG_KEY/.test(name)) this.addSecret(value);
    }
  }

  addSecret(value: string): void {
    for (const form of [value, JSON.stringify(value).slice(1, -1), ...value.split(/\r?\n/)]) {
      if (form.length >= SHORTEST_SECRET) this.#secrets.add(form);
    }
    this.#pattern = undefined;
  }

  addFolder(folder: string, replacement: string): void {
    if (folder.length > 1) this.#folders.set(folder, replacement);
    this.#pattern = undefined;
  }

  text(text: string): string {
    this.#pattern ??= this.#compile();
    return text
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
    const longestFirst = (a: string, b: string): number => b.length - a.length;
    const secrets = [...this.#secrets].sort(longestFirst).map(escapeRegExp);
    const folders = [...this.#folders.keys()]
      .sort(longestFirst)
      .map((folder) => `(?<![\\w.-])${escapeRegExp(folder)}(?![\\w-])`);
    return new RegExp([...secrets, ...folders].join("|") || "(?!)", "g");
  }
}
