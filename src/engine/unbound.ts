import { bindingComment, findMentions } from "../checks/mentions.ts";
import { type CallOptions, openProject } from "./open.ts";
import { knownTargets, safeStanding } from "./status.ts";
import type { Selection } from "./targets.ts";

export interface UnboundCriterion {
  gate: string;
  subject: string;
  id: string;
  location?: string;
  /** The line to paste above its test. */
  comment: string;
}

/** The criteria that no test or check decides, by the test source and the current receipt. It runs nothing. */
export async function unbound(options: CallOptions & Selection = {}): Promise<{ unbound: UnboundCriterion[] }> {
  const project = await openProject(options);
  const found: UnboundCriterion[] = [];
  for (const target of await knownTargets(project, options)) {
    const { now, receipt, freshness } = await safeStanding(project, target);
    if (!now) continue;
    const mentions = await findMentions(
      now.pin,
      now.criteria.map(({ id }) => id),
    );
    const observed =
      freshness === "current" ? receipt?.criteria.filter(({ by, cause }) => by === "check" && !cause) : [];
    const example = [...mentions.values()].flat()[0]?.path;
    for (const { id, location, literal } of now.criteria) {
      const isChecked = project.settings.checks?.[id] !== undefined || literal?.settles;
      if (isChecked || mentions.get(id)?.length || observed?.some((decision) => decision.id === id)) continue;
      found.push({ gate: target.name, subject: target.subject, id, location, comment: bindingComment(id, example) });
    }
  }
  return { unbound: found };
}
