import path from "node:path";
import { groupBy, memoize, unique } from "../../base/collections.ts";
import { Locator } from "../../specs/bindings/locate.ts";
import { ResultIndex } from "../../specs/bindings/result-index.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import { loadRunner } from "../../toolchains/choose.ts";
import { NESTING, type TestResult } from "../../toolchains/result.ts";
import { isTestOnly, proofLanguage } from "../../toolchains/source/paths.ts";
import { type Declaration, languageOf, type TestFile } from "../../toolchains/source/test-file.ts";
import type { FileTrace, FunctionRef, TestTrace } from "../../toolchains/trace.ts";
import type { SuiteRun } from "../checks/suites.ts";
import { findFunction, type SourceFunction } from "./functions.ts";
import { isProductPath, type Product } from "./product.ts";
import type { ProofRuns } from "./proof-runs.ts";
import { arePure, readTestCode, type TestCode } from "./test-code.ts";

const MOST_FILES_SEARCHED = 50;

/** A test that passed, with its source. */
export interface DeclaredTest {
  test: TestResult;
  source?: TestFile;
  /** For a subtest or a row of a table: the test around it. */
  declaration?: Declaration;
}

/** A test that passed, with all that is known of what it checks. */
export interface Candidate extends DeclaredTest {
  /** Whether it is known to pass in the isolated checkout. */
  isRepeatable: boolean;
  code?: TestCode;
  trace?: FileTrace;
  /** Absent when the runner cannot tell. */
  usage?: Usage;
}

/** What one test used of the product. */
export interface Usage {
  functions: SourceFunction[];
  reads: string[];
  /** The names of the functions that it ran in the tests' own helper files. */
  helpers: string[];
  /** Whether it runs no function, and yet names one in a file that it loads. */
  namesFunction: boolean;
  /** Whether it compares two calls that, by their code, cannot differ. */
  isTautology: boolean;
  /** Whether it may have run code that `functions` lacks. */
  isPartial: boolean;
}

export async function findDeclarations({ snapshot }: ProofRuns, tests: readonly TestResult[]): Promise<DeclaredTest[]> {
  const byFile = groupBy(tests, ({ file }) => file);
  const found = new Map<TestResult, DeclaredTest>(tests.map((test) => [test, { test }]));
  for (const source of await TestSources.open(snapshot).parse([...byFile.keys()].filter(Boolean))) {
    const own = byFile.get(source.path) ?? [];
    const locator = new Locator([source], own);
    for (const test of own) found.set(test, { test, source });
    // The outermost comes last, and wins.
    for (const declaration of source.declarations.filter(({ isGroup }) => !isGroup).reverse()) {
      for (const test of locator.locate(declaration).results) found.set(test, { test, source, declaration });
    }
  }
  return [...found.values()];
}

/** The runs in the isolated checkout in which a test passed. Only against one does a failure there mean anything. */
function findPassingRuns(context: ProofRuns, { suite, id }: TestResult): SuiteRun[] {
  return context.earlierRuns(suite).filter(({ tests }) =>
    ResultIndex.of(tests)
      .withId(id)
      .some(({ status }) => status === "passed"),
  );
}

export function findTrace(context: ProofRuns, test: TestResult): FileTrace | undefined {
  const runs = findPassingRuns(context, test);
  return runs.map((run) => indexTraces(run).get(test.file)).findLast(Boolean);
}

const indexTraces = memoize(({ traces = [] }: SuiteRun) => new Map(traces.map((trace) => [trace.file, trace])));

/** Adds what each test runs and reads. The files that no run has traced yet are run for it. */
export async function examine(
  context: ProofRuns,
  product: Product,
  tests: readonly DeclaredTest[],
): Promise<Candidate[]> {
  await runWhatIsMissing(
    context,
    tests.map(({ test }) => test),
  );
  const traces = new Map(tests.map(({ test }) => [test, findTrace(context, test)]));
  const code = new Map<Declaration, TestCode>();
  for (const [source, own] of groupBy(tests, ({ source }) => source)) {
    const declarations = unique(own.flatMap(({ declaration }) => declaration ?? []));
    for (const entry of source ? await readTestCode(source, declarations) : []) code.set(...entry);
  }
  const functions = [...traces].flatMap(([{ id }, trace]) => trace?.tests[id]?.functions ?? []);
  await context.snapshot.preload(unique(functions.map(({ file }) => file)));
  const candidates: Candidate[] = [];
  for (const declared of tests) {
    const trace = traces.get(declared.test);
    const own = { ...declared, code: declared.declaration && code.get(declared.declaration) };
    const usage = trace && (await findUsage(product, trace, own));
    const isRepeatable = declared.test.file !== "" && findPassingRuns(context, declared.test).length > 0;
    candidates.push({ ...own, trace, usage, isRepeatable });
  }
  return candidates;
}

