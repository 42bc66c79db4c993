import { sha256 } from "../base/digest.ts";
import { explain, messageOf } from "../base/errors.ts";
import type { Receipt } from "../generated/receipt.ts";
import type { View } from "../ledger/projector.ts";
import { type Comparison, Projection } from "../ledger/projector.ts";
import { isVerdict } from "../ledger/receipt.ts";
import type { Project } from "../repo/project.ts";
import type { RecordHooks } from "./announce.ts";

/** The views that a run will write, as they are on disk before it does. */
export function compareRunViews(project: Project, gate: RecordHooks, receipt: Receipt): Comparison[] {
  try {
    const { projection, views } = viewsOfRun(project, gate, receipt);
    return views.map((view) => projection.compare(view));
  } catch {
    // No view may cost a run its receipt. Writing it fails in the same way, and is reported then.
    return [];
  }
}

/** Writes a run's views. Unknown text is overwritten only if its hash is in `overwrites`: the receipt then holds it. */
export function writeRunViews(
  project: Project,
  gate: RecordHooks,
  receipt: Receipt,
  overwrites: Record<string, string>,
): { written: string[]; errors: string[] } {
  const written: string[] = [];
  const errors: string[] = [];
  try {
    const { projection, views } = viewsOfRun(project, gate, receipt);
    for (const view of views) {
      const found = projection.compare(view);
      if (found.state === "foreign" && overwrites[view.path] !== sha256(found.onDisk ?? "")) {
        errors.push(`${view.path} was not written: it changed during the run. "verdict rebuild" shows what to do.`);
        continue;
      }
      if (found.state !== "unchanged") projection.write(found);
      written.push(view.path);
    }
  } catch (error) {
    const cause = explain(error).code === "STORAGE" ? messageOf(error) : explain(error).message;
    errors.push(`A view was not written (${cause}). Once that is fixed, run "verdict rebuild".`);
  }
  return { written, errors };
}

function viewsOfRun(project: Project, gate: RecordHooks, receipt: Receipt): { projection: Projection; views: View[] } {
  const history = project.ledger.history(receipt.gate, receipt.subject);
  const projection = new Projection(project.ledger, gate, () => {
    const verdicts = history.verdicts();
    return verdicts.some(({ id }) => id === receipt.id) ? verdicts : [...verdicts, receipt];
  });
  if (!gate.views || !isVerdict(receipt) || project.settings.views === "off") return { projection, views: [] };
  const views = history.isNewest(receipt) ? gate.newestViews?.(receipt, history) : undefined;
  return { projection, views: views ?? projection.viewsTouchedBy(receipt) };
}
