import { groupBy } from "../../base/collections.ts";
import type { Comparison } from "../../repo/comparison.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import type { Declaration } from "../../toolchains/source/declarations.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";

/** A test as the base has it and as the work leaves it. A new test has no `before`, and a removed one no `after`. */
export interface TestPair {
  before?: Declaration;
  after?: Declaration;
}

/** From the surest sign that two declarations are one test to the weakest. */
const IDENTITIES: ((test: Declaration) => string)[] = [
  ({ path, title, digest }) => `${path}\n${title}\n${digest}`,
  ({ path, title }) => `${path}\n${title}`,
  ({ digest }) => digest,
  ({ title }) => title,
  ({ name }) => name,
];

export async function pairTests({ base, head, files }: Comparison): Promise<TestPair[]> {
  const paths = files.map(({ path }) => path).filter(isTestPath);
  const pairs = (await declaredTests(base, paths)).map((before): TestPair & { before: Declaration } => ({ before }));
  const unpaired = new Set(await declaredTests(head, paths));
  for (const identify of IDENTITIES) {
    const candidates = groupBy(unpaired, identify);
    for (const pair of pairs.filter(({ after }) => !after)) {
      pair.after = candidates.get(identify(pair.before))?.shift();
      if (pair.after) unpaired.delete(pair.after);
    }
  }
  return [...pairs, ...[...unpaired].map((after) => ({ after }))];
}

export function isNewOrEdited(pair: TestPair): pair is TestPair & { after: Declaration } {
  return pair.after !== undefined && pair.after.digest !== pair.before?.digest;
}

/** The pair of a test of the base. Undefined when its file is unchanged. */
export function findPair(pairs: readonly TestPair[], { path, start }: Declaration): TestPair | undefined {
  return pairs.find(({ before }) => before?.path === path && before.start === start);
}

async function declaredTests(snapshot: Snapshot, files: readonly string[]): Promise<Declaration[]> {
  const parsed = await TestSources.open(snapshot).parse(files);
  return parsed.flatMap(({ declarations }) => declarations).filter(({ isGroup }) => !isGroup);
}
