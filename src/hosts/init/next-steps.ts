import type { CallOptions } from "../../api/open.ts";
import { plan } from "../../api/verify.ts";
import { unlessRefused } from "../../base/errors.ts";
import { firstLine, plural } from "../../base/text.ts";
import type { Settings } from "../../generated/settings.ts";

export interface Outlook {
  next: string[];
  /** What `verdict verify --all` would take, before retries. */
  judge_calls: number;
}

const NO_SPEC =
  "No spec is needed: verdict stops work that breaks, weakens or deletes a test, adds one that cannot fail, or hard-codes an answer. To check the work against specs too, list them under doc.include in verdict.yaml.";
const DONE = 'Run "verdict done", now and after each piece of work. Commit the settings and bindings with your code.';

/** The way from these settings to a first verdict. */
export async function describeOutlook(
  settings: Settings,
  agents: readonly string[],
  { cwd, signal }: CallOptions,
): Promise<Outlook> {
  const planned = await unlessRefused(() => plan({ cwd, signal, all: true }));
  if (!planned) return { next: [DONE, NO_SPEC], judge_calls: 0 };

  const { plans, refusals, judge_calls } = planned;
  const criteria = plans.flatMap((each) => each.criteria);
  const open = criteria.filter(({ by }) => by === "none").length;
  const all = plural(criteria.length, "criterion", "criteria");
  const bind = `${open} of ${all} ${open === 1 ? "has" : "have"} no test yet. Run "verdict bind --suggest" to pick from the tests that you have.`;
  const judge = `A model can also read each claim for what its tests miss: set judge.kind in verdict.yaml to ${agents.join(" or ")}. That costs one call for each claim, and "verdict verify --all" up to ${plural(open, "judge call")}.`;
  const verify = `Run "verdict verify --all". It takes ${plural(judge_calls, "judge call")}.`;
  const next = [
    ...refusals.map(({ subject, message }) => `Fix ${subject}: ${firstLine(message)}`),
    ...(open > 0 ? [bind] : []),
    ...(agents.length > 0 && !settings.judge ? [judge] : []),
    ...(settings.judge ? [verify] : []),
    DONE,
  ];
  return { next, judge_calls };
}
