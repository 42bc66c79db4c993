import type { Environment } from "../../base/environment.ts";
import type { Redactor } from "../../base/redact.ts";
import type { Evidence } from "../../generated/receipt.ts";
import type { Settings } from "../../generated/settings.ts";
import type { EvidenceBox } from "../../ledger/evidence.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";

/** What running a check needs. */
export interface CheckContext {
  workspace: Workspace;
  /** The user's working tree, where an `env_file` is read. */
  root: string;
  settings: Settings;
  /** Turns search paths that lead into the working tree, as an activated virtual environment's do, to the checkout. */
  repoint?: (env: Environment) => Environment;
  /** Every command runs inside it. Absent for the user's own command on the user's own source. */
  sandbox?: Sandbox;
  evidence: EvidenceBox;
  redactor: Redactor;
  signal: AbortSignal | undefined;
  /** Progress, for a person. */
  progress: (line: string) => void;
  /** Called when a test runner has started, and verdict has only to wait for it. */
  onRunnerStart?: () => void;
}

/** What a check showed. */
export interface CheckResult {
  /** `unobserved`: it could not start, timed out, matched no test or was skipped. `unavailable`: `ready` failed. */
  status: "passed" | "failed" | "unobserved" | "unavailable";
  /** One line: the assertion that failed, or what was seen. */
  summary: string;
  evidence: Evidence[];
  /** A command that repeats it. */
  rerun: string;
  /** Ignored paths that it did not find, which the working tree has and the checkout lacks. */
  missing?: string[];
}

/** What all of the suites of a project showed. */
export interface ProjectSuites {
  runs: { name: string; command: string; result: CheckResult }[];
  /** Sentences for the receipt's `unseen`: that no suite ran, or why one that was found gave no result. */
  unseen: string[];
  /** Neither the settings nor the project's files name a suite. */
  isNoneFound?: true;
}

const SEVERITY: readonly CheckResult["status"][] = ["failed", "unobserved", "unavailable", "passed"];

/** Several checks as one: the worst status, with the reasons for it and all of the evidence. */
export function combineChecks(results: readonly CheckResult[]): CheckResult | undefined {
  const status = SEVERITY.find((candidate) => results.some((result) => result.status === candidate));
  const worst = results.filter((result) => result.status === status);
  if (!worst[0]) return undefined;
  const evidence = new Map(results.flatMap((result) => result.evidence).map((item) => [item.ref, item]));
  return { ...worst[0], summary: worst.map((result) => result.summary).join("; "), evidence: [...evidence.values()] };
}