async function runWhatIsMissing(context: ProofRuns, tests: readonly TestResult[]): Promise<void> {
  for (const [suite, own] of groupBy(tests, ({ suite }) => suite)) {
    const canTrace = (await loadRunner(await context.findSuite(suite)))?.capabilities.trace;
    // A trace that was made for another purpose may lack the functions.
    const isKnown = (test: TestResult): boolean =>
      canTrace
        ? Object.keys(findTrace(context, test)?.tests ?? {}).length > 0
        : findPassingRuns(context, test).length > 0;
    const files = unique(own.filter((test) => test.file && !isKnown(test)).map(({ file }) => file));
    if (files.length > 0) await context.runUnbroken(suite, files);
  }
}

async function findUsage(
  product: Product,
  trace: FileTrace,
  { test, source, declaration, code }: DeclaredTest & Pick<Candidate, "code">,
): Promise<Usage | undefined> {
  // Go traces a subtest as a part of its test.
  const own = trace.tests[test.id] ?? trace.tests[test.id.split(NESTING)[0] ?? ""];
  if (!own) return undefined;
  const isProduct = ({ file }: FunctionRef): boolean => isProductPath(file);
  const run = own.functions.filter(isProduct);
  // A test may only check what its file worked out before any test began, or what an earlier test left in a cache.
  const listCalled = (traces: (TestTrace | undefined)[], isCalled: (name: string) => unknown) =>
    traces.flatMap((each) => each?.functions ?? []).filter((ref) => isProduct(ref) && ref.name && isCalled(ref.name));
  const calledBefore = listCalled([trace.setup], (name) => source?.text.includes(`${name}(`));
  const text = declaration && source?.text.slice(declaration.start, declaration.end);
  const isCached = (name: string) =>
    code?.outsideNames.length && code.words.includes(name) && text?.includes(`${name}(`);
  const refs = run.length > 0 ? run : [...calledBefore, ...listCalled(Object.values(trace.tests), isCached)];
  const functions: (SourceFunction | undefined)[] = [];
  for (const ref of refs) functions.push(findFunction(await product.functions(ref.file), ref));
  const found = unique(functions.flatMap((each) => each ?? []));
  return {
    functions: found,
    isTautology: code?.comparesCallWithItself === true && (await arePure(found)),
    reads: unique([...own.reads, ...findModulesRead(trace, code)]).filter(isProductPath),
    helpers: own.functions.filter(({ file }) => isTestOnly(file)).map(({ name }) => name),
    namesFunction: refs.length === 0 && (await namesFunction(product, trace, code, text ?? "")),
    isPartial: trace.unknown !== undefined || functions.includes(undefined) || calledBefore.length > 0,
  };
}

/** A function that it calls and does not run may be answered from a cache, or be a mock. That shows nothing. */
async function namesFunction(
  product: Product,
  { paths }: FileTrace,
  code: TestCode | undefined,
  text: string,
): Promise<boolean> {
  const mentioned = [...(code?.outsideNames ?? []), ...(text.match(/(?<=\.)[\w$]+/g) ?? [])];
  const names = new Set(mentioned.filter((name) => !text.includes(`${name}(`)));
  const changed = await product.changedFiles();
  const files = paths.filter((file) => isProductPath(file) && (changed.length === 0 || changed.includes(file)));
  for (const file of files.filter(proofLanguage).slice(0, MOST_FILES_SEARCHED)) {
    const functions = await product.functions(file);
    if (functions.some(({ name, isConstructor }) => !isConstructor && names.has(name))) return true;
  }
  return false;
}

/** A trace cannot tell reading a module as text from loading it, so the test's own words must. */
function findModulesRead({ paths }: FileTrace, code: TestCode | undefined): string[] {
  if (!code?.words.some((word) => /^(?:readFile\w*|read_text|open)$/.test(word))) return [];
  return paths.filter((file) => languageOf(file) && code.words.some((word) => word.endsWith(path.basename(file))));
}
