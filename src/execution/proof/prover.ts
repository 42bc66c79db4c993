import type { Proof } from "../../generated/receipt.ts";
import type { TestResult } from "../../toolchains/result.ts";
import type { FileEdits } from "./checkout.ts";
import type { ReplacedRun, TestFileRef } from "./replaced.ts";

/** Shows that tests can fail. */
export interface Prover {
  /** The grade of each criterion, by id. */
  prove(criteria: readonly Provable[]): Promise<Map<string, Proof>>;
  /** Which small edits of these lines, given by file, none of these tests notices. */
  findUnnoticedEdits(lines: ReadonlyMap<string, readonly number[]>, tests: readonly TestResult[]): Promise<EditReport>;
  /** Runs test files in the sandbox with some files replaced, such as the base's tests or the base's source. */
  runReplaced(files: FileEdits, tests: readonly TestFileRef[]): Promise<ReplacedRun>;
}

/** A criterion, with the bound tests that passed for it. */
export interface Provable {
  id: string;
  text: string;
  tests: readonly TestResult[];
}

export interface EditReport {
  /** How many edits were run. */
  tried: number;
  /** The edits under which every test still passed, each as its line before and after. */
  unnoticed: { file: string; line: number; before: string; after: string }[];
  /** Lines with an operator, in functions that none of the tests runs. */
  unreached: { file: string; line: number }[];
  /** What could not be tried, in sentences. */
  unseen: string[];
}
