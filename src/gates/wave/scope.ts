import path from "node:path";
import { unique } from "../../base/collections.ts";
import { listSome, plural } from "../../base/text.ts";
import { LEDGER_FOLDER } from "../../ledger/paths.ts";
import { isDeclared } from "./files.ts";
import { covers, isNameOf, namesIn } from "./read/outputs.ts";
import type { Task } from "./read/task.ts";
import { askReviewer, bullets } from "./review.ts";
import type { Context, Fault } from "./sheet.ts";

const SCOPE = { id: "scope", description: "Nothing is out of scope", tier: 1 } as const;
const MOST_LISTED = 50;

/** The scope file is prose and may name a declared output, so only files that no wave declares are held against it. */
export async function checkScope(context: Context): Promise<void> {
  const { run, sheet, task, pin, base, report } = context;
  const changed = base ? (await pin.changesSince(base)).map((change) => change.path) : [];
  const claimed = [...(report?.written ?? []), ...(report?.deleted ?? [])].filter(pin.isSource);
  const { home } = task.layout;
  const extra = unique([...changed.filter((file) => home === "." || covers(home, file)), ...claimed]).filter(
    (file) => !isDeclared(task, file) && !isWorkflowFile(task, file),
  );
  const barred = extra.flatMap((file) => barredBy(task, file) ?? []);
  const reported = context.reported.filter(
    ({ kind, location }) => kind === "scope" && !barred.some((fault) => fault.location === location),
  );
  const faults = [...barred, ...reported];
  const unexplained = extra.filter(
    (file) => !faults.some(({ location }) => location === file) && !isAdmitted(task, file) && !isInScope(task, file),
  );
  const isStrict = run.project.settings.wave?.undeclared === "fail";
  faults.push(...unexplained.slice(0, MOST_LISTED).map((file) => undeclared(file, isStrict)));

  if (!base && faults.length === 0) sheet.skip(SCOPE, "the repository has no commit to compare with");
  else
    sheet.record(
      SCOPE,
      `${plural(changed.length, "file")} changed; not declared: ${listSome(extra) || "none"}`,
      faults,
    );
  if (unexplained.length > 0 && !sheet.hasFailed) await judgeExtras(context, unexplained);
}

/** The workflow's own files, wherever its workspace is. */
export function isWorkflowFile({ layout }: Task, file: string): boolean {
  const { workspace, plan, card, receipts } = layout;
  const own = ["scope.md", "decisions.md", "sessions", "checkpoints"].map((name) => path.posix.join(workspace, name));
  return (
    [plan, card, receipts, ...own].some((each) => covers(each, file)) || path.posix.dirname(file) === LEDGER_FOLDER
  );
}

export function isAdmitted({ reports }: Task, file: string): boolean {
  return reports.some(({ deviations }) => deviations.some((text) => names(text, file)));
}

export function isInScope({ scope }: Task, file: string): boolean {
  return scope.inside.some((text) => names(text, file));
}

/** Whether prose names a file: by its path or the end of it, its folder, a glob, or its extension. */
function names(text: string, file: string): boolean {
  return namesIn(text).some(
    (name) =>
      isNameOf(name, file) ||
      (/^\.\w+$/.test(name) && file.endsWith(name)) ||
      (name.endsWith("/") ? `/${file}`.includes(`/${name}`) : covers(name, file)) ||
      (name.includes("*") && covers(`**/${name}`, file)),
  );
}

function barredBy(task: Task, file: string): Fault | undefined {
  const rule = task.scope.outside.find((text) => names(text, file));
  const isReserved = /(?:^|\/)\.(?:claude|wabblespec)\//.test(file) && !/\/settings\.local\.json$/.test(file);
  if (!rule && (!isReserved || isAdmitted(task, file) || isInScope(task, file))) return undefined;
  return {
    severity: "P0",
    location: file,
    summary: `${file} is out of scope: ${rule ? `"${rule}"` : "product work may not write in the tools' own folders"}.`,
    fix: "The file should be as it was before the task. Undo the change, or have the scope changed.",
  };
}

function undeclared(file: string, isStrict: boolean): Fault {
  return {
    severity: isStrict ? "P0" : "P2",
    location: file,
    summary: `${file} changed, and neither the plan nor the scope names it.`,
    fix: "The wave should change its declared outputs only. Undo the change, declare it, or name it under deviations_found.",
  };
}

async function judgeExtras(context: Context, files: readonly string[]): Promise<void> {
  const { scope } = context.task;
  const subject = { id: "scope-review", description: "Undeclared files fit the scope's wording", tier: 3 } as const;
  if (!context.run.judge) return context.sheet.skip(subject, `no judge read ${listSome(files)}`);
  await askReviewer(context, subject, {
    task: "scope-review",
    severity: "P0",
    brief: [
      "Some files changed although the plan does not declare them. Report each one that does work which the scope excludes, with the file as its location. Report nothing else.",
      bullets("The files", files.slice(0, MOST_LISTED)),
      bullets("In scope", scope.inside),
      bullets("Out of scope", unique(scope.outside)),
    ],
  });
}
