import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/**
 * A suite that fails without a result for each test could hide any failure, so a base that does the same excuses
 * nothing. A build or a linter that was red on the base is not the work's to fix.
 */
export function failedCommands(facts: Facts): RuleFinding[] {
  return facts.failedCommands.map(({ name, command, kind, result: { status, summary, missing }, failsOnBase }) => {
    if (status === "unavailable") return { review: { what: "service_unavailable", at: name, why: summary } };
    if (failsOnBase && kind === "check")
      return { warning: { what: "already_failing", why: `The base fails too. ${summary}` } };
    const isSetup = status !== "failed" || failsOnBase || missing !== undefined;
    const why =
      failsOnBase && status === "failed" ? `${summary}. The base fails too, so a new failure would not show.` : summary;
    return { fix: { do: isSetup ? "fix_setup" : "fix_code", text: name, why, run: command } };
  });
}
