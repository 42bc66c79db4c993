import { mapLimited } from "../../../base/collections.ts";
import { plural } from "../../../base/text.ts";
import type { Decision, Finding } from "../../../generated/receipt.ts";
import type { Proof, Stage } from "../../../generated/ticket.ts";
import type { ReceiptOf } from "../../../ledger/receipt.ts";
import { outcomeOf } from "../../../verify/deciding/criterion.ts";
import type { Prepared, Result, Run } from "../../../verify/gate.ts";
import type { ReviewQuestion } from "../../../verify/judges/judge.ts";
import { announcement } from "../announcements.ts";
import type { Guidance } from "../guidance.ts";
import type { Work } from "../work.ts";
import { type Assessed, followUp, isFromReviewer, isSameFinding, type OpenFinding, openFindings } from "./follow-up.ts";
import {
  type Briefing,
  craftQuestion,
  type Lens,
  type Requirements,
  type Review,
  readAnswers,
  specQuestion,
} from "./reviewer.ts";
import {
  combine,
  craftStatus,
  findCaveats,
  findingsOn,
  metSentence,
  outcomeFor,
  ruleNotesOf,
  SKIP_REASON,
  type StageName,
  specStatus,
} from "./status.ts";

const NO_JUDGE = "The spec and craft reviews did not run, as there was no judge.";

/** What the two stages work from. */
export interface ReviewPlan extends Prepared {
  work: Work;
  /** Without them, stage 1 is left out. */
  requirements: Requirements | undefined;
  lenses: readonly Lens[];
  guidance: Record<StageName, Guidance>;
  language: string | undefined;
}

/** What was seen of the work before any reviewer read it. */
interface Observed {
  findings: readonly Finding[];
  proofs: Readonly<Record<string, Proof>>;
}

type StageResult = Review & Pick<Stage, "status" | "summary">;

interface StageContext {
  run: Pick<Run<Assessed>, "judge" | "progress" | "decide" | "earlier" | "same">;
  plan: ReviewPlan;
  /** The findings that the last run left open. */
  open: readonly OpenFinding[];
  observed: readonly Finding[];
}

/** Spec compliance and then, only after a pass, craft. `last` is the run whose findings are followed up. */
export async function runStages(
  run: StageContext["run"],
  plan: ReviewPlan,
  last: ReceiptOf<Assessed> | undefined,
  { findings: observed, proofs }: Observed = { findings: [], proofs: {} },
): Promise<Result<Assessed> & { unseen: string[] }> {
  const context = { run, plan, open: openFindings(last), observed };
  const { chosenBy, description, commits } = plan.work;
  run.progress(`Reviewing ${description}.`);
  if (plan.requirements) run.progress(announcement(plan.language, "stage1"));
  const criteria = await run.decide(plan.criteria);
  const spec = plan.requirements
    ? await specStage(context, plan.requirements, criteria)
    : await skip(context, "spec", "There is no spec or plan to review against.");
  const craft = await craftStage(context, spec);
  run.progress(announcement(plan.language, spec.reviewed && craft.reviewed && "complete", "triage"));

  const rules = ruleNotesOf({ spec, craft });
  const caveats = findCaveats(proofs, rules);
  const findings = [...spec.findings, ...craft.findings, ...caveats];
  const outages = Object.values(proofs).flatMap(({ result, summary = "" }) =>
    result === "unavailable" ? summary : [],
  );
  const ofChecks = outages.length > 0 ? "blocked" : caveats.length > 0 ? "approved_with_notes" : "approved";
  const summaries = [...[spec, craft].filter(({ status }) => status !== "skipped"), ...caveats].map(
    ({ summary }) => summary,
  );
  // A criterion, proof or rule that no longer exists cannot be checked again, and must not stay open for ever.
  const rechecked = ({ kind, criterion = "" }: OpenFinding): boolean => {
    if (kind === "criterion") return criteria.every(({ id, verdict }) => id !== criterion || verdict === "pass");
    if (kind === "proof") return [undefined, "passed", "not_configured"].includes(proofs[criterion]?.result);
    if (kind === "rule")
      return rules.every(({ number, state }) => `rule ${number}` !== criterion || state === "respected");
    return kind === "work" || (kind === "spec" ? spec : craft).reviewed;
  };
  const assessment = {
    summary: spec.status === "escalate" ? SKIP_REASON : summaries.join(" "),
    work: { chosen_by: chosenBy, description, commits: commits.map(({ sha }) => sha) },
    spec: stageOf(spec),
    craft: stageOf(craft),
    strengths: craft.strengths,
    translations: [...spec.translations, ...craft.translations],
    follow_up: followUp(context.open, { findings, repeated: [...spec.repeated, ...craft.repeated], rechecked }),
  };
  const unseen = [...(run.judge ? [] : [NO_JUDGE]), ...[spec, craft].flatMap(({ outage }) => outage ?? []), ...outages];
  const status = combine(combine(spec.status, craft.status), ofChecks);
  return { ...outcomeFor(status), criteria, findings, unseen, details: { assessment } };
}

