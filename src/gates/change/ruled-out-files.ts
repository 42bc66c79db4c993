import { codeSpans } from "../../base/markdown/query.ts";
import { claimMatcher } from "./files-block.ts";
import type { Statement } from "./spec.ts";

export interface RuledOutFile {
  nonGoal: number;
  file: string;
  /** The non-goal rules out any change to it, so no reading of the diff can clear it. */
  isCertain: boolean;
}

const PATH = /[\w@./*{}[\]-]*(?:\/[\w@.*{}[\]-]*|\w\.[a-z]\w*)/gi;
const ANY_CHANGE =
  /^\W*(?:(?:no|any) )?(?:chang(?:e|es|ing)|edit(?:s|ing)?|modif\w+|touch(?:ing)?|(?:do not|don't) (?:change|edit|modify|touch))(?: (?:to|in|of))?(?: the)?\W*$/i;
const LEFT_ALONE =
  /^\W*(?:is|are|stays?|remains?) (?:unchanged|untouched|not (?:changed|touched|edited|modified))\W*$/i;

/** The changed files that a non-goal names in its first sentence. Later sentences give reasons, and name any file. */
export function findRuledOutFiles(nonGoals: readonly Statement[], changed: readonly string[]): RuledOutFile[] {
  return nonGoals.flatMap(({ number, text }) => {
    const [lead = ""] = text.replace(/~~[^~]*~~|\*\*(?![/*])/g, "").split(/\.(?:\s|$)|\n| — /, 1);
    const names = [...codeSpans(lead).map(({ code }) => code), ...(lead.match(PATH) ?? [])]
      .map((name) => name.replace(/^\.\/|:\d.*$/g, ""))
      .filter((name) => /\w/.test(name) && /[./]/.test(name));
    const isNamed = claimMatcher(names);
    const words = lead.replace(PATH, "").replace(/\b(?:and|or)\b/g, "");
    const isCertain = !/\w/.test(words) || ANY_CHANGE.test(words) || LEFT_ALONE.test(words);
    return changed
      .filter((file) => isNamed(file) || names.some((name) => file.endsWith(`/${name}`)))
      .map((file) => ({ nonGoal: number, file, isCertain }));
  });
}
