import { isRecord } from "../../base/collections.ts";
import { canonicalJson } from "../../base/digest.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { parseYaml } from "../../base/yaml.ts";
import type { Settings } from "../../generated/settings.ts";
import { validateSettings } from "../../generated/validate-settings.js";
import type { Pin } from "../../git/pin.ts";
import { SETTINGS_FILE } from "../../project/settings.ts";
import { type Edit, editsBetween, gravestFirst } from "./edit.ts";

const DECIDE_NOTHING = ["version", "watch", "views"];

/** The settings as a commit has them; undefined when they are not valid there. */
export async function settingsAt(pin: Pin): Promise<Settings | undefined> {
  const parsed = await orRefusal(
    async () => parseYaml((await pin.read(SETTINGS_FILE, LIMITS.settingsBytes)) ?? "", SETTINGS_FILE) ?? {},
  );
  if (parsed instanceof Refusal || !isRecord(parsed)) return undefined;
  const settings = Object.fromEntries(Object.entries(parsed).filter(([, value]) => value !== null));
  return validateSettings(settings) ? settings : undefined;
}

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