async function specStage(
  context: StageContext,
  requirements: Requirements,
  criteria: Decision[],
): Promise<StageResult> {
  const review = await askReviewers(context, "spec", (briefing) => [
    { lens: "spec", question: specQuestion(briefing, requirements, criteria) },
  ]);
  const findings = [...context.observed, ...findingsOn(criteria), ...review.findings];
  const status = combine(
    specStatus(withoutAccepted(context, findings)),
    review.outage || outcomeOf(criteria).outcome === "blocked" ? "blocked" : "approved",
    review.reviewed ? "approved" : "approved_with_notes",
  );
  const counted = criteria.length > 0 ? `${metSentence(criteria)} ` : "";
  const failed = context.observed.length > 0 ? `${plural(context.observed.length, "check")} of the work failed. ` : "";
  const reviewed = context.run.judge ? sentenceOn("spec", review) : NO_JUDGE;
  return { ...review, findings, status, summary: `${counted}${failed}${reviewed}` };
}

async function craftStage(context: StageContext, spec: StageResult): Promise<StageResult> {
  const { run, plan } = context;
  if (spec.status === "escalate" || spec.status === "blocked") {
    const hasFailed = spec.status === "escalate";
    run.progress(announcement(plan.language, hasFailed ? "failed" : "blocked", "skip2"));
    return skip(context, "craft", hasFailed ? SKIP_REASON : "Stage 1 is blocked.");
  }
  run.progress(announcement(plan.language, spec.status !== "skipped" && "passed", run.judge ? "stage2" : "noJudge"));
  const review = await askReviewers(context, "craft", (briefing) =>
    plan.lenses.map((lens) => ({ lens: lens.name, question: craftQuestion(briefing, lens) })),
  );
  if (!run.judge && review.findings.length === 0) return { ...review, status: "skipped", summary: NO_JUDGE };
  const status = combine(
    craftStatus(withoutAccepted(context, review.findings)),
    review.outage ? "blocked" : "approved",
  );
  return { ...review, status, summary: sentenceOn("craft", review) };
}

async function askReviewers(
  context: StageContext,
  stage: StageName,
  questionsFor: (briefing: Briefing) => { lens: string; question: ReviewQuestion }[],
): Promise<Review> {
  const { run, plan } = context;
  const { judge } = run;
  const briefing = briefingOf(context, stage);
  const questions = questionsFor(briefing);
  const answers = !judge
    ? []
    : await mapLimited(questions, judge.concurrency, async ({ lens, question }) => {
        if (questions.length > 1) run.progress(`Reviewing for ${lens}`);
        return { ...(await judge.review(question)), lens };
      });
  const review = await readAnswers(plan.snapshot, stage, briefing, answers);
  if (review.outage) return review;

  // Only a fix or a person's decision closes a finding. Asking again about the same source, or using no judge, does not.
  const source = await plan.snapshot.sourceDigest();
  const last = run
    .earlier()
    .findLast(({ inputs, details }) => inputs.source === source && details.assessment[stage].reviewed);
  const kept = (last?.findings ?? []).filter(({ kind, route }) => kind === stage && (route !== "accept" || !judge));
  const isNew = (finding: Finding): boolean =>
    !kept.some((old) => isSameFinding(old, finding) && Number(finding.confidence) <= Number(old.confidence));
  return { ...review, findings: [...kept, ...review.findings.filter(isNew)] };
}

/** The findings that count towards a stage's status: all but the reviewers' own that a person has accepted. */
function withoutAccepted({ run }: StageContext, findings: readonly Finding[]): Finding[] {
  const same = run.same();
  const accepted = same?.details.assessment.decided?.decision === "approve" ? same.findings.filter(isFromReviewer) : [];
  return findings.filter((finding) => !accepted.some((old) => isSameFinding(old, finding)));
}

async function skip(context: StageContext, stage: StageName, summary: string): Promise<StageResult> {
  const review = await readAnswers(context.plan.snapshot, stage, briefingOf(context, stage), []);
  return { ...review, status: "skipped", summary };
}

function briefingOf({ plan: { work, guidance, language }, open }: StageContext, stage: StageName): Briefing {
  return { work, language, guidance: guidance[stage], earlier: open.filter(({ kind }) => kind === stage) };
}

function sentenceOn(stage: StageName, { reviewed, findings }: Review): string {
  const own = findings.filter(({ kind }) => kind === stage);
  const critical = own.filter(({ severity }) => severity === "Critical").length;
  const found = `${plural(own.length, "issue")}, ${critical || "none"} critical`;
  if (reviewed) return `The ${stage} review found ${own.length > 0 ? found : "no issues"}.`;
  return `The ${stage} review was not completed${own.length > 0 ? `; still open: ${found}` : ""}.`;
}

function stageOf({ status, summary, reviewed, rules, evidence }: StageResult): Stage {
  return { status, summary, reviewed, rules, evidence };
}
