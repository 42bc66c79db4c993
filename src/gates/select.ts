import { unique } from "../base/collections.ts";
import { Refusal } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { printable, truncate } from "../base/text.ts";
import type { Project } from "../repo/project.ts";
import type { GateEntry, Listed, Request } from "../verify/gate.ts";
import { quietRequest, type Target } from "../verify/targets.ts";
import { findGate, GATES, gateNamed, SPEC_SOURCES } from "./list.ts";

/** Which subjects a call is about. */
export interface Selection {
  /** Without it, the first of `subjects` may name the gate; otherwise each one's form does. */
  gate?: string;
  subjects?: readonly string[];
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

/** The eligible subjects of one gate, or of all spec sources. For a gate that keeps no list, those in the ledger. */
export async function listedTargets(
  project: Project,
  only?: GateEntry,
): Promise<{ targets: Target[]; skipped: Skipped[] }> {
  const targets: Target[] = [];
  const skipped: Skipped[] = [];
  for (const entry of only ? [only] : SPEC_SOURCES) {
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
