import { type AttestOptions, attest } from "../../api/attest.ts";
import { type AttestedReview, attestReview } from "../../api/attest-review.ts";
import { verifyCommand } from "../../api/hints.ts";
import { openProject } from "../../api/open.ts";
import { Refusal } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { DONE_GATE } from "../../ledger/paths.ts";
import { isVerdict } from "../../ledger/receipt.ts";
import { isReviewId } from "../../ledger/signing/approvals.ts";
import { EXIT, type Invocation } from "../command.ts";
import { receiptText } from "../receipt-text.ts";

type Decision = AttestOptions["decision"];

export async function run(invocation: Invocation): Promise<number> {
  const { words, flags, call, terminal } = invocation;
  const given = { approve: flags.approve, reject: flags.reject, waive: flags.waive, "not-testable": flags.notTestable };
  const chosen = (Object.keys(given) as Decision[]).filter((key) => given[key]);
  const [decision = flags.all ? "approve" : undefined, other] = chosen;
  if (!decision || other) throw new Refusal("USAGE", "Give one of --approve, --reject, --waive and --not-testable.");
  if (flags.all || words.some(isReviewId)) return runOnReviewItems(invocation, decision);

  const receipt = await attest({ ...decisionOptions(invocation), decision, subjects: words });
  const next = `Recorded. It counts from the next run: ${verifyCommand(receipt)}`;
  terminal.print(
    isVerdict(receipt) ? await receiptText(terminal, receipt, await openProject(call)) : terminal.paint(next),
  );
  terminal.json({ receipts: [receipt], refusals: [] });
  return EXIT.passed;
}

async function runOnReviewItems(invocation: Invocation, decision: Decision): Promise<number> {
  const { words, flags, values, terminal } = invocation;
  const isWellFormed = flags.all ? words.join(" ") === "review" : words.every(isReviewId);
  if (!isWellFormed || (decision !== "approve" && decision !== "reject"))
    throw new Refusal("USAGE", 'Write "verdict attest review --all", or "verdict attest review:<id> --approve".');
  // An agent has no terminal but can pass --yes, so --yes accepts nothing unless a key signs it.
  const needsTerminal = values.key === undefined;
  if (needsTerminal && !terminal.isInteractive) {
    const hint = "A person runs this in a terminal, or signs with --key <ssh key>.";
    throw new Refusal("NEEDS_PERSON", `Only a person can accept review items. ${hint}`);
  }
  const result = await attestReview({ ...decisionOptions(invocation), decision, ids: flags.all ? undefined : words });
  terminal.printText(resultLines(result).join("\n"));
  // For a single item, the JSON also has the keys that the library's `approve` returns.
  terminal.json({ ...result, ...(result.items.length === 1 && { item: result.items[0], ...result.signatures[0] }) });
  return flags.all && result.outages.length > 0 ? EXIT.blocked : EXIT.passed;
}

function decisionOptions({ flags, values, call, terminal }: Invocation) {
  if (!flags.yes && !terminal.isInteractive)
    throw new Refusal("NEEDS_PERSON", "An attestation is a person's decision. Run this in a terminal, or add --yes.");
  const ask = async (summary: string): Promise<boolean> => /^y(es)?$/i.test(await terminal.ask(`${summary}? [y/N]`));
  return { ...call, key: values.key, note: values.note, confirm: flags.yes ? undefined : ask };
}

function resultLines({ decision, items, signatures, outages, waiting }: AttestedReview): string[] {
  const remaining = outages.map(({ at, why }) => `Still open, since nobody can accept an outage: ${why} (${at})`);
  if (items.length === 0) return ["There is nothing to accept.", ...remaining];
  const unsigned =
    decision === "approve"
      ? `Accepted ${plural(items.length, "item")}, unsigned. CI (--fresh) needs a reviewer's approval, or a signature: add --key <ssh key>.`
      : `Rejected ${plural(items.length, "item")}.`;
  const signed = signatures.map(({ signer, path }) => `Signed by ${signer}. Commit ${path} with the change.`);
  const reruns = waiting.map((each) => `  ${each.gate === DONE_GATE ? "verdict done" : verifyCommand(each)}`);
  return [
    ...(signed.length > 0 ? signed : [unsigned]),
    ...(reruns.length > 0 ? ["It counts from the next run:", ...reruns] : []),
    ...remaining,
  ];
}
