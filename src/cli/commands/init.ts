import { Refusal } from "../../base/errors.ts";
import { listSome, oneLine, plural } from "../../base/text.ts";
import { type Initialised, init, removeHooks } from "../../hosts/init/init.ts";
import type { Trial } from "../../hosts/init/trial.ts";
import { EXIT, type Invocation } from "../command.ts";
import { table } from "../table.ts";
import type { Terminal } from "../terminal.ts";

const MOST_LISTED = 8;

export async function run(invocation: Invocation): Promise<number> {
  const { flags, values, call, terminal } = invocation;
  const hooks = values.hooks?.split(/[\s,]+/).filter(Boolean);
  if (flags.remove) return remove(invocation, hooks);
  const { judge } = values;
  const result = await init({ ...call, agents: flags.agents === true, hooks, judge, trial: flags.trial !== false });
  terminal.print(render(terminal, result));
  terminal.json(result);
  return EXIT.passed;
}

async function remove({ call, terminal }: Invocation, hooks: string[] | undefined): Promise<number> {
  if (!hooks) throw new Refusal("USAGE", 'Name the hosts too, as in "verdict init --hooks claude --remove".');
  const result = await removeHooks({ ...call, hooks });
  const { changed } = result;
  terminal.printText(changed.length > 0 ? `Removed from ${changed.join(", ")}.` : "There was nothing to remove.");
  terminal.json(result);
  return EXIT.passed;
}

function paintOutcome(terminal: Terminal, { passed, stopped }: Trial): string {
  if (stopped) return terminal.paint("stopped", "dim");
  return passed ? terminal.paint("passed", "green") : terminal.paint("failed", "red");
}

function render(terminal: Terminal, { found, written, proposed, trial, next, claims }: Initialised): string {
  const row = (title: string, items: string[]): string[] => [
    terminal.paint(title, "dim"),
    terminal.paint(items.length > 0 ? listSome(items, MOST_LISTED) : "none found"),
  ];
  const rows = [
    row("Specs", found.workflows),
    row("Packages", found.package_managers),
    row("Test runners", found.test_runners),
    row("Agents", found.agents),
    [terminal.paint("Written", "dim"), terminal.paint(written.join(", ") || "nothing")],
    ...trial.map((each) => [
      terminal.paint("Trial", "dim"),
      `${paintOutcome(terminal, each)}: ${terminal.paint(oneLine(each.summary))}`,
    ]),
  ];
  const kept =
    proposed &&
    `verdict.yaml exists, and is unchanged. A new one would say:\n${proposed.trimEnd().replace(/^(?=.)/gm, "  ")}`;
  const steps = next.map((step, index) => `  ${index + 1}. ${terminal.paint(step)}`);
  const count = plural(claims.total, "criterion is", "criteria are");
  const claimed = `${count} ticked or claimed already: ${claims.summary}.${claims.open > 0 ? " An open criterion has no test." : ""} See them with: verdict status --claims`;
  return [
    table(rows),
    kept && terminal.paint(kept),
    [terminal.paint("Next", "bold"), ...steps].join("\n"),
    claims.total > 0 && claimed,
  ]
    .filter(Boolean)
    .join("\n\n");
}
