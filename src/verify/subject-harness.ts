import { filterInTurn } from "../base/collections.ts";
import { observe } from "../execution/checks/command.ts";
import { isProductPath } from "../execution/proof/product.ts";
import { findSandbox } from "../execution/sandbox/find.ts";
import type { Inputs, Receipt } from "../generated/receipt.ts";
import { compare } from "../repo/comparison.ts";
import { ownerOf } from "../repo/git/claims.ts";
import { SetupFailure } from "../repo/git/workspace.ts";
import { BINDINGS_FILE } from "../specs/bindings/file.ts";
import { isLockfile, isManifest } from "../toolchains/known.ts";
import type { Change } from "./change/change.ts";
import type { HarnessEdit } from "./change/edits.ts";
import type { FactContext } from "./facts/context.ts";
import { inputsOf } from "./inputs.ts";
import { findFirstClaimParent, listSinceLastPass } from "./subject-base.ts";
import type { SubjectRun } from "./subject-run.ts";

/**
 * The edits of settings, scripts and runner configuration that may have moved one subject's goal. After a failure they
 * all count. Otherwise the ordinary work that docs/daemon.md lists is left out.
 */
export async function listHarnessEdits(run: SubjectRun, context: FactContext): Promise<HarnessEdit[]> {
  const { session, target, prepared } = run;
  const { change, claims } = context;
  let edits = change.harness.filter((edit) => bearsOn(edit, run) && !isFirstJudge(edit, run, change));
  const { pass, later } = listSinceLastPass(session.project, target);
  const hasFailed = later.some(({ criteria }) => criteria.some(({ verdict }) => verdict === "fail"));
  if (edits.length === 0 || hasFailed) return edits;

  const before = await inputsOf(change.baseSettings ?? {}, target.name, prepared);
  const now = await inputsOf(session.project.settings, target.name, prepared);
  const hasPassed = pass?.criteria.some(({ verdict }) => verdict === "pass");
  const runWithoutResult = later.findLast(
    ({ inputs, criteria }) =>
      inputs.settings === before.settings && criteria.some(({ cause }) => cause === "unobserved"),
  );
  // A setup that has never given a result is no goal yet, so it may be repaired.
  if (!hasPassed && (!change.baseSettings || (runWithoutResult && (await isSameWork(runWithoutResult, now, change)))))
    edits = await filterInTurn(edits, (edit) => isCheckThatPassesOnBase(edit, context));
  if (target.gate.kind === "workflow") return edits;

  const hasWork = claims.byCriterion.size > 0 || change.files.some(({ path }) => isWork(path, change));
  const isAdoption = !hasWork && !(await findFirstClaimParent(session.project.repository.git, prepared));
  const isProven = isProvenByTests(run);
  // The subject has already passed under today's settings, before they were committed.
  const hasPassedUncommitted = pass?.inputs.settings === now.settings && before.settings !== now.settings;
  return edits.filter((edit) => {
    const [key = ""] = settingPath(edit);
    if (edit.kind === "settings" && hasPassedUncommitted) return false;
    // While verdict is being adopted, a new check is just a binding. Beside new work, the work would pick its own judge.
    if (key === "checks" || key === "judge") return !(isAdoption && (edit.change === "added" || !hasPassed));
    if (!hasWork && !hasPassed) return false;
    // These two keys decide what a proof breaks and runs, so no proof can clear an edit of them.
    return !isProven || key === "source" || key === "proof";
  });
}

/** Adding a first judge moves no goal if the work cannot steer it, or if there is no criterion for it to pass. */
function isFirstJudge(edit: HarnessEdit, { session, prepared }: SubjectRun, { baseSettings }: Change): boolean {
  const { judge } = session.project.settings;
  if (settingPath(edit)[0] !== "judge" || !judge || baseSettings?.judge) return false;
  return prepared.criteria.length === 0 || !(judge.command ?? judge.base_url ?? judge.args);
}

/** If only the setup has changed since a run that gave no result, the setup was at fault and not the work. */
async function isSameWork({ inputs, revision }: Receipt, now: Inputs, change: Change): Promise<boolean> {
  const { project, head } = change;
  if (inputs.source === now.source) return true;
  if (!(await project.repository.git.resolveCommit(revision))) return false;
  const { files } = await compare(project, project.snapshots.commit(revision), head);
  return !files.some(({ path }) => isWork(path, change));
}

/** A check also gives no result while its program is unbuilt. So its replacement is a repair only if it fails on the base. */
async function isCheckThatPassesOnBase(
  edit: HarnessEdit,
  { session, change: { base } }: FactContext,
): Promise<boolean> {
  const command = edit.after;
  if (settingPath(edit)[0] !== "checks" || command === undefined) return false;
  const sandbox = await findSandbox(base);
  if ("reason" in sandbox) return true;
  const executor = await session.isolatedExecutorFor(base);
  try {
    return (await executor.pristine((checks) => observe({ ...checks, sandbox }, command))).exitCode === 0;
  } catch (error) {
    if (error instanceof SetupFailure) return true;
    throw error;
  }
}

/** Setting up touches documents, dotfiles, manifests, bindings, tests and the harness itself. All else may be work. */
function isWork(file: string, { project, harness }: Change): boolean {
  const isSetup = file === BINDINGS_FILE || /\.md$|^\./.test(file) || isManifest(file) || isLockfile(file);
  return project.isSource(file) && isProductPath(file) && !isSetup && !harness.some(({ at }) => at === file);
}

/** Tests that notice broken code under today's setup did not pass because of an edit to it. A command gives no such proof. */
function isProvenByTests({ session, decided }: SubjectRun): boolean {
  const { checks = {} } = session.project.settings;
  return decided.decisions.every(
    ({ id, verdict, proof }) => checks[id] === undefined && (verdict !== "pass" || proof?.grade === "proven"),
  );
}

/** Hooks, the settings of other gates and the checks of other subjects decide nothing in this run. */
function bearsOn(edit: HarnessEdit, { session, target, prepared }: SubjectRun): boolean {
  if (edit.kind !== "settings") return edit.kind !== "hook";
  const [key, inner = ""] = settingPath(edit);
  if (key === "checks") return prepared.criteria.some(({ id }) => ownerOf(id) === ownerOf(inner));
  const isOtherGate = key !== target.name && session.gates.some(({ name }) => name === key);
  return key !== "signers" && inner !== "include" && !isOtherGate;
}

function settingPath({ kind, at }: HarnessEdit): string[] {
  return kind === "settings" ? at.split(": ").slice(1) : [];
}
