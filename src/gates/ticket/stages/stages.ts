import { mapLimited } from "../../../base/collections.ts";
import { plural } from "../../../base/text.ts";
import type { Decision, Finding } from "../../../generated/receipt.ts";
import type { Assessment, Stage } from "../../../generated/ticket.ts";
import { outcomeOf } from "../../../verify/deciding/criterion.ts";
import type { Prepared, Run } from "../../../verify/gate.ts";
import type { ReviewQuestion } from "../../../verify/judges/judge.ts";
import { announcement } from "../announcements.ts";
import type { Guidance } from "../guidance.ts";
import type { Work } from "../work.ts";
import type { OpenFinding } from "./follow-up.ts";
import { isReviewers, isSameFinding } from "./follow-up.ts";
import { type Briefing, craftQuestion, type Lens, type Requirements, specQuestion } from "./prompts.ts";
import { type Review, readAnswers } from "./reviewer.ts";
import type { StageName } from "./status.ts";
import { combine, craftStatus, findingsOn, metSentence, SKIP_REASON, type Status, specStatus } from "./status.ts";

const NO_JUDGE = "The spec and craft reviews did not run, as there was no judge.";

/** What the two stages work from. */
export interface Plan extends Prepared {
  work: Work;
  /** Without them, stage 1 is left out. */
  requirements: Requirements | undefined;
  lenses: readonly Lens[];
  guidance: Record<StageName, Guidance>;
  language: string | undefined;
}

export interface Staged {
  status: Status;
  criteria: Decision[];
  findings: Finding[];
  unseen: string[];
  assessment: Assessment;
  /** The open findings that a reviewer says it has reported again. */
  repeated: OpenFinding[];
  rechecked(finding: OpenFinding): boolean;
}

type StageResult = Review & Pick<Stage, "status" | "summary">;

interface Staging {
  run: Pick<Run<{ assessment: Assessment }>, "judge" | "progress" | "decide" | "earlier" | "same">;
  plan: Plan;
  open: readonly OpenFinding[];
  /** What is wrong with the work before anyone reads it. */
  observed: readonly Finding[];
}

/** Spec compliance, and then, only after a pass, craft. */
export async function runStages(
  run: Staging["run"],
  plan: Plan,
  open: readonly OpenFinding[],
  observed: readonly Finding[] = [],
): Promise<Staged> {
  const staging = { run, plan, open, observed };
  run.progress(`Reviewing ${plan.work.description}.`);
  if (plan.requirements) run.progress(announcement(plan.language, "stage1"));
  const criteria = await run.decide(plan.criteria);
  const spec = plan.requirements
    ? await specStage(staging, plan.requirements, criteria)
    : await skip(staging, "spec", "There is no spec or plan to review against.");
  const craft = await craftStage(staging, spec);
  run.progress(announcement(plan.language, spec.reviewed && craft.reviewed && "complete", "triage"));
  const { chosenBy, description, commits } = plan.work;
  const ran = [spec, craft].filter(({ status }) => status !== "skipped");
  return {
    status: combine(spec.status, craft.status),
    criteria,
    findings: [...spec.findings, ...craft.findings],
    unseen: [...(run.judge ? [] : [NO_JUDGE]), ...[spec, craft].flatMap(({ outage }) => outage ?? [])],
    assessment: {
      summary: spec.status === "escalate" ? SKIP_REASON : ran.map(({ summary }) => summary).join(" "),
      work: { chosen_by: chosenBy, description, commits: commits.map(({ sha }) => sha) },
      ...{ spec: stageOf(spec), craft: stageOf(craft), strengths: craft.strengths },
      translations: [...spec.translations, ...craft.translations],
    },
    repeated: [...spec.repeated, ...craft.repeated],
    rechecked({ kind, criterion }) {
      if (kind === "criterion") return criteria.every(({ id, verdict }) => id !== criterion || verdict === "pass");
      return kind === "work" || (kind === "spec" ? spec : craft).reviewed;
    },
  };
}

