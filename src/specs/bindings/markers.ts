import { groupBy, remember, unique } from "../../base/collections.ts";
import { didYouMean } from "../../base/text.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import { testId } from "../../toolchains/result.ts";
import { ANY } from "../../toolchains/source/declarations.ts";
import { IdIndex, idsIn } from "../../toolchains/source/ids.ts";
import { type Declaration, languageOf, type Mark, type TestFile } from "../../toolchains/source/test-file.ts";
import { type Bindable, type Binding, type DeadBinding, declaredTest } from "./binding.ts";
import { localName } from "./names.ts";

// The bindings that are written beside what they bind: in a test, in verdict.yaml, or in the criterion itself.

interface WrittenId {
  id: string;
  at: string;
}

/** Tests whose title or comment holds one of `names`. */
export function markedTests(files: readonly TestFile[], names: ReadonlyMap<string, string>): Binding[] {
  const titles = new IdIndex<Declaration>();
  for (const declaration of files.flatMap((file) => file.declarations)) titles.add(declaration.written, declaration);
  const marks = groupBy(
    files.flatMap((file) => file.marks),
    (mark) => mark.id,
  );
  return [...names].flatMap(([written, criterion]): Binding[] => {
    const named = titles.get(written);
    const own = marks.get(written) ?? [];
    const holdsTest = new Set([...named, ...own.flatMap((mark) => mark.test ?? [])].map(({ path }) => path));
    // A comment above no test may mean one that failed, unless it only repeats a binding of its file.
    const counted = own.filter((mark) => mark.test || !(mark.loose ? holdsTest.size > 0 : holdsTest.has(mark.path)));
    return [
      ...named.map((test): Binding => ({ criterion, written, origin: "name", ...declaredTest(test) })),
      ...counted.map((mark) => commentBinding(criterion, mark)),
    ];
  });
}

export function commentBinding(criterion: string, { id, path, line, test }: Mark): Binding {
  const named = { criterion, written: id, origin: "comment" } as const;
  if (test) return { ...named, ...declaredTest(test) };
  const problem = `no test was recognised below the comment at ${path}:${line}`;
  return { ...named, target: testId(path, ""), test: { file: path, line }, problem };
}

/** Whether it is a comment in a language whose tests are not parsed. Only a report can then show its test. */
export function isUnparsedComment({ origin, test }: Binding): boolean {
  return origin === "comment" && !test?.declaration && languageOf(test?.file ?? "") === "other";
}

/** The entries under `checks:`. */
export function configuredChecks(checks: Record<string, string>, names: ReadonlyMap<string, string>): Binding[] {
  return Object.entries(checks).flatMap(([written, target]) => {
    const criterion = names.get(written);
    return criterion === undefined ? [] : { criterion, written, origin: "settings", target };
  });
}

/** A scenario that is its own test, and commands in a criterion's text that settle it. */
export function ownChecks({ id, ownTest, literal }: Bindable): Binding[] {
  const own = { criterion: id, written: id, origin: "text" } as const;
  if (ownTest) return [{ ...own, target: `${ownTest.file}:${ownTest.line}`, test: ownTest }];
  return literal?.settles ? literal.commands.map(({ command }) => ({ ...own, target: command })) : [];
}

const idsByFile = new WeakMap<TestFile, WrittenId[]>();

/** Every whole id that a title or a comment holds. Each subject asks again. */
export function writtenIds(files: readonly TestFile[]): WrittenId[] {
  return files.flatMap((file) => remember(idsByFile, file, () => readWrittenIds(file)));
}

function readWrittenIds({ path, declarations, marks }: TestFile): WrittenId[] {
  const inTitles = declarations.flatMap(({ written, name, line }) =>
    // The rest of a computed id is only known when the test runs.
    idsIn(written).flatMap((id) => (isCutShort(id, name) ? [] : { id, line })),
  );
  const all = [...inTitles, ...marks.filter(({ id }) => id.includes("#"))];
  return all.map(({ id, line }) => ({ id: id.replace(/#ac:/i, "#ac:"), at: `${path}:${line}` }));
}

/** Whether an id in a test's title runs into a computed part of that title, as `#ac-${n}` does. */
function isCutShort(id: string, name: string): boolean {
  return name.includes(ANY) && !new RegExp(`${localName(id).replaceAll(".", "\\.")}(?![\\w:.-]*\0)`).test(name);
}

/** Tests that name a criterion which does not exist, of an owner that `isOwn` accepts. */
export function unknownIds(
  files: readonly TestFile[],
  names: ReadonlyMap<string, string>,
  isOwn: (owner: string) => boolean,
): DeadBinding[] {
  const ids = unique(names.values());
  return writtenIds(files)
    .filter(({ id }) => isOwn(ownerOf(id)) && !names.has(id) && !/#req:/.test(id))
    .map(({ id, at }) => {
      const hint = didYouMean(localName(id), ids.map(localName));
      return { id, at, message: `A test names ${id}, but there is no such criterion.${hint}` };
    });
}
