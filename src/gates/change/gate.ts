import { stringsIn } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import type { ChangeDetails } from "../../generated/change.ts";
import type { Inspected, Request, Result, Run, Workflow } from "../../verify/gate.ts";
import { readFirstVersion, toFindings } from "../moved-goals.ts";
import { assertCleanTree, baseOf, digestNonSource } from "./branch.ts";
import { matchingPlan, newestApprovedSpec, readPlan, readSpec } from "./documents.ts";
import { deliverFix, fixOnce } from "./fix.ts";
import { goalsOf, specOfGoal } from "./goals.ts";
import { type ChangeReceipt, conclude, signOff } from "./ladder.ts";
import { renderReport } from "./report.ts";
import { type PreparedChange, round } from "./round.ts";
import { parseSpec } from "./spec.ts";

export const changeGate: Workflow<ChangeDetails, PreparedChange> = {
  kind: "workflow",
  async subjects(request, words) {
    const { repository, cwd, root } = request.project;
    if (words.length > 0) return words.map((word) => repository.relative(word, cwd));
    // A subject is only a path, so the request notes that the spec was derived.
    request.options = { ...request.options, derivedSpec: true };
    return [newestApprovedSpec(root)];
  },
  inspect: ({ project, options }, spec) => read(project, spec, stringsIn(options.plan)[0]),
  prepare,
  staleReason,
  verify,
  subjectOfCriterion: specOfGoal,
  report: renderReport,
  publish: deliverFix,
  restate: (receipt, criteria) => conclude({ ...receipt, criteria, snapshot: undefined }),
  attest: signOff,
  holdForReview({ findings = [], unseen = [], ...result }, items) {
    return conclude({
      ...result,
      unseen,
      findings: [...findings, ...toFindings(items, { severity: "blocker", route: "review" })],
    });
  },
  criteriaAt: (snapshot, file, project) =>
    readFirstVersion(project, snapshot, file, (text) => {
      const spec = parseSpec(text, file);
      return spec.status === "approved" ? goalsOf(spec) : undefined;
    }),
};

/** The base is left out, so that a verdict outlives the merge of its branch. */
async function read(
  project: Request["project"],
  subject: string,
  planPath: string | undefined,
): Promise<Inspected & Pick<PreparedChange, "criteria" | "spec" | "plan">> {
  const spec = readSpec(project.root, subject);
  const plan = readPlan(project.root, planPath ?? matchingPlan(project.root, subject), subject);
  const alsoCriteria = {
    nonGoals: spec.nonGoals.map(({ text }) => text),
    tasks: plan.tasks.map(({ name, files, manifests, generators }) => ({ name, files, manifests, generators })),
  };
  return { snapshot: await project.snapshots.head(), criteria: goalsOf(spec), alsoCriteria, spec, plan };
}

async function staleReason(project: Request["project"], { details }: ChangeReceipt): Promise<string | undefined> {
  if (details.non_source === undefined) return undefined;
  const now = await digestNonSource(project, await project.snapshots.head(), details.files);
  return now === details.non_source ? undefined : "verdict.yaml, or a file that it hides, has changed";
}

async function prepare(request: Request, subject: string): Promise<PreparedChange> {
  const { project, options, progress } = request;
  const { repository } = project;
  const [[namedPlan], [namedBase]] = [stringsIn(options.plan), stringsIn(options.base)];
  const found = await read(project, subject, namedPlan && repository.relative(namedPlan, project.cwd));
  const { snapshot, spec, plan } = found;
  await assertCleanTree(project, [subject, plan.path]);
  const base = await baseOf(repository, snapshot, namedBase);
  if ((await snapshot.changesSince(base.merge_base)).length === 0) {
    const hint = "Commit the work, or name the branch that it was cut from with --base <branch>.";
    throw new Refusal("EMPTY_DIFF", `No source differs from ${base.name}, so there is no change to verify. ${hint}`);
  }

  const names = { spec: subject, plan: plan.path, base: base.name };
  const isNamed = { spec: !options.derivedSpec, plan: namedPlan, base: namedBase };
  const derived = (["spec", "plan", "base"] as const).filter((input) => !isNamed[input]);
  for (const input of derived) progress(`Derived the ${input}: ${names[input]}`);
  return {
    ...found,
    base: base.merge_base,
    origin: { branch: (await repository.branch()) ?? null, base, derived },
    rules: { whenUnbound: "error", textOnly: true },
    options: { plan: plan.path },
    reviews: spec.nonGoals.length > 0 ? 2 : 1,
  };
}

async function verify(run: Run<ChangeDetails>, prepared: PreparedChange): Promise<Result<ChangeDetails>> {
  if (run.options.fix !== true) return round(run, prepared);
  if (!run.judge)
    throw new Refusal("NO_JUDGE", "--fix needs a judge. Set one in verdict.yaml, and leave out --no-judge.");
  if (run.project.settings.checkout?.in_place) {
    throw new Refusal("USAGE", "--fix needs an isolated checkout. Turn off checkout.in_place in verdict.yaml.");
  }
  return fixOnce(run, prepared, await round(run, prepared));
}
