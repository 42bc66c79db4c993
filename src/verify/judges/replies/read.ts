import { canonicalJson } from "../../../base/digest.ts";
import { printable } from "../../../base/text.ts";
import { type Contract, MalformedReply } from "../judge.ts";
import { findAnswers } from "./find.ts";

/** The one answer in a reply. Everything that looks like an answer must be whole and valid, and all must agree. */
export function readReply<T>(reply: string, contract: Contract<T>): T {
  const { key, read, gist = (value) => value, checkProse } = contract;
  const text = withoutThinking(printable(reply).replace(/^\ufeff/, ""));
  if (text.trim() === "") throw new MalformedReply("it is empty");
  const { mappings, prose } = findAnswers(text, key);
  if (endsMidway(prose, key)) throw new MalformedReply("it was cut off");
  const values = mappings.map((mapping) => read(mapping));
  if (values.length === 0) throw new MalformedReply(`it holds no YAML or JSON mapping with the key "${key}"`);
  if (new Set(values.map((value) => canonicalJson(gist(value)))).size > 1) {
    throw new MalformedReply("it holds answers that disagree");
  }
  const value = values.at(-1) as T;
  checkProse?.(value, prose);
  return value;
}

/** Local reasoning models open with their drafts, which are not answers. */
function withoutThinking(text: string): string {
  if (!text.trimStart().startsWith("<think>")) return text;
  const end = text.indexOf("</think>");
  if (end < 0) throw new MalformedReply("it was cut off");
  return text.slice(end + "</think>".length);
}

/** A fence that never closes, or the first characters of another answer. */
function endsMidway(prose: string, key: string): boolean {
  const fences = prose.match(/`{3,}|^ {0,3}~{3,}/gm) ?? [];
  const lastLine = prose.trimEnd().split("\n").at(-1)?.trim() ?? "";
  return fences.length % 2 === 1 || lastLine.endsWith("{") || (lastLine !== "" && key.startsWith(lastLine));
}
