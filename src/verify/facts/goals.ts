import { oneLine } from "../../base/text.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import { type Binding, testPlace } from "../../specs/bindings/binding.ts";
import { boundBefore, boundNow, type CriterionPair, isReworded, isSameTarget, ownWords } from "../change/criteria.ts";
import type { Criterion } from "../deciding/criterion.ts";
import type { CriterionWords, Goal } from "./facts.ts";

export function readGoals(pairs: readonly CriterionPair[]): Goal[] {
  const moved = pairs.filter((pair) => pair.after && pair.after.subject !== pair.subject && !isReworded(pair));
  const agreed = new Set(moved.map(({ after }) => after?.criterion));
  return pairs.map((pair) => {
    const { subject, before, after } = pair;
    const isPremiseEdited = after && oneLine(before.premise ?? "") !== oneLine(after.criterion.premise ?? "");
    const describe = isPremiseEdited && before.premise ? describeWithPremise : describeWords;
    return {
      before: describe(before),
      after: after && describe(after.criterion),
      isUnlisted: subject.isDropped && subject.now !== undefined,
      isAgreed: after?.subject === subject && agreed.has(after.criterion),
      lostBindings: findLostBindings(pair).map(({ target, test }) => ({
        target,
        at: test ? testPlace(test) : SETTINGS_FILE,
        isTest: test !== undefined,
        sharedId: after?.subject.now?.found.ambiguous.find((each) => each.target === target)?.written,
      })),
    };
  });
}

export function describeWords(criterion: Criterion): CriterionWords {
  return { id: criterion.id, words: ownWords(criterion), location: criterion.location };
}

function describeWithPremise(criterion: Criterion): CriterionWords {
  return { ...describeWords(criterion), words: oneLine(`${criterion.premise ?? ""} ${ownWords(criterion)}`) };
}

/** A test that was renamed and edited at once is not lost, as long as a new one takes its place. */
function findLostBindings(pair: CriterionPair): Binding[] {
  if (!pair.after) return [];
  // A command in the spec's own text changes with the criterion's words.
  const isOutsideSpec = ({ origin }: Binding): boolean => origin !== "text";
  const before = boundBefore(pair).filter(isOutsideSpec);
  const now = boundNow(pair.after).filter(isOutsideSpec);
  const lost = before.filter((binding) => !now.some((other) => isSameTarget(binding, other)));
  const gained = now.filter((binding) => !before.some((other) => isSameTarget(binding, other)));
  const isEvenSwap = gained.length === lost.length;
  return lost.filter(({ test }) => {
    const heir = gained.findIndex((other) => other.test?.file === test?.file || (isEvenSwap && test && other.test));
    if (heir >= 0) gained.splice(heir, 1);
    return heir < 0;
  });
}
