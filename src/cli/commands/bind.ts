import { bind, fixBindings } from "../../api/bind.ts";
import { Refusal } from "../../base/errors.ts";
import { plural, shellQuote } from "../../base/text.ts";
import { splitSelection } from "../../gates/select.ts";
import { EXIT, type Invocation } from "../command.ts";

const MOST_LISTED = 10;

export async function run(invocation: Invocation): Promise<number> {
  const { flags, call, terminal } = invocation;
  if (flags.suggest && (flags.fix || flags.remove)) throw new Refusal("USAGE", "Give --suggest on its own.");
  if (flags.suggest) return (await import("./suggest.ts")).run(invocation);
  if (flags.fix) return fix(invocation);
  const { entry, words } = splitSelection({ subjects: invocation.words });
  const [criterion, ...tests] = words;
  if (criterion === undefined) {
    throw new Refusal("USAGE", 'Name a criterion and its tests, or run "verdict bind --suggest" to pick them.');
  }
  const bound = await bind({ ...call, gate: entry?.name, criterion, tests, remove: flags.remove === true });
  const lines = [
    `${bound.criterion} has ${plural(bound.tests.length, "test")} in ${bound.file}${bound.tests.length > 0 ? ":" : "."}`,
    ...bound.tests.map((test) => `  ${test}`),
  ];
  terminal.printText(lines.join("\n"));
  terminal.json(bound);
  return EXIT.passed;
}

async function fix({ words, call, terminal }: Invocation): Promise<number> {
  if (words.length > 0)
    throw new Refusal("USAGE", "--fix works on the whole bindings file. Leave out the other words.");
  const fixed = await fixBindings(call);
  const { followed, dead, suspect, file } = fixed;
  const lines = [
    ...(fixed.resolved ? [`Resolved the conflict, keeping the bindings of both sides. Now run: git add ${file}`] : []),
    followed.length > 0 ? `Followed ${plural(followed.length, "move")} in ${file}:` : "Nothing has moved.",
    ...followed.slice(0, MOST_LISTED / 2).map(({ from, to }) => `  ${from} is now ${to}`),
    ...(followed.length > MOST_LISTED / 2 ? [`  and ${followed.length - MOST_LISTED / 2} more`] : []),
    ...dead.map(({ message, at }) => `Dead: ${message} (${at})`),
    ...(dead.length > 0 ? ['Bind each again, or drop it with "verdict bind --remove <criterion> [test]".'] : []),
    ...suspect.map((id) => `Reworded: if its tests still prove it, run: verdict bind ${shellQuote(id)}`),
  ];
  terminal.printText(lines.join("\n"));
  terminal.json(fixed);
  return dead.length + suspect.length > 0 ? EXIT.failed : EXIT.passed;
}
