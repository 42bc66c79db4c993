import { flatMapInTurn } from "../../base/collections.ts";
import { Prover } from "../../execution/proof/prover.ts";
import { readOrEmpty } from "../../repo/comparison.ts";
import { declaredId } from "../../specs/bindings/binding.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import { NESTING, type TestResult } from "../../toolchains/result.ts";
import { isTestPath, proofLanguage } from "../../toolchains/source/paths.ts";
import type { Change } from "../change/change.ts";
import { TestEdits } from "../change/test-edits.ts";
import { isNewOrEdited } from "../change/tests.ts";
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
  const declarations = change.tests.filter(isNewOrEdited).map(({ after }) => after);
  const resultsOf = await locateResults(change.head, declarations, runs);
  const found = [
    ...declarations.map((each) => ({ id: `${each.path}:${each.line}`, tests: resultsOf(each), declaration: each })),
    ...(await listUnreadTests(change, runs)).map((test) => ({ id: test.id, tests: [test], declaration: undefined })),
  ];
  const wanted = found.filter(
    ({ tests }) => tests.length > 0 && tests.every(({ id, status }) => status === "passed" && !graded.has(id)),
  );
  if (wanted.length === 0) return [];

  const prover = await Prover.open(await session.executorFor(change.head), {
    base: change.base,
    fresh,
    gradesOnly: true,
  });
  const proofs = await prover.prove(wanted);
  const edits = new TestEdits(change, () => []);
  return flatMapInTurn(wanted, async ({ id, declaration, tests: [test] }): Promise<Facts["newTests"]> => {
    const proof = proofs.get(id);
    if (!proof || !test) return [];
    const rerun = runs.find(({ name }) => name === test.suite)?.rerun(test);
    if (!declaration) return [{ id, at: `${test.file}:${test.line ?? 1}`, proof, rerun, isUnread: true }];
    const lostValues = proof.grade === "proven" ? undefined : await edits.findLostValues(declaration);
    return [{ id: declaredId(declaration), at: id, proof, rerun, lostValues }];
  });
}

/** The reported tests whose names the work wrote into their files, in a form that is not recognised as a test. */
async function listUnreadTests({ base, head, files }: Change, runs: FactContext["runs"]): Promise<TestResult[]> {
  const paths = files.map(({ path }) => path).filter((path) => isTestPath(path) && proofLanguage(path));
  return flatMapInTurn(await TestSources.open(head).parse(paths), async ({ path, text, declarations }) => {
    const earlier = await readOrEmpty(base, path);
    const written = runs.flatMap(({ tests }) =>
      tests.filter(({ file, title }) => {
        const name = file === path && title.split(NESTING).at(-1);
        return name && text.includes(name) && !earlier.includes(name);
      }),
    );
    const tests = declarations.filter(({ isGroup }) => !isGroup);
    const declared = new Set(tests.flatMap(await locateResults(head, tests, [{ tests: written }])));
    return written.filter((test) => !declared.has(test));
  });
}
