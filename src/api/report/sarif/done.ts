import { SETTINGS_FILE } from "../../../repo/settings.ts";
import type { Done } from "../../done/answer.ts";
import { quotesChange } from "../../done/text.ts";
import { type Alert, type Rule, sarifLog, usablePlaces } from "./log.ts";

const RULES = {
  "not-done": [
    "A claim does not hold, or something that held is broken",
    "Take the step in the message, then run verdict done again.",
  ],
  "needs-review": [
    "The work changes what is verified, or how",
    "A person must read this change. A reviewer's approval clears it, as does one signed by a key that the base lists.",
  ],
  doubt: [
    "The tests may show less than they seem to",
    "This fails nothing. Look at the place, and add a test if it matters.",
  ],
} satisfies Record<string, Rule>;

/** The answer of `done` as SARIF: an error for each problem, a warning for each review item, and a note for each warning. */
export function doneSarif({ next, review, doubts }: Done, root: string): string {
  const alerts = [
    ...next.map((step): Alert => {
      const message = sentences(step.criterion, step.text, step.why, step.run && `Run: ${step.run}`);
      return { rule: "not-done", level: "error", ...describe(step.do, step.criterion ?? step.text, step.at), message };
    }),
    ...review.map((item): Alert => {
      const { what, at, criterion, why, before, after } = item;
      const words = quotesChange(item) ? [before && `Before: ${before}`, after && `After: ${after}`] : [];
      const message = sentences(criterion ?? at, why, ...words);
      return { rule: "needs-review", level: "warning", ...describe(what, criterion ?? at, at), message };
    }),
    ...doubts.map(({ what, at, criterion, why }): Alert => {
      const message = sentences(criterion, why);
      return { rule: "doubt", level: "note", ...describe(what, criterion ?? why, at), message };
    }),
  ];
  return sarifLog(RULES, alerts, root);
}

function describe(kind: string, subject: string, at: string | undefined): Pick<Alert, "identity" | "places"> {
  // A place may go on to name a key, as in "package.json: scripts.test".
  return { identity: `${kind} ${subject}`, places: usablePlaces([at?.split(": ", 1)[0]], SETTINGS_FILE) };
}

function sentences(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
