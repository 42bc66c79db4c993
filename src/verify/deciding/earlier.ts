import { compareText, unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { withoutLine } from "../../base/text.ts";
import type { Attestation, Decision, Evidence, Receipt } from "../../generated/receipt.ts";
import type { Settings } from "../../generated/settings.ts";
import type { History } from "../../ledger/history.ts";
import { pathsTouched } from "../../repo/git/history.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { wordsDigest } from "../../specs/bindings/binding.ts";
import { decidingSettings } from "../judges/settings.ts";
import { citedCommit, filesMeantBy, MOST_CITATIONS } from "./citations.ts";
import { type Criterion, type Rules, type Ruling, textDigest } from "./criterion.ts";

// What earlier receipts can say about a criterion: a person's decision, or a judged pass that still holds.

export interface Past {
  snapshot: Snapshot;
  history: History;
  /** Those of the specs in which its criteria stood before. */
  formerHistories?: readonly History[];
  /** `inputs.criteria` of this run. */
  criteriaDigest?: string;
  settings: Settings;
  rules: Rules;
}

const ATTESTED: Record<
  Attestation["decision"] | NonNullable<Attestation["waiver"]>,
  { verdict: Ruling["verdict"]; phrase: string }
> = {
  approve: { verdict: "pass", phrase: "Approved" },
  reject: { verdict: "fail", phrase: "Rejected" },
  waive: { verdict: "deferred", phrase: "Waived" },
  "not-testable": { verdict: "deferred", phrase: "Marked as not testable" },
};

/**
 * A person's decision on exactly this text, or on the same words under an earlier id. Where a merge left two, a
 * rejection wins.
 */
export function attested(history: History, criterion: Criterion, former: readonly History[] = []): Ruling | undefined {
  const { id, text, aliases = [] } = criterion;
  const own = history
    .attestationsOf(id)
    .filter(({ attestation }) => attestation?.criterion?.text_digest === textDigest(text));
  const hasWords = ({ criteria, attestation }: Receipt): boolean =>
    criteria.some(
      (decision) =>
        decision.id === attestation?.criterion?.id &&
        (decision.words ?? wordsDigest(decision)) === wordsDigest(criterion),
    );
  const followed = aliases.flatMap((alias) =>
    [history, ...former].map((each) => each.attestationsOf(alias).filter(hasWords)),
  );
  // Accepting a hollow test is about that test, and decides nothing once it is gone.
  const isOnCriterion = ({ attestation, criteria }: Receipt): boolean =>
    attestation?.decision === "reject" ||
    !criteria.some((each) => each.id === attestation?.criterion?.id && each.proof);
  const receipt = [...followed, own]
    .map((merged) => merged.filter(isOnCriterion))
    .flatMap((merged) => merged.find(({ attestation }) => attestation?.decision === "reject") ?? merged.at(-1) ?? [])
    .sort((a, b) => compareText(a.finished_at, b.finished_at))
    .at(-1);
  return receipt?.attestation && { ...rulingOfPerson(receipt.attestation), from: receipt.id };
}

export function rulingOfPerson({ decision, waiver, by, note }: Attestation): Ruling {
  const { verdict, phrase } = ATTESTED[waiver ?? decision];
  return { verdict, by: "person", justification: `${phrase} by ${by}${note ? `: ${note}` : "."}` };
}

/** The last run's judged pass, if nothing that it rested on has changed. After a merge, every side must have it. */
export async function carried(past: Past, criterion: Criterion): Promise<Ruling | undefined> {
  let ruling: Ruling | undefined;
  for (const receipt of past.history.latest()) {
    const earlier = receipt.criteria.find(({ id }) => id === criterion.id);
    if (earlier?.verdict !== "pass" || earlier.basis === undefined) return undefined;
    if (earlier.basis !== (await basisOf(past, criterion, earlier.evidence))) return undefined;
    const { justification, evidence, basis, from = receipt.id } = earlier;
    ruling = { verdict: "pass", by: "carried", justification, evidence, basis, from };
  }
  return ruling && !(await standingObjection(past, criterion)) ? ruling : undefined;
}

/** The judge's fail of these very criteria on this source. Neither asking again nor leaving the judge out ends it. */
export async function standingObjection(
  { history, snapshot, criteriaDigest }: Past,
  { id }: Criterion,
): Promise<Ruling | undefined> {
  const source = await snapshot.sourceDigest();
  const judgedIn = ({ inputs, snapshot: uncommitted, revision, criteria }: Receipt): Decision[] =>
    (inputs.source === source || (uncommitted ?? revision) === snapshot.commit) &&
    inputs.criteria === (criteriaDigest ?? inputs.criteria)
      ? criteria.filter((earlier) => earlier.id === id && isJudged(earlier))
      : [];
  const lastWords = [
    ...history.latest().flatMap(judgedIn),
    history.candidatesOn(source, snapshot.commit).flatMap(judgedIn).at(-1),
  ];
  const objection = lastWords.find((earlier) => earlier?.verdict === "fail");
  return (
    objection && { verdict: "fail", by: "judge", justification: objection.justification, evidence: objection.evidence }
  );
}

/** Under `when: always`, a pass that the judge agreed with is the check's, with the reply among its evidence. */
function isJudged({ verdict, by, evidence }: Decision): boolean {
  if (verdict === "fail") return by === "judge";
  return verdict === "pass" && by !== "carried" && evidence.some(({ kind }) => kind === "reply");
}

/** A digest of all that a judged pass rests on; undefined when it cites nothing that resolves. */
export async function basisOf(past: Past, criterion: Criterion, evidence: Evidence[]): Promise<string | undefined> {
  const { snapshot, settings, rules } = past;
  const citations = evidence.filter(({ kind }) => kind === "citation");
  // A full list may have been cut short, and what was dropped cannot be watched.
  if (!citations.some(({ resolved }) => resolved) || citations.length >= MOST_CITATIONS) return undefined;
  const claims = criterion.claims ?? [];
  const citedFiles = (await Promise.all(citations.map(({ ref }) => filesMeantBy(snapshot, ref)))).flat();
  const citedCommits = await Promise.all(citations.map(({ ref }) => citedCommit(snapshot, ref)));
  const commits = unique([...claims.map(({ sha }) => sha), ...citedCommits.flatMap((sha) => sha ?? [])]);
  const touched = await pathsTouched(snapshot.git, commits);
  // What a commit touched is unknown once a squash has dropped it. Another repository's is under `carryWhile`.
  const hasLostClaim = claims.some((claim) => !touched.has(claim.sha) && !("repo" in claim));
  const paths = unique([...citedFiles, ...[...touched.values()].flat()])
    .filter(snapshot.isSource)
    .sort();
  // A pass that cites only the spec rests on no code that we could watch.
  const spec = withoutLine(criterion.location);
  if (paths.every((path) => path === spec)) return undefined;
  const files = await snapshot.projectFiles();
  return digestOf({
    text: textDigest(criterion.text),
    messages: claims.map(({ message }) => message).sort(),
    files: paths.map((path) => [path, files.get(path)]),
    source: hasLostClaim ? await snapshot.sourceDigest() : undefined,
    judge: judgeIdentity(settings),
    also: rules.carryWhile,
  });
}

/** The judge's settings that can change a verdict. Its budget and its pace cannot. */
export function judgeIdentity({ judge }: Settings): unknown {
  return judge && { ...decidingSettings(judge), when: judge.when === "always" ? judge.when : undefined };
}
