import path from "node:path";
import { groupBy, once, remember, unique } from "../../base/collections.ts";
import { escapeRegExp, listSome } from "../../base/text.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import type { Declaration, Mark, TestFile } from "../../toolchains/source/test-file.ts";
import { type Bindable, type Binding, declaredTest } from "./binding.ts";
import { commentBinding } from "./markers.ts";
import { onlyOne } from "./names.ts";

// Tests that use the id which a spec shows, with no path: `it("FR-001 adds")`, `test_fr_002_total`, `Validates: 1.1`.

interface Use {
  file: TestFile;
  /** The id in its plain form. */
  key: string;
  binding: Binding;
}

interface FileIndex {
  /** By the plain form of their id. */
  marks: Map<string, Mark[]>;
  /** By an id that their titles hold, once it has been asked for. */
  named: Map<string, Declaration[]>;
  /** Whether the file names a spec, once that has been asked. */
  specs: Map<string, boolean>;
}

const indexes = new WeakMap<TestFile, FileIndex>();

/** What a test's text must hold for one of these criteria's short ids to be in it. */
export function shortIdPattern(criteria: readonly Bindable[]): RegExp | undefined {
  const shown = criteria.flatMap(({ shownIds = [] }) => shownIds);
  // After a `#` it is the end of a whole id, which may be that of any spec.
  const inTitles = shown.filter(fitsTitles).map((id) => `(?<!#)${spellings(id)}`);
  return shown.length > 0 ? new RegExp([...inTitles, "(?:verifies|validates)\\W*:"].join("|"), "i") : undefined;
}

/**
 * The bindings by short id, and those that bind nothing because several specs show their id. `everyCriterion` is only called once a
 * test uses one.
 */
export async function shortIdBindings(
  files: readonly TestFile[],
  criteria: readonly Bindable[],
  everyCriterion: () => Promise<readonly Bindable[]>,
): Promise<{ bindings: Binding[]; ambiguous: Binding[] }> {
  const uses = criteria.flatMap((criterion) => findUses(files, criterion));
  if (uses.length === 0) return { bindings: [], ambiguous: [] };
  const all = new Map([...(await everyCriterion()), ...criteria].map((criterion) => [criterion.id, criterion]));
  const showing = groupBy(
    [...all.values()].flatMap(({ id, shownIds = [] }) => unique(shownIds.map(plainForm)).map((key) => ({ id, key }))),
    ({ key }) => key,
  );
  const bindings: Binding[] = [];
  const ambiguous: Binding[] = [];
  const shown = unique([...all.values()].flatMap(({ shownIds = [] }) => shownIds));
  for (const { file, key, binding } of uses.filter((use) => !isPartOfLongerId(use, shown))) {
    const candidates = showing.get(key) ?? [];
    const meant = onlyOne(candidates) ?? onlyOne(candidates.filter(({ id }) => namesSpec(file, ownerOf(id))));
    if (meant?.id === binding.criterion) bindings.push(binding);
    else if (!meant) ambiguous.push(binding);
  }
  return { bindings, ambiguous };
}

function findUses(files: readonly TestFile[], { id: criterion, shownIds = [] }: Bindable): Use[] {
  return shownIds.flatMap((written) => {
    const key = plainForm(written);
    // The pattern is slow to compile, and few titles hold the id's first letters.
    const [letters = ""] = key.split("-");
    const matcher = once(() => titleMatcher(written));
    const isNamed = ({ written: title }: Declaration): boolean =>
      title.toLowerCase().includes(letters) && matcher()(title);
    const mayBeInTitles = fitsTitles(written);
    return files.flatMap((file) => {
      const index = indexFile(file);
      const named = mayBeInTitles ? remember(index.named, written, () => file.declarations.filter(isNamed)) : [];
      const bindings = [
        ...(index.marks.get(key) ?? []).map((mark) => commentBinding(criterion, mark)),
        ...named.map((test): Binding => ({ criterion, written, origin: "name", ...declaredTest(test) })),
      ];
      return bindings.map((binding) => ({ file, key, binding }));
    });
  });
}

/** Every criterion of every spec looks into each file. */
function indexFile(file: TestFile): FileIndex {
  return remember(indexes, file, () => ({
    // A file's header often sums up the markers below it, so only a comment on a test counts.
    marks: groupBy(
      file.marks.filter(({ test }) => test),
      ({ id }) => plainForm(id),
    ),
    named: new Map(),
    specs: new Map(),
  }));
}

/** Tells whether a title or a function's name holds this id as a whole. */
function titleMatcher(shown: string): (name: string) => boolean {
  // Letters may only touch it after the `Test` of a Go or Java name.
  const pattern = new RegExp(String.raw`(?:^test|(?<![\p{L}\p{N}#/.-]))${spellings(shown)}(?![.-]?\d)`, "giu");
  return (name) =>
    [...name.matchAll(pattern)].some((match) => !/^\p{Ll}/u.test(name.slice(match.index + match[0].length)));
}

/** `_` joins both words and the parts of an id: where FR-1.2 exists, `test_fr_1_2` does not name FR-1. */
function isPartOfLongerId({ key, binding }: Use, shown: readonly string[]): boolean {
  const name = binding.test?.declaration?.written;
  if (binding.origin !== "name" || name === undefined) return false;
  const longer = shown.filter((id) => plainForm(id) !== key && `-${plainForm(id)}-`.includes(`-${key}-`));
  const rest = longer.reduce((text, id) => text.replace(new RegExp(`${spellings(id)}(?!\\d)`, "giu"), " "), name);
  return !titleMatcher(binding.written)(rest);
}

/** A bare number, or one letter and a number, stands in titles for too many other things. */
function fitsTitles(shown: string): boolean {
  return /^\p{L}{2,}.*\d/u.test(shown);
}

/** `FR-001`, `fr_001` and `FR001`, as a pattern. */
function spellings(shown: string): string {
  return (shown.match(/\p{L}+|\d+/gu) ?? [])
    .map((part, index, parts) => {
      const isBetweenNumbers = /\d$/.test(parts[index - 1] ?? "") && /^\d/.test(part);
      return (index === 0 ? "" : isBetweenNumbers ? "[-_.]" : "[-_]?") + escapeRegExp(part);
    })
    .join("");
}

function plainForm(shown: string): string {
  return (shown.toLowerCase().match(/\p{L}+|\d+|#/gu) ?? []).join("-");
}

/** Kiro writes `Feature: <the spec's folder>` beside its markers. The spec's path says as much. */
function namesSpec(file: TestFile, spec: string): boolean {
  return remember(indexFile(file).specs, spec, () => {
    const folder = escapeRegExp(path.posix.basename(path.posix.dirname(spec)));
    const pattern = String.raw`Feature\W+${folder}(?![\w-])|(?<![\w/.-])${escapeRegExp(spec)}(?!#)`;
    return new RegExp(pattern, "i").test(file.text);
  });
}

export function ambiguityNote(bindings: readonly Binding[]): string {
  const ids = listSome(unique(bindings.map(({ written }) => written)));
  const files = listSome(unique(bindings.flatMap(({ test }) => test?.file ?? [])));
  const example = bindings[0]?.criterion;
  return `${ids} in ${files} bound nothing, as other specs use the same ids. Write the whole id, such as ${example}, or name the spec's path in a comment of that file.`;
}
