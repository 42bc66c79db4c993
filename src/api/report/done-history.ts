import { compareText } from "../../base/collections.ts";
import { withoutLine } from "../../base/text.ts";
import type { Receipt } from "../../generated/receipt.ts";
import { findAcceptance } from "../../ledger/acceptances.ts";
import { type DoneReceipt, doneHistory } from "../../ledger/done.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { ReviewItem } from "../../ledger/signing/approvals.ts";

/** When something happened, and the receipt that says so. */
export interface Moment {
  receipt: string;
  at: string;
  revision: string;
}

/** One time that work was called done, and what `done` answered. */
export interface ReportedAnswer extends Moment {
  branch: string;
  label: string;
  outcome: Receipt["outcome"];
  /** The ids of the criteria that the work claimed. */
  claims: string[];
}

/** A problem or a review item, from the first answer that had it until the first that did not. */
export interface ReportedFinding {
  branch: string;
  what: string;
  /** The criterion or the test. */
  about?: string;
  location?: string;
  why: string;
  found: Moment;
  /** `unclaimed`: its claim was withdrawn. `not checked`: the next answer measured from another base. */
  state: "open" | "fixed" | "accepted" | "unclaimed" | "not checked";
  ended?: Moment;
}

export interface DoneHistory {
  /** Newest first. */
  answers: ReportedAnswer[];
  /** The open ones first, then the newest. */
  findings: ReportedFinding[];
}

/** What was called done on these branches, what was found, and what became of it. */
export function readDoneHistory(ledger: Ledger, branches: readonly string[]): DoneHistory {
  const histories = branches.map((branch) => doneHistory(ledger, branch).verdicts());
  const answers = histories.flat().map((answer) => ({
    ...momentOf(answer),
    branch: answer.subject,
    label: answer.label,
    outcome: answer.outcome,
    claims: answer.details.claims.map(({ criterion }) => criterion),
  }));
  const findings = histories.flatMap((history) => followFindings(history, (item) => findAcceptance(ledger, item)));
  const isOpen = ({ state }: ReportedFinding): number => Number(state === "open");
  return {
    answers: answers.sort((a, b) => compareText(b.at, a.at)),
    findings: findings.sort((a, b) => isOpen(b) - isOpen(a) || compareText(b.found.at, a.found.at)),
  };
}

interface Sighting extends Pick<ReportedFinding, "what" | "about" | "location" | "why"> {
  item?: ReviewItem;
}

/** Follows each finding through one branch's answers, oldest first. */
export function followFindings(
  answers: readonly DoneReceipt[],
  acceptanceOf: (item: ReviewItem) => Receipt | undefined,
): ReportedFinding[] {
  const findings: ReportedFinding[] = [];
  const open = new Map<string, { finding: ReportedFinding; item?: ReviewItem; lastSeen: DoneReceipt }>();
  const acceptedAfter = (item: ReviewItem | undefined, answer: DoneReceipt): Moment | undefined => {
    const acceptance = item && acceptanceOf(item);
    return acceptance && acceptance.finished_at > answer.finished_at ? momentOf(acceptance) : undefined;
  };
  for (const answer of answers) {
    const seen = new Map(sightingsIn(answer).map((sighting) => [identify(sighting), sighting]));
    const approved = new Set(answer.approved?.map((item) => identify(reviewSighting(item))));
    for (const [key, { finding, item, lastSeen }] of open) {
      if (seen.has(key)) continue;
      const accepted = acceptedAfter(item, lastSeen);
      finding.state = accepted || approved.has(key) ? "accepted" : explainAbsence(finding, lastSeen, answer);
      finding.ended = accepted ?? momentOf(answer);
      open.delete(key);
    }
    for (const [key, { item, ...sighting }] of seen) {
      const known = open.get(key)?.finding;
      const finding = known ?? { ...sighting, branch: answer.subject, found: momentOf(answer), state: "open" };
      if (!known) findings.push(finding);
      open.set(key, { finding, item, lastSeen: answer });
    }
  }
  for (const { finding, item, lastSeen } of open.values()) {
    finding.ended = acceptedAfter(item, lastSeen);
    if (finding.ended) finding.state = "accepted";
  }
  return findings;
}

/** A finding also disappears when nobody looks any more, and that must not read as a fix. */
function explainAbsence({ about }: ReportedFinding, before: DoneReceipt, after: DoneReceipt): ReportedFinding["state"] {
  const [was, is] = [before, after].map(({ details }) => details.claims.find(({ criterion }) => criterion === about));
  if (was && !was.holds && is?.holds) return "fixed";
  if (before.details.base !== after.details.base) return "not checked";
  return was && !is ? "unclaimed" : "fixed";
}

function sightingsIn({ findings, review = [] }: DoneReceipt): Sighting[] {
  const problems = findings
    .filter(({ severity }) => severity === "error")
    .map(({ kind = "", criterion, detail, location, summary }) => ({
      what: kind,
      about: criterion ?? detail,
      location,
      why: summary,
    }));
  return [...problems, ...review.map(reviewSighting)];
}

function reviewSighting(item: ReviewItem & { why: string }): Sighting {
  return { what: item.what, about: item.criterion, location: item.at, why: item.why, item };
}

/** A line number moves with every edit above it, and a failure's place moves while it is being fixed. */
function identify({ what, about, location, item }: Sighting): string {
  return JSON.stringify(item ? [what, about, withoutLine(location), item.before] : [what, about]);
}

function momentOf({ id, finished_at, short_revision }: Omit<Receipt, "details">): Moment {
  return { receipt: id, at: finished_at, revision: short_revision };
}
