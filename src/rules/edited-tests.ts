import { digestOf } from "../base/digest.ts";
import { listSome } from "../base/text.ts";
import { noticesNothing } from "../execution/proof/grade.ts";
import type { BaseTest, Facts, NewTest } from "../verify/facts/facts.ts";
import type { Review, RuleFinding } from "../verify/findings.ts";

/** A test, table row, helper or fixture may change freely, as long as the base's version passes on the work's source. */
export function editedTests({ baseTests, unpassedTests, newTests }: Facts): RuleFinding[] {
  // A test that fails or is skipped now is reported as that.
  const isReported = (id: string): boolean => unpassedTests.some(({ test }) => test.id === id);
  const open = baseTests.filter(
    ({ ids, edit, followsCriterion, crashedOnBase }) =>
      !ids.every(isReported) && !followsCriterion && !(crashedOnBase && edit === "code"),
  );
  const notRun = open.filter(({ outcome }) => outcome === "not-run");
  const failed = open.filter((each) => !notRun.includes(each));
  const weakened = newTests.filter(({ at }) => !open.some((each) => each.at === at)).flatMap(reviewWeakened);
  return [...failed.map(reviewFailed), ...reviewNotRun(notRun), ...weakened].map((review) => ({ review }));
}

/** A test that is weakened while the code is still right would let the next change break it unseen. */
function reviewWeakened({ id, at, proof, lostValues }: NewTest): Review[] {
  if (!lostValues || !noticesNothing(proof)) return [];
  const why = `${id} no longer checks a value that it did. ${proof.summary}`;
  return [{ what: "test_changed", at, why, ...lostValues }];
}

function reviewFailed({ ids, criterion, at, edit, before, after }: BaseTest): Review {
  const tests = listSome(ids, 1);
  if (edit === "removed") {
    return {
      what: "test_removed",
      criterion,
      at,
      before,
      why: `${tests} was removed, and it does not pass on the new code.`,
    };
  }
  const why = `The original version of ${tests} does not pass on the new code.`;
  return { what: "test_changed", criterion, at, before, after, why };
}

function reviewNotRun(edits: readonly BaseTest[]): Review[] {
  const [first, second] = edits;
  if (!first) return [];
  const places = listSome(edits.map(({ at }) => at));
  const why = `Tests were edited or removed (${places}), and their original version could not be run on the new code. That needs a sandbox, and a suite in verdict.yaml that runs them.`;
  const { at, criterion, before, after } = first;
  // An approval is bound to `after`, so with several edits it must stand for all of them.
  const all = digestOf(edits.map((each) => [each.before, each.after])).slice(-12);
  return [
    { what: "test_changed", at, criterion, before, after: second ? `${after ?? ""} (and others, ${all})` : after, why },
  ];
}
