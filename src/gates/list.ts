import { Refusal } from "../base/errors.ts";
import { didYouMean } from "../base/text.ts";
import { change } from "./change/entry.ts";
import { doc } from "./doc/entry.ts";
import { feature } from "./feature/entry.ts";
import type { GateEntry } from "./gate.ts";
import { issue } from "./issue/entry.ts";
import { challenge, review, ticket } from "./ticket/entry.ts";
import { wave } from "./wave/entry.ts";

export const GATES: readonly GateEntry[] = [feature, wave, ticket, review, challenge, issue, change, doc];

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
