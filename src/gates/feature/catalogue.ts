import fs from "node:fs";
import path from "node:path";
import type { Cache } from "../../base/cache.ts";
import { compareText, remember } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { Refusal, unlessRefused } from "../../base/errors.ts";
import { didYouMean, shellQuote } from "../../base/text.ts";
import { BUILD } from "../../generated/build.ts";
import type { Settings } from "../../generated/settings.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import type { Listed } from "../../verify/gate.ts";
import { type Feature, parseFeature } from "./parse.ts";
import { featurePath, slugOfPath } from "./paths.ts";

// The Features of a commit, and which of them may be verified.

const STATUSES = ["Approved", "Implementing", "Stable"];
const FINISHED = /^(?:implemented|done|completed?|shipped)$/;
const RETIRED = /^(?:deprecated|rejected|withdrawn|superseded|archived)\b/;
const parsed = new WeakMap<Snapshot, Map<string, Promise<Feature | undefined>>>();
const REGULAR_FILE = /^100/;

/** A Feature as committed; undefined if the commit has none of that slug. */
export function featureAt(snapshot: Snapshot, slug: string, cache?: Cache): Promise<Feature | undefined> {
  return remember(
    remember(parsed, snapshot, () => new Map()),
    slug,
    async () => {
      const entry = await cacheEntry(snapshot, slug);
      const cached = entry && cache?.get<Feature>(...entry);
      if (cached) return cached;
      const text = slugOfPath(featurePath(slug)) === undefined ? undefined : await snapshot.read(featurePath(slug));
      const feature = text === undefined ? undefined : parseFeature(slug, text);
      if (entry && feature) cache?.set(...entry, feature);
      return feature;
    },
  );
}

/** A parsed Feature is cached under its blob's id. A symlink's id says nothing of its target's content. */
async function cacheEntry(snapshot: Snapshot, slug: string): Promise<[name: string, key: string] | undefined> {
  const blob = (await snapshot.projectFiles()).get(featurePath(slug));
  return blob && REGULAR_FILE.test(blob.mode)
    ? [`features/${sha256(slug).slice(0, 32)}`, `${BUILD} ${blob.id}`]
    : undefined;
}

export async function listFeatures({ snapshots, settings, cache }: Project): Promise<Listed[]> {
  const snapshot = await unlessRefused(() => snapshots.head());
  if (!snapshot) return [];
  const slugs = await slugsAt(snapshot);
  const entries = await Promise.all(slugs.map((slug) => cacheEntry(snapshot, slug)));
  await snapshot.preload(slugs.filter((_, index) => !entries[index] || !cache.get(...entries[index])).map(featurePath));
  return Promise.all(
    slugs.map(async (subject) => {
      const feature = await unlessRefused(() => featureAt(snapshot, subject, cache));
      // One that cannot be read stays in the list, so that `check` fails on it.
      return feature ? toListed(feature, settings) : { subject };
    }),
  );
}

function toListed(feature: Feature, settings: Settings): Listed {
  const { slug: subject, status = "" } = feature;
  const objection = objectionTo(feature, settings);
  if (!objection) return { subject };
  const listed = { subject, skip: objection.short };
  if (RETIRED.test(plainStatus(status))) return listed;
  if (objection.code === "STATUS" && FINISHED.test(plainStatus(status))) {
    return { ...listed, hint: `To verify these too, add ${status} to feature.statuses in verdict.yaml.` };
  }
  return { ...listed, required: true };
}

/** The pre-flight: the Feature as HEAD has it, or a refusal that cites its cause. */
export async function eligibleFeature(
  project: Project,
  slug: string,
): Promise<{ snapshot: Snapshot; feature: Feature }> {
  const snapshot = await project.snapshots.head();
  const feature = await featureAt(snapshot, slug, project.cache);
  if (!feature) throw await notFound(project, snapshot, slug);
  const objection = objectionTo(feature, project.settings);
  if (objection) throw new Refusal(objection.code, objection.message);
  return { snapshot, feature };
}

async function slugsAt(snapshot: Snapshot): Promise<string[]> {
  return [...(await snapshot.projectFiles()).keys()].flatMap((file) => slugOfPath(file) ?? []).sort(compareText);
}

function objectionTo(
  { slug, status, instead }: Feature,
  settings: Settings,
): { code: "STATUS" | "NO_CRITERIA"; short: string; message: string } | undefined {
  const file = featurePath(slug);
  const allowed = [...STATUSES, ...(settings.feature?.statuses ?? [])];
  if (status === undefined || !allowed.some((name) => plainStatus(name) === plainStatus(status))) {
    const short = status === undefined ? "it has no **Status:** line" : `its Status is ${status}`;
    const widen = status === undefined ? "" : ", or add the status to feature.statuses in verdict.yaml";
    const message = `${file} cannot be verified: as committed, ${short}, not one of ${allowed.join(", ")}. Approve it with specstudio:specify and commit${widen}.`;
    return { code: "STATUS", short, message };
  }
  if (instead === undefined) return undefined;
  const message = `${file} has no "### AC: <slug>" heading; it has ${instead}. Give each criterion such a heading, and commit.`;
  return { code: "NO_CRITERIA", short: `it has no "### AC:" heading, but ${instead}`, message };
}

function plainStatus(status: string): string {
  return status
    .replace(/<!--.*?-->|[*_`]/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .toLowerCase();
}

async function notFound({ root }: Project, snapshot: Snapshot, slug: string): Promise<Refusal> {
  const file = featurePath(slug);
  if (slugOfPath(file) !== undefined && fs.existsSync(path.join(root, file))) {
    const hint = `Commit the Feature first: git add ${shellQuote(file)} && git commit`;
    return new Refusal("UNCOMMITTED", `${file} is not at HEAD; it exists only in the working tree. ${hint}`);
  }
  const nested = [...(await snapshot.projectFiles()).keys()].find((other) => other.endsWith(`/${file}`));
  if (nested) {
    const hint = "Move its spec/ folder there.";
    return new Refusal(
      "UNKNOWN_SUBJECT",
      `Features are read from spec/features/ at the repository's root, but this one is ${nested}. ${hint}`,
    );
  }
  const slugs = await slugsAt(snapshot);
  const next =
    slugs.length > 0 ? '"verdict status" lists the Features.' : "For another kind of spec, name its .md file.";
  return new Refusal(
    "UNKNOWN_SUBJECT",
    `There is no Feature "${slug}": HEAD has no ${file}.${didYouMean(slug, slugs)} ${next}`,
  );
}
