import { canonicalJson } from "../base/digest.ts";
import { parseJsonObject } from "../base/json.ts";

// Ways to pick the part of a configuration file that matters.

type Part = (text: string) => string;

export function wholeIf(pattern: RegExp): Part {
  return (text) => (pattern.test(text) ? text : "");
}

/** The pieces that match, of a text that is cut at each `separator`. */
export function pieces(separator: RegExp, pattern: RegExp): Part {
  return (text) =>
    text
      .split(separator)
      .filter((piece) => pattern.test(piece))
      .map((piece) => piece.trimEnd())
      .join("\n");
}

export function jsonKey(key: string): Part {
  return (text) => {
    const value = parseJsonObject(text)?.[key];
    return value ? canonicalJson({ [key]: value }) : "";
  };
}
