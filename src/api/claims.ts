import { flatMapInTurn, groupBy, remember, unique } from "../base/collections.ts";
import { orRefusal, Refusal, unlessRefused } from "../base/errors.ts";
import { firstLine, oneLine } from "../base/text.ts";
import type { Selection } from "../gates/select.ts";
import { claimsAtHead } from "../repo/git/claims.ts";
import type { Project } from "../repo/project.ts";
import { subjectBindings } from "../verify/bindings.ts";
import { asSpecSource } from "../verify/gate.ts";
import type { SubjectState } from "../verify/subject-state.ts";
import { keyOf, type Target } from "../verify/targets.ts";
import { type CallOptions, openProject } from "./open.ts";
import { knownTargets, safeSubjectState } from "./status.ts";
import { type Category, categoriseSubject } from "./totals.ts";
import { describeUnlisted, findUnlistedTargets } from "./unlisted.ts";

export interface ListedClaim {
  criterion: string;
  text: string;
  gate: string;
  subject: string;
  /** The feature or the change that it belongs to. */
  name: string;
  /** The place of a tick, a status or an archived change, or the first commit that claims it. */
  by: string;
  /** True only if a current receipt passes it. */
  holds: boolean;
  /** `open` has no test, and `unverified` has one that has not run on this source. */
  state: Category | "hollow";
}

/** A criterion with some of its tasks ticked. It is no claim until the last one is. */
export interface StartedCriterion {
  criterion: string;
  /** The place of a task that is still open. */
  waits_for: string;
}

/** Worst first. */
export const CLAIM_STATES: readonly ListedClaim["state"][] = [
  "failing",
  "hollow",
  "open",
  "unverified",
  "waived",
  "unproven",
  "proven",
];
const STATE_WORDS: Partial<Record<ListedClaim["state"], string>> = { unverified: "to verify" };

const commitClaims = new WeakMap<Project, ReturnType<typeof claimsAtHead>>();

/**
 * Every criterion that is ticked or claimed, whenever that was and whether or not the settings list its spec, and
 * whether the ledger shows that it holds. It runs nothing.
 */
export async function claims(
  options: CallOptions & Selection = {},
): Promise<{ claims: ListedClaim[]; started: StartedCriterion[]; unlisted: string[]; unreadable: string[] }> {
  const project = await openProject(options);
  const unlisted = options.gate || options.subjects?.length ? [] : await findUnlistedTargets(project);
  const targets = new Map(
    [...(await knownTargets(project, options)), ...unlisted].map((target) => [keyOf(target), target]),
  );
  const unreadable: string[] = [];
  const started: StartedCriterion[] = [];
  const listed = await flatMapInTurn([...targets.values()], async (target) => {
    const state = await safeSubjectState(project, target);
    const own = await claimsOfSubject(project, target, state, unreadable);
    started.push(...(await listStarted(target, state, own)));
    return own;
  });
  return { claims: listed, started, unlisted: describeUnlisted(unlisted), unreadable: unique(unreadable) };
}

async function listStarted(
  { gate, subject }: Target,
  { now }: SubjectState,
  claimed: readonly ListedClaim[],
): Promise<StartedCriterion[]> {
  const ids = new Set(claimed.map(({ criterion }) => criterion));
  const rest = now?.criteria.filter(({ id }) => !ids.has(id)) ?? [];
  if (!now || rest.length === 0) return [];
  const ticks = await unlessRefused(async () =>
    asSpecSource(gate)?.documents?.claimedByTasks(now.snapshot, subject, rest, true),
  );
  return (ticks ?? []).map(({ criterion, at }) => ({ criterion, waits_for: at }));
}

/** Adds to `unreadable` why a spec or its tasks could not be read, since claims may hide there. */
export async function claimsOfSubject(
  project: Project,
  target: Target,
  state: SubjectState,
  unreadable: string[] = [],
): Promise<ListedClaim[]> {
  const { name: gate, subject } = target;
  const { now, receipt, freshness, damaged } = state;
  if (state.refusal && state.refusal.code !== "NO_CRITERIA") unreadable.push(firstLine(state.refusal.message));
  if (!now) return [];
  // Where git ignores a spec, it ignores the tasks beside it too.
  const isIgnored =
    now.snapshot !== (await project.snapshots.workingTree()) && asSpecSource(target.gate)?.documents !== undefined;
  const snapshot = isIgnored
    ? await project.snapshots.workingTree([subject.split("/", 1)[0] ?? subject])
    : now.snapshot;
  const ticks = await orRefusal(async () =>
    asSpecSource(target.gate)?.documents?.claimedByTasks(snapshot, subject, now.criteria),
  );
  if (ticks instanceof Refusal) unreadable.push(firstLine(ticks.message));
  const claimedBy = new Map((ticks instanceof Refusal ? [] : ticks)?.map(({ criterion, at }) => [criterion, at]));
  const commits = await remember(commitClaims, project, () => claimsAtHead(project.repository, project.cache));
  // A commit may name a criterion by an id that it had before.
  const found = commits.size > 0 ? await unlessRefused(() => subjectBindings(project, target, now)) : undefined;
  for (const [written, [first]] of commits) {
    const id = found?.names.get(written) ?? written;
    if (first && !claimedBy.has(id)) claimedBy.set(id, `commit ${first.sha.slice(0, 7)}`);
  }
  if (!now.criteria.some(({ id }) => claimedBy.has(id))) return [];

  const isCurrent = freshness === "current" && damaged.length === 0;
  const categories = await categoriseSubject(project, target, isCurrent ? state : { ...state, freshness: "stale" });
  const name = subjectName(target);
  return now.criteria.flatMap(({ id, text }) => {
    const by = claimedBy.get(id);
    if (by === undefined) return [];
    const category = categories.get(id) ?? "open";
    const grade = receipt?.criteria.find((decision) => decision.id === id)?.proof?.grade;
    const holds = category === "proven" || category === "unproven";
    const shown = category === "failing" && grade === "hollow" ? "hollow" : category;
    return { criterion: id, text: oneLine(text), gate, subject, name, by, holds, state: shown };
  });
}

/** What people call a subject: its feature or its change, without the workflow's folders. */
export function subjectName({ gate, subject }: Target): string {
  return asSpecSource(gate)?.documents?.nameOf(subject) ?? subject;
}

/** "1 failing, 2 open, 5 proven", worst first. */
export function describeClaims(listed: readonly ListedClaim[]): string {
  const groups = groupBy(listed, ({ state }) => state);
  return CLAIM_STATES.flatMap((state) => {
    const count = groups.get(state)?.length;
    return count ? `${count} ${STATE_WORDS[state] ?? state}` : [];
  }).join(", ");
}
