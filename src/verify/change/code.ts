import { filterInTurn, flatMapInTurn, once, unique } from "../../base/collections.ts";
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
  /** The functions that the work added or changed. Finding them is slow, and work that claims nothing seldom asks. */
  functions(): Promise<SourceFunction[]>;
}

export async function readCodeChange({ project, base, head, files }: Comparison): Promise<CodeChange> {
  const after = new Product(head, base);
  const paths = files
    .filter(({ path, change }) => change !== "deleted" && isProductCode(path) && project.isSource(path))
    .map(({ path }) => path);
  const [lines] = await Promise.all([changedLines(base, head, paths), base.preload(paths), head.preload(paths)]);
  // A function in a file that only moved has no changed line.
  const edited = paths.filter((file) => lines.has(file));
  const functions = once(async () =>
    filterInTurn(await flatMapInTurn(edited, (file) => after.functions(file)), (each) => after.isChanged(each)),
  );
  return { before: new Product(base), after, lines, functions };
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
