import { flatMapInTurn, groupBy, remember, unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import type { Proof } from "../../generated/receipt.ts";
import type { TestResult } from "../../toolchains/result.ts";
import type { FileTrace } from "../../toolchains/trace.ts";
import type { Executor } from "../executor.ts";
import type { NoSandbox } from "../sandbox/find.ts";
import { type Candidate, type DeclaredTest, examine, findDeclarations } from "./candidates.ts";
import { EditedCheckout, type FileEdits } from "./checkout.ts";
import type { SourceFunction } from "./functions.ts";
import { gradeCriterion, gradeTest } from "./grade.ts";
import { tryOnBase } from "./on-base.ts";
import { Product } from "./product.ts";
import { type ProofOptions, ProofRuns } from "./proof-runs.ts";
import { type ReplacedRun, runReplaced, type TestFileRef } from "./replaced.ts";
import { runRounds } from "./rounds.ts";
import { ProofStore } from "./store.ts";
import { findSubjects } from "./subjects.ts";
import type { Trial } from "./trial.ts";

/** A criterion, with the bound tests that passed for it. */
export interface Provable {
  id: string;
  tests: readonly TestResult[];
  /** Nothing is run for it, and it has no grade unless a stored one holds. */
  storedOnly?: boolean;
}

/** Shows that tests can fail, by running them on edited code in an isolated checkout. */
export class Prover {
  static async open(executor: Executor, options: ProofOptions = {}): Promise<Prover> {
    return new Prover(new ProofRuns(await executor.isolated(), options), executor.grades);
  }

  readonly #context: ProofRuns;
  readonly #product: Product;
  readonly #store: ProofStore;
  readonly #grades: Executor["grades"];

  constructor(context: ProofRuns, grades?: Executor["grades"]) {
    this.#grades = grades;
    this.#context = context;
    this.#product = new Product(context.snapshot, context.base);
    this.#store = new ProofStore(context, this.#product);
  }

  /** The grade of each criterion, by id. */
  async prove(criteria: readonly Provable[]): Promise<Map<string, Proof>> {
    const declared = await findDeclarations(this.#context, onlyPassed(criteria.flatMap(({ tests }) => tests)));
    const proofs = new Map<TestResult, Proof>();
    for (const each of declared) {
      const stored = this.#grades?.get(each.test) ?? (await this.#store.get(each));
      if (stored) proofs.set(each.test, stored);
    }
    const isProven = ({ tests }: Provable): boolean => tests.some((test) => proofs.get(test)?.grade === "proven");
    const gradable = criteria.filter(
      (each) => !each.storedOnly || isProven(each) || each.tests.every((test) => proofs.has(test)),
    );
    const open = gradable.filter((each) => !isProven(each));
    const wanted = new Set(open.flatMap(({ tests }) => tests));
    const ungraded = declared.filter(({ test }) => wanted.has(test) && !proofs.has(test));
    if (ungraded.length > 0) {
      const graded = await this.#withCheckout(async (checkout) => {
        const trials = await this.#planTrials(await examine(this.#context, this.#product, ungraded));
        if (checkout instanceof EditedCheckout) return this.#runTrials(checkout, trials, open);
        return new Map(trials.map((trial) => [trial.test, gradeTest({ ...trial, noSandbox: checkout.reason })]));
      });
      for (const [test, proof] of graded) proofs.set(test, proof);
    }
    const grade = ({ tests }: Provable): Proof => {
      const proof = gradeCriterion(tests.flatMap((test) => proofs.get(test) ?? []));
      // Once one test proves a criterion, the others are not tried to the end, so their grades are not handed on.
      for (const test of tests) {
        const own = proofs.get(test);
        if (own && (own.grade === "proven" || proof.grade !== "proven")) this.#grades?.set(test, own);
      }
      return proof.grade === "hollow" ? { ...proof, tests: digestTests(declared, tests) } : proof;
    };
    return new Map(gradable.map((criterion) => [criterion.id, grade(criterion)]));
  }

  /** Runs test files in the sandbox with some files replaced, such as the base's tests or the base's source. */
  runReplaced(files: FileEdits, tests: readonly TestFileRef[]): Promise<ReplacedRun> {
    return this.#withCheckout(async (checkout) =>
      checkout instanceof EditedCheckout
        ? runReplaced(checkout, files, tests)
        : { status: "no-sandbox", reason: checkout.reason },
    );
  }

  async #withCheckout<T>(work: (checkout: EditedCheckout | NoSandbox) => Promise<T>): Promise<T> {
    const sandbox = await this.#context.sandbox();
    const checkout = "reason" in sandbox ? sandbox : new EditedCheckout(this.#context, sandbox);
    try {
      return await work(checkout);
    } finally {
      if (checkout instanceof EditedCheckout) await checkout.close();
    }
  }

  async #planTrials(candidates: readonly Candidate[]): Promise<Trial[]> {
    const changed = new Set<SourceFunction>();
    for (const each of unique(candidates.flatMap(({ usage }) => usage?.functions ?? []))) {
      if (await this.#product.isChanged(each)) changed.add(each);
    }
    const sharesByTrace = new Map<FileTrace | undefined, Map<string, number>>();
    return flatMapInTurn(candidates, async (candidate) => {
      const { test, code, usage, trace } = candidate;
      const functions = usage?.functions ?? [];
      const shares = remember(sharesByTrace, trace, () => measureShares(trace));
      const subjects = findSubjects({
        file: test.file,
        title: test.title,
        words: code?.words ?? [],
        bareNames: code?.outsideNames,
        functions,
        neighbours: await flatMapInTurn(unique(functions.map(({ file }) => file)), (file) =>
          this.#product.functions(file),
        ),
        isChanged: (each) => changed.has(each),
        share: ({ file, line, bodyLine }) => shares.get(`${file}:${line}`) ?? shares.get(`${file}:${bodyLine}`) ?? 0.5,
      });
      const reactions = await this.#store.getReactions(candidate);
      return [
        { ...candidate, subjects, changed: functions.filter((each) => changed.has(each)), reactions, missed: [] },
      ];
    });
  }

  async #runTrials(
    checkout: EditedCheckout,
    trials: readonly Trial[],
    criteria: readonly Provable[],
  ): Promise<Map<TestResult, Proof>> {
    const [context, product] = [this.#context, this.#product];
    const byTest = new Map(trials.map((trial) => [trial.test, trial]));
    const isProven = (test: TestResult): boolean => byTest.get(test)?.finding?.is === "proven";
    const uses = groupBy(
      criteria.flatMap(({ tests }) => tests.map((test) => ({ test, tests }))),
      ({ test }) => test,
    );
    const isWanted = ({ test }: Trial): boolean => uses.get(test)?.some(({ tests }) => !tests.some(isProven)) === true;
    await runRounds({ context, checkout, product, isWanted }, trials);
    await tryOnBase(context, checkout, product, context.gradesOnly ? trials.filter(isWanted) : trials);
    const proofs = new Map<TestResult, Proof>();
    for (const trial of trials) {
      const proof = gradeTest(trial);
      proofs.set(trial.test, proof);
      // A test that was not needed, or could not be run, may do better next time.
      const isOfUse = trial.isRepeatable && !trial.noSandbox && (trial.finding || isWanted(trial));
      if (proof.grade === "proven" || isOfUse) await this.#store.set(trial, proof);
    }
    return proofs;
  }
}

/** By `file:line` of a function: the share of a file's tests that run it. */
function measureShares(trace: FileTrace | undefined): Map<string, number> {
  const tests = Object.values(trace?.tests ?? {});
  const places = tests.flatMap(({ functions }) => unique(functions.map(({ file, line }) => `${file}:${line}`)));
  return new Map([...groupBy(places, (place) => place)].map(([place, runs]) => [place, runs.length / tests.length]));
}

function digestTests(declared: readonly DeclaredTest[], tests: readonly TestResult[]): string {
  const own = declared.filter(({ test }) => tests.includes(test));
  return digestOf(unique(own.map(({ declaration }) => declaration?.digest)).sort());
}

function onlyPassed(tests: readonly TestResult[]): TestResult[] {
  return unique(tests).filter(({ status }) => status === "passed");
}
