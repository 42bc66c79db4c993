import { oneLine, plural } from "../../base/text.ts";
import type { ChangeDetails, NonGoal } from "../../generated/change.ts";
import type { Evidence, Finding } from "../../generated/receipt.ts";
import type { Run } from "../../verify/gate.ts";
import type { Answer, ReviewFinding, ReviewReply } from "../../verify/judges/judge.ts";
import { forbidsChanges, pathsNamedIn } from "../files.ts";
import { textOf, textsOf } from "../replies.ts";
import { claimMatcher } from "./files-block.ts";
import { UNAVAILABLE } from "./ladder.ts";
import type { Plan } from "./plan.ts";
import { type Diff, lazyQuestion, nonGoalsQuestion } from "./prompts.ts";
import { RISKS } from "./report.ts";
import type { Spec, Statement } from "./spec.ts";

/** What a judge's reading of the diff gave. */
export interface Reading {
  findings: Finding[];
  unseen: string[];
  transcripts: Evidence[];
}

type NonGoalsWalk = Reading & { nonGoals: NonGoal[] };

/** The walk inverted: whatever the spec ruled out and the diff built is a blocker. */
export async function walkNonGoals(run: Run<ChangeDetails>, spec: Spec, plan: Plan, diff: Diff): Promise<NonGoalsWalk> {
  const read = await readNonGoals(run, spec, diff);
  const changed = diff.files.filter((file) => file !== spec.path && file !== plan.path);
  // Whether a change builds "caching in `a.js`" takes a reader. Without one, that the file changed is all we know.
  const touched = findRuledOutFiles(spec.nonGoals, changed).filter(({ nonGoal, isCertain }) => {
    const status = read.nonGoals.find(({ number }) => number === nonGoal)?.status;
    return status === "unseen" || (isCertain && status !== "built");
  });
  const findings = touched.map(({ nonGoal, file, isCertain }) => ({
    summary: `The diff changes ${file}, which non-goal ${nonGoal} names`,
    detail: isCertain ? undefined : "if that change does not build the non-goal, a judge can clear it",
    location: file,
    severity: "blocker",
    kind: "non-goal-file",
    route: "plan",
  }));
  const nonGoals = read.nonGoals.map((each): NonGoal => {
    const isBuilt = touched.some(({ nonGoal, isCertain }) => isCertain && nonGoal === each.number);
    return isBuilt ? { ...each, status: "built" } : each;
  });
  return { ...read, nonGoals, findings: [...read.findings, ...findings] };
}

async function readNonGoals(run: Run<ChangeDetails>, spec: Spec, diff: Diff): Promise<NonGoalsWalk> {
  const marked = (statusOf: (number: number) => NonGoal["status"]): NonGoal[] =>
    spec.nonGoals.map(({ number, text }) => ({ number, text, status: statusOf(number) }));
  if (spec.nonGoals.length === 0) return { nonGoals: [], findings: [], unseen: [], transcripts: [] };
  const objected = await findEarlierObjection(run, spec);
  if (objected) return objected;
  if (!run.judge) {
    const unseen = [`${plural(spec.nonGoals.length, "non-goal")}: no judge read the diff for them.`];
    return { nonGoals: marked(() => "unseen"), findings: [], unseen, transcripts: [] };
  }
  run.progress("Reading the diff for non-goals");
  const answer = await run.judge.review(nonGoalsQuestion(spec, diff));
  if (answer.status !== "answered")
    return { ...unanswered("The non-goals walk", answer), nonGoals: marked(() => "unseen") };

  const numberOf = ({ extra }: ReviewFinding): number | undefined =>
    spec.nonGoals.find(({ number }) => number === Number(extra.non_goal))?.number;
  const built = answer.value.findings.map(numberOf);
  const findings = answer.value.findings.map((found) => ({
    ...toFinding(found),
    summary: `The diff builds ${numberOf(found) ? `non-goal ${numberOf(found)}` : "a non-goal"}: ${found.summary}`,
    severity: "blocker",
    kind: "non-goal",
    route: "plan",
  }));
  // A finding that names no non-goal could be about any of them.
  const others = built.includes(undefined) ? "unseen" : "not built";
  const nonGoals = marked((number) => (built.includes(number) ? "built" : others));
  return { nonGoals, findings, unseen: [], transcripts: answer.evidence };
}

