import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { unique } from "./collections.ts";
import { REDACTED, Secret, SecretPieces, SHORTEST_SECRET } from "./secret.ts";
import { escapeRegExp } from "./text.ts";
import { redactTokens } from "./token-shapes.ts";
import {
  type Found,
  findLabelledSecrets,
  findRandomWords,
  findSecretsInVariable,
  SECRECY,
  type Secrecy,
} from "./variable-secrecy.ts";

/** A password such as `hunter2` is short, but no word and no number. */
const SHORT_PASSWORD = /^(?=.*[a-z])(?=.*[^a-z]).{6,}$/i;
/** Fields that can hold a program's output even when that is one word. */
const OUTPUT_FIELD = /^(?:justification|summary|detail|message|failure|reason|actual|output|ref)$/;

/** Fields that name a test, by which a later run or a person finds it again. */
const TEST_FIELD = /^(?:target|written|rerun)$/;
/** The source of what is only guessed to be secret. */
const PRINTED = "a command's output";

const MOST_LABELLED = 200;
/** The digest in an evidence path looks like a random key, but redacting it would cut a receipt off from its evidence. */
const EVIDENCE_PATH = /(receipts\/evidence\/[\da-f/]+)/;

interface Compiled {
  /** Longest first. */
  secrets: { secret: Secret; secrecy: Secrecy; source: string }[];
  pieces: SecretPieces;
  folders: RegExp;
}

/** Takes secrets and this machine's paths out of text that will be stored, since receipts get committed. */
export class Redactor {
  readonly #values = new Map<string, { secrecy: Secrecy; source: string }>();
  readonly #folders = new Map<string, string>();
  readonly #printed = new Set<string>();
  #projectPaths = "";
  readonly #testNames = new Set<string>();
  #compiled: Compiled | undefined;

  constructor() {
    this.addVariables(process.env);
    this.addFolder(homedir(), "~");
  }

  /** Learns every value that is not known to be harmless. `file` names the file that they come from, if any. */
  addVariables(variables: Record<string, string | undefined>, file?: string): void {
    for (const [name, value = ""] of Object.entries(variables)) {
      this.add(findSecretsInVariable(name, value, file !== undefined), `${name} in ${file ?? "the environment"}`);
    }
  }

  addSecret(value: string): void {
    this.add([[value, "known"]], "the judge's key");
  }

  /** `source` says where they were found, in words that a person can be shown. */
  add(found: readonly Found[], source: string): void {
    for (const [untrimmed, secrecy] of found) {
      const value = untrimmed.trim();
      const isLongEnough =
        value.length >= SHORTEST_SECRET || (isAtLeast(secrecy, "likely") && SHORT_PASSWORD.test(value));
      const before = this.#values.get(value);
      if (!isLongEnough) continue;
      // A guess is dropped in some places, so it never stands in for having seen where a value comes from.
      if (before && source === PRINTED && isAtLeast(before.secrecy, "private")) continue;
      const isGuessed = before?.source === PRINTED && isAtLeast(secrecy, "private");
      if (before && !isGuessed && isAtLeast(before.secrecy, secrecy)) continue;
      this.#values.set(value, { secrecy, source });
      this.#compiled = undefined;
    }
  }

  /** Learns from a program's output what looks like a secret, for it may come from a place that nobody observed. */
  addPrinted(output: string): void {
    this.add(findLabelledSecrets(output).slice(0, MOST_LABELLED), PRINTED);
    for (const word of findRandomWords(output)) {
      if (this.#printed.has(word) || (/[_-]/.test(word) && this.#projectPaths.includes(word))) continue;
      this.#printed.add(word);
      this.#compiled = undefined;
    }
  }

  addFolder(folder: string, replacement: string): void {
    if (folder.length > 1) this.#folders.set(folder, replacement);
    this.#compiled = undefined;
  }

  /** A value that is part of a committed path, such as a package's name, is no secret unless its variable says so. */
  setProjectPaths(paths: Iterable<string>): void {
    this.#projectPaths = [...paths].join("\n");
    this.#compiled = undefined;
  }

  /** Runners print the names of tests, which may hold a sample key or id. That alone does not make it a secret. */
  addTestNames(names: readonly string[]): void {
    for (const name of names) this.#testNames.add(name);
    this.#compiled = undefined;
  }

  text(text: string): string {
    return this.#redact(text, "possible");
  }

  /** For text that quotes committed source, which must stay readable. Nothing is taken out on a guess. */
  source(text: string): string {
    return this.#redact(text, "private");
  }

  /**
   * A copy with every string redacted. Later runs compare a criterion's text and look up paths, branches and commits, so
   * those lose only what is known to be secret. A lone word stays: it may be a schema's keyword that a password equals.
   */
  value<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (key, member: unknown) => {
      if (typeof member !== "string" || /^[a-z_-]{1,12}$/i.test(member)) return member;
      if (TEST_FIELD.test(key) && /\s/.test(member)) return this.source(member);
      const isProse = OUTPUT_FIELD.test(key) || (/\s/.test(member) && !["text", "id", "location"].includes(key));
      return this.#redact(member, isProse ? "possible" : "known");
    });
  }

  /** Where each secret that stands in this text comes from. The secrets themselves are not given. */
  findSources(text: string, least: Secrecy): string[] {
    const found = this.#compile().secrets.filter(
      ({ secret, secrecy }) => isAtLeast(secrecy, least) && secret.redact(text) !== text,
    );
    return unique(found.map(({ source }) => source));
  }

  #redact(text: string, least: Secrecy): string {
    const { secrets, pieces, folders } = this.#compile();
    const takesGuesses = least === "possible";
    let rest = secrets
      .filter(({ secrecy, source }) => isAtLeast(secrecy, least) && (takesGuesses || source !== PRINTED))
      .reduce((kept, { secret }) => secret.redact(kept), text);
    rest = redactTokens(rest.replace(folders, (found) => this.#folders.get(found) ?? REDACTED));
    if (!takesGuesses) return rest;
    return rest
      .split(EVIDENCE_PATH)
      .map((part, index) => (index % 2 === 1 ? part : pieces.redact(part)))
      .join("");
  }

  #compile(): Compiled {
    if (this.#compiled) return this.#compiled;
    const folders = [...this.#folders.keys()].sort(longestFirst);
    const isPublic = (value: string): boolean =>
      this.#projectPaths.includes(value) || folders.some((folder) => fs.existsSync(path.resolve(folder, value)));
    const testNames = [...this.#testNames].join("\n");
    const values = [...this.#values]
      .filter(([value, { secrecy }]) => secrecy === "known" || !isPublic(value))
      .filter(([value, { source }]) => source !== PRINTED || !testNames.includes(value));
    const patterns = folders.map((folder) => `(?<![\\w.-])${escapeRegExp(folder)}(?![\\w-])`);
    this.#compiled = {
      secrets: values
        .sort(([a], [b]) => longestFirst(a, b))
        .map(([value, facts]) => ({ ...facts, secret: new Secret(value) })),
      pieces: new SecretPieces([
        ...[...this.#printed].filter((word) => !testNames.includes(word)),
        ...values.flatMap(([value, { secrecy }]) => (secrecy === "possible" ? [] : value)),
      ]),
      folders: new RegExp(patterns.join("|") || "(?!)", "g"),
    };
    return this.#compiled;
  }
}

function isAtLeast(secrecy: Secrecy, least: Secrecy): boolean {
  return SECRECY.indexOf(secrecy) >= SECRECY.indexOf(least);
}

function longestFirst(a: string, b: string): number {
  return b.length - a.length;
}
