import { escapeRegExp, shellQuote } from "../../base/text.ts";
import { NESTING, type TestResult } from "../result.ts";

/** The command with arguments for the runner at its end. One that ends in a pipe or the like is left as it is. */
export function appendArguments(command: string, words: readonly string[]): string {
  if (/[|<>;\n#)]/.test(command)) return command;
  const last = command.split("&&").at(-1) ?? "";
  // npm takes options for its own unless `--` comes first.
  const needsSeparator = /(^|\s)npm\s/.test(last) && !/\s--(\s|$)/.test(last);
  return [command.trim(), ...(needsSeparator ? ["--"] : []), ...words.map(shellQuote)].join(" ");
}

/** A pattern for a test's full name, as runners that join its groups with spaces match it. */
export function titlePattern({ title }: TestResult): string {
  return escapeRegExp(title.replaceAll(NESTING, " "));
}
