import { inlineCode } from "../../base/markdown/write.ts";
import { oneLine, truncate } from "../../base/text.ts";
import type { CommandRun } from "../../generated/issue.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import { readNamedCommands } from "../named-commands.ts";

// What a run left untested. A gap is a caveat, so the verdict cannot be APPROVE.

export const NO_REVIEW = "Edge cases, hostile input and coverage: no judge read the code beyond the criteria";

export const NO_REVIEW_GAP: Finding = {
  summary: "Nothing was tested beyond the criteria",
  severity: "Low",
  kind: "gap",
  detail: "no judge read the code; set judge: in verdict.yaml, and leave out --no-judge",
};

/** With no suite and no mandatory command, the criteria are the only signal. */
export function findSignalGaps(commands: readonly CommandRun[], criteria: readonly Decision[]): Finding[] {
  if (commands.length > 0) return [];
  const [summary, basis] = criteria.some(wasRun)
    ? ["No test suite ran", "the criteria's own checks"]
    : ["No test or command ran", "reading"];
  const detail = `the verdict rests on ${basis} alone; set tests: in verdict.yaml, or give --command`;
  return [{ summary, severity: "Medium", kind: "gap", detail }];
}

/** A project may have no suite. One that it has, and that gave no result here, is a gap. */
export function findSuiteGaps(missingSuites: readonly string[]): Finding[] {
  return missingSuites
    .filter((sentence) => sentence.includes("gave no result"))
    .map((detail) => ({ summary: "The test suite gave no result", severity: "Medium", kind: "gap", detail }));
}

export function describeUnrunCommands(criteria: readonly Criterion[]): string[] {
  const why = "was not run: it is quoted, forbidden, incomplete or never ends";
  return criteria.flatMap(({ id, text, notRun = [] }) =>
    [...readNamedCommands(text).quoted, ...notRun].map(
      (command) => `${inlineCode(truncate(oneLine(command), 200))} in ${id} ${why}`,
    ),
  );
}

function wasRun({ by, evidence }: Decision): boolean {
  return by === "check" || evidence.some(({ kind }) => kind === "output" || kind === "test");
}
