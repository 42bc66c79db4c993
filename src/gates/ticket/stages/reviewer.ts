import { groupBy, isRecord, mapInTurn, unique } from "../../../base/collections.ts";
import type { Finding } from "../../../generated/receipt.ts";
import type { RuleNote, Translation } from "../../../generated/ticket.ts";
import type { Snapshot } from "../../../repo/git/snapshot.ts";
import type { Answer, ReviewFinding, ReviewReply } from "../../../verify/judges/judge.ts";
import { keywordOf, textOf, textsOf } from "../../replies.ts";
import type { Rule } from "../guidance.ts";
import { located, translationsIn } from "../replies.ts";
import type { OpenFinding } from "./follow-up.ts";
import type { Briefing } from "./prompts.ts";
import { isReported, type StageName, severityOf, triage } from "./status.ts";

/** What the reviewers of one stage said. */
export interface Review {
  /** Whether all of them answered. */
  reviewed: boolean;
  /** Why one could not be asked. */
  outage?: string;
  findings: Finding[];
  repeated: OpenFinding[];
  strengths: string[];
  rules: RuleNote[];
  translations: Translation[];
  evidence: string[];
}

export type Answered = Answer<ReviewReply> & { lens: string };

/** Filters, triages and merges the answers. One that was malformed is a Critical finding, so it never approves. */
export async function readAnswers(
  snapshot: Snapshot,
  stage: StageName,
  { guidance, earlier }: Briefing,
  answers: readonly Answered[],
): Promise<Review> {
  const replies = answers.flatMap((each) => (each.status === "answered" ? [{ ...each.value, lens: each.lens }] : []));
  const reported = replies
    .flatMap(({ findings, lens }) => findings.map((finding) => ({ ...finding, lens })))
    .filter(({ confidence }) => isReported(stage, confidence));
  const alike = groupBy(reported, ({ location, summary }) => `${location} ${summary.toLowerCase()}`);
  const findings = await mapInTurn([...alike.values()], (group) => merged(snapshot, stage, group));
  const reasons = (status: "unavailable" | "malformed"): string[] =>
    unique(answers.flatMap((answer) => (answer.status === status ? [answer.reason] : [])));
  const errors = reasons("malformed").map((reason) => ({
    ...{ kind: `${stage}-error`, severity: "Critical", route: "ask-operator" },
    summary: `The ${stage} review gave no usable answer. ${reason}`,
  }));
  const ruleAnswers = replies.flatMap(({ extra }) => [extra.rules].flat().filter(isRecord));
  return {
    reviewed: answers.length > 0 && replies.length === answers.length,
    outage: reasons("unavailable")[0],
    findings: [...findings, ...errors],
    repeated: reported.flatMap(({ extra }) => earlier[Number(textOf(extra.repeats)) - 1] ?? []),
    strengths: unique(replies.flatMap(({ extra }) => textsOf(extra.strengths))),
    rules: guidance.rules.map((rule) => noteOn(rule, ruleAnswers)),
    translations: translationsIn(reported),
    evidence: answers.flatMap(({ evidence }) => evidence.map(({ ref }) => ref)),
  };
}

/** One finding from all that say the same: the surest, and the operator's if they disagree on its route. */
async function merged(
  snapshot: Snapshot,
  stage: StageName,
  group: (ReviewFinding & { lens: string })[],
): Promise<Finding> {
  const surest = group.reduce((a, b) => (b.confidence > a.confidence ? b : a));
  const [route, ...otherRoutes] = unique(group.map((finding) => triage(stage, finding)));
  return {
    ...(await located(snapshot, surest)),
    kind: stage,
    severity: severityOf(surest.confidence),
    route: otherRoutes.length === 0 ? route : "ask-operator",
    sources: unique(group.map(({ lens }) => lens)),
  };
}

/** A rule is respected only if a reviewer says so and none says otherwise. */
function noteOn(rule: Rule, answers: readonly Record<string, unknown>[]): RuleNote {
  const own = answers.filter((answer) => Number(/\d+/.exec(textOf(answer.rule))?.[0]) === rule.number);
  const saying = (word: RegExp): Record<string, unknown> | undefined =>
    own.find((answer) => word.test(keywordOf(answer.state ?? answer.status)));
  const [violation, respected] = [saying(/^violat|^not-respected/), saying(/^respected$/)];
  const state = violation ? "violation" : respected ? "respected" : "unchecked";
  return { ...rule, state, evidence: textOf((violation ?? respected)?.evidence) };
}
