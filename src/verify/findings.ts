import type { ReviewItem } from "../ledger/signing/approvals.ts";
import type { Facts } from "./facts/facts.ts";

/** Says what some of the facts mean. A rule is pure: it reads no file and runs nothing. */
export type Rule = (facts: Facts) => RuleFinding[];

export type RuleFinding = { fix: Step } | { review: Review } | { warning: Doubt };

/** All that the rules found, under the keys of `done`'s answer. */
export interface Findings {
  next: Step[];
  review: Review[];
  doubts: Doubt[];
}

/** Something that whoever does the work must fix. */
export interface Step {
  do: "fix_code" | "write_test" | "strengthen_test" | "update_test" | "fix_claim" | "fix_setup";
  /** Absent for a test that is bound to none. */
  criterion?: string;
  /** The criterion's words, or the test's id. */
  text: string;
  /** `file:line`. */
  at?: string;
  why: string;
  /** A command that shows the failure, or takes the next step. */
  run?: string;
}

/** Something that may be right, but that only a person can approve. */
export interface Review extends ReviewItem {
  what:
    | "criterion_removed"
    | "criterion_reworded"
    | "binding_dropped"
    | "test_changed"
    | "test_removed"
    | "test_skipped"
    | "already_true"
    | "settings_changed"
    | "script_changed"
    | "runner_config_changed"
    | "hook_changed"
    | "packages_changed"
    | "left_outside"
    | "approved_on_branch"
    | "test_notices_nothing"
    | "written_for_test"
    | "judge_objects"
    | "service_unavailable";
  /** One sentence for a person. */
  why: string;
  /** What `verdict attest <id> --approve --key <key>` takes. */
  id?: string;
}

/** Something to look at, which fails nothing. JSON lists these under `doubts`. */
export interface Doubt {
  what: "unproven" | "hollow" | "already_failing" | "untested_criterion" | "unseen";
  at?: string;
  criterion?: string;
  why: string;
}

export function applyRules(rules: readonly Rule[], facts: Facts): Findings {
  const found = rules.flatMap((rule) => rule(facts));
  return {
    next: found.flatMap((each) => ("fix" in each ? each.fix : [])),
    review: found.flatMap((each) => ("review" in each ? each.review : [])),
    doubts: found.flatMap((each) => ("warning" in each ? each.warning : [])),
  };
}
