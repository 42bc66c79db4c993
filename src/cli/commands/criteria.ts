import { criteria, type ListedCriterion } from "../../api/listings.ts";
import { oneLine, plural, truncate } from "../../base/text.ts";
import { EXIT, type Invocation } from "../command.ts";
import type { Terminal } from "../terminal.ts";

const TEXT_WIDTH = 160;
const NO_SPEC = 'Name a spec, as in "verdict criteria docs/spec.md", or list yours under doc.include in verdict.yaml.';

export async function run({ words, call, terminal }: Invocation): Promise<number> {
  const listed = await criteria({ ...call, subjects: words });
  const bound = listed.criteria.filter(({ tests, checks }) => tests.length + checks.length > 0).length;
  terminal.print(
    [
      ...listed.criteria.flatMap((criterion) => criterionLines(terminal, criterion)),
      ...listed.unseen.map((note) => terminal.note(note)),
      ...listed.dead.map(
        ({ message, at }) => `${terminal.paint("dead", "yellow")}: ${terminal.paint(`${message} (${at})`)}`,
      ),
      `${plural(listed.criteria.length, "criterion", "criteria")}, ${bound} bound.`,
      ...(listed.criteria.length === 0 ? [NO_SPEC] : []),
    ].join("\n"),
  );
  terminal.json(listed);
  return EXIT.passed;
}

function criterionLines(terminal: Terminal, { id, text, at, tests, checks, problems }: ListedCriterion): string[] {
  return [
    terminal.paint(id, "bold") + (at ? `  ${terminal.paint(at, "dim")}` : ""),
    `  ${terminal.paint(truncate(oneLine(text), TEXT_WIDTH))}`,
    ...tests.map((test) => `  test: ${terminal.paint(test)}`),
    ...checks.map((check) => `  check: ${terminal.paint(oneLine(check))}`),
    ...problems.map((problem) => `  ${terminal.paint(problem, "yellow")}`),
  ];
}
