import type { Evidence, EvidenceKind, Usage } from "../../generated/receipt.ts";
import type { Commit } from "../../repo/git/history.ts";

/** A reply that breaks its contract. The message is quoted to the judge in the one corrective retry. */
export class MalformedReply extends Error {
  override readonly name = "MalformedReply";
}

/** How to find and read the answer in a reply. */
export interface Contract<T> {
  /** The top-level key that marks a YAML or JSON mapping in the reply as the answer, such as `verdict`. */
  key: string;
  /** Checks that mapping and narrows it; throws `MalformedReply`. */
  read: (reply: Record<string, unknown>) => T;
  /** If a reply holds several answers, the part on which they must agree; by default all of it. */
  gist?: (value: T) => unknown;
  /** Throws `MalformedReply` if the text around the answer contradicts it. */
  checkProse?: (value: T, prose: string) => void;
}

/** `evidence` holds every prompt and reply. */
export type Answer<T> =
  | { status: "answered"; value: T; evidence: Evidence[] }
  /** `unavailable` is no verdict on the code. `malformed`: two bad replies, or the judge changed the checkout. */
  | { status: "unavailable" | "malformed"; reason: string; evidence: Evidence[] };

export interface CriterionQuestion {
  id: string;
  text: string;
  /** Oldest first. With none, the judge is asked about the checkout as it stands. */
  claims: readonly Commit[];
  /** What else the gate wants the judge to know. */
  context?: string;
  /** Tells the judge that a pass with no citation does not count. */
  mustCite?: boolean;
  sample?: string;
}

export interface CriterionReply {
  verdict: "pass" | "fail" | "error";
  justification: string;
  /** Citations, as given. */
  evidence: string[];
  /** The kind of evidence that the criterion calls for, if the judge said. */
  needs?: EvidenceKind;
}

export interface ReviewQuestion {
  task: string;
  /** What to review and how. The reply contract is appended. */
  prompt: string;
  /** Optional keys to ask for on each finding, each with a line that explains it. */
  findingKeys?: Record<string, string>;
  /** Optional keys to ask for beside `findings`. */
  replyKeys?: Record<string, string>;
  /** Tells apart repeats of one prompt that must be answered independently, and so never share a saved reply. */
  sample?: string;
}

export interface ReviewFinding {
  summary: string;
  location: string;
  /** 0 to 100. */
  confidence: number;
  /** Further keys, unchecked. */
  extra: Record<string, unknown>;
}

export interface ReviewReply {
  findings: ReviewFinding[];
  /** Further keys, unchecked. */
  extra: Record<string, unknown>;
}

/** A model or an agent. Every call has a fresh context in a pristine checkout; all but `fix` are read-only. */
export interface Judge {
  /** How many calls may be in flight. */
  readonly concurrency: number;

  criterion(question: CriterionQuestion): Promise<Answer<CriterionReply>>;
  review(question: ReviewQuestion): Promise<Answer<ReviewReply>>;
  /** One call that may edit the checkout (task `fix`), with no retry. The edits stay until the next reset. */
  fix(brief: string): Promise<Answer<string>>;
  /** The totals of the calls so far. */
  usage(): Usage;
  /** Forgets the kept answers, once a receipt that is not blocked holds them. */
  settle(): void;
}
