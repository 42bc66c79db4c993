import { mapInTurn } from "../../../base/collections.ts";
import { Refusal } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import type { ChallengeDetails } from "../../../generated/challenge.ts";
import type { Finding } from "../../../generated/receipt.ts";
import type { ReceiptOf } from "../../../ledger/receipt.ts";
import type { Snapshot } from "../../../repo/git/snapshot.ts";
import type { Prepared, Request, Result, Run, Workflow } from "../../../verify/gate.ts";
import type { Answer, ReviewReply } from "../../../verify/judges/judge.ts";
import { keywordOf, textOf, textsOf } from "../../replies.ts";
import { interfaceLanguage, readGuidance } from "../guidance.ts";
import { noJudge, requireJudge, toLocatedFinding, translationsIn } from "../replies.ts";
import { findingText, numbered, reportOf } from "../report.ts";
import { readChallenged, withoutRequest } from "./document.ts";
import { blindQuestion, intentQuestion, type Material } from "./prompts.ts";
import { confidenceOf, solvesOf, verdictOf, worstVerdict } from "./verdict.ts";

interface PreparedChallenge extends Prepared, Material {
  intent: string | undefined;
}

const HEADINGS = {
  feasibility: "Feasibility",
  alternative: "Alternatives",
  "failure-mode": "Failure modes",
  other: "Other findings",
  intent: "Drift from the request",
};

export const challengeGate: Workflow<ChallengeDetails, PreparedChallenge> = {
  kind: "workflow",
  async subjects({ project }, words) {
    if (words.length === 0)
      throw new Refusal("USAGE", 'Name a spec or a plan, as in "verdict challenge docs/spec.md".');
    return words.map((word) => project.repository.relative(word, project.cwd));
  },
  inspect,
  async prepare(request, file) {
    if (!request.project.settings.judge) throw noJudge("challenge");
    const prepared = await inspect(request, file);
    // Nothing has been built yet, so the range is empty and holds no moved goal.
    return { ...prepared, base: prepared.snapshot.commit };
  },
  holdForReview: (result) => ({ ...result, label: result.outcome === "pass" ? "blocked" : result.label }),
  verify,
  report,
};

/** A document is often challenged before it is committed, so the snapshot is the working tree. */
async function inspect({ project, options, ask }: Request, file: string): Promise<PreparedChallenge> {
  const { document, spec } = readChallenged(project, file);
  const written = document.request ?? spec?.request;
  const question = "What was the original request, in a sentence or two? (Enter skips pass 2.) ";
  const given = String(options.intent ?? "").trim() || (written ? undefined : (await ask?.(question))?.trim());
  const intent = given || written;
  const material = { document, spec, intent, guidance: readGuidance(project.root, "challenger") };
  return {
    ...material,
    snapshot: await project.snapshots.workingTree([file]),
    criteria: [],
    rules: {},
    reviews: intent ? 2 : 1,
    language: interfaceLanguage(project.root),
    options: given ? { intent: given } : undefined,
    alsoCriteria: material,
  };
}

async function verify(run: Run<ChallengeDetails>, prepared: PreparedChallenge): Promise<Result<ChallengeDetails>> {
  const judge = requireJudge(run, "challenge");
  const same = run.same();
  if (same?.label === "Revise" || same?.label === "Rethink") {
    run.progress("Nothing has changed since the last challenge, so its findings stand.");
    const { outcome, label, criteria, findings, unseen, details } = same;
    return { outcome, label, criteria, findings, unseen, details };
  }
  const { document, spec, intent, snapshot } = prepared;
  run.progress("Running pass 1: blind technical review...");
  const blindSnapshot = await withoutRequest(run.project, snapshot, spec ? [document, spec] : [document]);
  const blindJudge = blindSnapshot === snapshot ? judge : requireJudge(await run.at(blindSnapshot), "challenge");
  const first = await blindJudge.review(blindQuestion(prepared));
  let second: Answer<ReviewReply> | undefined;
  if (intent && first.status === "answered") {
    run.progress("Running pass 2: alignment with the original request...");
    second = await judge.review(intentQuestion(prepared, intent, first.value));
  }
  const answers = second ? [first, second] : [first];
  const [blind, aligned] = answers.map((answer) => (answer.status === "answered" ? answer.value : undefined));
  return {
    ...conclude(answers),
    criteria: [],
    findings: [...(await findingsOf(snapshot, blind)), ...(await findingsOf(snapshot, aligned, "intent"))],
    unseen: [
      ...answers.flatMap((answer) => (answer.status === "answered" ? [] : [answer.reason])),
      ...(intent ? [] : ["Pass 2 did not run: give the original request with --intent."]),
      ...(document.specPath && !spec ? [`The plan's spec, ${document.specPath}, was not found.`] : []),
    ],
    details: {
      type: document.type,
      spec: spec?.path,
      intent,
      criteria: textsOf(blind?.extra.criteria),
      ...(blind && { confidence: confidenceOf(blind), blind_verdict: verdictOf(blind) }),
      ...(aligned && { solves: solvesOf(aligned), specifics: textOf(aligned.extra.specifics) || undefined }),
      translations: translationsIn([...(blind?.findings ?? []), ...(aligned?.findings ?? [])]),
      evidence: answers.flatMap(({ evidence }) => evidence.map(({ ref }) => ref)),
    },
  };
}

/** Pass 2 can make the verdict worse, never better. Proceed needs an answer from every pass that was due. */
function conclude(answers: readonly Answer<ReviewReply>[]): Pick<Result, "outcome" | "waiting_for" | "label"> {
  const label = worstVerdict(
    answers.flatMap((answer) => (answer.status === "answered" ? [verdictOf(answer.value)] : [])),
  );
  if (label !== "Proceed") return { outcome: "fail", label };
  if (answers.some(({ status }) => status === "malformed")) return { outcome: "fail", label: "error" };
  if (answers.every(({ status }) => status === "answered")) return { outcome: "pass", label };
  return { outcome: "blocked", waiting_for: "service", label: "blocked" };
}

/** None is dropped and none is triaged: all go to the operator. */
function findingsOf(snapshot: Snapshot, reply: ReviewReply | undefined, kind?: string): Promise<Finding[]> {
  return mapInTurn(reply?.findings ?? [], async (found) => {
    const given = keywordOf(found.extra.kind).replace(/s$/, "");
    return {
      ...(await toLocatedFinding(snapshot, found)),
      kind: kind ?? (Object.hasOwn(HEADINGS, given) ? given : "other"),
      severity: keywordOf(found.extra.severity) || "unrated",
    };
  });
}

function report(receipt: ReceiptOf<ChallengeDetails>): string {
  const { type, confidence, blind_verdict, criteria, intent, solves, specifics, translations } = receipt.details;
  const groups = Object.entries(HEADINGS).map(([kind, title]) => {
    const own = receipt.findings.filter((finding) => finding.kind === kind);
    const items = own.map((finding) => findingText(finding, translations));
    return items.length > 0 ? numbered(title, items) : [];
  });
  const rating = confidence ? `${confidence}/5` : "not given";
  return reportOf(receipt, [
    [
      ...(blind_verdict ? [`Pass 1, the ${type} alone: ${blind_verdict}. Confidence: ${rating}.`] : []),
      ...(intent ? [`Request: ${oneLine(intent)}`] : []),
      ...(solves || specifics
        ? [`Pass 2, solves the problem: ${solves ?? "not stated"}. ${specifics ?? ""}`.trim()]
        : []),
    ],
    ...groups,
    criteria.length > 0 ? numbered("Project criteria", criteria) : [],
  ]);
}
