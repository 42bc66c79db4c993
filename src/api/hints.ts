import { shellQuote } from "../base/text.ts";
import { isSpecSource } from "../gates/list.ts";

// The commands that messages and reports suggest as a next step.

export function verifyCommand({ gate, subject }: { gate: string; subject: string }): string {
  return `verdict verify ${gate} ${shellQuote(subject)}`;
}

/** The gate is left out for a spec's path or a Feature's slug, whose form already implies it. */
export function suggestCommand({ gate, subject }: { gate: string; subject: string }): string {
  return `verdict bind --suggest ${isSpecSource(gate) ? "" : `${gate} `}${shellQuote(subject)}`;
}
