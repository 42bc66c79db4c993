import { listSome, plural } from "../../base/text.ts";
import type { ChangeFile } from "../../generated/change.ts";
import { isTestOnly } from "../../toolchains/source/paths.ts";
import { numberOfGoal } from "./goals.ts";
import type { ChangeReceipt } from "./ladder.ts";

export const RISKS = 3;

/** The judge's risks, made up to three with what the run did not cover. */
export function risksOf(receipt: ChangeReceipt): string[] {
  const judged = receipt.details.risks.map((risk) => `${risk} (the judge's guess)`);
  return [...judged, ...gapsOf(receipt)].slice(0, RISKS);
}

/** Facts of the run, the most particular first. The last three hold for every run. */
function gapsOf({ subject, details, criteria }: ChangeReceipt): string[] {
  const files = details.files
    .filter(({ path }) => path !== subject && path !== details.plan)
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .map(({ path }) => path);
  const others = files.filter((file) => !isTestOnly(file));
  const changed = listSome(others.length > 0 ? others : files, 3) || "the change";
  const notRun = criteria.filter(({ by }) => by !== "check").map(({ id }) => numberOfGoal(id));
  const unwalked = details.non_goals.filter(({ status }) => status === "unseen");
  return [
    notRun.length > 0 &&
      `A judge's or a person's word could be mistaken: no check settled goal ${listSome(notRun, 10)}.`,
    unwalked.length > 0 &&
      `The diff could build what the spec rules out: ${plural(unwalked.length, "non-goal")} went unchecked.`,
    others.length === files.length
      ? `The suite may never reach ${changed}: no changed file is named as a test.`
      : `The tests may miss lines of ${changed}: this run did not check coverage.`,
    `Behaviour that no goal names could have changed: the walk covers the spec's ${plural(criteria.length, "goal")} alone.`,
    `It could break beside later work on ${details.base.name}, or on another machine: one commit was swept, on one machine.`,
  ].filter((gap) => gap !== false);
}

function sizeOf({ added = 0, removed = 0 }: ChangeFile): number {
  return added + removed;
}
