import path from "node:path";
import { remember, unique } from "../../../base/collections.ts";
import { globMatcher } from "../../../base/glob.ts";
import { codeSpans } from "../../../base/markdown/query.ts";

export interface Output {
  /** A file, a folder or a glob. */
  path: string;
  /** What the plan says about it, such as "patched" or "CREATE". */
  note: string;
  action: "create" | "modify" | "delete";
}

const PATH = /^[\p{L}\p{N}_.@~+*?[\]{},()$/\\-]+$/u;
const FILE_NAME = /\.[A-Za-z]\w{0,9}$|\/|^(?:Makefile|Dockerfile|LICENSE|README|Gemfile|Procfile|CODEOWNERS)$/;
const LEADING_VERB = /^(new|created?|updated?|modif(?:y|ied)|patched|deleted?|removed?)(?: file)?:? +(.+)/i;
const matchers = new Map<string, (file: string) => boolean>();

/** The entries of `[a, b (x, y)]`. Commas in brackets or code spans separate nothing. */
export function splitList(text: string): string[] {
  const inner = /^\[.*\]$/s.test(text) ? text.slice(1, -1) : text;
  const entries = [""];
  let [depth, inCode] = [0, false];
  for (const character of inner) {
    if (character === "`") inCode = !inCode;
    else if (!inCode && "([{".includes(character)) depth++;
    else if (!inCode && ")]}".includes(character)) depth = Math.max(0, depth - 1);
    if (character === "," && depth === 0 && !inCode) entries.push("");
    else entries[entries.length - 1] += character;
  }
  return entries.map((entry) => entry.trim()).filter((entry) => !/^(?:none|null|n\/a|[-—]|)$/i.test(entry));
}

/** The files among a list's entries, and the entries that are prose. Bare names after prose continue it. */
export function readOutputs(entries: readonly string[]): { outputs: Output[]; others: string[] } {
  const outputs: Output[] = [];
  const others: string[] = [];
  let inProse = false;
  for (const entry of entries) {
    const files = filesOf(entry);
    if (inProse && /^(?:and )?[^\s/`]+$/.test(entry)) others[others.length - 1] += `, ${entry}`;
    else {
      if (files.length === 0) others.push(entry);
      outputs.push(...files);
      inProse = files.length === 0 && /\b(?:commit|containing|including|with|of)\b/i.test(entry);
    }
  }
  return { outputs, others };
}

function filesOf(entry: string): Output[] {
  const [, verb, rest] = LEADING_VERB.exec(entry) ?? [];
  if (rest && FILE_NAME.test(bareFile(rest) ?? "")) return filesOf(`${rest} (${verb})`);
  const text = entry.replace(/^(?:\*\*(?=[`\w])(.+?)\*\*|"(.+?)"|\[([^\]]+)\]\([^)]*\))/, (_, bold, quoted, link) =>
    quoted ? `\`${quoted}\`` : (bold ?? link),
  );
  const spans = codeSpans(text);
  const [span] = spans;
  const quoted =
    span && (span.start === 0 || FILE_NAME.test(span.code)) && !/\bcommit/i.test(text.slice(0, span.start));
  const first = quoted ? span.code : bareFile(text);
  if (!first) return [];
  const note = (quoted ? text.slice(0, span.start) + text.slice(span.end) : text.slice(first.length)).trim();
  const file = first.replaceAll("\\", "/");
  const siblings = splitList(/\(\+([^()]*)\)/.exec(note)?.[1] ?? "")
    .map((name) => name.replaceAll("`", ""))
    .filter((name) => PATH.test(name) && FILE_NAME.test(name))
    .map((name) => (name.includes("/") ? name : path.posix.join(path.posix.dirname(file), name)));
  return [file, ...siblings].map((name) => ({ path: name, note, action: actionOf(note) }));
}

/** The path that opens an entry. It may hold spaces if it starts in a folder or is all that the entry has. */
function bareFile(text: string): string | undefined {
  const head = text.split(/(?<!\s)\s+(?:\(|[—–]|--?\s)/, 1)[0] ?? "";
  const [word = "", ...rest] = head.split(/\s+/);
  if (!PATH.test(word.replace(/:$/, ""))) return undefined;
  if (rest.length === 0) return word.replace(/:$/, "");
  if (/\.[A-Za-z]\w{0,9}:?$|\/$/.test(word)) return word.replace(/:$/, "");
  if (word.includes("/")) return /\.[A-Za-z]\w{0,9}$/.test(head) ? head : word;
  return rest.length === 1 && /^[^/]*\.[A-Za-z]\w{0,9}$|^[^/]+\/[^/]/.test(head) && !/^commit/i.test(head)
    ? head
    : undefined;
}

function actionOf(note: string): Output["action"] {
  if (/^[\s(—–:-]*(?:deleted?|removed?)\s*(?:$|[),;—–-])/i.test(note)) return "delete";
  return /\b(?:modif|patch|updat|edit|added|chang|rewr|exist)/i.test(note) ? "modify" : "create";
}

export function isRunnable(file: string): boolean {
  return /\.(?:[cm]?[jt]sx?|py|rb|go|rs|sh|java|kt|swift|php|cs|c|cc|cpp)$/.test(file);
}

/** Whether a declared path, folder or glob holds a file. Letter case counts. */
export function covers(declared: string, file: string): boolean {
  if (file === declared || file.startsWith(`${declared}/`)) return true;
  return /[*?{]/.test(declared) && remember(matchers, declared, () => globMatcher([declared]))(file);
}

/** The words of a text that may be paths or file names. */
export function namesIn(text: string): string[] {
  const spans = codeSpans(text).map(({ code }) => code);
  const words = [...spans.filter((code) => !/\s.*\/|\s-/.test(code)), ...text.split(/[\s`'"(),;:<>|]+/)];
  return unique(
    words
      .map((word) => word.replace(/^\.\/|^\*\*(?!\/)|(?<!\/)\*\*$|[.!?]$/g, ""))
      .filter((word) => word.length < 400 && FILE_NAME.test(word) && !/^(?:e\.g|i\.e|\/)$/i.test(word)),
  );
}

/** Whether a name from prose is a file's path, or the end of it. */
export function isNameOf(name: string, file: string): boolean {
  return `/${file}`.endsWith(`/${name}`);
}
