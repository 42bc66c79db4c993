import { mapInTurn } from "../../base/collections.ts";
import { findFunction, type SourceFunction } from "../../execution/proof/functions.ts";
import { isProductPath, Product } from "../../execution/proof/product.ts";
import type { Coverage, IssueDetails } from "../../generated/issue.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";
import type { Run } from "../../verify/gate.ts";
import type { PreparedIssue } from "./prepare.ts";

/** Which of the change's functions the suites run. Call it first: a suite runs once, and this run needs its trace. */
export async function measureCoverage(
  { executor, project }: Run<IssueDetails>,
  { snapshot, change }: PreparedIssue,
): Promise<Coverage | undefined> {
  if (change.base === undefined || !(await executor.suites()).some(({ runner }) => runner)) return undefined;
  const product = new Product(snapshot, project.snapshots.commit(change.base));
  const changed = await findChangedFunctions(product, change.files);
  if (changed.length === 0) return undefined;
  const refs = (await executor.run({ trace: true }))
    .flatMap(({ traces = [] }) => traces)
    .flatMap(({ tests, setup }) => [...Object.values(tests), ...(setup ? [setup] : [])]);
  if (refs.length === 0) return undefined;
  const own = refs.flatMap(({ functions }) => functions.filter(({ file }) => change.files.includes(file)));
  const ran = new Set(await mapInTurn(own, async (ref) => findFunction(await product.functions(ref.file), ref)));
  return {
    changed_functions: changed.length,
    not_run: changed.filter((each) => !ran.has(each)).map(({ name, file, line }) => `${name}() at ${file}:${line}`),
  };
}

/** The named functions that are new or whose code differs from the base's. */
async function findChangedFunctions(product: Product, files: readonly string[]): Promise<SourceFunction[]> {
  const changed: SourceFunction[] = [];
  for (const file of files.filter((each) => isProductPath(each) && proofLanguage(each))) {
    for (const each of await product.functions(file)) {
      if (each.name && (await product.isChanged(each))) changed.push(each);
    }
  }
  return changed;
}
