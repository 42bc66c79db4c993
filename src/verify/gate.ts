import type { Executor } from "../execution/executor.ts";
import type { Artifact } from "../generated/event.ts";
import type { Attestation, Decision, Finding, GateOptions, Outcome } from "../generated/receipt.ts";
import type { Settings } from "../generated/settings.ts";
import type { LoggedEvent } from "../ledger/event-lines.ts";
import type { EvidenceBox } from "../ledger/evidence.ts";
import type { History } from "../ledger/history.ts";
import type { View } from "../ledger/projector.ts";
import type { ReceiptOf } from "../ledger/receipt.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import type { Criterion, Rules } from "./deciding/criterion.ts";
import type { Review } from "./findings.ts";
import type { Judge } from "./judges/judge.ts";

// The contract between the engine and a gate: one kind of subject that can be verified, such as a spec or a ticket.
// Each folder of src/gates implements it.

/** What every command knows of a gate without loading it. Keep the module that holds it free of other imports. */
export interface GateEntry<Loaded extends Gate = Gate> {
  name: string;
  /** One line for the help. */
  summary: string;
  /** Options of `verdict verify <gate>`. Their values arrive in `options`, by camel-case name. */
  flags?: readonly Flag[];
  /** Also offer the gate as a command of its own, with this usage, such as `review [range]`. */
  command?: string;
  /** Whether a first word that names no gate is a subject of this one. The last such gate in the list wins. */
  recognises?(word: string, project: Project): boolean;
  /** Its views, and its workflow's own records: paths that are not source. It is asked about every file. */
  isBookkeeping?(path: string, settings: Settings): boolean;
  /** The events that `triggered` reads. */
  events?: readonly string[];
  /** The subject that another tool's `verify.completed` answers. */
  answeredBy?(event: LoggedEvent): string | undefined;
  /** Folders in which `landed` looks, for the daemon to watch. They need not exist. */
  folders?(project: Project): string[];
  load(): Promise<Loaded>;
}

export interface Flag {
  /** As in `--range <range>` or `--post`. */
  usage: string;
  description: string;
  /** Gives a list of every value. */
  repeats?: boolean;
}

export type Gate = SpecSource | Workflow;

/** What every gate does. `Details` is what it keeps in a receipt, as `schemas/gates/<name>.schema.json` defines it. */
interface GateBase<Details, Ready extends Prepared> {
  /** The subjects that a user's words name, in the form that the ledger keeps. An event's subject comes here too. */
  subjects(request: Request, words: readonly string[]): Promise<string[]>;
  /** Reads only enough to tell whether a receipt is current. It gets that receipt's options. */
  inspect(request: Request, subject: string): Promise<Inspected>;
  /** Reads what a run needs, or throws a `Refusal`. It has no side effect. */
  prepare(request: Request, subject: string): Promise<Ready>;
  verify(run: Run<Details>, prepared: Ready): Promise<Result<Details>>;

  /** The subject's criteria as a commit has them; none if it is absent there. Undefined if git does not hold them. */
  criteriaAt?(snapshot: Snapshot, subject: string, project: Project): Promise<Criterion[] | undefined>;
  /** Says in the gate's own words that these moved goals wait for a person. The core sets the outcome. */
  holdForReview(result: Result<Details>, items: readonly Review[]): Result<Details>;
  /** Every subject there is, for `--all` and `check`. By default, those in the ledger. */
  list?(project: Project): Promise<Listed[]>;
  /** The subject that a criterion id belongs to. By default, the part before its `#`. */
  subjectOfCriterion?(id: string): string | undefined;
  /** Why a receipt is out of date although its inputs are unchanged. */
  staleReason?(project: Project, receipt: ReceiptOf<Details>): Promise<string | undefined>;
  /** A current receipt's result once a person has settled one criterion. Without it, the next run applies that. */
  restate?(receipt: ReceiptOf<Details>, criteria: Decision[], project: Project): Result<Details>;

