import type { IssueDetails } from "../../generated/issue.ts";
import type { Decision } from "../../generated/receipt.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import { type Criterion, toDecision } from "../../verify/deciding/criterion.ts";
import { attested } from "../../verify/deciding/earlier.ts";
import type { Run } from "../../verify/gate.ts";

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
