import { unique } from "../../base/collections.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import { declaresCase } from "../../specs/bindings/titles.ts";
import { NESTING, type TestResult } from "../../toolchains/result.ts";
import type { Declaration } from "../../toolchains/source/declarations.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";
import type { Session } from "../../verify/session.ts";
import type { Review } from "./answer.ts";
import { runBase, tellsOfEachTest } from "./regressions.ts";
import { declaredTests } from "./removed-tests.ts";
import type { Work } from "./work.ts";

/**
 * Tests that passed on the base, are still written, and are in no report: one under a condition, in a module that
 * skips itself, or in a file whose new name the runner passes over.
 */
export async function reviewSilencedTests(session: Session, work: Work, runs: readonly SuiteRun[]): Promise<Review[]> {
  if (runs.length === 0 || !runs.every((run) => tellsOfEachTest(run) && run.errors.length === 0)) return [];
  const files = work.changes.map(({ path }) => path).filter(isTestPath);
  const reported = runs.flatMap(({ tests }) => tests).filter(({ file }) => file === "" || files.includes(file));
  const isSilent = (test: Declaration): boolean => !reported.some((result) => mayBeResult(test, result));
  const silent = (await declaredTests(work.head, files)).filter(isSilent);
  if (silent.length === 0) return [];

  const pairs = (await declaredTests(work.base, files)).filter(isSilent).flatMap((before) => {
    const now = silent.find(
      ({ title, name, digest }) => title === before.title || (name === before.name && digest === before.digest),
    );
    return now ? { before, now } : [];
  });
  if (pairs.length === 0) return [];
  const baseRuns = await runBase(session, work, unique(pairs.map(({ before }) => before.path)));
  const passed = baseRuns.flatMap(({ tests }) => tests).filter(({ status }) => status === "passed");
  return pairs.flatMap(({ before, now }): Review[] => {
    const result = passed.find(({ file, title }) => file === before.path && declaresCase(before, title));
    if (!result) return [];
    const why = `${result.id} passed on the base. It is still written, and no longer runs.`;
    return [{ what: "test_skipped", at: `${now.path}:${now.line}`, before: result.id, why }];
  });
}

/** A test that moved into a shared helper or a base class is reported under other groups. */
function mayBeResult(test: Declaration, { title }: TestResult): boolean {
  return declaresCase(test, title) || declaresCase({ ...test, title: test.name }, title.split(NESTING).at(-1) ?? "");
}
