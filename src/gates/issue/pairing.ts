import { mapInTurn, unique } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import type { IssueDetails, Pairing } from "../../generated/issue.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import { type Criterion, toDecision } from "../../verify/deciding/criterion.ts";
import { attested } from "../../verify/deciding/earlier.ts";
import type { Run } from "../../verify/gate.ts";
import { SENSITIVE_FILE } from "./change.ts";
import { isBlocking, markOf, rungOf, SEVERITIES, type Severity } from "./ladder.ts";
import type { PreparedIssue } from "./prepare.ts";
import { type Found, type Review, review } from "./review.ts";

export interface Opinion {
  criteria: Decision[];
  review?: Review;
  paired?: Pairing;
}

interface Verifier {
  name: string;
  criteria: Decision[];
  review: Review;
}

const FOCUS = {
  "verifier-criteria": "Concentrate on the behaviour around each acceptance criterion.",
  "verifier-integration":
    "Concentrate on how the pieces fit: naming and references across files and issues, and drift from the design documents.",
};
/** Worst first. */
const VERDICTS: Decision["verdict"][] = ["fail", "error", "unmapped", "pass"];

export function suitsPairing({ issues, change: { files } }: PreparedIssue): boolean {
  return issues.length >= 3 || files.length >= 5 || files.some((file) => SENSITIVE_FILE.test(file));
}

/** Two verifiers that share no answer, merged. `shared` is what the commands showed, which counts for both. */
export async function verifyPaired(
  run: Run<IssueDetails>,
  prepared: PreparedIssue,
  shared: readonly Finding[],
): Promise<Opinion> {
  // They take turns, since each resets the one checkout.
  const verifiers = await mapInTurn(Object.entries(FOCUS), async ([name, focus]) =>
    attempt(run, prepared, { name, focus }, await attempt(run, prepared, { name, focus })),
  );
  return merge(verifiers, shared);
}

/** Asks what `first` left open through an outage. A malformed reply has had its second try already. */
async function attempt(
  run: Run<IssueDetails>,
  { snapshot, criteria, background }: PreparedIssue,
  { name, focus }: { name: string; focus: string },
  first?: Verifier,
): Promise<Verifier> {
  // A judge gives up for good after one outage, so each attempt has its own.
  const own = await run.at(snapshot);
  if (!own.judge)
    throw new Refusal("NO_JUDGE", "--paired needs a judge. Set one in verdict.yaml, and omit --no-judge.");
  const kept = first?.criteria.filter(({ by, cause }) => by === "check" || cause !== "unavailable") ?? [];
  const open = criteria.filter(({ id }) => !kept.some((decision) => decision.id === id));
  const decided = [...kept, ...(await decideCriteria(own, open, name))];
  const isReviewed = first !== undefined && first.review.failure?.status !== "unavailable";
  return {
    name,
    criteria: criteria.flatMap(({ id }) => decided.filter((decision) => decision.id === id)),
    review: isReviewed ? first.review : await review(own.judge, background, `You are ${name}. ${focus}`, name),
  };
}

