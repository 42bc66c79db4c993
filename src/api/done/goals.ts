import { SETTINGS_FILE } from "../../repo/settings.ts";
import { type Binding, testPlace, wordsDigest } from "../../specs/bindings/binding.ts";
import type { Review } from "./answer.ts";
import { boundBefore, boundNow, isSameTarget, ownWords, type Pair, type Placed } from "./pairs.ts";

/** Criteria that were removed or reworded, and bindings that were dropped. */
export function reviewGoals(pairs: readonly Pair[]): Review[] {
  // A delta that was agreed on the base rewords its spec when it is archived.
  const agreed = new Set(pairs.filter(isMovedAsItWas).map(({ after }) => after?.criterion));
  return pairs.flatMap((pair): Review[] => {
    const { after } = pair;
    if (!after) return [removed(pair)];
    if (!isReworded(pair, after)) return droppedBindings(pair, after);
    if (agreed.has(after.criterion) && after.subject === pair.subject) return [];
    return [reworded(pair, after), ...droppedBindings(pair, after)];
  });
}

function isReworded({ before }: Pair, { criterion }: Placed): boolean {
  return wordsDigest(before) !== wordsDigest(criterion);
}

function isMovedAsItWas(pair: Pair): boolean {
  return pair.after !== undefined && pair.after.subject !== pair.subject && !isReworded(pair, pair.after);
}

function removed({ subject, before }: Pair): Review {
  const isUnlisted = subject.isDropped && subject.now !== undefined;
  return {
    what: "criterion_removed",
    at: before.location ?? before.id,
    criterion: before.id,
    before: ownWords(before),
    why: isUnlisted ? "Its spec is no longer among those that are verified." : "The criterion was removed.",
  };
}

function reworded({ before }: Pair, { criterion }: Placed): Review {
  return {
    what: "criterion_reworded",
    at: criterion.location ?? before.location ?? before.id,
    criterion: criterion.id,
    before: ownWords(before),
    after: ownWords(criterion),
    why: "The criterion was reworded.",
  };
}

/** A test that was renamed and edited at once is not dropped, as long as a new one takes its place. */
function droppedBindings(pair: Pair, after: Placed): Review[] {
  // A command in the spec's own text changes with its words.
  const isOutsideSpec = ({ origin }: Binding): boolean => origin !== "text";
  const before = boundBefore(pair).filter(isOutsideSpec);
  const now = boundNow(after).filter(isOutsideSpec);
  const lost = before.filter((binding) => !now.some((other) => isSameTarget(binding, other)));
  const gained = now.filter((binding) => !before.some((other) => isSameTarget(binding, other)));
  const isEvenSwap = gained.length === lost.length;

  const dropped: Review[] = [];
  for (const { target, test } of lost) {
    const heir = gained.findIndex((other) => other.test?.file === test?.file || (isEvenSwap && test && other.test));
    if (heir >= 0) {
      gained.splice(heir, 1);
      continue;
    }
    dropped.push({
      what: "binding_dropped",
      at: test ? testPlace(test) : SETTINGS_FILE,
      criterion: after.criterion.id,
      before: target,
      why: `${test ? "A test" : "A check"} no longer decides the criterion.`,
    });
  }
  return dropped;
}
