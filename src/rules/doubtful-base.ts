import { listSome } from "../base/text.ts";
import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";
import { criteriaHold } from "./criteria-hold.ts";
import { regressions } from "./regressions.ts";

/** A failure on the base is no excuse where the work may have caused that one too. */
export function doubtfulBase(facts: Facts): RuleFinding[] {
  const { borrowedPackages, leftOutside = [] } = facts;
  if (!borrowedPackages && leftOutside.length === 0) return [];
  const excuse = [...criteriaHold(facts), ...regressions(facts)]
    .flatMap((finding) => ("warning" in finding ? finding.warning : []))
    .find(({ what }) => what === "already_failing");
  if (!excuse) return [];

  const findings: RuleFinding[] = [];
  if (borrowedPackages) {
    const { manifest, source } = borrowedPackages;
    const why = `The packages changed and a test fails. The earlier code could be run only with the new packages, so they may be the cause. ${excuse.why}`;
    findings.push({ review: { what: "packages_changed", at: manifest, after: `source ${source}`, why } });
  }
  for (const { test, names } of leftOutside) {
    const why = `The tests wrote ${listSome(names, 3)} outside the repository, and a failing test uses that. The earlier code ran after them, so its failure may have the same cause.`;
    findings.push({ review: { what: "left_outside", at: test, after: names.join(", "), why } });
  }
  return findings;
}
