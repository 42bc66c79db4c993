import { sign } from "../../api/sign.ts";
import { Refusal } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { EXIT, type Invocation } from "../command.ts";
import { STYLES } from "../receipt-text.ts";
import { table } from "../table.ts";

export async function run({ words, values, call, terminal }: Invocation): Promise<number> {
  const { key } = values;
  if (!key) throw new Refusal("USAGE", 'Name the private key, as in "verdict sign --key key.pem".');
  const signed = await sign({ ...call, subjects: words, key });
  const rows = signed.signatures.map(({ gate, subject, outcome, path }) => [
    terminal.paint(`${gate} ${subject}`),
    terminal.paint(outcome, STYLES[outcome]),
    terminal.paint(path, "dim"),
  ]);
  for (const { gate, subject, reason } of signed.skipped) terminal.log(`Not signed: ${gate} ${subject}: ${reason}.`);
  terminal.print(`${table(rows)}\nSigned ${plural(rows.length, "receipt")}.`);
  terminal.json(signed);
  return EXIT.passed;
}
