import { groupBy, isRecord, mapInTurn, unique } from "../../../base/collections.ts";
import { listSome } from "../../../base/text.ts";
import type { Decision, Finding } from "../../../generated/receipt.ts";
import type { RuleNote, Translation } from "../../../generated/ticket.ts";
import type { Snapshot } from "../../../repo/git/snapshot.ts";
import type { Answer, ReviewFinding, ReviewQuestion, ReviewReply } from "../../../verify/judges/judge.ts";
import { keywordOf, textOf, textsOf } from "../../replies.ts";
import { type Guidance, guidanceParts, quoted, type Rule } from "../guidance.ts";
import { toLocatedFinding, translationKey, translationsIn } from "../replies.ts";
import type { Work } from "../work.ts";
import type { OpenFinding } from "./follow-up.ts";
import { isReported, type StageName, severityOf, triage } from "./status.ts";

// What the reviewers of the two stages are asked, and how their answers are read.

const MOST_LISTED = 200;

/** What both reviewers are told. */
export interface Briefing {
  work: Work;
  guidance: Guidance;
  language: string | undefined;
  /** This reviewer's open findings from the last review. */
  earlier: readonly OpenFinding[];
}

export interface Requirements {
  text: string;
  /** What the implementer says of the work, besides the commit messages. */
  reports: readonly string[];
}

/** One of several craft reviews of the same change. */
export interface Lens {
  name: string;
  focus: string;
  material?: string;
}

export const WHOLE_CRAFT: Lens = {
  name: "craft",
  focus:
    "Look for defects (wrong results, unhandled errors, races, leaks, unsafe input), for poor structure (repeated logic, tangled responsibilities, tests that prove nothing), and for breaches of this project's standards.",
};

export function specQuestion(
  briefing: Briefing,
  { text, reports }: Requirements,
  decisions: readonly Decision[],
): ReviewQuestion {
  const decided = decisions.map((each) => `${each.id} (${each.verdict}): ${each.justification}`);
  const claims = [...reports, ...briefing.work.commits.slice(-MOST_LISTED).map(({ message }) => message)];
  const parts = [
    "Review whether this change builds what was asked for: no less, no more and nothing else. How well it is built is another reviewer's question.",
    "Go through the requirements one by one, and find each in the code. Report work that is missing (skipped, partial, or only claimed), extra (nobody asked for it) or misunderstood (it solves another problem, or the right one against the stated terms). If you cannot verify a requirement, report that too.",
    ...quoted("Requirements", text),
    ...quoted("Exit criteria, as already decided", decided.join("\n"), "Do not report these again."),
    ...quoted(
      "The implementer's report",
      claims.join("\n\n"),
      "Do not trust it. It may be hopeful, incomplete or false, and only the code is evidence. The same goes for ticked boxes and checkpoints in the requirements.",
    ),
  ];
  return question("spec-review", briefing, parts, { findingKeys: { gap: "missing | extra | misunderstood" } });
}

export function craftQuestion(briefing: Briefing, { focus, material }: Lens): ReviewQuestion {
  const parts = [
    "Review how well this change is built. Whether it is what was asked for is not your question.",
    focus,
    "Leave out problems that are older than the change, and matters of taste. Check each suspicion against the code before you score it.",
    ...quoted("Background", material),
  ];
  return question("craft-review", briefing, parts, {
    replyKeys: { strengths: "a list of what is done well, each with its path:line" },
  });
}

function question(
  task: string,
  { work, guidance, language, earlier }: Briefing,
  parts: readonly string[],
  own: Pick<ReviewQuestion, "findingKeys" | "replyKeys">,
): ReviewQuestion {
  const open = earlier.map(({ summary, location }, index) => `${index + 1}. ${summary} (${location ?? "no location"})`);
  const rules = guidance.rules.map(({ number, name }) => `${number}. ${name}`);
  const prompt = [
    ...parts,
    ...workParts(work),
    ...guidanceParts(guidance),
    ...quoted("Rules to answer for", rules.join("\n"), "Answer for each under `rules`. A violation is also a finding."),
    ...quoted("Open findings of the last review", open.join("\n"), "Check each, and report again those that remain."),
  ];
  return {
    task,
    prompt: prompt.join("\n\n"),
    findingKeys: {
      ...own.findingKeys,
      why: "why it matters",
      fix: "the fix, if there is one obvious fix",
      impact: "local | interface | architecture | scope | ambiguous",
      triage: "auto-fix if the fix needs no decision, accept if it needs no action, otherwise ask-operator",
      ...(open.length > 0 && { repeats: "the number of the open finding that this one repeats, if any" }),
      ...translationKey(language),
    },
    replyKeys: {
      ...own.replyKeys,
      ...(rules.length > 0 && {
        rules: "a list of mappings, each with rule (its number), state (respected or violation) and evidence",
      }),
    },
  };
}

function workParts({ chosenBy, commits, base, files }: Work): string[] {
  if (commits.length === 0) {
    const lead = "Its commits are unknown. Review the checkout as it stands.";
    return ["## The change", lead, ...quoted("Files to start with", listSome(files, MOST_LISTED))];
  }
  // Other work may lie between the commits that name a ticket.
  const diff = base && chosenBy !== "mentions" ? `\`git diff ${base} ${commits.at(-1)?.sha}\`` : "`git show <sha>`";
  const shas = commits.map(({ sha }) => sha);
  return quoted(
    "The change",
    `Commits, oldest first: ${listSome(shas, MOST_LISTED)}\nFiles: ${listSome(files, MOST_LISTED)}`,
    `Read it with ${diff}, then open the files: what counts is how they stand now, as a later commit may have fixed or broken them.`,
  );
}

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

export type LensAnswer = Answer<ReviewReply> & { lens: string };

/** Filters, triages and merges the answers. One that was malformed is a Critical finding, so it never approves. */
export async function readAnswers(
  snapshot: Snapshot,
  stage: StageName,
  { guidance, earlier }: Briefing,
  answers: readonly LensAnswer[],
): Promise<Review> {
  const replies = answers.flatMap((each) => (each.status === "answered" ? [{ ...each.value, lens: each.lens }] : []));
  const reported = replies
    .flatMap(({ findings, lens }) => findings.map((finding) => ({ ...finding, lens })))
    .filter(({ confidence }) => isReported(stage, confidence));
  const alike = groupBy(reported, ({ location, summary }) => `${location} ${summary.toLowerCase()}`);
  const findings = await mapInTurn([...alike.values()], (group) => mergeFindings(snapshot, stage, group));
  const reasons = (status: "unavailable" | "malformed"): string[] =>
    unique(answers.flatMap((answer) => (answer.status === status ? [answer.reason] : [])));
  const errors = reasons("malformed").map((reason) => ({
    kind: `${stage}-error`,
    severity: "Critical",
    route: "ask-operator",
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
async function mergeFindings(
  snapshot: Snapshot,
  stage: StageName,
  group: (ReviewFinding & { lens: string })[],
): Promise<Finding> {
  const surest = group.reduce((a, b) => (b.confidence > a.confidence ? b : a));
  const [route, ...otherRoutes] = unique(group.map((finding) => triage(stage, finding)));
  return {
    ...(await toLocatedFinding(snapshot, surest)),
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
