import { unique } from "../../base/collections.ts";
import type { Pin } from "../../repo/git/pin.ts";
import { isTestPath, readTestFiles } from "../../toolchains/source/test-file.ts";
import type { EditedCheckout } from "./checkout.ts";
import { readsOnlySource } from "./grade.ts";
import { isProductPath, needsBuild, type Product } from "./product.ts";
import type { ProofRuns } from "./proof-runs.ts";
import { readFilesAt } from "./replaced.ts";
import { keepConfinable, readReaction, type Trial } from "./trial.ts";

const NOT_WRITTEN_YET = /not.?implemented|\btodo\b|is not (?:a function|a constructor|defined)|has no attribute/i;
/** That a name exists says nothing of what it does. */
const ONLY_EXISTENCE =
  /to ?be ?defined|\bundefined\b.*["']function["']|"function".*"undefined"|\b(?:hasattr|callable)\(/is;

/** Runs the new and edited tests on the base's source. A test that does not load there proves nothing. */
export async function tryOnBase(
  context: ProofRuns,
  checkout: EditedCheckout,
  product: Product,
  trials: readonly Trial[],
): Promise<void> {
  const { pin, base } = context;
  const changed = await product.changedFiles();
  if (!base || changed.length === 0) return;
  const earlier = await readEarlierDigests(pin, base, trials);
  const wanted = trials.filter((trial) => trial.isRepeatable && isNew(trial, earlier) && mayNotice(trial, changed));
  const chosen = await keepConfinable(checkout, wanted);
  const edits = chosen.length > 0 ? await readFilesAt(base, changed) : undefined;
  if (!edits) return;

  context.progress("Proving: running the new and edited tests on the base's source");
  if (!(await checkout.apply(edits, needsBuild(chosen.map(({ trace }) => trace))))) return;
  const outcomes = await checkout.run(chosen.map(({ test }) => test));
  for (const trial of chosen) {
    const outcome = outcomes.get(trial.test);
    const failure = outcome?.failure;
    if (!failure || NOT_WRITTEN_YET.test(failure.message) || ONLY_EXISTENCE.test(failure.message)) continue;
    if (readReaction(trial, outcome) === "noticed") trial.caught = { failure };
    else trial.crashedOnBase = trial.usage?.functions.some(({ file }) => failure.detail.includes(file));
  }
}

/** The digests of the base's tests, in the files that hold these tests and in those that were removed. */
async function readEarlierDigests(pin: Pin, base: Pin, trials: readonly Trial[]): Promise<Set<string>> {
  const changes = await pin.changesSince(base.commit);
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
