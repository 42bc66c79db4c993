import type { Executor } from "../../execution/executor.ts";
import type { FoundBindings } from "../../specs/bindings/find.ts";
import { formerHistories } from "../bindings.ts";
import type { Session } from "../session.ts";
import type { Target } from "../targets.ts";
import type { Criterion } from "./criterion.ts";
import { type Claimed, type Decided, type Deciding, decide } from "./decide.ts";

/** The shared rules with no judge and no receipt. Without `prove`, nothing is graded. */
export function decideByChecks(
  { project, signal, progress }: Session,
  executor: Executor,
  target: Target,
  found: FoundBindings<Criterion>,
  criteria: readonly Criterion[],
  { claimed, prove }: { claimed: Claimed; prove?: Deciding["prove"] },
): Promise<Decided> {
  return decide(
    {
      executor,
      found,
      claimed,
      prove,
      signal,
      progress,
      snapshot: executor.snapshot,
      settings: { ...project.settings, judge: undefined },
      history: project.ledger.history(target.name, target.subject),
      formerHistories: formerHistories(project, target, found.criteria),
      rules: { whenUnbound: "error" },
      scope: "bound",
      judge: undefined,
      hasJudge: false,
      fresh: true,
    },
    criteria,
  );
}
