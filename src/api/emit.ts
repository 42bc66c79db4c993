import { Refusal } from "../base/errors.ts";
import { findGate, GATES } from "../gates/list.ts";
import { type Selection, singleTarget } from "../gates/select.ts";
import type { StrictEvent } from "../generated/event.ts";
import { makeEvent } from "../ledger/event-log.ts";
import type { Project } from "../repo/project.ts";
import { prepareRun } from "../verify/prepare.ts";
import type { Target } from "../verify/targets.ts";
import { quietRequest } from "../verify/targets.ts";
import { type CallOptions, openProject } from "./open.ts";

/** An event with one of these names would answer triggers that nothing has verified. */
export const ANSWERS: readonly string[] = ["verify.completed", "verify.skipped", "verify.refused"];
export const REQUESTED = "verify.requested";

/** Appends a valid event about one subject, at the current commit. It refuses a trigger that the daemon would refuse. */
export async function emit(options: CallOptions & Selection & { name: string }): Promise<StrictEvent> {
  const { name } = options;
  if (ANSWERS.includes(name))
    throw new Refusal("USAGE", `Only a run writes ${name}. To ask for one, emit ${REQUESTED}.`);
  const project = await openProject(options);
  const owner = GATES.find(({ events }) => events?.includes(name));
  // A bare number is a wave only because the event says so. Other subjects are told apart by their form.
  const implied = findGate(options.subjects?.[0]) || owner?.recognises ? undefined : owner;
  const target = await singleTarget(project, { ...options, gate: options.gate ?? implied?.name });
  if (owner || name === REQUESTED) await prepareRun(quietRequest(project, { event: name }), target);
  const revision = (await project.repository.head()) ?? "uncommitted";
  return appendTrigger(project, target, { name, actor: "verdict emit", revision });
}

export function appendTrigger(
  project: Project,
  target: Target,
  { name, actor, revision }: { name: string; actor: string; revision: string },
): StrictEvent {
  const { subject } = target;
  const own = target.gate.address?.(subject);
  const event = makeEvent({
    name,
    actor: { kind: "user", id: actor },
    artifact: { type: "task", id: subject, path: ".", ...own?.artifact, revision },
    payload: { ...own?.payload, gate: target.name, subject },
  });
  project.events.append(event);
  return event;
}
