import { stemmer } from "stemmer";
import { remember } from "../../../base/collections.ts";

/** Grammar, and the keywords of specs and tests. They would match everything. */
const STOP_WORDS = new Set(
  `a an and any are as at be been but by can does for from given has have if in into is it its must of on or scenario
  shall should so system test tests that the their then there this to was when which will with`.split(/\s+/),
);
/** `parseHTMLText` is three words. Chinese, Japanese and Korean are taken a character at a time. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}\p{M}*|\d+/gu;

const stems = new Map<string, string>();

/** The stems of a text's words, in order. */
export function toStems(text: string): string[] {
  const found: string[] = [];
  for (const word of text.match(WORD) ?? []) {
    const stem = remember(stems, word, () => (STOP_WORDS.has(word.toLowerCase()) ? "" : stemmer(word)));
    if (stem !== "") found.push(stem);
  }
  return found;
}

/** Each two neighbours as one term, so that a shared phrase counts for more than its words. */
export function toPairs(words: readonly string[]): string[] {
  return words.slice(1).map((word, index) => `${words[index]} ${word}`);
}
