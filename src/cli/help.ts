import { GATES } from "../gates/list.ts";
import { commandName, GLOBAL_FLAGS } from "./arguments.ts";
import type { Command } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { table } from "./table.ts";

const EXIT_CODES =
  "Exit codes: 0 passed, 1 failed, 2 refused (nothing written), 3 blocked (waits for a person or a service).";

export function overview(): string {
  return [
    "verdict: is each acceptance criterion really met at this commit, and how do we know?",
    "Usage: verdict <command> [options]",
    section(
      "Commands",
      COMMANDS.map((command) => [commandName(command), command.summary]),
    ),
    section("Options", [
      ...GLOBAL_FLAGS.map(({ usage, description }) => [usage, description]),
      ["--version", "Print the version"],
    ]),
    section("Examples", [
      ["verdict init"],
      ["verdict verify docs/spec.md"],
      ["verdict check"],
      ["verdict verify --help"],
    ]),
    EXIT_CODES,
  ].join("\n\n");
}

export function commandHelp({ usage, summary, flags = [], examples }: Command): string {
  const gates = GATES.filter(({ command }) => !command).map((gate) => [gate.name, gate.summary]);
  return [
    `${summary}.`,
    `Usage: verdict ${usage.replace(/\[\.\.\.gate-and-([\w-]+)\]/, "[gate] [$1]").replace("subjects]", "subject...]")} [options]`,
    ...(usage.includes("gate-and")
      ? [section("Gates (without one, a subject is a Feature slug or a .md file)", gates)]
      : []),
    section(
      "Options",
      [...flags, ...GLOBAL_FLAGS].map((flag) => [flag.usage, flag.description]),
    ),
    ...(examples
      ? [
          section(
            "Examples",
            examples.map((example) => [`verdict ${example}`]),
          ),
        ]
      : []),
  ].join("\n\n");
}

function section(title: string, rows: string[][]): string {
  return `${title}:\n${table(rows, "  ")}`;
}
