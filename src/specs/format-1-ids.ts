import type { Item } from "./forms/item.ts";
import { nameItems } from "./ids.ts";

// Release 0.1, which stored format 1, gave some criteria other ids than they have now.

/** The numbers that release 0.1 kept as ids. It named an item with any other number by its words. */
const RELEASED_LABEL = /^(?:[A-Z]{1,5}-(?:[A-Z\d]{1,20}-){0,3}[A-Z]?|AC|N?FR|SC|(?:n?fr|sc|ac)-)\d+(?:[.-]\d+)*[a-z]?$/;

/** The name that release 0.1 gave each item, which tests and settings may still hold. */
export function formerNames(items: readonly Item[], earlier: ReadonlyMap<string, string>): (string | undefined)[] {
  const released = items.map((item) => {
    const label = RELEASED_LABEL.test(item.label ?? "") ? item.label : undefined;
    return { ...item, label, ...item.formerly };
  });
  const names = nameItems(released, earlier);
  return released.map((item) => names.get(item));
}
