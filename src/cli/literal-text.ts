// cac turns `007` and `1.10` into numbers, takes `false` for a switch's value, and reads a value that starts with a dash
// as options. Ids, commit hashes and notes must stay as typed, so they pass through it behind a mark that argv cannot hold.
import type { Flag } from "../verify/gate.ts";
import { flagName } from "./command.ts";

const MARK = "\0";
const LONG_OPTION = /^--[a-z][\w-]*$/;
const WITH_VALUE = /^(--[^=]+)=(.*)$|^(-C)(.+)$/s;

export function protectText(argv: readonly string[], flags: readonly Flag[]): string[] {
  const takesValue = new Set<unknown>(flags.filter(({ usage }) => usage.includes("<")).map(flagName));
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  return argv.flatMap((word, index) => {
    const isValue = takesValue.has(argv[index - 1]) && !LONG_OPTION.test(word);
    if (index === end) return word;
    if (index > end || isValue || wouldBeConverted(word)) return MARK + word;
    const [option = "", value] = (WITH_VALUE.exec(word) ?? []).slice(1).filter((part) => part !== undefined);
    return takesValue.has(option) ? [option, MARK + value] : word;
  });
}

export function restoreText(word: string): string {
  return word.replace(MARK, "");
}

function wouldBeConverted(word: string): boolean {
  const isNumber = Number.isFinite(Number(word)) && !word.startsWith("-");
  return isNumber || ["true", "false", "-"].includes(word);
}
