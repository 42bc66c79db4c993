import { canonicalJson, sha256 } from "../../base/digest.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { truncate } from "../../base/text.ts";
import type { IssueDetails } from "../../generated/issue.ts";
import type { ReceiptOf } from "../../ledger/receipt.ts";
import type { Publishing } from "../../verify/gate.ts";
import { type Marker, markerLine, markerOf } from "./comments.ts";
import { addComment, listComments, reopenIssue, showIssue } from "./docket.ts";
import { layOut } from "./layout.ts";
import { composeReport } from "./report.ts";

/** The comment travels as one argument, which Linux limits to 128 KiB. */
const MOST_CHARACTERS = 30_000;

/** Reopens on BLOCK, then comments. The comment goes last, so its marker shows that everything was done. */
export async function post({
  project,
  receipt,
  progress,
}: Publishing<IssueDetails>): Promise<Record<string, unknown> | undefined> {
  const { label, details, short_revision } = receipt;
  const id = details.post;
  if (id === undefined) return undefined;
  if (label === "waiting") {
    progress(`Nothing was posted to ${id}: there is no verdict yet.`);
    return { skipped_actions: [{ action: "comment", reason: "there is no verdict yet" }] };
  }
  const marker = markerFor(receipt);
  const posted = (await listComments(project, id))
    .flatMap(({ body }) => markerOf(body) ?? [])
    .filter(({ subject }) => subject === marker.subject);
  const actions = label === "BLOCK" ? ["reopen", "comment"] : ["comment"];
  const complete = { resolved_actions: actions, executed_actions: actions };
  if (posted.some((earlier) => earlier.receipt === receipt.id)) return complete;

  const isRepeat = posted.at(-1)?.verdict === marker.verdict;
  const executed: string[] = [];
  // An issue that was closed again with nothing changed is still blocked.
  if (label === "BLOCK" && (!isRepeat || (await isClosed(project, id)))) {
    await reopenIssue(project, id);
    executed.push("reopen");
  }
  if (isRepeat) {
    progress(`${id} already has this verdict as a comment.`);
    const skipped_actions = [{ action: "comment", reason: "this verdict is already posted" }];
    return { resolved_actions: actions, executed_actions: executed, skipped_actions };
  }
  const report = truncate(layOut(composeReport(receipt.subject, receipt)), MOST_CHARACTERS);
  const body = `${label}: round ${details.round}, at ${short_revision}.\n\n${report}\n\n${markerLine(marker)}`;
  const added = await orRefusal(() => addComment(project, id, body));
  if (added instanceof Refusal) {
    // A thrown error is reported as nothing having been published.
    if (executed.length === 0) throw added;
    progress(`Warning: ${id} was reopened, but has no comment. ${added.message}`);
    const skipped_actions = [{ action: "comment", reason: "Docket did not take the comment" }];
    return { resolved_actions: actions, executed_actions: executed, skipped_actions };
  }
  progress(`Posted ${label} to ${id}.`);
  return complete;
}

/** A judge words the same finding differently each time, so only what was decided goes in. */
function markerFor({ id, subject, inputs, label, criteria, findings }: ReceiptOf<IssueDetails>): Marker {
  const decided = [
    inputs,
    label,
    criteria.map(({ verdict }) => verdict),
    findings.map(({ severity }) => severity).sort(),
  ];
  return { subject: sha256(subject).slice(0, 8), verdict: sha256(canonicalJson(decided)).slice(0, 16), receipt: id };
}

async function isClosed(project: Publishing["project"], id: string): Promise<boolean> {
  const issue = await showIssue(project, id);
  return "status" in issue && issue.status === "done";
}
