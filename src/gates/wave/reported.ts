import fs from "node:fs";
import path from "node:path";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { isAdmitted, isInScope, isWorkflowFile } from "./extras.ts";
import { filesUnder, isDeclared } from "./files.ts";
import type { Report } from "./read/executor.ts";
import { readOutputs } from "./read/outputs.ts";
import type { Task } from "./read/task.ts";
import type { Fault } from "./sheet.ts";

/** Where the executor's own receipt shows a fault. Each fault's `kind` is the check that it belongs to. */
export async function findingsInReport(
  project: Project,
  task: Task,
  report: Report,
  snapshot: Snapshot,
): Promise<Fault[]> {
  const faults: Fault[] = [];
  const add = (kind: string, severity: Fault["severity"], location: string, summary: string, fix: string): void =>
    void faults.push({ kind, severity, location, summary, fix });
  const files = await snapshot.files();
  const written = readOutputs(report.written).outputs.map((output) => output.path);
  const extra = written.filter(
    (file) => project.isSource(file) && !isWorkflowFile(task, file) && !isDeclared(task, file),
  );
  const isThere = (file: string): boolean =>
    filesUnder(files, file).length > 0 || fs.existsSync(path.join(project.root, file));

  for (const file of extra.filter((each) => !isThere(each))) {
    const summary = `The executor's receipt claims ${file}, which does not exist. The disk (tier 1) outranks a receipt (tier 2).`;
    add("outputs", "P0", file, summary, "The file should exist, or the receipt should not list it.");
  }
  for (const file of [...extra.filter(isThere), ...report.deleted]) {
    if (isDeclared(task, file) || isAdmitted(task, file) || isInScope(task, file)) continue;
    const summary = `The executor changed ${file}, which is outside the plan and the scope, and recorded no deviation.`;
    const fix =
      "The wave should change its declared outputs only. Undo the change, or name the file under deviations_found.";
    add("scope", "P0", file, summary, fix);
  }
  if (isUndocumentedBreak(task, report)) {
    const fix = `The change should be additive, as ${task.layout.card} says. Undo the break, or record it under deviations_found or in a deviation receipt.`;
    add("breaking", "P0", report.path, "The executor declares a BREAKING change, and no deviation records it.", fix);
  }
  if (/^(?:FAIL|BLOCKED|ERROR)/.test(report.status)) {
    const summary = `The executor's receipt says ${report.status}. This verdict rests on what was observed (tier 1).`;
    add("executor-status", "P2", report.path, summary, "Write the receipt again once the wave is done.");
  }
  return faults;
}

function isUndocumentedBreak({ card, reports }: Task, report: Report): boolean {
  const recorded = reports.filter(
    (each) => each === report || (each.kind === "deviation" && each.wave === report.wave),
  );
  const isMinor = (text: string): boolean => /\b(?:additive|cosmetic)\b/i.test(text) && !/(?<!non-)\bbreak/i.test(text);
  return report.isBreaking && !card.isBreaking && recorded.every(({ deviations }) => deviations.every(isMinor));
}
