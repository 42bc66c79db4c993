import { tests } from "../../api/listings.ts";
import { plural } from "../../base/text.ts";
import { EXIT, type Invocation } from "../command.ts";

export async function run({ words, call, terminal }: Invocation): Promise<number> {
  const all = (await tests(call)).tests;
  const listed = all.filter(({ id }) => words.every((word) => id.toLowerCase().includes(word.toLowerCase())));
  const lines = listed.map(({ id, line, criteria }) =>
    [
      `${terminal.paint(id)}  ${terminal.paint(`line ${line}`, "dim")}`,
      ...criteria.map((criterion) => `  verifies ${terminal.paint(criterion)}`),
    ].join("\n"),
  );
  const bound = listed.filter(({ criteria }) => criteria.length > 0).length;
  terminal.print([...lines, `${plural(listed.length, "test")}, ${bound} bound.`].join("\n"));
  terminal.json({ tests: listed });
  return EXIT.passed;
}
