import { remember, stringsIn } from "../base/collections.ts";
import { explain, isStorageError, Refusal } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { REQUESTED } from "../engine/emit.ts";
import { gateRecognising, keyOf, quietRequest, type Target, targetsOf } from "../engine/targets.ts";
import type { GateEntry } from "../gates/gate.ts";
import { GATES, gateNamed } from "../gates/list.ts";
import type { LoggedEvent } from "../ledger/event-lines.ts";
import type { Project } from "../project/project.ts";
import type { Inbox } from "./inbox.ts";
import { mayHoldTriggers } from "./signals.ts";

/** The triggers that wait for one subject and will share one run: each id, with the commit that HEAD must hold. */
export interface Job {
  target: Target;
  triggers: Map<string, string | undefined>;
}

/** A trigger that names nothing that could be verified. */
export interface Unreadable {
  id: string;
  code: string;
  message: string;
}

interface Named {
  targets: Target[];
  commit?: string;
}

// An event is looked at before the lock is taken, under it, and after its answer. A backlog is read only once.
const named = new WeakMap<LoggedEvent, Named>();

/** What waits for an answer now. It is worked out afresh from disk on every pass, so a crash loses none of it. */
export class Queue {
  readonly jobs = new Map<string, Job>();
  readonly unreadable = new Map<string, Unreadable>();
  /** The ids of all trigger files that are there, answered or not. */
  readonly landed: string[] = [];
  readonly #project: Project;
  readonly #inbox: Inbox;
  readonly #targets = new Map<string, Promise<Target[]>>();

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
  add(target: Target, id: string, commit?: string): boolean {
    this.#inbox.readAll(this.#project.events);
    if (this.#inbox.isAnswered(id, target)) return false;
    this.jobFor(target).triggers.set(id, commit);
    return true;
  }

  jobFor(target: Target): Job {
    return remember(this.jobs, keyOf(target), () => ({ target, triggers: new Map() }));
  }

  async addEvents(): Promise<void> {
    const inbox = this.#inbox;
    const answeredAt = await this.#foreignAnswers();
    for (const event of inbox.open) {
      let waits = false;
      try {
        const { targets, commit } = named.get(event) ?? (await this.#read(event));
        for (const target of targets) {
          const isOvertaken = answeredAt.size > 0 && (answeredAt.get(keyOf(target)) ?? -1) > event.offset;
          if (!isOvertaken && this.add(target, event.id, commit)) waits = true;
        }
      } catch (error) {
        if (isStorageError(error)) throw error;
        waits = !inbox.isAnswered(event.id);
        if (waits) this.unreadable.set(event.id, { id: event.id, ...explain(error) });
      }
      if (!waits) inbox.open.delete(event);
    }
  }

  async addLandedFiles(warn: (line: string) => void): Promise<void> {
    // A gate is slow to load, and most repositories have no such file.
    for (const entry of GATES.filter((each) => mayHoldTriggers(this.#project, each))) {
      const gate = await entry.load();
      const found = await gate.landed?.(this.#project).catch((error) => void warn(explain(error).message));
      for (const { id, subject } of found ?? []) {
        this.landed.push(id);
        if (!this.#inbox.isSettled(id)) this.add({ name: entry.name, gate, subject }, id);
      }
    }
  }

  async #read(event: LoggedEvent): Promise<Named> {
    const request = quietRequest(this.#project);
    const found = await readTrigger(this.#project, event, (entry, words) =>
      remember(this.#targets, [entry.name, ...words].join("\0"), () => targetsOf(entry, request, words)),
    );
    named.set(event, found);
    return found;
  }

  /** Where in the log another tool last verified each subject. */
  async #foreignAnswers(): Promise<Map<string, number>> {
    const offsets = new Map<string, number>();
    if (this.#inbox.open.size === 0 || this.#inbox.foreign.length === 0) return offsets;
    for (const entry of GATES.filter(({ events }) => events)) {
      const gate = await entry.load();
      for (const event of this.#inbox.foreign) {
        const subject = gate.answeredBy?.(event);
        if (subject !== undefined) offsets.set(keyOf({ name: entry.name, subject }), event.offset);
      }
    }
    return offsets;
  }
}

/** An event can name subjects and a commit, and nothing else: never a command, and never an option. */
async function readTrigger(
  project: Project,
  event: LoggedEvent,
  resolve: (entry: GateEntry, words: string[]) => Promise<Target[]>,
): Promise<Named> {
  const { name, payload } = event;
  if (name === REQUESTED) {
    const words = stringsIn(typeof payload.subject === "number" ? String(payload.subject) : payload.subject);
    assertFewEnough(words);
    const entry =
      typeof payload.gate === "string" ? gateNamed(payload.gate) : words[0] && gateRecognising(words[0], project);
    if (entry)
      return {
        targets: await resolve(entry, words),
        commit: stringsIn([payload.commit, event.artifact.revision])[0],
      };
  }
  const entry = GATES.find(({ events }) => events?.includes(name));
  const found = await (await entry?.load())?.triggered?.(project, event);
  if (!entry || !found?.subjects.length) {
    throw new Refusal("NO_SUBJECT", `This ${name} event names nothing to verify. "verdict emit" writes one that does.`);
  }
  assertFewEnough(found.subjects);
  const targets: Target[] = [];
  for (const subject of found.subjects) targets.push(...(await resolve(entry, [subject])));
  return { targets, commit: found.commit };
}

function assertFewEnough({ length }: readonly string[]): void {
  if (length <= LIMITS.subjectsPerEvent) return;
  throw new Refusal(
    "TOO_LARGE",
    `This event names ${length} subjects; the limit is ${LIMITS.subjectsPerEvent}. Split it.`,
  );
}
