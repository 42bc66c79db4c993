import { isRecord } from "../../../base/collections.ts";
import { escapeRegExp } from "../../../base/text.ts";
import { MalformedReply } from "../judge.ts";
import { indentOf, parseLooseYaml, parseStrictYaml } from "./loose-yaml.ts";

export interface Found {
  mappings: Record<string, unknown>[];
  /** The reply without them. */
  prose: string;
}

interface Span {
  start: number;
  end: number;
  /** Absent for an object that is not an answer. */
  mapping?: Record<string, unknown>;
}

// A reply that loops is malformed anyway, and each answer costs a pass over the text.
const MOST_ANSWERS = 20;

/** The JSON objects and YAML blocks that have `key` at their top level, wherever they stand in the text. */
export function findAnswers(text: string, key: string): Found {
  const exact = scan(text, key, "");
  // "Verdict: …" may be an answer, but beside one in the form that was asked for it is a sentence.
  return exact.mappings.length > 0 ? exact : scan(text, key, "i");
}

function scan(text: string, key: string, flags: "" | "i"): Found {
  const name = escapeRegExp(key);
  const opening = new RegExp(`^[ \\t]*${name} ?:|\\{\\s*(?:"|'?${name}'? ?:)`, `gm${flags}`);
  const found: Found = { mappings: [], prose: "" };
  let cursor = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const isObject = match[0].startsWith("{");
    const span = isObject ? objectAt(text, match.index, key) : blockAt(text, match.index, cursor, key, flags);
    opening.lastIndex = span.end;
    if (!span.mapping) continue;
    if (found.mappings.push(span.mapping) > MOST_ANSWERS) throw new MalformedReply("it holds many answers");
    found.prose += `${text.slice(cursor, span.start)}\n`;
    cursor = span.end;
  }
  found.prose += text.slice(cursor);
  return found;
}

function objectAt(text: string, start: number, key: string): Span {
  const { end, closed } = endOfObject(text, start);
  const source = text.slice(start, end);
  const namesKey = new RegExp(`\\b${escapeRegExp(key)}["']? ?:`, "i").test(source);
  if (!closed && (namesKey || end >= text.trimEnd().length)) throw new MalformedReply("it was cut off");
  if (!closed || !namesKey) return { start, end };
  return { start, end, mapping: asAnswer(parseStrictYaml(source), key) };
}

/** Where the braces balance, or else where the text or its fence ends. */
function endOfObject(text: string, start: number): { end: number; closed: boolean } {
  let depth = 0;
  let quoted = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (text.startsWith("\n```", index)) return { end: index, closed: false };
    if (character === '"') quoted = !quoted;
    else if (quoted) index += character === "\\" ? 1 : 0;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return { end: index + 1, closed: true };
  }
  return { end: text.length, closed: false };
}

/** The YAML mapping around the key's line, which begins at `at`. It reaches back no further than `floor`. */
function blockAt(text: string, at: number, floor: number, key: string, flags: string): Span {
  const [first = "", ...below] = text.slice(at).split("\n");
  const above = text.slice(floor, at).split("\n").slice(0, -1);
  const indent = indentOf(first);
  const keyPattern = new RegExp(`^[a-z_][\\w-]*(?= ?:(\\s|$))`, flags);
  const keyOf = (line: string): string | undefined =>
    indentOf(line) === indent ? keyPattern.exec(line.trimStart())?.[0].toLowerCase() : undefined;
  const belongs = (line: string): boolean => {
    if (keyOf(line) !== undefined) return keyOf(line) !== key;
    if (line.trim() === "" || indentOf(line) > indent) return true;
    return indentOf(line) === indent && /^(-( |$)|[\]}]\s*$|# )/.test(line.trimStart());
  };

  const ending = below.findIndex((line) => !belongs(line));
  const after = ending < 0 ? below : below.slice(0, ending);
  const reach = above.slice(above.findLastIndex((line) => !belongs(line)) + 1);
  const earliest = reach.findIndex((line) => keyOf(line) !== undefined);
  const before = earliest < 0 ? [] : reach.slice(earliest);
  const lines = [...before, first, ...after];
  const start = at - before.reduce((length, line) => length + line.length + 1, 0);
  const unindented = lines.map((line) => line.slice(indent));
  const mapping = asAnswer(parseLooseYaml(unindented, key), key);
  if (!mapping) throw new MalformedReply(`"${key}" is not written as a YAML key`);
  return { start, end: start + lines.join("\n").length, mapping };
}

function asAnswer(value: unknown, key: string): Record<string, unknown> | undefined {
  if (!isRecord(value)) return undefined;
  const names = Object.keys(value).filter((name) => name.toLowerCase() === key.toLowerCase());
  if (names.length > 1) throw new MalformedReply(`it gives "${key}" twice`);
  if (names.length === 0) return undefined;
  if (names[0] === key) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name.toLowerCase(), member]));
}
