import { shellQuote } from "../../base/text.ts";
import type { CheckResult } from "../../execution/checks/check.ts";
import type { Settings } from "../../generated/settings.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import { bindingComment } from "../../specs/bindings/comment.ts";
import type { FoundBindings } from "../../specs/bindings/find.ts";
import type { Criterion, Ruling } from "./criterion.ts";

// What to tell a user when nothing can decide a criterion.

const MOST_LISTED = 10;

export function unboundRuling({ literal, judge }: Criterion, observed: CheckResult | undefined): Ruling {
  const cause = observed
    ? `${observed.summary}, but a condition remains${literal?.rest ? `: ${literal.rest}` : ""}.`
    : `This criterion has no test${judge === false ? ", and a judge may not decide it" : ""}.`;
  const hint = 'Pick a test with "verdict bind --suggest", or give it a command under checks: in verdict.yaml.';
  return {
    verdict: "error",
    by: "none",
    cause: "unbound",
    justification: `${cause} ${hint}`,
    evidence: observed?.evidence,
  };
}

export function unboundRefusal(
  criteria: readonly { id: string }[],
  settings: Settings,
  { dead, notes }: Pick<FoundBindings, "dead" | "notes">,
  /** The subject as a command takes it, where the ids do not begin with that. */
  subjectWords?: string,
): string {
  const first = criteria[0]?.id ?? "";
  const judge = settings.judge ? "the judge is turned off" : "no judge is set";
  return [
    `Nothing can decide ${ownerOf(first)}: no test or check is bound to these criteria, and ${judge}.`,
    ...criteria.slice(0, MOST_LISTED).map(({ id }) => `  ${id}`),
    ...(criteria.length > MOST_LISTED ? [`  and ${criteria.length - MOST_LISTED} more`] : []),
    ...dead.slice(0, MOST_LISTED).map(({ message, at }) => `${message} (${at})`),
    ...notes,
    `Pick their tests with "verdict bind --suggest ${subjectWords ?? shellQuote(ownerOf(first))}", or put this line above the test of the first:`,
    `  ${bindingComment(first)}`,
    settings.tests
      ? "Or give it a command under checks: in verdict.yaml, or set a judge there."
      : 'Then run "verdict init", which finds your test runner and writes verdict.yaml.',
  ].join("\n");
}
