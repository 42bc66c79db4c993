import { flatMapInTurn } from "../../base/collections.ts";
import { Prover } from "../../execution/proof/prover.ts";
import { declaredId } from "../../specs/bindings/binding.ts";
import { TestEdits } from "../change/test-edits.ts";
import type { FactContext } from "./context.ts";
import type { Facts } from "./facts.ts";
import { locateResults } from "./test-results.ts";

/** Grades each new or edited test that passes, bound or not. A test that gave a criterion its grade is left out. */
export async function gradeNewTests({
  session,
  change,
  decided,
  runs,
  fresh,
}: FactContext): Promise<Facts["newTests"]> {
  const graded = new Set(decided.flatMap(({ decisions }) => decisions.map(({ proof }) => proof?.test)));
  const declarations = change.tests.flatMap(({ before, after }) =>
    after && after.digest !== before?.digest ? after : [],
  );
  const resultsOf = await locateResults(change.head, declarations, runs);
  const wanted = declarations.flatMap((declaration) => {
    const tests = resultsOf(declaration);
    const isWanted = tests.length > 0 && tests.every(({ id, status }) => status === "passed" && !graded.has(id));
    return isWanted ? { id: `${declaration.path}:${declaration.line}`, tests, declaration } : [];
  });
  if (wanted.length === 0) return [];

  const prover = await Prover.open(await session.executorFor(change.head), {
    base: change.base,
    fresh,
    gradesOnly: true,
  });
  const proofs = await prover.prove(wanted);
  const edits = new TestEdits(change, () => []);
  return flatMapInTurn(wanted, async ({ id: at, declaration, tests: [test] }) => {
    const proof = proofs.get(at);
    if (!proof) return [];
    const lostValues = proof.grade === "proven" ? undefined : await edits.findLostValues(declaration);
    const rerun = test && runs.find(({ name }) => name === test.suite)?.rerun(test);
    return [{ id: declaredId(declaration), at, proof, rerun, lostValues }];
  });
}
