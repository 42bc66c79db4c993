import type { Proof, Receipt } from "../../generated/receipt.ts";
import type { ReviewItem } from "../../ledger/signing/approvals.ts";

/** What `verdict done` says of a branch or a working tree. */
export interface Done {
  /** True when `next` and `review` are both empty. */
  done: boolean;
  /** The ref that the work is measured from, and its merge base with HEAD. */
  since: string;
  base: string;
  /** How many source files differ from the base. */
  changed: number;
  totals: { proven: number; unproven: number; failing: number; open: number };
  /** The criteria that the work claims. */
  claims: Claimed[];
  /** What must be mended. Any of these gives exit 1. */
  next: Step[];
  /** What needs a person. With nothing to mend, any of these gives exit 3. */
  review: Review[];
  /** What needed a person, and has the signed approval of a key that the base lists. */
  approved: (Review & { by: string })[];
  /** These fail nothing. */
  doubts: Doubt[];
  receipts: Receipt[];
}

export interface Claimed {
  criterion: string;
  text: string;
  /** Where it is claimed: "argument", a commit, the place of a ticked task, or a new binding. */
  by: string;
  holds: boolean;
  proof?: Proof;
}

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

export interface Review extends ReviewItem {
  what:
    | "criterion_removed"
    | "criterion_reworded"
    | "binding_dropped"
    | "test_changed"
    | "test_skipped"
    | "settings_changed"
    | "script_changed"
    | "runner_config_changed"
    | "hook_changed"
    | "packages_changed"
    | "approved_on_branch"
    | "test_notices_nothing"
    | "written_for_test"
    | "service_unavailable";
  /** One sentence for a person. */
  why: string;
  /** What `verdict attest <id> --approve --key <key>` takes. */
  id?: string;
}

export interface Doubt {
  what:
    | "unproven"
    | "hollow"
    | "already_failing"
    | "not_run"
    | "edit_unnoticed"
    | "reads_test_environment"
    | "ignores_arguments"
    | "only_tests_reach"
    | "test_removed"
    | "unseen";
  at?: string;
  criterion?: string;
  why: string;
}

/** What one part of `done` adds to the answer. */
export type Notes = Partial<Pick<Done, "next" | "review" | "doubts">>;

export function joinNotes(notes: readonly Notes[]): Required<Notes> {
  return {
    next: notes.flatMap(({ next = [] }) => next),
    review: notes.flatMap(({ review = [] }) => review),
    doubts: notes.flatMap(({ doubts = [] }) => doubts),
  };
}
