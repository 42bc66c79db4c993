import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/** A judge can only object, and only about a line that it cites. A claim that it could not read waits for it. */
export function judgeObjects({ claimReviews }: Facts): RuleFinding[] {
  const outage = claimReviews.find(({ failure }) => failure !== undefined)?.failure;
  const objections = claimReviews.flatMap(({ criterion, inputs, objections }) =>
    objections.map(
      ({ at, why }): RuleFinding =>
        at
          ? { review: { what: "judge_objects", criterion, at, after: inputs, why: `The judge objects: ${why}` } }
          : { warning: { what: "unseen", criterion, why: `The judge objects, but cites no line: ${why}` } },
    ),
  );
  return outage ? [...objections, { review: { what: "service_unavailable", at: "judge", why: outage } }] : objections;
}
