import { withoutLine } from "../../base/text.ts";
import type { CheckResult } from "../../execution/checks/check.ts";
import type { Executor } from "../../execution/executor.ts";
import type { Evidence, EvidenceKind } from "../../generated/receipt.ts";
import type { CriterionReply, Judge } from "../judges/judge.ts";
import { resolveCitations } from "./citations.ts";
import type { Criterion, Rules, Ruling } from "./criterion.ts";
import { basisOf, type Past } from "./earlier.ts";

type Judging = Past & { executor: Executor; progress: (line: string) => void };

/** `reply` is absent when the judge gave no usable answer. */
interface Opinion {
  ruling: Ruling & { evidence: Evidence[] };
  reply?: CriterionReply;
}

const BEYOND_READING: Record<EvidenceKind, string | undefined> = {
  text: undefined,
  code: "Only a run can show this, and reading the code is no substitute",
  measurement: "Only a run can show this, and reading is no measurement",
  product: "Only the running product can show this",
  opinion: "This is an opinion, with no observable criterion",
};

/** The judge's ruling on one criterion, with its citations resolved. `observed` passed but left a condition open. */
export async function askJudge(
  judging: Judging,
  judge: Judge,
  criterion: Criterion,
  observed: CheckResult | undefined,
): Promise<Ruling> {
  const { rules } = judging;
  const seen = observed && `Already run: ${observed.summary}. Decide the rest of the criterion.`;
  const { ruling, reply } = await getOpinion(judging, judge, criterion, seen, observed?.evidence);
  if (!reply || reply.verdict === "fail") return ruling;

  const needs = reply.needs ?? (reply.verdict === "pass" ? criterion.presumedNeed : undefined);
  const reason = needs && whyReadingFallsShort(needs, rules);
  if (reason) {
    const unsaid = reply.needs ? "" : ' (presumed, as the reply has no "needs")';
    const justification = `${reason}${unsaid}. The judge said: ${reply.justification}`;
    return { ...ruling, verdict: "error", cause: "undecidable", needs, justification };
  }
  if (reply.verdict === "error") return ruling;
  const [command] = criterion.notRun ?? [];
  if (command) {
    const justification = `\`${command}\` was not run, and reading is no substitute. Write it so that it runs, bind a test, or attest this. The judge said: ${reply.justification}`;
    return { ...ruling, verdict: "error", cause: "undecidable", justification };
  }
  if (!rules.uncitedPasses && !ruling.evidence.some((item) => isSupport(item, criterion))) {
    const justification = `The judge passed this, and cited no file or commit that shows it: ${reply.justification}`;
    return { ...ruling, verdict: "error", cause: "malformed", justification };
  }
  return { ...ruling, basis: rules.carry ? await basisOf(judging, criterion, ruling.evidence) : undefined };
}

/** The judge on what checks have passed. They are the evidence, so only an objection or a lapse of its own counts. */
export async function askSecondOpinion(
  judging: Judging,
  judge: Judge,
  criterion: Criterion,
  passed: Ruling,
): Promise<Ruling> {
  const { ruling, reply } = await getOpinion(judging, judge, criterion);
  const leavesItToChecks =
    reply?.verdict === "error" && reply.needs && whyReadingFallsShort(reply.needs, judging.rules);
  return leavesItToChecks ? { ...passed, evidence: ruling.evidence } : ruling;
}

function whyReadingFallsShort(needs: EvidenceKind, { textOnly }: Rules): string | undefined {
  return needs === "code" && !textOnly ? undefined : BEYOND_READING[needs];
}

/** A citation that resolves, to something other than the file that states the criterion. */
function isSupport({ resolved, location }: Evidence, criterion: Criterion): boolean {
  return resolved === true && (location === undefined || withoutLine(location) !== withoutLine(criterion.location));
}

async function getOpinion(
  judging: Judging,
  judge: Judge,
  criterion: Criterion,
  seen?: string,
  outputs: readonly Evidence[] = [],
): Promise<Opinion> {
  const { id, text, claims = [] } = criterion;
  const { executor, rules } = judging;
  const context = [rules.context, criterion.context, seen].filter(Boolean).join("\n\n") || undefined;
  judging.progress(`Judging ${id}`);
  try {
    const question = { id, text, claims, context, sample: rules.sample, mustCite: !rules.uncitedPasses };
    const answer = await judge.criterion(question);
    const kept = [...outputs, ...answer.evidence];
    if (answer.status !== "answered") {
      const by = answer.status === "unavailable" ? "none" : "judge";
      return { ruling: { verdict: "error", by, cause: answer.status, justification: answer.reason, evidence: kept } };
    }
    const reply = answer.value;
    const { verdict, justification } = reply;
    const evidence = [...(await findCitations(judging, reply)), ...kept];
    const cause = verdict === "error" ? "undecidable" : undefined;
    return { reply, ruling: { verdict, by: "judge", justification, evidence, cause } };
  } catch (error) {
    const { summary, evidence, rerun } = executor.afterSetupFailure(error);
    return { ruling: { verdict: "error", by: "none", cause: "unobserved", justification: summary, evidence, rerun } };
  }
}

/** A pass that needs a citation and lists none may give a `path:line` in its sentence. */
async function findCitations({ snapshot, rules }: Judging, reply: CriterionReply): Promise<Evidence[]> {
  if (reply.evidence.length > 0 || reply.verdict !== "pass" || rules.uncitedPasses) {
    return resolveCitations(snapshot, reply.evidence);
  }
  const places = reply.justification.match(/[^\s`'"(]+:\d+/g) ?? [];
  return (await resolveCitations(snapshot, places)).filter(({ resolved }) => resolved);
}
