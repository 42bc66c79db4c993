import { mapInTurn } from "../../base/collections.ts";
import { oneLine } from "../../base/text.ts";
import { type CheckResult, combineChecks } from "../../execution/checks/check.ts";
import { byExitCode } from "../../execution/checks/command.ts";
import type { LiteralCommand } from "../../execution/checks/literal.ts";
import { runProjectSuites } from "../../execution/checks/project-suites.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { Proof, TicketDetails } from "../../generated/ticket.ts";
import type { Run } from "../../verify/gate.ts";
import { failedCheck } from "./stages/status.ts";
import type { Step } from "./vault/steps.ts";

/** "Proof of work" is mission-control's term for a ticket's test and lint output. It is unrelated to a test's proof. */
export interface ProofOfWork {
  proof: TicketDetails["proof"];
  /** A red suite, and each step that did not pass. They fail stage 1. */
  findings: Finding[];
  unseen: string[];
}

/** Runs the tests, lint, and the ticket's own `Run:` steps. */
export async function proveWork(run: Run, steps: readonly Step[]): Promise<ProofOfWork> {
  const suites = await runProjectSuites(run);
  const tests = combineChecks(suites.runs.map(({ result }) => result));
  const lint = await runLint(run);
  const failed = tests?.status === "failed" ? [toFinding("tests", "Proof of work failed", tests)] : [];

  // A step that only expects the suite to pass has just been run.
  const repeatsSuite = ({ command, expectations: [first, ...others] }: LiteralCommand): boolean =>
    first?.kind === "exit" &&
    String(first.codes) === "0" &&
    others.length === 0 &&
    suites.runs.some((suite) => suite.command === command);
  const checks = steps.flatMap(({ check }) => (check && !repeatsSuite(check) ? [check] : []));
  // With its services down, a step would fail for no fault of the work.
  const stepFindings = tests?.status === "unavailable" ? [] : await runSteps(run, checks);
  const notRun = steps
    .filter(({ check }) => !check)
    .map(({ command, expected }) => `The step \`${oneLine(command)}\` was not run: "${expected}" is for a reader.`);
  return {
    proof: { test_output: toProof(run, tests), lint_output: toProof(run, lint) },
    findings: [...failed, ...stepFindings],
    unseen: [...suites.unseen, ...notRun],
  };
}

async function runLint({ executor, project, progress }: Run): Promise<CheckResult | undefined> {
  const { lint } = project.settings;
  if (lint === undefined) return undefined;
  progress(`Running lint: ${lint}`);
  await executor.reset();
  return byExitCode(await executor.exec(lint));
}

/** In order and in one checkout, since a step may use what the one before it built. */
async function runSteps({ executor, progress }: Run, checks: readonly LiteralCommand[]): Promise<Finding[]> {
  if (checks.length === 0) return [];
  const { runLiteral } = await import("../../execution/checks/run-literal.ts");
  const results = await executor
    .pristine((context) =>
      mapInTurn(checks, (check) => {
        progress(`Running the ticket's step: ${check.command}`);
        return runLiteral(context, check);
      }),
    )
    .catch((error) => [executor.afterSetupFailure(error)]);
  return results
    .filter(({ status }) => status !== "passed")
    .map((result) => toFinding(`step ${result.rerun}`, "A step of the ticket did not pass", result));
}

function toFinding(name: string, what: string, { status, summary, evidence }: CheckResult): Finding {
  const route = status === "failed" ? "auto-fix" : "ask-operator";
  return { ...failedCheck(name, `${what}: ${summary}`), route, evidence };
}

/** A suite whose results were reused, or read from a report, has no output. Its summary and tests are the record then. */
function toProof({ evidence }: Run, result: CheckResult | undefined): Proof {
  if (!result) return { result: "not_configured" };
  const record = [result.summary, ...result.evidence.map(({ ref }) => ref)].join("\n");
  const { ref: log } =
    result.evidence.find(({ kind }) => kind === "output") ?? evidence.add("file", "proof of work", record);
  return { result: result.status, summary: result.summary, log };
}

/** The word that the vault's files use for a result. */
export function proofWord({ result }: Proof): "pass" | "fail" | "n/a" {
  return result === "passed" ? "pass" : result === "failed" ? "fail" : "n/a";
}
