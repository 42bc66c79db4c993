import { groupBy, remember, unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import type { Proof } from "../../generated/receipt.ts";
import type { TestResult } from "../../toolchains/result.ts";
import type { FileTrace } from "../../toolchains/trace.ts";
import type { Executor } from "../executor.ts";
import type { NoSandbox } from "../sandbox/find.ts";
import { planBreaks } from "./breaks.ts";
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
import type { Trial } from "./trial.ts";
import { type EditReport, tryOperatorEdits } from "./unnoticed-edits.ts";

/** A criterion, with the bound tests that passed for it. */
export interface Provable {
  id: string;
  text: string;
  tests: readonly TestResult[];
}

/** Shows that tests can fail, by running them on edited code in an isolated checkout. */
export class Prover {
  static async open(executor: Executor, options: ProofOptions = {}): Promise<Prover> {
    return new Prover(new ProofRuns(await executor.isolated(), options));
  }

  readonly #context: ProofRuns;
  readonly #product: Product;
  readonly #store: ProofStore;

  constructor(context: ProofRuns) {
    this.#context = context;
    this.#product = new Product(context.pin, context.base);
    this.#store = new ProofStore(context, this.#product);
  }

  /** The grade of each criterion, by id. */
  async prove(criteria: readonly Provable[]): Promise<Map<string, Proof>> {
    const declared = await findDeclarations(this.#context, onlyPassed(criteria.flatMap(({ tests }) => tests)));
    const proofs = new Map<TestResult, Proof>();
    for (const each of declared) {
      const stored = await this.#store.get(each);
      if (stored) proofs.set(each.test, stored);
    }
    const open = criteria.filter(({ tests }) => !tests.some((test) => proofs.get(test)?.grade === "proven"));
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
    const grade = ({ text, tests }: Provable): Proof => {
      const proof = gradeCriterion(
        text,
        tests.flatMap((test) => proofs.get(test) ?? []),
      );
      return proof.grade === "hollow" ? { ...proof, tests: digestTests(declared, tests) } : proof;
    };
    return new Map(criteria.map((criterion) => [criterion.id, grade(criterion)]));
  }

  /** Which small edits of these lines, given by file, none of these tests notices. */
  async findUnnoticedEdits(
    lines: ReadonlyMap<string, readonly number[]>,
    tests: readonly TestResult[],
  ): Promise<EditReport> {
    const [context, product] = [this.#context, this.#product];
    return this.#withCheckout(async (checkout) => {
      const candidates = await examine(context, product, await findDeclarations(context, onlyPassed(tests)));
      return tryOperatorEdits({ context, checkout, product }, lines, candidates);
    });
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
    return candidates.map((candidate) => {
      const { test, code, usage, trace } = candidate;
      const shares = remember(sharesByTrace, trace, () => measureShares(trace));
      const share = ({ file, line }: SourceFunction): number => shares.get(`${file}:${line}`) ?? 1;
      const clues = { title: test.title, code, functions: usage?.functions ?? [], share };
      return { ...candidate, plan: planBreaks({ ...clues, isChanged: (each) => changed.has(each) }), reactions: [] };
    });
  }

  async #runTrials(
    checkout: EditedCheckout,
    trials: readonly Trial[],
    criteria: readonly Provable[],
  ): Promise<Map<TestResult, Proof>> {
    const [context, product] = [this.#context, this.#product];
    const byTest = new Map(trials.map((trial) => [trial.test, trial]));
    const isWanted = ({ test }: Trial): boolean =>
      criteria.some(({ tests }) => tests.includes(test) && !tests.some((each) => byTest.get(each)?.caught));
    await tryOnBase(context, checkout, product, trials);
    await runRounds({ context, checkout, product, isWanted }, trials);
    const proofs = new Map<TestResult, Proof>();
    for (const trial of trials) {
      const proof = gradeTest(trial);
      proofs.set(trial.test, proof);
      // A test that was left half way, or could not be run, may do better next time.
      if (trial.caught || (trial.isRepeatable && !trial.noSandbox && isWanted(trial) && !checkout.isOutOfTime))
        await this.#store.set(trial, proof);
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
