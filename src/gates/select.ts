import { unique } from "../base/collections.ts";
import { Refusal } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { printable, truncate } from "../base/text.ts";
import type { Project } from "../repo/project.ts";
import type { GateEntry, Request } from "../verify/gate.ts";
import { listSubjects, quietRequest, type Skipped, type Target } from "../verify/targets.ts";
import { findGate, GATES, gateNamed, SPEC_SOURCES } from "./list.ts";

/** Which subjects a call is about. */
export interface Selection {
  /** Without it, the first of `subjects` may name the gate; otherwise each one's form does. */
  gate?: string;
  subjects?: readonly string[];
}

export type { Skipped };

/** The gate that a selection names, if it does, and the words that remain. */
export function splitSelection({ gate, subjects = [] }: Selection): { entry?: GateEntry; words: readonly string[] } {
  if (gate !== undefined) return { entry: gateNamed(gate), words: subjects };
  const entry = findGate(subjects[0]);
  return { entry, words: entry ? subjects.slice(1) : subjects };
}

export function gateRecognising(word: string, project: Project): GateEntry {
  const entry = GATES.findLast((candidate) => candidate.recognises?.(word, project));
  return entry ?? gateNamed(word);
}

/** The subjects that a gate reads in these words. */
export async function targetsOf(entry: GateEntry, request: Request, words: readonly string[]): Promise<Target[]> {
  for (const word of words) {
    if (word.length <= LIMITS.subjectCharacters && printable(word) === word && !word.includes("\n")) continue;
    const shown = JSON.stringify(truncate(word, 60));
    throw new Refusal(
      "BAD_SUBJECT",
      `${shown} is no subject: it is too long or holds control characters. Check its source.`,
    );
  }
  const gate = await entry.load();
  return unique(await gate.subjects(request, words)).map((subject) => ({ name: entry.name, gate, subject }));
}

/** The named subjects, for commands that only read. One that the ledger has is taken as it is written. */
export async function namedTargets(project: Project, selection: Selection): Promise<Target[]> {
  const { entry: named, words } = splitSelection(selection);
  if (named && words.length === 0) return targetsOf(named, quietRequest(project), []);
  const targets: Target[] = [];
  for (const word of words) {
    const entry = named ?? gateRecognising(word, project);
    const isRecorded = project.cwd === project.root && project.ledger.history(entry.name, word).latest().length > 0;
    if (isRecorded) targets.push({ name: entry.name, gate: await entry.load(), subject: word });
    else targets.push(...(await targetsOf(entry, quietRequest(project), [word])));
  }
  return targets;
}

/** The eligible subjects of one gate, or of all spec sources. */
export function listedTargets(project: Project, only?: GateEntry): Promise<{ targets: Target[]; skipped: Skipped[] }> {
  return listSubjects(project, only ? [only] : SPEC_SOURCES);
}

/** The named subjects or, with none named, the eligible ones. */
export async function selectedTargets(project: Project, selection: Selection): ReturnType<typeof listedTargets> {
  const { entry, words } = splitSelection(selection);
  return words.length > 0
    ? { targets: await namedTargets(project, selection), skipped: [] }
    : listedTargets(project, entry);
}

/** The subjects that have receipts: the named ones, those of the named gate, or all. */
export async function recordedTargets(project: Project, selection: Selection): Promise<Target[]> {
  const { entry: only, words } = splitSelection(selection);
  if (words.length > 0) return namedTargets(project, selection);
  const targets: Target[] = [];
  for (const entry of only ? [only] : GATES) {
    const { name } = entry;
    for (const subject of project.ledger.subjects(name)) targets.push({ name, gate: await entry.load(), subject });
  }
  return targets;
}

/** The one subject that a command needs. */
export async function singleTarget(project: Project, selection: Selection): Promise<Target> {
  const [target, ...others] = await namedTargets(project, selection);
  if (target && others.length === 0) return target;
  throw new Refusal("USAGE", 'Name exactly one subject. "verdict status" lists them.');
}
