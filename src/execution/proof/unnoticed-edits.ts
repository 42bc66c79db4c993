import { digestOf, sha256 } from "../../base/digest.ts";
import { plural } from "../../base/text.ts";
import { BUILD } from "../../generated/build.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";
import type { NoSandbox } from "../sandbox/find.ts";
import type { Candidate } from "./candidates.ts";
import { EditedCheckout } from "./checkout.ts";
import type { SourceFunction } from "./functions.ts";
import { applyInsertions, instrument } from "./instrument.ts";
import { findOperatorEdits, type OperatorEdit } from "./operator-edits.ts";
import { isProductPath, needsBuild, type Product } from "./product.ts";
import type { ProofRuns } from "./proof-runs.ts";
import { WHOLE_RUN } from "./switchboard.ts";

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

export interface Editing {
  context: ProofRuns;
  checkout: EditedCheckout;
  product: Product;
}

interface PlacedEdit {
  edit: OperatorEdit;
  around: SourceFunction;
  tests: Candidate[];
}

/** Each edit costs a run of the tests, and a build where they need one. */
const MOST_EDITS = 8;

/** Changes one operator at a time on these lines, and runs the tests that run its function. Any failure counts. */
export async function tryOperatorEdits(
  { context, checkout, product }: Omit<Editing, "checkout"> & { checkout: EditedCheckout | NoSandbox },
  lines: ReadonlyMap<string, readonly number[]>,
  candidates: readonly Candidate[],
): Promise<EditReport> {
  const report: EditReport = { tried: 0, unnoticed: [], unreached: [], unseen: [] };
  const placed = await placeEdits(product, lines, candidates);
  const isTraced = candidates.every(({ usage }) => usage && !usage.isPartial);
  const unreached = placed
    .filter(({ tests }) => tests.length === 0)
    .map(({ edit: { file, line } }) => ({ file, line }));
  if (isTraced)
    report.unreached = [...new Map(unreached.map((place) => [`${place.file}:${place.line}`, place])).values()];

  const runnable = placed.filter(({ tests }) => tests.length > 0);
  for (const each of runnable.slice(0, MOST_EDITS)) {
    const isNoticed =
      checkout instanceof EditedCheckout ? await tryEditOnce({ context, checkout, product }, each) : undefined;
    if (isNoticed === undefined) continue;
    report.tried++;
    if (!isNoticed) report.unnoticed.push(await describeEdit(product, each.edit));
  }
  const left = (isTraced ? runnable : placed).length - report.tried;
  if (left > 0) report.unseen.push(`${plural(left, "more edit")} of the changed lines could not be tried.`);
  return report;
}

/** The first edit of every function comes before the second of any. */
async function placeEdits(
  product: Product,
  lines: ReadonlyMap<string, readonly number[]>,
  candidates: readonly Candidate[],
): Promise<PlacedEdit[]> {
  const placed: (PlacedEdit & { turn: number })[] = [];
  for (const [file, own] of lines) {
    if (!proofLanguage(file) || !isProductPath(file)) continue;
    const functions = await product.functions(file);
    for (const edit of await findOperatorEdits(file, await product.read(file), own)) {
      const around = functions.findLast(({ start, end }) => start <= edit.start && edit.start < end);
      if (!around?.guard) continue;
      const tests = candidates.filter(({ usage }) => usage?.functions.includes(around));
      placed.push({ edit, around, tests, turn: placed.filter((other) => other.around === around).length });
    }
  }
  return placed.sort((a, b) => a.turn - b.turn);
}

/** `tryEdit`, with its answer kept in the cache. */
async function tryEditOnce(editing: Editing, placed: PlacedEdit): Promise<boolean | undefined> {
  const { cache, fresh, pin, settings } = editing.context;
  const name = `edit-${sha256(JSON.stringify(placed.edit)).slice(0, 3)}`;
  const key = digestOf([
    BUILD,
    settings.tests,
    await pin.sourceDigest(),
    placed.edit,
    placed.tests.map(({ test }) => test.id),
  ]);
  const known = fresh ? undefined : cache.get<boolean>(name, key);
  if (known !== undefined || editing.checkout.isOutOfTime) return known;
  // A test that fails in the sandbox anyway would seem to notice the edit, and without it the edit may seem unnoticed.
  if ((await editing.checkout.findBlocked(placed.tests.map(({ test }) => test))).length > 0) return undefined;
  const isNoticed = await tryEdit(editing, placed);
  if (isNoticed !== undefined) cache.set(name, key, isNoticed);
  return isNoticed;
}

/** Whether a test noticed. Undefined if the edit did not build, or was not loaded. */
async function tryEdit(
  { context, checkout, product }: Editing,
  { edit, around, tests }: PlacedEdit,
): Promise<boolean | undefined> {
  context.progress(`Proving: changing an operator at ${edit.file}:${edit.line}`);
  const { switchboard } = checkout;
  const read = (file: string): Promise<string> => product.read(file);
  const edits = await instrument({ functions: [[0, around]], folder: switchboard.folder, read, also: edit });
  if (!(await checkout.apply(edits, needsBuild(tests.map(({ trace }) => trace))))) return undefined;
  switchboard.set({ [WHOLE_RUN]: { 0: "mark" } });
  const outcomes = await checkout.run(tests.map(({ test }) => test));
  if (!switchboard.collect()(WHOLE_RUN, 0)) return undefined;
  return tests.some(({ test }) => outcomes.get(test)?.status !== "passed");
}

async function describeEdit(product: Product, edit: OperatorEdit): Promise<EditReport["unnoticed"][number]> {
  const { file, line } = edit;
  const text = await product.read(file);
  const readLine = (whole: string): string => whole.split("\n")[line - 1]?.trim() ?? "";
  return { file, line, before: readLine(text), after: readLine(applyInsertions(text, [edit])) };
}
