import { remember, stringsIn } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { GATES, gateNamed, isSpecSource } from "../../gates/list.ts";
import { gateRecognising, targetsOf } from "../../gates/select.ts";
import type { LoggedEvent } from "../../ledger/event-lines.ts";
import type { Project } from "../../repo/project.ts";
import type { GateEntry } from "../../verify/gate.ts";
import { keyOf, quietRequest, type Target } from "../../verify/targets.ts";

/** What a trigger asks for. An event can name subjects and a commit, and nothing else: never a command, nor an option. */
export interface Named {
  /** By `keyOf`. */
  targets: ReadonlyMap<string, Target>;
  commit?: string;
}

const OWNERS = new Map(GATES.flatMap((entry) => (entry.events ?? []).map((name) => [name, entry])));

/** Reads trigger events. A backlog names the same subjects thousands of times, so each list is resolved once. */
export class TriggerReader {
  readonly #project: Project;
  readonly #resolved = new Map<string, Promise<Named["targets"]>>();

  constructor(project: Project) {
    this.#project = project;
  }

  async read(event: LoggedEvent): Promise<Named> {
    const { name, payload, artifact } = event;
    const words = stringsIn(typeof payload.subject === "number" ? String(payload.subject) : payload.subject);
    const named = this.#gateNamedBy(event, words[0] ?? stringsIn(artifact.id)[0]);
    if (named) {
      assertFewEnough(words);
      const [commit] = stringsIn([payload.commit, artifact.revision]);
      const isBare = words.length === 0 && typeof payload.gate !== "string";
      return { targets: await this.#resolve(named, [isBare ? stringsIn(artifact.id) : words]), commit };
    }
    const entry = OWNERS.get(name);
    const found = await (await entry?.load())?.triggered?.(this.#project, event);
    if (!entry || !found?.subjects.length) {
      throw new Refusal(
        "NO_SUBJECT",
        `This ${name} event names nothing to verify. "verdict emit" writes one that does.`,
      );
    }
    assertFewEnough(found.subjects);
    const lists = found.subjects.map((subject) => [subject]);
    return { targets: await this.#resolve(entry, lists), commit: found.commit };
  }

  /** The gate that an event names outright, or by the form of its subject. A gate reads its own events itself. */
  #gateNamedBy({ name, payload }: LoggedEvent, word: string | undefined): GateEntry | undefined {
    const named = typeof payload.gate === "string" ? gateNamed(payload.gate) : undefined;
    const owner = OWNERS.get(name);
    if (!named && owner && !owner.recognises) return undefined;
    const entry = named ?? (word ? gateRecognising(word, this.#project) : undefined);
    const isMeant = named || payload.subject !== undefined || (entry && !isSpecSource(entry.name));
    return isMeant && entry !== owner ? entry : undefined;
  }

  /** Each list is the words of one call to the gate. */
  #resolve(entry: GateEntry, lists: string[][]): Promise<Named["targets"]> {
    return remember(this.#resolved, entry.name + JSON.stringify(lists), async () => {
      const targets = new Map<string, Target>();
      for (const words of lists) {
        for (const target of await targetsOf(entry, quietRequest(this.#project), words))
          targets.set(keyOf(target), target);
      }
      return targets;
    });
  }
}

function assertFewEnough({ length }: readonly string[]): void {
  if (length <= LIMITS.subjectsPerEvent) return;
  throw new Refusal(
    "TOO_LARGE",
    `This event names ${length} subjects; the limit is ${LIMITS.subjectsPerEvent}. Split it.`,
  );
}
