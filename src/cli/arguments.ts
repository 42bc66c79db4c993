import { cac } from "cac";
import { Refusal } from "../base/errors.ts";
import { didYouMean } from "../base/text.ts";
import type { Flag } from "../gates/gate.ts";
import type { Command, FlagValue, Invocation } from "./command.ts";

export const GLOBAL_FLAGS: readonly Flag[] = [
  { usage: "-C <dir>", description: "Run as if started in this folder" },
  { usage: "--json", description: "Print the result as JSON" },
  { usage: "--help", description: "Show this help" },
];

// cac reads `0012345` as a number and `--flag word` as a value. Behind this mark, which argv cannot hold, text stays text.
const MARK = "\0";

export function flagName({ usage }: Flag): string {
  return usage.split(" ", 1)[0] ?? "";
}

/** The name under which a flag's value arrives: `--dry-run` gives `dryRun`, and `--no-judge` gives `judge`. */
export function flagKey(flag: Flag): string {
  return flagName(flag)
    .replace(/^-+(?:no-)?/, "")
    .replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

export function commandName({ usage }: Command): string {
  return usage.split(" ", 1)[0] ?? "";
}

/** The position of the command's name. Only the global flags may stand before it. */
export function commandPosition(argv: readonly string[]): number {
  return argv.findIndex((word, index) => !word.startsWith("-") && argv[index - 1] !== "-C");
}

/** Reads a command's arguments. Unknown flags, missing values and stray words are refused. */
export function parseArguments(command: Command, argv: readonly string[]): Pick<Invocation, "words" | "flags"> {
  const known = [...(command.flags ?? []), ...GLOBAL_FLAGS];
  const name = commandName(command);
  const { words, given } = separate(name, known, argv);
  const parser = cac("verdict");
  const definition = parser.command(command.usage);
  for (const { usage, description } of known) definition.option(usage, description);
  const { args, options } = parser.parse(
    ["node", "verdict", name, ...words, ...given.flatMap(({ argv: part }) => part)],
    { run: false },
  );

  const most = definition.args.some(({ variadic }) => variadic) ? Number.POSITIVE_INFINITY : definition.args.length;
  if (args.length > most || args.length < definition.args.filter(({ required }) => required).length) {
    throw new Refusal("USAGE", `Usage: verdict ${command.usage}. See "verdict ${name} --help".`);
  }
  const flags: Record<string, FlagValue> = {};
  for (const { flag } of given) {
    const values: FlagValue[] = [options[flagKey(flag)]]
      .flat()
      .map((value) => (typeof value === "string" ? value.slice(1) : value));
    flags[flagKey(flag)] = flag.repeats ? values.map(String) : (values.at(-1) ?? true);
  }
  return { words: args.map((word) => word.slice(1)), flags };
}

function separate(
  name: string,
  known: readonly Flag[],
  argv: readonly string[],
): { words: string[]; given: { flag: Flag; argv: string[] }[] } {
  const rest = [...argv];
  const words: string[] = [];
  const given: { flag: Flag; argv: string[] }[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") words.push(...rest.splice(0));
    else if (!/^-./.test(word)) words.push(word);
    else {
      const [, typed = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-C)(.+)$/s.exec(word) ?? [];
      const flag = known.find((candidate) => flagName(candidate) === typed);
      const help = `See "verdict ${name} --help".`;
      if (!flag)
        throw new Refusal("USAGE", `Unknown option ${typed}.${didYouMean(typed, known.map(flagName))} ${help}`);
      const takesValue = flag.usage.includes("<");
      const value = takesValue && !rest[0]?.match(/^--[a-z][\w-]*$/) ? (attached ?? rest.shift()) : attached;
      if (takesValue !== (value !== undefined))
        throw new Refusal("USAGE", `Write that option as ${flag.usage}. ${help}`);
      given.push({ flag, argv: value === undefined ? [typed] : [typed, MARK + value] });
    }
  }
  return { words: words.map((word) => MARK + word), given };
}