function merge(verifiers: readonly Verifier[], shared: readonly Finding[]): Opinion {
  const isDegraded = verifiers.filter(hasFailed).length === 1;
  const contradictions: string[] = [];
  const criteria = (verifiers[0]?.criteria ?? []).flatMap((_, index) => {
    const given = verifiers.flatMap(({ name, criteria: own }) => (own[index] ? [{ name, decision: own[index] }] : []));
    const decided = given.filter(({ decision }) => !isLapse(decision));
    if (unique(decided.map(({ decision }) => markOf(decision))).length > 1) {
      const views = decided.map(({ name, decision }) => `${name} says ${markOf(decision)}`);
      contradictions.push(`${decided[0]?.decision.id}: ${views.join(", ")}`);
    }
    // What a failed verifier did decide still counts: its FAIL is never lost.
    const counted = (isDegraded ? decided : given).map(({ decision }) => decision);
    const [worst] = counted.toSorted((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
    const stored = given.flatMap(({ decision }) => decision.evidence).filter(({ kind }) => /prompt|reply/.test(kind));
    return worst ? [{ ...worst, evidence: unique([...worst.evidence, ...stored]) }] : [];
  });
  const reviews = verifiers.map((verifier) => verifier.review);
  const merged: Review = {
    findings: mergeFindings(verifiers, contradictions),
    edgeCases: [
      ...new Map(reviews.flatMap(({ edgeCases }) => edgeCases).map((each) => [JSON.stringify(each), each])).values(),
    ],
    evidence: unique(reviews.flatMap(({ evidence }) => evidence)),
    failure: isDegraded ? undefined : reviews.find(({ failure }) => failure)?.failure,
  };
  const verdicts = verifiers.map((verifier) => ({
    name: verifier.name,
    verdict: hasFailed(verifier) ? null : rungOf(verifier.criteria, [...shared, ...verifier.review.findings]),
  }));
  return { criteria, review: merged, paired: { verifiers: verdicts, contradictions } };
}

/** One finding for each file and symbol that both name, at the higher severity and with the words of both. */
function mergeFindings(verifiers: readonly Verifier[], contradictions: string[]): Found[] {
  const merged: Found[] = [];
  for (const { name, review: own } of verifiers) {
    for (const finding of own.findings) {
      const index = merged.findIndex((other) => !other.sources?.includes(name) && placeOf(other) === placeOf(finding));
      const twin = merged[index];
      if (!twin) {
        merged.push({ ...finding, sources: [name] });
        continue;
      }
      const [worse, milder] = rankOf(finding) < rankOf(twin) ? [finding, twin] : [twin, finding];
      const summary = unique([worse.summary, milder.summary]).join("; also: ");
      merged[index] = { ...worse, summary, sources: [...(twin.sources ?? []), name] };
      if (!isBlocking(worse) && twin.fix && finding.fix && twin.fix !== finding.fix)
        contradictions.push(`${placeOf(finding)}: ${twin.sources} advises "${twin.fix}", ${name} "${finding.fix}"`);
    }
  }
  return merged;
}

function placeOf({ location, symbol, summary }: Found): string {
  if (location && symbol) return `${location.replace(/^\.\/|:\d.*$/g, "")} ${symbol.replace(/\(\)$/, "")}`;
  return location && /:\d/.test(location) ? location : `${location ?? ""} ${summary}`.trim();
}

function rankOf({ severity }: Found): number {
  return SEVERITIES.indexOf(severity as Severity);
}

/** The judge gave no usable answer. A suite that is down is no lapse of the verifier's. */
function isLapse({ cause, by }: Decision): boolean {
  return by !== "check" && (cause === "unavailable" || cause === "malformed");
}

function hasFailed({ criteria, review: own }: Verifier): boolean {
  return own.failure !== undefined || criteria.some(isLapse);
}

const OUT_OF_SCOPE = /^\W*out[ -]of[ -]scope\b\W*/i;
const RUNTIME_ONLY = "only a running or rendered product can show this";

/** One verifier's decisions, in the criteria's order. */
export async function decideCriteria(
  run: Run<IssueDetails>,
  criteria: readonly Criterion[],
  sample?: string,
): Promise<Decision[]> {
  // No test is missing from an issue that is all about the running product, so that is no cause to refuse it.
  const isAllRuntime = criteria.every(({ presumedNeed }) => presumedNeed === "product");
  const decisions = await run.decide(criteria, { sample, whenUnbound: isAllRuntime ? "error" : "refuse" });
  return decisions.map((decision, index) => refine(run, criteria[index] ?? decision, decision));
}

function refine(run: Run<IssueDetails>, criterion: Criterion, decision: Decision): Decision {
  const { by, cause, needs, justification, evidence } = decision;
  if (by === "check" || by === "person") return decision;
  // A branch borrows its issue's criteria, and a person attests those on the issue.
  const ruling = attested(run.project.ledger.history("issue", ownerOf(criterion.id)), criterion);
  if (ruling && cause !== "unobserved") return toDecision(criterion, ruling);
  const outOfScope = (reason: string): Decision =>
    toDecision(criterion, { verdict: "unmapped", by, justification: `OUT-OF-SCOPE: ${reason}`, evidence });
  if (cause === "unbound" && criterion.presumedNeed === "product") return outOfScope(RUNTIME_ONLY);
  if (by !== "judge" || decision.verdict === "fail") return decision;
  if (needs === "product") return outOfScope(justification);
  if (!OUT_OF_SCOPE.test(justification)) return decision;
  return outOfScope(justification.replace(OUT_OF_SCOPE, "") || RUNTIME_ONLY);
}
