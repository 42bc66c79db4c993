import { basename, dirname } from "node:path";
import { compareText, groupBy, remember, unique } from "../base/collections.ts";
import { digestOf } from "../base/digest.ts";
import { listSome } from "../base/text.ts";
import type { SuiteRun } from "../execution/checks/suites.ts";
import type { Executor } from "../execution/executor.ts";
import { describeChange, type Input, input, listNames, type Marks } from "../execution/reuse/input.ts";
import { isModuleNamed, Tree } from "../execution/reuse/tree.ts";
import type { Decision, Receipt, ReceiptFootprint } from "../generated/receipt.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import { filesToRun } from "../specs/bindings/find.ts";
import { ResultIndex } from "../specs/bindings/result-index.ts";
import { totalDuration } from "../toolchains/result.ts";
import { subjectBindings } from "./bindings.ts";
import type { Inspected } from "./gate.ts";
import { markLocalInputs, needsThisMachine } from "./local-inputs.ts";
import type { Target } from "./targets.ts";

// A receipt says what its tests used, so that any clone can tell whether a change concerns it.

export type ReuseFacts = Pick<Receipt, "footprint" | "reused" | "durations">;

interface Verdict {
  criteria: readonly Decision[];
  findings?: Receipt["findings"];
}

const sourceTrees = new WeakMap<Snapshot, Promise<Tree>>();

/** What a subject's tests read on this machine. It is for `keepLocalInputs`, and not for the receipt. */
export async function describeLocalInputs(
  project: Project,
  target: Target,
  subject: Inspected,
  executor: Executor,
  verdict: Verdict,
): Promise<Marks> {
  if (target.gate.kind === "workflow") return {};
  const files = filesToRun(await subjectBindings(project, target, subject), listChecked(verdict.criteria));
  const used = listRuns(executor, files).flatMap(({ kept }) =>
    (files ?? [...(kept?.keys() ?? [])]).flatMap((file) => kept?.get(file)?.inputs ?? []),
  );
  return markLocalInputs(project, subject.snapshot, unique(used));
}

function listRuns({ runs }: Executor, files: readonly string[] | undefined): SuiteRun[] {
  return runs.filter(({ reports, only }) => reports && (!only || only.some(isAmong(files))));
}

/** What a new receipt keeps of its test files: what they used, which were reused, and how long each took. */
export async function describeReuse(
  project: Project,
  target: Target,
  subject: Inspected,
  executor: Executor,
  verdict: Verdict,
  localInputs: Marks,
): Promise<ReuseFacts> {
  if (target.gate.kind === "workflow") return { reused: listReused(executor.runs, undefined) };

  const found = await subjectBindings(project, target, subject);
  const files = filesToRun(found, listChecked(verdict.criteria));
  const runs = listRuns(executor, files);
  const hasCommand = found.bindings.some(({ test }) => !test);
  const hasNoAdapter = (await executor.suites()).some(({ runner, suite }) => !runner && suite.junit !== undefined);
  const inputs =
    findUntraced(project, verdict) ??
    (hasCommand ? "a command decides one of its criteria" : undefined) ??
    (hasNoAdapter ? "a suite's runner cannot be traced" : undefined) ??
    (files ? listInputs(runs, files) : `${found.needs.everything} may bind any test to it`);
  const footprint = await makeFootprint(project, target, subject, verdict, inputs);
  return {
    footprint: footprint.content && needsThisMachine(localInputs) ? { ...footprint, local: true } : footprint,
    reused: listReused(runs, files),
    durations: sumDurations(runs, files),
  };
}

/** Whether all that a receipt's tests used, and which tests those are, is the same now. */
export async function footprintHolds(
  project: Project,
  target: Target,
  now: Inspected,
  { footprint, criteria }: Receipt,
): Promise<boolean> {
  if (footprint?.content === undefined || footprint.content !== (await digestContent(now, footprint))) return false;
  return footprint.bindings === (await digestBindings(project, target, now, criteria));
}

/** Why a receipt's footprint does not hold, given the source files that differ from those that it verified. */
export async function explainFootprint(
  snapshot: Snapshot,
  footprint: ReceiptFootprint,
  changes: readonly { path: string; change: string }[],
): Promise<string | undefined> {
  const { paths = [], folders = [], globs = [] } = footprint;
  const tree = await sourceTree(snapshot);
  const { globMatcher } = await import("../base/glob.ts");
  const [used, isNamed] = [new Set(paths), globMatcher(globs)];
  const manifests = tree.listManifests(paths);
  const holdsUsed = (file: string): boolean =>
    tree.findSubmodule(file) !== undefined && paths.some((each) => each.startsWith(`${file}/`));
  const edited = changes.filter(
    ({ path }) =>
      used.has(path) || isNamed(path) || manifests.includes(tree.findManifests(path) ?? "") || holdsUsed(path),
  );
  if (edited.length > 0) return `${listSome(edited.map(({ path }) => path))} changed`;
  const moved = changes.filter(({ change }) => change !== "modified").map(({ path }) => path);
  const namesake = moved.find((file) =>
    paths.some((each) => dirname(each) === dirname(file) && isModuleNamed(each, basename(file))),
  );
  if (namesake) return `${namesake} changed`;
  const isListed = (folder: string): boolean =>
    moved.some((file) => (folder === "." ? !file.includes("/") : file.startsWith(`${folder}/`)));
  const folder = folders.findLast(isListed);
  return folder && describeChange(input("folder", folder));
}

