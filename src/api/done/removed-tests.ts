import { groupBy } from "../../base/collections.ts";
import { listSome } from "../../base/text.ts";
import type { Pin } from "../../repo/git/pin.ts";
import { declaredId } from "../../specs/bindings/binding.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import type { Declaration } from "../../toolchains/source/declarations.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";
import type { Notes } from "./answer.ts";
import type { Work } from "./work.ts";

/** Tests that are gone, and not just renamed or moved. Honest work removes tests too, so this is only a doubt. */
export async function findRemovedTests({ base, head, changes }: Work): Promise<Notes> {
  const files = changes.map(({ path }) => path).filter(isTestPath);
  const [before, now] = [await declaredTests(base, files), await declaredTests(head, files)];
  const kept = new Set(now.flatMap(({ name, digest }) => [name, digest]));
  const removed = before.filter(({ name, digest }) => !kept.has(name) && !kept.has(digest));
  const count = (tests: readonly Declaration[], file: string): number =>
    tests.filter(({ path }) => path === file).length;
  const shrunk = [...groupBy(removed, ({ path }) => path)].filter(([file]) => count(now, file) < count(before, file));
  return {
    doubts: shrunk.map(([at, tests]) => ({
      what: "test_removed",
      at,
      why: `Removed: ${listSome(tests.map(declaredId), 1)}.`,
    })),
  };
}

export async function declaredTests(pin: Pin, files: readonly string[]): Promise<Declaration[]> {
  const parsed = await TestSources.open(pin).parse(files);
  return parsed.flatMap(({ declarations }) => declarations).filter(({ isGroup }) => !isGroup);
}
