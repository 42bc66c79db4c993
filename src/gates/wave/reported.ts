import fs from "node:fs";
import path from "node:path";
import type { Pin } from "../../repo/git/pin.ts";
import type { Project } from "../../repo/project.ts";
import { isAdmitted, isInScope, isWorkflowFile } from "./extras.ts";
import { filesUnder, isDeclared } from "./files.ts";
import type { Report } from "./read/executor.ts";
import { isNameOf, namesIn, readOutputs } from "./read/outputs.ts";
import type { Task } from "./read/task.ts";
import type { Fault } from "./sheet.ts";

/** Where the executor's own receipt shows a fault. Each fault's `kind` is the check that it belongs to. */
export async function findingsInReport(project: Project, task: Task, report: Report, pin: Pin): Promise<Fault[]> {
  const files = await pin.files();
  const isProduct = (file: string): boolean => project.isSource(file) && !isWorkflowFile(task, file);
  const written = readOutputs(report.written).outputs.map((output) => output.path);
  const extra = written.filter((file) => isProduct(file) && !isDeclared(task, file));
  const isThere = (file: string): boolean =>
    filesUnder(files, file).length > 0 || fs.existsSync(path.join(project.root, file));
  const absent = extra.filter((file) => !isThere(file));
  const unplanned = [...extra.filter(isThere), ...report.deleted.filter((file) => !isDeclared(task, file))];
  const mentioned = report.words
    .filter((text) => /\b(?:corrected|fixed|edited|changed|modified|updated)\b/i.test(text))
    .flatMap(namesIn)
    .filter((name) => name.includes("/") && !written.some((file) => isNameOf(name, file)))
    .filter((name) => [...files.keys()].some((file) => isNameOf(name, file)));
  return [
    ...absent.map(
      (file): Fault => ({
        ...{ kind: "outputs", severity: "P0", location: file },
        summary: `The executor's receipt claims ${file}, which does not exist. The disk (tier 1) outranks a receipt (tier 2).`,
        fix: "The file should exist, or the receipt should not list it.",
      }),
    ),
    ...unplanned
      .filter((file) => !isAdmitted(task, file) && !isInScope(task, file))
      .map(
        (file): Fault => ({
          ...{ kind: "scope", severity: "P0", location: file },
          summary: `The executor changed ${file}, which is outside the plan and the scope, and recorded no deviation.`,
          fix: "The wave should change its declared outputs only. Undo the change, or name the file under deviations_found.",
        }),
      ),
    ...mentioned.map(
      (name): Fault => ({
        ...{ kind: "scope", severity: "P2", location: name },
        summary: `The executor's receipt speaks of editing ${name}, but does not list it.`,
        fix: "Name the file under deviations_found.",
      }),
    ),
    ...(isUndocumentedBreak(task, report) ? [undocumentedBreak(task, report)] : []),
    ...(/^(?:FAIL|BLOCKED|ERROR)/.test(report.status) ? [ownFailure(report)] : []),
  ];
}

function isUndocumentedBreak({ card, reports }: Task, report: Report): boolean {
  const recorded = reports.filter(
    (each) => each === report || (each.kind === "deviation" && each.wave === report.wave),
  );
  const isMinor = (text: string): boolean => /\b(?:additive|cosmetic)\b/i.test(text) && !/(?<!non-)\bbreak/i.test(text);
  return report.isBreaking && !card.isBreaking && recorded.every(({ deviations }) => deviations.every(isMinor));
}

function undocumentedBreak({ layout }: Task, report: Report): Fault {
  return {
    ...{ kind: "breaking", severity: "P0", location: report.path },
    summary: "The executor declares a BREAKING change, and no deviation records it.",
    fix: `The change should be additive, as ${layout.card} says. Undo the break, or record it under deviations_found or in a deviation receipt.`,
  };
}

function ownFailure({ path: location, status }: Report): Fault {
  return {
    ...{ kind: "executor-status", severity: "P2", location },
    summary: `The executor's receipt says ${status}. This verdict rests on what was observed (tier 1).`,
    fix: "Write the receipt again once the wave is done.",
  };
}
