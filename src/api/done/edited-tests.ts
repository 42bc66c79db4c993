import fs from "node:fs";
import path from "node:path";
import { flatMapInTurn, unique } from "../../base/collections.ts";
import { LIMITS } from "../../base/limits.ts";
import { makeTempFolder } from "../../base/temp.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import type { Decision } from "../../generated/receipt.ts";
import type { Pin } from "../../repo/git/pin.ts";
import { type Binding, testPlace } from "../../specs/bindings/binding.ts";
import { BINDINGS_FILE } from "../../specs/bindings/file.ts";
import { hasTestName, isTestOnly, languageOf } from "../../toolchains/source/paths.ts";
import { pastBindings } from "../../verify/bindings.ts";
import type { Session } from "../../verify/session.ts";
import type { Review } from "./answer.ts";
import { decideByChecks } from "./decisions.ts";
import { losesLines } from "./lost-lines.ts";
import { groupByBaseSubject, type Outcome, testLocation } from "./outcomes.ts";
import { boundBefore, boundNow, type Pair, testDigest } from "./pairs.ts";
import { applyRenames, findRenames, type Renames } from "./renames.ts";
import type { Subject } from "./subjects.ts";
import type { Work } from "./work.ts";

// An expected value can be bent to fit a bug. So the base's version of the tests runs on the new source.

/** A criterion that passes now, and what its tests gave as the base had them. */
interface Miss {
  outcome: Outcome & { pair: Pair };
  result: Decision;
}

/** Criteria that pass now, and whose tests as the base had them do not. */
export async function reviewEditedTests(
  session: Session,
  work: Work,
  outcomes: readonly Outcome[],
  runs: readonly SuiteRun[],
): Promise<Review[]> {
  const changes = work.changes.filter(({ path }) => isTestOnly(path));
  const edited = changes.filter(({ path, change }) => change !== "added" || isShared(path)).map(({ path }) => path);
  const fixtures = edited.filter(isShared);
  const isAffected = ({ test, target }: Binding): boolean =>
    test ? fixtures.length > 0 || edited.includes(test.file) : edited.some((file) => target.includes(file));
  const asked = outcomes.filter(
    ({ decision, pair }) => hasPassingChecks(decision) && pair && boundBefore(pair).some(isAffected),
  );
  if (asked.length === 0) return [];

  session.progress("Running the base's version of the edited tests on the new source.");
  const misses = await findMisses(session, await withBaseFiles(work, edited), asked, async ({ before }) => before);
  return flatMapInTurn(await excuseRenames(session, work, edited, misses), async ({ outcome, result }) => {
    const { pair, decision, tests } = outcome;
    const editedTest = findEditedBinding(pair)?.test;
    // An unchanged test that only fails to load has followed a file that moved, unless its values changed too.
    const isUnloaded = result.verdict !== "fail";
    if (isUnloaded && !editedTest && !(await losesLines(work, listOwnFiles(outcome, edited, runs)))) return [];
    const used = tests.length > 0 ? [...fixtures, ...tests.map(({ file }) => file)] : edited;
    const review: Review = {
      what: "test_changed",
      criterion: decision.id,
      at: (isUnloaded && editedTest ? testPlace(editedTest) : testLocation(result)) ?? decision.id,
      after: await describeVersions(work.head, unique(used)),
      why: `A bound test or its fixture changed, and the base's version does not pass on the new source: ${result.justification}`,
    };
    return [review];
  });
}

async function findMisses(
  session: Session,
  pin: Pin,
  asked: readonly Outcome[],
  readBindings: (subject: Subject) => Promise<Subject["before"]>,
): Promise<Miss[]> {
  const checkRunner = await session.isolatedRunnerFor(pin);
  return flatMapInTurn(groupByBaseSubject(asked), async ([subject, own]) => {
    const criteria = own.map(({ pair }) => pair.before);
    const results = await decideByChecks(session, checkRunner, subject.target, await readBindings(subject), criteria);
    return own.flatMap((outcome, index) => {
      const result = results[index];
      return result && result.verdict !== "pass" ? { outcome, result } : [];
    });
  });
}

/** The base's tests get a second run with the functions' new names. A criterion that has an old name gets none. */
async function excuseRenames(session: Session, work: Work, edited: string[], misses: Miss[]): Promise<Miss[]> {
  const renames: Renames = misses.length > 0 ? await findRenames(work) : new Map();
  if (renames.size === 0) return misses;
  const namesOld = ({ outcome }: Miss): boolean =>
    applyRenames(outcome.decision.text, renames) !== outcome.decision.text;
  const asked = misses.filter((miss) => !namesOld(miss)).map(({ outcome }) => outcome);
  const pin = await withBaseFiles(work, [...edited, BINDINGS_FILE], renames);
  // Names of another length move the tests within their files, so they are found anew.
  const again = await findMisses(session, pin, asked, ({ target, before }) =>
    pastBindings(work.project, target, pin, before.criteria),
  );
  return [...misses.filter(namesOld), ...again];
}

/** Of the edited files, those that held a criterion's tests on the base, and those that its tests use. */
function listOwnFiles({ pair, tests }: Miss["outcome"], edited: string[], runs: readonly SuiteRun[]): string[] {
  const traces = runs.flatMap((run) => run.traces ?? []).filter(({ file }) => tests.some((test) => test.file === file));
  const own = [...boundBefore(pair).map(({ test }) => test?.file), ...traces.flatMap(({ paths }) => paths)];
  return edited.filter((file) => own.includes(file));
}

/** Whether other test files can feel this one: a helper, a mock, a fixture, or any test file of a Go package. */
function isShared(file: string): boolean {
  return !hasTestName(file) || languageOf(file) === "go";
}

/** A hollow test passes too, and an edited helper can have made it so. */
function hasPassingChecks({ verdict, by, proof }: Decision): boolean {
  return (verdict === "pass" && by === "check") || proof !== undefined;
}

/** A binding of the base whose test no longer has the same code. */
function findEditedBinding(pair: Pair): Binding | undefined {
  const present = new Set(pair.after ? boundNow(pair.after).map(testDigest) : []);
  return boundBefore(pair).find((binding) => binding.test && !present.has(testDigest(binding)));
}

/** The work's source with these files as the base has them, or without them if it does not. */
async function withBaseFiles({ project, base, head }: Work, files: readonly string[], renames?: Renames): Promise<Pin> {
  const folder = makeTempFolder("base");
  try {
    const listing = await base.projectFiles();
    const plain = files.filter((file) => listing.get(file)?.mode.startsWith("100"));
    await base.preload(plain, LIMITS.receiptBytes);
    for (const file of plain) {
      fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      const mode = listing.get(file)?.mode === "100755" ? 0o755 : 0o644;
      const bytes = (await base.readBytes(file, LIMITS.receiptBytes)) ?? "";
      const content = renames && languageOf(file) ? applyRenames(bytes.toString(), renames) : bytes;
      fs.writeFileSync(path.join(folder, file), content, { mode });
    }
    return await project.pins.overlay(head, folder, [...plain, ...files.filter((file) => !listing.has(file))]);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Names these files by their content, so that an approval lapses when they change again. */
async function describeVersions(pin: Pin, files: readonly string[]): Promise<string> {
  const listing = await pin.projectFiles();
  return files.map((file) => `${file} at ${listing.get(file)?.id.slice(0, 12) ?? "nothing"}`).join(", ");
}