async function specStage(staging: Staging, requirements: Requirements, criteria: Decision[]): Promise<StageResult> {
  const review = await consult(staging, "spec", (briefing) => [
    { lens: "spec", question: specQuestion(briefing, requirements, criteria) },
  ]);
  const findings = [...staging.observed, ...findingsOn(criteria), ...review.findings];
  const status = combine(
    specStatus(withoutAccepted(staging, findings)),
    review.outage || outcomeOf(criteria).outcome === "blocked" ? "blocked" : "approved",
    review.reviewed ? "approved" : "approved_with_notes",
  );
  const counted = criteria.length > 0 ? `${metSentence(criteria)} ` : "";
  const failed = staging.observed.length > 0 ? `${plural(staging.observed.length, "check")} of the work failed. ` : "";
  const reviewed = staging.run.judge ? sentenceOn("spec", review) : NO_JUDGE;
  return { ...review, findings, status, summary: `${counted}${failed}${reviewed}` };
}

async function craftStage(staging: Staging, spec: StageResult): Promise<StageResult> {
  const { run, plan } = staging;
  if (spec.status === "escalate" || spec.status === "blocked") {
    const hasFailed = spec.status === "escalate";
    run.progress(announcement(plan.language, hasFailed ? "failed" : "blocked", "skip2"));
    return skip(staging, "craft", hasFailed ? SKIP_REASON : "Stage 1 is blocked.");
  }
  run.progress(announcement(plan.language, spec.status !== "skipped" && "passed", run.judge ? "stage2" : "noJudge"));
  const review = await consult(staging, "craft", (briefing) =>
    plan.lenses.map((lens) => ({ lens: lens.name, question: craftQuestion(briefing, lens) })),
  );
  if (!run.judge && review.findings.length === 0) return { ...review, status: "skipped", summary: NO_JUDGE };
  const status = combine(
    craftStatus(withoutAccepted(staging, review.findings)),
    review.outage ? "blocked" : "approved",
  );
  return { ...review, status, summary: sentenceOn("craft", review) };
}

async function consult(
  staging: Staging,
  stage: StageName,
  questionsFor: (briefing: Briefing) => { lens: string; question: ReviewQuestion }[],
): Promise<Review> {
  const { run, plan } = staging;
  const { judge } = run;
  const briefing = briefingOf(staging, stage);
  const questions = questionsFor(briefing);
  const answers = !judge
    ? []
    : await mapLimited(questions, judge.concurrency, async ({ lens, question }) => {
        if (questions.length > 1) run.progress(`Reviewing for ${lens}`);
        return { ...(await judge.review(question)), lens };
      });
  const review = await readAnswers(plan.snapshot, stage, briefing, answers);
  if (review.outage) return review;

  // A finding ends with a fix or a person's decision. Neither asking again nor leaving the judge out is a fix.
  const source = await plan.snapshot.sourceDigest();
  const last = run
    .earlier()
    .findLast(({ inputs, details }) => inputs.source === source && details.assessment[stage].reviewed);
  const kept = (last?.findings ?? []).filter(({ kind, route }) => kind === stage && (route !== "accept" || !judge));
  const isNews = (finding: Finding): boolean =>
    !kept.some((old) => isSameFinding(old, finding) && Number(finding.confidence) <= Number(old.confidence));
  return { ...review, findings: [...kept, ...review.findings.filter(isNews)] };
}

/** The findings that count towards a stage's status: all but the reviewers' own that a person has accepted. */
function withoutAccepted({ run }: Staging, findings: readonly Finding[]): Finding[] {
  const same = run.same();
  const accepted = same?.details.assessment.decided?.decision === "approve" ? same.findings.filter(isReviewers) : [];
  return findings.filter((finding) => !accepted.some((old) => isSameFinding(old, finding)));
}

async function skip(staging: Staging, stage: StageName, summary: string): Promise<StageResult> {
  return {
    ...(await readAnswers(staging.plan.snapshot, stage, briefingOf(staging, stage), [])),
    status: "skipped",
    summary,
  };
}

function briefingOf({ plan: { work, guidance, language }, open }: Staging, stage: StageName): Briefing {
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
