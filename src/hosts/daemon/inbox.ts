import { ANSWERS, REQUESTED } from "../../api/emit.ts";
import type { Cache } from "../../base/cache.ts";
import { remember, stringsIn } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { GATES } from "../../gates/list.ts";
import type { LoggedEvent } from "../../ledger/event-lines.ts";
import type { Cursor, EventLog } from "../../ledger/event-log.ts";
import { keyOf } from "../../verify/targets.ts";
import type { Named } from "./triggers.ts";

const TRIGGERS = new Set([REQUESTED, ...GATES.flatMap(({ events }) => events ?? [])]);
const NEEDLES = [...TRIGGERS, ...ANSWERS].map((name) => `"${name}"`);
/** Stands for every subject, in the answer to a trigger that named none. */
const WHOLE = "*";
const CURSOR = ["cursor", `cursor 1 ${NEEDLES}`] as const;

export interface OpenTrigger extends LoggedEvent {
  /** Kept once it is known: an event is looked at before the lock is taken, under it, and after its answer. */
  named?: Named;
}

interface Saved {
  cursor: Cursor;
  settled: string[];
}

/**
 * The log's triggers and their answers. The answers are what makes a restart safe. The saved cursor only says that
 * nothing before it waits, so the log is read from its start as soon as there is a trigger to look up.
 */
export class Inbox {
  /** Trigger events that are not known to be fully answered, oldest first. */
  readonly open = new Set<OpenTrigger>();
  /** `verify.completed` events of other tools that came while a trigger waited. */
  foreign: LoggedEvent[] = [];
  readonly #warn: (line: string) => void;
  /** The subjects for which each trigger is answered. Most have one, and all of those share its list in `#alone`. */
  readonly #answers = new Map<string, readonly string[]>();
  readonly #alone = new Map<string, readonly string[]>();
  /** Answered triggers that come from files, which are seen again on every pass. */
  #settled: Set<string>;
  /** A hash of each trigger's content by its uuid, or null once that uuid has been warned of. */
  readonly #contents = new Map<string, string | null>();
  #cursor: Cursor | undefined;
  #hasReadAll: boolean;
  /**
   * Every trigger before this offset is answered. None is read again, since it might resolve to other subjects by now.
   */
  #settledUpTo: number;
  #warnedUpTo: number;

  constructor(cache: Cache, warn: (line: string) => void) {
    const saved = cache.get<Saved>(...CURSOR);
    this.#warn = warn;
    this.#cursor = saved?.cursor;
    this.#settled = new Set(saved?.settled);
    this.#hasReadAll = saved === undefined;
    this.#settledUpTo = saved?.cursor.offset ?? 0;
    this.#warnedUpTo = this.#settledUpTo;
  }

  /** Reads what has been appended, or everything if the log was rewritten. */
  catchUp(log: EventLog): void {
    const from = this.#cursor;
    if (!from || log.holds(from)) this.#read(log);
    // Asked after the read as well, since the log may have been replaced just before it.
    if (from && !log.holds(from)) this.#startOver(log);
    if (this.open.size > 0) this.readAll(log);
  }

  /** Makes sure that every answer in the log is known. */
  readAll(log: EventLog): void {
    if (this.#hasReadAll) return;
    const from = this.#cursor;
    const waiting = [...this.open];
    this.open.clear();
    this.#restart();
    this.#read(log);
    if (!from || log.holds(from)) return;
    for (const event of waiting) this.open.add(event);
    this.#startOver(log);
  }

  /** `key` is a subject's `keyOf`. Without one, any answer counts. */
  isAnswered(id: string, key?: string): boolean {
    const keys = this.#answers.get(id);
    return keys !== undefined && (key === undefined || keys.includes(key) || keys.includes(WHOLE));
  }

  isSettled(id: string): boolean {
    return this.#settled.has(id);
  }

  /** Saves the log cursor once no trigger is waiting. `landed` lists the ids of the current trigger files. */
  settle(cache: Cache, landed: readonly string[]): void {
    if (this.open.size > 0 || !this.#cursor) return;
    this.foreign = [];
    this.#settled = new Set(landed);
    this.#settledUpTo = this.#cursor.offset;
    cache.set(...CURSOR, { cursor: this.#cursor, settled: [...landed] } satisfies Saved);
  }

  #startOver(log: EventLog): void {
    this.#warn(`${log.name} was rewritten; reading it from the start.`);
    this.#settledUpTo = 0;
    this.#warnedUpTo = 0;
    // Triggers that the rewrite dropped still wait, and nothing in the new file is later than they are.
    for (const event of this.open) event.offset = Number.POSITIVE_INFINITY;
    this.#restart();
    this.#read(log);
  }

  #restart(): void {
    this.#cursor = undefined;
    this.#hasReadAll = true;
    this.#answers.clear();
    this.foreign = [];
  }

  #read(log: EventLog): void {
    let first: string | undefined;
    let count = 0;
    this.#cursor = log.read(this.#cursor, {
      needles: NEEDLES,
      onEvent: (event) => this.#take(event),
      onBadLine: (offset, problem) => {
        if (offset < this.#warnedUpTo) return;
        first ??= `${log.name}: the line at byte offset ${offset} ${problem}, and was passed over`;
        count++;
      },
    });
    if (first) this.#warn(count > 1 ? `${first}, as were ${count - 1} later ones.` : `${first}.`);
    this.#warnedUpTo = Math.max(this.#warnedUpTo, this.#cursor.offset);
  }

  #warnOfReusedId({ id, name, artifact, payload, offset }: LoggedEvent): void {
    const content = sha256(JSON.stringify([name, artifact, payload]));
    const first = remember(this.#contents, id, () => content);
    if (first === null || first === content || offset < this.#settledUpTo) return;
    this.#contents.set(id, null);
    this.#warn(`Two different events have the uuid ${id}, which is answered once for each subject. Give each its own.`);
  }

  #take(event: LoggedEvent): void {
    const { name, payload } = event;
    if (TRIGGERS.has(name)) {
      this.#warnOfReusedId(event);
      if (event.offset >= this.#settledUpTo) this.open.add(event);
    } else if (name === "verify.completed" && !Array.isArray(payload.triggers)) {
      if (this.open.size > 0) this.foreign.push(event);
    } else if (ANSWERS.includes(name)) {
      const { gate, subject } = payload;
      const key = typeof gate === "string" && typeof subject === "string" ? keyOf({ name: gate, subject }) : WHOLE;
      const alone = remember(this.#alone, key, () => [key]);
      for (const id of stringsIn(payload.triggers)) this.#answers.set(id, this.#answers.get(id)?.concat(key) ?? alone);
    }
  }
}
