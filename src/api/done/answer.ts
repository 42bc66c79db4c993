import type { Proof, Receipt } from "../../generated/receipt.ts";
import type { Doubt, Review, Step } from "../../verify/findings.ts";

export type { Doubt, Review, Step };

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
  /** How many tests were left without a grade when `proof.budget` ran out. The next run goes on with them. */
  ungraded?: number;
  /** The criteria that the work claims. */
  claims: Claimed[];
  /** What must be fixed. Any of these gives exit 1. */
  next: Step[];
  /** What needs a person. With nothing to fix, any of these gives exit 3. */
  review: Review[];
  /** What needed a person, and has their approval. */
  approved: (Review & { by: string })[];
  /** Warnings, which fail nothing. */
  doubts: Doubt[];
  receipts: Receipt[];
  /** With the option `shard`: what it ran, and where it left that. A shard answers nothing, so `done` is false. */
  shard?: { index: number; count: number; path: string; tests: number; graded: number; failures: string[] };
}

export interface Claimed {
  criterion: string;
  text: string;
  /** Where it is claimed: "argument", a commit, the place of a ticked task, or a new binding. */
  by: string;
  holds: boolean;
  proof?: Proof;
  /** For a first claim that holds without the work: the ids of its tests. */
  held_already?: string[];
}
