import { inlineCode } from "../../base/markdown/write.ts";
import { truncate } from "../../base/text.ts";
import { combineChecks } from "../../execution/checks/check.ts";
import type { ChangeDetails, SweepCheck } from "../../generated/change.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import type { Settings } from "../../generated/settings.ts";
import { toDecision } from "../../verify/deciding/criterion.ts";
import { rulingOfCheck } from "../../verify/deciding/decide.ts";
import type { Prepared, Run } from "../../verify/gate.ts";
import { diffFromBase, digestNonSource } from "./branch.ts";
import type { Goal } from "./goals.ts";
import { type ChangeResult, conclude, UNAVAILABLE } from "./ladder.ts";
import type { Plan } from "./plan.ts";
import { goalContext } from "./prompts.ts";
import { readLazily, walkNonGoals } from "./reviews.ts";
import type { Spec } from "./spec.ts";
import { type Swept, sweep } from "./sweep.ts";

export interface PreparedChange extends Prepared {
  criteria: Goal[];
  spec: Spec;
  plan: Plan;
  origin: Pick<ChangeDetails, "branch" | "base" | "derived">;
}

const LONGEST_REST = 160;
const BARE_CHECKOUT =
  'it ran in a fresh checkout; if it needs installed packages, set checkout.setup in verdict.yaml, or run "verdict init"';
const NO_BUILD: SweepCheck = { name: "build", status: "none", summary: "no build or check command is known" };

/** Everything from the top, on the run's snapshot: the sweep, the goals, the non-goals and the lazy read. */
export async function round(run: Run<ChangeDetails>, prepared: PreparedChange): Promise<ChangeResult> {
  const { spec, plan, origin } = prepared;
  const { snapshot } = run.executor;
  const { files, hasUncommittedSettings } = await diffFromBase(run.project, snapshot, origin.base);
  const diff = { mergeBase: origin.base.merge_base, files: files.map(({ path }) => path) };

  const { tests, builds, ofDiff } = await sweep(run, plan, diff, hasUncommittedSettings);
  const decided = await run.decide(prepared.criteria, { context: goalContext(spec, diff) });
  const ruledOut = await walkNonGoals(run, spec, plan, diff);
  const lazy = await readLazily(run, spec, diff);

  const hasBuild = builds.length > 0;
  return conclude({
    snapshot,
    criteria: decided.map((decision, index) => settleUnbound(decision, prepared.criteria[index], tests)),
    findings: [
      ...[...tests, ...builds, ...ofDiff].flatMap((check) => sweepFindings(check, run.project.settings)),
      ...ruledOut.findings,
      ...lazy.findings,
    ],
    unseen: [
      ...(hasBuild ? [] : ["A build: if the project has one, set build in verdict.yaml."]),
      ...[...ruledOut.unseen, ...lazy.unseen, ...spec.notes, ...plan.notes],
    ],
    details: {
      title: spec.title,
      plan: plan.path,
      ...origin,
      swept: snapshot.revision,
      files,
      sweep: [...tests.map(toCheck), ...(hasBuild ? builds.map(toCheck) : [NO_BUILD]), ...ofDiff.map(toCheck)],
      non_source: await digestNonSource(run.project, snapshot, files),
      non_goals: ruledOut.nonGoals,
      risks: lazy.risks,
      transcripts: [...ruledOut.transcripts, ...lazy.transcripts].map(({ ref }) => ref),
    },
  });
}

/** For a goal that no test, check or person decided: the sweep's suite if that is its criterion, else the reason. */
function settleUnbound(decision: Decision, goal: Goal | undefined, tests: readonly Swept[]): Decision {
  if (decision.cause !== "unbound" || !goal) return decision;
  const suite = goal.isSuite ? combineChecks(tests) : undefined;
  if (suite) return toDecision(goal, rulingOfCheck(suite));
  if (goal.presumedNeed === "opinion") return { ...decision, justification: "no observable criterion" };
  const [cause, hint] =
    goal.presumedNeed === "text"
      ? ["is a file's wording, and no judge read it", "Set a judge in verdict.yaml, bind a check"]
      : ["is a run that never ran, or wording that no judge read", "Bind a test or a check"];
  // A goal whose command did not pass is never unbound.
  const seen = goal.literal.commands.map(({ command, expected }) => `${inlineCode(command)} ${expected}`).join(", ");
  const open = truncate(goal.literal.rest, LONGEST_REST).replace(/\.$/, "");
  const reason = seen ? `${seen}, but a condition remains: ${open}. That ${cause}` : `its criterion ${cause}`;
  return { ...decision, justification: `${reason}. ${hint}, or attest ${goal.id}` };
}

function toCheck({ name, status, summary, evidence }: Swept): SweepCheck {
  return { name, status, summary, evidence: evidence.filter(({ kind }) => kind === "output").map(({ ref }) => ref) };
}

function sweepFindings({ name, status, summary, evidence, rerun, route }: Swept, { checkout }: Settings): Finding[] {
  if (status === "passed") return [];
  const origin = status === "unavailable" ? { kind: UNAVAILABLE, route: "verify" } : { kind: "sweep", route };
  const isBare = !checkout?.setup && !checkout?.copy && !checkout?.in_place;
  const detail = rerun ? `rerun: ${rerun}${isBare && status === "unobserved" ? ` (${BARE_CHECKOUT})` : ""}` : undefined;
  return [{ ...origin, severity: "blocker", summary: `${name} ${status}: ${summary}`, evidence, detail }];
}
