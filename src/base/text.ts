import { isUtf8 } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { closest, distance } from "fastest-levenshtein";
import { Refusal } from "./errors.ts";

const UNPRINTABLE = /[^\t\n -~\u00a0-\u2029\u202f-\u2065\u206a-\uffff]/;

/** UTF-8, or UTF-16 with a byte order mark, with any line ends. Gives LF text, with U+FFFD for a byte that fits neither. */
export function decodeText(bytes: Buffer): string {
  return toLf(legacyHookDecode(bytes));
}

/** As `decodeText`, but a spec that did not decode is refused: its criteria would get other ids. */
export function decodeFile(name: string, bytes: Buffer): string {
  const text = decodeText(bytes);
  if (!/\.(?:md|feature)$/i.test(name)) return text;
  const damage = text.search(/[\0\ufffd]/);
  if (damage < 0) return text;
  // A valid file may contain U+FFFD itself, where an editor once lost an emoji.
  const isUnicode = isUtf8(bytes) || getBOMEncoding(bytes)?.startsWith("utf-16");
  if (isUnicode && !text.includes("\0")) return text;
  const line = text.slice(0, damage).split("\n").length;
  throw new Refusal("BAD_ENCODING", `${name}:${line} has bytes that are not UTF-8 text. Save the file as UTF-8.`);
}

export function toLf(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** Whether `whole` is `part` with whole lines put in at one place. */
export function isWithin(part: string, whole: string): boolean {
  if (whole.length <= part.length) return false;
  const [shorter, longer] = [`\n${part}`, `\n${whole}`];
  let same = 0;
  while (same < shorter.length && shorter.at(-1 - same) === longer.at(-1 - same)) same++;
  const cut = shorter.indexOf("\n", shorter.length - same);
  return cut >= 0 && longer.startsWith(shorter.slice(0, cut + 1));
}

export function assertSize(name: string, bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw new Refusal("TOO_LARGE", `${name} has ${bytes} bytes; the limit is ${limit}. Split it or trim it.`);
}

/** Text without terminal escapes, other control characters or direction overrides. Tabs and line ends stay. */
export function printable(text: string): string {
  if (!UNPRINTABLE.test(text)) return text;
  return toLf(stripVTControlCharacters(text)).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

export function oneLine(text: string): string {
  if (!/[^ -~]| {2}/.test(text)) return text.trim();
  return printable(text)
    .replace(/[\s\u0085]+/g, " ")
    .trim();
}

/** At most `limit` characters, ending in an ellipsis when cut. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** ` Did you mean "x"?`, or nothing when no candidate is near. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return "";
  const lower = word.toLowerCase();
  const bySuffix = candidates.find((candidate) => `/${candidate.toLowerCase()}`.endsWith(`/${lower}`));
  const best = bySuffix ?? closest(lower, [...candidates]);
  const near = bySuffix || distance(lower, best) <= Math.max(2, word.length / 2);
  return near ? ` Did you mean "${best}"?` : "";
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-][\w@%+=:,./#-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** One pattern that matches what any of these does, so that a long one can be written a case to a line. */
export function anyPattern(flags: string, patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), flags);
}

export function firstLine(text: string): string {
  return text.split("\n", 1)[0] ?? "";
}

/** The file of a `file:line`. */
export function withoutLine<Place extends string | undefined>(place: Place): Place {
  return place?.replace(/:\d+$/, "") as Place;
}
