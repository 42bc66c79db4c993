import type { FileTrace } from "../../toolchains/trace.ts";
import type { Held, ResultStore } from "./store.ts";

// What a test file does to a cache, or to a fixture that the tracer cannot look into, may fail any other file that uses it.

type FixtureUser = Pick<FileTrace, "opaqueFixtures">;

export const SHARES_FIXTURE = "it shares a fixture or a cache with a file that runs";

/** The held files that share one of these with one of the files that run. */
export function findSharing(held: ReadonlyMap<string, Held>, running: readonly FixtureUser[]): string[] {
  const used = new Set(running.flatMap(({ opaqueFixtures = [] }) => opaqueFixtures));
  return [...held].flatMap(([file, { opaqueFixtures }]) =>
    opaqueFixtures?.some((each) => used.has(each)) ? file : [],
  );
}

/** Goes by what the changed files used last time. What they use now is checked after the run. */
export function addFilesSharingFixtures(
  store: ResultStore,
  suite: string,
  { held, stale, known = [] }: { held: Map<string, Held>; stale: Map<string, string>; known?: string[] },
): void {
  if (![...held.values()].some(({ opaqueFixtures }) => opaqueFixtures)) return;
  // A file that is gone no longer fills the fixture either.
  const changed = [...stale.keys(), ...known.filter((file) => !held.has(file))];
  const running: FixtureUser[] = changed.flatMap((file) => store.entries(suite, file).next().value ?? []);
  for (let files = findSharing(held, running); files.length > 0; files = findSharing(held, running)) {
    for (const file of files) {
      running.push(held.get(file) as Held);
      held.delete(file);
      stale.set(file, SHARES_FIXTURE);
    }
  }
}
