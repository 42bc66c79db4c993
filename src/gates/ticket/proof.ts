import { type CheckResult, combineChecks } from "../../checks/check.ts";
import { byExitCode } from "../../checks/command.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { Proof, TicketDetails } from "../../generated/ticket.ts";
import type { Run } from "../gate.ts";

type Proofs = TicketDetails["proof"];

/** Runs the project's tests and its linter at the pin. */
export async function proveWork({ site, project, say }: Pick<Run, "site" | "project" | "say">): Promise<Proofs> {
  const tests = combineChecks((await site.suites()).map(({ result }) => result));
  const { lint } = project.settings;
  if (lint === undefined) return { test_output: proofOf(tests), lint_output: proofOf(undefined) };
  say(`Running lint: ${lint}`);
  await site.reset();
  return { test_output: proofOf(tests), lint_output: proofOf(byExitCode(await site.exec(lint))) };
}

function proofOf(result: CheckResult | undefined): Proof {
  if (!result) return { result: "not_configured" };
  const log = result.evidence.find(({ kind }) => kind === "output")?.ref;
  return { result: result.status, summary: result.summary, log };
}

/** A proof that failed, or gave no result, is a finding. Its name stands in `criterion`, to know it again next time. */
export function proofFindings(proofs: Proofs): Finding[] {
  return Object.entries(proofs)
    .filter(([, { result }]) => result === "failed" || result === "unobserved")
    .map(([name, { result, summary }]) => ({
      ...{ kind: "proof", criterion: name, severity: "Important" },
      summary: `Proof of work ${result === "failed" ? "failed" : "is missing"}: ${summary}`,
      route: result === "failed" ? "auto-fix" : "ask-operator",
    }));
}

/** In the vault's words. */
export function proofWord({ result }: Proof): "pass" | "fail" | "n/a" {
  return result === "passed" ? "pass" : result === "failed" ? "fail" : "n/a";
}
