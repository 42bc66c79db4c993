import { orRefusal, Refusal } from "../../../base/errors.ts";
import { oneLine, plural } from "../../../base/text.ts";
import { gateRecognising, listedTargets, recordedTargets } from "../../../gates/select.ts";
import type { Settings } from "../../../generated/settings.ts";
import { projectAt } from "../../../repo/at-pin.ts";
import type { Pin } from "../../../repo/git/pin.ts";
import type { Project } from "../../../repo/project.ts";
import type { Criterion } from "../../../verify/deciding/criterion.ts";
import { asSpecSource } from "../../../verify/gate.ts";
import { keyOf, type Target } from "../../../verify/targets.ts";
import { verdictAt } from "../../baseline.ts";
import { type Edit, editsBetween, gravestFirst } from "../../done/edits.ts";
import type { ReportedSubject } from "../overview.ts";

export interface CriteriaChanges {
  edits: Edit[];
  /** The subjects that `check` covers now, by `keyOf`. */
  eligible: Set<string>;
}

type Worded = Pick<Criterion, "id" | "text" | "location">;
type Reading = readonly Worded[] | Refusal;

/** Criteria that the branch added, edited or removed, and subjects that it took out of the reach of `check`. */
export async function changedCriteria(
  project: Project,
  base: { pin: Pin; settings: Settings },
  subjects: readonly ReportedSubject[],
): Promise<CriteriaChanges> {
  const head = await project.pins.head();
  const earlier = await listedTargets(projectAt(project, base.pin, base.settings));
  const listed = await listedTargets(project);
  const [wasEligible, eligible] = [new Set(earlier.targets.map(keyOf)), new Set(listed.targets.map(keyOf))];
  const objections = new Map(
    listed.skipped.map(({ gate, subject, reason }) => [keyOf({ name: gate, subject }), reason]),
  );
  const reported = new Map(subjects.map((one) => [keyOf({ name: one.gate, subject: one.subject }), one.criteria]));
  const known = [...earlier.targets, ...listed.targets, ...(await recordedTargets(project, {}))];
  const targets = new Map([...known, ...(await deletedFiles(project, base.pin, head))].map((one) => [keyOf(one), one]));
  const knownKeys = new Set(known.map(keyOf));

  const edits: Edit[] = [];
  const earlierCriteria: Worded[] = [];
  for (const [key, target] of targets) {
    // A deleted file may be the spec of a subject that has been compared already.
    if (!knownKeys.has(key) && earlierCriteria.some(({ location }) => location?.startsWith(`${target.subject}:`)))
      continue;
    const before = await criteriaAt(base.pin, target, async () => (await verdictAt(base.pin, target))?.criteria ?? []);
    const now = await criteriaAt(head, target, async () => reported.get(key) ?? []);
    if (!(before instanceof Refusal)) earlierCriteria.push(...before);
    const isDropped = wasEligible.has(key) && !eligible.has(key);
    edits.push(...(isDropped ? [dropped(key, before, now, objections.get(key))] : compared(key, before, now)));
  }
  return { edits: gravestFirst(edits), eligible };
}

/** A gate that lists files on disk cannot name a deleted one, so each is offered to the gate that knows its form. */
async function deletedFiles(project: Project, base: Pin, head: Pin): Promise<Target[]> {
  const present = await head.files();
  const deleted = [...(await base.files()).keys()].filter((file) => !present.has(file));
  const specs = deleted.filter((file) => /\.(md|markdown)$/i.test(file));
  return Promise.all(
    specs.map(async (subject) => {
      const entry = gateRecognising(subject, project);
      return { name: entry.name, gate: await entry.load(), subject };
    }),
  );
}

/** `otherwise` serves a gate whose criteria are not in commits. */
function criteriaAt(
  pin: Pin,
  { gate, subject }: Target,
  otherwise: () => Promise<readonly Worded[]>,
): Promise<Reading> {
  return orRefusal<readonly Worded[]>(() => asSpecSource(gate)?.criteriaAt(pin, subject) ?? otherwise());
}

function dropped(id: string, before: Reading, now: Reading, objection: string | undefined): Edit {
  const isGone = objection === undefined && !(now instanceof Refusal) && now.length === 0;
  return { id, change: isGone ? "removed" : "no longer eligible", before: summaryOf(before), now: objection };
}

function compared(id: string, before: Reading, now: Reading): Edit[] {
  const texts = (criteria: readonly Worded[]): Map<string, string> =>
    new Map(criteria.map((one) => [one.id, oneLine(one.text)]));
  if (!(before instanceof Refusal || now instanceof Refusal)) return editsBetween(texts(before), texts(now));
  const [was, is] = [summaryOf(before), summaryOf(now)];
  return was === is ? [] : [{ id, change: "unreadable", before: was, now: is }];
}

function summaryOf(reading: Reading): string {
  return reading instanceof Refusal ? reading.message : plural(reading.length, "criterion", "criteria");
}
