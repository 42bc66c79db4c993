import { CATEGORIES, type Category, type Tally } from "../../totals.ts";
import { type Markup, markup } from "../markup.ts";

export const CATEGORY_NAMES: Record<Category, string> = {
  proven: "proven",
  unproven: "unproven",
  failing: "failing",
  unverified: "to verify",
  waived: "waived",
  open: "open",
};

export const CATEGORY_MEANINGS: Record<Category, string> = {
  proven: "passes, and its test was shown to fail when the code is broken",
  unproven: "passes, with no such proof",
  failing: "failed, or could not be decided",
  unverified: "has a check, but no verdict that holds now",
  waived: "was set aside by a person",
  open: "has nothing that decides it yet",
};

export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}

/** "3 proven, 1 failing, 12 open". */
export function describeTally(tally: Tally): string {
  const parts = CATEGORIES.filter((category) => tally[category] > 0);
  return parts.map((category) => `${formatCount(tally[category])} ${CATEGORY_NAMES[category]}`).join(", ");
}

/** Each category that occurs, with how many criteria come before it. */
export function stack(tally: Tally): { category: Category; start: number; size: number }[] {
  let end = 0;
  return CATEGORIES.filter((category) => tally[category] > 0).map((category) => {
    end += tally[category];
    return { category, start: end - tally[category], size: tally[category] };
  });
}

/** Drawn as SVG, since the page's policy allows no style attribute. The words beside it say the same. */
export function tallyBar(tally: Tally): Markup {
  const total = CATEGORIES.reduce((sum, category) => sum + tally[category], 0);
  const parts = stack(tally).map(
    ({ category, start, size }) => markup`<rect class="${category}" x="${start}" width="${size}" height="1"/>`,
  );
  return markup`<svg class="bar" viewBox="0 0 ${Math.max(1, total)} 1" preserveAspectRatio="none" aria-hidden="true">${parts}</svg>`;
}
