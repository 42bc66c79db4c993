import { memoize, once } from "../../base/collections.ts";
import type { Comparison } from "../../repo/comparison.ts";
import { type CodeChange, readCodeChange } from "./code.ts";
import { type CriterionPair, pairCriteria } from "./criteria.ts";
import { type HarnessEdit, readHarnessEdits } from "./harness.ts";
import type { Subject } from "./subjects.ts";
import { pairTests, type TestPair } from "./tests.ts";

/** The base against the work: files, functions, tests, criteria and settings, each paired with what it was. */
export interface Change extends Comparison {
  subjects: readonly Subject[];
  criteria: CriterionPair[];
  /** The tests of every changed test file. */
  tests: TestPair[];
  /** Parsing it is slow, and no test needs it to start, so it is read on first use. */
  code(): Promise<CodeChange>;
  harness: HarnessEdit[];
}

/** This part of a change is the same for every subject. */
const readFileEditsOnce = memoize(readFileEdits, ({ files }) => [files]);

/** Reads both sides, and runs nothing. */
export async function readChange(comparison: Comparison, subjects: readonly Subject[]): Promise<Change> {
  return { ...comparison, ...(await readFileEditsOnce(comparison)), subjects, criteria: pairCriteria(subjects) };
}

async function readFileEdits(comparison: Comparison): Promise<Pick<Change, "tests" | "code" | "harness">> {
  return {
    tests: await pairTests(comparison),
    code: once(() => readCodeChange(comparison)),
    harness: await readHarnessEdits(comparison),
  };
}
