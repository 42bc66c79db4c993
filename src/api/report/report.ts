import path from "node:path";
import { Refusal } from "../../base/errors.ts";
import { didYouMean } from "../../base/text.ts";
import type { Selection } from "../../gates/select.ts";
import { doneSubject } from "../../ledger/done.ts";
import { DONE_GATE } from "../../ledger/paths.ts";
import type { Project } from "../../repo/project.ts";
import { type CallOptions, openProject } from "../open.ts";
import type { BranchChanges } from "./branch/changes.ts";
import { type DoneHistory, readDoneHistory } from "./done-history.ts";
import { htmlReport } from "./html/page.ts";
import { junitReport } from "./junit.ts";
import { markdownReport } from "./markdown.ts";
import { overviewOf, type ReportedSubject } from "./overview.ts";
import { sarifReport } from "./sarif/ledger.ts";

const FORMATS = ["markdown", "html", "junit", "sarif"] as const;
export type ReportFormat = (typeof FORMATS)[number];

export interface ReportOptions extends CallOptions, Selection {
  /** Default: markdown. */
  format?: ReportFormat;
  /** For markdown: summarise what this branch changed since it left this ref. */
  since?: string;
}

export interface Reported {
  format: ReportFormat;
  /** True when there is a subject, and each one is current and passes. */
  ok: boolean;
  /** Worst first. */
  subjects: ReportedSubject[];
  branch?: BranchChanges;
  /** The answers of `verdict done`: on this branch with `since`, and otherwise on all. */
  done: DoneHistory;
  /** The report itself. */
  text: string;
}

/** The ledger as a page, a pull-request summary, or a file for CI. It runs no check. */
export async function report(options: ReportOptions = {}): Promise<Reported> {
  const { format = "markdown", since } = options;
  assertUsage(format, since);
  const project = await openProject(options);
  const subjects = await overviewOf(project, options);
  const branch =
    since === undefined
      ? undefined
      : await (await import("./branch/changes.ts")).branchChanges(project, since, subjects);
  const ok = subjects.length > 0 && subjects.every(({ state }) => state === "pass");
  const branches = branch ? [doneSubject(await project.repository.branch())] : project.ledger.subjects(DONE_GATE);
  const done = readDoneHistory(project.ledger, options.gate || options.subjects?.length ? [] : branches);
  const reported = { format, ok, subjects, branch, done };
  return { ...reported, text: await render(project, reported) };
}

function assertUsage(format: ReportFormat, since: string | undefined): void {
  if (!FORMATS.includes(format)) {
    const hint = didYouMean(format, FORMATS);
    throw new Refusal("USAGE", `There is no format "${format}".${hint} The formats are ${FORMATS.join(", ")}.`);
  }
  if (since !== undefined && format !== "markdown") {
    throw new Refusal("USAGE", `--since makes a Markdown summary. Leave it out, or leave out --format ${format}.`);
  }
}

async function render(project: Project, { format, subjects, branch, done }: Omit<Reported, "text">): Promise<string> {
  if (format === "markdown") return markdownReport(subjects, branch, done);
  if (format === "junit") return junitReport(subjects);
  if (format === "sarif") return sarifReport(subjects, project.root);
  const revision = await project.repository.head();
  const heading = { name: path.basename(project.root), revision, madeAt: new Date().toISOString() };
  return htmlReport(project, subjects, heading, done);
}
