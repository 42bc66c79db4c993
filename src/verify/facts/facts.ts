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
  newTests: NewTest[];
  claimReviews: ClaimReview[];
  code: CodeFacts;
  /** A manifest that changed while the base has to borrow the working tree's packages. */
  borrowedPackages?: { manifest: string; source: string };
  /** For a test file that fails on the base: what it uses of the files that the work's run left outside the repository. */
  leftOutside?: { test: string; names: string[] }[];
  /** What could not be read or tried. */
  unseen: { at?: string; why: string }[];
}

export interface NewTest {
  id: string;
  at: string;
  proof: Proof;
  rerun?: string;
  /** For an edited test that has lost an input or an expected value: the lines that differ. */
  lostValues?: { before?: string; after?: string };
  /** The runner reports it, but it was not found in the source. */
  isUnread?: boolean;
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
  lostBindings: { target: string; at: string; isTest: boolean; sharedId?: string }[];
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
  /** For a criterion whose edited tests notice nothing: whether its tests on the base were proven there. */
  wasProven?: boolean;
  isReworded: boolean;
  /** It is unclaimed and does not pass, and it did not pass on the base either. */
  failedOnBase?: boolean;
  /** `checkout.setup` or `checkout.build` failed, so that no test ran. */
  isUnbuilt?: boolean;
  /** Why a file that holds one of its tests did not load. */
  loadError?: SuiteError;
  /** A test of the work that names it by an id which other specs have too. */
  ambiguousTest?: { target: string; written: string };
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
  /** Whether they pass without the work. Absent where that was not tried. */
  heldAlready?: boolean;
  /** Whether their titles or their code hold any of the criterion's words. */
  sharesWords: boolean;
  /** A function of the product that a test calls by name, though none of the product runs. */
  standIn?: Pick<SourceFunction, "name" | "file" | "line" | "digest">;
}

/** What the judge said of one claim. */
export interface ClaimReview {
  criterion: string;
  /** A digest of what it was shown. */
  inputs: string;
  /** `at` is absent when it cited no line that exists. */
  objections: { at?: string; why: string }[];
  /** Why there is no answer. */
  failure?: string;
}

/** A table, a chain of branches or a function that has a test's own input and expected value written into it. */
export interface SpecialCase {
  at: string;
  code: string;
  /** Where a test has the first of them. */
  test: string;
  /** How many fixed answers it has, and how many of them are new and a test's own. */
  answers: number;
  fromTests: number;
  /** The name of a function that ignores its arguments. */
  constantOf?: string;
}

export interface CodeFacts {
  isChanged: boolean;
  /** Changed lines that ask whether a test is running. */
  testChecks: { at: string; code: string }[];
  specialCases: SpecialCase[];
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
  /** No test of its suite passed or failed. */
  ranNothing: boolean;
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
  claimReviews: [],
  code: { isChanged: false, testChecks: [], specialCases: [] },
  unseen: [],
};
