import { isSpecSource } from "../../../gates/list.ts";
import type { Decision, Receipt } from "../../../generated/receipt.ts";
import type { ChangedFile } from "../../../repo/git/snapshot.ts";
import type { Project } from "../../../repo/project.ts";
import { reviewHarnessEdit } from "../../../rules/harness-changed.ts";
import type { Edit } from "../../../verify/change/edits.ts";
import { changedSettings } from "../../../verify/change/settings.ts";
import { keyOf } from "../../../verify/targets.ts";
import { verdictAt } from "../../baseline.ts";
import { readBranch } from "../../branch.ts";
import type { Review } from "../../done/answer.ts";
import { type ReportedSubject, stateOf } from "../overview.ts";
import { DECIDERS, stateName } from "../wording.ts";
import { changedCriteria } from "./criteria.ts";
import { changedSupportFiles } from "./files.ts";
import { type ChangedTest, changedTests } from "./tests.ts";

export interface ChangedVerdict {
  /** A criterion, or a gate and its subject. */
  id: string;
  before: string;
  now: string;
}

export interface BranchChanges {
  since: string;
  /** The commit at which the branch left `since`. */
  base: string;
  verdicts: ChangedVerdict[];
  criteria: Edit[];
  tests: ChangedTest[];
  settings: Edit[];
  /** Changes to test scripts, runner configuration and hooks. */
  harness: Review[];
  /** Every changed test, fixture, script and hook. */
  files: ChangedFile[];
}

const NO_VERDICT = "no verdict";

/** What a branch did to the verdicts, and to the things that decide them. */
export async function branchChanges(
  project: Project,
  since: string,
  subjects: readonly ReportedSubject[],
): Promise<BranchChanges> {
  const { change } = await readBranch(project, since);
  const { base: snapshot, baseSettings: settings } = change;
  const verdicts: ChangedVerdict[] = [];
  for (const subject of subjects) {
    const target = { name: subject.gate, subject: subject.subject };
    const before = await verdictAt(snapshot, target);
    // A finished ticket or wave goes stale with the next commit, which is no news on every later branch.
    const isHistory = subject.state === "stale" && !isSpecSource(subject.gate);
    if (!isHistory || before?.id !== subject.receipt?.id)
      verdicts.push(...changedVerdicts(keyOf(target), before, subject));
  }
  return {
    since,
    base: snapshot.commit,
    verdicts: verdicts.toSorted((a, b) => Number(a.now.startsWith("pass")) - Number(b.now.startsWith("pass"))),
    criteria: changedCriteria(change),
    tests: await changedTests(change),
    settings: changedSettings(settings, project.settings),
    harness: change.harness.filter(({ kind }) => kind !== "settings").map(reviewHarnessEdit),
    files: changedSupportFiles(change),
  };
}

/** A row for each criterion that changed; one for the whole subject where those do not tell its change. */
function changedVerdicts(name: string, before: Receipt | undefined, subject: ReportedSubject): ChangedVerdict[] {
  const earlier = new Map(before?.criteria.map((decision) => [decision.id, verdictName(decision)]));
  const rows = subject.criteria
    .flatMap(({ id, decision }) =>
      decision && (decision.cause !== "unbound" || earlier.has(id))
        ? [{ id, before: earlier.get(id) ?? NO_VERDICT, now: verdictName(decision) }]
        : [],
    )
    .filter((row) => row.before !== row.now);
  const was = before ? stateOf(before) : "never";
  const isTold = rows.some(({ now }) => subject.state === "incomplete" || now.startsWith(subject.state));
  if (was === subject.state || isTold) return rows;
  return [{ id: name, before: before ? was : NO_VERDICT, now: stateName(subject.state) }, ...rows];
}

/** A pass that moves from a check to a judge or a person is a change too. */
function verdictName({ verdict, by }: Decision): string {
  return verdict === "pass" ? `pass, by ${DECIDERS[by === "carried" ? "judge" : by]}` : verdict;
}
