import type { Project } from "../../repo/project.ts";
import type { Extra } from "./extras.ts";
import { roundOf, SANTA_AFTER } from "./loop.ts";
import { isIrreversible } from "./read/demands.ts";
import { type Modes, needsReader } from "./read/modes.ts";
import type { Wave } from "./read/plan.ts";
import type { Task } from "./read/task.ts";
import { outputsInQuestion } from "./scope-rules.ts";

// What a run will do, as far as that is known before it starts.

interface Checking {
  wave: Wave;
  modes: Modes;
  weakness: string | undefined;
}

/** Whether the wave's command, or else the suites, will decide the criteria that have no check of their own. */
export function isDecidedByCommand({ settings }: Project, { wave, modes, weakness }: Checking): boolean {
  if (settings.judge || needsReader(modes) || isIrreversible(wave)) return false;
  if (!wave.command) return modes.includes("Test") && [settings.tests ?? []].flat().length > 0;
  return !weakness;
}

/** The reviews that a run asks for if nothing fails first. */
export function mostReviews(project: Project, task: Task, checking: Checking, extras: readonly Extra[]): number {
  const { wave, modes, weakness } = checking;
  const hasProseState = wave.checkpoints.length > 0 && (!wave.command || weakness !== undefined);
  const reviewed = modes.filter((mode) =>
    mode === "Observation" ? hasProseState : ["Audit", "Review", "Demonstration"].includes(mode),
  );
  const ofModes = isIrreversible(wave) ? 0 : reviewed.length;
  const hasExtras = extras.some(({ standing }) => standing === "admitted" || standing === "stray");
  const ofScope = hasExtras || outputsInQuestion(task, wave).length > 0 ? 1 : 0;
  return ofModes + ofScope + (roundOf(project, task, wave).used >= SANTA_AFTER ? 2 : 0);
}
