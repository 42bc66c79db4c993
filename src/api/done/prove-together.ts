import { mapInTurn } from "../../base/collections.ts";
import { type Provable, Prover } from "../../execution/proof/prover.ts";
import { observeTests } from "../../verify/deciding/observe-tests.ts";
import type { FactContext } from "../../verify/facts/context.ts";

/** For each subject whose tests have just run, its criteria with no failed test. */
export async function listProvable({ session, change, runs, fresh }: FactContext): Promise<Provable[][]> {
  const ran = new Set(
    runs.flatMap(({ tests, kept }) => tests.flatMap(({ file }) => (kept?.get(file)?.origin ? [] : file))),
  );
  const affected = change.subjects
    .flatMap(({ now }) => (now?.prepared.snapshot === change.head ? now.found : []))
    .filter(({ bindings }) => fresh || bindings.some(({ test }) => test && ran.has(test.file)));
  const executor = await session.executorFor(change.head);
  const bySubject = await mapInTurn(affected, async (found) => {
    const ids = found.criteria.map(({ id }) => id);
    const { tests } = await observeTests(executor, found, ids, "bound", true);
    // A criterion may have more tests in other shards, so it need not have passed yet.
    return [...tests].flatMap(([id, tests]) =>
      tests.length > 0 && tests.every(({ status }) => status !== "failed") ? { id, tests } : [],
    );
  });
  return bySubject.filter(({ length }) => length > 0);
}

/** Grades the criteria of all subjects in the same few starts of the runner. Each subject then finds its grades. */
export async function proveTogether({ session, change, fresh }: FactContext, bySubject: Provable[][]): Promise<void> {
  if (bySubject.length < 2) return;
  const executor = await session.executorFor(change.head);
  // A fresh run takes no stored grade, so these are handed on in memory.
  if (fresh) executor.grades ??= new Map();
  const fromShards = new Set(executor.grades?.keys());
  await (await Prover.open(executor, { base: change.base, fresh })).prove(bySubject.flat());
  // Each subject has a budget of its own, in which it can finish what was cut short here.
  for (const [test, { reason }] of executor.grades ?? []) {
    if (reason === "budget" && !fromShards.has(test)) executor.grades?.delete(test);
  }
}
