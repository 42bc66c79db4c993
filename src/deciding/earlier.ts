import { unique } from "../base/collections.ts";
import { digestOf } from "../base/digest.ts";
import type { Attestation, Evidence } from "../generated/receipt.ts";
import type { Settings } from "../generated/settings.ts";
import { pathsTouched } from "../git/history.ts";
import type { Pin } from "../git/pin.ts";
import type { History } from "../ledger/history.ts";
import { citedCommit } from "./citations.ts";
import { type Criterion, type Rules, type Ruling, textDigest } from "./criterion.ts";

// What earlier receipts can say about a criterion: a person's decision, or a judged pass that still holds.

export interface Past {
  pin: Pin;
  history: History;
  settings: Settings;
  rules: Rules;
}

/** A person's decision on exactly this text. Where a merge left two, a rejection wins. */
export function attested(history: History, { id, text }: Criterion): Ruling | undefined {
  const digest = textDigest(text);
  const receipts = history
    .attestationsOf(id)
    .filter(({ attestation }) => attestation?.criterion?.text_digest === digest);
  const receipt = receipts.find(({ attestation }) => attestation?.decision === "reject") ?? receipts.at(-1);
  return receipt?.attestation && { ...rulingOfPerson(receipt.attestation), from: receipt.id };
}

export function rulingOfPerson({ decision, by, note }: Attestation): Ruling {
  const justification = `${decision === "approve" ? "Approved" : "Rejected"} by ${by}${note ? `: ${note}` : "."}`;
  return { verdict: decision === "approve" ? "pass" : "fail", by: "person", justification };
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
  return ruling;
}

/** A digest of all that a judged pass rests on; undefined when it cites nothing that resolves. */
export async function basisOf(past: Past, criterion: Criterion, evidence: Evidence[]): Promise<string | undefined> {
  const { pin, settings, rules } = past;
  const citations = evidence.filter(({ kind, resolved }) => kind === "citation" && resolved);
  if (citations.length === 0) return undefined;
  const claims = criterion.claims ?? [];
  const citedFiles = citations.flatMap(({ location }) => location?.replace(/:\d+$/, "") ?? []);
  const citedCommits = await Promise.all(
    citations.filter(({ location }) => !location).map(({ ref }) => citedCommit(pin, ref)),
  );
  const commits = unique([...claims.map(({ sha }) => sha), ...citedCommits.flatMap((sha) => sha ?? [])]);
  const touched = [...(await pathsTouched(pin.git, commits)).values()].flat();
  const paths = unique([...citedFiles, ...touched])
    .filter(pin.isSource)
    .sort();
  // A pass that cites only the spec rests on no code that we could watch.
  const spec = criterion.location?.replace(/:\d+$/, "");
  if (paths.every((path) => path === spec)) return undefined;
  const files = await pin.files();
  return digestOf({
    text: textDigest(criterion.text),
    messages: claims.map(({ message }) => message).sort(),
    files: paths.map((path) => [path, files.get(path)]),
    judge: judgeIdentity(settings),
    also: rules.carryWhile,
  });
}

/** The judge's settings that can change a verdict. Its budget and its pace cannot. */
export function judgeIdentity({ judge }: Settings): unknown {
  return judge && { ...judge, concurrency: undefined, max_calls_per_day: undefined, timeout: undefined };
}