export async function hasSameContent(now: Inspected, footprint: ReceiptFootprint): Promise<boolean> {
  return footprint.content === (await digestContent(now, footprint));
}

function listChecked(criteria: readonly Decision[]): string[] {
  return criteria.filter(({ by, verdict }) => by !== "none" || verdict === "error").map(({ id }) => id);
}

function isAmong(files: readonly string[] | undefined): (file: string) => boolean {
  return (file) => files?.includes(file) ?? true;
}

function testsIn({ tests }: SuiteRun, files: readonly string[] | undefined): SuiteRun["tests"] {
  return (
    files?.flatMap((file) =>
      ResultIndex.of(tests)
        .inFile(file)
        .filter((test) => test.file === file),
    ) ?? tests
  );
}

/** What else a verdict rests on, besides passed tests and people. */
function findUntraced({ settings }: Project, { criteria, findings = [] }: Verdict): string | undefined {
  const isJudged = ({ by }: Decision): boolean => by === "judge" || by === "carried";
  if (settings.judge?.when === "always" || criteria.some(isJudged)) return "a judge may read any file";
  if (criteria.some(({ by, verdict }) => by === "check" && verdict !== "pass")) return "a check did not pass";
  if (criteria.some(({ cause }) => cause === "unavailable" || cause === "malformed")) return "the judge gave no answer";
  if (criteria.some(({ by, from }) => by === "check" && from)) return "only some of its criteria were verified";
  return findings.some(({ kind }) => kind === "unbound-failure") ? "a test failed" : undefined;
}

/** The inputs of these test files' results, or why they are not known. */
function listInputs(runs: readonly SuiteRun[], files: readonly string[]): Input[] | string {
  const inputs = files.map((file) => input("file", file));
  for (const run of runs) {
    const withTests = new Set(testsIn(run, files).map(({ file }) => file));
    for (const file of files) {
      const kept = run.kept?.get(file);
      if (!kept && (withTests.has(file) || !run.complete)) return `${file} is not traced`;
      const unknown = kept?.unknown ?? listNames(kept?.inputs ?? [], "source")[0];
      if (unknown !== undefined) return `${file}: ${unknown}`;
      inputs.push(...(kept?.inputs ?? []));
    }
  }
  return unique(inputs).sort();
}

async function makeFootprint(
  project: Project,
  target: Target,
  subject: Inspected,
  { criteria }: Verdict,
  inputs: Input[] | string,
): Promise<ReceiptFootprint> {
  if (typeof inputs === "string") return { unknown: inputs };
  const used = {
    paths: listNames(inputs, "file"),
    folders: listNames(inputs, "folder"),
    globs: listNames(inputs, "glob"),
  };
  return {
    ...used,
    content: await digestContent(subject, used),
    bindings: await digestBindings(project, target, subject, criteria),
  };
}

async function digestContent({ snapshot, alsoSource }: Inspected, footprint: ReceiptFootprint): Promise<string> {
  const { paths = [], folders = [], globs = [] } = footprint;
  const tree = await sourceTree(snapshot);
  const marks = [
    ...paths.map((file) => tree.mark(input("file", file))),
    ...folders.map((folder) => tree.mark(input("folder", folder))),
    ...globs.map((glob) => tree.mark(input("glob", glob))),
    ...tree.listManifests(paths).map((each) => tree.mark(each)),
  ];
  return digestOf([marks, alsoSource]);
}

/** A file outside the footprint can bind one more test, or take a binding away. */
async function digestBindings(
  project: Project,
  target: Target,
  subject: Inspected,
  criteria: readonly Decision[],
): Promise<string> {
  const found = await subjectBindings(project, target, subject);
  const bindings = found.bindings.map(({ criterion, target, problem, displaced }) =>
    [criterion, target, problem !== undefined, displaced].join(" "),
  );
  return digestOf([unique(bindings).sort(), filesToRun(found, listChecked(criteria))?.sort()]);
}

/** As for any verdict, only source counts: not the ledger, the views or `source.ignore`. */
function sourceTree(snapshot: Snapshot): Promise<Tree> {
  return remember(sourceTrees, snapshot, async () => {
    const source = new Map(await snapshot.projectFiles());
    for (const file of source.keys()) if (!snapshot.isSource(file)) source.delete(file);
    return new Tree(source, snapshot.isSource);
  });
}

function listReused(runs: readonly SuiteRun[], files: readonly string[] | undefined): Receipt["reused"] {
  const reused = runs.flatMap((run) =>
    unique(testsIn(run, files).map(({ file }) => file)).flatMap((file) => {
      const origin = run.kept?.get(file)?.origin;
      return origin ? { file, run: { suite: run.name, ...origin } } : [];
    }),
  );
  const byRun = [...groupBy(reused, ({ run }) => digestOf(run)).values()];
  const listed = byRun.flatMap((group) =>
    group[0] ? { ...group[0].run, files: unique(group.map(({ file }) => file)).sort() } : [],
  );
  return listed.length > 0 ? listed.sort((a, b) => compareText(a.finished_at, b.finished_at)) : undefined;
}

export function sumDurations(runs: readonly SuiteRun[], files: readonly string[] | undefined): Receipt["durations"] {
  const tests = runs.flatMap((run) => testsIn(run, files).filter(({ file }) => file !== ""));
  const durations = [...groupBy(tests, ({ file }) => file)].map(([file, own]) => [
    file,
    Math.round(totalDuration(own)),
  ]);
  return durations.length > 0 ? Object.fromEntries(durations) : undefined;
}
