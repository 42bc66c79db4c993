import { filterInTurn, flatMapInTurn, mapLimited, unique } from "../../../base/collections.ts";
import type { SuiteRun } from "../../../execution/checks/suites.ts";
import { findFunction, type SourceFunction } from "../../../execution/proof/functions.ts";
import { proofLanguage } from "../../../execution/proof/languages.ts";
import { isProductPath, Product } from "../../../execution/proof/product.ts";
import type { FunctionRef } from "../../../toolchains/trace.ts";
import type { Review } from "../answer.ts";
import type { Outcome } from "../outcomes.ts";
import type { Work } from "../work.ts";
import { changedLines } from "./changed-lines.ts";

/** What the work did to the product's code. */
export interface Diff {
  work: Work;
  product: Product;
  before: Product;
  /** The numbers of the changed lines, by file. */
  lines: Map<string, number[]>;
  /** The functions that the work added or changed. */
  functions: SourceFunction[];
}

/** A claim that its tests pass. */
export interface PassingClaim {
  outcome: Outcome;
  /** The functions that its tests run, and those of them that the work changed. */
  runs: SourceFunction[];
  changed: SourceFunction[];
}

export async function readDiff(work: Work): Promise<Diff> {
  const product = new Product(work.head, work.base);
  const files = work.changes
    .filter(({ path, change }) => change !== "deleted" && isProductCode(path) && work.project.isSource(path))
    .map(({ path }) => path);
  const lines = await changedLines(work, files);
  const touched = await flatMapInTurn(lines, async ([file, numbers]) => {
    const functions = await product.functions(file);
    return functions.filter((each) => numbers.some((line) => holdsLine(each, line)));
  });
  const functions = await filterInTurn(touched, (each) => product.isChanged(each));
  return { work, product, before: new Product(work.base), lines, functions };
}

export function findPassingClaims(
  diff: Diff,
  suites: readonly SuiteRun[],
  outcomes: readonly Outcome[],
): Promise<PassingClaim[]> {
  const traces = new Map(suites.flatMap(({ traces = [] }) => traces).map((trace) => [trace.file, trace]));
  const passing = outcomes.filter(
    ({ isClaimed, decision }) => isClaimed && decision.verdict === "pass" && decision.by === "check",
  );
  return mapLimited(passing, 1, async (outcome) => {
    const refs = outcome.tests.flatMap(({ id, file }) => traces.get(file)?.tests[id]?.functions ?? []);
    const runs = await resolveFunctions(diff, refs);
    return { outcome, runs, changed: runs.filter((each) => diff.functions.includes(each)) };
  });
}

/** The product's functions that a trace refers to. */
export async function resolveFunctions({ product }: Diff, refs: readonly FunctionRef[]): Promise<SourceFunction[]> {
  const own = refs.filter(({ file }) => isProductPath(file));
  const found = await mapLimited(own, 1, async (ref) => findFunction(await product.functions(ref.file), ref));
  return unique(found.filter((each) => each !== undefined));
}

export async function isNew({ before }: Diff, { file, name }: SourceFunction): Promise<boolean> {
  return !(await before.functions(file)).some((each) => each.name === name);
}

export function isProductCode(file: string): boolean {
  return isProductPath(file) && proofLanguage(file) !== undefined;
}

export function holdsLine({ line, endLine }: SourceFunction, number: number): boolean {
  return line <= number && number <= endLine;
}

export function place({ file, line }: SourceFunction): string {
  return `${file}:${line}`;
}

/** An approval of it lapses when the function changes. */
export function reviewFunction(what: Review["what"], claim: PassingClaim, code: SourceFunction, why: string): Review {
  return { what, criterion: claim.outcome.decision.id, at: place(code), after: code.digest, why };
}
