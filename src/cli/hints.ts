import { shellQuote } from "../base/text.ts";
import { isSpecSource } from "../gates/list.ts";

/** Only a spec's path or a Feature's slug shows its gate by its form. */
export function suggestCommand({ gate, subject }: { gate: string; subject: string }): string {
  return `verdict bind --suggest ${isSpecSource(gate) ? "" : `${gate} `}${shellQuote(subject)}`;
}
