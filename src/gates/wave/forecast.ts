import type { WaveMode } from "../../generated/wave.ts";
import type { Project } from "../../project/project.ts";
import type { Extra } from "./extras.ts";
import { roundOf, SANTA_AFTER } from "./loop.ts";
import { isIrreversible } from "./read/demands.ts";
import { modeOf, NEEDS_READER, type Wave } from "./read/plan.ts";
import type { Task } from "./read/task.ts";
import { weaknessOf } from "./weak-command.ts";

// What a run will do, as far as that is known before it starts.

/** Whether the wave's command, or else the suites, will decide the criteria that have no check of their own. */
export function isDecidedByCommand({ settings }: Project, wave: Wave, mode: WaveMode): boolean {
  if (settings.judge || NEEDS_READER.includes(mode) || isIrreversible(wave)) return false;
  if (!wave.command) return mode === "Test" && [settings.tests ?? []].flat().length > 0;
  return mode === "Measurement" || !weaknessOf(wave.command);
}

/** The reviews that a run asks for if nothing fails first. */
export function mostReviews(project: Project, task: Task, wave: Wave, extras: readonly Extra[]): number {
  const mode = modeOf(wave);
  const hasProseState = wave.checkpoints.length > 0 && (!wave.command || weaknessOf(wave.command) !== undefined);
  const isReviewed = mode === "Observation" ? hasProseState : ["Audit", "Review", "Demonstration"].includes(mode);
  const ofMode = isReviewed && !isIrreversible(wave) ? 1 : 0;
  const ofScope = extras.some(({ standing }) => standing === "admitted" || standing === "stray") ? 1 : 0;
  return ofMode + ofScope + (roundOf(project, task, wave).used >= SANTA_AFTER ? 2 : 0);
}
