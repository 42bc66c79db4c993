import { filterInTurn, flatMapInTurn, groupBy, once, remember, unique } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { oneLine, truncate } from "../../base/text.ts";
import { isProductPath, type Product } from "../../execution/proof/product.ts";
import { BUILD } from "../../generated/build.ts";
import { listFilesHolding } from "../../repo/comparison.ts";
import { isManifest, TEST_QUESTIONS } from "../../toolchains/known.ts";
import { type Node, readSyntax } from "../../toolchains/source/grammars.ts";
import { isTestOnly, languageOf } from "../../toolchains/source/paths.ts";
import type { Change } from "../change/change.ts";
import { type CodeChange, isProductCode } from "../change/code.ts";
import { findExamples } from "../change/examples.ts";
import { type FixedAnswer, findTestModeReturns, readFixedAnswers } from "../change/fixed-answers.ts";
import { isCommonValue, Literals } from "../change/literals.ts";
import type { FactContext } from "./context.ts";
import type { CodeFacts } from "./facts.ts";

const COMMENT = /^(?:\/\/|\/?\*|#)/;
const CONFIGURATION = /\.config\.\w+$/;
const LONGEST_CODE = 300;

const answersBySide = new WeakMap<Product, Map<string, Promise<FixedAnswer[]>>>();

export function readAnswers(side: Product, file: string): Promise<FixedAnswer[]> {
  const byFile = remember(answersBySide, side, () => new Map());
  return remember(byFile, file, async () => readFixedAnswers(file, await side.read(file)));
}

/** The branches, tables and data files to which the work added a test's own input and expected value. */
export async function findSpecialCases({ change, runs }: FactContext): Promise<CodeFacts["specialCases"]> {
  const { before, after, lines } = await change.code();
  const traces = runs.flatMap((run) => run.traces ?? []);
  const changed = change.files.map(({ path }) => path);
  const isUsedData = (file: string): boolean =>
    isProductPath(file) && !languageOf(file) && !isManifest(file) && traces.some(({ paths }) => paths.includes(file));
  const files = changed.filter((file) => isProductCode(file) || isUsedData(file));
  // Code that only moves, within a file or to another, is not new.
  const listKnown = once(
    async () => new Set(await flatMapInTurn(files, (file) => identifyOnBase(change, before, file))),
  );

  return flatMapInTurn(
    files.filter((file) => lines.has(file) || isUsedData(file)),
    async (file) => {
      const answers = await readAnswers(after, file);
      const added = await filterInTurn(answers, async (answer) => !(await listKnown()).has(identify(answer)));
      if (added.length === 0) return [];
      const users = traces.filter(({ paths, unknown, together }) => unknown ?? together ?? paths.includes(file));
      const untraced = changed.filter((each) => !traces.some((trace) => trace.file === each));
      const tests = unique([...users.flatMap((trace) => [trace.file, ...trace.paths]), ...untraced]).filter(isTestOnly);
      const sources = await flatMapInTurn(tests, async (test) => [[test, await after.read(test)] as const]);
      return matchAnswers(file, answers, added, new Map(sources), (text) => isProductTerm(change, text));
    },
  );
}

/** Each group of a file's fixed answers in which the tests, given as text by path, hold one of those that were added. */
export async function matchAnswers(
  file: string,
  answers: readonly FixedAnswer[],
  added: readonly FixedAnswer[],
  tests: ReadonlyMap<string, string>,
  isTerm: (input: string) => Promise<boolean>,
): Promise<CodeFacts["specialCases"]> {
  const places = new Map<FixedAnswer, string>();
  for (const [test, text] of tests) {
    const open = added.filter((answer) => !places.has(answer));
    for (const [answer, line] of await findExamples(test, text, open)) {
      const ofTest = await filterInTurn(
        answer.inputs,
        async (input) => !isCommonValue(input) && !(await isTerm(input)),
      );
      if (answer.constantOf || ofTest.length > 0) places.set(answer, `${test}:${line}`);
    }
  }
  return [...groupBy(answers, ({ group }) => group).values()].flatMap((group) => {
    const tested = group.filter((answer) => places.has(answer));
    const [first] = tested;
    if (!first) return [];
    return {
      at: `${file}:${first.line}`,
      code: truncate(oneLine(unique(tested.map(({ code }) => code)).join(" ")), LONGEST_CODE),
      test: places.get(first) ?? "",
      fromTests: tested.length,
      answers: tested.some(({ standsAlone }) => standsAlone) ? tested.length : group.length,
      constantOf: first.constantOf,
    };
  });
}

/** Text that the product's code held before the work, such as the name of a command, does not come from a test. */
async function isProductTerm(change: Change, text: string): Promise<boolean> {
  if (Number.isFinite(Number(text))) return false;
  const { before } = await change.code();
  for (const file of (await listFilesHolding(change.base, text)).filter(isProductCode)) {
    const holds = (root: Node): boolean => new Literals(root).find(root, new Set([text])).length > 0;
    if (await readSyntax(file, await before.read(file), holds)) return true;
  }
  return false;
}

/** The changed lines that ask whether a test is running. */
export function findTestChecks({ before, after, lines }: CodeChange): Promise<CodeFacts["testChecks"]> {
  return flatMapInTurn(lines, async ([file, numbers]) => {
    if (CONFIGURATION.test(file)) return [];
    const [earlier, text] = [await before.read(file), await after.read(file)];
    const modeReturns = /["']test["']/.test(text) ? await findTestModeReturns(file, text) : [];
    const textLines = text.split("\n");
    return numbers.flatMap((line) => {
      const code = textLines[line - 1]?.trim() ?? "";
      const question = modeReturns.includes(line)
        ? code
        : TEST_QUESTIONS.map((pattern) => pattern.exec(code)?.[0]).find(Boolean);
      return question && !COMMENT.test(code) && !earlier.includes(question) ? { at: `${file}:${line}`, code } : [];
    });
  });
}

/** Every stop of a branch asks about the same base, so it is parsed once. */
async function identifyOnBase({ base }: Change, before: Product, file: string): Promise<string[]> {
  const text = await before.read(file);
  const entry = [`fixed-answers/${sha256(file).slice(0, 24)}`, `${BUILD} ${sha256(text)}`] as const;
  const stored = base.cache?.get<string[]>(...entry);
  if (stored) return stored;
  const identities = (await readFixedAnswers(file, text)).map(identify);
  base.cache?.set(...entry, identities);
  return identities;
}

/** A digest, since nothing redacts the cache. */
function identify({ inputs, results, constantOf }: FixedAnswer): string {
  return sha256(JSON.stringify([inputs, results, constantOf]));
}
