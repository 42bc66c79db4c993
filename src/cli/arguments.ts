import { type CAC, cac } from "cac";
import { Refusal } from "../base/errors.ts";
import { parseJson } from "../base/json.ts";
import { didYouMean } from "../base/text.ts";
import { type Command, commandName, flagKey, flagName, GLOBAL_FLAGS, type Invocation } from "./command.ts";
import { COMMANDS } from "./commands.ts";

const FLAGS = [...GLOBAL_FLAGS, ...COMMANDS.flatMap((command) => command.flags ?? [])];
const TAKES_VALUE = FLAGS.filter(({ usage }) => usage.includes("<")).map(flagName);
const LONG_OPTION = /^--[a-z][\w-]*$/;

/** Lets cac find the command, its words and its options. With no command, `command` is undefined. */
export function parseCommandLine(argv: readonly string[]): { command?: Command; parsed: CAC } {
  const parsed = defineParser();
  parsed.parse(["node", "verdict", ...quoteText(argv)], { run: false });
  parsed.args = [...parsed.args, ...parsed.options["--"]].map(unquote);
  const [word, topic] = parsed.args;
  if (!parsed.matchedCommand && word === "help") parsed.options.help = true;
  const name = parsed.matchedCommandName ?? (word === "help" ? topic : word);
  const command = COMMANDS.find((candidate) => commandName(candidate) === name);
  if (command || name === undefined) return { command, parsed };
  const hint = didYouMean(name, COMMANDS.map(commandName));
  throw new Refusal("USAGE", `There is no command "${name}".${hint} See "verdict --help".`);
}

/** A command's words and flags. Unknown options, missing values and stray words are refused. */
export function readArguments(command: Command, parsed: CAC): Pick<Invocation, "words" | "flags" | "values"> {
  const known = [...(command.flags ?? []), ...GLOBAL_FLAGS];
  const names = known.map(flagName);
  const refusal = (cause: string) => new Refusal("USAGE", `${cause} See "verdict ${commandName(command)} --help".`);
  // cac's own check lets `--no-strict` and `--strict=no` through, and does not show an option as it was typed.
  const unknown = parsed.rawArgs.find((word) => word.startsWith("-") && word !== "--" && !names.includes(word));
  if (unknown) throw refusal(`Unknown option ${unknown}.${didYouMean(unknown, names)}`);
  try {
    parsed.matchedCommand?.checkRequiredArgs();
    parsed.matchedCommand?.checkUnusedArgs();
  } catch {
    throw refusal(`Usage: verdict ${command.usage}.`);
  }
  const flags: Invocation["flags"] = {};
  for (const flag of known) {
    const given: (string | boolean)[] = [parsed.options[flagKey(flag)] ?? []].flat();
    const values = given.map((value) => (typeof value === "string" ? unquote(value) : value));
    if (flag.usage.includes("<") && values.includes(true)) throw refusal(`Write that option as ${flag.usage}.`);
    if (values.length > 0) flags[flagKey(flag)] = flag.repeats ? values.map(String) : values.at(-1);
  }
  const texts = Object.entries(flags).flatMap(([key, value]) => (typeof value === "string" ? [[key, value]] : []));
  return { words: [...parsed.args], flags, values: Object.fromEntries(texts) };
}

function defineParser(): CAC {
  const parser = cac("verdict");
  for (const { usage, description } of GLOBAL_FLAGS) parser.option(usage, description);
  for (const { usage, summary, flags = [] } of COMMANDS) {
    const definition = parser.command(usage, summary).ignoreOptionDefaultValue();
    for (const flag of flags) definition.option(flag.usage, flag.description);
    // cac knows a switch only as `dryRun`, so it would take the word after `--dry-run` for a value.
    for (const { names, rawName, isBoolean, negated } of definition.options) {
      if (isBoolean && !negated && !names.includes(rawName.slice(2))) names.push(rawName.slice(2));
    }
  }
  return parser;
}

/**
 * cac turns `007` into a number, takes `false` for a switch's value, and reads a value that starts with a dash as options.
 * Ids, commit hashes and notes must stay as typed, so cac gets all but the names of commands and options in quotes.
 */
function quoteText(argv: readonly string[]): string[] {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  return argv.flatMap((word, index) => {
    if (index === end || COMMANDS.some((command) => commandName(command) === word)) return word;
    const isValue = TAKES_VALUE.includes(argv[index - 1] ?? "") && !LONG_OPTION.test(word);
    if (index > end || isValue || !/^-./s.test(word)) return JSON.stringify(word);
    const [, option = "", value] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-C)(.+)$/s.exec(word) ?? [];
    return TAKES_VALUE.includes(option) ? [option, JSON.stringify(value)] : word;
  });
}

function unquote(word: string): string {
  return String(parseJson(word) ?? word);
}
