import type { CallOptions } from "../api/open.ts";
import type { Flag } from "../verify/gate.ts";
import type { Terminal } from "./terminal.ts";

export const EXIT = { passed: 0, failed: 1, refused: 2, blocked: 3 } as const;

/** A command as the help shows it. Its code loads only when it runs. */
export interface Command {
  usage: string;
  summary: string;
  flags?: readonly Flag[];
  examples?: readonly string[];
  load(): Promise<{ run(invocation: Invocation): Promise<number> }>;
}

export const GLOBAL_FLAGS: readonly Flag[] = [
  { usage: "-C <dir>", description: "Run as if started in this folder" },
  { usage: "--json", description: "Print the result as JSON" },
  { usage: "-h, --help", description: "Show this help" },
];

export function commandName({ usage }: Command): string {
  return usage.split(" ", 1)[0] ?? "";
}

export function flagName({ usage }: Flag): string {
  return usage.split(" ").findLast((word) => word.startsWith("-")) ?? "";
}

/** The name under which a flag's value arrives: `--dry-run` gives `dryRun`, and `--no-judge` gives `judge`. */
export function flagKey(flag: Flag): string {
  return flagName(flag)
    .replace(/^-+(?:no-)?/, "")
    .replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

export type FlagValue = string | boolean | string[];

export interface Invocation {
  /** The positional arguments, as typed. */
  words: string[];
  /** The flags that were given, by camel-case name. `--no-x` gives `x: false`. */
  flags: Record<string, FlagValue | undefined>;
  /** Those of the flags that take one value. */
  values: Record<string, string | undefined>;
  /** The folder, the signal and the progress printer, ready to pass to the library. */
  call: CallOptions;
  terminal: Terminal;
}

/** Over several subjects a refusal outranks a failure, then a block, then a pass. */
export function exitCodeOf(outcomes: readonly string[], refusals = 0): number {
  if (refusals > 0) return EXIT.refused;
  return outcomes.includes("fail") ? EXIT.failed : outcomes.includes("blocked") ? EXIT.blocked : EXIT.passed;
}
