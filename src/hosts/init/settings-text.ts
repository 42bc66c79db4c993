import path from "node:path";
import { stringify } from "yaml";
import { unique } from "../../base/collections.ts";
import { shellQuote } from "../../base/text.ts";
import type { Suite } from "../../generated/settings.ts";
import type { Stack } from "../../toolchains/stack.ts";

export interface Proposal {
  stacks: readonly Stack[];
  /** Each gate's own section. */
  sections: readonly { gate: string; settings: object; comment: string }[];
  /** The judge that the user asked for. */
  judge: string | undefined;
  /** The agents that are installed. */
  agents: readonly string[];
}

const CALLS_PER_DAY = 100;
const EXAMPLE_SUITE = { runner: "vitest", run: "npm test" };

/** A new `verdict.yaml`. What was not found, or not asked for, is there as a comment. */
export function settingsText({ stacks, sections, judge, agents }: Proposal, schema: string): string {
  const suites = listSuites(stacks);
  const blocks = [
    `# yaml-language-server: $schema=${schema}\nversion: 1\n`,
    ...checkoutBlock(stacks),
    ...block(
      "The project's own test commands. verdict adds its reporter to each.",
      { tests: suites.length > 0 ? suites : [EXAMPLE_SUITE] },
      suites.length > 0,
    ),
    ...commandBlocks(stacks),
    ...block("While the daemon runs, it verifies every commit.", { watch: { commits: "all" } }),
    ...sections.flatMap(({ gate, settings, comment }) => block(comment, { [gate]: settings })),
    ...block(
      "A judge reads each claim for what its tests miss, and decides the criteria that no test or check does.\nEach claim and each such criterion is one call, which sends code to the model and may cost money.",
      { judge: { kind: judge ?? agents[0] ?? "claude", max_calls_per_day: CALLS_PER_DAY } },
      judge !== undefined,
    ),
  ];
  return blocks.join("\n");
}

export function listSuites(stacks: readonly Stack[]): Suite[] {
  return stacks.flatMap(({ folder, suites = [] }) =>
    suites.map((suite) => (folder === "." ? suite : { ...suite, cwd: folder })),
  );
}

function checkoutBlock(stacks: readonly Stack[]): string[] {
  const [setup, build] = [joinCommands(stacks, "setup"), joinCommands(stacks, "build")];
  const copy = unique(stacks.flatMap(({ folder, copy: file }) => (file ? path.join(folder, file) : [])));
  if (!setup && !build && copy.length === 0) return [];
  const checkout = { setup, build, copy: copy.length > 0 ? copy : undefined };
  const [text] = block("Commands run in a checkout of their own. This gives it the dependencies.", { checkout });
  const possible = !build && joinCommands(stacks, "possibleBuild");
  const offer = possible ? block("If the tests need build output:", { build: possible }, false)[0] : "";
  return [text + offer.replace(/^(?=.)/gm, "  ")];
}

/** A type check finds most of what a build would, in less time. So beside one, the build is only offered. */
function commandBlocks(stacks: readonly Stack[]): string[] {
  const [lint, build] = [joinCommands(stacks, "typeCheck"), joinCommands(stacks, "possibleBuild")];
  return [
    ...(lint ? block("Work that breaks the type check is not done.", { lint }) : []),
    ...(build ? block("Work that breaks the build is not done.", { build }, !lint) : []),
  ];
}

function joinCommands(
  stacks: readonly Stack[],
  step: "setup" | "build" | "possibleBuild" | "typeCheck",
): string | undefined {
  const commands = stacks.flatMap(({ folder, [step]: command }) => {
    if (!command) return [];
    return folder === "." ? command : `(cd ${shellQuote(folder)} && ${command})`;
  });
  return unique(commands).join(" && ") || undefined;
}

function block(comment: string, settings: object, isOn = true): [string] {
  const commented = (text: string): string => text.replace(/^(?=.)/gm, "# ");
  const yaml = stringify(settings, { lineWidth: 0 });
  return [`${commented(comment)}\n${isOn ? yaml : commented(yaml)}`];
}
