import type { FeatureDetails } from "../../generated/feature.ts";
import type { ReceiptOf } from "../../ledger/receipt.ts";

const FEATURES = "spec/features";

export function featurePath(slug: string): string {
  return `${FEATURES}/${slug}/README.md`;
}

export function reportPath(slug: string, shortRevision: string): string {
  return `${FEATURES}/${slug}/_verify/${shortRevision}.md`;
}

export function indexPath(slug: string): string {
  return `${FEATURES}/${slug}/_verify/README.md`;
}

/** The slug of a Feature's README. Folders that start with `_` hold no Features. */
export function slugOfPath(path: string): string | undefined {
  const slug = /^spec\/features\/(.+)\/README\.md$/.exec(path)?.[1];
  return slug !== undefined && isSlug(slug) ? slug : undefined;
}

export function isSlug(text: string): boolean {
  return text.split("/").every((segment) => /^[^\s_.#\\-][^#\\]*$/.test(segment));
}

/** A slug, also from the path of the Feature's folder or README, as a shell completes it. */
export function slugOfWord(word: string): string {
  return word.replace(/^(?:\.\.?\/)*spec\/features\/|^\.\//, "").replace(/\/(?:README\.md)?$/, "");
}

/** The Feature that a criterion id belongs to. */
export function slugOfId(id: string): string | undefined {
  return /^([^#]+)#ac:/i.exec(id)?.[1];
}

export type FeatureReceipt = ReceiptOf<FeatureDetails>;
