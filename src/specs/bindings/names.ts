import { groupBy, unique } from "../../base/collections.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import { type Bindable, type Remembered, wordsDigest } from "./binding.ts";

const DIGEST_ENDING = /-[0-9a-f]{4}$/;

/** A spec's criteria at another time, or in another file. */
export interface OtherVersion {
  criteria: readonly Remembered[];
  /** It stands beside this version, as a delta does. */
  isLive?: boolean;
}

export function localName(id: string): string {
  return id.slice(id.lastIndexOf("#") + 1);
}

/** Whether an id can ever have meant one of these criteria. The same words in a finished task are another criterion. */
export function isOfSameWork([first]: readonly Bindable[], id: string): boolean {
  return first?.idStem === undefined || id.replace(/\d+$/, "") === first.idStem;
}

/**
 * Every id that names one of these criteria: its own, then an alias, then a short form. A form that two of them share
 * names neither.
 */
export function criterionNames(criteria: readonly Bindable[]): Map<string, string> {
  const forms: ((criterion: Bindable) => readonly string[])[] = [
    ({ id }) => [id],
    ({ aliases = [] }) => aliases,
    shortForms,
  ];
  const names = new Map<string, string>();
  const seen = new Set<string>();
  for (const form of forms) {
    const pairs = criteria.flatMap((criterion) => unique(form(criterion)).map((name) => ({ name, id: criterion.id })));
    for (const [name, [only, rival]] of groupBy(pairs, (pair) => pair.name)) {
      if (only && !rival && !seen.has(name)) names.set(name, only.id);
      seen.add(name);
    }
  }
  return names;
}

function shortForms({ id, shownIds = [] }: Bindable): string[] {
  const shown = shownIds.flatMap((name) => [name, name.toLowerCase()]);
  const slug = localName(id).replace(DIGEST_ENDING, "");
  // The number in `c-1234` is all that names it.
  const withoutDigest = shownIds.length === 0 && /.[a-z]/.test(slug) ? [slug] : [];
  return [...withoutDigest, ...shown].map((name) => `${ownerOf(id)}#${name}`);
}

/** Undefined when there is none, or more than one. */
export function onlyOne<T>(items: readonly T[] | undefined): T | undefined {
  return items?.length === 1 ? items[0] : undefined;
}

/** Adds the ids that each criterion's words had in other versions of its spec. */
export function withAliases<C extends Bindable>(criteria: readonly C[], versions: readonly OtherVersion[]): C[] {
  const current = groupBy(criteria, wordsDigest);
  const indexes = versions.map(({ criteria: version }) => ({
    byId: new Map(version.map((earlier) => [earlier.id, earlier])),
    byWords: groupBy(version, ({ words }) => words),
  }));
  const live = new Map(
    versions.flatMap((version) => (version.isLive ? version.criteria : [])).map(({ id, words }) => [id, words]),
  );
  return criteria.map((criterion) => {
    const words = wordsDigest(criterion);
    const selves = indexes.flatMap(({ byId, byWords }) => {
      const sameId = byId.get(criterion.id);
      if (sameId?.words === words) return sameId;
      const sameWords = onlyOne(current.get(words)) && onlyOne(byWords.get(words));
      // A rewording keeps the aliases, unless the old words live on under another id.
      return sameWords ?? (sameId && !current.has(sameId.words) ? sameId : []);
    });
    const ids = [...(criterion.aliases ?? []), ...selves.flatMap(({ id, aliases }) => [...aliases, id])];
    // A delta that rewords a criterion no longer shares its tests.
    const aliases = unique(ids).filter((id) => id !== criterion.id && (live.get(id) ?? words) === words);
    return aliases.length > 0 ? { ...criterion, aliases } : criterion;
  });
}
