import { digestOf } from "../../base/digest.ts";
import { oneLine } from "../../base/text.ts";
import type { Literal } from "../../execution/checks/literal.ts";
import type { Decision, EvidenceKind, Outcome } from "../../generated/receipt.ts";
import type { Commit } from "../../repo/git/history.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Bindable } from "../../specs/bindings/binding.ts";

/** One thing to decide. */
export interface Criterion extends Bindable {
  /** Words above it that it depends on, such as its requirement's statement. Editing them moves the goal too. */
  premise?: string;
  /** The commits that claim it, oldest first. */
  claims?: readonly Commit[];
  /** The commands in its text, for gates that run them. */
  literal?: Literal;
  /** Commands that it names and that nothing runs. A judge can then fail it, but not pass it. */
  notRun?: readonly string[];
  /** Why it cannot be decided as written. It is then an `error`, and nothing runs. */
  problem?: string;
  /** False when a judge's reading must not decide it. */
  judge?: boolean;
  /** The evidence that it is taken to call for if the judge does not say. That can only withhold a pass. */
  presumedNeed?: EvidenceKind;
  /** What else a judge should know about it. */
  context?: string;
}

/** How a gate applies the shared rules. */
export interface Rules {
  /** What makes a criterion mapped. One that is not is `unmapped`. Without this key every criterion is decided. */
  mapBy?: readonly ("commits" | "tests")[];
  /** Lets a judged pass stand with no citation that resolves. */
  uncitedPasses?: boolean;
  /** Lets the judge pass only what a file's own words show, and no behaviour that it traced through code. */
  textOnly?: boolean;
  /** Whether judged passes are carried forward. */
  carry?: boolean;
  /** Whatever else must be unchanged for a pass to be carried. */
  carryWhile?: unknown;
  /** When no check and no judge can decide any criterion: refuse (the default), or record the errors. */
  whenUnbound?: "refuse" | "error";
  /** What else a judge should know about every criterion. */
  context?: string;
  /** The criteria as the workflow's own records show them before each edit, oldest first, with the source of that time. */
  earlierVersions?(): Promise<{ snapshot: Snapshot; criteria: Bindable[] }[]>;
  /** Makes the judge's answers independent of another `decide` in the same run. */
  sample?: string;
}

/** What was found about a criterion. */
export type Ruling = Omit<Decision, "id" | "text" | "commits" | "location" | "evidence"> &
  Partial<Pick<Decision, "evidence">>;

export function toDecision({ id, text, claims = [], location }: Criterion, ruling: Ruling): Decision {
  const { verdict, by, justification, evidence = [], ...rest } = ruling;
  const commits = claims.map(({ sha }) => sha);
  return { id, text, commits, verdict, by, justification: oneLine(justification), evidence, ...rest, location };
}

/** Names a criterion's words, however they are wrapped. */
export function textDigest(text: string): string {
  return digestOf(oneLine(text));
}

/** `fail` on any fail or error, except that an unavailable service alone gives `blocked`. */
export function outcomeOf(decisions: readonly Decision[]): { outcome: Outcome; waiting_for?: "service" } {
  const unmet = decisions.filter(({ verdict }) => verdict === "fail" || verdict === "error");
  if (unmet.length === 0) return { outcome: "pass" };
  return unmet.every(({ cause }) => cause === "unavailable")
    ? { outcome: "blocked", waiting_for: "service" }
    : { outcome: "fail" };
}

export function countVerdicts(decisions: readonly Decision[]): Record<Decision["verdict"], number> {
  const counts = { pass: 0, fail: 0, error: 0, unmapped: 0, deferred: 0 };
  for (const { verdict } of decisions) counts[verdict]++;
  return counts;
}

/** Whether nothing decides a criterion yet. A suite that could not run does not change that for one with no test. */
export function isOpen({ verdict, cause, by, unbound }: Decision): boolean {
  if (verdict === "error") return cause === "unbound" || unbound === true;
  return verdict === "unmapped" || (verdict === "deferred" && by !== "person");
}
