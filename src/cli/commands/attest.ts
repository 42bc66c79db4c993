import { attest } from "../../api/attest.ts";
import { openProject } from "../../api/open.ts";
import { approve } from "../../api/sign.ts";
import { Refusal } from "../../base/errors.ts";
import { shellQuote } from "../../base/text.ts";
import { isVerdict } from "../../ledger/receipt.ts";
import { isReviewId } from "../../ledger/signing/approvals.ts";
import { EXIT, type Invocation, textFlag } from "../command.ts";
import { receiptText } from "../receipt-text.ts";

export async function run(invocation: Invocation): Promise<number> {
  const { words, flags, call, terminal } = invocation;
  const given = { approve: flags.approve, reject: flags.reject, waive: flags.waive, "not-testable": flags.notTestable };
  const [decision, other] = (Object.keys(given) as (keyof typeof given)[]).filter((key) => given[key]);
  if (!decision || other) throw new Refusal("USAGE", "Give one of --approve, --reject, --waive and --not-testable.");
  if (!flags.yes && !terminal.isInteractive) {
    throw new Refusal("NEEDS_PERSON", "An attestation is a person's decision. Run this in a terminal, or add --yes.");
  }
  const key = textFlag(invocation, "key");
  const ask = async (summary: string): Promise<boolean> => /^y(es)?$/i.test(await terminal.ask(`${summary}? [y/N]`));
  const decided = {
    ...call,
    note: textFlag(invocation, "note"),
    confirm: flags.yes ? undefined : ask,
  };
  const id = words.find(isReviewId);
  if (id !== undefined) {
    if (!key || words.length > 1 || (decision !== "approve" && decision !== "reject"))
      throw new Refusal("USAGE", `Name one change and sign it: verdict attest ${id} --approve --key <ssh key>`);
    const approved = await approve({ ...decided, decision, id, key });
    terminal.print(terminal.paint(`Signed by ${approved.signer}. Commit ${approved.path} with the change.`));
    terminal.json(approved);
    return EXIT.passed;
  }
  const receipt = await attest({ ...decided, decision, subjects: words, key });
  const next = `Recorded. It counts from the next run: verdict verify ${receipt.gate} ${shellQuote(receipt.subject)}`;
  terminal.print(
    isVerdict(receipt) ? await receiptText(terminal, receipt, await openProject(call)) : terminal.paint(next),
  );
  terminal.json({ receipts: [receipt], refusals: [] });
  return EXIT.passed;
}
