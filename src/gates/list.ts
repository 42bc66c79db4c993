import { once } from "../base/collections.ts";
import { Refusal } from "../base/errors.ts";
import { didYouMean } from "../base/text.ts";
import type { Gate, GateEntry, SpecSource } from "../verify/gate.ts";
import { change } from "./change/entry.ts";
import { doc } from "./doc/entry.ts";
import { feature } from "./feature/entry.ts";
import { issue } from "./issue/entry.ts";
import { challenge, review, ticket } from "./ticket/entry.ts";
import { wave } from "./wave/entry.ts";

// Even a module that is already loaded is slow to import, and a backlog asks once for each event.
function loadOnce<Loaded extends Gate>(entry: GateEntry<Loaded>): GateEntry<Loaded> {
  return { ...entry, load: once(entry.load) };
}

export const SPEC_SOURCES: readonly GateEntry<SpecSource>[] = [feature, doc].map(loadOnce);
export const GATES: readonly GateEntry[] = [feature, wave, ticket, review, challenge, issue, change, doc].map(loadOnce);

export function isSpecSource(name: string): boolean {
  return SPEC_SOURCES.some((entry) => entry.name === name);
}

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