  /** The files that one subject's verdicts give, oldest receipt first. Pure: the receipts are its only input. */
  views?(receipts: readonly ReceiptOf<Details>[]): View[];
  /** The printed report, in place of the usual one. */
  report?(receipt: ReceiptOf<Details>): string;
  /** Printed after the usual report. */
  closing?(receipt: ReceiptOf<Details>, project: Project): string;
  /** Effects outside the ledger, after the receipt and its views. A crash repeats it, so it must be idempotent. */
  publish?(publishing: Publishing<Details>): Promise<Record<string, unknown> | undefined>;

  /** The subjects that one of the entry's `events` names, and the commit that HEAD must hold for it. */
  triggered?(project: Project, event: LoggedEvent): Promise<{ subjects: string[]; commit?: string }>;
  /** How its workflow's events name a subject. `emit` and every answer to a trigger use it. */
  address?(subject: string): { artifact?: Omit<Artifact, "revision">; payload: Record<string, unknown> };
  /** Further keys for the payload of `verify.completed`. */
  announce?(receipt: ReceiptOf<Details>): Record<string, unknown>;
}

/**
 * A gate for lasting specs. `--all`, `check` and `status` cover these when no gate is named, only their bound tests
 * run, and their criteria's ids are names, not positions in a list.
 */
export interface SpecSource<Details = unknown, Ready extends Prepared = Prepared> extends GateBase<Details, Ready> {
  kind: "spec";
  list(project: Project): Promise<Listed[]>;
  criteriaAt(snapshot: Snapshot, subject: string): Promise<Criterion[]>;
  /** The subject that a new `Verifies:` claim starts a run of. */
  claimed(id: string): string | undefined;
  /** For `init`: a line that says which of these specs the repository has, if any. */
  detect(project: Project): Promise<string | undefined>;
  /** For `init`: its own section of a new verdict.yaml, with a line that explains it. */
  suggest(project: Project): Promise<{ settings: object; comment: string } | undefined>;
  /** A cheaper way to those of `views` that the newest verdict has a part in. It need not be in `history` yet. */
  newestViews?(receipt: ReceiptOf<Details>, history: History<Details>): View[];
  documents?: SpecDocuments;
}

/** For specs that are free-standing files, which can be moved, archived and ticked off. */
export interface SpecDocuments {
  /** Whether these settings make a subject of a file that is no longer there to be listed. */
  wouldList(settings: Settings, file: string): Promise<boolean>;
  /** Whether its workflow has filed a subject away, so that only `log` and `show` still know it. */
  isArchived(project: Project, subject: string): Promise<boolean>;
  /** The criteria that a subject had before its workflow filed it away. */
  archivedCriteria(snapshot: Snapshot, subject: string): Promise<Criterion[]>;
  /** The spec that an owner of ids is a version of, as a delta is of the spec that it changes. */
  specOfOwner(owner: string): string;
  /** The criteria of every spec in a snapshot, listed or not. It tells whether a short id or some words are unique. */
  everyCriterion(project: Project, snapshot: Snapshot): Promise<Criterion[]>;
  /**
   * Which of the subject's criteria a tick, a status or an archive calls done at that commit, and at which `file:line`.
   * `orStarted` adds those with only some of their tasks ticked, at a task that is still open.
   */
  claimedByTasks(
    snapshot: Snapshot,
    subject: string,
    criteria: readonly Criterion[],
    orStarted?: boolean,
  ): Promise<TaskClaim[]>;
  /** Those of these files that are a workflow's specs, and that the settings do not mention. */
  findUnlisted(settings: Settings, files: Iterable<string>): UnlistedSpec[];
  /** The specs, listed or not, for which these changed files may hold a claim that no listed spec shows. */
  findUnlistedClaims(settings: Settings, snapshot: Snapshot, changed: readonly string[]): Promise<string[]>;
  /** What people call a subject: the name of its feature or change. */
  nameOf(subject: string): string;
}

