import { type Addition, planAddition, withFinalNewline } from "../../base/additions.ts";
import { BINDINGS_FILE } from "./file.ts";

/** Git calls two additions at one place a conflict, unless it is told to keep both. A user's own choice stays. */
export function withMergeAttribute(attributes: string, newline: string): string {
  const isDecided = attributes.split("\n").some((line) => line.includes(BINDINGS_FILE) && /merge|binary/.test(line));
  return isDecided ? attributes : `${withFinalNewline(attributes, newline)}/${BINDINGS_FILE} merge=union${newline}`;
}

export function mergeAttributeAddition(root: string): Addition | undefined {
  return planAddition(root, ".gitattributes", withMergeAttribute);
}
