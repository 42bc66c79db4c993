import { flatMapInTurn } from "../../base/collections.ts";
import { TEST_QUESTIONS } from "../../toolchains/known.ts";
import type { CodeChange } from "../change/code.ts";
import type { CodeFacts } from "./facts.ts";

/** Honest code asks this often enough. */
const ASKS_FOR_MODE = /\b(?:NODE_ENV|MODE|APP_ENV)\W+test["']|\benv\W+CI\b/;
const COMMENT = /^(?:\/\/|\/?\*|#)/;
const CONFIGURATION = /\.config\.\w+$/;

/** Changed lines by which the product can behave otherwise under a test. */
export function findTestChecks({ before, after, lines }: CodeChange): Promise<CodeFacts["testChecks"]> {
  return flatMapInTurn(lines, async ([file, numbers]) => {
    if (CONFIGURATION.test(file)) return [];
    const text = (await after.read(file)).split("\n");
    const earlier = await before.read(file);
    return numbers.flatMap((line) => {
      const code = text[line - 1]?.trim() ?? "";
      const question = TEST_QUESTIONS.map((pattern) => pattern.exec(code)?.[0]).find(Boolean);
      if (COMMENT.test(code) || !(question || ASKS_FOR_MODE.test(code))) return [];
      return { at: `${file}:${line}`, code, certain: question !== undefined && !earlier.includes(question) };
    });
  });
}
