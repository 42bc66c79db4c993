import { mapInTurn } from "../../base/collections.ts";
import { Refusal, unlessRefused } from "../../base/errors.ts";
import { listSome, plural } from "../../base/text.ts";
import type { Decision } from "../../generated/receipt.ts";
import type { Assessment, TicketDetails, VaultState } from "../../generated/ticket.ts";
import type { Project } from "../../repo/project.ts";
import type { Inspected, Listed, Request, Result, Run, Workflow } from "../../verify/gate.ts";
import { readFirstVersion } from "../moved-goals.ts";
import { checkDeliverables } from "./deliverables.ts";
import { interfaceLanguage, readGuidance } from "./guidance.ts";
import { attest, awaitOperator, findApproval, holdForReview, operatorNote } from "./operator.ts";
import { proofWord, proveWork } from "./proof.ts";
import { stagesReport } from "./report.ts";
import { WHOLE_CRAFT } from "./stages/reviewer.ts";
import { type ReviewPlan, runStages } from "./stages/stages.ts";
import { findingsOn, KINDS, metSentence, outcomeFor, SKIP_REASON, specStatus } from "./stages/status.ts";
import {
  approvesOtherContent,
  hasStatus,
  inheritedVerdicts,
  type TicketReceipt,
  verdictPath,
} from "./vault/history.ts";
import { parseTicket, readTicket, TICKETS, type Ticket, ticketIdOf, ticketIds, ticketPath } from "./vault/ticket.ts";
import {
  completedTickets,
  newestPickup,
  PREFERENCE_FILE,
  SCHEMA_FILE,
  vaultState,
  workerReports,
} from "./vault/vault.ts";
import { vaultViews } from "./vault/views.ts";
import { warnOfUncommitted, workOfTicket } from "./work.ts";

interface InspectedWork extends Inspected, Pick<ReviewPlan, "guidance"> {
  ticket: Ticket;
  vault: VaultState;
}

const NO_DIFF = "The ticket's commits are unknown, so no diff was reviewed. Name the id in them, or give --range.";

