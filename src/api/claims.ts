import { orRefusal, Refusal } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { Selection } from "../gates/select.ts";
import { claimsAtHead } from "../repo/git/claims.ts";
import { subjectBindings } from "../verify/bindings.ts";
import { asSpecSource } from "../verify/gate.ts";
import { type CallOptions, openProject } from "./open.ts";
import { knownTargets, safeSubjectState } from "./status.ts";
import { type Category, categoriseSubject } from "./totals.ts";

export interface ListedClaim {
  criterion: string;
  text: string;
  gate: string;
  subject: string;
  /** The place of a ticked task, or the first commit that claims it. */
  by: string;
  /** True only if a current receipt passes it. */
  holds: boolean;
  /** `open` has no test, and `unverified` has one that has not run on this source. */
  state: Category | "hollow";
}

/** Every criterion that is ticked or claimed, whenever that was, and whether the ledger shows that it holds. It runs nothing. */
export async function claims(options: CallOptions & Selection = {}): Promise<{ claims: ListedClaim[] }> {
  const project = await openProject(options);
  const commits = await claimsAtHead(project.repository, project.cache);
  const listed: ListedClaim[] = [];
  for (const target of await knownTargets(project, options)) {
    const { name: gate, subject } = target;
    const state = await safeSubjectState(project, target);
    const { now, receipt, freshness, damaged } = state;
    if (!now) continue;
    const ticks = (await asSpecSource(target.gate)?.documents?.claimedByTasks(now.pin, subject, now.criteria)) ?? [];
    const claimedBy = new Map(ticks.toReversed().map(({ criterion, at }) => [criterion, at]));
    // A commit may name a criterion by an id that it had before.
    const found = commits.size > 0 ? await orRefusal(() => subjectBindings(project, target, now)) : undefined;
    for (const [written, [first]] of commits) {
      const id = (found instanceof Refusal ? undefined : found?.names.get(written)) ?? written;
      if (first && !claimedBy.has(id)) claimedBy.set(id, `commit ${first.sha.slice(0, 7)}`);
    }
    if (!now.criteria.some(({ id }) => claimedBy.has(id))) continue;

    const isCurrent = freshness === "current" && damaged.length === 0;
    const categories = await categoriseSubject(project, target, isCurrent ? state : { ...state, freshness: "stale" });
    for (const { id, text } of now.criteria) {
      const by = claimedBy.get(id);
      if (by === undefined) continue;
      const category = categories.get(id) ?? "open";
      const grade = receipt?.criteria.find((decision) => decision.id === id)?.proof?.grade;
      const holds = category === "proven" || category === "unproven";
      const shown = category === "failing" && grade === "hollow" ? "hollow" : category;
      listed.push({ criterion: id, text: oneLine(text), gate, subject, by, holds, state: shown });
    }
  }
  return { claims: listed };
}
