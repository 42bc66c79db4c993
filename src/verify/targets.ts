import type { Project } from "../repo/project.ts";
import type { Gate, Request } from "./gate.ts";

/** One subject of one gate. */
export interface Target {
  name: string;
  gate: Gate;
  subject: string;
}

export function quietRequest(project: Project, options: Request["options"] = {}): Request {
  return { project, options, progress: () => {} };
}

export function keyOf({ name, subject }: Pick<Target, "name" | "subject">): string {
  return `${name} ${subject}`;
}
