import type { Selection } from "../gates/select.ts";
import { bindingComment } from "../specs/bindings/comment.ts";
import { subjectBindings } from "../verify/bindings.ts";
import { type CallOptions, openProject } from "./open.ts";
import { knownTargets, safeSubjectState } from "./status.ts";

export interface UnboundCriterion {
  gate: string;
  subject: string;
  id: string;
  text: string;
  location?: string;
  /** The line to paste above its test. */
  comment: string;
}

/** The criteria that no test or check decides, by the test source and the current receipt. It runs nothing. */
export async function unbound(options: CallOptions & Selection = {}): Promise<{ unbound: UnboundCriterion[] }> {
  const project = await openProject(options);
  const found: UnboundCriterion[] = [];
  for (const target of await knownTargets(project, options)) {
    const { now, receipt, freshness } = await safeSubjectState(project, target);
    if (!now) continue;
    const { bindings } = await subjectBindings(project, target, now);
    const bound = new Set(bindings.flatMap(({ criterion, displaced }) => (displaced ? [] : criterion)));
    const observed =
      freshness === "current" ? receipt?.criteria.filter(({ by, cause }) => by === "check" && !cause) : [];
    const example = bindings.find(({ test }) => test)?.test?.file;
    for (const { id, text, location } of now.criteria) {
      if (bound.has(id) || observed?.some((decision) => decision.id === id)) continue;
      const comment = bindingComment(id, example);
      found.push({ gate: target.name, subject: target.subject, id, text, location, comment });
    }
  }
  return { unbound: found };
}
