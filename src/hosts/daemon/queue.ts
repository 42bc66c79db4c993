import { runsWithReviewItems } from "../../api/review-items.ts";
import { remember } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { explain, isStorageError } from "../../base/errors.ts";
import { findGate, GATES } from "../../gates/list.ts";
import { ACCEPTANCE_SUBJECT, isAcceptedSince } from "../../ledger/acceptances.ts";
import { DONE_GATE } from "../../ledger/paths.ts";
import { hashStoredFile, listSignatures } from "../../ledger/signature-files.ts";
import { APPROVAL_FILES } from "../../ledger/signing/approvals.ts";
import type { Project } from "../../repo/project.ts";
import { asWorkflow } from "../../verify/gate.ts";
import { keyOf, type Target } from "../../verify/targets.ts";
import type { Inbox, OpenTrigger } from "./inbox.ts";
import { mayHoldTriggers } from "./signals.ts";
import { type Named, TriggerReader } from "./triggers.ts";

/** The triggers that wait for one subject and will share one run: each id, with the commit that HEAD must hold. */
export interface Job {
  target: Target;
  triggers: Map<string, string | undefined>;
  /** The triggers that are only commits, each with the ids that it claims. Any other trigger asks for the whole subject. */
  commits: Map<string, string[]>;
}

/** A trigger that names nothing that could be verified. */
export interface Unreadable {
  id: string;
  code: string;
  message: string;
}

/** What waits for an answer now. It is worked out afresh from disk on every pass, so a crash loses none of it. */
export class Queue {
  readonly jobs = new Map<string, Job>();
  readonly unreadable = new Map<string, Unreadable>();
  /** The ids of all trigger files that are there, answered or not. */
  readonly landed: string[] = [];
  readonly #project: Project;
  readonly #inbox: Inbox;

  constructor(project: Project, inbox: Inbox) {
    this.#project = project;
    this.#inbox = inbox;
  }

  get isEmpty(): boolean {
    return this.jobs.size + this.unreadable.size === 0;
  }

  /** Equal for two queues in which the same triggers wait. */
  get signature(): string {
    const jobs = [...this.jobs].map(([key, { triggers }]) => [key, ...triggers.keys()]);
    return JSON.stringify([jobs, ...this.unreadable.keys()]);
  }

  /** Queues a trigger unless the log has its answer. Returns whether it waits. */
  add(target: Target, id: string, commit?: string, key = keyOf(target)): boolean {
    this.#inbox.readAll(this.#project.events);
    if (this.#inbox.isAnswered(id, key)) return false;
    (this.jobs.get(key) ?? this.jobFor(target)).triggers.set(id, commit);
    return true;
  }

  /** Queues a trigger that stands for a commit. */
  addCommit(target: Target, id: string, claim?: string): void {
    if (this.add(target, id)) remember(this.jobFor(target).commits, id, () => []).push(...(claim ? [claim] : []));
  }

  jobFor(target: Target): Job {
    return remember(this.jobs, keyOf(target), () => ({ target, triggers: new Map(), commits: new Map() }));
  }

  async addEvents(): Promise<void> {
    const inbox = this.#inbox;
    const answeredAt = await this.#foreignAnswers();
    const reader = new TriggerReader(this.#project);
    for (const trigger of inbox.open) {
      try {
        trigger.named ??= await reader.read(trigger);
        if (!this.#addNamed(trigger, trigger.named, answeredAt)) inbox.open.delete(trigger);
      } catch (error) {
        if (isStorageError(error)) throw error;
        if (inbox.isAnswered(trigger.id)) inbox.open.delete(trigger);
        else this.unreadable.set(trigger.id, { id: trigger.id, ...explain(error) });
      }
    }
  }

  async addLandedFiles(warn: (line: string) => void): Promise<void> {
    // A gate is slow to load, and most repositories have no such file.
    for (const entry of GATES.filter((each) => mayHoldTriggers(this.#project, each))) {
      const gate = await entry.load();
      const found = await asWorkflow(gate)
        ?.landed?.(this.#project)
        .catch((error) => void warn(explain(error).message));
      for (const { id, subject } of found ?? []) {
        this.landed.push(id);
        if (!this.#inbox.isSettled(id)) this.add({ name: entry.name, gate, subject }, id);
      }
    }
  }

  /** A person's acceptance of review items starts the runs that waited for it. */
  async addAcceptances(): Promise<void> {
    const { ledger } = this.#project;
    const unsigned = ledger.history(DONE_GATE, ACCEPTANCE_SUBJECT).all().at(-1)?.id;
    const signed = listSignatures(ledger, APPROVAL_FILES).map((file) => hashStoredFile(ledger, file));
    if (!unsigned && signed.length === 0) return;
    const id = sha256(["acceptance", unsigned, ...signed].join(" "));
    this.landed.push(id);
    if (this.#inbox.isSettled(id)) return;
    for (const run of await runsWithReviewItems(this.#project)) {
      const gate = isAcceptedSince(ledger, run) ? await findGate(run.gate)?.load() : undefined;
      if (gate) this.add({ name: run.gate, gate, subject: run.subject }, id);
    }
  }

  /** Returns whether the trigger still needs an answer for any of its subjects. */
  #addNamed({ id, offset }: OpenTrigger, { targets, commit }: Named, answeredAt: Map<string, number>): boolean {
    let waits = false;
    targets.forEach((target, key) => {
      const isOvertaken = (answeredAt.get(key) ?? -1) > offset;
      if (!isOvertaken && this.add(target, id, commit, key)) waits = true;
    });
    return waits;
  }

  /** Where in the log another tool last verified each subject. */
  async #foreignAnswers(): Promise<Map<string, number>> {
    const offsets = new Map<string, number>();
    if (this.#inbox.open.size === 0 || this.#inbox.foreign.length === 0) return offsets;
    for (const entry of GATES) {
      for (const event of this.#inbox.foreign) {
        const subject = entry.answeredBy?.(event);
        if (subject !== undefined) offsets.set(keyOf({ name: entry.name, subject }), event.offset);
      }
    }
    return offsets;
  }
}
