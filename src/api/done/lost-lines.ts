import { flatMapInTurn } from "../../base/collections.ts";
import type { Pin } from "../../repo/git/pin.ts";
import { isTestOnly, isTestPath } from "../../toolchains/source/paths.ts";
import { declaredTests } from "./removed-tests.ts";
import { readOrEmpty, type Work } from "./work.ts";

const NAMES_MODULE = /\b(?:import|require|from|mock|patch)\b/;
const COMMENT = /^(?:\/\/|\/?\*|#)/;

/** Whether a line outside the tests of these files is gone, other than one that names a module. */
export async function losesLines({ base, head, changes }: Work, files: readonly string[]): Promise<boolean> {
  const readLines = async (pin: Pin, file: string): Promise<string[]> =>
    (await readOrEmpty(pin, file)).split("\n").map((line) => line.trim());
  const present = changes.map(({ path }) => path).filter(isTestOnly);
  const kept = new Set(await flatMapInTurn(present, (file) => readLines(head, file)));
  const tests = await declaredTests(base, files.filter(isTestPath));
  const lost = await flatMapInTurn(files, async (file) => {
    const isInTest = (number: number): boolean =>
      tests.some(({ path, line, endLine }) => path === file && line <= number && number <= endLine);
    return (await readLines(base, file)).filter((line, index) => !kept.has(line) && !isInTest(index + 1));
  });
  return lost.some((line) => /\w/.test(line) && !NAMES_MODULE.test(line) && !COMMENT.test(line));
}
