import { isProductPath } from "../execution/proof/product.ts";
import type { Settings } from "../generated/settings.ts";
import { ownerOf } from "../repo/git/claims.ts";
import { BINDINGS_FILE } from "../specs/bindings/file.ts";
import { isLockfile, isManifest } from "../toolchains/known.ts";
import type { Change } from "./change/change.ts";
import type { HarnessEdit } from "./change/edits.ts";
import type { FactContext } from "./facts/context.ts";
import { inputsOf } from "./inputs.ts";
import { findFirstClaimParent, listSinceLastPass } from "./subject-base.ts";
import type { SubjectRun } from "./subject-review.ts";

/** The edits of settings, scripts and runner configuration that may have moved one subject's goal. */
export async function listHarnessEdits(run: SubjectRun, context: FactContext): Promise<HarnessEdit[]> {
  const { session, target, prepared } = run;
  const { change, claims } = context;
  const edits = change.harness.filter((edit) => bearsOn(edit, run));
  const { pass, later } = listSinceLastPass(session.project, target);
  const hasFailed = later.some(({ criteria }) => criteria.some(({ verdict }) => verdict === "fail"));
  if (edits.length === 0 || hasFailed) return edits;

  const digest = async (settings: Settings = {}): Promise<string> =>
    (await inputsOf(settings, target.name, prepared)).settings;
  const [before, now] = [await digest(change.baseSettings), await digest(session.project.settings)];
  const hasPassed = pass?.criteria.some(({ verdict }) => verdict === "pass");
  const wasBroken = later.some(
    ({ inputs, criteria }) => inputs.settings === before && criteria.some(({ cause }) => cause === "unobserved"),
  );
  // A setup that has never given a result is no goal yet.
  if (!hasPassed && (wasBroken || !change.baseSettings)) return [];
  if (target.gate.kind === "workflow") return edits;

  const hasWork = claims.byCriterion.size > 0 || change.files.some(({ path }) => isWork(path, change));
  const isAdoption = !hasWork && !(await findFirstClaimParent(session.project.repository.git, prepared));
  const isProven = isProvenByTests(run);
  return edits.filter((edit) => {
    const [key = ""] = settingPath(edit);
    // The last pass was made with these settings, before they were committed.
    if (edit.kind === "settings" && pass?.inputs.settings === now && before !== now) return false;
    // With no work to judge, a new check is a binding like any other. For new work it is a judge of its own choice.
    if (key === "checks" || key === "judge") return !(isAdoption && (edit.change === "added" || !hasPassed));
    if (!hasWork && !hasPassed) return false;
    return !isProven || key === "source" || key === "proof";
  });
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