/** A gate for one piece of work, such as a ticket or a wave, which has its own range of commits and its own rounds. */
export interface Workflow<Details = unknown, Ready extends Prepared = Prepared> extends GateBase<Details, Ready> {
  kind: "workflow";
  /** The files in the entry's `folders` that ask for a run now. `id` is a SHA-256 that covers the content. */
  landed?(project: Project): Promise<{ id: string; subject: string }[]>;
  /** A person's decision on the whole subject, given its current receipt. Throws a `Refusal` if there is nothing to decide. */
  attest?(receipt: ReceiptOf<Details>, attestation: Attestation, history: History<Details>): Result<Details>;
  /** For a later verdict on which such an approval still stands: the receipts that recorded it. Otherwise undefined. */
  findApproval?(receipt: ReceiptOf<Details>, history: History<Details>): ReceiptOf<Details>[] | undefined;
}

export function asSpecSource(gate: Gate): SpecSource | undefined {
  return gate.kind === "spec" ? gate : undefined;
}

export function asWorkflow(gate: Gate): Workflow | undefined {
  return gate.kind === "workflow" ? gate : undefined;
}

export interface Request {
  project: Project;
  /** The values of the gate's flags. Empty for a triggered run. */
  options: GateOptions;
  /** Progress, for a person. */
  progress(line: string): void;
  /** Asks the person at the terminal; absent when there is none. */
  ask?(question: string): Promise<string>;
}

export interface UnlistedSpec {
  subject: string;
  /** What to add to the settings to cover it. */
  pattern: string;
}

export interface TaskClaim {
  /** The criterion's id. */
  criterion: string;
  at: string;
}

export interface Listed {
  subject: string;
  /** Why it is not eligible. */
  skip?: string;
  /** How to make it eligible, where its author probably expects it to be. */
  hint?: string;
  /** Whether it still counts for `check` once it has been verified, as a spec that went back to a draft does. */
  required?: boolean;
}

/** All that a verdict depends on, besides the settings. */
export interface Inspected {
  snapshot: Snapshot;
  criteria: readonly Criterion[];
  /** What looks like a criterion and was not read as one, each with its line. */
  unseen?: readonly string[];
  /** Other content that counts as source, such as another repository's. */
  alsoSource?: unknown;
  /** Other content that counts with the criteria, such as a plan that git ignores. */
  alsoCriteria?: unknown;
}

export interface Prepared extends Inspected {
  rules: Rules;
  /** Kept in the receipt, and given back to `inspect`: what it needs to read the subject again. No absolute paths. */
  options?: GateOptions;
  /** Judge calls besides those for criteria, for `--dry-run`. */
  reviews?: number;
  /** For a workflow: the commit at which its work began. By default, the base that `done` uses. */
  base?: string;
  /** What its own files say that it must run or check, by name. An edit after a failure needs a person. */
  terms?: Record<string, string>;
}

/** What a gate works with while it verifies one subject. */
export interface Run<Details = unknown> extends Request {
  subject: string;
  /** The checkout of the snapshot, its commands and its suites. */
  executor: Executor;
  /** Absent with no judge, and under `--no-judge`. */
  judge: Judge | undefined;
  evidence: EvidenceBox;
  signal: AbortSignal | undefined;
  /** This subject's earlier verdicts, oldest first. */
  earlier(): ReceiptOf<Details>[];
  /** The latest of them whose source, criteria and settings are this run's. */
  same(): ReceiptOf<Details> | undefined;
  /** Decides criteria by the shared rules: the prepared ones, changed by `rules`. */
  decide(criteria: readonly Criterion[], rules?: Rules): Promise<Decision[]>;
  /** The same run on other content, such as the snapshot with a fix applied. */
  at(snapshot: Snapshot): Promise<Run<Details>>;
}

export interface Result<Details = unknown> {
  outcome: Outcome;
  waiting_for?: "service" | "person";
  /** The gate's own word for the outcome. */
  label: string;
  criteria: Decision[];
  findings?: Finding[];
  /** What could not be observed, and why. */
  unseen?: string[];
  details: Details;
  /** What the verdict is about, if not the prepared snapshot. */
  snapshot?: Snapshot;
}

export interface Publishing<Details = unknown> {
  project: Project;
  receipt: ReceiptOf<Details>;
  /** The receipt, its evidence and the views that it wrote. */
  files: string[];
  progress(line: string): void;
}
