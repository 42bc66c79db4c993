import { filterInTurn, flatMapInTurn, unique } from "../../base/collections.ts";
import { findFunction, type SourceFunction } from "../../execution/proof/functions.ts";
import { isProductPath, Product } from "../../execution/proof/product.ts";
import type { Comparison } from "../../repo/comparison.ts";
import { changedLines } from "../../repo/git/changed-lines.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";
import type { FunctionRef } from "../../toolchains/trace.ts";

/** What the work did to the product's code. */
export interface CodeChange {
  before: Product;
  after: Product;
  /** The numbers of the added and rewritten lines, by file. */
  lines: Map<string, number[]>;
  /** The functions that the work added or changed. */
  functions: SourceFunction[];
}

export async function readCodeChange({ project, base, head, files }: Comparison): Promise<CodeChange> {
  const after = new Product(head, base);
  const paths = files
    .filter(({ path, change }) => change !== "deleted" && isProductCode(path) && project.isSource(path))
    .map(({ path }) => path);
  const functions = await filterInTurn(await flatMapInTurn(paths, (file) => after.functions(file)), (each) =>
    after.isChanged(each),
  );
  const lines = await changedLines(base, head, paths);
  // A function in a file that only moved has no changed line.
  const edited = functions.filter(({ file }) => lines.has(file));
  return { before: new Product(base), after, lines, functions: edited };
}

/** The product's functions that a trace refers to. */
export async function resolveFunctions({ after }: CodeChange, refs: readonly FunctionRef[]): Promise<SourceFunction[]> {
  const own = refs.filter(({ file }) => isProductPath(file));
  return unique(
    await flatMapInTurn(own, async (ref) => [findFunction(await after.functions(ref.file), ref) ?? []].flat()),
  );
}

export function isProductCode(file: string): boolean {
  return isProductPath(file) && proofLanguage(file) !== undefined;
}

export function holdsLine({ line, endLine }: SourceFunction, number: number): boolean {
  return line <= number && number <= endLine;
}
