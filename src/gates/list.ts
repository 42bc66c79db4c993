import { once } from "../base/collections.ts";
import { Refusal } from "../base/errors.ts";
import { didYouMean } from "../base/text.ts";
import type { GateEntry } from "../verify/gate.ts";
import { change } from "./change/entry.ts";
import { doc } from "./doc/entry.ts";
import { feature } from "./feature/entry.ts";
import { issue } from "./issue/entry.ts";
import { challenge, review, ticket } from "./ticket/entry.ts";
import { wave } from "./wave/entry.ts";

const ENTRIES = [feature, wave, ticket, review, challenge, issue, change, doc];

// Even a module that is already loaded is slow to import, and a backlog asks once for each event.
export const GATES: readonly GateEntry[] = ENTRIES.map((entry) => ({ ...entry, load: once(entry.load) }));

export function findGate(name: string | undefined): GateEntry | undefined {
  return GATES.find((entry) => entry.name === name);
}

export function gateNamed(name: string): GateEntry {
  const entry = findGate(name);
  if (entry) return entry;
  const names = GATES.map((gate) => gate.name);
  throw new Refusal(
    "UNKNOWN_GATE",
    `There is no gate "${name}".${didYouMean(name, names)} The gates are ${names.join(", ")}.`,
  );
}
