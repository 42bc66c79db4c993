import { Refusal } from "./errors.ts";

const UNITS: Record<string, number> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000 };
// Node fires a timer with a longer delay than this immediately.
const LONGEST_TIMER = 2 ** 31 - 1;

/** Milliseconds in `90s`, `10m`, `1.5h` or a bare number of seconds. */
export function toMilliseconds(duration: string | number): number {
  const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h)?$/.exec(String(duration)) ?? [];
  if (amount === undefined) throw new Refusal("USAGE", `"${duration}" is not a duration. Write it as 90s, 10m or 1h.`);
  return Math.min(Number(amount) * (UNITS[unit] ?? 1), LONGEST_TIMER);
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1_000) return `${Math.round(milliseconds)}ms`;
  if (milliseconds < 60_000) return `${Number((milliseconds / 1_000).toFixed(1))}s`;
  return `${Number((milliseconds / 60_000).toFixed(1))}m`;
}
