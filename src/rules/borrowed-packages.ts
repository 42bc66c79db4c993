import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";
import { criteriaHold } from "./criteria-hold.ts";
import { regressions } from "./regressions.ts";

/** Where the base borrows the working tree's packages, its failure may come from an upgrade that the work made. */
export function borrowedPackages(facts: Facts): RuleFinding[] {
  if (!facts.borrowedPackages) return [];
  const { manifest, source } = facts.borrowedPackages;
  const excuse = [...criteriaHold(facts), ...regressions(facts)]
    .flatMap((finding) => ("warning" in finding ? finding.warning : []))
    .find(({ what }) => what === "already_failing");
  if (!excuse) return [];
  const why = `The packages changed and a test fails. The earlier code could be run only with the new packages, so they may be the cause. ${excuse.why}`;
  return [{ review: { what: "packages_changed", at: manifest, after: `source ${source}`, why } }];
}
