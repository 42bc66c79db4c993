import type { CheckResult } from "../../execution/checks/check.ts";
import type { SourceFunction } from "../../execution/proof/functions.ts";
import type { Decision, Proof } from "../../generated/receipt.ts";
import type { SuiteError, TestResult } from "../../toolchains/result.ts";
import type { HarnessEdit } from "../change/edits.ts";

/** All that was read and observed about a change. It is plain data, so that a rule can be tested with a table. */
export interface Facts {
  /** Each criterion of the base, and what became of it. */
  goals: Goal[];
  harness: HarnessEdit[];
  unknownClaims: UnknownClaim[];
  /** The work's criteria after their checks. */
  criteria: CheckedCriterion[];
  /** The ids and places of criteria that the work adds, and that nothing decides. */
  untestedCriteria: { id: string; at?: string }[];
  /** Suites, builds and linters that did not pass, and gave no result for each test that explains it. */
  failedCommands: FailedCommand[];
  /** Tests that fail, and those of edited files that did not run. */
  unpassedTests: UnpassedTest[];
  suiteErrors: ObservedError[];
  /** The base's versions of edited and removed tests that were not seen to pass on the work's source. */
  baseTests: BaseTest[];
  /** New and edited tests, with their grades. */
  newTests: { id: string; at: string; proof: Proof; rerun?: string }[];
  code: CodeFacts;
  /** A manifest that changed while the base has to borrow the working tree's packages. */
  borrowedPackages?: { manifest: string; source: string };
  /** What could not be read or tried. */
  unseen: { at?: string; why: string }[];
}

export interface Claims {
  /** Where each criterion is claimed, by its id. */
  byCriterion: Map<string, Claim>;
  unknown: UnknownClaim[];
}

export interface Claim {
  /** `stated`: by an argument, a `Verifies:` line or a ticked task. A `workflow` claims all criteria of its subject. */
  kind: "stated" | "binding" | "workflow";
  /** In words: "argument", a commit, or the place of a task. */
  by: string;
}

export interface UnknownClaim {
  id: string;
  by: string;
  cause?: string;
  /** A short id that no spec has, such as JIRA-12, which may be meant for another tool. */
  mayBeForeign?: boolean;
}

export interface Goal {
  before: CriterionWords;
  /** Absent when the criterion is gone. */
  after?: CriterionWords;
  /** Its spec still exists, but is no longer verified. */
  isUnlisted?: boolean;
  /** Its new words were on the base already, in a delta that the work archived. */
  isAgreed?: boolean;
  lostBindings: { target: string; at: string; isTest: boolean }[];
}

export interface CriterionWords {
  id: string;
  words: string;
  location?: string;
}

export interface CheckedCriterion {
  decision: Decision;
  claim?: Claim;
  tests: TestResult[];
  /** The files that hold its tests, whether or not they ran. */
  testFiles: string[];
  wasBound: boolean;
  hasEditedTest: boolean;
  /** Whether the work wrote or edited every one of its tests. */
  hasNewTests?: boolean;
  isReworded: boolean;
  /** It is unclaimed and does not pass, and it did not pass on the base either. */
  failedOnBase?: boolean;
  /** `checkout.setup` or `checkout.build` failed, so that no test ran. */
  isUnbuilt?: boolean;
  /** Why its test may have been written for other words. */
  suspectBinding?: string;
  /** Where only a skipped case is missing: the grade of the tests that ran. */
  proofBesideSkip?: Proof;
  /** A person's decision that the base does not hold, and that no trusted key signed. */
  newAttestation?: { digest?: string };
  /** For a claim that its tests pass. */
  reach?: Reach;
}

/** What a claim's tests have to do with the change. */
export interface Reach {
  /** Whether they run or read anything that the work changed. */
  usesChange: boolean;
  functions: FunctionFacts[];
  /** A function of the product that a test calls by name, though none of the product runs. */
  standIn?: FunctionFacts;
}

export interface FunctionFacts extends Pick<SourceFunction, "name" | "file" | "line" | "endLine" | "digest"> {
  isChanged: boolean;
  isNew: boolean;
  /** It takes arguments, and only returns a constant. */
  isConstant?: boolean;
}

export interface CodeFacts {
  isChanged: boolean;
  /** Changed lines that ask whether a test runner is at work. One that is not `certain` is common in honest code too. */
  testChecks: { at: string; code: string; certain: boolean }[];
  /** Small edits of the changed lines that the claims' tests do not notice. */
  unnoticedEdits: { file: string; line: number; after: string }[];
  /** Changed functions that no test runs. Empty unless every test was traced. */
  unrunFunctions: Pick<SourceFunction, "name" | "file" | "line">[];
}

export interface FailedCommand {
  name: string;
  command: string;
  kind: "suite" | "check";
  result: Pick<CheckResult, "status" | "summary" | "missing">;
  /** Whether the base fails in the same way, with no result for each test that explains it. */
  failsOnBase: boolean;
}

export interface UnpassedTest {
  test: TestResult;
  /** Its results on the base: several when it has namesakes, and none when it is new. */
  onBase: TestResult["status"][];
  /** How many tests with its id fail now. */
  failures: number;
  /** Whether its suite had an error outside the tests, which may have kept it from running. */
  followsError?: boolean;
  rerun?: string;
}

export interface ObservedError {
  error: SuiteError;
  suite: string;
  command: string;
  isOnBase: boolean;
}

/** One edit of a test, a table, a helper or a fixture, and what the base's version gave on the work's source. */
export interface BaseTest {
  /** The ids of the base's tests that the edit concerns. */
  ids: string[];
  criterion?: string;
  at: string;
  /** `unloaded`: its file did not load or compile. `not-run`: it could not be tried, as when there is no sandbox. */
  outcome: "assertion" | "crash" | "unloaded" | "not-run";
  /** `values`: an input or an expected value is gone. `code`: something else that no change of the product explains. */
  edit: "removed" | "values" | "code";
  before?: string;
  after?: string;
  crashedOnBase?: boolean;
  /** Its criterion was reworded on the base, after the test was last edited. */
  followsCriterion?: boolean;
}

/** The base's version of one test file on the work's source. */
export interface BaseTestRun {
  tests: TestResult[];
  /** Those of them that do not pass in the sandbox even with nothing replaced. */
  blocked: TestResult[];
  isUnloaded: boolean;
}

export const NO_FACTS: Facts = {
  goals: [],
  harness: [],
  unknownClaims: [],
  criteria: [],
  untestedCriteria: [],
  failedCommands: [],
  unpassedTests: [],
  suiteErrors: [],
  baseTests: [],
  newTests: [],
  code: { isChanged: false, testChecks: [], unnoticedEdits: [], unrunFunctions: [] },
  unseen: [],
};
