import type { Project } from "../repo/project.ts";
import type { Gate, GateEntry, Listed, Request } from "./gate.ts";

/** One subject of one gate. */
export interface Target {
  name: string;
  gate: Gate;
  subject: string;
}

export interface Skipped {
  gate: string;
  subject: string;
  reason: string;
  /** How to make it eligible. */
  hint?: string;
  /** Whether it still counts for `check` once it has been verified. */
  required?: boolean;
}

/** The eligible subjects of these gates. For a gate that keeps no list, those in the ledger. */
export async function listSubjects(
  project: Project,
  gates: readonly GateEntry[],
): Promise<{ targets: Target[]; skipped: Skipped[] }> {
  const targets: Target[] = [];
  const skipped: Skipped[] = [];
  for (const entry of gates) {
    const { name } = entry;
    const gate = await entry.load();
    const recorded = (): Listed[] => project.ledger.subjects(name).map((subject) => ({ subject }));
    for (const { subject, skip, ...more } of (await gate.list?.(project)) ?? recorded()) {
      if (skip === undefined) targets.push({ name, gate, subject });
      else skipped.push({ gate: name, subject, reason: skip, ...more });
    }
  }
  return { targets, skipped };
}

export function quietRequest(project: Project, options: Request["options"] = {}): Request {
  return { project, options, progress: () => {} };
}

export function keyOf({ name, subject }: Pick<Target, "name" | "subject">): string {
  return `${name} ${subject}`;
}
