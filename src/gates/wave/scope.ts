import { unique } from "../../base/collections.ts";
import { listSome } from "../../base/text.ts";
import { type Extra, names } from "./extras.ts";
import type { Task } from "./read/task.ts";
import { askReviewer, bullets } from "./review.ts";
import type { Context, Fault } from "./sheet.ts";

const SCOPE = { id: "scope", description: "Nothing is out of scope", tier: 1 } as const;
const MOST_LISTED = 50;

/** The scope file is prose and may name a declared output, so only files that no wave declares are held against it. */
export async function checkScope(context: Context): Promise<void> {
  const { run, sheet, task, base, extras } = context;
  const barred = extras.flatMap((extra) => barredBy(task, extra) ?? []);
  const reported = context.reported.filter(
    ({ kind, location }) => kind === "scope" && !barred.some((fault) => fault.location === location),
  );
  const faults = [...barred, ...reported];
  const open = extras.filter(
    ({ file }) => !faults.some(({ location, severity }) => location === file && severity === "P0"),
  );
  const filesOf = (...standings: Extra["standing"][]): string[] =>
    open
      .filter(({ standing }) => standings.includes(standing))
      .map(({ file }) => file)
      .slice(0, MOST_LISTED);
  const severity = run.project.settings.wave?.undeclared === "warn" ? "P2" : "P0";
  faults.push(
    ...filesOf("stray").map((file) => undeclared(file, severity)),
    ...filesOf("incidental").map((file) => undeclared(file, "P2")),
  );

  const seen = `changed and not declared: ${listSome(extras.map(({ file }) => file)) || "none"}`;
  if (!base && faults.length === 0) sheet.skip(SCOPE, "the repository has no commit to compare with");
  else sheet.record(SCOPE, seen, faults);
  const unread = filesOf("admitted", "stray");
  if (unread.length > 0 && !sheet.hasFailed) await judgeExtras(context, unread);
}

function barredBy(task: Task, { file, standing }: Extra): Fault | undefined {
  const rule = task.scope.outside.find((text) => names(text, file));
  const isReserved = standing === "stray" && /(?:^|\/)\.(?:claude|wabblespec)\//.test(file);
  if (!rule && !isReserved) return undefined;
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
  const subject = { id: "scope-review", description: "Undeclared files fit the scope's wording", tier: 3 } as const;
  if (!context.run.judge) return context.sheet.skip(subject, `no judge read ${listSome(files)}`);
  await askReviewer(context, subject, {
    task: "scope-review",
    severity: "P0",
    brief: [
      "Some files changed although the plan does not declare them. Report each one that does work which the scope excludes, with the file as its location. Report nothing else.",
      bullets("The files", files),
      bullets("In scope", scope.inside),
      bullets("Out of scope", unique(scope.outside)),
    ],
  });
}
