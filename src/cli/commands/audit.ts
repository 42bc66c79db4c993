import { audit } from "../../api/audit.ts";
import { unique } from "../../base/collections.ts";
import { plural } from "../../base/text.ts";
import { EXIT, type Invocation } from "../command.ts";

const RESTORE = 'Restore each from git, as in "git checkout <commit> -- <path>".';
const HINTS: Record<string, string> = {
  NEWER_FORMAT: "Upgrade verdict.",
  SECRET: 'Rotate each secret, then remove it as docs/ledger.md says under "Secrets".',
};

export async function run({ values, call, terminal }: Invocation): Promise<number> {
  const { since } = values;
  const result = await audit({ ...call, since });
  const { ok, receipts, evidence, signatures, problems } = result;
  const signed = signatures > 0 ? `, ${plural(signatures, "signature")}` : "";
  const counted = `${plural(receipts, "receipt")}${signed} and ${plural(evidence, "evidence file")}`;
  const hint = unique(problems.map(({ code }) => HINTS[code] ?? RESTORE)).join(" ");
  for (const { path, message } of problems) terminal.printText(`${path} ${message}`);
  if (ok) terminal.printText(`${counted}: all intact.`, "green");
  else terminal.printText(`${plural(problems.length, "problem")} in ${counted}. ${hint}`, "red");
  if (ok && since === undefined) {
    terminal.print(
      'Nothing links to a subject\'s newest receipt, so only "verdict audit --since <commit>" notices its removal.',
    );
  }
  terminal.json(result);
  return ok ? EXIT.passed : EXIT.failed;
}
