import { type Drift, rebuild } from "../../api/rebuild.ts";
import { plural } from "../../base/text.ts";
import { EXIT, type Invocation } from "../command.ts";
import { table } from "../table.ts";

export async function run({ flags, call, terminal }: Invocation): Promise<number> {
  const check = flags.check === true;
  const result = await rebuild({ ...call, check, force: flags.force === true });
  const { drift, damaged, unchanged } = result;
  const rows = [
    ...drift.map((view) => [
      terminal.paint(view.state, view.mended ? "green" : "red"),
      terminal.paint(view.path),
      terminal.paint(noteOn(view, check)),
    ]),
    ...damaged.map(({ path, message }) => [
      terminal.paint("damaged", "red"),
      terminal.paint(path),
      terminal.paint(`${message}; restore it from git`),
    ]),
  ];
  const fixed = drift.filter((view) => view.mended).length;
  terminal.print(table(rows));
  terminal.print(
    `${plural(unchanged, "view")} unchanged, ${check ? "" : `${fixed} rebuilt, `}${drift.length - fixed} ${check ? "drifted" : "left alone"}.`,
  );
  terminal.json(result);
  return result.ok ? EXIT.passed : EXIT.failed;
}

function noteOn({ state, mended, message }: Drift, check: boolean): string {
  if (mended) return state === "obsolete" ? "removed" : "rebuilt";
  if (state === "foreign") return 'was edited by hand or by another tool; "verdict rebuild --force" overwrites it';
  return message ?? (check ? '"verdict rebuild" fixes it' : "left alone while a receipt is damaged");
}