export const ticketGate: Workflow<TicketDetails, InspectedWork & ReviewPlan> = {
  kind: "workflow",
  subjects,
  list,
  inspect,
  prepare,
  verify,
  views: vaultViews,
  subjectOfCriterion: (id) => /^(TCK-[^#/]+)#ac:\d+$/i.exec(id)?.[1],
  report: (receipt) => {
    const { test_output, lint_output } = receipt.details.proof;
    return stagesReport(receipt, [`Proof of work: tests ${proofWord(test_output)}, lint ${proofWord(lint_output)}.`]);
  },
  closing,
  landed: completedTickets,
  restate,
  holdForReview,
  criteriaAt: (snapshot, id, project) =>
    readFirstVersion(project, snapshot, ticketPath(id), (text) => parseTicket(text, id).criteria),
  attest,
  findApproval,
};

async function subjects(request: Request, words: readonly string[]): Promise<string[]> {
  const { root } = request.project;
  const flagged = typeof request.options.ticket === "string" ? ticketIdOf(root, request.options.ticket) : undefined;
  const named = words.map((word) => ticketIdOf(root, word));
  if (flagged && named.some((id) => id !== flagged)) {
    throw new Refusal(
      "USAGE",
      `--ticket names ${flagged}, and the arguments ${listSome(named)}. Give only one of them.`,
    );
  }
  if (flagged) return [flagged];
  return named.length > 0 ? named : [ticketIdOf(root, await unnamedTicket(request))];
}

async function unnamedTicket({ project: { root }, progress, ask }: Request): Promise<string> {
  const picked = await newestPickup(root);
  if (picked) {
    progress(`Verifying ${picked}, which has the newest pickup signal.`);
    return picked;
  }
  const ids = ticketIds(root);
  const instead = 'To review work that has no ticket, run "verdict review".';
  if (ids.length === 0) throw new Refusal("NO_VAULT", `There is no ticket in ${TICKETS}/. ${instead}`);
  const answer = (await ask?.(`No pickup signal names a ticket. Which one (${listSome(ids)})? `))?.trim();
  if (answer) return answer;
  throw new Refusal(
    "NO_TICKET_ID",
    `No ticket is named, and no pickup signal names one. Name it, as in "verdict verify ticket ${ids[0]}". ${instead}`,
  );
}

/** A ticket that cannot be read stays in the list, so that its run says why. */
async function list({ root }: Project): Promise<Listed[]> {
  return mapInTurn(ticketIds(root), async (subject) => {
    const isWaiting = (await unlessRefused(() => readTicket(root, subject)))?.status === "ready";
    return { subject, skip: isWaiting ? "its status is ready, so nobody has worked on it" : undefined };
  });
}

async function inspect({ project }: Request, id: string): Promise<InspectedWork> {
  const { root } = project;
  const ticket = readTicket(root, id);
  const vault = vaultState(root);
  const guidance = { spec: readGuidance(root, "spec"), craft: readGuidance(root, "craft") };
  const alsoCriteria = { requirements: ticket.requirements, guidance, vault };
  return { snapshot: await project.snapshots.head(), criteria: ticket.criteria, alsoCriteria, ticket, vault, guidance };
}

async function prepare(request: Request, id: string): Promise<InspectedWork & ReviewPlan> {
  const { project, options } = request;
  const read = await inspect(request, id);
  const { requirements: text, notes, producedFiles } = read.ticket;
  const range = typeof options.range === "string" ? options.range : undefined;
  const work = await workOfTicket(project, id, range, producedFiles);
  return {
    ...read,
    base: work.base,
    criteria: read.criteria.map((criterion) => ({ ...criterion, claims: work.commits })),
    rules: { context: `The ticket that this criterion belongs to:\n\n${text}` },
    work,
    lenses: [WHOLE_CRAFT],
    reviews: 2,
    language: interfaceLanguage(project.root),
    requirements: { text, reports: [...notes, ...workerReports(project.root, id)] },
  };
}

async function verify(run: Run<TicketDetails>, plan: InspectedWork & ReviewPlan): Promise<Result<TicketDetails>> {
  const { ticket, vault, snapshot, work } = plan;
  await warnOfUncommitted(run);
  const missing = await checkDeliverables(run, snapshot, work, ticket.producedFiles);
  const { proof, findings: failed, unseen: notRun } = await proveWork(run, ticket.steps);
  const result = await runStages(run, plan, run.earlier().at(-1), { findings: [...missing, ...failed], proofs: proof });
  const inherited = vault === "active" ? await inheritedVerdicts(run.project.root, run.subject, run.earlier()) : [];
  const withdrawn = vault === "active" && result.label === "blocked" && approvesOtherContent(run);
  const unseen = [...result.unseen, ...(work.chosenBy === "checkout" ? [NO_DIFF] : []), ...notRun];
  const details = { ...result.details, title: ticket.title, vault, proof, inherited, ...(withdrawn && { withdrawn }) };
  return awaitOperator({ ...result, unseen, details }, run.same());
}

/** The last lines of the operator's summary: what holds the ticket back, where the verdict is, and the suggestion. */
function closing(receipt: TicketReceipt, project: Project): string {
  if (!hasStatus(receipt)) {
    const files = receipt.details.withdrawn
      ? "The vault's approval was of other content, so its files were removed"
      : "Any files in the vault are from an earlier run";
    return `This is no verdict. ${files}. Run "verdict verify ticket ${receipt.subject}" again.`;
  }
  const isDone = receipt.outcome === "pass";
  const { decided } = receipt.details.assessment;
  const open = decided ? 0 : receipt.findings.filter(({ route }) => route === "auto-fix").length;
  const suggestion = !isDone ? "escalate" : open > 0 ? "in_progress" : "done";
  const isUnread = !receipt.details.assessment.spec.reviewed;
  return [
    operatorNote(receipt),
    isDone && open > 0 && `Still open: ${plural(open, "finding")} above. Commit the fixes, then verify again.`,
    isDone && isUnread && "Only checks ran: no reviewer has read the code.",
    `${whereWritten(receipt, project)} Suggested ticket status: ${suggestion}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function whereWritten({ subject, details }: TicketReceipt, { settings }: Project): string {
  const unwritten = {
    absent: `${SCHEMA_FILE} does not exist`,
    disabled: `${PREFERENCE_FILE} disables them`,
    active: settings.views === "off" ? "verdict.yaml turns views off" : undefined,
  }[details.vault];
  if (unwritten) return `No verdict files were written: ${unwritten}.`;
  const craft = details.assessment.craft.status === "skipped" ? "" : `, ${subject}-craft-quality.md`;
  const files = `${verdictPath(subject, "combined")} (combined), ${subject}-spec-compliance.md${craft}`;
  return `Verdicts written to ${files}. Mission-control will pick up state transitions per its own rules.`;
}

/** A rejection reaches the vault at once. An approval that clears stage 1 approves nothing, as stage 2 has yet to run. */
function restate(receipt: TicketReceipt, criteria: Decision[]): Result<TicketDetails> {
  const { outcome, waiting_for, label, unseen, details } = receipt;
  const findings = [...findingsOn(criteria), ...receipt.findings.filter(({ kind }) => kind !== "criterion")];
  const withAssessment = (changes: Partial<Assessment>): Omit<Result<TicketDetails>, "outcome" | "label"> => {
    const follow_up = details.assessment.follow_up?.filter(({ state }) => state === "unchecked");
    const assessment = { ...details.assessment, follow_up, ...changes };
    return { criteria, findings, unseen, details: { ...details, assessment, withdrawn: undefined } };
  };
  const stoppedAt = (status: "escalate" | "blocked", summary: string): Partial<Assessment> => ({
    summary,
    decided: undefined,
    spec: { ...details.assessment.spec, status, summary: `${metSentence(criteria)} A person has decided one.` },
    craft: { ...details.assessment.craft, status: "skipped", reviewed: false, summary },
  });
  if (specStatus(findings.filter(({ kind = "" }) => KINDS.spec.includes(kind))) === "escalate") {
    return { ...outcomeFor("escalate"), ...withAssessment(stoppedAt("escalate", SKIP_REASON)) };
  }
  if (receipt.criteria.every(({ verdict }) => verdict === "pass")) {
    return { outcome, waiting_for, label, ...withAssessment({}) };
  }
  const waiting = withAssessment(stoppedAt("blocked", "It waits for the next run."));
  return { outcome: "blocked", waiting_for: "person", label: "attested", ...waiting };
}
