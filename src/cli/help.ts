import { GATES } from "../gates/list.ts";
import { type Command, commandName, GLOBAL_FLAGS } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { table } from "./table.ts";

/** The commands of every day, each with the example that the overview shows. */
const DAILY = {
  init: "init",
  bind: "bind --suggest docs/spec.md",
  done: "done --since main",
  status: "status docs/spec.md",
  show: "show docs/spec.md",
};

const GROUPS = {
  "Specs and tests": ["criteria", "tests", "verify", "attest", "log"],
  "Coding agents": ["hook", "mcp"],
  "CI and reports": ["check", "report", "sign"],
  "In the background": ["watch", "daemon", "emit", "wait"],
  Maintenance: ["audit", "rebuild", "ledger", "clean"],
};

const EXIT_CODES = "Exit codes: 0 passed, 1 failed, 2 bad usage or input, 3 waits for a person or a service.";

export function overview(): string {
  const listed = [...Object.keys(DAILY), ...Object.values(GROUPS).flat()];
  const others = COMMANDS.map(commandName).filter((name) => !listed.includes(name));
  const daily = Object.entries(DAILY).flatMap(([name, example]) => [
    ...summaryRows([name]),
    ["", `$ verdict ${example}`],
  ]);
  return [
    "verdict checks a coding agent's work against your tests and specs, and keeps a receipt of each answer.",
    "Usage: verdict <command> [options]",
    section("Every day", daily),
    ...Object.entries(GROUPS).map(([title, names]) => section(title, summaryRows(names))),
    section("Other workflows", summaryRows(others)),
    section("Options", [
      ...GLOBAL_FLAGS.map(({ usage, description }) => [usage, description]),
      ["--version", "Print the version"],
    ]),
    `"verdict <command> --help" gives a command's options and more examples.\n${EXIT_CODES}`,
  ].join("\n\n");
}

/** Padded alike, so that the summaries of all groups line up. */
function summaryRows(names: readonly string[]): string[][] {
  const width = Math.max(...COMMANDS.map((command) => commandName(command).length));
  return names.flatMap((name) =>
    COMMANDS.filter((command) => commandName(command) === name).map(({ summary }) => [name.padEnd(width), summary]),
  );
}

export function commandHelp({ usage, summary, flags = [], examples = [] }: Command): string {
  const gates = GATES.filter(({ command }) => !command).map((gate) => [gate.name, gate.summary]);
  const options = [...flags, ...GLOBAL_FLAGS].map((flag) => [flag.usage, flag.description]);
  const exampleRows = examples.map((example) => [`verdict ${example}`]);
  return [
    `${summary}.`,
    `Usage: verdict ${spellOut(usage)} [options]`,
    ...(usage.includes("gate-and")
      ? [
          section(
            "A subject is a spec's path or a SpecScore Feature's slug. For another workflow, name its gate first",
            gates,
          ),
        ]
      : []),
    section("Options", options),
    ...(exampleRows.length > 0 ? [section("Examples", exampleRows)] : []),
  ].join("\n\n");
}

/** cac takes a command's words as one list. `[...gate-and-subjects]` reads better as `[gate] [subjects...]`. */
export function spellOut(usage: string): string {
  return usage.replace(/\[\.\.\.([\w-]+)\]/, (_, list: string) =>
    list
      .split("-and-")
      .map((word) => `[${word.replace("-or-", " or ")}${word.endsWith("s") ? "..." : ""}]`)
      .join(" "),
  );
}

function section(title: string, rows: string[][]): string {
  return `${title}:\n${table(rows, "  ")}`;
}
