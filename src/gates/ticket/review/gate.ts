import path from "node:path";
import { listFolder } from "../../../base/files.ts";
import type { ReviewDetails } from "../../../generated/review.ts";
import type { Inspected, Request, Result, Run, Workflow } from "../../../verify/gate.ts";
import { interfaceLanguage, readDocument, readGuidance } from "../guidance.ts";
import { attest, awaitOperator, findApproval, holdForReview, operatorNote } from "../operator.ts";
import { noJudge, requireJudge } from "../replies.ts";
import { stagesReport } from "../report.ts";
import { WHOLE_CRAFT } from "../stages/reviewer.ts";
import { type ReviewPlan, runStages } from "../stages/stages.ts";
import { assertSomeWork, type RangeEnds, resolveRange, warnOfUncommitted, workIn } from "../work.ts";
import { pullRequestLenses, readPullRequest } from "./pull-request.ts";
import { documentCriteria, pullRequestOf, reviewSubjects } from "./subject.ts";

const PLANS = "docs/gigo/plans";
const NO_PROOF = "A review runs neither the test suite nor lint.";

interface InspectedWork extends Inspected, Pick<ReviewPlan, "guidance"> {
  range: RangeEnds;
  document: string | undefined;
}

interface PreparedReview extends ReviewPlan {
  against: string | undefined;
  unseen: string[];
}

export const reviewGate: Workflow<ReviewDetails, PreparedReview> = {
  kind: "workflow",
  subjects: reviewSubjects,
  inspect,
  prepare,
  verify,
  holdForReview,
  attest,
  findApproval,
  closing: operatorNote,
  report: (receipt) => stagesReport(receipt, receipt.details.against ? [`Against: ${receipt.details.against}`] : []),
};

/** It never calls gh: a pull request's range is in the options that its receipt kept. */
async function inspect({ project, options }: Request, subject: string): Promise<InspectedWork> {
  const { root, snapshots } = project;
  const range = await resolveRange(project, String(options.range ?? subject));
  const document = typeof options.against === "string" ? readDocument(project, options.against) : undefined;
  const criteria = document ? documentCriteria(document, String(options.against)) : [];
  const guidance = { spec: readGuidance(root, "spec"), craft: readGuidance(root, "craft") };
  return {
    snapshot: range.tip,
    criteria,
    range,
    document,
    guidance,
    alsoSource: range.base && (await snapshots.commit(range.base).sourceDigest()),
    alsoCriteria: { document, guidance },
  };
}

async function prepare(request: Request, subject: string): Promise<PreparedReview> {
  const { project } = request;
  if (!project.settings.judge) throw noJudge("review");
  const number = pullRequestOf(subject);
  const pull = number ? await readPullRequest(project, number) : undefined;
  const against = await documentToMeet(request);
  const options = { ...(against && { against }), ...(pull && { range: pull.range }) };
  const read = await inspect({ ...request, options }, subject);
  const name = number ? `pull request ${number}` : subject;
  const work = assertSomeWork(await workIn(read.range, name, number ? "pull_request" : "range"));
  const { lenses, unseen } = number
    ? await pullRequestLenses(project, number, work.files)
    : { lenses: [WHOLE_CRAFT], unseen: [] as string[] };
  if (against && read.criteria.length === 0) {
    unseen.push(`${against} has no "Acceptance Criteria" or "Done When", so stage 1 is the spec review alone.`);
  }
  return {
    ...read,
    base: work.base,
    criteria: read.criteria.map((criterion) => ({ ...criterion, claims: work.commits })),
    rules: { context: read.document && `The document that this criterion belongs to:\n\n${read.document}` },
    options,
    work,
    lenses,
    unseen,
    against,
    language: interfaceLanguage(project.root),
    reviews: lenses.length + (against ? 1 : 0),
    requirements: read.document ? { text: read.document, reports: pull ? [pull.description] : [] } : undefined,
  };
}

/** `--against`; otherwise the newest plan, if a person at the terminal wants it. */
async function documentToMeet({ project, options, ask }: Request): Promise<string | undefined> {
  if (typeof options.against === "string") return project.repository.relative(options.against, project.cwd);
  const plans = listFolder(path.join(project.root, PLANS)).map(({ name }) => `${PLANS}/${name}`);
  const newest = plans
    .filter((file) => file.endsWith(".md"))
    .sort()
    .at(-1);
  if (!newest || !ask) return undefined;
  const answer = await ask(`Review against ${newest} (s), or just craft quality (c)? [s/C] `);
  return /^\s*[sy]/i.test(answer) ? newest : undefined;
}

async function verify(run: Run<ReviewDetails>, plan: PreparedReview): Promise<Result<ReviewDetails>> {
  requireJudge(run, "review");
  const { repository } = run.project;
  const isHead = plan.snapshot.commit === (await repository.head());
  if (isHead) await warnOfUncommitted(run);
  // `main..HEAD` names other work on every branch.
  const branch = /HEAD|\.\.$/.test(run.subject) ? await repository.branch() : undefined;
  // A review against another document, or none, cannot tell that a gap has been closed.
  const last = run.earlier().findLast(({ details }) => details.branch === branch && details.against === plan.against);
  const result = await runStages(run, plan, last);
  const details = { ...result.details, against: plan.against, branch };
  return awaitOperator({ ...result, unseen: [...result.unseen, ...plan.unseen, NO_PROOF], details }, run.same());
}
