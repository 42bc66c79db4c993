import { isRecord } from "../../base/collections.ts";
import { canonicalJson } from "../../base/digest.ts";
import type { Settings } from "../../generated/settings.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import { type Edit, editsBetween, gravestFirst } from "./edits.ts";

const DECIDE_NOTHING = ["version", "watch", "views", "timeout", "reuse"];

/** Changes to `checks:`, and to every other key that bears on a verdict. */
export function changedSettings(before: Settings | undefined, now: Settings): Edit[] {
  if (!before) return [{ id: SETTINGS_FILE, change: "unreadable", before: "not valid, so it cannot be compared" }];
  return gravestFirst(editsBetween(flattened(before), flattened(now)));
}

function flattened(settings: Settings): Map<string, string> {
  const leaves = (key: string, value: unknown): [string, string][] =>
    isRecord(value)
      ? Object.entries(value).flatMap(([inner, item]) => leaves(`${key}: ${inner}`, item))
      : [[key, typeof value === "string" ? value : canonicalJson(value)]];
  return new Map(
    Object.entries(settings).flatMap(([key, value]) => (DECIDE_NOTHING.includes(key) ? [] : leaves(key, value))),
  );
}
