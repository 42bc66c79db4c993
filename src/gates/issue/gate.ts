import { unique } from "../../base/collections.ts";
import { oneLine } from "../../base/text.ts";
import type { IssueDetails } from "../../generated/issue.ts";
import type { ReceiptOf } from "../../ledger/receipt.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import type { Project } from "../../repo/project.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import { attested } from "../../verify/deciding/earlier.ts";
import type { Result, Workflow } from "../../verify/gate.ts";
import { toFindings } from "../moved-goals.ts";
import { conclude } from "./ladder.ts";
import { layOut, validateReport } from "./layout.ts";
import { post } from "./post.ts";
import { assertRole, inspect, type PreparedIssue, prepare } from "./prepare.ts";
import { composeReport } from "./report.ts";
import { subjectsOf } from "./scope.ts";
import { verify } from "./verify.ts";

/** A branch may have any name, so its criteria are attested as `verdict attest issue <id>`. */
const OWN_CRITERION = /^([A-Z]{1,8}-\d+|staged|uncommitted|\.\/\S+)#ac:\d+$/;

export const issueGate: Workflow<IssueDetails, PreparedIssue> = {
  kind: "workflow",
  subjects(request, words) {
    assertRole(request.options);
    return subjectsOf(request, words);
  },
  inspect,
  prepare,
  staleReason: async (project, receipt) => rejectedOnIssue(project, receipt),
  verify: async (run, prepared) => validated(run.subject, await verify(run, prepared), prepared.criteria),
  report: (receipt) =>
    receipt.label === "waiting" ? waitingText(receipt) : layOut(composeReport(receipt.subject, receipt)),
  publish: post,
  holdForReview({ criteria, findings = [], unseen = [], details, label }, items) {
    const held = conclude(criteria, [...toFindings(items, { severity: "High" }), ...findings], unseen, details);
    return label === "waiting" ? { ...held, label } : held;
  },
  subjectOfCriterion: (id) => OWN_CRITERION.exec(id)?.[1],
  // Only a run that was given --post writes to Docket; a person's decision on it does not.
  restate: ({ subject, findings, unseen, details }, criteria) =>
    validated(subject, conclude(criteria, findings, unseen, { ...details, post: undefined }), criteria),
};

function validated(
  subject: string,
  result: Result<IssueDetails>,
  criteria: readonly Criterion[],
): Result<IssueDetails> {
  const ids = criteria.map(({ id }) => id);
  if (result.outcome !== "blocked") validateReport(composeReport(subject, result), ids);
  return result;
}

/** A branch borrows its issue's criteria, so a person's rejection lands in another subject's history. */
function rejectedOnIssue({ ledger }: Project, { subject, criteria }: ReceiptOf<IssueDetails>): string | undefined {
  const rejected = criteria
    .filter(({ id, by, verdict }) => ownerOf(id) !== subject && by !== "check" && verdict !== "fail")
    .find((decision) => attested(ledger.history("issue", ownerOf(decision.id)), decision)?.verdict === "fail");
  return rejected && `a person has since rejected ${rejected.id}`;
}

/** An outage is on no rung of the ladder, so it gets no report. */
function waitingText({ subject, criteria, details }: ReceiptOf<IssueDetails>): string {
  const down = criteria.filter(({ cause }) => cause === "unavailable").map(({ justification }) => justification);
  const reasons = unique([...down, ...details.waiting]).map((reason) => `- ${oneLine(reason)}`);
  return [`${subject} has no verdict yet: it waits for a service. Verify again once that is back.`, ...reasons].join(
    "\n",
  );
}
