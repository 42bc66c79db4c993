import fs from "node:fs";
import path from "node:path";
import { mapInTurn } from "../base/collections.ts";
import { orRefusal, Refusal, unlessRefused } from "../base/errors.ts";
import { firstLine, listSome, shellQuote } from "../base/text.ts";
import { GATES, isSpecSource } from "../gates/list.ts";
import { gateRecognising, listedTargets, singleTarget } from "../gates/select.ts";
import { ownerOf } from "../repo/git/claims.ts";
import type { Project } from "../repo/project.ts";
import type { FoundBindings } from "../specs/bindings/find.ts";
import { localName } from "../specs/bindings/names.ts";
import { listNearest, nearestIds } from "../specs/bindings/nearest.ts";
import { subjectBindings } from "../verify/bindings.ts";
import type { Criterion } from "../verify/deciding/criterion.ts";
import type { GateEntry } from "../verify/gate.ts";
import { inspectSubject } from "../verify/subject-state.ts";
import type { Target } from "../verify/targets.ts";

export interface BoundSubject {
  target: Target;
  found: FoundBindings<Criterion>;
  /** What looks like a criterion or a binding, and was not read as one. */
  unseen: string[];
}

export interface FoundCriterion extends BoundSubject {
  criterion: Criterion;
}

/** Whether a word names a criterion and not a subject. */
export function isCriterionId(word: string): boolean {
  return /.#[a-z\d][^/#\s]*$/i.test(word) && !/\.(?:md|feature)$/i.test(word);
}

/**
 * Like `isCriterionId`. Where no gate is named it also accepts the id that a spec shows, such as FR-001, unless that is
 * a ticket's or an issue's name.
 */
export function namesCriterion(project: Project, word: string, gate?: GateEntry): boolean {
  if (gate) return isCriterionId(word);
  const isShortId = /^(?:[A-Z][A-Z\d-]*\d|\d+\.\d+)$/.test(word);
  if (isCriterionId(word) || (isShortId && isSpecSource(gateRecognising(word, project).name))) return true;
  // The name after an id's `#` could also be the slug of a SpecScore Feature.
  const isName = /^(?:[a-z][a-z-]*\d[\d.]*|[a-z\d-]+-[\da-f]{4})$/.test(word);
  return (
    isName &&
    gateRecognising(word, project).name === "feature" &&
    !fs.existsSync(path.join(project.root, "spec/features"))
  );
}

/** A subject as it is now, with its bindings. */
export async function readBoundSubject(project: Project, target: Target): Promise<BoundSubject> {
  const inspected = await inspectSubject(project, target);
  const found = await subjectBindings(project, target, inspected);
  return { target, found, unseen: [...(inspected.unseen ?? []), ...found.notes] };
}

/** Those of these subjects that can be read. `unseen` also says why each of the others cannot. */
export async function readBoundSubjects(
  project: Project,
  targets: readonly Target[],
): Promise<{ subjects: BoundSubject[]; unseen: string[] }> {
  const read = await mapInTurn(targets, async (target) => {
    const subject = await orRefusal(() => readBoundSubject(project, target));
    if (subject instanceof Refusal && subject.code === "BAD_BINDINGS") throw subject;
    return subject;
  });
  return {
    subjects: read.flatMap((each) => (each instanceof Refusal ? [] : each)),
    unseen: read.flatMap((each) => (each instanceof Refusal ? firstLine(each.message) : each.unseen)),
  };
}

/** The subject that a criterion id belongs to. */
export async function findCriterionTarget(project: Project, id: string, gate?: GateEntry): Promise<Target> {
  // Ids are the same from every folder.
  const atRoot = { ...project, cwd: project.root };
  for (const entry of gate ? [gate] : GATES) {
    const subject = (await entry.load()).subjectOfCriterion?.(id);
    if (subject !== undefined) return singleTarget(atRoot, { gate: entry.name, subjects: [subject] });
  }
  return singleTarget(atRoot, { gate: gate?.name, subjects: [ownerOf(id)] });
}

/** The criterion that a person means: by its id, an old or a short form of it, or the id that its spec shows. */
export async function findCriterion(project: Project, word: string, gate?: GateEntry): Promise<FoundCriterion> {
  const own = await orRefusal(async () => {
    if (!word.includes("#")) throw unknownCriterion(word, []);
    return pickCriterion(await readBoundSubject(project, await findCriterionTarget(project, word, gate)), word);
  });
  if (!(own instanceof Refusal)) return own;
  // It may be a short id, or one that its criterion had in a spec that has since moved.
  const { subjects } = await readBoundSubjects(project, (await listedTargets(project, gate)).targets);
  const matches = subjects.flatMap((subject) =>
    subject.found.criteria
      .filter((criterion) => isCalled(criterion, word))
      .map((criterion) => ({ ...subject, criterion })),
  );
  const [match, rival] = matches;
  if (match && !rival) return match;
  if (!rival && word.includes("#")) throw own;
  if (!rival) {
    const all = subjects.flatMap(({ found }) => found.criteria.map(({ id }) => id));
    const nearest = nearestIds(word.toLowerCase(), word.toLowerCase(), all.map(localName));
    throw unknownCriterion(word, nearest);
  }
  const ids = listSome(matches.map(({ criterion }) => criterion.id));
  throw new Refusal("AMBIGUOUS_CRITERION", `${word} could be any of ${ids}. Give the whole id.`);
}

/** For a command that takes subjects and knows none by this name: what to say if the word is a criterion. */
export async function explainCriterionWord(project: Project, word: string): Promise<string | undefined> {
  const found = namesCriterion(project, word) ? await unlessRefused(() => findCriterion(project, word)) : undefined;
  if (!found) return undefined;
  const history = `verdict log ${shellQuote(found.criterion.id)}`;
  return `${word} is a criterion. Name its subject, ${found.target.subject}, or run "${history}" for its history.`;
}

function isCalled({ id, aliases = [], shownIds = [] }: Criterion, word: string): boolean {
  const short = [localName(id), localName(id).replace(/-[\da-f]{4}$/, ""), ...shownIds].map((name) =>
    name.toLowerCase(),
  );
  // The name of its feature or change may stand for the path, as in `add-tax#fr-001`.
  const isInSpec = !word.includes("#") || `/${ownerOf(id)}/`.includes(`/${ownerOf(word)}/`);
  return aliases.includes(word) || (isInSpec && short.includes(localName(word).toLowerCase()));
}

/** The owner may be written as a path from another folder, so only the name after it counts. */
function pickCriterion(subject: BoundSubject, word: string): FoundCriterion {
  const { criteria, names } = subject.found;
  const name = localName(word);
  const spellings = criteria.flatMap(({ id }) => [`${ownerOf(id)}#${name}`, `${ownerOf(id)}#${name.toLowerCase()}`]);
  const id = [word, ...spellings].map((each) => names.get(each)).find(Boolean);
  const criterion = criteria.find((each) => each.id === id);
  if (criterion) return { ...subject, criterion };
  const ids = criteria.map((each) => each.id);
  throw unknownCriterion(word, nearestIds(word, name, ids), subject.target);
}

function unknownCriterion(word: string, nearest: readonly string[], target?: Target): Refusal {
  const command = ["verdict criteria", ...(target ? [target.name, shellQuote(target.subject)] : [])].join(" ");
  return new Refusal(
    "UNKNOWN_CRITERION",
    `There is no criterion ${word}.${listNearest(nearest)}"${command}" lists the ids.`,
  );
}
