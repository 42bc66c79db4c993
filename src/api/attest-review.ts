import { Refusal } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import type { Receipt, RecordedReview } from "../generated/receipt.ts";
import { ACCEPTANCE_SUBJECT, canBeAccepted } from "../ledger/acceptances.ts";
import { DONE_GATE } from "../ledger/paths.ts";
import { type ReviewItem, type SignedDecision, signDecision } from "../ledger/signing/approvals.ts";
import { fingerprint } from "../ledger/signing/keys.ts";
import { DONE_HOOKS } from "../verify/announce.ts";
import { draftReceipt } from "../verify/draft.ts";
import type { Result } from "../verify/gate.ts";
import { record } from "../verify/protocol.ts";
import type { Session } from "../verify/session.ts";
import { identity } from "./attest.ts";
import { doneInputs } from "./done/receipt.ts";
import { type CallOptions, openProject } from "./open.ts";
import { findItem, openItems, runsWithReviewItems, unsignedItems } from "./review-items.ts";
import { withSession } from "./session.ts";
import { type KeyOptions, openKey } from "./sign.ts";

export interface AttestReviewOptions extends CallOptions, Partial<SignedDecision> {
  /** The names of the items, such as `review:3f9a1c07d2b4e856`. Default: all that are open. */
  ids?: readonly string[];
  /** The file of a private key. With one, each decision is signed, and so counts in CI. */
  key?: string;
  /** Shown what is about to be recorded; false records nothing. It is required unless there is a `key`. */
  confirm?: (summary: string) => Promise<boolean>;
}

export interface AttestedReview {
  decision: SignedDecision["decision"];
  items: RecordedReview[];
  /** The receipt of an unsigned decision. */
  receipts: Receipt[];
  /** Each signature's file, and the fingerprint of its key. */
  signatures: { path: string; signer: string }[];
  /** The outages that are still open. No person can accept one. */
  outages: RecordedReview[];
  /** The subjects whose next run applies the decision. */
  waiting: { gate: string; subject: string }[];
}

/** Records a person's decision on review items that `done` or a gate has left in its receipt. */
export async function attestReview(options: AttestReviewOptions): Promise<AttestedReview> {
  const { ids, key, confirm, decision = "approve" } = options;
  if (key === undefined && !confirm) {
    const hint = "A person runs this in a terminal, without --yes, or signs with --key <ssh key>.";
    throw new Refusal("NEEDS_PERSON", `Only a person can accept review items. ${hint}`);
  }
  const project = await openProject(options);
  const signer = key === undefined ? undefined : openKey(project, { ...options, key });
  const runs = await runsWithReviewItems(project);
  const items = ids?.map((id) => findItem(project, id)) ?? (signer ? unsignedItems(runs) : openItems(project, runs));
  const result: AttestedReview = {
    decision,
    items,
    receipts: [],
    signatures: [],
    outages: runs.flatMap(({ review = [] }) => review.filter((item) => !canBeAccepted(item))),
    waiting: runs.filter(({ review }) => review?.some(canBeAccepted)).map(({ gate, subject }) => ({ gate, subject })),
  };
  if (items.length === 0) return result;

  // The items are bound to their text, so an edit made while the person reads cannot be accepted with them.
  if (confirm && !(await confirm(describeDecision(items, decision))))
    throw new Refusal("DECLINED", "Nothing was recorded.");
  return withSession(project, options, async (session) => {
    const note = options.note ? session.redactor.text(options.note) : undefined;
    if (!signer) return { ...result, receipts: [await recordUnsigned(session, items, { decision, note })] };
    const signatures = items.map((item) => {
      const { path, publicKey } = signDecision(project.ledger, item, { decision, note }, signer);
      return { path, signer: fingerprint(publicKey) };
    });
    return { ...result, signatures };
  });
}

export interface ApproveOptions extends KeyOptions, SignedDecision, Pick<AttestReviewOptions, "confirm"> {
  /** The name that `done` gave the change, such as `review:3f9a1c07d2b4e856`. */
  id: string;
}

export interface Approved {
  item: ReviewItem;
  decision: SignedDecision["decision"];
  /** The signature's file, and the fingerprint of its key. */
  path: string;
  signer: string;
}

/** Signs a person's decision on one review item. */
export async function approve(options: ApproveOptions): Promise<Approved> {
  const { items, signatures, decision } = await attestReview({ ...options, ids: [options.id] });
  const [item, signature] = [items[0], signatures[0]];
  if (!item || !signature) throw new Error(`${options.id} was not signed.`);
  return { item, decision, ...signature };
}

async function recordUnsigned(session: Session, review: RecordedReview[], decided: SignedDecision): Promise<Receipt> {
  const { project, redactor } = session;
  const snapshot = await project.snapshots.workingTree();
  const result: Result = {
    outcome: decided.decision === "approve" ? "pass" : "fail",
    label: decided.decision === "approve" ? "accepted" : "rejected",
    criteria: [],
    details: {},
  };
  const facts = {
    snapshot,
    inputs: await doneInputs(project, snapshot),
    started_at: new Date().toISOString(),
    attestation: { ...decided, by: await identity(project), standalone: true } as const,
  };
  const draft = await draftReceipt({ name: DONE_GATE, subject: ACCEPTANCE_SUBJECT }, result, facts, redactor);
  return record(session, DONE_HOOKS, { ...draft, review });
}

function describeDecision(items: readonly RecordedReview[], decision: SignedDecision["decision"]): string {
  const quote = (title: string, text?: string): string[] =>
    text === undefined ? [] : [`  ${title}`, ...text.split("\n").map((line) => `    ${line}`)];
  const blocks = items.flatMap(({ what, at, why, criterion, before, after }) => [
    `${what.replaceAll("_", " ")} at ${at}${criterion ? ` (${criterion})` : ""}`,
    `  ${why}`,
    ...quote("Before:", before),
    ...quote("After:", after),
    "",
  ]);
  return [...blocks, `${decision === "approve" ? "Accept" : "Reject"} ${plural(items.length, "item")}`].join("\n");
}
