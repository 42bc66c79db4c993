import { unique } from "../../base/collections.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { isTestPath, readTestFiles } from "../../toolchains/source/test-file.ts";
import type { EditedCheckout } from "./checkout.ts";
import { readsOnlySource } from "./grade.ts";
import { isProductPath, needsBuild, type Product } from "./product.ts";
import type { ProofRuns } from "./proof-runs.ts";
import { readFilesAt } from "./replaced.ts";
import { keepConfinable, readReaction, type Trial } from "./trial.ts";

/** Runs the new and edited tests on the base's source. A test that does not load there proves nothing. */
export async function tryOnBase(
  context: ProofRuns,
  checkout: EditedCheckout,
  product: Product,
  trials: readonly Trial[],
): Promise<void> {
  const { snapshot, base } = context;
  const changed = await product.changedFiles();
  if (!base || changed.length === 0 || trials.length === 0) return;
  const earlier = await readEarlierDigests(snapshot, base, trials);
  const wanted: Trial[] = [];
  for (const trial of trials.filter((each) => each.isRepeatable && !each.isCutShort && isNew(each, earlier))) {
    if (mayNotice(trial, changed) && !(await callsNewFunction(product, trial))) wanted.push(trial);
  }
  const chosen = await keepConfinable(checkout, wanted);
  const edits = chosen.length > 0 ? await readFilesAt(base, changed) : undefined;
  if (!edits) return;

  context.progress("Proving: running the new and edited tests on the base's source");
  if (!(await checkout.apply(edits, needsBuild(chosen.map(({ trace }) => trace))))) return;
  const outcomes = await checkout.run(chosen.map(({ test }) => test));
  for (const trial of chosen) {
    const outcome = outcomes.get(trial.test);
    const reaction = readReaction(trial, outcome);
    const isInProduct = trial.changed.some(({ file }) => outcome?.failure?.detail.includes(file));
    if (reaction?.outcome === "noticed" || isInProduct) trial.onBase = reaction;
  }
}

/** On the base such a test could only find that the function is missing, or is a stub that throws. */
async function callsNewFunction(product: Product, { changed, code }: Trial): Promise<boolean> {
  for (const each of changed.filter(({ name }) => code?.words.includes(name))) {
    if (await product.isNew(each)) return true;
  }
  return false;
}

/** The digests of the base's tests, in the files that hold these tests and in those that were removed. */
async function readEarlierDigests(snapshot: Snapshot, base: Snapshot, trials: readonly Trial[]): Promise<Set<string>> {
  const changes = await snapshot.changesSince(base.commit);
  const removed = changes
    .filter(({ path, change }) => change === "deleted" && isTestPath(path))
    .map(({ path }) => path);
  const files = await readTestFiles(base, unique([...trials.map(({ test }) => test.file), ...removed]));
  return new Set(files.flatMap(({ declarations }) => declarations.map(({ digest }) => digest)));
}

function isNew({ declaration }: Trial, earlier: ReadonlySet<string>): boolean {
  return declaration !== undefined && !earlier.has(declaration.digest);
}

/** A test that only reads source as text would fail on the base whatever the code does. */
function mayNotice({ trace, usage }: Trial, changed: readonly string[]): boolean {
  if (!trace || !usage) return true;
  if (readsOnlySource(usage)) return false;
  const used = [...trace.paths, ...usage.functions.map(({ file }) => file)].filter(isProductPath);
  return usage.isPartial || trace.folders.length > 0 || changed.some((file) => used.includes(file));
}
