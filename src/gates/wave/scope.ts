import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { listSome } from "../../base/text.ts";
import type { Decision } from "../../generated/receipt.ts";
import { forbidsChanges } from "../files.ts";
import { type Extra, names, outputsInQuestion } from "./extras.ts";
import { filesUnder } from "./files.ts";
import { covers, type Output } from "./read/outputs.ts";
import type { Task } from "./read/task.ts";
import { askReviewer, bullets } from "./review.ts";
import type { Context, Fault } from "./sheet.ts";

const SCOPE = { id: "scope", description: "Nothing is out of scope", tier: 1 } as const;
const MOST_LISTED = 50;

/** Out of Scope bars any undeclared file that it names, and a declared one where it forbids changing that file. */
export async function checkScope(context: Context): Promise<void> {
  const { run, sheet, task, base, extras } = context;
  const barred = [...extras.flatMap((extra) => barredBy(task, extra) ?? []), ...(await barredOutputs(context))];
  const reported = context.reported.filter(
    ({ kind, location }) => kind === "scope" && !barred.some((fault) => fault.location === location),
  );
  const faults = [...barred, ...reported];
  const open = extras.filter(
    ({ file }) => !faults.some(({ location, severity }) => location === file && severity === "P0"),
  );
  const filesOf = (...kinds: Extra["kind"][]): string[] =>
    open
      .filter(({ kind }) => kinds.includes(kind))
      .map(({ file }) => file)
      .slice(0, MOST_LISTED);
  const severity = run.project.settings.wave?.undeclared === "warn" ? "P2" : "P0";
  faults.push(
    ...filesOf("unexplained").map((file) => undeclared(file, severity)),
    ...filesOf("incidental").map((file) => undeclared(file, "P2")),
  );

  const seen = `changed and not declared: ${listSome(extras.map(({ file }) => file)) || "none"}`;
  if (!base && faults.length === 0) sheet.skip(SCOPE, "the repository has no commit to compare with");
  else sheet.record(SCOPE, seen, faults);
  const unread = [...filesOf("admitted", "unexplained"), ...outputsInQuestion(task, context.wave)];
  if (unread.length > 0 && !sheet.hasFailed) await judgeExtras(context, unread);
}

function barredBy(task: Task, { file, kind }: Extra): Fault | undefined {
  const rule = task.scope.outside.find((text) => names(text, file));
  const isReserved = kind === "unexplained" && /(?:^|\/)\.(?:claude|wabblespec)\//.test(file);
  return rule || isReserved ? outOfScope(file, rule) : undefined;
}

async function barredOutputs(context: Context): Promise<Fault[]> {
  const { task, wave, snapshot, base } = context;
  const changed = new Set((await snapshot.changesSince(base)).map(({ path }) => path));
  const unchanged = await unchangedOutputs(context);
  // A folder or a glob stands for the files in it that changed.
  const files = wave.outputs.flatMap(({ path }) => {
    const inside = [...changed].filter((file) => covers(path, file));
    return inside.length > 0 || unchanged.includes(path) ? inside : [path];
  });
  return unique(files).flatMap((file) => {
    const rule = task.scope.outside.find((text) => forbidsChanges(text, (words) => names(words, file)));
    return rule ? outOfScope(file, rule) : [];
  });
}

function outOfScope(file: string, rule: string | undefined): Fault {
  return {
    severity: "P0",
    location: file,
    summary: `${file} is out of scope: ${rule ? `"${rule}"` : "product work may not write in the tools' own folders"}.`,
    fix: "The file should be as it was before the task. Undo the change, or have the scope changed.",
  };
}

function undeclared(file: string, severity: Fault["severity"]): Fault {
  return {
    severity,
    location: file,
    summary: `${file} changed, and neither the plan nor the scope names it.`,
    fix: "The wave should change its declared outputs only. Undo the change, declare it, or name it under deviations_found. If it is not the task's, list it under source.ignore in verdict.yaml.",
  };
}

async function judgeExtras(context: Context, files: readonly string[]): Promise<void> {
  const { scope } = context.task;
  const subject = { id: "scope-review", description: "Changed files fit the scope's wording", tier: 3 } as const;
  if (!context.run.judge) return context.sheet.skip(subject, `no judge read ${listSome(files)}`);
  await askReviewer(context, subject, {
    task: "scope-review",
    severity: "P0",
    brief: [
      "Some changed files are not in the plan, or are mentioned under Out of scope. Report each one that does work which the scope excludes, with the file as its location. Report nothing else.",
      bullets("The files", files),
      bullets("In scope", scope.inside),
      bullets("Out of scope", unique(scope.outside)),
    ],
  });
}

/** An output that is as it was before the task is no evidence of work, unless the command or a review looked at it. */
export async function holdUnchanged(context: Context, decisions: readonly Decision[]): Promise<void> {
  const { sheet, wave } = context;
  const wasRead = sheet.checks.some(({ tier, result }) => tier === 3 && result === "PASS");
  if (wasRead || (decisions.length > 0 && decisions.every(({ verdict }) => verdict === "pass"))) return;
  const command = context.weakness ? "" : (wave.command ?? "");
  const unchanged = (await unchangedOutputs(context)).filter((file) => !command.includes(path.posix.basename(file)));
  if (unchanged.length === 0) return;
  const cause = `Unchanged since the task began, and checked by nothing: ${listSome(unchanged)}.`;
  sheet.unseen.push(cause);
  if (unchanged.length === wave.outputs.length) sheet.wait("attestation", `${cause} A person must confirm the work.`);
  else sheet.partial ??= cause;
}

/** The declared outputs that are as the task found them, as far as history can tell. */
async function unchangedOutputs(context: Context): Promise<string[]> {
  const { run, snapshot, wave, base } = context;
  if (!base) return [];
  const [before, now] = await Promise.all([run.project.snapshots.commit(base).files(), snapshot.files()]);
  const isSame = ({ path: declared }: Output): boolean =>
    [...filesUnder(before, declared), ...filesUnder(now, declared)].every(
      (file) => before.get(file)?.id === now.get(file)?.id,
    );
  // A repository's first commit may hold the plan together with the files that the wave created.
  const isFirst = (await snapshot.git.resolveCommit(`${base}^`)) === undefined;
  const isEdit = ({ action, note }: Output): boolean => action === "modify" || /\b(?:add|append|fix)/i.test(note);
  const same = wave.outputs.filter((output) => isSame(output) && (!isFirst || isEdit(output)));
  const paths = same.map((output) => output.path);
  if (paths.length === 0 || before.has(context.task.layout.card)) return paths;
  return (await wasCommittedSinceCard(context, paths)) ? [] : paths;
}

/** Where git does not hold the card, the base is a guess that may lie after the work. */
async function wasCommittedSinceCard({ run, snapshot, task }: Context, paths: readonly string[]): Promise<boolean> {
  const written = fs.statSync(path.join(run.project.root, task.layout.card)).mtimeMs;
  const committed = await snapshot.git.text(["log", "-1", "--format=%ct", "HEAD", "--", ...paths]);
  return Number(committed) * 1_000 > written;
}
