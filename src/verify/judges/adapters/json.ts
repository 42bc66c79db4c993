import { isRecord } from "../../../base/collections.ts";
import { parseJson } from "../../../base/json.ts";

// Agents and endpoints change their output between versions, so each field is read without trusting its shape.

/** The lines that are JSON objects. Warnings between them are passed over. */
export function jsonLines(text: string): Record<string, unknown>[] {
  return text
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map(parseJson)
    .filter(isRecord);
}

/** The member at a dotted path. */
export function at(value: unknown, path: string): unknown {
  return path.split(".").reduce((member, key) => (member as Record<string, unknown> | undefined)?.[key], value);
}

export function textAt(value: unknown, path: string): string | undefined {
  const member = at(value, path);
  return typeof member === "string" ? member : undefined;
}

/** The sum of the amounts at these paths in all the values; undefined when there are none. */
export function sumAt(values: readonly unknown[], ...paths: string[]): number | undefined {
  const amounts = values
    .flatMap((value) => paths.map((path) => at(value, path)))
    .filter((amount): amount is number => Number.isFinite(amount) && Number(amount) >= 0);
  return amounts.length === 0 ? undefined : amounts.reduce((sum, amount) => sum + amount);
}
