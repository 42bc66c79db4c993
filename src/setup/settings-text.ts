import { stringify } from "yaml";
import type { Stack } from "./stack.ts";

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
const EXAMPLE_SUITE = { run: "<a command that writes JUnit XML>", junit: "junit.xml" };

/** A new `verdict.yaml`. What was not found, or not asked for, is there as a comment. */
export function settingsText({ stacks, sections, judge, agents }: Proposal, schema: string): string {
  const setup = stacks.flatMap((stack) => stack.setup ?? []).join(" && ") || undefined;
  const copy = stacks.flatMap((stack) => stack.copy ?? []);
  const suites = stacks.flatMap((stack) => stack.suite ?? []);
  const tests = suites.length > 1 ? suites : { ...(suites[0] ?? EXAMPLE_SUITE), name: undefined };
  const blocks = [
    `# yaml-language-server: $schema=${schema}\nversion: 1\n`,
    ...(setup || copy.length > 0
      ? block("Commands run in a checkout of their own. This gives it the dependencies.", {
          checkout: { setup, copy: copy.length > 0 ? copy : undefined },
        })
      : []),
    ...block(
      "A test decides the criterion whose id is in its name or in a comment above it.",
      { tests },
      suites.length > 0,
    ),
    ...sections.flatMap(({ gate, settings, comment }) => block(comment, { [gate]: settings })),
    ...block(
      "A judge decides what no test or check does. Each such criterion is one call, which may cost money.",
      { judge: { kind: judge ?? agents[0] ?? "claude", max_calls_per_day: CALLS_PER_DAY } },
      judge !== undefined,
    ),
  ];
  return blocks.join("\n");
}

function block(comment: string, settings: object, isOn = true): [string] {
  const commented = (text: string): string => text.replace(/^(?=.)/gm, "# ");
  const yaml = stringify(settings, { lineWidth: 0 });
  return [`${commented(comment)}\n${isOn ? yaml : commented(yaml)}`];
}