/** What the judge found built in this same source stands, so it is not asked again. */
async function findEarlierObjection(run: Run<ChangeDetails>, spec: Spec): Promise<NonGoalsWalk | undefined> {
  const source = await run.executor.snapshot.sourceDigest();
  const wordsOf = (nonGoals: readonly { text: string }[]): string =>
    nonGoals.map(({ text }) => oneLine(text)).join("\n");
  for (const { inputs, details, findings: all } of run.earlier().toReversed()) {
    const findings = all.filter(({ kind }) => kind === "non-goal");
    if (findings.length > 0 && inputs.source === source && wordsOf(details.non_goals) === wordsOf(spec.nonGoals))
      return { nonGoals: details.non_goals, findings, unseen: [], transcripts: [] };
  }
  return undefined;
}

/** The lazy ladder against the diff. Whatever severity the judge claims, nothing that it finds here gates. */
export async function readLazily(
  run: Run<ChangeDetails>,
  spec: Spec,
  diff: Diff,
): Promise<Reading & { risks: string[] }> {
  if (!run.judge) {
    const unseen = ["The lazy read: no judge read the diff."];
    return { risks: [], findings: [], unseen, transcripts: [] };
  }
  run.progress("Reading the diff against the lazy ladder");
  const answer = await run.judge.review(lazyQuestion(spec, diff));
  if (answer.status !== "answered") return { ...unanswered("The lazy read", answer), risks: [] };
  const findings = answer.value.findings.map((found) => {
    const rung = textOf(found.extra.rung);
    const summary = rung ? `${found.summary} (rung: ${rung})` : found.summary;
    return {
      ...toFinding(found),
      summary,
      severity: keepsBehaviour(found) ? "nit" : "warn",
      kind: "ladder",
      route: "exec",
    };
  });
  const risks = textsOf(answer.value.extra.risks).slice(0, RISKS);
  return { risks, findings, unseen: [], transcripts: answer.evidence };
}

/** `fix` is set only on a finding that the fixer may have, whatever its severity. */
function toFinding(found: ReviewFinding): Omit<Finding, "summary" | "severity"> {
  const advice = textOf(found.extra.fix);
  const isFixable = keepsBehaviour(found) && !isNo(found.extra.auto_fixable);
  return {
    location: found.location || undefined,
    confidence: found.confidence,
    ...(isFixable ? { fix: advice || found.summary } : { detail: advice || undefined }),
  };
}

/** Unless the reviewer says otherwise, a fix is taken to change behaviour. To call a finding a nit is to say that it cannot. */
function keepsBehaviour({ extra }: ReviewFinding): boolean {
  const changes = extra.changes_behaviour ?? extra.changes_behavior;
  return changes === undefined ? /^nit$/i.test(textOf(extra.severity)) : isNo(changes);
}

function isNo(value: unknown): boolean {
  return /^(?:no|false)$/i.test(textOf(value));
}

function unanswered(what: string, answer: Exclude<Answer<ReviewReply>, { status: "answered" }>): Reading {
  const summary = `${what} has no answer. ${answer.reason}`;
  const kind = answer.status === "unavailable" ? UNAVAILABLE : "review";
  return {
    findings: [{ summary, severity: "blocker", kind, route: "verify" }],
    unseen: [summary],
    transcripts: answer.evidence,
  };
}

interface RuledOutFile {
  nonGoal: number;
  file: string;
  /** The non-goal rules out any change to it, so no reading of the diff can clear it. */
  isCertain: boolean;
}

/** The changed files that a non-goal names in its first sentence. Later sentences give reasons, and name any file. */
export function findRuledOutFiles(nonGoals: readonly Statement[], changed: readonly string[]): RuledOutFile[] {
  return nonGoals.flatMap(({ number, text }) => {
    const [lead = ""] = text.replace(/~~[^~]*~~|\*\*(?![/*])/g, "").split(/\.(?:\s|$)|\n| — /, 1);
    return changed.flatMap((file) => {
      const namesFile = (words: string): boolean =>
        claimMatcher(pathsNamedIn(words))(file) || pathsNamedIn(words).some((name) => file.endsWith(`/${name}`));
      return namesFile(lead) ? { nonGoal: number, file, isCertain: forbidsChanges(lead, namesFile) } : [];
    });
  });
}
